"""The OpenAI Agents SDK: `await Batonpass(engine).runner(agent, "session").run(input)`.

The SDK has no hook that can refuse a stop, so our runner stands in for its `Runner`, and runs again.
"""

from asyncio import to_thread
from collections.abc import AsyncIterator
from typing import Any, Unpack

from batonpass.engine.errors import needs
from batonpass.hosts.clients.common import decoded, text_of
from batonpass.hosts.frameworks.guard import OPTIONS, Guard, Options, caller
from batonpass.hosts.frameworks.guards import Guards
from batonpass.hosts.frameworks.relaying import Ask, Context, RelayResult, own_approval, relay
from batonpass.runtime.core import Engine
from batonpass.runtime.session import keywords_of, strict

with needs("openai-agents"):
    from agents import (
        Agent,
        Runner,
        RunResult,
        RunResultStreaming,
        RunState,
        StreamEvent,
        ToolApprovalItem,
        TResponseInputItem,
    )
    from agents.tracing import FunctionSpanData, get_current_span

    from batonpass.hosts.frameworks.openai_agents.guarding import Guarding

__all__ = ["Batonpass"]

Input = str | list[TResponseInputItem] | RunState[Any]

# With one of these, the SDK or the server keeps the history.
_KEEPERS = ("session", "conversation_id")
_CHAINS = ("previous_response_id", "auto_previous_response_id")
_RUN_OPTIONS = keywords_of(Runner.run, without=("starting_agent", "input"))


class Batonpass:
    """Guards an `Agent` or a `SandboxAgent`. The keywords are those of `Guard`.

    - Local tools, a sandbox's tools and MCP tools can be refused. Other hosted tools and `ComputerTool` cannot.
    - It refuses to start with a tool that it should hold and cannot: a hosted tool that is risky, forbidden or named by
      a rule; a `ComputerTool` that is not declared "run"; or a `HostedMCPTool` without `on_approval_request` whose
      approval filter exempts tools that are not declared "read".
    - An approval is one of `result.interruptions`. Calls of `LocalShellTool`, of hosted MCP servers, and of an agent
      that your tool runs with `Runner` are asked about in the chat. After `always_approve`, the SDK no longer shows
      batonpass's questions about that tool.
    - An early stop is refused by running again. `max_turns` then starts again, and the result is that of the last run.
    - A sandbox's tools need no declaring. A command that outlasts its call passes or fails when `write_stdin` brings
      its status, and what the agent types there is judged as a command.
    """

    @strict(*OPTIONS)
    def __init__(self, engine: Engine, **options: Unpack[Options]) -> None:
        self._guards = Guards(engine, "", options)

    @strict()
    def runner(self, agent: Agent[Any], session: str) -> "GuardedRunner":
        """Runs a guarded copy of the agent, and of those that it hands off to, in that session."""
        return GuardedRunner(agent, self._guards.of(session), self._guards.engine)

    @strict(*_RUN_OPTIONS)
    async def relay(
        self, agent: Agent[Any], task: str, *, name: str, ask: Ask | None = None, **run_options: Any
    ) -> RelayResult:
        """The `relay`, for this agent. Further keywords go to each run."""
        run_options.setdefault("max_turns", None)  # The protocols' budgets apply.

        def open_context(guard: Guard) -> Context:
            runner = GuardedRunner(agent, guard, self._guards.engine)
            history: list[TResponseInputItem] = []

            async def send(text: str) -> str:
                result = await runner.run([*history, _message(text)], **run_options)
                if result.interruptions:
                    raise own_approval()
                history[:], runner.agent = result.to_input_list(), result.last_agent
                return str(result.final_output)

            return send

        return await relay(self._guards.engine, open_context, task, name=name, ask=ask, **self._guards.options)


