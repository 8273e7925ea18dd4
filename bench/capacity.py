#!/usr/bin/env python3
"""Prints what deadlines cost in simulation. docs/capacity.md has the method.

bench/capacity.py [--seed N] [--labs N] [--only bound|pools]
"""

import argparse
import csv
import json
import math
import random
import subprocess
import tempfile
from dataclasses import dataclass
from itertools import product
from operator import truediv
from pathlib import Path
from statistics import mean

from scipy.optimize import linprog  # type: ignore[import]

GRIDQ = Path(__file__).resolve().parents[1] / "build/bin/gridq"
HEADINGS = "arrival,name,cpus,run_time,deadline,array,require"
# The arrays come at this time, when every program has run on every host.
START = 200_000
# The share of the paid cores that the deadlines need, or of the free ones that they leave idle.
TIGHTNESS = {"free suffice": -0.1, "loose": 0.15, "medium": 0.5, "tight": 0.85}


@dataclass
class Host:
    cores: int
    speed: float
    price: float


@dataclass
class Array:
    seconds: list[float]
    deadline: float = 0


def simulate(config: str, rows: list[str], seed: int) -> tuple[float, list[dict[str, str]]]:
    """The run's cost, and its tasks."""
    with tempfile.TemporaryDirectory() as folder:
        workload = '[[workload]]\ntrace = "jobs.csv"\ntrace_speed = "100MIPS"\n'
        Path(folder, "grid.toml").write_text(f"[broker.main]\n{config}{workload}")
        Path(folder, "jobs.csv").write_text("\n".join([HEADINGS, *rows]) + "\n")
        flags = ["--json", "--out", "out", "--seed", str(seed)]
        printed = subprocess.check_output(
            [GRIDQ, "sim", "grid.toml", *flags], cwd=folder, stderr=subprocess.DEVNULL
        )
        with next(Path(folder).glob("out/runs/*/jobs.csv")).open() as file:
            return json.loads(printed)["runs"][0]["cost"], list(csv.DictReader(file))


def least_cost(hosts: list[Host], arrays: list[Array]) -> float:
    """Work may be split at will, and a host does that of the earliest deadline first."""
    pairs = [(array, host) for array in arrays for host in hosts]
    solution = linprog(
        [host.price / host.speed / 3600 for _, host in pairs],
        A_ub=[
            [(on is host and one.deadline <= array.deadline) / on.speed for one, on in pairs]
            for array, host in pairs
        ],
        b_ub=[host.cores * array.deadline for array, host in pairs],
        A_eq=[[one is array for one, _ in pairs] for array in arrays],
        b_eq=[sum(array.seconds) for array in arrays],
    )
    return float(solution.fun)


def draw_lab(dice: random.Random, spread: float) -> tuple[list[Host], list[Array]]:
    def host(price: float) -> Host:
        return Host(dice.choice([4, 8, 16]), dice.choice([0.7, 1, 1.5]), price)

    hosts = [host(0) for _ in range(dice.randint(1, 2))]
    hosts += [host(dice.choice([1, 2, 4])) for _ in range(dice.randint(1, 3))]
    arrays = []
    for _ in range(dice.randint(1, 3)):
        seconds = dice.choice([30, 120, 600])
        tasks = dice.randint(20, 40) * sum(one.cores for one in hosts)
        arrays.append(Array([seconds * dice.lognormvariate(0, spread) for _ in range(tasks)]))
    return hosts, arrays


