"""Installs batonpass for a client, and uninstalls it. Every file is worked out before any is written."""

import contextlib
import difflib
import json
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, takewhile
from pathlib import Path

from attrs import evolve, frozen

from batonpass.engine.errors import InputError
from batonpass.engine.text import Text
from batonpass.hosts import all_hosts
from batonpass.hosts.clients.common import SERVER, mapping
from batonpass.hosts.clients.host import Host
from batonpass.hosts.setup import edits, files, messages, plugins
from batonpass.hosts.setup.commands import Form
from batonpass.hosts.setup.entries import MARK, Entry, Hooks, OwnFile, Server, Value
from batonpass.hosts.setup.installation import Installation, form_in, forms_beyond
from batonpass.hosts.setup.jsontext import Route
from batonpass.hosts.state import state_file
from batonpass.hosts.workspaces import has_any_hooks
from batonpass.runtime.files import replace_file
from batonpass.runtime.home import state_folder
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
    if form == "plugin":
        changes = _plugin_changes(host, plugins.contents(host))
    elif not installation.entries:
        raise InputError(f"{host.title} has no {form} form. Run `batonpass install {host.name}`.")
    elif form != "user" and _users_own(host, project):
        raise InputError(
            f"{host.title}'s settings in {project} are those for all your projects, and have batonpass already. "
            f"Run this in a project's folder, or run `batonpass install {host.name} --user`."
        )
    else:
        # One file cannot have both forms, so the clients that share it go over to the team's together.
        hosts = [host, *(sharing_with(host, project) if form == "team" else ())]
        old = [entry for each in hosts for entry in _superseded(each, project, form)]
        changes = plan(project, old, [entry for each in hosts for entry in each.installation(form).entries])
    if dry_run:
        return changes
    for change in changes:
        if form != "plugin":
            _remember_empty_places(change, project)
        _write(change)
    _remove_empty_folders([change.path for change in changes if change.after is None], project)
    if form == "project":
        made = [change.path for change in changes if not change.before]
        git.exclude(project.as_posix(), _names(project, [*_with_paths(installation, project), *made]))
    elif form == "team":
        _show_to_git(project, _all_entries(hosts, "project", "team"))
    return changes


def sharing_with(host: Host, project: Path) -> list[Host]:
    """The other clients that are set up here, and have entries in one of this one's files."""
    mine = {entry.path(project) for entry in host.installation().entries}
    others = (each for each in all_hosts() if each is not host and form_in(each, project))
    return [each for each in others if any(entry.path(project) in mine for entry in each.installation().entries)]


def _users_own(host: Host, project: Path) -> set[Path]:
    """In the home folder, a project's files are those of `install --user`. These are they, if they have our hooks."""
    users = host.installation("user")
    here = {entry.path(project) for entry in _all_entries([host], "project", "team")}
    shared = here & {entry.path(project) for entry in users.entries}
    return shared if shared and users.hooks_in(project) else set()


def _superseded(host: Host, project: Path, form: Form) -> list[Entry]:
    """What earlier releases wrote elsewhere, and one's own entries once the team has its own."""
    installation = host.installation(form)
    if form == "team":
        own = host.installation("project")
        apart = own.hooks_file != installation.hooks_file and evolve(own, former=()).hooks_in(project)
        replaced = own.entries if apart or form_in(host, project) == "project" else ()
        return [entry for entry in replaced if entry not in installation.entries]
    former = installation.former
    return (
        [*former] if any(isinstance(e, Hooks) and edits.our_hooks(files.load(e.path(project))) for e in former) else []
    )


def caveats(host: Host, project: Path, form: Form = "project") -> Iterator[Text]:
    """What installing cannot put right."""
    installation = host.installation(form)
    reaches_below = (installation.looks_upwards and (project / ".git").exists()) or forms_beyond(host, project)
    if form in ("project", "team") and not reaches_below:
        yield messages.ONLY_FROM_HERE.of(client=host.title, project=project, name=host.name)
    repository = Git(project.as_posix())
    for name in _names(project, _with_paths(installation, project)) if form == "project" else ():
        if repository.matching(name, "--cached"):
            yield messages.TRACKED.of(file=name)
    for name in _names(project, (e.path(project) for e in installation.entries)) if form == "team" else ():
        if repository.matching(name, "--others", "--ignored", "--exclude-standard"):
            yield messages.IGNORED.of(file=name)
    for entry in installation.entries if form != "plugin" else ():
        if isinstance(entry, OwnFile) and entry.is_taken(files.read_text(entry.path(project))):
            yield messages.TAKEN.of(file=entry.path(project))
    for each in (host, *sharing_with(host, project)) if form in ("project", "team") else ():
        for file in _hidden_servers(each.installation(form), project):
            yield messages.HIDDEN.of(client=each.title, file=file)


