"""What the agent does in a marathon."""

from enum import StrEnum

from batonpass.engine.inputs import about
from batonpass.engine.values import frozen
from batonpass.formats.contract import Acceptance, Batch, Constraint, Limits
from batonpass.machines.events import Action


class Priority(StrEnum):
    SPEED = "speed"
    ROBUST = "robust"


@frozen(kw_only=True)
class Plan(Action):
    """Show the user a plan card for a long task, then stop. Nothing may change until they confirm it."""

    name = "marathon_plan"
    rule = "marathon.card"
    goal: str
    scope: tuple[str, ...] = about("Folders, files, globs or systems that may change.")
    acceptance: tuple[Acceptance, ...]
    priority: Priority
    stop_condition: str
    batches: tuple[Batch, ...] = about("1 to 8. check: a command or tool that must pass.")
    constraints: tuple[Constraint, ...] = ()
    high_risk: tuple[str, ...] = about("Exact risky commands that you foresee.", default=())
    line: str = about("A short name for this work.", default="")
    limits: Limits = Limits()


@frozen
class BatchDone(Action):
    """Close the present batch, once a check has passed after its last write. Starts the next."""

    name = "marathon_batch_done"
    rule = "marathon.evidence"
    done: str
    evidence: str
    artifacts: tuple[str, ...] = about("Paths that exist; none if it makes no file.", default=())
    failing: str = about("Why a command still fails, if one does.", default="")


@frozen
class Finish(Action):
    """End the marathon, once each acceptance command has passed after the last change."""

    name = "marathon_finish"
    rule = "marathon.gates"
    evidence: str = about("For acceptance items that have no command.", default="")
    unmet: str = about("What you did not achieve. If acceptance fails, the user is asked.", default="")
