"""wheel_toolkit.py FOLDER VERSION: installs a toolkit from NVIDIA's wheels into
FOLDER/wheels-VERSION, unless it is there, and prints its root. The VERSION `newest` is the latest
that is published, and comes with tileiras."""

import fcntl
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

NVCC = "nvidia-cuda-nvcc"
OF_ITS_SERIES = ("nvidia-cuda-runtime", "nvidia-nvvm", "nvidia-cuda-crt")
FOR_TILES = ("nvidia-cuda-tileiras", "nvidia-nvjitlink")
# Every test process wants the answer, and all of one run should get the same.
ANSWER_LASTS_SECONDS = 24 * 3600


def pip_install(*words: str) -> str:
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    command += ["--no-deps", "--only-binary", ":all:", *words]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def newest_version(folder: Path) -> str:
    answer = folder / ".newest"
    if not answer.exists() or time.time() - answer.stat().st_mtime > ANSWER_LASTS_SECONDS:
        report = json.loads(pip_install("--dry-run", "--ignore-installed", "--report", "-", NVCC))
        answer.write_text(report["install"][0]["metadata"]["version"])
    return answer.read_text()


def install(target: Path, version: str, has_tiles: bool) -> None:
    """A toolkit appears whole or not at all, so that an interrupted install is done again."""
    series = version.rsplit(".", 1)[0]
    names = OF_ITS_SERIES + (FOR_TILES if has_tiles else ())
    wanted = [f"{NVCC}=={version}", "nvidia-cuda-cccl", *(f"{name}=={series}.*" for name in names)]
    print(f"setup: installing CUDA {version} from NVIDIA's wheels into {target}", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as scratch:
        pip_install("--target", f"{scratch}/new", *wanted)
        if target.exists():
            target.rename(f"{scratch}/old")
        Path(scratch, "new").rename(target)


def main(folder: Path, name: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / ".lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        is_newest = name == "newest"
        version = newest_version(folder) if is_newest else name
        target = folder / f"wheels-{version}"
        root = target / f"nvidia/cu{version.split('.')[0]}"
        if not (root / "bin" / ("tileiras" if is_newest else "nvcc")).exists():
            install(target, version, is_newest)
    print(root)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), sys.argv[2])
