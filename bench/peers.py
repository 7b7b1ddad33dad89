"""C-Vise and Shrinkray on a case, with a test script such as their users write."""

from __future__ import annotations

import contextlib
import re
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from cases import DEFAULT_MEMORY_MB, Case
from measure import count_tokens, polling, run
from results import Row

OURS = "ptxbisect"
LANES = {"cvise-plain": "C-Vise, plain", "cvise-expert": "C-Vise, expert", "shrinkray": "Shrinkray"}
# bench/run installs this Python. -P keeps our modules from hiding Shrinkray's.
SHRINKRAY = ["shrinkray-python", "-P", str(Path(__file__).with_name("offline_shrinkray.py"))]
PLOTTED_POINTS = 40
Version = tuple[float, bytes]


def is_device_failure(case: Case) -> bool:
    return case.stage in ("cicc", "ptxas") and case.input.endswith(".cu")


def can_run(lane: str, case: Case) -> bool:
    """A project's failure lies among its headers, which a plain lane would never touch."""
    if case.packages:
        return lane != "cvise-plain"
    return lane != "cvise-expert" or is_device_failure(case)


def prepare_plain(case: Case, folder: Path) -> tuple[Path, str]:
    """The file to reduce, and the shell command that compiles it."""
    headers = [f"-I{folder}", f"-I{folder}/include"] if case.input.endswith(".cu") else []
    return folder / case.input, shlex.join([str(case.compiler), *headers, *case.args, case.input])


def prepare_device_pass(case: Case, folder: Path) -> tuple[Path, str]:
    """The device pass, preprocessed once, and named .cpp since clang_delta refuses .cu."""
    nvcc = [str(case.compiler), *(arg for arg in case.args if arg != "-c")]
    preprocess = [*nvcc, "-E", "-Xcompiler", "-P", case.input, "-o", "k.cpp"]
    subprocess.run(preprocess, cwd=folder, check=True)
    return folder / "k.cpp", "cp k.cpp k.cup; " + shlex.join([*nvcc, "-cubin", "k.cup"])


def prepare_host_pass(case: Case, folder: Path) -> tuple[Path, str]:
    """The host pass, preprocessed once, for those of nvcc's own commands that the failure needs."""
    dry_run = [str(case.compiler), "--dryrun", "--keep", *case.args, case.input]
    plan = subprocess.check_output(dry_run, cwd=folder, stderr=subprocess.STDOUT, text=True)

    def find(pattern: str) -> str:
        return str(re.findall(pattern, plan, flags=re.M)[0])

    path = "export PATH=" + shlex.quote(find(r"^#\$ PATH=(.*)"))
    preprocess = find(r'^#\$ (.* -E .*) -o ".*\.cpp4\.ii"')
    subprocess.run(f"{path}; {preprocess} -P -o k.cpp", shell=True, cwd=folder, check=True)
    steps = [path, "cp k.cpp " + find(r' -o (".*\.cpp4\.ii")'), find(r"^#\$ (cudafe\+\+ .*)")]
    if case.stage == "host":
        # The stub comes from cicc. An empty one saves the whole device side.
        steps.append("touch " + find(r'^#\$ cudafe.* --stub_file_name (".*?")'))
        steps.append(find(r"^#\$ (.* -c -x c\+\+ .*)") + " -fsyntax-only")
    return folder / "k.cpp", " && ".join(steps)


def prepare(lane: str, case: Case, folder: Path) -> tuple[Path, str]:
    if lane != "cvise-expert" and not case.packages:
        return prepare_plain(case, folder)
    return (prepare_device_pass if is_device_failure(case) else prepare_host_pass)(case, folder)


def write_test(case: Case, folder: Path, command: str) -> Path:
    test = folder / "test.sh"
    test.write_text(
        f"#!/bin/sh\necho >> {shlex.quote(str(folder / 'calls'))}\n"
        f"ulimit -c 0\nulimit -t 120\nulimit -v {(case.memory_mb or DEFAULT_MEMORY_MB) << 10}\n"
        f"( {command}; true ) 2>&1 | grep -qP {shlex.quote(case.match)}\n"
    )
    test.chmod(0o755)
    return test


def peer_command(lane: str, test: Path, subject: Path, jobs: int) -> list[str]:
    if lane == "shrinkray":
        options = ["--ui=basic", "--no-history", "--input-type=basename", f"--parallelism={jobs}"]
        options += ["--no-llm", "--assume-deterministic", "--formatter=none"]
        return [*SHRINKRAY, *options, str(test), subject.name]
    return ["cvise", "-n", str(jobs), "--skip-key-off", str(test), subject.name]


@contextlib.contextmanager
def watched(path: Path) -> Iterator[list[Version]]:
    """Each content that the file has, and since when. Tokens are counted after the run."""
    versions = [(0.0, path.read_bytes())]
    seen = path.stat().st_mtime_ns

    def look(seconds: float) -> None:
        nonlocal seen
        with contextlib.suppress(FileNotFoundError):
            changed = path.stat().st_mtime_ns
            if changed != seen and (content := path.read_bytes()):
                versions.append((seconds, content))
                seen = changed

    with polling(look):
        yield versions


def size_history(versions: list[Version]) -> list[tuple[float, int]]:
    """Some of the versions, ending with the earliest from which the size stayed as it ended."""

    def tokens(version: Version) -> int:
        return count_tokens(version[1].decode(errors="replace"))

    last, final = len(versions) - 1, tokens(versions[-1])
    while last > 0 and tokens(versions[last - 1]) <= final:
        last -= 1
    earlier = versions[: last : last // PLOTTED_POINTS + 1]
    return [*((round(v[0], 2), tokens(v)) for v in earlier), (round(versions[last][0], 2), final)]


def reduce(lane: str, case: Case, jobs: int, cap_seconds: float) -> Row:
    with tempfile.TemporaryDirectory() as scratch:
        folder = case.copy_to(scratch)
        subject, command = prepare(lane, case, folder)
        test = write_test(case, folder, command)
        (folder / "calls").touch()
        with watched(subject) as versions:
            result = run(peer_command(lane, test, subject, jobs), folder, cap_seconds)
        if result.status:
            return {"faults": [result.ending()]}
        tests = (folder / "calls").stat().st_size
        if result.status is None:
            # A peer that is interrupted while it writes can leave the file empty.
            versions = [version for version in versions if version[0] <= cap_seconds]
            subject.write_bytes(versions[-1][1])
        # Checking what is still the input would cost a compile and show nothing.
        is_untouched = result.status is None and subject.read_bytes() == versions[0][1]
        still_fails = is_untouched or run([test], folder).status == 0
        history = size_history([*versions, (result.seconds, subject.read_bytes())])
        return {
            "seconds": round(result.seconds, 2),
            "cpu_seconds": round(result.cpu_seconds, 2),
            "compiles": tests,
            "tokens": history[-1][1],
            "peak_mb": result.peak_mb,
            "stopped": result.status is None,
            "history": history,
            "faults": [] if still_fails else ["does not fail any more"],
        }
