"""A worker's sessions, from the claim of a baton to the end of its process.

A baton is claimed only when there is room to start it at once. So one that waits cannot expire, and any other worker
may take it.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from attrs import frozen

from batonpass.engine.errors import BatonpassError, InputError
from batonpass.engine.log import logger
from batonpass.formats.wire import Cause
from batonpass.hosts.clients.failures import Failure
from batonpass.hosts.launch.launchers import Resume, WorkspaceLauncher
from batonpass.hosts.launch.watch import Watch
from batonpass.hosts.messages import paragraphs
from batonpass.runtime.core import Launch
from batonpass.runtime.home import NO_LINE

Tell = Callable[[str, str], None]  # A workspace, or "" for the worker itself, and what happened there.


class ErrorReporter:
    """An error in one workspace stops no other, and is reported once for as long as it lasts."""

    def __init__(self, tell: Tell) -> None:
        self._tell = tell
        self._lasting: dict[tuple[str, str], str] = {}
        self.seen = False

    @contextmanager
    def catching(self, root: str, job: str) -> Iterator[None]:
        """An error is over when the same job succeeds there."""
        try:
            yield
        except (BatonpassError, OSError) as error:
            self.seen = True
            if self._lasting.get((root, job)) != str(error):
                self._lasting[root, job] = str(error)
                logger(workspace=root).error("worker job failed", job=job, error=str(error))
                self._tell(root, str(error))
        else:
            self._lasting.pop((root, job), None)


@frozen
class _Started:
    workspace: WorkspaceLauncher
    order: Launch | Resume
    watch: Watch

    @property
    def awaited(self) -> bool:
        return isinstance(self.order, Launch) and self.workspace.awaits(self.order)

    @property
    def session(self) -> str:
        """Empty if it is not known, or cannot be resumed."""
        order = self.order
        if isinstance(order, Resume):
            return order.session
        return self.workspace.queries.successor(order.line, order.baton) if self.workspace.client else ""


class SessionPool:
    """`fill` is safe from threads. All else belongs to one."""

    def __init__(self, max_sessions: int, errors: ErrorReporter) -> None:
        self._max_sessions, self._errors = max_sessions, errors
        self._lock = threading.Lock()
        self._starting = 0  # Places that are held for a claim under way.
        self._running: list[_Started] = []
        self._failed: deque[tuple[WorkspaceLauncher, Launch, Failure]] = deque()  # Until the store has heard.
        self._started_at: dict[WorkspaceLauncher, float] = {}
        self._told_to_wait: set[WorkspaceLauncher] = set()
        self.backlog: set[WorkspaceLauncher] = set()  # Where something was due, and there was no room.

    def __len__(self) -> int:
        return len(self._running)

    @property
    def full(self) -> bool:
        return len(self._running) + self._starting >= self._max_sessions

    @property
    def all_arrived(self) -> bool:
        return not any(each.awaited for each in self._running)

    def in_turn(self, workspaces: Iterable[WorkspaceLauncher]) -> list[WorkspaceLauncher]:
        """Whichever had a session last comes last, so that a busy workspace cannot shut the others out."""
        return sorted(workspaces, key=lambda workspace: self._started_at.get(workspace, 0))

    def fill(self, workspace: WorkspaceLauncher) -> list[str]:
        """Starts what is due, oldest first, for as long as there is room. Returns the lines that are left."""
        self.backlog.discard(workspace)
        lines = workspace.queries.due_lines(time.time())
        for number, line in enumerate(lines):
            with self._place() as held:
                if not held:
                    self.backlog.add(workspace)
                    return lines[number:]
                self._claim_and_start(workspace, line)
        return []

    def tick(self, workspace: WorkspaceLauncher) -> None:
        """As `fill`, and then what needs no room: notices, expired claims, and the sign that a worker runs."""
        waiting = 0
        for line in self.fill(workspace):
            if workspace.queries.has_claimable_baton(line):
                waiting += 1
            else:
                self._claim_and_start(workspace, line)
        while self._resume_one(workspace):
            pass
        if not waiting:
            self._told_to_wait.discard(workspace)
        elif workspace not in self._told_to_wait:
            self._told_to_wait.add(workspace)
            workspace.tell(f"Batons that wait for room: {waiting}. --max-sessions is {self._max_sessions}.")

    def settle(self) -> bool:
        """Takes note of the sessions that have ended, and gives back the batons that failed. True if none did."""
        for started in self._running.copy():
            with self._errors.catching(started.workspace.root, "settle"):
                if started.watch.process.exit_code is not None:
                    self._note_end(started)
                    self._running.remove(started)
                elif started.workspace.client:
                    started.watch.end_if_hung(started.session)
        failures = len(self._failed)
        for _ in range(failures):
            # Never sent twice: a repeat could pass for the next start's failure. If it is lost, the claim expires.
            workspace, launch, failure = self._failed.popleft()
            workspace.tell(f"{_named(launch)} did not start: {failure.error}")
            with self._errors.catching(workspace.root, "settle"):
                workspace.give_back(launch, failure)
        return not failures

    @contextmanager
    def _place(self) -> Iterator[bool]:
        """Holds room for one session, if there is any."""
        with self._lock:
            held = not self.full
            self._starting += held
        try:
            yield held
        finally:
            with self._lock:
                self._starting -= held

    def _claim_and_start(self, workspace: WorkspaceLauncher, line: str) -> None:
        if (launch := workspace.claim(line)) and (failure := self._start(workspace, launch, launch.baton)):
            self._failed.append((workspace, launch, failure))

    def _resume_one(self, workspace: WorkspaceLauncher) -> bool:
        with self._place() as held:
            if not (held and workspace.client):
                workspace.claim(NO_LINE)
                return False
            if not (order := workspace.claim_resume()):
                return False
            again = workspace.reopen(order.session)
            order = Resume(again.session, order.line, paragraphs(order.prompt, again.briefing))
            if failure := self._start(workspace, order, "resume", again.flag, again.session):
                workspace.report(order.session, failure)
            return True

    def _start(self, workspace: WorkspaceLauncher, order: Launch | Resume, label: str, *extra: str) -> Failure | None:
        try:
            watch = Watch(workspace, order.prompt, label, extra)
        except InputError as error:
            return Failure(Cause.CRASH, str(error))
        self._running.append(_Started(workspace, order, watch))
        self._started_at[workspace] = time.monotonic()
        workspace.tell(f"Started {_named(order)}. Its log: {watch.process.log}")
        return None

    def _note_end(self, ended: _Started) -> None:
        workspace, order, process = ended.workspace, ended.order, ended.watch.process
        if isinstance(order, Resume) or not workspace.awaits(order):
            workspace.tell(f"{_named(order)} has ended: {process.outcome()}")
            if (session := ended.session) and (failure := ended.watch.failure(session)):
                workspace.report(session, failure)
        elif failure := ended.watch.failure():
            self._failed.append((workspace, order, failure))
        else:
            # It may have opened a window, or done the work with no hooks. A second start would do the same again.
            workspace.tell(f"{_named(order)} has not arrived yet, though {process.outcome()}")


def _named(order: Launch | Resume) -> str:
    return f"“{order.line}” ({order.baton if isinstance(order, Launch) else 'resumed'})"
