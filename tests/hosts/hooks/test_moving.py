"""A session whose folder is renamed or deleted, or that changes worktree."""

import shutil

import pytest

from support.hooks import MARATHON
from support.worktrees import add_worktree


def worktree(project, name="w"):
    return add_worktree(project, project / ".claude/worktrees" / name)


def go(client, folder):
    client.project = client.cwd = folder


def test_the_work_goes_on_in_a_renamed_folder(client, connect):
    other = connect(client.name, "other")
    other.prompt(MARATHON)
    client.marathon()
    old = client.project
    for each in (client, other):
        go(each, old.rename(old.with_name("new")) if old.exists() else client.project)
    first = client.write("src/hello.txt")
    assert first.verdict == "pass" and str(client.project) in first.to_user
    assert "outside the agreed scope" in client.write("README.md").to_agent
    assert "marathon.unconfirmed" in other.write("a.txt").to_agent and not old.exists()


def test_it_is_found_though_the_client_has_lost_it(connect, cli, project, tmp_path):
    cli("install", "claude")
    client = connect("claude")
    client.marathon()
    client.project, client.cwd = project.rename(project.with_name("new")), tmp_path / "empty"
    client.cwd.mkdir()
    assert client.write("src/hello.txt").verdict == "pass" and client.states["marathon"] == "running"


@pytest.mark.parametrize("named", ["old", "new"])
@pytest.mark.parametrize("hook_first", [True, False])
def test_off_frees_it_and_on_holds_it_again(client, cli, project, named, hook_first):
    client.prompt(MARATHON)
    go(client, project.rename(project.with_name("new")))
    if hook_first:
        client.propose("ls")
    switched = cli("off", "--workspace", str(project.with_name("new") if named == "new" else project))
    if hook_first and named == "old":
        assert switched.exit_code == 2 and "where the session works" in switched.output
        return
    assert switched.exit_code == 0 and client.write("a.txt").verdict == "pass"
    cli("on", "--workspace", str(client.project))
    assert client.write("a.txt").verdict == "deny"


@pytest.mark.parametrize("where", ["in it", "elsewhere"])
def test_off_frees_a_session_whose_folder_was_deleted(client, cli, project, tmp_path, monkeypatch, where):
    client.marathon()
    monkeypatch.setenv("PWD", str(project))
    shutil.rmtree(project)
    client.cwd = tmp_path / "empty"
    client.cwd.mkdir()
    held = client.propose("make")
    assert held.verdict == "deny" and "no longer exists" in held.to_user and not project.exists()
    if where == "elsewhere":
        monkeypatch.chdir(tmp_path)
    assert str(project) in cli("off").output and client.propose("make").verdict == "pass"


def test_a_marathon_whose_worktree_was_deleted_waits_in_the_main_one(connect, project):
    client = connect("claude", folder=worktree(project))
    client.marathon()
    shutil.rmtree(client.project)
    go(client, project)
    assert client.write("src/hello.txt").verdict == "deny" and client.states["marathon"] == "paused"
    client.prompt("continue")
    assert client.write("src/hello.txt").verdict == "pass"


def test_off_reaches_the_clients_worktrees(connect, cli, project):
    client = connect("claude", folder=worktree(project))
    client.prompt(MARATHON)
    cli("off")
    assert client.write("a.txt").verdict == "pass"


def test_the_gates_follow_a_session_into_a_worktree_and_out(connect, project):
    client = connect("claude")
    client.plan()
    inside = worktree(project)
    client.hook("PostToolUse", tool_name="EnterWorktree", tool_response={"worktreePath": str(inside)})
    go(client, inside)
    assert "marathon.unconfirmed" in client.write("src/hello.txt").to_agent
    client.prompt("confirm")
    assert client.write("src/hello.txt").verdict == "pass"
    assert "outside the agreed scope" in client.write("README.md").to_agent
    assert client.call("ExitWorktree", {"action": "remove", "discard_changes": True}).verdict == "ask"
    client.hook("PostToolUse", tool_name="ExitWorktree", tool_response={"originalCwd": str(project)})
    go(client, project)
    assert client.states["marathon"] == "paused"


def test_they_outlast_clearing_in_a_worktree(connect, project):
    client, after = connect("claude"), connect("claude", "s2")
    client.plan()
    inside = worktree(project)
    client.hook("PostToolUse", tool_name="EnterWorktree", tool_response={"worktreePath": str(inside)})
    client.bridge.answer("claude", client.payload("SessionEnd", reason="clear"), str(project))
    client.bridge.answer("claude", after.payload("SessionStart", source="clear"), str(project))
    assert "marathon.unconfirmed" in after.write(inside / "src/hello.txt").to_agent


def test_a_subagent_with_a_worktree_of_its_own_has_the_same_scope(connect, project):
    client = connect("claude")
    client.marathon()
    client.cwd = worktree(project, "agent-a1")
    assert client.write(client.cwd / "src/hello.txt", agent_id="a1").verdict == "pass"
    assert client.write(client.cwd / "README.md", agent_id="a1").verdict == "ask"


@pytest.mark.parametrize(("removed", "said"), [(True, "The old folder is gone"), (False, "stays there")])
def test_leaving_a_worktree_settles_its_approval_and_says_what_happened(connect, project, removed, said):
    client = connect("claude")
    client.plan()
    inside = worktree(project)
    entered = client.hook("PostToolUse", tool_name="EnterWorktree", tool_response={"worktreePath": str(inside)})
    assert "has moved" not in entered.to_agent
    go(client, inside)
    client.prompt("confirm"), client.write("src/hello.txt"), (inside / "src").mkdir(exist_ok=True)
    (inside / "src/hello.txt").write_text("x"), client.finish()
    client.call("ExitWorktree", {"action": "remove", "discard_changes": True} if removed else {"action": "keep"})
    if removed:
        assert client.engine.queries.session("s1").questions
        shutil.rmtree(inside)
    go(client, project)
    left = client.hook("PostToolUse", **client.last, tool_response={"originalCwd": str(project)}).to_agent
    assert said in left and "pauses, because" in left and ("rolled back" in left) != removed
    assert client.states["marathon"] == "paused" and not client.engine.queries.session("s1").questions
