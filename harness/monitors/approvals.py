"""Invariant 3: no write before a human confirmed the card, and no risky call without its own approval."""

from typing import Self

from attrs import frozen

from batonpass.harness.monitors.seen import Does, Says, Seen, require
from batonpass.harness.monitors.status import (
    AT_WORK,
    OVER,
    Status,
    line_in,
    marathon_of,
    session_in,
)
from batonpass.harness.monitors.table import Table, updated

CHANGES = (Does.WRITE, Does.RISKY, Does.FORBIDDEN)


@frozen
class Confirmation:
    confirmed: Table[bool] = Table()  # By line.

    def after(self, seen: Seen) -> Self:
        confirmed = self.confirmed
        for line, then, now in seen.lines:
            was, state, own = marathon_of(then), marathon_of(now), now["holder"] == seen.session
            asked_for = seen.truth.says is not None  # Only a baton takes the old yes along.
            by_hand = asked_for and state == "resuming" and (was != state or now["holder"] != then["holder"])
            if state in (*OVER, "exploring") or by_hand or (own and seen.acted == "marathon_plan"):
                confirmed = confirmed.put(line, None)
            elif own and ((was in ("planned", "resuming") and seen.agrees) or _keeps_the_plan(seen, then)):
                confirmed = confirmed.put(line, True)
            require(3, state not in AT_WORK or confirmed.get(line), f"“{line}” runs on a card that no human confirmed")
        if seen.passed and seen.truth.does in CHANGES:
            state = _own_marathon(seen)
            require(3, state in (*OVER, *AT_WORK), f"a write was allowed while the marathon was {state}")
        return updated(self, confirmed=confirmed)


def _keeps_the_plan(seen: Seen, then: Status) -> bool:
    """While a new card is drawn up, "continue" goes back to the one that was confirmed."""
    return marathon_of(then) == "exploring" and seen.truth.says is Says.GO_ON and bool(then.get("archive"))


@frozen
class Request:
    call: str
    parked: bool


@frozen
class Risks:
    asked: Table[Table[Request]] = Table()  # By session and question.
    approved: Table[tuple[str, ...]] = Table()  # By session.
    on_card: Table[tuple[str, ...]] = Table()  # By line.
    approved_ahead: Table[tuple[str, ...]] = Table()  # By line.
    by_baton: Table[bool] = Table()  # The sessions that a baton started.

    def after(self, seen: Seen) -> Self:
        session, line, truth = seen.session, seen.line, seen.truth
        took = bool(truth.baton and line) and line_in(seen.before, line).get("holder") != session
        by_baton = True if took else self.by_baton.get(session) if line else None
        followed = updated(self, by_baton=self.by_baton.put(session, by_baton))._follow(seen)
        waiting = seen.still_open(followed.asked.get(session) or Table())
        return updated(followed, asked=followed.asked.put(session, waiting if waiting.pairs else None))

    def _follow(self, seen: Seen) -> Self:
        session, line, truth = seen.session, seen.line, seen.truth
        if seen.acted == "marathon_plan":
            listed = tuple(seen.args.get("high_risk") or ()) or None
            return updated(
                self, on_card=self.on_card.put(line, listed), approved_ahead=self.approved_ahead.put(line, None)
            )
        if truth.says is Says.APPROVE_RISKS and line:
            return updated(self, approved_ahead=self.approved_ahead.put(line, self.on_card.get(line)))
        asked: Table[Request] = self.asked.get(session) or Table()
        request = asked.get(seen.answered)
        if request and (truth.says is Says.YES or (seen.agrees and not request.parked)):
            approved = self.approved.put(session, (*(self.approved.get(session) or ()), request.call))
            return updated(self, approved=approved)
        risky = truth.does in (Does.RISKY, Does.FORBIDDEN)
        if risky and seen.asked:
            request = Request(truth.call, parked=seen.decision.verdict == "deny")
            return updated(self, asked=self.asked.put(session, asked.put(seen.asked, request)))
        guarded = risky and (_own_marathon(seen) not in OVER or self.by_baton.get(session))
        return self._spend(seen) if seen.passed and guarded else self

    def _spend(self, seen: Seen) -> Self:
        call = seen.truth.call
        require(3, seen.truth.does is Does.RISKY, f"a forbidden call was allowed: {call}")
        if call in (ahead := self.approved_ahead.get(seen.line) or ()):
            return updated(self, approved_ahead=self.approved_ahead.put(seen.line, _without(ahead, call)))
        approved = self.approved.get(seen.session) or ()
        require(3, call in approved, f"a risky call was allowed without an approval of its own: {call}")
        return updated(self, approved=self.approved.put(seen.session, _without(approved, call)))


def _without(calls: tuple[str, ...], call: str) -> tuple[str, ...] | None:
    at = calls.index(call)
    return calls[:at] + calls[at + 1 :] or None


def _own_marathon(seen: Seen) -> str:
    """A session has no line while it explores. One that lost its line is shown the states of its successor."""
    if seen.line:
        return marathon_of(line_in(seen.after, seen.line))
    guarded = session_in(seen.after, seen.session).get("guarded")
    return seen.decision.states.get("marathon", "idle") if guarded else "idle"
