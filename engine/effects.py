"""What a decision wants done. Effects run after the commit, and again after a crash, so each is idempotent."""

from batonpass.engine.codec import Record, Tagged
from batonpass.engine.events import Event
from batonpass.engine.values import frozen
from batonpass.engine.workspace import EffectContext

OUTBOX = "site/outbox"


class Effect(Tagged):
    __slots__ = ()

    def run(self, context: EffectContext) -> Event | None:
        """Do it. An outcome that the machines should hear of is returned as an event."""
        raise NotImplementedError


class Keeping(Effect):
    """An effect that only stores records which are no machine's state. They share a commit with its end."""

    __slots__ = ()

    def records(self, context: EffectContext) -> dict[str, Record]:
        raise NotImplementedError

    def run(self, context: EffectContext) -> None:
        context.keep(self.records(context))


@frozen
class Notify(Effect):
    """Hand a notice to the user's notify command."""

    text: str

    def run(self, context: EffectContext) -> None:
        context.notify(self.text)


@frozen
class Pending:
    """An outbox record: committed with its decision, deleted when the effect is done."""

    effect: Effect
    at: float
    session: str = ""
    outcome_id: str = ""
    utc_offset_minutes: int = 0
    failures: int = 0  # How often it has raised.
