"""Runs a command and says what it cost, counting every process that it started."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import os
import re
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from resource import struct_rusage
from typing import IO, TypeVar

PR_SET_CHILD_SUBREAPER = 36
HOUR = 3600
GRACE_SECONDS = 5
POLL_SECONDS = 0.1
Timed = TypeVar("Timed")


@dataclass
class Run:
    status: int | None  # None: stopped at the time limit
    log: str
    seconds: float
    cpu_seconds: float
    own_seconds: float  # of CPU, in the command's own process
    peak_mb: int  # of the largest single process
    growth: list[tuple[float, int]]  # how many bytes the log had, and since when

    def ending(self) -> str:
        if self.status is None:
            return f"still running after {self.seconds:.0f} s"
        return f"exit {self.status}: {' '.join(self.log.split())[-160:]}"

    def timed_lines(self) -> Iterator[tuple[float, str]]:
        """Each line of the log, with the time by which it had been printed."""
        end = 0
        for line in self.log.splitlines(keepends=True):
            end += len(line.encode())
            yield next((since for since, size in self.growth if size >= end), self.seconds), line


def count_tokens(text: str) -> int:
    """Words and punctuation marks outside comments; those inside strings count too."""
    strings_and_comments = r'("(?:\\.|[^"\\\n])*")|//[^\n]*|/\*.*?\*/'
    code = re.sub(strings_and_comments, lambda match: match[1] or " ", text, flags=re.S)
    return len(re.findall(r"\w+|[^\w\s]", code))


def signal_group(leader: int, number: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader, number)


def reap_orphans() -> list[struct_rusage]:
    """Waits for what a command left behind: it belongs to this measurement, not to the next."""
    usages = []
    deadline = time.monotonic() + 6 * GRACE_SECONDS
    with contextlib.suppress(ChildProcessError):
        while time.monotonic() < deadline:
            pid, _, usage = os.wait4(-1, os.WNOHANG)
            if pid:
                usages.append(usage)
            else:
                time.sleep(0.02)
    return usages


def own_cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def wait(child: subprocess.Popen[bytes], limit: float) -> tuple[struct_rusage, float]:
    timers = [
        threading.Timer(limit, signal_group, (child.pid, signal.SIGINT)),
        threading.Timer(limit + GRACE_SECONDS, signal_group, (child.pid, signal.SIGKILL)),
    ]
    for timer in timers:
        timer.start()
    try:
        os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        own_seconds = own_cpu_seconds(child.pid)
        _, status, usage = os.wait4(child.pid, 0)
    except KeyboardInterrupt:
        signal_group(child.pid, signal.SIGINT)
        raise
    finally:
        for timer in timers:
            timer.cancel()
    child.returncode = os.waitstatus_to_exitcode(status)
    return usage, own_seconds


@contextlib.contextmanager
def polling(look: Callable[[float], None]) -> Iterator[None]:
    """Calls `look` again and again in the background, with the seconds since the block began."""
    start, done = time.monotonic(), threading.Event()

    def poll() -> None:
        while not done.wait(POLL_SECONDS):
            look(time.monotonic() - start)

    poller = threading.Thread(target=poll)
    poller.start()
    try:
        yield
    finally:
        done.set()
        poller.join()


def note_growth(log: IO[bytes], growth: list[tuple[float, int]], seconds: float) -> None:
    size = os.fstat(log.fileno()).st_size
    if size > growth[-1][1]:
        growth.append((seconds, size))


def run(argv: Sequence[str | Path], folder: Path, limit: float = HOUR) -> Run:
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as log:
        start = time.monotonic()
        child = subprocess.Popen(
            argv,
            cwd=folder,
            env={**os.environ, "TMPDIR": scratch, "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        growth = [(0.0, 0)]
        with polling(functools.partial(note_growth, log, growth)):
            usage, own_seconds = wait(child, limit)
            seconds = time.monotonic() - start
        if seconds >= limit:
            signal_group(child.pid, signal.SIGKILL)
        usages = [usage, *reap_orphans()]
        log.seek(0)
        return Run(
            status=child.returncode if seconds < limit else None,
            log=log.read().decode(errors="replace"),
            seconds=min(seconds, limit),
            cpu_seconds=sum(usage.ru_utime + usage.ru_stime for usage in usages),
            own_seconds=own_seconds,
            peak_mb=max(usage.ru_maxrss for usage in usages) // 1024,
            growth=growth,
        )


def median_run(runs: list[Timed], seconds: Callable[[Timed], float]) -> Timed:
    """A whole run, so that its other figures belong with its time."""
    return sorted(runs, key=seconds)[len(runs) // 2]
