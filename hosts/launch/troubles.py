"""One workspace's trouble stops no other, and is told once for as long as it lasts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from batonpass.engine.errors import BatonpassError

Tell = Callable[[str, str], None]  # A workspace, or "" for the worker itself, and what happened there.


class Troubles:
    def __init__(self, tell: Tell) -> None:
        self._tell = tell
        self._lasting: dict[tuple[str, str], str] = {}
        self.seen = False

    @contextmanager
    def surviving(self, workspace: str, job: str) -> Iterator[None]:
        """A trouble is over when the same job succeeds there."""
        try:
            yield
        except (BatonpassError, OSError) as error:
            self.seen = True
            if self._lasting.get((workspace, job)) != str(error):
                self._lasting[workspace, job] = str(error)
                self._tell(workspace, str(error))
        else:
            self._lasting.pop((workspace, job), None)
