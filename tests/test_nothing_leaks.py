"""A marker in every input, on every route: none may reach report.md or the bundle."""

import importlib.metadata
import json
import re
import shlex
import shutil
import tarfile
from pathlib import Path

import pytest
from nights import GOOD, OTHER_CRASH, make_corpus
from support import nvcc, ptxas, ptxbisect, report_of, run, toolkit, write

MARKER = "zqmark"
BYTES = ", ".join(str(byte) for byte in MARKER.encode())
CHARACTERS = ", ".join(f"'{letter}'" for letter in MARKER)
TOP = Path(f"{MARKER}_top")

UNUSED = f"""\
// {MARKER}_comment
#include "{MARKER}_header.h"
__device__ const char *text = "{MARKER}_string", *key = KEY;
__device__ char characters[] = {{{CHARACTERS}}}, bytes[] = {{{BYTES}}};
"""
LIBRARY = """\
namespace blit {
template <class T> struct Brush { T x, y; __device__ T sum() const { return x + y; } };
template <class T> __device__ void toggle(unsigned long long s, T x, T y, unsigned mask) {
  asm volatile("sured.b.xor.2d.b32.trap [%0, {%1, %2}], %3;"
               :: "l"(s), "r"(Brush<T>{x, y}.sum()), "r"(y), "r"(mask));
}
}
"""
PTX = OTHER_CRASH.replace(
    ".visible .entry",
    f'.file 1 "/{MARKER}_source/a.cu"\n.global .b8 text[6] = {{{BYTES}}};\n.visible .entry',
)


def attached(folder):
    with tarfile.open(Path(folder) / "bundle.tar.gz") as archive:
        parts = [
            member.name + (archive.extractfile(member).read().decode() if member.isfile() else "")
            for member in archive
        ]
    return "\n".join([*parts, (Path(folder) / "report.md").read_text()])


def assert_no_marker(folder):
    text = attached(folder)
    spelt = re.sub(r"[\s',]", "", text)
    assert [line for line in text.splitlines() if MARKER in line.lower()] == []
    assert MARKER not in spelt and BYTES.replace(", ", "") not in spelt
    assert str(Path.cwd()) not in text and report_of(folder)["failure"]["stage"] in text


def assert_bundle_fails(folder):
    run("tar", "xf", Path(folder) / "bundle.tar.gz", expect=0)
    ptxbisect("verify", "bundle", "--cuda", toolkit())


def reduce_cuda(code, *options):
    top = TOP.absolute()
    write(top / f"{MARKER}_include/{MARKER}_header.h", f"struct {MARKER}_unused;\n")
    write(top / f"{MARKER}_vendor/blit.h", LIBRARY)
    write(top / f"{MARKER}_forced.h", "")
    write(top / f"{MARKER}_options", f"-DFROM_FILE={MARKER}_response")
    source = write(top / f"src/{MARKER}_file.cu", UNUSED + code)
    (top / "build").mkdir()
    (top / f"{MARKER}-g++").symlink_to(shutil.which("g++"))
    flags = [
        *(
            "-arch=sm_80",
            "-cubin",
            f'-DKEY="{MARKER}_value"',
            f"-D{MARKER}_name",
            f"-U{MARKER}_gone",
        ),
        *(f"-DKERNEL={MARKER}_kernel", f"-I../{MARKER}_include", f"-isystem={top}/{MARKER}_vendor"),
        *("-include", f"../{MARKER}_forced.h", "--options-file", f"../{MARKER}_options"),
        *(
            "-Xcompiler",
            f"-fPIC,-ffile-prefix-map={top}=.,-D{MARKER}_host",
            f"-frandom-seed={MARKER}",
        ),
        *("-ccbin", top / f"{MARKER}-g++", f"-l{MARKER}", f"-L{top}", "-o", f"{MARKER}.cubin"),
    ]
    env = {"NVCC_APPEND_FLAGS": f"-DAPPENDED={MARKER}_env", f"{MARKER}_NAME": MARKER}
    out = Path("out").absolute()
    command = ["--", f"SETTING={MARKER}", nvcc(), *flags, source]
    return ptxbisect("--out", out, *options, *command, cwd=top / "build", env=env).stdout


def test_cuda_through_a_library():
    code = "#include <blit.h>\n__global__ void KERNEL(unsigned long long s, unsigned mask) {\n"
    reduce_cuda(code + "  blit::toggle<int>(s, threadIdx.x, threadIdx.y, mask);\n}\n")
    assert MARKER in Path("out/short.cu").read_text() and "bundle/short.cu" in attached("out")
    assert_no_marker("out")
    assert_bundle_fails("out")


