"""From a run that broke an invariant to the few steps that it takes."""

from collections.abc import Callable, Sequence

from attrs import evolve, frozen

from batonpass.harness.monitors import Violation
from batonpass.harness.simulation.run import Policy, Run
from batonpass.harness.simulation.stage import Stage
from batonpass.harness.simulation.steps import Send, Step
from batonpass.harness.simulation.turns import finish

MOST_STEPS = 15_000  # Played in all the tries for one violation.


@frozen
class Shrunk:
    policy: Policy
    steps: tuple[Step, ...]
    violation: Violation


def shrink(run: Run) -> Shrunk:
    """For a dead end, the steps are those that lead into it."""
    assert run.violation and run.policy is not None, "only a run that failed can be shrunk"
    policy, violation, played = run.policy, run.violation, 0
    wanted = violation.invariant

    def still_fails(steps: Sequence[Step]) -> bool:
        nonlocal violation, played
        if played > MOST_STEPS:
            return False
        stage = Stage(policy)
        found = _violation_of(steps, stage, run)
        played += len(stage.steps)
        if found is None or found.invariant != wanted:
            return False
        violation = found
        return True

    steps = run.stage.steps[: run.faulty_steps] if wanted == 9 else run.stage.steps
    calm = [evolve(step, crash_at=0) if isinstance(step, Send) else step for step in steps]
    shortest = _reduced(calm if still_fails(calm) else steps, still_fails)
    return Shrunk(policy, tuple(shortest), violation)


def _violation_of(steps: Sequence[Step], stage: Stage, run: Run) -> Violation | None:
    wanted = run.violation and run.violation.invariant
    try:
        for step in steps:
            stage.play(step)
        if wanted == 8:
            stage.check_replay()
        if wanted == 9:
            stage.go_on_from(run.stage)
            finish(stage, run.tasks)
    except Violation as violation:
        return violation
    return None


def _reduced(steps: list[Step], still_fails: Callable[[Sequence[Step]], bool]) -> list[Step]:
    """Delta debugging: leave out ever smaller stretches, until no single step can go."""
    size = max(len(steps) // 2, 1)
    while True:
        length = len(steps)
        for end in range(length, 0, -size):
            shorter = steps[: max(end - size, 0)] + steps[end:]
            if still_fails(shorter):
                steps = shorter
        if size == 1 and len(steps) == length:
            return steps
        size = max(min(size, len(steps)) // 2, 1)
