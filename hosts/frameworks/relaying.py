"""Carries the protocols out: drops the history when they call for it, and starts each baton's session."""

import asyncio
import inspect
from asyncio import to_thread
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Literal, Unpack

from attrs import frozen

from batonpass.engine.errors import BatonpassError, InputError
from batonpass.engine.text import Text
from batonpass.engine.verdicts import Decision
from batonpass.hosts import workspaces
from batonpass.hosts.frameworks.guard import MARK, OPTIONS, Guard, Options
from batonpass.hosts.messages import paragraphs
from batonpass.runtime.core import Engine, Launch
from batonpass.runtime.home import NO_LINE
from batonpass.runtime.session import strict

CLAIMS_SEARCHED = 200
_UNDER_WAY = ("running", "compacted", "verifying", "paused", "handed_off", "resuming")
_PASSING = ("registered", "notified", "launched")


@frozen
class _RelayState:
    """Where a relay stands. All of it is read from the store, so a new process finds the same."""

    session: str
    language: str
    ended: bool
    question: str  # All that wait for the user, the latest last.
    line: str  # The one that it holds.
    baton: str  # The line's, until its successor arrives.
    marathon: str
    handoff: str

    @property
    def taken(self) -> bool:
        """It was on a line that it no longer holds."""
        return not self.line and (self.marathon in _UNDER_WAY or self.handoff in _PASSING)

    @property
    def paused(self) -> bool:
        return bool(self.line) and not self.baton and self.marathon in ("paused", "handed_off")

    @property
    def finished(self) -> bool:
        return self.marathon in ("done", "stopped")


def _successor(name: str, baton: str) -> str:
    """A relay's first session has its name. Each later one adds the baton that started it."""
    return f"{name}/{baton}"


def _latest_session(engine: Engine, name: str) -> str:
    """Empty if the relay has never run."""
    overview = engine.queries.overview()
    holders = [line.holder for line in sorted(overview.lines, key=lambda line: line.finished)]
    for session in (*holders, *(each.id for each in overview.sessions)):
        if session == name or session.startswith(_successor(name, "bt-")):
            return session
    return name if any(engine.queries.journal(name, last=1)) else ""


def _state_of(engine: Engine, session: str) -> _RelayState:
    overview, last = engine.queries.overview(), next(engine.queries.journal(session, last=1), None)
    line, live = overview.line_of(session), overview.session(session)
    states = (line and line.states) or (live and live.states) or (last and last.decision.states) or {}
    return _RelayState(
        session,
        overview.language,
        ended=not live and last is not None and last.type in ("session_end", "outcome"),
        question=paragraphs(*(each.text for each in live.questions)) if live else "",
        line=line.name if line else "",
        baton=line.baton if line else "",
        marathon=states.get("marathon", ""),
        handoff=states.get("handoff", ""),
    )


def _claimed(engine: Engine, baton: str) -> Launch | None:
    """The launch that a tick gave out for this baton."""
    for entry in engine.journal("", last=CLAIMS_SEARCHED):
        for launch in entry["result"].get("launch", ()):
            if launch["baton"] == baton:
                return Launch(**launch)
    return None


# One history. It takes a message, runs the agent until it may stop, and returns the agent's last words.
Context = Callable[[str], Awaitable[str]]
# Puts a question to a human. None means that nobody answers now.
Ask = Callable[[str], str | Awaitable[str | None] | None]

MAX_CONTEXTS = 200
POLL_SECONDS = 1.0

CLEARED = Text(
    "Your history was cleared. What follows is all that is kept of it; go on from there.",
    "你的历史已被清空。以下是保留下来的全部内容，请从这里继续。",
)
REQUEST = Text("The user's request:\n{text}", "用户的要求：\n{text}")
ANSWERED = Text(
    "The user was asked:\n{question}\nThey replied:\n{answer}", "问了用户：\n{question}\n用户回复：\n{answer}"
)
PAUSED = Text("The work is paused. Reply “continue” to go on.", "工作已暂停。回复“继续”接着做。")


@frozen
class RelayResult:
    """How a relay ended. Its `status` is one of these:

    done: the agent stopped, with nothing left open. `text` is its last words.
    waiting: the user must answer `text`, or the marathon is paused. Run the relay again when they are there.
    stopped: the user called the marathon off, or the start of the next session was withdrawn.
    taken: a worker or the user gave the task to another session.
    """

    status: Literal["done", "waiting", "stopped", "taken"]  # How it ended.
    text: str  # The agent's last words, or the question.
    session: str  # The id of the last session.


class ContextSpent(BatonpassError):
    """Ends a framework's run between two model requests. The relay catches it."""


@strict(*OPTIONS)
async def relay(
    engine: Engine,
    open_context: Callable[[Guard], Context],
    task: str,
    *,
    name: str,
    ask: Ask | None = None,
    **options: Unpack[Options],
) -> RelayResult:
    """Run the user's task, through as many contexts as it takes, until it is done or needs them.

    open_context: starts an empty history that answers to the `Guard`. It returns an async function that takes a
        message, runs the agent until it may stop, and gives its last words.
    name: stands for this one task. Run again with the same name, the relay picks up from the store in a fresh context:
        an unfinished batch starts over, and a finished one never does. Run one relay at a time for a name.
    ask: a function, sync or async, that puts the waiting cards and approvals to the user in one text. Its answer counts
        as a human's. With None, the relay returns instead.
    options: `tools`, `window`, `on_user` and `ask_in_chat`, as for `Guard`.

    The relay drops the history after a Mini-Compact or `progress_write`. The new one holds the request, the plan, the
    progress and the excluded approaches. A full context is dropped in the same way, unless the user has agreed to a
    handoff: then a new session starts after `handoff.delay_minutes`. The relay gives up after 200 contexts. In traces,
    a dropped history shows as a run that ended with `ContextSpent`.
    """
    if not name.strip() or not task.strip():
        raise InputError("a relay needs a task and a name")
    return await _Relay(engine, open_context, task, name, ask, options).run()


