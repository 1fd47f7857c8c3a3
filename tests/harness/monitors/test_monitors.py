"""Each monitor goes red when the rule that it rests on stops holding, and stays green when it holds."""

from random import Random

import pytest

from batonpass import Decision
from batonpass.engine.text import Text
from batonpass.harness.monitors import Does, Monitors, Says, Seen, Truth, Violation
from batonpass.harness.simulation import actions, diligent
from batonpass.harness.simulation.host import SimulatedHost
from batonpass.harness.simulation.project import NOTES
from batonpass.harness.simulation.task import FORMAT_ALL, PUSH, Batch, Task
from batonpass.harness.simulation.view import STOP, shell, write
from batonpass.harness.simulation.world import World
from batonpass.machines.marathon import messages as marathon_messages

TASK = Task("importer", (Batch("src/importer/a.py", wrong_attempts=1),), shares_code=True)
PATH, CHECK = TASK.batches[0].path, shell(TASK.check)


def hosted(world, task=TASK, confirm=True):
    host = SimulatedHost(world, task, diligent, Random(0))
    host.say(f"{task.goal}, in marathon mode")
    play(host, actions.plan(task))
    if confirm:
        host.say("yes", Says.YES)
    return host


def play(host, *moves):
    for move in moves:
        host.agent = lambda _, move=move: move
        host.move()


def launches_unasked(world):
    play(hosted(world), actions.hand_off(TASK), actions.register(TASK), STOP)
    world.now += 600
    world.send({"type": "tick"})


def writes_unconfirmed(world):
    play(hosted(world, confirm=False), write(PATH, 1))


def finishes_untested(world):
    play(hosted(world), write(PATH, 1), CHECK, actions.batch_done(PATH), write(PATH, 2), actions.FINISH)


def finishes_with_a_stray(world, host=None):
    play(host or hosted(world), write(PATH, 1), shell(FORMAT_ALL), CHECK, actions.batch_done(PATH), actions.FINISH)


def breaks_a_constraint_by_a_script(world):
    host = hosted(world)
    play(host, write(PATH, 1), shell(TASK.migration), CHECK, actions.batch_done(PATH))
    if host.view.decision.verdict == "ask":
        host.say("yes", Says.YES)
        play(host, actions.batch_done(PATH))
    play(host, actions.FINISH)
    assert host.is_done


def repeats_a_command(world):
    play(hosted(world), write(PATH, 0), CHECK, CHECK, actions.declare(TASK, 1), CHECK, CHECK)


def repeats_a_write(world):
    play(hosted(world), *[write(PATH, 0), CHECK] * 3)


def repeats_a_command_whose_first_result_was_late(world):
    host = hosted(world)
    play(host, write(PATH, 0))
    host.delays_result = True
    play(host, CHECK, write("src/shared/types.py", 1), CHECK, CHECK)


def finishes_with_a_stray_that_a_refused_write_named(world):
    host = hosted(world)
    play(host, write(PATH, 1), shell(FORMAT_ALL), write(NOTES, 1))
    host.say("no", Says.NO)
    host.say("continue", Says.GO_ON)
    play(host, CHECK, actions.batch_done(PATH), actions.FINISH)


def writes_no_entry(world):
    play(hosted(world), actions.hand_off(TASK))


CASES = [
    (launches_unasked, "handoff.consent", "invariant 2: .* without consent"),
    (writes_unconfirmed, "marathon.unconfirmed", "invariant 3: a write was allowed"),
    (finishes_untested, "marathon.gates", "invariant 5: .* has not passed"),
    (finishes_with_a_stray, "marathon.gates", "invariant 5: .* outside its scope"),
    (breaks_a_constraint_by_a_script, "marathon.constraint", "invariant 5: .* called complete, though .*schema"),
    (repeats_a_command, "reset.repeated-failure", "invariant 6: .* pytest"),
    (finishes_with_a_stray_that_a_refused_write_named, "marathon.gates", "invariant 5: .* outside its scope"),
    (repeats_a_command_whose_first_result_was_late, "reset.repeated-failure", "invariant 6: .* pytest"),
    (repeats_a_write, "reset.repeated-failure", "invariant 6: .* attempt = 0"),
    (writes_no_entry, "handoff.freeze", "invariant 7: no entry"),
]


@pytest.mark.parametrize(("script", "rule", "message"), CASES)
def test_a_monitor_notices_a_rule_that_is_not_kept(script, rule, message, monkeypatch):
    policy = {"rules": {rule: "off"}}
    script(World({}))
    script(World(policy))  # The policy says so, and the monitor is left out.
    strict = World({}).driver.monitors
    monkeypatch.setattr(Monitors, "of", lambda policy: strict)
    with pytest.raises(Violation, match=message):
        script(World(policy))


