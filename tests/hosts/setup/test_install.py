import json
import subprocess
import sys
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from batonpass.hosts import NAMES, host_named
from batonpass.hosts.setup import doctor, edits, files, jsontext
from batonpass.hosts.setup.commands import command_hook, mcp_hook
from batonpass.hosts.setup.entries import Hooks

THEIRS = {
    "env": {"问候": "你好 // no comment"},
    "permissions": {"allow": ["Bash(ls)"]},
    "hooks": {"SessionStart": [{"matcher": "startup", "hooks": [{"type": "command", "command": "./greet"}]}]},
    "mcpServers": {"other": {"command": "other"}},
}
PRETTY = json.dumps(THEIRS, indent=4, ensure_ascii=False) + "\n"
SAVED = {
    "pretty": PRETTY.encode(),
    "one line": json.dumps(THEIRS).encode(),
    "tabs": json.dumps(THEIRS, indent="\t").encode(),
    "notepad": PRETTY.replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell": PRETTY.encode("utf-16"),
    "big-endian": f"\ufeff{PRETTY}".encode("utf-16-be"),
    "comments": b'// Mine\n{\n  /* "hooks": 1, */\n  "hooks": {\n    // None yet\n  },\n  "theme": 1 // Why\n}\n',
    "empty object": b"{}",
    "empty members": b'{"hooks": {"SessionStart": []}, "mcpServers": {}, "permissions": {"allow": []}}',
}


def tree(project):
    return {path: path.is_file() and path.read_bytes() for path in project.rglob("*")}


def save(project, name, content):
    path = project / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


@pytest.mark.parametrize("name", NAMES)
def test_an_empty_project_is_left_as_it_was(cli, project, name):
    before = tree(project)
    assert "+" in cli("install", name, "--dry-run").output and tree(project) == before
    assert host_named(name).installation().still_to_do.en in cli("install", name).output
    installed = tree(project)
    assert "-" in cli("uninstall", "--dry-run").output and tree(project) == installed != before
    cli("uninstall")
    assert tree(project) == before


@pytest.mark.parametrize(
    "name", [name for name in NAMES if isinstance(host_named(name).installation().entries[0], Hooks)]
)
@pytest.mark.parametrize("style", SAVED)
def test_theirs_survive_ours_appear_once_and_uninstall_restores(cli, project, name, style):
    installation = host_named(name).installation()
    path = save(project, installation.hooks_file, SAVED[style])
    theirs, before = files.peek(path), tree(project)
    cli("install", name)
    once = tree(project)
    assert "Already" in cli("install", name).output and tree(project) == once
    settings = files.peek(path)
    assert edits.has_hooks(settings, installation.hooks)
    ours = {"BATONPASS_PYTHON": sys.executable} if name == "claude" and sys.platform != "win32" else {}
    assert settings.get("env", {}) == theirs.get("env", {}) | ours
    assert settings["hooks"]["SessionStart"][:-1] == theirs.get("hooks", {}).get("SessionStart", [])
    cli("uninstall", name)
    assert tree(project) == before


@pytest.mark.parametrize(
    "config",
    [
        b'model = "x" # Mine',
        b"mcp_optional_startup_grace_ms = 5\n",
        b'[mcp_servers.other]\r\ncommand = "x"\r\n\r\n[tui]\r\n',
        b"mcp_servers = {a = {b = 1}}\n",
    ],
)
def test_codex_config_keeps_its_text(cli, project, config):
    path = save(project, ".codex/config.toml", config)
    cli("install", "codex")
    assert files.peek(path)["mcp_servers"]["batonpass"]["command"] == sys.executable
    cli("uninstall", "codex")
    assert tomllib.loads(path.read_text()) == tomllib.loads(config.decode())
    assert path.read_bytes().replace(b" ", b"") == config.replace(b" ", b"")


def test_what_the_user_added_later_stays(cli, project):
    cli("install", "gemini")
    path = project / ".gemini/settings.json"
    settings, mine = files.peek(path), {"type": "command", "command": "./mine"}
    settings["hooks"]["BeforeTool"][0]["hooks"].append(mine)
    path.write_text(json.dumps(settings))
    cli("uninstall", "gemini")
    assert files.peek(path) == {"hooks": {"BeforeTool": [{"hooks": [mine]}]}}


@pytest.mark.parametrize("name", NAMES)
def test_a_moved_installation_replaces_its_old_entries(cli, project, name, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(sys, "executable", "/old place/python")
        cli("install", name)
    cli("install", name)
    assert host_named(name).installation().hooks_in(project) and "Already" in cli("install", name).output
    assert not any(b"old place" in content for content in tree(project).values() if content)


def git(*words):
    command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *words]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize("name", NAMES)
