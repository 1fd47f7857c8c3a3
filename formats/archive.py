"""The marathon's archive, `.marathon-<goal>.json`.

The schema's own keys always rule, so a person can edit them. What they have no room for is kept under `batonpass`,
and is joined to them again by text when the file is read."""

import json
import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from attrs import Factory, fields_dict
from cattrs import BaseValidationError, transform_error
from cattrs.preconf.json import make_converter

from batonpass.analysis.secrets import mask_secrets
from batonpass.engine.patterns import regex
from batonpass.engine.values import frozen
from batonpass.formats.contract import Acceptance, Batch, Constraint, Contract, Limits
from batonpass.formats.jsonfile import JsonFile, Step, pack, unpack
from batonpass.formats.markers import PRIORITIES, RESUME_PHRASE, read_priority
from batonpass.formats.quoting import file_name_part
from batonpass.formats.times import to_the_minute

_KEYS = ("id", "status", "summary", "deliverable", "check")
_BATCH_ID = regex(r"\s*(?:B|batch|批次)?\s?(\d{1,4})(?![\d.])[\s:✓✔]*(.*)", re.IGNORECASE | re.DOTALL)

Entries = dict[int, dict[str, Any]]  # What the file says about each batch, by its number.


def read_entries(file: JsonFile, known_finished: int = 0) -> tuple[Entries, Entries]:
    """The finished batches and those that are left, in order. A batch known to be finished stays finished."""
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


ARCHIVE_PATTERN = ".marathon-*.json"
SCHEMA_KEYS = (
    "task_goal",
    "checkpoint_time",
    "scope",
    "constraints",
    "acceptance",
    "priority",
    "stop_condition",
    "completed_batches",
    "current_batch",
    "remaining_batches",
    "artifacts",
    "resume_command",
)

_OWN_KEY = "batonpass"

T = TypeVar("T", Constraint, Acceptance)


@frozen
class Archive:
    contract: Contract
    finished: int  # How many batches; they finish in order.
    artifacts: tuple[str, ...] = ()
    line: str = ""
    request: str = ""  # The user's words.
    evidence: tuple[str, ...] = ()
    status: str = "in_progress"
    time: str = ""  # YYYY-MM-DD HH:MM
    extra: str = ""  # Unknown keys, as JSON text.


@frozen
class _Supplement:
    """What is stored under the key `batonpass`."""

    line: str = ""
    request: str = ""
    status: str = "in_progress"
    constraints: tuple[Constraint, ...] = ()
    acceptance: tuple[Acceptance, ...] = ()
    batches: tuple[Batch, ...] = ()
    high_risk: tuple[str, ...] = ()
    limits: Limits = Factory(Limits)
    scope_given: bool = False
    constraints_given: bool = False
    evidence: tuple[str, ...] = ()


def _exactly(value: object, kind: type) -> object:
    if type(value) is not kind:
        raise TypeError
    return value


def _tuple_of_text(value: object, _: object) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise TypeError
    return tuple(value)


# A person may have edited the file, so nothing is coerced: a string is not a list of its letters.
_converter = make_converter(omit_if_default=True)
for _kind in (str, int, bool):
    _converter.register_structure_hook(_kind, _exactly)
_converter.register_structure_hook_func(lambda kind: kind == tuple[str, ...], _tuple_of_text)


def archive_name(goal: str, suffix: int = 0) -> str:
    """A `suffix` tells apart goals that start alike."""
    stem = file_name_part(mask_secrets(goal).strip()[:6]) or "task"
    return f".marathon-{stem}-{suffix}.json" if suffix else f".marathon-{stem}.json"


