"""`ptxbisect doctor FILE` on what the real tools write."""

import json
import os
import struct

import pytest
from sick_machines import PTX, script
from support import NEWEST_VERSION, nvcc, ptxas, ptxbisect, run, toolkit, write


@pytest.fixture(autouse=True)
def no_gpu(tmp_path, monkeypatch):
    script(tmp_path / "first/nvidia-smi", "")
    monkeypatch.setenv("PATH", f"{tmp_path / 'first'}:{os.environ['PATH']}")
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """One kernel, for sm_80 and as PTX for sm_90, in every container."""
    folder = tmp_path_factory.mktemp("built")
    write(folder / "k.cu", "__attribute__((global)) void k(float *p) { *p = 1; }\n")
    codes = ["-gencode=arch=compute_80,code=sm_80", "-gencode=arch=compute_90,code=compute_90"]
    runtime = toolkit("12.6.85") / "lib/libcudart.so.12"
    for command in (
        [nvcc("12.6.85"), *codes, "-c", "-Xcompiler=-fPIC", "k.cu"],
        ["objcopy", "-Obinary", "-j.nv_fatbin", "k.o", "k.fatbin"],
        ["ar", "rcs", "k.a", "k.o"],
        ["gcc", "-shared", "k.o", runtime, "-Wl,-rpath,$ORIGIN/lib", "-o", "k.so"],
        [ptxas(), "-arch=sm_80", write(folder / "k.ptx", PTX), "-o", "k.cubin"],
    ):
        run(*command, cwd=folder, expect=0)
    return folder


def examine(*arguments, expect, **options):
    result = ptxbisect("doctor", "--format=json", *arguments, expect=expect, **options)
    answer = json.loads(result.stdout)
    return answer["files"][0], {item["id"]: item["message"] for item in answer["findings"]}


def assemble(version, *flags, text=PTX):
    run(ptxas(version), *flags, write("in.ptx", text), "-o", "out.cubin", expect=0)
    return "out.cubin"


@pytest.mark.parametrize(
    ("version", "architecture", "named"),
    [
        ("12.0.76", "sm_80", "12.0"),
        ("12.6.85", "sm_90a", "12.6"),
        ("12.8.93", "sm_90", "12.8"),
        ("12.8.93", "sm_100a", "12.8.93"),
        ("13.0.88", "sm_90a", "13.0.88"),
        ("13.2.51", "sm_100f", "13.2.51"),
    ],
)
def test_cubin_names_its_architecture_and_toolkit(version, architecture, named):
    file, _ = examine(assemble(version, f"-arch={architecture}"), expect=0)
    assert (file["bits"], file["architectures"], file["toolkits"]) == (64, [architecture], [named])


@pytest.mark.parametrize("flags", [["-m32"], []])
def test_32_bit_cubin_cannot_load_whatever_its_elf_class(flags):
    cubin = assemble("12.0.76", "-arch=sm_80", *flags, text=PTX.replace("size 64", "size 32"))
    file, found = examine(cubin, expect=1)
    assert file["bits"] == 32 and "64-bit process" in found["32-bit-code"]


@pytest.mark.parametrize(
    ("built_for", "gpu", "loads"),
    [
        ("sm_80", "sm_86", True),
        ("sm_86", "sm_80", False),
        ("sm_80", "sm_90", False),
        ("sm_100f", "sm_103", True),
        ("sm_100a", "sm_103", False),
        ("sm_87", "sm_87", True),
        ("sm_87", "sm_89", False),
        ("sm_110", "sm_101", True),
        ("sm_100f", "sm_101", False),
    ],
)
def test_cubin_loads_only_within_its_family(built_for, gpu, loads):
    _, found = examine(
        assemble("13.0.88", f"-arch={built_for}"), "-arch", gpu, expect=int(not loads)
    )
    assert ("no-code-for-gpu" in found) != loads


@pytest.mark.parametrize(
    ("name", "kind"),
    [("k.fatbin", "fatbin"), ("k.o", "object"), ("k.a", "archive"), ("k.so", "library")],
)
def test_containers_list_their_code(built, name, kind):
    file, found = examine(built / name, "-arch=sm_75,sm_120", expect=1)
    assert (file["kind"], file["toolkits"]) == (kind, ["12.6"])
    assert sorted(file["architectures"]) == ["compute_90", "sm_80"]
    assert "no code for sm_75" in found["no-code-for-gpu"]


