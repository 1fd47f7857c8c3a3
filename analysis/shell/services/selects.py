"""Tells a database client that is only asked to look. In doubt it is not, since no rule stops a read."""

import re
from collections.abc import Sequence

from batonpass.analysis.shell.call import names, read_options
from batonpass.analysis.shell.unknown import is_known
from batonpass.engine.patterns import regex

# For each client: the options that take statements, the other harmless ones with a value, and those without.
_SERVERS = {
    "psql": ("-c --command", "-d --dbname -h --host -p --port -U --username -F", "-A -t -x -q -X -w --csv"),
    "mysql": ("-e --execute", "-D --database -h --host -P --port -u --user", "-p --password -N -B -s -t -E"),
}
_SQLITE_OPTIONS = names("-readonly -header -noheader -column -csv -json -line -list -table -box -markdown -batch")
_LOOKS = regex(
    r"(?:(?:explain\s++(?:query\s++plan\s++)?)?select|show|describe|desc)\s[^\\]*+"
    r"|pragma\s++(?:table_info|index_list|foreign_key_list)\(\w++\)"
    r"|\.(?:schema|tables|indexes)(?: \w++)?|\\(?:d[tivnfu]?|l)\+?(?: [\w.*]++)?",
    re.IGNORECASE,
)
_STRING = regex(r"'[^'\\]*+'")
# A comment or another kind of quote may hide where a string ends.
_UNSAFE = regex(r"\b(?:into|for)\b|--|/\*|[#'$]", re.IGNORECASE)
# Any other function may change something, as `setval` and `writefile` do.
_BEFORE_A_BRACKET = names("""
    count sum min max avg length lower upper coalesce round abs substr date cast now version distinct
    select from where in and or not exists on as join using over by table_info index_list foreign_key_list
""")


def only_looks(name: str, args: Sequence[str]) -> bool:
    texts = _statements(name, args)
    return bool(texts) and all(is_known(text) and _looks(_STRING.sub("x", text)) for text in texts)


def _statements(name: str, args: Sequence[str]) -> list[str]:
    if name == "sqlite3":
        words = [arg for arg in args if arg not in _SQLITE_OPTIONS]
        return [] if any(word.startswith("-") for word in words) else words[1:]
    if name not in _SERVERS:
        return []
    statements, valued, flags = _SERVERS[name]
    options = read_options(args, f"{statements} {valued}", glued="-p")
    harmless = names(f"{statements} {valued} {flags}")
    return options.values(statements) if all(option in harmless for option, _ in options.given) else []


def _looks(text: str) -> bool:
    called = re.findall(r"""(?<![\w"`\]])([\w"`\]]++)\s*+\(""", text.lower())
    statements = filter(None, map(str.strip, text.split(";")))
    return not _UNSAFE.search(text) and _BEFORE_A_BRACKET.issuperset(called) and all(map(_LOOKS.fullmatch, statements))
