import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from batonpass.runtime import processes
from batonpass.runtime.processes import KILL, ProcessTree, command_for, find_program, split_command

PROMPT = 'Go on with "a & b"\n| 100% %PATH% ^ !x! <done>'
SHIM_START = "@ECHO off\r\nSETLOCAL\r\nSET dp0=%~dp0\r\n"


@pytest.fixture
def on_path(tmp_path, monkeypatch):
    """Puts a program into the one folder on the PATH, under Windows' rules."""

    def put(name, text=""):
        (path := tmp_path / "npm" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        path.chmod(0o755)
        return str(path)

    monkeypatch.setattr(processes, "WINDOWS", True)
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", str(tmp_path / "npm")]))
    return put


def node_shim(script, flags="", interpreter="node"):
    choice = f'IF EXIST "%dp0%\\node.exe" (SET "_prog=%dp0%\\node.exe") ELSE (SET "_prog={interpreter}")\r\n'
    return f'{SHIM_START}{choice}endLocal & title %COMSPEC% & "%_prog%" {flags} "%dp0%\\{script}" %*\r\n'


def test_a_program_in_the_current_folder_is_not_taken(on_path, tmp_path, monkeypatch):
    monkeypatch.chdir(Path(on_path("../clone/git.exe")).parent)
    assert find_program("git") == ""
    with pytest.raises(FileNotFoundError, match="not on the PATH"):
        command_for(["git", "status"])
    assert on_path("git.exe") == find_program("git") == find_program("git.exe")


def test_the_script_that_npm_writes_for_git_bash_is_not_taken(on_path):
    on_path("codex", "#!/bin/sh")
    assert on_path("codex.cmd") == find_program("codex")


@pytest.mark.parametrize("flags", ["", "--no-warnings --expose-gc"])
def test_a_shim_of_npms_is_left_out(on_path, flags):
    on_path("codex.cmd", node_shim(r"node_modules\@openai\codex\bin\codex.js", flags))
    node, script = on_path("node.exe"), on_path("node_modules/@openai/codex/bin/codex.js")
    assert command_for(["codex", "exec", PROMPT]) == [node, *flags.split(), script, "exec", PROMPT]


def test_so_is_one_for_a_compiled_program(on_path):
    on_path("claude.cmd", f'{SHIM_START}"%dp0%\\node_modules\\claude\\claude.exe"   %*\r\n')
    assert command_for(["claude", PROMPT]) == [on_path("node_modules/claude/claude.exe"), PROMPT]


@pytest.mark.parametrize(
    "text", ["@agent.exe %*\r\n", node_shim("a.py", interpreter="python"), "@SET A=1\r\n" + node_shim("a.js")]
)
def test_another_batch_file_gets_only_arguments_that_it_cannot_misread(on_path, text):
    on_path("node.exe")
    batch = on_path("agent.bat", text)
    assert command_for(["agent", "-p", "two words"]) == [batch, "-p", "two words"]
    for argument in ("a\nb", "a&b", "%PATH%", 'a"b', "a|b", "a>b"):
        with pytest.raises(OSError, match="batch file"):
            command_for(["agent", argument])


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows runs batch files")
def test_a_prompt_reaches_the_program_behind_a_shim_whole(tmp_path, monkeypatch):
    shutil.copy(sys.executable, tmp_path / "node.exe")
    (tmp_path / "cli.js").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    (tmp_path / "agent.cmd").write_bytes(node_shim("cli.js").encode())
    if (settings := Path(sys.prefix, "pyvenv.cfg")).exists():
        shutil.copy(settings, tmp_path)
    monkeypatch.setenv("PYTHONHOME", sys.base_prefix)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert json.loads(subprocess.check_output(command_for(["agent", PROMPT]))) == [PROMPT]


def test_a_typed_command_keeps_a_windows_path(monkeypatch):
    monkeypatch.setattr(processes, "WINDOWS", True)
    assert split_command(r'C:\bin\node.exe "my dir\new.js" feed') == [r"C:\bin\node.exe", r"my dir\new.js", "feed"]


def test_a_tree_ends_with_a_child_whose_parent_is_gone():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        child = f"import socket; socket.create_connection({listener.getsockname()}).recv(1)"
        parent = "import subprocess, sys; subprocess.Popen([sys.executable, '-c', sys.argv[1]])"
        with ProcessTree([sys.executable, "-c", parent, child]) as tree, listener.accept()[0] as line:
            assert tree.wait() == 0
            tree.signal_all(KILL)
            line.settimeout(60)
            try:
                assert line.recv(1) == b""
            except ConnectionResetError:  # As Windows closes the socket of a process that was ended.
                return
