"""Ways to make a machine sick for one command."""

import os
import shutil

import pytest
from support import BINARY, run, toolkit, write

KERNEL = "__global__ void scale(float *p) { p[threadIdx.x] *= 2; }\n"
PTX = ".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry k() { ret; }\n"


def toolkit_to_break(folder, version="12.6.85"):
    """A toolkit made of links to a real one, whose files a test may remove or replace."""
    shutil.copytree(toolkit(version), folder, symlinks=True, copy_function=os.symlink)
    return folder


def script(path, body):
    path.unlink(missing_ok=True)
    return write(path, f"#!/bin/sh\n{body}\n", 0o755)


def too_new_gcc(folder):
    return script(folder / "g++", 'exec g++ -U__GNUC__ -D__GNUC__=99 "$@"')


def under_limit(limit, *arguments, expect):
    """Runs ptxbisect after `ulimit LIMIT`."""
    if "-v" in limit and b"__asan_init" in BINARY.read_bytes():
        pytest.skip("AddressSanitizer cannot start under a limit on address space")
    # Looking for leaks would by itself use up a limit on CPU time.
    env = {"ASAN_OPTIONS": "detect_leaks=0"}
    command = ["bash", "-c", f'ulimit {limit} && exec "$@"', "-", BINARY, *arguments]
    return run(*command, expect=expect, env=env)


def with_small_disk(options, *arguments, expect):
    """Runs ptxbisect with TMPDIR on a tmpfs that is mounted with these options."""
    private = ["unshare", "--map-root-user", "--mount"]
    mount = f'mount -t tmpfs -o {options} tmpfs "$TMPDIR"'
    if run(*private, "sh", "-c", mount).returncode != 0:
        pytest.skip("this user may not mount a tmpfs")
    return run(
        *private, "sh", "-c", f'{mount} && exec "$@"', "-", BINARY, *arguments, expect=expect
    )
