"""What the context reset says and writes, from a signal to the closing of PROGRESS."""

import pytest

from support.loops import CHECK, ERROR, PROGRESS, declare, fail, resize, restore, restored, save, saved, stuck

PLAN = "The parser drops the last row of the file, so I will enlarge the buffer and run the import once more."
SESSION_FILE = "specforge/changes/session/progress/s1-PROGRESS.md"
LANGUAGES = pytest.mark.parametrize("language", ["en", "zh"])


@LANGUAGES
def test_a_loop_is_saved_and_restored(story, language):
    with story(policy={"language": language}, git=False) as world:
        world.begin()
        agent = stuck(world)
        agent.shell("make")
        save(agent)
        world.show(PROGRESS)
        agent.compact()
        agent.read()
        restore(agent)
        agent.write("src/util.py", "skip_blank = True\n")
        agent.shell(CHECK)


@pytest.mark.parametrize(
    "signal",
    [
        pytest.param(lambda agent: agent.tokens(50_001), id="tokens"),
        pytest.param(lambda agent: (agent.say(PLAN), agent.say(PLAN)), id="repetition"),
        pytest.param(lambda agent: agent.user("We are going in circles"), id="circling"),
    ],
)
def test_a_signal_is_saved_for_the_agent(story, signal):
    with story(git=False) as world:
        agent = world.agent()
        world.begin()
        signal(agent)
        agent.send("compact")
        world.show(SESSION_FILE)
        agent.send("session_start", source="compact")
        restore(agent)


def test_an_autosave_speaks_the_users_language(story):
    with story(git=False) as world:
        agent = world.agent()
        agent.user("让导入脚本读完每一行")
        world.begin()
        agent.shell("./import.sh", ok=False), agent.shell("./import.sh", ok=False)
        agent.end()
        world.show(SESSION_FILE)


def test_a_poor_save_is_refused(story):
    with story(git=False) as world:
        agent = stuck(world)
        world.begin()
        save(agent, goal=" ", next_action="")
        save(agent, excluded=[])
        save(agent, excluded=[{"approach": "Raise the buffer size", "reason": " "}])
        save(agent, hypothesis="Increase the buffer size again")
        world.begin("Once a file lists them, the excluded approaches need not be repeated, but they still count")
        save(agent)
        save(agent, excluded=[], hypothesis="Increase the buffer size again")
        save(agent, excluded=[], hypothesis="The header is read twice")


def test_a_poor_restore_is_refused(story):
    with story(git=False) as world:
        owner, other = saved(world), world.agent()
        save(world.agent(), task="columns")
        owner.compact()
        world.put("specforge/changes/export/progress/rows-PROGRESS.md", "## Goal\nonly this\n")
        world.begin("By the session that saved")
        restore(owner, approach=" ")
        restore(owner, difference="Increase the buffer size")
        restore(owner, change="report")
        world.begin("By another")
        restore(other)
        restore(other, change="import")
        restore(other, change="export")
        restore(other, change="import", task="rows")


def test_a_declaration_is_judged(story):
    with story(git=False) as world:
        world.begin()
        declare(world.agent())
        world.pause()
        agent = saved(world)
        world.begin("After three excluded approaches")
        declare(agent, failure=4)
        declare(agent, changed="try again more carefully", verify="")
        declare(agent, why="换个角度")
        declare(agent, failure=3, why="A fixed size\n  cuts the last row in two")
        declare(agent)


@LANGUAGES
def test_the_user_is_shown_the_predicament(story, language):
    with story(policy={"language": language}, git=False) as world:
        agent = saved(world)
        fail(agent, "make docs", "OSError: no pandoc")
        world.begin()
        resize(agent, 300, 4000)
        agent.act("ask_user", question="May blank rows be dropped?")
        agent.user("Yes, drop them")
        resize(agent, 300, 4000)


