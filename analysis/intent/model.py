"""What a human's message asks for."""

from enum import StrEnum

from batonpass.engine.values import frozen


class Reply(StrEnum):
    """The message, read as the answer to a question."""

    CONFIRM = "confirm"
    ADJUST = "adjust"
    STOP = "stop"
    UNCLEAR = "unclear"


class Control(StrEnum):
    """Phrases that count only as a whole instruction."""

    PAUSE = "pause"
    TERMINATE = "terminate"
    CONTINUE = "continue"
    SET_ASIDE = "set-aside"
    START_OVER = "start-over"
    APPROVE_RISKY = "approve-risky"
    RESUME_MARATHON = "resume-marathon"
    RESUME_LINE = "resume-line"
    WRITE_HANDOFF = "write-handoff"


@frozen
class Intent:
    reply: Reply = Reply.UNCLEAR
    control: Control | None = None
    target: str = ""  # What a resume phrase names, as typed.
    choice: int | None = None  # The message only picks this number from a list.
    stop_word: bool = False  # It says to stop working ("停止", "stop"); a plain "no" is `Reply.STOP` without this.
    trigger: bool = False
    circling: bool = False
    consent: bool | None = None  # It asks for automatic handoff, or withdraws that.
    pleasantry: bool = False  # A plain yes or thanks, and nothing else.
    bare: bool = False  # Only a reply, pleasantry, control, trigger, circling or consent phrase: it states no task.
    language: str = ""  # "zh" or "en"; empty when it gives no clue ("ok", a path, a number).
    scope: tuple[str, ...] = ()  # From "范围：…" or "Scope: …".
    scope_added: tuple[str, ...] = ()  # From "范围加上 docs" or "add docs to the scope": on top of the scope so far.
    constraints: tuple[str, ...] = ()
    acceptance: tuple[str, ...] = ()
    every: bool = False  # The reply is for all waiting questions: "yes to all", "都不行", or just "all".
    complains: bool = False  # It says that the fix did not work: "still broken", "还是不行".
