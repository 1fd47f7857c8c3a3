"""Copies of the OpenAI Agents SDK's agents that answer to a guard. The application's own stay as they are."""

import dataclasses
from asyncio import to_thread
from typing import Any, TypeVar

from agents import Agent, AgentHooks, FunctionTool, Handoff, ItemHelpers, ModelResponse, RunContextWrapper, Tool
from agents.tool_context import ToolContext

from batonpass.hosts.frameworks.guard import Guard
from batonpass.hosts.frameworks.guards import refuse_clashes
from batonpass.hosts.frameworks.openai_agents.sandbox import mount_of
from batonpass.hosts.frameworks.openai_agents.tools import Toolbox
from batonpass.hosts.messages import paragraphs
from batonpass.runtime.core import ActionSchema, Engine

T = TypeVar("T")

_LOCAL_CALLS = ("function_call", "custom_tool_call", "shell_call", "local_shell_call", "apply_patch_call")
_GUARDED = "_batonpass_guarded"  # An attribute of the agents, tools and handoffs that we have made.


class Guarding:
    def __init__(self, guard: Guard, engine: Engine, main: "Guarding | None" = None) -> None:
        self._guard, self._engine, self._main = guard, engine, main or self
        # An agent that a tool runs gets no actions: the plan and the reports are its caller's.
        self._instructions = "" if main else engine.instructions()
        self._actions = [] if main else [_action_tool(action) for action in engine.actions()]
        # By the id of the original, which is kept so that the id stays its own.
        self._agents: dict[int, tuple[Agent[Any], Agent[Any]]] = {}
        self._subagents: dict[tuple[str, bool], Guarding] = {}

    def agent(self, agent: Agent[Any]) -> Agent[Any]:
        if known := self._agents.get(id(agent)):
            return known[1]
        if _is_guarded(agent):
            return agent
        box, kind = Toolbox(self._guard, self._main._subagent), type(agent)

        async def instructions(context: RunContextWrapper[Any], _: Agent[Any]) -> str:
            return paragraphs(await agent.get_system_prompt(context) or "", self._instructions)

        async def get_all_tools(running: Agent[Any], context: RunContextWrapper[Any]) -> list[Tool]:
            # MCP servers and a sandbox bring their tools only now.
            box.mount = mount_of(running, self._guard.root)
            running.handoffs[:] = map(self._handoff, running.handoffs)
            return self._tools(box, await kind.get_all_tools(running, context))

        guarded = agent.clone(instructions=instructions, hooks=_Hooks(self._guard, agent.hooks))
        # A class of its own, because the SDK runs a clone of a sandbox's agent, and clones keep only that.
        members = {"get_all_tools": get_all_tools, "__module__": kind.__module__, _GUARDED: True}
        guarded.__class__ = type(kind.__name__, (kind,), members)
        self._agents[id(agent)] = agent, guarded
        guarded.tools = [*self._tools(box, agent.tools), *(_marked(box.guarded(tool)) for tool in self._actions)]
        guarded.handoffs = [self._handoff(handoff) for handoff in agent.handoffs]
        return guarded

    def _subagent(self, agent: Agent[Any], interrupts: bool) -> Agent[Any]:
        if (agent.name, interrupts) not in self._subagents:
            guard = self._guard.subagent(agent.name, ask_in_chat=not interrupts)
            self._subagents[agent.name, interrupts] = Guarding(guard, self._engine, self)
        return self._subagents[agent.name, interrupts].agent(agent)

    def _tools(self, box: Toolbox, tools: list[Tool]) -> list[Tool]:
        refuse_clashes(self._engine, (tool.name for tool in tools if not _is_guarded(tool)))
        copies = [tool if _is_guarded(tool) else box.guarded(tool) for tool in tools]
        return [copy if copy is tool else _marked(copy) for tool, copy in zip(tools, copies, strict=True)]

    def _handoff(self, handoff: Agent[Any] | Handoff[Any, Any]) -> Agent[Any] | Handoff[Any, Any]:
        if isinstance(handoff, Agent):
            return self.agent(handoff)

        async def invoke(context: RunContextWrapper[Any], arguments: str) -> Agent[Any]:
            return self.agent(await handoff.on_invoke_handoff(context, arguments))

        return handoff if _is_guarded(handoff) else _marked(dataclasses.replace(handoff, on_invoke_handoff=invoke))


def _is_guarded(thing: object) -> bool:
    return hasattr(thing, _GUARDED)


def _marked(thing: T) -> T:
    setattr(thing, _GUARDED, True)
    return thing


class _Hooks(AgentHooks[Any]):
    """Reports each model reply, and passes everything on to the agent's own hooks."""

    def __init__(self, guard: Guard, own: AgentHooks[Any] | None) -> None:
        self._guard, self._own = guard, own or AgentHooks()
        for name in ("on_start", "on_end", "on_handoff", "on_tool_start", "on_tool_end"):
            setattr(self, name, getattr(self._own, name))

    async def on_llm_start(self, *arguments: Any, **keywords: Any) -> None:
        await to_thread(self._guard.next_request)
        await self._own.on_llm_start(*arguments, **keywords)

    async def on_llm_end(self, context: RunContextWrapper[Any], agent: Agent[Any], response: ModelResponse) -> None:
        goes_on = any(item.type in _LOCAL_CALLS for item in response.output)
        said = paragraphs(*(ItemHelpers.extract_last_text(item) or "" for item in response.output)) if goes_on else ""
        await to_thread(self._guard.replied, said, response.usage.input_tokens)  # Cached tokens are among them.
        await self._own.on_llm_end(context, agent, response)


def _action_tool(action: ActionSchema) -> FunctionTool:
    async def answered_by_the_guard(_: ToolContext[Any], __: str) -> None: ...

    # A strict schema would make every optional argument required.
    return FunctionTool(
        action.name, action.description, action.parameters, answered_by_the_guard, strict_json_schema=False
    )
