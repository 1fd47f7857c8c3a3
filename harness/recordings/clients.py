"""The transcripts of every client that batonpass has hooks for. The client's own decoder reads the rows."""

import re
from collections.abc import Iterator
from typing import ClassVar

from batonpass.analysis.intent import fold
from batonpass.analysis.intent.deeds import deeds_in
from batonpass.harness.recordings.reader import Event, Reader, Row
from batonpass.hosts.clients import dialogs, transcripts
from batonpass.hosts.clients.common import other, unknown
from batonpass.hosts.clients.hook_events import Finished, Interrupted, PlanAnswered
from batonpass.hosts.clients.host import Host
from batonpass.hosts.clients.tasks import Printed

_ASKS_LEAVE = re.compile(
    r"\b(?:approv(?:e|al)|confirm|proceed|go|continue|allow|run|ok(?:ay)? to|(?:shall|should|may|can) i)\b"
    r"|确认|批准|同意|允许|执行|继续|开始|可以"
)
_PLAN_FILE = other("plan_file", {})  # Writing it is no change, also where the user keeps it in the project.


class TranscriptReader(Reader):
    host: ClassVar[Host]
    decoder: ClassVar[type[transcripts.Decoder]]
    shares_workspace = True

    def __init__(self) -> None:
        super().__init__()
        self._decoder = self.decoder()
        self._rows: dict[str, None] = {}  # Their ids, in order.
        self._folder = self._project = self._plan_file = ""
        self._window: int | None = None
        self._stop: Event | None = None  # Due, unless the agent turns out to go on.
        self._running: dict[str, tuple[transcripts.Backgrounded, str]] = {}  # By call, each with its agent.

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
        yield from self._give_up()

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
                if human and text.strip():  # Only a result tells of an approval, and a reply ends the wait for one.
                    yield from self._give_up(only_approved=True)
                yield from self.heard(text, human=human)
            case transcripts.Answered(dialog, answers):
                yield from self._answered(dialogs.replies(dialog, answers))
            case PlanAnswered(approve, plan, text, by_human) if approve or text:
                origin = "human" if by_human else "host"
                yield self.event("plan_answered", approve=approve, plan=plan, text=text, origin=origin)
            case transcripts.Called(call, tool, given, in_folder):
                place = {"cwd": self._folder or "."} if in_folder else {}
                fields = self.host.dialect.call_fields(tool, given)
                if fields["kind"] in ("write", "edit") and fields["path"] == self._plan_file:
                    fields = _PLAN_FILE
                yield self.called(call, place | fields)
            case transcripts.PlanMode(file=file) if file:
                self._plan_file = file
            case transcripts.Result(call, outcome, approved):
                yield self.returned(call, outcome) | {"approved": approved}
            case transcripts.Backgrounded(call):
                self._running[call] = (entry, self.agent)
            case Printed():
                for started, _ in self._running.values():
                    if started.task.id == entry.task:
                        started.task.see(entry)
            case Finished():
                yield from self._end(entry)
            case transcripts.MayStop(interrupted):
                self._stop = self.event("stop", interrupted=interrupted)
            case Interrupted():
                self._stop = self.event("stop", interrupted=True)
            case transcripts.GoesOn():
                self._stop = None
            case transcripts.TurnOver(background) if stop := self._stop:
                self._stop = None
                if not background:
                    yield from self._give_up()
                yield stop | {"background": background}
            case transcripts.Compacted():
                yield from self.compacted()
            case transcripts.Unknown(kind, row):
                self.skip(kind, row)

    def _answered(self, replies: list[dialogs.Reply]) -> Iterator[Event]:
        """A recorded agent may never have seen batonpass's questions, so any request for permission counts."""
        requests = [each for each in replies if _ASKS_LEAVE.search(asked := fold(each.question)) or deeds_in(asked)]
        yield from self._events(transcripts.Heard("\n".join(each.words for each in requests)))
        yield from (self.event("user_message", **each.as_remark()) for each in replies if each not in requests)

    def _end(self, end: Finished) -> Iterator[Event]:
        for call, (started, agent) in list(self._running.items()):
            if end.outcome and end.ends(call, started.task):
                del self._running[call]
                result = self.returned(call, started.task.ended(end.outcome, end.log))
                yield result | {"agent": agent, "approved": started.approved}

    def _give_up(self, *, only_approved: bool = False) -> Iterator[Event]:
        for call, (started, _) in list(self._running.items()):
            if started.approved or not only_approved:
                yield from self._end(Finished(call, unknown()))

    def _move_to(self, position: transcripts.Position) -> None:
        if position.row:
            self._rows[position.row] = None
        self.session, self._project = position.session or self.session, position.project or self._project
        self.agent = self.agent if position.agent is None else position.agent
        self.see_time(position.time)
        self.see_root(position.folder)
        if self.root and position.folder:
            self._folder = position.folder


def reader_for(client: Host, its_decoder: type[transcripts.Decoder]) -> type[Reader]:
    class ClientReader(TranscriptReader):
        host, decoder = client, its_decoder
        format = its_decoder.format
        tools = client.dialect.TOOLS | dict(its_decoder.extra_tools) | {_PLAN_FILE["name"]: "read"}
        marks_failures = its_decoder.marks_failures
        recognises = staticmethod(its_decoder.recognises)

    return ClientReader
