"""Stops, pauses, termination and setting aside."""

import pytest

from support.relay import ARCHIVE, archive, line_status
from support.world import EDITS, FILES, asked, denied, quiet


def test_an_early_stop_names_what_is_left(folder):
    agent = folder.agent().marathon(2, limits={"mini_compact_calls": 2})
    assert "B1 Step 1; B2 Step 2" in agent.stop().to_agent
    assert agent.batch(1).states["marathon"] == "compacted"
    refused = agent.stop()
    assert denied(refused, "marathon.early-stop") and "finished: B2 Step 2." in refused.to_agent
    agent.batch(2)
    assert "marathon_finish" in agent.stop().to_agent
    assert quiet(agent.stop(agent="scout")) and quiet(folder.agent().stop())


@pytest.mark.parametrize(
    ("answer", "state"),
    [
        ("Use the second file", "running"),
        ("no", "running"),
        ("start over", "running"),
        ("Do the rest in one go", "running"),
        ("pause", "paused"),
        ("stop", "paused"),
        ("terminate", "stopped"),
    ],
)
def test_a_question_pauses_and_most_answers_go_on(folder, answer, state):
    agent = folder.agent().marathon()
    question = agent.act("ask_user", question="Which file?")
    assert (question.states["marathon"], question.to_user) == ("paused", "Which file?") and quiet(agent.stop())
    assert agent.user(answer, origin="host").states["marathon"] == "paused"
    assert agent.user(answer).states["marathon"] == state


def test_after_the_users_own_pause_only_continue_goes_on(folder):
    agent = folder.agent().marathon()
    agent.act("ask_user", question="Which file?"), agent.user("pause")
    assert agent.user("What have you done so far?").states["marathon"] == "paused"
    assert "Deliverable: src/step1.py" in agent.user("continue").to_agent
    assert denied(agent.stop(), "marathon.early-stop")


def test_an_approval_is_no_answer_to_the_agents_question(folder):
    agent = folder.agent().marathon()
    agent.act("ask_user", question="Which file?"), agent.shell("make")
    assert agent.user("continue").states["marathon"] == "paused" and agent.shell("make").allowed


@pytest.mark.parametrize(
    ("word", "resume", "go_on"),
    [
        ("pause", "resume the marathon", "continue"),
        ("stop", "resume the marathon", "go on"),
        ("暂停", "按长跑模式续跑", "继续"),
        ("停止", "按长跑模式续跑", "继续执行"),
    ],
)
def test_a_pause_gives_the_resume_phrase(folder, word, resume, go_on):
    agent = folder.agent().marathon()
    paused = agent.user(word)
    assert paused.states["marathon"] == "paused" and resume in paused.to_user and quiet(agent.stop())
    assert agent.user(go_on).states["marathon"] == "running"


def test_an_interrupt_pauses_and_holds_changes(folder):
    agent = folder.agent().marathon()
    paused = agent.stop(interrupted=True)
    assert paused.allowed and paused.states["marathon"] == "paused" and "resume the marathon" in paused.to_user
    refused = agent.write("src/app.py")
    assert denied(refused, "marathon.unconfirmed") and "is paused" in refused.to_agent
    assert asked(agent.shell("make"), "marathon.unconfirmed") and quiet(agent.read())


@pytest.mark.parametrize("text", ["终止那个进程", "Pause the video before the test", "stop the server first"])
def test_a_control_word_inside_an_instruction_is_none(folder, text):
    said = folder.agent().marathon().user(text)
    assert quiet(said) and said.states["marathon"] == "running"


def test_a_call_in_flight_completes_in_a_pause(folder):
    agent = folder.agent().marathon(batches=EDITS)
    agent.send("tool_call", call="slow", kind="shell", command="pytest")
    agent.user("pause")
    agent.send("tool_result", call="slow", ok=True, output="")
    agent.user("continue")
    assert agent.report("src/app.py").allowed


def test_a_new_request_in_a_pause_shelves_the_old_marathon(folder):
    agent = folder.agent().marathon()
    agent.user("pause")
    assert agent.user("marathon mode").states["marathon"] == "running"
    assert agent.user("Rewrite the notes in one go").states["marathon"] == "running"
    agent.user("pause")
    assert agent.user("Rewrite the notes in one go").states["marathon"] == "exploring"
    assert line_status(folder)["holder"] == "" and archive(folder)["current_batch"]["status"] == "paused"


