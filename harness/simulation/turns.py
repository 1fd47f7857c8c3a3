"""Whose turn it is on a line: the agent's, the worker's or the user's."""

from collections.abc import Iterable
from random import Random

from batonpass.harness.monitors.seen import require
from batonpass.harness.monitors.status import session_in
from batonpass.harness.simulation.cooperative import diligent
from batonpass.harness.simulation.faults import Faults
from batonpass.harness.simulation.seat import Seat
from batonpass.harness.simulation.stage import Stage
from batonpass.harness.simulation.steps import Launched, Protect
from batonpass.harness.simulation.task import Task
from batonpass.harness.simulation.users import Attentive

MOST_TURNS = 400  # On one line.
TICK_SECONDS = 160


class Turns:
    def __init__(self, user: Attentive, faults: Faults) -> None:
        self.user, self.seat, self.faults = user, user.seat, faults
        self.taken = 0
        self._launches_seen = set(self.seat.stage.launches)

    def take(self) -> bool:
        """False if the line has come to rest, finished or not."""
        seat, user = self.seat, self.user
        baton_waits = "baton" in seat.line and seat.line["states"]["handoff"] != "registered"
        if self.taken >= MOST_TURNS or (seat.resting and (seat.is_done or (user.away and not baton_waits))):
            seat.close_session()
            return False
        self.taken += 1
        self.faults.strike(seat)
        if not seat.resting:
            if not user.interrupt():
                seat.move()
        elif launched := self._new_launch():
            if not self.faults.spoils(launched):
                seat.start_successor(launched)
        elif baton_waits:
            seat.stage.now += TICK_SECONDS
            seat.stage.send({"type": "tick"})
        else:
            user.take_turn()
        return True

    def _new_launch(self) -> Launched | None:
        fresh = [
            each
            for each in self.seat.stage.launches
            if each.line == self.seat.task.line and each not in self._launches_seen
        ]
        self._launches_seen.update(fresh)
        return fresh[-1] if fresh else None


def finish(stage: Stage, tasks: Iterable[Task]) -> None:
    """Invariant 9: the faults stop, and a cooperative agent and user bring each line to `done` from where it stands."""
    stage.play(Protect())
    stage.crash_at, random, earlier = 0, Random(0), len(stage.answered)
    for task in tasks:
        seat = Seat(stage, task, diligent, random)
        if seat.is_done:
            continue
        if session_in(stage.status, seat.line.get("holder", "")):
            seat.sit_in(seat.line["holder"])
        turns = Turns(Attentive(seat), Faults(stage, random, 0))
        while turns.take():
            pass
        states = ", ".join(f"{machine} {state}" for machine, state in seat.view.states.items())
        require(9, seat.is_done, f"a cooperative agent and user cannot finish “{task.line}” ({states})")
    rules = {finding.rule for _, decision in list(stage.answered.values())[earlier:] for finding in decision.findings}
    require(9, "engine.stop-cap" not in rules, "a cooperative agent needed the stop cap")
