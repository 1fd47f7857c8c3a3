"""The records that all machines share: the workspace's, a session's and a line's."""

from collections.abc import Iterable
from enum import StrEnum
from functools import lru_cache
from typing import Any

from batonpass.engine.records import key
from batonpass.engine.text import Text, digest
from batonpass.engine.values import evolve, frozen
from batonpass.formats.wire import Power
from batonpass.machines.events import Call, UserMessage

WORKSPACE_KEY = "workspace"


@frozen
class WorkspaceState:
    """One record for the workspace."""

    power: Power = Power.ON
    ticked_at: float | None = None
    launcher: str = ""  # What the worker that ticked then starts sessions with.
    notices: int = 0
    notices_shown: int = 0


class Ending(StrEnum):
    """Why nothing is working on a line."""

    DONE = "done"
    WAITING = "waiting"  # For the user.
    STALLED = "stalled"
    OUT_OF_BUDGET = "out of budget"
    FAILED = "failed"


PROGRESS = "progress"  # The topic of notices that say where a line's work stands.
LAST_WORDS = Text("The agent's last words: {words}", "AI 最后说：{words}")


@frozen
class Notice:
    at: float
    line: str
    text: str
    topic: str = ""  # A later one of that line on this topic overtakes it.
    last_words: str = ""  # With their label.

    @property
    def whole(self) -> str:
        return "\n".join(filter(None, (self.text, self.last_words)))


class About(StrEnum):
    CARD = "card"
    HALT = "halt"
    APPROVAL = "approval"
    RULE = "rule"  # The `question` of a gate or a workflow.
    AGENT = "agent"  # From `ask_user`.
    WHICH_MARATHON = "which-marathon"
    WHICH_LINE = "which-line"


YES_OR_NO = (About.CARD, About.HALT, About.APPROVAL)


@frozen
class Question:
    about: About
    text: str
    key: str = ""  # What an approval lets through, or the state that a rule asks in.
    call: Call | None = None
    options: tuple[str, ...] = ()
    id: str = ""
    goal: str = ""  # Of a card. A yes may repeat it.
    subject: str = ""  # A few words for it, where there is no call.
    was_parked: bool = False  # The user may not have it in mind, so only a clear yes or no settles it.

    @property
    def topic(self) -> str:
        """Of its notice. The same call has the same topic in every session."""
        return f"question {self.key or digest(self.text)}"

    @staticmethod
    def upgrade(stored: dict[str, Any]) -> dict[str, Any]:
        """Formats 1 and 2 gave it no id."""
        return {"id": digest(stored["text"])} | stored


class DialogueState(StrEnum):
    QUIET = "quiet"
    AWAITING_YES = "awaiting_yes"
    PASSED_OVER = "passed_over"  # A yes or no is still wanted, but the user has spoken of something else.
    AWAITING_ANSWER = "awaiting_answer"  # Any reply will do.


@frozen
class Dialogue:
    state: DialogueState = DialogueState.QUIET
    question: Question | None = None  # The last one shown. A typed reply is to this one, unless it says otherwise.
    approved: tuple[str, ...] = ()  # The keys of the calls and actions that may each pass once.
    earlier: tuple[Question, ...] = ()  # They wait too.
    parked: tuple[Question, ...] = ()  # Asked while nobody was there. They hold nothing up.

    @property
    def waiting(self) -> tuple[Question, ...]:
        return (*self.earlier, self.question) if self.question else ()

    @property
    def unanswered(self) -> tuple[Question, ...]:
        return (*self.parked, *self.waiting)

    def with_waiting(self, questions: Iterable[Question]) -> "Dialogue":
        waiting = tuple(questions)
        return evolve(self, earlier=waiting[:-1], question=waiting[-1] if waiting else None)


class StoppingState(StrEnum):
    WORKING = "working"
    RELEASED = "released"  # It waits for the user, or a rule above "keep going" has ended its work.
    SPOKEN_TO = "spoken_to"  # The user has broken in or asked, and the agent has changed nothing since.
    HALTED = "halted"  # By the user.


