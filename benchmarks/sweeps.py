"""How a sweep scales with workers and with birds, as whole processes.

    python benchmarks/sweeps.py [--tutor TUTOR] [--birds N] [--experiments]

Every worker is held to one thread and to AVX2.
Memory is the peak over the command and its workers together.
"""

import argparse
import json
import tempfile
from pathlib import Path

import pandas as pd
from timing import AVX2, ONE_THREAD, run_command

from experiments.catalogue import tutoring_names
from experiments.cohort.intervals import Interval


def run(*arguments):
    """The seconds and the peak megabytes that a command takes."""
    cost = run_command(arguments, AVX2 | ONE_THREAD)
    return cost.wall_s, cost.peak_mb


def sweep(tutor, birds, workers, settings=""):
    """As `run`, and the table."""
    with tempfile.TemporaryDirectory() as scratch:
        plan, output = Path(scratch, "plan.toml"), Path(scratch, "out")
        plan.write_text(f"tutors = [{json.dumps(tutor)}]\nseeds = {list(range(birds))}\n{settings}")
        cost = run("sweep", plan, "-o", output, "--workers", workers)
        return *cost, (output / "results.csv").read_bytes()


def experiment(name):
    """Print how long a built-in experiment takes, and its verdicts."""
    with tempfile.TemporaryDirectory() as scratch:
        print(f"{name}: {run('experiment', name, '-o', scratch)[0]:.0f} s")
        for _, row in pd.read_csv(Path(scratch, "verdicts.csv")).iterrows():
            difference = Interval(row.difference, row.low, row.high)
            print(f"    {row.test} | {difference} | {row.verdict}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tutor", default="example:samba")
    parser.add_argument("--birds", type=int, default=32)
    parser.add_argument("--experiments", action="store_true", help="time each built-in instead")
    arguments = parser.parse_args()
    tutor, birds = arguments.tutor, arguments.birds
    cheap = "babble_s = 20\npractice_s = 0"
    sweep(tutor, 1, 1)  # Compiles the kernels.

    if arguments.experiments:
        for name in tutoring_names():
            experiment(name)
        return

    one_s, _, one_table = sweep(tutor, birds, 1)
    two_s, _, two_table = sweep(tutor, birds, 2)
    print(f"{birds} birds: {one_s:.1f} s on one worker, {two_s:.1f} s on two")
    print(
        f"two workers: {one_s / two_s:.2f} times as fast, {3600 * birds / two_s:.0f} birds an hour"
    )
    print(f"same table: {one_table == two_table}", flush=True)
    few_s, few_mb, _ = sweep(tutor, 10, 2, cheap)
    many_s, many_mb, _ = sweep(tutor, 100, 2, cheap)
    print(f"100 birds who only babble, against 10: {many_s / few_s:.1f} times the time")
    print(f"and {many_mb / few_mb:.2f} times the memory ({many_mb:.0f} MB, {few_mb:.0f} MB)")


if __name__ == "__main__":
    main()
