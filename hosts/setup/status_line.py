"""The setting `statusLine`, with a command that prints the user's own status line and then ours.

A client runs only the command of its most specific settings. So ours runs the one that it hides: the user's from the
same file, which it holds until `uninstall`, or else whichever the less specific files have at that moment.
"""

import shlex
import sys
from collections.abc import Mapping
from pathlib import Path

from attrs import Factory, frozen

from batonpass.hosts.clients.common import mapping, string
from batonpass.hosts.setup import edits
from batonpass.hosts.setup.commands import PORTABLE, Form, hook_words
from batonpass.hosts.setup.entries import Entry, Keep

KEY = "statusLine"
MARK = "batonpass-status-line"
_OPENING, _AFTER_THEIRS = f": {MARK}; theirs=", "; ours=; input=$(cat); "
# For when batonpass is gone.
_FIND = (
    "import json,os,sys; print(next(filter(None,"
    f'(json.load(open(f,"rb")).get("{KEY}",{{}}).get("command") for f in sys.argv[1:] if os.path.isfile(f))),""))'
)


def status_line(host: str, form: Form, file: str | Path, **below: str) -> tuple[Entry, ...]:
    """`below` has the settings that `file` overrides, the most specific first, as paths for a shell to expand.

    There is none in a form that others share, since it would hide their own, nor without a POSIX shell.
    """
    if form in PORTABLE or sys.platform == "win32":
        return ()
    return (StatusLine(file, hook_words(host, "project"), below if form == "project" else {}),)


def own_command(setting: object) -> str:
    """The user's, also from inside ours."""
    command = string(mapping(setting), "command")
    if not command.startswith(_OPENING):
        return command
    return "".join(shlex.split(command.removeprefix(_OPENING).rpartition(_AFTER_THEIRS)[0]))


@frozen
class StatusLine(Entry):
    hook: list[str]
    below: Mapping[str, str] = Factory(dict)

    def added(self, text: str) -> str:
        present = edits.value_at(text, (KEY,))
        command = self._command(own_command(present))
        if present is None:
            return edits.with_value(text, (KEY,), {"type": "command", "command": command})
        is_command = mapping(present).get("type") == "command" and string(mapping(present), "command")
        return edits.with_value(text, (KEY, "command"), command) if is_command else text

    def removed(self, text: str, keep: Keep) -> str:
        present = edits.value_at(text, (KEY,))
        if not string(mapping(present), "command").startswith(_OPENING):
            return text
        theirs = own_command(present)
        return edits.with_value(text, (KEY, "command"), theirs) if theirs else edits.without_value(text, (KEY,), keep)

    def _command(self, theirs: str) -> str:
        below = {} if theirs else self.below
        fields = [MARK, '"$PPID"', '"$input"', *(f'"{source}={path}"' for source, path in below.items())]
        command = (
            f"{_OPENING}{shlex.quote(theirs)}{_AFTER_THEIRS}"
            f"answer=$(printf '%s\\000' {' '.join(fields)} | {shlex.join(self.hook)} 2>/dev/null); "
            'case $answer in ours=*) eval "$answer";; '
        )
        if below:  # With the Python that this one was made from, which outlasts a virtual environment.
            folder, paths = shlex.quote(str(Path(sys.executable).resolve().parent)), '" "'.join(below.values())
            command += (
                "*) ps -ww -o args= -p $PPID | grep -q -e ' --setting-sources' || "
                f'theirs=$(PATH={folder}:$PATH python3 -I -S -X utf8 -c {shlex.quote(_FIND)} "{paths}");; '
            )
        return command + (
            """esac; shown=$(printf '%s\\n' "$input" | (eval "$theirs")) || shown=; """
            """printf '%s\\n' ${shown:+"$shown"} ${ours:+"$ours"}"""
        )