def own_approval() -> InputError:
    return InputError('a relay cannot resume a tool\'s own approval or interrupt: declare the tool "risky" instead')


class _RelayGuard(Guard):
    """A guard that ends the run once the history is to be dropped."""

    heard = False
    states: Mapping[str, str] = {}
    _spent = False

    def next_request(self) -> None:
        super().next_request()
        if self._spent and not self.agent and self.states.get("marathon") != "handed_off":
            raise ContextSpent

    def tick(self, line: str) -> Launch | None:
        return workspaces.claim_baton(self._engine, line, self._tell_user)

    def end(self) -> None:
        self._tell_user(self._events.end().to_user)

    def _send(self, event: Mapping[str, Any]) -> Decision:
        if event["type"] == "stop" and self.states.get("handoff") == "registered":
            self.tick(NO_LINE)  # Else the notice would say that no worker is there to start the baton.
        decision = super()._send(event)
        states = decision.states
        self.heard, self.states = True, states
        saved = event["type"] == "action" and event["name"] == "progress_write" and decision.allowed
        # `marathon.handoff` leaves a marathon running if the user has not agreed to a baton.
        full = any(finding.rule in ("marathon.mini-compact", "marathon.handoff") for finding in decision.findings)
        self._spent |= saved or (full and states["marathon"] in ("running", "compacted"))
        return decision


@frozen
class _Opening:
    """The start of a context."""

    session: str
    message: str


@frozen
class _Relay:
    engine: Engine
    open_context: Callable[[Guard], Context]
    task: str
    name: str
    ask: Ask | None
    options: Options

    async def run(self) -> RelayResult:
        session = await to_thread(_latest_session, self.engine, self.name)
        step = await self._pick_up(await self._state(session)) if session else _Opening(self.name, self.task)
        for _ in range(MAX_CONTEXTS):
            if isinstance(step, RelayResult):
                return step
            step = await self._one_context(step)
        raise BatonpassError(f"the relay {self.name} is not done after {MAX_CONTEXTS} contexts")

    async def _one_context(self, opening: _Opening) -> _Opening | RelayResult:
        guard, message = self._guard(opening.session), opening.message
        send = self.open_context(guard)
        while True:
            try:
                last_words = await send(message)
            except Exception as error:
                if not _is_spent(error):
                    raise
                return await self._afresh(await self._state(guard.session))
            if not guard.heard:
                raise InputError("batonpass heard nothing of the run: give the relay an agent that has its adapter")
            state = await self._state(guard.session)
            if not state.question:
                return await self._after_stop(state, last_words)
            if not (message := await self._ask(state.question)):
                return RelayResult("waiting", state.question, guard.session)

    async def _pick_up(self, state: _RelayState) -> _Opening | RelayResult:
        """The history is gone with the last process."""
        if state.handoff == "launched" and (launch := await to_thread(_claimed, self.engine, state.baton)):
            # Only one arrival can take a baton, so this is safe even if another launcher has claimed it.
            return self._opening(launch)
        if question := state.question or (PAUSED[state.language] if state.paused else ""):
            if not (answer := await self._ask(question)):
                return RelayResult("waiting", question, state.session)
            # A cleared context has no open question, so the answer comes first.
            await to_thread(self._guard(state.session).hear, answer)
            return await self._afresh(state, ANSWERED.of(question=question, answer=answer)[state.language])
        if state.baton or state.ended or state.finished or state.taken:
            return await self._after_stop(state, "")
        return await self._afresh(state)

    async def _after_stop(self, state: _RelayState, last_words: str) -> _Opening | RelayResult:
        guard, awaited = self._guard(state.session), state.baton
        if not (state.ended or state.paused):
            await to_thread(guard.end)
        while state.baton and state.handoff != "launched":
            if launch := await to_thread(guard.tick, state.line):
                return self._opening(launch)
            await asyncio.sleep(POLL_SECONDS)
            state = await self._state(guard.session)
        if state.taken or (awaited and state.handoff == "launched"):
            return RelayResult("taken", last_words, guard.session)
        if state.paused:
            return RelayResult("waiting", PAUSED[state.language], guard.session)
        return RelayResult("stopped" if awaited or state.marathon == "stopped" else "done", last_words, guard.session)

    async def _afresh(self, state: _RelayState, *more: str) -> _Opening:
        guard, language = self._guard(state.session), state.language
        await to_thread(guard.compacted)
        summary = guard.take_notes().removeprefix(MARK).strip()
        request = REQUEST.of(text=self.task)[language]
        return _Opening(state.session, f"{MARK}\n{paragraphs(CLEARED[language], request, *more, summary)}")

    def _opening(self, launch: Launch) -> _Opening:
        return _Opening(_successor(self.name, launch.baton), launch.prompt)

    async def _ask(self, question: str) -> str:
        answer = await to_thread(self.ask, question) if self.ask else None
        return ((await answer if inspect.isawaitable(answer) else answer) or "").strip()

    async def _state(self, session: str) -> _RelayState:
        return await to_thread(_state_of, self.engine, session)

    def _guard(self, session: str) -> _RelayGuard:
        # An approval in the chat is kept in the store, so it outlives the process.
        options: Options = {**self.options, "ask_in_chat": True}
        return _RelayGuard(self.engine, session, **options)


def _is_spent(error: Exception) -> bool:
    return isinstance(error, ContextSpent) or (isinstance(error, ExceptionGroup) and bool(error.subgroup(ContextSpent)))
