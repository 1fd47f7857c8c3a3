"""A card and a team's rules hold in every worktree of the repository, wherever it lies."""

import shutil
from pathlib import Path

import pytest

from batonpass.runtime.workspaces.worktrees import main_checkout, worktrees_of
from support.hooks import CARD, MARATHON
from support.worktrees import add_worktree, git

EXAMPLE = Path(__file__).parents[3] / "examples/custom_machine.py"
FROZEN = {"text": "The schema stays", "paths": ["src/schema.sql"]}
GATES = """
[gate.protected]
deny = { write = "migrations/**" }
[gate.secrets]
deny = { read = ".env" }
"""
STRAYS = "it changes the main checkout from a worktree"


@pytest.fixture(params=[".claude/worktrees/w", "build/w", "../beside"])
def other(request, project):
    return add_worktree(project, (project / request.param).resolve())


def marathon(client, **card):
    client.prompt(MARATHON)
    assert client.act("marathon_plan", **CARD | {"constraints": [FROZEN]} | card).allowed
    client.stop("Here is the card.")
    client.prompt("confirm")
    return client


def rule_of(client, reply):
    """Which rule held the call. The user turns it down, so that the next is judged afresh."""
    if reply.verdict == "pass":
        return ""
    for question in client.engine.queries.session(client.session).questions:
        client.engine.session(client.session).answer(question.id, False)
    return client.journal("tool_call")[-1]["findings"][0]["rule"].partition(".")[2]


@pytest.mark.parametrize("agent", [{}, {"agent_id": "a1"}])
def test_the_card_follows_an_agent_into_a_worktree(connect, other, agent):
    client = marathon(connect("claude"))
    client.cwd = other
    for path, rule in (("src/hello.txt", ""), ("README.md", "scope"), ("src/schema.sql", "constraint")):
        assert rule_of(client, client.write(other / path, **agent)) == rule
        assert rule_of(client, client.propose(f"echo x > {path}", **agent)) == rule
        assert rule_of(client, client.propose(f"echo x > {other / path}", **agent)) == rule


def test_a_worktree_in_which_a_call_does_not_run_may_be_someone_elses(connect, other):
    client = marathon(connect("claude"))
    assert rule_of(client, client.write(other / "src/hello.txt")) == "scope"
    assert rule_of(client, client.write(other / "src/schema.sql")) == "constraint"
    assert client.propose(f"cd {other} && echo x > src/hello.txt").verdict == "pass"


def test_a_card_may_name_a_worktree(connect, project):
    other = add_worktree(project, project / "trees/w")
    client = marathon(connect("claude"), scope=["src", "trees/w"])
    assert client.write(other / "README.md").verdict == "pass"


@pytest.mark.parametrize("who", ["subagent", "session"])
def test_a_stray_write_to_the_main_checkout_asks(connect, project, other, who):
    agent = {"agent_id": "a1"} if who == "subagent" else {}
    client = marathon(connect("claude", folder=project if agent else other))
    client.cwd = other
    for command in (f"cat {project}/src/a", f"git -C {project} log", f"cp {project}/src/a src/a", "git commit -m x"):
        assert client.propose(command, **agent).verdict == "pass"
    for command in (f"cd {project} && touch src/a", f"cp src/a {project}/src/a", f"git -C {project} stash"):
        held = client.propose(command, **agent)
        assert held.verdict == "ask" and STRAYS in held.to_agent
        rule_of(client, held)
    assert client.write(project / "src/schema.sql", **agent).verdict == "deny"
    held = client.write(project / "src/hello.txt", **agent)
    assert held.verdict == "ask" and STRAYS in held.to_agent and "agreed scope" not in held.to_agent
    assert "outside the agreed scope" in client.write(project / "README.md", **agent).to_agent


def test_an_ordinary_session_goes_between_worktrees_freely(connect, project, other):
    client = connect("claude", folder=other)
    assert client.write(project / "a.txt").raw == {} and client.propose(f"rm -rf {project}/src").raw == {}


def test_discarding_a_worktree_asks_even_where_cleaning_up_is_free(connect, project):
    client = marathon(connect("claude"))
    in_build, in_temp = (add_worktree(project, each) for each in (project / "build/w", project.with_name("scratch")))
    assert client.propose("rm -rf build/other").verdict == "pass"
    for command in ("rm -rf build", "rm -r build/*", f"rm {in_build}/.git", f"rm -rf {in_temp}"):
        held = client.propose(command)
        assert held.verdict == "ask" and "it discards a git worktree" in held.to_agent
        rule_of(client, held)
    assert client.propose(f"git worktree remove --force {in_temp}").verdict == "ask"


@pytest.mark.parametrize("committed", [True, False])
def test_a_teams_gates_hold_in_all_of_them(connect, project, committed):
    (project / "batonpass.toml").write_text(GATES)
    if committed:
        git(project, "init")
        git(project, "add", "-A")
        git(project, "commit", "-m", "Rules")
    other = add_worktree(project, project.with_name("beside"))
    for client in (connect("claude"), connect("claude", "s2", folder=other)):
        for folder in (project, other):
            assert "gate.protected" in client.write(folder / "migrations/1.py").to_agent
            assert "gate.protected" in client.propose(f"rm -r {folder}/migrations/").to_agent
            assert "gate.secrets" in client.propose(f"cat {folder}/.env").to_agent
            assert client.write(folder / "src/a.py").verdict == "pass"


@pytest.mark.parametrize("copied", [True, False])
def test_a_worktree_has_the_trust_of_the_main_checkout_while_its_code_is_the_same(connect, cli, project, copied):
    other = add_worktree(project, project.with_name("beside"))
    for folder in (project, other) if copied else (project,):
        shutil.copy(EXAMPLE, folder)
        (folder / "batonpass.toml").write_text('machines = ["custom_machine:TESTING"]')
    client = connect("claude", folder=other)
    client.prompt("Hello.")
    assert "testing" not in client.states
    cli("trust")
    client.prompt("Again.")
    assert "testing" in client.states
    with ((other if copied else project) / EXAMPLE.name).open("a") as file:
        file.write("# Changed.\n")
    assert "has changed since you trusted it" in client.prompt("Once more.").to_user


def test_a_folder_that_only_claims_to_be_a_worktree_has_no_trust(connect, cli, project):
    add_worktree(project, project.with_name("beside"))
    shutil.copy(EXAMPLE, project)
    (project / "batonpass.toml").write_text('machines = ["custom_machine:TESTING"]')
    cli("trust")
    copy = shutil.copytree(project.with_name("beside"), project.with_name("unpacked"))
    client = connect("claude", folder=copy)
    assert "batonpass trust" in client.prompt("Hello.").to_user and "testing" not in client.states


def test_they_are_found_from_each_and_a_submodule_is_none(project, tmp_path):
    assert worktrees_of(str(project)) == []
    kept, gone = (add_worktree(project, project.with_name(name)) for name in ("工作 tree", "gone"))
    shutil.rmtree(gone)
    assert worktrees_of(str(kept)) == worktrees_of(str(project)) == [str(project), str(kept)]
    assert main_checkout(str(kept)) == main_checkout(str(project)) == str(project)
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", str(kept), "part")
    assert worktrees_of(part := str(project / "part")) == [] and main_checkout(part) == part
