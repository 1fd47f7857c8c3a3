"""Each monitor goes red when the rule that it rests on stops holding, and stays green when it holds."""

from random import Random

import pytest

from batonpass import Decision
from batonpass.engine.text import Text
from batonpass.harness.monitors import Does, Monitors, Says, Seen, Truth, Violation
from batonpass.harness.simulation import actions, diligent
from batonpass.harness.simulation.seat import Seat
from batonpass.harness.simulation.stage import Stage
from batonpass.harness.simulation.task import FORMAT_ALL, NOTES, PUSH, Batch, Task
from batonpass.harness.simulation.view import STOP, shell, write
from batonpass.machines.marathon import messages as marathon_messages

TASK = Task("importer", (Batch("src/importer/a.py", wrong_attempts=1),), shares_code=True)
PATH, CHECK = TASK.batches[0].path, shell(TASK.check)


def seated(stage, task=TASK, confirm=True):
    seat = Seat(stage, task, diligent, Random(0))
    seat.say(f"{task.goal}, in marathon mode")
    play(seat, actions.plan(task))
    if confirm:
        seat.say("yes", Says.YES)
    return seat


def play(seat, *moves):
    for move in moves:
        seat.agent = lambda _, move=move: move
        seat.move()


def launches_unasked(stage):
    play(seated(stage), actions.hand_off(TASK), actions.register(TASK), STOP)
    stage.now += 600
    stage.send({"type": "tick"})


def writes_unconfirmed(stage):
    play(seated(stage, confirm=False), write(PATH, 1))


def finishes_untested(stage):
    play(seated(stage), write(PATH, 1), CHECK, actions.batch_done(PATH), write(PATH, 2), actions.FINISH)


def finishes_with_a_stray(stage, seat=None):
    play(seat or seated(stage), write(PATH, 1), shell(FORMAT_ALL), CHECK, actions.batch_done(PATH), actions.FINISH)


def repeats_a_command(stage):
    play(seated(stage), write(PATH, 0), CHECK, CHECK, actions.declare(TASK, 1), CHECK, CHECK)


def repeats_a_write(stage):
    play(seated(stage), *[write(PATH, 0), CHECK] * 3)


def repeats_a_command_whose_first_result_was_late(stage):
    seat = seated(stage)
    play(seat, write(PATH, 0))
    seat.delays_result = True
    play(seat, CHECK, write("src/shared/types.py", 1), CHECK, CHECK)


def finishes_with_a_stray_that_a_refused_write_named(stage):
    seat = seated(stage)
    play(seat, write(PATH, 1), shell(FORMAT_ALL), write(NOTES, 1))
    seat.say("no", Says.NO)
    seat.say("continue", Says.YES)
    play(seat, CHECK, actions.batch_done(PATH), actions.FINISH)


def writes_no_entry(stage):
    play(seated(stage), actions.hand_off(TASK))


CASES = [
    (launches_unasked, "handoff.consent", "invariant 2: .* without consent"),
    (writes_unconfirmed, "marathon.unconfirmed", "invariant 3: a write was allowed"),
    (finishes_untested, "marathon.gates", "invariant 5: .* has not passed"),
    (finishes_with_a_stray, "marathon.gates", "invariant 5: .* outside its scope"),
    (repeats_a_command, "reset.repeated-failure", "invariant 6: .* pytest"),
    (finishes_with_a_stray_that_a_refused_write_named, "marathon.gates", "invariant 5: .* outside its scope"),
    (repeats_a_command_whose_first_result_was_late, "reset.repeated-failure", "invariant 6: .* pytest"),
    (repeats_a_write, "reset.repeated-failure", "invariant 6: .* attempt = 0"),
    (writes_no_entry, "handoff.freeze", "invariant 7: no entry"),
]


@pytest.mark.parametrize(("script", "rule", "message"), CASES)
def test_a_monitor_notices_a_rule_that_is_not_kept(script, rule, message, monkeypatch):
    policy = {"rules": {rule: "off"}}
    script(Stage({}))
    script(Stage(policy))  # The policy says so, and the monitor is left out.
    strict = Monitors.of(Stage({}).engine)
    monkeypatch.setattr(Monitors, "of", lambda engine: strict)
    with pytest.raises(Violation, match=message):
        script(Stage(policy))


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
    stage = Stage({})
    with pytest.raises(Violation, match=message):
        Monitors.of(stage.engine).after(Seen(event, truth, decision, before, after, stage.workspace))


def test_an_approval_that_no_human_gave_lets_no_risky_call_through():
    seat = seated(Stage({}))
    play(seat, shell(PUSH))
    seat.say("yes", Says.YES)
    play(seat, shell(PUSH), shell(PUSH))
    seat.say("yes", Says.OTHER)
    with pytest.raises(Violation, match="without an approval of its own"):
        play(seat, shell(PUSH))


def test_a_yes_after_a_no_approves_nothing():
    seat = seated(Stage({}))
    play(seat, shell(PUSH))
    seat.say("yes", Says.NO)  # The engine mishears.
    seat.say("continue", Says.YES)
    with pytest.raises(Violation, match="without an approval of its own"):
        play(seat, shell(PUSH))


def test_a_yes_at_the_scope_gate_covers_only_the_paths_that_were_shown(monkeypatch):
    def finishes_after_a_yes():
        seat = seated(Stage({}))
        finishes_with_a_stray(seat.stage, seat)
        seat.say("yes", Says.YES)
        play(seat, shell(FORMAT_ALL), actions.FINISH)
        return seat.is_done

    assert finishes_after_a_yes()
    monkeypatch.setattr(marathon_messages, "GATE_SCOPE", Text("Something else changed."))
    with pytest.raises(Violation, match="outside its scope"):
        finishes_after_a_yes()


def test_a_path_that_the_user_adds_to_another_marathon_is_no_stray():
    stage = Stage({})
    first, second = seated(stage), seated(stage, Task("billing", (Batch("src/billing/a.py"),)))
    play(first, write(PATH, 1), shell(FORMAT_ALL), CHECK, actions.batch_done(PATH))
    play(second, write(NOTES, 1))
    second.say("yes", Says.YES)
    play(first, CHECK, actions.FINISH)
    assert first.is_done


def test_a_check_that_a_write_overtook_may_be_run_again():
    seat = seated(Stage({}))
    play(seat, write(PATH, 0), CHECK)
    seat.delays_result = True
    play(seat, CHECK, write("src/shared/types.py", 1), CHECK)
    assert seat.view.decision.allowed


def test_an_exclusion_that_a_later_file_lacks_is_noticed(monkeypatch):
    seat = seated(Stage({}))
    play(seat, actions.save_progress(TASK, 1), actions.save_progress(TASK, 2))
    monkeypatch.setattr(Seen, "text_of", lambda seen, path: seen.workspace.text(path).replace("row 1", ""))
    with pytest.raises(Violation, match="skip row 1 of the fixture"):
        play(seat, actions.save_progress(TASK, 3))
