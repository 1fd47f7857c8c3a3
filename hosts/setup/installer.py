"""Installs batonpass in a project, and uninstalls it. Every file is worked out before any is written."""

import contextlib
import difflib
import json
from collections.abc import Callable, Iterator
from pathlib import Path

from attrs import frozen

from batonpass.engine.errors import InputError
from batonpass.engine.text import Text
from batonpass.hosts.clients.host import Host, Installation
from batonpass.hosts.setup import edits, files, messages, toml_edits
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


def install(host: Host, project: Path, dry_run: bool = False) -> list[Change]:
    installation = host.installation()

    def edit(name: str, text: str) -> str | None:
        if name == installation.shared_file:
            return (
                _without_ours(installation, project, name, text)
                if edits.our_hooks(files.peek(project / name))
                else text
            )
        if name.endswith(".toml"):
            return toml_edits.with_preamble(toml_edits.with_server(text, installation.server), installation.preamble)
        text = text if text.strip() else "{}\n"
        if name == installation.hooks_file:
            text = edits.with_variables(edits.with_hooks(text, installation.hooks), installation.variables)
            text = edits.with_permission(text, installation.allow) if installation.allow else text
        return edits.with_server(text, installation.server) if name == installation.server_file else text

    changes = _plan(host, project, edit)
    if not dry_run:
        for change in changes:
            _remember_empty_places(change)
            _write(change)
        made = [change.path.relative_to(project).as_posix() for change in changes if not change.before]
        git.exclude(project.as_posix(), dict.fromkeys((*installation.files_with_paths, *made)))
    return changes


def caveats(host: Host, project: Path) -> Iterator[Text]:
    """What installing cannot put right."""
    installation = host.installation()
    if not (installation.looks_upwards and (project / ".git").exists()):
        yield messages.ONLY_FROM_HERE.of(client=host.title, project=project, name=host.name)
    for name in installation.files_with_paths:
        if Git(project.as_posix()).matching(name, "--cached"):
            yield messages.TRACKED.of(file=name)


def uninstall(host: Host, project: Path, dry_run: bool = False) -> list[Change]:
    installation = host.installation()
    changes = _plan(host, project, lambda name, text: _without_ours(installation, project, name, text))
    if not dry_run:
        for change in changes:
            _write(change)
            _receipt(change.path).unlink(missing_ok=True)
            git.include(project.as_posix(), change.path.relative_to(project).as_posix())
            if change.path.parent != project:
                with contextlib.suppress(OSError):
                    change.path.parent.rmdir()
    return changes


def _without_ours(installation: Installation, project: Path, name: str, before: str) -> str | None:
    """None if the file held nothing else."""
    if not before.strip():
        return before
    text, keep = before, _empty_places(project / name)
    if name.endswith(".toml"):
        text = toml_edits.without_server(toml_edits.without_preamble(text, installation.preamble))
    else:
        if name in installation.hooks_files:
            text = edits.without_variables(text, installation.variables, keep)
            text = edits.without_permission(edits.without_hooks(text, keep), installation.allow, keep)
        if name == installation.server_file:
            text = edits.without_server(text, keep)
    return None if text != before and text.strip() in ("", "{}") and () not in keep else text


def _plan(host: Host, project: Path, edit: Callable[[str, str], str | None]) -> list[Change]:
    installation, changes = host.installation(), []
    for name in dict.fromkeys((*installation.hooks_files, installation.server_file)):
        path = project / name
        before = files.read_text(path)
        files.parse(path, before)
        try:
            after = edit(name, before)
        except edits.ShapeError as error:
            raise InputError(f"{path}: {error}. Nothing was changed.") from error
        if after != before:
            files.parse(path, after or "")
            changes.append(Change(path, before, after))
    return changes


def _write(change: Change) -> None:
    try:
        if change.after is None:
            change.path.unlink()
        else:
            change.path.parent.mkdir(exist_ok=True)
            replace_file(change.path.resolve(), files.encode_like(change.path, change.after))
    except OSError as error:
        raise InputError(f"{change.path} cannot be written: {error.strerror}") from error


def _receipt(path: Path) -> Path:
    return state_file("installs", str(path))


def _remember_empty_places(change: Change) -> None:
    """So that uninstalling can tell the user's own empty file or list from one that we made."""
    if change.path.exists() and (places := list(edits.empty_places(files.parse(change.path, change.before)))):
        replace_file(_receipt(change.path), json.dumps([*_empty_places(change.path), *places]).encode())


def _empty_places(path: Path) -> list[Route]:
    with contextlib.suppress(OSError, ValueError):
        return [tuple(route) for route in json.loads(_receipt(path).read_bytes())]
    return []