def test_the_preprocessor_whose_failure_needs_a_macro_but_not_its_value():
    script = '#!/bin/sh\nfor f; do :; done\ngrep -q "ifdef KEY" "$f"\n'
    control = write("control", script, 0o755).absolute()
    reduce_cuda("#ifdef KEY\n#error no keys here\n#endif\n", "--control", control)
    assert_no_marker("out")
    assert_bundle_fails("out")
    assert report_of("bundle")["repro"]["args"].count("-DKEY") == 1


def reduce_with_nvrtc(code, *options):
    """Its compiles are the quickest."""
    files = importlib.metadata.files("nvidia-cuda-nvrtc")
    library = next(file for file in files if file.name == "libnvrtc.so.13").locate()
    write(TOP / f"{MARKER}_include/{MARKER}_header.h", f"struct {MARKER}_unused;\n")
    source = write(TOP / f"{MARKER}.cu", UNUSED + code)
    flags = ["-arch=sm_80", f"-I{TOP.absolute()}/{MARKER}_include", "-D", f'KEY="{MARKER}"']
    ptxbisect("--nvrtc", "--cuda", library, "--out", "out", *options, source, *flags)
    assert_no_marker("out")
    run("tar", "xf", "out/bundle.tar.gz", expect=0)
    return library


def test_a_diagnostic_among_others():
    library = reduce_with_nvrtc(f'int lanes = missing;\nstatic_assert(false, "{MARKER}_second");\n')
    ptxbisect("verify", "bundle", "--cuda", library)


def test_a_reduction_that_has_hardly_begun():
    reduce_with_nvrtc("int lanes = missing;\n", "--time-limit", "0.001")
    assert report_of("bundle")["withheld"] and MARKER in Path("out/repro.cu").read_text()


def test_strings_and_lists_that_only_the_control_keeps():
    kept = [f'"{MARKER}_string"', CHARACTERS.replace(" ", ""), "{" + BYTES.replace(" ", "")]
    tests = [f'tr -d " \\n" <"$f" | grep -qF {shlex.quote(text)}' for text in kept]
    control = write("control", "#!/bin/sh\nfor f; do :; done\n" + " && ".join(tests), 0o755)
    library = reduce_with_nvrtc("int lanes = missing;\n", "--control", control.absolute())
    assert all(text in re.sub(r"\s", "", Path("out/repro.cu").read_text()) for text in kept)
    ptxbisect("verify", "bundle", "--cuda", library)


@pytest.mark.parametrize("judge", ["compiler", "test script"])
def test_ptx(judge):
    source = write(TOP / f"{MARKER}.ptx", PTX)
    script = f"#!/bin/sh\ngrep -q sured *.ptx && grep -qE '{MARKER}_source|xxxx' *.ptx\n"
    options = ["--test", write(TOP / f"{MARKER}.sh", script, 0o755)] if judge != "compiler" else []
    ptxbisect("--out", "out", *options, "--", ptxas(), "-arch=sm_80", "-o", MARKER, source)
    assert_no_marker("out")


def test_the_pattern_of_match():
    write("k.ptx", ".version 8.0\n.target sm_80\n.extern .func f();\n.entry k() { call f; }")
    ptxbisect("--match", f"{MARKER}|Unresolved", "--", ptxas(), "-arch=sm_80", "k.ptx")
    assert_no_marker("k.ptxbisect")
    assert_bundle_fails("k.ptxbisect")


def test_anonymize_covers_the_bundles_of_earlier_nights():
    corpus = make_corpus(Path("k"), {"a.ptx": OTHER_CRASH.replace("entry k", f"entry {MARKER}")})
    night = ["corpus", corpus, "-j1", "--cuda", toolkit(), "--out", "out"]
    ptxbisect(*night, expect=1)
    (folder,) = Path("out/groups").glob("*/")
    assert MARKER in attached(folder)

    write(corpus / "a.ptx", GOOD)
    output = ptxbisect(*night, "--anonymize", "--format", "json").stdout
    assert json.loads(output)["groups"][0]["status"] == "fixed"
    assert_no_marker(folder)
    assert_bundle_fails(folder)
    assert (folder / "annotated/a.ptx").exists()


def test_nothing_urges_filing_a_rejection():
    write("k.ptx", ".version 8.0\n.target sm_80\n.extern .func f();\n.entry k() { call f; }")
    output = ptxbisect("--", ptxas(), "-arch=sm_80", "k.ptx").stdout
    assert report_of("k.ptxbisect")["rejection"]
    for text in (
        output,
        *(Path("k.ptxbisect", f"report.{end}").read_text() for end in ("md", "html")),
    ):
        assert "not a compiler bug" in text.lower()
        assert not re.search("attach|paste|## Expected", text)
