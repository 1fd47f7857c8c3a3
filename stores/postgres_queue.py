"""Putting alarms on DBOS's queues, one queue for each scope. `alarms` takes them off."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from urllib.parse import quote, urlencode
from uuid import uuid4

import psycopg
from psycopg.rows import TupleRow

from batonpass.engine.errors import StoreError
from batonpass.engine.store import Scope
from batonpass.stores.common import PAST_ANY_TEXT, needs_postgres, pack

APPLICATION = "batonpass"
SCHEMA = "batonpass_dbos"  # Apart from any DBOS application of the user's in the same database.
WORKFLOW = "ring"
# DBOS gives a workflow only to workers of its version. Its default, a hash of the code, would strand alarms on upgrade.
VERSION = "batonpass-alarms-1"

# DBOS's SQL form of `enqueue_in_transaction`, which spares every writer the import of DBOS and SQLAlchemy.
_ENQUEUE = f"""SELECT {SCHEMA}.enqueue_workflow(
    '{WORKFLOW}', %(queue)s, ARRAY[to_json(%(queue)s::text), to_json(%(due_ms)s::bigint)], workflow_id => %(id)s,
    delay_until_epoch_ms => %(due_ms)s::bigint, app_version => '{VERSION}', application_name => '{APPLICATION}')"""


def digest(first: str, second: str) -> bytes:
    """A short key for a pair of texts. Postgres cannot index long ones."""
    return sha256(pack(first) + PAST_ANY_TEXT + pack(second)).digest()[:16]


def queue_name(scope: Scope) -> str:
    return digest(*scope).hex()


def enqueue(db: psycopg.Connection[TupleRow], queue: str, due: float, workflow_id: str | None = None) -> None:
    # DBOS ignores an id that it has seen, so the alarm's name, which may be used again, cannot serve as one.
    due_ms = math.ceil(min(max(due, 0), 1e15) * 1000)
    db.execute(_ENQUEUE, {"queue": queue, "due_ms": due_ms, "id": workflow_id or str(uuid4())})


def dbos_url(parameters: Mapping[str, str]) -> str:
    """libpq's parameters as the URL that DBOS reads."""
    query = dict(parameters)
    database = query.pop("dbname", "")
    return f"postgresql:///{quote(database, safe='')}?{urlencode(query)}"


def create_queue_tables(name: str, parameters: Mapping[str, str]) -> None:
    with needs_postgres():
        from dbos import DBOS
    with dbos_faults(name):
        DBOS.migrate(dbos_url(parameters), schema=SCHEMA)


@contextmanager
def dbos_faults(name: str) -> Iterator[None]:
    """DBOS raises whatever its drivers do."""
    try:
        yield
    except Exception as error:
        raise StoreError(
            f"The queues in {name} cannot be set up. Check that the server is running and that this role "
            f"may create schemas in the database. (DBOS: {first_line(error)})"
        ) from error


def first_line(error: BaseException) -> str:
    """A driver's message goes on with hints and the statement."""
    return str(error).partition("\n")[0]
