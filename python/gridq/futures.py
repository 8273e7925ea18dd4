"""The future of one task."""

from __future__ import annotations

import concurrent.futures
import threading
from typing import TypeVar

from gridq.client import Job

T = TypeVar("T")


class Future(concurrent.futures.Future[T]):
    """`job` is its task on the grid. As in any executor, `cancel` leaves a running call alone."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        self.job = job
        self._claim = threading.Lock()

    def cancel(self) -> bool:
        if self.done() or self.running():
            return self.cancelled()
        if not self._note_cancelled():
            return False
        self.job.cancel()
        return True

    def _note_started(self) -> bool:
        """Whether it is to get an outcome."""
        # The base class takes this step only once, and tells `wait` of a cancel in it.
        if self._claim.acquire(blocking=False):
            return self.set_running_or_notify_cancel()
        return not self.done()

    def _note_cancelled(self) -> bool:
        if not super().cancel():
            return False
        self._note_started()
        return True
