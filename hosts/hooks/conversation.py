"""Turns one hook, and what the transcript has gained, into the engine's events."""

import json
import os
import re
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from attrs import evolve

from batonpass.hosts import messages
from batonpass.hosts.clients import dialogs, hook_events, transcripts
from batonpass.hosts.clients.common import CALLER, mapping, unknown
from batonpass.hosts.clients.hook_events import Answer, Hook
from batonpass.hosts.clients.host import Host
from batonpass.hosts.clients.tasks import Printed
from batonpass.hosts.clients.transcripts import new_entries
from batonpass.hosts.hooks import authorship, autostart, callers, deferred, plans
from batonpass.hosts.hooks.exchange import Exchange, line_digests
from batonpass.hosts.hooks.notes import Notes, OpenCall, ProposedPlan, digest, read_notes
from batonpass.hosts.hooks.open_calls import OpenCalls, is_over
from batonpass.hosts.hooks.predecessors import cleared_session, ended_in, note_clearing, note_end, parent_by_response
from batonpass.hosts.messages import clipped

if TYPE_CHECKING:
    from batonpass import Engine

MAX_OPEN_CALLS = 64
MAX_TRANSCRIPTS = 32
TRANSCRIPT_LAG_SECONDS = 0.5
LAST_WORDS_SECONDS = 2


