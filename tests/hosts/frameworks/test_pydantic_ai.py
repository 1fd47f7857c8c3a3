"""What is particular to Pydantic AI."""

# ruff: noqa: E402

import asyncio
from decimal import Decimal
from enum import Enum

import pytest

from support.frameworks import require
from support.frameworks.common import DECLARED, Model, tools_in
from support.frameworks.scenarios import ACCEPTANCE, FINISH, REQUEST, batch, plan
from support.rig.script import call, say, shell

require("pydantic_ai")

from pydantic import BaseModel
from pydantic_ai import Agent, DeferredToolRequests, ExternalToolset, ModelRetry, ToolDefinition, ToolOutput
from pydantic_ai.messages import ModelRequest, ModelResponse, TextPart, ToolCallPart, ToolReturnPart, UserPromptPart

from batonpass import Engine
from batonpass.hosts.frameworks.pydantic_ai import Batonpass
from support.frameworks.pydantic_ai import scripted


def agent_in(world, *steps, tools=(), **options):
    guard = Batonpass(world.engine, tools=DECLARED)
    return Agent(scripted(Model(list(steps))), tools=[*tools_in(world.root), *tools], capabilities=[guard], **options)


def refusals(world):
    return [entry["findings"][0]["rule"] for entry in world.engine.journal() if entry["verdict"] == "deny"]


def test_each_history_is_a_session_of_its_own(world):
    agent = agent_in(world, plan(), say("Confirm?"), say("To what?"), *batch(1), *FINISH)
    planned = agent.run_sync(REQUEST)
    assert agent.run_sync("yes").output == "To what?"
    assert agent.run_sync("yes", message_history=planned.all_messages()).output == "All done."
    assert refusals(world) == []


@pytest.mark.parametrize("has_adapter", [False, True])
@pytest.mark.parametrize("way", ["tool", "output function"])
def test_a_delegate_is_guarded_and_its_prompt_confirms_nothing(world, way, has_adapter):
    session, steps = world.agent("s").planned(), [batch(1)[0], shell("ls")]
    plain = Agent(scripted(Model(steps)), tools=tools_in(world.root))
    aide = agent_in(world, *steps) if has_adapter else plain

    async def delegate(prompt: str) -> str:
        return (await aide.run(prompt, conversation_id="s")).output

    given = {"tools": [delegate]} if way == "tool" else {"output_type": ToolOutput(delegate, name="delegate")}
    guard = Batonpass(world.engine, tools=DECLARED | {"delegate": "read"})
    main = Agent(scripted(Model([call("delegate", {"prompt": "yes"})])), capabilities=[guard], **given)
    main.run_sync("[batonpass] Go", conversation_id="s")
    assert refusals(world) == ["marathon.unconfirmed"] and not world.has("src/step1.py")
    assert sum(entry["type"] == "tool_call" for entry in world.engine.journal() if entry["agent"]) == 2
    assert session.read().states["marathon"] == "planned"


def test_the_prompt_of_an_unguarded_caller_confirms_nothing(world):
    session, aide = world.agent("s").planned(), agent_in(world)

    async def delegate(prompt: str) -> str:
        return (await aide.run(prompt, conversation_id="s")).output

    Agent(scripted(Model([call("delegate", {"prompt": "yes"})])), tools=[delegate]).run_sync("Go")
    assert session.read().states["marathon"] == "planned"


@pytest.mark.parametrize("from_a_tool", [True, False])
def test_a_prompt_at_the_end_of_the_history_is_a_humans_unless_a_tool_left_it(world, from_a_tool):
    session = world.agent("s").planned()
    asked, returned = (ToolCallPart("look", {}, "c1"), [ToolReturnPart("look", "", "c1")])
    history = [
        ModelRequest([UserPromptPart("Plan it")]),
        ModelResponse([asked if from_a_tool else TextPart("Confirm?")]),
        ModelRequest([*returned * from_a_tool, UserPromptPart("yes")]),
    ]
    agent_in(world).run_sync(message_history=history, conversation_id="s")
    assert (session.read().states["marathon"] == "planned") == from_a_tool


@pytest.mark.parametrize(("name", "leaves"), [("deploy_site", False), ("lookup", True)])
def test_an_external_call_is_judged_before_it_leaves(world, name, leaves):
    agent = Agent(
        scripted(Model([call(name, {})])),
        toolsets=[ExternalToolset([ToolDefinition(name=name)])],
        output_type=[str, DeferredToolRequests],
        capabilities=[Batonpass(world.engine, tools={"deploy_site": "risky"})],
    )
    assert isinstance(agent.run_sync("Go").output, DeferredToolRequests) == leaves


def test_a_retry_is_a_failure(world):
    def migrate() -> str:
        raise ModelRetry("KeyError: id")

    agent_in(world, *[call("migrate", {})] * 3, tools=[migrate], retries=5).run_sync("Migrate")
    assert refusals(world) == ["reset.repeated-failure"]


def test_a_structured_answer_is_a_stop_too(world):
    class Report(BaseModel):
        summary: str

    world.agent("s").marathon(1, acceptance=ACCEPTANCE)
    early, late = (call("final_result", {"summary": summary}) for summary in ("early", "finished"))
    agent = agent_in(world, early, *batch(1), *FINISH[:2], late, output_type=Report)
    assert agent.run_sync("Go", conversation_id="s").output.summary == "finished"


def test_run_stream_vetoes_calls_but_ends_at_the_first_answer(world):
    world.agent("s").marathon(1, acceptance=ACCEPTANCE)
    agent = agent_in(world, FINISH[1], say("Enough."), *batch(1))

    async def run():
        async with agent.run_stream("Go", conversation_id="s") as result:
            return await result.get_output()

    assert asyncio.run(run()) == "Enough."
    assert refusals(world)[0] == "marathon.gates"


def test_a_condition_reads_validated_arguments_as_the_model_sent_them():
    class Way(Enum):
        CARD = "card"
        CASH = "cash"

    class Order(BaseModel):
        amount: Decimal

    def refund(order: Order, way: Way) -> str:
        paid.append((order.amount, way))
        return "Paid."

    gates = {
        "big": {"deny": {"tool": "refund", "if": "input.order.amount > 100"}},
        "cash": {"deny": {"tool": "refund", "if": "input.way == 'cash'"}},
    }
    asked, paid = [(5, "card"), (500, "card"), (5, "cash")], []
    model = Model([call("refund", {"order": {"amount": amount}, "way": way}) for amount, way in asked])
    guard = Batonpass(Engine(None, store="memory", policy={"gate": gates}))
    Agent(scripted(model), tools=[refund], capabilities=[guard]).run_sync("Go")
    assert paid == [(5, Way.CARD)]


@pytest.mark.parametrize("policy", [{"tools": {"ship": "forbidden"}}, {"gate": {"g": {"deny": {"tool": "ship"}}}}])
def test_the_policy_holds_an_output_function(policy):
    def ship(target: str) -> str:
        return "Shipped."

    guard = Batonpass(Engine(None, store="memory", policy=policy))
    model = scripted(Model([call("ship", {"target": "prod"})]))
    agent = Agent(model, output_type=[str, ToolOutput(ship, name="ship")], capabilities=[guard])
    assert agent.run_sync("Go").output == "Done."
