"""Pydantic AI: `Agent(model, capabilities=[Batonpass(engine)])`."""

import copy
from asyncio import to_thread
from typing import Any, Self, Unpack

from batonpass.engine.errors import needs
from batonpass.hosts.frameworks.guard import OPTIONS, Guard, Options
from batonpass.hosts.frameworks.guards import Guards
from batonpass.hosts.frameworks.relaying import Ask, Context, RelayResult, own_approval, relay
from batonpass.runtime.core import ActionSchema, Engine
from batonpass.runtime.session import keywords_of, strict

with needs("pydantic-ai"):
    from pydantic_ai import Agent, DeferredToolRequests, FunctionToolset, RunContext, Tool, UsageLimits
    from pydantic_ai._run_context import get_current_run_context
    from pydantic_ai.messages import ModelMessage, ModelRequest, ModelResponse, RetryPromptPart, ToolReturnPart
    from pydantic_ai.models import ModelRequestContext
    from pydantic_graph import End

    from batonpass.hosts.frameworks.pydantic_ai.tools import Vetoing, reach_delegates

__all__ = ["Batonpass"]


class Batonpass(Vetoing):
    """The capability that guards a Pydantic AI agent. The keywords are those of `Guard`.

    - The session is the run's `conversation_id`, unless you name one. The window is the model's, if that is known.
    - Function, toolset and external tools can be refused, and so can output functions that are declared or that a rule
      names. Tools that run at the provider cannot.
    - An approval is one of `DeferredToolRequests.approvals`, with its text in `metadata[tool_call_id]["batonpass"]`.
      Have that class among the output types, or pass `ask_in_chat`. External tools, output functions and subagents are
      always asked about in the chat.
    - `run_stream` ends at the first answer, so it cannot refuse an early stop. Use `run_stream_events`.
    """

    @strict(*OPTIONS)
    def __init__(self, engine: Engine, *, session: str = "", **options: Unpack[Options]) -> None:
        self._guards = Guards(engine, session, options)
        self._instructions = engine.instructions()
        self._toolset: FunctionToolset[Any] = FunctionToolset([_action_tool(each) for each in engine.actions()])
        self._prompted = self._prompt_heard = self._nested = False
        self._last_words = ""
        reach_delegates()

    def get_instructions(self) -> str:
        return self._instructions

    def get_toolset(self) -> FunctionToolset[Any]:
        return self._toolset

    async def for_run(self, ctx: RunContext[Any]) -> Self:
        run, outer = copy.copy(self), get_current_run_context()
        run._nested = bool(outer and outer.run_id != ctx.run_id and outer.tool_call_id)
        return run

    async def before_node_run(self, ctx: RunContext[Any], *, node: Any) -> Any:
        if Agent.is_user_prompt_node(node):
            self._prompted = node.user_prompt is not None
        if Agent.is_model_request_node(node):
            guard = self._guard(ctx)
            if not self._prompt_heard:
                self._prompt_heard = True
                # Without a prompt, the framework takes one from the end of the history.
                typed = self._prompted or not _answers_tools(node.request)
                await to_thread(guard.hear, _prompt(ctx), human=typed and not self._nested)
            if notes := await to_thread(guard.notes):
                ctx.enqueue(notes)
        return node

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        text = response.text or ""
        said, self._last_words = (text, "") if response.tool_calls else ("", text)
        # Pydantic AI's input tokens include the cached ones.
        window = request_context.model.context_window
        await to_thread(self._guard(ctx).replied, said, response.usage.input_tokens, window)
        return response

    async def after_node_run(self, ctx: RunContext[Any], *, node: Any, result: Any) -> Any:
        stopping = isinstance(result, End) and not isinstance(result.data.output, DeferredToolRequests)
        if stopping and (refusal := await to_thread(self._guard(ctx).stop, self._last_words)):
            ctx.enqueue(refusal)
        return result

    @strict(*keywords_of(Agent.run, without=("user_prompt", "message_history", "conversation_id")))
    async def relay(
        self, agent: Agent[Any, Any], task: str, *, name: str, ask: Ask | None = None, **run_options: Any
    ) -> RelayResult:
        """The `relay`, for an agent that has this capability. Further keywords go to each run."""
        run_options.setdefault("usage_limits", UsageLimits(request_limit=None))  # The protocols' budgets apply.

        def open_context(guard: Guard) -> Context:
            conversation = self._guards.conversation_for(guard)
            history: list[ModelMessage] = []

            async def send(text: str) -> str:
                result = await agent.run(text, message_history=history, conversation_id=conversation, **run_options)
                if isinstance(result.output, DeferredToolRequests):
                    raise own_approval()
                history[:] = result.all_messages()
                return str(result.output)

            return send

        return await relay(self._guards.engine, open_context, task, name=name, ask=ask, **self._guards.options)

    def _guard(self, ctx: RunContext[Any]) -> Guard:
        return self._guards.of(ctx.conversation_id or ctx.run_id or "")


def _action_tool(action: ActionSchema) -> Tool[Any]:
    def answered_by_the_guard(**_: object) -> None: ...

    tool: Tool[Any] = Tool.from_schema(answered_by_the_guard, action.name, action.description, action.parameters)
    return tool


def _answers_tools(request: ModelRequest) -> bool:
    """In such a request a tool's further content has the user's place."""
    return any(isinstance(part, ToolReturnPart | RetryPromptPart) for part in request.parts)


def _prompt(ctx: RunContext[Any]) -> str:
    parts = [ctx.prompt] if isinstance(ctx.prompt, str) else ctx.prompt or []
    return "\n".join(part for part in parts if isinstance(part, str))
