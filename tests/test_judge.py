"""One judge says "still the same failure" in every step, in `verify` and in repro.sh."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from stand_in import FOLDER, StandIn
from support import BINARY, CORPUS, nvcc, ptxas, ptxbisect, report_of, run, snapshot, toolkit, write

HEAD = ".version 8.0\n.target sm_80\n.address_size 64\n"
SINK = ".reg .b32 %r; movmatrix.sync.aligned.m8n8.trans.b16 _, %r;"
TWO_KERNELS = "__global__ void keep(int *p) { *p = 7; }\n__global__ void drop(int *p) { *p = 8; }\n"


def reduce_with_script(text, script, *options):
    test = write("test.sh", f"#!/bin/sh\n{script}\n", 0o755)
    command = [nvcc(), "-arch=sm_80", "-c", write("kernel.cu", text)]
    result = ptxbisect("--test", test, *options, "--", *command)
    return result, (FOLDER / "repro.cu").read_text()


def test_with_a_script_nothing_is_claimed_that_it_did_not_show():
    others = ["--toolkits", toolkit("13.2.51")]
    result, _ = reduce_with_script(
        TWO_KERNELS, "grep -q '^__global__ void keep' kernel.cu", *others
    )
    report = report_of(FOLDER)
    assert report["failure"]["stage"] == "test"
    assert not report.get("toolkits") and "flags" not in report
    assert "host compiler" not in result.stdout + report["failure"]["headline"]
    assert "// __global__ void drop" in (FOLDER / "annotated/kernel.cu").read_text()


def test_a_script_gets_the_headers_that_the_preprocessor_chose():
    write("util/math.h", "#pragma once\ninline int twice(int x) { return 2 * x; }\n")
    write("sizes.h", "#pragma once\nconstexpr int side = 3;\n")
    text = '#ifdef NEVER\n#include "sizes.h"\n#endif\n#include "sizes.h"\n#include "util/math.h"\n'
    text += "#include <math.h>\nint keep() { return twice(side) + int(sqrt(4.0)); }\n"
    script = "grep -q 'twice(side) + int(sqrt' kernel.cu && g++ -x c++ -fsyntax-only kernel.cu"
    _, repro = reduce_with_script(text, script, "--reduce-only")
    assert "#include <math.h>" in repro and '#include "' not in repro


def test_a_script_that_takes_anything_gets_no_new_undefined_behaviour():
    text = 'extern "C" int printf(const char *, ...);\n'
    text += 'int main() {\n  int a = 1, b = 2;\n  printf("%d %d\\n", a, b);\n}\n'
    _, repro = reduce_with_script(text, "grep -q '%d %d' kernel.cu", "--reduce-only")
    strict = ["-Werror=format", "-Werror=uninitialized", "-Werror=return-type"]
    run(
        "g++",
        "-x",
        "c++",
        "-include",
        "cstdio",
        *strict,
        "-fsyntax-only",
        FOLDER / "repro.cu",
        expect=0,
    )
    assert "%d %d" in repro


def test_the_host_compiler_of_nvcc_ccbin_is_kept():
    strict = write("strict-g++", '#!/bin/sh\nexec g++ "$@" -Werror=narrowing\n', 0o755)
    source = write("kernel.cu", "int f(long v) { int a[] = {v}; return a[0]; }\n")
    command = [nvcc(), "-c", source]
    ptxbisect("--reduce-only", "--", *command, env={"NVCC_CCBIN": str(strict.absolute())})
    ptxbisect("verify", FOLDER)
    run(FOLDER / "repro.sh", toolkit(), expect=0)


def test_a_file_that_is_edited_during_the_run_changes_no_answer():
    compiler = StandIn("compiler")
    original = Path("kernel.ptx").read_text()
    compiler.hook(f"[ $n = 12 ] && sed -i s/movmatrix/moved/ '{Path('kernel.ptx').absolute()}'")
    ptxbisect("-j1", "--", compiler.program, "-arch=sm_80", "kernel.ptx")
    report = report_of(FOLDER)
    assert Path("kernel.ptx").read_text() != original
    assert "movmatrix" in report["culprits"][0]["text"]
    assert "movmatrix" in (FOLDER / "annotated/kernel.ptx").read_text()
    assert report["workarounds"] == []
    assert any("has changed during the run" in note for note in report["notes"])


def test_a_trial_without_an_answer_is_unknown():
    compiler = StandIn("compiler")
    compiler.hook('case "$*" in *-O1*) kill -KILL $$;; esac')
    write("kernel.ptx", f"{HEAD}.entry k() {{ {SINK} }}\n")
    ptxbisect("--", compiler.program, "-arch=sm_80", "kernel.ptx")
    report = report_of(FOLDER)
    results = {trial["setting"]: trial["result"] for trial in report["flags"]["levels"]}
    assert results == {"-O0": "same", "-O1": "unknown", "-O2": "same", "-O3": "same"}
    assert report["workarounds"] == []


def test_a_crash_in_a_shared_library_has_that_librarys_frames():
    """No release's compiler crashes in a library on demand."""
    library = "void first(void) { *(volatile int *)0 = 1; }\n"
    library += "void second(void) { *(volatile int *)8 = 2; }\n"
    program = """#include <stdio.h>
#include <string.h>
#include <unistd.h>
void first(void), second(void);
int main(int count, char **words) {
  static char text[4096];
  char *input = NULL;
  for (int i = 1; i < count; i++) if (strstr(words[i], ".ptx")) input = words[i];
  if (!input) return execv(REAL, words);
  fread(text, 1, sizeof text - 1, fopen(input, "r"));
  void (*crash)(void) = strstr(text, "trap") ? first : strstr(text, "brkpt") ? second : NULL;
  if (crash) crash();
}
"""
    home = Path("bin").absolute()
    run("gcc", "-shared", "-fPIC", write("bin/back.c", library), "-o", "bin/libback.so", expect=0)
    flags = [f'-DREAL="{ptxas()}"', f"-L{home}", f"-Wl,-rpath,{home}", "-lback"]
    run("gcc", write("bin/main.c", program), *flags, "-o", "bin/ptxas", expect=0)
    write("kernel.ptx", f"{HEAD}.entry a() {{ trap; }}\n.entry b() {{ brkpt; }}\n")
    ptxbisect("--reduce-only", "--", home / "ptxas", "-arch=sm_80", "kernel.ptx")
    assert report_of(FOLDER)["failure"]["stack"].startswith("libback.so+")
    assert "trap" in (FOLDER / "repro.ptx").read_text()