def against_bound(seed: int, tightness: float, spread: float) -> tuple[float, float, float]:
    """The cost, the least possible, and the share of late tasks."""
    dice = random.Random(seed)
    hosts, arrays = draw_lab(dice, spread)
    free = sum(host.cores * host.speed for host in hosts if host.price == 0)
    paid = sum(host.cores * host.speed for host in hosts if host.price > 0)
    rate = free + tightness * (paid if tightness > 0 else free)
    work = 0.0
    rows = []
    for number, array in enumerate(arrays):
        work += sum(array.seconds)
        array.deadline = work / rate
        rows += [
            f"0,p{number},1,{dice.choice(array.seconds):.3f},none,,h{place}"
            for place in range(len(hosts))
            for _ in range(12)
        ]
    for number, array in enumerate(arrays):
        rows += [f"{START},p{number},1,{s:.3f},{array.deadline:.3f},{number + 1}," for s in array.seconds]
    config = "".join(
        f'[resource.h{place}]\ncores = {host.cores}\nspeed = "{100 * host.speed}MIPS"\n'
        f'price = {host.price}\ntags = ["h{place}"]\n'
        for place, host in enumerate(hosts)
    )
    tasks = [task for task in simulate(config, rows, seed)[1] if float(task["submission_time"]) > 0]
    cost = sum(float(task["cost"]) for task in tasks)
    return cost, least_cost(hosts, arrays), mean(task["missed"] == "1" for task in tasks)


def week_of_arrays(seed: int) -> list[str]:
    """Half of what 32 cores could do, in arrays of which two in three have a deadline."""
    dice = random.Random(seed)
    rows: list[str] = []
    arrival = 0.0
    number = 0
    while arrival < 7 * 86_400:
        seconds, tasks = dice.choice([120, 300, 900]), dice.randint(40, 400)
        alone = seconds * math.ceil(tasks / 32)
        allowed = max(alone * dice.uniform(0.4, 3), 4 * seconds + 600)
        deadline = f"{allowed:.0f}" if dice.random() < 2 / 3 else "none"
        number += 1
        rows += [
            f"{arrival:.0f},p{seconds},1,{seconds * dice.lognormvariate(0, 0.2):.1f},{deadline},{number},"
            for _ in range(tasks)
        ]
        arrival += dice.expovariate(16 / (440 * 220))
    return rows


def with_pool(seed: int, start_when: str) -> tuple[float, float]:
    """The cost, and the share of the tasks with a deadline that missed it."""
    config = f"""[resource.lab]
cores = 32
speed = "100MIPS"
[pool.cloud]
cores = 8
speed = "100MIPS"
price = 0.05
max_workers = 16
idle = "2min"
start_delay = {{ mean = "3min", cv = 0.5 }}
start_timeout = "30min"
mean_time_to_loss = "6h"
start_when = "{start_when}"
"""
    cost, tasks = simulate(config, week_of_arrays(seed), seed)
    return cost, mean(task["missed"] == "1" for task in tasks if task["deadline"])


def main() -> None:
    parser = argparse.ArgumentParser(description="What deadlines cost in simulation.")
    parser.add_argument("--seed", type=int, default=101)
    parser.add_argument("--labs", type=int, default=10)
    parser.add_argument("--only", choices=["bound", "pools"])
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.labs)

    if options.only != "pools":
        print("| Spread | Deadlines | Late tasks | Cost | Least | Ratio | Worst lab |")
        print("|--:|---|--:|--:|--:|--:|--:|")
        for spread, (name, tightness) in product((0.03, 0.3), TIGHTNESS.items()):
            costs, least, late = zip(*(against_bound(seed, tightness, spread) for seed in seeds))
            ratios = "| " if tightness < 0 else f"{sum(costs) / sum(least):.2f} | {max(map(truediv, costs, least)):.2f} "
            print(f"| {spread} | {name} | {mean(late):.2%} | {mean(costs):.2f} | {mean(least):.2f} | {ratios}|", flush=True)
    if options.only != "bound":
        print("| start_when | Cost | Missed |\n|---|--:|--:|")
        for start_when in "needed", "queued", "always":
            costs, misses = zip(*(with_pool(seed, start_when) for seed in seeds[:3]))
            print(f"| {start_when} | {mean(costs):.1f} | {mean(misses):.2%} |", flush=True)


if __name__ == "__main__":
    main()
