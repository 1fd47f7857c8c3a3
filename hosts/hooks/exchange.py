"""Sends the events of one hook to the engine, and gathers their decisions into one answer."""

from collections import Counter
from typing import TYPE_CHECKING

from attrs import evolve

from batonpass.hosts.clients import hook_events
from batonpass.hosts.clients.hook_events import Answer, Hook
from batonpass.hosts.clients.host import Host
from batonpass.hosts.hooks import deferred, plans
from batonpass.hosts.hooks.notes import Notes, digest
from batonpass.hosts.messages import clipped, paragraphs

if TYPE_CHECKING:
    from batonpass import Decision, Engine, OpenQuestion

_ROUTINE = ("tool_call", "tool_result", "usage", "agent_message")


def is_guarded(decision: "Decision") -> bool:
    states = decision.states
    return states.get("marathon", "idle") not in ("idle", "done", "stopped") or states.get("boot", "none") != "none"


class Exchange:
    def __init__(self, host: Host, hook: Hook, notes: Notes, engine: "Engine") -> None:
        self._host, self._hook, self._notes, self._engine = host, hook, notes, engine
        self.agent = hook.agent or self._running_subagent()
        self.answer = Answer()
        self.holds_text = False  # The agent's, for the next hook.
        # A subagent in the background must not take the card along: its hooks' messages may be out of sight.
        self._kept_for_user = notes.for_user if hook.agent else ""
        self._sent = Counter[str]()

    def send(self, kind: str, agent: str, /, **fields: object) -> "Decision":
        event = {"type": kind, "session": self._hook.session, **fields} | ({"agent": agent} if agent else {})
        if self._hook.delivery:  # If this process is killed before it answers, the hook comes again.
            self._sent[name := digest(event)] += 1
            event.setdefault("id", digest([self._hook.delivery, name, self._sent[name]]))
        decision = plans.with_advice(self._engine.send(event), self._notes)
        self._notes.guarded = is_guarded(decision)
        if decision.verdict == "ask" and self._hook.can_ask and kind == "tool_call":
            # The client's dialog puts the question, and shows this reason to the user alone.
            if not agent:
                self._notes.for_agent = paragraphs(self._notes.for_agent, self.answer.to_agent)
            why = "\n".join(each.message for each in decision.findings if each.verdict == "ask")
            self.answer = evolve(self.answer, to_agent=why)
            return decision
        self._notes.tell_user(decision, routine=kind in _ROUTINE)
        if agent == self.agent:
            self.answer = evolve(self.answer, to_agent=paragraphs(self.answer.to_agent, decision.to_agent))
        elif not agent:
            self._notes.for_agent = paragraphs(self._notes.for_agent, decision.to_agent)
        return decision

    def waiting(self) -> "tuple[OpenQuestion, ...]":
        return self._engine.queries.session(self._hook.session).questions

    def reply(self) -> Answer:
        """Delivers the text that this hook can carry, and keeps the rest for one that can."""
        answer, notes, event = self.answer, self._notes, self._hook.name
        if event in self._host.user_hears:
            to_user = notes.for_user.removeprefix(self._kept_for_user).lstrip("\n")
            answer, notes.for_user = evolve(answer, to_user=to_user), self._kept_for_user
        heard = (event in self._host.agent_hears and not self.holds_text) or answer.verdict != "allow"
        if self.agent or answer.verdict == "ask":
            return answer if heard else evolve(answer, to_agent="")
        text = paragraphs(notes.for_agent, answer.to_agent)
        if heard and text:
            text = deferred.with_how_to_load(text, self._host, notes, self._engine, self._hook.delivery)
        notes.for_agent = "" if heard else text
        if answer.verdict == "deny" and isinstance(self._hook.events[0], hook_events.Stopping):
            notes.refusal_lines = line_digests(clipped(text))
        return evolve(answer, to_agent=text if heard else "")

    def _running_subagent(self) -> str:
        """For a client that does not mark a subagent's calls: the call that started it stands for it."""
        tools = self._host.subagent_tools
        match self._hook.events[0]:
            case hook_events.Calling(tool=tool) | hook_events.Returned(tool=tool) if tool not in tools:
                return next((call.id for call in self._notes.open[::-1] if call.tool in tools), "")
        return ""


def line_digests(text: str) -> list[str]:
    return [digest(line.split()) for line in text.splitlines() if line.strip()]
