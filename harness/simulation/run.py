"""One simulated run, from its seed."""

import json
from collections import Counter
from collections.abc import Mapping
from random import Random
from typing import Any

from attrs import frozen

from batonpass.engine.text import digest
from batonpass.harness.monitors import Violation
from batonpass.harness.simulation.cost import MODEL
from batonpass.harness.simulation.faults import Faults
from batonpass.harness.simulation.seat import Seat
from batonpass.harness.simulation.stage import Stage
from batonpass.harness.simulation.task import LINES, Task, draw_task
from batonpass.harness.simulation.turns import Turns, finish
from batonpass.harness.simulation.users import USERS
from batonpass.harness.simulation.view import Agent

WINDOWS = (100_000, 200_000)
REPLAYS_EVERY = 10  # Runs. A replay costs almost as much as the run.

Policy = Mapping[str, Any]


@frozen
class Setup:
    """The same for every policy that is compared, so that each meets the same tasks, agents and users."""

    agents: Mapping[str, Agent]
    fault_odds: float
    most_batches: int
    shown_seeds: range = range(0)  # The runs whose journals are kept, beside those that break an invariant.


@frozen
class LineResult:
    """As things stood before the cooperative agent and user took over."""

    agent: str
    completed: bool
    sessions: int
    messages: int
    calls: int
    credits: float
    refusals: Mapping[str, int]
    lapses: Mapping[str, int]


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
    def __init__(self, setup: Setup, policy: Policy | None, seed: int) -> None:
        self.seed, self.policy = seed, policy
        self._shown = seed in setup.shown_seeds
        self.stage = stage = Stage(policy)
        self.violation: Violation | None = None
        self.faulty_steps = 0  # Those before the faults stopped.
        self._lines: tuple[LineResult, ...] = ()
        self._random = Random(f"{seed} turns")
        self._faults = Faults(stage, Random(f"{seed} faults"), setup.fault_odds if stage.engine else 0)
        self._turns: list[tuple[str, Turns]] = []
        cast = Random(f"{seed} cast")
        for line in LINES[: cast.choices((1, 2, 3), (75, 20, 5))[0]]:
            agent, task = cast.choice(sorted(setup.agents)), draw_task(line, cast, setup.most_batches)
            seat = Seat(stage, task, setup.agents[agent], Random(f"{seed} {line}"), cast.choice(WINDOWS))
            user = USERS[cast.choice(sorted(USERS))](seat, consents=cast.random() < 0.5)
            self._turns.append((agent, Turns(user, self._faults)))

    @property
    def tasks(self) -> list[Task]:
        return [turns.seat.task for _, turns in self._turns]

    def play(self) -> "Run":
        try:
            try:
                self._interleave()
            finally:
                self.faulty_steps = len(self.stage.steps)
                self._lines = tuple(_line_result(agent, turns.seat) for agent, turns in self._turns)
            if self.stage.engine:
                finish(self.stage, self.tasks)
                if self.seed % REPLAYS_EVERY == 0:
                    self.stage.check_replay()
        except Violation as violation:
            self.violation = violation
        return self

    def result(self) -> RunResult:
        decisions = [decision for _, decision in self.stage.answered.values()]
        texts = (
            json.dumps([d.verdict, [f.rule for f in d.findings], d.to_agent, d.to_user, d.states, d.result])
            for d in decisions
        )
        reached = {pair for decision in decisions for pair in decision.states.items()}
        return RunResult(
            self.seed,
            self._lines,
            len(decisions),
            digest(*texts),
            self._faults.counts + Counter(crash=self.stage.crashes),
            frozenset(f"{machine} {state}" for machine, state in reached),
            (self.violation.invariant, self.violation.message) if self.violation else None,
            list(engine.journal()) if (engine := self.stage.engine) and (self._shown or self.violation) else [],
        )

    def _interleave(self) -> None:
        going = [turns for _, turns in self._turns]
        while going:
            turns = self._random.choice(going)
            if not turns.take():
                going.remove(turns)


def _line_result(agent: str, seat: Seat) -> LineResult:
    spent = seat.spent
    credits = sum(MODEL.credits(calls, MODEL.tokens(calls)) for calls in spent.contexts)
    completed = seat.task.is_complete(seat.stage.workspace)
    return LineResult(
        agent, completed, spent.sessions, spent.messages, sum(spent.contexts), credits, spent.refusals, spent.lapses
    )
