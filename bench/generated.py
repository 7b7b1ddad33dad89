"""Inputs of any size, for the scaling figures. A few lines in each matter; the rest is filler."""

from __future__ import annotations

import random
import shlex
from pathlib import Path

from cases import USUAL_TOOLKIT, Case, compiler_for

CUDA_KERNEL = """
__global__ void kernel{n}(float *y, int i, int count, cudaSurfaceObject_t surface)
{{
    {fault}
    y[{b}] = y[{b}] {op} {a}.0f;
}}
"""
CUDA_FAULT = 'asm("sured.b.xor.1d.b32.trap [%0, {%1}], %2;" ::"l"(surface), "r"(i), "r"(count));'

PTX_HEADER = ".version 7.8\n.target sm_80\n.address_size 64\n"
PTX_ENTRY = """
.visible .entry kernel{n}(.param .u64 data)
{{
\t.reg .b32 %r<{registers}>;
\t.reg .b64 %rd<2>;
\tld.param.u64 %rd1, [data];
\tld.global.v2.u32 {{%r0, %r1}}, [%rd1];
{body}
\tst.global.u32 [%rd1], %r{last};
\tret;
}}
"""
PTX_OPERATIONS = ["add.s32", "sub.s32", "mul.lo.s32", "xor.b32", "min.s32", "max.u32"]
PTX_FAULT = "sured.b.xor.1d.b32.trap [%rd1, {%r0}], %r1;"
ENTRY_INSTRUCTIONS = 60

MARKS = range(7654301, 7654307)
STAND_IN = """#!/bin/sh
# Sleeps, then fails if its input still has every mark.
for word; do
    case $word in
    --version | -V | --help) exec {ptxas} "$word" ;;
    *.ptx) input=$word ;;
    esac
done
sleep {seconds}
awk 'match($0, /765430[0-9]/) && !seen[substr($0, RSTART, RLENGTH)]++ {{ marks++ }}
     END {{ exit marks >= {marks} }}' "$input" && exit 0
echo 'ptxas fatal   : (C7907) Internal compiler error.' >&2
exit 255
"""


def cuda_case(folder: Path, kernels: int) -> Case:
    chance = random.Random(kernels)
    texts = [
        CUDA_KERNEL.format(
            n=n,
            op=chance.choice("+-*/"),
            a=chance.randrange(2, 99),
            b=chance.randrange(2, 99),
            fault=CUDA_FAULT if n == kernels * 2 // 3 else "",
        )
        for n in range(kernels)
    ]
    (folder / "kernel.cu").write_text("".join(texts))
    return Case(folder, "kernel.cu", ["-arch=sm_80", "-c"])


def ptx_entry(n: int, extra: str = "") -> str:
    chance = random.Random(n)
    last = ENTRY_INSTRUCTIONS + 1
    body = [
        f"\t{chance.choice(PTX_OPERATIONS)} %r{i}, %r{i - 1}, %r{chance.randrange(i - 1)};"
        for i in range(2, last + 1)
    ]
    body.insert(chance.randrange(len(body)), f"\t{extra}")
    return PTX_ENTRY.format(n=n, registers=last + 1, body="\n".join(body), last=last)


def write_ptx(folder: Path, entries: int, extras: dict[int, str]) -> None:
    texts = (ptx_entry(n, extras.get(n, "")) for n in range(entries))
    (folder / "kernel.ptx").write_text(PTX_HEADER + "".join(texts))


def ptx_case(folder: Path, megabytes: int) -> Case:
    entries = (megabytes << 20) // len(ptx_entry(0))
    write_ptx(folder, entries, {entries * 2 // 3: PTX_FAULT})
    return Case(folder, "kernel.ptx", ["-arch=sm_80"])


def sleeping_case(folder: Path, entries: int, seconds: float) -> Case:
    places = random.Random(0).sample(range(entries), len(MARKS))
    write_ptx(folder, entries, {n: f"add.s32 %r1, %r1, {mark};" for n, mark in zip(places, MARKS)})
    ptxas = shlex.quote(str(compiler_for("kernel.ptx", USUAL_TOOLKIT)))
    stand_in = folder / "ptxas"
    stand_in.write_text(STAND_IN.format(ptxas=ptxas, seconds=seconds, marks=len(MARKS)))
    stand_in.chmod(0o755)
    return Case(folder, "kernel.ptx", ["-arch=sm_80"], kind="ice", match="C7907", stand_in=stand_in)