def test_ptx_newer_than_the_driver_of_the_gpu_present(built, tmp_path):
    answers = '[ $# = 0 ] && echo "CUDA Version: 12.2" || echo "535.54, 9.0, H100"'
    script(tmp_path / "first/nvidia-smi", answers)
    assert "CUDA 12.5" in examine(built / "k.o", expect=1)[1]["old-driver"]
    assert "the H100 (sm_90)" in examine(built / "k.cubin", expect=1)[1]["no-code-for-gpu"]


def test_ptx_as_an_editor_saves_it_is_held_against_the_toolkit():
    text = "/* caf\xe9 .target sm_50 */\r\n" + PTX.replace("8.0", "8.7").replace("\n", "\r\n")
    ptx = write("my $kernel, é", b"\xef\xbb\xbf" + text.encode("latin-1"))
    file, found = examine(ptx, "--cuda", toolkit("12.6.85"), expect=1)
    assert file["architectures"] == ["compute_80"] and "unsupported-ptx-version" in found
    examine(ptx, "--cuda", toolkit("12.8.93"), expect=0)


def test_library_needs_the_right_runtime(built, tmp_path):
    library = write(tmp_path / "k.so", (built / "k.so").read_bytes())
    beside = tmp_path / "lib/libcudart.so.12"
    beside.parent.mkdir()
    beside.symlink_to(toolkit("12.6.85") / "lib/libcudart.so.12")
    assert examine(library, expect=0)[1] == {}

    older = {"LD_LIBRARY_PATH": str(toolkit("12.0.76") / "lib")}
    assert "CUDA 12.0 and not 12.6" in examine(library, env=older, expect=1)[1]["library-version"]


def test_library_that_is_missing_or_of_the_wrong_kind(tmp_path):
    empty = write("empty.c", "")
    run("gcc", "-shared", empty, "-Wl,-soname,libnvjpeg.so.98", "-o", "stub.so", expect=0)
    run("gcc", "-shared", empty, "-Wl,--no-as-needed", "stub.so", "-o", "user.so", expect=0)
    path = {"LD_LIBRARY_PATH": str(tmp_path)}
    assert "needs libnvjpeg.so.98" in str(examine("user.so", env=path, expect=1)[1])

    os.rename("stub.so", "libnvjpeg.so.97")
    assert "libnvjpeg.so.97" in examine("user.so", env=path, expect=1)[1]["library-version"]

    i386_header = struct.pack("<7s9xHHI16xH10x", b"\x7fELF\1\1\1", 3, 3, 1, 52)
    write("libnvjpeg.so.98", i386_header)
    assert "32-bit" in examine("user.so", env=path, expect=1)[1]["library-bitness"]


