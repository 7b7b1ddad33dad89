"""The main command's options and its run folder, on PTX, where a compile takes milliseconds."""

import fcntl
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import BINARY, ptxas, ptxbisect, report_of, run, snapshot, toolkit, write

FOLDER = Path("kernel.ptxbisect")
HEALTHY = ".version 8.0\n.target sm_80\n.entry k() { ret; }\n"
CRASHING = """\
.version 8.0
.target sm_80
.entry healthy() { .reg .b32 a; mov.b32 a, 1; ret; }
.entry k() {
  .reg .b32 r<3>;
  mov.b32 r1, 7;
  add.s32 r2, r1, r1;
  movmatrix.sync.aligned.m8n8.trans.b16 _, r2;
  ret;
}
"""


@pytest.fixture(autouse=True)
def kernel(private_folders):
    return write("kernel.ptx", CRASHING)


def arguments(*options, flags=("-arch=sm_80",)):
    return ["--reduce-only", *options, "--", ptxas(), *flags, "kernel.ptx"]


def reduce(*options, expect=0, **flags):
    return ptxbisect(*arguments(*options, **flags), expect=expect)


def visible(folder):
    return sorted(path.name for path in Path(folder).iterdir() if not path.name.startswith("."))


def test_reduce_only_writes_the_reproducer_its_script_and_the_json():
    output = reduce("--stats").stdout
    assert visible(FOLDER) == ["report.json", "repro.ptx", "repro.sh"]
    report = report_of(FOLDER)
    assert (report["format"], report["state"]) == (1, "finished")
    assert (report["failure"]["kind"], report["failure"]["stage"]) == ("crash", "ptxas")
    assert report["repro"]["verified"] and report["options"]["timeout"] == 600
    stats = report["stats"]
    assert stats["history"][-1]["tokens"] < stats["original_tokens"]
    assert stats["peak_mb"] > 0 and stats["child_peak_mb"] > 0 and stats["compiler_seconds"] > 0
    assert all(row["name"] in output for row in stats["passes"]) and stats["passes"]
    assert output.startswith("ptxas 13.0.88 fails for sm_80: segmentation fault\nculprit ")
    assert "movmatrix" in output and "\033" not in output


def test_a_folder_that_is_not_ours_is_refused():
    write("mine/repro.ptx", "precious")
    assert "not a run folder" in reduce("--out", "mine", expect=2).stderr
    assert snapshot("mine") == {"repro.ptx": b"precious"}


def test_a_second_run_replaces_our_outputs_and_keeps_the_users_files():
    FOLDER.mkdir()
    ptxbisect(*arguments()[1:])
    write(FOLDER / "notes.txt", "mine")
    assert {"annotated", "report.md", "bundle.tar.gz"} < set(visible(FOLDER))
    reduce()
    assert visible(FOLDER) == ["notes.txt", "report.json", "repro.ptx", "repro.sh"]

    before = snapshot(FOLDER)
    with open(FOLDER / ".ptxbisect/lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another ptxbisect" in reduce(expect=2).stderr
    inside = ptxbisect("--out", FOLDER, FOLDER / "repro.ptx", "--cuda", toolkit(), expect=2)
    assert "lies in the run folder" in inside.stderr
    assert snapshot(FOLDER) == before


def test_a_file_that_compiles_leaves_no_folder_and_spares_an_earlier_one(kernel):
    reduce("--out", "earlier")
    earlier = report_of("earlier")
    kernel.write_text(HEALTHY)
    assert "real command" in reduce(expect=1).stdout
    assert not FOLDER.exists()
    assert "earlier run" in reduce("--out", "earlier", expect=1).stdout
    assert report_of("earlier") == earlier


def test_a_file_that_compiles_still_gets_the_memory_checks():
    source = write("kernel.cu", "__global__ void k(char *to, int n) { memcpy(to, &n, 8); }\n")
    command = ["--", toolkit() / "bin/nvcc", "-ptx", source]
    assert "[overread]" in ptxbisect(*command, expect=1).stdout
    assert not FOLDER.exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--match", "("], "--match"),
        (["--control", "nvcc 'unclosed"], "--control"),
        (["--test", "kernel.ptx"], "not an executable"),
        (["--toolkits", "nowhere"], "nowhere"),
        (["--fetch-toolkits", "12.6,latest"], "latest"),
        (["--timeout", "-1"], "negative"),
        (["--timeout", "inf"], "infinite"),
        (["-j", "many"], "many"),
        (["--out", "kernel.ptx"], "not a run folder"),
        (["--out", "kernel.ptx/below"], "--out"),
    ],
)
def test_a_bad_option_gets_one_line_and_no_folder(options, cause):
    result = reduce(*options, expect=2)
    assert cause in result.stderr and result.stderr.count("\n") == 1
    assert visible(".") == ["kernel.ptx"]


