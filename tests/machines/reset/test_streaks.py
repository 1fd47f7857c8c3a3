"""How failures are counted, and what ends the count."""

import pytest

from batonpass import Tool
from support.loops import CHECK, E010, declare, fail, listed, near, resize, restore, restored, save, saved, stuck, trace
from support.world import denied, quiet, rules

SAME_CALL = "This call has failed, the same failure has come {} times, and nothing new has been done since."


def twice(world, command=CHECK):
    agent = world.agent()
    fail(agent, command), fail(agent, command)
    return agent


def refused_edit(agent, new="length", path="src/app.py", output="String not found"):
    return agent.edit(path, "size", new, ok=False, output=output)


@pytest.mark.parametrize(
    "step",
    [
        pytest.param(lambda agent: agent.shell("cd src"), id="cd"),
        pytest.param(lambda agent: agent.shell("sleep 5"), id="wait"),
        pytest.param(lambda agent: agent.shell("make clean"), id="run"),
        pytest.param(lambda agent: agent.shell("pytest > out.log"), id="run with a log"),
        pytest.param(lambda agent: agent.shell("touch src/new.py"), id="shell write"),
        pytest.param(lambda agent: agent.tool("delete", path="src/util.py"), id="delete"),
        pytest.param(lambda agent: agent.shell("touch src/new.py && make", ok=False), id="write before a failure"),
        pytest.param(lambda agent: agent.user("I have replaced the input file"), id="the user"),
    ],
)
def test_what_is_new_frees_the_failing_call_once_each_time(world, step):
    agent = twice(world)
    for _ in range(2):
        step(agent)
        assert fail(agent).allowed
    assert near(fail(agent)).startswith("This call has failed")


@pytest.mark.parametrize(
    "step",
    [
        pytest.param(lambda agent: agent.read("src/app.py"), id="read"),
        pytest.param(lambda agent: agent.shell("cat src/app.py"), id="cat"),
        pytest.param(lambda agent: agent.tool("search", query="size"), id="search"),
        pytest.param(refused_edit, id="refused edit"),
        pytest.param(lambda agent: agent.shell("make docs", ok=False), id="failed run"),
        pytest.param(lambda agent: agent.shell("make docs > out.log", ok=False), id="failed run with a log"),
        pytest.param(lambda agent: agent.shell("make docs | tee out.log", ok=False), id="failed run with tee"),
        pytest.param(lambda agent: agent.user("ok"), id="a bare word"),
        pytest.param(lambda agent: agent.user("We are going in circles with this importer"), id="a complaint"),
    ],
)
def test_what_is_not_new(world, step):
    agent = twice(world)
    step(agent)
    assert near(fail(agent)) == SAME_CALL.format(2)


def test_in_the_original_profile_the_users_words_are_not_new(original):
    agent = saved(original)
    agent.user("I have replaced the input file")
    assert denied(fail(agent), E010)


def test_a_refused_call_stays_refused_whatever_the_user_mentions(world):
    agent = twice(world)
    fail(agent), agent.user("By the way, the release is on Friday")
    assert denied(fail(agent), E010)


def test_a_run_that_came_before_the_failure_is_not_new_but_the_same_run_after_it_is(world):
    agent = world.agent()
    agent.shell("make"), agent.shell("cat missing", ok=False), agent.shell("make")
    agent.shell("cat missing", ok=False)
    assert denied(agent.shell("cat missing", ok=False), E010)
    assert agent.shell("make").allowed and agent.shell("cat missing", ok=False).allowed


def test_only_reading_the_refused_file_frees_its_edit(world):
    agent = world.agent()
    refused_edit(agent), refused_edit(agent), agent.read("src/util.py")
    assert near(refused_edit(agent)) == SAME_CALL.format(2)
    agent.shell("cat src/util.py src/app.py")
    assert refused_edit(agent).allowed


def test_a_good_edit_ends_the_refusals_of_its_file_only(world):
    agent = world.agent()
    for number in range(3):
        refused_edit(agent, f"a{number}"), refused_edit(agent, f"b{number}", "src/util.py")
    resize(agent, 1, 20)
    refused_edit(agent, "a3"), refused_edit(agent, "b3", "src/util.py")
    assert refused_edit(agent, "a4").allowed and denied(refused_edit(agent, "b4", "src/util.py"), E010)


@pytest.mark.parametrize(("limit", "reasons"), [(4, "abcde"), (0, "aaaaa")])
def test_refused_edits_are_free_if_each_has_a_new_reason_or_the_limit_is_off(make_world, limit, reasons):
    agent = make_world(policy={"reset": {"refused_edits": limit}}, git=False).agent()
    assert all(refused_edit(agent, f"v{n}", output=f"error: {reason}").allowed for n, reason in enumerate(reasons))


