"""The Windows spelling of a hook's program, in each shell that is here. `make test-windows` brings all three."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from batonpass.hosts.setup.commands import windows_program

FOLDERS = ["plain", "Jo Doe", "O'Neil & Co (x86)", "张三 [1]; a,b=c #1", "a$b `c"]
SHELLS = {"bash": ["bash", "-c"], "pwsh": ["pwsh", "-NoProfile", "-NonInteractive", "-Command"]}


def test_a_plain_path_has_no_quotes():
    assert windows_program(r"C:\Users\张三\.venv\Scripts\python.exe") == "C:/Users/张三/.venv/Scripts/python.exe"
    assert windows_program(r"C:\Program Files\python.exe") == 'C:/"Program Files/python.exe"'


@pytest.mark.skipif(sys.platform == "win32", reason="the program is a shell script")
@pytest.mark.parametrize("shell", SHELLS)
def test_bash_and_powershell_run_it(shell, tmp_path):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not on the PATH")
    for name in FOLDERS:
        (program := tmp_path / name / "python").parent.mkdir()
        program.write_text('#!/bin/sh\necho "$1 $(cat)"\n')
        program.chmod(0o755)
        command = [*SHELLS[shell], f"{windows_program(str(program))} claude"]
        assert subprocess.check_output(command, input="the hook", text=True) == "claude the hook\n"


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has cmd")
@pytest.mark.parametrize("name", FOLDERS[:-1])
def test_cmd_runs_it(name, tmp_path):
    (folder := tmp_path / name).mkdir()
    program = shutil.copy(Path(os.environ["SYSTEMROOT"], "system32/hostname.exe"), folder)
    expected = subprocess.check_output("hostname")
    assert subprocess.check_output(windows_program(program), shell=True) == expected
