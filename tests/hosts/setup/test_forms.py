"""Installing for all projects, for a team and as a plugin, and what is left afterwards."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from batonpass import InputError
from batonpass.analysis.paths import is_hook_settings
from batonpass.hosts import NAMES, host_named
from batonpass.hosts.launch import launchers
from batonpass.hosts.setup import edits, files, plugins
from batonpass.hosts.setup.commands import MISSING, PROGRAM
from batonpass.hosts.setup.entries import Hooks
from batonpass.hosts.setup.installation import forms_for
from batonpass.runtime.home import UserConfig, state_folder

ROOT = Path(__file__).parents[3]
FORMS = [
    (name, form)
    for name in NAMES
    for form in ("project", "user", "team")
    if host_named(name).installation(form).entries
]
WITH_PLUGIN = [name for name in NAMES if host_named(name).installation("plugin").plugin]


def flag(form):
    return [] if form == "project" else [f"--{form}"]


def git(*words):
    command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *words]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def tree(*folders):
    return {path: path.is_file() and path.read_bytes() for folder in folders for path in folder.rglob("*")}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, apart_from_this_machine):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    (folder := tmp_path / "home").mkdir(exist_ok=True)
    return folder


@pytest.mark.parametrize(("name", "form"), FORMS)
def test_each_form_is_found_ends_with_what_to_type_and_leaves_nothing(cli, project, home, name, form):
    git("init")
    host, before = host_named(name), tree(project, home)
    output = cli("install", name, *flag(form)).output
    assert output.splitlines()[-1].split()[0] == host.installation(form).first_words.split()[0]
    assert forms_for(host, project) == [form] and launchers.choose("", UserConfig(), str(project)).name == name
    assert is_hook_settings(host.installation(form).entries[0].path(project).as_posix())
    assert "Already" in cli("install", name, *flag(form)).output
    cli("uninstall", *flag(form))
    assert tree(project, home) == before and not any((state_folder() / "hosts/installs").iterdir())


def test_uninstall_keeps_an_empty_folder_and_keeps_documents_out_of_git(cli, project):
    git("init")
    (project / ".claude").mkdir()
    cli("install", "claude")
    local = project / ".claude/settings.local.json"
    local.write_text(json.dumps(files.load(local) | {"enabledMcpjsonServers": ["batonpass"]}))  # As the client does.
    (project / ".batonpass").mkdir()
    (project / ".batonpass/notes.md").write_text("Kept")
    cli("uninstall")
    assert list((project / ".claude").iterdir()) == [] and git("status", "--porcelain") == ""
    assert not any((state_folder() / "hosts/installs").iterdir())


def test_a_command_of_the_users_own_stays(cli, project):
    (theirs := project / ".claude/skills/marathon/SKILL.md").parent.mkdir(parents=True)
    theirs.write_text("Run 42 km.")
    assert "is your own" in cli("install", "claude").output
    cli("uninstall")
    assert theirs.read_text() == "Run 42 km."


@pytest.mark.parametrize("name", [name for name, form in FORMS if form == "team"])
def test_the_teams_form_replaces_ones_own_and_is_kept(cli, project, tmp_path, name):
    git("init")
    cli("install", name)
    cli("install", name, "--team")
    (fresh := tmp_path / "fresh").mkdir()
    cli("install", name, "--team", "--workspace", str(fresh))
    git("add", "-A")
    committed = {file: (project / file).read_text() for file in git("ls-files").split()}
    wanted = {path.relative_to(fresh).as_posix() for path, content in tree(fresh).items() if content}
    assert committed.keys() == wanted and git("status", "--porcelain", "--ignored").count("!!") == 0
    assert not any(place in text for text in committed.values() for place in (sys.prefix, str(ROOT), str(tmp_path)))
    assert "team's form" in cli("install", name).output and git("diff") == ""


def test_it_says_when_git_ignores_the_teams_files(cli, project):
    git("init")
    (project / ".gitignore").write_text(".claude/\n")
    assert "Git ignores .claude/settings.json" in cli("install", "claude", "--team").output


def test_without_the_program_on_the_path_install_doctor_and_run_say_so(cli, project, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(shutil.which("git")).parent))
    assert "not on the PATH" in cli("install", "claude", "--team").output
    assert (report := cli("doctor")).exit_code == 1 and "runs unguarded" in report.output
    with pytest.raises(InputError, match=PROGRAM):
        launchers.choose("", UserConfig(), str(project)).check(str(project))


@pytest.mark.skipif(sys.platform == "win32", reason="its stand-in is a shell script")
@pytest.mark.parametrize("shell", ["sh", "bash", "zsh", "pwsh"])
@pytest.mark.parametrize("name", ["claude", "codex", "gemini"])
def test_a_portable_hook_passes_without_batonpass_and_hands_over_to_it(tmp_path, name, shell):
    if not (program := shutil.which(shell)) or (name, shell) == ("claude", "pwsh"):
        pytest.skip(f"{shell} is not installed, or not the client's")
    hooks = host_named(name).installation("team").hooks

    def run(event):
        command = hooks[event].get("commandWindows" if shell == "pwsh" else "", hooks[event]["command"])
        env = {"PATH": f"{tmp_path}:{os.defpath}", "HOME": str(tmp_path), "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
        env |= {key: value for key, value in os.environ.items() if key == "DOTNET_ROOT"}
        done = subprocess.run([program, "-c", command], input="{}\n", capture_output=True, text=True, env=env)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.strip()

    assert json.loads(run("SessionStart")) == {"systemMessage": MISSING} and run("SessionEnd") == ""
    (tmp_path / PROGRAM).write_text('#!/bin/sh\nread given; echo "$@" "$given"')
    (tmp_path / PROGRAM).chmod(0o755)
    assert run("SessionStart") == f"{name} team {{}}"


def test_the_repository_holds_the_plugins_as_they_are_generated():
    """If not, run `make docs`."""
    wanted = plugins.all_contents()
    assert {name: (ROOT / name).read_text(encoding="utf-8") for name in wanted} == wanted
    assert {path for path in (ROOT / "plugins").rglob("*") if path.is_file()} <= {ROOT / name for name in wanted}


@pytest.mark.parametrize("name", WITH_PLUGIN)
def test_a_plugin_has_the_hooks_of_install_and_goes_without_a_trace(cli, name):
    host, market = host_named(name), plugins.market_folder()
    (stale := market / "plugins" / name / "old.md").parent.mkdir(parents=True)
    stale.write_text("From an earlier release")
    assert str(market) in cli("install", name, "--plugin").output and not stale.exists()
    hooks = edits.our_hooks(files.load(market / "plugins" / name / "hooks/hooks.json"))
    assert {route[1] for route in hooks} == set(host.installation().hooks)
    cli("uninstall", "--plugin")
    assert not market.exists()


@pytest.mark.parametrize(
    ("name", "file", "content", "enabled"),
    [
        ("claude", ".claude/settings.json", '{"enabledPlugins": {"batonpass@ours": true}}', True),
        ("claude", ".claude/settings.json", '{"enabledPlugins": {"batonpass@ours": false, "a@b": true}}', False),
        ("codex", ".codex/config.toml", '[plugins."batonpass@batonpass"]\nenabled = true', True),
        ("codex", ".codex/config.toml", '[plugins."batonpass@batonpass"]\nenabled = false', False),
        ("gemini", ".gemini/extensions/extension-enablement.json", '{"batonpass": {"overrides": ["!/b/*"]}}', True),
        ("gemini", ".gemini/extensions/extension-enablement.json", '{"batonpass": {"overrides": ["!/*"]}}', False),
    ],
)
def test_a_plugin_counts_while_it_is_switched_on(cli, project, home, name, file, content, enabled):
    (home / f".{name}/extensions/batonpass").mkdir(parents=True)
    (home / file).write_text(content)
    assert forms_for(host_named(name), project) == (["plugin"] if enabled else [])
    assert ("still has batonpass by the plugin" in cli("uninstall", name).output) == enabled


def test_for_all_projects_the_home_folder_is_no_project_and_a_subfolder_is_guarded(cli, project, home):
    cli("install", "gemini", "--user")
    assert forms_for(host_named("gemini"), home) == ["user"]
    assert "unguarded" not in cli("install", "gemini").output
    report = cli("doctor", "--workspace", str(project / "src")).output
    assert "unguarded" not in report and "for all your projects" in report
    assert "uninstall gemini --user" in cli("uninstall").output


def test_two_forms_at_once_are_refused(cli, project):
    assert cli("install", "claude", "--user", "--team").exit_code == 2 and not (project / ".claude").exists()


def test_flat_hooks_share_their_file():
    entry = Hooks("a.json", {"Stop": {"command": "batonpass-hook claude team"}}, flat=True)
    theirs = '{"version": 1, "hooks": {"Stop": [{"command": "mine"}]}}'
    assert json.loads(entry.added(theirs))["hooks"]["Stop"] == [{"command": "mine"}, entry.hooks["Stop"]]
    assert entry.removed(entry.added(theirs), ()) == theirs and entry.removed(entry.added("{}"), ()) == "{}"


SHARING = [
    name for name in NAMES if any(entry.file == ".mcp.json" for entry in host_named(name).installation().entries)
]


@pytest.mark.parametrize("first", SHARING)
def test_clients_that_share_a_file_leave_one_by_one(cli, project, first):
    git("init")
    before = tree(project)
    for name in SHARING:
        cli("install", name)
    cli("uninstall", first)
    others = [name for name in SHARING if name != first]
    assert all("Already" in cli("install", name).output for name in others) and git("status", "--porcelain") == ""
    for name in others:
        cli("uninstall", name)
    assert tree(project) == before


@pytest.mark.parametrize("team_first", [True, False])
def test_clients_that_share_a_file_have_the_teams_form_together(cli, project, team_first):
    steps = [(SHARING[0], "--team"), *((name,) for name in SHARING[1:])]
    for words in steps if team_first else steps[::-1]:
        cli("install", *words)
    assert all(forms_for(host_named(name), project) == ["team"] for name in SHARING)
    assert not any(sys.prefix.encode() in content for content in tree(project).values() if content)


@pytest.mark.skipif(sys.platform == "win32", reason="there the entry has the path")
@pytest.mark.parametrize("name", SHARING)
def test_a_tracked_file_of_servers_gets_no_path_and_its_entry_finds_python(cli, project, tmp_path, monkeypatch, name):
    (python := tmp_path / "my $python").write_text('#!/bin/sh\npwd; printf "%s\\n" "$*"')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    (project / ".mcp.json").write_text('{"mcpServers": {}}')
    git("init")
    git("add", "-A")
    git("commit", "-m", "Begin")
    assert "Do not commit" not in cli("install", name).output
    git("add", "-A")
    assert git("diff", "--cached", "--name-only") == ".mcp.json\n" and str(tmp_path) not in git("diff", "--cached")

    def start(folder, variables):
        entry = files.load(project / ".mcp.json")["mcpServers"]["batonpass"]
        env = {"PATH": os.defpath} | variables
        return subprocess.run([entry["command"], *entry["args"]], cwd=folder, env=env, capture_output=True, text=True)

    variables = files.peek(project / ".claude/settings.local.json").get("env", {})
    for folder in (project, project / "src"):
        assert start(folder, variables).stdout == f"{folder}\n-E -P -m batonpass.hosts.mcp claude\n"
    assert start(tmp_path, {}).returncode


@pytest.mark.parametrize("name", ["claude", "codebuddy", "codex", "gemini"])
def test_commands_for_a_project_that_are_run_at_home_leave_the_users_form_whole(cli, home, name):
    cli("install", name, "--user")
    before = tree(home)
    for flags in ([], ["--team"]):
        refused = cli("install", name, *flags, "--workspace", str(home))
        assert refused.exit_code and f"install {name} --user" in refused.output
    assert f"uninstall {name} --user" in cli("uninstall", "--workspace", str(home)).output
    assert tree(home) == before


@pytest.mark.parametrize("file", ["mcp.json", ".github/mcp.json", ".gemini/settings.json"])
def test_a_broken_file_that_has_nothing_of_ours_does_not_stop_uninstall(cli, project, file):
    (theirs := project / file).parent.mkdir(exist_ok=True)
    theirs.write_text('{"servers": {},}')
    before = tree(project)
    cli("install", "claude")
    assert cli("uninstall").exit_code == 0 and tree(project) == before


@pytest.mark.parametrize(("name", "file"), [("copilot", ".github/mcp.json"), ("codebuddy", "mcp.json")])
def test_it_says_when_a_new_file_of_servers_hides_the_users_own(cli, project, name, file):
    (theirs := project / file).parent.mkdir(exist_ok=True)
    theirs.write_text(servers := '{"mcpServers": {"mine": {"command": "x"}}}')
    assert "does not read" not in cli("install", name).output
    assert f"does not read {theirs}" in cli("install", "claude").output
    (project / ".mcp.json").write_text(servers)
    assert "does not read" not in cli("install", "claude").output
