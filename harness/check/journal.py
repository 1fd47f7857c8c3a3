"""Checks what an engine's own journal holds. Each session is a run."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from batonpass.engine.codec import Record
from batonpass.engine.errors import InputError, StoreError
from batonpass.engine.events import Envelope
from batonpass.engine.facts import Fact, Need
from batonpass.engine.pipeline import Decided, DecisionSettings, settings_key
from batonpass.engine.records import Records
from batonpass.engine.store import Commit, Entry, Scope, Snapshot, Store
from batonpass.engine.verdicts import Decision, Verdict
from batonpass.formats.policy import Policy
from batonpass.formats.recorded import Site, live_of
from batonpass.formats.wire import Power
from batonpass.harness.check.guarded import GuardedSession, Shared, Step
from batonpass.harness.check.host import ReplayHost, Scorecard
from batonpass.harness.check.replay import CheckPolicy, Machines, PolicyName, Replay, check_policy, load_check_policy
from batonpass.harness.check.stored_calls import reread
from batonpass.harness.driver import Event
from batonpass.harness.reports import Problem, Report, RunReport
from batonpass.machines import events
from batonpass.machines.decide import Ruling, decide
from batonpass.machines.records import Session, session_key
from batonpass.machines.registry import BUILT_IN, Registry
from batonpass.machines.rulebook import Rulebook
from batonpass.runtime import home
from batonpass.runtime.history import policy_in
from batonpass.runtime.home import PathName
from batonpass.stores.reading import StoreView, view_of

MAX_NAMED = 5


def check_journal(
    store: PathName | Store | None = None,
    *,
    workspace: PathName | None = None,
    namespace: str | None = None,
    session: str | None = None,
    profile: str | None = None,
    policy: PolicyName = None,
    machines: Machines = None,
    fail_on: Verdict | str = Verdict.DENY,
) -> Report:
    """Replay a store's journal, which is only read. With no policy or profile, each event is held to its own.

    store: a SQLite file, a URL or a `Store`; by default the user's own.
    workspace, namespace, session: only that one. In the user's own store, the workspace is by default the present one.
    """
    if store is None:
        store, workspace = home.default_store(), home.find_workspace(None) if workspace is None else workspace
    checked = load_check_policy(profile, policy, machines)
    chosen = _Chosen(checked, policy is None and profile is None, machines is None)
    runs: list[RunReport] = []
    problems: list[Problem] = []
    with view_of(store) as view:
        for scope in _scopes(view, workspace, namespace):
            audit = _ScopeAudit(view, scope, chosen)
            runs += audit.reports(session)
            problems += audit.problems
        if session is not None and not (runs or problems):
            raise InputError(f'The journal of {view.name} has no session "{session}".')
    return Report(tuple(runs), tuple(dict.fromkeys(problems)), Verdict(fail_on))


def _scopes(view: StoreView, workspace: PathName | None, namespace: str | None) -> list[Scope]:
    # The store may come from another machine, where the folder is not this one's.
    roots = () if workspace is None else (os.fspath(workspace), Path(workspace).resolve().as_posix())
    found = [
        each for each in view.scopes if (not roots or each.workspace in roots) and namespace in (None, each.namespace)
    ]
    if view.scopes and not found:
        asked = {"workspace": roots[-1] if roots else None, "namespace": namespace}
        wanted = " and ".join(f'the {name} "{value}"' for name, value in asked.items() if value is not None)
        held = ", ".join(" ".join(filter(None, each)) or "(no folder)" for each in view.scopes[:MAX_NAMED])
        more = f" and {len(view.scopes) - MAX_NAMED} more" if view.scopes[MAX_NAMED:] else ""
        raise InputError(f"{view.name} holds nothing with {wanted}. It holds: {held}{more}.")
    return found


@frozen
class _Chosen:
    checked: CheckPolicy
    own_policy: bool  # Each event is held to the policy that it ran under.
    own_machines: bool


class _JournalReplay(Replay):
    """It runs no effect, for their outcomes are in the journal, and knows only the facts that were fetched then."""

    def submit(self, envelope: Envelope, payload: Event, *, enforce: bool = False) -> Decision:
        decision, turn = self._decide(self.enforcing if enforce else self.book, envelope, payload, commit=True)
        self.turns = [turn]
        return decision

    def verdict_on(self, envelope: Envelope, payload: Event) -> Verdict:
        return self._decide(self.enforcing, envelope, payload, commit=False).decision.verdict

    def unanswered(self) -> set[type]:
        return self._lacking

    def _decide(self, book: Rulebook, envelope: Envelope, payload: Event, *, commit: bool) -> Ruling:
        facts: dict[Fact[Any], Any] = dict(payload["facts"])
        self._lacking: set[type] = set()

        def work(snapshot: Snapshot) -> tuple[Commit | None, Ruling]:
            records = Records(snapshot)
            ruling = decide(book, records, envelope, facts)
            return Commit(records.changes) if commit else None, ruling

        while True:
            try:
                return self.store.transact(self.scope, work)
            except Need as need:
                facts |= dict.fromkeys(need.facts)
                self._lacking.update(map(type, need.facts))


class _Run:
    def __init__(self, replay: Replay, shared: Shared) -> None:
        self.scorecard, self.book = Scorecard(), replay.book
        self.skipped: Counter[str] = Counter()
        host = ReplayHost(replay, self.scorecard, replay.classifier({}), timed=True)
        self.session = GuardedSession(host, shared, self.skipped)


class _ScopeAudit:
    def __init__(self, view: StoreView, scope: Scope, chosen: _Chosen) -> None:
        self._view, self._scope, self._chosen = view, scope, chosen
        self._replay = _JournalReplay(chosen.checked, scope.workspace)
        self._shared, self._runs = Shared(), dict[str, _Run]()
        self._settings: dict[str, Record] = {}
        self._gaps: set[str] = set()  # The sessions of which events are missing before the next one.
        self._in_force: tuple[str, Policy] | None = None
        self.problems: list[Problem] = []

    def reports(self, only: str | None) -> Iterator[RunReport]:
        """The other sessions are replayed too, since they hold locks and hand over work."""
        last = self._survey()
        with self._view.dump(self._scope) as dump:
            for entry in dump.entries:
                if entry.seq > last:
                    break
                try:
                    self._take(entry)
                except StoreError as error:
                    self._gaps.add(entry.session)
                    self.problems.append(Problem(self._view.name, f"entry {entry.seq}: {error}"))
        for name, run in self._runs.items():
            if name and only in (None, name):
                run.session.close()
                path = f"{self._view.name}#{'/'.join(filter(None, (self._scope.namespace, name)))}"
                yield run.scorecard.close(path, "journal", run.skipped, run.book)

    def _survey(self) -> int:
        """A session that has taken more steps than the journal has entries was pruned. Gives the last seq."""
        steps, entries, last = Counter[str](), Counter[str](), 0
        with self._view.dump(self._scope) as dump:
            for record_key, record in dump.records:
                if record_key.startswith(settings_key("")):
                    self._settings[record_key] = record
                elif record_key.startswith(session_key("")):
                    stored = record.load(Session)
                    steps[stored.id] = stored.step
            for entry in dump.entries:
                entries[entry.session] += 1
                last = entry.seq
        self._gaps.update(steps - entries)
        return last

    def _take(self, entry: Entry) -> None:
        decided = entry.body.load(Decided)
        envelope, blind = decided.envelope, set[str]()
        ran_under = self._hold_to(decided.settings)
        if isinstance(envelope.event, events.Switch):  # The check says what the policy would have said if it were on.
            self._gaps.update(self._runs if envelope.event.mode is Power.OFF else ())
            return
        if isinstance(envelope.event, events.Call):
            call, blind = reread(envelope.event, ran_under, self._replay)
            envelope = evolve(envelope, event=call)
        facts: Mapping[Any, Any] = {seen.fact: seen.answer for seen in decided.facts if isinstance(seen.fact, Fact)}
        live = evolve(live_of(decided.decision), gap=entry.session in self._gaps)
        self._gaps.discard(entry.session)
        if entry.session not in self._runs:
            self._runs[entry.session] = _Run(self._replay, self._shared)
        run = self._runs[entry.session]
        run.book = self._replay.book
        run.session.take(Step(entry.seq, envelope, {"facts": facts}, live, blind))

    def _hold_to(self, name: str) -> Policy:
        """Sets the replay up for an entry with these settings, and gives the policy that it ran under."""
        if self._in_force and self._in_force[0] == name:
            return self._in_force[1]
        if (record := self._settings.get(settings_key(name))) is None:
            raise StoreError("the store no longer has the settings that it was decided under")
        settings, chosen = record.load(DecisionSettings), self._chosen
        checked = chosen.checked
        if chosen.own_policy:
            registry = self._registry_of(settings) if chosen.own_machines else checked.registry
            checked = check_policy(policy_in(settings, registry), registry)
        place = (settings.home, settings.temp, settings.ignores_case, settings.on_disk)
        self._replay.hold_to(checked, settings.root, Site(self._scope.namespace, "", *place))
        self._in_force = name, policy_in(settings, checked.registry)
        return self._in_force[1]

    def _registry_of(self, settings: DecisionSettings) -> Registry:
        """A store may come from anyone, so no code is imported on its word."""
        for name in (name for name in settings.machines if name not in BUILT_IN):
            fault = (
                f'it ran under the protocol "{name}", which was not checked. Give a policy that names it in machines.'
            )
            self.problems.append(Problem(self._view.name, fault))
        return Registry(name for name in settings.machines if name in BUILT_IN)
