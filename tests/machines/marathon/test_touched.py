"""Whose a file's content is: for the scope gate, for cleaning up and for a rollback."""

import pytest

from support.relay import ARCHIVE, archive, edit_archive
from support.world import FILES, asked


@pytest.fixture
def folder(make_world):
    return make_world(machines=["marathon"], git=False)


def finish(agent):
    agent.batch(1)
    return agent.act("marathon_finish")


def notes_marathon(world):
    return world.agent().marathon(1, goal="Rewrite the notes", line="notes", scope=["docs"])


def test_the_scope_gate_names_only_what_nobody_else_left(folder):
    agent, other = folder.agent().marathon(1), folder.agent()
    other.write("theirs.md"), other.write("changed-since.md")
    for path in ("changed-since.md", "stray.md", ".batonpass/any.md", ".marathon-x.json", ".batonpass-tmp-1"):
        folder.put(path, "by a script\n")
    assert "confirmed: changed-since.md; stray.md. " in finish(agent).to_user


def test_a_neighbour_that_has_ended_answers_for_its_own_scope_only(folder):
    agent, neighbour = folder.agent().marathon(1), notes_marathon(folder)
    folder.put("docs/made.md", ""), folder.put("stray.md", "")
    neighbour.user("terminate")
    folder.put("docs/later.md", "")
    assert "confirmed: docs/later.md; stray.md. " in finish(agent).to_user


def test_a_neighbour_at_work_answers_for_its_scope(folder):
    agent = folder.agent().marathon(1)
    notes_marathon(folder)
    folder.put("docs/made.md", ""), folder.put("stray.md", "")
    assert "confirmed: stray.md. " in finish(agent).to_user


def test_a_neighbour_whose_scope_holds_ours_excuses_nothing(folder):
    folder.agent().marathon(1, goal="Tidy all", line="tidy", scope=["."]).user("pause")
    folder.send("unlock")
    agent = folder.agent().marathon(1)
    folder.put("stray.md", "")
    assert asked(finish(agent), "marathon.gates")


def test_a_ledger_in_another_place_is_no_stray(make_world):
    world = make_world(policy={"ledger": {"path": "ledger.json"}}, machines=["marathon"], git=False)
    agent = world.agent().marathon(1)
    world.put("ledger.json", "{}")
    assert finish(agent).allowed


def test_a_pause_does_not_move_the_point_of_comparison(folder):
    agent = folder.agent().marathon(1)
    agent.user("pause"), folder.put("stray.md", ""), agent.user("continue")
    assert asked(finish(agent), "marathon.gates")


@pytest.mark.parametrize(
    ("command", "free"),
    [
        ("rm -r src/new", True),
        ("rm src/new/*.py", True),
        ("rm src/app.py", False),
        ("rm src/gone.py", False),
        ("rm -r src", False),
        ("rm src/*.py", False),
        ("rm -r build src/new/ours.py", True),
        ("git restore build", False),
    ],
)
def test_what_is_the_marathons_own_to_delete(folder, command, free):
    agent = folder.agent().marathon(1)
    agent.write("src/new/deep/ours.py"), agent.write("src/new/ours.py"), agent.write("src/app.py")
    folder.put("src/new/__pycache__/ours.pyc", ""), folder.put("build/out.bin", "")
    assert agent.shell(command).allowed == free


@pytest.mark.parametrize("then", ["nothing", "a write", "a write in the next batch"])
def test_a_file_that_another_changed_is_never_its_own_again(folder, then):
    agent = folder.agent().marathon(2)
    agent.write("src/new.py"), folder.put("src/new.py", "theirs\n")
    if then != "nothing":
        agent.write("src/new.py")
    if then == "a write in the next batch":
        agent.batch(1), agent.write("src/new.py")
    assert asked(agent.shell("rm src/new.py"), "marathon.high-risk")


def test_a_rollback_goes_to_the_start_of_the_batch(folder):
    agent = folder.agent().marathon(2)
    agent.write("src/app.py"), folder.put("src/app.py", "theirs\n"), agent.write("src/app.py", "first batch\n")
    agent.batch(1), agent.write("src/app.py"), agent.write("src/app.py")
    agent.write("src/util.py"), folder.put("src/util.py", "theirs\n"), agent.write("src/util.py")
    agent.write("src/util.py", "ours, on theirs\n")
    agent.user("terminate")
    assert (folder.get("src/app.py"), folder.get("src/util.py")) == ("first batch\n", "ours, on theirs\n")


def test_each_file_gets_its_own_old_bytes_and_each_line_its_own_files(folder):
    agent, neighbour = folder.agent().marathon(1, scope=["src", "README.md"]), notes_marathon(folder)
    agent.write("src/app.py"), agent.write("README.md"), neighbour.write("docs/notes.md", "theirs\n")
    agent.shell("rm src/util.py", host_approves=True, effect=(folder.root / "src/util.py").unlink)
    assert "Not rolled back" not in agent.user("terminate").to_user
    assert {path: folder.get(path) for path in FILES} == FILES | {"docs/notes.md": "theirs\n"}
    neighbour.user("terminate")
    assert folder.get("docs/notes.md") == FILES["docs/notes.md"]


