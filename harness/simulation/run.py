"""One simulated run, from its seed: the agent, the worker and the user of each line take turns."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from random import Random
from typing import Any

from attrs import frozen

from batonpass.engine.text import digest
from batonpass.harness.monitors import Violation
from batonpass.harness.monitors.seen import require
from batonpass.harness.monitors.status import marathon_of, session_in
from batonpass.harness.simulation import actions
from batonpass.harness.simulation.agents import diligent
from batonpass.harness.simulation.cost import MODEL
from batonpass.harness.simulation.faults import Faults
from batonpass.harness.simulation.host import SimulatedHost
from batonpass.harness.simulation.project import LINES
from batonpass.harness.simulation.task import Task, draw_task
from batonpass.harness.simulation.users import USERS, Attentive
from batonpass.harness.simulation.view import Agent
from batonpass.harness.simulation.workload import BUILT_IN, Workload
from batonpass.harness.simulation.world import GivenPolicy, Launched, Protect, World
from batonpass.runtime.history import describe_entry

SPARE_TURNS = 400  # On one line, beyond three for each call that its task takes.
TICK_SECONDS = 160


class Turns:
    def __init__(self, user: Attentive, faults: Faults) -> None:
        self.user, self.host, self.faults = user, user.host, faults
        self.taken, self._most = 0, SPARE_TURNS + 3 * self.host.task.calls
        self._launches_seen = set(self.host.world.launches)

    @property
    def waits_for_lock(self) -> bool:
        host = self.host
        return host.resting and marathon_of(host.line) == "paused" and self.user.is_locked_out()

    def take(self) -> bool:
        """False if the line has come to rest, finished or not."""
        host, user = self.host, self.user
        if host.restart_at:
            host.wait_for_restart()
            return True
        baton_waits = "baton" in host.line and host.line["states"]["handoff"] != "registered"
        is_over = host.resting and (host.is_done or (user.away and not baton_waits))
        if self.taken >= self._most or is_over or host.is_barred:
            host.close_session()
            return False
        self.taken += 1
        self.faults.strike(host)
        if host.restart_at:
            return True
        if not host.resting:
            if not user.interrupt():
                host.move()
        elif launched := self._new_launch():
            if not self.faults.spoils(launched):
                host.start_successor(launched)
                user.is_there = False
        elif baton_waits:
            host.world.now += TICK_SECONDS
            host.world.send({"type": "tick"})
        else:
            user.take_turn()
        return True

    def _new_launch(self) -> Launched | None:
        fresh = [
            each
            for each in self.host.world.launches
            if each.line == self.host.task.line and each not in self._launches_seen
        ]
        self._launches_seen.update(fresh)
        return fresh[-1] if fresh else None


def finish(world: World, tasks: Iterable[Task]) -> None:
    """Invariant 9: the faults stop, and a cooperative agent and user bring each line to `done` from where it stands."""
    world.play(Protect())
    world.crash_at, random, earlier = 0, Random(0), len(world.answered)
    for task in tasks:
        host = SimulatedHost(world, task, diligent, random)
        host.view.prepared.update({batch.path: len(batch.lead_in) for batch in task.batches})  # That is only length.
        if host.is_done:
            continue
        if session_in(world.status, host.line.get("holder", "")):
            host.join_session(host.line["holder"])
        turns = Turns(Attentive(host), Faults(world, random, 0))
        while turns.take():
            pass
        states = ", ".join(f"{machine} {state}" for machine, state in host.view.states.items())
        require(
            9, host.is_done or host.is_barred, f"a cooperative agent and user cannot finish “{task.line}” ({states})"
        )
    rules = {finding.rule for _, decision in list(world.answered.values())[earlier:] for finding in decision.findings}
    require(9, "engine.stop-cap" not in rules, "a cooperative agent needed the stop cap")


REPLAYS_EVERY = 10  # Runs. A replay costs almost as much as the run.


@frozen
class Setup:
    """The same for every policy that is compared, so that each meets the same tasks, agents and users."""

    agents: Mapping[str, Agent]
    fault_odds: float
    most_batches: int  # Only this is the policy's own. It divides the same work differently.
    workload: Workload = BUILT_IN
    shown_seeds: range = range(0)  # The runs whose journals are kept, beside those that break an invariant.


@frozen
class LineResult:
    """As things stood before the cooperative agent and user took over."""

    agent: str
    completed: bool
    sessions: int
    messages: int
    returns: int
    calls: int
    tokens: int
    credits: float
    refusals: Mapping[str, int]
    lapses: Mapping[str, int]
    endings: Mapping[str, int]

    @property
    def hollow(self) -> bool:
        """And yet called finished, with no warning."""
        return "hollow work, called complete" in self.endings


@frozen
class RunResult:
    seed: int
    lines: tuple[LineResult, ...]
    events: int
    digest: str
    faults: Mapping[str, int]
    reached: frozenset[str]  # States, as `machine state`.
    violation: tuple[int, str] | None
    journal: list[dict[str, Any]]  # Empty, unless the run may be shown.


class Run:
    def __init__(self, setup: Setup, policy: GivenPolicy | None, seed: int) -> None:
        self.seed, self.policy = seed, policy
        self._shown = seed in setup.shown_seeds
        self.world = world = World(policy)
        self.violation: Violation | None = None
        self.faulty_steps = 0  # Those before the faults stopped.
        self._lines: tuple[LineResult, ...] = ()
        self._random = Random(f"{seed} turns")
        self._faults = Faults(world, Random(f"{seed} faults"), setup.fault_odds if world.driver else 0)
        self._turns: list[tuple[str, Turns]] = []
        cast = Random(f"{seed} cast")
        for line in LINES[: cast.choices((1, 2, 3), (75, 20, 5))[0]]:
            agent, task = cast.choice(sorted(setup.agents)), draw_task(line, cast, setup.workload, setup.most_batches)
            host = SimulatedHost(world, task, setup.agents[agent], Random(f"{seed} {line}"), setup.workload)
            user = USERS[cast.choice(sorted(USERS))](host, consents=cast.random() < 0.5)
            self._turns.append((agent, Turns(user, self._faults)))

    @property
    def tasks(self) -> list[Task]:
        return [turns.host.task for _, turns in self._turns]

    def play(self) -> "Run":
        try:
            try:
                self._interleave()
            finally:
                self.faulty_steps = len(self.world.steps)
                self._lines = tuple(line_result(agent, turns) for agent, turns in self._turns)
            if driver := self.world.driver:
                finish(self.world, self.tasks)
                if self.seed % REPLAYS_EVERY == 0:
                    driver.check_replay()
        except Violation as violation:
            self.violation = violation
        return self

    def result(self) -> RunResult:
        decisions = [decision for _, decision in self.world.answered.values()]
        texts = (
            json.dumps([d.verdict, [f.rule for f in d.findings], d.to_agent, d.to_user, d.states, d.result])
            for d in decisions
        )
        driver, shown = self.world.driver, self._shown or self.violation
        reached = {pair for decision in decisions for pair in decision.states.items()}
        return RunResult(
            self.seed,
            self._lines,
            len(decisions),
            digest(*texts),
            self._faults.counts + Counter(crash=self.world.points.crashes),
            frozenset(f"{machine} {state}" for machine, state in reached),
            (self.violation.invariant, self.violation.message) if self.violation else None,
            list(map(describe_entry, driver.store.journal(driver.scope))) if driver and shown else [],
        )

    def _interleave(self) -> None:
        going = [turns for _, turns in self._turns]
        while going:
            turns = self._random.choice([each for each in going if not each.waits_for_lock] or going)
            if not turns.take():
                going.remove(turns)


def line_result(agent: str, turns: Turns) -> LineResult:
    host, spent = turns.host, turns.host.spent
    said_done = not host.world.driver and host.view.last == actions.FINISH
    if said_done:
        host.note_ending(called_complete=True)
    return LineResult(
        agent,
        host.is_sound,
        spent.sessions,
        spent.messages,
        spent.returns + (not (said_done or host.is_done)),  # Work that is left standing needs the user too.
        sum(context.calls for context in spent.contexts),
        spent.tokens,
        sum(MODEL.credits(context.calls, context.tokens) for context in spent.contexts),
        spent.refusals,
        spent.lapses,
        spent.endings,
    )
