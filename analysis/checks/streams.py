"""How much of a part's output reaches the call's own, and whether the other parts can add to it."""

import posixpath
import re
from collections.abc import Sequence, Set
from enum import IntEnum

from batonpass.analysis.checks.spelling import only_formats
from batonpass.analysis.checks.summaries import read_output
from batonpass.analysis.shell.call import names, read_options
from batonpass.analysis.shell.model import Part

PIPE_STATUS = "${PIPESTATUS[0]}"

_QUIET = names("""
    true : mkdir rm rmdir cp mv touch chmod ln sleep wait wc ls pwd date which test [ sync source . nvm deactivate
""")
_QUIET_GIT = names("add commit status stash checkout switch restore rm mv branch tag rev-parse fetch pull push")
_BRIEF_GIT = names("--stat --shortstat --name-only --name-status --oneline --check --quiet")


class View(IntEnum):
    NONE = 0
    SOME = 1
    END = 2
    ALL = 3


def is_harmless(part: Part) -> bool:
    """It is never why a command fails."""
    filters = part.stdin.startswith("|") and part.words[:1] in (("tail",), ("head",), ("tee",), ("cat",))
    return filters or part.words[:1] in (("echo",), ("printf",), ("true",))


def outputs_of(part: Part) -> set[str]:
    return {part.stdout, *(part.writes if part.words[:1] == ("tee",) else ())}


def readers_of(at: int, parts: Sequence[Part]) -> list[int]:
    """The later parts that take its output, through a pipe or a file, and those that take theirs."""
    found, streams = [], {parts[at].stdout} - {""}
    for later, part in enumerate(parts[at + 1 :], at + 1):
        sources = _files(part) or [part.stdin]
        if streams.issuperset(sources):
            found.append(later)
            streams |= outputs_of(part) - {""}
        else:
            streams -= set(part.writes) - {part.stdout}  # Replaced or edited.
    return found


def view_of(at: int, parts: Sequence[Part], lines: int | None) -> View:
    """`lines` is the length of the call's output: a `head` or a `tail` that was not filled has cut nothing."""
    views = {parts[at].stdout: View.ALL}
    for part in (parts[later] for later in readers_of(at, parts)):
        view = min(views.get((_files(part) or [part.stdin])[0], View.NONE), _keeps(part, lines))
        for stream in outputs_of(part):
            views[stream] = max(view, views.get(stream, View.NONE))
    return views.get("", View.NONE)


def could_print_a_summary(places: Set[int], parts: Sequence[Part]) -> bool:
    echoes = {at for at in places if parts[at].words[:1] in (("echo",), ("printf",))}
    return _could_be_a_summary([parts[at] for at in sorted(echoes)]) or any(
        _could_print_anything(at, parts) for at in places - echoes
    )


def _could_print_anything(at: int, parts: Sequence[Part]) -> bool:
    part = parts[at]
    name, *args = part.words or ("",)
    if name in _QUIET or only_formats(part) or not (part.runs or view_of(at, parts, None)):
        return False
    if name == "git":
        return _QUIET_GIT.isdisjoint(args[:1]) and _BRIEF_GIT.isdisjoint(args)
    return not (name == "sed" and part.writes and part.writes != (part.stdout,))


def _could_be_a_summary(echoes: Sequence[Part]) -> bool:
    """All together, since each may print a piece of one."""
    texts = [" ".join(word for word in echo.words[1:] if word not in ("-n", "-e")) for echo in echoes]
    text = "\n".join((*texts, "".join(texts))).replace("\\n", "\n").replace("$?", "0").replace(PIPE_STATUS, "0")
    return bool(re.search(r"[$`…\\]|%[a-z]", text)) or any(found.form.closes for found in read_output(text).summaries)


def _files(part: Part) -> list[str]:
    """Those that a filter reads in place of its input."""
    name, *args = part.words or ("",)
    if name not in ("cat", "tail", "head", "grep", "egrep", "rg"):
        return []
    operands = read_options(args, "-n -c --lines --bytes -A -B -C -m").operands[name not in ("cat", "tail", "head") :]
    return [
        posixpath.normpath(posixpath.join(part.cwd, file)) for file in operands if not re.fullmatch(r"-|\+\d+", file)
    ]


def _keeps(part: Part, lines: int | None) -> View:
    name, *args = part.words or ("",)
    if name == "tee" or (name == "cat" and not any(arg.startswith("-") for arg in args)):
        return View.ALL
    if name not in ("head", "tail"):
        is_last = name.lower() in ("select", "select-object") and "-last" in map(str.lower, args)
        return View.END if is_last else View.SOME
    options = " ".join(arg for arg in args if re.fullmatch(r"-\S+|\d+", arg))
    limit = re.fullmatch(r"(?:-n ?|--lines[= ]|-)(\d{1,9})", options or "-10")
    # Hosts drop blank lines at both ends, hence the margin.
    if limit and lines is not None and lines + 2 < int(limit[1]):
        return View.ALL
    return View.END if name == "tail" else View.SOME
