"""Every kind of target on the oldest, the usual and the newest published toolkit. A release that
changes its plans in a way that we do not understand fails here."""

from pathlib import Path

import pytest
from builds import commands_taken
from support import (
    NEWEST_VERSION,
    OLDEST_VERSION,
    USUAL_VERSION,
    nvcc,
    ptxas,
    ptxbisect,
    report_of,
    run,
    write,
)

FOLDER = Path("kernel.ptxbisect")
# nvcc's own header would be most of the cost, and has no bearing on the plan.
NO_HEADER = "-D__CUDA_RUNTIME_H__"
BYSTANDER = "__attribute__((global)) void bystander() {}\n"
FAILS_IN = {
    "ptxas": '__attribute__((global)) void k() { asm("nonsense;"); }\n',
    "cicc": '__attribute__((global)) void k() { asm("" ::"q"(1)); }\n',
}
TARGETS = {
    "real": ("-arch=sm_80", "ptxas"),
    "virtual": ("-arch=compute_80", "cicc"),
    "specific": ("-arch=sm_90a", "ptxas"),
    "family": ("-arch=sm_100f", "ptxas"),
    "several": ("-gencode=arch=compute_80,code=[sm_80,sm_86] -arch=sm_90", "ptxas"),
    "lto-alone": ("-gencode=arch=compute_80,code=lto_80 -dc", "cicc"),
    "lto-and-real": ("-gencode=arch=compute_80,code=[lto_80,sm_80] -dc", "ptxas"),
    "relocatable": ("-arch=sm_80 -rdc=true", "ptxas"),
    "debug": ("-arch=sm_80 -G", "ptxas"),
}


@pytest.mark.parametrize(
    ("version", "target"),
    [
        (version, target)
        for version in (OLDEST_VERSION, USUAL_VERSION, NEWEST_VERSION)
        for target in TARGETS
        if (version, target) != (OLDEST_VERSION, "family")
    ],
)
def test_a_failure_takes_the_fast_path(version, target):
    flags, stage = TARGETS[target]
    write("kernel.cu", BYSTANDER + FAILS_IN[stage])
    command = [nvcc(version), NO_HEADER, *flags.split(), "kernel.cu"]
    command += [] if "-dc" in command else ["-c"]
    result = ptxbisect("-j1", "--reduce-only", "--", *command)
    report = report_of(FOLDER)
    assert "which is slower" not in result.stdout + result.stderr
    assert report["failure"]["stage"] == stage and report["repro"]["verified"]
    assert "bystander" not in (FOLDER / "repro.cu").read_text()
    assert (FOLDER / "repro.ptx").exists() == (stage == "ptxas")


def test_an_error_of_tileiras_is_its_own():
    write(
        "kernel.cu",
        """\
#include <cuda_fp8.h>
#include <cuda_tile.h>
namespace ct = cuda::tiles;
__tile_global__ void widen(__nv_fp8_e4m3 *in, float *out) {
    auto i = ct::iota<ct::tile<int, ct::shape<8>>>();
    ct::store(out + i, ct::element_cast<float>(ct::load(in + i)));
}
""",
    )
    flags = ["-std=c++20", "--enable-tile", "-arch=sm_80", "-tilecubin", "kernel.cu"]
    options = ["-j1", "--reduce-only", "--time-limit", "0.001"]
    ptxbisect(*options, "--", nvcc(NEWEST_VERSION), *flags, expect=None)
    failure = report_of(FOLDER)["failure"]
    assert (failure["stage"], failure["kind"]) == ("tileiras", "reject")
    assert failure["message"].startswith("Incompatibility with architecture")


@pytest.mark.parametrize(
    "flags",
    [
        "--apply-controls tuned.acf",
        "-Xptxas --apply-controls=tuned.acf",
        "-Xptxas -apply-controls -Xptxas tuned.acf",
        "-Xtileiras --apply-controls=tuned.acf,--remarks-output-file=remarks",
    ],
)
def test_a_controls_file_is_found_from_any_folder(flags):
    write("k.cu", BYSTANDER)
    [taken] = commands_taken("--", nvcc(NEWEST_VERSION), "-c", *flags.split(), "k.cu")
    assert taken["inputs"] == ["k.cu"]
    assert taken["words"][-1].endswith(str(Path("tuned.acf").absolute()))


def test_ptxas_alone_is_given_its_controls_file():
    write("tuned.acf", "x")
    write("kernel.ptx", ".version 8.8\n.target sm_100\n.entry k() { ret; }\n")
    command = [ptxas(NEWEST_VERSION), "-arch=sm_100", "--apply-controls", "tuned.acf", "kernel.ptx"]
    result = ptxbisect("-j1", "--reduce-only", "--", *command, expect=None)
    refusal = run(*command, expect=255).stderr.partition(": ")[2].splitlines()[0]
    assert refusal in result.stdout + result.stderr


@pytest.mark.parametrize(
    ("instruction", "variant_has_it"),
    [
        ("setmaxnreg.dec.sync.aligned.u32 40", True),
        ("tcgen05.relinquish_alloc_permit.cta_group::1.sync.aligned", False),
    ],
)
def test_a_cure_names_the_users_own_target_where_that_helps(instruction, variant_has_it):
    write("kernel.ptx", f".version 8.8\n.target sm_120\n.entry k() {{\n{instruction};\n}}\n")
    ptxbisect("-j1", "--time-limit", "0.001", "--", ptxas(), "-arch=sm_120", "kernel.ptx")
    cure = report_of(FOLDER)["rejection"]["cure"]
    assert ("sm_120a" in cure) == variant_has_it and "sm_90" not in cure
