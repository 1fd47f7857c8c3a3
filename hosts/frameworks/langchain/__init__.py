"""LangChain agents and LangGraph graphs: `create_agent(model, tools, middleware=[Batonpass(engine)])`."""

import itertools
import uuid
from asyncio import to_thread
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import Annotated, Any, NotRequired, Unpack

from batonpass.engine.errors import InputError, needs
from batonpass.hosts.frameworks.calls import ToolCall
from batonpass.hosts.frameworks.guard import MARK, OPTIONS, Guard, Options, Ruling
from batonpass.hosts.frameworks.guards import Guards, refuse_clashes
from batonpass.hosts.frameworks.relaying import Ask, Context, RelayResult, own_approval, relay
from batonpass.hosts.messages import paragraphs
from batonpass.runtime.core import ActionSchema, Engine
from batonpass.runtime.session import keywords_of, strict

with needs("langchain"):
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse, ToolCallRequest, hook_config
    from langchain.agents.middleware.types import AgentState, PrivateStateAttr
    from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage, add_notification_metadata
    from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
    from langchain_core.runnables.config import merge_configs
    from langchain_core.tools import BaseTool, StructuredTool
    from langgraph.config import get_config
    from langgraph.errors import GraphBubbleUp
    from langgraph.prebuilt import ToolNode
    from langgraph.pregel import Pregel
    from langgraph.types import Command

    from batonpass.hosts.frameworks.langchain.calls import report, rule, tool_call, watching

__all__ = ["Batonpass"]

State = Mapping[str, Any]
Update = dict[str, Any] | None
Result = ToolMessage | Command[Any]

_RULINGS = "batonpass_rulings"


class _State(AgentState[Any]):
    # The ids of the unanswered messages that the run began with. Those that a tool or a middleware adds are no human's.
    batonpass_input: NotRequired[Annotated[list[str], PrivateStateAttr]]


