"""The guards and steps of the ledger as a whole: its readout, its listing, and the stops that it holds."""

from typing import Any

from batonpass.engine.text import Text, clip, joined, listed
from batonpass.formats.ledger import Item
from batonpass.machines import events
from batonpass.machines.coupling import Settled
from batonpass.machines.ledger import index, messages
from batonpass.machines.ledger.actions import ListItems
from batonpass.machines.ledger.disk import file_of
from batonpass.machines.ledger.items import owners, refuses_corrupt
from batonpass.machines.ledger.state import BOOK, Book, ItemRecord, LedgerSettings, Shown
from batonpass.machines.ledger.survey import publish, survey
from batonpass.machines.records import own_key
from batonpass.machines.turn import Turn

DAY_SECONDS = 86_400
ITEMS_LISTED = 100
ITEMS_AT_A_STOP = 10
FIELD_CHARS = 400

# The outcome of an effect is none of these: its reply may go to a subagent, or follow a stop.
_HEARD_BY_THE_AGENT = (
    events.SessionStart,
    events.UserMessage,
    events.HostMessage,
    events.BatonPrompt,
    events.AgentMessage,
    events.Call,
    events.Result,
    events.Usage,
    events.Action,
    events.BadAction,
)


def book_key(turn: Turn, event: object) -> str | None:
    idle = isinstance(event, Settled) and not (index.book_of(turn.records).total or file_of(turn.records).error)
    return None if idle else BOOK


# Guards


def unreadable(_: Book, __: object, turn: Turn) -> Text | None:
    error = survey(turn).file.error
    return messages.CORRUPT.of(error=error) if error else None


def own_tasks_open(_: Book, __: events.Stop, turn: Turn) -> Text | None:
    ledger = survey(turn)
    if ledger.file.error and refuses_corrupt(turn):
        return None  # They could not be closed.
    tasks = ledger.listed(*map(index.by_owner, owners(turn)))
    return messages.EARLY_STOP.of(items=_lines(tasks, ITEMS_AT_A_STOP, turn)) if tasks else None


def readout_due(book: Book, _: Settled, turn: Turn) -> bool:
    if not isinstance(turn.envelope.event, _HEARD_BY_THE_AGENT):
        return False
    shown = turn.records.get(_shown_key(turn), Shown)
    if shown is None or abs(turn.now - shown.at) >= turn.settings(LedgerSettings).readout_minutes * 60:
        return True
    return shown.content != _content(book, turn) and shown.text != _readout(book, turn).en


def file_is_behind(book: Book, _: events.SessionStart, turn: Turn) -> bool:
    return book.total > 0 and file_of(turn.records).revision < book.revision


# Steps


def give_readout(book: Book, _: object, turn: Turn) -> None:
    text = _readout(book, turn)
    turn.tell_agent(text)
    turn.records.put(_shown_key(turn), Shown(turn.now, text.en, _content(book, turn)))


def forget_readout(_: Book, __: object, turn: Turn) -> None:
    if turn.records.get(_shown_key(turn), Shown):
        turn.records.delete(_shown_key(turn))


def write_file(_: Book, __: events.SessionStart, turn: Turn) -> None:
    publish(file_of(turn.records), turn)


def list_items(book: Book, action: ListItems, turn: Turn) -> None:
    entries = [entry for entry in _open_entries(turn) if action.kind in (None, entry.item.kind)]
    turn.result |= _summary(book, turn) | {"entries": [_as_data(entry.item) for entry in entries]}
    turn.tell_agent(_readout(book, turn) if turn.result["readout"] else messages.NOTHING_OPEN)
    if entries:
        turn.tell_agent(_lines(entries, ITEMS_LISTED, turn))


def add_to_status(turn: Turn, report: dict[str, Any]) -> None:
    """A person's report has the items too. An agent asks for them with `longhorizon_status`."""
    report["ledger"] = _summary(index.book_of(turn.records), turn)
    if not turn.session.id:
        report["ledger"]["entries"] = [_as_data(entry.item) for entry in _open_entries(turn)]


def _open_entries(turn: Turn) -> list[ItemRecord]:
    return [] if file_of(turn.records).error else index.open_entries(turn.records)


def _summary(book: Book, turn: Turn) -> dict[str, Any]:
    """The counts of an unreadable ledger are unknown, not 0."""
    error = file_of(turn.records).error
    counts = dict.fromkeys(_counts(book)) if error else _counts(book)
    return {**counts, "readout": _readout(book, turn)[turn.language] if error or book.total else "", "error": error}


def _counts(book: Book) -> dict[str, int]:
    return {"total": book.total, "task": book.task, "waiting": book.waiting, "issue": book.issue}


def _readout(book: Book, turn: Turn) -> Text:
    if error := file_of(turn.records).error:
        return messages.READOUT_UNREADABLE.of(error=error)
    days = max(0, turn.now - book.oldest_ms / 1000) / DAY_SECONDS
    return messages.READOUT.of(**_counts(book), days=f"{days:.1f}")


def _content(book: Book, turn: Turn) -> tuple[int, ...]:
    """What a readout says, apart from the passing of time."""
    return () if file_of(turn.records).error else (book.task, book.waiting, book.issue, book.oldest_ms)


def _shown_key(turn: Turn) -> str:
    return own_key(turn.session.id, "readout")


def _lines(entries: list[ItemRecord], most: int, turn: Turn) -> Text:
    more = (
        messages.MORE.of(count=len(entries) - most, path=turn.settings(LedgerSettings).path)
        if len(entries) > most
        else ""
    )
    return joined([*(_line(entry.item) for entry in entries[:most]), more])


def _line(item: Item) -> Text:
    head = messages.ITEM.of(id=_short(item.id), kind=item.kind, title=_short(item.title), next=_short(item.next))
    blocked = messages.BLOCKED_BY.of(what=_short(item.blocked_by)) if item.blocked_by else ""
    refs = messages.REFS.of(refs=listed(map(_short, item.refs))) if item.refs else ""
    return joined([head, blocked, refs], " ")


def _short(text: str) -> str:
    return clip(" ".join(text.split()), FIELD_CHARS)


def _as_data(item: Item) -> dict[str, Any]:
    return {
        "id": item.id,
        "title": item.title,
        "kind": item.kind,
        "openedAt": item.opened_at_ms,
        "updatedAt": item.updated_at_ms,
        "next": item.next,
        "refs": list(item.refs),
        "blockedBy": item.blocked_by,
    }
