"""What starts afresh, and what is taken back, as a marathon pauses, is replanned or changes hands."""

import pytest

from support.relay import ARCHIVE, edit_archive, foreign_archive
from support.world import REQUEST, asked, denied

CARD = {"limits": {"calls_per_batch": 2}}


@pytest.fixture
def folder(make_world):
    return make_world(machines=["marathon", "handoff"], git=False)


def reads_allowed(agent):
    return sum(agent.read().allowed for _ in range(3))


@pytest.mark.parametrize("after", ["exploring", "a batch", "a compaction"])
def test_an_allowance_is_whole_except_after_a_compaction(folder, after):
    agent = folder.agent().planned(2, **CARD)
    agent.read(), agent.user("yes")
    if after == "a batch":
        agent.batch(1)
    elif after == "a compaction":
        agent.read(), agent.compact()
    assert reads_allowed(agent) == (1 if after == "a compaction" else 2)


def test_a_batons_session_has_a_whole_allowance_and_no_evidence(folder):
    first = folder.agent().marathon(1, **CARD)
    first.user("Continue automatically in a new session"), first.shell("pytest"), first.tokens(300_000), first.stop()
    agent = folder.agent()
    agent.read(), agent.boot(folder.launches(after_minutes=6)[0]["prompt"])
    assert denied(agent.report("src/app.py"), "marathon.evidence") and reads_allowed(agent) == 2


@pytest.mark.parametrize("then", ["goes on", "is replanned", "changes hands", "is set aside"])
def test_an_old_question_does_not_let_any_message_end_a_later_wait(folder, then):
    agent = folder.agent().marathon(1)
    agent.act("ask_user", question="Which key?")
    if then == "goes on":
        agent.user("The id")
    elif then == "is replanned":
        agent.plan(2), agent.user("yes")
    else:
        if then == "is set aside":
            agent.user("set it aside")
        agent = folder.agent()
        agent.user("resume the marathon"), agent.user("yes")
    folder.send("unlock"), folder.agent().marathon(1, line="tidy"), agent.write("src/app.py")
    folder.send("unlock")
    assert agent.user("Tell me more about it").states["marathon"] == "paused"


def test_resuming_another_line_is_no_answer(folder):
    agent = folder.agent().marathon(1)
    agent.act("ask_user", question="Which key?")
    assert agent.user("resume line exporter").states["marathon"] == "paused"


@pytest.mark.parametrize("fate", ["is set aside", "is replanned", "is adjusted", "is loosened"])
def test_a_marathon_without_a_confirmation_excuses_no_neighbours_stray(folder, fate):
    agent = folder.agent().marathon(1, goal="Rewrite the notes", line="notes", scope=["docs"])
    other = folder.agent().marathon(1)
    if fate == "is set aside":
        other.user("set it aside")
    elif fate == "is loosened":
        edit_archive(folder, acceptance=[]), other.shell("pytest", ok=False)
    else:
        other.plan(2)
        if fate == "is adjusted":
            other.user("no")
    folder.send("unlock", line="importer"), folder.put("src/app.py", "by a script\n")
    agent.shell("pytest"), agent.report("docs/notes.md")
    assert asked(agent.act("marathon_finish"), "marathon.gates")


@pytest.mark.parametrize("wait", ["is locked out", "hands off"])
def test_a_marathon_that_waits_lets_the_agent_stop_with_a_task_open(make_world, wait):
    policy = {"marathon": {"handoff_needs_consent": False}}
    world = make_world("balanced", policy, machines=["marathon", "handoff", "ledger"], git=False)
    if wait == "is locked out":
        world.agent().marathon(1, line="tidy")
    agent = world.agent().planned(1)
    agent.act("longhorizon_open", title="Merge", kind="task", next="make merge"), agent.user("yes")
    if wait == "hands off":
        agent.tokens(300_000)
    assert agent.stop().allowed


def test_a_marathon_that_goes_on_holds_the_stop_again(folder):
    agent = folder.agent().marathon(1)
    agent.user("pause"), agent.user("continue")
    assert denied(agent.stop(), "marathon.early-stop")


def test_a_bare_trigger_takes_the_request_and_the_terms_from_before(folder):
    agent = folder.agent()
    agent.user(f"{REQUEST}\nScope: src"), agent.user("marathon mode")
    assert denied(agent.plan(1, scope=["docs"]), "marathon.card")
    agent.plan(1, goal="Load"), agent.user("yes")
    assert folder.engine.status()["lines"][0]["goal"] == f"{REQUEST}\nScope: src"


def test_a_full_request_replaces_both(folder):
    agent = folder.agent()
    agent.user("Look at the importer\nScope: src"), agent.user("Rewrite the notes, in marathon mode")
    agent.package(line="notes")
    assert folder.engine.status()["lines"][0]["goal"] == "Rewrite the notes, in marathon mode"
    assert agent.plan(1, scope=["docs"], line="").allowed


@pytest.mark.parametrize(
    ("given", "reply", "scope", "allowed"),
    [
        ("\nScope: src", "ok but you may change files anywhere", ".", True),
        ("\nScope: src", "ok but split B2. Then go on.", ".", False),
        ("\nScope: src", "not docs\nScope: src/app.py", "docs", False),
        ("", "ok but add docs to the scope", "src", True),
    ],
)
def test_what_widens_the_users_scope(folder, given, reply, scope, allowed):
    agent = folder.agent().planned(1, f"{REQUEST}, in marathon mode{given}")
    agent.user(reply)
    assert agent.plan(1, scope=[scope]).allowed == allowed


def test_a_card_may_split_a_constraint_or_word_it_at_more_length(folder):
    agent = folder.agent()
    agent.user(f"{REQUEST}, in marathon mode\nConstraints: keep the API and stay offline")
    assert agent.plan(1, constraints=["Keep the APIs", "Always stay offline"]).allowed


def test_starting_over_forgets_what_passed(folder):
    first = folder.agent().marathon(1)
    first.batch(1), first.user("resume the marathon"), first.user("start over"), first.plan(1), first.user("yes")
    first.read(), first.report("src/step1.py")
    assert denied(first.act("marathon_finish"), "marathon.gates")


def test_an_archive_that_was_read_at_the_resume_is_no_new_edit(folder):
    foreign_archive(folder, scope=["./src"])
    agent = folder.agent()
    agent.user("resume the marathon"), agent.user("ok but add docs"), agent.plan(3, scope=["docs"], line="")
    assert agent.user("yes").states["marathon"] == "running" and not folder.has(ARCHIVE)
    assert "docs" in folder.get(".marathon-refs.json") and len(list(folder.root.glob(".marathon-*"))) == 1