def render_archive(archive: Archive, language: str) -> str:
    contract, unknown = archive.contract, unpack(archive.extra)
    left = [
        {"id": f"B{number}", "summary": batch.summary, "deliverable": batch.deliverable}
        for number, batch in enumerate(contract.batches[archive.finished :], archive.finished + 1)
    ]
    supplement = _Supplement(
        line=archive.line,
        request=archive.request,
        status=archive.status,
        constraints=contract.constraints,
        acceptance=contract.acceptance,
        batches=contract.batches,
        high_risk=contract.high_risk,
        limits=contract.limits,
        scope_given=contract.scope_given,
        constraints_given=contract.constraints_given,
        evidence=archive.evidence,
    )
    own = _converter.unstructure(supplement) | unknown.pop(_OWN_KEY, {})
    members = {
        "task_goal": contract.goal,
        "checkpoint_time": archive.time,
        "scope": contract.scope,
        "constraints": [constraint.text for constraint in contract.constraints],
        "acceptance": [item.text for item in contract.acceptance],
        "priority": PRIORITIES[contract.priority][language],
        "stop_condition": contract.stop_condition,
        "completed_batches": [f"B{number}" for number in range(1, archive.finished + 1)],
        "current_batch": {"id": left[0]["id"], "status": archive.status, "summary": left[0]["summary"]}
        if left
        else None,
        "remaining_batches": left[1:],
        "artifacts": archive.artifacts,
        "resume_command": RESUME_PHRASE[language],
    }
    return json.dumps({**members, **unknown, _OWN_KEY: own}, ensure_ascii=False, indent=2) + "\n"


def parse_archive(text: str, name: str, known_finished: int = 0) -> Archive:
    file = JsonFile(text, name)
    root, own = file.root, _supplement(file)
    goal, priority = _text(file, "task_goal"), read_priority(_text(file, "priority") or "robust")
    if not goal.strip():
        raise file.error("is missing or empty", "task_goal")
    if priority is None:
        raise file.error("must be 速度, 稳健, speed or robust", "priority")
    finished, left = read_entries(file, known_finished)
    contract = Contract(
        goal=goal,
        scope=_texts(file, "scope"),
        constraints=_rejoin(_texts(file, "constraints"), own.constraints, Constraint),
        acceptance=_rejoin(_texts(file, "acceptance"), own.acceptance, Acceptance),
        priority=priority,
        stop_condition=_text(file, "stop_condition"),
        batches=to_batches(finished | left, own.batches),
        high_risk=own.high_risk,
        limits=own.limits,
        scope_given=own.scope_given,
        constraints_given=own.constraints_given,
    )
    return Archive(
        contract=contract,
        finished=len(finished),
        artifacts=_texts(file, "artifacts"),
        line=own.line,
        request=own.request,
        evidence=own.evidence,
        status=next(iter(left.values()), {}).get("status", own.status),
        time=to_the_minute(_text(file, "checkpoint_time")),
        extra=pack(_unknown_keys(root, finished | left)),
    )


def _supplement(file: JsonFile) -> _Supplement:
    members = file.root.get(_OWN_KEY, {})
    if not isinstance(members, dict):
        raise file.error("must be an object", _OWN_KEY)
    try:
        return _converter.structure(members, _Supplement)
    except BaseValidationError as error:
        raise file.error(f"is malformed: {transform_error(error, _OWN_KEY)[0]}", _OWN_KEY) from None


def _text(file: JsonFile, key: str) -> str:
    value = file.root.get(key)
    if not isinstance(value, str | None):
        raise file.error("must be a string", key)
    return value or ""


def _texts(file: JsonFile, key: str) -> tuple[str, ...]:
    values = file.array(key)
    for index, value in enumerate(values):
        if not isinstance(value, str):
            raise file.error("must be a string", key, index)
    return tuple(values)


def _rejoin(texts: Iterable[str], stored: Iterable[T], plain: Callable[[str], T]) -> tuple[T, ...]:
    """An item keeps its paths and commands for as long as its text is unchanged."""
    by_text: defaultdict[str, deque[T]] = defaultdict(deque)
    for item in stored:
        by_text[item.text].append(item)
    return tuple(by_text[text].popleft() if by_text[text] else plain(text) for text in texts)


def _unknown_keys(root: dict[str, Any], entries: Entries) -> dict[str, Any]:
    unknown = {key: value for key, value in root.items() if key not in (*SCHEMA_KEYS, _OWN_KEY)}
    own = {key: value for key, value in root.get(_OWN_KEY, {}).items() if key not in fields_dict(_Supplement)}
    # A finished batch is only an id in the schema, so what others noted on a batch moves under our key.
    own |= notes_on(entries)
    return unknown | {_OWN_KEY: own} if own else unknown
