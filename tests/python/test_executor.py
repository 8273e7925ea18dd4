import asyncio
import concurrent.futures
import functools
import os
import subprocess
import sys
import threading
import traceback
from pathlib import Path

import gridq
import pytest


def test_functions_closures_and_lambdas_return_their_values(grid):
    offset = 10

    def shifted(number, by=1):
        print("noise on stdout\n1 AAAA")
        return number * by + offset

    with gridq.Executor(cpus=2, memory="100MB", deadline=60) as pool:
        assert isinstance(pool, concurrent.futures.Executor)
        future = pool.submit(shifted, 2, by=3)
        assert future.result() == 16
        assert pool.submit(lambda: os.environ["GRIDQ_CPUS"]).result() == "2"
        assert pool.submit(functools.partial(bytes, 30_000_000)).result() == bytes(30_000_000)
        assert pool.submit(dict, fn=None).result() == {"fn": None}
        assert future.job.show()["name"].endswith(".shifted")
        assert "noise" in future.job.logs().stderr
    with pytest.raises(RuntimeError, match="shutdown"):
        pool.submit(print)


def test_an_exception_comes_with_its_remote_traceback(grid):
    class OwnError(Exception):
        pass

    def fail(error):
        raise error

    def fail_with_a_lock():
        raise KeyError(threading.Lock())

    with gridq.Executor() as pool:
        future = pool.submit(fail, OwnError("why"))
        error = future.exception()
        assert type(error) is OwnError
        assert "in fail\n" in "".join(traceback.format_exception(OwnError, error, None))
        assert future.job.state == "failed"
        assert "KeyError" in str(pool.submit(fail_with_a_lock).exception())
        assert "cannot pickle" in str(pool.submit(threading.Lock).exception())
        assert isinstance(pool.submit(sys.exit, 3).exception(), SystemExit)
        with pytest.raises(gridq.TaskError, match="SIGKILL"):
            pool.submit(lambda: os.kill(os.getpid(), 9)).result()


def test_a_failed_call_is_retried(private_grid, tmp_path):
    def second_time(mark):
        if not mark.exists():
            mark.touch()
            raise OSError("first time")
        return "second time"

    with gridq.Executor(retries=1) as pool:
        assert pool.submit(second_time, tmp_path / "mark").result() == "second time"


def test_map_is_one_array_and_keeps_the_order(grid):
    with gridq.Executor() as pool:
        assert list(pool.map(pow, range(25), [2] * 30, chunksize=4)) == [n * n for n in range(25)]
        assert list(pool.map(str, [])) == []
        assert [task["id"] for task in pool.client.jobs()] == [f"1.{n}" for n in range(1, 8)]
        values = pool.map(lambda n: 6 // n, [3, 2, 0, 1])
        assert [next(values), next(values)] == [2, 3]
        with pytest.raises(ZeroDivisionError):
            next(values)


def test_a_waiting_call_is_cancelled_and_a_running_one_times_out(grid, gate, until):
    with gridq.Executor(cpus=2, no_pause=True) as pool:
        running = pool.submit(gate, "first")
        until(running.running)
        waiting, last = pool.submit(gate), pool.submit(gate, "last")
        assert not running.cancel()
        assert waiting.cancel()
        assert waiting.job.state == "cancelled"
        assert concurrent.futures.wait([waiting], timeout=0).done == {waiting}
        with pytest.raises(concurrent.futures.TimeoutError):
            running.result(timeout=0.1)
        with pytest.raises(concurrent.futures.TimeoutError):
            next(pool.map(gate, [1, 2], timeout=0.1))
        assert pool.client.job(4).state == "cancelled"
        gate.open()
        ended = concurrent.futures.as_completed([running, last])
        assert {future.result() for future in ended} == {"first", "last"}


def test_shutdown_and_other_programs_can_cancel(grid, gate, until):
    pool = gridq.Executor(cpus=2, no_pause=True)
    running = pool.submit(gate)
    until(running.running)
    waiting = pool.submit(gate)
    pool.shutdown(wait=False, cancel_futures=True)
    assert waiting.cancelled()
    subprocess.run(["gridq", "cancel", running.job.id], check=True)
    with pytest.raises(concurrent.futures.CancelledError):
        running.result()


def test_asyncio_awaits_calls(private_grid):
    async def squares(pool):
        loop = asyncio.get_running_loop()
        return await asyncio.gather(*(loop.run_in_executor(pool, pow, n, 2) for n in range(4)))

    with gridq.Executor() as pool:
        assert asyncio.run(squares(pool)) == [0, 1, 4, 9]


def test_the_users_modules_and_inputs_travel_along(grid, monkeypatch):
    Path("code/lab").mkdir(parents=True)
    Path("code/lab/__init__.py").write_text("def size(name):\n    return len(open(name).read())\n")
    Path("{data} é.txt").write_text("12345")
    monkeypatch.syspath_prepend(str(Path("code").absolute()))
    import lab

    with gridq.Executor(inputs=["{data} é.txt"], hold=True) as pool:
        sizes = pool.map(lab.size, ["{data} é.txt"])
        Path("code").rename("out of reach")
        pool.client.job(1).release()
        assert list(sizes) == [5]


def test_a_wrong_option_is_refused_at_once(grid):
    with pytest.raises(gridq.InputError, match="--deadline"):
        gridq.Executor(deadline="soonish")
    with pytest.raises(gridq.InputError, match="--cores"):
        gridq.Executor(cores=2)


def test_every_value_returns_though_the_broker_is_killed_twice(grid):
    with gridq.Executor() as pool:
        values = pool.map(lambda n: -n, range(10_000), chunksize=100)
        seen = []
        for _ in range(2):
            seen += [next(values) for _ in range(1000)]
            grid.kill_broker()
            grid.up()
        assert seen + list(values) == [-n for n in range(10_000)]


def test_a_program_that_ends_waits_for_its_calls(private_grid, tmp_path):
    script = f"import gridq, os; gridq.Executor().submit(os.mkdir, {str(tmp_path / 'made')!r})"
    subprocess.run([sys.executable, "-c", script], check=True)
    assert (tmp_path / "made").exists()
