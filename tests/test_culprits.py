"""The first culprit is the line that the failure needs, in whichever file."""

from pathlib import Path

import pytest
from support import nvcc, ptxas, ptxbisect, report_of, run, write

XOR = 'asm volatile("sured.b.xor.1d.b32.trap [%0, {%1}], %1;" :: "l"(s), "r"(x));'
HEAD = "__global__ void k(unsigned long long s, int x, int *p) {\n"
HEADER = f"""#pragma once
__device__ inline int twice(int x) {{ return 2 * x; }}
template <class T> __device__ void toggle(unsigned long long s, T x) {{
  x = twice(x);
  {XOR}
}}
"""


def places(entries):
    return [f"{Path(entry['file']).name}:{entry['line']}" for entry in entries]


def culprit_and_way(text, *flags, options=()):
    command = [nvcc(), "-arch=sm_80", *flags, "-cubin", write("kernel.cu", text)]
    output = ptxbisect("--out", "out", "--reduce-only", *options, "--", *command).stdout
    first = report_of("out")["culprits"][0]
    shown = [line for line in output.splitlines() if line.startswith("culprit")]
    assert len(shown) == 1 and places([first])[0] in shown[0]
    return places([first, *first["reached_from"]])


def test_a_macros_body_is_the_culprit_and_its_use_the_way():
    macro = f"#define TOGGLE(s, x) \\\n  x += 1; \\\n  {XOR} \\\n  x += 2;\n"
    text = macro + HEAD + "  *p = x;\n  TOGGLE(s, x)\n}\n"
    assert culprit_and_way(text) == ["kernel.cu:3", "kernel.cu:7"]


def test_a_macro_that_only_passes_its_argument_on_is_innocent():
    text = "#define ONCE(code) do { code; } while (0)\n" + HEAD + "  ONCE(*p = misspelt);\n}\n"
    assert culprit_and_way(text)[0] == "kernel.cu:3"


@pytest.mark.parametrize(
    ("flag", "folder"),
    [("-I", "include"), ("-isystem", "vendor"), ("-I", "venv/lib/site-packages/ops")],
)
def test_a_header_is_blamed_wherever_it_lies(flag, folder):
    write(f"{folder}/ops.h", HEADER)
    text = "#include <ops.h>\n" + HEAD + "  *p = twice(x);\n  toggle(s, x);\n}\n"
    assert culprit_and_way(text, flag, folder) == ["ops.h:5", "kernel.cu:4"]


def test_a_failure_that_names_no_line_is_blamed_on_what_it_needs():
    text = "__global__ void other(int *p) { *p = 1; }\n\n"
    text += (
        "__global__ void k(_Float16 *p, int *q) {\n  q[0] = 1;\n  p[0] = p[1];\n  q[1] = 2;\n}\n"
    )
    assert culprit_and_way(text)[0] == "kernel.cu:3"  # the type alone is enough


def test_a_run_that_stops_before_it_knows_names_no_culprit():
    text = "__global__ void other(int *p) { *p = 1; }\n"
    text += "__global__ void k(_Float16 *p) { p[0] = p[1]; }\n"
    command = [nvcc(), "-cubin", write("kernel.cu", text)]
    result = ptxbisect("--out", "out", "--reduce-only", "--time-limit", "0.01", "--", *command)
    assert report_of("out")["culprits"] == [] and "not known" in result.stdout


def test_ptx_with_line_information_is_blamed_on_its_source():
    source = write("kernel.cu", HEAD + f"  *p = x;\n  {XOR}\n}}\n")
    run(nvcc(), "-arch=sm_80", "-lineinfo", "-ptx", source, expect=0)
    ptxbisect("--out", "out", "--reduce-only", "--", ptxas(), "-arch=sm_80", "kernel.ptx")
    assert places(report_of("out")["culprits"])[0] == "kernel.cu:3"
