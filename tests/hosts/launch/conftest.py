import json
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest
import tomlkit
from click.testing import CliRunner

from batonpass import Engine
from batonpass.cli import batonpass
from batonpass.runtime.home import config_file


class WorkspaceState:
    """A user with a project, and with no client on the PATH but the fake one."""

    def __init__(self, folder):
        self.folder, self.project = folder, folder / "project"
        self.started = []

    def configure(self, **settings):
        config_file().write_text(tomlkit.dumps(settings))

    def cli(self, *words, input=None):
        return CliRunner().invoke(batonpass, list(map(str, words)), input=input, catch_exceptions=False)

    def spawn(self, *words):
        """The command in a process of its own, so that it can be sent signals."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self.started.append(subprocess.Popen([sys.executable, "-m", "batonpass", *words], text=True, **pipes))
        return self.started[-1]

    def script(self, *turns):
        """Installs batonpass for the fake client, which will play these turns."""
        (self.folder / "script.json").write_text(json.dumps(turns))
        self.cli("install", "claude")

    @property
    def starts(self):
        path = self.folder / "starts.jsonl"
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    def engine(self, project=None, minutes_ahead=0):
        return Engine(project or self.project, clock=lambda: time.time() + 60 * minutes_ahead, trusted=False)

    def states(self):
        with self.engine() as engine:
            return engine.status()["lines"][0]["states"]

    def notices(self):
        with self.engine() as engine:
            return "\n".join(notice["text"] for notice in engine.status()["inbox"])

    def baton(self, line="docs", project=None, delay_minutes=0, minutes_ahead=0):
        """A session registers a baton and ends. Returns the notice."""
        project = project or self.project
        (project / "notes.txt").write_text("draft")
        package = {"line": line, "artifacts": ["notes.txt"], "check": {"command": "cat notes.txt", "expect": "draft"}}
        package |= {"unfinished": ["The rest"], "next": ["Edit notes.txt"], "decisions": [], "do_not_redo": []}
        with self.engine(project, minutes_ahead) as engine:
            session = engine.session(f"first on {line}")
            session.user("Write the notes. Continue automatically in a new session.")
            assert session.act("handoff_write", package | {"rollback": "Delete it"}).allowed
            assert session.act("baton_register", {"line": line, "delay_minutes": delay_minutes}).allowed
            notice = session.stop().to_user
            session.end()
        return notice

    def wait_until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)


@pytest.fixture
def desk(tmp_path, monkeypatch):
    desk = WorkspaceState(tmp_path.resolve())
    (desk.project / "src").mkdir(parents=True)
    program = desk.folder / "bin/claude"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m support.fake_client "$@"\n')
    program.chmod(0o755)
    if sys.platform == "win32":
        program.with_suffix(".cmd").write_text(f'@"{sys.executable}" -m support.fake_client %*\n')
    monkeypatch.chdir(desk.project)
    monkeypatch.setenv("PATH", str(program.parent))
    monkeypatch.setenv("HOME", str(desk.folder))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    for variable in ("CLAUDE_PROJECT_DIR", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(variable, raising=False)
    yield desk
    for process in desk.started:
        with process:
            process.kill()
