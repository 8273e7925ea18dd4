"""Usage: executor.py [ROUNDS]

Calls a second through `gridq.Executor.map`, beside `ProcessPoolExecutor.map`, both on two cores.
Each makes its pool inside the measured time, and both get the same chunks.
"""

import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor

import gridq

CALLS = 10_000


def work(steps: int) -> int:
    return sum(step * step for step in range(steps))


def seconds(make: Callable[[], Executor], steps: int, chunksize: int) -> float:
    start = time.perf_counter()
    with make() as pool:
        values = list(pool.map(work, [steps] * CALLS, chunksize=chunksize))
    assert values == [work(steps)] * CALLS
    return time.perf_counter() - start


def main(rounds: int) -> None:
    print("   a call  chunksize  processes/s  gridq/s  ratio")
    for steps, chunksize in [(1, 5000), (2000, 5000), (20_000, 500), (20_000, 1000)]:
        pairs = [
            (
                seconds(lambda: ProcessPoolExecutor(2), steps, chunksize),
                seconds(gridq.Executor, steps, chunksize),
            )
            for _ in range(rounds)
        ]
        own, grid = (statistics.median(times) for times in zip(*pairs))
        start = time.perf_counter()
        for _ in range(100):
            work(steps)
        call = (time.perf_counter() - start) / 100
        print(
            f"{call * 1e6:6.0f} µs  {chunksize:9}  {CALLS / own:11.0f}  {CALLS / grid:7.0f}  {own / grid:5.2f}"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5)
