"""The guards and steps of one item."""

from itertools import count
from typing import Any

from batonpass.engine.text import Text, clip, digest
from batonpass.engine.values import evolve
from batonpass.formats.ledger import Item
from batonpass.machines.coupling import Answered, Unanswered
from batonpass.machines.facts import as_filed
from batonpass.machines.ledger import index, messages
from batonpass.machines.ledger.actions import CloseItem, OpenItem, UpdateItem
from batonpass.machines.ledger.disk import file_of
from batonpass.machines.ledger.merge import VERSIONS_KEPT
from batonpass.machines.ledger.state import ItemRecord, ItemState, Kind, LedgerSettings, Version, item_key
from batonpass.machines.ledger.survey import publish, survey
from batonpass.machines.turn import Turn

SUBJECT_CHARS = 400
ANSWERED = Text("The user has answered.", "用户已答复。")
OVERTAKEN = Text("The work was finished without it.", "工作已完成，不再需要答复。")


def key_of_item(turn: Turn, event: object) -> str | None:
    if isinstance(event, UpdateItem | CloseItem):
        return item_key(event.id)
    if isinstance(event, Answered):
        return next((item_key(entry.item.id) for entry in _kept_as(event.subject, turn)), None)
    return item_key(_new_id(turn)) if isinstance(event, OpenItem | Unanswered) else None


def owners(turn: Turn) -> tuple[str, ...]:
    """The session's task stands for the session: it outlasts a clear, and ends when the work is set aside."""
    line = turn.session.line
    return (f"task {turn.task}", f"line {line}") if line else (f"task {turn.task}",)


def refuses_corrupt(turn: Turn) -> bool:
    return turn.enforces("ledger.corrupt") and not turn.observing


# Guards. They ask the survey, since the entry that they are given may have been edited in the file.


def blank_title(_: ItemRecord, action: OpenItem, __: Turn) -> bool:
    return not action.title.strip()


def blank_next(_: ItemRecord, action: OpenItem | UpdateItem, __: Turn) -> bool:
    return action.next is not None and not action.next.strip()


def blank_note(_: ItemRecord, action: CloseItem, __: Turn) -> bool:
    return not action.note.strip()


def unknown_id(_: ItemRecord, action: UpdateItem | CloseItem, turn: Turn) -> Text | None:
    ledger = survey(turn)
    if ledger.entry(action.id).versions:
        return None
    # An unreadable file may well have it, and then that is the thing to say.
    return None if ledger.file.error and refuses_corrupt(turn) else messages.UNKNOWN_ID.of(id=clip(action.id, 60))


def already_closed(_: ItemRecord, action: UpdateItem | CloseItem, turn: Turn) -> Text | None:
    entry = survey(turn).entry(action.id)
    return messages.ALREADY_CLOSED.of(id=entry.item.id) if entry.state is ItemState.CLOSED else None


def title_is_open(_: ItemRecord, action: OpenItem, turn: Turn) -> Text | None:
    twins = survey(turn).listed(index.by_title(as_filed(action.title, turn.settings(LedgerSettings).path, turn)))
    return messages.DUPLICATE.of(title=clip(twins[0].item.title, 200), id=twins[0].item.id) if twins else None


def not_yet_kept(_: ItemRecord, unanswered: Unanswered, turn: Turn) -> bool:
    return not _kept_as(unanswered.subject, turn)


def _kept_as(subject: str, turn: Turn) -> list[ItemRecord]:
    title = as_filed(_title_of(subject), turn.settings(LedgerSettings).path, turn)
    return list(survey(turn).listed(index.by_title(title.en), index.by_title(title.zh)))


# Steps


def open_item(_: ItemRecord, action: OpenItem, turn: Turn) -> ItemRecord:
    return _acknowledged(_opened(action, turn), messages.OPENED, turn)


def keep_question(_: ItemRecord, unanswered: Unanswered, turn: Turn) -> ItemRecord:
    texts = (
        _title_of(unanswered.subject),
        messages.UNANSWERED_NEXT.of(question=unanswered.question),
        messages.THE_USER,
    )
    title, step, user = (text[turn.language] for text in texts)
    return _opened(OpenItem(title, Kind.WAITING, step, blockedBy=user), turn)


def update_item(entry: ItemRecord, action: UpdateItem, turn: Turn) -> ItemRecord:
    changes: dict[str, Any] = {}
    if action.next is not None:
        changes["next"] = action.next.strip()
    if action.kind is not None:
        changes["kind"] = action.kind.value
    if action.refs is not None:
        changes["refs"] = action.refs
    if action.blockedBy is not None:
        changes["blocked_by"] = action.blockedBy.strip() or None
    return _acknowledged(_changed(entry, turn, **changes), messages.UPDATED, turn)


def close_item(entry: ItemRecord, action: CloseItem, turn: Turn) -> ItemRecord:
    turn.made_progress()
    closed = _changed(entry, turn, closed_at_ms=_now_ms(turn), close_note=action.note.strip())
    return _acknowledged(closed, messages.CLOSED, turn)


def close_question(entry: ItemRecord, answered: Answered, turn: Turn) -> ItemRecord:
    note = OVERTAKEN if answered.overtaken else ANSWERED
    return _changed(entry, turn, closed_at_ms=_now_ms(turn), close_note=note[turn.language])


def _opened(action: OpenItem, turn: Turn) -> ItemRecord:
    now, blocked_by = _now_ms(turn), action.blockedBy.strip() or None
    item = Item(
        _new_id(turn), action.title.strip(), action.kind.value, now, now, action.next.strip(), action.refs, blocked_by
    )
    entry = ItemRecord(ItemState.OPEN, position=index.book_of(turn.records).last_position + 1, owners=owners(turn))
    return _written(entry, item, turn)


def _changed(entry: ItemRecord, turn: Turn, **changes: Any) -> ItemRecord:
    # Each version has a time of its own, whatever the clock does: the merge tells them apart by it.
    at = max(_now_ms(turn), entry.item.updated_at_ms + 1)
    return _written(entry, evolve(entry.item, updated_at_ms=at, **changes), turn)


def _written(entry: ItemRecord, item: Item, turn: Turn) -> ItemRecord:
    version = Version(
        as_filed(item, turn.settings(LedgerSettings).path, turn), index.book_of(turn.records).revision + 1
    )
    entry = evolve(entry, versions=(*entry.versions, version)[-VERSIONS_KEPT:])
    index.reindex(turn.records, [(index.entry_of(turn.records, item.id), entry)])
    turn.durable = True
    publish(file_of(turn.records), turn)
    return entry


def _acknowledged(entry: ItemRecord, text: Text, turn: Turn) -> ItemRecord:
    turn.result["id"] = entry.item.id
    turn.tell_agent(text.of(id=entry.item.id, title=clip(entry.item.title, 200)))
    return entry


def _new_id(turn: Turn) -> str:
    ids = (f"lh-{digest(turn.session.id, str(turn.session.step), repr(turn.now), str(n))[:8]}" for n in count())
    return next(item_id for item_id in ids if not index.entry_of(turn.records, item_id).versions)


def _title_of(subject: str) -> Text:
    return messages.UNANSWERED_TITLE.of(subject=clip(" ".join(subject.split()), SUBJECT_CHARS))


def _now_ms(turn: Turn) -> int:
    return round(turn.now * 1000)
