"""Cross-modal clustering beside its peers, on simulated worlds and on real pairs.

python benchmarks/clustering.py [--paired FOLDER] [--seeds N] [--only NAME ...] [--rows HOW]
python benchmarks/clustering.py --speed
"""

import argparse
import os
import time
import tracemalloc
import warnings
from pathlib import Path

from timing import AVX2, ONE_THREAD

os.environ.update(AVX2 | ONE_THREAD)

import numpy as np
import pandas as pd
from sklearn.cluster import HDBSCAN, KMeans, SpectralClustering
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

import xmc
from xmc import worlds

REAL_PAIRS = {
    "GRID": ("grid_s1_vowels.csv", "^a_", "^b_"),
    "XRMB-lips": ("xrmb_jw12_vowels.csv", "^a_F[12]", "^b_lip_"),
    "XRMB-tongue": ("xrmb_jw12_vowels.csv", "^a_F[12]", "^b_"),
    "digits": ("mfeat_digits.csv", "^a_", "^b_"),
}
COMPARED = ("four", "ridge", "vowels")  # The slower peers are timed on these worlds only.
OTHER_SIZES = ("two:500", "four:500", "vowels:1150", "four:40000")


def joined(world):
    return scale(np.hstack([x if x.ndim == 2 else x[:, None] == np.unique(x) for x in world.modes]))


def mixture_by_bic(world, seed):
    """Add components until three more in a row bring no gain."""
    rows, fits = joined(world), []
    while len(fits) < 4 or np.argmin([bic for bic, _ in fits]) >= len(fits) - 3:
        model = GaussianMixture(len(fits) + 1, random_state=seed).fit(rows)
        fits.append((model.bic(rows), model))
    return min(fits, key=lambda fit: fit[0])[1].predict(rows)


METHODS = {
    "ours": lambda w, seed: xmc.CrossModalClustering(random_state=seed).fit_predict(w.modes),
    "published": lambda w, seed: xmc.CrossModalClustering(
        rule="published", random_state=seed
    ).fit_predict(w.modes),
    "k-means": lambda w, seed: KMeans(w.n_classes, n_init=5, random_state=seed).fit_predict(
        joined(w)
    ),
    "spectral": lambda w, seed: SpectralClustering(
        w.n_classes, affinity="nearest_neighbors", random_state=seed
    ).fit_predict(joined(w)),
    "mixture": mixture_by_bic,
    "HDBSCAN": lambda w, seed: HDBSCAN(len(w.labels) // 100, copy=True).fit_predict(joined(w)),
    "classifier": lambda w, seed: cross_val_predict(KNeighborsClassifier(25), joined(w), w.labels),
}
CHOOSE_A_COUNT = ("ours", "published", "mixture", "HDBSCAN")


def load(name, seed, paired):
    if name not in REAL_PAIRS:
        kind, _, n_rows = name.partition(":")
        return worlds.make(kind, int(n_rows or 4000), seed)
    file, *patterns = REAL_PAIRS[name]
    table = pd.read_csv(paired / file)
    table = table[table["function_word"] == 0] if "function_word" in table else table
    modes = [table.filter(regex=pattern).to_numpy() for pattern in patterns]
    return worlds.World(modes, pd.factorize(table["label"])[0])


ROWS = {
    "given": lambda n, rng: np.arange(n),
    "shuffled": lambda n, rng: rng.permutation(n),
    "doubled": lambda n, rng: rng.permutation(2 * n) % n,
    "bootstrap": lambda n, rng: rng.integers(n, size=n),
}


def relisted(world, how, seed):
    rows = ROWS[how](len(world.labels), np.random.default_rng([seed, 1]))
    return worlds.World([mode[rows] for mode in world.modes], world.labels[rows])


def print_quality(names, methods, n_seeds, paired, how):
    print("Mean ARI (AMI on real pairs), with the counts that were found in brackets.\n")
    print("| data | classes |", " | ".join(methods), "|\n" + "|---" * (len(methods) + 2) + "|")
    for name in names:
        score = adjusted_mutual_info_score if name in REAL_PAIRS else adjusted_rand_score
        draws = [relisted(load(name, seed, paired), how, seed) for seed in range(n_seeds)]
        cells = []
        for method in methods:
            if method in ("spectral", "HDBSCAN") and len(draws[0].labels) > 10_000:
                cells.append("not run")
                continue
            found = [METHODS[method](world, seed) for seed, world in enumerate(draws)]
            mean = np.mean([score(w.labels, x) for w, x in zip(draws, found, strict=True)])
            counts = sorted({len(set(labels) - {-1}) for labels in found})
            span = f" ({counts[0]}–{counts[-1]})" if len(counts) > 1 else f" ({counts[0]})"
            cells.append(f"{mean:.2f}" + span * (method in CHOOSE_A_COUNT))
        print(f"| {name} | {draws[0].n_classes} |", " | ".join(cells), "|", flush=True)


def seconds(method, world):
    start = time.process_time()
    METHODS[method](world, 0)
    return time.process_time() - start


def print_speed():
    for method in ("ours", "published", "mixture"):
        seconds(method, worlds.make("two", 40))
    for name in worlds.NAMES:
        world = worlds.make(name)
        peers = ("HDBSCAN", "published", "mixture") if name in COMPARED else ("HDBSCAN",)
        taken = {method: seconds(method, world) for method in ("ours", *peers)}
        for method in ("ours", "HDBSCAN") * 4:
            if taken[method] < 1:  # A short time is easily disturbed, so take the best of five.
                taken[method] = min(taken[method], seconds(method, world))
        ratios = ", ".join(f"{peer} {taken[peer] / taken['ours']:.2f}×" for peer in peers)
        print(f"{name}, 4,000 rows: {taken['ours']:.3f} s. Peers take: {ratios}", flush=True)
    for n_rows in (10_000, 100_000, 1_000_000):
        world = worlds.make("vowels", n_rows)
        taken = seconds("ours", world)
        tracemalloc.start()
        seconds("ours", world)
        peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"vowels, {n_rows:,} rows: {taken:.2f} s, {peak_mb:.0f} MB allocated", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--paired", type=Path, help="the folder of the real pairs")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--only", nargs="+", help="worlds, as NAME or NAME:ROWS, or real pairs")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--rows", choices=ROWS, default="given")
    parser.add_argument("--speed", action="store_true")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "Graph is not fully connected")
    if options.speed:
        print_speed()
    else:
        names = [*worlds.NAMES, *OTHER_SIZES, *(REAL_PAIRS if options.paired else ())]
        print_quality(
            options.only or names, options.methods, options.seeds, options.paired, options.rows
        )


if __name__ == "__main__":
    main()