@frozen
class Stopping:
    state: StoppingState = StoppingState.WORKING
    refused: int = 0  # Stops in a row, without progress.


class Input:
    """What `Turn` tells the session's two charts. Unlike a signal it acts at once, so the next guard sees it."""

    __slots__ = ()


@frozen
class Ask(Input):
    question: Question


@frozen
class Park(Input):
    question: Question


class UserIsBack(Input):
    pass


class QuestionWithdrawn(Input):
    pass


@frozen
class RuleMovedOn(Input):
    """Its question no longer matters."""

    key: str


@frozen
class Replied(Input):
    """A human's message, before the protocols hear it."""

    message: UserMessage
    to: tuple[Question, ...] = ()


@frozen
class ApprovalUsed(Input):
    key: str


class MayStop(Input):
    pass


class BackToWork(Input):
    pass


class Progressed(Input):
    pass


@frozen
class Objected(Input):
    """The gates would refuse a stop, for these reasons."""

    refusals: tuple[Text, ...]


@frozen
class Context:
    """What restarts with a new session or a compaction."""

    calls: int = 0
    batches: int = 0
    tokens: int | None = None
    level: int = 0
    told: tuple[str, ...] = ()  # Things that are said once per context.


class PolicyState(StrEnum):
    INTACT = "intact"
    WEAKENED = "weakened"  # It lost a rule while a call of the agent's ran.


@frozen
class PolicySeen:
    state: PolicyState = PolicyState.INTACT
    digest: str = ""  # Of the policy's own rules, at the session's last event.
    lost: tuple[str, ...] = ()
    during: str = ""  # The call.


@frozen
class Position:
    """Where a task stands in a gate or a workflow."""

    state: str
    used: int = 0  # The calls that a gate's `after` has let through.
    stale: tuple[str, ...] = ()  # Calls that began before its last move, so that their checks prove nothing.


POSITIONS = "positions"  # One record for a task, by the machines' names. Those at their start are left out.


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
    spoke_at: float = 0  # When a human was last seen to be there.
    consent: bool | None = None
    dialogue: Dialogue = Dialogue()
    stopping: Stopping = Stopping()
    policy: PolicySeen = PolicySeen()

    baton: str = ""  # The one that started it.
    unattended: bool = False  # No human has spoken since that baton.
    progressed: bool = False
    undecided: tuple[str, ...] = ()
    serves: bool = False  # It has started a process that does not end by itself.

    @property
    def question(self) -> Question | None:
        return self.dialogue.question

    @property
    def told_to_stop(self) -> bool:
        return self.stopping.state is StoppingState.HALTED

    def without_approvals(self) -> "Session":
        return evolve(self, dialogue=evolve(self.dialogue, approved=()))

    @staticmethod
    def upgrade(stored: dict[str, Any]) -> dict[str, Any]:
        """Format 1 kept the dialogue and the stopping as loose flags."""
        new, dialogue, stopping = dict(stored), dict[str, Any](), dict[str, Any]()
        if question := dict(new.pop("question", {})):
            waiting = "awaiting_yes" if question["about"] in YES_OR_NO else "awaiting_answer"
            dialogue = {"state": "passed_over" if question.pop("passed_over", False) else waiting, "question": question}
        if approved := new.pop("approved", None):
            dialogue["approved"] = approved
        for flag, state in (("may_stop", "released"), ("told_to_stop", "halted")):
            if new.pop(flag, False):
                stopping["state"] = state
        if refused := new.pop("refused_stops", 0):
            stopping["refused"] = refused
        return new | {name: part for name, part in (("dialogue", dialogue), ("stopping", stopping)) if part}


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
    ending: Ending | None = None  # It has been told, and no work was done since.


@frozen
class PendingCall:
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


@lru_cache(maxsize=2048)
def session_key(session: str) -> str:
    return key("session", session)


@lru_cache(maxsize=2048)
def line_key(line: str) -> str:
    return key("line", line)


@lru_cache(maxsize=2048)
def own_key(session: str, *parts: str) -> str:
    """A record that belongs to a session, and follows it through a clear."""
    return key("of", session, *parts)
