"""What a hook tells us, in terms that fit every client, and our answer to it."""

from collections.abc import Mapping
from typing import Any

from attrs import Factory, frozen

from batonpass.hosts.clients.common import Outcome
from batonpass.hosts.clients.tasks import Printed, Task
from batonpass.hosts.messages import clipped


@frozen
class Response:
    """Tells one answer of the model from others."""

    at: float
    tokens: int  # Of its request and itself.


@frozen
class Timer:
    """A prompt that the agent has the client send later."""

    prompt: str
    due: float = 0  # If unknown, it may come at any time.


@frozen
class Started:
    source: str
    last_response: Response | None = None  # In the history that it starts with.
    parent: str = ""  # Of a fork, if the client says.


@frozen
class Prompted:
    text: str
    # Not None if these are the client's words for "the plan is approved". Empty for the plan that was proposed last.
    plan: str | None = None


@frozen
class Calling:
    id: str  # Empty if the client gives none.
    tool: str
    input: object
    parent: str = ""  # The call that this one is a part of.
    timer: Timer | None = None  # The one that it sets.
    plan: str | None = None  # The one that it would show in the client's plan dialog.
    repeats: bool = False  # Its hook may come a second time before it runs.


@frozen
class Returned:
    id: str
    tool: str
    input: object
    outcome: Outcome | None  # None if only the transcript knows.
    answers: Mapping[str, tuple[str, ...]] = Factory(dict)  # From the client's dialog, by the question's key.
    task: Task | None = None  # If it goes on in the background.
    folder: str = ""  # Where the session works from now on.
    output: str = ""  # Without an `outcome`, in case the transcript never gives one.


@frozen
class PlanShown:
    """The client's plan dialog has opened before a person."""


@frozen
class PlanAnswered:
    approve: bool
    plan: str = ""  # Empty for the one that was proposed.
    text: str = ""  # Typed with the answer.
    by_human: bool | None = True  # None: only if there was a `PlanShown`.
    call: str = ""  # From a transcript that does not say whether this call was the plan's.


@frozen
class Rejected:
    """A call that the client found faulty before any hook saw it."""

    call: Calling
    error: str


@frozen
class AllReturned:
    """Every call of one answer has. It tells nothing new, but its reply can carry text."""


@frozen
class Stopping:
    text: str
    background: bool = False
    timers: tuple[Timer, ...] | None = None  # All that are set, if the client says.


@frozen
class Interrupted:
    at: float = 0  # If the transcript says.


@frozen
class Compacting:
    pass


@frozen
class Ended:
    cleared: bool = False
    unless_busy: bool = False  # It goes on if work is still running, with no hook for a new start.


@frozen
class Finished:
    id: str  # Empty if only its task is named.
    outcome: Outcome | None  # None if it never ran.
    task: str = ""
    log: str = ""  # The client's file with the task's output.
    declined: bool = False  # By a person, at the client's own prompt.
    input: object = None  # Of a declined call, for a client whose hooks give no ids.

    def ends(self, call: str, task: Task | None) -> bool:
        return self.id == call if self.id else task is not None and task.id == self.task


HookEvent = (
    Started
    | Prompted
    | Calling
    | Returned
    | Printed
    | Finished
    | PlanShown
    | PlanAnswered
    | Rejected
    | AllReturned
    | Stopping
    | Interrupted
    | Compacting
    | Ended
)


@frozen
class Hook:
    name: str  # The client's own, such as "PreToolUse".
    session: str
    events: tuple[HookEvent, ...]
    agent: str = ""
    cwd: str = ""
    transcript: str = ""  # That of `agent`.
    window: int | None = None
    tokens: int | None = None  # This and the agent's last words, from a client that has no transcript.
    said: str = ""
    can_ask: bool = False  # The client would hold a call for its own dialog.
    planning: bool | None = None  # It is, or may be, in plan mode. None if this hook does not say.
    process: str = ""  # Names the client's process, if that is the only sign of a `/clear`.
    delivery: str = ""  # The same each time that the hook command hands over this one hook.


@frozen
class Answer:
    verdict: str = "allow"
    to_agent: str = ""
    to_user: str = ""
    input: object = None  # Replaces the call's own.


def reply(hook: Hook, answer: Answer) -> dict[str, Any]:
    """In the format that Claude Code defined and Codex follows.

    A pass has no permission decision: "allow" would skip the user's own permission prompt.
    """
    to_agent, to_user = clipped(answer.to_agent), clipped(answer.to_user)
    whole: dict[str, Any] = {"systemMessage": to_user} if to_user else {}
    specific: dict[str, Any] = {}
    if answer.verdict == "allow":
        specific = {"additionalContext": to_agent} if to_agent else {}
    elif isinstance(hook.events[0], Stopping | Prompted):
        whole |= {"decision": "block", "reason": to_agent}
    else:
        specific = {"permissionDecision": answer.verdict, "permissionDecisionReason": to_agent}
    if answer.input is not None:
        specific["updatedInput"] = answer.input
    return whole | for_this_event(hook, specific)


def for_this_event(hook: Hook, specific: dict[str, Any]) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": hook.name, **specific}} if specific else {}
