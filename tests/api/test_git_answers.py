"""What git has said is used again only while HEAD and the index stay as they are."""

import subprocess
from unittest import mock

import pytest

from batonpass.runtime.workspaces.git import Git

CHANGES = """
    echo 2 > a && git add a
    echo 3 > a && git add a
    git commit -m second
    git pack-refs --all
    git reset --soft HEAD~1
    git commit -m again && git pack-refs --all
    git checkout --detach HEAD~1
    git checkout -b other && echo 4 > b && git add b
    git commit -m third && git branch older HEAD~1
    git symbolic-ref refs/heads/alias refs/heads/other && git symbolic-ref HEAD refs/heads/alias
    git update-ref refs/heads/other older
"""


def run(command, folder):
    named = command.replace("git ", "git -c user.name=test -c user.email=test@example.com ")
    subprocess.run(named, shell=True, cwd=folder, check=True, capture_output=True)


@pytest.mark.parametrize("place", ["main", "worktree"])
def test_each_change_is_seen_and_nothing_else_starts_git(tmp_path, place):
    run("git init main && cd main && echo 1 > a && git add a && git commit -m first", tmp_path)
    run("git worktree add ../worktree", tmp_path / "main")
    root = (tmp_path / place).as_posix()
    git, first = Git(root), Git(root).head()

    def answers(asked):
        return asked.head(), asked.staged(), asked.committed(first)

    known = answers(git)
    with mock.patch.object(subprocess, "run", side_effect=AssertionError):
        assert answers(git) == known
    for change in CHANGES.strip().splitlines():
        run(change, root)
        assert answers(git) == answers(Git(root)), change
