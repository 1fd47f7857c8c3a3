"""A session's way from its arrival to its work."""

from typing import Any

from batonpass.engine.values import frozen
from batonpass.formats.package import Check, Package
from batonpass.machines.coupling import BootState
from batonpass.machines.events import Action

NO_PACKAGE = Package("", "", "", "", "", "", "", "", (), Check("", ""), (), (), (), "", ())


@frozen
class Boot:
    state: BootState = BootState.NONE
    line: str = ""
    package: Package = NO_PACKAGE
    path: str = ""
    halt: str = ""  # Why, as the user was told.
    owes_check: bool = False  # These two outlast their states where the rule only warns.
    owes_restatement: bool = False
    begun: bool = False  # Its first piece of work has been seen.
    calls_before: int = 0
    reads: int = 0
    scripts: tuple[str, ...] = ()  # The one-off scripts that it has made.

    @staticmethod
    def upgrade(stored: dict[str, Any]) -> dict[str, Any]:
        """Format 1 had a flag in place of the state `turned_away`."""
        new = {name: value for name, value in stored.items() if name != "holds_line"}
        turned_away = new.get("state") == "halted" and not new.get("owes_restatement")  # Only a holder owes one.
        return new | {"state": "turned_away"} if turned_away else new


@frozen
class Accept(Action):
    """In a session that takes over a package: after its check, restate what is unfinished and what comes next."""

    name = "handoff_accept"
    rule = "boot.restate"
    restatement: str
