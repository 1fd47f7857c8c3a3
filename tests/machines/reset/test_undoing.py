"""Taking attempts back is free, and nothing else passes for it."""

import pytest

from support.loops import CHECK, E010, declare, fail, listed, near, resize, restored, save, saved
from support.world import denied

UNDO = f"undo the edits, then {CHECK}"


@pytest.mark.parametrize(
    "command",
    [
        "git stash -u",
        "git stash push -m list",
        "git stash save",
        "git -C src stash",
        "git restore src",
        "git checkout .",
        "git reset --hard",
        "git revert HEAD",
        "git apply -R fix.diff",
        "git apply --reverse fix.diff",
        "patch -R < fix.diff",
        "patch -Rp1 < fix.diff",
    ],
)
def test_a_revert_pardons_the_attempts(original, command):
    agent = saved(original)
    assert agent.shell(command).allowed and fail(agent).allowed
    assert resize(agent, 300, 4000).allowed and listed(agent)[-1] == UNDO


@pytest.mark.parametrize(
    "command",
    [
        "git stash pop",
        "git stash apply",
        "git stash drop",
        "git stash branch old",
        "git stash list",
        "git reset src/app.py",
        "git commit -m revert",
        "git checkout -b stash",
        "git log --grep revert",
        "git apply fix.diff",
        "git apply -R --check fix.diff",
        "patch -iREADME.diff",
        "make revert -R --hard",
    ],
)
def test_what_only_looks_like_one_pardons_nothing(original, command):
    agent = saved(original)
    assert agent.shell("make").allowed and agent.shell(command).allowed and fail(agent).allowed
    assert denied(resize(agent, 300, 4000), E010) and UNDO not in listed(agent)


@pytest.mark.parametrize(
    ("command", "free"),
    [
        ("rm src/util.py", True),
        ("git restore src/util.py", True),
        ("git stash pop", True),
        ("rm src/util.py && make", False),
        ("git push", False),
        ("mv .env .env.old", False),
        ("git commit -m stash", False),
    ],
)
def test_only_tidying_is_free_once_everything_is_near(original, command, free):
    agent = restored(original)
    agent.write("src/util.py"), fail(agent), save(agent)
    assert agent.shell(command).allowed == free


def test_the_pardon_is_given_once(original):
    agent = saved(original)
    for size, pardoned in ((300, True), (4000, False)):
        assert resize(agent, size, 1).allowed and fail(agent).allowed
        assert resize(agent, 1, 4000).allowed == pardoned
        fail(agent)


def test_an_undo_pardons_only_its_own_file(original):
    agent = saved(original)
    agent.write("src/util.py"), fail(agent), resize(agent, 300, 1), fail(agent)
    assert resize(agent, 1, 300).allowed and denied(agent.write("src/util.py"), E010)


def test_an_undo_that_is_followed_by_an_edit_pardons_nothing(original):
    agent = saved(original)
    agent.shell("git stash"), agent.write("src/util.py", "rows = []"), fail(agent)
    assert denied(resize(agent, 300, 4000), E010)
    assert listed(agent)[-1] == f"edit src/util.py (`+ rows = []`), then {CHECK}"


def test_an_edit_that_was_put_aside_untested_is_not_blamed(original):
    agent = saved(original)
    agent.write("src/util.py"), agent.write("docs/notes.md"), agent.shell("git stash"), fail(agent)
    assert agent.write("src/util.py").allowed


def test_an_undo_that_changes_the_error_uses_up_no_pardon(original):
    agent = saved(original)
    agent.shell("git stash"), fail(agent, error="OSError: closed")
    agent.write("src/util.py"), fail(agent, error="OSError: closed"), save(agent)
    assert denied(agent.write("src/util.py"), E010)
    agent.shell("git stash"), fail(agent, error="OSError: closed")
    assert agent.write("src/util.py").allowed


def test_a_revert_before_any_failure_is_an_ordinary_write(world):
    agent = world.agent()
    agent.shell("git restore src/app.py"), fail(agent)
    assert listed(agent) == [f"edit src/app.py (`git restore src/app.py`), then {CHECK}"]


def test_after_an_undo_only_a_run_is_free_where_everything_was_near(original):
    agent = restored(original)
    agent.write("src/util.py"), fail(agent), save(agent)
    assert resize(agent, 300, 1).allowed and denied(agent.write("docs/notes.md"), E010) and fail(agent).allowed
    assert agent.write("docs/notes.md").allowed and fail(agent).allowed and denied(agent.write("README.md"), E010)


def test_an_edit_after_the_undo_makes_the_run_near_again(original):
    agent = restored(original)
    agent.write("src/util.py"), fail(agent), save(agent), agent.shell("git stash")
    agent.shell("rm docs/notes.md")
    assert denied(fail(agent), E010)


def test_going_back_to_a_text_that_failed_is_free_but_pardons_nothing(original):
    agent = saved(original)
    assert resize(agent, 300, 20).allowed and fail(agent).allowed
    assert near(resize(agent, 20, 4000)).startswith("This part of src/app.py")


def test_the_very_edit_that_failed_is_no_undo_of_its_reverse(original):
    agent = saved(original)
    resize(agent, 300, 20), fail(agent)
    assert denied(resize(agent, 20, 300), E010)


def test_a_whole_file_is_known_by_what_it_held_before_the_first_attempt(original):
    agent = original.agent()
    agent.write("src/app.py", "size = 20\n"), fail(agent), agent.write("src/app.py", "size = 20\n"), fail(agent)
    save(agent)
    assert agent.write("src/app.py", "size = 1\n").allowed


def test_what_another_file_held_is_no_undo(original):
    agent = original.agent()
    agent.write("docs/notes.md"), agent.write("src/new.py", "a = 1\n"), fail(agent), fail(agent), save(agent)
    assert denied(agent.write("src/new.py", "notes\n"), E010)


def test_balanced_knows_a_file_from_the_first_failure_on(world):
    agent = world.agent()
    fail(agent)
    for _ in range(5):
        agent.write("src/app.py"), fail(agent)
    assert denied(agent.write("src/app.py"), E010) and agent.write("src/app.py", "size = 1\n").allowed


def test_a_pardoned_write_may_be_made_again(world):
    agent = world.agent()
    for _ in range(2):
        agent.shell("make"), resize(agent, 1, 20), fail(agent)
    assert denied(resize(agent, 1, 20), E010)
    resize(agent, 20, 1), fail(agent)
    assert resize(agent, 1, 20).allowed


def test_an_undo_pardons_only_the_failure_that_stayed(world):
    agent = world.agent()
    for size, error in ((20, "OSError: short"), (20, "OSError: short"), (300, "OSError: long")):
        resize(agent, 1, size), fail(agent, error=error)
    resize(agent, 300, 1), fail(agent, error="OSError: long")
    assert denied(resize(agent, 1, 20), E010) and declare(agent).allowed
