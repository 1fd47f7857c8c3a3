"""The ledger's actions, named as in dsh-longhorizon."""

from batonpass.engine.inputs import about
from batonpass.engine.values import frozen
from batonpass.machines.events import Action
from batonpass.machines.ledger.state import Kind


class LedgerAction(Action):
    __slots__ = ()
    rule = "ledger.item"


class LedgerWrite(LedgerAction):
    __slots__ = ()


@frozen
class ListItems(LedgerAction):
    """List the ledger's open items, each with its id and next step."""

    name = "longhorizon_status"
    kind: Kind | None = None


@frozen
class OpenItem(LedgerWrite):
    """Record unfinished work, so that it outlasts this context.

    kind: `task` if you can push it, `waiting` if it hangs on something outside, `issue` for a known problem.
    """

    name = "longhorizon_open"
    title: str
    kind: Kind
    next: str = about("The next step that can be carried out.")
    refs: tuple[str, ...] = about("Paths or links.", default=())
    blockedBy: str = ""


@frozen
class UpdateItem(LedgerWrite):
    """Change an open item. What is left out stays."""

    name = "longhorizon_update"
    id: str
    next: str | None = None
    kind: Kind | None = None
    refs: tuple[str, ...] | None = None
    blockedBy: str | None = None


@frozen
class CloseItem(LedgerWrite):
    """Close an item, with a note on how it ended."""

    name = "longhorizon_close"
    id: str
    note: str
