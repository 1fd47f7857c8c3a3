"""From the trigger to a confirmed card."""

from functools import partial

import pytest

from support.relay import ARCHIVE, CONSENT, modes
from support.world import REQUEST


@pytest.fixture
def story(story):
    return partial(story, git=False, machines=["marathon", "handoff"])


TERMS = f"{REQUEST}, in marathon mode\nScope: src\nConstraints: keep the API, add no package\nAcceptance: pytest"
KEPT = [{"text": "Keep the API"}, {"text": "Add no package", "paths": ["./setup.py"], "commands": ["pip install"]}]


def test_exploring(story):
    with story(policy={"marathon": {"explore_calls": 2}}) as world:
        agent = world.agent()
        agent.user(REQUEST), agent.read()
        world.begin()
        agent.user("marathon mode"), agent.write("src/app.py"), agent.shell("pytest"), agent.read(), agent.read()
        agent.read(), agent.read(agent="helper"), agent.report("src/app.py")
        agent.compact(), agent.read(), agent.user("cancel"), agent.write("src/app.py")


def test_a_full_card(story):
    with story() as world:
        agent = world.agent()
        agent.user(TERMS)
        world.begin()
        agent.plan(
            goal=" Load all records ",
            scope=["./src/"],
            constraints=KEPT,
            priority="speed",
            batches=[{"summary": "Parse", "deliverable": "src/parse.py", "check": "make parse"}],
            high_risk=["git push"],
            limits={"calls_per_batch": 1, "mini_compact_calls": 9, "checkpoint_calls": 4},
        )
        agent.write("src/app.py"), agent.act("marathon_finish"), agent.stop(), agent.user("yes")
        world.show(ARCHIVE.replace("Make_t", "Load_a")), world.show_status()


def test_a_card_in_chinese(story):
    with story("balanced") as world:
        agent = world.agent()
        world.begin()
        agent.user("按长跑模式把重复的记录合并掉\n范围：src\n约束：不改接口")
        agent.plan(1, goal="合并记录", constraints=[{"text": "不改接口"}], line="")
        agent.user("确认"), world.show(".marathon-合并记录.json"), agent.batch(1), agent.act("marathon_finish")


def test_a_card_that_nobody_asked_for(story):
    with story(policy=modes(marathon__confirm="off")) as world:
        agent = world.agent()
        agent.user(REQUEST), agent.user(CONSENT), agent.user("Leave the notes alone\nScope: src")
        world.begin()
        agent.plan(1, scope=["src", "docs"]), agent.plan(1, goal="Load all: the rest!", line="")
        world.show_status()


def test_a_faulty_card_is_refused(story):
    with story(policy={"marathon": {"max_batches": 2}}) as world:
        agent = world.agent()
        agent.user(f"{REQUEST}, in marathon mode")
        blank = [{"summary": " ", "deliverable": ""}] * 2
        world.begin()
        agent.plan(0), agent.plan(1, goal=" "), agent.plan(3), agent.plan(1, line="a·b")
        agent.plan(1, limits={"calls_per_batch": 1, "mini_compact_calls": 0, "checkpoint_calls": -1})
        agent.plan(scope=[], acceptance=[{"text": " "}], stop_condition="", batches=blank)


def test_the_users_terms_hold(story):
    with story() as world:
        agent = world.agent()
        agent.user(TERMS)
        world.begin()
        agent.plan(1, scope=["src", "docs"], constraints=KEPT[:1], acceptance=[{"text": "It looks fine"}])


AMENDMENTS = {
    "adds": "ok but add docs to the scope\nConstraints: stay offline\nAcceptance: make lint",
    "replaces_scope": "change the scope to docs",
    "replaces_constraints": "Replace the constraints\nConstraints: stay offline",
    "replaces_acceptance": "Replace the acceptance\nAcceptance: make lint",
    "mentions": "ok but you may touch README.md too",
}


@pytest.mark.parametrize("how", AMENDMENTS)
def test_the_user_amends_the_terms(story, how):
    """A card that keeps nothing is refused with all the terms that now hold."""
    with story() as world:
        agent = world.agent().planned(1, TERMS, constraints=KEPT)
        world.begin()
        agent.user(AMENDMENTS[how])
        agent.plan(1, scope=["src", "docs", "README.md"], acceptance=[{"text": "It looks fine"}])


def test_a_card_waits_for_its_answer(story):
    with story() as world:
        agent = world.agent().planned(1)
        world.begin()
        agent.user("What time is it?"), agent.compact(), agent.user("no"), agent.user("terminate")
        world.show_status()


def test_a_new_card_keeps_the_finished_batches(story):
    with story() as world:
        agent = world.agent().marathon(3, request=f"{REQUEST}, in marathon mode\nScope: src")
        agent.batch(1), agent.write("docs/notes.md"), agent.user("yes"), agent.batch(2)
        (world.root / "src/step2.py").unlink()
        batches = [{"summary": "Step 1", "deliverable": "src/step1.py"}, {"summary": "Rest", "deliverable": "src"}]
        world.begin()
        agent.plan(line="other"), agent.plan(line="", scope=["src", "docs/notes.md"], batches=batches)
        agent.user("yes"), world.show(ARCHIVE)


def test_a_card_on_another_line_replaces_the_first(story):
    with story() as world:
        agent = world.agent().planned(1)
        agent.plan(1, line="loader")
        world.begin()
        world.agent().plan(1, line="loader"), agent.user("yes"), world.show_status()


def test_another_request_shelves_the_marathon(story):
    with story() as world:
        agent = world.agent().marathon(1)
        agent.user("pause")
        world.begin()
        agent.user("marathon mode"), agent.user("pause")
        agent.user("Rewrite the notes, in marathon mode\nScope: docs"), agent.plan(1, line="notes")
        world.show_status()
