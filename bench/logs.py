#!/usr/bin/env python3
"""Prints the deadlines missed, the mean slowdown and the worst user's, on logs of real clusters.

    bench/logs.py nasa.swf.gz:128 hpc2n.swf:240 lcg.swf.gz:64

Each argument is a log in the Standard Workload Format, and the cores of the one pool that it is
replayed on. It is also replayed on five unequal hosts. docs/scheduling.md has the method.
"""

import argparse
import csv
import gzip
import json
import random
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

GRIDQ = Path(__file__).resolve().parents[1] / "build/bin/gridq"
JOBS = 10_000
LOAD = 0.75


@dataclass
class Host:
    cores: int
    mips: int = 100


@dataclass
class Record:
    submitted: float
    seconds: float
    cpus: int
    requested: float
    name: str
    user: str


UNEQUAL = [Host(32, 200), Host(32), Host(16), Host(16, 50), Host(8, 50)]


def records_in(log: Path, most_cpus: int) -> list[Record]:
    data = log.read_bytes()
    text = (gzip.decompress(data) if log.suffix == ".gz" else data).decode()
    rows = [
        line.split() for line in text.splitlines() if not line.lstrip().startswith(";")
    ]
    records = [
        Record(
            submitted=float(row[1]),
            seconds=float(row[3]),
            cpus=int(float(row[4] if float(row[4]) > 0 else row[7])),
            requested=max(float(row[3]), float(row[8])),
            name=f"user{row[11]}-program{row[13]}",
            user=f"user{row[11]}",
        )
        for row in rows
        if len(row) >= 14
    ]
    usable = [one for one in records if one.seconds > 0 and 0 < one.cpus <= most_cpus]
    return sorted(usable, key=lambda one: one.submitted)[:JOBS]


def job_list(records: list[Record], hosts: list[Host], seed: int) -> str:
    work = sum(one.seconds * one.cpus for one in records)
    duration = work / (LOAD * sum(host.cores * host.mips / 100 for host in hosts))
    start = records[0].submitted
    scale = duration / (records[-1].submitted - start)
    dice = random.Random(seed)
    lines = ["arrival,user,name,cpus,memory,run_time,requested_time,deadline"]
    for one in records:
        has_deadline = dice.random() < 0.5
        allowed = round(max(60, dice.uniform(2, 10) * one.seconds))
        lines.append(
            f"{round((one.submitted - start) * scale)},{one.user},{one.name},"
            f"{one.cpus},{one.cpus}GiB,{one.seconds},{one.requested},{allowed if has_deadline else 'none'}"
        )
    return "\n".join(lines) + "\n"


def config(hosts: list[Host]) -> str:
    tables = [
        "[broker.main]",
        '[[workload]]\ntrace = "jobs.csv"\ntrace_speed = "100MIPS"',
    ]
    for number, host in enumerate(hosts, 1):
        tables.append(
            f"[resource.h{number}]\ncores = {host.cores}\n"
            f'memory = "{4 * host.cores}GiB"\nspeed = "{host.mips}MIPS"'
        )
    return "\n".join(tables) + "\n"


def worst_slowdown(outcomes: Path, records: list[Record], hosts: list[Host]) -> float:
    """The highest of the users' mean slowdowns."""
    slowdowns = defaultdict(list)
    with outcomes.open() as file:
        for job in csv.DictReader(file):
            one = records[int(job["job_id"]) - 1]
            alone = (
                one.seconds
                * 100
                / max(host.mips for host in hosts if host.cores >= one.cpus)
            )
            slowdowns[one.user].append(
                max(1, float(job["turnaround_time"]) / max(alone, 10))
            )
    return max(mean(values) for values in slowdowns.values())


def cell_for(
    log: Path, hosts: list[Host], policy: str, options: argparse.Namespace
) -> str:
    records = records_in(log, max(host.cores for host in hosts))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "jobs.csv").write_text(job_list(records, hosts, options.seed))
        Path(folder, "grid.toml").write_text(config(hosts))
        flags = ["--policy", policy, "--json", "--out", "out"]
        flags += ["--set", "policy.fair_share=false"] if options.no_fair_share else []
        flags += ["--set", "policy.forecast=true"] if options.forecasts else []
        printed = subprocess.check_output(
            [GRIDQ, "sim", "grid.toml", *flags], cwd=folder
        )
        worst = worst_slowdown(
            next(Path(folder).glob("out/runs/*/jobs.csv")), records, hosts
        )
    run = json.loads(printed)["runs"][0]
    if options.forecasts:
        return f"{run['forecast']['held']:.0%} / {run['forecast']['median_error']:.0%}"
    missed = run["classes"]["timed"]["missed"] / run["classes"]["timed"]["jobs"]
    return f"{missed:.2%} / {run['mean_slowdown']:.1f} / {worst:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description="Policies on logs of real clusters.")
    parser.add_argument("logs", metavar="LOG:CORES", nargs="+")
    parser.add_argument("--policy", default="fcfs,easy,smart")
    parser.add_argument("--seed", type=int, default=1, help="of the deadlines")
    parser.add_argument("--no-fair-share", action="store_true")
    parser.add_argument("--forecasts", action="store_true", help="judge the forecasts instead")
    options = parser.parse_args()
    policies = options.policy.split(",")
    measures = "Held / median error" if options.forecasts else "Missed / slowdown / worst user's"
    print(f"| {measures} |", " | ".join(policies), "|")
    print("|---|" + "--:|" * len(policies))
    for argument in options.logs:
        path, cores = argument.rsplit(":", 1)
        for where, hosts in (
            (f"{cores} cores", [Host(int(cores))]),
            ("five hosts", UNEQUAL),
        ):
            cells = [
                cell_for(Path(path), hosts, policy, options) for policy in policies
            ]
            print(f"| {Path(path).name}, {where} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
