"""Events as `batonpass feed` takes them. One of the first may name the `workspace`."""

from collections.abc import Iterator

from batonpass.formats import wire
from batonpass.harness.recordings.reader import Event, Reader, Row
from batonpass.hosts.clients.common import string

_TYPES = (*wire.IN_SESSION, *wire.IN_WORKSPACE)


class Events(Reader):
    format = "events"
    shares_workspace = True
    knows_every_call = True

    @staticmethod
    def recognises(row: Row) -> bool:
        return row.get("type") in _TYPES

    def read(self, row: Row) -> Iterator[Event]:
        if "workspace" in row:
            self.see_root(string(row, "workspace"))
        self.session, self.agent = string(row, "session"), string(row, "agent")
        kind = row.get("type")
        # What names a session is meant as an event, so a misspelt type is an error and not another tool's record.
        if kind in _TYPES or "session" in row or not isinstance(kind, str):
            yield dict(row)
        else:
            self.skip(kind, row)
