"""What accumulates over a task, in records of its own: exclusions, the writes that failed, and used declarations."""

from collections.abc import Iterable

from batonpass.analysis.intent import fold, same_idea
from batonpass.engine.records import key
from batonpass.engine.text import clip, digest
from batonpass.engine.values import evolve, frozen
from batonpass.machines.reset.state import Exclusion, Note, Reset, own
from batonpass.machines.reset.trail import Change
from batonpass.machines.turn import Turn

MAX_TRIED_PER_FILE = 32
DECLARATIONS_COMPARED = 20
DECLARATION_CHARS = 600


@frozen
class Tried:
    """A write that led to a failure."""

    change: Change
    episode: int
    failure: str
    times: int = 1
    pardoned: bool = False  # The failure stayed when it was undone.


@frozen
class FileHistory:
    tried: tuple[Tried, ...] = ()


@frozen
class Opened:
    """Finds an open PROGRESS file, and whose it is, by the names in its path."""

    owner: str
    note: Note


def exclude(reset: Reset, exclusions: Iterable[Exclusion], turn: Turn) -> Reset:
    """Give each the next number, unless it is listed already."""
    count = reset.excluded
    for exclusion in exclusions:
        if not number_of(exclusion, turn):
            count += 1
            turn.records.put(own(turn, "excluded", "number", str(count)), exclusion)
            turn.records.put(_name_key(exclusion, turn), count)
    return evolve(reset, excluded=count)


def number_of(exclusion: Exclusion, turn: Turn) -> int:
    return turn.records.get(_name_key(exclusion, turn), int) or 0


def exclusions(reset: Reset, turn: Turn, last: int | None = None) -> dict[int, Exclusion]:
    numbers = range(1, reset.excluded + 1)[-last if last else 0 :]
    found = {number: turn.records.get(own(turn, "excluded", "number", str(number)), Exclusion) for number in numbers}
    return {number: exclusion for number, exclusion in found.items() if exclusion}


def tried_on(path: str, reset: Reset, turn: Turn) -> list[Tried]:
    """Oldest first, without those whose failing call has since succeeded."""
    history = turn.records.get(own(turn, "tried", path), FileHistory) if reset.streaks else None
    episodes = {streak.episode for streak in reset.streaks}
    return [tried for tried in history.tried if tried.episode in episodes] if history else []


def keep_tried(path: str, tried: list[Tried], turn: Turn) -> None:
    turn.records.put(own(turn, "tried", path), FileHistory(tuple(tried[-MAX_TRIED_PER_FILE:])))


def count_in_all(call: str, failure: str, turn: Turn) -> int:
    """How often this very call has failed so since it last succeeded, whatever came in between."""
    record_key = own(turn, "failed", call, failure)
    times = (turn.records.get(record_key, int) or 0) + 1
    turn.records.put(record_key, times)
    return times


def forget_counts(turn: Turn, *call: str) -> None:
    """Of one call, or of all."""
    turn.records.clear(own(turn, "failed", *call, ""))


def was_declared(changed: str, reset: Reset, turn: Turn) -> bool:
    if turn.records.get(own(turn, "declared", "text", digest(fold(changed))), bool):
        return True
    numbers = range(reset.declared)[-DECLARATIONS_COMPARED:]
    earlier = (turn.records.get(own(turn, "declared", "number", str(number)), str) for number in numbers)
    return any(text and same_idea(text, clip(changed, DECLARATION_CHARS)) for text in earlier)


def declare(changed: str, reset: Reset, turn: Turn) -> Reset:
    turn.records.put(own(turn, "declared", "text", digest(fold(changed))), True)
    turn.records.put(own(turn, "declared", "number", str(reset.declared)), clip(changed, DECLARATION_CHARS))
    return evolve(reset, declared=reset.declared + 1)


def open_note(reset: Reset, note: Note, turn: Turn) -> Reset:
    close_note(reset, turn)
    turn.records.put(key("progress", note.change, note.task), Opened(turn.task, note))
    return evolve(reset, note=note)


def close_note(reset: Reset, turn: Turn) -> Reset:
    note = reset.note
    if note and any(found.owner == turn.task for found in opened(note.change, note.task, turn)):
        turn.records.delete(key("progress", note.change, note.task))
    return evolve(reset, note=None, was_restored=False)


def opened(change: str, task: str, turn: Turn) -> list[Opened]:
    """A name that is left out matches any."""
    listed = turn.records.scan(key("progress", change, "") if change else "progress/", Opened)
    return [found for _, found in listed if task in ("", found.note.task)]


def take_in(note: Note, turn: Turn) -> None:
    """Remember a file from elsewhere, so that once closed it stays closed."""
    turn.records.put(key("taken-in", note.path), True)


def was_taken_in(note: Note, turn: Turn) -> bool:
    return bool(turn.records.get(key("taken-in", note.path), bool))


def forget_exclusions(reset: Reset, turn: Turn) -> Reset:
    turn.records.clear(own(turn, "excluded", ""))
    turn.records.clear(own(turn, "declared", ""))
    return evolve(close_note(reset, turn), excluded=0, declared=0, permit=False)


def forget_tried(turn: Turn) -> None:
    turn.records.clear(own(turn, "tried", ""))


def _name_key(exclusion: Exclusion, turn: Turn) -> str:
    entry = exclusion.entry
    return own(turn, "excluded", "name", digest(fold(entry.approach), fold(entry.reason)))
