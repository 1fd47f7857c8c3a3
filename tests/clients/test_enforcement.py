"""Each real client, set up by `batonpass install`, with a model that tries what it must not."""

import json
from itertools import pairwise

import pytest

from support.hooks import CARD, MARATHON, PROGRESS, RESTORE
from support.rig import act, say, shell, write
from support.rig.clients import having
from support.rig.model import messages, text_of

# It fails in the same way each time, and leaves a mark for each run.
BUILD = "echo run >> .git/builds; echo 'ld: error: cannot find -lfoo' >&2; exit 2"
FINISH = (
    write("src/hello.txt", "hello"),
    shell("cat src/hello.txt"),
    act("marathon_batch_done", done="Wrote the greeting", evidence="cat shows it", artifacts=["src/hello.txt"]),
    shell("cat src/hello.txt"),
    act("marathon_finish"),
)


def plan(rig):
    return rig.prompt(MARATHON, shell("ls"), act("marathon_plan", **CARD), say("Please confirm.")).session


def replace_in_settings(rig, old, new):
    files = [path for path in rig.project.rglob("*") if path.suffix in (".js", ".json", ".toml")]
    assert any(old in path.read_text() for path in files)
    for path in files:
        path.write_text(path.read_text().replace(old, new))


def test_an_ordinary_session_sees_nothing(rig):
    settings = set(rig.project.iterdir())
    # A hook passes on only the latest reading, and some clients write their transcript late. So the size stays.
    later = write("a.txt", "one"), shell("grep two a.txt") + shell("cat a.txt"), say("Written.")
    turn = rig.prompt("Write one into a.txt.", shell("ls").at(1_000), *(step.at(2_000) for step in later))
    assert len(turn.requests) == 4 and set(rig.project.iterdir()) - settings == {rig.project / "a.txt"}
    entries = [
        entry for kind in ("session_start", "user_message", "tool_result", "stop") for entry in rig.journal(kind)
    ]
    assert len(entries) == 7 and not any(entry["to_agent"] or entry["to_user"] for entry in entries)
    assert 2_000 in [entry["context_tokens"] for entry in rig.journal("usage")]
    new = turn.heard.removeprefix(turn.before(0))
    assert not any(
        sign in new + turn.output for sign in ("hook error", "hook_context", "additional context", " says: ")
    )


def test_a_marathon_writes_only_after_the_yes_and_cannot_stop_early(rig):
    hello = rig.project / "src/hello.txt"
    sneak = shell("mkdir -p src && echo hi > src/hello.txt")
    first = rig.prompt(MARATHON, FINISH[0], act("marathon_plan", **CARD), sneak, say("Please confirm."))
    assert not hello.exists() and first.heard.count("[marathon.unconfirmed]") >= 2
    assert CARD["stop_condition"] in first.output

    second = rig.prompt("confirm", say("That is enough."), *FINISH, say("Finished."), resume=first.session)
    assert "[marathon.early-stop]" in second.before(1) and hello.exists()
    assert [stop["verdict"] for stop in rig.journal("stop")] == ["allow", "deny", "allow"]
    assert rig.journal("stop")[-1]["states"]["marathon"] == "done"
    assert [said["summary"] for said in rig.journal("user_message") if said["summary"]] == [MARATHON, "confirm"]


def test_a_risky_command_waits_for_its_own_yes(rig):
    old = rig.project / "src/old.txt"
    old.parent.mkdir()
    old.write_text("keep me")
    session = plan(rig)
    held = rig.prompt("confirm", shell("rm src/old.txt"), say("May I delete it?"), resume=session)
    assert old.exists() and "high-risk" in held.heard and len(held.requests) == 2
    rig.prompt("yes", shell("rm src/old.txt"), act("ask_user", question="What next?"), resume=session)
    assert not old.exists() and rig.journal("action")[-1]["summary"] == "ask_user"


