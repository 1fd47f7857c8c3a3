"""What may be deleted without a question, where the policy frees cleaning up."""

from batonpass.machines.paths import is_disposable
from batonpass.machines.shell.model import Hazard, Risk
from batonpass.machines.turn import Turn


def is_tidying(risk: Risk, turn: Turn) -> bool:
    deletes = risk.hazard is Hazard.DELETE and bool(risk.paths) and turn.policy.marathon.free_cleanup
    return deletes and all(is_litter(path, turn) for path in risk.paths)


def is_litter(path: str, turn: Turn) -> bool:
    return is_disposable(path) or (turn.place.is_temp(path) and path not in turn.place.temp)
