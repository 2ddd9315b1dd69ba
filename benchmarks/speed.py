"""Time the four headline jobs, and every command and public function, held to AVX2.

    python benchmarks/speed.py
    python benchmarks/speed.py headlines --beside OTHER_CHECKOUT
    python benchmarks/speed.py sing birdsong.hear "xmc.*" --bird birds/G402

The headlines are `synth.render` and `birdsong.features` against their peers, the demo, and a sweep
of default birds on all cores. The bird whose bouts are rendered learned from `--bird`, or else from
the demo's tutor.

Each other job runs on a small input, a usual one and ten times the usual, with one thread to a
process. A command is timed as a whole process. A function is timed call by call, in a process of
its own. Memory is the peak of a process and its workers, sampled every 25 ms. A first, untimed run
compiles the kernels; `--cold` starts it with none, and reports it.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

from timing import AVX2, ONE_THREAD, run_command, run_python, watch

os.environ.update(AVX2)

import numpy as np
import psutil
from jobs import COMMANDS, FUNCTIONS, prepare

import birdsong

HERE = Path(__file__).resolve().parent
MOST_CALLS, ENOUGH_S = 8, 2.0  # The first few calls pay for the system's fresh memory.
DEMOS, SWEEP_BIRDS = 3, 24


def digits(number):
    return np.format_float_positional(number, 3, fractional=False, trim="-")


def print_row(cells, heading=False):
    print("|", " | ".join(cells), "|" + heading * ("\n" + "|---" * len(cells) + "|"), flush=True)


def sweep(birds, output, env):
    Path("birds.toml").write_text(f'tutors = ["example:samba"]\nseeds = {list(range(birds))}')
    return run_command(["sweep", "birds.toml", "-o", output], env)


def headlines(checkouts, tutor):
    """Print a table with a column for each checkout. They take turns at each job."""
    envs = [{"PYTHONPATH": str(checkout)} for checkout in checkouts]
    print_row(["Job", *(checkout.name for checkout in checkouts)], heading=True)
    ratios, demos = [], [[] for _ in envs]
    for index, env in enumerate(envs):
        run_command(["learn", tutor or birdsong.example("samba"), "-o", f"singer-{index}"], env)
        printed, _ = run_python([HERE / "peers.py", f"singer-{index}"], env | ONE_THREAD)
        ratios.append([f"{float(ratio):.1f} times" for ratio in printed.split()[-2:]])
    print_row(["`synth.render` of 64 bouts, against the textbook loop", *(r[0] for r in ratios)])
    print_row(["`birdsong.features` of 10 s, against vocalpy's `sat`", *(r[1] for r in ratios)])

    for turn in range(DEMOS):
        for index, env in enumerate(envs):
            demos[index].append(run_command(["demo", "-o", f"demo-{index}-{turn}"], env))
    best = [min(runs, key=lambda run: run.wall_s) for runs in demos]
    cells = [f"{run.wall_s:.1f} s ({run.cpu_s:.1f} s of CPU, {run.peak_mb:.0f} MB)" for run in best]
    print_row(["`birdsong demo`", *cells])

    cells = []
    for index, env in enumerate(envs):
        sweep(1, f"first-{index}", env)
        run = sweep(SWEEP_BIRDS, f"birds-{index}", env)
        each = f"{run.cpu_s / SWEEP_BIRDS:.1f} s of CPU each, {run.peak_mb:.0f} MB"
        cells.append(f"{3600 * SWEEP_BIRDS / run.wall_s:,.0f} an hour ({each})")
    print_row([f"A sweep of {SWEEP_BIRDS} default birds", *cells])


def time_command(name, sizes, env):
    command = name.split()[0]
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            suffix = {"synth": ".wav", "calibrate": ".json"}.get(command, "")
            output = [] if name in ("--help", "compare") else ["-o", Path(folder, f"out{suffix}")]
            yield run_command([command, *COMMANDS[name][2](size), *output], env)


def time_function(name, sizes, env):
    command = [sys.executable, __file__, "--serve", name]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(command, env=os.environ | env, **pipes) as child:
        for size in sizes:
            print(size, file=child.stdin)
            answer, run = watch(psutil.Process(child.pid), child.stdout.readline)
            if not answer:
                raise ChildProcessError("see the traceback above")
            yield replace(run, cpu_s=float(answer))


def serve(name):
    """Time a call for each size on standard input. Of calls after the first, the best counts."""
    for index, line in enumerate(sys.stdin):
        start_s = time.process_time()
        call, times_s = FUNCTIONS[name][2](int(line)), []
        while not times_s or (index and len(times_s) < MOST_CALLS and sum(times_s) < ENOUGH_S):
            start_s = time.process_time() if index else start_s
            call()
            times_s.append(time.process_time() - start_s)
        print(min(times_s), flush=True)


def scaling(name, options):
    """One row of the table."""
    unit, sizes, _ = (COMMANDS | FUNCTIONS)[name]
    sizes = sizes[:1] if options.small else (*sizes, *(10 * usual for usual in sizes[1:]))
    timer = time_command if name in COMMANDS else time_function
    with tempfile.TemporaryDirectory() as kernels:
        env = ONE_THREAD | ({"NUMBA_CACHE_DIR": kernels} if options.cold else {})
        first, *warm = timer(name, (*sizes[:1], *sizes) or (0, 0), env)
    return [
        f"`birdsong {name}`" if name in COMMANDS else f"`{name}`",
        f"{' / '.join(f'{size:,}' for size in sizes)} {unit}".strip(),
        " / ".join(digits(run.cpu_s) for run in warm),
        f"{warm[2].cpu_s / warm[1].cpu_s:.1f}" if len(warm) == 3 else "",
        " / ".join(f"{run.peak_mb:.0f}" for run in warm),
        *[digits(first.cpu_s)] * options.cold,
    ]


def main():
    def path(text):
        return Path(text).resolve()

    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("jobs", nargs="*", default=["*"], help="names or patterns; by default all")
    parser.add_argument("--beside", type=path, help="another checkout, for the headlines")
    parser.add_argument("--bird", type=path, help="a bird's recordings")
    parser.add_argument("--cold", action="store_true", help="also time a run that must compile")
    parser.add_argument("--small", action="store_true", help="only the small inputs")
    parser.add_argument("--serve", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        return serve(options.serve)
    known = ["headlines", *COMMANDS, *FUNCTIONS]
    names = [name for name in known if any(fnmatch(name.strip("-"), job) for job in options.jobs)]
    if not names:
        parser.error(f"choose jobs from {', '.join(name.strip('-') for name in known)}")
    if options.beside and not (options.beside / "birdsong" / "__init__.py").exists():
        parser.error(f"{options.beside} is not a checkout of birdsong")

    failures = []
    print(f"There are {os.cpu_count()} cores{', held to AVX2' * bool(AVX2)}.")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        if "headlines" in names:
            names.remove("headlines")
            print()
            headlines([HERE.parent, *filter(None, [options.beside])], options.bird)
        if names:
            prepare(options.bird)
            print()
            titles = ["Job", "Input", "CPU, s", "Tenfold / usual", "Peak, MB"]
            print_row(titles + ["Cold, s"] * options.cold, heading=True)
        for name in names:
            try:
                print_row(scaling(name, options))
            except ChildProcessError as error:
                failures.append(f"{name} failed: {error}")
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()
