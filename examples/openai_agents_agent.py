"""An agent of the OpenAI Agents SDK in a marathon, offline. Needs `batonpass[openai-agents]`."""

from agents import Agent, SQLiteSession, function_tool, set_tracing_disabled
from agents.testing import ScriptedModel, assistant_message, function_call
from scripted import PROJECT, REQUEST, STEPS, bash, save, show, show_refusals

import batonpass
from batonpass.hosts.frameworks import Shell, Write
from batonpass.hosts.frameworks.openai_agents import Batonpass


def reply(number, step):
    if isinstance(step, str):
        return [assistant_message(step, item_id=f"m{number}")]
    return [function_call(*step, call_id=f"c{number}")]


set_tracing_disabled(True)
model = ScriptedModel(reply(number, step) for number, step in enumerate(STEPS))
agent = Agent("writer", model=model, tools=[function_tool(bash), function_tool(save)])

engine = batonpass.Engine(PROJECT, store="memory")
runner = Batonpass(engine, tools={"bash": Shell(), "save": Write()}, on_user=show).runner(agent, "demo")

history = SQLiteSession("demo")
for text in (REQUEST, "yes"):
    runner.run_sync(text, session=history)
show_refusals(engine)
