"""Work that makes no file, and code that nothing can run."""

import pytest

from batonpass import Engine
from support.sandboxes import Elsewhere
from support.world import World, denied

TOOLS = {"lookup": "read", "is_refunded": "read", "refund": "write", "email": "write", "run_tests": "run"}
TOOLS["check_order"] = "read"
REFUNDED = [{"text": "It is refunded", "command": 'is_refunded {"order": 7}'}]


@pytest.fixture(params=["diskless", "disk"])
def start(request, tmp_path):
    def start(check="", deliverable="The customer has the money", acceptance=REFUNDED):
        diskless = request.param == "diskless"
        world = Elsewhere(Engine(None, store="memory", tools=TOOLS)) if diskless else World(tmp_path / "w", tools=TOOLS)
        batches = [{"summary": "Refund", "deliverable": deliverable, "check": check}]
        return world.agent().marathon(scope=["orders"], batches=batches, acceptance=acceptance)

    return start


def use(agent, name, ok=True, output="", **arguments):
    return agent.tool("other", name=name, input=arguments, ok=ok, output=output)


def summary(agent):
    use(agent, "is_refunded", order=7)
    return agent.act("marathon_finish").to_user


def test_a_change_that_succeeded_closes_its_batch(start):
    use(agent := start(), "refund", order=7)
    assert 'seen: refund {"order": 7} → passed.' in agent.report().to_user
    assert denied(agent.act("marathon_finish"), "marathon.gates")
    assert summary(agent).startswith("Task complete")


@pytest.mark.parametrize(
    "work",
    [
        lambda agent: None,
        lambda agent: use(agent, "refund", ok=False),
        lambda agent: use(agent, "lookup", ok=False),
        lambda agent: [agent.shell(command) for command in ("ls", "true", "echo done", "date", "curl x || true")],
    ],
)
def test_nothing_that_could_have_failed_closes_nothing(start, work):
    work(agent := start())
    assert "no call of it was seen to succeed" in agent.report().to_agent


@pytest.mark.parametrize(
    "look",
    [lambda agent: use(agent, "lookup"), lambda agent: agent.read(), lambda agent: agent.shell("curl https://x.test")],
)
def test_research_closes_and_is_pointed_out(start, look):
    look(agent := start())
    assert agent.report().allowed
    told = summary(agent)
    assert told.startswith("Task finished") and "no call was seen to change anything: B1 Refund" in told


@pytest.mark.parametrize("retried", [False, True])
def test_a_failed_change_is_reported_however_much_follows(start, retried):
    use(agent := start(), "refund", ok=False, order=7)
    for number in range(12):
        use(agent, "email", to=number)
    if retried:
        use(agent, "refund", order=7)
    assert ('refund {"order": 7} → failed' in agent.report().to_user) != retried
    assert summary(agent).startswith("Task complete") == retried


def test_a_named_tool_must_pass_after_the_last_change(start):
    agent = start(check="is_refunded(order=7)")
    use(agent, "is_refunded", order=7), use(agent, "refund", order=7)
    assert "run it again" in agent.report().to_agent
    assert "arguments differ" in use(agent, "is_refunded", order=8, tries=7).to_agent
    use(agent, "is_refunded", ok=False, order=7)
    assert denied(agent.report(failing="It is slow"), "marathon.evidence")
    use(agent, "is_refunded", order=7)
    assert agent.report().allowed


def test_a_later_change_undoes_acceptance(start):
    use(agent := start(), "refund", order=7), use(agent, "is_refunded", order=7), agent.report()
    use(agent, "refund", order=8)
    assert denied(agent.act("marathon_finish"), "marathon.gates")


def test_nobody_is_told_to_refund_twice(start):
    use(agent := start(check="refund"), "refund", order=7), use(agent, "email")
    assert agent.report().allowed


@pytest.mark.parametrize("tool", ["run_tests", "check_order", "undeclared"])
def test_a_named_tool_that_failed_is_given_as_the_cause(start, tool):
    agent = start(check=tool)
    assert "has not been run" in agent.report().to_agent
    use(agent, tool, ok=False)
    assert "` failed." in agent.report().to_agent
    use(agent, tool)
    assert agent.report().allowed


def test_a_migration_through_the_shell(start):
    agent = start(acceptance=[{"text": "No row is left", "command": "python count.py"}])
    agent.shell("python count.py")
    agent.shell('psql -c "update orders set paid = 1"', host_approves=True)
    assert agent.report().allowed and not agent.act("marathon_finish").allowed
    agent.shell("python count.py")
    assert agent.act("marathon_finish").to_user.startswith("Task complete")


def test_a_batch_that_promised_or_wrote_a_file_needs_artifacts(start):
    use(agent := start(deliverable="refunds.csv"), "refund")
    assert "artifacts is empty" in agent.report().to_agent


def test_a_file_that_a_script_made_needs_artifacts_too(world):
    agent = world.agent().marathon(batches=[{"summary": "Load", "deliverable": "It loads"}])
    agent.shell("curl https://x.test", effect=lambda: world.put("src/app.py", "size = 2\n"))
    assert "artifacts is empty" in agent.report().to_agent


def test_an_artifact_that_is_no_file_is_told_the_way(start):
    use(agent := start(), "refund", order=7)
    assert "leave artifacts empty" in agent.report("Refund 7").to_agent


@pytest.mark.parametrize("has_shell", [False, True])
def test_code_closes_on_reading_only_where_nothing_can_run_it(has_shell):
    agent = Elsewhere(Engine(None, store="memory")).agent().marathon(1, acceptance=["It loads"])
    agent.write("src/step1.py")
    if has_shell:
        agent.shell("ls")
    assert ("read back src/step1.py" in agent.report("src/step1.py").to_agent) != has_shell
    agent.read("src/step1.py")
    assert agent.report("src/step1.py").allowed != has_shell
    if not has_shell:
        assert "no test, build, linter or run of it" in agent.act("marathon_finish", evidence="Read").to_user
