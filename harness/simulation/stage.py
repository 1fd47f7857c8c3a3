"""The real engine on a virtual clock and workspace, with the monitors looking on."""

from collections import Counter
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any

from attrs import evolve

from batonpass import Engine
from batonpass.engine.errors import BatonpassError
from batonpass.engine.store import Scope, Store
from batonpass.engine.verdicts import Decision
from batonpass.harness.monitors import Does, Monitors, Seen, Truth, Violation
from batonpass.harness.monitors.seen import require
from batonpass.harness.monitors.status import Status
from batonpass.harness.probes.crashes import Crash, CrashingStore
from batonpass.harness.probes.replays import check_replay
from batonpass.harness.simulation.crashes import CrashingWorkspace, CrashPoint
from batonpass.harness.simulation.steps import Append, Launched, Protect, Repeat, Restart, Send, Step
from batonpass.harness.simulation.task import FILES
from batonpass.stores.memory import MemoryStore

START = 1_790_000_000.0
EVENT_SECONDS = 2
NO_TRUTH = Truth()
_ROUTINE = ("tool_call", "tool_result", "usage")
_NO_STATUS: Status = {"lines": [], "sessions": [], "leases": []}

Event = Mapping[str, Any]


class Stage:
    """Plays steps, and raises `Violation` at the first that breaks an invariant. Without a policy, all is allowed."""

    def __init__(
        self,
        policy: Mapping[str, Any] | None,
        open_store: Callable[[], Store] | None = None,
        workspace: CrashingWorkspace | None = None,
        namespace: str = "",
    ) -> None:
        self.now = START
        self.workspace = workspace or CrashingWorkspace(FILES)
        self.steps: list[Step] = []
        self.answered: dict[str, tuple[Event, Decision]] = {}  # By the event's id.
        self.launches: dict[Launched, Mapping[str, str]] = {}
        self.crashes = 0
        self.crash_at = 0  # For the next event.
        self._policy, self._open_store = policy, open_store
        self._scope = Scope(namespace, self.workspace.root)
        self._fuse = self.workspace.fuse = CrashPoint()
        self._store = open_store() if open_store else MemoryStore()
        self._flights: dict[str, str] = {}  # The session of each call that may still have its result.
        self._states: dict[str, Mapping[str, str]] = {}
        self._names: Counter[str] = Counter()
        self.engine = self._start()
        self.status: Status = self.engine.status() if self.engine else _NO_STATUS
        self._monitors = Monitors.of(self.engine.policy) if self.engine else Monitors(())

    def new_name(self, prefix: str) -> str:
        self._names[prefix] += 1
        return f"{prefix}{self._names[prefix]}"

    def go_on_from(self, other: "Stage") -> None:
        """After playing its steps, give out no name that it did."""
        self._names = other._names.copy()

    def stamped(self, event: Event, truth: Truth = NO_TRUTH, **more: Any) -> Send:
        """The step that sends this event, with its id and its time."""
        self.now += EVENT_SECONDS
        at = datetime.fromtimestamp(self.now, UTC).isoformat()
        crash_at, self.crash_at = self.crash_at, 0
        return Send({**event, "id": self.new_name("e"), "at": at}, self.now, truth, crash_at=crash_at, **more)

    def send(self, event: Event, truth: Truth = NO_TRUTH, **more: Any) -> Decision:
        return self.play(self.stamped(event, truth, **more)) or Decision()

    def play(self, step: Step) -> Decision | None:
        """A step that refers to something that never happened is skipped."""
        self.steps.append(step)
        match step:
            case Send():
                return self._send(step)
            case Repeat() if step.id in self.answered:
                self._repeat(*self.answered[step.id])
            case Append() if (text := self.workspace.text(step.path)) is not None:
                self.workspace.put(step.path, text + step.text)
            case Protect():
                self.workspace.unwritable = set(step.paths)
            case Restart():
                self._restart()
        return None

    def event_of(self, step: Send) -> Event | None:
        if step.launched is None:
            return step.event
        if (launch := self.launches.get(step.launched)) is None:
            return None
        failed = step.event["type"] == "launch_failed"
        return {**step.event, "baton": launch["baton"]} if failed else {**step.event, "text": launch["prompt"]}

    def check_replay(self) -> None:
        check_replay(self._store, self._scope)

    def close(self) -> None:
        self._store.close()

    def _start(self) -> Engine | None:
        if self._policy is None:
            return None
        store = CrashingStore(self._store, self._fuse)
        return Engine(
            self.workspace, store=store, policy=self._policy, namespace=self._scope.namespace, clock=lambda: self.now
        )

    def _restart(self) -> None:
        if self._open_store:
            self._store.close()
            self._store = self._open_store()
        self.engine = self._start()

    def _send(self, step: Send) -> Decision | None:
        event, truth = self.event_of(step), step.truth
        if event is None:
            return None
        if step.launched and event["type"] == "user_message":
            truth = Truth(baton=self.launches[step.launched]["baton"])
        if event["type"] == "tool_result" and self._flights.pop(event["call"], None) is None:
            truth = NO_TRUTH  # Its call was refused, or is over.
        self.now = step.now
        decision = self._deliver(event, step.crash_at)
        self._note(event, decision)
        if self.engine:
            self._watch(self.engine, event, truth, decision)
        for path, content in step.changes if decision.allowed else ():
            self.workspace.put(path, content)
        return decision

    def _deliver(self, event: Event, crash_at: int = 0) -> Decision:
        self._fuse.boundaries_left = crash_at
        try:
            return self.engine.send(event) if self.engine else Decision()
        except Crash:
            self.crashes += 1
            self._restart()
            return self._deliver(event)
        except BatonpassError:
            raise
        except Exception as error:
            raise Violation(9, f"the engine failed on a {event['type']}: {error!r}") from error
        finally:
            self._fuse.boundaries_left = 0

    def _note(self, event: Event, decision: Decision) -> None:
        self.answered[event["id"]] = event, decision
        for launch in decision.result.get("launch", ()):
            self.launches[Launched(event["id"], launch["line"])] = launch
        if event["type"] == "tool_call" and decision.allowed:
            self._flights[event["call"]] = event["session"]
        elif event["type"] in ("stop", "session_end", "session_start"):
            over = event.get("previous") if event["type"] == "session_start" else event["session"]
            self._flights = {call: session for call, session in self._flights.items() if session != over}

    def _watch(self, engine: Engine, event: Event, truth: Truth, decision: Decision) -> None:
        # The status costs more than the decision. What a quiet step changed in it is judged at the next one.
        session, before = event.get("session", ""), self.status
        writes = event["type"] == "tool_call" and truth.does not in (Does.READ, Does.RUN)
        silent = decision.allowed and not decision.to_user and decision.states == self._states.get(session)
        if writes or not (silent and event["type"] in _ROUTINE):
            self.status, self._states[session] = engine.status(), decision.states
        truth = evolve(truth, disk_fails=True) if self.workspace.unwritable else truth
        self._monitors = self._monitors.after(Seen(event, truth, decision, before, self.status, self.workspace))

    def _repeat(self, event: Event, first: Decision) -> None:
        """The second half of invariant 8."""
        decisions = self._fuse.decisions
        again = self._deliver(event)
        require(8, again.as_dict() == first.as_dict(), f"a repeated {event['type']} got another decision")
        require(8, self._fuse.decisions == decisions, f"a repeated {event['type']} changed the state")
