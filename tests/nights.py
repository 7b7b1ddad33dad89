"""Small kernels for the tests of `ptxbisect corpus`, and a way to run one night."""

import json

from support import ptxas, ptxbisect, write


def ptx(body="", directive="", note=""):
    return (
        f"// {note}\n.version 7.8\n.target sm_80\n.address_size 64\n"
        f".visible .entry k(.param .u64 p) {directive}\n{{\n"
        "  .reg .b32 r;\n  .reg .b64 a;\n  ld.param.u64 a, [p];\n  ld.global.u32 r, [a];\n"
        f"  {body}\n  ret;\n}}\n"
    )


GOOD = ptx()
# Two segmentation faults in every ptxas, which only their stacks tell apart.
CRASH = ptx("movmatrix.sync.aligned.m8n8.trans.b16 _, r;")
OTHER_CRASH = ptx("sured.b.xor.1d.b32.trap [a, {r}], r;")
REJECTED = ptx(directive=".maxntid 256 .reqntid 128")


def make_corpus(folder, files, manifest=None):
    for name, text in files.items():
        write(folder / name, text)
    if manifest is not None:
        write(folder / "corpus.json", json.dumps({"format": 1, **manifest}))
    return folder


def night(*arguments, expect, out="out", **options):
    """night.json of a run without reductions."""
    ours = ["--out", out, "--no-reduce", "--format", "json"]
    return json.loads(ptxbisect("corpus", *arguments, *ours, expect=expect, **options).stdout)


def statuses(report):
    return {cell["kernel"]: cell["status"] for cell in report["compiles"]}


def groups(report):
    return sorted((group["status"], group["kernels"]) for group in report["groups"])


def stand_in(folder, script):
    """A toolkit whose ptxas runs `script`, with its input in $input, and then the real one."""
    write(
        folder / "bin/ptxas",
        "#!/bin/sh\ninput=/dev/null\n"
        "for word; do case $word in *.ptx) input=$word;; esac; done\n"
        f'{script}\nexec {ptxas()} "$@"\n',
        0o755,
    )
    return folder
