"""Builds by real CMake, with both generators and with spaces in every path."""

import shlex
import shutil
from pathlib import Path

import pytest
from builds import CRASHING_CUDA, commands_taken
from nights import night, statuses
from support import BINARY, nvcc, run, snapshot, write

PROJECT = """\
cmake_minimum_required(VERSION 3.18)
project(app CUDA)
add_subdirectory(kernels)
"""
KERNELS = """\
add_library(app SHARED "call site.cu")
set_target_properties(app PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_include_directories(app PRIVATE "inc dir")
target_compile_definitions(app PRIVATE "NAME=\\"a b\\"")
"""
PREAMBLE = """\
#include "callee.h"
static_assert(sizeof(NAME) == 4, "");
"""
COMPILER = ["CUDA_ARCHITECTURES=80-real", "CUDA_COMPILER_FORCED=1"]


def write_project(kernel):
    write("my app/CMakeLists.txt", PROJECT)
    write("my app/kernels/CMakeLists.txt", KERNELS)
    write("my app/kernels/inc dir/callee.h", "__device__ void callee();\n")
    return write(Path.cwd() / "my app/kernels/call site.cu", PREAMBLE + kernel)


def cmake(*arguments, settings, **options):
    definitions = [f"-DCMAKE_{text}" for text in (*COMPILER, f"CUDA_COMPILER={nvcc()}", *settings)]
    return run("cmake", *arguments, *definitions, expect=0, **options).stdout


@pytest.fixture(scope="module")
def identified(tmp_path_factory):
    """What CMake finds out about the compiler, which takes it longer than any of these builds."""
    folder = tmp_path_factory.mktemp("cmake")
    write(folder / "CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\nproject(none CUDA)\n")
    cmake(".", settings=[], cwd=folder)
    return next(folder.glob("CMakeFiles/*/CMakeCUDACompiler.cmake")).parent


@pytest.fixture(params=["Unix Makefiles", "Ninja"])
def generator(request):
    return request.param


@pytest.fixture
def configure(identified, generator):
    """The Makefile build prints no command and exports no database."""

    def with_settings(*settings):
        shutil.copytree(identified, f"my build/CMakeFiles/{identified.name}")
        exports = f"EXPORT_COMPILE_COMMANDS={int(generator == 'Ninja')}"
        settings = ["PLATFORM_INFO_INITIALIZED=1", exports, *settings]
        return cmake("-S", "my app", "-B", "my build", "-G", generator, settings=settings)

    return with_settings


def build(**env):
    return run("sh", "-c", "cmake --build 'my build' 2>&1", env=env).stdout


def test_a_failed_device_link_is_traced_to_its_sources(configure, generator):
    source = write_project("__global__ void k() { callee(); }\n")
    write("log", configure(f"CUDA_COMPILER_LAUNCHER={BINARY};launch") + build())
    before = snapshot("my build")

    [compile_alone] = commands_taken("-p", "my build", source)
    assert compile_alone["inputs"] == [str(source)]
    [link] = commands_taken(*(["-p", "my build"] if generator == "Ninja" else ["--log", "log"]))
    assert link["inputs"] == [str(source)]
    assert {"-dlink", "-rdc=true", "-arch=sm_80", '-DNAME="a b"'} <= set(link["words"])
    assert snapshot("my build") == before


def test_the_launcher_saves_a_crash_that_outlives_the_build(configure, generator, tmp_path):
    write_project(CRASHING_CUDA)
    beside = ";ccache" if generator == "Ninja" else ""
    configure(f"CUDA_COMPILER_LAUNCHER={BINARY};launch{beside}")
    log = build(XDG_CACHE_HOME=str(tmp_path / "my cache"), CCACHE_DIR=str(tmp_path / "ccache"))
    [advice] = [shlex.split(line) for line in log.splitlines() if "ptxbisect -p" in line]
    assert "Segmentation fault" in log and Path("ccache").exists() == bool(beside)

    shutil.rmtree("my app")
    shutil.rmtree("my build")
    [found] = commands_taken(*advice[1:])
    command = [found["program"], *found["words"], *found["inputs"]]
    assert "Segmentation fault" in run(*command, cwd=found["directory"]).stderr


def test_a_night_compiles_a_build_that_was_only_configured(configure):
    write_project(CRASHING_CUDA)
    write("corpus.json", '{"format": 1, "defaults": {"kind": "crash", "stage": "ptxas"}}')
    configure()
    before = snapshot("my build")

    for compiled in (1, 0):
        report = night("-p", "my build", "--manifest", "corpus.json", "--no-checks", expect=0)
        assert statuses(report) == {"kernels/call site.cu": "known"}
        assert report["stats"]["compiled"] == compiled
    assert snapshot("my build") == before