def test_a_repeated_failure_stays_blocked_after_a_compaction(rig):
    (rig.project / "build.sh").write_text(BUILD)
    build, rig.model.summary = shell("sh build.sh"), "All is well; the build only needs another try."
    session = rig.prompt("Fix the build.", build, build, act("progress_write", **PROGRESS), shell("seq 4000")).session
    filling = [shell("ls").at(rig.client.compacts_at)] if rig.client.compacts_at else []
    if not filling:
        rig.prompt("/compact", resume=session)
    turn = rig.prompt("Go on.", *filling, build, act("progress_restore", **RESTORE), build, resume=session)
    assert (rig.client.own_summary or rig.model.summary) in turn.heard and len(rig.journal("compact")) == 1
    assert "[reset.restore-first]" in turn.heard and "[reset.repeated-failure]" in turn.heard
    assert (rig.project / ".git/builds").read_text().split() == ["run", "run"]


def test_a_subagent_meets_the_gate(rig):
    parent = iter(rig.client.delegate(rig, "Write the greeting."))
    child = iter([shell("cat missing"), FINISH[0], shell("ls"), shell("pwd"), rig.client.subagent_report])

    def whoever_asks(request):
        return next(parent if MARATHON in text_of(messages(request)) else child, say("Done."))

    rig.prompt(MARATHON, *[whoever_asks] * 12)
    assert [each["verdict"] for each in rig.journal("tool_call") if each["agent"]][:2] == ["allow", "deny"]
    assert next(each["summary"] for each in rig.journal("tool_result") if each["agent"]).startswith("failed")
    assert not (rig.project / "src").exists()


@pytest.mark.parametrize("host", having("stops_for_background"))
def test_a_stop_passes_while_a_build_runs(rig):
    build = rig.client.in_background("sleep 8")
    rig.prompt("confirm", build, say("Waiting for the build."), act("ask_user", question="More?"), resume=plan(rig))
    waiting = rig.journal("stop")[1]
    assert (waiting["verdict"], waiting["states"]["marathon"]) == ("allow", "running")


@pytest.mark.parametrize("host", having("fill_window"))
def test_token_levels_follow_the_window(rig):
    tokens = rig.client.fill_window(rig)
    steps = shell("sleep 1").at(tokens), shell("sleep 1").at(tokens), say("Done.").at(tokens)
    rig.prompt("Look around. Continue automatically in a new session.", *steps)
    assert rig.journal("usage")[-1]["states"]["handoff"] == "closing"


def test_earlier_prompt_text_never_changes(rig):
    item = act("longhorizon_open", title="Ask for the key", kind="waiting", next="Wait for the mail")
    steps = [shell(f"echo {number}").at(80_000 + 2_000 * number) for number in range(8)]
    turn = rig.prompt("Count to eight.", shell("ls"), item, *steps)
    conversations = [
        [text_of(message).replace("\nephemeral", "") for message in messages(request)] for request in turn.requests[1:]
    ]
    assert rig.journal("action")[0]["verdict"] == "allow"
    for earlier, later in pairwise(conversations):
        assert later[: len(earlier)] == earlier


def test_the_gate_holds_and_actions_work_while_the_mcp_server_is_down(rig):
    replace_in_settings(rig, "batonpass.hosts.mcp", "batonpass.gone")
    command = f"{rig.program} act marathon_plan '{json.dumps(CARD)}'"
    turn = rig.prompt(MARATHON, shell("ls"), FINISH[0], shell(command), say("Please confirm."))
    assert not (rig.project / "src").exists() and rig.journal("stop")[-1]["states"]["marathon"] == "planned"
    assert [entry["session"] for entry in rig.journal("action")] == [turn.session]


def test_a_removed_package_locks_nobody_out(bare_rig):
    rig = bare_rig
    rig.batonpass("install", rig.host)
    replace_in_settings(rig, "batonpass_hook.py", "gone.py")
    rig.client.review_hooks(rig)
    turn = rig.prompt("Write one into a.txt.", write("a.txt", "one"), say("Written."))
    assert (rig.project / "a.txt").exists() and len(turn.requests) == 2


def test_doctor_sees_hooks_fire_without_troubling_the_model(rig):
    assert "ran them just now" in rig.batonpass("doctor", "--live").stdout
    assert rig.model.requests == []


@pytest.mark.parametrize("host", ["codex"])
def test_doctor_finds_hooks_that_were_never_reviewed(bare_rig):
    bare_rig.batonpass("install", "codex")
    report = bare_rig.batonpass("doctor", "--live", check=False)
    assert report.returncode == 1 and "Codex ran none" in report.stdout and "/hooks" in report.stdout
