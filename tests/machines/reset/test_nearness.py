"""Which attempts E010 finds too near to one that failed."""

import pytest

from support.loops import CHECK, E010, declare, fail, resize, restore, restored, save, saved, stuck
from support.world import denied, quiet, rules


@pytest.mark.parametrize(
    "attempt",
    [
        fail,
        lambda agent: resize(agent, 300, 4000),
        lambda agent: agent.edit("src/app.py", "300", "4000"),
        lambda agent: agent.edit("src/app.py", "import csv\nsize = 300\n", "import csv\nsize = None\n"),
        lambda agent: agent.write("src/app.py", "size = 4000\n"),
        lambda agent: agent.shell("sed -i s/300/4000/ src/app.py"),
        lambda agent: agent.shell(f"sed -i s/300/4000/ src/app.py && {CHECK}"),
    ],
)
def test_near_attempts_are_blocked(original, attempt):
    refusal = attempt(restored(original))
    assert denied(refusal, E010) and refusal.states["reset"] == "blocked" and "difference_declare" in refusal.to_agent


@pytest.mark.parametrize(
    "news",
    [
        lambda agent: agent.edit("src/app.py", "def read(rows):", "def read(rows, skip=True):"),
        lambda agent: agent.edit("src/app.py", "size = 300\nstrict = True", "size = 300\nstrict = False"),
        lambda agent: agent.write("src/util.py"),
        lambda agent: agent.write("src/util.py", agent="helper"),
        lambda agent: agent.shell("pip install chardet"),
        lambda agent: agent.shell("export LANG=C"),
    ],
)
def test_something_new_is_free_and_so_is_testing_it(original, news):
    agent = saved(original)
    assert quiet(news(agent)) and fail(agent).allowed
    assert agent.read().allowed and denied(fail(agent), E010)


def test_regions_given_by_line(original):
    agent = original.agent()
    for text in ("a = 1\nb = 2\n", "a = 2\nb = 3\n"):
        agent.tool("edit", path="src/app.py", new=text, lines=[10, 11]), fail(agent)
    save(agent)
    assert agent.tool("edit", path="src/app.py", new="c = 1\n", lines=[12, 14]).allowed
    assert denied(agent.tool("edit", path="src/app.py", new="b = 4\n", lines=[11, 11]), E010)


def test_a_log_file_is_no_part_of_an_attempt(world):
    agent = world.agent()
    fail(agent, "pytest > out.log"), fail(agent, "pytest > out.log"), save(agent)
    assert denied(fail(agent, "pytest > out.log"), E010)
    assert agent.write("src/util.py").allowed and fail(agent, "pytest > out.log").allowed


def test_after_an_excluded_error_comes_back_any_change_is_near(original):
    agent = restored(original)
    assert agent.write("src/util.py").allowed and fail(agent).allowed and save(agent).allowed
    assert denied(agent.write("docs/notes.md"), E010) and agent.read().allowed
    assert restore(agent).allowed and denied(agent.write("docs/notes.md"), E010)
    agent.compact(), restore(agent)
    assert agent.write("docs/notes.md").allowed and denied(resize(agent, 300, 4000), E010)


def test_a_new_error_ends_the_block(original):
    agent = restored(original)
    agent.write("src/util.py"), fail(agent, error="OSError: closed file")
    assert resize(agent, 300, 4000).allowed and agent.states["reset"] == "guarded"


@pytest.mark.parametrize(
    "undo",
    [
        lambda agent: resize(agent, 300, 1),
        lambda agent: resize(agent, 300, 20).allowed and resize(agent, 20, 1),
        lambda agent: agent.write("src/app.py", "size = 1\n"),
        lambda agent: agent.shell("git checkout src/app.py"),
        lambda agent: agent.shell("git stash"),
    ],
)
def test_a_failure_that_stays_after_an_undo_excludes_nothing(original, undo):
    agent = saved(original)
    assert undo(agent).allowed and fail(agent).allowed
    assert resize(agent, 1, 300).allowed and fail(agent).allowed
    assert denied(resize(agent, 300, 4000), E010)


def test_whole_files_can_be_undone_but_not_repeated(original):
    agent = original.agent()
    for text in ("size = 20\n", "size = 300\n"):
        agent.write("src/app.py", text), fail(agent)
    save(agent)
    assert denied(agent.write("src/app.py", "size = 20\n"), E010)
    assert agent.write("src/app.py", "size = 1\n").allowed


