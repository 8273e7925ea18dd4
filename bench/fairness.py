#!/usr/bin/env python3
"""Prints how well fair share holds in simulation. docs/sharing.md has the method.

bench/fairness.py [--seed N]
"""

import argparse
import csv
import random
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

GRIDQ = Path(__file__).resolve().parents[1] / "build/bin/gridq"
DAY = 86_400
HEADINGS = "arrival,user,name,cpus,run_time,deadline,tasks"


@dataclass
class Habit:
    """A user's jobs. The deadline is a multiple of each job's run time."""

    seconds: float
    cpus: int = 1
    spread: float = 0
    deadline: float | None = None


# Each has the hosts' cores, and the habits of three users with shares of 2, 1 and 1.
MIXES = {
    "equal jobs": ([16], [Habit(600)] * 3),
    "1 min, 20 min and 4 h": ([16], [Habit(60), Habit(1200), Habit(14_400)]),
    "4 h, 20 min and 1 min": ([16], [Habit(14_400), Habit(1200), Habit(60)]),
    "1, 4 and 16 cores": ([16], [Habit(600), Habit(600, 4), Habit(600, 16)]),
    "wide and long, on four hosts": (
        [8] * 4,
        [Habit(7200, 8), Habit(120), Habit(1800, 3)],
    ),
    "scattered lengths": (
        [16, 8, 8],
        [Habit(200, 1, 1.5), Habit(2000, 4, 1), Habit(600, 2, 2)],
    ),
}
# The same, with equal shares. The first user puts a deadline on every job.
PUSHERS = {
    f"deadlines of {factor}x on {seconds} s": (
        [16],
        [Habit(seconds, deadline=factor), Habit(600), Habit(3600, 2)],
    )
    for factor, seconds in [(0.5, 600), (1.2, 120), (2, 600), (3, 3600), (1.5, 14_400)]
}


def simulate(
    cores: list[int], shares: list[int], rows: list[str], expire: float
) -> list[dict[str, str]]:
    tables = ["[broker.main]"]
    tables += [f"[user.u{i}]\nshare = {share}" for i, share in enumerate(shares)]
    tables += [
        f'[resource.h{i}]\ncores = {n}\nspeed = "100MIPS"' for i, n in enumerate(cores)
    ]
    tables.append(
        f'[[workload]]\ntrace = "jobs.csv"\ntrace_speed = "100MIPS"\nexpire = "{expire}s"'
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "grid.toml").write_text("\n".join(tables) + "\n")
        Path(folder, "jobs.csv").write_text("\n".join([HEADINGS, *rows]) + "\n")
        subprocess.check_output(
            [GRIDQ, "sim", "grid.toml", "--out", "out", "--json"], cwd=folder
        )
        with next(Path(folder).glob("out/runs/*/jobs.csv")).open() as file:
            return list(csv.DictReader(file))


def busy_day(user: int, habit: Habit, cores: int, dice: random.Random) -> list[str]:
    """Work enough for the whole grid, arriving evenly through the day."""
    rows = []
    arrival = 0.0
    while arrival < DAY:
        seconds = habit.seconds * dice.lognormvariate(
            -(habit.spread**2) / 2, habit.spread
        )
        deadline = habit.deadline * seconds if habit.deadline else "none"
        rows.append(
            f"{arrival:.3f},u{user},p{user},{habit.cpus},{seconds:.3f},{deadline},"
        )
        arrival += dice.expovariate(cores / (habit.seconds * habit.cpus))
    return rows


def parts_of_day(
    cores: list[int], shares: list[int], habits: list[Habit], seed: int
) -> list[float]:
    """Each user's part of the work of the tasks that ended within the first day."""
    dice = random.Random(seed)
    rows = [
        row
        for i, habit in enumerate(habits)
        for row in busy_day(i, habit, sum(cores), dice)
    ]
    used: Counter[str] = Counter()
    for task in simulate(cores, shares, rows, DAY):
        if task["success"] == "1" and float(task["finish_time"]) <= DAY:
            used[task["user"]] += int(float(task["work_flop"])) * int(
                task["requested_number_of_resources"]
            )
    return [used[f"u{i}"] / used.total() for i in range(len(habits))]


def flood(cores: int, seconds: float, as_arrays: bool) -> float:
    """The longest response of a second user's eight jobs, in their run times."""
    late = 3.3 * seconds
    if as_arrays:
        rows = [
            f"0,u0,flood,1,{seconds},none,5000",
            f"{late},u1,few,1,{seconds},none,8",
        ]
    else:
        rows = [f"0,u0,flood,1,{seconds},none,"] * 5000 + [
            f"{late},u1,few,1,{seconds},none,"
        ] * 8
    tasks = simulate([cores], [1, 1], rows, 1000 * DAY)
    return (
        max(float(task["turnaround_time"]) for task in tasks if task["user"] == "u1")
        / seconds
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Fair share in simulation.")
    parser.add_argument("--seed", type=int, default=1)
    seed = parser.parse_args().seed

    for cores in 4, 8, 32:
        worst = max(
            flood(cores, s, arrays) for s in (1, 60, 3600) for arrays in (False, True)
        )
        print(
            f"flood on {cores} cores: eight jobs end within {worst:.2f} run times",
            flush=True,
        )
    for name, (hosts, habits) in MIXES.items():
        parts = parts_of_day(hosts, [2, 1, 1], habits, seed)
        print(f"2:1:1, {name}:", *(f"{part:.1%}" for part in parts), flush=True)
    for name, (hosts, habits) in PUSHERS.items():
        part = parts_of_day(hosts, [1, 1, 1], habits, seed)[0]
        print(f"{name}: {3 * part:.2f} times its share", flush=True)


if __name__ == "__main__":
    main()