def test_verify_takes_the_other_stacks_that_the_run_has_seen():
    write("kernel.ptx", f"{HEAD}.entry k() {{ {SINK} }}\n")
    ptxbisect("--reduce-only", "--", ptxas(), "-arch=sm_80", "kernel.ptx")
    report = report_of(FOLDER)
    real, report["failure"]["stack"] = report["failure"]["stack"], "1 2 3"
    write(FOLDER / "report.json", json.dumps(report))
    ptxbisect("verify", FOLDER, expect=1)
    report["failure"]["other_stacks"] = [real]
    write(FOLDER / "report.json", json.dumps(report))
    ptxbisect("verify", FOLDER)


@pytest.mark.parametrize("case", ["surface-reduce-xor", "movmatrix-sink-ptx"])
def test_two_runs_with_one_job_give_the_same_bytes_under_load(case):
    settings = json.loads((CORPUS / case / "case.json").read_text())
    shutil.copytree(CORPUS / case, ".", dirs_exist_ok=True)
    program = ptxas() if settings["input"].endswith(".ptx") else nvcc()
    command = ["-j1", "--reduce-only", "--", program, *settings["args"], settings["input"]]

    def results(folder):
        files = {name: data for name, data in snapshot(folder).items() if name.startswith("repro.")}
        return files, report_of(folder)["culprits"], report_of(folder)["stats"]["compiles"]

    ptxbisect("--out", "quiet", *command)
    one_core = ["taskset", "-c", min(os.sched_getaffinity(0))]
    with subprocess.Popen([*map(str, one_core), "sh", "-c", "while :; do :; done"]) as load:
        try:
            run(*one_core, BINARY, "--out", "loaded", *command, expect=0)
        finally:
            load.kill()
    assert results("loaded") == results("quiet")


def test_list_passes_names_every_pass_that_a_run_counts():
    listed = ptxbisect("--list-passes").stdout
    ptxbisect(
        "--reduce-only", "--", nvcc(), "-cubin", write("kernel.cu", TWO_KERNELS + "int x = y;\n")
    )
    counted = [one["name"] for one in report_of(FOLDER)["stats"]["passes"]]
    assert counted and [name for name in counted if f"\n  {name} " not in listed] == []
