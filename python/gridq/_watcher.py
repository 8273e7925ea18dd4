"""Follows `gridq events`, and gives each future its outcome."""

from __future__ import annotations

import json
import shutil
import subprocess
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, cast

from gridq import _session
from gridq._parcels import outcomes_in, unpack
from gridq.client import Client, Job, Json
from gridq.errors import TaskError
from gridq.futures import Future


@dataclass
class Watched:
    job: Job
    folder: Path
    is_array: bool
    #: By task, until it has ended.
    futures: dict[int, Future[Any]]


def _tasks_in(news: Json) -> range:
    first = news["task"] or 0
    return range(first, first + news.get("tasks", 1))


class Watcher:
    def __init__(self, client: Client, on_end: Callable[[], None]) -> None:
        #: Whoever submits holds it until the job is in `jobs`, so that no event comes too early.
        self.lock = threading.RLock()
        self.jobs: dict[int, Watched] = {}
        #: Why it no longer watches.
        self.broken: BaseException | None = None
        self._sessions = client._sessions
        self._on_end = on_end
        self._finishing = False
        seq = self._sessions.run("events", "--seq").out.decode().strip()
        self._events = _session.start(
            ["events", *self._sessions.grid_flags, "--after", seq], subprocess.PIPE
        )
        self._thread = threading.Thread(target=self._run, name="gridq events", daemon=True)
        self._thread.start()

    def finish(self, wait: bool) -> None:
        """It ends once every job has."""
        with self.lock:
            self._finishing = True
            if not self.jobs:
                self._events.kill()
        if wait and threading.current_thread() is not self._thread:
            self._thread.join()

    def open_tasks(self) -> list[tuple[Job, list[Future[Any]]]]:
        with self.lock:
            return [(watched.job, list(watched.futures.values())) for watched in self.jobs.values()]

    def _run(self) -> None:
        try:
            for events in self._batches():
                self._take(events)
                if self._finishing and not self.jobs:
                    return
            said = cast(IO[bytes], self._events.stderr).read().decode(errors="replace").strip()
            self._break(BrokenExecutor(said or "`gridq events` has ended"))
        except Exception as error:
            self._break(BrokenExecutor(str(error)))
        finally:
            _session.stop(self._events)
            self._on_end()

    def _batches(self) -> Iterator[list[Json]]:
        """All the events that have come, so that their logs are read in one call."""
        rest = b""
        while more := self._events.stdout.read1():  # type: ignore[union-attr]
            *lines, rest = (rest + more).split(b"\n")
            yield [json.loads(line) for line in lines]

    def _break(self, error: BaseException) -> None:
        with self.lock:
            self.broken = error
        for _, futures in self.open_tasks():
            for future in futures:
                if future._note_started():
                    future.set_exception(error)

    def _take(self, events: list[Json]) -> None:
        with self.lock:
            jobs = dict(self.jobs) if any(event["event"] == "gap" for event in events) else {}
            news = [e for e in events if "task" in e and e["job"] in self.jobs]
        for watched in jobs.values():
            news += watched.job.tasks()
        ended: dict[int, dict[int, Json]] = {}
        for item in news:
            futures = self.jobs[item["job"]].futures
            for task in filter(futures.__contains__, _tasks_in(item)):
                if item["state"] == "running":
                    futures[task]._note_started()
                elif item["state"] != "waiting":
                    ended.setdefault(item["job"], {})[task] = item
        for job, endings in ended.items():
            self._settle(self.jobs[job], endings)
            if not self.jobs[job].futures:
                with self.lock:
                    shutil.rmtree(self.jobs.pop(job).folder, ignore_errors=True)

    def _settle(self, watched: Watched, endings: dict[int, Json]) -> None:
        def outcomes(tasks: list[int]) -> dict[int, bytes]:
            ids = [watched.futures[task].job.id for task in tasks]
            return outcomes_in(self._sessions.run("logs", *ids).out) if ids else {}

        found = outcomes(
            [task for task, ending in endings.items() if ending["state"] == "completed"]
        )
        for task, ending in endings.items():
            future = watched.futures[task]
            if ending["state"] == "failed" and ending["exit_code"] == 1:
                found.update(outcomes([task]))
            if (
                not (ending["state"] == "cancelled" and future._note_cancelled())
                and future._note_started()
            ):
                self._give_outcome(future, found.get(task), ending, watched.is_array)
            with self.lock:
                del watched.futures[task]

    @staticmethod
    def _give_outcome(
        future: Future[Any], outcome: bytes | None, ending: Json, is_array: bool
    ) -> None:
        try:
            if outcome is None:
                raise _without_outcome(future.job, ending)
            values = unpack(outcome)
        except BaseException as error:
            future.set_exception(error)
        else:
            future.set_result(values if is_array else values[0])


def _without_outcome(job: Job, ending: Json) -> BaseException:
    if ending["state"] == "cancelled":
        return CancelledError(f"job {job} was cancelled while it ran")
    parts = [
        f"job {job} {ending['state']}"
        + (f" on {ending['resource']}" if ending["resource"] else ""),
        ending["error"] or "it gave no value",
        job.logs().stderr.strip()[-2000:],
    ]
    return TaskError(": ".join(filter(None, parts)))