def test_refusals_for_new_reasons_are_free_beside_another_failure_that_repeats(world):
    agent = twice(world)
    assert all(refused_edit(agent, reason, output=f"error: {reason}").allowed for reason in "abcde")


def test_the_same_edit_refused_for_another_reason_starts_again(eager):
    agent = eager.agent()
    assert all(quiet(refused_edit(agent, output=f"error: {reason}")) for reason in "aba")


@pytest.mark.parametrize("kind", ["shell", "other"])
def test_one_error_is_one_failure_whichever_files_the_command_names(make_world, kind):
    agent = make_world(policy={"reset": {"failures": 2}}, git=False, tools={"load": Tool("read", "file")}).agent()
    for name in ("a.csv", "b.csv"):
        fields = {"command": f"cat {name}"} if kind == "shell" else {"name": "load", "input": {"file": name}}
        last = agent.tool(kind, ok=False, output="error: the disk is not mounted", **fields)
    assert rules(last) == {"reset.failures"}


def test_two_errors_of_one_file_are_two_failures(eager):
    agent = eager.agent()
    assert quiet(refused_edit(agent, "a", output="error: indent")) and quiet(refused_edit(agent, "b"))


@pytest.mark.parametrize(
    ("failing", "success", "ends"),
    [
        ("pytest", "timeout 60 pytest > out.log", True),
        ("make && pytest", "ruff check && make && pytest", True),
        ("pytest | tail", "pytest | tail", True),
        ("pytest", "pytest | tail", False),
        ("pytest", "pytest -k rows", False),
        ("pytest", "cd docs && pytest", False),
        ("make && pytest", "make", False),
    ],
)
def test_which_success_ends_a_streak(eager, failing, success, ends):
    agent = eager.agent()
    fail(agent, failing), agent.shell(success)
    assert quiet(fail(agent, failing)) == ends


def test_a_tool_of_the_application_is_solved_only_by_the_same_call(eager):
    agent = eager.agent()

    def load(name, ok):
        return agent.tool("other", name="load", input={"file": name}, ok=ok, output="error: no header")

    load("a", False), load("a", True)
    assert quiet(load("a", False))
    load("b", True)
    assert rules(load("a", False)) == {"reset.failures"}


def test_success_forgets_the_detours_of_every_spelling(make_world):
    agent = make_world(policy={"reset": {"stuck_failures": 3}}, git=False).agent()
    for command in (CHECK, "make docs"):
        for number in range(4):
            fail(agent, command, f"OSError: {command} {number % 2}")
    agent.shell(f"time {CHECK}")
    assert quiet(fail(agent, CHECK, f"OSError: {CHECK} 0"))
    assert rules(fail(agent, "make docs", "OSError: make docs 0")) == {"reset.failures"}


def test_without_a_limit_detours_always_start_the_count_again(original):
    agent = original.agent()
    assert all(quiet(fail(agent, error=f"OSError: {number % 2}")) for number in range(14))


def test_many_other_failures_do_not_push_out_one_that_repeats(world):
    agent = twice(world)
    assert all(quiet(fail(agent, f"make {name}", f"OSError: no {name}")) for name in "abcdefghijkl")
    assert denied(fail(agent), E010)


@pytest.mark.parametrize(("others", "remembered"), [(7, True), (8, False)])
def test_a_single_failure_is_forgotten_after_eight_others(eager, others, remembered):
    agent = eager.agent()
    fail(agent)
    for name in "abcdefgh"[:others]:
        fail(agent, f"make {name}", f"OSError: no {name}")
    assert ("reset.failures" in rules(fail(agent))) == remembered


def test_the_failure_that_progress_is_about_is_never_pushed_out(make_world):
    agent = make_world(policy={"reset": {"failures": 9}}, git=False).agent()
    fail(agent), save(agent)
    for name in "abcdefgh":
        fail(agent, f"make {name}", f"OSError: no {name}"), fail(agent, f"make {name}", f"OSError: no {name}")
    assert agent.shell(CHECK).states["reset"] == "working"


def test_each_spelling_of_a_failing_call_is_remembered(original):
    agent = original.agent()
    fail(agent, "./a.sh"), fail(agent, "./b.sh"), save(agent), fail(agent, "./c.sh")
    assert all(near(fail(agent, f"./{name}.sh")) == SAME_CALL.format(3) for name in "abc")


def test_in_the_balanced_profile_a_spelling_must_itself_fail_twice(world):
    agent = world.agent()
    assert all(fail(agent, f"./{name}.sh").allowed for name in "abab") and denied(fail(agent, "./a.sh"), E010)


