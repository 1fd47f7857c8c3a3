"""Kills the process at a chosen boundary: just before, or just after, a commit or a write."""

from attrs import define

from batonpass.engine.store import Commit
from batonpass.harness.probes.crashes import Crash
from batonpass.harness.virtual import VirtualWorkspace


@define
class CrashPoint:
    boundaries_left: int = 0  # With none, it never blows.
    decisions: int = 0  # Those committed so far.

    def cross(self) -> None:
        if self.boundaries_left:
            self.boundaries_left -= 1
            if not self.boundaries_left:
                raise Crash

    def before_commit(self) -> None:
        self.cross()

    def after_commit(self, commit: Commit) -> None:
        self.decisions += commit.entry is not None
        self.cross()


class CrashingWorkspace(VirtualWorkspace):
    fuse: CrashPoint

    def write(self, path: str, data: bytes) -> None:
        self.fuse.cross()
        super().write(path, data)
        self.fuse.cross()

    def remove(self, path: str) -> None:
        self.fuse.cross()
        super().remove(path)
        self.fuse.cross()
