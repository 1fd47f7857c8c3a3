"""One session's events, as methods that refuse a misspelt keyword."""

import functools
import inspect
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, Generic, Literal, TypeVar, Unpack, cast, overload

from batonpass.engine.errors import InputError
from batonpass.engine.inputs import nearest
from batonpass.formats import wire
from batonpass.runtime import keywords as typed

F = TypeVar("F", bound=Callable[..., Any])


def refuse_unknown(given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise InputError(f'unknown keyword "{name}"{nearest(name, known)}')


def keywords_of(function: Callable[..., Any], *, without: Collection[str] = ()) -> list[str]:
    return [
        name
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
        and name not in ("self", *without)
    ]


def strict(*further: str) -> Callable[[F], F]:
    """The function takes only the keywords that it names, and these further ones."""

    def decorate(function: F) -> F:
        known = dict.fromkeys([*keywords_of(function), *further])

        @functools.wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            refuse_unknown(keywords, known)
            return function(*arguments, **keywords)

        @functools.wraps(function)
        async def awaited(*arguments: Any, **keywords: Any) -> Any:
            return await checked(*arguments, **keywords)

        return cast(F, awaited if inspect.iscoroutinefunction(function) else checked)

    return decorate


D = TypeVar("D")

_COMMON, _OF_CALL = tuple(wire.Common.__annotations__), tuple(wire.ToolCall.__annotations__)
_OF_KIND = {name: (*kind.__annotations__, *_OF_CALL, *_COMMON) for name, kind in wire.CALL_KINDS.items()}
_OF_ANY_KIND = [name for names in _OF_KIND.values() for name in names]


class Session(Generic[D]):
    """Tells the engine what happens in one conversation. Get it from `Engine.session` or `Engine.async_session`.

    Each method sends one event and returns its `Decision`. All take the keywords `id`, which makes it safe to send the
    event twice, and `at`, its time. A keyword that the event lacks raises `InputError`, and changes nothing.
    """

    def __init__(self, send: Callable[[Mapping[str, Any]], D], id: str, agent: str = "") -> None:
        self.id = id
        self._send = send
        self._common = {"session": id, "agent": agent} if agent else {"session": id}

    @strict(*_COMMON)
    def start(self, source: typed.Source = "new", previous: str = "", **fields: Unpack[typed.Common]) -> D:
        """A context begins. `source` is `new`, `resume`, `compact`, `fork`, or `clear` with the `previous` session."""
        return self._event("session_start", fields, source=source, previous=previous)

    @strict(*_COMMON, "asked", "picked")
    def user(self, text: str, origin: typed.Origin = "human", **fields: Unpack[typed.UserMessage]) -> D:
        """The user wrote this. Give the origin `host` for any text that no human typed, and never make up a "yes".

        A reply is for the latest question, unless it says otherwise. If it answers a question that is not batonpass's,
        pass that as `asked`, and any option that they chose as `picked`. It then confirms nothing.
        """
        return self._event("user_message", fields, text=text, origin=origin)

    @strict(*_COMMON)
    def answer(self, question: str, approve: bool, **fields: Unpack[typed.Common]) -> D:
        """A human answered the question with this id, as by a button. It settles that question and no other.

        After a yes, the same call is allowed once.
        """
        return self._event("answer", fields, question=question, approve=approve)

    @strict(*_COMMON)
    def say(self, text: str, **fields: Unpack[typed.Common]) -> D:
        """The agent said this."""
        return self._event("agent_message", fields, text=text)

    @overload
    def call(self, call: str, kind: Literal["shell"], **fields: Unpack[typed.Shell]) -> D: ...
    @overload
    def call(self, call: str, kind: Literal["read"], **fields: Unpack[typed.Read]) -> D: ...
    @overload
    def call(self, call: str, kind: Literal["search"], **fields: Unpack[typed.Search]) -> D: ...
    @overload
    def call(self, call: str, kind: Literal["write"], **fields: Unpack[typed.Write]) -> D: ...
    @overload
    def call(self, call: str, kind: Literal["edit"], **fields: Unpack[typed.Edit]) -> D: ...
    @overload
    def call(self, call: str, kind: Literal["delete"], **fields: Unpack[typed.Delete]) -> D: ...
    @overload
    def call(self, call: str, kind: Literal["other"], **fields: Unpack[typed.Other]) -> D: ...
    @strict(*_OF_ANY_KIND)
    def call(self, call: str, kind: str, **fields: Any) -> D:
        """The agent wants to make a tool call with this id. Run it only if the decision allows, then call `result`.

        The keywords depend on the kind. Each kind also takes `cwd`, and the `tool` and `arguments` that it came from.

        shell: `command`.
        read, delete: `path`.
        search: `query`.
        write: `path` and `content`.
        edit: `path` and `new`, and if known `old` or `lines`.
        other: the tool's `name`, and its `input`.
        """
        return self._tool_call(call, kind, fields)

    @strict(*_OF_ANY_KIND)
    def any_call(self, call: str, kind: str, **fields: Any) -> D:
        """As `call`, for a kind that is known only at run time. A type checker accepts any keywords here."""
        return self._tool_call(call, kind, fields)

    @strict("status_known", *_COMMON)
    def result(
        self,
        call: str,
        ok: bool | None = None,
        output: str = "",
        exit_code: int | None = None,
        interrupted: bool = False,
        **fields: Unpack[typed.ToolResult],
    ) -> D:
        """That call is over. Report each failure, or a failing test would count as evidence.

        A nonzero `exit_code` fails whatever `ok` says. Left out, `ok` is true unless the call was `interrupted`. With
        `status_known=False` it is neither a pass nor a failure. The result of a call that had to ask counts as its
        approval.
        """
        if ok is None:
            ok = not (exit_code or interrupted)
        return self._event(
            "tool_result", fields, call=call, ok=ok, output=output, exit_code=exit_code, interrupted=interrupted
        )

    @strict(*_COMMON)
    def usage(self, context_tokens: int, window: int | None = None, **fields: Unpack[typed.Common]) -> D:
        """The size of the latest model request, and of the model's context window, in tokens."""
        return self._event("usage", fields, context_tokens=context_tokens, window=window)

    @strict(*_COMMON)
    def act(self, name: str, args: Mapping[str, Any] | None = None, **fields: Unpack[typed.Common]) -> D:
        """The agent called one of `Engine.actions`. Answer it with `to_agent`, whether or not it is allowed."""
        return self._event("action", fields, name=name, args=args)

    @strict(*_COMMON)
    def stop(
        self, text: str = "", interrupted: bool = False, background: bool = False, **fields: Unpack[typed.Common]
    ) -> D:
        """The agent wants to stop, with these words. If it may not, give it `to_agent` and call the model again.

        `interrupted` says that the user stopped it, which pauses a marathon. `background` says that work which it
        started is still running.
        """
        return self._event("stop", fields, text=text, interrupted=interrupted, background=background)

    @strict(*_COMMON)
    def compact(self, **fields: Unpack[typed.Common]) -> D:
        """The context is about to be compacted. Afterwards, call `start("compact")`."""
        return self._event("compact", fields)

    @strict(*_COMMON)
    def end(self, **fields: Unpack[typed.Common]) -> D:
        """The session is over."""
        return self._event("session_end", fields)

    def _tool_call(self, call: str, kind: str, fields: Mapping[str, object]) -> D:
        refuse_unknown(fields, _OF_KIND.get(str(kind), fields))  # The engine names an unknown kind.
        return self._event("tool_call", fields, call=call, kind=kind)

    def _event(self, type: str, fields: Mapping[str, object], /, **own: Any) -> D:
        return self._send({"type": type, **self._common, **own, **fields})
