"""What may be deleted without a question, where the policy frees cleaning up."""

from batonpass.machines.paths import is_disposable
from batonpass.machines.shell.model import Hazard, Risk
from batonpass.machines.turn import Turn


def swept_by(risk: Risk, turn: Turn) -> tuple[str, ...]:
    """The litter among the paths that it deletes."""
    deletes = risk.hazard is Hazard.DELETE and turn.policy.marathon.free_cleanup
    return tuple(path for path in risk.paths if deletes and _is_litter(path, turn))


def is_tidying(risk: Risk, turn: Turn) -> bool:
    return bool(risk.paths) and swept_by(risk, turn) == risk.paths


def _is_litter(path: str, turn: Turn) -> bool:
    return is_disposable(path) or (turn.place.is_temp(path) and path not in turn.place.temp)
