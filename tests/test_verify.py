"""`ptxbisect verify` and repro.sh. tests/stored/format-1 was written by version 0.1.0: it must
always open, so it is never brought up to date."""

import json
import shutil
from pathlib import Path

import pytest
from support import ROOT, ptxas, ptxbisect, report_of, run, snapshot, toolkit, write

STORED = ROOT / "tests/stored/format-1"
FAILING, FIXED = "13.2.51", "13.0.88"


@pytest.fixture
def copy():
    return Path(shutil.copytree(STORED, "it's a $(copy)"))


def change(folder, edit):
    report = report_of(folder)
    edit(report)
    write(folder / "report.json", json.dumps(report))


def test_a_stored_run_of_format_1_still_fails_on_its_toolkit(copy):
    before = snapshot(copy)
    broken = {"NVCC_APPEND_FLAGS": "-Xptxas -O0"}
    output = ptxbisect("verify", copy, "--cuda", toolkit(FAILING), env=broken).stdout
    assert "repro.cu still fails" in output and "repro.ptx still fails" in output
    assert "still fails" in run(copy / "repro.sh", toolkit(FAILING), env=broken, expect=0).stdout
    assert snapshot(copy) == before


def test_on_a_toolkit_without_the_bug_it_no_longer_fails():
    result = ptxbisect("verify", STORED, "--cuda", toolkit(FIXED), expect=1)
    assert f"it compiles with {FIXED}" in result.stdout
    assert "it compiles" in run(STORED / "repro.sh", toolkit(FIXED), expect=1).stdout


def test_another_failure_does_not_count(copy):
    write(copy / "repro.cu", "#error something else\n")
    result = ptxbisect("verify", copy, "--cuda", toolkit(FAILING), expect=1)
    assert "no longer fails that way" in result.stdout
    assert "that way" in run(copy / "repro.sh", toolkit(FAILING), expect=1).stdout


def test_the_script_names_a_missing_compiler():
    assert "no nowhere/nvcc" in run(STORED / "repro.sh", "nowhere/nvcc", expect=3).stderr


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda report: report.update(format=2), "update ptxbisect"),
        (lambda report: report.pop("repro"), "not the report of a reduction"),
        (lambda report: report["repro"].update(file="../repro.cu"), "outside"),
        (lambda report: report["repro"].update(file="gone.cu"), "gone.cu"),
        (lambda report: report["repro"].update(args=5), "not the report of a reduction"),
        (lambda report: report["failure"].update(kind="odd"), "not one that we know"),
    ],
)
def test_a_report_that_cannot_be_used_gets_one_line(copy, edit, cause):
    change(copy, edit)
    result = ptxbisect("verify", copy, "--cuda", toolkit(), expect=2)
    assert cause in result.stderr and result.stderr.count("\n") == 1


def test_what_is_not_a_run_folder_is_refused():
    assert "report.json" in ptxbisect("verify", ".", expect=2).stderr
    assert "tar xf" in ptxbisect("verify", write("bundle.tar.gz", "x"), expect=2).stderr
    assert "one run folder" in ptxbisect("verify", expect=2).stderr


def test_a_run_folder_remembers_its_toolkit_and_its_warning():
    write("old.ptx", ".version 7.0\n.target sm_80\n.entry k() .minnctapersm 2 { ret; }\n")
    command = ["--", ptxas("12.6.85"), "-arch=sm_80", "old.ptx"]
    ptxbisect("--reduce-only", "--match", "minnctapersm", *command)
    assert "ptxas 12.6.85" in ptxbisect("verify", "old.ptxbisect").stdout
    run("old.ptxbisect/repro.sh", toolkit("12.6.85"), expect=0)


def test_the_users_own_test_judges_again():
    write("k.ptx", ".version 8.0\n.target sm_80\n.entry wanted() { ret; }\n.entry other() { }\n")
    script = write("test", "#!/bin/sh\ngrep -q wanted k.ptx\n", 0o755)
    ptxbisect("--reduce-only", "--test", script, "--", ptxas(), "-arch=sm_80", "k.ptx")
    assert "still interesting" in ptxbisect("verify", "k.ptxbisect").stdout
    run("k.ptxbisect/repro.sh", expect=0)
    write("k.ptxbisect/repro.ptx", "something else")
    ptxbisect("verify", "k.ptxbisect", expect=1)
    run("k.ptxbisect/repro.sh", expect=1)
