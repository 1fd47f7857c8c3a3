"""The pytest plug-in of `make test-windows`: it skips what cannot run under Wine, and says why."""

import os
import subprocess
import sys
import tomllib
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

from support.world import World

SKIPS = tomllib.loads(Path(__file__).with_name("skips.toml").read_text("utf-8"))


def pytest_collection_modifyitems(items):
    for item in items:
        for reason, names in SKIPS.items():
            if any(fnmatchcase(item.nodeid, f"*/{name}*") for name in names):
                item.add_marker(pytest.mark.skip(reason))


def skip_if_a_test_asks(reason):
    """The product and pytest itself meet the lack as it is."""
    frame = sys._getframe(2)
    while frame.f_globals["__name__"] in ("subprocess", "pathlib"):
        frame = frame.f_back
    if not frame.f_globals["__name__"].startswith(("batonpass", "_pytest")):
        pytest.skip(reason)


@pytest.fixture(autouse=True)
def without_git_or_links(monkeypatch):
    real_run, real_symlink = subprocess.run, os.symlink

    def run(command, **options):
        if command[0] == "git":
            skip_if_a_test_asks("it needs git, and there is none for Windows here")
        return real_run(command, **options)

    def symlink(*arguments, **options):
        skip_if_a_test_asks("Wine 8 makes no symbolic links")
        real_symlink(*arguments, **options)

    monkeypatch.setattr(subprocess, "run", run)
    monkeypatch.setattr(os, "symlink", symlink)
    monkeypatch.setattr(World, "_make_repository", lambda world, _: (world.root / ".git").mkdir(exist_ok=True))
