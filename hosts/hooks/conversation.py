"""Turns one hook into the engine's events, and their decisions into one answer."""

import os
import time
from typing import TYPE_CHECKING, Any

from batonpass.engine.values import evolve
from batonpass.hosts import moments
from batonpass.hosts.hooks import callers
from batonpass.hosts.hooks.clearing import cleared_session, note_clearing
from batonpass.hosts.hooks.notes import Notes, OpenCall, digest
from batonpass.hosts.host import Host
from batonpass.hosts.moments import Answer, Hook
from batonpass.hosts.output import paragraphs
from batonpass.hosts.replies import clipped
from batonpass.hosts.tail import new_entries
from batonpass.runtime.dialects.common import CALLER, mapping
from batonpass.runtime.dialects.outcomes import Outcome

if TYPE_CHECKING:
    from batonpass import Decision, Engine

MAX_OPEN_CALLS = 64
MAX_TRANSCRIPTS = 32
MAX_OUTPUT_CHARACTERS = 200_000
TRANSCRIPT_LAG_SECONDS = 0.5
_ROUTINE = ("tool_call", "tool_result", "usage", "agent_message")


def is_guarded(decision: "Decision") -> bool:
    states = decision.states
    return states.get("marathon", "idle") not in ("idle", "done", "stopped") or states.get("boot", "none") != "none"


