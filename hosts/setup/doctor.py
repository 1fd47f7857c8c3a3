"""Follows a hook from the client's settings to the engine, and says where it gets lost."""

import json
import os
import shutil
import subprocess
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from attrs import frozen

from batonpass.engine.errors import BatonpassError
from batonpass.hosts.clients.common import SERVER, mapping
from batonpass.hosts.clients.host import Host, Installation
from batonpass.hosts.hooks.bridge import PROBE
from batonpass.hosts.hooks.notes import forget_notes, notes_in, read_notes
from batonpass.hosts.setup import edits, files
from batonpass.hosts.setup.installer import caveats
from batonpass.hosts.workspaces import engine_for_clients, has_hooks_for, workspace_at

WAIT_SECONDS = 90


@frozen
class Check:
    subject: str
    ok: bool
    detail: str  # What was seen; for a failed check also the fix.


def is_installed(host: Host, project: Path) -> bool:
    try:
        return any(edits.our_hooks(files.load(project / name)) for name in host.installation().hooks_files)
    except BatonpassError:
        return True  # So that the broken file gets reported.


def installed_around(host: Host, folder: Path) -> Path | None:
    """The nearest folder, this one included, that has our hooks for the client."""
    if is_installed(host, folder):
        return folder
    return next((each for each in folder.parents if each != Path.home() and has_hooks_for(each, host.name)), None)


def check_engine(project: Path) -> Iterator[Check]:
    try:
        with engine_for_clients(workspace_at(project)) as engine:
            switch = engine.queries.overview().switch
    except (BatonpassError, OSError) as error:
        yield Check("engine", False, str(error))
        return
    yield Check("engine", True, "the store and the policy load")
    if switch != "on":
        yield Check("switch", False, f"it is set to {switch}, so nothing is enforced. Run `batonpass on`.")


def check_host(host: Host, folder: Path, live: bool = False) -> Iterator[Check]:
    installation, reinstall = host.installation(), f"Run `batonpass install {host.name}`."
    project = installed_around(host, folder) or folder
    if project != folder and not (installation.looks_upwards and (project / ".git").exists()):
        cause = f"{host.title} does not load those of {project} when it is started here, so it runs unguarded."
        yield Check("settings", False, f"{cause} {reinstall}")
        return
    try:
        hooks, servers = files.load(project / installation.hooks_file), files.load(project / installation.server_file)
        shared = files.load(project / installation.shared_file) if installation.shared_file else {}
    except BatonpassError as error:
        yield Check("settings", False, f"{error} Repair the file: {host.title} cannot read it either.")
        return
    if edits.our_hooks(shared):
        cause = f"the hooks are in {installation.shared_file}, which is not loaded in a worktree or from a subfolder."
        yield Check("settings", False, f"{cause} {reinstall}")
        return
    server = mapping(mapping(servers.get("mcpServers") or servers.get("mcp_servers")).get(SERVER))
    # Settings may come with a clone, so nothing is run from them unless it is exactly what we would have written.
    if not (
        edits.has_hooks(hooks, installation.hooks)
        and all(server.get(key) == installation.server[key] for key in ("command", "args"))
        and all(mapping(hooks.get("env")).get(name) == value for name, value in installation.variables.items())
    ):
        yield Check("settings", False, f"hooks or tools are missing, or belong to another installation. {reinstall}")
        return
    yield Check("settings", True, f"{len(installation.hooks)} hooks and the MCP server are set up")
    yield from (Check("limit", True, caveat) for caveat in caveats(host, project))
    yield _check_command(host, project)
    yield _check_server(installation, project)
    yield from (Check("client", False, obstacle) for obstacle in host.obstacles(project))
    yield _check_live(host, folder) if live else _check_history(host, project)


def _check_command(host: Host, project: Path) -> Check:
    session = f"doctor-{uuid.uuid4()}"
    payload = {"hook_event_name": host.prompt_event, "session_id": session, "cwd": str(project), "prompt": PROBE}
    command = host.installation().hooks[host.prompt_event]["command"].removeprefix("& ")
    ending = _run(command, project, json.dumps(payload))
    answered = bool(read_notes(session).fired_at)
    forget_notes(session)
    if answered:
        return Check("hook command", True, "it runs and answers")
    return Check("hook command", False, f"it does not answer ({ending}). Reinstall the batonpass package.")


def _check_server(installation: Installation, project: Path) -> Check:
    import anyio
    from mcp import Client, StdioServerParameters, stdio_client

    server, env = installation.server, {**os.environ, **installation.variables}
    program = StdioServerParameters(command=server["command"], args=server["args"], cwd=project, env=env)

    async def count_tools(errors: TextIO) -> int:
        with anyio.fail_after(WAIT_SECONDS):
            async with Client(stdio_client(program, errors)) as client:
                return len((await client.list_tools()).tools)

    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        try:
            return Check("MCP server", True, f"it starts and lists {anyio.run(count_tools, errors)} tools")
        except Exception as error:
            errors.seek(0)
            cause = _last_line(errors.read()) or repr(error)
    return Check("MCP server", False, f"it does not start ({cause}). Reinstall the batonpass package.")


def _last_fired(host: Host, project: Path) -> float:
    here = notes_in(workspace_at(project), host.name)
    return max((notes.fired_at for notes in here), default=0)


def _check_history(host: Host, project: Path) -> Check:
    fired = _last_fired(host, project)
    if fired >= (project / host.installation().hooks_file).stat().st_mtime:
        return Check(
            "hooks fire", True, f"{host.title} last ran one at {time.strftime('%Y-%m-%d %H:%M', time.localtime(fired))}"
        )
    advice = f"{host.installation().still_to_do} Then send it a message, or run `batonpass doctor --live`."
    return Check("hooks fire", False, f"not proven: none has run since the settings last changed. {advice}")


def _check_live(host: Host, project: Path) -> Check:
    if not (client := shutil.which(host.name)):
        return Check("hooks fire", False, f"`{host.name}` is not on the PATH. Install {host.title}.")
    started = time.time()
    ending = _run([client, *host.command_line.probe, PROBE], project, "")
    if _last_fired(host, project) >= started:
        return Check("hooks fire", True, f"{host.title} ran them just now")
    return Check("hooks fire", False, f"{host.title} ran none ({ending}). {host.installation().still_to_do}")


def _run(command: str | list[str], project: Path, given: str) -> str:
    """How it ended, in a few words."""
    try:
        done = subprocess.run(
            command,
            shell=isinstance(command, str),
            cwd=project,
            input=given.encode(),
            capture_output=True,
            timeout=WAIT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return f"exit {done.returncode} {_last_line((done.stderr or done.stdout).decode(errors='replace'))}".strip()


def _last_line(output: str) -> str:
    return output.strip().rpartition("\n")[2][:200]
