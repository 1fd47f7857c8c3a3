"""What is particular to Pydantic AI."""

# ruff: noqa: E402

import asyncio

from support.frameworks import require
from support.frameworks.common import DECLARED, Model, tools_in
from support.frameworks.scenarios import ACCEPTANCE, FINISH, REQUEST, batch, plan
from support.rig.script import call, say

require("pydantic_ai")

from pydantic import BaseModel
from pydantic_ai import Agent, ModelRetry

from batonpass.hosts.frameworks.pydantic_ai import Batonpass
from support.frameworks.pydantic_ai import scripted


def agent_in(world, *steps, tools=(), **options):
    guard = Batonpass(world.engine, tools=DECLARED)
    return Agent(scripted(Model(list(steps))), tools=[*tools_in(world.root), *tools], capabilities=[guard], **options)


def refusals(world):
    return [entry["findings"][0]["rule"] for entry in world.engine.journal() if entry["verdict"] == "deny"]


def test_each_history_is_a_session_of_its_own(balanced):
    agent = agent_in(balanced, plan(), say("Confirm?"), say("To what?"), *batch(1), *FINISH)
    planned = agent.run_sync(REQUEST)
    assert agent.run_sync("yes").output == "To what?"
    assert agent.run_sync("yes", message_history=planned.all_messages()).output == "All done."
    assert refusals(balanced) == []


def test_a_retry_is_a_failure(balanced):
    def migrate() -> str:
        raise ModelRetry("KeyError: id")

    agent_in(balanced, *[call("migrate", {})] * 3, tools=[migrate], retries=5).run_sync("Migrate")
    assert refusals(balanced) == ["reset.repeated-failure"]


def test_a_structured_answer_is_a_stop_too(balanced):
    class Report(BaseModel):
        summary: str

    balanced.agent("s").marathon(1, acceptance=ACCEPTANCE)
    early, late = (call("final_result", {"summary": summary}) for summary in ("early", "finished"))
    agent = agent_in(balanced, early, *batch(1), *FINISH[:2], late, output_type=Report)
    assert agent.run_sync("Go", conversation_id="s").output.summary == "finished"


def test_run_stream_vetoes_calls_but_ends_at_the_first_answer(balanced):
    balanced.agent("s").marathon(1, acceptance=ACCEPTANCE)
    agent = agent_in(balanced, FINISH[1], say("Enough."), *batch(1))

    async def run():
        async with agent.run_stream("Go", conversation_id="s") as result:
            return await result.get_output()

    assert asyncio.run(run()) == "Enough."
    assert refusals(balanced)[0] == "marathon.gates"
