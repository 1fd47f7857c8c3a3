"""What a client's files must hold for one way of installing, and whether they do."""

import contextlib
import json
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import frozen

from batonpass.engine.errors import InputError
from batonpass.engine.text import Text
from batonpass.hosts.setup import edits, files
from batonpass.hosts.setup.commands import Form
from batonpass.hosts.setup.entries import MARK, Entry, Hooks, OwnFile

if TYPE_CHECKING:
    from batonpass.hosts.clients.host import Host


@frozen(kw_only=True)
class Plugin:
    """How a client takes a plugin. In the commands, {market} is the marketplace's folder and {folder} the plugin's."""

    manifest: str  # Its file in the plugin's folder.
    fields: Mapping[str, object] = {}  # What it holds besides the name, the version and the description.
    listing: Mapping[str, object] = {}  # The marketplace's files, as JSON.
    add: tuple[str, ...]
    remove: tuple[str, ...]
    is_enabled: Callable[[Path], bool]  # In this project.


@frozen(kw_only=True)
class Installation:
    entries: tuple[Entry, ...]  # The first holds the hooks. There are none if the client lacks this form.
    former: tuple[Entry, ...] = ()  # Where earlier releases wrote. Installing takes them out.
    traces: tuple[Entry, ...] = ()  # What the client itself notes about us. Uninstalling takes them out.
    # The client's folder in a project, if all that is left in it is what the client put there for our hooks' sake.
    unused_folder: Callable[[Path], Path | None] = lambda _: None
    plugin: Plugin | None = None  # For that form, whose files are relative to the plugin's folder.
    looks_upwards: bool = True  # Started in a subfolder, the client finds the settings at the root of a git worktree.
    still_to_do: Text
    first_words: str = "/marathon"  # What the user types before a task to start a marathon.

    @property
    def hooks_file(self) -> str | Path:
        return self.entries[0].file

    @property
    def hooks(self) -> Collection[str]:
        """The events."""
        return next((entry.hooks for entry in self.entries if isinstance(entry, Hooks | OwnFile)), ())

    def hooks_in(self, root: Path) -> str:
        """Ours, of any release, as text. A file that does not parse has none."""
        found = ""
        for entry in (*self.entries[:1], *self.former):
            if isinstance(entry, Hooks) and (ours := edits.our_hooks(files.peek(entry.path(root)))):
                found += json.dumps([*ours.values()])
            elif isinstance(entry, OwnFile) and entry.hooks:
                with contextlib.suppress(InputError):
                    found += text if MARK in (text := files.read_text(entry.path(root))) else ""
        return found


def form_in(host: "Host", folder: Path) -> Form | None:
    """How the client's settings in this folder hold our hooks, if they do. Those in the home folder are the user's."""
    if _names_form(host.installation("team").hooks_in(folder), host, "team"):
        return "team"
    hooks = host.installation("project").hooks_in(folder)
    return "project" if hooks and not _names_form(hooks, host, "user") else None


def forms_beyond(host: "Host", project: Path) -> list[Form]:
    """Those that reach a project from the user's own settings."""
    plugin = host.installation("plugin").plugin
    forms: list[Form] = ["user"] if host.installation("user").hooks_in(Path.home()) else []
    return [*forms, "plugin"] if plugin and plugin.is_enabled(project) else forms


def forms_for(host: "Host", project: Path) -> list[Form]:
    """Every route by which the client, started in this folder, runs our hooks."""
    here = form_in(host, project)
    return [*([here] if here else []), *forms_beyond(host, project)]


def _names_form(hooks: str, host: "Host", form: Form) -> bool:
    return bool(re.search(rf"hook(\.py)?\W+{host.name}\W+{form}\b", hooks))
