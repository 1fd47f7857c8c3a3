"""One state of the search: a store, a workspace, a clock, and what the monitors and the actors remember."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, Self

from batonpass.engine.codec import Record
from batonpass.engine.records import key
from batonpass.engine.verdicts import Decision
from batonpass.harness.monitors import Seen, Truth
from batonpass.harness.probes.crashes import Crash
from batonpass.harness.probes.replays import check_replay, rows_of
from batonpass.harness.verification import abstraction
from batonpass.harness.verification.abstraction import Shape
from batonpass.harness.verification.stage import SCOPE, Probe, Stage
from batonpass.harness.virtual import VirtualWorkspace
from batonpass.machines.ledger.state import LedgerSettings
from batonpass.stores.memory import MemoryStore

START = datetime(2026, 1, 5, tzinfo=UTC).timestamp()
FILES = {"src/app.py": "size = 0\n", "docs/notes.md": "notes\n"}
_NOTHING_SPECIAL = Truth()


class Scene:
    def __init__(self, stage: Stage, *, recorded: bool = False) -> None:
        self.stage = stage
        self.store, self.workspace, self.now = MemoryStore(), VirtualWorkspace(FILES), START
        self.monitors = stage.monitors
        self.status = stage.status(self.now, self.store, self.workspace)
        self.launch: Mapping[str, str] = {}  # The last one that a tick gave out.
        self.probe = Probe()
        self.verdicts: tuple[str, ...] = ()  # Of the present move.
        self.capped = False  # In the present move, a stop passed only by the stop cap.
        self.events: list[dict[str, Any]] | None = [] if recorded else None
        self._sent = 0
        self._outside: dict[str, Any] = {}  # What has happened since the last event.
        self._rows: dict[str, Record] = {}
        self._shapes: dict[str, Shape | None] = {}
        self._looked_at = self.now

    def branch(self, crash_at: int = 0) -> Self:
        """A twin, ready for one move. `crash_at` numbers the point in that move at which the engine dies."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin.store, twin.workspace = self.store.copy(), self.workspace.copy()
        twin.probe, twin.verdicts, twin.capped = Probe(crash_at), (), False
        return twin

    def put(self, path: str, text: str | None) -> None:
        """A change that the engine does not make: a tool's, or a person's. None deletes the file."""
        self.workspace.put(path, text)
        self._note(files={**self._outside.get("files", {}), path: text})

    def make_unwritable(self, *folders: str) -> None:
        self.workspace.unwritable = set(folders)
        self._note(unwritable=folders)

    def change_policy(self, **settings: Any) -> None:
        self.stage = Stage(self.stage.machines, {**self.stage.policy, **settings})
        self._note(policy=settings)

    def send(self, event: Mapping[str, Any], truth: Truth = _NOTHING_SPECIAL) -> Decision:
        """Raises `Violation`."""
        self._sent += 1
        try:
            decision = self._submit(event)
        except Crash:
            self._note(crash="the engine died on the event before, so it is sent again")
            decision = self._submit(event)
        before, self.status = self.status, self._status()
        self.verdicts += (decision.verdict,)
        self.monitors = self.monitors.after(Seen(event, truth, decision, before, self.status, self.workspace))
        return decision

    def fingerprint(self, *, calls: bool) -> int:
        if self._looked_at != self.now:  # Records change only with an event, and each is followed by a look.
            self._look()
        workspace = self.workspace
        actors = abstraction.shape_of_text(
            f"{self.launch.get('prompt')} {sorted(workspace.unwritable)} {self.stage.book.policy.auto_handoff}"
        )
        shapes = (actors, *filter(None, self._shapes.values()))
        return hash((abstraction.fingerprint(shapes, self._rows, workspace.files, calls=calls), self.monitors))

    def calls_in_batch(self, line: str) -> int:
        return abstraction.calls_used(key("marathon", line), self._rows)[0]

    def check_replay(self) -> None:
        check_replay(self.store, SCOPE)

    def _submit(self, event: Mapping[str, Any]) -> Decision:
        name = f"e{self._sent}"
        if self.events is not None:
            at = f"{datetime.fromtimestamp(self.now, UTC):%Y-%m-%dT%H:%M:%SZ}"
            self.events.append({**event, "id": name, "at": at} | ({"before": self._outside} if self._outside else {}))
            self._outside = {}
        return self.stage.submit(event, name, self.now, self.store, self.workspace, self.probe)

    def _note(self, **happened: Any) -> None:
        if self.events is not None:
            self._outside = self._outside | happened

    def _status(self) -> Mapping[str, Any]:
        self._look()
        known, ledger = self.stage.statuses, self.workspace.files.get(self.stage.book.policy.of(LedgerSettings).path)
        sources = self.now, ledger, *filter(None, self._shapes.values()), *abstraction.shown_in_status(self._rows)
        if (status := known.get(sources)) is None:
            status = known[sources] = self.stage.status(self.now, self.store, self.workspace)
        return status

    def _look(self) -> None:
        """Bring the shapes up to date."""
        rows, shapes = rows_of(self.store, SCOPE), self._shapes
        known = self._rows if self._looked_at == self.now else {}
        self._shapes = {
            row: shapes[row]
            if known.get(row) is record
            else abstraction.shape_of_row(row, record, self.now, self.stage.warned)
            for row, record in rows.items()
        }
        self._rows, self._looked_at = rows, self.now
