"""The four gates and the summary."""

import pytest

from support.relay import ARCHIVE, modes
from support.world import REQUEST, asked, denied, quiet


def verifying(world, **card):
    agent = world.agent().marathon(1, **card)
    assert agent.batch(1).states["marathon"] == "verifying"
    return agent


def script(agent, path, command="python generate.py"):
    """A run call that writes where the engine cannot see it."""
    assert agent.shell(command, effect=lambda: agent.world.put(path, f"{agent.world.now}\n")).allowed


def test_the_summary_ends_the_marathon(folder):
    constraints = ["Be brief", {"text": "Leave the docs", "paths": ["docs"]}]
    agent = verifying(folder, constraints=constraints)
    summary = agent.act("marathon_finish")
    assert summary.states["marathon"] == "done" and summary.to_agent == summary.to_user
    parts = (REQUEST, "pytest → passed", "Unchecked constraints: Be brief\n", "src/step1.py", f"{ARCHIVE} deleted")
    assert all(part in summary.to_user for part in parts) and summary.to_user.startswith("Task complete: ")
    assert not folder.has(ARCHIVE) and not folder.engine.status()["leases"]
    assert quiet(agent.write("docs/notes.md")) and quiet(agent.shell("git push")) and quiet(agent.stop())
    assert agent.marathon().batch(1).allowed


def test_artifacts_must_still_exist(folder):
    agent = verifying(folder)
    (folder.root / "src/step1.py").unlink()
    agent.shell("pytest")
    refused = agent.act("marathon_finish")
    assert denied(refused, "marathon.gates") and "Artifacts: src/step1.py" in refused.to_agent
    agent.plan(1)
    assert agent.user("yes").states["marathon"] == "verifying" and agent.act("marathon_finish").allowed


def test_a_later_batch_may_delete_an_earlier_artifact(folder):
    agent = folder.agent().marathon(2)
    agent.batch(1)
    agent.shell("rm src/step1.py", effect=(folder.root / "src/step1.py").unlink, host_approves=True)
    agent.batch(2)
    assert "Artifacts: src/step2.py\n" in agent.act("marathon_finish").to_user


@pytest.mark.parametrize(
    ("command", "counts"),
    [
        ("cd src && pytest > /tmp/log", True),
        ("pytest > src/log.txt 2>&1", True),
        ("timeout 60 pytest && echo done", True),
        ("pytest | tail", False),
        ("pytest; echo done", False),
        ("pytest -k easy", False),
    ],
)
def test_acceptance_needs_the_commands_own_status(folder, command, counts):
    agent = verifying(folder)
    agent.write("src/app.py"), agent.shell(command)
    finish = agent.act("marathon_finish")
    assert finish.allowed if counts else denied(finish, "marathon.gates") and "Acceptance" in finish.to_agent


def test_a_command_that_names_its_folder_counts_only_there(folder):
    agent = verifying(folder, acceptance=[{"text": "It builds", "command": "cd src && make"}])
    agent.shell("make"), agent.shell("cd docs && make")
    assert denied(agent.act("marathon_finish"), "marathon.gates")
    agent.shell("make", cwd="src")
    assert agent.act("marathon_finish").allowed


def test_every_acceptance_command_counts_by_its_last_run(folder):
    acceptance = [{"text": "Tests", "command": "pytest"}, {"text": "Lint", "command": "make lint"}]
    agent = verifying(folder, acceptance=acceptance)
    assert "`make lint` must pass after the last change. It has not been run." in agent.act("marathon_finish").to_agent
    agent.shell("make lint"), agent.shell("pytest", ok=False)
    assert "`pytest` failed." in agent.act("marathon_finish").to_agent
    agent.shell("pytest")
    assert agent.act("marathon_finish").allowed


@pytest.mark.parametrize("git", [True, False])
def test_nothing_but_the_command_itself_may_change_the_scope_afterwards(make_world, git):
    agent = verifying(make_world(git=git))
    script(agent, "src/app.py")
    assert denied(agent.act("marathon_finish"), "marathon.gates")
    script(agent, "src/report.txt", command="pytest")
    assert agent.act("marathon_finish").allowed


def test_a_commit_changes_nothing(world):
    agent = verifying(world)
    agent.shell("git commit -am Done", effect=world.commit)
    assert agent.act("marathon_finish").allowed


def test_an_item_without_a_command_needs_evidence_and_is_only_claimed(folder):
    agent = verifying(folder, acceptance=["It reads well"])
    assert "no evidence for It reads well" in agent.act("marathon_finish", evidence=" ").to_agent
    assert "claimed by the agent" in agent.act("marathon_finish", evidence="I read it").to_user


@pytest.mark.parametrize("setup", ["folder", "repository", "committed"])
def test_a_change_outside_the_scope_asks_and_is_left_alone(make_world, setup):
    world = make_world(git=setup != "folder")
    agent = verifying(world)
    script(agent, "docs/新 notes.md")
    (world.root / "README.md").unlink()
    if setup == "committed":
        world.commit()
    question = agent.act("marathon_finish")
    assert asked(question, "marathon.gates") and "README.md; docs/新 notes.md" in question.to_user
    assert "to stay as they are" in question.to_agent
    agent.user("yes")
    assert "accepted: README.md" in agent.act("marathon_finish").to_user and world.has("docs/新 notes.md")


