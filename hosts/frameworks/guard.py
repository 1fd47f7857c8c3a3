"""One conversation's side of the talk with the engine, whatever runs the agent."""

import copy
import threading
from asyncio import to_thread
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from itertools import takewhile
from typing import Any, TypedDict

from attrs import evolve, frozen

from batonpass.analysis.commands import MAX_LABEL_CHARS, spelled_out
from batonpass.analysis.secrets import excerpt
from batonpass.engine.errors import InputError
from batonpass.engine.log import Logger, logger
from batonpass.engine.text import Text, digest
from batonpass.engine.verdicts import Decision, OpenQuestion, Verdict
from batonpass.formats.quoting import printable
from batonpass.hosts.clients import dialogs
from batonpass.hosts.clients.common import Fields, Outcome, other
from batonpass.hosts.frameworks.calls import Kind, Shell, ToolCall, event_fields, exit_code, output_text
from batonpass.hosts.messages import paragraphs, result_text
from batonpass.runtime.core import Engine
from batonpass.runtime.session import Session, strict
from batonpass.runtime.tools import Tool

# Frameworks carry our text in the user's place. With this at its start, it can never pass for a human's.
MARK = "[batonpass]"
_PARALLEL_EVENTS = 200  # More than the calls and results of one reply.

NO_STATUS = Text(
    "The tool {tool} shows no exit status, so nothing that it runs counts as passed. Next: its developer makes it "
    'return {{"exit_code": …, "output": …}}.',
    "工具 {tool} 不给出退出状态，所以它运行的命令都不算通过。"
    '下一步：请它的开发者让它返回 {{"exit_code": …, "output": …}}。',
)
TELL_THE_USER = Text("Tell the user that with ask_user.", "请用 ask_user 告知用户。")

Errors = type[Exception] | tuple[type[Exception], ...]

_running: ContextVar[tuple["Guard", str] | None] = ContextVar("batonpass_running", default=None)


class Options(TypedDict, total=False):
    """The keywords of `Guard` that every adapter takes."""

    tools: Mapping[str, Kind | Tool | str]
    window: int
    on_user: Callable[[str, str], object]
    ask_in_chat: bool


OPTIONS = tuple(Options.__annotations__)


@frozen
class Ruling:
    """With a `question`, get the user's approval. Else run the call, or give the model `answer` in its place."""

    run: bool = False  # Run the call. Only then is the ruling true.
    question: str = ""  # Ask the user this. After a yes, check again with `approved=True`.
    answer: str = ""  # Otherwise, give the model this as the call's result.
    refused: bool = False

    def __bool__(self) -> bool:
        """So that `if guard.check(call):` runs only what may run."""
        return self.run


