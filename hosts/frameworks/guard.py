"""One conversation's side of the talk with the engine, whatever runs the agent."""

import logging
import threading
from asyncio import to_thread
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from itertools import takewhile
from typing import Any, TypedDict

from attrs import frozen

from batonpass.engine.errors import InputError
from batonpass.engine.text import digest
from batonpass.engine.values import evolve
from batonpass.engine.verdicts import Decision, Verdict
from batonpass.hosts.actions import result_text
from batonpass.hosts.frameworks.calls import Kind, Shell, ToolCall, event_fields, exit_code, output_text
from batonpass.hosts.output import paragraphs
from batonpass.machines.tools import Tool
from batonpass.runtime.core import Engine
from batonpass.runtime.dialects.outcomes import Outcome
from batonpass.runtime.session import Session

# Frameworks carry our text in the user's place. With this at its start, it can never pass for a human's.
MARK = "[batonpass]"
_PARALLEL_EVENTS = 200  # More than the calls and results of one reply.

Errors = type[Exception] | tuple[type[Exception], ...]

_log = logging.getLogger("batonpass")
_running: ContextVar[tuple["Guard", str] | None] = ContextVar("batonpass_running", default=None)


class Options(TypedDict, total=False):
    """The keywords of `Guard` that every adapter takes."""

    tools: Mapping[str, Kind | Tool | str]
    window: int
    on_user: Callable[[str, str], object]
    ask_in_chat: bool


@frozen
class Ruling:
    """With a `question`, get the user's approval. Else run the call, or give the model `answer` in its place."""

    run: bool = False
    question: str = ""
    answer: str = ""
    refused: bool = False


