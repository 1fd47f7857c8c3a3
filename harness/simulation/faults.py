"""What goes wrong around the engine, and with the client."""

from collections import Counter
from random import Random

from batonpass.formats.wire import Cause
from batonpass.harness.simulation.host import SimulatedHost
from batonpass.harness.simulation.world import Append, Launched, Protect, Repeat, World

MOST_BOUNDARIES = 12
JUMP_SECONDS = 3 * 3600
CLIENT_SHARE = 0.2  # Of the odds.
CLIENT_FAULTS = {
    "usage limit": Cause.USAGE_LIMIT,
    "server error": Cause.SERVER_ERROR,
    "killed client": Cause.CRASH,
    "hang": Cause.HANG,
}
LIMIT_SECONDS = (600, 5 * 3600)
HANG_SECONDS = (30 * 60, 45 * 60)  # The longer ones are reported as silence before the client is ended.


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
        if not host.resting and self.random.random() < self.odds * CLIENT_SHARE:
            self.fail_client(host, self.random.choice(list(CLIENT_FAULTS)))

    def fail_client(self, host: SimulatedHost, name: str) -> None:
        world, cause, resets_at = self.world, CLIENT_FAULTS[name], 0.0
        self.counts[name] += 1
        if cause is Cause.HANG:
            world.now += self.random.randint(*HANG_SECONDS)
            world.send({"type": "tick"})
        elif cause is Cause.USAGE_LIMIT and self.random.random() < 0.75:  # Not every client says when it resets.
            resets_at = world.now + self.random.randint(*LIMIT_SECONDS)
        host.lose_client(cause, resets_at)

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
