"""find, fd and xargs: what they act on is bounded by a glob where possible."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from batonpass.analysis.shell.call import Invocation, Output, names, read_options, table
from batonpass.analysis.shell.quoting import literal
from batonpass.analysis.shell.unknown import is_known, unknown
from batonpass.engine.patterns import regex

_RUNS = names("-exec -execdir -ok -okdir")
_WRITES_TO = names("-fprint -fprint0 -fprintf -fls")
_SELECTS_ALL = names("-delete -depth -xdev -print -print0 -mindepth -type f 1")
_ANY_FOLDER_NAMED = regex(r"\*/([^*?/]+)(/\*)?")
_MAX_GLOBS = 64


def _find(call: Invocation) -> None:
    args = [arg for arg in call.args if arg not in ("-H", "-L", "-P", "-E")]
    starts = list(takewhile(lambda arg: not arg.startswith("-") and arg not in ("(", "!"), args))
    tests: list[str] = []
    commands: list[tuple[str, list[str]]] = []
    rest = iter(args[len(starts) :])
    for arg in rest:
        if arg in _RUNS:
            commands.append((arg, list(takewhile(lambda word: word not in (";", "+"), rest))))
            tests.append("-print")
        elif arg in _WRITES_TO:
            call.effects.write([next(rest, "")], call.cwd)
        else:
            tests.append(arg)
    starts = [literal(start) for start in starts] or ["."]
    found = _bounds(starts, tests)
    call.effects.read(starts, call.cwd)
    everything = _SELECTS_ALL.issuperset(tests) and all(words[:1] == ["rm"] for _, words in commands)
    if any(not is_known(test) and not before.startswith("-") for before, test in pairwise(tests)):
        call.effects.run()  # It could be an action.
    if "-delete" in tests or (everything and commands):
        call.effects.delete(starts if everything else found, call.cwd, recursive=everything)
    for action, words in commands:
        _run_on(call, words, found, in_place="dir" in action)
    if not commands and "-printf" not in tests:
        call.lists(found)


def _bounds(starts: list[str], tests: list[str]) -> list[str]:
    depth = "" if ("-maxdepth", "1") in pairwise(tests) else "**/"
    wanted = list(_wanted_names(tests))
    if None in wanted or not wanted or len(wanted) * len(starts) > _MAX_GLOBS:
        return [f"{start.rstrip('/')}/**" for start in starts]
    return [f"{start.rstrip('/')}/{depth}{name}" for start in starts for name in wanted]


def _wanted_names(tests: list[str]) -> Iterator[str | None]:
    """For each alternative of the expression, the name that it asks for; None if it takes any."""
    name, skipped, negated_until, depth = None, False, None, 0
    for before, test, after in zip(["", *tests], [*tests, "-o"], [*tests[1:], "", ""], strict=False):
        negated = before in ("!", "-not")
        if test == "(" and negated and negated_until is None:
            negated_until = depth
        depth += (test == "(") - (test == ")")
        if negated_until is not None and after:
            negated_until = None if depth <= negated_until else negated_until
        elif test in ("-name", "-iname") and not negated and after != "*":
            name = name or after
        elif test == "-path" and not negated and (folder := _ANY_FOLDER_NAMED.fullmatch(after)):
            name = name or folder[1]
        elif test == "-prune":
            skipped = after in ("-o", "-or")
        elif test in ("-o", "-or", ","):
            yield from () if skipped else (name,)
            name, skipped = None, False


def _run_on(call: Invocation, words: Sequence[str], found: Sequence[str], *, in_place: bool = False) -> None:
    place = call.effects.place
    for path in found:
        item = place.absolute(call.folder(path)) if in_place else path
        filled = [word.replace("{}", item) for word in words]
        call.launches(filled, cwd=unknown("$PWD") if in_place else "", is_part=True)


def _fd(call: Invocation) -> None:
    args = list(takewhile(lambda arg: arg not in ("-x", "-X", "--exec", "--exec-batch"), call.args))
    options = read_options(args, "-e -t -d -E --extension --type --max-depth --exclude")
    wanted = [f"*.{extension}" for extension in options.values("-e --extension")[:8]] or ["*"]
    found = [f"{start.rstrip('/')}/**/{name}" for start in options.operands[1:] or ["."] for name in wanted]
    if words := list(call.args[len(args) + 1 :]):
        _run_on(call, words if any("{}" in word for word in words) else [*words, "{}"], found)
    elif options.has("-x -X --exec --exec-batch"):
        call.effects.run()
    else:
        call.lists(found)


def _xargs(call: Invocation) -> None:
    valued = "-a -d -E -I -J -L -n -P -s -j --arg-file --delimiter --max-args --max-procs --jobs"
    options = read_options(call.args, valued, glued="-i -l -e", in_order=True)
    by_line = options.has("-I -i --replace")
    items = [unknown("{}")] if options.has("-a --arg-file") else call.input_words(whole_lines=by_line)
    words = options.operands
    if call.name == "parallel":
        call.effects.run()
        if ":::" in words:
            words, items = words[: words.index(":::")], words[words.index(":::") + 1 :]
    call.stdin = Output()
    placeholder = options.value("-I -J -i --replace") or "{}"
    if by_line or options.has("-J") or (call.name == "parallel" and placeholder in words):
        for item in items if len(items) <= _MAX_GLOBS else [unknown("{}")]:
            call.launches([word.replace(placeholder, item) for word in words], is_part=True)
        call.is_part = False
    elif words:
        call.wraps([*words, *items], proven=False)


PROGRAMS = table({"find gfind": _find, "fd fdfind": _fd, "xargs parallel": _xargs})