def test_a_declaration_permits_one_attempt_of_several_writes(original):
    agent = saved(original)
    fail(agent)
    assert declare(agent).states["reset"] == "saved"
    assert resize(agent, 300, 4000).allowed and resize(agent, 4000, 50_000).allowed and fail(agent).allowed
    assert denied(fail(agent), E010)
    assert denied(declare(agent, changed="the size now comes from the header!"), "reset.difference")
    assert declare(agent, changed="read() drops rows without a comma").allowed and fail(agent).allowed


@pytest.mark.parametrize(
    "changes", [{"failure": 9}, {"failure": 0}, {"changed": "换个角度"}, {"why": ""}, {"verify": "try again"}]
)
def test_a_poor_declaration_permits_nothing(world, changes):
    agent = saved(world)
    assert denied(declare(agent, **changes), "reset.difference") and denied(fail(agent), E010)


def test_the_users_reply_permits_one_attempt(original):
    agent = saved(original)
    fail(agent)
    question = agent.act("ask_user", question="May blank rows be dropped?")
    assert all(part in question.to_user for part in ("empty row", "Raise the buffer size", "May blank rows"))
    agent.user("Go ahead", origin="host")
    assert denied(fail(agent), E010) and agent.states["reset"] == "asking"
    agent.user("Try a different approach: drop them")
    assert resize(agent, 300, 4000).allowed and fail(agent).allowed and denied(resize(agent, 4000, 5), E010)


def test_a_question_outlives_compaction_and_a_stop_word_answers_nothing(world):
    agent = world.agent()
    fail(agent), fail(agent), fail(agent)
    agent.act("ask_user", question="May blank rows be dropped?")
    assert "May blank rows" in agent.compact().to_user
    assert agent.user("stop").states["reset"] == "blocked" and denied(fail(agent), E010)


def test_an_ordinary_question_permits_nothing(original):
    agent = saved(original)
    assert agent.act("ask_user", question="Which branch?").to_user == "Which branch?"
    agent.user("main")
    assert denied(fail(agent), E010)


def test_without_the_predicament_the_reply_still_permits(make_world):
    agent = saved(make_world("original", policy={"rules": {"reset.ask-user": "off"}}))
    fail(agent)
    assert agent.act("ask_user", question="Now what?").to_user == "Now what?"
    agent.user("Run it once more")
    assert fail(agent).allowed


@pytest.mark.parametrize("mode", ["warn", "off"])
def test_e010_can_be_switched(make_world, mode):
    agent = saved(make_world(policy={"rules": {E010: mode}}))
    again = fail(agent)
    assert again.allowed and (E010 in rules(again)) == (mode == "warn") and again.states["reset"] == "saved"
    assert agent.act("progress_close", note="Dropped").allowed


