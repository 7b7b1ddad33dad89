"""The limits in docs/reference.md, each passed under caps on memory and CPU time."""

import os

import pytest
from builds import CRASHING_CUDA, CRASHING_PTX, GOOD_PTX
from stand_in import FOLDER, StandIn, crashes_real_ptxas
from support import BINARY, BUILD, nvcc, ptxas, ptxbisect, report_of, run, write

MB = 1 << 20


def capped(*arguments, expect, memory_mb=400):
    # AddressSanitizer reserves terabytes that it never uses, so it has to keep the cap itself.
    if "-fsanitize=address" in (BUILD / "settings.json").read_text():
        options = os.environ.get("ASAN_OPTIONS", "") + ":hard_rss_limit_mb=1000"
        return run(
            "prlimit", "--cpu=120", BINARY, *arguments, expect=expect, env={"ASAN_OPTIONS": options}
        )
    return run("prlimit", "--cpu=30", f"--data={memory_mb * MB}", BINARY, *arguments, expect=expect)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("k.cu", ["k.cu"]),
        ("k.ptx", ["k.ptx"]),
        ("k.cu", ["check", "k.cu"]),
        ("build/compile_commands.json", ["-p", "build"]),
        ("kernels/corpus.json", ["corpus", "kernels"]),
        ("run/report.json", ["verify", "run"]),
    ],
)
def test_a_file_over_its_limit_is_refused_unread(name, arguments):
    os.truncate(write(name, "x"), 512 * MB + 1)
    result = capped(*arguments, expect=2)
    assert "limit of 512 MB" in result.stdout + result.stderr


def test_a_preprocessed_file_of_100_mb_is_reduced():
    """Its bulk is in long names, which cost the compiler little."""
    bulk = (f"struct s{n}{'x' * 50000};\n" for n in range(2100))
    source = write("kernel.ii", "".join(['# 1 "bulk.cu"\n', *bulk, CRASHING_CUDA]))
    assert source.stat().st_size > 100 * MB
    ptxbisect("--reduce-only", "--", nvcc(), "-x", "cu", "-arch=sm_80", "-cubin", source)
    source.unlink()
    assert report_of(FOLDER)["repro"]["verified"] and report_of(FOLDER)["repro"]["tokens"] < 60


def test_a_log_is_read_no_further_than_its_limit():
    os.truncate(write("build.log", "x"), 1024 * MB)
    assert "limit of 256 MB" in capped("--log", "build.log", expect=2, memory_mb=700).stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [("-optf flags", "more than 16 deep"), (" " * (16 * MB + 1), "over 16 MB")],
    ids=["depth", "size"],
)
def test_response_files_over_their_limits_are_refused(text, cause):
    write("flags", text)
    assert cause in capped(write("k.ptx", GOOD_PTX), "-optf", "flags", expect=2).stderr


def test_a_compiler_that_floods_its_output_is_stopped_and_is_no_verdict():
    compiler = StandIn("toolkit")
    compiler.hook('[ "$faulty" ] && exec yes')
    assert "output" in capped(*compiler.arguments("-j1"), expect=3).stderr
    assert not FOLDER.exists()


def test_code_that_is_nested_too_deeply_to_parse_is_still_reduced():
    deep = "{" * 300 + "wanted();" + "}" * 300
    write("kernel.cu", f"void wanted();\nvoid bystander() {{}}\nvoid f() {deep}\n")
    script = write(
        "test", "#!/bin/sh\ngrep -q 'void f' kernel.cu && grep -q wanted kernel.cu\n", 0o755
    )
    capped("--reduce-only", "-j1", "--test", script, "kernel.cu", expect=0)
    text = (FOLDER / "repro.cu").read_text()
    assert "wanted" in text and "bystander" not in text and text.count("{") < 200


def test_a_long_reproducer_is_neither_printed_nor_pasted():
    padding = "".join(f".visible .global .b32 a_long_name_for_number_{n};\n" for n in range(400))
    write("kernel.ptx", CRASHING_PTX + padding)
    control = write(
        "control", '#!/bin/sh\nfor f; do :; done\n[ $(grep -c number_ "$f") = 400 ]\n', 0o755
    )
    options = ["--control", control.absolute(), "--time-limit", "0.01"]
    output = capped(*options, "--", ptxas(), "-arch=sm_80", "kernel.ptx", expect=0).stdout
    assert report_of(FOLDER)["repro"]["lines"] > 400 and crashes_real_ptxas(FOLDER / "repro.ptx")
    assert "repro.ptx" in output and "number_399" not in output
    assert "number_399" not in (FOLDER / "report.md").read_text()