class Conversation:
    def __init__(self, host: Host, hook: Hook, notes: Notes, engine: "Engine") -> None:
        self._host, self._hook, self._notes, self._engine = host, hook, notes, engine
        self._agent = hook.agent or self._running_subagent()
        self._answer = Answer()

    def answer(self) -> Answer:
        self._notes.window = self._hook.window or self._notes.window
        self._notes.ended = isinstance(self._hook.moments[0], moments.Ended) and not self._agent
        self._catch_up()
        for moment in self._hook.moments:
            self._live(moment)
        return self._with_waiting_text()

    def _live(self, moment: moments.Moment) -> None:
        match moment:
            case moments.Started(source):
                self._start(source)
            case moments.Prompted(text):
                echo = digest(text.strip()) == self._notes.refusal
                self._hear(text, human=not (echo or self._agent or self._host.dialect.is_host_notice(text)))
            case moments.Calling():
                self._call(moment)
            case moments.Returned():
                self._return(moment)
            case moments.Rejected(call, error):
                self._reject(call, error)
            case moments.Stopping(text, background):
                self._stop(text, background)
            case moments.Interrupted():
                self._send("stop", self._agent, interrupted=True)
            case moments.Compacting():
                self._send("compact", self._agent)
            case moments.Ended(cleared):
                self._send("session_end", self._agent)
                if cleared:
                    note_clearing(self._notes)

    def _start(self, source: str) -> None:
        source = source if source in ("resume", "compact", "clear") else "new"
        previous = cleared_session(self._host, self._notes) if source == "clear" else ""
        if not self._agent:
            self._notes.tokens = None
            self._notes.open = self._notes.open if source == "compact" else []
        self._send("session_start", self._agent, source=source, **({"previous": previous} if previous else {}))

    def _hear(self, text: str, human: bool) -> None:
        if text.strip():
            self._send("user_message", self._agent, text=text, origin="human" if human else "host")

    def _call(self, call: moments.Calling) -> None:
        notes = self._notes
        if notes.said and not self._agent:
            self._send("agent_message", "", text=notes.said)
            notes.said = ""
        if call.parent and any(each.id == call.parent for each in notes.open):
            return  # Judged already, as a whole.
        caller = callers.Caller(self._hook.session, self._agent)
        if self._host.dialect.action_of(call.tool, call.input):
            self._answer = evolve(self._answer, input={**mapping(call.input), CALLER: caller.token})
            return
        fields = self._fields(call)
        if callers.note_shell_action(fields.get("command", ""), caller):
            return
        notes.calls += 1
        opened = OpenCall(call.id or f"call-{notes.calls}", call.tool, digest(call.input), self._agent)
        verdict = str(self._send("tool_call", self._agent, call=opened.id, **fields).verdict)
        self._answer = evolve(self._answer, verdict="deny" if verdict == "ask" and not self._hook.can_ask else verdict)
        if self._answer.verdict != "deny":
            notes.open = [*notes.open, opened][-MAX_OPEN_CALLS:]

    def _fields(self, call: moments.Calling) -> dict[str, Any]:
        fields = self._host.dialect.call_fields(call.tool, call.input)
        if self._hook.cwd:
            fields["cwd"] = os.path.join(self._hook.cwd, fields["cwd"]) if "cwd" in fields else self._hook.cwd
        return fields

    def _return(self, result: moments.Returned) -> None:
        if call := self._open_call(result):
            if result.outcome:
                self._finish(call, result.outcome)
            else:
                self._await_transcript(call)
        self._hear(result.answer, human=not self._agent)

    def _open_call(self, result: moments.Returned) -> OpenCall | None:
        newest_first = self._notes.open[::-1]
        if result.id:
            return next((call for call in newest_first if call.id == result.id), None)
        same_tool, wanted = [call for call in newest_first if call.tool == result.tool], digest(result.input)
        return next((call for call in same_tool if call.digest == wanted), None)

    def _await_transcript(self, call: OpenCall) -> None:
        """If the outcome is still missing after the wait, a later hook picks it up."""
        deadline = time.monotonic() + TRANSCRIPT_LAG_SECONDS
        while call in self._notes.open and os.path.isfile(self._hook.transcript) and time.monotonic() < deadline:
            time.sleep(0.005)
            self._catch_up()

    def _finish(self, call: OpenCall, outcome: Outcome | None) -> None:
        self._notes.open.remove(call)
        if outcome:
            outcome = evolve(outcome, output=clipped(outcome.output, MAX_OUTPUT_CHARACTERS))
            self._send("tool_result", call.agent, call=call.id, **outcome.fields())

    def _reject(self, call: moments.Calling, error: str) -> None:
        # A result for a call that was asked about would count as the user's approval.
        if self._send("tool_call", self._agent, call=call.id, **self._fields(call)).allowed:
            self._send("tool_result", self._agent, call=call.id, ok=False, output=error)

    def _stop(self, text: str, background: bool) -> None:
        notes = self._notes
        text = notes.said if notes.said and text.rstrip().endswith(notes.said.rstrip()) else text
        notes.said, notes.final = "", digest(text.strip())
        notes.open = [call for call in notes.open if call.background or call.tool not in self._host.subagent_tools]
        background = background or any(call.background for call in notes.open)
        decision = self._send("stop", self._agent, text=text, background=background)
        self._answer = evolve(self._answer, verdict="allow" if decision.allowed else "deny")

    def _running_subagent(self) -> str:
        """For a client that does not mark a subagent's calls: the call that started it stands for it."""
        tools = self._host.subagent_tools
        match self._hook.moments:
            case [moments.Calling(tool=tool) | moments.Returned(tool=tool)] if tool not in tools:
                return next((call.id for call in self._notes.open[::-1] if call.tool in tools), "")
        return ""

    def _catch_up(self) -> None:
        notes, path = self._notes, self._hook.transcript
        if not path:
            return
        entries, notes.offsets[path] = new_entries(self._host, path, notes.offsets.pop(path, None))
        notes.offsets = dict(list(notes.offsets.items())[-MAX_TRANSCRIPTS:])
        tokens = None
        for entry in entries:
            match entry:
                case moments.Finished(id) | moments.Backgrounded(id):
                    for call in [call for call in notes.open if call.id == id]:
                        if isinstance(entry, moments.Finished):
                            self._finish(call, entry.outcome)
                        else:
                            call.background = True
                case _ if self._hook.agent:
                    pass
                case moments.Reading():
                    tokens, notes.window = entry.tokens or tokens, entry.window or notes.window
                case moments.Said(id, text) if id != notes.said_id:
                    late = digest(text.strip()) == notes.final
                    notes.said_id, notes.said, notes.final = id, "" if late else text, ""
                case moments.Interrupted():
                    self._send("stop", "", interrupted=True)
                case moments.Compacted(announced):
                    tokens = notes.tokens = None
                    if not announced:
                        self._send("compact", "")
                        self._send("session_start", "", source="compact")
        if tokens and tokens != notes.tokens:
            notes.tokens = tokens
            self._send("usage", "", context_tokens=tokens, **({"window": notes.window} if notes.window else {}))

    def _send(self, kind: str, agent: str, /, **fields: object) -> "Decision":
        event = {"type": kind, "session": self._hook.session, **fields} | ({"agent": agent} if agent else {})
        decision = self._engine.send(event)
        self._notes.guarded = is_guarded(decision)
        if not (decision.verdict == "ask" and self._hook.can_ask):  # Else the client's dialog puts the question.
            self._notes.tell_user(decision, routine=kind in _ROUTINE)
        if agent == self._agent:
            self._answer = evolve(self._answer, to_agent=paragraphs(self._answer.to_agent, decision.to_agent))
        elif not agent:
            self._notes.for_agent = paragraphs(self._notes.for_agent, decision.to_agent)
        return decision

    def _with_waiting_text(self) -> Answer:
        """Delivers the text that this hook can carry, and keeps the rest for one that can."""
        answer, notes, event = self._answer, self._notes, self._hook.event
        if event in self._host.user_hears:
            answer, notes.for_user = evolve(answer, to_user=notes.for_user), ""
        heard = event in self._host.agent_hears or answer.verdict != "allow"
        if self._agent:
            return answer if heard else evolve(answer, to_agent="")
        text = paragraphs(notes.for_agent, answer.to_agent)
        notes.for_agent = "" if heard else text
        if answer.verdict == "deny" and isinstance(self._hook.moments[0], moments.Stopping):
            notes.refusal = digest(clipped(text).strip())
        return evolve(answer, to_agent=text if heard else "")
