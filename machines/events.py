"""The events that the machines see: classified, clipped, and with the secrets of calls and errors masked."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from batonpass.analysis.edits import Edit
from batonpass.analysis.failures import Signature
from batonpass.analysis.intent.model import Intent
from batonpass.analysis.shell.model import CallClass, Command
from batonpass.engine.events import Event
from batonpass.engine.values import frozen
from batonpass.formats.wire import Cause, Power, Source


@frozen
class SessionStart(Event):
    source: Source = Source.NEW
    previous: str = ""


#: The event of a message from the user.
@frozen
class UserMessage(Event):
    """Always a human's: nothing else becomes this event."""

    text: str  # What they wrote.
    intent: Intent
    jargon: tuple[str, ...] = ()


@frozen
class Answer(Event):
    """The machines hear it as a `UserMessage` that has no text."""

    question: str
    approve: bool


@frozen
class PlanProposed(Event):
    card: str  # A digest of the card that the plan shows, if any.


@frozen
class PlanAnswered(Event):
    """The machines hear a human's answer as a `UserMessage`."""

    approve: bool
    card: str
    by_human: bool
    remark: UserMessage | None = None


@frozen
class HostMessage(Event):
    pass


@frozen
class BatonPrompt(Event):
    line: str
    baton: str = ""
    md5: str = ""


#: The event of something that the agent said.
@frozen
class AgentMessage(Event):
    text: str  # What it said.
    promises_savings: bool = False
    jargon: tuple[str, ...] = ()


def worktree_of(path: str, worktrees: Iterable[str]) -> str:
    """The innermost of them that holds the path; empty if none does."""
    return max((root for root in worktrees if f"{path}/".startswith(f"{root}/")), key=len, default="")


#: The event of a tool call that has not run yet. A gate can refuse it.
@frozen
class Call(Event):
    id: str  # As the host gave it.
    tool: str  # Its kind: `shell`, `read`, `search`, `write`, `edit`, `delete` or `other`.
    label: str  # A short description for people.
    key: str  # The same for exactly the same call.
    command: Command  # A call that is not shell is described in the same terms.
    edit: Edit | None = None
    touches_store: bool = False
    transient: tuple[str, ...] = ()  # Output that marks a failure as passing, as the application declared.
    verifies: bool = False  # It is an application's own tool that runs tests or programs.
    # These three are filled in only while a user's own protocol, gate or workflow is in use.
    own_name: str = ""
    arguments: str = ""  # Of a tool of the kind `other`: a masked copy, as JSON.
    abridged: bool = False  # Something was cut from `input` for its size, so a gate cannot see it all.
    # What the policy's expressions came to on the whole input, by their digests. None if one could not be evaluated.
    conditions: tuple[tuple[str, bool | None], ...] = ()
    worktrees: tuple[str, ...] = ()  # The repository's other ones that it reaches into, located.
    works_in: tuple[str, ...] = ()  # Those of them in which it runs.

    @property
    def name(self) -> str:
        """The tool's own name, else its kind."""
        return (self.own_name or self.label.partition(" ")[0]) if self.tool == "other" else self.tool

    @property
    def names(self) -> tuple[str, ...]:
        """A tool of a known kind goes by that, and by its own name where the host gave one."""
        return (self.tool, self.own_name) if self.own_name and self.tool != "other" else (self.name,)

    @property
    def input(self) -> dict[str, Any]:
        """Its arguments as the journal keeps them, so that a replay comes to the same decisions.

        - For `shell` and `search`: `command` or `query`, up to 400 characters.
        - For `read`, `write`, `edit` and `delete`: `path`, and never the content.
        - For `other`: the tool's arguments. Any that are no JSON object are under `value`.

        Secrets read `[secret]`. An argument that carries a file's text, such as `content`, `patch` or `new_string`,
        reads `[content]`. Other texts lose their middle beyond 200 characters, and a copy of more than 4,000 has its
        lists and inner tables shortened. A `Fact` can read the whole event.
        """
        if self.tool == "other":
            return dict(json.loads(self.arguments or "{}"))
        if self.tool == "shell":
            return {"command": self.label}
        return {"query" if self.tool == "search" else "path": self.label.partition(" ")[2]}

    @property
    def reads(self) -> tuple[str, ...]:
        """The known paths that it reads, from the workspace's root."""
        return self.command.reads

    @property
    def writes(self) -> tuple[str, ...]:
        """The known paths that it changes or deletes. A folder or a glob stands for the files in it."""
        return self.with_counterparts((*self.command.writes, *self.command.bulk))

    def counterpart(self, path: str) -> str:
        """A file in another worktree, as cards and policies name it. Any other path stays as it is."""
        root = worktree_of(path, self.worktrees)
        return path.removeprefix(f"{root}/") if root else path

    def with_counterparts(self, paths: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*paths, *map(self.counterpart, paths)) if self.worktrees else paths))

    @property
    def commands(self) -> tuple[tuple[str, ...], ...]:
        """The words of each simple command, without wrappers such as `sudo`."""
        return tuple(part.words for part in self.command.parts if part.words)

    @property
    def reads_only(self) -> bool:
        """Whether its class is `read`."""
        return self.command.kind is CallClass.READ

    @property
    def changes(self) -> bool:
        """Whether its class is `write` or a more dangerous one."""
        return self.command.kind >= CallClass.WRITE


@frozen
class Result(Event):
    call: str
    ok: bool  # Whether the call succeeded.
    exit_code: int | None = None
    interrupted: bool = False
    signature: Signature | None = None  # Only when it is not ok.
    status_known: bool = True

    @property
    def passed(self) -> bool:
        return self.ok and self.status_known and not self.interrupted


#: The event of a reading of the context's size.
@frozen
class Usage(Event):
    tokens: int  # The size of the latest model request.
    window: int | None = None  # The size of the model's context window, if it is known.


#: Something that the agent declares by calling a tool of yours. Make a frozen subclass, and set its `name` without an
#: annotation. A field may be `str`, `int`, `float`, `bool`, a `StrEnum`, an attrs class, `tuple[X, ...]` or `X | None`.
class Action(Event):
    """The fields of a subclass are the action's arguments, and its docstring is what the agent is told of it."""

    __slots__ = ()
    name: ClassVar[str]  # What the agent calls it. Every subclass sets it.
    rule: ClassVar[str] = "engine.action"  # Bad arguments are refused under this rule.


@frozen
class BadAction(Event):
    name: str
    rule: str
    error: str


#: The event of the agent wanting to stop. A gate that denies it keeps the agent working.
@frozen
class Stop(Event):
    message: AgentMessage | None = None
    interrupted: bool = False  # The user stopped it.
    background: bool = False  # Work that it started is still running.


@frozen
class Compacting(Event):
    pass


@frozen
class SessionEnd(Event):
    pass


@frozen
class ClientEnded(Event):
    cause: Cause
    error: str = ""
    resets_at: float = 0
    client: str = ""
    attended: bool = False


@frozen
class Tick(Event):
    line: str = ""  # Empty for all lines.
    launcher: str = ""
    attended: bool = False
    client: str = ""
    resume: str = ""
    leaving: bool = False


@frozen
class LaunchFailed(Event):
    baton: str
    error: str
    cause: Cause = Cause.CRASH
    resets_at: float = 0


@frozen
class Switch(Event):
    mode: Power


@frozen
class Unlock(Event):
    line: str = ""
