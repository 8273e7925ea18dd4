"""Runs gridq's verbs in `gridq session` processes, which stay connected to their broker."""

from __future__ import annotations

import os
import shutil
import subprocess
import weakref
from collections.abc import Iterable, Sequence
from typing import IO, NamedTuple, cast

from gridq.errors import Error, InputError

BAD_INPUT = 2


class Reply(NamedTuple):
    code: int
    out: bytes
    err: bytes

    def error(self) -> Error:
        text = self.err.decode(errors="replace").strip().removeprefix("gridq: ")
        return InputError(text) if self.code == BAD_INPUT else Error(text)


def start(words: Sequence[str], stderr: int | None = None) -> subprocess.Popen[bytes]:
    """Starts gridq out of the terminal's reach, so that Ctrl-C comes to Python alone."""
    program = shutil.which(os.environ.get("GRIDQ_PROGRAM", "gridq"))
    if program is None:
        raise Error("the program gridq is not on the PATH; install it, or set GRIDQ_PROGRAM")
    return subprocess.Popen(
        [program, *words],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
        start_new_session=True,
    )


def stop(process: subprocess.Popen[bytes]) -> None:
    with process:
        process.kill()


def _joined(words: Iterable[bytes]) -> bytes:
    return b"".join(word + b"\0" for word in words)


class _Session:
    def __init__(self) -> None:
        process = start(["session"])
        self._requests = cast(IO[bytes], process.stdin)
        self._replies = cast(IO[bytes], process.stdout)
        self.owner = os.getpid()
        self.close = weakref.finalize(self, self._end, process, self.owner)
        self.close.atexit = False  # Executors use it while Python ends. It ends with its input.

    @staticmethod
    def _end(process: subprocess.Popen[bytes], owner: int) -> None:
        if owner == os.getpid():
            stop(process)

    def run(self, words: Sequence[str]) -> Reply:
        request = _joined(map(os.fsencode, [os.getcwd(), *words]))
        environment = _joined(b"%s=%s" % variable for variable in os.environb.items())
        self._requests.write(
            b"%d %d\n%s%s" % (len(request), len(environment), request, environment)
        )
        self._requests.flush()
        header = self._replies.readline().split()
        if not header:
            raise Error("`gridq session` has ended; it needs gridq 0.2 or later")
        code, out, err = map(int, header)
        return Reply(code, self._replies.read(out), self._replies.read(err))


class Sessions:
    """Any thread may call it. There is a process for each call that is under way at once."""

    def __init__(self, grid_flags: Sequence[str]) -> None:
        self.grid_flags = grid_flags
        self._idle: list[_Session] = []

    def attempt(self, verb: str, *words: str) -> Reply:
        if any("\0" in word for word in words):
            raise InputError("an argument holds a zero byte")
        session = self._take()
        try:
            reply = session.run([verb, *self.grid_flags, *words])
        except BaseException:
            session.close()  # Its answer would be taken for the next one.
            raise
        self._idle.append(session)
        return reply

    def run(self, verb: str, *words: str) -> Reply:
        reply = self.attempt(verb, *words)
        if reply.code != 0:
            raise reply.error()
        return reply

    def close(self) -> None:
        idle, self._idle = self._idle, []
        for session in idle:
            session.close()

    def _take(self) -> _Session:
        try:
            while (session := self._idle.pop()).owner != os.getpid():
                pass  # The parent of a fork goes on using it.
        except IndexError:
            return _Session()
        return session
