"""The archive: when it is written, and what an outside edit of it can do."""

import pytest

from support.relay import ARCHIVE, archive, edit_archive, foreign_archive, modes
from support.world import REQUEST, asked, denied, quiet


def names(world):
    return sorted(path.name for path in world.root.glob(".marathon-*"))


def test_the_archive_follows_the_marathon(folder):
    agent = folder.agent().marathon(constraints=["Be brief"])
    assert archive(folder)["current_batch"] == {"id": "B1", "status": "in_progress", "summary": "Step 1"}
    agent.batch(1)
    expected = {
        "task_goal": REQUEST,
        "scope": ["src"],
        "constraints": ["Be brief"],
        "acceptance": ["The tests pass"],
        "stop_condition": "All records load",
        "completed_batches": ["B1"],
        "remaining_batches": [{"id": "B3", "summary": "Step 3", "deliverable": "src/step3.py"}],
        "artifacts": ["src/step1.py"],
    }
    saved = archive(folder)
    assert {key: saved[key] for key in expected} == expected and saved["checkpoint_time"].startswith("2026-09-2")


@pytest.mark.parametrize(("limits", "interval"), [({}, 10), ({"checkpoint_calls": 3}, 3)])
def test_it_is_written_every_few_calls(folder, limits, interval):
    agent = folder.agent().marathon(limits=limits)
    (folder.root / ARCHIVE).unlink()
    agent.read(agent="scout")
    for _ in range(interval - 1):
        agent.read()
    assert not folder.has(ARCHIVE)
    assert quiet(agent.read()) and folder.has(ARCHIVE)


@pytest.mark.parametrize(
    ("event", "status"),
    [
        (lambda agent: agent.shell("pytest", ok=False), "in_progress"),
        (lambda agent: agent.end(), "in_progress"),
        (lambda agent: agent.user("pause"), "paused"),
        (lambda agent: agent.act("ask_user", question="Which?"), "paused"),
        (lambda agent: agent.user("set it aside"), "paused"),
        (lambda agent: agent.package(), "handed_off"),
        (lambda agent: agent.user("terminate"), "stopped"),
    ],
    ids=["error", "end", "pause", "question", "set aside", "package", "terminate"],
)
def test_it_is_written_whenever_the_work_breaks_off(folder, event, status):
    agent = folder.agent().marathon()
    (folder.root / ARCHIVE).unlink()
    event(agent)
    assert archive(folder)["current_batch"]["status"] == status


def test_checkpoints_can_be_switched_off(make_world):
    world = make_world(policy=modes(marathon__checkpoint="off"), git=False)
    assert world.agent().marathon().batch(1).allowed and not names(world)


def test_an_unsafe_goal_gives_a_safe_name(folder):
    folder.agent().marathon(goal="../a:b/c")
    (name,) = names(folder)
    assert not set(name) & set("/:") and archive(folder, name)["task_goal"] == "../a:b/c"


def test_a_name_that_another_goal_holds_gets_a_suffix(folder):
    folder.agent().marathon()
    folder.agent().marathon(goal="Make the notes short", line="notes", scope=["docs"])
    assert names(folder) == [".marathon-Make_t-2.json", ARCHIVE] and archive(folder)["task_goal"] == REQUEST


@pytest.mark.parametrize(("finished", "files"), [(0, 1), (1, 2)])
def test_the_same_goal_again_replaces_only_an_archive_without_progress(folder, finished, files):
    agent = folder.agent().marathon()
    if finished:
        agent.batch(1)
    agent.user("terminate")
    agent.marathon()
    assert len(names(folder)) == files


def test_an_unreadable_file_keeps_its_name(folder):
    folder.put(ARCHIVE, "{")
    folder.agent().marathon()
    assert folder.get(ARCHIVE) == "{" and len(names(folder)) == 2


def test_an_outside_edit_is_read_back_but_undoes_no_batch(folder):
    agent = folder.agent().marathon()
    agent.batch(1)
    edit_archive(folder, scope=["src/step2.py"], completed_batches=[], reviewer="on leave")
    assert agent.batch(2).states["marathon"] == "running"
    saved = archive(folder)
    assert (saved["completed_batches"], saved["reviewer"]) == (["B1", "B2"], "on leave")
    assert asked(agent.write("src/app.py"), "marathon.scope") and names(folder) == [ARCHIVE]


@pytest.mark.parametrize(
    "edit",
    [
        {"scope": ["src", "docs"]},
        {"constraints": []},
        {"acceptance": ["It looks right"]},
        {"task_goal": "Something else"},
        {"completed_batches": ["B1"], "current_batch": {"id": "B2", "status": "in_progress", "summary": "Step 2"}},
    ],
    ids=lambda edit: next(iter(edit)),
)
def test_an_edit_that_asks_less_needs_a_humans_yes(folder, edit):
    agent = folder.agent().marathon(constraints=["Be brief"])
    edit_archive(folder, **edit)
    noticed = agent.shell("pytest", ok=False)
    assert noticed.states["marathon"] == "resuming" and "changed from outside" in noticed.to_user
    assert denied(agent.write("src/app.py"), "marathon.unconfirmed")
    assert agent.user("yes").states["marathon"] == "running"


def test_such_an_edit_is_noticed_in_a_pause_too(folder):
    agent = folder.agent().marathon()
    edit_archive(folder, scope=["."])
    agent.user("pause")
    resumed = agent.user("continue")
    assert resumed.states["marathon"] == "resuming" and "Please confirm" in resumed.to_user


def test_a_broken_archive_is_reported_once_and_left_alone(folder):
    agent = folder.agent().marathon()
    folder.put(ARCHIVE, '{\n"task_goal": }')
    report = agent.batch(1)
    assert report.allowed and ARCHIVE in report.to_user and "line 2" in report.to_user
    assert ARCHIVE not in agent.batch(2).to_user and folder.get(ARCHIVE) == '{\n"task_goal": }'


def test_archives_stay_out_of_git(world):
    foreign_archive(world)
    world.agent().marathon().package()
    assert world.git("status", "--porcelain") == ""