class Conversation:
    def __init__(self, host: Host, hook: Hook, notes: Notes, engine: "Engine", starts_workers: bool = False) -> None:
        self._starts_workers = starts_workers
        self._host, self._hook, self._notes, self._engine = host, hook, notes, engine
        self._exchange = Exchange(host, hook, notes, engine)
        self._calls = OpenCalls(notes, engine, self._exchange)
        self._agent, self._send, self._waiting = self._exchange.agent, self._exchange.send, self._exchange.waiting
        self._interrupted = False
        self._timer_fired = self._has_last_words = False

    def take_in(self) -> None:
        self._notes.window = self._hook.window or self._notes.window
        self._notes.process = self._hook.process or self._notes.process
        self._notes.ended = isinstance(self._hook.events[0], hook_events.Ended) and not self._agent
        if not self._hook.agent:
            self._notes.transcript = self._hook.transcript or self._notes.transcript
        match self._hook.events[0]:
            case hook_events.Started("fork"):
                self._notes.parent_unknown, self._notes.forked_at = not self._agent, time.time()
        if self._hook.planning is not None and not self._agent:
            self._notes.planning = self._hook.planning
        self._catch_up()
        self._await_plan_answer()
        self._see_tokens(self._hook.tokens)
        if self._hook.said and not self._agent:
            self._notes.said = self._hook.said
        for event in self._hook.events:
            self._handle(event)

    def answer(self) -> Answer:
        return self._exchange.reply()

    def _handle(self, event: hook_events.HookEvent) -> None:
        match event:
            case hook_events.Started("fork", response, parent):
                if self._notes.parent_unknown and response:
                    parent = parent_by_response(self._host, self._hook.session, response)
                self._go_on_from(parent)
            case hook_events.Started(source):
                self._start(source)
            case hook_events.Prompted(text, plan):
                from_client = self._agent or self._host.dialect.is_host_notice(text) or self._is_our_refusal(text)
                self._notes.resumed_by_agent |= self._host.starts_late and self._calls.agent_runs_client()
                human = not (from_client or self._notes.resumed_by_agent or self._is_timers(text))
                if human and plan is not None and (plan or self._notes.plan):
                    plans.hear(hook_events.PlanAnswered(True, plan), self._notes, self._send)
                else:
                    self._hear(text, human)
                self._notes.resumed_by_agent = False
            case hook_events.Calling():
                self._call(event)
            case hook_events.Returned():
                self._return(event)
            case hook_events.Finished() | Printed():
                self._calls.note(event)
            case hook_events.PlanShown():
                self._notes.plan = evolve(self._notes.plan or ProposedPlan(), shown=True)
            case hook_events.PlanAnswered() if not self._agent:
                plans.hear(event, self._notes, self._send)
            case hook_events.Rejected(call, error):
                self._reject(call, error)
            case hook_events.Stopping(text, background, set_timers):
                if set_timers is not None and not self._agent:
                    self._notes.timers = authorship.noted(set_timers)
                self._stop(text, background)
            case hook_events.Interrupted():
                self._interrupt(self._agent)
            case hook_events.Compacting():
                self._send("compact", self._agent)
            case hook_events.Ended(unless_busy=True) if self._calls.has_tasks():
                self._notes.ended = False
            case hook_events.Ended(cleared):
                self._provide_worker()
                self._send("session_end", self._agent)
                self._notes.open = [call for call in self._notes.open if not call.runs_client]
                note_end(self._notes)
                if cleared:
                    note_clearing(self._notes)

    def _start(self, source: str) -> None:
        source = source if source in ("resume", "compact", "clear") else "new"
        previous = cleared_session(self._host, self._notes) if source == "clear" else ""
        if source == "new" and (previous := ended_in(self._hook.process, self._notes)):
            source = "clear"
        if not self._agent:
            self._notes.tokens = None
            self._notes.resumed_by_agent = source == "resume" and self._calls.agent_runs_client()
            self._notes.open = self._notes.open if source == "compact" else []
            self._notes.told_of_tools = ""
        self._send("session_start", self._agent, source=source, **({"previous": previous} if previous else {}))
        if previous and (plan := read_notes(previous).plan):
            # The plan's approval may have cleared the context. It comes next, so the card is not put again.
            self._notes.plan, self._notes.for_user = evolve(plan, awaited=self._transcript_answers_plans), ""
            self._exchange.holds_text = True

    @property
    def _transcript_answers_plans(self) -> bool:
        return bool(self._host.decoder and self._host.decoder.answers_plans)

    def _await_plan_answer(self) -> None:
        """The transcript is written late, and only after the hook of the plan's own result."""
        notes, first = self._notes, self._hook.events[0]
        if self._agent or isinstance(first, hook_events.Returned | hook_events.Ended):
            return
        self._await_transcript(lambda: not (notes.plan and notes.plan.awaited), plans.WAIT_SECONDS)
        if (plan := notes.plan) and not any(call.id == plan.call for call in notes.open):
            plan.awaited = False

    def _go_on_from(self, parent: str) -> None:
        """For a fork. One whose parent is in another workspace is held only if that parent is."""
        notes = self._notes
        if parent in ("", notes.session):
            return
        theirs = read_notes(parent)
        notes.parent_unknown, notes.language = False, theirs.language
        notes.timers = [*theirs.timers, *notes.timers]
        inherits = theirs.workspace == notes.workspace or theirs.guarded
        self._send("session_start", "", source="fork", previous=parent if inherits else "")

    def _is_our_refusal(self, text: str) -> bool:
        """Gemini CLI sends a refused stop's reason back as a prompt, with those of other hooks."""
        return bool(self._notes.refusal_lines) and set(self._notes.refusal_lines) <= set(line_digests(text))

    def _is_timers(self, text: str) -> bool:
        folders = dict.fromkeys((self._hook.cwd, self._notes.workspace))
        saved = [timer for folder in folders if folder for timer in self._host.saved_timers(folder)]
        known = self._notes.timers + authorship.noted(saved)
        if authorship.may_have_fired(known, text):
            self._await_transcript(lambda: self._timer_fired, authorship.WAIT_SECONDS)
        if self._timer_fired or not authorship.has_its_words(known, text, os.path.isfile(self._hook.transcript)):
            return self._timer_fired
        if self._notes.guarded:
            self._notes.say(to_user=messages.LIKE_A_TIMER)
        return True

    def _hear(self, text: str, human: bool) -> None:
        if text.strip():
            if human:
                self._notes.plan = None
                self._notes.language = _language_of(text) or self._notes.language
            self._send("user_message", self._agent, text=text, origin="human" if human else "host")

    def _call(self, call: hook_events.Calling) -> None:
        notes = self._notes
        if notes.parent_unknown:
            self._await_transcript(lambda: not notes.parent_unknown)
        if call.timer:
            authorship.add_timer(notes, call.timer)
        if notes.said and not self._agent:
            self._send("agent_message", "", text=notes.said)
            notes.said = ""
        if call.parent and any(each.id == call.parent for each in notes.open):
            return  # Judged already, as a whole.
        if call.repeats and any((each.id, each.digest) == (call.id, digest(call.input)) for each in notes.open):
            return
        caller = callers.Caller(self._hook.session, self._agent)
        if self._host.dialect.action_of(call.tool, call.input):
            self._calls.give_up_on(is_over)
            self._exchange.answer = evolve(self._exchange.answer, input={**mapping(call.input), CALLER: caller.token})
            return
        if call.tool == self._host.dialog_tool and self._has_unread_question():
            self._exchange.answer = evolve(
                self._exchange.answer, verdict="deny", to_agent=messages.SHOWN_FIRST[notes.language]
            )
            return
        fields = self._fields(call)
        if self._meets_no_gate(call, fields):
            return
        if call.plan is not None and not self._agent:
            notes.plan = ProposedPlan(call.plan, call.id, awaited=self._transcript_answers_plans)
            if not plans.propose(notes, self._send):
                self._exchange.answer = evolve(self._exchange.answer, verdict="deny")
                return
        if callers.note_shell_action(fields.get("command", ""), caller):
            self._calls.give_up_on(is_over)
            return
        notes.calls += 1
        made_up = f"call-{self._hook.delivery or notes.calls}"
        opened = OpenCall(call.id or made_up, call.tool, digest(call.input), self._agent)
        decision = self._send("tool_call", self._agent, call=opened.id, **fields)
        verdict = str(decision.verdict)
        self._exchange.answer = evolve(
            self._exchange.answer, verdict="deny" if verdict == "ask" and not self._hook.can_ask else verdict
        )
        opened.question = decision.question.id if decision.question and verdict == "ask" else ""
        programs = "|".join((self._host.name, *self._host.other_names))
        opened.runs_client = bool(re.search(rf"(?<![.\w])(?:{programs})\b\S*\s", fields.get("command", "")))
        opened.dialog = json.dumps(call.input) if call.tool == self._host.dialog_tool else ""
        if self._exchange.answer.verdict != "deny":
            notes.open = [*(each for each in notes.open if each.id != opened.id), opened][-MAX_OPEN_CALLS:]

    def _meets_no_gate(self, call: hook_events.Calling, fields: dict[str, Any]) -> bool:
        is_the_plan = self._notes.guarded and not self._agent and plans.writes_the_plan(fields, self._notes)
        return is_the_plan or deferred.loads_ours(call, self._host, self._engine)

    def _has_unread_question(self) -> bool:
        """Claude Code shows this hook's message only once the dialog has closed. Nobody must confirm an unseen card."""
        late = self._host.dialog_hides_messages and self._notes.for_user and not self._agent
        return bool(late and self._waiting())

    def _fields(self, call: hook_events.Calling) -> dict[str, Any]:
        fields = self._host.dialect.call_fields(call.tool, call.input)
        if self._hook.cwd:
            fields["cwd"] = os.path.join(self._hook.cwd, fields["cwd"]) if "cwd" in fields else self._hook.cwd
        return fields

    def _return(self, result: hook_events.Returned) -> None:
        call = self._calls.find(result)
        if call is None:
            return  # It was refused, or a second hook has brought its result.
        call.returned, call.output = True, clipped(result.output)
        if result.task:
            call.task = result.task
            if self._calls.settle(call, approve=True):  # Its result would say so too, but that may be long in coming.
                fields = self._fields(hook_events.Calling(call.id, call.tool, result.input))
                self._send("tool_call", call.agent, call=call.id, **fields)
        elif result.outcome:
            self._calls.finish(call, result.outcome)
        elif os.path.isfile(self._hook.transcript):
            self._await_transcript(lambda: call not in self._notes.open)
        else:
            self._calls.finish(call, unknown(result.output))
            if self._notes.guarded and not self._notes.told_of_transcript:
                self._notes.told_of_transcript = True
                notice = messages.NO_TRANSCRIPT.of(client=self._host.title)
                self._notes.say(to_agent=notice, to_user=notice)
        if call.dialog and result.answers and not self._agent:
            self._hear_dialog(json.loads(call.dialog), result)

    def _hear_dialog(self, dialog: object, result: hook_events.Returned) -> None:
        before = self._waiting()
        given = dialogs.replies(dialog, result.answers)
        dialogs.pass_on(given, self._waiting, lambda type, /, **fields: self._send(type, "", **fields))
        if before and self._waiting() == before and not dialogs.asks_any(given, before):
            self._notes.say(to_agent=messages.NOT_THE_ANSWER.of(question=before[-1].text))

    def _await_transcript(self, has_come: Callable[[], bool], seconds: float = TRANSCRIPT_LAG_SECONDS) -> None:
        """What is still missing after the wait, a later hook picks up."""
        deadline = time.monotonic() + seconds
        while not has_come() and os.path.isfile(self._hook.transcript) and time.monotonic() < deadline:
            time.sleep(0.005)
            self._catch_up()

    def _reject(self, call: hook_events.Calling, error: str) -> None:
        # A result for a call that was asked about would count as the user's approval.
        once = f"rejected {digest(call.id)}"  # Settings may hold the hook twice.
        if self._send("tool_call", self._agent, id=once, call=call.id, **self._fields(call)).allowed:
            self._send("tool_result", self._agent, id=f"{once} result", call=call.id, ok=False, output=error)

    def _stop(self, text: str, background: bool) -> None:
        notes = self._notes
        if not self._host.stop_has_text:
            self._await_transcript(lambda: self._has_last_words, LAST_WORDS_SECONDS)
            text = notes.said
        text = notes.said if notes.said and text.rstrip().endswith(notes.said.rstrip()) else text
        notes.said, notes.parent_unknown = "", False
        notes.final = digest(text.strip()) if self._host.stop_has_text else ""
        notes.resumed_by_agent = False  # A start that came after its prompt.
        notes.open = [call for call in notes.open if call.task or call.tool not in self._host.subagent_tools]
        self._calls.give_up_on(is_over)
        if not self._host.lists_background:
            # A stop that waits for the user passes anyway, and the engine then keeps the calls that still run.
            background = self._calls.has_tasks() and (
                self._host.waits_for_background or bool(self._engine.queries.open_question(self._hook.session))
            )
        elif not background:  # They have just ended, and their notices are on the way.
            self._await_transcript(lambda: not self._calls.has_tasks())
            self._calls.give_up_on(lambda call: call.task is not None)
        if not self._agent and notes.plan and notes.plan.with_stop and not plans.propose(notes, self._send):
            self._exchange.answer = evolve(self._exchange.answer, verdict="deny")
            return
        self._provide_worker()
        decision = self._send("stop", self._agent, text=text, background=background)
        self._exchange.answer = evolve(self._exchange.answer, verdict="allow" if decision.allowed else "deny")

    def _provide_worker(self) -> None:
        if self._starts_workers:
            autostart.start_worker(self._host, self._hook, self._engine)

    def _interrupt(self, agent: str) -> None:
        if not self._interrupted:  # The transcript and the hook may both tell of it.
            self._interrupted = True
            self._send("stop", agent, interrupted=True, background=self._calls.has_tasks())

    def _catch_up(self) -> None:
        notes, path = self._notes, self._hook.transcript
        if not (path and self._host.decoder):
            return
        entries, notes.offsets[path] = new_entries(self._host.decoder, path, notes.offsets.pop(path, None))
        notes.offsets = dict(list(notes.offsets.items())[-MAX_TRANSCRIPTS:])
        tokens = None
        if notes.parent_unknown and not self._hook.agent:
            self._go_on_from(
                next((each.session for each in entries[::-1] if isinstance(each, transcripts.ForkedFrom)), "")
            )
        for entry in entries:
            match entry:
                case hook_events.Finished() | transcripts.Backgrounded() | Printed(exit_code=int()):
                    self._calls.note(entry)
                case _ if self._hook.agent:
                    pass
                case transcripts.ForkedFrom(parent, announced=False) if not notes.forked_at:
                    notes.forked_at = time.time()
                    self._go_on_from(parent)
                case transcripts.MayStop() | transcripts.GoesOn():
                    self._has_last_words = isinstance(entry, transcripts.MayStop)
                case transcripts.PlanMode(on, file):
                    notes.planning, notes.plan_file = notes.planning if on is None else on, file or notes.plan_file
                case transcripts.Proposed(plan):
                    notes.plan = ProposedPlan(plan, with_stop=True)
                case hook_events.PlanAnswered() if plans.is_awaited(entry, notes):
                    plans.hear(entry, notes, self._send)
                case transcripts.TimerFired():
                    self._timer_fired = True
                case transcripts.Reading():
                    self._timer_fired = False  # That prompt has had its answer.
                    tokens, notes.window = entry.tokens or tokens, entry.window or notes.window
                case transcripts.Said(id, text) if id != notes.said_id:
                    late = digest(text.strip()) == notes.final
                    notes.said_id, notes.said, notes.final = id, "" if late else text, ""
                case hook_events.Interrupted(at) if at >= notes.forked_at:
                    self._timer_fired = False
                    self._interrupt("")
                case transcripts.Compacted(announced):
                    tokens = notes.tokens = None
                    if not announced:
                        self._send("compact", "")
                        self._send("session_start", "", source="compact")
        self._see_tokens(tokens)

    def _see_tokens(self, tokens: int | None) -> None:
        notes = self._notes
        if tokens and tokens != notes.tokens:
            notes.tokens = tokens
            self._send("usage", "", context_tokens=tokens, **({"window": notes.window} if notes.window else {}))


def _language_of(text: str) -> str:
    # Late, for the fail-safe has to work when the engine does not load.
    from batonpass.analysis.intent import read_message

    return read_message(text[:1000]).language
