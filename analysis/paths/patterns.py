"""Compares located paths with the folders, files and globs that people write."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

from batonpass.engine.patterns import regex

_ABSOLUTE = regex(r"/|[A-Za-z]:(/|$)|~(/|$)")
_WILDCARD = regex(r"[*?]|\[[^/\[\]]+\]")
_BRACES = regex(r"\{([^{},]*,[^{}]*)\}")
_FILE_SUFFIX = regex(r".\.[A-Za-z]{2}\w*$")
_MAX_ALTERNATIVES = 64


def is_outside(path: str) -> bool:
    return _ABSOLUTE.match(path) is not None


def is_glob(path: str) -> bool:
    return _WILDCARD.search(path) is not None


@lru_cache(maxsize=4096)
def covers(pattern: str, path: str) -> bool:
    """All that `path` can name lies in `pattern`: a file, a folder or a glob. A bare `*.md` matches at any depth."""
    if is_outside(pattern.replace("\\", "/")) != is_outside(path):
        return False
    wanted = _prefixes(pattern)
    for names in _spellings(path):
        for prefix in wanted:
            if _starts_with(names, prefix):
                break
        else:
            return False
    return True


@lru_cache(maxsize=4096)
def _prefixes(pattern: str) -> tuple[tuple[str, ...], ...]:
    return tuple(("**", *names) if len(names) == 1 and "*" in names[0] else names for names in _spellings(pattern))


def within(patterns: Iterable[str], path: str) -> bool:
    return any(covers(pattern, path) for pattern in patterns)


@lru_cache(maxsize=4096)
def overlap(a: str, b: str) -> bool:
    """Some file could lie in both. When two globs leave that in doubt, they overlap."""
    if is_outside(a) != is_outside(b):
        return False
    return covers(a, b) or covers(b, a) or any(_meet(x, y) for x in _spellings(a) for y in _spellings(b))


@lru_cache(maxsize=4096)
def _spellings(pattern: str) -> tuple[tuple[str, ...], ...]:
    """The names along a pattern, once for each choice in its `{a,b}` groups."""
    pending, done = [pattern.replace("\\", "/")], list[str]()
    while pending:
        text = pending.pop()
        group = _BRACES.search(text)
        if group and len(pending) + len(done) < _MAX_ALTERNATIVES:
            pending += [text[: group.start()] + choice + text[group.end() :] for choice in group[1].split(",")]
        else:
            done.append(text)
    return tuple(tuple(name for name in text.split("/") if name not in ("", ".")) for text in done)


def _starts_with(names: tuple[str, ...], prefix: tuple[str, ...]) -> bool:
    reached = {0}  # How many of `names` the pattern so far can have used up.
    for wanted in prefix:
        if wanted == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and _name_covers(wanted, names[at])}
        if not reached:
            return False
    return True


def _name_covers(wanted: str, name: str) -> bool:
    if wanted in (name, "*"):  # Equality first: "[id]" is also a real folder name.
        return True
    if name == "**" or not is_glob(wanted) or ("*" in name and ("?" in wanted or "[" in wanted)):
        return False
    return fnmatchcase(name, wanted)


def _meet(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
    a, b = _with_contents(a, b), _with_contents(b, a)
    pending, seen = [(0, 0)], set[tuple[int, int]]()
    while pending:
        i, j = at = pending.pop()
        if at in seen or i > len(a) or j > len(b):
            continue
        seen.add(at)
        if "**" in a[i : i + 1] + b[j : j + 1]:
            pending += [(i + 1, j), (i, j + 1)]
        elif i < len(a) and j < len(b) and _names_meet(a[i], b[j]):
            pending.append((i + 1, j + 1))
    return (len(a), len(b)) in seen


def _with_contents(names: tuple[str, ...], other: tuple[str, ...]) -> tuple[str, ...]:
    # Any name may be a folder, but "**/*.pyc" should not be found inside "settings.json".
    return names if names and "**" in other and _FILE_SUFFIX.search(names[-1]) else (*names, "**")


def _names_meet(a: str, b: str) -> bool:
    if not (is_glob(a) and is_glob(b)):
        return _name_covers(a, b) or _name_covers(b, a)
    x, y = _WILDCARD.split(a), _WILDCARD.split(b)
    return (x[0].startswith(y[0]) or y[0].startswith(x[0])) and (x[-1].endswith(y[-1]) or y[-1].endswith(x[-1]))
