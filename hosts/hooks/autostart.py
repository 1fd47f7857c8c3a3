"""Starts a worker for a baton that nothing else would start. The user's consent to batons is enough for that.

Only a hook's own process does it, since the worker and its sessions inherit the environment. The resident's may be
that of another terminal, with another account.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from batonpass.engine.errors import BatonpassError
from batonpass.hosts import all_hosts
from batonpass.hosts.clients import hook_events
from batonpass.hosts.clients.hook_events import Hook
from batonpass.hosts.clients.host import Host
from batonpass.hosts.hooks.notes import read_notes
from batonpass.hosts.state import folder_of
from batonpass.hosts.workspaces import Engines
from batonpass.runtime.home import NO_LINE, user_config
from batonpass.runtime.processes import DETACHED

if TYPE_CHECKING:
    from batonpass import Engine

SWITCH = "BATONPASS_WORKER"
_WORKER = ("-E", "-P", "-m", "batonpass", "worker", "--until-idle")


def may_be_needed(hook: Hook, engines: Engines) -> bool:
    """For the resident, which then leaves the hook to a process of its own. A stop may yet bring the baton."""
    stops = any(isinstance(event, hook_events.Stopping) for event in hook.events)
    if not (stops or any(isinstance(event, hook_events.Ended) for event in hook.events)):
        return False
    workspace = read_notes(hook.session).workspace
    return bool(workspace) and _lacks_a_starter(hook, engines[workspace], or_soon=stops)


def start_worker(host: Host, hook: Hook, engine: "Engine") -> None:
    """If it cannot be done, the baton's notice says how to go on by hand."""
    from batonpass.hosts.launch import launchers

    with suppress(BatonpassError, OSError):
        if os.environ.get(SWITCH) == "off" or not _lacks_a_starter(hook, engine):
            return
        config, root = user_config(), engine.queries.root()
        name = config.launcher or host.name
        if not (name in config.launchers or _is_from_the_client(host, hook)):
            return
        launcher = launchers.named(name, config)
        launcher.check(root)
        descriptor, _ = tempfile.mkstemp(".log", f"{time.strftime('%Y%m%d-%H%M%S')}-worker-", folder_of(launchers.LOGS))
        with open(descriptor, "wb") as log:
            subprocess.Popen(
                [sys.executable, *_WORKER, f"--launcher={name}", f"--workspace={root}"],
                env=_environment(),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **DETACHED,
            )
        # The notice is made before the worker has ticked.
        engine.send({"type": "tick", "line": NO_LINE, "launcher": str(launcher)})


def _lacks_a_starter(hook: Hook, engine: "Engine", or_soon: bool = False) -> bool:
    queries = engine.queries
    session = queries.session(hook.session)
    if hook.agent or not session.line or queries.has_starter(session.line, time.time()):
        return False
    consents = engine.policy.auto_handoff if session.consent is None else session.consent
    return consents and (or_soon or queries.has_waiting_baton(session.line))


def _is_from_the_client(host: Host, hook: Hook) -> bool:
    """A hook that was typed or replayed starts no program that the user has not named."""
    if host.decoder is None:
        return any(name in os.environ for name in host.nesting_variables)
    return os.path.isfile(hook.transcript) and Path(hook.transcript).resolve().is_relative_to(host.home().resolve())


def _environment() -> dict[str, str]:
    left_out = {
        name
        for host in all_hosts()
        for name in (host.session_variable, f"{host.name.upper()}_PROJECT_DIR", *host.nesting_variables)
    }
    return {name: value for name, value in os.environ.items() if name not in left_out}
