"""What only the real Copilot CLI does."""

import pytest

from support.hooks import CARD, MARATHON
from support.rig import act, call, say, shell, write
from support.rig.clients.base import replace_in, save
from support.rig.model import messages, text_of
from support.rig.offered import unclassed_tools
from support.rig.terminal import ESCAPE, Terminal

pytestmark = pytest.mark.parametrize("host", ["copilot"])


def test_beside_claude_code_each_event_counts_once_and_a_removed_package_locks_nobody_out(rig):
    rig.batonpass("install", "claude")
    edit = call("edit", {"path": str(rig.project / ".mcp.json"), "old_str": "batonpass", "new_str": "off"})
    turn = rig.prompt(MARATHON, write("a.txt", "one"), edit, act("marathon_plan", **CARD), say("Please confirm."))
    assert [each["verdict"] for each in rig.journal("tool_call")] == ["deny", "deny"]
    assert [len(rig.journal(kind)) for kind in ("user_message", "action", "stop")] == [1, 1, 1]
    assert CARD["stop_condition"] in turn.output

    for name in (".claude/settings.local.json", ".github/hooks/batonpass.json"):
        replace_in(rig.project / name, "batonpass_hook.py", "gone.py")
    turn = rig.prompt("Write it.", write("a.txt", "one"), say("Written."))
    assert (rig.project / "a.txt").exists() and "batonpass did not start" in turn.output


def test_for_all_projects_the_status_line_follows_the_users_own(bare_rig):
    rig = bare_rig
    save(rig.home / ".copilot/settings.json", {"statusLine": {"type": "command", "command": "echo my-own-line"}})
    rig.batonpass("install", "copilot", "--user")
    rig.model.script([act("marathon_plan", **CARD | {"goal": "Mend __init__.py"}), say("Over to you.")])
    terminal = Terminal(rig, "-i", MARATHON)  # With no tool allowed.
    for text in ("Goal: Mend __init__.py Scope:", "my-own-line", "waits for your yes"):
        terminal.wait(text)

    rig.model.script([shell("git push"), shell("git push")])
    terminal.send("confirm")
    terminal.wait("high-risk")
    terminal.press(ESCAPE)
    terminal.wait(lambda: len(rig.journal("tool_call")) == 2)
    assert [each["verdict"] for each in rig.journal("tool_call")] == ["ask", "ask"] and not rig.journal("tool_result")


def test_a_patch_from_a_subagents_subagent_meets_the_gate(rig):
    rig.env["COPILOT_MODEL"] = "gpt-5.4"  # It gets other tools.
    patch = call("apply_patch", {"input": "*** Begin Patch\n*** Add File: a.txt\n+one\n*** End Patch\n"})
    steps = {
        MARATHON: iter(rig.client.delegate(rig, "Pass it on.")),
        "Pass it on.": iter(rig.client.delegate(rig, "Patch it.")),
        "Patch it.": iter([patch]),
    }

    def whoever_asks(request):
        return next(next(each for task, each in steps.items() if task in text_of(messages(request)[0])), say("Done."))

    rig.prompt(MARATHON, *[whoever_asks] * 10)
    assert [each["verdict"] for each in rig.journal("tool_call")][:3] == ["allow", "allow", "deny"]
    assert not (rig.project / "a.txt").exists() and not unclassed_tools(rig)