def test_terminating_rolls_back_the_unfinished_batch(folder):
    agent = folder.agent().marathon()
    agent.batch(1)
    finished = folder.get("src/step1.py")
    folder.put("src/data.bin", b"\xff\x00\r\n")
    for path in ("src/step1.py", "src/app.py", "src/app.py", "src/data.bin", "src/step2.py"):
        agent.write(path, f"half done at {folder.now}\n")
    agent.shell("rm src/util.py", effect=(folder.root / "src/util.py").unlink, host_approves=True)
    agent.write("docs/notes.md", host_approves=True)
    ended = agent.user("terminate")
    assert ended.states["marathon"] == "stopped" and "Finished: B1 Step 1." in ended.to_user
    assert "Gates not passed: Acceptance" in ended.to_user and "Not rolled back" not in ended.to_user
    assert {path: folder.get(path) for path in FILES} == FILES and not folder.has("src/step2.py")
    assert folder.get("src/step1.py") == finished and (folder.root / "src/data.bin").read_bytes() == b"\xff\x00\r\n"
    (kept,) = folder.root.glob(".batonpass/rolled-back/*/src/step2.py")
    assert "half done" in kept.read_text() and kept.parent.parent.name in ended.to_user
    assert quiet(agent.write("README.md")) and quiet(agent.stop())


def test_what_was_committed_or_changed_by_others_stays_and_is_listed(world):
    agent = world.agent().marathon()
    agent.write("src/app.py", "committed\n")
    world.commit()
    agent.write("src/util.py"), agent.write("src/both.py")
    world.put("src/util.py", "by the user\n"), world.put("src/both.py", "by the user\n")
    agent.write("src/both.py", "on top of the user's\n")
    (listed,) = (line for line in agent.user("terminate").to_user.splitlines() if line.startswith("Not rolled back"))
    kept = {"src/app.py": "committed\n", "src/util.py": "by the user\n", "src/both.py": "on top of the user's\n"}
    assert all(world.get(path) == text and path in listed for path, text in kept.items())


def test_committing_the_last_batch_does_not_protect_this_ones_writes(world):
    agent = world.agent().marathon()
    agent.batch(1)
    world.commit()
    agent.write("src/step1.py", "half done\n")
    assert "Rolled back: src/step1.py" in agent.user("terminate").to_user
    assert world.git("status", "--porcelain") == ""


def test_terminating_works_while_a_new_card_waits(folder):
    agent = folder.agent().marathon()
    agent.write("src/app.py"), agent.plan(4)
    assert "Rolled back: src/app.py" in agent.user("terminate").to_user
    assert folder.get("src/app.py") == FILES["src/app.py"]


def test_starting_over_puts_the_first_rounds_files_beyond_a_rollback(folder):
    agent = folder.agent().marathon()
    agent.batch(1)
    agent.user("resume the marathon"), agent.user("start over"), agent.plan(), agent.user("yes")
    agent.user("terminate")
    assert folder.has("src/step1.py")


@pytest.mark.parametrize(
    ("phrase", "resume"), [("set it aside", "resume line importer"), ("先放一放", "接续 importer")]
)
def test_a_marathon_that_is_set_aside_can_be_resumed(folder, phrase, resume):
    agent = folder.agent().marathon()
    agent.batch(1)
    freed = agent.user(phrase)
    assert freed.states["marathon"] == "idle" and resume in freed.to_user and folder.has(ARCHIVE)
    assert quiet(agent.write("docs/notes.md")) and quiet(agent.stop()) and quiet(folder.agent().write("src/app.py"))
    assert agent.user(resume).states["marathon"] == "resuming"
    assert "src/step2.py" in agent.user("yes").to_agent


@pytest.mark.parametrize("card", [False, True])
def test_a_plan_that_is_set_aside_leaves_nothing_to_resume(folder, card):
    agent = folder.agent()
    agent.user("Rework the importer in one go")
    if card:
        agent.plan()
    freed = agent.user("set it aside")
    assert freed.states["marathon"] == "idle" and "free for other work" in freed.to_agent
    assert not folder.engine.status()["lines"] and quiet(agent.write("src/app.py"))
    assert quiet(agent.user("set it aside"))


def test_a_file_too_large_to_save_is_listed_and_left(folder):
    folder.put("src/big.bin", b"x" * (8 * 1024 * 1024 + 1))
    agent = folder.agent().marathon()
    agent.write("src/big.bin", "small\n")
    assert "not saved: src/big.bin" in agent.user("terminate").to_user and folder.get("src/big.bin") == "small\n"
