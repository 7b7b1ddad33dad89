"""A failing program with its command, and the check of a reproducer by the plain compiler."""

from __future__ import annotations

import functools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from measure import Run, count_tokens, run
from packages import unpacked

ROOT = Path(__file__).resolve().parent.parent
TOOLKITS = Path(os.environ.get("TOOLKITS", Path.home() / ".cache/cuda-toolkits"))
USUAL_TOOLKIT = "13.0.88"
FIRST_ONLY_IN_WHEELS = [13, 3]
DEFAULT_MEMORY_MB = 8000
STAGES = ("cudafe++", "cicc", "ptxas", "nvlink", "fatbinary")
SEGFAULT = (139, 11, -11)  # from nvcc under dash, from nvcc under bash, from ptxas alone
# Arguments that could bring in code from outside the reproducer.
BRINGS_CODE = re.compile(
    r"(^|[=,])(-I|-D(?!__CUDA_RUNTIME_H__$))|isystem|include|define-macro|options-file|-optf"
    r"|/(?!dev/null$|null$)|\.(cu|cuh|cpp|h)$"
)


@functools.cache
def compiler_for(file: str, version: str) -> Path:
    tool = "ptxas" if file.endswith(".ptx") else "nvcc"
    usual = shutil.which(tool)
    if usual and f"V{version}" in subprocess.check_output([usual, "--version"], text=True):
        return Path(usual)
    if [int(part) for part in version.split(".")] >= FIRST_ONLY_IN_WHEELS:
        install = [sys.executable, str(ROOT / "scripts/lib/wheel_toolkit.py"), str(TOOLKITS)]
        return Path(subprocess.check_output([*install, version], text=True).strip()) / "bin" / tool
    return TOOLKITS / version / "bin" / tool


def last_stage(log: str) -> str:
    commands = re.findall(r"^#\$ (\S+) ", log, flags=re.M)
    program = next((c for c in reversed(commands) if c != "rm" and "=" not in c), "ptxas")
    return next((stage for stage in STAGES if stage in program), "host")


def insert_lines(path: Path, after_line: int, text: str) -> None:
    lines = path.read_bytes().splitlines(keepends=True)
    lines.insert(after_line, text.encode() + b"\n")
    path.write_bytes(b"".join(lines))


@dataclass
class Case:
    """The fields after `folder` are the keys of case.json."""

    folder: Path
    input: str
    args: list[str]
    toolkit: str = USUAL_TOOLKIT
    kind: str = "crash"
    stage: str = "ptxas"
    match: str = "Segmentation fault|signal 11"
    max_tokens: int | None = None
    control: str | None = None
    memory_mb: int | None = None
    packages: list[dict[str, str]] = field(default_factory=list)
    unpack_under: str = "."
    root: str = "."  # where the command runs
    plant: list[dict[str, Any]] = field(default_factory=list)
    culprit: list[str] = field(default_factory=list)  # FILE:LINE; any of them is right
    stand_in: Path | None = None  # a compiler to use in place of the toolkit's

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def compiler(self) -> Path:
        return self.stand_in or compiler_for(self.input, self.toolkit)

    def copy_to(self, scratch: str) -> Path:
        """Lays the sources out, and returns the folder where the command runs."""
        copy = Path(shutil.copytree(self.folder, Path(scratch) / "case"))
        for package in self.packages:
            sources = unpacked(package, TOOLKITS / "packages")
            shutil.copytree(sources, copy / self.unpack_under, symlinks=True, dirs_exist_ok=True)
        # From the end, since each counts the lines of the published file.
        for plant in sorted(self.plant, key=lambda plant: -plant["after_line"]):
            insert_lines(copy / self.root / plant["file"], plant["after_line"], plant["text"])
        return copy / self.root

    def compile(self, compiler: Path, folder: Path, file: str, args: list[str]) -> Run:
        cap = ["prlimit", "--core=0", f"--as={(self.memory_mb or DEFAULT_MEMORY_MB) << 20}"]
        verbose = [] if file.endswith(".ptx") else ["-v"]
        return run([*cap, compiler, *verbose, *args, file], folder)

    def compile_original(self) -> Run:
        with tempfile.TemporaryDirectory() as scratch:
            return self.compile(self.compiler, self.copy_to(scratch), self.input, self.args)

    def fails_as(self, result: Run) -> bool:
        if not result.status or last_stage(result.log) != self.stage:
            return False
        if self.kind == "crash" and result.status not in SEGFAULT:
            return False
        death = f"died due to signal {-result.status}" if result.status < 0 else ""
        return re.search(self.match, result.log + death) is not None

    def is_culprit(self, place: str) -> bool:
        return any(f"/{os.path.normpath(place)}".endswith(f"/{right}") for right in self.culprit)

    def faults_of(self, path: Path, args: list[str], is_main: bool) -> list[str]:
        """What is wrong with a reproducer. The PTX beside a CUDA one may be twice as large."""
        text = path.read_text(errors="replace")
        limit = (self.max_tokens or 0) * (1 if is_main else 2)
        faults = [f"is given {arg}" for arg in args if BRINGS_CODE.search(arg)]
        if re.search(r"^\s*#\s*include", text, flags=re.M):
            faults.append("has an #include")
        if 0 < limit < count_tokens(text):
            faults.append(f"is over {limit} tokens")
        with tempfile.TemporaryDirectory() as scratch:
            alone = Path(shutil.copy(path, scratch)).parent
            compiler = self.stand_in or compiler_for(path.name, self.toolkit)
            if not self.fails_as(self.compile(compiler, alone, path.name, args)):
                faults.append("does not fail as the original does")
            elif is_main and self.control:
                control = compiler_for(path.name, self.control)
                if self.compile(control, alone, path.name, args).status != 0:
                    faults.append(f"does not compile on {self.control}")
        return [f"{path.name} {fault}" for fault in faults]


def load_case(folder: Path) -> Case:
    keys: dict[str, Any] = json.loads((folder / "case.json").read_text())
    if "library" in keys:
        keys["args"] += ["-isystem", str(TOOLKITS / keys["library"].replace("=", "-") / "include")]
    return Case(folder, **{key: keys[key] for key in keys if key in Case.__dataclass_fields__})


def failing_cases(folder: Path) -> list[Case]:
    cases = [load_case(path.parent) for path in sorted(folder.glob("*/case.json"))]
    return [case for case in cases if case.kind != "compiles"]
