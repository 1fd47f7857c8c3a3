"""The files that a patch changes: Codex's `apply_patch` format, or a unified diff."""

import re
from collections.abc import Iterator
from typing import Literal

from batonpass.engine.patterns import regex
from batonpass.engine.values import frozen

Action = Literal["add", "update", "delete"]

_CODEX_HEADER = regex(r"\*\*\* (Add File|Update File|Delete File|Move to):(.+)")
_CODEX_ACTIONS: dict[str, Action] = {"Add File": "add", "Update File": "update", "Delete File": "delete"}
_HUNK = regex(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_OCTAL_OR_ESCAPE = regex(rb"\\([0-3][0-7]{2}|.)")
_LETTERS = {b"t": b"\t", b"n": b"\n", b"r": b"\r"}
_NO_FILE = "/dev/null"


@frozen
class FileChange:
    action: Action
    path: str  # As the patch spells it.
    moved_to: str = ""


def patch_changes(text: str, strip: int | None = None) -> tuple[FileChange, ...]:
    """`strip` drops that many leading folders, like `patch -p`; without it, only git's `a/` and `b/` go."""
    text = text.replace("\r\n", "\n").removeprefix("\ufeff")
    lines = text.split("\n")
    is_codex = any(line.startswith("*** Begin Patch") for line in lines) or text.lstrip().startswith("*** ")
    return tuple(dict.fromkeys(_codex_changes(lines) if is_codex else _diff_changes(lines, strip)))


def _codex_changes(lines: list[str]) -> list[FileChange]:
    changes: list[FileChange] = []
    for line in lines:
        # In an update, an indented line is context.
        header = _CODEX_HEADER.match(line if changes and changes[-1].action == "update" else line.lstrip())
        if header and header[1] in _CODEX_ACTIONS:
            changes.append(FileChange(_CODEX_ACTIONS[header[1]], header[2].strip()))
        elif header and changes:
            changes[-1] = FileChange("update", changes[-1].path, header[2].strip())
    return changes


def _diff_changes(lines: list[str], strip: int | None) -> Iterator[FileChange]:
    old_lines_left = 0  # Inside a hunk, "--- x" is a removed "-- x".
    named = ""  # By "diff --git", which is all that an empty or binary file gets.
    for line, following, third in zip(lines, [*lines[1:], ""], [*lines[2:], "", ""], strict=False):
        if line.startswith("--- ") and following.startswith("+++ ") and (old_lines_left <= 0 or third[:2] == "@@"):
            old, new = _path(line[4:], strip), _path(following[4:], strip)
            yield (
                FileChange("delete", old)
                if new == _NO_FILE
                else FileChange("add" if old == _NO_FILE else "update", new)
            )
        elif hunk := _HUNK.match(line):
            old_lines_left = int(hunk[1] or 1)
        elif line.startswith((" ", "-")) or not line:
            old_lines_left -= 1
        elif line.startswith("diff --git "):
            both = line.removeprefix("diff --git ")
            named, old_lines_left = _path(both[len(both) // 2 + 1 :], strip), 0
        elif line.startswith(("new file mode", "deleted file mode", "new mode")):
            yield FileChange("delete" if line[0] == "d" else "add" if "file" in line else "update", named)
        elif line.startswith("rename from ") and following.startswith("rename to "):
            yield FileChange("update", _path(line[12:], 0), _path(following[10:], 0))
        elif line.startswith("copy to "):
            yield FileChange("add", _path(line[8:], 0))


def _path(field: str, strip: int | None) -> str:
    path = field.partition("\t")[0].strip()
    if path.startswith('"'):  # Git quotes unusual names, byte by byte.
        raw = path[1:].removesuffix('"').encode(errors="replace")
        path = _OCTAL_OR_ESCAPE.sub(_byte, raw).decode(errors="replace")
    if path == _NO_FILE:
        return path
    return path.split("/", int(path.startswith(("a/", "b/"))) if strip is None else strip)[-1]


def _byte(escape: re.Match[bytes]) -> bytes:
    return bytes([int(escape[1], 8)]) if len(escape[1]) == 3 else _LETTERS.get(escape[1], escape[1])
