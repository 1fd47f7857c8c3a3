"""Check, restate, and halt."""

import pytest

from support.relay import CHECK, FIRST_STEP, launched, modes
from support.world import denied, quiet, rules


def arrived(world, **package):
    agent = world.agent()
    agent.user(launched(world, **package)[2]["prompt"])
    return agent


def accept(agent, restatement="The duplicates are left"):
    return agent.act("handoff_accept", restatement=restatement)


def test_only_the_package_and_the_check_come_first(folder):
    agent = arrived(folder)
    package = folder.root / ".batonpass/handoff/importer.md"
    early = (agent.read(), agent.shell("git status"), agent.shell(f"cat {package} README.md"), accept(agent))
    for refused in (*early, agent.shell(f"{CHECK}; echo 1"), agent.shell(f"{CHECK} > out"), agent.write("a.md")):
        assert denied(refused, "boot.verify") and f"run exactly `{CHECK}`" in refused.to_agent
    assert quiet(agent.read(package)) and quiet(agent.shell(f"cat {package}", output="1")) and agent.stop().allowed
    passed = agent.shell(f"cd {folder.root} && {CHECK} 2>&1", output="  1 src/app.py\r\n")
    assert passed.states["boot"] == "verified" and "call handoff_accept" in passed.to_agent and not passed.to_user


@pytest.mark.parametrize(
    ("result", "why"), [({"output": "10"}, "did not print “1”"), ({"output": "1", "ok": False}, "failed")]
)
def test_a_check_that_disagrees_halts(folder, result, why):
    halt = arrived(folder).shell(CHECK, **result)
    assert halt.states["boot"] == "halted" and "boot.verify" in rules(halt) and why in halt.to_user


def test_a_missing_artifact_halts(folder):
    agent = arrived(folder, artifacts=["src/app.py", "docs/notes.md"])
    (folder.root / "docs/notes.md").unlink()
    assert f"missing: {folder.root}/docs/notes.md." in agent.shell(CHECK, output="1").to_user


def test_an_interrupted_check_can_be_run_again(folder):
    agent = arrived(folder)
    agent.send("tool_call", call="check", kind="shell", command=CHECK)
    assert agent.send("tool_result", call="check", ok=False, output="", interrupted=True).states["boot"] == "verifying"


@pytest.mark.parametrize("moved", [False, True])
def test_a_moved_head_is_reported(world, moved):
    agent = arrived(world)
    if moved:
        world.put("README.md", "later\n"), world.commit()
    passed = agent.shell(CHECK, output="1")
    assert passed.states["boot"] == "verified"
    assert (f"to {world.git('rev-parse', 'HEAD')[:7]}" in passed.to_user) == moved


def test_work_waits_for_the_restatement(folder):
    agent = arrived(folder)
    agent.shell(CHECK, output="1")
    assert denied(agent.shell(FIRST_STEP), "boot.restate") and denied(accept(agent, " "), "boot.restate")
    assert quiet(agent.read())
    accepted = accept(agent, "Something about twins")
    assert accepted.states["boot"] == "working" and f"Begin with: {FIRST_STEP}" in accepted.to_agent
    assert all(part in accepted.to_user for part in ("Something about twins", "Merge the duplicates", FIRST_STEP))
    assert quiet(agent.shell(FIRST_STEP)) and accept(agent).allowed


def test_an_ordinary_session_has_nothing_to_accept(folder):
    assert "no package to accept" in accept(folder.agent()).to_agent


def test_a_halt_lasts_until_a_human_says_yes(folder):
    agent = arrived(folder)
    agent.shell(CHECK, output="2")
    agent.user("yes", origin="host"), agent.say("yes"), agent.shell(CHECK, output="1")
    assert denied(agent.shell(FIRST_STEP), "boot.halted") and denied(accept(agent), "boot.halted")
    assert quiet(agent.read()) and quiet(agent.stop())
    assert agent.user("What went wrong there?").states["boot"] == "halted"
    for shown_again in (agent.user("no"), agent.compact()):
        assert shown_again.states["boot"] == "halted" and "did not print" in shown_again.to_user
    confirmed = agent.user("yes")
    assert confirmed.states["boot"] == "verified" and "call handoff_accept" in confirmed.to_agent
    assert accept(agent).allowed and quiet(agent.shell(FIRST_STEP))


def test_a_yes_to_another_question_ends_no_halt(folder):
    agent = arrived(folder)
    agent.shell(CHECK, output="2"), agent.act("ask_user", question="Did you edit the file?")
    answered = agent.user("yes")
    assert answered.states["boot"] == "halted" and "did not print" in answered.to_user


def test_resuming_the_marathon_instead_ends_the_boot(folder):
    folder.agent().marathon().package()
    agent = folder.agent()
    agent.user("resume line importer"), agent.shell(CHECK, output="2")
    assert agent.user("resume the marathon").states["boot"] == "none"
    assert agent.user("yes").states["marathon"] == "running" and quiet(agent.write("src/app.py"))


@pytest.mark.parametrize(("output", "warned"), [("1", False), ("2", True)])
def test_verify_in_warn_speaks_only_when_it_is_broken(make_world, output, warned):
    agent = arrived(make_world(policy=modes(boot__verify="warn"), git=False))
    early = agent.read()
    assert early.allowed and rules(early, "warn") == {"boot.verify"}
    assert ("may be out of date" in agent.shell(CHECK, output=output).to_agent) == warned
    assert accept(agent).allowed and quiet(agent.shell(FIRST_STEP))


def test_restate_in_warn_speaks_only_when_it_is_broken(make_world):
    agent = arrived(make_world(policy=modes(boot__restate="warn"), git=False))
    assert not agent.shell(CHECK, output="1").findings
    early = agent.shell(FIRST_STEP)
    assert early.allowed and rules(early, "warn") == {"boot.restate"}
    assert "The duplicates are left" in accept(agent).to_user and quiet(agent.shell(FIRST_STEP))


def test_halted_in_warn_holds_nothing_up(make_world):
    agent = arrived(make_world(policy=modes(boot__halted="warn"), git=False))
    agent.shell(CHECK, output="2")
    assert agent.shell(FIRST_STEP).allowed and accept(agent).states["boot"] == "working"


def test_with_the_steps_off_a_successor_just_works(make_world):
    world = make_world(policy=modes(boot__status="off", boot__verify="off", boot__restate="off"), git=False)
    agent = world.agent()
    assert agent.user(launched(world)[2]["prompt"]).to_agent == f"Begin with: {FIRST_STEP}"
    assert quiet(agent.shell(FIRST_STEP))
