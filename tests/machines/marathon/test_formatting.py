"""A formatter over a folder is judged by what it changed. Ruff and git really run."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from support.world import EDITS, World, asked, denied, quiet

UGLY, TIDY = "size=2\n", "size = 2\n"
RUFF = shlex.quote(str(Path(sys.executable).with_name("ruff")))


def run(agent, command, **options):
    real = re.sub(r"\bruff\b", lambda _: RUFF, command)
    return agent.shell(
        command, effect=lambda: subprocess.run(real, shell=True, cwd=agent.world.root, check=True), **options
    )


def working(world, files=("tools/gen.py",), batches=1, **card):
    for path in files:
        world.put(path, UGLY)
    if files:
        world.commit()
    agent = world.agent().marathon(batches=EDITS[:batches], **card)
    agent.write("src/app.py")
    return agent


def finish(agent):
    assert agent.shell("pytest").allowed and agent.report("src/app.py").allowed
    return agent.act("marathon_finish")


def next_step(decision):
    return re.search("`(git .*)`", decision.to_agent)[1]


@pytest.mark.parametrize(
    "command",
    [
        "ruff format .",
        "uv run ruff check --fix",
        "python -m black .",
        "isort . && black src tools",
        "npx prettier --write .",
        "prettier --write '**/*.js'",
        "gofmt -w .",
        "npx eslint --fix .",
        "biome check --write",
        "autopep8 -i -r .",
    ],
)
def test_a_formatter_that_changes_nothing_outside_the_scope_meets_no_word(world, command):
    agent = working(world, ["tools/gen.py", "tools/gen.js", "tools/gen.go"])
    assert quiet(agent.shell(command)) and finish(agent).to_user.startswith("Task complete")


@pytest.mark.parametrize("command", ["ruff format . && sed -i s/a/b/ tools/*.py", "black tools/gen.py", "black /opt/x"])
def test_other_edits_outside_the_scope_still_ask(world, command):
    assert working(world).shell(command).verdict == "ask"


@pytest.mark.parametrize("then", ["", " && git add -A", " && git -c user.name=a -c user.email=a@b.c commit -qam x"])
def test_what_it_changed_outside_is_told_and_can_be_restored_unasked(world, then):
    files = ["tools/gen.py", "tools/two words.py", "tools/[id].py"]
    agent = working(world, files)
    told = run(agent, f"ruff format .{then}")
    assert told.allowed and not told.to_user and world.get("tools/gen.py") == TIDY
    assert quiet(run(agent, next_step(told))) and {world.get(path) for path in files} == {UGLY}
    assert finish(agent).to_user.startswith("Task complete")


def test_what_stays_changed_is_listed_and_asks_nothing_in_later_batches(world):
    agent = working(world, batches=2)
    run(agent, "ruff format ."), agent.shell("pytest"), agent.report("src/app.py"), agent.write("src/app.py")
    assert quiet(run(agent, "ruff format ."))
    summary = finish(agent).to_user
    assert summary.startswith("Task finished (1 point") and "outside the scope: tools/gen.py" in summary


def test_terminate_rolls_it_back(world):
    agent = working(world)
    run(agent, "ruff format ."), agent.user("terminate")
    assert world.get("tools/gen.py") == UGLY


@pytest.mark.parametrize(
    ("path", "content", "command", "free"),
    [
        ("tools/gen.py", "mine=1\n", "ruff format .", False),
        ("tools/new.py", "mine=1\n", "ruff format .", False),
        ("build/release.py", "mine=1\n", "ruff format .", False),
        ("docs/notes.md", "mine\n", "ruff format .", True),
        ("docs/notes.md", "```python\nmine=1\n```\n", "ruff format .", False),
        ("docs/notes.md", "```python\nmine=1\n```\n", "ruff check --fix .", True),
        ("docs/notes.md", "mine\n", "prettier -w .", False),
        ("local/mine.py", "mine=1\n", "ruff format .", True),
        ("local/mine.py", "mine=1\n", "ruff format local", False),
        ("local/mine.go", "package mine\n", "gofmt -w .", False),
    ],
)
def test_it_asks_where_it_can_reach_the_users_uncommitted_work(world, path, content, command, free):
    world.put(".gitignore", "local\n")
    agent = working(world)
    world.put(path, content)
    assert agent.shell(command).verdict == ("allow" if free else "ask")


def test_work_that_is_only_in_the_index_counts_too(world):
    agent = working(world)
    world.put("tools/gen.py", "mine=1\n"), world.git("add", "tools"), world.put("tools/gen.py", UGLY)
    assert agent.shell("ruff format .").verdict == "ask"


def test_a_file_that_the_user_has_edited_since_is_theirs_again(world):
    agent = working(world)
    step = next_step(run(agent, "ruff format ."))
    world.put("tools/gen.py", "mine = 1\n")
    assert asked(agent.shell(step), "marathon.high-risk") and agent.shell("ruff format .").verdict == "ask"


def test_an_edit_made_while_the_call_ran_outlasts_the_restoring(world):
    agent = working(world)
    run(agent, next_step(agent.shell("ruff format .", effect=lambda: world.put("tools/gen.py", "mine = 1\n"))))
    assert [copy.read_text() for copy in world.root.glob(".batonpass/rolled-back/*/tools/*")] == ["mine = 1\n"]


def test_restoring_frees_no_other_write(world):
    agent = working(world)
    step = next_step(run(agent, "ruff format ."))
    for command in (f"{step} README.md", f"{step} && echo x > tools/gen.py", "echo x > tools/gen.py"):
        assert asked(agent.shell(command), "marathon.scope")


def test_it_asks_in_original_and_without_git(tmp_path):
    for world in (World(tmp_path / "original", "original"), World(tmp_path / "plain", git=False)):
        world.put("tools/gen.py", UGLY)
        if world.has(".git"):
            world.commit()
        assert asked(working(world, ()).shell("ruff format ."), "marathon.high-risk")


@pytest.mark.parametrize(
    ("barred", "command", "free"),
    [
        ("docs", "ruff format .", True),
        ("src/*.sql", "ruff format src", True),
        ("data/*.db", "prettier -w .", True),
        ("docs", "prettier -w .", False),
        ("tools", "ruff format .", False),
    ],
)
def test_a_constraint_refuses_it_only_if_it_can_reach_a_file_there(world, barred, command, free):
    agent = working(world, ["tools/gen.py", "src/a.sql", "data/a.db"], constraints=[{"text": "No", "paths": [barred]}])
    decision = agent.shell(command)
    assert decision.allowed if free else denied(decision, "marathon.constraint")
    assert agent.shell("ruff format src/app.py").allowed


def test_a_constraint_is_still_held_by_content(world):
    agent = working(world, constraints=[{"text": "Leave the docs", "paths": ["docs"]}])
    assert agent.shell("ruff format .", effect=lambda: world.put("docs/notes.md", "other\n")).allowed
    agent.shell("pytest")
    assert asked(agent.report("src/app.py"), "marathon.constraint")
