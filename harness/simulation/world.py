"""The engine on a virtual clock and workspace, and the steps that are played on it.

Any subsequence of a run's steps can be played again.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any

from attrs import evolve, frozen

from batonpass.engine.errors import BatonpassError
from batonpass.engine.store import Store
from batonpass.engine.verdicts import Decision
from batonpass.harness.crashes import CrashingWorkspace, CrashPoints
from batonpass.harness.driver import NO_TRUTH, Driver, Event
from batonpass.harness.monitors import Does, Truth, Violation
from batonpass.harness.monitors.seen import require
from batonpass.harness.monitors.status import Status, questions_of
from batonpass.harness.simulation.project import FILES
from batonpass.harness.simulation.remedies import Remedies
from batonpass.harness.simulation.task import Task, outcome_of
from batonpass.runtime.home import PathName
from batonpass.runtime.policies import Loaded, load_policy


@frozen
class Launched:
    """Stands for a baton, whose id and prompt change with all that came before."""

    tick: str  # The event's id.
    line: str


@frozen
class Send:
    event: Mapping[str, Any]
    now: float
    truth: Truth = Truth()
    changes: tuple[tuple[str, str | None], ...] = ()  # To files, if this call is allowed.
    commits: bool = False  # This call does.
    task: Task | None = None  # For an agent's call or action.
    remedy_on: str = ""  # The line, for the result of a call that a rule of the policy's own called for.
    launched: Launched | None = None  # For a prompt or a failed launch.
    crash_at: int = 0  # The boundary at which the process dies. It is restarted, and the event sent again.


@frozen
class Repeat:
    id: str


@frozen
class Append:
    """Somebody else edits a file."""

    path: str
    text: str


@frozen
class Protect:
    """From now on, these paths and no others cannot be written."""

    paths: tuple[str, ...] = ()


@frozen
class Restart:
    pass


RunStep = Send | Repeat | Append | Protect | Restart


START = 1_790_000_000.0
EVENT_SECONDS = 2
_ROUTINE = ("tool_call", "tool_result", "usage")
_NO_STATUS: Status = {"lines": [], "sessions": [], "leases": []}

GivenPolicy = Mapping[str, Any] | PathName  # Each process loads it for itself, with the machines that it names.


class Varied(dict[str, Any]):
    """What a policy file says, with a setting changed."""

    folder = ""  # The file's, where its machines lie.


def load(policy: GivenPolicy) -> Loaded:
    return load_policy(policy, workspace=policy.folder if isinstance(policy, Varied) else "")


class _QuickDriver(Driver):
    """Takes no status after a routine event that met silence. What that changed is judged at the next status."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._states: dict[str, Mapping[str, str]] = {}  # By session, when the last status was taken.

    def _status_after(self, event: Event, truth: Truth, decision: Decision) -> Status:
        session = event.get("session", "")
        writes = event["type"] == "tool_call" and truth.does not in (Does.READ, Does.RUN)
        silent = decision.allowed and not decision.to_user and decision.states == self._states.get(session)
        if silent and event["type"] in _ROUTINE and not (writes or questions_of(self.seen_status, session)):
            return self.seen_status
        self._states[session] = decision.states
        return self.status()


