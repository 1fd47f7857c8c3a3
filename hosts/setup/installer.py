"""Installs batonpass in a project, and uninstalls it. Every file is worked out before any is written."""

import contextlib
import difflib
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from attrs import frozen

from batonpass.engine.errors import InputError
from batonpass.engine.text import Text
from batonpass.hosts.clients.host import Host
from batonpass.hosts.setup import edits, files, messages
from batonpass.hosts.setup.commands import Form
from batonpass.hosts.setup.entries import MARK, Entry, Hooks, OwnFile
from batonpass.hosts.setup.installation import Installation, form_in
from batonpass.hosts.setup.jsontext import Route
from batonpass.hosts.state import state_file
from batonpass.runtime.files import replace_file
from batonpass.runtime.workspaces import git
from batonpass.runtime.workspaces.git import Git


@frozen
class Change:
    path: Path
    before: str
    after: str | None  # None deletes the file.

    def diff(self) -> str:
        old, new = self.before.splitlines(), (self.after or "").splitlines()
        return "\n".join(difflib.unified_diff(old, new, str(self.path), str(self.path), lineterm=""))


def install(host: Host, project: Path, dry_run: bool = False, form: Form = "project") -> list[Change]:
    installation = host.installation(form)
    if not installation.entries:
        raise InputError(f"{host.title} has no {form} form. Run `batonpass install {host.name}`.")
    old = _all_entries(host, "project") if form == "team" and form_in(host, project) == "project" else []
    if any(isinstance(e, Hooks) and edits.our_hooks(files.load(e.path(project))) for e in installation.former):
        old += installation.former
    changes = plan(project, old, installation.entries)
    if not dry_run:
        for change in changes:
            _remember_empty_places(change, project)
            _write(change)
        if form == "project":
            made = [change.path for change in changes if not change.before]
            git.exclude(project.as_posix(), _names(project, [*_with_paths(installation, project), *made]))
        elif form == "team":
            for name in _names(project, [e.path(project) for e in (*old, *installation.entries)]):
                git.include(project.as_posix(), name)
    return changes


def caveats(host: Host, project: Path, form: Form = "project") -> Iterator[Text]:
    """What installing cannot put right."""
    installation = host.installation(form)
    if form in ("project", "team") and not (installation.looks_upwards and (project / ".git").exists()):
        yield messages.ONLY_FROM_HERE.of(client=host.title, project=project, name=host.name)
    for name in _names(project, _with_paths(installation, project)) if form == "project" else ():
        if Git(project.as_posix()).matching(name, "--cached"):
            yield messages.TRACKED.of(file=name)
    for entry in installation.entries:
        if isinstance(entry, OwnFile) and entry.is_taken(files.read_text(entry.path(project))):
            yield messages.TAKEN.of(file=entry.path(project))


def uninstall(host: Host, project: Path, dry_run: bool = False, user: bool = False) -> list[Change]:
    entries = _all_entries(host, "user") if user else [*_all_entries(host, "project"), *_all_entries(host, "team")]
    changes = plan(project, entries, ())
    if not dry_run:
        for change in changes:
            _write(change)
            _receipt(change.path).unlink(missing_ok=True)
            _remove_empty_folders(change.path, project)
        for name in () if user else _names(project, [change.path for change in changes]):
            git.include(project.as_posix(), name)
    return changes


def plan(root: Path, old: Sequence[Entry], new: Sequence[Entry]) -> list[Change]:
    """What it takes to remove the old entries and then add the new ones."""
    changes = []
    for path in dict.fromkeys([*(e.path(root) for e in new), *(path for e in old for path in e.paths(root))]):
        going, coming = [e for e in old if path in e.paths(root)], [e for e in new if path == e.path(root)]
        before = files.read_text(path)
        try:
            after = _edited(path, before, going, coming)
        except edits.ShapeError as error:
            raise InputError(f"{path}: {error}. Nothing was changed.") from error
        if after != before:
            changes.append(Change(path, before, after))
    return changes


def _edited(path: Path, before: str, old: list[Entry], new: list[Entry]) -> str | None:
    """None if the file held nothing else."""
    text, keep = before, _empty_places(path)
    is_settings = not any(isinstance(entry, OwnFile) for entry in (*old, *new))
    if is_settings:
        files.parse(path, before)
    for entry in old if text.strip() else ():
        text = entry.removed(text, keep)
    for entry in new:
        text = entry.added("{}\n" if is_settings and path.suffix != ".toml" and not text.strip() else text)
    if is_settings:
        files.parse(path, text)
    return None if text != before and text.strip() in ("", "{}") and () not in keep else text


def _all_entries(host: Host, form: Form) -> list[Entry]:
    installation = host.installation(form)
    return [*installation.entries, *installation.former]


def _with_paths(installation: Installation, project: Path) -> list[Path]:
    """The files that fit only this machine."""
    return [entry.path(project) for entry in installation.entries if not entry.portable]


def _names(project: Path, paths: Iterable[Path]) -> list[str]:
    return [*dict.fromkeys(path.relative_to(project).as_posix() for path in paths if path.is_relative_to(project))]


def _remove_empty_folders(file: Path, project: Path) -> None:
    """Up to one that was there, empty, before we came."""
    with contextlib.suppress(OSError):
        for folder in takewhile(lambda each: each not in (project, Path.home()), file.parents):
            if _receipt(folder).exists():
                if not any(folder.iterdir()):
                    _receipt(folder).unlink()
                return
            folder.rmdir()


def _write(change: Change) -> None:
    try:
        if change.after is None:
            change.path.unlink()
        else:
            change.path.parent.mkdir(parents=True, exist_ok=True)
            replace_file(change.path.resolve(), files.encode_like(change.path, change.after))
    except OSError as error:
        raise InputError(f"{change.path} cannot be written: {error.strerror}") from error


def _receipt(path: Path) -> Path:
    return state_file("installs", str(path))


def _remember_empty_places(change: Change, project: Path) -> None:
    """So that uninstalling can tell the user's own empty file or list from one that we made."""
    folder = next(folder for folder in change.path.parents if folder.exists())
    if folder not in (project, Path.home()) and folder.is_dir() and not any(folder.iterdir()):
        _receipt(folder).touch()
    if (
        change.path.exists()
        and MARK not in (change.after or "")
        and (places := list(edits.empty_places(files.peek(change.path))))
    ):
        replace_file(_receipt(change.path), json.dumps([*_empty_places(change.path), *places]).encode())


def _empty_places(path: Path) -> list[Route]:
    with contextlib.suppress(OSError, ValueError):
        return [tuple(route) for route in json.loads(_receipt(path).read_bytes())]
    return []
