"""Guards the calls that pass no tool of ours: those of agents that a tool runs, and of tools that OpenAI hosts."""

import dataclasses
import inspect
from asyncio import to_thread
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from agents import Agent, ComputerTool, HostedMCPTool, MCPToolApprovalFunctionResult, MCPToolApprovalRequest, Tool
from agents.run import AgentRunner, get_default_agent_runner, set_default_agent_runner

from batonpass.engine.errors import InputError
from batonpass.hosts.clients.common import mapping
from batonpass.hosts.frameworks.calls import ToolCall
from batonpass.hosts.frameworks.guard import Guard

Adopt = Callable[[Agent[Any]], Agent[Any]]

_adopt: ContextVar[Adopt] = ContextVar("batonpass_adopt", default=lambda agent: agent)


@contextmanager
def adopting(adopt: Adopt) -> Iterator[None]:
    """Meanwhile, in this task and those that it starts, `Runner` runs what `adopt` makes of each agent."""
    if not isinstance(runner := get_default_agent_runner(), _Adopting):
        set_default_agent_runner(_Adopting(runner))
    token = _adopt.set(adopt)
    try:
        yield
    finally:
        _adopt.reset(token)


class _Adopting(AgentRunner):
    def __init__(self, inner: AgentRunner) -> None:
        self._inner = inner

    async def run(self, starting_agent: Agent[Any], input: Any, **options: Any) -> Any:
        return await self._inner.run(_adopt.get()(starting_agent), input, **options)

    def run_sync(self, starting_agent: Agent[Any], input: Any, **options: Any) -> Any:
        return self._inner.run_sync(_adopt.get()(starting_agent), input, **options)

    def run_streamed(self, starting_agent: Agent[Any], input: Any, **options: Any) -> Any:
        return self._inner.run_streamed(_adopt.get()(starting_agent), input, **options)


def hosted_tool(guard: Guard, tool: Tool) -> Tool:
    if guard.holds(tool.name):
        raise InputError(f'"{tool.name}" is declared {guard.class_of(tool.name)}, but cannot be held: remove the tool')
    if not isinstance(tool, HostedMCPTool) and (rule := guard.rule_on(tool.name)):
        raise InputError(f'"{tool.name}" is named by {rule}, but cannot be held: remove the tool')
    if isinstance(tool, ComputerTool) and guard.class_of(tool.name) != "run":
        raise InputError(
            f'batonpass cannot check a ComputerTool: to let it act unchecked, declare tools={{"{tool.name}": "run"}}'
        )
    return _through_approvals(guard, tool) if isinstance(tool, HostedMCPTool) else tool


def _through_approvals(guard: Guard, tool: HostedMCPTool) -> HostedMCPTool:
    """The provider shows us a call only if it needs approval."""
    setting, own = tool.tool_config.get("require_approval"), tool.on_approval_request
    exempt = mapping(mapping(setting).get("never"))
    unasked = exempt.get("tool_names") or ()
    if not own and setting != "never":
        # The user answers these requests in person, which a callback of ours would put an end to.
        if exempt.get("read_only") is False or any(guard.class_of(name) != "read" for name in unasked):
            raise InputError(
                f'the hosted MCP server "{tool.tool_config["server_label"]}" would run some tools unchecked: '
                'declare those that need no approval "read", or give it on_approval_request'
            )
        return tool

    async def answer(request: MCPToolApprovalRequest) -> MCPToolApprovalFunctionResult:
        asked = request.data
        ruling = await to_thread(guard.check_in_chat, ToolCall(asked.id, asked.name, asked.arguments))
        if not ruling.run:
            return {"approve": False, "reason": ruling.answer}
        if not own or setting == "never" or asked.name in unasked:
            return {"approve": True}
        result = own(request)
        return await result if inspect.isawaitable(result) else result

    config: Any = {**tool.tool_config, "require_approval": "always"}
    return dataclasses.replace(tool, tool_config=config, on_approval_request=answer)