class Guard:
    """Reports one session of your agent loop to the engine, and says what to do. The adapters are built on it.

    It is safe from threads. Its methods wait for the store, so in async code call them through `asyncio.to_thread`.
    Every adapter takes these keywords too, except `agent`:

    agent: the name of a subagent, if the calls are one's.
    tools: by name, what a tool does (`Shell()`, `Write(path="file")`) or its class ("read", `Tool("risky")`).
    window: the model's context window, in tokens.
    on_user: called with `(session, text)` for each card, report and notice, perhaps from a worker thread. Without it,
        the agent is told to repeat cards and reports, and notices go to structlog, or else to standard error.
    ask_in_chat: approvals are asked and answered in messages, so `check` never gives a question.
    """

    @strict()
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
        self._classes = self._engine.queries.tool_classes()
        self._window, self._on_user = window, on_user
        self._questions: dict[tuple[str, str], str] = {}  # By agent and call, those of subagents too.
        self._unread: set[str] = set()  # The tools whose last exit status could not be read.
        self._user = Session(self._send, session)
        self.session = session
        self._begin(agent, ask_in_chat)

    def _begin(self, agent: str, ask_in_chat: bool) -> None:
        """All that a subagent's guard does not share with its parent's."""
        self._events = Session(self._send, self.session, agent)
        self._lock = threading.RLock()
        self._notes: list[str] = []
        self._rulings: dict[tuple[str, str], Ruling] = {}  # For the calls of the model's latest message.
        self._asked: dict[tuple[str, str], tuple[ToolCall, str]] = {}  # Those of them that wait, with a question's id.
        self._knows_asked = ask_in_chat  # At first another process may have asked.
        self._summary = ""
        self.agent, self.ask_in_chat = agent, ask_in_chat

    def subagent(self, name: str, *, ask_in_chat: bool = False) -> "Guard":
        """The guard of an agent that one of this agent's tools runs."""
        guard = copy.copy(self)
        guard._begin(name or "subagent", ask_in_chat or self.ask_in_chat)
        return guard

    @property
    def root(self) -> str:
        """The workspace's absolute path."""
        return self._engine.queries.root()

    def class_of(self, tool: str) -> str:
        """The strictest class that the application or the policy gives it, if any."""
        return self._engine.queries.tool_class(tool)

    def declares(self, tool: str) -> bool:
        return tool in self._kinds or bool(self.class_of(tool) or self.rule_on(tool))

    def rule_on(self, tool: str) -> str:
        """A gate or a workflow that names it, if any."""
        return self._engine.queries.rule_on(tool)

    def is_action(self, tool: str) -> bool:
        return self._engine.has_action(tool)

    def holds(self, tool: str) -> bool:
        return self.class_of(tool) in ("risky", "forbidden")

    @strict()
    def hear(self, text: str, *, human: bool = True, id: str = "") -> None:
        """Call when the user has written something. Pass `human=False` if your program wrote it in their place."""
        if not text.strip():
            return
        human = human and not text.lstrip().startswith(MARK)
        with self._lock:
            if human:
                self._asked, self._knows_asked = {}, True
            self._pass_on(self._events.user(text, "human" if human else "host", id=id))

    def hear_dialog(self, replies: list[dialogs.Reply]) -> None:
        """What the user answered when the agent asked with a tool of the runtime's."""

        def send(type: str, /, **fields: object) -> None:
            self._pass_on(self._send({"type": type, "session": self.session, **fields}))

        with self._lock:
            dialogs.pass_on([] if self.agent else replies, self._waiting, send)

    def notes(self) -> str:
        """Call before each model request. Add the text, if any, to the end of the history and keep it there."""
        self.next_request()
        return self.take_notes()

    def next_request(self) -> None:
        """The first half of `notes`: every call has been answered."""
        with self._lock:
            self._decline_the_rest()
            self._rulings.clear()
            if not self.agent:
                self._questions.clear()

    def take_notes(self) -> str:
        """The second half, for a runtime that can add text only to a tool's output."""
        with self._lock:
            notes, self._notes = self._notes, []
        return f"{MARK}\n{paragraphs(*dict.fromkeys(notes))}" if notes else ""

    @strict()
    def replied(self, text: str = "", tokens: int | None = None, window: int | None = None, *, id: str = "") -> None:
        """Call after each reply, with the request's tokens, cached ones counted once. Last words go to `stop`."""
        with self._lock:
            if tokens:
                self._pass_on(self._events.usage(tokens, self._window or window, id=id and f"{id}/usage"))
            if text.strip():
                self._pass_on(self._events.say(text, id=id))

    @strict()
    def check(self, call: ToolCall, *, approved: bool = False) -> Ruling:
        """Call for each tool call that the model asks for. It judges a call of yours, and carries out an action."""
        return self._check(call, approved, self.ask_in_chat)

    def check_in_chat(self, call: ToolCall) -> Ruling:
        """As `check`, for a call that the framework cannot suspend: the ruling has no question."""
        return self._check(call, False, True)

    def question_about(self, call: str) -> str:
        """What waits for approval in the call with this id, or in its parts."""
        return paragraphs(*(text for (_, id), text in self._questions.copy().items() if id.split(" ")[0] == call))

    @strict()
    @contextmanager
    def running(self, call: ToolCall, pauses: Errors = ()) -> Iterator[None]:
        """Use it in `with` around a tool's own code. It reports what that raises as a failure.

        `pauses` are the exceptions by which a framework only suspends a call.
        """
        with self.inside(call.id):
            try:
                yield
            except Exception as error:
                if not isinstance(error, pauses):
                    self.report(call, error)
                raise

    @asynccontextmanager
    async def arunning(self, call: ToolCall, pauses: Errors = ()) -> AsyncIterator[None]:
        with self.inside(call.id):
            try:
                yield
            except Exception as error:
                if not isinstance(error, pauses):
                    await to_thread(self.report, call, error)
                raise

    @strict()
    def report(self, call: ToolCall, output: object, *, failed: bool = False) -> None:
        """Call after a tool has run, with what it returned."""
        text, status = output_text(output), exit_code(output, str(call.arguments))
        if isinstance(output, BaseException):
            stderr = output_text(getattr(output, "stderr", None))
            text, failed = paragraphs(f"{type(output).__name__}: {output}", stderr), True
        if not self._runs_a_program(call):
            # Here a status may be mere content, so it makes no failure. It is no pass either, unless the tool reads.
            reads = self.class_of(call.name) == "read" or call.name in self._kinds or _kind(call) != "other"
            self._result(call.id, ok=not failed, output=text, status_known=failed or reads or not status)
        elif failed or status is not None:
            if status is not None:
                self._unread.discard(call.name)
            self._result(call.id, ok=not (failed or status), output=text, exit_code=status)
        else:
            if call.name not in self._unread:
                self._unread.add(call.name)
                self._log(call.id).alert(NO_STATUS.of(tool=call.name).en)
            self._result(call.id, output=text, status_known=False)

    def finished(self, call: str, outcome: Outcome) -> None:
        """As `report`, for a runtime that has read the output itself."""
        self._result(call, **{name: value for name, value in outcome.fields().items() if name != "refused"})

    def answered(self, call: str, approve: bool) -> None:
        """For a runtime that asks by itself, and says only afterwards what the user chose for the call with this id."""
        with self._lock:
            for key, (asked, question) in list(self._asked.items()):
                if asked.id == call and approve:
                    self._check(asked, True, False)
                elif asked.id == call:
                    del self._asked[key]
                    self._answer(question, False)

    @strict()
    def stop(self, text: str = "", *, background: bool = False) -> str:
        """Call when a reply has no tool calls. If this returns a text, append it to the history and go on."""
        with self._lock:
            self._decline_the_rest()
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
    def inside(self, call: str) -> Iterator[None]:
        """An agent that a tool runs is a subagent: its prompt is not a human's."""
        token = _running.set((self, call))
        try:
            yield
        finally:
            _running.reset(token)

    def _check(self, call: ToolCall, approved: bool, in_chat: bool) -> Ruling:
        key = call.id, digest(call.message, call.id, call.name, repr(call.arguments))
        with self._lock:
            ruling = self._rulings[key] if key in self._rulings else self._rule(call, key, in_chat, "call")
            # Twice, for the first question may be gone: an equal call has used its answer, or it was withdrawn.
            for step in ("approved", "again"):
                if ruling.question and approved:
                    if key in self._asked:
                        self._answer(self._asked.pop(key)[1], True)
                    ruling = self._rule(call, key, in_chat, step)
            self._rulings[key], self._questions[self.agent, call.id] = ruling, ruling.question
            return ruling

    def _rule(self, call: ToolCall, key: tuple[str, str], in_chat: bool, step: str) -> Ruling:
        event, is_action = call.message and f"{key[1]}/{step}", self.is_action(call.name)
        try:
            if is_action:
                decision = self._events.act(call.name, call.arguments or {}, id=event)
            else:
                decision = self._events.any_call(call.id, id=event, **self._fields(call))
        except InputError as error:
            return Ruling(answer=f"{call.name} was not run: {error}.", refused=True)
        if decision.allowed and not is_action:
            self._pass_on(decision)
            return Ruling(run=True)
        if decision.verdict is Verdict.ASK and not in_chat:
            self._asked[key] = call, decision.question.id if decision.question else ""
            reasons = [each.message for each in decision.findings if each.verdict is Verdict.ASK]
            what = printable(excerpt(spelled_out(call.name, call.arguments), MAX_LABEL_CHARS))
            return Ruling(question="\n".join(reasons if self.is_action(call.name) else [*reasons, what]))
        return self._instead(self._naming_unread(decision) if is_action and not decision.allowed else decision)

    def _fields(self, call: ToolCall) -> Fields:
        # A declared class prevails over what the adapter knows of a tool, if it is stricter.
        plain = other(call.name, call.arguments)
        if self._classes.get(call.name) in ("run", "write") and _kind(call) in ("read", "search"):
            return plain
        fields = event_fields(call, self._kinds.get(call.name))
        if fields["kind"] == "other":
            return fields
        return fields | {"tool": call.name} | ({"arguments": plain["input"]} if self.holds(call.name) else {})

    def _runs_a_program(self, call: ToolCall) -> bool:
        if _kind(call) != "other":
            return _kind(call) == "shell"
        kind = self._kinds.get(call.name)
        return isinstance(kind, Shell) if kind else self.class_of(call.name) == "run"

    def _instead(self, decision: Decision) -> Ruling:
        if self._on_user:
            self._tell_user(decision.to_user)
            decision = evolve(decision, to_user="")
        return Ruling(answer=result_text(decision), refused=not decision.allowed)

    def _result(self, call: str, **fields: Any) -> None:
        with self._lock:
            self._asked = {key: asked for key, asked in self._asked.items() if key[0] != call}  # It ran: approved.
            decision = self._events.result(call, **fields)
            matters = decision.to_agent and not fields.get("status_known", True)
            self._pass_on(self._naming_unread(decision) if matters else decision)

    def _naming_unread(self, decision: Decision) -> Decision:
        """The engine knows that a pass is missing, but not that a tool can never give one."""
        if not (tools := ", ".join(sorted(self._unread))):
            return decision
        language = self._engine.queries.language_of(self.session)
        advice = f"{NO_STATUS.of(tool=tools)[language]} {TELL_THE_USER[language]}"
        return evolve(decision, to_agent=paragraphs(decision.to_agent, advice))

    def _decline_the_rest(self) -> None:
        """The run goes on without these calls, so the user declined. Left open, a later "ok" would approve one."""
        questions = [question for _, question in self._asked.values()]
        if not self._knows_asked:
            questions += _asked_in_last_reply(self._engine, self.session, self.agent)
        self._asked, self._knows_asked = {}, True
        for question in questions:
            self._answer(question, False)

    def _answer(self, question: str, approve: bool) -> None:
        """The framework has shown the question and tells the agent the outcome, so no text is passed on."""
        if any(each.id == question for each in self._waiting()):
            self._user.answer(question, approve)

    def _waiting(self) -> tuple[OpenQuestion, ...]:
        return self._engine.queries.session(self.session).questions

    def _pass_on(self, decision: Decision) -> None:
        if decision.to_agent:
            self._notes.append(decision.to_agent)
        self._tell_user(decision.to_user)

    def _tell_user(self, text: str) -> None:
        if text and self._on_user:
            self._on_user(self.session, text)
        elif text:
            self._log().alert(text)

    def _log(self, call: str = "") -> Logger:
        return logger(namespace=self._engine.queries.namespace(), session=self.session, call=call)

    def _send(self, event: Mapping[str, Any]) -> Decision:
        return self._engine.send(event)


def _kind(call: ToolCall) -> str:
    """As far as the adapter knows the tool itself."""
    return str(call.fields["kind"]) if call.fields else "other"


def _asked_in_last_reply(engine: Engine, session: str, agent: str) -> list[str]:
    recent = reversed(list(engine.queries.journal(session, last=_PARALLEL_EVENTS)))
    entries = (entry for entry in recent if entry.agent == agent or entry.type == "user_message")
    of_last_reply = takewhile(lambda entry: entry.type not in ("user_message", "usage", "stop"), entries)
    decisions = (entry.decision for entry in of_last_reply)
    return [each.question.id for each in decisions if each.question and each.verdict is Verdict.ASK]


def caller() -> tuple[Guard, str] | None:
    """The guard and the call inside whose tool this code runs."""
    return _running.get()
