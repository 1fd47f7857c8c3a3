"""A marathon in an engine that has no workspace, as under `check`."""

from batonpass import Engine
from support.recordings import Run
from support.world import REQUEST, Agent


class Nowhere:
    """As much of a world as an agent needs."""

    def __init__(self, engine):
        self.engine = engine

    def send(self, type, **fields):
        return self.engine.send({"type": type, **fields})


def test_its_successor_has_nothing_to_check():
    with Engine(None, store="memory", profile="original", machines=["marathon", "handoff"]) as engine:
        Agent(Nowhere(engine), "first").marathon(1).tokens(300_000)
        arrived = Agent(Nowhere(engine), "next").user("resume line importer")
        assert arrived.states["boot"] == "verified" and arrived.result["check"] == {"command": "", "expect": ""}
        assert "HEAD=none  |  remote none" in arrived.to_agent and "Rollback point: none" in arrived.to_agent


def test_its_summary_admits_that_no_files_were_compared():
    with Engine(None, store="memory", machines=["marathon"]) as engine:
        agent = Agent(Nowhere(engine), "first").marathon(1, acceptance=["It loads"])
        agent.send("tool_call", call="c", kind="shell", command="pytest"), agent.send("tool_result", call="c", ok=True)
        agent.report("src/app.py")
        assert "could not be compared" in agent.act("marathon_finish", evidence="It did").to_user


def test_a_recorded_run_gets_credit_for_its_refresh_and_checkpoint():
    card = {
        "goal": REQUEST,
        "scope": ["src"],
        "acceptance": ["It loads"],
        "priority": "speed",
        "stop_condition": "Done",
    }
    run = Run().user(REQUEST).act("marathon_plan", **card, batches=[{"summary": "Load", "deliverable": "src/app.py"}])
    outcomes = run.user("yes").check().rules
    assert (outcomes["marathon.refresh"], outcomes["marathon.checkpoint"]) == ("passed", "passed")
