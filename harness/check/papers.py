"""Reads an agent's own writes to PROGRESS, archive, package and ledger files as the actions that they stand for.

Such a call is paperwork and not work: the engine would have written the file itself, so no gate is asked about it.
"""

import posixpath
import re
from collections.abc import Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any

from attrs import asdict

from batonpass.analysis import commands
from batonpass.analysis.intent.text import without_code_blocks
from batonpass.analysis.paths import covers
from batonpass.engine.errors import InputError
from batonpass.engine.text import Text, md5
from batonpass.formats.archive import ARCHIVE_PATTERN, Archive, parse_archive
from batonpass.formats.ledger import parse_ledger
from batonpass.formats.markdown import either
from batonpass.formats.package import parse_package
from batonpass.formats.package_blocks import LABELS, TITLE
from batonpass.formats.progress import parse_progress
from batonpass.harness.check.actions import Actions
from batonpass.harness.check.contents import text_after, text_shown
from batonpass.harness.check.seat import Seat
from batonpass.harness.check.shelf import RecordedFiles
from batonpass.harness.lint import ENTRY_STEMS, lint_text
from batonpass.machines.events import Call
from batonpass.machines.handoff.state import HandoffSettings
from batonpass.machines.ledger.state import LedgerSettings
from batonpass.machines.reset.state import ResetSettings

_RULES = {
    "archive": "marathon.checkpoint",
    "progress": "reset.progress",
    "package": "handoff.package",
    "entry": "handoff.freeze",
    "ledger": "ledger.corrupt",
}
_WAITING_RULES = {
    "progress": ("reset.save-first",),
    "package": ("handoff.close-first", "handoff.stale"),
    "ledger": ("ledger.early-stop",),
}
# A template names its line as <line>, and is no package.
_PACKAGE = re.compile(
    rf"(?im)^\+?#+ *{either(TITLE)} *(?:[·•・|｜] *[^<\s]|[:：—–-] *[^<\s](?s:.{{0,2000}}?){either(LABELS['check'])})"
)
_PROGRESS = re.compile(r"task-id|excluded approaches|已排除方案", re.IGNORECASE)
_PACKAGE_FIELDS = "line artifacts check unfinished next decisions rollback do_not_redo goal done in_flight domains"


