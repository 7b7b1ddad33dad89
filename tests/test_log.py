"""--log finds the failed command. The commands are mostly ptxas's, which cost next to nothing."""

import gzip
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from builds import CRASHING_PTX, GOOD_PTX, commands_taken, refusal_of
from support import BINARY, driver, ptxas, run, write

NINJA_LOG = """\
ninja: Entering directory `{build}'
[1/3] nvcc -c good.cu -o good.o
[2/3] Building CUDA object bad.o
FAILED: {code}bad.o
: && cd "{build}/sub dir" && ccache nvcc -DNAME="\\"a b\\"" \\
  -arch=sm_80 -c bad.cu -o ../bad.o 2>&1 && :
ptxas info    : Compiling entry function 'k' for 'sm_80'
nvcc error   : 'ptxas' died due to signal 11 (Invalid memory reference)
[3/3] nvcc -c late.cu -o late.o
ninja: build stopped: subcommand failed.
"""
DRESSES = {
    "plain": lambda line: line,
    "crlf": lambda line: line + "\r",
    "colours": lambda line: f"\x1b[K\x1b[31m{line[:8]}\x1b[0m{line[8:]}\x1b[m",
    "pip": lambda line: "      " + line,
    "github": lambda line: "2025-03-01T10:11:12.1234567Z " + line,
    "gh": lambda line: "build (12.6)\tRun make\t2025-03-01T10:11:12.1234567Z " + line,
    "gitlab": lambda line: "2025-03-01T10:11:12.123456Z 01O " + line,
    "jenkins": lambda line: "[2025-03-01T10:11:12.123Z] " + line,
    "docker": lambda line: "#14 103.2   " + line,
    "ts": lambda line: "Mar 01 10:11:12 " + line,
}


@pytest.fixture
def build(tmp_path):
    for name in ("good.cu", "late.cu", "sub dir/bad.cu"):
        write(tmp_path / "café build" / name, "int x;\n")
    return tmp_path / "café build"


def assert_is_bad_cu(taken, build):
    [found] = taken
    assert (found["directory"], found["inputs"]) == (str(build / "sub dir"), ["bad.cu"])
    assert found["words"] == ['-DNAME="a b"', "-arch=sm_80", "-c"]


@pytest.mark.parametrize("dress", DRESSES)
def test_a_ninja_log_is_read_however_it_is_dressed(build, dress):
    lines = NINJA_LOG.format(build=build, code="[code=139] ").splitlines()
    write("log", "\n".join(map(DRESSES[dress], lines)))
    assert_is_bad_cu(commands_taken("--log", "log"), build)


def test_a_log_may_have_any_encoding_or_come_on_standard_input(build):
    text = NINJA_LOG.format(build=build, code="")
    assert_is_bad_cu(commands_taken("--log", "-", input=text), build)
    for data in (text.encode("utf-16"), text.encode("utf-8-sig"), b"\xe9\0\0\n" + text.encode()):
        assert_is_bad_cu(commands_taken("--log", write("log", data)), build)


def test_interleaved_jobs_of_real_make_are_told_apart(tmp_path):
    """Both folders print the same command, and both are open when it fails."""
    for folder, text in (("a", CRASHING_PTX), ("b", GOOD_PTX)):
        write(f"tree/{folder}/k.ptx", text)
        wait = "@touch started; until [ -e ../a/started -a -e ../b/started ]; do sleep 0.01; done"
        write(f"tree/{folder}/Makefile", f"k.o:\n\t{wait}\n\t{ptxas()} -arch=sm_80 k.ptx -o $@\n")
    write("tree/Makefile", ".PHONY: a b\nall: a b\na b:\n\t$(MAKE) -C $@\n")
    run("sh", "-c", "make -k -j2 -C tree >log 2>&1", expect=2)
    [found] = commands_taken("--log", "log")
    assert found["directory"] == str(tmp_path / "tree/a")


def test_where_no_command_is_blamed_those_before_the_failure_are_tried():
    write("bad.ptx", CRASHING_PTX)
    write("good.ptx", GOOD_PTX)
    script = f"set -x; for name in bad good; do {ptxas()} -arch=sm_80 $name.ptx; done"
    write("log", run("sh", "-c", script).stderr)
    assert [found["inputs"] for found in commands_taken("--log", "log")] == [["bad.ptx"]]


