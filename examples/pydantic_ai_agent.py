"""A Pydantic AI agent in a marathon, offline. Needs `batonpass[pydantic-ai]`."""

from pydantic_ai import Agent, DeferredToolRequests
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from scripted import PROJECT, REQUEST, STEPS, bash, save, show, show_refusals

import batonpass
from batonpass.hosts.frameworks import Shell, Write
from batonpass.hosts.frameworks.pydantic_ai import Batonpass

steps = iter(STEPS)


def reply(_messages, _info):
    step = next(steps)
    return ModelResponse([TextPart(step) if isinstance(step, str) else ToolCallPart(*step)])


engine = batonpass.Engine(PROJECT, store="memory")
guard = Batonpass(engine, tools={"bash": Shell(), "save": Write()}, on_user=show)
agent = Agent(FunctionModel(reply), tools=[bash, save], output_type=[str, DeferredToolRequests], capabilities=[guard])

planned = agent.run_sync(REQUEST)
agent.run_sync("yes", message_history=planned.all_messages())
show_refusals(engine)