class Guard:
    """Reports one session to the engine and enforces what it decides. Safe from threads.

    tools: by name, what a tool does (`Shell()`, `Write(path="file")`) or its class ("read", `Tool("risky")`).
    window: the model's context window, in tokens.
    on_user: called with the session and each text for its user. Without it the agent is told to repeat cards and
        reports, and notices are logged.
    ask_in_chat: the user approves a call by a message, so a `Ruling` never has a question.
    """

    def __init__(
        self,
        engine: Engine,
        session: str,
        *,
        agent: str = "",
        tools: Mapping[str, Kind | Tool | str] | None = None,
        window: int | None = None,
        on_user: Callable[[str, str], object] | None = None,
        ask_in_chat: bool = False,
    ) -> None:
        declared = tools or {}
        self._kinds = {name: kind for name, kind in declared.items() if isinstance(kind, Kind)}
        self._engine = engine.declaring({name: tool for name, tool in declared.items() if not isinstance(tool, Kind)})
        self._has_status = {name for name, tool in declared.items() if _runs_a_program(tool)}
        self._events = Session(self._send, session, agent)
        self._window, self._on_user = window, on_user
        self._lock = threading.RLock()
        self._notes: list[str] = []
        self._rulings: dict[tuple[str, str], Ruling] = {}  # For the calls of the model's latest message.
        # The call that the engine's open question is about. None until we know: another process may have asked.
        self._asked: str | None = "" if ask_in_chat or agent else None
        self._summary = ""
        self.session, self.ask_in_chat = session, ask_in_chat

    def hear(self, text: str, *, human: bool = True, id: str = "") -> None:
        """A message in the user's place."""
        if not text.strip():
            return
        human = human and not text.lstrip().startswith(MARK)
        with self._lock:
            if human:
                self._asked = ""
            self._pass_on(self._events.user(text, "human" if human else "host", id=id))

    def notes(self) -> str:
        """Call before each model request. Add the text, if any, to the end of the history and keep it there."""
        self.next_request()
        return self.take_notes()

    def next_request(self) -> None:
        """The first half of `notes`: every call has been answered."""
        with self._lock:
            self._settle_question()
            self._rulings.clear()

    def take_notes(self) -> str:
        """The second half, for a runtime that can add text only to a tool's output."""
        with self._lock:
            notes, self._notes = self._notes, []
        return f"{MARK}\n{paragraphs(*dict.fromkeys(notes))}" if notes else ""

    def replied(self, text: str = "", tokens: int | None = None, window: int | None = None, *, id: str = "") -> None:
        """The model answered a request of so many tokens, cached ones included. Last words go to `stop` instead."""
        with self._lock:
            if tokens:
                self._pass_on(self._events.usage(tokens, self._window or window, id=id and f"{id}/usage"))
            if text.strip():
                self._pass_on(self._events.say(text, id=id))

    def check(self, call: ToolCall, *, approved: bool = False) -> Ruling:
        """Judge a call, or carry out an action. After the user's approval, check it again with `approved`."""
        key = digest(call.message, call.id, call.name, repr(call.arguments))
        with self._lock:
            ruling = self._rulings.get((call.id, key))
            if ruling is None or (ruling.question and approved):
                event = f"{key}/{'approved' if approved else 'call'}" if call.message else ""
                try:
                    ruling = self._rule(call, approved, event)
                except InputError as error:
                    ruling = Ruling(answer=f"{call.name} was not run: {error}.", refused=True)
                self._rulings[call.id, key] = ruling
            return ruling

    def question_about(self, call: str) -> str:
        """What waits for approval in the call with this id, or in its parts."""
        with self._lock:
            return paragraphs(
                *(ruling.question for (id, _), ruling in self._rulings.items() if id.split(" ")[0] == call)
            )

    @contextmanager
    def running(self, call: ToolCall, pauses: Errors = ()) -> Iterator[None]:
        """Around a tool's own code: reports what it raises, except `pauses`, by which a framework suspends a call."""
        with self._inside(call):
            try:
                yield
            except Exception as error:
                if not isinstance(error, pauses):
                    self.report(call, error)
                raise

    @asynccontextmanager
    async def arunning(self, call: ToolCall, pauses: Errors = ()) -> AsyncIterator[None]:
        with self._inside(call):
            try:
                yield
            except Exception as error:
                if not isinstance(error, pauses):
                    await to_thread(self.report, call, error)
                raise

    def report(self, call: ToolCall, output: object, *, failed: bool = False) -> None:
        """What a call returned or raised."""
        status = exit_code(output) if call.name in self._has_status else None
        if isinstance(output, BaseException):
            text = paragraphs(f"{type(output).__name__}: {output}", output_text(getattr(output, "stderr", None)))
            self.finished(call.id, Outcome(False, text, status))
        else:
            self.finished(call.id, Outcome(not (failed or status), output_text(output), status))

    def finished(self, call: str, outcome: Outcome) -> None:
        """As `report`, for a runtime that has read the output itself."""
        with self._lock:
            if self._asked == call:
                self._asked = ""
            self._pass_on(self._events.result(call, outcome.ok, outcome.output, outcome.exit_code, outcome.unfinished))

    def stop(self, text: str = "", *, background: bool = False) -> str:
        """The agent wants to stop with these words. If it may not, this is the message to send it."""
        with self._lock:
            self._settle_question()
            decision = self._events.stop(text, background=background)
            self._pass_on(decision)
            return "" if decision.allowed else self.take_notes()

    def compacted(self, summary: str = "") -> None:
        """The runtime has dropped or summarised the history. A repeat with the same `summary` id is ignored."""
        with self._lock:
            if not summary or summary != self._summary:
                self._summary = summary
                self._pass_on(self._events.compact(id=summary and f"{summary}/compact"))
                self._pass_on(self._events.start("compact", id=summary and f"{summary}/start"))

    @contextmanager
    def _inside(self, call: ToolCall) -> Iterator[None]:
        """An agent that a tool runs is a subagent: its prompt is not a human's."""
        token = _running.set((self, call.id))
        try:
            yield
        finally:
            _running.reset(token)

    def _rule(self, call: ToolCall, approved: bool, event: str) -> Ruling:
        if self._engine.has_action(call.name):
            return self._act(call, approved, event)
        decision = self._events.call(call.id, id=event, **event_fields(call, self._kinds.get(call.name)))
        if decision.allowed:
            self._pass_on(decision)
            return Ruling(run=True)
        if decision.verdict is Verdict.ASK and approved:
            self._asked = call.id
            return Ruling(run=True)  # Its result tells the engine of the approval.
        return self._instead(call, decision)

    def _act(self, call: ToolCall, approved: bool, event: str) -> Ruling:
        decision = self._events.act(call.name, call.arguments or {}, id=event)
        if decision.verdict is Verdict.ASK and approved:
            # An action has no result that could stand for the approval.
            self._events.user("yes", id=event and f"{event}/yes")
            decision = self._events.act(call.name, call.arguments or {}, id=event and f"{event}/again")
        if decision.to_user:
            self._asked = ""  # Whatever it puts to the user replaces the earlier question.
        return self._instead(call, decision)

    def _instead(self, call: ToolCall, decision: Decision) -> Ruling:
        if decision.verdict is Verdict.ASK and not self.ask_in_chat:
            self._asked = call.id
            return Ruling(question="\n".join(each.message for each in decision.findings if each.verdict is Verdict.ASK))
        if self._on_user:
            self._tell_user(decision.to_user)
            decision = evolve(decision, to_user="")
        return Ruling(answer=result_text(decision), refused=not decision.allowed)

    def _settle_question(self) -> None:
        """The run goes on without the call, so the user declined. Left open, a later "ok" would approve it."""
        asked, self._asked = self._asked, ""
        if asked or (asked is None and _ends_in_a_question(self._engine, self.session)):
            self._tell_user(self._events.user("no").to_user)

    def _pass_on(self, decision: Decision) -> None:
        if decision.to_agent:
            self._notes.append(decision.to_agent)
        self._tell_user(decision.to_user)

    def _tell_user(self, text: str) -> None:
        if text and self._on_user:
            self._on_user(self.session, text)
        elif text:
            _log.warning("%s", text)

    def _send(self, event: Mapping[str, Any]) -> Decision:
        return self._engine.send(event)


def _runs_a_program(tool: Kind | Tool | str) -> bool:
    """In another tool's output, an exit status may be mere content."""
    return isinstance(tool, Shell) or (tool.kind if isinstance(tool, Tool) else tool) == "run"


def _ends_in_a_question(engine: Engine, session: str) -> bool:
    entries = reversed(list(engine.journal(session, last=_PARALLEL_EVENTS)))
    of_last_reply = takewhile(lambda entry: entry["type"] not in ("user_message", "usage", "stop"), entries)
    return any(entry["verdict"] == Verdict.ASK for entry in of_last_reply)


def caller() -> tuple[Guard, str] | None:
    """The guard and the call inside whose tool this code runs."""
    return _running.get()
