"""What each section of the benchmark measures."""

from __future__ import annotations

import functools
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import generated
import ours
import peers
from cases import Case
from measure import median_run
from results import Results, Row

MANY_JOBS = 32
SLEEPING_ENTRIES = 100
SLEEP_SECONDS = 0.25


@dataclass
class Bench:
    binary: Path
    cases: list[Case]
    projects: list[Case]
    lanes: list[str]
    jobs: int
    cap_seconds: float
    repeats: int
    script_args: list[str]
    results: Results


def median_row(rows: list[Row]) -> Row:
    """That of the median time, unless one has a fault."""
    faulty = [row for row in rows if row["faults"]]
    return faulty[0] if faulty else median_run(rows, lambda row: row["seconds"])


def corpus(bench: Bench) -> None:
    for case in bench.cases:
        originals = [case.compile_original() for _ in range(bench.repeats)]
        row: Row = {"faults": ["the case itself does not fail here"]}
        if all(map(case.fails_as, originals)):
            row = ours.reduce(bench.binary, case, bench.jobs)
        row["one_compile"] = round(statistics.median(run.seconds for run in originals), 3)
        bench.results.add("corpus", case.name, {**row, "input": case.input})


def race_peers(bench: Bench, section: str, case: Case) -> None:
    for lane in bench.lanes:
        if peers.can_run(lane, case):
            row = peers.reduce(lane, case, bench.jobs, bench.cap_seconds)
            bench.results.add(section, f"{case.name}/{lane}", row)


def projects(bench: Bench) -> None:
    """Everything runs once, the original too: one compile takes as long as a corpus case's run."""
    for case in bench.projects:
        original = case.compile_original()
        fails = case.fails_as(original)
        row: Row = {"faults": ["the case itself does not fail here"]}
        if fails:
            row = ours.reduce(bench.binary, case, bench.jobs, cap=bench.cap_seconds)
        row.pop("history", None)
        row |= {"one_compile": round(original.seconds, 3), "stage": case.stage}
        # The peers' figures of another run would not be comparable.
        for lane in peers.LANES:
            bench.results.rows("projects").pop(f"{case.name}/{lane}", None)
        bench.results.add("projects", f"{case.name}/{peers.OURS}", {**row, "toolkit": case.toolkit})
        if fails:
            race_peers(bench, "projects", case)


def other_reducers(bench: Bench) -> None:
    """Our side is timed here too, since the corpus section may come from another machine."""
    for case in bench.cases:
        own = [ours.reduce(bench.binary, case, bench.jobs) for _ in range(bench.repeats)]
        bench.results.add("peers", f"{case.name}/{peers.OURS}", median_row(own))
        race_peers(bench, "peers", case)


def beside_usual(bench: Bench, section: str, jobs: int, full: bool) -> None:
    """The two take turns, since the speed of a shared machine drifts."""
    for case in bench.cases:
        originals, usuals, rows = [], [], []
        for _ in range(bench.repeats):
            if full:
                originals.append(case.compile_original().seconds)
            usuals.append(ours.reduce(bench.binary, case, bench.jobs))
            rows.append(ours.reduce(bench.binary, case, jobs, full))
        usual, row = median_row(usuals), median_row(rows)
        if "seconds" in usual:
            row.pop("history", None)
            row["usual"] = {key: usual[key] for key in ("seconds", "jobs")}
            if full:
                row["usual"]["one_compile"] = round(statistics.median(originals), 3)
            bench.results.add(section, case.name, row)


def one_job(bench: Bench) -> None:
    beside_usual(bench, "jobs", 1, full=False)


def full_run(bench: Bench) -> None:
    beside_usual(bench, "full", bench.jobs, full=True)


def reduce_generated(bench: Bench, make: Callable[[Path], Case], jobs: int) -> Row:
    with tempfile.TemporaryDirectory() as scratch:
        row = ours.reduce(bench.binary, make(Path(scratch)), jobs)
    row.pop("history", None)
    return row


def many_kernels(bench: Bench) -> None:
    for kernels in (1000, 10000):
        with tempfile.TemporaryDirectory() as scratch:
            case = generated.cuda_case(Path(scratch), kernels)
            one_compile = round(case.compile_original().seconds, 3)
            row = ours.reduce(bench.binary, case, bench.jobs)
        row.pop("history", None)
        bench.results.add("kernels", f"{kernels:,} kernels", {**row, "one_compile": one_compile})


def large_ptx(bench: Bench) -> None:
    for megabytes in (1, 10):
        make = functools.partial(generated.ptx_case, megabytes=megabytes)
        bench.results.add("ptx", f"{megabytes} MB", reduce_generated(bench, make, bench.jobs))


def many_cores(bench: Bench) -> None:
    make = functools.partial(
        generated.sleeping_case, entries=SLEEPING_ENTRIES, seconds=SLEEP_SECONDS
    )
    for jobs in (MANY_JOBS, 1):
        bench.results.add("cores", f"-j{jobs}", reduce_generated(bench, make, jobs))


def script(bench: Bench, name: str) -> None:
    """A section that is a program of its own, which prints Markdown."""
    result = subprocess.run(
        [sys.executable, Path(__file__).with_name(f"{name}.py"), *bench.script_args],
        env={**os.environ, "PTXBISECT_BUILD": str(bench.binary.parent)},
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )
    faults = [f"bench/{name}.py exited with {result.returncode}"] if result.returncode else []
    command = shlex.join([f"bench/{name}.py", *bench.script_args])
    markdown = f"    {command}\n\n{result.stdout.strip()}"
    bench.results.add(name, "output", {"markdown": markdown, "faults": faults})
