"""man_page.py PTXBISECT: prints the man page, whose commands and options come from --help."""

from __future__ import annotations

import os
import re
import subprocess
import sys
from pathlib import Path

OPTION = re.compile(r"  ((?:-\w, )?--[\w-]+)(=\S+)? +(.*)")


def output_of(*argv: str) -> str:
    environment = {**os.environ, "LC_ALL": "C.UTF-8"}
    return subprocess.check_output(argv, env=environment, encoding="utf-8").replace("…", "...")


def escape(line: str) -> str:
    return "\\&" + line.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")


def roff_of(paragraph: str) -> list[str]:
    lines = paragraph.splitlines()
    if lines[0] == "Usage:":
        return [".PP", f"\\fB{escape(lines[1].strip())}\\fR"]
    if lines[0].endswith(" Options:"):
        options = filter(None, map(OPTION.fullmatch, lines))
        return [
            f".TP\n\\fB{escape(found[1])}\\fI{escape(found[2] or '')}\\fR\n{escape(found[3])}"
            for found in options
        ]
    if any(line.startswith("  ") for line in lines):
        return [".PP", ".nf", *map(escape, lines), ".fi"]
    return [".PP", *map(escape, lines)]


def section(title: str, help_text: str) -> list[str]:
    paragraphs = filter(None, (text.strip("\n") for text in help_text.split("\n\n")))
    return [f".SH {title}", *(line for paragraph in paragraphs for line in roff_of(paragraph))]


def main(program: str) -> None:
    main_help = output_of(program, "--help")
    lines = section("DESCRIPTION", main_help)
    for name in re.findall(r"^  ptxbisect (\w+)", main_help.partition("Other commands")[2], re.M):
        lines += section(f"PTXBISECT {name.upper()}", output_of(program, name, "--help"))
    version = output_of(program, "--version").splitlines()[0]
    page = Path(__file__).with_name("ptxbisect.1.in").read_text()
    sys.stdout.write(page.replace("@VERSION@", version).replace("@COMMANDS@", "\n".join(lines)))


if __name__ == "__main__":
    main(sys.argv[1])
