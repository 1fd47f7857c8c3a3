"""What the agent does to hand a line on."""

from batonpass.engine.inputs import about
from batonpass.engine.values import frozen
from batonpass.formats.package import Check
from batonpass.machines.events import Action


@frozen(kw_only=True)
class WritePackage(Action):
    """Write and freeze the package from which a new session goes on. Under 3 KB: say where things are."""

    name = "handoff_write"
    rule = "handoff.package"
    line: str = about("A short name for this work.")
    artifacts: tuple[str, ...] = about("Paths that exist.")
    check: Check = about("A quick read-only command that proves the state, and text that it prints.")
    unfinished: tuple[str, ...]
    next: tuple[str, ...] = about("The first is a command or names a path.")
    decisions: tuple[str, ...] = about("With reasons. Mark open ones TBD.")
    rollback: str
    do_not_redo: tuple[str, ...]
    goal: str = about("The user's exact words; best left out.", default="")
    done: tuple[str, ...] = ()
    in_flight: tuple[str, ...] = ()
    domains: tuple[str, ...] = about("Paths that this line changes.", default=())


@frozen
class AmendPackage(Action):
    """Add decisions to the frozen package. All else stays."""

    name = "handoff_amend"
    rule = "handoff.package"
    decisions: tuple[str, ...] = about("With reasons. Mark open ones TBD.")


@frozen
class RegisterBaton(Action):
    """Have a new session start by itself from the frozen package, if the user asked for that. Then stop."""

    name = "baton_register"
    line: str
    delay_minutes: float | None = None


@frozen
class CancelBaton(Action):
    """Withdraw the line's waiting baton."""

    name = "baton_cancel"
    line: str