def test_a_file_that_cannot_be_put_back_is_listed(folder):
    agent = folder.agent().marathon(1)
    agent.write("src/app.py", "ours\n"), folder.put(".batonpass/rolled-back", "a file in the way")
    assert "not saved: src/app.py." in agent.user("terminate").to_user and folder.get("src/app.py") == "ours\n"


def test_a_commit_in_the_batch_protects_its_files_but_one_before_it_does_not(make_world):
    world = make_world(machines=["marathon"])
    agent = world.agent().marathon(2)
    agent.write("src/util.py", "first batch\n"), world.commit(), agent.batch(1)
    agent.write("src/app.py", "committed\n"), world.commit()
    agent.write("src/util.py"), agent.user("terminate")
    assert (world.get("src/app.py"), world.get("src/util.py")) == ("committed\n", "first batch\n")


def test_an_edit_that_asks_more_is_taken_in_silently(folder):
    agent = folder.agent().marathon(2, constraints=["Be brief"])
    edit_archive(folder, constraints=["Be brief", "Be kind"], acceptance=["The tests pass", "It is quick"])
    assert agent.shell("pytest", ok=False).states["marathon"] == "running"
    assert archive(folder)["constraints"] == ["Be brief", "Be kind"]


def test_an_edit_of_an_older_version_does_not_undo_an_approval(folder):
    agent = folder.agent().marathon(2)
    agent.write("docs/notes.md", host_approves=True), edit_archive(folder, reviewer="on leave")
    agent.shell("pytest", ok=False)
    assert archive(folder)["scope"] == ["src", "docs/notes.md"]


def test_an_edit_cannot_rename_a_finished_batch(folder):
    agent = folder.agent().marathon(2)
    agent.batch(1)
    folder.put(ARCHIVE, folder.get(ARCHIVE).replace("Step", "Stage"))
    agent.shell("pytest", ok=False)
    assert [batch["summary"] for batch in archive(folder)["batonpass"]["batches"]] == ["Step 1", "Stage 2"]


@pytest.mark.parametrize("path", ["~/notes", "link"])
def test_a_scope_is_resolved_like_a_calls_paths(make_world, tmp_path, monkeypatch, path):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "project0"))
    world = make_world(machines=["marathon"], git=False)
    (world.root / "notes").mkdir(), (world.root / "link").symlink_to("notes")
    world.agent().marathon(1, scope=[path])
    assert archive(world)["scope"] == ["notes"]


def test_the_next_marathon_on_a_line_owns_nothing_of_the_last(folder):
    agent = folder.agent().marathon(1)
    agent.write("src/made.py"), finish(agent), agent.marathon(1)
    assert asked(agent.shell("rm src/made.py"), "marathon.high-risk")


def test_an_archive_from_elsewhere_is_compared_from_its_own_start(folder):
    first = folder.agent().marathon(1)
    brought = folder.get(ARCHIVE)
    first.user("set it aside"), first.user("resume the marathon"), first.user("cancel")
    (folder.root / ARCHIVE).unlink(), folder.put(".marathon-brought.json", brought), folder.put("earlier.md", "")
    agent = folder.agent()
    agent.user("resume the marathon"), agent.user("yes")
    assert finish(agent).allowed


def test_the_temp_folder_itself_is_no_litter(folder):
    agent = folder.agent().marathon(1)
    assert agent.shell("rm /tmp/scratch.txt").allowed and not agent.shell("rm -r /tmp").allowed


@pytest.mark.parametrize(
    ("steps", "rolled_back"),
    [("commit batch write", True), ("batch commit write", False), ("write batch commit write", True)],
)
def test_a_file_counts_as_committed_from_its_batch_on(make_world, steps, rolled_back):
    """Unless it is the last batch's version that was committed."""
    world = make_world(machines=["marathon"])
    agent = world.agent().marathon(2)
    world.put("src/app.py", "changed\n")
    do = {"commit": world.commit, "batch": lambda: agent.batch(1), "write": lambda: agent.write("src/app.py")}
    for step in steps.split():
        do[step]()
    assert ("Rolled back: src/app.py" in agent.user("terminate").to_user) == rolled_back


def test_an_edit_cannot_drop_the_evidence_or_the_finished_batches_at_a_resume(folder):
    first = folder.agent().marathon(3)
    before = folder.get(ARCHIVE)
    first.batch(1), folder.put(ARCHIVE, before.replace("Step", "Stage"))
    agent = folder.agent()
    agent.user("resume the marathon"), agent.user("yes")
    saved = archive(folder)["batonpass"]
    assert saved["evidence"] == ["4 passed"]
    assert [batch["summary"] for batch in saved["batches"]] == ["Step 1", "Stage 2", "Stage 3"]


def test_a_blank_artifact_does_not_exist(folder):
    agent = folder.agent().marathon(1)
    agent.shell("pytest")
    assert not agent.report(" ").allowed
