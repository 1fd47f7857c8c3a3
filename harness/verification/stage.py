"""The real pipeline and `decide`, run on whichever store and workspace a scene brings."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from batonpass import Engine
from batonpass.analysis.paths import Place
from batonpass.engine.codec import Record, converter
from batonpass.engine.events import Envelope, Event
from batonpass.engine.pipeline import DecisionSettings, Pipeline
from batonpass.engine.store import Commit, Scope, Store
from batonpass.engine.text import digest
from batonpass.engine.verdicts import Decision
from batonpass.engine.workspace import NOMINAL_ROOT
from batonpass.formats.policy import overlaid
from batonpass.harness.monitors import Monitors
from batonpass.harness.probes.crashes import Crash, CrashingStore
from batonpass.harness.probes.turns import WatchedPipeline
from batonpass.harness.virtual import VirtualWorkspace
from batonpass.machines.decide import RulebookDecider
from batonpass.machines.registry import Registry
from batonpass.machines.rulebook import Rulebook
from batonpass.machines.session.actions import Status
from batonpass.runtime.effects import LiveContext
from batonpass.runtime.parsing import parse_event
from batonpass.runtime.tools import Classifier
from batonpass.stores.memory import MemoryStore

SCOPE = Scope("", NOMINAL_ROOT)


class Probe:
    """Follows one move: the rows that it takes, and the points at which the process could die. At one, it does.

    An effect runs between two commits, so a crash on either side of each commit meets all that can be left.
    """

    def __init__(self, crash_at: int = 0) -> None:
        self.crash_at, self.points = crash_at, 0
        self.taken: set[object] = set()
        self.meanwhile: Callable[[], object] | None = None  # What others do between the first commit and its effects.
        self.begun = False  # This event has made a commit. To die before that is not to have heard it.

    def before_commit(self) -> None:
        if self.begun:
            self._point()

    def after_commit(self, commit: Commit) -> None:
        self.begun = True
        self._point()

    def _point(self) -> None:
        self.points += 1
        if self.meanwhile and self.points == 1:
            self.meanwhile()
        if self.points == self.crash_at:
            raise Crash


class Stage:
    """What all the states of one search share."""

    def __init__(self, machines: Sequence[str], policy: Mapping[str, Any]) -> None:
        protocols = Registry(machines).protocols
        # The monitors go by the policy alone, so it must say that the other machines' rules are off.
        used = {rule for protocol in protocols for rule in protocol.rules}
        unused = {name: "off" for name, rule in Registry().rules.items() if not (rule in used or rule.fixed)}
        engine = Engine(None, store=MemoryStore(), policy=overlaid(policy, {"rules": unused}), machines=machines)
        self.machines, self.policy = machines, policy
        self.monitors = Monitors.of(engine.policy)
        self.book = Rulebook(protocols, engine.policy, Place(NOMINAL_ROOT), on_disk=True)
        place = self.book.place
        self._classifier = Classifier(place)
        self._settings = Record(
            DecisionSettings(
                converter.unstructure(engine.policy), tuple(machines), NOMINAL_ROOT, place.home, place.temp, True
            )
        )
        self.warned: set[str] = set()  # How sessions note the warnings that they have been given.
        self.statuses: dict[Hashable, Mapping[str, Any]] = {}  # By all that one depends on. Most states are met often.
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
        probe.begun = False
        with self._pipeline(CrashingStore(store, probe), workspace, probe) as pipeline:
            return pipeline.submit(Envelope(self._understand(event), at, event.get("session", ""), id=id), event)

    def slip_in(self, session: str, at: float, store: MemoryStore, workspace: VirtualWorkspace, probe: Probe) -> None:
        """Another process answers a `status`, and leaves this one's effects alone."""
        with self._pipeline(store, workspace, probe) as pipeline:
            pipeline.step(Envelope(Status(), at, session), {})

    def status(self, at: float, store: MemoryStore, workspace: VirtualWorkspace) -> Mapping[str, Any]:
        pipeline = Pipeline(RulebookDecider(self.book), LiveContext(workspace, store, SCOPE), self._settings)
        return pipeline.step(Envelope(Status(), at), {}, commit=False).decision.result

    @contextmanager
    def _pipeline(self, store: Store, workspace: VirtualWorkspace, probe: Probe) -> Iterator[Pipeline]:
        pipeline = WatchedPipeline(RulebookDecider(self.book), LiveContext(workspace, store, SCOPE), self._settings)
        pipeline.turns = []
        try:
            yield pipeline
        finally:
            for turn in pipeline.turns:
                probe.taken.update(turn.taken)
                self.warned.update(digest(report.rule.name, report.text.en)[:8] for report in turn.reports)

    def _understand(self, event: Mapping[str, Any]) -> Event:
        text = repr(event)
        if text not in self._understood:
            envelope = parse_event(event, self.book, self._classifier, lambda: (0, 0))
            self._understood[text] = envelope.event
        return self._understood[text]
