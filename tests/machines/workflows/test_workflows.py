import pytest

from batonpass.runtime.history import replay
from batonpass.stores.memory import MemoryStore
from support.world import denied, quiet

TDD = """
[workflow.tdd]
start = "red"

[workflow.tdd.states.red]
deny = { write = "src/**" }
on = [{ failed = "pytest", to = "green" }]

[workflow.tdd.states.green]
deny = [{ write = "tests/**" }, { stop = true }]
message = "Make it pass."
on = [{ passed = "pytest", to = "review" }]

[workflow.tdd.states.review]
deny = { command = "git commit" }
question = "Is this change good?"
on = [{ confirmed = true, to = "red" }, { write = "src/**", to = "green" }]
"""
GREEN, RED = "3 passed in 0.1s", "FAILED tests/test_a.py::test_a - assert 0\n1 failed, 2 passed in 0.1s"


def to_review(agent):
    agent.shell("pytest", ok=False, output=RED)
    agent.write("src/app.py")
    entered = agent.shell("pytest", output=GREEN)
    assert entered.states["tdd"] == "review"
    return entered


@pytest.fixture
def world(make_world, tmp_path):
    world = make_world()
    world.put("batonpass.toml", TDD)
    return world


@pytest.mark.parametrize(
    ("command", "options", "state"),
    [
        ("pytest -k one tests/test_a.py", {"ok": False, "output": RED}, "green"),
        ("pytest | tail -3", {"output": RED}, "green"),
        ("pytest", {"ok": False, "output": "ERROR tests/test_a.py - ImportError\n1 error in 0.1s"}, "green"),
        ("pytest", {"ok": False, "exit_code": 127, "output": "bash: pytest: command not found"}, "red"),
        ("ruff check .", {"ok": False, "output": "Found 1 error."}, "red"),
        ("cat old.log", {"output": RED}, "red"),
    ],
)
def test_only_a_real_failure_counts(world, command, options, state):
    assert world.agent().shell(command, **options).states["tdd"] == state


def test_the_agent_is_told_where_it_stands_and_again_after_a_compaction(world):
    agent = world.agent()
    assert quiet(agent.read()) and "Next: see `pytest` fail" in agent.write("src/a.py").to_agent
    assert "“green”. The repository says: “Make it pass.”" in agent.shell("pytest", ok=False, output=RED).to_agent
    assert "Make it pass." in agent.compact().to_agent
    assert world.engine.status()["sessions"][0]["states"]["tdd"] == "green"


def test_only_a_humans_yes_to_that_question_moves_it(world):
    agent = world.agent()
    question = to_review(agent).question
    assert agent.stop().allowed
    agent.user("yes", origin="host"), agent.user("yes", agent="helper"), agent.user("what changed?")
    assert agent.states["tdd"] == "review"
    assert agent.send("answer", question=question.id, approve=True).states["tdd"] == "red"


@pytest.mark.parametrize("reply", ["no", "yes, but rename the function first"])
def test_after_a_no_it_asks_again_when_the_answer_is_needed(world, reply):
    agent = world.agent()
    to_review(agent)
    assert agent.user(reply).states["tdd"] == "review"
    refusal = agent.shell("git commit -am x")
    assert denied(refusal, "workflow.tdd") and agent.stop().allowed
    assert agent.user("yes").states["tdd"] == "red"


@pytest.mark.parametrize("reply", ["lgtm", "yes, commit it", "可以，提交吧"])
def test_a_yes_may_name_what_waits_for_it(world, reply):
    agent = world.agent()
    to_review(agent)
    told = agent.user(reply)
    assert told.states["tdd"] == "red" and told.to_agent.count("[workflow.tdd]") == 2


def test_one_call_cannot_pass_and_commit_before_the_review(world):
    agent = world.agent()
    agent.shell("pytest", ok=False, output=RED)
    assert denied(agent.shell("pytest && git commit -am x", output=GREEN), "workflow.tdd")