def test_the_predicament_is_shown_again_in_a_new_context(story):
    with story("balanced", git=False) as world:
        agent = world.agent()
        fail(agent), fail(agent), fail(agent)
        agent.act("ask_user", question="May blank rows be dropped?")
        world.begin()
        agent.compact()
        agent.user("stop")
        agent.compact()


def test_an_excluded_error_comes_back(story):
    with story(git=False) as world:
        agent = restored(world)
        agent.write("src/util.py")
        world.begin()
        fail(agent)
        agent.write("docs/notes.md", "")


def test_the_same_call_is_refused(story):
    with story("balanced", git=False) as world:
        agent = world.agent()
        world.begin()
        for _ in range(3):
            agent.shell("pytest   -q", ok=False, output="KeyError: 'id'")
        agent.write("src/app.py", "")


def test_the_same_write_is_refused(story):
    with story("balanced", git=False) as world:
        agent = world.agent()
        for size, error in ((20, "OSError: short"), (300, "OSError: long")) * 2:
            agent.write("src/app.py", f"size = {size}\n"), fail(agent, error=error)
        world.begin()
        agent.write("src/app.py", "size = 20\n")


def test_a_file_that_refuses_edits_is_left_alone(story):
    with story("balanced", git=False) as world:
        agent = world.agent()
        world.begin()
        for number, error in enumerate(("indent", "bracket", "indent", "quote", "comma")):
            agent.edit("src/app.py", "size", f"v{number}", ok=False, output=f"SyntaxError: {error}")


def test_whatever_is_tried_fails(story):
    with story("balanced", git=False) as world:
        agent = world.agent()
        for number in range(6):
            for name in "abcd"[: number + 1]:
                agent.write(f"src/{name}.py")
            fail(agent)
        world.begin()
        agent.shell("make")


def test_an_undo_is_listed_as_one(story):
    with story(git=False) as world:
        agent = saved(world)
        agent.shell("git stash"), fail(agent)
        world.begin()
        fail(agent)


def test_a_subagent_reports_and_keeps_no_file(story):
    with story(git=False) as world:
        agent = saved(world)
        note = {"goal": "Read rows", "excluded": [], "hypothesis": "A blank line", "next_action": "Skip it"}
        world.begin()
        agent.send("action", agent="scout", name="progress_write", args=note)
        plan = {"approach": "Skip blank lines", "difference": "It changes read()"}
        agent.send("action", agent="scout", name="progress_restore", args=plan)
        agent.send("action", agent="scout", name="progress_close", args={"note": "Solved"})
        for _ in range(3):
            agent.shell("make docs", ok=False, output="OSError: no pandoc", agent="scout")


def test_closing_by_hand(story):
    with story(git=False) as world:
        world.begin()
        world.agent().act("progress_close", note="Done")
        world.pause()
        agent = saved(world)
        fail(agent, "make docs", "OSError: no pandoc")
        world.begin("While the failure stands")
        agent.act("progress_close", note=" ")
        agent.act("progress_close", note="The format was dropped")
        agent.user("yes")
        agent.act("progress_close", note="The format was dropped")


def test_a_damaged_file_is_reported_at_each_look(story):
    with story(git=False) as world:
        agent = saved(world)
        world.put(PROGRESS, "## Goal\nonly this\n")
        world.begin()
        agent.compact()
        restore(agent)
        save(agent)


def test_a_change_is_resumed_from_its_file(story):
    with story(git=False) as world:
        world.put(
            PROGRESS,
            f"## Goal\nRead\n  every row\n## Excluded\n- [Another parser] tried at noon, failed because: {ERROR}\n"
            "## Hypothesis\nA blank line\n## Next action\nSkip it\n",
        )
        world.put("specforge/changes/export/progress/rows-PROGRESS.md", b"\x00\x01\x02")
        world.agent().planned(line="notes")
        agent = world.agent()
        world.begin()
        agent.user("resume line export")
        agent.user("resume line import")
        restore(agent)
        save(agent, change="", task="")
        world.show(*world.engine.status()["progress"])
