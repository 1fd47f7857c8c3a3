"""Copies of the OpenAI Agents SDK's agents that answer to a guard. The application's own stay as they are."""

import dataclasses
from asyncio import to_thread
from typing import Any

from agents import Agent, AgentHooks, FunctionTool, Handoff, ItemHelpers, ModelResponse, RunContextWrapper, Tool
from agents.tool_context import ToolContext

from batonpass.hosts.frameworks.guard import Guard
from batonpass.hosts.frameworks.guards import refuse_clashes
from batonpass.hosts.frameworks.openai_tools import guarded_tool
from batonpass.hosts.output import paragraphs
from batonpass.runtime.core import ActionSchema, Engine

_LOCAL_CALLS = ("function_call", "shell_call", "apply_patch_call")


class Guarding:
    def __init__(self, guard: Guard, engine: Engine) -> None:
        self._guard, self._engine = guard, engine
        self._instructions = engine.instructions()
        self._actions = [_action_tool(action) for action in engine.actions()]
        # By the id of the original, which is kept so that the id stays its own.
        self._agents: dict[int, tuple[Agent[Any], Agent[Any]]] = {}

    def agent(self, agent: Agent[Any]) -> Agent[Any]:
        if known := self._agents.get(id(agent)):
            return known[1]

        async def instructions(context: RunContextWrapper[Any], _: Agent[Any]) -> str:
            return paragraphs(await agent.get_system_prompt(context) or "", self._instructions)

        async def all_tools(context: RunContextWrapper[Any]) -> list[Tool]:
            # MCP servers list their tools only now.
            listed, own = await type(agent).get_all_tools(guarded, context), set(map(id, guarded.tools))
            refuse_clashes(self._engine, (tool.name for tool in listed if id(tool) not in own))
            return [tool if id(tool) in own else guarded_tool(self._guard, tool) for tool in listed]

        refuse_clashes(self._engine, (tool.name for tool in agent.tools))
        tools = [guarded_tool(self._guard, tool) for tool in (*agent.tools, *self._actions)]
        guarded = agent.clone(instructions=instructions, tools=tools, hooks=_Hooks(self._guard, agent.hooks))
        guarded.get_all_tools = all_tools  # type: ignore[method-assign, assignment]
        self._agents[id(agent)] = agent, guarded
        guarded.handoffs = [self._handoff(handoff) for handoff in agent.handoffs]
        return guarded

    def _handoff(self, handoff: Agent[Any] | Handoff[Any, Any]) -> Agent[Any] | Handoff[Any, Any]:
        if isinstance(handoff, Agent):
            return self.agent(handoff)

        async def invoke(context: RunContextWrapper[Any], arguments: str) -> Agent[Any]:
            return self.agent(await handoff.on_invoke_handoff(context, arguments))

        return dataclasses.replace(handoff, on_invoke_handoff=invoke)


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
