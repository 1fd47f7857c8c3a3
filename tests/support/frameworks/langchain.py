import asyncio

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, SystemMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import tools_condition
from langgraph.types import Command

from batonpass.hosts.frameworks.langchain import Batonpass
from support.frameworks.common import DECLARED, SYSTEM, Request, tools_in


class Chat(BaseChatModel):
    script: object
    offered: list = []  # noqa: RUF012

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **_):
        return self.model_copy(update={"offered": [getattr(tool, "name", None) or tool.__name__ for tool in tools]})

    def _generate(self, messages, *_, **__):
        system, *rest = messages
        rendered = [f"{each.type}: {each.text} {getattr(each, 'tool_calls', '')}" for each in rest]
        answered = [each.tool_call_id for each in rest if isinstance(each, ToolMessage)]
        step, calls = self.script.answer(Request(system.text, rendered, answered, self.offered))
        usage = {"input_tokens": step.tokens, "output_tokens": 1, "total_tokens": step.tokens + 1}
        reply = AIMessage(
            step.text,
            tool_calls=[{"id": id, "name": name, "args": arguments} for id, name, arguments in calls],
            usage_metadata=usage | {"input_token_details": {"cache_read": step.tokens - 10}},
        )
        return ChatResult(generations=[ChatGeneration(message=reply)])


def own_graph(batonpass, model, tools):
    bound = model.bind_tools([*tools, *batonpass.tools])
    system = SystemMessage(f"{SYSTEM}\n{batonpass.instructions}")
    graph = StateGraph(MessagesState)
    graph.add_node("hear", batonpass.before_model)
    graph.add_node("model", lambda state: {"messages": [bound.invoke([system, *state["messages"]])]})
    graph.add_node("tools", batonpass.tool_node(tools))
    graph.add_sequence([("usage", batonpass.after_model), ("stop", batonpass.after_agent)])
    for source, target in [(START, "hear"), ("hear", "model"), ("tools", "hear")]:
        graph.add_edge(source, target)
    graph.add_conditional_edges("model", tools_condition, {"tools": "tools", END: "usage"})
    graph.add_conditional_edges("stop", lambda state: "hear" if state["messages"][-1].type == "human" else END)
    return graph.compile(InMemorySaver())


class Runtime:
    def __init__(self, engine, model, root, mode="sync", **options):
        self.mode, self.saver = mode, InMemorySaver()
        self.build = lambda: self._build(Batonpass(engine, tools=DECLARED, **options), Chat(script=model), root)
        self.build()

    def _build(self, batonpass, chat, root):
        self.batonpass, tools = batonpass, tools_in(root)
        if "graph" in self.mode:
            self.agent = own_graph(batonpass, chat, tools)
            self.agent.checkpointer = self.saver
        else:
            self.agent = create_agent(
                chat, tools, system_prompt=SYSTEM, middleware=[batonpass], checkpointer=self.saver
            )

    def turn(self, text, approves=None):
        config = {"configurable": {"thread_id": "chat"}}
        self._invoke({"messages": [{"role": "user", "content": text}]}, config)
        while interrupts := (state := self.agent.get_state(config)).interrupts:
            answers = {
                each.id: {"type": "approve" if approves(each.value["description"]) else "reject"} for each in interrupts
            }
            self.build()  # As in a server, where another process may get the answer.
            self._invoke(Command(resume=answers), config)
        return state.values["messages"][-1].text

    def _invoke(self, input, config):
        if self.mode == "stream":
            list(self.agent.stream(input, config, stream_mode=["messages", "updates"]))
        elif "async" in self.mode:
            asyncio.run(self.agent.ainvoke(input, config))
        else:
            self.agent.invoke(input, config)

    def relay(self, task, **options):
        return asyncio.run(self.batonpass.relay(self.agent, task, **options))
