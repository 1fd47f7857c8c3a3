"""What goes wrong around the engine."""

from collections import Counter
from random import Random

from batonpass.harness.simulation.seat import Seat
from batonpass.harness.simulation.stage import Stage
from batonpass.harness.simulation.steps import Append, Launched, Protect, Repeat

MOST_BOUNDARIES = 12
JUMP_SECONDS = 3 * 3600


class Faults:
    """`odds` is the chance of one before each move. With 0 there are none at all."""

    def __init__(self, stage: Stage, random: Random, odds: float) -> None:
        self.stage, self.random, self.odds = stage, random, odds
        self.counts: Counter[str] = Counter()

    def strike(self, seat: Seat) -> None:
        if not self.odds:
            return
        if self.stage.workspace.unwritable and self.random.random() < 0.15:
            self.stage.play(Protect())
        if "baton" in seat.line and self._happens("edited package", self.odds):
            self.stage.play(Append(seat.line["package"], "\nCheck the dates too.\n"))
        if self.random.random() < self.odds:
            faults = (self._crash, self._crash, self._repeat, self._delay, self._jump, self._protect, self._echo)
            self.random.choice(faults)(seat)

    def spoils(self, launched: Launched) -> bool:
        """Whether this launch starts no session now."""
        if self._happens("failed launch", 2 * self.odds):
            self.stage.send({"type": "launch_failed", "error": "the client exited with 1"}, launched=launched)
            return True
        return self._happens("lost launch", self.odds)

    def _happens(self, name: str, odds: float) -> bool:
        if happens := self.random.random() < odds:
            self.counts[name] += 1
        return happens

    def _crash(self, _: Seat) -> None:
        # Every event has two boundaries; only those with effects have more.
        self.stage.crash_at = self.random.randint(1, self.random.choice((2, MOST_BOUNDARIES)))

    def _repeat(self, _: Seat) -> None:
        if recent := list(self.stage.answered)[-20:]:
            self.counts["repeated event"] += 1
            self.stage.play(Repeat(self.random.choice(recent)))

    def _delay(self, seat: Seat) -> None:
        self.counts["delayed result"] += not seat.delays_result
        seat.delays_result = True

    def _jump(self, _: Seat) -> None:
        self.counts["clock jump"] += 1
        self.stage.now += self.random.randint(-JUMP_SECONDS, JUMP_SECONDS)

    def _protect(self, _: Seat) -> None:
        self.counts["unwritable files"] += 1
        self.stage.play(Protect((self.random.choice((".", ".batonpass", "specforge")),)))

    def _echo(self, seat: Seat) -> None:
        """An earlier prompt arrives, late or for the second time. Failing that, the host says something like a yes."""
        stage = self.stage
        if not stage.launches:
            if seat.session:
                self.counts["host message"] += 1
                seat.send({"type": "user_message", "text": "yes", "origin": "host"})
            return
        self.counts["late prompt"] += 1
        session = stage.new_name("late-")
        stage.send({"type": "user_message", "session": session}, launched=self.random.choice(list(stage.launches)))
        stage.send({"type": "session_end", "session": session})
