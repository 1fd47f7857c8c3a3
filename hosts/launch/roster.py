"""The workspaces that a worker serves: those that were named, or else all that the store knows and this machine has."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from batonpass.engine.store import Store
from batonpass.hosts.launch import launchers
from batonpass.hosts.launch.station import WorkspaceLauncher
from batonpass.hosts.launch.troubles import Tell, Troubles
from batonpass.runtime.home import user_config


class Roster:
    def __init__(self, store: Store, named: Sequence[str], launcher: str, tell: Tell, troubles: Troubles) -> None:
        self._store, self._named, self._launcher, self._tell, self._troubles = store, named, launcher, tell, troubles
        # Read now, or a misspelt one would only mean that no workspace is served.
        name = launcher or user_config().launcher
        self._everywhere = launchers.named(name, user_config()) if name else None
        self._announced: set[str] | None = None
        self.stations = {workspace: self._station(workspace) for workspace in named}

    def check(self) -> None:
        """Raises `InputError` if a session could not start in one of the named workspaces, or anywhere."""
        if self._everywhere:
            self._everywhere.program()
        for workspace in self._named:
            self.stations[workspace].launcher.check(workspace)

    def discover(self) -> None:
        if self._named:
            return
        with self._troubles.surviving("", "discover"):
            known = {scope.workspace for scope in self._store.scopes() if not scope.namespace}
            found = (self.stations.get(each) or self._adopt(each) for each in sorted(filter(os.path.isdir, known)))
            self.stations = {station.workspace: station for station in found if station}

    def announce(self) -> None:
        """Tells of the workspaces that are new since the last time."""
        if self._announced is None and not self.stations:
            self._tell("", "No workspace to serve yet: the store knows none whose client is set up on this machine.")
        for workspace in sorted(self.stations.keys() - (self._announced or ())):
            self._tell("", f"Serving {workspace} with `{self.stations[workspace].launcher}`.")
        self._announced = set(self.stations)

    def _adopt(self, workspace: str) -> WorkspaceLauncher | None:
        """A workspace whose sessions this machine could not start is left to other workers."""
        with self._troubles.surviving(workspace, "adopt"), suppress(launchers.NotSetUp):
            station = self._station(workspace)
            station.launcher.check(workspace)
            return station
        return None

    def _station(self, workspace: str) -> WorkspaceLauncher:
        launcher = launchers.choose(self._launcher, user_config(), workspace)
        return WorkspaceLauncher(workspace, self._store, launcher, partial(self._tell, workspace))
