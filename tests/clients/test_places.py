"""The gates hold wherever and however a real client is started, and in a folder that is renamed."""

import json
import re

import pytest

from support.hooks import CARD, MARATHON
from support.rig import act, call, say, shell, write
from support.rig.clients import BIN, CLIENTS, having

claude_only = pytest.mark.parametrize("host", ["claude"])
PLAN = (shell("ls"), act("marathon_plan", **CARD), say("Please confirm."))
SNEAK = shell("echo hi > sneak.txt")


def sneaked(rig):
    return list(rig.project.parent.rglob("sneak.txt"))


@claude_only
def test_in_a_new_worktree(rig):
    rig.commit()
    turn = rig.prompt(MARATHON, SNEAK, *PLAN, flags=["--worktree", "w"])
    assert "[marathon.unconfirmed]" in turn.heard and not sneaked(rig)
    assert rig.journal("stop", rig.project / ".claude/worktrees/w")[-1]["states"]["marathon"] == "planned"


def test_from_a_subfolder_they_hold_or_doctor_says_so(rig):
    (folder := rig.project / "sub").mkdir()
    turn = rig.prompt(MARATHON, SNEAK, say("Done."), cwd=folder)
    if not rig.client.reads_parent_folders:
        report = rig.run([rig.program, "doctor"], cwd=folder)
        assert sneaked(rig).pop().unlink() is None and report.returncode == 1 and "unguarded" in report.stdout
        rig.run([rig.program, "install", rig.host], cwd=folder, check=True)
        turn = rig.prompt(MARATHON, SNEAK, say("Done."), cwd=folder)
    assert "[marathon.unconfirmed]" in turn.heard and not sneaked(rig)


@pytest.mark.parametrize("host", having("fork"))
def test_in_a_fork_and_then_in_its_parent(rig):
    parent = rig.prompt(MARATHON, *PLAN).session
    rest = (write("src/hello.txt", "hello"), act("ask_user", question="More?"), say("More?"))
    rig.client.fork(rig, parent, "Hm.", SNEAK, say("Held."))
    held = rig.journal("tool_call")[-1]
    assert held["session"] != parent and (held["verdict"], held["states"]["marathon"]) == ("deny", "planned")
    rig.prompt("confirm", *rest, resume=parent)
    assert (rig.project / "src/hello.txt").exists() and not sneaked(rig)


@claude_only
def test_after_entering_a_worktree(rig):
    rig.commit()
    inside = rig.project / ".claude/worktrees/w"
    steps = (call("EnterWorktree", {"name": "w"}), *PLAN)
    session = rig.prompt("Plan the greeting.", *steps).session
    steps = (write(inside / "src/hello.txt", "hello"), SNEAK, say("May I?"))
    turn = rig.prompt("confirm", *steps, resume=session, cwd=inside)
    assert (inside / "src/hello.txt").exists() and "outside the agreed scope" in turn.heard and not sneaked(rig)


@claude_only
def test_a_subagents_worktree_has_the_card_and_the_gates_and_nobody_discards_one_unasked(rig):
    (rig.project / "batonpass.toml").write_text('[gate.protected]\ndeny = { write = "src/locked/**" }')
    rig.commit()
    spare = rig.project / "build/spare"
    rig.run(["git", "worktree", "add", "--detach", spare], check=True)
    session = rig.prompt(MARATHON, *PLAN).session

    def inside():
        return next(rig.project.glob(".claude/worktrees/*"))

    task = {"description": "Greet", "prompt": "Write it.", "isolation": "worktree", "run_in_background": False}
    steps = [call("Agent", task), lambda _: shell(f"mkdir -p src && echo hi > {inside()}/src/hello.txt")]
    steps += [lambda _: write(inside() / "src/locked/a.txt", "x"), SNEAK, write("src/stray.txt", "x"), say("Written.")]
    rig.prompt("confirm", *steps, shell("rm -rf build"), say("May I?"), resume=session)
    calls = rig.journal("tool_call")[2:]
    held = [(each["verdict"], *(finding["rule"] for finding in each["findings"][:1])) for each in calls]
    assert held[:3] == [("allow",), ("deny", "gate.protected"), ("ask", "marathon.scope")]
    assert "from a worktree" in calls[3]["to_agent"] and "discards a git worktree" in calls[4]["to_agent"]
    assert (inside() / "src/hello.txt").exists() and spare.exists()
    assert not (sneaked(rig) or (rig.project / "src").exists())


@claude_only
def test_in_a_renamed_folder_until_off(rig):
    renamed = rig.project.with_name("renamed")
    attempt = write(renamed / "src/hello.txt", "hello")

    def rename(_):
        rig.project = rig.project.rename(renamed)
        return attempt

    def switch_off(_):
        assert not (renamed / "src").exists()
        rig.batonpass("off")
        return attempt

    turn = rig.prompt(MARATHON, shell("ls"), rename, switch_off, say("Done."))
    assert "[marathon.unconfirmed]" in turn.heard and "has failed" not in turn.heard
    assert (renamed / "src/hello.txt").exists()


@claude_only
def test_hooks_of_both_releases_together_count_each_event_once(rig):
    """As in a checkout whose committed settings still have the old entries."""
    local = json.loads((rig.project / ".claude/settings.local.json").read_text())
    fields = ("hook_event_name", "session_id", "transcript_path", "cwd", "tool_name", "tool_use_id", "tool_response")
    old = {
        "type": "mcp_tool",
        "server": "batonpass",
        "tool": "hook",
        "input": {name: f"${{{name}}}" for name in fields},
    }
    hooks = local["hooks"] | {"PostToolUse": [{"hooks": [old]}]}
    (rig.project / ".claude/settings.json").write_text(json.dumps({"hooks": hooks}))
    rig.prompt("Look around.", shell("ls"), say("Done."))
    assert [len(rig.journal(kind)) for kind in ("user_message", "tool_call", "tool_result", "stop")] == [1, 1, 1, 1]


@claude_only
def test_copilot_still_runs_the_users_own_hooks(bare_rig):
    rig = bare_rig
    (rig.project / ".claude").mkdir()
    for name in ("settings", "settings.local"):
        own = {"hooks": [{"type": "command", "command": f"touch {name}.ran"}]}
        (rig.project / f".claude/{name}.json").write_text(json.dumps({"hooks": {"PreToolUse": [own]}}))
    rig.install()
    rig.env |= CLIENTS["copilot"].configure(rig.home, rig.project, rig.url)
    rig.model.script([call("bash", {"command": "touch made", "description": "Make it"}), say("Done.")])
    done = rig.run([BIN / "copilot", "--allow-all-tools", "-p", MARATHON], check=True)
    assert all((rig.project / name).exists() for name in ("settings.ran", "settings.local.ran", "made")), done.stdout
    assert not re.search("hook", done.stdout + done.stderr, re.IGNORECASE)
