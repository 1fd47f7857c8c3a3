"""A line's package and baton."""

from typing import Any

from attrs import frozen

from batonpass.machines.coupling import HandoffState
from batonpass.machines.documents.package import Package


@frozen
class Baton:
    id: str
    delay_minutes: float
    due: float  # While it is claimed, when the claim expires.
    chain: int  # Its number in the chain.
    idle: int  # The sessions in a row before it that made no progress.
    attempts: int = 0


@frozen
class Handoff:
    """The one row of a line holds its one baton, so no interleaving can make a second."""

    state: HandoffState = HandoffState.IDLE
    line: str = ""
    package: Package | None = None
    path: str = ""
    md5: str = ""
    outdated: bool = False  # The line's marathon has gone on since.
    baton: Baton | None = None  # In the states `registered`, `notified` and `launched`.
    last_taken: Baton | None = None  # The one that started the session now on the line.
    owes_rewrite: bool = False  # Its own session made it stale,
    withdrew_baton: bool = False  # and that cost a baton.

    @staticmethod
    def upgrade(stored: dict[str, Any]) -> dict[str, Any]:
        """In format 1, `launched` without a baton stood for `taken`."""
        return stored | {"state": "taken"} if stored.get("state") == "launched" and "baton" not in stored else stored
