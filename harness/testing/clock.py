"""Time that passes only when a test says so."""

from datetime import UTC, datetime


class VirtualClock:
    """Give it to `Engine(clock=…)`."""

    def __init__(self, start: datetime = datetime(2026, 1, 5, 9, tzinfo=UTC)) -> None:
        self._now = start.timestamp()

    def __call__(self) -> float:
        return self._now

    def advance(self, *, seconds: float = 0, minutes: float = 0, hours: float = 0) -> None:
        self._now += seconds + 60 * minutes + 3600 * hours
