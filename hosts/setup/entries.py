"""The kinds of thing that batonpass puts into a client's files. Each can add itself to a text, and take itself out."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from attrs import field, frozen

from batonpass.hosts.setup import edits
from batonpass.hosts.setup.jsontext import Route

# A file that has these words is ours to replace and to delete.
MARK = "Written by batonpass. Delete this line to keep changes of your own."
ABOUT = "Keeps an agent on track through a long task: approve once, and trust the report. Needs the batonpass package."
Keys = tuple[str, ...]
Keep = Collection[Route]  # Containers that were there, empty, before we came.


@frozen
class Entry:
    file: str | Path  # Relative to the project, or absolute.
    others: tuple[str | Path, ...] = field(default=(), kw_only=True)  # Names that the file may have instead.
    portable: bool = field(default=False, kw_only=True)  # It has no path of this machine.

    def path(self, root: Path) -> Path:
        return next((path for path in self.paths(root) if path.exists()), root / self.file)

    def paths(self, root: Path) -> list[Path]:
        return [root / name for name in (self.file, *self.others)]

    def added(self, text: str) -> str:
        """The same text if the entry is there and up to date."""
        raise NotImplementedError

    def removed(self, text: str, keep: Keep) -> str:
        """Also as another installation or an earlier release wrote it."""
        raise NotImplementedError


@frozen
class Hooks(Entry):
    """One hook for each event, under `hooks`."""

    hooks: Mapping[str, Mapping[str, Any]]
    flat: bool = False  # An event lists its hooks, and not groups of them.

    def added(self, text: str) -> str:
        return edits.with_hooks(text, self.hooks, self.flat)

    def removed(self, text: str, keep: Keep) -> str:
        return edits.without_hooks(text, keep)


@frozen
class Server(Entry):
    """Our MCP server, in JSON or TOML. What the user adds to it or changes, other than its command, stays."""

    keys: Keys
    server: Mapping[str, Any]

    def added(self, text: str) -> str:
        if Path(self.file).suffix != ".toml":
            return edits.with_server(text, self.keys, self.server)
        from batonpass.hosts.setup import toml_edits  # Late, for every hook loads this module.

        return toml_edits.with_server(text, self.keys, self.server)

    def removed(self, text: str, keep: Keep) -> str:
        if Path(self.file).suffix != ".toml":
            return edits.without_value(text, self.keys, keep)
        from batonpass.hosts.setup import toml_edits

        return toml_edits.without_server(text, self.keys)


@frozen
class Item(Entry):
    """A member of a list."""

    keys: Keys
    value: object

    def added(self, text: str) -> str:
        return edits.with_item(text, self.keys, self.value)

    def removed(self, text: str, keep: Keep) -> str:
        return edits.without_item(text, self.keys, self.value, keep)


@frozen
class Value(Entry):
    """A setting whose very name is ours."""

    keys: Keys
    value: object

    def added(self, text: str) -> str:
        return edits.with_value(text, self.keys, self.value)

    def removed(self, text: str, keep: Keep) -> str:
        return edits.without_value(text, self.keys, keep)


@frozen
class Line(Entry):
    """A line for the top of a TOML file, unless its key is set there."""

    line: str

    def added(self, text: str) -> str:
        from batonpass.hosts.setup import toml_edits

        return toml_edits.with_preamble(text, self.line)

    def removed(self, text: str, keep: Keep) -> str:
        from batonpass.hosts.setup import toml_edits

        return toml_edits.without_preamble(text, self.line)


@frozen
class OwnFile(Entry):
    """A whole file, with `MARK` in a comment. A file of that name without the mark is the user's, and stays."""

    text: str
    hooks: Collection[str] = ()  # The events, if it is a program that passes them on to us.

    def added(self, text: str) -> str:
        return text if self.is_taken(text) or text.replace("\r\n", "\n") == self.text else self.text

    def removed(self, text: str, keep: Keep) -> str:
        return text if self.is_taken(text) else ""

    def is_taken(self, text: str) -> bool:
        return bool(text.strip()) and MARK not in text and text != self.text


def own_files(folder: str | Path, texts: Mapping[str, str]) -> list[OwnFile]:
    """Files that have no path of this machine, and take `#` comments at their top or in their front matter."""
    entries = []
    for name, text in texts.items():
        opening = "---\n" if text.startswith("---\n") else ""
        marked = f"{opening}# {MARK}\n{text.removeprefix(opening)}" if folder else text  # A plugin is ours as a whole.
        entries.append(OwnFile(Path(folder, name), marked, portable=True))
    return entries
