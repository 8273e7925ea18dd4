#!/usr/bin/env python3
"""Prints how many fork-join pipelines miss their deadline among bulk work, in simulation.

    bench/pipelines.py

A pipeline is a split, 4 to 24 parts in two stages, and a merge. Only the merge has a deadline.
Each case runs with that passed back along the pipeline, and without. docs/pipelines.md has the
method.
"""

import argparse
import json
import math
import random
import subprocess
import tempfile
from pathlib import Path

GRIDQ = Path(__file__).resolve().parents[1] / "build/bin/gridq"
HOSTS, CORES = 4, 8
SPAN = 40_000
PIPELINE_LOAD = 0.2


def pipeline(name: str, start: float, dice: random.Random) -> tuple[list[str], float]:
    """Its rows, and the core-seconds that it takes."""
    width = dice.randint(4, 24)
    split, first, second, merge = (
        usual * dice.lognormvariate(0, 0.3) for usual in (30, 120, 60, 30)
    )
    allowed = (split + first + second + merge) * dice.uniform(1.5, 3)
    rows = [
        f"{start:.0f},{name}a,split,{split:.1f},,,,none",
        f"{start:.0f},{name}b,first,{first:.1f},{width},{name}a,,none",
        f"{start:.0f},{name}c,second,{second:.1f},{width},,{name}b,none",
        f"{start:.0f},{name}d,merge,{merge:.1f},,{name}c,,{allowed:.0f}",
    ]
    return rows, split + width * (first + second) + merge


def job_list(load: float, seed: int) -> str:
    dice = random.Random(seed)
    rows = ["arrival,id,name,run_time,tasks,after,after_each,deadline"]
    work = 0.0
    while work < PIPELINE_LOAD * HOSTS * CORES * SPAN:
        more, took = pipeline(f"p{len(rows)}", dice.uniform(0, SPAN), dice)
        rows += more
        work += took
    while work < load * HOSTS * CORES * SPAN:
        program, tasks = dice.randrange(5), dice.randint(1, 40)
        seconds = 30 * math.pow(2, program) * dice.lognormvariate(0, 0.3)
        rows.append(
            f"{dice.uniform(0, SPAN):.0f},b{len(rows)},bulk{program},{seconds:.1f},{tasks},,,none"
        )
        work += seconds * tasks
    return "\n".join(rows) + "\n"


def misses(program: Path, jobs: str, passes_back: bool) -> tuple[int, int]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "jobs.csv").write_text(jobs)
        Path(folder, "grid.toml").write_text(
            f"[policy]\npath_deadlines = {str(passes_back).lower()}\n[broker.main]\n"
            f'[resource.h]\ncount = {HOSTS}\ncores = {CORES}\nspeed = "100MIPS"\n'
            '[[workload]]\ntrace = "jobs.csv"\ntrace_speed = "100MIPS"\n'
        )
        printed = subprocess.check_output(
            [program, "sim", "grid.toml", "--json"], cwd=folder
        )
    timed = json.loads(printed)["runs"][0]["classes"]["timed"]
    return timed["missed"], timed["jobs"]


def main() -> None:
    parser = argparse.ArgumentParser(description="Fork-join pipelines among bulk work.")
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103])
    parser.add_argument("--gridq", type=Path, default=GRIDQ)
    options = parser.parse_args()
    print(
        "| Load | Pipelines | Missed, not passed back | Missed, passed back |\n|--:|--:|--:|--:|"
    )
    for load in 0.6, 0.8, 0.95:
        lists = [job_list(load, seed) for seed in options.seeds]
        cells = []
        for passes_back in False, True:
            counts = [misses(options.gridq, jobs, passes_back) for jobs in lists]
            missed, pipelines = (sum(column) for column in zip(*counts, strict=True))
            cells.append(f"{100 * missed / pipelines:.1f}%")
        print(f"| {load:.0%} | {pipelines} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
