"""The Claude Agent SDK: `query(prompt=…, options=Batonpass(engine).options(your_options))`."""

import dataclasses
import os
import threading
import time
import uuid
from asyncio import to_thread
from collections.abc import Callable
from functools import partial
from typing import Any, Unpack
from weakref import WeakKeyDictionary

from batonpass.engine.errors import BatonpassError, InputError, needs
from batonpass.hosts.clients import common, dialogs, hook_events, transcripts
from batonpass.hosts.clients.claude import HOST
from batonpass.hosts.clients.claude import tools as claude
from batonpass.hosts.clients.claude.transcript import ClaudeDecoder
from batonpass.hosts.clients.common import CALLER, SERVER
from batonpass.hosts.clients.hook_events import Answer, Hook, Timer
from batonpass.hosts.clients.tasks import Printed, Task
from batonpass.hosts.clients.transcripts import new_entries
from batonpass.hosts.frameworks.calls import ToolCall
from batonpass.hosts.frameworks.guard import OPTIONS, Guard, Options, Ruling
from batonpass.hosts.frameworks.guards import Guards
from batonpass.hosts.frameworks.relaying import Ask, Context, ContextSpent, RelayResult, relay
from batonpass.hosts.hooks import authorship
from batonpass.hosts.hooks.forward import EMBEDDED
from batonpass.hosts.messages import paragraphs
from batonpass.runtime.core import ActionSchema, Engine
from batonpass.runtime.session import strict

with needs("claude-agent-sdk"):
    from claude_agent_sdk import (
        ClaudeAgentOptions,
        HookMatcher,
        ResultMessage,
        SdkMcpTool,
        create_sdk_mcp_server,
        query,
    )

__all__ = ["Batonpass"]

_TRANSCRIPT_LAG_SECONDS = 0.5
_EVENTS = (
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "Stop",
    "SessionStart",
)


class Batonpass:
    """Guards a `query` or a `ClaudeSDKClient`. The keywords are those of `Guard`.

    - The session is the client's own, unless you name one.
    - Every tool but the provider's can be refused, and the client's own tools need no declaring. An early stop is
      refused up to the client's own cap.
    - An approval is a call of `can_use_tool`, with the question in `context.decision_reason`. Without that callback it
      is asked in the chat.
    - Token use is read from the transcript, up to one request late. There is none if the client keeps no transcript.
    - If the engine fails, the call does not run, and the client reports a failed hook.
    """

    @strict(*OPTIONS)
    def __init__(self, engine: Engine, *, session: str = "", **options: Unpack[Options]) -> None:
        declared = engine.queries.tool_classes()
        known = {name: kind for name, kind in claude.TOOLS.items() if name not in declared}
        options["tools"] = {**known, **options.get("tools", {})}
        self._guards = Guards(engine, session, options)
        self._timers: WeakKeyDictionary[Guard, Timers] = WeakKeyDictionary()

    @strict()
    def options(self, options: ClaudeAgentOptions | None = None) -> ClaudeAgentOptions:
        """A copy of these options with our hooks, actions and instructions added."""
        options, engine = options or ClaudeAgentOptions(), self._guards.engine
        if not isinstance(options.mcp_servers, dict):
            raise InputError("mcp_servers must be a dict, so that the actions can be added to it")
        can_ask = bool(options.can_use_tool or options.permission_prompt_tool_name)
        client = _Client(self._guards, self._timers, can_ask)
        hooks: dict[Any, list[HookMatcher]] = dict(options.hooks or {})
        for event in _EVENTS:
            # The client would let a call through if its hook failed.
            matcher = HookMatcher(hooks=[client.on_hook], on_failure="block" if event == "PreToolUse" else None)
            hooks[event] = [*hooks.get(event, ()), matcher]
        actions = create_sdk_mcp_server(SERVER, tools=[client.action_tool(action) for action in engine.actions()])
        return dataclasses.replace(
            options,
            hooks=hooks,
            # The client also loads what `batonpass install` or the plugin has set up. These stand aside.
            env={**options.env, EMBEDDED: HOST.name},
            disallowed_tools=[*options.disallowed_tools, f"mcp__plugin_{SERVER}_{SERVER}"],
            mcp_servers={**options.mcp_servers, SERVER: actions},
            allowed_tools=[*options.allowed_tools, f"mcp__{SERVER}"],
            system_prompt=_instructed(options.system_prompt, engine.instructions()),
        )

    @strict()
    async def relay(self, options: ClaudeAgentOptions, task: str, *, name: str, ask: Ask | None = None) -> RelayResult:
        """Run a task to its end, each context in a new session of the client. Give your plain options."""

        def open_context(guard: Guard) -> Context:
            conversation = self._guards.conversation_for(guard)
            turn = dataclasses.replace(options, session_id=conversation, resume=None, continue_conversation=False)

            async def send(text: str) -> str:
                nonlocal turn
                messages = query(prompt=text, options=self.options(turn))
                results = [message async for message in messages if isinstance(message, ResultMessage)]
                turn = dataclasses.replace(turn, session_id=None, resume=conversation)
                guard.next_request()
                if not results or results[-1].is_error:
                    raise BatonpassError(f"the client failed: {results[-1].result if results else 'no result'}")
                return results[-1].result or ""

            return send

        return await relay(self._guards.engine, open_context, task, name=name, ask=ask, **self._guards.options)


