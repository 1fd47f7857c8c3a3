"""Reads the statements that a database client is given, in its arguments or its input."""

import re
from collections.abc import Sequence

from batonpass.analysis.shell.call import Invocation, names, read_options
from batonpass.analysis.shell.services.wording import Wording, file_stem, pieces
from batonpass.analysis.shell.unknown import filled, is_known
from batonpass.engine.patterns import regex

_ON_A_FILE = names("sqlite3 sqlite duckdb litecli")
_KEY_VALUE = names("redis-cli valkey-cli keydb-cli")
_CLIENTS = names("""
    psql pgcli mysql mariadb mycli mysqlsh usql sqlcmd sqlplus isql clickhouse clickhouse-client cqlsh snowsql trino
    presto beeline hive spark-sql influx cypher-shell mongo mongosh invoke-sqlcmd
""")
# Other programs take statements behind one of these subcommands.
_QUERIES = names("sql query execute execute-sql execute-statement shell dbshell psql pg:psql db:query sql:query runner")
_NO_CODE = regex(r"'[^']*+'|--\s[^\n]*+|/\*(?:[^*]|\*(?!/))*+(?:\*/)?")
_DROPS = regex(
    r"""(?:\A|[;\n]|\bAS\s*+\(|\)(?=\s*+(?:DELETE|UPDATE)))[ \t]*+(?:
        DROP\s++(?!TEMP)\w | TRUNCATE\s++\S | DELETE\s++(?:\w++\s++)?FROM\b | UPDATE\s[^;]{1,300}?\bSET\b
        | ALTER\s++TABLE\s[^;]{1,300}?\b(?:DROP\s++(?!NOT\b|DEFAULT\b)|DELETE\b) | REPLACE\s++INTO\b | MERGE\s++INTO\b
        | INSERT\s++OVERWRITE\b | CREATE\s++OR\s++REPLACE\s++TABLE\b | \.restore\b
    )
    | \bDETACH\s++DELETE\b
    | \.(?:drop(?:Database|Index(?:es)?|User)?|delete(?:One|Many)|remove|update(?:One|Many)|replaceOne)\(
    | \.(?:delete_all|destroy_all|drop_all)\b | \.objects\.[^\n;]{0,200}\.delete\(""",
    re.VERBOSE | re.IGNORECASE,
)
_ROLLED_BACK = regex(r"\s*BEGIN\b(?!.*\bCOMMIT\b).*\bROLLBACK[\s;]*", re.IGNORECASE | re.DOTALL)
_DROPS_KEYS = names("flushall flushdb del unlink hdel ltrim xtrim xdel swapdb")
_REPLACES_DATA = names("drop reset truncate wipe purge delete teardown restore dump backup")
_GLUED_OPTION = regex(r"^(--[\w-]+=|-[ceqQ])")


def is_queried_by(name: str, wording: Wording) -> bool:
    return name in _CLIENTS or name in _ON_A_FILE or name in _KEY_VALUE or not _QUERIES.isdisjoint(wording.words[:4])


def drops_data(name: str, args: Sequence[str], call: Invocation) -> bool:
    stdin = call.stdin
    if name in _KEY_VALUE:
        command = read_options(args, "-h -p -a -n -u -s -r -i --user --pass --pattern --cert --key --cacert").operands
        lines = [line.split() for line in (stdin.output or "").splitlines()]
        return any(words[0].lower() in _DROPS_KEYS for words in (command, *lines) if words)
    if name in _ON_A_FILE and _is_scratch([arg for arg in args if not arg.startswith("-")], call):
        return False
    # A file of statements is not opened, so only its name can tell.
    files = [stdin.file, *read_options(args, "-f --file").values("-f --file")]
    if any(_REPLACES_DATA.intersection(pieces(file_stem(file))) for file in files):
        return True
    texts = [_GLUED_OPTION.sub("", arg) for arg in args] + [stdin.output or ""]
    statements = (_NO_CODE.sub(" ", filled(text, "x")) for text in texts)
    return any(_DROPS.search(text) and not _ROLLED_BACK.fullmatch(text) for text in statements)


def _is_scratch(operands: list[str], call: Invocation) -> bool:
    database = operands[0] if operands else ":memory:"
    return database == ":memory:" or (is_known(database) and call.effects.place.is_temp(call.folder(database)))
