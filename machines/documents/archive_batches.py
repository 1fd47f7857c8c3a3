"""Reads the three keys of an archive that list its batches, which people also write and edit by hand."""

import re
import unicodedata
from typing import Any

from batonpass.machines.documents.contract import Batch
from batonpass.machines.documents.jsonfile import JsonFile, Step

_KEYS = ("id", "status", "summary", "deliverable", "check")
_BATCH_ID = re.compile(r"\s*(?:B|batch|批次)?\s?(\d{1,4})(?![\d.])[\s:✓✔]*(.*)", re.IGNORECASE | re.DOTALL)

Entries = dict[int, dict[str, Any]]  # What the file says about each batch, by its number.


def read_entries(file: JsonFile, known_finished: int = 0) -> tuple[Entries, Entries]:
    """The finished batches and those that are left, in order. Those known to be finished are, whatever it says."""
    finished, current, remaining = (
        _entries(file, key) for key in ("completed_batches", "current_batch", "remaining_batches")
    )
    finished = {number: {} for number in range(1, known_finished + 1)} | finished
    left = {n: remaining.get(n, {}) | current.get(n, {}) for n in current | remaining if n not in finished}
    if not finished and not left:
        raise file.error("is empty, and no batch is completed or current", "remaining_batches")
    for number in range(1, min(left, default=max(finished, default=0))):
        if number not in finished:
            raise file.error(f"lacks B{number}, which is not among the batches to do either", "completed_batches")
    return dict(sorted(finished.items())), left


def _entries(file: JsonFile, key: str) -> Entries:
    entries: Entries = {}
    for index, value in enumerate(file.array(key)):
        path: tuple[Step, ...] = (key, index) if isinstance(file.root[key], list) else (key,)
        entry = {k: v for k, v in (value if isinstance(value, dict) else {"id": value}).items() if v is not None}
        if key == "current_batch" and not entry.get("id") and not entry.get("summary"):
            continue  # The schema's way to say that there is none.
        match = _BATCH_ID.fullmatch(unicodedata.normalize("NFKC", str(entry.get("id"))))
        if not match or re.match(r"[,、/~-]?\s*B\d", match[2]):
            raise file.error('needs one id such as "B1"', *path)
        if int(match[1]) in entries:
            raise file.error(f"repeats B{match[1]}", *path)
        for field in _KEYS[1:]:
            if not isinstance(entry.get(field, ""), str):
                raise file.error("must be a string", *path, field)
        entries[int(match[1])] = ({"summary": match[2]} if match[2] else {}) | entry
    return entries


def to_batches(entries: Entries, stored: tuple[Batch, ...]) -> tuple[Batch, ...]:
    """What the entries leave out (a check, a finished batch's summary) comes from the batches as last written."""
    by_number = dict(enumerate(stored, 1))
    by_summary = {batch.summary: batch for batch in stored}
    summaries = {entry.get("summary") for entry in entries.values()}
    batches = []
    for number, entry in entries.items():
        known = by_number.get(number, Batch("", ""))
        if (summary := entry.get("summary", known.summary)) != known.summary:
            # It was moved here, or reworded, or is new in the place of one that moved.
            known = by_summary.get(summary) or (Batch("", "") if known.summary in summaries else known)
        batches.append(Batch(summary, entry.get("deliverable", known.deliverable), entry.get("check", known.check)))
    return tuple(batches)


def notes_on(entries: Entries) -> dict[str, Any]:
    """The keys that others added to batches, by the batch's id."""
    notes = ({key: value for key, value in entry.items() if key not in _KEYS} for entry in entries.values())
    return {f"B{number}": note for number, note in enumerate(notes, 1) if note}
