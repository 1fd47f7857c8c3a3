"""The actions of the context reset."""

from attrs import frozen

from batonpass.engine.schema import about
from batonpass.machines.events import Action


@frozen
class RuledOut:
    approach: str
    reason: str


@frozen
class ProgressWrite(Action):
    """Save the task to a PROGRESS file before the context is cleared. The hypothesis must be new."""

    name = "progress_write"
    rule = "reset.progress"
    goal: str
    excluded: tuple[RuledOut, ...] = about("Approaches that failed, and why.")
    hypothesis: str
    next_action: str = about("One step, and how to check it.")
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
    """Permit one attempt near a failed one: say concretely what changed, why that matters and how to verify."""

    name = "difference_declare"
    rule = "reset.difference"
    failure: int = about("Its number in the excluded list.")
    changed: str
    why: str
    verify: str


@frozen
class ProgressClose(Action):
    """Close the PROGRESS file of a task that is solved or dropped."""

    name = "progress_close"
    rule = "reset.progress"
    note: str
