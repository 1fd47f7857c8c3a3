"""Reaches the agents that a tool runs, as `Agent.as_tool` does. The SDK passes no hook on to them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from agents import Agent
from agents.run import AgentRunner, get_default_agent_runner, set_default_agent_runner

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
