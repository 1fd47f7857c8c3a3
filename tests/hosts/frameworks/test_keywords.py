"""A misspelt keyword names the right one, and changes nothing."""

import asyncio
import inspect
from importlib import import_module

import pytest

from batonpass import InputError
from batonpass.hosts.frameworks import Guard, ToolCall, relay
from support.frameworks import require

ADAPTERS = ("langchain", "openai_agents", "pydantic_ai", "claude_agent_sdk")
CALL = ToolCall("c1", "bash", {})


def adapter_class(name):
    require(name)
    return import_module(f"batonpass.hosts.frameworks.{name}").Batonpass


def refuses(world, meant, function, *arguments, **keywords):
    with pytest.raises(InputError, match=f'unknown keyword .*did you mean "{meant}"'):  # noqa: PT012
        if inspect.iscoroutine(result := function(*arguments, **keywords)):
            asyncio.run(result)
    assert list(world.engine.journal()) == []


def test_the_guard(folder):
    guard = Guard(folder.engine, "s")
    refuses(folder, "tools", Guard, folder.engine, "s", tool={})
    refuses(folder, "human", guard.hear, "yes", humen=False)
    refuses(folder, "tokens", guard.replied, "Hello", token=5)
    refuses(folder, "approved", guard.check, CALL, approve=True)
    refuses(folder, "pauses", guard.running, CALL, pause=())
    refuses(folder, "failed", guard.report, CALL, "", fail=True)
    refuses(folder, "background", guard.stop, backgrond=True)
    refuses(folder, "ask", relay, folder.engine, None, "Go", name="job", aks=input)


@pytest.mark.parametrize("name", ADAPTERS)
def test_an_adapter(folder, name):
    adapter = adapter_class(name)
    refuses(folder, "on_user", adapter, folder.engine, onuser=print)
    refuses(folder, "ask", adapter(folder.engine).relay, None, "Go", name="job", aks=input)


def test_langchains_tool_node(folder):
    refuses(folder, "handle_tool_errors", adapter_class("langchain")(folder.engine).tool_node, [], handle_errors=True)


@pytest.mark.parametrize("method", ["run", "run_sync", "stream_events"])
def test_openais_runner(folder, method):
    runner = adapter_class("openai_agents")(folder.engine).runner(import_module("agents").Agent("engineer"), "s")
    refuses(folder, "max_turns", getattr(runner, method), "yes", max_turn=3)
