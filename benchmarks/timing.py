"""How every benchmark measures and prints."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

SLIDEPROOF = [str(Path(sys.executable).with_name("slideproof"))]

# A fresh, small parent, because a child's peak memory starts at its parent's.
_METER = """
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
_, status, used = os.wait4(child.pid, 0)
wall = time.perf_counter() - start
print(wall, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, os.waitstatus_to_exitcode(status))
"""


class Timing(NamedTuple):
    wall: float
    cpu: float
    peak_mib: float
    code: int


def time_command(command: list[Any], repeats: int = 5, **options: Any) -> Timing:
    """Medians over whole processes. `options` go to `subprocess.run`."""
    meter = [sys.executable, "-I", "-S", "-c", _METER, *map(str, command)]
    runs = [subprocess.run(meter, capture_output=True, check=True, **options).stdout.split() for _ in range(repeats)]
    wall, cpu, peak, _ = (statistics.median(map(float, column)) for column in zip(*runs, strict=True))
    return Timing(wall, cpu, peak, max((int(run[3]) for run in runs), key=abs))


def time_call(call: Any, repeats: int = 5) -> float:
    """The median wall time of `call()`, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def corpus() -> Path:
    """The test corpus. A benchmark that needs it ends quietly without it."""
    if not os.environ.get("SLIDEPROOF_CORPUS"):
        print("Skipped: SLIDEPROOF_CORPUS is not set.")
        sys.exit(0)
    return Path(os.environ["SLIDEPROOF_CORPUS"]).resolve()


def print_table(title: str, columns: list[str], rows: list[Any]) -> None:
    lines = [columns, ["---"] * len(columns), *rows]
    print(f"\n### {title}\n", *("| " + " | ".join(map(str, line)) + " |" for line in lines), sep="\n", flush=True)
