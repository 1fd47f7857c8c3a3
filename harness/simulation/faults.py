"""What goes wrong around the engine."""

from collections import Counter
from random import Random

from batonpass.harness.simulation.host import SimulatedHost
from batonpass.harness.simulation.world import Append, Launched, Protect, Repeat, World

MOST_BOUNDARIES = 12
JUMP_SECONDS = 3 * 3600


class Faults:
    """`odds` is the chance of one before each move. With 0 there are none at all."""

    def __init__(self, world: World, random: Random, odds: float) -> None:
        self.world, self.random, self.odds = world, random, odds
        self.counts: Counter[str] = Counter()

    def strike(self, host: SimulatedHost) -> None:
        if not self.odds:
            return
        if self.world.workspace.unwritable and self.random.random() < 0.15:
            self.world.play(Protect())
        if "baton" in host.line and self._happens("edited package", self.odds):
            self.world.play(Append(host.line["package"], "\nCheck the dates too.\n"))
        if self.random.random() < self.odds:
            faults = (self._crash, self._crash, self._repeat, self._delay, self._jump, self._protect, self._echo)
            self.random.choice(faults)(host)

    def spoils(self, launched: Launched) -> bool:
        """Whether this launch starts no session now."""
        if self._happens("failed launch", 2 * self.odds):
            self.world.send({"type": "launch_failed", "error": "the client exited with 1"}, launched=launched)
            return True
        return self._happens("lost launch", self.odds)

    def _happens(self, name: str, odds: float) -> bool:
        if happens := self.random.random() < odds:
            self.counts[name] += 1
        return happens

    def _crash(self, _: SimulatedHost) -> None:
        # Every event has two boundaries; only those with effects have more.
        self.world.crash_at = self.random.randint(1, self.random.choice((2, MOST_BOUNDARIES)))

    def _repeat(self, _: SimulatedHost) -> None:
        if recent := list(self.world.answered)[-20:]:
            self.counts["repeated event"] += 1
            self.world.play(Repeat(self.random.choice(recent)))

    def _delay(self, host: SimulatedHost) -> None:
        self.counts["delayed result"] += not host.delays_result
        host.delays_result = True

    def _jump(self, _: SimulatedHost) -> None:
        self.counts["clock jump"] += 1
        self.world.now += self.random.randint(-JUMP_SECONDS, JUMP_SECONDS)

    def _protect(self, _: SimulatedHost) -> None:
        self.counts["unwritable files"] += 1
        self.world.play(Protect((self.random.choice((".", ".batonpass", "specforge")),)))

    def _echo(self, host: SimulatedHost) -> None:
        """An earlier prompt arrives, late or for the second time. Failing that, the host says something like a yes."""
        world = self.world
        if not world.launches:
            if host.session:
                self.counts["host message"] += 1
                host.send({"type": "user_message", "text": "yes", "origin": "host"})
            return
        self.counts["late prompt"] += 1
        session = world.new_name("late-")
        world.send({"type": "user_message", "session": session}, launched=self.random.choice(list(world.launches)))
        world.send({"type": "session_end", "session": session})