@pytest.mark.parametrize(("writer", "free"), [("same session", True), ("another session", False)])
def test_a_write_that_lands_while_the_call_runs_is_still_untested(world, writer, free):
    agent = world.agent()
    fail(agent)
    agent.send("tool_call", call="slow", kind="shell", command=CHECK)
    (agent if free else world.agent()).write("src/util.py", agent="helper")
    agent.send("tool_result", call="slow", ok=False, output=trace(), exit_code=1)
    assert fail(agent).allowed == free


def test_a_command_that_writes_and_fails_has_tested_its_own_write(world):
    agent = twice(world, f"touch src/a.py && {CHECK}")
    assert near(fail(agent, f"touch src/a.py && {CHECK}")) == SAME_CALL.format(2)


class TestPolling:
    def test_a_poll_adds_nothing_to_the_count_but_a_retry_without_waiting_does(self, eager):
        agent = eager.agent()
        fail(agent), agent.shell("sleep 5")
        assert quiet(fail(agent))
        assert "has come 2 times" in fail(agent).to_agent

    def test_a_call_that_waits_is_never_near(self, original):
        agent = original.agent()
        for _ in range(2):
            agent.write("src/app.py"), fail(agent, "curl localhost")
        assert save(agent).allowed and all(quiet(fail(agent, "curl localhost")) for _ in range(3))

    def test_a_wait_does_not_hide_an_edit(self, original):
        assert denied(saved(original).shell("sed -i s/300/4000/ src/app.py && sleep 1"), E010)

    def test_one_wait_frees_one_retry(self, world):
        agent = twice(world)
        for _ in range(2):
            assert quiet(agent.shell("sleep 5")) and fail(agent).allowed
        assert near(fail(agent)) == SAME_CALL.format(2)

    def test_a_poll_in_a_new_spelling_counts_as_its_first_failure(self, world):
        agent = twice(world)
        agent.shell("sleep 5"), fail(agent, "./other.sh")
        assert fail(agent, "./other.sh").allowed and denied(fail(agent, "./other.sh"), E010)

    def test_a_new_answer_to_a_poll_ends_the_old_count(self, original):
        agent = original.agent()
        for size in (20, 300):
            agent.write("src/app.py", f"size = {size}\n"), fail(agent, "curl localhost")
        save(agent), fail(agent, "curl localhost", "OSError: starting")
        assert agent.write("src/app.py").allowed
        fail(agent, "curl localhost")
        assert agent.write("src/app.py").allowed
        fail(agent, "curl localhost")
        assert "has come 2 times" in near(agent.write("src/app.py"))


