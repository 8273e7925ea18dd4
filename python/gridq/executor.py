"""A `concurrent.futures.Executor` whose calls are jobs."""

from __future__ import annotations

import atexit
import concurrent.futures
import os
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from gridq._parcels import Call, Parcels, name_of
from gridq._watcher import Watched, Watcher
from gridq.client import Client, Job
from gridq.errors import InputError
from gridq.futures import Future

T = TypeVar("T")

_OWN_OPTIONS = {
    "array",
    "each",
    "each_line",
    "each_row",
    "cwd",
    "input",
    "output",
    "outputs",
    "script",
    "wait",
}


class Executor(concurrent.futures.Executor):
    """Takes the flags of `gridq submit` for each of its jobs, as in `cpus=2, deadline="1h"`.

    A call runs in an empty folder, into which `inputs` are copied as they are now. `python` is the
    interpreter on the workers; without it, they look for this one.
    """

    def __init__(
        self,
        *,
        dir: str | os.PathLike[str] | None = None,
        broker: str | None = None,
        python: str | None = None,
        inputs: Iterable[str | os.PathLike[str]] = (),
        **options: object,
    ) -> None:
        if taken := _OWN_OPTIONS & options.keys():
            raise InputError(f"an Executor sets `{min(taken)}` itself; see gridq.Client")
        self.client = Client(dir, broker)
        self._options: dict[str, object] = {"cpus": 1, **options}
        self._is_shut_down = False
        self.client.forecast(
            ["python"], scratch=True, **self._options
        )  # To refuse bad options now.
        self._parcels = Parcels(python, [Path(path) for path in inputs])
        self._watcher = Watcher(self.client, self._clean_up)
        atexit.register(self.shutdown)

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return self._submit(fn, [[(args, kwargs)]], name_of(fn), is_array=False)[1][0]

    def map(
        self,
        fn: Callable[..., T],
        *iterables: Iterable[Any],
        timeout: float | None = None,
        chunksize: int = 1,
    ) -> Iterator[T]:
        """Submits one array. Each of its tasks makes `chunksize` calls."""
        if chunksize < 1:
            raise ValueError("chunksize must be at least 1")
        end = None if timeout is None else time.monotonic() + timeout
        calls: list[Call] = [(args, {}) for args in zip(*iterables)]
        if not calls:
            return iter(())
        chunks = [calls[first : first + chunksize] for first in range(0, len(calls), chunksize)]
        name = name_of(fn) + (f" x{chunksize}" if chunksize > 1 else "")
        return _values_in_order(*self._submit(fn, chunks, name, is_array=True), end)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        with self._watcher.lock:
            self._is_shut_down = True
        for job, futures in self._watcher.open_tasks() if cancel_futures else ():
            _cancel_waiting(job, futures)
        self._watcher.finish(wait)

    def cancel_all(self) -> None:
        """Ends its running calls as well as those that wait."""
        if ids := [job.id for job, _ in self._watcher.open_tasks()]:
            self.client._sessions.run("cancel", *ids)

    def __exit__(self, kind: type[BaseException] | None, *error: object) -> None:
        if kind is KeyboardInterrupt:
            self.cancel_all()
        self.shutdown()

    def _submit(
        self, fn: Callable[..., Any], tasks: list[list[Call]], name: str, is_array: bool
    ) -> tuple[Job, list[Future[Any]]]:
        numbers = range(1, len(tasks) + 1) if is_array else range(1)
        with self._watcher.lock:
            if self._is_shut_down:
                raise RuntimeError("cannot schedule new futures after shutdown")
            if self._watcher.broken is not None:
                raise self._watcher.broken
            parcel = self._parcels.pack(fn, tasks, is_array)
            options: dict[str, object] = {"name": name, **self._options}
            job = self.client.submit(
                parcel.command,
                **options,
                cwd=self._parcels.root,
                inputs=parcel.inputs,
                array=numbers if is_array else None,
            )
            futures = [Future[Any](job.task(number) if is_array else job) for number in numbers]
            watched = Watched(job, parcel.folder, is_array, dict(zip(numbers, futures)))
            self._watcher.jobs[int(job.id)] = watched
        return job, futures

    def _clean_up(self) -> None:
        atexit.unregister(self.shutdown)
        self._parcels.remove()
        self.client.close()


def _cancel_waiting(job: Job, futures: Iterable[Future[Any]]) -> None:
    if ids := [future.job.id for future in futures if future._note_cancelled()]:
        job._client._sessions.run("cancel", *ids)


def _values_in_order(job: Job, futures: list[Future[Any]], end: float | None) -> Iterator[Any]:
    futures.reverse()
    try:
        while futures:
            yield from futures[-1].result(None if end is None else end - time.monotonic())
            futures.pop()
    finally:
        if not all(future.done() for future in futures):
            job.cancel()  # Nobody can get at the other values.
