"""Code that every compiler rejects is no compiler bug, and no compiler bug is called a mistake."""

from pathlib import Path

import pytest
from support import nvcc, ptxbisect, report_of, run, write

FOLDER = Path("kernel.ptxbisect")
# nvcc's own header would be most of the cost.
NO_HEADER = "-D__CUDA_RUNTIME_H__"
KERNEL = "__attribute__((global)) void k(int *p)"


def rejection_of(text, *flags, version="13.0.88", phase="-ptx"):
    write("kernel.cu", text)
    command = [nvcc(version), NO_HEADER, "-arch=sm_80", *flags, phase, "kernel.cu"]
    ptxbisect("-j1", "--time-limit", "0.001", "--", *command)
    report = report_of(FOLDER)
    assert report["failure"]["kind"] == "reject"
    return report.get("rejection")


@pytest.mark.parametrize(
    ("text", "opinion"),
    [
        (f"{KERNEL} {{\n  *p = nope;\n}}\n", "undeclared identifier 'nope'"),
        (f"\ufeff{KERNEL} {{\r\n  *p = p;\r\n}}\r\n", "pointer to integer"),
        (f"int f();\n{KERNEL} {{ *p = f(); }}\n", "no matching function"),
        ("int i;\n#if 1 +\n#endif\n", "preprocessor"),
    ],
    ids=["same-name", "host-compiler-agrees", "rule-of-cuda", "preprocessor"],
)
def test_a_mistake_is_no_compiler_bug(text, opinion):
    rejection = rejection_of(text)
    assert (rejection["kind"], rejection["line"]) == ("invalid-code", 2)
    assert opinion in rejection["meaning"]


def test_valid_code_that_nvcc_rejects_is_no_mistake():
    text = (
        "template <class> struct T { static constexpr int w[] = {1, 2, 3}; };\n"
        "static_assert(sizeof(T<int>::w) > 0);\n"
    )
    assert rejection_of(text, "-std=c++17", version="12.0.76") is None


def test_what_only_the_host_compiler_knows_is_no_mistake():
    write("lib/include/fast/fast.h", "int f(double d) { return __builtin_assoc_barrier(d); }\n")
    run("g++", "-fsyntax-only", "-xc++", "lib/include/fast/fast.h", expect=0)
    assert rejection_of("#include <fast/fast.h>\n", "-isystem", "lib/include") is None


def test_a_header_that_fails_alone_is_its_librarys_fault():
    write("my libs/include/tiles/tiles.h", '#include "detail.h"\n')
    write("my libs/include/tiles/detail.h", "\nint width = nope;\n")
    rejection = rejection_of("#include <tiles/tiles.h>\n", "-isystem", "my libs/include")
    assert "The fault lies in tiles (tiles/detail.h)" in rejection["meaning"]


def test_a_macro_that_breaks_another_header_is_its_own_librarys_fault():
    write("include/rude/rude.h", "\n\n#define width 3\n")
    write("include/tiles/tiles.h", "int width;\n")
    text = "#include <rude/rude.h>\n#include <tiles/tiles.h>\n"
    rejection = rejection_of(text, "-isystem", "include")
    assert "in rude (rude/rude.h), whose macro width breaks tiles" in rejection["meaning"]
    assert (Path(rejection["file"]).name, rejection["line"]) == ("rude.h", 3)


def test_a_library_that_is_misused_is_not_blamed():
    write("include/tiles/tiles.h", "template <class T> int width(T t) { return t.width; }\n")
    rejection = rejection_of("#include <tiles/tiles.h>\nint i = width(1);\n", "-isystem", "include")
    assert rejection["kind"] == "invalid-code" and "fault" not in rejection["meaning"]