class TestTheList:
    def test_an_attempt_names_the_writes_since_anything_last_ran(self, world):
        agent = world.agent()
        agent.write("docs/notes.md"), agent.shell("make docs"), resize(agent, 1, 20), resize(agent, 20, 300)
        agent.shell("cat missing", ok=False), fail(agent)
        assert listed(agent) == [f"edit src/app.py (`+ size = 300`), then {CHECK}"]

    def test_a_later_attempt_names_all_writes_since_the_failure(self, world):
        agent = world.agent()
        fail(agent), agent.write("docs/notes.md"), agent.shell("make docs"), resize(agent, 1, 20), fail(agent)
        assert listed(agent) == [CHECK, f"edit docs/notes.md; src/app.py (`+ size = 20`), then {CHECK}"]

    def test_a_failed_run_has_tested_the_writes_before_it(self, world):
        agent = world.agent()
        resize(agent, 1, 20), fail(agent), fail(agent, "make docs", "OSError: no pandoc")
        assert listed(agent) == [f"edit src/app.py (`+ size = 20`), then {CHECK}", "make docs"]

    def test_a_read_that_fails_is_blamed_only_on_writes_to_what_it_reads(self, world):
        agent = world.agent()
        for _ in range(2):
            agent.write("a.json"), agent.write("src/app.py"), fail(agent, "jq . a.json", "parse error", exit_code=2)
        assert listed(agent) == ["edit a.json, then jq . a.json"]

    def test_a_refused_edit_is_blamed_on_no_earlier_write(self, world):
        agent = world.agent()
        agent.write("src/app.py"), refused_edit(agent)
        assert listed(agent) == ["edit src/app.py (`+ length`)"]

    def test_a_command_that_writes_for_itself_is_listed_as_it_is(self, world):
        agent = world.agent()
        fail(agent, "touch src/a.py &&\n  make")
        assert listed(agent) == ["touch src/a.py && make"]

    @pytest.mark.parametrize(
        ("path", "old", "new", "named"),
        [
            ("src/app.py", "import csv\nsize = 1", "import csv\n    size = 2", "src/app.py (`+ size = 2`)"),
            ("src/app.py", "import csv\nsize = 1", "import csv", "src/app.py (`- size = 1`)"),
            ("src/app.py", "size = 1", "rows[0] = load(rows[1])", "src/app.py (`+ rows[0] = load(rows[1])`)"),
            ("src/app.py", "size = 1", 'password = "MadeUp9Pass"', 'src/app.py (`+ password = "[secret]"`)'),
            ("src/app.py", None, "import csv\nsize = 2\n", "src/app.py"),
            (".env", "A=1", "A=MadeUp9Pass", ".env"),
        ],
    )
    def test_an_edit_of_code_is_named_by_the_first_line_that_it_changes(self, world, path, old, new, named):
        agent = world.agent()
        agent.tool("edit", path=path, old=old, new=new) if old else agent.write(path, new)
        fail(agent)
        assert listed(agent) == [f"edit {named}, then {CHECK}"]

    def test_a_long_command_is_clipped(self, world):
        agent = world.agent()
        fail(agent, f"make {'a' * 200}z")
        assert listed(agent) == [f"make {'a' * 55}…{'a' * 58}z"]

    def test_of_errors_that_keep_changing_the_last_five_attempts_are_kept(self, world):
        agent = world.agent()
        for name in "abcdefg":
            agent.write(f"{name}.txt"), fail(agent, "make", f"OSError: no {name}")
        assert listed(agent) == [f"edit {name}.txt, then make" for name in "cdefg"]

    def test_a_solved_failure_leaves_the_list(self, world):
        agent = stuck(world)
        agent.write("src/util.py"), agent.shell(CHECK), fail(agent, "make docs", "OSError: no pandoc")
        assert listed(agent) == ["make docs"]

    def test_it_stays_while_another_failure_on_it_stands(self, world):
        agent = twice(world)
        fail(agent, "make docs", "OSError: no pandoc"), fail(agent, "make docs", "OSError: no pandoc")
        declare(agent), fail(agent, "make docs", "OSError: no latex")
        agent.write("src/app.py"), agent.shell(CHECK)
        assert listed(agent) == [CHECK, "make docs", "make docs"]


class TestThePermit:
    def test_another_failure_or_success_does_not_spend_it(self, original):
        agent = saved(original)
        declare(agent), fail(agent, "make docs", "OSError: no pandoc"), agent.shell("make docs")
        assert resize(agent, 300, 4000).allowed

    @pytest.mark.parametrize("ok", [True, False], ids=["success", "another error"])
    def test_any_result_of_a_call_that_keeps_failing_spends_it(self, original, ok):
        agent = saved(original)
        fail(agent, "make docs", "OSError: no pandoc"), fail(agent, "make docs", "OSError: no pandoc"), save(agent)
        assert declare(agent).allowed and agent.shell("make docs", ok=ok, output="OSError: no latex").allowed
        assert denied(resize(agent, 300, 4000), E010)

    def test_an_excluded_error_from_another_call_spends_it(self, original):
        agent = stuck(original)
        save(agent, excluded=[{"approach": "Read it as UTF-16", "reason": "TypeError: bad codec"}])
        agent.compact(), restore(agent), declare(agent), fail(agent, "make docs", "TypeError: bad codec")
        assert denied(resize(agent, 300, 4000), E010)

    def test_it_does_not_outlast_the_context(self, original):
        agent = saved(original)
        declare(agent), agent.compact(), restore(agent)
        assert denied(resize(agent, 300, 4000), E010)


@pytest.mark.parametrize(("reach", "before"), [(stuck, "signalled"), (saved, "saved"), (restored, "guarded")])
def test_a_block_ends_where_it_began(eager, reach, before):
    agent = reach(eager)
    assert fail(agent).states["reset"] == agent.read().states["reset"] == "blocked"
    assert declare(agent).states["reset"] == before


def test_a_block_ends_when_the_failing_call_fails_differently(world):
    agent = twice(world)
    fail(agent)
    assert fail(agent, "make docs", "OSError: no pandoc").states["reset"] == "blocked"
    assert fail(agent, f"time {CHECK}", "OSError: closed").states["reset"] == "working"


def test_a_block_ends_when_a_failing_read_succeeds(world):
    agent = world.agent()
    for _ in range(3):
        agent.shell("cat data.csv", ok=False, output="cat: data.csv: No such file")
    assert agent.states["reset"] == "blocked"
    assert agent.shell("cat data.csv 2>/dev/null").states["reset"] == "working"
