#!/usr/bin/env python3
"""Prints the deadlines missed and the mean slowdown of policies on logs of real clusters.

    bench/logs.py nasa.swf.gz:128 hpc2n.swf:240 lcg.swf.gz:64

Each argument is a log in the Standard Workload Format, and the cores of the one pool that it is
replayed on. It is also replayed on five unequal hosts. docs/scheduling.md has the method.
"""

import argparse
import gzip
import json
import random
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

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


UNEQUAL = [Host(32, 200), Host(32), Host(16), Host(16, 50), Host(8, 50)]


def records_in(log: Path, most_cpus: int) -> list[Record]:
    data = log.read_bytes()
    text = (gzip.decompress(data) if log.suffix == ".gz" else data).decode()
    rows = [line.split() for line in text.splitlines() if not line.lstrip().startswith(";")]
    records = [
        Record(
            submitted=float(row[1]),
            seconds=float(row[3]),
            cpus=int(float(row[4] if float(row[4]) > 0 else row[7])),
            requested=max(float(row[3]), float(row[8])),
            name=f"user{row[11]}-program{row[13]}",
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
    lines = ["arrival,name,cpus,memory,run_time,requested_time,deadline"]
    for one in records:
        has_deadline = dice.random() < 0.5
        allowed = round(max(60, dice.uniform(2, 10) * one.seconds))
        lines.append(
            f"{round((one.submitted - start) * scale)},{one.name},{one.cpus},{one.cpus}GiB,"
            f"{one.seconds},{one.requested},{allowed if has_deadline else 'none'}"
        )
    return "\n".join(lines) + "\n"


def config(hosts: list[Host]) -> str:
    tables = ["[broker.main]", '[[workload]]\ntrace = "jobs.csv"\ntrace_speed = "100MIPS"']
    for number, host in enumerate(hosts, 1):
        tables.append(
            f"[resource.h{number}]\ncores = {host.cores}\n"
            f'memory = "{4 * host.cores}GiB"\nspeed = "{host.mips}MIPS"'
        )
    return "\n".join(tables) + "\n"


def cells_for(log: Path, hosts: list[Host], policies: str, seed: int) -> list[str]:
    records = records_in(log, max(host.cores for host in hosts))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "jobs.csv").write_text(job_list(records, hosts, seed))
        Path(folder, "grid.toml").write_text(config(hosts))
        printed = subprocess.check_output(
            [GRIDQ, "sim", "grid.toml", "--policy", policies, "--json"], cwd=folder
        )
    return [
        f"{100 * run['classes']['timed']['missed'] / run['classes']['timed']['jobs']:.2f}% / "
        f"{run['mean_slowdown']:.1f}"
        for run in json.loads(printed)["runs"]
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description="Policies on logs of real clusters.")
    parser.add_argument("logs", metavar="LOG:CORES", nargs="+")
    parser.add_argument("--policy", default="fcfs,easy,smart")
    parser.add_argument("--seed", type=int, default=1, help="of the deadlines")
    options = parser.parse_args()
    policies = options.policy.split(",")
    print("| Missed / slowdown |", " | ".join(policies), "|")
    print("|---|" + "--:|" * len(policies))
    for argument in options.logs:
        path, cores = argument.rsplit(":", 1)
        for where, hosts in (f"{cores} cores", [Host(int(cores))]), ("five hosts", UNEQUAL):
            cells = cells_for(Path(path), hosts, options.policy, options.seed)
            print(f"| {Path(path).name}, {where} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
