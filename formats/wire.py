"""The events as callers send them."""

from enum import StrEnum
from typing import Any

from attrs import field

from batonpass.engine.inputs import about
from batonpass.engine.values import frozen


class Source(StrEnum):
    NEW = "new"
    RESUME = "resume"
    COMPACT = "compact"
    CLEAR = "clear"
    FORK = "fork"


class Power(StrEnum):
    ON = "on"
    OBSERVE = "observe"
    OFF = "off"


class Origin(StrEnum):
    HUMAN = "human"
    HOST = "host"


class Cause(StrEnum):
    USAGE_LIMIT = "usage_limit"
    SERVER_ERROR = "server_error"
    CRASH = "crash"
    HANG = "hang"
    LOGIN = "login"
    BALANCE = "balance"

    @property
    def needs_the_user(self) -> bool:
        return self in (Cause.LOGIN, Cause.BALANCE)


@frozen
class Common:
    session: str = about("The session's id. Every event has one, except those about the workspace.", default="")
    at: str = about("RFC 3339. The clock is the event's.", default="")
    id: str = about("A repeat in that session gets the same decision and changes nothing.", default="")
    agent: str = about("A subagent's id.", default="")


@frozen
class SessionStart:
    """A session, or a new context in one, begins. A session need not announce itself."""

    source: Source = Source.NEW
    previous: str = about("The session that was cleared or forked.", default="")


@frozen
class UserMessage:
    """A message in the user's place."""

    text: str
    origin: Origin = about("Only a `human` can trigger, confirm or consent.", default=Origin.HUMAN)
    asked: str = about(
        "The question that this answers, if it is not batonpass's. The answer is kept, and confirms nothing.",
        default="",
    )
    picked: str = about("With `asked`: the option that the user chose. `text` is what they typed.", default="")


@frozen
class Answer:
    """A human answered one question, as by a button. It settles that one, if it still waits, and no other."""

    question: str = about("The `id` in the `question` of the decision that asked.")
    approve: bool = about("Yes or no.")


@frozen
class PlanProposed:
    """The agent wants to show a plan in the host's own plan dialog. A denial means "revise it first"."""

    plan: str


@frozen
class PlanAnswered:
    """That dialog was answered. An approval confirms the waiting card if the plan shows it word for word."""

    approve: bool
    plan: str = about("As the dialog showed it.", default="")
    text: str = about("What the user typed with their answer.", default="")
    origin: Origin = about("`host` if no human answered, which confirms nothing.", default=Origin.HUMAN)


@frozen
class AgentMessage:
    """The agent said something."""

    text: str


@frozen
class ToolCall:
    """The agent wants to make a call. Run it only if the verdict allows."""

    call: str = about("Its id.")
    kind: str = about("One of the kinds below, which adds its own fields.")
    cwd: str = "."
    tool: str = about("The tool's own name, where the kind is not `other`, for rules that name it.", default="")
    arguments: Any = about("That tool's own arguments, for a class that depends on them.", default=None)


@frozen
class Shell:
    command: str


@frozen
class Read:
    path: str


@frozen
class Search:
    query: str


@frozen
class Write:
    path: str
    content: str


@frozen
class Edit:
    path: str
    new: str
    old: str | None = None
    lines: tuple[int, ...] = about("The first and last line that it replaces.", default=())


@frozen
class Delete:
    path: str


@frozen
class Other:
    name: str
    input: Any = None


@frozen
class ToolResult:
    """A call is over. After `ask`, a result means that the host's own prompt approved it."""

    call: str
    ok: bool
    output: str = ""
    exit_code: int | None = None
    interrupted: bool = False
    status_known: bool = about("If false, it ran, but neither passed nor failed.", default=True)


@frozen
class Usage:
    """The size of the latest request, with cached tokens counted once."""

    context_tokens: int
    window: int | None = None


@frozen
class Action:
    """The agent takes one of the protocols' actions."""

    name: str
    args: Any = field(factory=dict)


@frozen
class Stop:
    """The agent wants to stop. A denial means "keep working"."""

    text: str = ""
    interrupted: bool = False
    background: bool = about("Work is still running.", default=False)


@frozen
class Compact:
    """The context is about to be compacted. Afterwards, send `session_start` with the source `compact`."""


@frozen
class SessionEnd:
    """The session is over."""


@frozen
class ClientEnded:
    """The session's process failed. Send `session_end` first. The result has `resume_at` if a tick will resume it."""

    cause: Cause
    error: str = ""
    resets_at: str = about("RFC 3339: when a usage limit ends, if the client said so.", default="")
    client: str = about("Its name. A tick with the same `client` may resume the session.", default="")
    attended: bool = about("The caller will ask for it with `resume`, so other ticks wait 5 minutes.", default=False)


@frozen
class Tick:
    """Claim the batons that are due, in the result's `launch`. The caller starts them.

    With `client` or `resume`, the result's `resume` has at most one `session`, to be reopened with that `prompt`.
    """

    line: str = about("Only this line's baton.", default="")
    launcher: str = about("The command that the caller starts sessions with. A baton's notice names it.", default="")
    attended: bool = about("A user is waiting for `line`, so its baton needs only the shortest delay.", default=False)
    client: str = about("The caller can resume a session of this client.", default="")
    resume: str = about("The caller waits to resume this session, and serves no other.", default="")
    leaving: bool = about("It is the caller's last tick, so no notice counts on it.", default=False)


@frozen
class LaunchFailed:
    """A baton's session could not be started."""

    baton: str
    error: str = ""
    cause: Cause = about("A usage limit is waited out. A bad login or balance is not tried again.", default=Cause.CRASH)
    resets_at: str = about("As in `client_ended`.", default="")


@frozen
class Switch:
    """The user switches batonpass on, off or to observing, for the workspace."""

    mode: Power


@frozen
class Unlock:
    """The user ends a line's lease, or all leases."""

    line: str = ""


IN_SESSION: dict[str, type] = {
    "session_start": SessionStart,
    "user_message": UserMessage,
    "answer": Answer,
    "plan_proposed": PlanProposed,
    "plan_answered": PlanAnswered,
    "agent_message": AgentMessage,
    "tool_call": ToolCall,
    "tool_result": ToolResult,
    "usage": Usage,
    "action": Action,
    "stop": Stop,
    "compact": Compact,
    "session_end": SessionEnd,
    "client_ended": ClientEnded,
}
IN_WORKSPACE: dict[str, type] = {"tick": Tick, "launch_failed": LaunchFailed, "switch": Switch, "unlock": Unlock}
CALL_KINDS: dict[str, type] = {
    "shell": Shell,
    "read": Read,
    "search": Search,
    "write": Write,
    "edit": Edit,
    "delete": Delete,
    "other": Other,
}
