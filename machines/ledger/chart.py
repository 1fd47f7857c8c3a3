"""The ledger's tables. They hear an event in this order: the file is read back, the item moves, the book speaks."""

from batonpass.engine.chart import Chart, Transition, gate, row
from batonpass.engine.machine import Lifetime, Machine, Protocol, RecordKind
from batonpass.engine.verdicts import Rule
from batonpass.machines.coupling import Answered, ContextCleared, Settled, Unanswered
from batonpass.machines.events import SessionStart, Stop
from batonpass.machines.ledger import book, items, messages, survey
from batonpass.machines.ledger.actions import CloseItem, LedgerAction, LedgerWrite, ListItems, OpenItem, UpdateItem
from batonpass.machines.ledger.disk import LedgerOutcome, stamp_of
from batonpass.machines.ledger.state import (
    FILE,
    Book,
    BookState,
    File,
    FileState,
    ItemRecord,
    ItemState,
    LedgerSettings,
)
from batonpass.machines.rulebook import KEEP_GOING
from batonpass.machines.session.actions import Status
from batonpass.machines.turn import Turn

READABLE, UNREADABLE = FileState
UNKNOWN, OPEN, CLOSED = ANY = tuple(ItemState)
KEPT = BookState.KEPT


def file_key(turn: Turn, _: object) -> str | None:
    return FILE if survey.may_have_changed(turn) else None


def looks_at_the_file(event: type) -> tuple[Transition[File], ...]:
    return (
        row(READABLE, event, to=UNREADABLE, when=survey.malformed, then=survey.tell_the_user),
        row(READABLE, event, then=survey.read_back),
        row(UNREADABLE, event, when=survey.malformed, then=survey.read_back),
        row(UNREADABLE, event, to=READABLE, then=survey.read_back),
    )


FILE_CHART: Chart[File] = Chart(
    FileState,
    *looks_at_the_file(LedgerAction),
    *looks_at_the_file(LedgerOutcome),
    *looks_at_the_file(Status),
    *looks_at_the_file(Settled),
)

ITEM_CHART: Chart[ItemRecord] = Chart(
    ItemState,
    gate("ledger.item", UNKNOWN, OpenItem, denies=items.blank_title, saying=messages.BLANK_TITLE),
    gate("ledger.item", UNKNOWN, OpenItem, denies=items.blank_next, saying=messages.BLANK_NEXT),
    gate("ledger.duplicate", UNKNOWN, OpenItem, denies=items.title_is_open),
    row(UNKNOWN, OpenItem, to=OPEN, then=items.open_item),
    row(UNKNOWN, Unanswered, to=OPEN, when=items.not_yet_kept, then=items.keep_question),
    row(OPEN, Answered, to=CLOSED, then=items.close_question),
    # An edit of the file may have put the item in any state.
    gate("ledger.item", ANY, UpdateItem, denies=items.unknown_id, always=True),
    gate("ledger.item", ANY, UpdateItem, denies=items.already_closed),
    gate("ledger.item", ANY, UpdateItem, denies=items.blank_next, saying=messages.BLANK_NEXT),
    row((OPEN, CLOSED), UpdateItem, then=items.update_item),
    gate("ledger.item", ANY, CloseItem, denies=items.unknown_id, always=True),
    gate("ledger.item", ANY, CloseItem, denies=items.already_closed),
    gate("ledger.item", ANY, CloseItem, denies=items.blank_note, saying=messages.BLANK_NOTE),
    row((OPEN, CLOSED), CloseItem, to=CLOSED, then=items.close_item),
)

BOOK_CHART: Chart[Book] = Chart(
    BookState,
    gate("ledger.corrupt", KEPT, LedgerWrite, denies=book.unreadable),
    gate("ledger.early-stop", KEPT, Stop, denies=book.own_tasks_open),
    row(KEPT, ListItems, then=book.list_items),
    row(KEPT, Settled, when=book.readout_due, then=book.give_readout, because="ledger.readout"),
    row(KEPT, ContextCleared, then=book.forget_readout),
    row(KEPT, SessionStart, when=book.file_is_behind, then=book.write_file),
)

LEDGER = Protocol(
    "ledger",
    (
        Machine("ledger-file", FILE_CHART, File(), file_key, shown=False),
        Machine("ledger-item", ITEM_CHART, ItemRecord(), items.key_of_item, shown=False),
        Machine("ledger", BOOK_CHART, Book(), book.book_key, shown=False),
    ),
    (
        Rule("ledger.item", "An item needs a title, a kind, a next step and a closing note; closed, it is final."),
        Rule("ledger.duplicate", "A title that is already open is refused."),
        Rule("ledger.readout", "The agent is given the counts of open items when they change, and once an hour."),
        Rule("ledger.corrupt", "While the ledger's file is malformed, writes are refused.", rank=90),
        Rule("ledger.early-stop", "The agent may not stop while a task of its session or line is open.", KEEP_GOING),
    ),
    (ListItems, OpenItem, UpdateItem, CloseItem),
    messages.TEACHING,
    status=book.add_to_status,
    settings=LedgerSettings,
    profiles={"original": {"rules": {"ledger.early-stop": "warn"}}},
    records=(RecordKind("ledger", Lifetime.WORKSPACE),),
    watches=lambda settings: (stamp_of(settings.path),),
)
