"""The figures of all sections, kept in one JSON file so that sections can be run one by one."""

from __future__ import annotations

import datetime
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

FORMAT = 1
Row = dict[str, Any]
Rows = dict[str, Row]


def circumstances() -> str:
    found = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), flags=re.M)
    processor = found[1] if found else os.uname().machine
    commit = subprocess.run(
        ["git", "-C", Path(__file__).parent, "rev-parse", "--short", "HEAD"],
        capture_output=True,
        text=True,
        check=False,
    ).stdout.strip()
    cores = len(os.sched_getaffinity(0))
    return f"{datetime.date.today()}, commit {commit or 'unknown'}, {cores} cores of {processor}"


class Results:
    def __init__(self, path: Path) -> None:
        stored: Row = json.loads(path.read_text()) if path.exists() else {"format": FORMAT}
        if stored["format"] > FORMAT:
            sys.exit(f"{path} has format {stored['format']}, and this benchmark reads {FORMAT}")
        self.path = path
        self.sections: dict[str, Rows] = stored.get("sections", {})

    def rows(self, section: str) -> Rows:
        return self.sections.get(section, {})

    def add(self, section: str, name: str, row: Row) -> None:
        """Saves at once, so that an interrupted benchmark keeps what it has measured."""
        self.sections.setdefault(section, {})[name] = {**row, "measured": circumstances()}
        text = json.dumps({"format": FORMAT, "sections": self.sections}, indent=1)
        # A list of numbers on one line: a size history would otherwise take thousands.
        self.path.write_text(re.sub(r"\[\s+([\d.]+),\s+(\d+)\s+\]", r"[\1, \2]", text) + "\n")
        shown = {key: row[key] for key in ("seconds", "tokens", "faults") if row.get(key)}
        print(f"{section} {name}: {shown}", file=sys.stderr)
