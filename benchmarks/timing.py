"""Timing whole processes, and holding them to AVX2. It imports no NumPy, so it may come first."""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import psutil
from llvmlite.binding import get_host_cpu_features

SAMPLE_S = 0.025
ONE_THREAD = dict.fromkeys(["NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
_HELD = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "",
    "OPENBLAS_CORETYPE": "Haswell",
    # NumPy 2.4 gave the first name to the next five, and ignores those that it does not know.
    "NPY_DISABLE_CPU_FEATURES": (
        "X86_V4 AVX512F AVX512CD AVX512_SKX AVX512_CLX AVX512_CNL AVX512_ICL AVX512_SPR"
    ),
}
AVX2 = _HELD if get_host_cpu_features().get("avx512f") else {}
"""The environment that keeps the kernels, the BLAS and NumPy from using AVX-512."""


@dataclass(frozen=True)
class Run:
    wall_s: float
    cpu_s: float
    peak_mb: float


def watch(process, until):
    """What `until` returns, and the `Run` of a process and its workers in the meantime."""
    start_s, cpu_s, peak = time.perf_counter(), {}, 0
    with ThreadPoolExecutor(1) as pool:
        ended = pool.submit(lambda: (until(), time.perf_counter()))
        while True:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                cpu_s |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
            with suppress(TimeoutError):
                answer, end_s = ended.result(SAMPLE_S)
                break
    return answer, Run(end_s - start_s, sum(cpu_s.values()), peak / 1e6)


def run_python(arguments, env):
    """What a Python process prints, and its `Run`. `env` is added to the environment."""
    with tempfile.TemporaryFile("w+") as log:
        command = [sys.executable, *map(str, arguments)]
        process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | env)
        _, run = watch(psutil.Process(process.pid), process.wait)
        log.seek(0)
        if process.returncode:
            raise ChildProcessError(log.read())
        return log.read(), run


def run_command(arguments, env):
    """The `Run` of a `birdsong` command."""
    return run_python(["-m", "birdsong.cli", *arguments], env)[1]
