"""Turns an agent's own writes to PROGRESS, archive, package and ledger files into actions.

Live, the engine would write these files itself, so the gates do not judge such a call.
"""

import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any

from attrs import asdict

from batonpass.analysis import commands
from batonpass.analysis.intent.text import without_code_blocks
from batonpass.analysis.paths import covers
from batonpass.analysis.shell.parser import parse
from batonpass.analysis.shell.syntax import HERE, Simple, Word
from batonpass.engine.errors import InputError
from batonpass.engine.text import Text, md5
from batonpass.formats.archive import ARCHIVE_PATTERN, Archive, parse_archive
from batonpass.formats.ledger import parse_ledger
from batonpass.formats.markdown import either
from batonpass.formats.package import parse_package
from batonpass.formats.package_blocks import LABELS, TITLE
from batonpass.formats.progress import parse_progress
from batonpass.harness.check.actions import Actions
from batonpass.harness.check.host import ReplayHost
from batonpass.harness.check.workspace import RecordedFiles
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
    def __init__(self, host: ReplayHost, files: RecordedFiles, actions: Actions) -> None:
        self._host, self._files, self._actions = host, files, actions
        self.archive: Archive | None = None  # The last one that the session read.
        self._archived = False
        self._written: dict[str, None] = {}

    def touched_by(self, call: Call, payload: Mapping[str, Any]) -> dict[str, str]:
        """The kind of each document that the call reads or writes."""
        paths = call.command.reads if call.reads_only else call.command.writes
        kinds = {path: self._kind(path, payload) for path in paths}
        return {path: kind for path, kind in kinds.items() if kind and self._host.uses(_RULES[kind])}

    def only_touches_documents(self, call: Call, documents: Mapping[str, str]) -> bool:
        if call.reads_only:
            states = self._host.states
            first_steps = states.get("reset") == "restoring" or states.get("boot") == "verifying"
            # The gates would let the engine's own copy be read, but that has another path.
            for_documents = first_steps and (bool(documents) or self._looks_for_progress(call))
            return for_documents and self._host.would_object()
        folders = (posixpath.dirname(path) for path in documents)
        own = {*documents, *folders} if documents else set()
        if commands.only_makes_folders(call):
            own = set(filter(self._holds_documents, call.command.writes))
        return bool(own) and not call.command.runs and own.issuperset(call.command.writes)

    def read(self, documents: Mapping[str, str], output: str) -> None:
        for path, kind in documents.items():
            text = _text_shown(output)
            if len(documents) > 1 or lint_text(text, path).error:  # Perhaps only a part was shown.
                self._files.texts.setdefault(path, None)
                continue
            # Prefer the text that was written: a tool may show it with other line ends.
            self._files.texts[path] = self._files.texts.get(path) or text
            if kind == "archive":
                with suppress(InputError):
                    self.archive = parse_archive(text, path)

    def wrote(self, call: Call, payload: Mapping[str, Any], documents: Mapping[str, str]) -> None:
        for path, kind in documents.items():
            if any(path in risk.paths for risk in call.command.risks):
                self._files.texts.pop(path, None)
                continue
            before = self._files.texts.get(path, "")
            text = self._files.texts[path] = _text_after(payload, path, before)
            self._archived |= kind == "archive"
            if text is None:
                self._suspend_rules_of(kind)
            else:
                self._judge(kind, path, before, text, call.id)

    def worked(self, call: Call) -> None:
        self._written.update(dict.fromkeys(call.command.writes))

    def take_written(self) -> list[str]:
        written, self._written = self._written, {}
        return list(filter(self._host.replay.workspace.digest, written))

    def take_archived(self) -> bool:
        archived, self._archived = self._archived, False
        return archived

    def task_of(self, path: str) -> dict[str, str]:
        return self._files.tasks.get(posixpath.basename(path.replace("\\", "/")), {})

    def _kind(self, path: str, payload: Mapping[str, Any]) -> str:
        folder, name = posixpath.split(path)
        if fnmatchcase(name, ARCHIVE_PATTERN):
            return "archive"
        if path == self._host.replay.book.policy.of(LedgerSettings).path or (
            name == "ledger.json" and "longhorizon" in folder
        ):
            return "ledger"
        if not name.endswith(".md"):
            return ""
        written = "\n".join(str(payload.get(field) or "") for field in ("content", "new", "command"))
        if fnmatchcase(name, "*-PROGRESS*.md") and posixpath.basename(folder) == "progress":
            ours = fnmatchcase(folder, "*changes/*/progress") or path in self._files.texts or _PROGRESS.search(written)
            return "progress" if ours else ""
        if name.startswith(ENTRY_STEMS):
            return "entry"
        known = path in self._files.packages or covers(self._host.replay.book.policy.of(HandoffSettings).folder, path)
        return "package" if known or _PACKAGE.search(_without_examples(written)) else ""

    def _holds_documents(self, folder: str) -> bool:
        policy = self._host.replay.book.policy
        return covers(f"{policy.of(ResetSettings).root}/changes/*/progress", folder) or covers(".batonpass", folder)

    def _looks_for_progress(self, call: Call) -> bool:
        return "progress" in call.label.casefold() or self._host.replay.book.policy.of(ResetSettings).root in call.label

    def _suspend_rules_of(self, kind: str) -> None:
        """Without the text no action can be inferred, and the rules that wait for one would raise false alarms."""
        self._host.scorecard.uncheckable.add(_RULES[kind])
        self._host.suspend(*_WAITING_RULES.get(kind, ()))

    def _judge(self, kind: str, path: str, before: str | None, text: str, call: str) -> None:
        host, found = self._host, set[str]()
        host.scorecard.tested.rules.add(_RULES[kind])
        with suppress(InputError):  # The linter names the cause.
            for name, arguments in self._stands_for(kind, path, before, text):
                found |= {finding.rule for finding in self._actions.take(name, arguments, call).findings}
        report = lint_text(text, path)
        if report.error:
            host.report(_RULES[kind], Text(report.error), call, subject=f"write {path}")
        for fault in report.violations:
            if fault.rule not in found:
                host.report(
                    fault.rule, Text(f"{path}: line {fault.line}: {fault.message}"), call, subject=f"write {path}"
                )

    def _stands_for(self, kind: str, path: str, before: str | None, text: str) -> list[tuple[str, dict[str, Any]]]:
        if kind == "progress":
            note = parse_progress(text, path)
            ids = self._files.tasks[posixpath.basename(path)] = {"change": note.change, "task": note.task}
            excluded = [{"approach": entry.approach, "reason": entry.reason} for entry in note.excluded]
            sections = {"goal": note.goal, "hypothesis": note.hypothesis, "next_action": note.next_action}
            return [("progress_write", {**sections, "excluded": excluded, **ids})]
        if kind == "package":
            package = asdict(parse_package(text, path))
            self._files.packages[path] = package["line"]
            self._files.fingerprints[package["line"]] = {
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


_LINE_NUMBER = re.compile(r"^ *\d+(?:→|\t)", re.MULTILINE)
_PATCHED_FILE = re.compile(r"^\*\*\* (Add File|Update File|Delete File|End Patch):? *(.*)$", re.MULTILINE)


def _text_after(call: Mapping[str, Any], path: str, before: str | None) -> str | None:
    """What the file holds after the call; None if the call does not show it."""
    match call["kind"]:
        case "write":
            return str(call["content"])
        case "edit" if before is not None and (old := call.get("old")) and old in before:
            return before.replace(old, call["new"], 1)
        case "shell":
            for command in _simple_commands(call["command"]):
                if (after := _after_command(command, posixpath.basename(path), before)) is not before:
                    return after
    return None


def _text_shown(output: str) -> str:
    """A file as a tool printed it, without line numbers or the host's remarks."""
    return _LINE_NUMBER.sub("", output.partition("<system-reminder>")[0])


def _simple_commands(command: str) -> Iterator[Simple]:
    stages = (stage for chain in parse(command).chains for pipe in chain.pipelines for stage in pipe.stages)
    return (stage for stage in stages if isinstance(stage, Simple))


def _spelled(word: Word) -> str:
    return word if isinstance(word, str) else "".join(p if isinstance(p, str) else p.source for p in word.pieces)


def _after_command(command: Simple, name: str, before: str | None) -> str | None:
    program, *arguments = [*map(_spelled, command.words)] or [""]
    given = next((_spelled(each.target) for each in command.redirects if each.operator == HERE), None)
    if program == "apply_patch" and given:
        return _after_patch(given, name, before)
    if program == "echo" and len(arguments) == 1:
        given = arguments[0] + "\n"
    elif program not in ("cat", "tee") or given is None:
        return before
    targets = {posixpath.basename(_spelled(each.target)): each.operator for each in command.redirects}
    if program == "tee":
        targets |= {posixpath.basename(word): ">>" if "-a" in arguments else ">" for word in arguments}
    return {">": given, ">>": (before or "") + given}.get(targets.get(name, ""), before)


def _after_patch(patch: str, name: str, before: str | None) -> str | None:
    _, *sections = _PATCHED_FILE.split(patch)
    for action, path, body in zip(sections[::3], sections[1::3], sections[2::3], strict=True):
        if posixpath.basename(path.strip()) != name:
            continue
        if action == "Add File":
            return _side(body, "+")
        for hunk in filter(str.strip, re.split(r"(?m)^@@.*$", body)):
            old = _side(hunk, " -")
            before = before.replace(old, _side(hunk, " +"), 1) if before and old and old in before else None
    return before


def _side(hunk: str, signs: str) -> str:
    return "".join(f"{line[1:]}\n" for line in hunk.split("\n") if line and line[0] in signs)
