"""What the user and the agent agree on before a marathon."""

from batonpass.engine.values import frozen


@frozen
class Constraint:
    """Something forbidden. Only its `paths` and `commands` can be enforced."""

    text: str
    paths: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()


@frozen
class Acceptance:
    """A test of the result. Without a `command` it can only be claimed."""

    text: str
    command: str = ""


@frozen
class Batch:
    summary: str
    deliverable: str
    check: str = ""


@frozen
class Limits:
    """What the card changes; None leaves the policy's number."""

    calls_per_batch: int | None = None
    mini_compact_calls: int | None = None
    checkpoint_calls: int | None = None
    total_minutes: int | None = None
    total_tokens: int | None = None


@frozen
class Contract:
    goal: str
    scope: tuple[str, ...]
    constraints: tuple[Constraint, ...]
    acceptance: tuple[Acceptance, ...]
    priority: str  # "speed" or "robust"
    stop_condition: str
    batches: tuple[Batch, ...]  # The first is B1.
    high_risk: tuple[str, ...] = ()
    limits: Limits = Limits()
    scope_given: bool = False  # By the user; otherwise the agent inferred it.
    constraints_given: bool = False
