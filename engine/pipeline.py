"""Load, decide, commit, run the effects: the path of one event."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from itertools import starmap
from typing import Any, NamedTuple, Protocol

from batonpass.engine.codec import Record
from batonpass.engine.documents import keep_out_of_git
from batonpass.engine.effects import OUTBOX, Effect, Keeping, Pending
from batonpass.engine.errors import StoreError
from batonpass.engine.events import Envelope, Event
from batonpass.engine.facts import Fact, LiveAnswers, Need, Observation
from batonpass.engine.log import Logger, is_logging, logger
from batonpass.engine.records import Records, key
from batonpass.engine.store import Commit, Entry, Snapshot
from batonpass.engine.text import Text, clip, digest
from batonpass.engine.turn import Move, Turn
from batonpass.engine.values import evolve, frozen
from batonpass.engine.verdicts import Decision, merged
from batonpass.engine.workspace import EffectContext


@frozen
class Decided:
    envelope: Envelope
    decision: Decision
    settings: str  # The digest of the policy and place that it was made under.
    facts: tuple[Observation, ...] = ()
    moves: tuple[Move, ...] = ()


MAX_OUTCOMES = 8
OUTCOME_MARK = "\x1f"  # In the id of an effect's outcome.
MAX_EFFECT_FAILURES = 3
SWEEP_SECONDS = 5
ORPHAN_SECONDS = 30

POSTPONED = Text(
    "The decision is saved, but its files and notices have to wait for a later event. {error}",
    "决定已保存，但相关的文件和通知要等之后的事件再完成。{error}",
)
FAILED = Text(
    "The decision is saved, but its step {effect} failed ({error}). It is tried {tries} times in all.",
    "决定已保存，但其中的 {effect} 步骤失败了（{error}）。总共会尝试 {tries} 次。",
)


@frozen
class DecisionSettings:
    """What a decision was made under, beside its event and facts. Stored once, and named in the journal by digest."""

    policy: dict[str, Any]
    machines: tuple[str, ...]
    root: str
    home: str
    temp: tuple[str, ...]
    on_disk: bool
    ignores_case: bool = False


class Decider(Protocol):
    """The pure core that a pipeline runs."""

    @property
    def watched(self) -> tuple[Fact[Any], ...]:
        """Facts that are fetched for every event."""

    @property
    def language(self) -> str:
        """For what is said outside any decision."""

    def decide(self, records: Records, envelope: Envelope, facts: Mapping[Fact[Any], Any]) -> tuple[Decision, Turn]:
        """Raises `Need` for the facts that it lacks."""

    def mask(self, text: str) -> str:
        """Without the secrets that it may hold."""


class Transaction(NamedTuple):
    """What one transaction did."""

    decision: Decision
    decided: Decided | None = None  # None for a repeat.
    turn: Turn | None = None
    pending: tuple[tuple[str, Pending], ...] = ()
    committed: bool = False


def settings_key(name: str) -> str:
    return key("site/settings", name)


class Pipeline:
    def __init__(self, decider: Decider, context: EffectContext, settings: Record) -> None:
        self.decider = decider
        self.context = context
        self._settings, self._settings_name = settings, digest(settings.text)
        self._settings_stored = False
        self._swept_at: float | None = None
        self._repository = ""

    def submit(self, envelope: Envelope, payload: Mapping[str, Any]) -> Decision:
        if (repository := self.context.workspace.repository()) != self._repository:
            keep_out_of_git(self.context)
            self._repository = repository
        swept_at = self._swept_at
        if swept_at is None or not 0 <= envelope.at - swept_at < SWEEP_SECONDS or not envelope.session:
            earlier = self._sweep(envelope, everything=swept_at is None)
        else:
            earlier = None
        step = self.step(envelope, payload)
        if step.decided is None:
            return self._repeat(envelope, step.decision)
        decision = self._finish(step) if step.pending else step.decision
        if earlier is None:
            return decision
        return merged(decision, evolve(earlier, states=decision.states))

    def step(
        self, envelope: Envelope, payload: Mapping[str, Any], *, done: str = "", commit: bool = True
    ) -> Transaction:
        """Decide and commit, fetching facts on the way. `done` is the outbox record whose outcome this is."""
        context = self.context
        facts = LiveAnswers(context, payload)
        for fact in self.decider.watched:
            facts[fact] = fact.fetch(context)
        work = partial(self._try, envelope, facts, done, commit)
        while True:
            try:
                step = context.store.transact(context.scope, work)
                break
            except Need as need:
                needed = need.facts
            facts.fetch(needed)
        if step.committed:
            self._settings_stored = True
            if is_logging() and step.decided and step.turn:
                self._log_decision(step.decided, step.turn.subject, payload.get("call"))
        return step

    def forget(self) -> None:
        self.context.store.forget(self.context.scope)

    def _try(
        self, envelope: Envelope, facts: LiveAnswers, done: str, commit: bool, snapshot: Snapshot
    ) -> tuple[Commit | None, Transaction]:
        first = snapshot.entry(envelope.session, envelope.id) if envelope.id else None
        if (snapshot.get(done) is None) if done else first:
            # A repeat, or an effect that another process has finished.
            return None, Transaction(first.body.load(Decided).decision if first else Decision())
        if first:
            envelope = evolve(envelope, id="")  # The outcome of an identical effect has taken this id.
        records = Records(snapshot)
        facts.pause, facts.given_up = getattr(snapshot, "pause", None), False
        decision, turn = self.decider.decide(records, envelope, facts)
        if facts.given_up:
            raise Need(())  # A guard has caught the first one.
        observed = tuple(starmap(Observation, facts.items()))
        decided = Decided(envelope, decision, self._settings_name, observed, tuple(turn.moves))
        if not (commit and (records.changes or turn.effects or envelope.id or done)):
            return None, Transaction(decision, decided, turn)
        pending = _pending(turn, envelope) if turn.effects else ()
        changes = records.changes
        if done:
            changes[done] = None
        for record_key, effect in pending:
            changes[record_key] = Record(effect)
        # Once another process has emptied the store, every session is at its first step again.
        if not self._settings_stored or turn.step <= 1:
            changes[settings_key(self._settings_name)] = self._settings
        entry = Entry(envelope.at, envelope.session, envelope.id, Record(decided))
        transaction = Transaction(decision, decided, turn, pending, committed=True)
        return Commit(changes, entry, tuple(turn.alarms), turn.durable), transaction

    def _log(self, session: str, **bound: object) -> Logger:
        return logger(namespace=self.context.scope.namespace, session=session, **bound)

    def _log_decision(self, decided: Decided, line: str, call: object) -> None:
        log = self._log(decided.envelope.session, line=line, call=call)
        for move in decided.moves:
            log.info(
                "transition", machine=move.machine, source=str(move.source), target=str(move.target), rule=move.because
            )
        for finding in decided.decision.findings:
            log.info("finding", rule=finding.rule, verdict=finding.verdict.value)
        log.debug("decision", on=type(decided.envelope.event).__name__, verdict=decided.decision.verdict.value)

    def _finish(self, step: Transaction) -> Decision:
        """Run a committed decision's effects. It stands whatever becomes of them, so nothing is raised from here."""
        decision = step.decision
        for record_key, pending in step.pending:
            language = step.turn.language if step.turn else "en"
            try:
                outcome = self._run(record_key, pending, language)
            except StoreError as error:
                return merged(decision, Decision(to_user=POSTPONED.of(error=error)[language]))
            if outcome is not None:
                decision = merged(decision, outcome)
        return decision

    def _run(self, record_key: str, pending: Pending, language: str) -> Decision | None:
        if not isinstance(pending.effect, Effect):
            return None  # It belongs to a machine of another application, which will finish it.
        name = type(pending.effect).__name__
        log = self._log(pending.session, effect=name, attempt=pending.failures + 1)
        log.debug("effect")
        try:
            return self._perform(record_key, pending)
        except StoreError as error:
            log.warning("effect postponed", error=str(error))
            raise
        except Exception as error:
            failed = evolve(pending, failures=pending.failures + 1)
            self.context.keep({record_key: Record(failed) if failed.failures < MAX_EFFECT_FAILURES else None})
            cause = clip(self.decider.mask(f"{type(error).__name__}: {error}"), 300)
            log.error("effect failed", error=cause, will_retry=failed.failures < MAX_EFFECT_FAILURES)
            text = FAILED.of(effect=name, error=cause, tries=MAX_EFFECT_FAILURES)
            return Decision(to_user=text[language])

    def _perform(self, record_key: str, pending: Pending) -> Decision | None:
        if isinstance(pending.effect, Keeping):
            self.context.keep({**pending.effect.records(self.context), record_key: None})
            return None
        event: Event | None = pending.effect.run(self.context)
        if event is None:
            self.context.keep({record_key: None})
            return None
        envelope = Envelope(event, pending.at, pending.session, "", pending.outcome_id, pending.utc_offset_minutes)
        return self._finish(self.step(envelope, {}, done=record_key))

    def _sweep(self, envelope: Envelope, *, everything: bool) -> Decision | None:
        """Finish what a crashed process left. Returns the messages that this session missed."""
        self._swept_at = envelope.at
        heard = None
        for record_key, pending in self.context.read(lambda records: records.scan(OUTBOX, Pending)):
            if everything or not 0 <= envelope.at - pending.at < ORPHAN_SECONDS:
                with suppress(StoreError):  # If the fault lasts, the event itself will meet it.
                    outcome = self._run(record_key, pending, self.decider.language)
                    if outcome is not None and pending.session == envelope.session:
                        heard = outcome if heard is None else merged(heard, outcome)
        return heard

    def _repeat(self, envelope: Envelope, decision: Decision) -> Decision:
        """The first answer again, with the outcomes of its effects."""
        self._sweep(envelope, everything=True)
        return self.context.store.transact(
            self.context.scope,
            lambda snapshot: (None, _with_outcomes(snapshot, envelope.session, envelope.id, decision)),
        )


