"""What a client tells us, by hook or in its transcript, in terms that fit all of them."""

from collections.abc import Mapping

from attrs import Factory, frozen

from batonpass.hosts.clients.outcomes import Outcome
from batonpass.hosts.dialogs import split_answers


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


@frozen
class Prompted:
    text: str


@frozen
class Calling:
    id: str  # Empty if the client gives none.
    tool: str
    input: object
    parent: str = ""  # The call that this one is a part of.
    timer: Timer | None = None  # The one that it sets.


@frozen
class Returned:
    id: str
    tool: str
    input: object
    outcome: Outcome | None  # None if only the transcript knows.
    answers: Mapping[str, tuple[str, ...]] = Factory(dict)  # From the client's dialog, by the question's key.
    running: bool = False  # It goes on in the background, and its end will be reported.
    folder: str = ""  # Where the session works from now on.

    @property
    def answer(self) -> str:
        """What the user typed into the dialog. The labels that they can pick are the agent's words."""
        return split_answers(self.input, self.answers).typed


@frozen
class Rejected:
    """A call that the client found faulty before any hook saw it."""

    call: Calling
    error: str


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


@frozen
class Finished:
    id: str
    outcome: Outcome | None  # None if it never ran.


Moment = Started | Prompted | Calling | Returned | Finished | Rejected | Stopping | Interrupted | Compacting | Ended


@frozen
class Hook:
    event: str  # The client's own name for it.
    session: str
    moments: tuple[Moment, ...]
    agent: str = ""
    cwd: str = ""
    transcript: str = ""  # That of `agent`.
    window: int | None = None
    can_ask: bool = False  # The client would hold a call for its own dialog.


@frozen
class Reading:
    tokens: int | None = None
    window: int | None = None
    response: Response | None = None


@frozen
class Said:
    id: str
    text: str


@frozen
class TimerFired:
    """The next prompt is a timer's."""


@frozen
class ForkedFrom:
    session: str


@frozen
class Backgrounded:
    id: str


@frozen
class Compacted:
    announced: bool = True  # By a hook.


Entry = Reading | Said | Finished | Backgrounded | Compacted | Interrupted | TimerFired | ForkedFrom


@frozen
class Answer:
    verdict: str = "allow"
    to_agent: str = ""
    to_user: str = ""
    input: object = None  # Replaces the call's own.
