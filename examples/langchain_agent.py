"""A LangChain agent in a marathon, offline. Needs `batonpass[langchain]`."""

from langchain.agents import create_agent
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from scripted import PROJECT, REQUEST, STEPS, bash, save, show, show_refusals

import batonpass
from batonpass.hosts.frameworks import Shell, Write
from batonpass.hosts.frameworks.langchain import Batonpass


class ScriptedModel(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


def reply(number, step):
    if isinstance(step, str):
        return AIMessage(step)
    return AIMessage("", tool_calls=[{"id": f"c{number}", "name": step[0], "args": step[1]}])


model = ScriptedModel(messages=(reply(number, step) for number, step in enumerate(STEPS)))

engine = batonpass.Engine(PROJECT, store="memory")
guard = Batonpass(engine, tools={"bash": Shell(), "save": Write()}, on_user=show)
agent = create_agent(model, [bash, save], middleware=[guard], checkpointer=InMemorySaver())

for text in (REQUEST, "yes"):
    agent.invoke({"messages": [{"role": "user", "content": text}]}, {"configurable": {"thread_id": "demo"}})
show_refusals(engine)