def test_pythons_report_of_a_failed_subprocess_is_read():
    write("it's.ptx", CRASHING_PTX)
    script = "import subprocess, sys; subprocess.run(sys.argv[1:], check=True)"
    write("log", run(sys.executable, "-c", script, ptxas(), "-arch=sm_80", "it's.ptx").stderr)
    assert commands_taken("--log", "log")[0]["inputs"] == ["it's.ptx"]


def test_a_log_from_ci_is_mapped_to_this_checkout(tmp_path):
    write("src/k.cu", "int x;\n")
    there = "/home/runner/work/app/app"
    write(
        "log", f"FAILED: k.o\n/no/bin/nvcc -I{there}/include -I{there}le -c {there}/src/k.cu -o k.o"
    )
    result = driver("intake", "--log", "log")
    assert there in result.stderr and "/no/bin/nvcc is not here" in result.stderr
    [found] = commands_taken("--log", "log")
    assert found["inputs"] == [f"{tmp_path}/src/k.cu"]
    assert found["words"] == [f"-I{tmp_path}/include", f"-I{there}le", "-c"]


def test_tritons_error_is_read_even_when_its_file_is_gone(tmp_path):
    kept, rule = tmp_path / "tmpab12.ptx", "=" * 64
    command = f"{ptxas()} -lineinfo -v --gpu-name=sm_80 {kept} -o {kept}.o"
    error = f"`ptxas` failed with error code -11\n`ptxas` stderr:\n\nRepro command: {command}\n"
    write("log", f"{rule}\n{error}\n\n{CRASHING_PTX}\n{rule}\nPTXASError: PTXAS error: {error}")
    [recovered] = commands_taken("--log", "log")
    assert Path(recovered["inputs"][0]).name == "kernel.ptx"
    write(kept, CRASHING_PTX)
    assert [found["inputs"] for found in commands_taken("--log", "log")] == [[str(kept)]]


def test_cuda_jls_error_is_read(tmp_path):
    kept = write(tmp_path / "jl_Ef34Gh.ptx", CRASHING_PTX)
    write(
        "log",
        "ERROR: Failed to compile PTX code (ptxas received signal 11)\n"
        f"Invocation arguments: --verbose --gpu-name sm_86 --output-file jl_Ab.cubin {kept}\n"
        f"If you think this is a bug, please file an issue and attach {kept}\n",
    )
    [found] = commands_taken("--log", "log")
    assert found["words"] == ["--verbose", "--gpu-name", "sm_86"]


@pytest.mark.parametrize(
    ("log", "reason"),
    [
        (
            "1>CUDACOMPILE : nvcc error : 'cicc' died with status 0xC0000005 [C:\\x\\X.vcxproj]",
            "Windows: .*'cicc' died.* is a crash of the compiler.*WSL",
        ),
        ("ptxas exited with non-zero error code 139, output: ", "xla_dump_to"),
        ("clang++: error: ptxas command failed with exit code 255", "clang as the CUDA compiler"),
        ("NVRTCError: NVRTC_ERROR_COMPILATION (6)", "--nvrtc"),
        ("  FAILED: k.o\n  nvcc -c /tmp/pip-req-build-x1/k.cu -o k.o", "pip-req-build.*launch"),
        ("ptxas k.ptx, line 3; error   : Unknown symbol\nnvcc fatal : k.cu", "no nvcc or ptxas co"),
        ("", "shows no failure"),
        (gzip.compress(b"log"), "compressed"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_log_with_nothing_to_run_is_explained(log, reason):
    assert re.search(reason, refusal_of("--log", write("log", log)))


def test_a_missing_or_endless_log_is_refused():
    assert "cannot read nothing" in refusal_of("--log", "nothing")
    assert "limit of 256 MB" in refusal_of("--log", "/dev/zero")


def test_a_signal_ends_the_wait_for_a_log():
    with subprocess.Popen([BINARY, "--log", "-"], stdin=subprocess.PIPE) as process:
        # More than a pipe holds, so it is reading by the time that this returns.
        process.stdin.write(b"\n" * 200_000)
        process.stdin.flush()
        process.terminate()
        assert process.wait(timeout=300) == -signal.SIGTERM