class World:
    """Plays steps, and raises `Violation` at the first that breaks an invariant. Without a policy, all is allowed."""

    def __init__(
        self,
        policy: GivenPolicy | None,
        open_store: Callable[[], Store] | None = None,
        workspace: CrashingWorkspace | None = None,
        namespace: str = "",
    ) -> None:
        self.now = START
        self.workspace = workspace or CrashingWorkspace(FILES)
        self.points = self.workspace.points = CrashPoints()
        self.steps: list[RunStep] = []
        self.answered: dict[str, tuple[Event, Decision]] = {}  # By the event's id.
        self.launches: dict[Launched, Mapping[str, str]] = {}
        self.crash_at = 0  # For the next event.
        self.driver: Driver | None = None
        self._pending: dict[str, str] = {}  # The session of each call that may still have its result.
        self._left_failing: set[tuple[str, str]] = set()  # Lines and commands.
        self._names: Counter[str] = Counter()
        self.remedies: Remedies | None = None
        if policy is not None:
            loaded = load(policy)
            options = {"now": START, "namespace": namespace, "crash_points": self.points, "watched": True}
            self.driver = _QuickDriver(loaded.registry, loaded.policy, self.workspace, open_store, **options)
            self.remedies = Remedies(self.driver)

    @property
    def status(self) -> Status:
        return self.driver.seen_status if self.driver else _NO_STATUS

    def new_name(self, prefix: str) -> str:
        self._names[prefix] += 1
        return f"{prefix}{self._names[prefix]}"

    def go_on_from(self, other: "World") -> None:
        """After playing its steps, give out no name that it did."""
        self._names = other._names.copy()

    def stamped(self, event: Event, truth: Truth = NO_TRUTH, **more: Any) -> Send:
        """The step that sends this event, with its id and its time."""
        self.now += EVENT_SECONDS
        at = datetime.fromtimestamp(self.now, UTC).isoformat()
        crash_at, self.crash_at = self.crash_at, 0
        return Send({**event, "id": self.new_name("e"), "at": at}, self.now, truth, crash_at=crash_at, **more)

    def send(self, event: Event, truth: Truth = NO_TRUTH, **more: Any) -> Decision:
        return self.decision_on(self.stamped(event, truth, **more))

    def decision_on(self, step: Send) -> Decision:
        return Decision() if (decision := self.play(step)) is None else decision

    def play(self, step: RunStep) -> Decision | None:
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
            case Restart() if self.driver:
                self.driver.restart()
        return None

    def event_of(self, step: Send) -> Event | None:
        if step.launched is None:
            return step.event
        if (launch := self.launches.get(step.launched)) is None:
            return None
        failed = step.event["type"] == "launch_failed"
        return {**step.event, "baton": launch["baton"]} if failed else {**step.event, "text": launch["prompt"]}

    def _send(self, step: Send) -> Decision | None:
        event, truth = self.event_of(step), step.truth
        if event is None:
            return None
        if step.task and event["type"] == "action":
            # After a failure that a rule called for, sound work may get either headline.
            in_doubt = any(line == step.task.line for line, _ in self._left_failing)
            truth = evolve(truth, flaw=step.task.flaw(self.workspace) or (None if in_doubt else ""))
        elif step.task and truth.check and outcome_of(event, step.task, self.workspace).truth != truth:
            return None  # Without the steps that were left out, this check would not end as it did.
        if step.launched and event["type"] == "user_message":
            truth = Truth(baton=self.launches[step.launched]["baton"])
        if event["type"] == "tool_result" and self._pending.pop(event["call"], None) is None:
            truth = NO_TRUTH  # Its call was refused, or is over.
        elif step.remedy_on:
            (self._left_failing.discard if event["ok"] else self._left_failing.add)((step.remedy_on, truth.call))
        self.now = step.now
        decision = self._deliver(event, step.crash_at)
        self._note(event, decision)
        if self.driver:
            self.driver.watch(event, evolve(truth, disk_fails=True) if self.workspace.unwritable else truth, decision)
        for path, content in step.changes if decision.allowed else ():
            self.workspace.put(path, content)
        if step.commits and decision.allowed:
            self.workspace.commit()
        return decision

    def _deliver(self, event: Event, crash_at: int = 0) -> Decision:
        if not (driver := self.driver):
            return Decision()
        driver.now = self.now
        self.points.arm(crash_at)
        try:
            return driver.submit(driver.parse(event), event)
        except BatonpassError:
            raise
        except Exception as error:
            raise Violation(9, f"the engine failed on a {event['type']}: {error!r}") from error

    def _note(self, event: Event, decision: Decision) -> None:
        self.answered[event["id"]] = event, decision
        for launch in decision.result.get("launch", ()):
            self.launches[Launched(event["id"], launch["line"])] = launch
        if event["type"] == "tool_call" and decision.allowed:
            self._pending[event["call"]] = event["session"]
        elif event["type"] in ("stop", "session_end", "session_start"):
            over = event.get("previous") if event["type"] == "session_start" else event["session"]
            self._pending = {call: session for call, session in self._pending.items() if session != over}

    def _repeat(self, event: Event, first: Decision) -> None:
        """The second half of invariant 8."""
        decisions = self.points.decisions
        again = self._deliver(event)
        require(8, again.as_dict() == first.as_dict(), f"a repeated {event['type']} got another decision")
        require(8, self.points.decisions == decisions, f"a repeated {event['type']} changed the state")