class GuardedRunner:
    """Its methods take what those of `Runner` take, without the agent. Give `agent` to `RunState.from_string`."""

    def __init__(self, agent: Agent[Any], guard: Guard, engine: Engine) -> None:
        self._guard = guard
        self.agent = Guarding(guard, engine).agent(agent)  # The guarded copy, for `RunState.from_string`.
        self.streamed: RunResultStreaming | None = None  # The latest run of `stream_events`.

    @strict(*_RUN_OPTIONS)
    async def run(self, input: Input, **options: Any) -> RunResult:
        """As `Runner.run`, without the agent."""
        result = await Runner.run(self.agent, await to_thread(self._heard, input), **options)
        while again := await to_thread(self._next_run, result, options):
            result = await Runner.run(**again)
        return result

    @strict(*_RUN_OPTIONS)
    def run_sync(self, input: Input, **options: Any) -> RunResult:
        """As `Runner.run_sync`, without the agent."""
        result = Runner.run_sync(self.agent, self._heard(input), **options)
        while again := self._next_run(result, options):
            result = Runner.run_sync(**again)
        return result

    @strict(*_RUN_OPTIONS)
    async def stream_events(self, input: Input, **options: Any) -> AsyncIterator[StreamEvent]:
        """As `Runner.run_streamed(…).stream_events()`, without the agent."""
        run: dict[str, Any] | None = {"starting_agent": self.agent, "input": await to_thread(self._heard, input)}
        while run:
            self.streamed = result = Runner.run_streamed(**options | run)
            async for event in result.stream_events():
                yield event
            run = await to_thread(self._next_run, result, options)

    @strict()
    def question(self, interruption: ToolApprovalItem) -> str:
        """Why batonpass wants this call approved. The SDK's own item has no room for a reason."""
        return self._guard.question_about(interruption.call_id or "")

    def _heard(self, input: Input) -> Input:
        if isinstance(input, RunState):
            return input
        items = [_message(input)] if isinstance(input, str) else input
        first = max((at + 1 for at, item in enumerate(items) if item.get("role") != "user"), default=0)
        for item in items[first:]:
            self._guard.hear(text_of(item.get("content")), human=not _inside_a_tool())
        notes = self._guard.notes()
        return [*items, _message(notes)] if notes else input

    def _next_run(self, result: RunResult | RunResultStreaming, options: dict[str, Any]) -> dict[str, Any] | None:
        """The arguments of the run that must follow this one, if any."""
        again = options | {"starting_agent": result.last_agent}
        if result.interruptions:
            state = _without_garbled_calls(result)
            return None if state is None else again | {"input": state}
        if result.final_output is None or (caller() and not self._guard.agent):  # Cancelled, or only a tool's end.
            return None
        refusal = self._guard.stop(result.final_output if isinstance(result.final_output, str) else "")
        if not refusal:
            return None
        again |= {"input": refusal, "context": result.context_wrapper.context}
        if any(options.get(name) is not None for name in _KEEPERS):
            return again
        if any(options.get(name) for name in _CHAINS):
            return again | {"previous_response_id": result.last_response_id}
        return again | {"input": [*result.to_input_list(), _message(refusal)]}


def _inside_a_tool() -> bool:
    """Then a model wrote the input, whether or not that model's agent is guarded."""
    span = get_current_span()
    return bool(caller() or (span and isinstance(span.span_data, FunctionSpanData)))


def _without_garbled_calls(result: RunResult | RunResultStreaming) -> RunState[Any] | None:
    """The SDK wants approval for arguments that it cannot parse. If that is all, there is nothing to ask the user."""
    calls = [item for item in result.interruptions if getattr(item.raw_item, "type", "") == "function_call"]
    if len(calls) < len(result.interruptions) or any(isinstance(decoded(call.arguments), dict) for call in calls):
        return None
    state = result.to_state()
    for call in calls:
        state.reject(call, rejection_message="The arguments must be a JSON object; for none, send {}.")
    return state


def _message(text: str) -> TResponseInputItem:
    return {"role": "user", "content": text}