def _outcome_id(event_id: str, number: int) -> str:
    return f"{event_id}{OUTCOME_MARK}{number}" if number < MAX_OUTCOMES else ""


def _with_outcomes(snapshot: Snapshot, session: str, event_id: str, decision: Decision) -> Decision:
    for name in (_outcome_id(event_id, number) for number in range(MAX_OUTCOMES)):
        if entry := snapshot.entry(session, name):
            decision = merged(decision, _with_outcomes(snapshot, session, name, entry.body.load(Decided).decision))
    return decision


def _pending(turn: Turn, envelope: Envelope) -> tuple[tuple[str, Pending], ...]:
    return tuple(_outbox_record(envelope, effect, number, turn) for number, effect in enumerate(turn.effects))


def _outbox_record(envelope: Envelope, effect: Effect, number: int, turn: Turn) -> tuple[str, Pending]:
    name = digest(envelope.session, str(turn.step), repr(effect))
    # An outcome always has an id, by which its session finds it if another process was quicker to run the effect.
    outcome_id = _outcome_id(envelope.id or f"{name}@{envelope.at}", number)
    pending = Pending(effect, envelope.at, envelope.session, outcome_id, envelope.utc_offset_minutes)
    return key(OUTBOX, f"{envelope.at:017.3f}", f"{number:04}", name), pending