def _hidden_servers(installation: Installation, project: Path) -> Iterator[Path]:
    """A client reads the first of its files of servers, and another client's installation may have made an earlier."""
    for entry in (each for each in installation.entries if isinstance(each, Server) and each.others):
        read, *unread = (mapping(files.peek(path).get(entry.keys[0])) for path in entry.paths(project))
        for path, servers in zip(entry.paths(project)[1:], unread, strict=True):
            if path != entry.path(project) and servers.keys() - {SERVER, *read}:
                yield path


def uninstall(hosts: Sequence[Host], project: Path, dry_run: bool = False, form: Form = "project") -> list[Change]:
    """In a project, it takes out the team's form too. What a client that stays shares with these, stays."""
    in_project = form in ("project", "team")
    entries = _all_entries(hosts, "project", "team") if in_project else _all_entries(hosts, form)
    staying = [(each, form_in(each, project)) for each in all_hosts() if in_project and each not in hosts]
    kept = [entry for each, its_form in staying if its_form for entry in each.installation(its_form).entries]
    places = {(entry.path(project), entry.keys) for entry in kept if isinstance(entry, Server | Value)}
    entries = [e for e in entries if not (isinstance(e, Server | Value) and (e.path(project), e.keys) in places)]
    users = {path for host in hosts if in_project for path in _users_own(host, project)}
    entries = [entry for entry in entries if entry not in kept and entry.path(project) not in users]
    if form == "plugin":
        changes = [change for host in hosts for change in _plugin_changes(host, {})]
    else:
        changes = plan(project, [each for entry in entries for each in _where_present(entry, project)], ())
    in_use = {entry.path(project) for entry in kept}
    if dry_run:
        return changes
    for change in changes:
        _write(change)
    paths = [change.path for change in changes]
    for path in {path for entry in entries for path in entry.paths(project)} - in_use:
        _receipt(path).unlink(missing_ok=True)
    _remove_empty_folders(paths, state_folder() if form == "plugin" else project)
    if in_project:
        for each in (host.installation() for host in hosts):
            if project / each.hooks_file in paths and (folder := each.unused_folder(project)):
                shutil.rmtree(folder, ignore_errors=True)
        _show_to_git(project, [entry for entry in entries if entry.path(project) not in in_use])
        if changes and not has_any_hooks(project):
            git.include_engine_files(project.as_posix())
    return changes


def _where_present(entry: Entry, project: Path) -> list[Entry]:
    """A file that does not name us has nothing to take out, so a mistake in it is no reason to stop."""
    paths = (path for path in entry.paths(project) if SERVER in files.read_text(path).lower())
    return [evolve(entry, file=path, others=()) for path in paths]


def _plugin_changes(host: Host, contents: Mapping[str, str]) -> list[Change]:
    old, new = plugins.written(host), {plugins.market_folder() / name: text for name, text in contents.items()}
    return [Change(path, old.get(path, ""), new.get(path)) for path in new | old if old.get(path) != new.get(path)]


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


def _all_entries(hosts: Iterable[Host], *forms: Form) -> list[Entry]:
    installations = (host.installation(form) for host in hosts for form in forms)
    return [entry for each in installations for entry in (*each.entries, *each.former, *each.traces)]


def _show_to_git(project: Path, entries: Iterable[Entry]) -> None:
    for name in _names(project, (path for entry in entries for path in entry.paths(project))):
        git.include(project.as_posix(), name)


def _with_paths(installation: Installation, project: Path) -> list[Path]:
    """The files that fit only this machine."""
    return [entry.path(project) for entry in installation.entries if not entry.portable]


def _names(project: Path, paths: Iterable[Path]) -> list[str]:
    return [*dict.fromkeys(path.relative_to(project).as_posix() for path in paths if path.is_relative_to(project))]


def _remove_empty_folders(removed: Iterable[Path], top: Path) -> None:
    """Up to one that was there, empty, before we came."""
    around = (takewhile(lambda each: each not in (top, Path.home()), path.parents) for path in removed)
    for folder in sorted(set(chain(*around)), reverse=True):
        with contextlib.suppress(OSError):
            if not _receipt(folder).exists():
                folder.rmdir()
            elif not any(folder.iterdir()):
                _receipt(folder).unlink()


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