def test_resume_repeats_no_finished_compile_and_a_plain_run_forgets_them():
    reduce("-j1")
    verdicts = FOLDER / ".ptxbisect/verdicts"
    planted = "0" * 40 + " G"
    known = [*verdicts.read_text().splitlines(), planted]
    write(verdicts, "\n".join(known) + "\n")
    assert "resuming" in reduce("-j1", "--resume").stderr
    # Each compile adds a line. Some may be new, as the order of edits depends on timing.
    lines = verdicts.read_text().splitlines()
    assert len(known) > 2 and lines[: len(known)] == known
    assert not set(lines[len(known) :]) & set(known)
    reduce("-j1")
    assert planted not in verdicts.read_text()


def test_resume_says_what_changed_and_keeps_no_earlier_verdict(kernel):
    def resume(*options, **flags):
        planted = "0" * 40 + " G\n"
        verdicts = FOLDER / ".ptxbisect/verdicts"
        write(verdicts, planted)
        said = reduce("--resume", *options, **flags).stderr
        assert planted not in verdicts.read_text()
        return said

    assert "nothing to resume" in resume()
    kernel.write_text(kernel.read_text() + "// edited\n")
    assert "kernel.ptx changed" in resume()
    assert "the flags changed" in resume(flags=["-arch=sm_86"])
    assert report_of(FOLDER)["failure"]["architecture"] == "sm_86"
    assert "the toolkit changed" in resume("--cuda", toolkit("13.2.51"), flags=["-arch=sm_86"])


def test_resume_notices_a_changed_header():
    write("kernel.cu", '#include "limits.h"\n')
    command = ["--reduce-only", "--resume", "--", toolkit() / "bin/nvcc", "-ptx", "kernel.cu"]
    for name in ("first", "second"):
        write("limits.h", f"int lanes = {name};\n")
        said = ptxbisect(*command).stderr
    assert "limits.h changed" in said
    assert "second" in (FOLDER / "repro.cu").read_text()


def test_a_control_that_is_interrupted_is_not_said_to_fail():
    control = write("control", '#!/bin/sh\ntouch "$0.began"\nexec sleep 60\n', 0o755).absolute()
    command = [BINARY, *arguments("--control", control)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as child:
        while not Path("control.began").exists() and child.poll() is None:
            time.sleep(0.01)
        child.send_signal(signal.SIGINT)
        assert b"does not pass" not in child.stderr.read()
    assert report_of(FOLDER)["state"] == "stopped"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_leaves_a_whole_reproducer(number):
    # The control holds the search up, so that the signal finds it at work.
    write("control", '#!/bin/sh\n[ -e "$GATE" ] && exec sleep 60\nexit 0\n', 0o755)
    gate = {"GATE": str((FOLDER / "repro.sh").absolute())}
    command = [BINARY, *arguments("--control", "./control")]
    with subprocess.Popen(command, env={**os.environ, **gate}, stdout=subprocess.DEVNULL) as child:
        while not (FOLDER / "repro.sh").exists() and child.poll() is None:
            time.sleep(0.01)
        child.send_signal(number)
    assert child.returncode == -number
    assert report_of(FOLDER)["state"] == ("stopped" if number == signal.SIGINT else "reducing")
    ptxbisect("verify", FOLDER)
    run(FOLDER / "repro.sh", toolkit(), expect=0)


def test_odd_names_survive_the_way_from_a_log_to_the_report():
    folder, name = Path('it\'s "d\u00e9j\u00e0" $x, y'), "a $b,'c.ptx"
    write(folder / name, CRASHING)
    write(folder / "Makefile", f'all:\n\t{ptxas()} -arch=sm_80 "a \\$$b,\'c.ptx" -o k.o\n')
    run("sh", "-c", 'make -C "$1" >log 2>&1', "-", folder, expect=2)
    out = folder / "out"
    ptxbisect("--log", "log", "--out", out, "-j1")
    assert (report_of(out)["culprits"][0]["file"], visible(out / "annotated")) == (name, [name])
    reduce("-j1")
    assert (out / "repro.ptx").read_text() == (FOLDER / "repro.ptx").read_text()
    run(out / "repro.sh", expect=0)


def test_version_names_libclang():
    assert re.fullmatch(r"ptxbisect \S+\nlibclang: .*\d+\.\d+.*\n", ptxbisect("--version").stdout)


def test_lines_that_end_in_cr_alone_are_named_as_the_cause(kernel):
    write(
        kernel,
        ("// ptxas would take all the rest for this comment\n" + CRASHING).replace("\n", "\r"),
    )
    assert "end in CR alone" in reduce(expect=2).stderr
