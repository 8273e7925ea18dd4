import os

import gridq
import joblib
import pytest


def test_parallel_runs_on_the_grid_and_passes_errors_on(grid):
    with joblib.parallel_backend("gridq", deadline="1h"):
        assert joblib.effective_n_jobs(-1) == 2
        places = joblib.Parallel()(joblib.delayed(os.getenv)("GRIDQ_RESOURCE") for _ in range(6))
        with pytest.raises(ZeroDivisionError):
            joblib.Parallel()(joblib.delayed(divmod)(1, n) for n in (1, 0, 2))
    assert places == ["r"] * 6
    assert gridq.Client().jobs()[0]["name"] == "getenv"