def test_the_yes_covers_only_the_changes_that_were_shown(folder):
    agent = verifying(folder)
    script(agent, "docs/notes.md")
    agent.act("marathon_finish"), agent.user("yes")
    script(agent, "README.md")
    assert asked(agent.act("marathon_finish"), "marathon.gates")


def test_the_scope_gate_skips_what_is_not_this_marathons_doing(world):
    world.put(".gitignore", "*.log\n")
    world.put("README.md", "edited before the card\n")
    agent = verifying(world, scope=["src", "package.json"])
    for path in ("run.log", "docs/__pycache__/a.pyc", "package-lock.json"):
        script(agent, path)
    agent.act("longhorizon_open", title="Slow import", kind="issue", next="Profile it")
    assert world.agent().write("docs/notes.md").allowed
    assert agent.act("marathon_finish").allowed


def test_another_sessions_earlier_write_excuses_nothing(folder):
    folder.agent().write("docs/notes.md")
    agent = verifying(folder)
    script(agent, "docs/notes.md")
    assert asked(agent.act("marathon_finish"), "marathon.gates")


@pytest.mark.parametrize("neighbour_ends", [False, True])
def test_a_neighbouring_marathons_scripts_are_its_own_business(folder, neighbour_ends):
    agent = verifying(folder)
    neighbour = folder.agent().marathon(line="notes", scope=["docs"], goal="Rewrite the notes")
    script(neighbour, "docs/notes.md")
    if neighbour_ends:
        neighbour.user("terminate")
    assert agent.act("marathon_finish").allowed


def test_with_the_gates_in_warn_the_summary_admits_what_was_not_seen(make_world):
    agent = verifying(make_world(policy=modes(marathon__gates="warn"), git=False))
    agent.write("src/app.py")
    summary = agent.act("marathon_finish")
    assert summary.states["marathon"] == "done" and "Gates not passed" in summary.to_user
    assert "passed: pytest" not in summary.to_user


@pytest.mark.parametrize("theirs_is_a_marathon", [False, True])
def test_anothers_write_does_not_excuse_a_later_change_of_that_file(world, theirs_is_a_marathon):
    agent, other = world.agent().marathon(1), world.agent()
    if theirs_is_a_marathon:
        other.marathon(1, line="notes", goal="Tidy the notes", scope=["docs"])
    other.write("docs/notes.md", "theirs\n")
    other.user("terminate" if theirs_is_a_marathon else "thanks")
    agent.shell("python format.py", effect=lambda: world.put("docs/notes.md", "formatted\n"))
    agent.batch(1)
    assert "docs/notes.md" in agent.act("marathon_finish").to_user
    assert agent.states["marathon"] == "verifying"


def stuck(world, **card):
    """Its acceptance command fails, for reasons that predate the work."""
    agent = verifying(world, **card)
    agent.shell("pytest", ok=False, output="10 failed, 156 passed in 2.83s")
    return agent


def test_the_refusal_of_a_failing_command_names_the_ways_on(folder):
    agent = stuck(folder)
    refused = agent.act("marathon_finish")
    assert denied(refused, "marathon.gates") and "unmet" in refused.to_agent and "marathon_plan" in refused.to_agent
    agent.act("ask_user", question="Which database do the tests need?")
    assert "reason in unmet" in agent.user("continue").to_agent


@pytest.mark.parametrize("minutes", [0, 20])
def test_only_the_user_lets_it_end_with_a_failing_command(folder, minutes):
    agent = stuck(folder)
    folder.wait(minutes)
    question = agent.act("marathon_finish", unmet="They failed before")
    assert not question.allowed and "been asked" in question.to_agent and agent.stop().allowed
    assert "156 passed, 10 failed" in question.to_user and "They failed before" in question.to_user
    assert "did not approve it (finishing the task)" in agent.user("no").to_agent
    assert asked(agent.act("marathon_finish", unmet="They failed before"), "marathon.gates")
    assert "approved" in agent.user("yes").to_agent
    summary = agent.act("marathon_finish", unmet="They failed before")
    assert summary.states["marathon"] == "done" and summary.to_user.startswith("Task finished (not verified")
    assert "The tests pass (not passed)" in summary.to_user and "They failed before" in summary.to_user
    assert [item.unpassed for item in folder.engine.queries.work().lines[0].book.acceptance] == [True]


def test_a_yes_does_not_cover_more_failures(folder):
    agent = stuck(folder)
    agent.act("marathon_finish", unmet="They failed before"), agent.user("yes")
    agent.shell("pytest", ok=False, output="11 failed, 155 passed in 2.83s")
    assert asked(agent.act("marathon_finish", unmet="They failed before"), "marathon.gates")


def test_unmet_excuses_no_command_that_was_not_run_on_the_files_as_they_are(folder):
    agent = stuck(folder)
    agent.write("src/app.py"), agent.shell("pytest -k easy", ok=False, output="1 failed in 0.1s")
    assert denied(agent.act("marathon_finish", unmet="They failed before"), "marathon.gates")
