"""`ptxbisect doctor` on machines with one thing wrong."""

import json
import os

import pytest
from sick_machines import (
    script,
    too_new_gcc,
    toolkit_to_break,
    under_limit,
    with_small_disk,
)
from support import driver, nvcc, ptxas, ptxbisect, toolkit, write

SYSTEM_PATH = "/usr/bin:/bin"
JSON = ("doctor", "--format", "json")


@pytest.fixture(autouse=True)
def one_toolkit_and_no_gpu(tmp_path, monkeypatch):
    script(tmp_path / "first/nvidia-smi", "")
    monkeypatch.setenv("PATH", f"{tmp_path / 'first'}:{nvcc().parent}:{os.environ['PATH']}")
    for name in ("CUDA_HOME", "CUDA_PATH", "CUDACXX", "LD_LIBRARY_PATH"):
        monkeypatch.delenv(name, raising=False)


def findings(result):
    """The messages that count, by id."""
    found = json.loads(result.stdout)["findings"]
    assert all(finding["cure"] for finding in found)
    return {item["id"]: item["message"] for item in found if item["severity"] != "note"}


def lone_ptxas(folder, version="13.0.88"):
    """As Triton ships it. Examining one costs no nvcc run."""
    script(folder / "ptxas", f'exec {ptxas(version)} "$@"')
    return folder


def test_healthy_machine_is_described_and_passes(tmp_path):
    text = ptxbisect("doctor", env={"PATH": f"{nvcc().parent}:{SYSTEM_PATH}"}).stdout
    assert "13.0.88, build cuda_13.0" in text
    assert "host compiler  gcc" in text
    assert text.endswith("no problem found\n")


def test_folder_without_nvcc_is_the_machines_fault(tmp_path):
    assert "no nvcc in" in findings(ptxbisect(*JSON, "--cuda", tmp_path, expect=3))["no-nvcc"]


def test_toolkits_in_conflict_are_both_named():
    environment = {"CUDA_HOME": str(toolkit("12.6.85")), "TMPDIR": "/no/such/folder"}
    found = findings(ptxbisect(*JSON, env=environment, expect=3))
    assert "13.0.88, but CUDA_HOME" in found["conflicting-toolkits"]
    assert "12.6.85" in found["conflicting-toolkits"]
    assert "/no/such/folder" in found["unwritable-temporary-folder"]


def test_nvcc_with_an_older_ptxas(tmp_path):
    root = toolkit_to_break(tmp_path / "cuda")
    script(root / "bin/ptxas", f'exec {ptxas("12.0.76")} "$@"')
    found = findings(ptxbisect(*JSON, "--cuda", root, expect=3))
    assert "12.6.85" in found["mixed-toolkit"] and "12.0.76" in found["mixed-toolkit"]
    assert "reads only up to 8.0" in found["unsupported-ptx-version"]


def test_missing_host_compiler_and_architecture():
    found = findings(ptxbisect(*JSON, "-ccbin", "g++-99", "-arch=sm_70", expect=3))
    assert "g++-99" in found["missing-host-compiler"]
    assert "13.0.88 lacks the architecture sm_70" in found["unsupported-architecture"]


def test_unsupported_host_compiler(tmp_path):
    found = findings(ptxbisect(*JSON, "-ccbin", too_new_gcc(tmp_path), expect=3))
    assert "later than 15" in found["unsupported-host-compiler"]


@pytest.mark.parametrize(
    ("toolkit_version", "driver_cuda", "effect"),
    [("13.0.88", "12.4", "will not start"), ("12.6.85", "12.4", "PTX"), ("12.6.85", "12.10", None)],
)
def test_driver_older_than_toolkit(tmp_path, toolkit_version, driver_cuda, effect):
    answers = f'[ $# = 0 ] && echo "CUDA Version: {driver_cuda}" || echo "550.54, 6.1, GTX 1080"'
    script(tmp_path / "first/nvidia-smi", answers)
    result = ptxbisect(*JSON, "--cuda", lone_ptxas(tmp_path / "triton", toolkit_version), expect=1)
    found = findings(result)
    assert json.loads(result.stdout)["environment"]["gpus"] == [
        {"name": "GTX 1080", "architecture": "sm_61"}
    ]
    assert effect in found["old-driver"] if effect else "old-driver" not in found
    assert ("unsupported-architecture" in found) == (toolkit_version == "13.0.88")


def test_driver_that_does_not_answer(tmp_path):
    script(tmp_path / "first/nvidia-smi", "echo Driver/library version mismatch; exit 18")
    found = findings(ptxbisect(*JSON, "--cuda", lone_ptxas(tmp_path / "triton"), expect=1))
    assert "version mismatch" in found["broken-driver"]


@pytest.mark.parametrize("options", ["size=1m", "size=64m,ro", "size=64m,nr_inodes=8"])
def test_temporary_folder_without_room(options):
    found = findings(with_small_disk(options, *JSON, expect=3))
    assert ("unwritable-temporary-folder" if "ro" in options else "full-disk") in found


@pytest.mark.parametrize(
    ("limit", "finding"),
    [("-v 1000000", "memory-limit"), ("-s 2048", "stack-limit"), ("-f 9000", "file-size-limit")],
)
def test_low_limit_is_named(tmp_path, limit, finding):
    result = under_limit(limit, *JSON, "--cuda", lone_ptxas(tmp_path / "triton"), expect=1)
    assert f"ulimit {limit}" in findings(result)[finding]


@pytest.mark.parametrize("arguments", [["-arch=ampere"], ["--format", "sarif"], ["-O3"]])
def test_bad_usage_gets_one_line(arguments):
    assert len(ptxbisect("doctor", *arguments, expect=2).stderr.splitlines()) == 1


def test_toolkits_are_found_in_every_layout(tmp_path):
    """A link, a wrapper like Debian's, a lone ptxas in pip's folder, and the cache."""
    places = tmp_path / "my [toolkits]*"
    write(places / "link/bin/keep", "")
    (places / "link/bin/nvcc").symlink_to(nvcc("12.0.76"))
    wrapper = script(places / "debian/bin/nvcc", f'exec {nvcc("12.1.105")} "$@"')
    wheel = tmp_path / "venv/lib/python3.12/site-packages/nvidia/cuda_nvcc"
    lone = script(wheel / "bin/ptxas", f'exec {ptxas("12.6.85")} "$@"')
    write(tmp_path / "cache/ptxbisect/toolkits/.lock", "")
    (tmp_path / "cache/ptxbisect/toolkits/13.2.51").symlink_to(toolkit("13.2.51"))

    environment = {"VIRTUAL_ENV": str(tmp_path / "venv"), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    lines = driver("toolkits", places, env=environment).stdout.splitlines()
    found = {version: rest for version, *rest in (line.split("\t") for line in lines)}
    assert list(found) == sorted(found, key=lambda version: [*map(int, version.split("."))])
    assert found["12.0.76"][0] == str(nvcc("12.0.76").resolve())
    assert found["12.1.105"][:2] == [str(wrapper), str(ptxas("12.1.105").resolve())]
    assert os.path.exists(found["12.1.105"][2] + "/cuda_runtime.h")
    assert found["12.6.85"][:2] == ["-", str(lone)]
    assert found["13.2.51"][2].endswith("/include/cccl")
