"""The joblib back end "gridq", through which scikit-learn's `n_jobs` runs on the grid."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from joblib import register_parallel_backend
from joblib.parallel import AutoBatchingMixin, ParallelBackendBase

from gridq._parcels import name_of
from gridq.executor import Executor
from gridq.futures import Future


class Backend(AutoBatchingMixin, ParallelBackendBase):  # type: ignore[misc]
    """Takes the options of `Executor`. `n_jobs=-1` stands for all the grid's cores."""

    # In seconds. Each batch starts a Python, which imports the libraries anew.
    MIN_IDEAL_BATCH_DURATION = 4
    MAX_IDEAL_BATCH_DURATION = 20

    default_n_jobs = -1
    supports_timeout = True
    supports_retrieve_callback = True

    def __init__(self, nesting_level: int | None = None, **options: Any) -> None:
        super().__init__(nesting_level=nesting_level)
        self._options = options
        self._executor: Executor | None = None

    def configure(self, n_jobs: int | None = 1, parallel: Any = None, **unused: Any) -> int:
        self.parallel = parallel
        return self.effective_n_jobs(n_jobs)

    def effective_n_jobs(self, n_jobs: int | None) -> int:
        if n_jobs == 0:
            raise ValueError("n_jobs cannot be 0")
        if n_jobs is not None and n_jobs > 0:
            return n_jobs
        agents = self._started().client.status()["agents"]
        cores = sum(int(agent.get("cores") or 0) for agent in agents if agent["state"] == "up")
        return max(cores + 1 + (n_jobs or -1), 2)  # With 1, joblib would run the calls here.

    def submit(self, func: Any, callback: Callable[[Any], None] | None = None) -> Future[Any]:
        function = func.items[0][0]
        name = name_of(getattr(function, "function", function))  # scikit-learn wraps its own.
        name += f" x{len(func)}" if len(func) > 1 else ""
        future = self._started()._submit(func, [[((), {})]], name, is_array=False)[1][0]
        future.get = future.result  # type: ignore[attr-defined]  # joblib 1.2 calls this.
        if callback is not None:
            future.add_done_callback(callback)
        return future

    apply_async = submit  # Its name before joblib 1.5.

    def retrieve_result_callback(self, future: Future[Any]) -> Any:
        return future.result()

    def abort_everything(self, ensure_ready: bool = True) -> None:
        if self._executor is not None:
            self._executor.cancel_all()

    def terminate(self) -> None:
        executor, self._executor = self._executor, None
        if executor is not None:
            executor.shutdown()
        self.reset_batch_stats()

    def _started(self) -> Executor:
        if self._executor is None:
            self._executor = Executor(**self._options)
        return self._executor


def register() -> None:
    """`import gridq` calls this where joblib is installed."""
    register_parallel_backend("gridq", Backend)