def test_what_follows_a_pass_is_not_judged_as_if_it_followed_a_failure(world):
    agent = world.agent()
    assert agent.shell("pytest && touch tests/test_b.py", output=GREEN).allowed
    assert denied(agent.shell("pytest; touch tests/test_b.py", output=RED), "workflow.tdd")


def test_a_no_may_have_a_way_of_its_own(under):
    agent = under(TDD.replace('{ write = "src/**", to = "green" }', '{ confirmed = false, to = "green" }')).agent()
    to_review(agent)
    assert agent.user("no").states["tdd"] == "green"


def test_a_question_goes_with_its_state(world):
    agent = world.agent()
    to_review(agent)
    assert agent.write("src/app.py").states["tdd"] == "green" and denied(agent.stop(), "workflow.tdd")
    assert agent.user("yes").states["tdd"] == "green"


def test_the_question_outlasts_a_clear(world):
    agent = world.agent()
    to_review(agent)
    cleared, told = agent.cleared()
    assert "Is this change good?" in told.to_user and cleared.user("yes").states["tdd"] == "red"


@pytest.mark.parametrize("reply", ["yes", "no"])
def test_its_answer_is_no_answer_to_a_marathon(world, reply):
    agent = world.agent().marathon()
    to_review(agent)
    assert agent.user(reply).states["marathon"] == "running"


def test_an_agent_that_is_told_to_wait_may_stop(world):
    agent = world.agent().marathon()
    to_review(agent)
    agent.write("src/util.py", ok=False), agent.write("docs/notes.md", host_approves=True)
    assert "Is this change good?" in agent.shell("git commit -am x").to_user and agent.stop().allowed


def test_at_night_the_question_is_parked(world):
    agent = world.agent().marathon()
    world.wait(60)
    to_review(agent)
    assert "Is this change good?" in world.engine.status()["inbox"][-1]["text"]
    assert agent.user("yes").states["tdd"] == "red" and not world.engine.status()["inbox"]


def test_the_first_match_is_taken_and_a_doubtful_one_is_not(under):
    agent = under("""
        [workflow.desk]
        start = "open"
        states.open.on = [
            { tool = "lookup", if = "input.tier > 2", to = "gold" },
            { tool = "lookup", ok = false, to = "lost" },
            { tool = "lookup", to = "plain" },
        ]
        states.gold.on = { stop = true, to = "open" }
        states.plain.on = { stop = true, to = "open" }
        states.lost.on = { stop = true, to = "open" }
    """).agent()
    for given, ok, state in [(3, True, "gold"), ("high", True, "plain"), (3, False, "lost")]:
        assert agent.tool("other", name="lookup", input={"tier": given}, ok=ok).states["desk"] == state
        assert agent.stop().states["desk"] == "open"


def test_a_task_whose_state_is_gone_starts_over_and_the_user_is_told(world):
    agent = world.agent()
    to_review(agent)
    world.put("batonpass.toml", TDD.replace("review", "checked"))
    told = agent.read()
    assert told.states["tdd"] == "red" and "no longer has the state “review”" in told.to_user
    assert quiet(agent.read()) and not world.engine.status()["sessions"][0]["questions"]


def test_a_task_whose_state_is_still_there_stays_in_it(world):
    agent = world.agent()
    agent.shell("pytest", ok=False, output=RED)
    world.put("batonpass.toml", TDD.replace("review", "checked"))
    assert "has changed. This task is in its state “green”" in agent.read().to_user
    assert agent.shell("pytest", output=GREEN).states["tdd"] == "checked"


def test_the_journal_replays_to_the_same_decisions(world):
    agent = world.agent()
    agent.write("src/a.py"), to_review(agent), agent.user("yes")
    context = world.engine._parts.context
    again = [(each.verdict, each.states) for each in replay(context.store, context.scope, MemoryStore())]
    assert again == [(entry["verdict"], entry["states"]) for entry in world.engine.journal()]
    assert {"machine": "tdd", "from": "red", "to": "green", "rule": "workflow.tdd"} in [
        move for entry in world.engine.journal() for move in entry["moves"]
    ]
