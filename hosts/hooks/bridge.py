"""Answers a client's hooks and actions, in time and whatever goes wrong."""

import contextlib
import json
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from attrs import evolve

from batonpass.engine.errors import InputError
from batonpass.engine.log import logger
from batonpass.hosts import host_named, messages
from batonpass.hosts.clients import hook_events
from batonpass.hosts.clients.common import Json
from batonpass.hosts.clients.hook_events import Answer, Hook
from batonpass.hosts.clients.host import Host
from batonpass.hosts.hooks import autostart, failsafe, moving, plans, routes, status_line
from batonpass.hosts.hooks.callers import Caller
from batonpass.hosts.hooks.conversation import Conversation
from batonpass.hosts.hooks.exchange import is_guarded
from batonpass.hosts.hooks.notes import Notes, editing, read_notes
from batonpass.hosts.hooks.predecessors import pass_on_workspace
from batonpass.hosts.state import sweep
from batonpass.hosts.workspaces import Engines, workspace_at

if TYPE_CHECKING:
    from batonpass import Decision

DEADLINE_SECONDS = 20.0
# A prompt that `doctor --live` sends to see whether hooks fire. It never reaches the model.
PROBE = "This is a test by batonpass doctor. Reply with one word and use no tools."


class Bridge:
    def __init__(self, deadline_seconds: float = DEADLINE_SECONDS, starts_workers: bool = False) -> None:
        self._starts_workers = starts_workers
        self.engines = Engines()
        self._deadline_seconds = deadline_seconds
        self._workers = ThreadPoolExecutor(16)
        self._warned: set[str] = set()

    def answer_bytes(self, host: str, payload: bytes, project: str = "", delivery: str = "") -> bytes:
        """Reads UTF-8 and writes ASCII, whatever the code page. A plain pass is no output at all."""
        if status_line.is_request(payload):
            return status_line.answer(payload, self.engines)
        try:
            hook = json.loads(payload.decode("utf-8-sig", errors="replace"))
            if not isinstance(hook, dict):
                raise InputError("it is not a JSON object")
            reply = self.answer(host, hook, project, delivery)
        except (ValueError, RecursionError) as error:
            reply = {"systemMessage": f"batonpass could not read a hook's input: {error}"}
        return host_named(host).encode(reply).encode() if reply else b""

    def needs_own_process(self, host: str, payload: bytes) -> bool:
        with contextlib.suppress(Exception):  # The answer deals with whatever is wrong.
            return autostart.may_be_needed(host_named(host).read(json.loads(payload)), self.engines)
        return False

    def answer(self, host_name: str, payload: Json, project: str = "", delivery: str = "") -> Json:
        host = host_named(host_name)
        hook = evolve(host.read(payload), delivery=delivery)
        if not (hook.session and hook.events):
            return {}
        try:
            answer = self._workers.submit(self._converse, host, hook, project, payload).result(self._deadline_seconds)
        except Exception as error:
            answer = self._fail_safely(host, hook, project, error)
        return host.reply(hook, answer)

    def act(
        self, caller: Caller, name: str, arguments: Mapping[str, Any], workspace: str, shown: bool = False
    ) -> "Decision":
        """Runs an action in the caller's workspace, if it has one yet. The next hook gives the client the user's part.

        If the client is known to show it, the result leaves it out, since some clients print results too.
        """
        event = {"type": "action", "session": caller.session, "name": name, "args": dict(arguments)}
        with editing(caller.session) as notes:
            notes.workspace = notes.workspace or workspace
            if moving.settle(notes, [workspace], self.engines):
                moving.pause(notes, self.engines)
            decision = self.engines[notes.workspace].send(event | ({"agent": caller.agent} if caller.agent else {}))
            decision, notes.guarded = plans.with_advice(decision, notes), is_guarded(decision)
            if notes.host:
                notes.tell_user(decision)
                if shown and decision.to_user and not caller.agent and len(notes.for_user) < messages.MAX_CHARACTERS:
                    notes.say(to_agent=messages.ALREADY_SHOWN.of(text=decision.to_user))
                    return evolve(decision, to_user="", to_agent=messages.without(decision.to_agent, decision.to_user))
        return decision

    def _converse(self, host: Host, hook: Hook, project: str, payload: Json) -> Answer:
        if hook.events == (hook_events.Started("startup"),):
            sweep("sessions", "guarded", "tickets", "cleared", "subagents")
        with editing(hook.session) as notes:
            if routes.is_copy(notes, hook, payload):
                return Answer()
            notes.host, notes.fired_at = host.name, time.time()
            if notes.released:
                return Answer()
            pass_on_workspace(hook, project, notes)
            starting = isinstance(hook.events[0], hook_events.Started) and hook.events[0].source == "resume"
            must_pause = moving.settle(notes, [project, hook.cwd], self.engines, starting)
            if must_pause and not isinstance(hook.events[0], hook_events.Returned):
                moving.pause(notes, self.engines)
                must_pause = False
            if hook.events == (hook_events.Prompted(PROBE),):
                return Answer("deny", "batonpass doctor: hooks fire.")
            match hook.events[0]:
                case hook_events.Returned(folder=folder) if folder and not hook.agent:
                    must_pause |= moving.move(notes, workspace_at(folder), self.engines)
            conversation = Conversation(host, hook, notes, self.engines[notes.workspace], self._starts_workers)
            try:
                conversation.take_in()
            finally:
                if must_pause:  # After the result: a pause forgets open calls, and so that the user approved this one.
                    moving.pause(notes, self.engines)
            answer = conversation.answer()
            notes.warned = False
        self._warned.discard(hook.session)
        return answer

    def _fail_safely(self, host: Host, hook: Hook, project: str, error: Exception) -> Answer:
        notes = Notes()
        with contextlib.suppress(Exception):
            notes = read_notes(hook.session)
            notes.workspace = notes.workspace or workspace_at(project or hook.cwd or ".")
        notes.warned |= hook.session in self._warned
        if isinstance(error, TimeoutError) and not error.args:
            error = TimeoutError(f"no answer within {self._deadline_seconds:g} seconds")
        else:
            self.engines.drop(notes.workspace)
        answer = failsafe.fail_safe_answer(host, hook, notes, error)
        call = next((event.id for event in hook.events if isinstance(event, hook_events.Calling)), "")
        log = logger(workspace=notes.workspace, session=hook.session, call=call)
        log.error("fail-safe answered", hook=hook.name, verdict=answer.verdict, error=repr(error))
        if answer.to_user:
            self._warned.add(hook.session)
            with contextlib.suppress(Exception), editing(hook.session, wait_seconds=0.1) as saved:
                saved.warned = True
        return answer