@pytest.mark.parametrize("name", ["k.cubin", "k.fatbin", "k.o", "k.a", "k.so"])
def test_truncated_file_gets_a_clear_error(built, name):
    whole = (built / name).read_bytes()
    for length in (10, 70, len(whole) // 2, len(whole) - 2):
        message = ptxbisect("doctor", write(name, whole[:length]), expect=2).stderr
        assert message.startswith(f"ptxbisect: {name} is truncated") and message.count("\n") == 1


def test_what_is_no_binary_is_refused(tmp_path):
    os.mkfifo("pipe")
    for path, reason in [
        (write("k.cu", "int x;\n"), "is not a cubin"),
        (write("empty", ""), "is empty"),
        (tmp_path, "is not a file"),
        ("pipe", "is not a file"),
        ("absent", "cannot read"),
    ]:
        assert reason in ptxbisect("doctor", path, expect=2).stderr


def test_library_that_only_another_library_needs(tmp_path):
    link = ["gcc", "-shared", write("empty.c", ""), "-Wl,--no-as-needed"]
    run(*link, "-Wl,-soname,libnvjpeg.so.98", "-o", "stub.so", expect=0)
    run(*link, "stub.so", "-Wl,-soname,libmiddle.so", "-o", "libmiddle.so", expect=0)
    for tags, name in (("--enable-new-dtags", "runpath.so"), ("--disable-new-dtags", "rpath.so")):
        run(*link, "libmiddle.so", f"-Wl,{tags},-rpath,$ORIGIN", "-o", name, expect=0)
    assert "libmiddle.so, which needs libnvjpeg.so.98" in str(examine("rpath.so", expect=1)[1])

    os.rename("stub.so", "libnvjpeg.so.98")
    examine("rpath.so", expect=0)
    examine("runpath.so", expect=1)


def embedding(section, path):
    return f'asm(".section {section}, \\"a\\"\\n.incbin \\"{path}\\"\\n.text");\n'


@pytest.mark.parametrize("name", ["k.fatbin", "k.cubin"])
def test_code_that_a_library_keeps_as_data_counts(built, name):
    registered = embedding(".nv_fatbin", fatbin_of("sm_75", PTX.replace("sm_80", "sm_75")))
    data = embedding(".ldata", built / name)
    run("gcc", "-c", write("both.c", registered + data), write("data.c", data), expect=0)
    assert "sm_80" in examine("both.o", "-arch=sm_80", expect=0)[0]["architectures"]
    assert examine("data.o", "-arch=sm_80", expect=0)[1] == {}
    assert list(examine("data.o", "-arch=sm_75", expect=0)[1]) == ["unknown-code"]
    assert list(examine("both.o", "-arch=sm_70", expect=1)[1]) == ["no-code-for-gpu"]


def fatbin_of(architecture, text):
    flags = [
        "-fatbin",
        f"-gencode=arch={architecture.replace('sm', 'compute')},code={architecture}",
    ]
    run(nvcc(), *flags, write("in.ptx", text), "-o", "out.fatbin", expect=0)
    return "out.fatbin"


def test_a_fatbin_that_defines_nothing_needs_no_code():
    empty = fatbin_of("sm_75", ".version 8.0\n.target sm_75\n.address_size 64\n")
    assert examine(empty, "-arch=sm_90", expect=0)[1] == {}


@pytest.mark.parametrize("flags", [[], ["-lineinfo", "-rdc=true"]])
def test_entries_that_are_compressed_as_one_are_listed(flags):
    codes = ["80,code=[sm_80,compute_80]", "90a,code=[sm_90a,compute_90a]"]
    flags = [*flags, *(f"-gencode=arch=compute_{code}" for code in codes), "-D__CUDA_RUNTIME_H__"]
    source = write("eight.cu", "__attribute__((global)) void k(float *p) { *p = 1; }\n")
    run(nvcc(NEWEST_VERSION), "-fatbin", "--concat", *flags, source, expect=0)
    file, found = examine("eight.fatbin", "-arch=sm_90,sm_75", expect=1)
    assert sorted(file["architectures"]) == ["compute_80", "compute_90a", "sm_80", "sm_90a"]
    assert "no code for sm_75" in found["no-code-for-gpu"]


@pytest.mark.parametrize("offset", [4, 16], ids=["version", "kind of entry"])
def test_what_cannot_be_read_is_unknown(built, offset):
    fatbin = bytearray((built / "k.fatbin").read_bytes())
    fatbin[offset] = 0x40
    file, found = examine(write("later.fatbin", bytes(fatbin)), "-arch=sm_75", expect=0)
    assert "unknown" in file["architectures"] and list(found) == ["unknown-code"]


def test_a_desktop_cubin_on_a_tegra_is_unknown(built):
    assert "Tegra" in examine(built / "k.cubin", "-arch=sm_87", expect=0)[1]["unknown-code"]


def test_the_cure_names_the_target_that_was_asked_for(built):
    output = ptxbisect("doctor", built / "k.cubin", "-arch=sm_120a", expect=1).stdout
    assert "arch=compute_120a,code=sm_120a" in output


def test_no_library_of_the_toolkit_is_said_to_lack_code():
    libraries = {path.resolve() for path in toolkit().glob("lib*/lib*.[as]*") if path.is_file()}
    answer = ptxbisect("doctor", "--format=json", "-arch=sm_80,sm_90", *libraries, expect=None)
    graver = [item for item in json.loads(answer.stdout)["findings"] if item["severity"] != "note"]
    assert libraries and "no-code-for-gpu" not in [item["id"] for item in graver]
