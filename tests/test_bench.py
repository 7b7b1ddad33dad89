"""The benchmark lays a project out, and judges the culprit by the case and not by our word."""

import json
import os
import sys
from pathlib import Path

import pytest
from support import BINARY, ROOT, nvcc, run, write

PUBLISHED = "__global__ void turn(unsigned *p) {\n  unsigned word = *p;\n  *p = word + 1;\n}\n"
CRASH = '  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 _, %0;" :: "r"(word));'


@pytest.mark.parametrize(
    ("culprit", "check"), [("turn.cu:4", "holds"), ("turn.cu:2", "blames turn.cu:4")]
)
def test_a_project_is_planted_and_its_culprit_judged(culprit, check):
    source = "cache/packages/tiny-1.0/tiny/src/turn.cu"
    write(source, PUBLISHED)
    case = {
        "packages": [{"pypi_sdist": "tiny==1.0"}],
        "root": "tiny",
        "input": "src/turn.cu",
        "args": ["-arch=sm_80", "-c"],
        "plant": [
            {"file": "src/turn.cu", "after_line": 0, "text": "// Moves every line down."},
            {"file": "src/turn.cu", "after_line": 2, "text": CRASH},
        ],
        "culprit": [culprit],
    }
    write("cases/tiny/case.json", json.dumps(case))
    write("page.md", "<!-- begin projects -->\n<!-- end projects -->\n")

    run(
        *(sys.executable, "-B", ROOT / "bench/main.py", "projects", "--projects=cases", "--lanes="),
        *("--jobs=1", "--binary", BINARY, "--results=results.json", "--page=page.md"),
        env={"TOOLKITS": os.path.abspath("cache"), "PATH": f"{nvcc().parent}:{os.environ['PATH']}"},
        expect=int(check != "holds"),
    )

    row = json.loads(Path("results.json").read_text())["sections"]["projects"]["tiny/ptxbisect"]
    assert ("culprit_seconds" in row) == (check == "holds")
    assert f"| {row['tokens']} |  |  | {check} |" in Path("page.md").read_text()
    assert Path(source).read_text() == PUBLISHED
