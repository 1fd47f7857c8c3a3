"""What a client tells us, by hook or in its transcript, in terms that fit all of them."""

from attrs import frozen

from batonpass.runtime.dialects.outcomes import Outcome


@frozen
class Started:
    source: str


@frozen
class Prompted:
    text: str


@frozen
class Calling:
    id: str  # Empty if the client gives none.
    tool: str
    input: object
    parent: str = ""  # The call that this one is a part of.


@frozen
class Returned:
    id: str
    tool: str
    input: object
    outcome: Outcome | None  # None if only the transcript knows.
    answer: str = ""  # What the user chose, if the tool asked them.


@frozen
class Rejected:
    """A call that the client found faulty before any hook saw it."""

    call: Calling
    error: str


@frozen
class Stopping:
    text: str
    background: bool = False


@frozen
class Interrupted:
    pass


@frozen
class Compacting:
    pass


@frozen
class Ended:
    cleared: bool = False


Moment = Started | Prompted | Calling | Returned | Rejected | Stopping | Interrupted | Compacting | Ended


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


@frozen
class Said:
    id: str
    text: str


@frozen
class Finished:
    id: str
    outcome: Outcome | None  # None if it never ran.


@frozen
class Backgrounded:
    id: str


@frozen
class Compacted:
    announced: bool = True  # By a hook.


Entry = Reading | Said | Finished | Backgrounded | Compacted | Interrupted


@frozen
class Answer:
    verdict: str = "allow"
    to_agent: str = ""
    to_user: str = ""
    input: object = None  # Replaces the call's own.
