"""Sets gridq's classifiers beside scikit-learn's, and sums up its run-time curves by resource.

Usage: history.py SAMPLES.csv TRAINED.json HISTORY.csv, as bench/history writes them.
"""

import csv
import json
import statistics
import sys
import warnings
from collections import defaultdict
from pathlib import Path

from sklearn.exceptions import ConvergenceWarning  # type: ignore[import]
from sklearn.neural_network import MLPClassifier  # type: ignore[import]
from sklearn.svm import SVC  # type: ignore[import]

Samples = tuple[list[list[float]], list[str]]
MLP_SEEDS = 5


def read_samples(path: Path, wanted: str) -> Samples:
    with path.open(newline="") as file:
        rows = [row for row in csv.reader(file) if row[0] == wanted]
    return [[float(cell) for cell in row[2:]] for row in rows], [row[1] for row in rows]


def peer_accuracies(training: Samples, held_out: Samples) -> dict[str, float]:
    """With the settings of history/classify/classifiers.cpp. `alpha` is its decay times the batch."""
    warnings.simplefilter("ignore", ConvergenceWarning)
    networks = [
        MLPClassifier(
            (32,), alpha=0.032, batch_size=32, learning_rate_init=0.003, max_iter=100, random_state=seed
        )
        for seed in range(MLP_SEEDS)
    ]
    return {
        "mlp": statistics.mean(one.fit(*training).score(*held_out) for one in networks),
        "svm": SVC(C=10, gamma="auto").fit(*training).score(*held_out),
    }


def r_squared_by_resource(trained: Path, history: Path) -> dict[str, float]:
    """Of all names together: the curves' left-out errors against the spread of all run times."""
    errors: dict[str, float] = defaultdict(float)
    for curve in json.loads(trained.read_text())["run_times"]:
        errors[curve["resource"]] += curve["jobs"] * curve["spread"] ** 2
    times: dict[str, list[float]] = defaultdict(list)
    with history.open(newline="") as file:
        for row in csv.DictReader(file):
            times[row["resource"]].append(float(row["run_time"]) * float(row["core_share"]))
    return {
        resource: 1 - errors[resource] / (len(own) * statistics.pvariance(own))
        for resource, own in sorted(times.items())
    }


def main() -> None:
    samples, trained, history = map(Path, sys.argv[1:])
    ours = json.loads(trained.read_text())["classifiers"]
    peers = peer_accuracies(read_samples(samples, "training"), read_samples(samples, "held_out"))
    print("accuracy   gridq  scikit-learn  difference")
    for model, peer in peers.items():
        own = ours[model]["accuracy"]
        print(f"{model:<9} {own:6.1%}  {peer:12.1%}  {100 * (own - peer):+10.1f}")
    shown = (f"{name} {value:.2f}" for name, value in r_squared_by_resource(trained, history).items())
    print("\nR² of all jobs on a resource:", ", ".join(shown))


if __name__ == "__main__":
    main()
