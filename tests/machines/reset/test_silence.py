"""What is no loop in the `balanced` profile, and how a signal ends."""

import pytest

from support.loops import E010, fail, progress_files, restore, save, saved, signalled
from support.world import denied, quiet, rules

FAILED = "FAILED tests/test_rows.py::test_last - assert 2 == 3\n1 failed, 4 passed in 0.12s"
PASSED = "5 passed in 0.12s"


def work(agent, calls):
    return [agent.write(f"src/new{number}.py") for number in range(calls)]


def side_by_side(agent, name, calls):
    for number in range(calls):
        agent.send("tool_call", call=f"p{number}", kind="shell", command=f"./{name}{number}.sh")
    return [
        agent.send("tool_result", call=f"p{number}", ok=False, output="error: no daemon") for number in range(calls)
    ]


class TestOneFailure:
    def test_parallel_calls_count_once_and_each_later_round_counts_again(self, world):
        agent = world.agent()
        assert all(map(quiet, side_by_side(agent, "a", 4) + side_by_side(agent, "b", 4)))
        assert [rules(result) for result in side_by_side(agent, "c", 1)] == [{"reset.failures"}]

    def test_the_original_profile_counts_each_of_them(self, original):
        assert rules(side_by_side(original.agent(), "a", 2)[-1]) == {"reset.failures"}

    def test_a_failure_in_a_new_context_is_not_taken_for_a_parallel_one(self, eager):
        agent = eager.agent()
        work(agent, 3), fail(agent), agent.compact()
        assert rules(fail(agent)) == {"reset.failures"}

    @pytest.mark.parametrize("fixing", [False, True])
    def test_a_check_run_another_way_counts_only_after_a_change(self, world, fixing):
        agent = world.agent()
        for command in ("pytest | tail", "pytest | grep -i fail", "pytest -k last | tail"):
            work(agent, fixing)
            last = agent.shell(command, output=FAILED)
        assert ("reset.failures" in rules(last)) == fixing

    @pytest.mark.parametrize(("olds", "signals"), [("abc", False), ("aaa", True)])
    def test_refused_edits_signal_only_for_one_range(self, world, olds, signals):
        agent = world.agent()
        edits = [agent.edit("src/app.py", old, f"v{n}", ok=False, output="Not found") for n, old in enumerate(olds)]
        assert ("reset.failures" in rules(edits[-1])) == signals


class TestPipes:
    @pytest.mark.parametrize("third", ["tail -20", "tail -40", "tail -n 40", "tail --lines=40"])
    def test_the_count_of_lines_makes_no_new_call(self, world, third):
        agent = world.agent()
        assert all(quiet(agent.shell(f"pytest 2>&1 | tail -{lines}", output=FAILED)) for lines in (20, 30))
        assert denied(agent.shell(f"pytest 2>&1 | {third}", output=FAILED), E010)

    @pytest.mark.parametrize(
        "third", ["pytest", "pytest | head -20", "pytest -x | tail -20", "TZ=UTC pytest | tail -20", "pytest | grep E"]
    )
    def test_another_view_or_another_run_is_free(self, world, third):
        agent = world.agent()
        agent.shell("pytest | tail -20", output=FAILED), agent.shell("pytest | tail -30", output=FAILED)
        assert agent.shell(third, output=FAILED).allowed

    @pytest.mark.parametrize(
        ("failing", "later", "output", "ends"),
        [
            ("pytest | tail -20", "pytest 2>&1 | tail -5", PASSED, True),
            ("pytest | tail -20", "pytest", PASSED, True),
            ("pytest tests/test_rows.py -x | tail", "uv run pytest -q | tail -3", PASSED, True),
            ("pytest | tail -20", "pytest -k first | tail -20", PASSED, False),
            ("pytest | tail -20", "pytest | head -1", "== test session starts ==", False),
            ("pytest | tail -20", "pytest | tail -1", "FAIL: coverage is too low", False),
        ],
    )
    def test_which_piped_result_ends_the_signal(self, world, failing, later, output, ends):
        agent = world.agent()
        for _ in range(3):
            agent.write("src/app.py"), agent.shell(failing, output=FAILED)
        assert agent.states["reset"] == "signalled" and agent.write("src/app.py").allowed
        assert (agent.shell(later, output=output).states["reset"] == "working") == ends


