"""Where state is kept: in memory, in a SQLite file or on a Postgres server."""

import os
from urllib.parse import unquote

from batonpass.engine.errors import InputError
from batonpass.engine.store import Store
from batonpass.stores.common import needs_postgres

Location = str | os.PathLike[str]


def is_postgres(location: Location) -> bool:
    return isinstance(location, str) and location.lower().startswith(("postgres://", "postgresql://"))


def sqlite_path(location: Location) -> str:
    """The file that a path or a `sqlite:///` URL names. As in SQLAlchemy, a fourth slash starts an absolute path."""
    path = os.fspath(location)
    if isinstance(location, str) and "://" in path:
        scheme, _, rest = path.partition("://")
        if scheme.lower() != "sqlite" or not rest.startswith("/"):
            raise InputError(
                f"store: cannot use a {scheme}:// address of this form. "
                'Give "memory", a path, sqlite:///PATH or postgresql://HOST/DATABASE.'
            )
        path = unquote(rest[1:])
    if not path or "\0" in path:
        raise InputError("store: the path is empty or holds a NUL character.")
    return os.path.expanduser(path)


def open_store(location: Location) -> Store:
    """Open "memory", a path, a `sqlite:///` URL or a `postgresql://` URL."""
    if location == "memory":
        from batonpass.stores.memory import MemoryStore

        return MemoryStore()
    if is_postgres(location):
        with needs_postgres():
            from batonpass.stores.postgres import PostgresStore
        return PostgresStore(str(location))
    from batonpass.stores.sqlite import SqliteStore

    return SqliteStore(sqlite_path(location))
