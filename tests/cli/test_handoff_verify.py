import json
import shlex
import sys

import pytest

from batonpass.cli import documents
from batonpass.hosts.setup.commands import windows_program

PYTHON = (windows_program if sys.platform == "win32" else shlex.quote)(sys.executable)
LEAVES_A_MARK = {"command": f"{PYTHON} mark.py", "expect": "marked"}


def frozen(project, **changes):
    project.put("mark.py", "open('ran', 'w').close(); print('marked')")
    agent = project.agent()
    agent.user("Make the importer handle every record")
    written = agent.package(**changes)
    assert written.allowed, written
    return project.root / written.result["path"]


def test_a_sound_package_is_verified_by_line_by_file_or_as_the_only_one(cli, project):
    path = frozen(project)
    for target in (["importer"], [path], []):
        text = cli("handoff", "verify", *target).stdout
        assert "wc -l src/app.py" in text and "as frozen" in text and text.endswith("Verified.\n")


def test_a_package_from_elsewhere_has_no_md5_to_compare(cli, project, monkeypatch, tmp_path):
    path = frozen(project)
    monkeypatch.setenv("BATONPASS_HOME", str(tmp_path / "another"))
    report = json.loads(cli("handoff", "verify", path, "--format", "json").stdout)
    assert report["verified"] and [finding["passed"] for finding in report["findings"]] == [None, True, True]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("print('unmarked')", "did not print"),
        ("print('marked'); exit(3)", "exit status 3"),
        ("while 1: 0", "after 1 s"),
    ],
)
def test_a_check_must_succeed_in_time_with_the_expected_words(cli, project, script, cause):
    frozen(project, check=LEAVES_A_MARK)
    project.put("mark.py", script)
    if cause == "after 1 s":
        project.put("batonpass.toml", "[handoff]\ncheck_seconds = 1")
    assert cause in cli("handoff", "verify", status=1).stdout


def test_a_missing_artifact_is_named(cli, project):
    frozen(project, artifacts=["src/app.py", "src/util.py"])
    (project.root / "src/util.py").unlink()
    assert f"missing: {project.root.as_posix()}/src/util.py" in cli("handoff", "verify", status=1).stdout


def test_the_check_of_a_changed_package_runs_only_on_a_yes(cli, project):
    path = frozen(project, check=LEAVES_A_MARK)
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert "only the line ends differ" in cli("handoff", "verify", status=1).stdout and not project.has("ran")
    cli("handoff", "verify", "--yes", status=1)
    assert project.has("ran")


def test_a_check_that_writes_never_runs(cli, project):
    path = frozen(project)
    path.write_bytes(path.read_bytes().replace(b"wc -l src/app.py", b"touch ran"))
    assert "not run" in cli("handoff", "verify", "--yes", status=1).stdout and not project.has("ran")


@pytest.mark.parametrize(("answer", "runs"), [("n\n", False), ("y\n", True)])
def test_on_a_terminal_it_asks_first(cli, project, monkeypatch, answer, runs):
    frozen(project, check=LEAVES_A_MARK)
    monkeypatch.setattr(documents, "_at_a_terminal", lambda: True)
    assert "Run the check?" in cli("handoff", "verify", input=answer, status=0 if runs else 1).stderr
    assert project.has("ran") == runs


def test_an_unclear_target_is_named(cli, project):
    assert "no line has a package" in cli("handoff", "verify", status=2).stderr
    frozen(project), frozen(project, line="exporter")
    assert "exporter; importer" in cli("handoff", "verify", status=2).stderr
    assert 'did you mean "importer"' in cli("handoff", "verify", "imporer", status=2).stderr
    assert "no heading" in cli("handoff", "verify", "app.py", status=2).stderr
