#!/usr/bin/env python3
"""Measures `ptxbisect check` against `nvcc -c`, and prints a Markdown table.

    bench/checks.py            a plain file, one with two sides, libcu++, Thrust, and a long one
    bench/checks.py FILE...    your own

Exits 1 if checking a file takes longer than compiling it, by the clock or in CPU time.
"""

from __future__ import annotations

import argparse
import os
import statistics
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import measure

ROOT = Path(__file__).resolve().parent.parent
LABELLED = ROOT / "tests/data/checks"
FLAGS = ["-std=c++17", "-arch=sm_80"]

THRUST = """#include <thrust/device_vector.h>
#include <thrust/sort.h>

void sort(const float *keys, size_t n) {
  thrust::device_vector<float> sorted(n);
  cudaMemcpy(sorted.data().get(), keys, n * sizeof(float), cudaMemcpyHostToDevice);
  thrust::sort(sorted.begin(), sorted.end());
}
"""

STAGE = """
int stage{number}(float *host, size_t n, const int *options) {{
  float *a, *b;
  if (cudaMalloc(&a, n * sizeof(float)) != cudaSuccess) return 1;
  if (cudaMalloc(&b, n * sizeof(float)) != cudaSuccess) return 2;
  for (int pass = 0; pass < options[0]; pass++) {{
    if (options[1] > pass) cudaMemset(a, 0, n * sizeof(float));
    if (options[2] > pass) cudaMemcpy(b, a, n * sizeof(float), cudaMemcpyDeviceToDevice);
    if (options[3] > pass) cudaMemcpy(host, b, n * sizeof(float), cudaMemcpyDeviceToHost);
  }}
  cudaFree(a);
  cudaFree(b);
  return 0;
}}
"""


def usual_files(folder: Path) -> dict[str, Path]:
    (folder / "thrust.cu").write_text(THRUST)
    (folder / "stages.cu").write_text("".join(STAGE.format(number=n) for n in range(100)))
    return {
        "A plain kernel": ROOT / "corpus/sha256-padding/kernel.cu",
        "`__CUDA_ARCH__`, so two parses": LABELLED / "sides.cu",
        "libcu++ and cooperative groups": LABELLED / "async-copies.cu",
        "Thrust": folder / "thrust.cu",
        "100 host functions full of branches": folder / "stages.cu",
    }


def cost(argv: Sequence[str | Path], folder: Path, repeats: int, good: set[int]) -> list[float]:
    """The median seconds, by the clock and of CPU."""
    runs = [measure.run(argv, folder) for _ in range(repeats)]
    if runs[0].status not in good:
        sys.exit(f"{argv[0]} failed:\n{runs[0].log}")
    return [
        statistics.median(run.seconds for run in runs),
        statistics.median(run.cpu_seconds for run in runs),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("--repeats", type=int, default=3, metavar="N")
    options = parser.parse_args()
    binary = Path(os.environ.get("PTXBISECT_BUILD", ROOT / "build")).resolve() / "ptxbisect"
    worst = 0.0
    print("| File | `check`, s | CPU s | `nvcc -c`, s | CPU s | Ratio, the worse of the two |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files = {path.name: path.resolve() for path in options.files} or usual_files(folder)
        for title, path in files.items():
            ours = cost([binary, "check", path, *FLAGS], folder, options.repeats, {0, 1})
            theirs = cost(["nvcc", "-c", path, *FLAGS], folder, options.repeats, {0})
            ratio = max(ours[0] / theirs[0], ours[1] / theirs[1])
            worst = max(worst, ratio)
            cells = " | ".join(f"{value:.2f}" for value in [*ours, *theirs, ratio])
            print(f"| {title} | {cells} |", flush=True)
    return int(worst > 1)


if __name__ == "__main__":
    sys.exit(main())
