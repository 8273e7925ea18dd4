"""Prints the seconds that Dask or TaskVine takes for so many runs of /bin/true on two cores.

python3 bench/peers.py Dask|TaskVine TASKS
"""

import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path


def with_dask(tasks: int) -> float:
    distributed = import_module("distributed")
    with distributed.Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client:
        start = time.monotonic()
        client.gather(client.map(subprocess.call, [["/bin/true"]] * tasks, pure=False))
        return time.monotonic() - start


def with_taskvine(tasks: int) -> float:
    vine = import_module("ndcctools.taskvine")
    manager = vine.Manager(0)
    program = Path(sys.executable).with_name("vine_worker")
    words = [str(program), "--cores=2", "--single-shot", "127.0.0.1", str(manager.port)]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as worker:

        def run(count: int) -> None:
            for _ in range(count):
                manager.submit(vine.Task("/bin/true", cores=1))
            while not manager.empty():
                manager.wait(5)

        run(1)
        start = time.monotonic()
        run(tasks)
        seconds = time.monotonic() - start
        worker.terminate()
    return seconds


if __name__ == "__main__":
    print({"Dask": with_dask, "TaskVine": with_taskvine}[sys.argv[1]](int(sys.argv[2])))
