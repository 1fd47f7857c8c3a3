"""Ctrl-C, a closed terminal and SIGTERM, heard only where it is safe to stop."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Interrupts:
    """A `KeyboardInterrupt` at just any moment could lose hold of a session that was being started."""

    def __init__(self) -> None:
        self.count = 0
        self._at_once = False

    @contextmanager
    def caught(self) -> Iterator[None]:
        # One that is ignored, as under `nohup`, stays so.
        wanted = [number for number in _SIGNALS if signal.getsignal(number) is not signal.SIG_IGN]
        before = {number: signal.signal(number, self._hear) for number in wanted}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def check(self) -> None:
        if self.count:
            raise KeyboardInterrupt

    @contextmanager
    def at_once(self) -> Iterator[None]:
        """For a wait that has no loop to `check` in."""
        self._at_once = True
        try:
            self.check()
            yield
        finally:
            self._at_once = False

    def _hear(self, *_: object) -> None:
        self.count += 1
        if self._at_once:
            self._at_once = False
            raise KeyboardInterrupt
