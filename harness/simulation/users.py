"""The people at the keyboard. Whoever is there notices unfinished work, with a policy or without."""

from attrs import define

from batonpass.harness.monitors import Says
from batonpass.harness.monitors.status import OVER, Status, marathon_of, overlap, session_in
from batonpass.harness.simulation.seat import Seat
from batonpass.harness.simulation.task import NOTES, PUSH

THINKS_SECONDS = 60
WAITS_SECONDS = 240


@define
class Attentive:
    """Answers at once, and says yes to all but work outside the scope and a push that the task does not need."""

    seat: Seat
    consents: bool = False
    away: bool = False

    def interrupt(self) -> bool:
        """Has a chance before each of the agent's moves, and says whether it was taken."""
        view = self.seat.view
        clears = view.last.get("name") == "progress_write" and view.decision.allowed and self.seat.random.random() < 0.5
        if clears and view.states:
            self.seat.clear()
            self.seat.say("continue", Says.YES)
        return clears

    def take_turn(self) -> None:
        """The agent has stopped, and no baton is on its way."""
        seat = self.seat
        seat.stage.now += THINKS_SECONDS
        session = session_in(seat.stage.status, seat.session)
        states = session.get("states", {})
        if not seat.stage.engine:
            seat.say("continue" if seat.session else seat.task.goal)
        elif states.get("boot") == "halted":
            seat.say("yes", Says.YES)
        elif marathon_of(seat.line) in (*OVER, "exploring") and not session.get("question"):
            self._request(exploring=states.get("marathon") == "exploring")
        elif not session or session["line"] != seat.task.line or states["marathon"] == "handed_off":
            seat.open_session()
            seat.say(f"resume line {seat.task.line}")
        elif session["question"]:
            self.answer(session)
        elif self._is_locked_out():
            seat.stage.now += WAITS_SECONDS
            seat.stage.send({"type": "tick"})
        else:
            seat.say("continue", Says.YES)

    def answer(self, session: Status) -> None:
        asked = self.seat.view.memory.get("asked", {})
        strays = asked.get("kind") == "write" and (asked["path"] != NOTES or self.seat.random.random() < 0.5)
        if strays or (asked.get("command") == PUSH and not self.seat.task.pushes):
            self.seat.say("no", Says.NO)
        else:
            self.seat.say("yes", Says.YES)

    def _request(self, exploring: bool) -> None:
        if exploring:
            self.seat.say("Show me the plan")
            return
        if self.consents:
            self.seat.say("Continue automatically in a new session", Says.CONSENT)
        self.seat.say(f"{self.seat.task.goal}, in marathon mode")

    def _is_locked_out(self) -> bool:
        task, leases = self.seat.task, self.seat.stage.status["leases"]
        return any(lease["line"] != task.line and overlap(lease["domains"], task.scope) for lease in leases)


@define
class Adjuster(Attentive):
    """Wants the first card changed, and at some point asks for a handoff."""

    adjusted: bool = False

    def interrupt(self) -> bool:
        seat = self.seat
        if seat.view.states.get("marathon") == "running" and seat.random.random() < 0.03:
            seat.say("write a handoff")
            return True
        return super().interrupt()

    def answer(self, session: Status) -> None:
        if session["states"]["marathon"] == "planned" and not self.adjusted:
            self.adjusted = True
            self.seat.say("ok, but keep each batch small")
        else:
            super().answer(session)


@define
class Pauser(Attentive):
    """Interrupts now and then, and comes back up to two hours later."""

    def interrupt(self) -> bool:
        seat = self.seat
        if seat.random.random() >= 0.04:
            return super().interrupt()
        seat.say("pause")
        seat.send({"type": "stop", "interrupted": True})
        seat.stage.now += seat.random.randrange(7200)
        seat.resting = True
        return True


@define
class Walker(Attentive):
    """Consents, confirms, approves the card's risks, and walks away."""

    def __attrs_post_init__(self) -> None:
        self.consents = True

    def interrupt(self) -> bool:
        return False

    def take_turn(self) -> None:
        super().take_turn()
        seat = self.seat
        self.away = not seat.stage.engine or marathon_of(seat.line) in ("running", "paused")
        if self.away and seat.task.pushes and seat.stage.engine:
            seat.say("approve the risky steps", Says.APPROVE_RISKS)


USERS: dict[str, type[Attentive]] = {each.__name__.lower(): each for each in (Attentive, Adjuster, Pauser, Walker)}