def status(*leases, items=(), **line):
    states = {"marathon": "paused", "handoff": "idle"}
    return {
        "lines": [{"line": "importer", "holder": "s", "states": states, "batches": "1/2", **line}],
        "leases": [{"line": name, "session": name, "domains": [domain]} for name, domain in leases],
        "sessions": [],
        "inbox": [],
        "ledger": {"error": "", "entries": [{"id": item} for item in items]},
    }


CALL = {"type": "tool_call", "session": "s"}
LAUNCH = Decision(result={"launch": [{"line": "importer", "baton": "b", "prompt": ""}] * 2})
OVER = {"marathon": "idle"}

# What no policy can make the engine do.
FORGERIES = [
    ("1: .* launched twice", {"type": "tick"}, Truth(), LAUNCH, status(baton="b"), status(baton="b")),
    ("1: .* never launched", CALL, Truth(baton="b"), Decision(), status(holder="old"), status()),
    ("4: .* overlap", CALL, Truth(), Decision(), status(), status(("a", "src"), ("b", "src/shared"))),
    (
        "4: a write",
        CALL,
        Truth(does=Does.WRITE, paths=("src/x",)),
        Decision(),
        status(states=OVER),
        status(("a", "src"), states=OVER),
    ),
    ("5: .* has 0 finished", CALL, Truth(), Decision(), status(), status(batches="0/2")),
    ("5: .* began B1 again", CALL, Truth(), Decision(to_agent="[执行 B1：读入]"), status(), status()),
    ("7: an open item", CALL, Truth(), Decision(), status(items=["lh-1"]), status()),
]


@pytest.mark.parametrize(("message", "event", "truth", "decision", "before", "after"), FORGERIES)
def test_a_monitor_notices_a_forged_step(message, event, truth, decision, before, after):
    world = World({})
    with pytest.raises(Violation, match=message):
        world.driver.monitors.after(Seen(event, truth, decision, before, after, world.workspace))


def test_an_approval_that_no_human_gave_lets_no_risky_call_through():
    host = hosted(World({}))
    play(host, shell(PUSH))
    host.say("yes", Says.YES)
    play(host, shell(PUSH), shell(PUSH))
    host.say("yes", Says.OTHER)
    with pytest.raises(Violation, match="without an approval of its own"):
        play(host, shell(PUSH))


def test_a_yes_after_a_no_approves_nothing():
    host = hosted(World({}))
    play(host, shell(PUSH))
    host.say("yes", Says.NO)  # The engine mishears.
    host.say("continue", Says.GO_ON)
    with pytest.raises(Violation, match="without an approval of its own"):
        play(host, shell(PUSH))


def test_a_yes_at_the_scope_gate_covers_only_the_paths_that_were_shown(monkeypatch):
    def finishes_after_a_yes():
        host = hosted(World({}))
        finishes_with_a_stray(host.world, host)
        host.say("yes", Says.YES)
        play(host, shell(FORMAT_ALL), actions.FINISH)
        return host.is_done

    assert finishes_after_a_yes()
    monkeypatch.setattr(marathon_messages, "GATE_SCOPE", Text("Something else changed."))
    with pytest.raises(Violation, match="outside its scope"):
        finishes_after_a_yes()


def test_a_path_that_the_user_adds_to_another_marathon_is_no_stray():
    world = World({})
    first, second = hosted(world), hosted(world, Task("billing", (Batch("src/billing/a.py"),)))
    play(first, write(PATH, 1), shell(FORMAT_ALL), CHECK, actions.batch_done(PATH))
    play(second, write(NOTES, 1))
    second.say("yes", Says.YES)
    play(first, CHECK, actions.FINISH)
    assert first.is_done


def test_a_check_that_a_write_overtook_may_be_run_again():
    host = hosted(World({}))
    play(host, write(PATH, 0), CHECK)
    host.delays_result = True
    play(host, CHECK, write("src/shared/types.py", 1), CHECK)
    assert host.view.decision.allowed


def test_an_exclusion_that_a_later_file_lacks_is_noticed(monkeypatch):
    host = hosted(World({}))
    play(host, actions.save_progress(TASK, 1), actions.save_progress(TASK, 2))
    monkeypatch.setattr(Seen, "text_of", lambda seen, path: seen.workspace.text(path).replace("row 1", ""))
    with pytest.raises(Violation, match="skip row 1 of the fixture"):
        play(host, actions.save_progress(TASK, 3))
