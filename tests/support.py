"""Running the real binary and the real compilers."""

import fcntl
import functools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("PTXBISECT_BUILD", ROOT / "build"))
BINARY = BUILD / "ptxbisect"
CORPUS = ROOT / "corpus"
TOOLKITS = Path(os.environ.get("TOOLKITS", Path.home() / ".cache/cuda-toolkits"))
USUAL_VERSION = "13.0.88"
OLDEST_VERSION = "12.0.76"
NEWEST_VERSION = "newest"


def run(*argv, expect=None, env=None, **options):
    """Runs a program. `env` adds to the environment; `expect` is the exit code it must have."""
    result = subprocess.run(
        [str(word) for word in argv],
        capture_output=True,
        text=True,
        errors="replace",
        env={**os.environ, **(env or {})},
        timeout=900,
        check=False,
        **options,
    )
    assert "Sanitizer" not in result.stderr and "runtime error:" not in result.stderr, result.stderr
    assert "-CRITICAL" not in result.stderr, result.stderr
    assert expect in (None, result.returncode), result.stdout + result.stderr
    return result


def ptxbisect(*arguments, expect=0, **options):
    return run(BINARY, *arguments, expect=expect, **options)


def driver(name, *arguments, expect=0, **options):
    """One of the programs in tests/drivers, which reach the engine without a compiler."""
    return run(BUILD / "drivers" / name, *arguments, expect=expect, **options)


@functools.cache
def toolkit(version=USUAL_VERSION):
    """The root of that toolkit: the one in PATH, or else one that is kept in a cache. From 13.3 on,
    and for NEWEST_VERSION, it is made of NVIDIA's wheels; older ones come from conda-forge."""
    installed = shutil.which("nvcc")
    if installed and f"V{version}" in run(installed, "--version").stdout:
        return Path(installed).resolve().parent.parent
    if version == NEWEST_VERSION or [int(part) for part in version.split(".")] >= [13, 3]:
        installer = ROOT / "scripts/lib/wheel_toolkit.py"
        return Path(run(sys.executable, installer, TOOLKITS, version, expect=0).stdout.strip())
    root = TOOLKITS / version
    TOOLKITS.mkdir(parents=True, exist_ok=True)
    with open(TOOLKITS / ".lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (root / "bin/nvcc").exists():
            series = version.rsplit(".", 1)[0]
            packages = [f"cuda-nvcc-impl={version}", f"cuda-version={series}"]
            packages += ["cuda-cudart-dev", "cuda-cccl"]
            run("micromamba", "create", "-yq", "-p", root, "-c", "conda-forge", *packages, expect=0)
    return root


def nvcc(version=USUAL_VERSION):
    return toolkit(version) / "bin/nvcc"


def ptxas(version=USUAL_VERSION):
    return toolkit(version) / "bin/ptxas"


def write(path, text, mode=0o644):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    path.chmod(mode)
    return path


def report_of(folder):
    return json.loads((Path(folder) / "report.json").read_text())


def snapshot(folder):
    """Every file below a folder, with its bytes."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}
