"""The sources of real projects, unpacked from a wheel or a source archive. None of them is run."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import urlopen, urlretrieve


def fetch_wheel(name: str, version: str, folder: Path) -> Path:
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]
    subprocess.run([*pip, "--dest", str(folder), f"{name}=={version}"], check=True)
    return next(folder.glob("*.whl")).rename(folder / "package.zip")


def fetch_sdist(name: str, version: str, folder: Path) -> Path:
    """From the index's own page, since `pip download` would run the project's build scripts."""
    from pip._internal.models.index import PyPI

    page = f"{os.environ.get('PIP_INDEX_URL', PyPI.simple_url).rstrip('/')}/{name}/"
    with urlopen(page) as response:
        link = re.search(rf'href="([^"]*-{re.escape(version)}\.tar\.gz)', response.read().decode())
    if not link:
        sys.exit(f"the package index has no source archive of {name} {version}")
    return Path(urlretrieve(urljoin(page, link[1]), folder / "package.tar.gz")[0])


FETCHERS = {"pypi_wheel": fetch_wheel, "pypi_sdist": fetch_sdist}


def unpacked(package: dict[str, str], cache: Path) -> Path:
    """The folder of a package, such as {"pypi_sdist": "cupy==13.6.0"}: whole or not there."""
    ((kind, requirement),) = package.items()
    name, version = requirement.split("==")
    folder = cache / f"{name}-{version}"
    if not folder.exists():
        print(f"setup: unpacking {requirement} into {folder}", file=sys.stderr)
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            whole = Path(scratch) / "unpacked"
            shutil.unpack_archive(FETCHERS[kind](name, version, Path(scratch)), whole)
            whole.rename(folder)
    return folder
