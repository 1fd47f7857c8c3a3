"""What a client's files must hold for one way of installing, and whether they do."""

import contextlib
import json
import re
from collections.abc import Collection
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
class Installation:
    entries: tuple[Entry, ...]  # The first holds the hooks. There are none if the client lacks this form.
    former: tuple[Entry, ...] = ()  # Where earlier releases wrote. Installing takes them out.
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
    """How the client's settings in this folder hold our hooks, if they do."""
    if re.search(rf"hook\W+{host.name}\W+team\b", host.installation("team").hooks_in(folder)):
        return "team"
    return "project" if host.installation("project").hooks_in(folder) else None


def is_set_up_for_user(host: "Host") -> bool:
    return bool(host.installation("user").hooks_in(Path.home()))
