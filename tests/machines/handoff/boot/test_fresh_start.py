"""What a session did before it took a line over neither counts against it nor speaks for it."""

import pytest

from support.recordings import Run
from support.relay import CHECK, CONSENT, FIRST_STEP, asked_for_work, launched, line_status, successor
from support.world import REQUEST, denied, quiet, rules

PACKAGE = ".batonpass/handoff/importer.md"


@pytest.fixture
def limited(make_world):
    return make_world(policy={"boot": {"calls": 2}, "handoff": {"idle_batons": 1}}, git=False)


def reads_allowed(agent):
    return sum(agent.read().allowed for _ in range(4))


def test_earlier_calls_and_progress_do_not_count(limited):
    prompt, agent = launched(limited)[2]["prompt"], limited.agent()
    agent.write("docs/notes.md")
    assert reads_allowed(agent.boot(prompt)) == 2
    agent.package()
    assert denied(agent.act("baton_register", line="importer"), "handoff.chain-limit")


def test_the_limits_begin_when_its_marathon_is_done(limited):
    first = limited.agent().marathon(1)
    first.user(CONSENT), first.tokens(300_000), first.stop()
    agent = limited.agent().boot(limited.launches(after_minutes=6)[0]["prompt"])
    agent.batch(1, reads=1), agent.act("marathon_finish")
    assert reads_allowed(agent) == 2


def test_a_marathon_that_is_still_being_planned_lifts_no_limit(limited):
    first = limited.agent()
    first.user(f"{REQUEST}, in marathon mode"), first.baton()
    agent = limited.agent().boot(limited.launches(after_minutes=6)[0]["prompt"])
    assert agent.states["marathon"] == "exploring" and reads_allowed(agent) == 2


def test_only_a_limit_lets_it_stop_with_a_task_open(limited):
    agent = successor(limited)
    agent.act("longhorizon_open", title="Merge", kind="task", next=FIRST_STEP)
    assert denied(agent.shell("python src/app.py --import"), "boot.do-not-redo")
    assert denied(agent.stop(), "ledger.early-stop")
    reads_allowed(agent)
    assert agent.stop().allowed


def test_its_own_marathon_is_set_aside(folder):
    prompt = launched(folder)[2]["prompt"]
    agent = folder.agent().marathon(line="notes", scope=["docs"])
    agent.user(prompt)
    assert line_status(folder, "notes")["states"]["marathon"] == "paused"


def test_a_question_from_before_is_dropped(folder):
    agent = asked_for_work(folder, consent=True)
    agent.package(), agent.act("baton_register", line="importer"), agent.act("ask_user", question="Which key?")
    agent.stop(), agent.user(folder.launches(after_minutes=6)[0]["prompt"])
    assert [session["question"] for session in folder.engine.status()["sessions"]] == [""]


def test_a_change_is_no_boot_step_though_it_reads_the_package(folder):
    agent = folder.agent()
    agent.user(launched(folder)[2]["prompt"])
    assert denied(agent.shell(f"cat {PACKAGE} > copy.md"), "boot.verify")


@pytest.mark.parametrize(("command", "begins"), [("make merge", True), ("cat docs/notes.md", True), ("ls .", False)])
def test_a_first_step_in_prose(limited, command, begins):
    agent = successor(limited, next=["docs/notes.md says how; then make merge"])
    assert quiet(agent.shell(command))
    assert ("boot.first-step" in rules(agent.shell("pytest"))) != begins


def test_a_recorded_run_gets_credit_for_its_steps():
    package = {
        "line": "importer",
        "artifacts": [],
        "check": {"command": CHECK, "expect": "1"},
        "unfinished": ["Merge"],
        "next": [FIRST_STEP],
        "decisions": ["Format: TBD"],
        "rollback": "HEAD",
        "do_not_redo": [],
    }
    run = Run().user(REQUEST).act("handoff_write", **package).user("resume line importer")
    outcomes = run.check().rules
    assert [outcomes[rule] for rule in ("handoff.freeze", "boot.status", "boot.undecided")] == ["passed"] * 3
