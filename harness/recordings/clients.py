"""The transcripts of every client that batonpass has hooks for. The client's own decoder reads the rows."""

from collections.abc import Iterator
from typing import ClassVar

from batonpass.harness.recordings.reader import Event, Reader, Row
from batonpass.hosts.clients import transcripts
from batonpass.hosts.clients.hook_events import Interrupted
from batonpass.hosts.clients.host import Host


class TranscriptReader(Reader):
    host: ClassVar[Host]
    shares_workspace = True

    def __init__(self) -> None:
        super().__init__()
        self._decoder = self.host.decoder()
        self._rows: dict[str, None] = {}  # Their ids, in order.
        self._folder = self._project = ""
        self._window: int | None = None
        self._stop: Event | None = None  # Due, unless the agent turns out to go on.

    @property
    def workspace(self) -> str:
        return self.root or self._project

    @property
    def origin(self) -> str:
        return next(iter(self._rows), super().origin)

    def read(self, row: Row) -> Iterator[Event]:
        for entry in self._decoder.decode(row):
            if isinstance(entry, transcripts.Position) and entry.row in self._rows:
                return  # A repeat. The rest of it is not decoded.
            yield from self._events(entry)

    def finish(self) -> Iterator[Event]:
        for entry in self._decoder.finish():
            yield from self._events(entry)

    def _events(self, entry: transcripts.TranscriptEntry) -> Iterator[Event]:
        match entry:
            case transcripts.Position():
                self._move_to(entry)
            case transcripts.Reading(tokens, window, replayed=True):
                self._window = window or self._window
                yield from self.used(tokens, self._window)
            case transcripts.Said(text=text, replayed=True):
                yield from self.said(text)
            case transcripts.Heard(text, human):
                yield from self.heard(text, human=human)
            case transcripts.Called(call, tool, given, in_folder):
                place = {"cwd": self._folder or "."} if in_folder else {}
                yield self.called(call, place | self.host.dialect.call_fields(tool, given))
            case transcripts.Result(call, outcome, approved):
                yield self.returned(call, outcome) | {"approved": approved}
            case transcripts.MayStop(interrupted):
                self._stop = self.event("stop", interrupted=interrupted)
            case Interrupted():
                self._stop = self.event("stop", interrupted=True)
            case transcripts.GoesOn():
                self._stop = None
            case transcripts.TurnOver(background) if stop := self._stop:
                self._stop = None
                yield stop | {"background": background}
            case transcripts.Compacted():
                yield from self.compacted()
            case transcripts.Unknown(kind, row):
                self.skip(kind, row)

    def _move_to(self, position: transcripts.Position) -> None:
        if position.row:
            self._rows[position.row] = None
        self.session, self._project = position.session or self.session, position.project or self._project
        self.agent = self.agent if position.agent is None else position.agent
        self.see_time(position.time)
        self.see_root(position.folder)
        if self.root and position.folder:
            self._folder = position.folder


def reader_for(client: Host) -> type[Reader]:
    class ClientReader(TranscriptReader):
        host = client
        format = client.decoder.format
        tools = client.dialect.TOOLS | dict(client.decoder.extra_tools)
        marks_failures = client.decoder.marks_failures
        recognises = staticmethod(client.decoder.recognises)

    return ClientReader
