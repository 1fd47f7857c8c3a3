"""What signals a reset, and what the signal holds up."""

import pytest

from support.loops import E010, fail, progress_files, resize, restore, save, stuck
from support.world import denied, quiet, rules

PLAN = "The parser drops the last row of the file, so I will enlarge the buffer and run the import once more."


def test_tokens_signal_above_the_limit_once_per_context(original):
    agent = original.agent()
    assert quiet(agent.tokens(50_000))
    assert "reset.tokens" in rules(agent.tokens(50_001)) and agent.states["reset"] == "signalled"
    save(agent, excluded=[])
    assert "reset.tokens" not in rules(agent.tokens(70_000)) and agent.states["reset"] == "saved"
    agent.compact()
    assert restore(agent).states["reset"] == "working"
    assert "reset.tokens" in rules(agent.tokens(70_000))


def test_repetition_compares_long_messages_with_the_one_before(original):
    agent = original.agent()
    for text in ("Done.", "Done.", PLAN, "Now I read the tests, to see what they expect of a file without rows.", PLAN):
        assert quiet(agent.say(text))
    assert "reset.repetition" in rules(agent.say(PLAN.replace("once more", "again")))


def test_only_a_human_says_that_the_work_circles(world):
    agent = world.agent()
    assert quiet(agent.user("We are going in circles", origin="host")) and quiet(agent.say("No progress."))
    assert "reset.circling" in rules(agent.user("一直没进展"))


def test_balanced_signals_at_three_failures_and_only_warns(world):
    agent = stuck(world)
    assert quiet(agent.tokens(90_000)) and quiet(agent.say(PLAN)) and quiet(agent.say(PLAN))
    resize(agent, 300, 4000)
    assert "reset.failures" in rules(fail(agent))
    assert rules(agent.write("src/util.py"), "warn") == {"reset.save-first"}
    assert "reset.failures" not in rules(fail(agent))
    resize(agent, 4000, 5)
    assert agent.shell("python src/app.py").states["reset"] == "working"
    assert quiet(agent.compact()) and not progress_files(world)


def test_a_signal_denies_all_but_reading_until_the_save(original):
    agent = stuck(original)
    assert agent.read().allowed and agent.shell("git log").allowed
    assert denied(agent.shell("make"), "reset.save-first")
    assert save(agent).to_user and agent.shell("make").allowed


def test_a_blocked_task_still_owes_its_save(original):
    agent = stuck(original)
    assert rules(fail(agent), "deny") == {"reset.save-first", E010} and agent.states["reset"] == "blocked"
    assert denied(agent.write("docs/notes.md"), "reset.save-first")


@pytest.mark.parametrize("mode", ["warn", "off"])
def test_a_signal_that_is_not_enforced_blocks_nothing_later(make_world, mode):
    world = make_world(policy={"rules": {"reset.tokens": mode, "reset.save-first": "enforce"}})
    agent = world.agent()
    assert ("reset.tokens" in rules(agent.tokens(60_000))) == (mode == "warn")
    assert quiet(agent.write("src/app.py")) and quiet(agent.compact()) and not progress_files(world)


@pytest.mark.parametrize(
    "result",
    [
        {"kind": "shell", "command": "grep -r id src", "exit_code": 1},
        {"kind": "shell", "command": "diff a b", "exit_code": 1, "output": "< error"},
        {"kind": "shell", "command": "test -f a", "exit_code": 1},
        {"kind": "search", "query": "id", "output": "No matches found"},
        {"kind": "shell", "command": "sleep 5; ./ready.sh", "output": "error: starting"},
    ],
)
def test_what_is_no_failure(world, result):
    agent = world.agent()
    assert all(quiet(agent.tool(ok=False, **result)) for _ in range(4))


def test_waiting_between_checks_is_polling(world):
    agent = world.agent()
    for _ in range(6):
        assert quiet(fail(agent, "./ready.sh")) and quiet(agent.shell("sleep 30"))


def test_silent_failures_are_the_same_only_for_one_call(eager):
    agent = eager.agent()
    assert quiet(agent.shell("./a.sh", ok=False)) and quiet(agent.shell("./b.sh", ok=False))
    assert "reset.failures" in rules(agent.shell("./a.sh", ok=False))


def test_a_streak_survives_other_failures_and_compaction(eager):
    agent = eager.agent()
    fail(agent)
    fail(agent, "make docs", "OSError: no pandoc")
    agent.compact()
    assert "reset.failures" in rules(fail(agent, "python3 src/app.py"))


@pytest.mark.parametrize(
    "between", [lambda a: a.shell("ruff check && python src/app.py"), lambda a: fail(a, error="OSError")]
)
def test_a_streak_ends_with_success_or_another_error(eager, between):
    agent = eager.agent()
    fail(agent), between(agent)
    assert "reset.failures" not in rules(fail(agent))


def test_a_file_tools_error_is_about_its_file(world):
    agent = world.agent()
    assert all(quiet(agent.read(name, ok=False, output="File does not exist.")) for name in "abc")


def test_a_subagent_has_failures_of_its_own(eager):
    agent = eager.agent()
    fail(agent, by="helper"), fail(agent, by="helper")
    refusal = fail(agent, by="helper")
    assert denied(refusal, E010) and "report" in refusal.to_agent and agent.states["reset"] == "working"
    assert quiet(agent.write("src/util.py", agent="helper")) and quiet(fail(agent))


def test_repetition_is_of_one_main_agents_messages(original):
    agent = original.agent()
    assert all(map(quiet, (original.agent().say(PLAN), agent.say(PLAN, agent="scout"), agent.say(PLAN))))


@pytest.mark.parametrize(("likeness", "length", "signals"), [(0.7, 40, True), (0.7, 39, False), (1, 40, False)])
def test_the_bounds_of_repetition(make_world, likeness, length, signals):
    agent = make_world("original", policy={"reset": {"repetition": likeness}}, git=False).agent()
    agent.say("a" * length)
    assert bool(agent.say("a" * length).findings) == signals


def test_each_cause_has_a_signal_of_its_own(original):
    agent = original.agent()
    agent.tokens(60_000), agent.say(PLAN)
    assert rules(agent.say(PLAN)) == {"reset.repetition"} and rules(agent.user("没进展")) == {"reset.circling"}
