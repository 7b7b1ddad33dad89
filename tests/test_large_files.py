"""Size switches nothing off. What is counted here is compiles and tokens; bench/ has the times."""

from pathlib import Path

import pytest
from support import BINARY, nvcc, ptxbisect, report_of, run, write

XOR = 'asm volatile("sured.b.xor.1d.b32.trap [%0, {%1}], %1;" :: "l"(s), "r"(x));'
HALF = "_Float16 *h = (_Float16 *)p; h[0] = h[1];"


def kernels(count, fault):
    """The faulty one is on line `count // 3 + 1`."""
    return "".join(
        f"__global__ void k{n}(float *p, unsigned long long s, int x) {{ "
        f"p[x] = p[x + 1] * {n}.f + (x + 2) * (x - 3) + (x + 4) * (x - 5); "
        f"{fault if n == count // 3 else ''} }}\n"
        for n in range(count)
    )


def helpers(count):
    return "".join(
        f"template <class T> __device__ T helper{n}(T x) {{ return x * {n} + (x < 3 ? x : -x); }}\n"
        for n in range(count)
    )


def reduce(text, *flags, options=()):
    command = [nvcc(), "-arch=sm_80", *flags, "-cubin", write("kernel.cu", text)]
    result = ptxbisect("--out", "out", "--reduce-only", *options, "--", *command)
    return report_of("out"), result


@pytest.mark.parametrize("fault", [XOR, HALF], ids=["ptxas", "cicc"])
def test_one_kernel_among_thousands_is_found_in_few_compiles(fault):
    report, _ = reduce(kernels(2400, fault))
    assert report["stats"]["original_tokens"] > 120_000
    assert report["culprits"][0]["line"] == 801
    assert report["repro"]["tokens"] <= 50 and report["stats"]["compiles"] <= 160


def test_a_projects_own_headers_are_pruned_like_a_library():
    guilty = f"__device__ inline void toggle(unsigned long long s, int x) {{\n  {XOR}\n}}\n"
    write("include/all.h", helpers(6000) + guilty)
    text = '#include "all.h"\n__global__ void k(unsigned long long s) { toggle(s, helper7(1)); }\n'
    report, _ = reduce(text, "-Iinclude")
    assert (report["culprits"][0]["file"], report["culprits"][0]["line"]) == ("include/all.h", 6002)
    assert report["repro"]["tokens"] <= 50 and report["stats"]["compiles"] <= 120


def test_an_include_that_fails_alone_needs_none_of_the_users_code():
    write("vendor/lib.h", helpers(3000) + "static_assert(sizeof(long) == 4);\n")
    report, _ = reduce("#include <lib.h>\n" + kernels(30, ""), "-isystem", "vendor")
    assert (report["culprits"][0]["file"], report["culprits"][0]["line"]) == ("vendor/lib.h", 3001)
    assert report["repro"]["tokens"] <= 15 and report["stats"]["compiles"] <= 40


def test_an_error_of_the_preprocessor_is_reduced_inside_its_header():
    check = "#define LANES 33\n#if LANES > 32\n#error too many lanes\n#endif\n"
    write("vendor/lib.h", helpers(50) + check)
    report, _ = reduce("#include <lib.h>\n" + kernels(3, ""), "-isystem", "vendor")
    text = Path("out/repro.cu").read_text()
    assert "#error too many lanes" in text and "#include" not in text and "helper" not in text
    assert (report["culprits"][0]["file"], report["culprits"][0]["line"]) == ("vendor/lib.h", 53)


def compiles_of_the_whole(result):
    return sum(
        "/cudafe++ in" in line for line in result.stdout.splitlines() + result.stderr.splitlines()
    )


def test_resume_does_not_compile_the_original_again():
    command = ["--", nvcc(), "-arch=sm_80", "-c", write("kernel.cu", kernels(9, XOR))]
    options = ["--out", "out", "--reduce-only"]
    debug = {"G_MESSAGES_DEBUG": "all"}
    stopped = ptxbisect(*options, "--time-limit", "0.01", *command, env=debug)
    resumed = ptxbisect(*options, "--resume", *command, env=debug)
    assert compiles_of_the_whole(stopped) > 0 and compiles_of_the_whole(resumed) == 0
    assert report_of("out")["state"] == "finished"


def test_a_failing_pass_with_nothing_external_runs_once():
    """Its module id differs from the host pass's, which matters only to steps that never run."""
    text = f"namespace {{ __global__ void k(unsigned long long s, int x) {{ {XOR} }} }}\n"
    text += "static int unused = (k<<<1, 1>>>(0, 0), 0);\n"
    command = ["--", nvcc(), "-arch=sm_80", "-c", write("kernel.cu", text)]
    merged = run(
        "sh",
        "-c",
        '"$@" 2>&1',
        "-",
        BINARY,
        "-j2",
        "--reduce-only",
        *command,
        env={"G_MESSAGES_DEBUG": "all"},
    ).stdout
    assert merged.partition("fails for sm_80")[0].count("/cicc in") == 1
