"""The records that all machines share: the workspace's, a session's and a line's."""

from enum import StrEnum
from functools import lru_cache

from attrs import frozen

from batonpass.engine.rows import key
from batonpass.machines.events import Call, Power

DESK = "workspace"


@frozen
class Desk:
    """One row for the workspace."""

    power: Power = Power.ON
    ticked_at: float | None = None
    launcher: str = ""  # What the worker that ticked then starts sessions with.
    notices: int = 0
    notices_shown: int = 0


@frozen
class Notice:
    at: float
    line: str
    text: str


class About(StrEnum):
    CARD = "card"
    HALT = "halt"
    APPROVAL = "approval"
    AGENT = "agent"  # From `ask_user`.
    WHICH_MARATHON = "which-marathon"
    WHICH_LINE = "which-line"


@frozen
class Question:
    """The last one shown: the only one that a reply can answer."""

    about: About
    text: str
    key: str = ""  # What an approval lets through.
    call: Call | None = None
    options: tuple[str, ...] = ()
    passed_over: bool = False  # The user has since spoken of something else.


@frozen
class Context:
    """What restarts with a new session or a compaction."""

    calls: int = 0
    batches: int = 0
    tokens: int | None = None
    level: int = 0
    told: tuple[str, ...] = ()  # Things that are said once per context.


@frozen
class Session:
    id: str
    language: str = ""
    line: str = ""  # The line that it holds.
    lost: str = ""  # The line that another session took from it.
    task: str = ""
    context: Context = Context()
    window: int | None = None
    step: int = 0  # Orders calls and results, whatever the clock does.
    last_at: float = 0
    awake_since: float = 0  # A lease taken before this has lapsed.
    ended: bool = False

    messages: int = 0  # From a human.
    consent: bool | None = None
    question: Question | None = None
    approved: tuple[str, ...] = ()

    baton: str = ""  # The one that started it.
    unattended: bool = False  # No human has spoken since that baton.
    progressed: bool = False
    undecided: tuple[str, ...] = ()

    refused_stops: int = 0
    told_to_stop: bool = False  # By the user.
    may_stop: bool = False  # It waits for the user, or a rule above "keep going" has ended its work.


@frozen
class Line:
    name: str
    holder: str = ""
    task: str = ""
    goal: str = ""  # In the user's own words.
    domains: tuple[str, ...] = ()
    language: str = ""
    consent: bool | None = None
    batch_calls: int = 0  # Of its marathon, if it has one.
    baton_waits: bool = False
    finished: bool = False


@frozen
class Flight:
    """A call that has no result yet."""

    call: Call
    at: float
    step: int
    asked: bool = False


@frozen
class Heard:
    """What the user has said in a session."""

    request: str = ""  # The first message that states a task, since the session was last free.
    latest: str = ""  # The last such message.
    jargon: tuple[str, ...] = ()


@frozen
class Written:
    """What a path held after a session wrote it, while a marathon ran beside that session."""

    line: str
    at: float
    digest: str | None


def session_key(session: str) -> str:
    return key("session", session)


def line_key(line: str) -> str:
    return key("line", line)


@lru_cache(maxsize=2048)
def own_key(session: str, *parts: str) -> str:
    """A row that belongs to a session, and follows it through a clear."""
    return key("of", session, *parts)
