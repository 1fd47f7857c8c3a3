"""One LangChain tool call before a guard: what it is, whether it may run, and how it ended."""

import inspect
from collections.abc import Mapping
from typing import Any

from langchain_core.messages import HumanMessage, ToolMessage, convert_to_messages
from langchain_core.tools import BaseTool
from langgraph.types import Command, interrupt

from batonpass.hosts.clients.common import Fields, mapping, search, shell, string
from batonpass.hosts.frameworks import deep_agents
from batonpass.hosts.frameworks.calls import ToolCall
from batonpass.hosts.frameworks.guard import Guard, Ruling
from batonpass.hosts.frameworks.results import status_fields
from batonpass.hosts.output import paragraphs, text_of

_FILES = "deepagents.middleware.filesystem"
_SHELL = "langchain.agents.middleware.shell_tool"
# Their tools change nothing. A subagent's own calls are judged.
_HARMLESS = (
    "deepagents.middleware.subagents",
    "deepagents.middleware.summarization",
    "langchain.agents.middleware.file_search",
    "langchain.agents.middleware.todo",
    "langchain.agents.middleware.tool_search",
)


def tool_call(
    guard: Guard, id: str, name: str, arguments: Any, tools: Mapping[str, BaseTool], message: str = ""
) -> ToolCall:
    if not guard.is_action(name):
        return ToolCall(id, name, arguments, message=message, fields=_fields(name, mapping(arguments), tools.get(name)))
    if files := next((tool for tool in tools.values() if _module(tool) == _FILES), None):
        arguments = deep_agents.action_arguments(_middleware(files).backend, arguments, guard.root)
    return ToolCall(id, name, arguments, message=message)


def rule(guard: Guard, call: ToolCall) -> Ruling:
    """The interrupt and its answers are those of `HumanInTheLoopMiddleware` in its `per_call` mode."""
    ruling = guard.check(call)
    if not ruling.question:
        return ruling
    request = {"type": "tool_approval", "tool_call_id": call.id, "name": call.name, "args": call.arguments}
    answer = interrupt(request | {"description": ruling.question})
    answer = answer if isinstance(answer, Mapping) else {"message": answer if isinstance(answer, str) else ""}
    if answer.get("type") == "approve":
        return guard.check(call, approved=True)
    return Ruling(answer=paragraphs("The user did not approve this call.", answer.get("message", "")), refused=True)


def report(guard: Guard, call: ToolCall, result: object) -> None:
    messages = [each for part in (result if isinstance(result, list) else [result]) for each in _messages(part)]
    message = next((each for each in messages if isinstance(each, ToolMessage)), ToolMessage("", tool_call_id=call.id))
    output: object = message.content
    stated = status_fields(message.artifact)
    # The shells that we know put the status only there. Their text is the command's own.
    if stated or (call.fields and call.fields["kind"] == "shell"):
        output = {"output": text_of(message.content), "exit_code": next(iter(stated), None)}
    guard.report(call, output, failed=message.status == "error")


def _messages(result: object) -> list[Any]:
    """Those that a tool adds to the history. One in the user's place is marked as no human's."""
    if not isinstance(result, Command):
        return [result]
    if not isinstance(result.update, dict) or not (given := result.update.get("messages")):
        return []
    messages = result.update["messages"] = convert_to_messages(given if isinstance(given, list) else [given])
    for message in messages:
        if isinstance(message, HumanMessage):
            message.additional_kwargs.setdefault("lc_source", "tool")
    return messages


def _fields(name: str, arguments: Mapping[str, Any], tool: BaseTool | None) -> Fields | None:
    """For the tools that the frameworks bring."""
    module = _module(tool)
    if module == _FILES:
        return deep_agents.call_fields(_middleware(tool).backend, name, arguments)
    if module == _SHELL and (command := string(arguments, "command")) and not arguments.get("restart"):
        folder = _middleware(tool)._workspace_root
        return shell(command, folder.absolute().as_posix() if folder else "")
    return search(name, str(dict(arguments))) if module in (_SHELL, *_HARMLESS) else None


def _module(tool: object) -> str:
    return str(getattr(getattr(tool, "func", None), "__module__", ""))


def _middleware(tool: Any) -> Any:
    """The one that made the tool. Nothing else leads to its folder."""
    return inspect.getclosurevars(tool.func).nonlocals["self"]
