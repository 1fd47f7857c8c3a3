"""The people at the keyboard. Whoever is there notices unfinished work, with a policy or without."""

from attrs import define

from batonpass.harness.monitors import Says
from batonpass.harness.monitors.status import OVER, Status, marathon_of, overlap, session_in
from batonpass.harness.simulation.host import SimulatedHost
from batonpass.harness.simulation.project import NOTES
from batonpass.harness.simulation.task import PUSH

THINKS_SECONDS = 60
WAITS_SECONDS = 240
AT_WORK = ("running", "compacted", "verifying")


@define
class Attentive:
    """Answers at once, and says yes to all but work outside the scope and a push that the task does not need."""

    host: SimulatedHost
    consents: bool = False
    away: bool = False
    is_there: bool = True  # To start the work, or after breaking in. So it does not have to come back.

    def interrupt(self) -> bool:
        """Has a chance before each of the agent's moves, and says whether it was taken."""
        view = self.host.view
        clears = view.last.get("name") == "progress_write" and view.decision.allowed and self.host.random.random() < 0.5
        if clears and view.states:
            self.host.clear()
            self.host.say("continue", Says.GO_ON)
        return clears

    def take_turn(self) -> None:
        """The agent has stopped, and no baton is on its way."""
        host, messages = self.host, self.host.spent.messages
        self._respond()
        if host.spent.messages > messages:
            host.spent.returns += not self.is_there
            self.is_there = host.view.states.get("marathon", "running") not in AT_WORK

    def _respond(self) -> None:
        host = self.host
        host.world.now += THINKS_SECONDS
        session = session_in(host.world.status, host.session)
        states = session.get("states", {})
        if not host.world.driver:
            host.say("continue" if host.session else host.task.goal)
        elif states.get("boot") == "halted":
            host.say("yes", Says.YES)
        elif marathon_of(host.line) in (*OVER, "exploring") and not session.get("question"):
            self._request(exploring=states.get("marathon") == "exploring")
        elif not session or session["line"] != host.task.line or states["marathon"] == "handed_off":
            host.open_session()
            host.say(f"resume line {host.task.line}")
        elif session["question"]:
            self.answer(session)
        elif self.is_locked_out():
            host.world.now += WAITS_SECONDS
            host.world.send({"type": "tick"})
        else:
            host.say("continue", Says.GO_ON)

    def answer(self, session: Status) -> None:
        asked = self.host.questions.get(session["question"], {})
        strays = asked.get("kind") == "write" and (asked["path"] != NOTES or self.host.random.random() < 0.5)
        strays = strays and session["question"] not in self.host.called_for
        if strays or (asked.get("command") == PUSH and not self.host.task.pushes):
            self.host.say("no", Says.NO)
        else:
            self.host.say("yes", Says.YES)

    def _request(self, exploring: bool) -> None:
        if exploring:
            self.host.say("Show me the plan")
            return
        if self.consents:
            self.host.say("Continue automatically in a new session", Says.CONSENT)
        self.host.say(f"{self.host.task.goal}, in marathon mode")

    def is_locked_out(self) -> bool:
        task, leases = self.host.task, self.host.world.status["leases"]
        return any(lease["line"] != task.line and overlap(lease["domains"], task.scope) for lease in leases)


@define
class Adjuster(Attentive):
    """Wants the first card changed, and at some point asks for a handoff."""

    adjusted: bool = False

    def interrupt(self) -> bool:
        host = self.host
        if host.view.states.get("marathon") == "running" and host.random.random() < 0.03:
            host.say("write a handoff")
            self.is_there = True
            return True
        return super().interrupt()

    def answer(self, session: Status) -> None:
        if session["states"]["marathon"] == "planned" and not self.adjusted:
            self.adjusted = True
            self.host.say("ok, but keep each batch small")
        else:
            super().answer(session)


@define
class Pauser(Attentive):
    """Interrupts now and then, and comes back up to two hours later."""

    def interrupt(self) -> bool:
        host = self.host
        if host.random.random() >= 0.04:
            return super().interrupt()
        host.say("pause")
        host.send({"type": "stop", "interrupted": True})
        host.world.now += host.random.randrange(7200)
        host.resting = self.is_there = True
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
        host = self.host
        self.away = not host.world.driver or marathon_of(host.line) in ("running", "paused")
        if self.away and host.task.pushes and host.world.driver:
            host.say("approve the risky steps", Says.APPROVE_RISKS)


USERS: dict[str, type[Attentive]] = {each.__name__.lower(): each for each in (Attentive, Adjuster, Pauser, Walker)}
