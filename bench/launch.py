#!/usr/bin/env python3
"""Measure the time that `ptxbisect launch` adds to a compile that succeeds.

The compile is ptxas on an empty kernel, the shortest there is, so that its own spread hides little.
Runs with and without the launcher alternate, and so meet the same load.
"""

from __future__ import annotations

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BINARY = Path(__file__).resolve().parent.parent / "build/ptxbisect"
KERNEL = ".version 7.8\n.target sm_80\n.address_size 64\n.entry k() { ret; }\n"
BUDGET_MS = 10


def clocks() -> tuple[float, float]:
    """The wall clock, and the CPU time of finished children."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter(), usage.ru_utime + usage.ru_stime


def milliseconds(command: list[str], folder: str) -> tuple[float, float]:
    wall, cpu = clocks()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    wall_after, cpu_after = clocks()
    return (wall_after - wall) * 1000, (cpu_after - cpu) * 1000


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200, help="pairs of runs (default: 200)")
    runs = parser.parse_args().runs
    bare = ["ptxas", "-arch=sm_80", "k.ptx", "-o", "k.cubin"]
    launched = [str(BINARY), "launch", *bare]

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.ptx").write_text(KERNEL)
        pairs = [(milliseconds(bare, folder), milliseconds(launched, folder)) for _ in range(runs)]

    alone = statistics.median(first[0] for first, _ in pairs)
    added, cpu = (statistics.median(b[i] - a[i] for a, b in pairs) for i in (0, 1))
    print(f"medians of {runs} runs: ptxas alone takes {alone:.1f} ms")
    print(f"launch adds {added:.1f} ms of wall time, {cpu:.1f} ms of CPU")
    return 0 if added < BUDGET_MS else 1


if __name__ == "__main__":
    sys.exit(main())
