"""One state of the search: a store, a workspace, a clock, and what the monitors and the actors remember."""

from collections.abc import Hashable, Mapping
from datetime import UTC, datetime
from typing import Any, Self

from attrs import Factory, define, evolve

from batonpass.engine.codec import Record
from batonpass.engine.events import Envelope
from batonpass.engine.records import key
from batonpass.engine.text import digest
from batonpass.engine.verdicts import Decision
from batonpass.formats.policy import Policy
from batonpass.harness.crashes import CrashPoints
from batonpass.harness.driver import NO_TRUTH, Driver, Event
from batonpass.harness.guessing import Guesses
from batonpass.harness.monitors import Truth
from batonpass.harness.monitors.status import Status
from batonpass.harness.verification import abstraction
from batonpass.harness.verification.abstraction import Shape
from batonpass.harness.virtual import VirtualWorkspace
from batonpass.machines.ledger.state import LedgerSettings
from batonpass.machines.registry import Registry
from batonpass.machines.session import actions
from batonpass.stores.memory import MemoryStore

START = datetime(2026, 1, 5, tzinfo=UTC).timestamp()
FILES = {"src/app.py": "size = 0\n", "docs/notes.md": "notes\n"}


@define
class Memory:
    """What the states under one policy share. Most events and statuses are met very often."""

    parsed: dict[str, Envelope] = Factory(dict)
    statuses: dict[Hashable, Status] = Factory(dict)  # By all that one depends on.
    warned: set[str] = Factory(set)  # How sessions note the warnings that they have been given.
    said: set[tuple[str, str]] = Factory(set)  # Each finding's rule and text.


class SearchState(Driver):
    store: MemoryStore
    workspace: VirtualWorkspace
    crash_points: CrashPoints

    def __init__(self, registry: Registry, policy: Policy, *, watched: bool, recorded: bool = False) -> None:
        super().__init__(registry, policy, VirtualWorkspace(FILES), now=START, watched=watched)
        self.seen_status = self.status()
        self.memory = Memory()
        self.launch: Mapping[str, str] = {}  # The last one that a tick gave out.
        self.events: list[dict[str, Any]] | None = [] if recorded else None
        self._guesses = [Guesses(protocol, policy) for protocol in registry.custom]
        self._sent = 0
        self._outside: dict[str, Any] = {}  # What has happened since the last event.
        self._stored: dict[str, Record] = {}
        self._shapes: dict[str, Shape | None] = {}
        self._looked_at = self.now
        self._begin_move(0)

    def branch(self, crash_at: int = 0) -> Self:
        """A twin, ready for one move. `crash_at` numbers the point in that move at which the engine dies."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin.store, twin.workspace = self.store.copy(), self.workspace.copy()
        twin._begin_move(crash_at)
        return twin

    def put(self, path: str, text: str | None) -> None:
        """A change that the engine does not make: a tool's, or a person's. None deletes the file."""
        self.workspace.put(path, text)
        self._note(files={**self._outside.get("files", {}), path: text})

    def make_unwritable(self, *folders: str) -> None:
        self.workspace.unwritable = set(folders)
        self._note(unwritable=folders)

    def change_settings(self, **settings: Any) -> None:
        self.change_policy(evolve(self.book.given_policy, **settings))
        self.memory = Memory()
        self._note(policy=settings)

    def send(self, event: Event, truth: Truth = NO_TRUTH) -> Decision:
        """Each event meets a fresh process, which first finishes what a dead one has left. Raises `Violation`."""
        self._sent += 1
        if (parsed := self.memory.parsed.get(text := repr(event))) is None:
            parsed = self.memory.parsed[text] = self.parse(event)
        envelope = Envelope(parsed.event, self.now, parsed.session, id=f"e{self._sent}")
        crashes = self.crash_points.crashes
        self.restart()
        self._write_down(event, envelope.id)
        decision = self.submit(envelope, event)
        if self.crash_points.crashes > crashes:
            self._note(crash="the engine died on the event before, so it is sent again")
            self._write_down(event, envelope.id)
        for turn in self.turns:
            self.taken.update(turn.taken)
            if fresh := {(each.rule.name, each.text.en) for each in turn.reports} - self.memory.said:
                self.memory.said |= fresh
                self.memory.warned.update(digest(*finding)[:8] for finding in fresh)
        self.verdicts += (decision.verdict,)
        self.denials.update(each.rule for each in decision.findings if each.verdict == "deny" == decision.verdict)
        self.entered += ({move.machine: str(move.target) for turn in self.turns for move in turn.moves},)
        self.watch(event, truth, decision)
        return decision

    def watch(self, event: Event, truth: Truth, decision: Decision) -> None:
        if self.monitors is None:  # The moves read the status too.
            self.seen_status = self._status_after(event, truth, decision)
        super().watch(event, truth, decision)

    def slip_in(self, session: str) -> None:
        """Another process answers a `status`, and leaves this one's effects alone."""
        self._new_pipeline(self._context()).step(Envelope(actions.Status(), self.now, session), {})

    def fingerprint(self, *, calls: bool) -> int:
        if self._looked_at != self.now:  # Records change only with an event, and each is followed by a look.
            self._look()
        workspace = self.workspace
        actors = abstraction.shape_of_text(
            f"{self.launch.get('prompt')} {sorted(workspace.unwritable)} {self.book.policy.auto_handoff} "
            f"{self.book.own_digest}"
        )
        shapes = (actors, *filter(None, self._shapes.values()))
        return hash((abstraction.fingerprint(shapes, self._stored, workspace.files, calls=calls), self.monitors))

    def calls_in_batch(self, line: str) -> int:
        return abstraction.calls_used(key("marathon", line), self._stored)[0]

    def _begin_move(self, crash_at: int) -> None:
        self.crash_points = CrashPoints(crash_at, before_first_commit=False)
        self.taken: set[object] = set()  # The branches of the charts.
        self.verdicts: tuple[str, ...] = ()
        self.entered: tuple[dict[str, str], ...] = ()  # For each event, where it left the machines that it moved.
        self.denials: set[str] = set()  # The rules that refused.
        self.capped = False  # A stop passed only by the stop cap, or by something else that is no way out.
        self.restart()

    def _write_down(self, event: Event, id: str) -> None:
        if self.events is not None:
            at = f"{datetime.fromtimestamp(self.now, UTC):%Y-%m-%dT%H:%M:%SZ}"
            self.events.append({**event, "id": id, "at": at} | ({"before": self._outside} if self._outside else {}))
            self._outside = {}

    def _note(self, **happened: Any) -> None:
        if self.events is not None:
            self._outside = self._outside | happened

    def _status_after(self, event: Event, truth: Truth, decision: Decision) -> Status:
        self._look()
        known, ledger = self.memory.statuses, self.workspace.files.get(self.book.policy.of(LedgerSettings).path)
        sources = self.now, ledger, *filter(None, self._shapes.values()), *abstraction.shown_in_status(self._stored)
        if (status := known.get(sources)) is None:
            status = known[sources] = self.status()
        return status

    def _look(self) -> None:
        """Bring the shapes up to date."""
        stored, shapes = self.records(), self._shapes
        known = self._stored if self._looked_at == self.now else {}
        self._shapes = {
            name: shapes[name]
            if known.get(name) is record
            else abstraction.shape_of_record(name, record, self.now, self.memory.warned, self._guesses)
            for name, record in stored.items()
        }
        self._stored, self._looked_at = stored, self.now