class TestWhenOnlyRepeatsAreNear:
    def test_debugging_is_free_until_the_sixth_same_failure(self, world):
        agent = world.agent()
        for _ in range(6):
            assert agent.write("src/app.py").allowed and fail(agent).allowed
        assert denied(agent.write("docs/notes.md"), E010) and agent.read().allowed
        assert agent.shell("git stash").allowed and fail(agent).allowed and agent.shell("git stash pop").allowed

    def test_a_new_request_frees_other_work(self, world):
        agent = world.agent()
        for _ in range(6):
            agent.write("src/app.py"), fail(agent)
        agent.user("Leave the importer for now and update the notes")
        assert agent.write("docs/notes.md").allowed

    def test_the_user_may_have_changed_something(self, world):
        agent = stuck(world)
        agent.user("I have replaced the input file")
        assert fail(agent).allowed
        agent.user("continue")
        assert denied(fail(agent), E010)

    def test_one_error_from_many_commands_is_no_loop(self, world):
        agent = world.agent()
        assert all(agent.shell(f"./job{n}.sh", ok=False, output="error: timed out").allowed for n in range(9))

    @pytest.mark.parametrize("errors", [("OSError: a", "OSError: a"), ("OSError: a", "OSError: b")])
    @pytest.mark.parametrize("sizes", [(1, 20, 300, 20, 300, 20), (1, 20, 1, 20, 1, 20)])
    def test_two_edits_in_turn_are_blocked(self, world, sizes, errors):
        agent = world.agent()
        for turn in range(4):
            assert resize(agent, *sizes[turn : turn + 2]).allowed and fail(agent, error=errors[turn % 2]).allowed
        refusal = resize(agent, *sizes[4:])
        assert denied(refusal, E010) and "1. edit src/app.py" in refusal.to_agent
        assert declare(agent).allowed and resize(agent, *sizes[4:]).allowed

    def test_a_refused_edit_may_be_sent_again_after_reading_the_file(self, world):
        agent = world.agent()

        def edit():
            return agent.edit("src/app.py", "size", "length", ok=False, output="File has not been read yet")

        assert edit().allowed and edit().allowed and denied(edit(), E010)
        assert agent.read("src/app.py").allowed and edit().allowed

    @pytest.mark.parametrize(
        ("place", "elsewhere"), [({"old": "size"}, {"old": "size = 1"}), ({"lines": [3, 4]}, {"lines": [3, 5]})]
    )
    @pytest.mark.parametrize("way", ["another range", "another tool", "a fresh read", "another file"])
    def test_refused_edits_block_only_an_edit_of_a_refused_range(self, world, place, elsewhere, way):
        agent = world.agent()

        def edit(new, where=place, path="src/app.py", **result):
            return agent.tool("edit", path=path, new=new, **where, **result)

        for number, error in enumerate(("indent", "bracket", "indent")):
            assert edit(f"v{number}", ok=False, output=f"SyntaxError: {error}").allowed
        refusal = edit("v4")
        assert denied(refusal, E010) and "Next: read src/app.py again" in refusal.to_agent
        ways = {
            "another range": lambda: edit("v4", elsewhere),
            "another tool": lambda: agent.write("src/app.py"),
            "a fresh read": lambda: agent.read("src/app.py").allowed and edit("v4"),
            "another file": lambda: edit("v4", path="src/util.py"),
        }
        assert ways[way]().allowed

    def test_an_edit_that_is_always_refused_holds_up_no_other_work(self, world):
        agent = world.agent()
        for _ in range(7):
            agent.read("src/app.py")
            assert agent.edit("src/app.py", "size", "length", ok=False, output="String not found").allowed
        assert agent.write("src/app.py").allowed

    def test_detours_do_not_hide_a_failure_that_keeps_coming(self, world):
        agent = world.agent()
        for number in range(11):
            assert agent.write("src/app.py").allowed and fail(agent, error=f"OSError: {number % 2}").allowed
        assert denied(agent.write("src/app.py"), E010)

    def test_red_and_green_may_take_turns_for_ever(self, world):
        agent = world.agent()
        for _ in range(8):
            steps = resize(agent, 1, 20), fail(agent), resize(agent, 20, 1), agent.shell(CHECK)
            assert all(map(quiet, steps))


def test_a_clock_that_jumps_back_after_a_write_does_not_excuse_a_loop(world):
    agent = world.agent()
    agent.write("src/app.py")
    world.wait(-60)
    verdicts = [agent.shell("pytest", ok=False, output="KeyError: 'id'").verdict for _ in range(3)]
    assert verdicts == ["allow", "allow", "deny"]


def test_an_append_is_near_only_the_same_append(original):
    agent = original.agent()
    for name in "ab":
        agent.shell(f"echo {name} >> requirements.txt"), fail(agent)
    save(agent)
    assert denied(agent.shell("echo a >> requirements.txt"), E010)
    assert agent.shell("echo c >> requirements.txt").allowed and agent.write("requirements.txt").allowed
    assert fail(agent).allowed and agent.shell("echo d >> requirements.txt").allowed


def test_a_command_that_writes_and_tests_is_a_test_once_something_else_is_new(original):
    agent = saved(original)
    agent.shell("pip install chardet")
    assert denied(agent.shell("sed -i s/300/4000/ src/app.py"), E010)
    assert agent.shell(f"sed -i s/300/4000/ src/app.py && {CHECK}").allowed


def test_a_region_is_near_only_for_the_failure_that_it_led_to(original):
    agent = original.agent()
    agent.write("src/util.py"), fail(agent, error="OSError: closed"), save(stuck(original, agent))
    assert agent.write("src/util.py").allowed


def test_a_read_that_keeps_failing_neither_blocks_other_work_nor_hides_a_loop(make_world):
    agent = make_world(policy={"reset": {"stuck_failures": 3}}, git=False).agent()

    def look():
        return agent.shell("cd src"), agent.read("missing", ok=False, output="File does not exist")

    for _ in range(3):
        look()
    assert agent.write("src/app.py").allowed
    for _ in range(3):
        agent.write("src/app.py"), fail(agent)
    look()
    assert denied(agent.write("docs/notes.md"), E010)


def test_the_attempts_of_one_failure_go_when_it_is_solved_and_no_others(world):
    agent = world.agent()
    for _ in range(2):
        agent.write("docs/notes.md", "a"), fail(agent, "make docs", "OSError: no pandoc")
    for _ in range(2):
        agent.write("src/app.py", "b"), fail(agent)
    agent.shell("cd ."), agent.shell(CHECK)
    assert agent.write("src/app.py", "b").allowed and denied(agent.write("docs/notes.md", "a"), E010)
