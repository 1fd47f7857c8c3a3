"""Everything that differs between clients."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Protocol

from attrs import Factory, frozen

from batonpass.engine.text import Text
from batonpass.hosts.clients.common import Action, Fields, Json
from batonpass.hosts.clients.failures import Failure
from batonpass.hosts.clients.hook_events import Answer, Hook, Timer
from batonpass.hosts.clients.transcripts import Decoder
from batonpass.hosts.setup.commands import Form
from batonpass.hosts.setup.installation import Installation


class Dialect(Protocol):
    """A client's `tools` module."""

    TOOLS: dict[str, str]  # The built-in tools that change nothing, for `Engine(tools=...)`.

    def call_fields(self, tool: str, input: object) -> Fields:
        """The `kind` of a `tool_call` event, with its fields."""

    def action_of(self, tool: str, input: object) -> Action | None:
        """The name and arguments, if the tool is one of batonpass's own actions."""

    def is_host_notice(self, text: str) -> bool:
        """Whether a prompt was written by the client and not by a person."""


@frozen(kw_only=True)
class CommandLine:
    """How a client runs without a terminal. Nothing here may widen what a session is allowed to do."""

    turn: tuple[str, ...]  # For one turn, with the prompt on standard input.
    probe: tuple[str, ...]  # For one turn in any folder, with the prompt as the next argument.
    resume: str  # Comes before a session's id.
    choose_id: str = ""  # The same for a new session.
    prints_id: re.Pattern[str] | None = None  # For a client that chooses the id itself.
    keeps_unanswered: bool = True  # Whether it can resume a session whose first request failed.
    variables: Mapping[str, str] = Factory(dict)  # Unless the user has set them.
    line_break: str = "\n"  # In the prompt.


class Installations(Protocol):
    def __call__(self, form: Form = "project") -> Installation:
        """What the client's files hold when batonpass is installed in this form."""


@frozen(kw_only=True)
class Host:
    name: str
    title: str
    other_names: tuple[str, ...] = ()  # Of its program.
    dialect: Dialect

    read: Callable[[Json], Hook]
    reply: Callable[[Hook, Answer], Json]
    encode: Callable[[Json], str] = json.dumps  # What the hook prints for a reply.
    prompt_event: str = "UserPromptSubmit"
    agent_hears: frozenset[str]  # The events whose reply can carry text for the agent without refusing anything.
    user_hears: frozenset[str]
    # Whether it is sure to put a hook's message on the screen, from the `_meta` of a call to our MCP server and that
    # server's environment. If not, the agent is asked to repeat cards and reports.
    shows: Callable[[Json], bool] = lambda _: False
    dialog_hides_messages: bool = False  # The message of the hook before a dialog appears only after the dialog.
    starts_late: bool = False  # Whether a process's first prompt can come before the hook for its start.
    ends_before_clearing: bool = True  # Whether the cleared session's last hook comes before the next one's first.
    stop_has_text: bool = True  # Else the agent's last words are only in the transcript.
    lists_background: bool = False  # Whether its stop hook says if work is still running.
    waits_for_background: bool = True  # Whether an agent may stop because work is still running.
    dialog_tool: str  # The one with which the agent asks the user a question.
    search_tool: str = ""  # The one with which the agent loads tools that the client defers.
    subagent_tools: frozenset[str] = frozenset()  # Calls made while one of these runs are a subagent's.
    aliases: Mapping[str, str] = Factory(dict)  # Tool names for the actions whose own names the client cannot take.

    decoder: type[Decoder] | None  # None if it writes no transcript.
    saved_timers: Callable[[str], Iterable[Timer]] = lambda _: ()  # Those in a folder, which outlast their session.

    command_line: CommandLine
    read_error: Callable[[str, int, datetime], Failure | None]  # From the end of its output, its exit code and now.
    session_variable: str  # Tells the commands that an agent runs which session they are in.
    nesting_variables: tuple[str, ...] = ()  # With these, it takes itself for a part of the session that started it.

    home: Callable[[], Path]  # The folder of the user's own settings and transcripts.
    installation: Installations
    obstacles: Callable[[Path], Iterable[Text]]  # What the client's own settings say against our hooks, and the fix.
