"""Fixtures that every test may use. The helpers that they rest on are in support.py."""

import pytest


@pytest.fixture(autouse=True)
def private_folders(tmp_path, tmp_path_factory, monkeypatch):
    """Each test works in an empty folder, with its own TMPDIR and no flags from outside."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path_factory.mktemp("tmp")))
    for name in ("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"):
        monkeypatch.delenv(name, raising=False)
