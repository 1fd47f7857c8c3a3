"""What a call is about, and what a pattern waits for. A pattern can match only a call with which it shares a topic.

So a call wakes only the gates and workflows that it may concern, however many the policy has.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

from batonpass.analysis import prefixes
from batonpass.analysis.checks.model import Run
from batonpass.analysis.checks.spelling import checks_of
from batonpass.analysis.paths import is_glob, is_outside
from batonpass.analysis.shell.model import CallClass, Hazard, Part
from batonpass.engine.patterns import regex
from batonpass.formats.classes import same_in_all_clients
from batonpass.formats.workflows import Pattern, ToolClass
from batonpass.machines.events import Call

ANY_CALL = "call"
_PLAIN = regex(r"[^*?\[\]{},~:]+")
_WORD = regex(r"[^\W_]+")
_MOVERS = {"mv", "rsync", "move", "Move-Item", "Rename-Item", "ren"}
_TAKES_ONLY_NAMES = {"echo", "printf", "ls", "test", "[", "stat", "touch", "mkdir", "rm", "chmod", "find", "du", "tree"}
_GIT_SHOWS = {"diff", "show", "blame", "cat-file"}
_PACKERS = {"tar", "zip", "7z", "rsync", "scp"}
_LEAVES_OUT = regex(r"--(exclude|ignore)[\w-]* |\S* --(exclude|ignore)[\w-]*=")


def of_call(call: Call, checks: Iterable[Run] = ()) -> frozenset[str]:
    return _of_call(call).union(f"check {run.check.tool}" for run in checks) if checks else _of_call(call)


@lru_cache(maxsize=64)  # Its result comes soon after.
def _of_call(call: Call) -> frozenset[str]:
    command = call.command
    topics = {ANY_CALL, f"class {command.kind.name.lower()}"}
    topics.update(f"tool {word}" for word in _WORD.findall(" ".join(call.names)))
    topics.update(f"program {name}" for name in prefixes.programs_in(command))
    topics.update(f"hazard {risk.hazard}" for risk in command.risks)
    if writes := call.writes:
        topics.update(("class write", *_of_paths("write", writes)))
        if any(may_be_folder(path, call) for path in writes):
            topics.add("write many")
    if paths := reads_of(call):
        topics.update(_of_paths("read", paths))
    return frozenset(topics)


def of_pattern(pattern: Pattern) -> set[str]:
    """All its keys must hold, so those of any one key will do."""
    if check := pattern.passed or pattern.failed:
        wanted = prefixes.wanted(check)
        tools = (each.tool for part in wanted.parts for each in checks_of(part, prefixes.ANYWHERE))
        programs = (f"program {name}" for name in prefixes.programs_in(wanted))
        return {*(f"check {tool}" for tool in tools), *programs, _of_tool(check)}
    if pattern.command and "*" not in "".join(names := list(map(prefixes.program_of, pattern.command))):
        return {f"program {name}" for name in names}
    for kind, globs in (("write", pattern.write), ("read", pattern.read)):
        if globs:
            return {f"{kind} many", *(_of_glob(kind, glob) for glob in globs if not glob.startswith("!"))}
    if pattern.tool:
        return set(map(_of_tool, pattern.tools))
    if pattern.hazard:
        return {f"hazard {hazard}" for hazard in pattern.hazard}
    if pattern.class_:
        worse = (ToolClass.FORBIDDEN,) if ToolClass.RISKY in pattern.class_ else ()
        return {f"class {kind}" for kind in (*pattern.class_, *worse)}
    return {ANY_CALL} if pattern.is_of_calls else set()


def may_be_folder(path: str, call: Call) -> bool:
    """The call changes all that is under that path, if it is a folder."""
    command = call.command
    if call.tool in ("write", "edit") or command.kind is CallClass.READ:
        return False
    moved = (each for part in command.parts if not _MOVERS.isdisjoint(part.words[:2]) for each in part.writes)
    at_risk = (each for risk in command.risks if risk.hazard is not Hazard.STRAY for each in risk.paths)
    return path in call.with_counterparts((*moved, *command.bulk, *at_risk))


def reads_of(call: Call) -> tuple[str, ...]:
    """The paths whose content it is known to read, and the words of other programs that may name one."""
    parts = call.command.parts
    listing = [part for part in parts if not _TAKES_ONLY_NAMES.isdisjoint(part.words[:1])]
    listed = {_located(word, part) for part in listing for word in part.words[1:]}
    opened = {_located(word, part) for part in parts if listed and part not in listing for word in part.words[1:]}
    known = (path for path in call.reads if path not in listed - opened - {part.stdin for part in parts})
    return call.with_counterparts(
        (*known, *(path for part in parts if part not in listing for path in _operands(part)))
    )


def _operands(part: Part) -> Iterator[str]:
    """Those that look like a path, also as `--file=x.y`, curl's `@x.y` and git's `HEAD:x.y`."""
    is_git, packs = part.words[:1] == ("git",), not _PACKERS.isdisjoint(part.words[:1])
    if _GIT_SHOWS.isdisjoint(part.words[1:2]) if is_git else not (part.runs or part.writes):
        return
    for before, typed in pairwise(part.words):
        word = typed.rpartition(":" if is_git else "=")[2].removeprefix("@")
        is_no_path = (
            not word or word[0] == "-" or " " in word or "://" in typed or _LEAVES_OUT.match(f"{before} {typed}")
        )
        if not is_no_path and (packs or "/" in word or "." in word) and _located(word, part) not in part.writes:
            yield _located(word, part)


def _located(word: str, part: Part) -> str:
    return word if is_outside(word) else posixpath.normpath(f"{part.cwd}/{word}")


def _of_paths(kind: str, paths: Iterable[str]) -> Iterator[str]:
    yield kind
    for path in paths:
        if is_glob(path) or "{" in path:
            yield f"{kind} many"
        for name in path.lower().replace("\\", "/").split("/"):
            yield f"{kind} {name}"
            yield f"{kind} *.{name.rpartition('.')[2]}"


def _of_glob(kind: str, glob: str) -> str:
    """Its last plain name, else its ending."""
    names = glob.lower().replace("\\", "/").split("/")
    if "{" in glob or ".." in names or glob[0] in "/~" or glob[1:2] == ":":
        return kind
    plain = [name for name in names if name != "." and _PLAIN.fullmatch(name)]
    _, dot, ending = names[-1].rpartition(".")
    return f"{kind} {plain[-1]}" if plain else f"{kind} *.{ending}" if dot and _PLAIN.fullmatch(ending) else kind


def _of_tool(name: str) -> str:
    """Its last word that no wildcard touches."""
    pieces = re.split(r"[^\w*?]|_", same_in_all_clients(name)) if "[" not in name else []
    return next((f"tool {piece}" for piece in reversed(pieces) if _WORD.fullmatch(piece)), ANY_CALL)
