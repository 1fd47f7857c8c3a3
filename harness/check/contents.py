"""What a file holds after a call, where the call itself says."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Any

from batonpass.analysis.shell.parser import parse
from batonpass.analysis.shell.syntax import HERE, Simple, Word

_LINE_NUMBER = re.compile(r"^ *\d+(?:→|\t)", re.MULTILINE)
_PATCHED_FILE = re.compile(r"^\*\*\* (Add File|Update File|Delete File|End Patch):? *(.*)$", re.MULTILINE)


def text_after(call: Mapping[str, Any], path: str, before: str | None) -> str | None:
    """None if it cannot be known."""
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


def text_shown(output: str) -> str:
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