class Batonpass(AgentMiddleware[Any, Any, Any]):
    """The middleware for LangChain agents and deepagents. The keywords are those of `Guard`.

    - The session is the one you name, else the run's `thread_id`, else the id of the history's first message.
    - Every tool of the tool node can be refused, but none that runs at the provider.
    - An approval is an `interrupt`, which needs a checkpointer. Its text is `value["description"]`. Resume with
      `Command(resume={id: {"type": "approve"}})`; anything else is a no. Without a `thread_id` it is asked in the chat.
    - A compaction by `SummarizationMiddleware` is noticed, but not one by deepagents.
    - A subagent's tool is taken for its caller's tool of the same name. `langchain_core` logs a warning for each call
      of a subagent that is held.

    deepagents' tools need no declaring, and their paths are translated by the backend. With real files, `/src/a.py` is
    that file under `root_dir`, or without `virtual_mode` that real path. With only a state or store backend it is the
    workspace's `src/a.py`; use `Engine(None)`. Beside real files, such a backend holds the agent's own notes, which no
    scope covers. In a remote sandbox it is that absolute path; use a `RemoteWorkspace`.
    """

    state_schema = _State
    instructions: str  # For a graph of your own: add it to the system prompt.
    tools: Sequence[BaseTool]  # For a graph of your own: the actions, to bind to the model.

    @strict(*OPTIONS)
    def __init__(self, engine: Engine, *, session: str = "", **options: Unpack[Options]) -> None:
        self._guards = Guards(engine, session, options)
        self.instructions = engine.instructions()
        self.tools = [_action_tool(action) for action in engine.actions()]

    def before_agent(self, state: State, runtime: object = None) -> Update:
        for message in state["messages"]:
            message.id = message.id or str(uuid.uuid4())  # deepagents gives none without a checkpointer.
        return {"batonpass_input": [message.id for message in _unheard(state)]}

    def before_model(self, state: State, runtime: object = None) -> Update:
        """A node for before the model. It reports the user's messages, and adds what the agent must be told."""
        guard, messages = self._guard(state), state["messages"]
        given = state.get("batonpass_input")  # A graph of the application's own has no such key.
        for message in _unheard(state):
            human = not _source(message) and (given is None or message.id in given)
            guard.hear(message.text, human=human, id=message.id or "")
        if summary := next((each for each in messages[:2] if _source(each) == "summarization"), None):
            guard.compacted(summary.id)
        return _with_message(guard.notes())

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return handler(self._instructed(request))

    def after_model(self, state: State, runtime: object = None) -> None:
        """A node for after the model. It reports the reply and its token use."""
        reply = _last_reply(state)
        # LangChain's input tokens include the cached ones.
        tokens = reply.usage_metadata["input_tokens"] if reply.usage_metadata else None
        self._guard(state).replied(reply.text if reply.tool_calls else "", tokens, id=reply.id or "")

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Result]) -> Result:
        guard = self._guard(request.state)
        call = _call(guard, request.tool_call, request.state, _tools(request))
        if (ruling := _ruled_before(request)) is None:
            ruling = rule(guard, call)
        if not ruling.run:
            return _answer(call, ruling)
        with watching(guard, call, _tools(request)), guard.running(call, pauses=GraphBubbleUp):
            result = handler(request)
        report(guard, call, result)
        return result

    @hook_config(can_jump_to=["model"])
    def after_agent(self, state: State, runtime: object = None) -> Update:
        """A node for the end. If the agent may not stop yet, it adds a message, and the graph should go on."""
        reply = _last_reply(state)
        refusal = _with_message(self._guard(state).stop("" if reply.tool_calls else reply.text))
        return refusal and refusal | {"jump_to": "model"}

    async def abefore_agent(self, state: State, runtime: object = None) -> Update:
        return self.before_agent(state)

    async def abefore_model(self, state: State, runtime: object = None) -> Update:
        return await to_thread(self.before_model, state)

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any]:
        return await handler(self._instructed(request))

    async def aafter_model(self, state: State, runtime: object = None) -> None:
        await to_thread(self.after_model, state)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Result]]
    ) -> Result:
        guard = self._guard(request.state)
        call = _call(guard, request.tool_call, request.state, _tools(request))
        if (ruling := _ruled_before(request)) is None:
            ruling = await to_thread(rule, guard, call)
        if not ruling.run:
            return _answer(call, ruling)
        with watching(guard, call, _tools(request)):
            async with guard.arunning(call, pauses=GraphBubbleUp):
                result = await handler(request)
        await to_thread(report, guard, call, result)
        return result

    @hook_config(can_jump_to=["model"])
    async def aafter_agent(self, state: State, runtime: object = None) -> Update:
        return await to_thread(self.after_agent, state)

    @strict(*keywords_of(ToolNode.__init__, without=("wrap_tool_call", "awrap_tool_call")))
    def tool_node(self, tools: Sequence[BaseTool | Callable[..., Any]], **options: Any) -> Runnable[Any, Any]:
        """For a graph of your own: a `ToolNode` with these tools and the actions, which also reports token use.

        It asks all its questions before any call runs. The state needs `messages`.
        """
        self._refuse_clashes(ToolNode(tools).tools_by_name.values())
        node = ToolNode(
            [*tools, *self.tools], wrap_tool_call=self.wrap_tool_call, awrap_tool_call=self.awrap_tool_call, **options
        )

        def ruled(state: State, config: RunnableConfig) -> RunnableConfig:
            # A resumed node starts over, so every question comes before any call runs.
            self.after_model(state)
            guard = self._guard(state)
            calls = [_call(guard, call, state, node.tools_by_name) for call in _last_reply(state).tool_calls]
            rulings = {call.id: rule(guard, call) for call in calls}
            return merge_configs(config, {"configurable": {_RULINGS: rulings}})

        def run(state: Any, config: RunnableConfig) -> Any:
            return node.invoke(state, ruled(state, config))

        async def arun(state: Any, config: RunnableConfig) -> Any:
            return await node.ainvoke(state, await to_thread(ruled, state, config))

        return RunnableLambda(run, arun, name=node.name)

    @strict(*keywords_of(Pregel.ainvoke, without=("input",)))
    async def relay(
        self, agent: Runnable[Any, Any], task: str, *, name: str, ask: Ask | None = None, **invoke_options: Any
    ) -> RelayResult:
        """The `relay`, for an agent that has this middleware. Further keywords go to each run."""
        config = invoke_options.pop("config", None)

        def open_context(guard: Guard) -> Context:
            thread = merge_configs(config, {"configurable": {"thread_id": self._guards.conversation_for(guard)}})
            history: list[Any] = []

            async def send(text: str) -> str:
                # A checkpointer has the history too, and merges it by message id.
                state = await agent.ainvoke({"messages": [*history, HumanMessage(text)]}, thread, **invoke_options)
                if state.get("__interrupt__"):
                    raise own_approval()
                history[:] = state["messages"]
                return _last_reply(state).text

            return send

        return await relay(self._guards.engine, open_context, task, name=name, ask=ask, **self._guards.options)

    def _guard(self, state: State) -> Guard:
        settings = get_config().get("configurable", {})
        thread = settings.get("thread_id")
        # Inside a tool this is a subagent, also if the tool's own agent is not guarded.
        tools = [step for step in settings.get("checkpoint_ns", "").split("|")[:-1] if step.startswith("tools:")]
        # Without a thread nothing can resume an interrupt, and a history is known by its first message.
        return self._guards.of(str(thread or state["messages"][0].id), "".join(tools[-1:]), ask_in_chat=not thread)

    def _refuse_clashes(self, tools: Iterable[object]) -> None:
        ours = set(map(id, self.tools))
        refuse_clashes(self._guards.engine, (getattr(tool, "name", "") for tool in tools if id(tool) not in ours))

    def _instructed(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        self._refuse_clashes(request.tools)
        system = request.system_message or SystemMessage("")
        own = system.content
        content = paragraphs(own, self.instructions) if isinstance(own, str) else [*own, _block(self.instructions)]
        return request.override(system_message=system.model_copy(update={"content": content}))


def _action_tool(action: ActionSchema) -> BaseTool:
    def unguarded(**_: object) -> str:
        raise InputError(f"{action.name} runs only under Batonpass: use it as middleware, or use its tool_node")

    return StructuredTool(
        name=action.name, description=action.description, args_schema=action.parameters, func=unguarded
    )


def _block(text: str) -> dict[str, str]:
    return {"type": "text", "text": text}


def _source(message: Any) -> object:
    """Set on a message that no human typed."""
    return message.additional_kwargs.get("lc_source")


def _unheard(state: State) -> list[HumanMessage]:
    last = itertools.takewhile(
        lambda each: isinstance(each, HumanMessage) and _source(each) != MARK, reversed(state["messages"])
    )
    return list(last)[::-1]


def _with_message(text: str) -> Update:
    return {"messages": [add_notification_metadata(HumanMessage(text), source=MARK)]} if text else None


def _last_reply(state: State) -> AIMessage:
    return next((each for each in reversed(state["messages"]) if isinstance(each, AIMessage)), AIMessage(""))


def _tools(request: ToolCallRequest) -> dict[str, BaseTool]:
    return {tool.name: tool for tool in (*request.runtime.tools, request.tool) if tool}


def _call(guard: Guard, call: Mapping[str, Any], state: State, tools: Mapping[str, BaseTool]) -> ToolCall:
    return tool_call(guard, call["id"], call["name"], call["args"], tools, _last_reply(state).id or "")


def _ruled_before(request: ToolCallRequest) -> Ruling | None:
    ruled: dict[str | None, Ruling] = request.runtime.config.get("configurable", {}).get(_RULINGS, {})
    return ruled.get(request.tool_call["id"])


def _answer(call: ToolCall, ruling: Ruling) -> ToolMessage:
    status = "error" if ruling.refused else "success"
    return ToolMessage(ruling.answer, tool_call_id=call.id, name=call.name, status=status)
