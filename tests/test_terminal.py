"""What a run prints, and when."""

import re
import subprocess
from pathlib import Path

from nights import OTHER_CRASH
from support import BINARY, ptxas, ptxbisect, report_of, write

FOLDER = Path("k.ptxbisect")
COMMAND = ["-arch=sm_80", "k.ptx"]


def test_the_culprit_comes_before_the_reproducer():
    write("k.ptx", OTHER_CRASH)
    output = ptxbisect("--reduce-only", "--", ptxas(), *COMMAND).stdout
    culprit = report_of(FOLDER)["culprits"][0]
    row = f"culprit     k.ptx:{culprit['line']}  {culprit['text']}\n"
    assert culprit["reached_from"] == [] and output.index(row) < output.index("reduced ")
    assert output.count("culprit ") == 1 + output.count("this replaces")


def test_a_run_that_has_removed_nothing_claims_no_reduction():
    write("k.ptx", OTHER_CRASH)
    output = ptxbisect("--reduce-only", "--time-limit=0.0001", "--", ptxas(), *COMMAND).stdout
    assert ("culprit     not known" in output) == (report_of(FOLDER)["culprits"] == [])
    assert "made a reproducer of" in output


def test_formatting_does_not_make_the_sizes_grow():
    write("k.ptx", OTHER_CRASH.split("\n", 1)[1].replace("\n", " "))
    output = ptxbisect("--reduce-only", "--", ptxas(), *COMMAND).stdout
    before, after = re.search(r"^reduced (\d+) tokens to (\d+) ", output, re.M).groups()
    assert int(before) > int(after) == report_of(FOLDER)["repro"]["tokens"]


def test_a_workaround_is_stored_by_the_time_that_it_is_printed():
    write("k.ptx", ".version 8.0\n.target sm_80\n.entry k() { ret; }\n")
    script = f'#!/bin/sh\ncase "$*" in *-O0*|*--version*) exec "{ptxas()}" "$@"; esac\n'
    script += 'for f; do grep -qs "entry" -- "$f" && grep -qs " k" -- "$f" && kill -SEGV $$; done\n'
    compiler = write("kit/bin/ptxas", script + f'exec "{ptxas()}" "$@"\n', 0o755)
    command = [BINARY, "-j1", "--", compiler, *COMMAND]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        row = next(line for line in child.stdout if line.startswith("workaround"))
        stored = report_of(FOLDER)["workarounds"][0]["description"]
        child.stdout.read()
    assert row == f"workaround  {stored}\n" and "-O0" in stored


def test_a_long_reproducer_is_in_the_bundle_and_not_pasted():
    name = "n" * 17000
    write("k.ptx", OTHER_CRASH.replace("entry k", f"entry {name}"))
    control = write("control", f'#!/bin/sh\nfor f; do :; done\ngrep -qF {name} "$f"\n', 0o755)
    ptxbisect("--control", control.absolute(), "--", ptxas(), *COMMAND)
    markdown = (FOLDER / "report.md").read_text()
    assert "too long to paste" in markdown and name not in markdown
