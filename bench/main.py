"""Measures ptxbisect, and writes the tables and the plot into docs/benchmark.md."""

from __future__ import annotations

import argparse
import os
import re
import shlex
import signal
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import peers
import plot
import sections
import tables
from cases import ROOT, Case, failing_cases
from results import Results

CORPUS = ROOT / "corpus"


class Section(NamedTuple):
    measure: Callable[[sections.Bench], None]
    render: Callable[[Results], str]


SECTIONS = {
    "projects": Section(sections.projects, tables.projects),
    "corpus": Section(sections.corpus, tables.corpus),
    "peers": Section(sections.other_reducers, tables.peers),
    "jobs": Section(sections.one_job, tables.jobs),
    "full": Section(sections.full_run, tables.full),
    "kernels": Section(sections.many_kernels, partial(tables.growth, section="kernels")),
    "ptx": Section(sections.large_ptx, partial(tables.growth, section="ptx")),
    "cores": Section(sections.many_cores, tables.cores),
    **{
        name: Section(partial(sections.script, name=name), partial(tables.script, name=name))
        for name in ("checks", "nightly", "launch")
    },
}


def rendered(name: str, results: Results) -> str:
    if not results.rows(name):
        return f"Not measured yet: `bench/run {name}`."
    occasions = sorted({row["measured"] for row in results.rows(name).values()})
    return f"{SECTIONS[name].render(results)}\n\nMeasured on {'; '.join(occasions)}."


def write_page(page: Path, results: Results) -> None:
    def fill(found: re.Match[str]) -> str:
        name = found[1]
        return f"<!-- begin {name} -->\n{rendered(name, results)}\n<!-- end {name} -->"

    marked = re.compile(r"<!-- begin (\w+) -->.*?<!-- end \1 -->", flags=re.S)
    page.write_text(marked.sub(fill, page.read_text()))
    if results.rows("peers"):
        page.with_name("benchmark.svg").write_text(plot.size_over_time(results))


def with_commas(given: str) -> list[str]:
    return list(filter(None, given.split(",")))


def chosen_cases(folder: Path, names: list[str] | None) -> list[Case]:
    """In the order of the names, so that a run that is cut short has done the first ones."""
    cases = {case.name: case for case in failing_cases(folder)}
    return [cases[name] for name in (cases if names is None else names) if name in cases]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    add = parser.add_argument
    build = Path(os.environ.get("PTXBISECT_BUILD", ROOT / "build"))
    lanes, cores = list(peers.LANES), len(os.sched_getaffinity(0))
    capped = "for each peer's run, and for ours on a project"
    add("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)} (default: all)")
    add("--cases", type=with_commas, help="of corpus/ and the projects, with commas (default: all)")
    add("--projects", type=Path, default=ROOT / "bench/projects", metavar="DIR", help="their cases")
    add("--lanes", type=with_commas, default=lanes, help=f"of {','.join(lanes)}; '' for none")
    add("--cap", type=float, default=300, metavar="S", help=f"{capped} (default: 300)")
    add("--jobs", type=int, default=cores, metavar="N", help="for every reducer (default: cores)")
    add("--repeats", type=int, default=3, metavar="N", help="where a median is taken (default: 3)")
    add("--args", type=shlex.split, default=[], help="for checks.py, nightly.py or launch.py")
    add("--binary", type=Path, default=build / "ptxbisect", metavar="FILE")
    add("--results", type=Path, default=ROOT / "bench/results.json", metavar="FILE")
    add("--page", type=Path, default=ROOT / "docs/benchmark.md", metavar="FILE")
    add("--write-only", action="store_true", help="measure nothing; write the stored results")
    options = parser.parse_args()
    cases = [case.name for folder in (CORPUS, options.projects) for case in failing_cases(folder)]
    for what, known in (("sections", list(SECTIONS)), ("cases", cases), ("lanes", lanes)):
        if not set(getattr(options, what) or []) <= set(known):
            parser.error(f"the {what} are {', '.join(known)}")
    if min(options.cap, options.jobs, options.repeats) <= 0:
        parser.error("--cap, --jobs and --repeats must be above 0")
    return options


def main() -> int:
    # As an exception, so that the command being measured is stopped too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    options = parse_options()
    results = Results(options.results)
    bench = sections.Bench(
        binary=options.binary.resolve(),
        cases=chosen_cases(CORPUS, options.cases),
        projects=chosen_cases(options.projects, options.cases),
        lanes=options.lanes,
        jobs=options.jobs,
        cap_seconds=options.cap,
        repeats=options.repeats,
        script_args=options.args,
        results=results,
    )
    chosen = [] if options.write_only else options.sections or list(SECTIONS)
    try:
        for name in chosen:
            SECTIONS[name].measure(bench)
            print(f"## {name}\n\n{rendered(name, results)}\n", flush=True)
    finally:
        write_page(options.page, results)
    return int(any(row["faults"] for name in chosen for row in results.rows(name).values()))


if __name__ == "__main__":
    sys.exit(main())
