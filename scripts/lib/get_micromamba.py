"""get_micromamba.py PREFIX: installs micromamba from conda-forge, where no conda tool exists."""

import asyncio
import os
import sys

import rattler  # type: ignore[import-not-found, unused-ignore]


async def install(prefix: str) -> None:
    machine = rattler.VirtualPackage.detect()
    wanted = ["micromamba", "ca-certificates"]
    packages = await rattler.solve(["conda-forge"], wanted, virtual_packages=machine)
    await rattler.install(packages, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(sys.argv[1]))
    # The library's threads can crash the interpreter while it shuts down.
    os._exit(0)
