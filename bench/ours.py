"""One measured run of ptxbisect, whose result is checked with the plain compiler."""

from __future__ import annotations

import json
import re
import tempfile
from pathlib import Path
from typing import Any

from cases import Case
from measure import HOUR, Run, count_tokens, run
from results import Row


def faults_of_run(case: Case, out: Path, report: dict[str, Any]) -> list[str]:
    repro, ptx = report["repro"], report.get("ptx")
    faults = case.faults_of(out / repro["file"], repro["args"], is_main=True)
    if case.stage == "ptxas" and not case.input.endswith(".ptx"):
        faults += case.faults_of(out / ptx["file"], ptx["args"], False) if ptx else ["no repro.ptx"]
    return faults


def shown_culprits(result: Run) -> list[tuple[float, str]]:
    """Each FILE:LINE that the terminal gave as the culprit, and when."""
    lines = result.timed_lines()
    rows = ((seconds, re.match(r"culprit +(.*?:\d+)\b", line)) for seconds, line in lines)
    return [(seconds, found[1]) for seconds, found in rows if found]


def culprit_faults(case: Case, result: Run, report: dict[str, Any]) -> list[str]:
    """A wrong line counts even if it was taken back later: someone may have acted on it."""
    first = [f"{entry['file']}:{entry['line']}" for entry in report.get("culprits", [])[:1]]
    named = [*(place for _, place in shown_culprits(result)), *first]
    wrong = dict.fromkeys(Path(place).name for place in named if not case.is_culprit(place))
    return [f"blames {place}" for place in wrong] + ([] if first else ["names no culprit"])


def culprit_figures(case: Case, result: Run) -> Row:
    times = [seconds for seconds, place in shown_culprits(result) if case.is_culprit(place)]
    return {"culprit_seconds": round(times[0], 2)} if times else {}


def figures(result: Run, stats: dict[str, Any], tokens: int) -> Row:
    # The report's clock misses the start and the end of the process. Both count against us.
    unseen = max(result.seconds - stats["seconds"], 0)
    history = [[round(s["seconds"] + unseen, 2), s["tokens"]] for s in stats.get("history", [])]
    return {
        "seconds": round(result.seconds, 2),
        "cpu_seconds": round(result.cpu_seconds, 2),
        "own_seconds": round(result.own_seconds, 2),
        "compiles": stats["compiles"],
        "tokens": tokens,
        "own_peak_mb": stats["peak_mb"],
        "peak_mb": result.peak_mb,
        "busy": round(stats["compiler_seconds"] / (result.seconds * stats["jobs"]), 3),
        "libclang": round(stats["libclang_seconds"] / (result.seconds * stats["jobs"]), 3),
        "jobs": stats["jobs"],
        "history": [*history, [round(result.seconds, 2), tokens]],
    }


def reduce(binary: Path, case: Case, jobs: int, full: bool = False, cap: float = HOUR) -> Row:
    """A row without "seconds" when there is no reproducer."""
    options = [f"-j{jobs}"] if full else [f"-j{jobs}", "--reduce-only"]
    if case.memory_mb:
        options += ["--memory-limit", str(case.memory_mb)]
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / "out"
        command = [str(case.compiler), *case.args, case.input]
        result = run([binary, "--out", out, *options, "--", *command], case.copy_to(scratch), cap)
        row = culprit_figures(case, result)
        if result.status != 0:
            return {**row, "faults": [result.ending()]}
        report = json.loads((out / "report.json").read_text())
        tokens = count_tokens((out / report["repro"]["file"]).read_text(errors="replace"))
        row |= figures(result, report["stats"], tokens)
        if full:
            row["workarounds"] = len(report.get("workarounds", []))
        faults = culprit_faults(case, result, report) if case.culprit else []
        return {**row, "faults": faults + faults_of_run(case, out, report)}
