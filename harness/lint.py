"""Checks a PROGRESS file, package, entry file, archive or ledger by itself, without a workspace or a store."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from attrs import frozen

from batonpass.analysis.intent import fold
from batonpass.analysis.paths import Place
from batonpass.engine.decoding import MAX_DOCUMENT_BYTES, decode_text
from batonpass.engine.errors import InputError
from batonpass.engine.workspace import NOMINAL_ROOT
from batonpass.formats import archive, ledger, package, progress
from batonpass.formats.faults import package_faults_by_field, progress_faults_by_field
from batonpass.formats.jsonfile import JsonFile
from batonpass.formats.package_blocks import LABELS, OPTIONAL_FIELDS, find_blocks, title_of
from batonpass.machines.marathon.state import MarathonSettings

ENTRY_STEMS = ("接续入口", "handoff-entry")
_MAX_BATCHES = MarathonSettings().max_batches
_ARRAYS = ("scope", "constraints", "acceptance", "completed_batches", "remaining_batches", "artifacts")
# Whether a command changes things does not depend on where it runs.
_ANYWHERE = Place(NOMINAL_ROOT)


@frozen
class LintFault:
    line: int
    rule: str
    message: str


@frozen
class Linted:
    path: str
    kind: str | None = None
    violations: tuple[LintFault, ...] = ()
    error: str | None = None  # Why it could not be read, starting with the path.


def lint_file(path: Path) -> Linted:
    name = str(path)
    try:
        with path.open("rb") as file:
            text = decode_text(file.read(MAX_DOCUMENT_BYTES + 1), name)
    except OSError as error:
        return Linted(name, error=f"{name}: {error.strerror}")
    except InputError as error:
        return Linted(name, error=str(error))
    return lint_text(text, name)


def lint_text(text: str, name: str) -> Linted:
    kind = None
    try:
        kind = _detect(text, name)
        return Linted(name, kind, tuple(sorted(_CHECKS[kind](text, name), key=lambda violation: violation.line)))
    except InputError as error:
        return Linted(name, kind, error=str(error))


def _detect(text: str, name: str) -> str:
    """By content where that tells; a file too damaged for that is known by its name."""
    file_name = Path(name).name.casefold()
    if not text.strip():
        raise InputError(f"{name}: the file is empty")
    if text.lstrip().startswith("{") or file_name.endswith(".json"):
        if re.search(r'"(?:task_goal|completed_batches)"\s*:', text) and not re.search(r'"openedAt"\s*:', text):
            return "archive"
        if file_name.startswith(".marathon-"):
            return "archive"
        if re.search(r'"items"\s*:', text) or "ledger" in file_name:
            return "ledger"
        JsonFile(text, name)  # If it is not even JSON, say so.
    elif find_blocks(text, name):
        return "package"
    elif re.search(r"^\W{0,8}(?:本口径截至|current as of)", text, re.IGNORECASE | re.MULTILINE):
        return "entry"
    elif re.search(r"已排除|excluded|task-id", text, re.IGNORECASE) or "progress" in file_name:
        return "progress"
    elif file_name.startswith(ENTRY_STEMS):
        return "entry"
    elif re.search(r"校验命令|check command", text, re.IGNORECASE):
        return "package"
    raise InputError(f"{name}: not a PROGRESS file, handoff package, entry file, marathon archive or ledger")


def _check_progress(text: str, name: str) -> Iterator[LintFault]:
    content, lines = progress.locate_progress(text, name)
    for field, key in progress.FRONT_MATTER.items():
        if field not in lines or getattr(content, field) == "":
            yield LintFault(lines.get(field, 1), "reset.progress", f"The front matter lacks {key}.")
    if "contract" not in lines:
        message = f'The section "{progress.SECTIONS["contract"].en}" is missing.'
        yield LintFault(max(lines.values()), "reset.progress", message)
    for field, fault in progress_faults_by_field(content):
        yield LintFault(lines[field], "reset.progress", fault.en)


def _check_package(text: str, name: str) -> Iterator[LintFault]:
    """The last block of each line; the earlier ones are history."""
    for content, lines in package.locate_packages(text, name):
        for field in LABELS:
            if field not in (*lines, *OPTIONAL_FIELDS, "expect"):
                yield LintFault(lines["heading"], "handoff.package", f"The field {title_of(field)} is missing.")
        if not content.time:
            yield LintFault(lines["heading"], "handoff.package", "The heading has no time.")
        if not content.goal.strip():
            yield LintFault(lines["goal"], "handoff.goal", "The original goal is empty.")
        for field, fault in package_faults_by_field(content, _ANYWHERE):
            yield LintFault(lines[field], "handoff.package", fault.en)


def _check_entry(text: str, name: str) -> Iterator[LintFault]:
    package.parse_entry(text, name)
    if not re.search(r"本线下一项|next on this line", text, re.IGNORECASE):
        yield LintFault(1, "handoff.freeze", 'The line "Next on this line" (本线下一项) is missing.')


def _check_archive(text: str, name: str) -> Iterator[LintFault]:
    content, file = archive.parse_archive(text, name), JsonFile(text, name)
    contract = content.contract
    for key in archive.SCHEMA_KEYS:
        if key not in file.root:
            yield LintFault(file.line(), "marathon.checkpoint", f"The key {key} is missing.")
        elif key in _ARRAYS and not isinstance(file.root[key], list):
            yield LintFault(file.line(key), "marathon.checkpoint", f"{key} must be an array.")
    for key in ("scope", "acceptance", "stop_condition"):
        if key in file.root and not getattr(contract, key):
            yield LintFault(file.line(key), "marathon.card", f"{key} is empty.")
    if len(contract.batches) > _MAX_BATCHES:
        message = f"There are {len(contract.batches)} batches, and the limit is {_MAX_BATCHES}: split the task."
        yield LintFault(file.line("remaining_batches"), "marathon.card", message)
    # The schema gives the finished and the current batches no deliverable.
    for number, batch in enumerate(contract.batches, 1):
        if number > content.finished + 1 and not batch.deliverable.strip():
            yield LintFault(file.line("remaining_batches"), "marathon.card", f"B{number} has no deliverable.")


def _check_ledger(text: str, name: str) -> Iterator[LintFault]:
    items, file = ledger.parse_ledger(text, name).items, JsonFile(text, name)
    open_titles: dict[str, int] = {}
    for index, item in enumerate(items):
        required = {"title": item.title, "next": item.next}
        if item.closed_at_ms is not None:
            required["closeNote"] = item.close_note or ""
        elif (first := open_titles.setdefault(fold(item.title), index)) != index:
            message = f"This title is already open on line {file.line('items', first, 'title')}."
            yield LintFault(file.line("items", index, "title"), "ledger.duplicate", message)
        for key, value in required.items():
            if not value.strip():
                yield LintFault(file.line("items", index, key), "ledger.item", f"items[{index}].{key} is blank.")
        if not re.fullmatch(r"lh-[0-9a-f]{8}", item.id):
            message = f"items[{index}].id must be lh- and 8 hex digits."
            yield LintFault(file.line("items", index, "id"), "ledger.item", message)


_CHECKS: dict[str, Callable[[str, str], Iterator[LintFault]]] = {
    "progress": _check_progress,
    "package": _check_package,
    "entry": _check_entry,
    "archive": _check_archive,
    "ledger": _check_ledger,
}
