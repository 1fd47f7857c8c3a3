"""What this machine tells itself, so that each change of state has a row of its own."""

from attrs import frozen

from batonpass.engine.events import Signal
from batonpass.machines.reset.state import Note, Streak


@frozen
class FailedAgain(Signal):
    streak: Streak


class Repeated(Signal):
    """The agent's message was much like the one before."""


class Solved(Signal):
    """The call that the reset was about has succeeded."""


class Unblocked(Signal):
    """An attempt is permitted, or the agent has turned to something else."""


class Forgotten(Signal):
    """The agent no longer knows the task's history."""


class Reopened(Signal):
    """The task's PROGRESS file has been read back."""


@frozen
class Brought(Signal):
    """The task has a PROGRESS file from another machine, or written by hand."""

    note: Note


class Archived(Signal):
    """The task's PROGRESS file has gone to the archive with its change."""


@frozen
class Restored(Signal):
    approach: str
    difference: str
    change: str
    task: str
    fresh: bool  # The context is new to the task. Otherwise restoring again would be a way round E010.
