"""A session's way from its arrival to its work."""

from enum import StrEnum

from attrs import frozen

from batonpass.engine.events import Signal
from batonpass.machines.documents.package import Check, Package
from batonpass.machines.events import Action


class State(StrEnum):
    NONE = "none"
    VERIFYING = "verifying"
    VERIFIED = "verified"
    WORKING = "working"
    HALTED = "halted"


NO_PACKAGE = Package("", "", "", "", "", "", "", "", (), Check("", ""), (), (), (), "", ())


@frozen
class Boot:
    state: State = State.NONE
    line: str = ""
    package: Package = NO_PACKAGE
    path: str = ""
    halt: str = ""  # Why, as the user was told.
    holds_line: bool = False  # It was let onto the line, rather than halted on arrival.
    owes_check: bool = False  # These two outlast their states where the rule only warns.
    owes_restatement: bool = False
    begun: bool = False  # Its first piece of work has been seen.
    calls_before: int = 0
    reads: int = 0


class Verified(Signal):
    """The package holds, or a human says so."""


@frozen
class Accept(Action):
    """In a session that takes over a package: after its check, restate what is unfinished and what comes next."""

    name = "handoff_accept"
    rule = "boot.restate"
    restatement: str
