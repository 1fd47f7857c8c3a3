"""The command or the paths that a term of the card states in so many words."""

import re

from batonpass.analysis.checks.tools import TASK_RUNNERS, TOOLS
from batonpass.engine.patterns import regex

_QUOTED = regex(r"`([^`]+)`")
_VERDICT = regex(
    r"(?i)\s+(?:(?:must|should|has to|still) )*(?:pass(?:es)?|succeeds?|(?:is )?(?:green|clean))\W*$"
    r"|\s*(?:全部|都)?通过\W*$"
)
_LAUNCHER = regex(r"^(?:(?:uv|poetry) run |npx |python3? -m )")
_PATH = r"""[`"']?[\w.*-]*+(?:/[\w.*-]*+)*+[`"']?"""
_PATHS = rf"({_PATH}(?:(?:, ?| and | or |、| ?[和或] ?){_PATH})*)"
_BANS = regex(
    rf"(?:(?:don'?t|do not|never|must not) (?:touch|modify|edit|change)|no (?:changes|edits) (?:to|in)) {_PATHS}"
    rf"|leave {_PATHS} (?:alone|untouched|unchanged|as it is)|keep {_PATHS} (?:untouched|unchanged)"
    rf"|(?:不要|不|别|不许|不得|禁止)(?:修改|改动|改|动|碰) ?{_PATHS}",
    re.IGNORECASE | re.ASCII,
)


def commands_in(acceptance: str) -> list[str]:
    """In backticks, or all of it, as in "pytest -q passes". Prose that only begins with a tool's name is none."""
    if quoted := _QUOTED.findall(acceptance):
        return quoted
    command = _VERDICT.sub("", acceptance.strip()[:500])
    name, *_ = words = _LAUNCHER.sub("", command).split() or [""]
    is_task = name in TASK_RUNNERS and len([word for word in words if word != "run" and word[:1] != "-"]) == 2
    known = 2 if " ".join(words[:2]) in TOOLS else name in TOOLS
    plain = known and all(re.search(r"^-|[./]|^(?:src|tests?)$", word) for word in words[known:])
    return [command] if command.isascii() and (is_task or plain) else []


def paths_barred_by(constraint: str) -> tuple[str, ...]:
    """Of "don't touch src/parser.py". "Don't change the API of src/parser.py" bars no path."""
    found = _BANS.fullmatch(constraint.strip().rstrip(".。!")[:500])
    names = re.findall(r"[\w.*/-]+", next(filter(None, found.groups()), ""), re.ASCII) if found else []
    paths = [name for name in names if name not in ("and", "or")]
    return tuple(paths) if all("/" in path or "." in path for path in paths) else ()