class TestExpiry:
    @pytest.mark.parametrize(("calls", "expired"), [(9, False), (10, True)])
    def test_a_signal_ends_after_ten_other_successes(self, world, calls, expired):
        agent = signalled(world)
        work(agent, calls)
        assert quiet(agent.compact()) == expired and bool(progress_files(world)) != expired

    def test_reading_and_waiting_are_not_moving_on(self, world):
        agent = signalled(world)
        for _ in range(10):
            agent.read(), agent.shell("sleep 1")
        assert agent.states["reset"] == "signalled"

    def test_reads_that_succeed_outlive_a_broken_search(self, world):
        agent = world.agent()
        for query in "abc":
            agent.tool("search", query=query, ok=False, output="ENOENT: no such file or directory, posix_spawn")
        assert [agent.read().states["reset"] for _ in range(10)][-2:] == ["signalled", "working"]

    @pytest.mark.parametrize(("between", "signals"), [(9, True), (10, False)])
    def test_failures_that_are_far_apart_do_not_add_up(self, world, between, signals):
        agent = world.agent()
        for _ in range(3):
            last = agent.write("src/app.py").allowed and fail(agent)
            for number in range(between - 1):
                agent.shell(f"./job{number}.sh")
        assert ("reset.failures" in rules(last)) == signals

    def test_a_loop_that_comes_back_is_signalled_again(self, world):
        agent = signalled(world)
        work(agent, 10)
        failures = [agent.write("src/app.py").allowed and fail(agent) for _ in range(3)]
        assert [rules(failure) for failure in failures] == [set(), set(), {"reset.failures"}]

    def test_a_file_that_the_engine_wrote_closes(self, world):
        agent = signalled(world)
        agent.compact(), restore(agent), work(agent, 10)
        assert quiet(agent.compact()) and agent.read().allowed

    @pytest.mark.parametrize("autosaved", [False, True])
    def test_a_file_that_the_agent_wrote_stays_open(self, world, autosaved):
        agent = signalled(world) if autosaved else saved(world)
        if autosaved:
            agent.compact(), restore(agent), save(agent)
        work(agent, 12)
        assert agent.compact().states["reset"] == "restoring"

    @pytest.mark.parametrize(
        ("text", "state"), [("Leave that, and update the notes", "working"), ("continue", "signalled")]
    )
    def test_a_new_request_withdraws_the_signal_until_the_failure_comes_again(self, world, text, state):
        agent = signalled(world)
        assert agent.user(text).states["reset"] == state
        assert agent.write("src/app.py").allowed and fail(agent).states["reset"] == "signalled"

    def test_nothing_expires_in_the_original_profile(self, original):
        agent = signalled(original)
        assert agent.user("Leave that, and update the notes").states["reset"] == "signalled"


class TestComplaints:
    @pytest.mark.parametrize("texts", [("still broken", "it's still not working"), ("还是不行", "还是不行")])
    def test_the_second_after_a_fix_is_a_note_that_holds_nothing_up(self, world, texts):
        agent = world.agent()
        agent.write("src/app.py")
        assert quiet(agent.user(texts[0])) and agent.write("src/app.py").allowed
        assert rules(agent.user(texts[1])) == {"reset.circling"} and quiet(agent.write("src/app.py"))
        assert quiet(agent.user(texts[1])) and quiet(agent.compact()) and not progress_files(world)

    def test_without_a_fix_in_between_it_is_one_complaint(self, world):
        agent = world.agent()
        agent.write("src/app.py"), agent.user("still broken"), agent.read()
        assert quiet(agent.user("still broken"))

    @pytest.mark.parametrize(("others", "same"), [(2, True), (3, False)])
    def test_one_that_comes_much_later_is_about_something_else(self, world, others, same):
        agent = world.agent()
        agent.user("still broken"), agent.write("src/app.py")
        for number in range(others):
            agent.user(f"Rename column {number} in the export")
        assert ("reset.circling" in rules(agent.user("still broken"))) == same

    def test_the_original_profile_hears_only_its_own_phrases(self, original):
        agent = original.agent()
        assert all(agent.write("src/app.py").allowed and quiet(agent.user("still broken")) for _ in range(3))
