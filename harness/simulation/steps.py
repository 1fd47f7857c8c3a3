"""All that can happen in a run. Any subsequence of a run's steps can be played again."""

from collections.abc import Mapping
from typing import Any

from attrs import frozen

from batonpass.harness.monitors import Truth


@frozen
class Launched:
    """Stands for a baton, whose id and prompt change with all that came before."""

    tick: str  # The event's id.
    line: str


@frozen
class Send:
    event: Mapping[str, Any]
    now: float
    truth: Truth = Truth()
    changes: tuple[tuple[str, str | None], ...] = ()  # To files, if this call is allowed.
    launched: Launched | None = None  # For a prompt or a failed launch.
    crash_at: int = 0  # The boundary at which the process dies. It is restarted, and the event sent again.


@frozen
class Repeat:
    id: str


@frozen
class Append:
    """Somebody else edits a file."""

    path: str
    text: str


@frozen
class Protect:
    """From now on, these paths and no others cannot be written."""

    paths: tuple[str, ...] = ()


@frozen
class Restart:
    pass


Step = Send | Repeat | Append | Protect | Restart
