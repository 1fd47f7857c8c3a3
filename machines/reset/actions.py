"""The actions of the context reset."""

from batonpass.engine.values import frozen
from batonpass.machines.events import Action


@frozen
class RuledOut:
    approach: str
    reason: str


@frozen
class ProgressWrite(Action):
    """Before a context reset, save the goal, the approaches that failed, a new hypothesis and one next step."""

    name = "progress_write"
    rule = "reset.progress"
    goal: str
    excluded: tuple[RuledOut, ...]
    hypothesis: str
    next_action: str
    change: str = ""
    task: str = ""


@frozen
class ProgressRestore(Action):
    """After a reset, say what you will try and how it differs from what is excluded. Name a task to take it up."""

    name = "progress_restore"
    rule = "reset.restore-first"
    approach: str
    difference: str
    change: str = ""
    task: str = ""


@frozen
class DifferenceDeclare(Action):
    """To retry once after E010: the failure's number, what concretely changed, why that matters, how to verify."""

    name = "difference_declare"
    rule = "reset.difference"
    failure: int
    changed: str
    why: str
    verify: str


@frozen
class ProgressClose(Action):
    """Close the PROGRESS file of a task that is solved or dropped."""

    name = "progress_close"
    rule = "reset.progress"
    note: str
