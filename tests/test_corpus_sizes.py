"""The quick cases of corpus/ must not grow. `bench/run corpus` reduces them all."""

import json
import re
import shutil
from pathlib import Path

import pytest
from support import CORPUS, nvcc, ptxbisect, report_of

QUICK = [
    "asm-operand-index",
    "float16-device",
    "overload-cast-dispatch",
    "source-in-ptx-debug",
    "stencil-weights-sizeof",
    "unresolved-extern",
]


@pytest.mark.parametrize("name", QUICK)
def test_a_case_ends_within_its_size(name):
    case = json.loads((CORPUS / name / "case.json").read_text())
    shutil.copytree(CORPUS / name, "source")
    command = [nvcc(case["toolkit"]), *case["args"], case["input"]]
    ptxbisect("--out", Path("out").absolute(), "--reduce-only", "--", *command, cwd="source")
    report = report_of("out")
    text = re.sub(r"//.*", "", Path("out/repro.cu").read_text())
    assert (report["failure"]["stage"], report["failure"]["kind"]) == (case["stage"], case["kind"])
    assert report["repro"]["verified"] and "#include" not in text
    assert len(re.findall(r"\w+|[^\w\s]", text)) <= case["max_tokens"]
