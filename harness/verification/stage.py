"""The real pipeline and `decide`, run on whichever store and workspace a scene brings."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, TypeVar, cast

from batonpass import Engine
from batonpass.engine.codec import Record, converter
from batonpass.engine.events import Envelope, Event
from batonpass.engine.store import Commit, Scope, Snapshot, Store
from batonpass.engine.text import digest
from batonpass.engine.verdicts import Decision
from batonpass.harness.monitors import Monitors
from batonpass.harness.virtual import VirtualWorkspace
from batonpass.machines.catalog import known_rules, select
from batonpass.machines.paths import Place
from batonpass.machines.policy import overlaid
from batonpass.machines.rulebook import Rulebook
from batonpass.machines.session.actions import Status
from batonpass.machines.tools import Classifier
from batonpass.machines.understand import understand
from batonpass.runtime.pipeline import Pipeline, Settings, Step
from batonpass.runtime.site import LiveSite
from batonpass.stores.memory import MemoryStore

T = TypeVar("T")

ROOT = VirtualWorkspace().root
SCOPE = Scope("", ROOT)


class Crash(BaseException):
    """The process dies, so nothing in it may catch this."""


class Probe:
    """Follows one move: the rows that it takes, and the points at which the process could die. At one, it does."""

    def __init__(self, crash_at: int = 0) -> None:
        self.crash_at, self.points = crash_at, 0
        self.taken: set[object] = set()
        self.meanwhile: Callable[[], object] | None = None  # What others do between the first commit and its effects.

    def point(self) -> None:
        self.points += 1
        if self.meanwhile and self.points == 1:
            self.meanwhile()
        if self.points == self.crash_at:
            raise Crash


class _ProbedStore:
    """An effect runs between two commits, so a crash on either side of each commit meets all that can be left."""

    def __init__(self, store: MemoryStore, probe: Probe) -> None:
        self._store, self._probe, self._begun = store, probe, False

    def transact(self, scope: Scope, work: Callable[[Snapshot], tuple[Commit | None, T]]) -> T:
        def probed(snapshot: Snapshot) -> tuple[Commit | None, tuple[bool, T]]:
            commit, value = work(snapshot)
            if commit and self._begun:
                self._probe.point()
            return commit, (commit is not None, value)

        committed, value = self._store.transact(scope, probed)
        if committed:
            self._begun = True
            self._probe.point()
        return value


class _WatchedPipeline(Pipeline):
    taken: set[object]
    warned: set[str]

    def step(self, envelope: Envelope, payload: Mapping[str, Any], *, done: str = "", commit: bool = True) -> Step:
        step = super().step(envelope, payload, done=done, commit=commit)
        if step.turn:
            self.taken.update(step.turn.taken)
            self.warned.update(digest(report.rule.name, report.text.en)[:8] for report in step.turn.reports)
        return step


class Stage:
    """What all the states of one search share."""

    def __init__(self, machines: Sequence[str], policy: Mapping[str, Any]) -> None:
        protocols = select(machines)
        # The monitors go by the policy alone, so it must say that the other machines' rules are off.
        used = {rule for protocol in protocols for rule in protocol.rules}
        unused = {name: "off" for name, rule in known_rules().items() if not (rule in used or rule.fixed)}
        engine = Engine(None, store=MemoryStore(), policy=overlaid(policy, {"rules": unused}), machines=machines)
        self.machines, self.policy = machines, policy
        self.monitors = Monitors.of(engine)
        self.book = Rulebook(protocols, engine.policy, Place(ROOT), on_disk=True)
        place = self.book.place
        self._classifier = Classifier(place)
        self._settings = Record(
            Settings(converter.unstructure(engine.policy), tuple(machines), ROOT, place.home, place.temp, True)
        )
        self.warned: set[str] = set()  # How sessions note the warnings that they have been given.
        self._understood: dict[str, Event] = {}

    def submit(
        self,
        event: Mapping[str, Any],
        id: str,
        at: float,
        store: MemoryStore,
        workspace: VirtualWorkspace,
        probe: Probe,
    ) -> Decision:
        """Each event meets a fresh process, which first finishes what a dead one has left."""
        pipeline = self._pipeline(cast(Store, _ProbedStore(store, probe)), workspace, probe)
        return pipeline.submit(Envelope(self._understand(event), at, event.get("session", ""), id=id), event)

    def slip_in(self, session: str, at: float, store: MemoryStore, workspace: VirtualWorkspace, probe: Probe) -> None:
        """Another process answers a `status`, and leaves this one's effects alone."""
        self._pipeline(store, workspace, probe).step(Envelope(Status(), at, session), {})

    def status(self, at: float, store: MemoryStore, workspace: VirtualWorkspace) -> Mapping[str, Any]:
        pipeline = Pipeline(self.book, LiveSite(workspace, store, SCOPE), self._settings)
        return pipeline.step(Envelope(Status(), at), {}, commit=False).decision.result

    def _pipeline(self, store: Store, workspace: VirtualWorkspace, probe: Probe) -> Pipeline:
        pipeline = _WatchedPipeline(self.book, LiveSite(workspace, store, SCOPE), self._settings)
        pipeline.taken, pipeline.warned = probe.taken, self.warned
        return pipeline

    def _understand(self, event: Mapping[str, Any]) -> Event:
        text = repr(event)
        if text not in self._understood:
            envelope = understand(event, self.book, self._classifier, lambda: datetime.fromtimestamp(0, UTC))
            self._understood[text] = envelope.event
        return self._understood[text]