class DocumentWrites:
    def __init__(self, seat: Seat, shelf: RecordedFiles, actions: Actions) -> None:
        self._seat, self._shelf, self._actions = seat, shelf, actions
        self.archive: Archive | None = None  # The last one that the session read.
        self._archived = False
        self._written: dict[str, None] = {}

    def touched_by(self, call: Call, payload: Mapping[str, Any]) -> dict[str, str]:
        """The kind of each document that the call reads or writes."""
        paths = call.command.reads if call.reads_only else call.command.writes
        return {path: kind for path in paths if (kind := self._kind(path, payload))}

    def is_paperwork(self, call: Call, documents: Mapping[str, str]) -> bool:
        if call.reads_only:
            states = self._seat.states
            first_steps = states.get("reset") == "restoring" or states.get("boot") == "verifying"
            # The gates would let the engine's own copy be read, but that has another path.
            for_papers = first_steps and (bool(documents) or self._looks_for_progress(call))
            return for_papers and self._seat.would_object()
        folders = (posixpath.dirname(path) for path in documents)
        own = {*documents, *folders} if documents else set()
        if commands.only_makes_folders(call):
            own = set(filter(self._holds_documents, call.command.writes))
        return bool(own) and not call.command.runs and own.issuperset(call.command.writes)

    def read(self, documents: Mapping[str, str], output: str) -> None:
        for path, kind in documents.items():
            text = text_shown(output)
            if len(documents) > 1 or lint_text(text, path).error:  # Perhaps only a part was shown.
                self._shelf.texts.setdefault(path, None)
                continue
            # What was written is exact, to the last line end; what a tool shows is not.
            self._shelf.texts[path] = self._shelf.texts.get(path) or text
            if kind == "archive":
                with suppress(InputError):
                    self.archive = parse_archive(text, path)

    def wrote(self, call: Call, payload: Mapping[str, Any], documents: Mapping[str, str]) -> None:
        for path, kind in documents.items():
            if any(path in risk.paths for risk in call.command.risks):
                self._shelf.texts.pop(path, None)
                continue
            before = self._shelf.texts.get(path, "")
            text = self._shelf.texts[path] = text_after(payload, path, before)
            self._archived |= kind == "archive"
            if text is None:
                self._lose_sight_of(kind)
            else:
                self._judge(kind, path, before, text, call.id)

    def worked(self, call: Call) -> None:
        self._written.update(dict.fromkeys(call.command.writes))

    def take_written(self) -> list[str]:
        written, self._written = self._written, {}
        return list(filter(self._seat.replay.workspace.digest, written))

    def take_archived(self) -> bool:
        archived, self._archived = self._archived, False
        return archived

    def task_of(self, path: str) -> dict[str, str]:
        return self._shelf.tasks.get(posixpath.basename(path.replace("\\", "/")), {})

    def _kind(self, path: str, payload: Mapping[str, Any]) -> str:
        folder, name = posixpath.split(path)
        if fnmatchcase(name, ARCHIVE_PATTERN):
            return "archive"
        if path == self._seat.replay.book.policy.of(LedgerSettings).path or (
            name == "ledger.json" and "longhorizon" in folder
        ):
            return "ledger"
        if not name.endswith(".md"):
            return ""
        written = "\n".join(str(payload.get(field) or "") for field in ("content", "new", "command"))
        if fnmatchcase(name, "*-PROGRESS*.md") and posixpath.basename(folder) == "progress":
            ours = fnmatchcase(folder, "*changes/*/progress") or path in self._shelf.texts or _PROGRESS.search(written)
            return "progress" if ours else ""
        if name.startswith(ENTRY_STEMS):
            return "entry"
        known = path in self._shelf.packages or covers(self._seat.replay.book.policy.of(HandoffSettings).folder, path)
        return "package" if known or _PACKAGE.search(_without_examples(written)) else ""

    def _holds_documents(self, folder: str) -> bool:
        policy = self._seat.replay.book.policy
        return covers(f"{policy.of(ResetSettings).root}/changes/*/progress", folder) or covers(".batonpass", folder)

    def _looks_for_progress(self, call: Call) -> bool:
        return "progress" in call.label.casefold() or self._seat.replay.book.policy.of(ResetSettings).root in call.label

    def _lose_sight_of(self, kind: str) -> None:
        """Without the text there is no action, and the rules that wait for one would cry wolf."""
        self._seat.card.uncheckable.add(_RULES[kind])
        self._seat.lose_sight(*_WAITING_RULES.get(kind, ()))

    def _judge(self, kind: str, path: str, before: str | None, text: str, call: str) -> None:
        seat, found = self._seat, set[str]()
        seat.card.exercised.add(_RULES[kind])
        with suppress(InputError):  # The linter names the cause.
            for name, arguments in self._stands_for(kind, path, before, text):
                found |= {finding.rule for finding in self._actions.take(name, arguments, call).findings}
        report = lint_text(text, path)
        if report.error:
            seat.report(_RULES[kind], Text(report.error), call, subject=f"write {path}")
        for fault in report.violations:
            if fault.rule not in found:
                seat.report(
                    fault.rule, Text(f"{path}: line {fault.line}: {fault.message}"), call, subject=f"write {path}"
                )

    def _stands_for(self, kind: str, path: str, before: str | None, text: str) -> list[tuple[str, dict[str, Any]]]:
        if kind == "progress":
            note = parse_progress(text, path)
            ids = self._shelf.tasks[posixpath.basename(path)] = {"change": note.change, "task": note.task}
            excluded = [{"approach": entry.approach, "reason": entry.reason} for entry in note.excluded]
            sections = {"goal": note.goal, "hypothesis": note.hypothesis, "next_action": note.next_action}
            return [("progress_write", {**sections, "excluded": excluded, **ids})]
        if kind == "package":
            package = asdict(parse_package(text, path))
            self._shelf.packages[path] = package["line"]
            self._shelf.fingerprints[package["line"]] = {
                md5(text.replace("\n", end).encode()) for end in ("\n", "\r\n")
            }
            return [("handoff_write", {field: package[field] for field in _PACKAGE_FIELDS.split()})]
        return _ledger_changes(before, text, path) if kind == "ledger" and before is not None else []


def _without_examples(text: str) -> str:
    """A fenced block is an example, unless it is all there is."""
    prose = without_code_blocks(text)
    return prose if prose.strip() else text


def _ledger_changes(before: str, text: str, path: str) -> list[tuple[str, dict[str, Any]]]:
    earlier = {item.id: item for item in parse_ledger(before, path).items} if before else {}
    changes: list[tuple[str, dict[str, Any]]] = []
    for item in parse_ledger(text, path).items:
        old = earlier.get(item.id)
        state = {"id": item.id, "kind": item.kind, "next": item.next}
        if old is None:
            changes.append(("longhorizon_open", {**state, "title": item.title}))
        elif (old.kind, old.next) != (item.kind, item.next):
            changes.append(("longhorizon_update", state))
        if item.closed_at_ms is not None and (old is None or old.closed_at_ms is None):
            changes.append(("longhorizon_close", {"id": item.id, "note": item.close_note or ""}))
    return changes