def test_nothing_that_install_makes_reaches_git(cli, project, name):
    git("init")
    cli("install", name)
    assert git("status", "--porcelain") == ""
    cli("uninstall")
    save(project, file := host_named(name).installation().hooks_file, b"{}")
    assert str(file) in git("status", "--porcelain", "--untracked-files=all")


@pytest.mark.skipif(sys.platform == "win32", reason="the server's entry has a path there")
def test_claudes_committed_files_get_no_path_of_this_machine(cli, project):
    git("init")
    for file in (".mcp.json", ".claude/settings.json"):
        save(project, file, SAVED["pretty"])
    git("add", "-A")
    git("commit", "-m", "Share the settings")
    assert "Git tracks" not in cli("install", "claude").output
    assert git("diff", "--name-only").split() == [".mcp.json"] and sys.prefix not in git("diff")


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_entries_in_claudes_shared_settings_are_taken_out(cli, project, command):
    text = edits.with_hooks(PRETTY, {"PreToolUse": command_hook("claude"), "PostToolUse": mcp_hook("cwd")})
    shared = save(
        project, ".claude/settings.json", edits.with_item(text, ("permissions", "allow"), "mcp__batonpass").encode()
    )
    report = cli("doctor")
    assert report.exit_code == 1 and "worktree" in report.output and "batonpass install claude" in report.output
    cli(command, "claude")
    assert shared.read_bytes() == SAVED["pretty"]
    kinds = {hook["type"] for hook in edits.our_hooks(files.peek(shared.with_name("settings.local.json"))).values()}
    assert kinds == ({"command"} if command == "install" else set())


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("in_git", [True, False])
def test_install_and_doctor_say_if_a_subfolder_is_unguarded(cli, project, name, in_git):
    if in_git:
        git("init")
    unguarded = name == "gemini" or not in_git or not host_named(name).installation().looks_upwards
    assert ("unguarded" in cli("install", name).output) == unguarded
    first = next(doctor.check_host(host_named(name), project / "src"))
    assert (first.ok, "unguarded" in first.detail.en) == (not unguarded, unguarded)


@pytest.mark.parametrize(
    ("name", "file", "content", "cause"),
    [
        ("claude", ".mcp.json", b'{\n"a": 1,\n}}', "line 3"),
        ("claude", ".claude/settings.local.json", b'{"hooks": []}', "hooks must be an object"),
        ("gemini", ".gemini/settings.json", b'{"hooks": {"BeforeTool": 1}}', "hooks.BeforeTool must be a list"),
        ("gemini", ".gemini/settings.json", b"[]", "must hold an object"),
        ("codex", ".codex/config.toml", b"model = ", "config.toml"),
        ("codex", ".codex/config.toml", b"mcp_servers = 1", "mcp_servers"),
        ("codex", ".codex/hooks.json", b'{"a": "\xe9"}', "save it as UTF-8"),
    ],
)
def test_settings_that_do_not_parse_are_left_alone(cli, project, name, file, content, cause):
    save(project, file, content)
    before, result = tree(project), cli("install", name)
    assert result.exit_code == 2 and cause in result.output and tree(project) == before


@pytest.mark.skipif(sys.platform == "win32", reason="links and modes")
def test_a_linked_private_file_stays_both(cli, project, tmp_path):
    real = save(tmp_path, "mcp.json", b"{}")
    real.chmod(0o600)
    (project / ".mcp.json").symlink_to(real)
    cli("install", "claude")
    assert "batonpass" in real.read_text() and real.stat().st_mode & 0o777 == 0o600


texts = st.text('a"\\/*,:{}[] \n', max_size=4)
values = st.recursive(texts | st.integers(), lambda v: st.lists(v) | st.dictionaries(texts, v), max_leaves=5)


@given(st.dictionaries(texts, values, min_size=1, max_size=3), st.sampled_from([None, 2]), st.data())
def test_any_member_can_be_removed_or_added(settings, indent, data):
    text = json.dumps(settings, indent=indent).replace("\n", " // }, note\n")
    name = data.draw(st.sampled_from(list(settings)))
    assert jsontext.parse(jsontext.add(text, (), "new", [1])) == settings | {"new": [1]}
    shorter = jsontext.remove(text, (name,))
    assert jsontext.parse(shorter) == {key: value for key, value in settings.items() if key != name}
