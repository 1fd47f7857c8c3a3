"""The relay drops histories, starts successors and survives being killed."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from batonpass import Engine, InputError
from batonpass.hosts.frameworks import relaying
from support.frameworks import MODES, long_task, runtime_class
from support.frameworks.common import Model
from support.frameworks.long_task import LEVELS, POLICY, TASK
from support.frameworks.scenarios import FAILING, FINISH, REQUEST, batch, plan
from support.rig.script import act, call, say, shell


def yes(_question):
    return "yes"


def relay(world, model, task=TASK, adapter="plain", ask=yes, **options):
    return runtime_class(adapter)(world.engine, model, world.root, **options).relay(task, name="job", ask=ask)


def openings(model):
    """The first request of each context."""
    return [request for request in model.requests if not request.answered]


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(relaying, "POLL_SECONDS", 0)


@pytest.mark.parametrize("adapter", MODES)
def test_the_long_task_finishes_across_fresh_contexts_and_two_kills(adapter, world, tmp_path):
    runtime, store = runtime_class(adapter), tmp_path / "store.db"
    for when in ("src/part3_10.py", "claimed"):
        program = [sys.executable, "-m", "support.frameworks.relay_program", adapter, world.root, store, when]
        killed = subprocess.run(program, env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])})
        assert killed.returncode == -signal.SIGKILL

    model = Model(policy=long_task.next_step)
    with Engine(world.root, store=store, policy=POLICY) as engine:
        outcome = runtime(engine, model, world.root).relay(TASK, name="job")
        assert (outcome.status, outcome.text) == ("done", "All done.")
        long_task.check(engine, world.root)

    successor, compacted, last = openings(model)
    assert successor.messages[0].count("[batonpass] baton") == last.messages[0].count("[batonpass] baton") == 1
    assert "B5✓ current=B6" in compacted.text and "part5_" not in compacted.text
    assert all(len(request.answered) == len(set(request.answered)) < 70 for request in model.requests)


class Killed(BaseException):
    pass


def kill_after(monkeypatch, matches):
    """The process ends once, right after the engine has stored a matching event."""
    send, alive = Engine.send, [True]

    def mortal(self, event):
        decision = send(self, event)
        if alive and matches(event, decision):
            alive.clear()
            raise Killed
        return decision

    monkeypatch.setattr(Engine, "send", mortal)


MOMENTS = {
    "exploring": lambda _, decision: decision.states["marathon"] == "exploring",
    "card shown": lambda _, decision: decision.states["marathon"] == "planned",
    "confirmed": lambda _, decision: decision.states["marathon"] == "running",
    "mini-compact": lambda _, decision: decision.states["marathon"] == "compacted",
    "half compacted": lambda event, _: event["type"] == "compact",
    "registered": lambda _, decision: decision.states["handoff"] == "registered",
    "announced": lambda _, decision: decision.states["handoff"] == "notified",
    "session ended": lambda event, _: event["type"] == "session_end",
    "arrived": lambda _, decision: decision.states["boot"] == "verifying",
    "verified": lambda _, decision: decision.states["boot"] == "verified",
    "all batches closed": lambda _, decision: decision.states["marathon"] == "verifying",
    "finished": lambda _, decision: decision.states["marathon"] == "done",
}


@pytest.mark.parametrize("moment", MOMENTS)
def test_it_picks_up_from_any_moment(moment, make_world, monkeypatch):
    world, model = make_world("balanced", POLICY), Model(policy=long_task.next_step)
    kill_after(monkeypatch, MOMENTS[moment])
    with pytest.raises(Killed):
        relay(world, model)
    assert relay(world, model).status == "done"
    long_task.check(world.engine, world.root)


@pytest.mark.parametrize("adapter", MODES)
def test_a_saved_reset_leaves_only_the_excluded_list(adapter, world):
    progress = act(
        "progress_write",
        goal="Load every record",
        excluded=[{"approach": "Run the importer as it is", "reason": "ValueError: bad record"}],
        hypothesis="The header line is read as a record",
        next_action="Skip the first line in src/app.py",
    )
    restore = act("progress_restore", approach="Skip the header", difference="src/app.py starts reading at line 2")
    model = Model([shell("echo chatter"), shell(FAILING), progress, shell("ls"), restore, shell("ls"), say("Fixed.")])
    assert relay(world, model, "Fix the importer", adapter).text == "Fixed."
    _, fresh = openings(model)
    assert "Run the importer as it is" in fresh.text and "Fix the importer" in fresh.text
    assert "chatter" not in fresh.text
    assert "[reset.restore-first]" in model.requests[-1].text


def test_without_consent_a_full_context_is_dropped_instead(make_world):
    world, model = make_world("balanced", POLICY), Model(policy=long_task.next_step)
    assert relay(world, model, REQUEST).status == "done"
    assert {entry["session"] for entry in world.engine.journal()} == {"job"}
    assert len(openings(model)) == 5


def test_questions_wait_for_the_user_across_runs(world):
    deploy = call("deploy", {})
    model = Model([plan(), say("Confirm?"), deploy, say("May I?"), deploy, *batch(1), *FINISH])
    answers = iter([None, "yes", None, "yes"])

    async def ask(_question):
        return next(answers)

    card, approval, done, again = (relay(world, model, REQUEST, ask=ask) for _ in range(4))
    assert (card.status, approval.status, done.status, again.status) == ("waiting", "waiting", "done", "done")
    assert "src/step1.py" in card.text and "deploy" in approval.text
    assert world.get(".git/deployed") == "staging\n"
    assert len(model.requests) == 11


def test_a_paused_marathon_goes_on_when_the_user_says_so(world):
    model = Model([plan(), say("Confirm?"), *[say("No.")] * 4, *batch(1), *FINISH])
    assert relay(world, model, REQUEST).status == "waiting"
    assert relay(world, model, REQUEST, ask=lambda _: "continue").status == "done"


def test_a_marathon_that_is_called_off_is_not_done(world):
    assert relay(world, Model([plan(), say("Confirm?")]), REQUEST, ask=lambda _: "cancel").status == "stopped"


def test_another_lines_baton_is_left_for_its_own_launcher(make_world):
    world = make_world("balanced", POLICY)
    world.agent().baton("docs", artifacts=["docs/notes.md"], domains=["docs"])
    assert relay(world, Model(policy=long_task.next_step)).status == "done"
    assert [launch.line for launch in world.engine.tick()] == ["docs"]


@pytest.fixture
def delayed(make_world):
    return make_world("balanced", {"handoff": LEVELS})


def test_it_waits_out_the_delay_and_does_not_say_that_no_worker_runs(delayed, monkeypatch):
    async def sleep(_seconds):
        delayed.wait(1)

    monkeypatch.setattr(relaying.asyncio, "sleep", sleep)
    start, told = delayed.now, []
    assert relay(delayed, Model(policy=long_task.next_step), on_user=lambda _, t: told.append(t)).status == "done"
    assert delayed.now - start == 2 * 5 * 60
    notices = [text for text in told if "5 minutes" in text]
    assert len(notices) == 2 and not any("worker" in text for text in notices)


@pytest.mark.parametrize("rival", ["a worker", "the user"])
def test_it_steps_back_if_another_gets_the_line(rival, delayed, monkeypatch):
    async def sleep(_seconds):
        if rival == "a worker":
            assert delayed.launches(after_minutes=5)
        else:
            delayed.agent().user("resume line importer")

    monkeypatch.setattr(relaying.asyncio, "sleep", sleep)
    assert relay(delayed, Model(policy=long_task.next_step)).status == "taken"


def test_an_agent_without_the_adapter_is_refused(world):
    async def unguarded(_text):
        return "Done."

    with pytest.raises(InputError, match="adapter"):
        relaying.asyncio.run(relaying.relay(world.engine, lambda _: unguarded, "Work", name="job"))
