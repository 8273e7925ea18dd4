"""Submits commands and looks after them. The dicts are what the verbs print with --json."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple, Union

from gridq._options import flags
from gridq._session import Sessions
from gridq.errors import InputError

Json = dict[str, Any]
Word = Union[str, bytes, "os.PathLike[str]"]

_TIMED_OUT = 124
_FORECAST_FIELDS = ("expected_end", "earliest_end", "latest_end", "forecast", "at_risk", "more_cores")
# An array is in the first of these that any of its tasks is in.
_STATES = ("running", "waiting", "failed", "expired", "cancelled", "completed")


class Logs(NamedTuple):
    stdout: str
    stderr: str


class Client:
    """A connection to the grid that `gridq` would use. Any thread may call it."""

    def __init__(self, dir: Word | None = None, broker: str | None = None) -> None:
        folder = None if dir is None else os.path.abspath(dir)
        self._sessions = Sessions(flags({"dir": folder, "broker": broker}))

    def submit(self, command: Sequence[Word] = (), **options: object) -> Job:
        """Takes the flags of `gridq submit`, as in `cpus=2, deadline="1h", array=range(9)`."""
        accepted = self._submit(command, options)
        for warning in accepted["warnings"]:
            warnings.warn(warning, stacklevel=2)
        return Job(self, accepted["id"])

    def forecast(self, command: Sequence[Word] = (), **options: object) -> Json:
        """When such a job would end. Nothing is submitted."""
        return self._submit(command, {**options, "dry_run": True})

    def job(self, id: int | str) -> Job:
        """Picks up a job such as 7, or a task such as "7.3", whoever submitted it."""
        self._sessions.run("jobs", "--", str(id))
        return Job(self, str(id))

    def jobs(self, **filters: object) -> list[Json]:
        """A dict for each task. Takes the flags of `gridq jobs`, as in `state="failed"`."""
        return list(self._json("jobs", *flags(filters)))

    def status(self) -> Json:
        return dict(self._json("status"))

    def close(self) -> None:
        """Hangs up. The jobs go on."""
        self._sessions.close()

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _json(self, verb: str, *words: str) -> Any:
        return json.loads(self._sessions.run(verb, "--json", *words).out)

    def _submit(self, command: Sequence[Word], options: dict[str, object]) -> Json:
        if isinstance(command, (str, bytes)):
            raise InputError('a command is a list of words, such as ["sh", "-c", "ls | wc"]')
        return dict(self._json("submit", *flags(options), "--", *map(os.fsdecode, command)))


class Job:
    """A job or some of its tasks. Each method asks the broker anew."""

    def __init__(self, client: Client, id: str) -> None:
        self.id = id
        self._client = client

    def __str__(self) -> str:
        return self.id

    def __repr__(self) -> str:
        return f"<gridq.Job {self.id}>"

    def task(self, number: int) -> Job:
        return Job(self._client, f"{self.id.partition('.')[0]}.{number}")

    @property
    def state(self) -> str:
        """An array has completed only when all its tasks have."""
        states = {task["state"] for task in self.tasks()}
        return next(state for state in _STATES if state in states)

    @property
    def exit_code(self) -> int | None:
        """The highest of its tasks', or None while one has none."""
        codes = [task["exit_code"] for task in self.tasks()]
        return None if None in codes else int(max(codes))

    def tasks(self) -> list[Json]:
        return list(self._client._json("jobs", self.id))

    def show(self) -> Json:
        return dict(self._client._json("show", self.id))

    def forecast(self) -> Json:
        shown = self.show()
        return {field: shown[field] for field in _FORECAST_FIELDS}

    def wait(self, timeout: float | None = None) -> str:
        """Returns its state once it has ended. After a TimeoutError the job goes on."""
        reply = self._client._sessions.attempt(
            "wait", "--json", *flags({"timeout": timeout}), self.id
        )
        if reply.code == _TIMED_OUT:
            raise TimeoutError(f"job {self.id} has not ended")
        if not reply.out:
            raise reply.error()
        return self.state

    def logs(self, attempt: int | None = None) -> Logs:
        """What it has written so far."""
        reply = self._client._sessions.run("logs", *flags({"attempt": attempt}), self.id)
        return Logs(reply.out.decode(errors="replace"), reply.err.decode(errors="replace"))

    def fetch(self, out: Word = ".") -> None:
        """Collects the outputs that the broker holds for an invited client."""
        self._change("fetch", {"out": out})

    def cancel(self) -> None:
        self._change("cancel", {})

    def hold(self) -> None:
        self._change("hold", {})

    def release(self) -> None:
        self._change("release", {})

    def edit(self, **options: object) -> None:
        """Takes the flags of `gridq edit`."""
        self._change("edit", options)

    def retry(self) -> Job | None:
        """The new job that runs its unsuccessful tasks, if it has any."""
        ids = self._client._sessions.run("retry", self.id).out.split()
        return Job(self._client, ids[0].decode()) if ids else None

    def _change(self, verb: str, options: dict[str, object]) -> None:
        self._client._sessions.run(verb, *flags(options), self.id)