class Timers:
    """The prompts that one session's agent has the client send later. They arrive as a human's do."""

    def __init__(self) -> None:
        self.set: list[Timer] = []
        self.fired = False  # The transcript says that the next prompt is a timer's.

    def sent(self, hook: Hook, prompt: str, wait_for: Callable[[Callable[[], bool]], bool]) -> bool:
        """`wait_for` reads the transcript until the condition holds, and says whether there is one."""
        known = authorship.noted([*self.set, *(HOST.saved_timers(hook.cwd) if hook.cwd else ())])
        recorded = authorship.may_have_fired(known, prompt) and wait_for(lambda: self.fired)
        fired, self.fired = self.fired, False
        return fired or authorship.has_its_words(known, prompt, recorded)


class _Client:
    """Answers the hooks and the actions of one client process."""

    def __init__(self, guards: Guards, timers: "WeakKeyDictionary[Guard, Timers]", can_ask: bool) -> None:
        self._guards, self._timers, self._can_ask = guards, timers, can_ask
        self._reading = threading.Lock()
        self._offsets: dict[str, int] = {}
        self._last_words = ""  # Reported with the stop. The transcript brings them again.
        self._actions: dict[str, Callable[[], Ruling]] = {}  # By the ticket that the hook adds to their arguments.
        self._dialogs: dict[str, object] = {}  # By call, the input of those that ask the user.
        self._tasks: dict[str, tuple[Guard, Task]] = {}  # By call, those that go on in the background.

    async def on_hook(self, payload: Any, _call: str | None, _context: Any) -> Any:
        hook = HOST.read(payload)
        try:
            answer = await to_thread(self._answer, hook)
        except ContextSpent:
            return {"continue_": False, "stopReason": "batonpass goes on in a fresh context."}
        return hook_events.reply(hook, answer)

    def action_tool(self, action: ActionSchema) -> SdkMcpTool[Any]:
        async def act(arguments: dict[str, Any]) -> dict[str, Any]:
            if not (judged := self._actions.pop(arguments.get(CALLER, ""), None)):
                text = f"{action.name} did not run: another PreToolUse hook replaced its input, or hooks are off."
                return {"content": [{"type": "text", "text": text}], "is_error": True}
            ruling = await to_thread(judged)
            return {"content": [{"type": "text", "text": ruling.answer}], "is_error": ruling.refused}

        return SdkMcpTool(action.name, action.description, action.parameters, act)

    def _answer(self, hook: Hook) -> Answer:
        guard = self._guards.of(hook.session, hook.agent, ask_in_chat=not self._can_ask)
        timers = self._timers.setdefault(self._guards.of(hook.session, ask_in_chat=not self._can_ask), Timers())
        match hook.events:
            case [hook_events.Stopping(text)]:
                self._last_words = text.strip()
        if hook.transcript:
            self._read_transcript(guard, hook, timers)
        for event in hook.events:
            match event:
                case hook_events.Prompted(text):
                    timed = timers.sent(hook, text, partial(self._await_transcript, guard, hook, timers))
                    guard.hear(text, human=not (timed or claude.is_host_notice(text)))
                case hook_events.Calling(timer=timer):
                    timers.set += [timer] if timer else []
                    if event.tool == HOST.dialog_tool:
                        self._dialogs[event.id] = event.input
                    return self._judge(guard, hook, event)
                case hook_events.Returned(tool=tool) if not claude.action_of(tool, None):
                    self._returned(guard, event)
                case hook_events.Finished() | Printed():
                    self._note(event)
                case hook_events.Rejected(call, error):
                    if self._judge(guard, hook, call).verdict == "allow":
                        guard.finished(call.id, common.Outcome(False, error))
                case hook_events.Stopping(text, background, listed):
                    timers.set = timers.set if listed is None else list(listed)
                    if self._tasks and not background:  # They have just ended, and their notices are on the way.
                        self._await_transcript(guard, hook, timers, lambda: not self._tasks)
                        for id in list(self._tasks):
                            self._note(hook_events.Finished(id, common.unknown()))
                    refusal = guard.stop(text, background=background)
                    return Answer("deny", refusal) if refusal else Answer()
                case hook_events.Started("compact"):
                    guard.compacted()
        return Answer(
            to_agent=guard.notes() if hook.name in ("UserPromptSubmit", "PostToolBatch", "SessionStart") else ""
        )

    def _returned(self, guard: Guard, result: hook_events.Returned) -> None:
        if result.task:
            self._tasks[result.id] = (guard, result.task)
            guard.answered(result.id, True)
        elif result.outcome and result.outcome.ok and result.tool.startswith("mcp__"):
            # The client reads no exit status in these.
            guard.report(ToolCall(result.id, result.tool, result.input), result.outcome.output)
        elif result.outcome:
            guard.finished(result.id, result.outcome)
        dialog = self._dialogs.pop(result.id, result.input)  # The result's own copy has the user's answers in it.
        if result.answers:
            guard.hear_dialog(dialogs.replies(dialog, result.answers))

    def _note(self, news: hook_events.Finished | Printed) -> None:
        """A notice may reach another agent than the one that started the task, and more than one hook."""
        for call, (guard, task) in self._tasks.copy().items():
            if isinstance(news, Printed):
                if news.task == task.id:
                    task.see(news)
            elif news.outcome and news.ends(call, task) and self._tasks.pop(call, None):
                guard.finished(call, task.ended(news.outcome, news.log))

    def _judge(self, guard: Guard, hook: Hook, event: hook_events.Calling) -> Answer:
        if action := claude.action_of(event.tool, event.input):
            call, ticket = ToolCall(event.id, *action), uuid.uuid4().hex
            ruling = guard.check(call)
            # After a question, the client reaches the action's tool only with the user's approval.
            self._actions[ticket] = partial(guard.check, call, approved=True) if ruling.question else lambda: ruling
            return Answer("ask" if ruling.question else "allow", ruling.question, input=action[1] | {CALLER: ticket})
        fields = claude.call_fields(event.tool, event.input) | ({"cwd": hook.cwd} if hook.cwd else {})
        ruling = guard.check(ToolCall(event.id, event.tool, event.input, fields=fields))
        return (
            Answer() if ruling.run else Answer("ask" if ruling.question else "deny", ruling.question or ruling.answer)
        )

    def _await_transcript(self, guard: Guard, hook: Hook, timers: Timers, has_come: Callable[[], bool]) -> bool:
        deadline, kept = time.monotonic() + _TRANSCRIPT_LAG_SECONDS, os.path.isfile(hook.transcript)
        while kept and not has_come() and time.monotonic() < deadline:
            time.sleep(0.005)
            self._read_transcript(guard, hook, timers)
        return kept

    def _read_transcript(self, guard: Guard, hook: Hook, timers: Timers) -> None:
        """No hook has the model's words or its token use."""
        path, said, tokens = hook.transcript, "", None
        with self._reading:
            entries, self._offsets[path] = new_entries(ClaudeDecoder, path, self._offsets.get(path))
            for entry in entries:
                match entry:
                    case hook_events.Finished(declined=True):
                        guard.answered(entry.id, False)
                    case hook_events.Finished():
                        self._note(entry)
                    case transcripts.TimerFired():
                        timers.fired = True
                    case transcripts.Reading():
                        timers.fired &= bool(hook.agent)  # That prompt has had its answer.
                        tokens = entry.tokens or tokens
                    case transcripts.Said(text=text):
                        said = "" if text.strip() == self._last_words else text
                    case transcripts.Compacted():
                        said, tokens = "", None
            if hook.name not in ("UserPromptSubmit", "SessionStart"):  # What came before those has been reported.
                guard.replied(said, tokens, hook.window)


def _instructed(prompt: Any, instructions: str) -> Any:
    match prompt:
        case None | str():
            return paragraphs(prompt or "", instructions)
        case {"type": "preset"}:
            return {**prompt, "append": paragraphs(prompt.get("append", ""), instructions)}
        case {"prompt": str(text)}:
            return {**prompt, "prompt": paragraphs(text, instructions)}
    raise InputError("system_prompt must be a text or a preset, so that the instructions can be added to it")
