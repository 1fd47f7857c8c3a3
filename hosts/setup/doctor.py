"""Follows a hook from the client's settings to the engine, and says where it gets lost."""

import json
import os
import subprocess
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from attrs import frozen

from batonpass.engine.errors import BatonpassError
from batonpass.engine.text import Text
from batonpass.hosts.clients.host import Host
from batonpass.hosts.hooks.bridge import PROBE
from batonpass.hosts.hooks.notes import forget_notes, notes_in, read_notes
from batonpass.hosts.setup import messages
from batonpass.hosts.setup.commands import PORTABLE, PROGRAM, Form, hook_words, server
from batonpass.hosts.setup.entries import Hooks
from batonpass.hosts.setup.installation import forms_beyond, forms_for
from batonpass.hosts.setup.installer import caveats, plan
from batonpass.hosts.workspaces import engine_for_clients, has_hooks_for, workspace_at
from batonpass.runtime.processes import command_for, find_program

WAIT_SECONDS = 90


@frozen
class Check:
    subject: Text
    ok: bool
    detail: Text | str  # What was seen; for a failed check also the fix.


def is_installed(host: Host, project: Path) -> bool:
    installation = host.installation()
    try:
        plan(project, (*installation.entries[:1], *installation.former), ())
    except BatonpassError:
        return True  # So that the broken file gets reported.
    return has_hooks_for(project, host.name)


def installed_around(host: Host, folder: Path) -> Path | None:
    """The nearest folder, this one included, that has our hooks for the client."""
    if is_installed(host, folder):
        return folder
    return next((each for each in folder.parents if each != Path.home() and has_hooks_for(each, host.name)), None)


def is_set_up(host: Host, folder: Path) -> bool:
    return bool(installed_around(host, folder) or forms_beyond(host, folder))


def language_in(project: Path) -> str:
    """Empty if it is not known, also for a fault that `check_engine` reports."""
    try:
        with engine_for_clients(workspace_at(project)) as engine:
            return str(engine.status()["user_language"])
    except (BatonpassError, OSError):
        return ""


def check_engine(project: Path) -> Iterator[Check]:
    try:
        with engine_for_clients(workspace_at(project)) as engine:
            switch = engine.queries.overview().switch
    except (BatonpassError, OSError) as error:
        yield Check(messages.ENGINE, False, str(error))
        return
    yield Check(messages.ENGINE, True, messages.LOADS)
    if switch != "on":
        yield Check(messages.SWITCH, False, messages.NOT_ON.of(switch=messages.MODES[switch]))


def check_host(host: Host, folder: Path, live: bool = False) -> Iterator[Check]:
    project = installed_around(host, folder) or folder
    if project != folder and not (host.installation().looks_upwards and (project / ".git").exists()):
        if not forms_beyond(host, folder):
            cause = messages.NOT_LOADED_HERE.of(client=host.title, project=project, name=host.name)
            yield Check(messages.SETTINGS, False, cause)
            return
        project = folder
    forms = forms_for(host, project) or ["project"]
    settings = [_check_settings(host, project, form) for form in forms]
    yield from settings
    if not all(check.ok for check in settings):
        return
    yield from (Check(messages.LIMIT, True, caveat) for form in forms for caveat in caveats(host, project, form))
    if len(forms) > 1:
        yield Check(messages.LIMIT, True, messages.SEVERAL)
    for form in {form in PORTABLE: form for form in forms}.values():  # The others run the same programs.
        if form in PORTABLE and not find_program(PROGRAM):
            yield Check(messages.COMMAND, False, messages.PROGRAM_MISSING)
        else:
            yield _check_command(host, project, form)
            yield _check_server(host, project, form)
    yield from (Check(messages.CLIENT, False, obstacle) for obstacle in host.obstacles(project))
    yield _check_live(host, folder, forms[0]) if live else _check_history(host, project, forms[0])


def _check_settings(host: Host, project: Path, form: Form) -> Check:
    """Settings may come with a clone, so they are only compared with ours. Nothing is run from them."""
    installation = host.installation(form)
    try:
        outdated = [] if form == "plugin" else plan(project, (), installation.entries)
        former = [e.file for e in installation.former if isinstance(e, Hooks) and plan(project, [e], ())]
    except BatonpassError as error:
        return Check(messages.SETTINGS, False, messages.BROKEN_FILE.of(error=error, client=host.title))
    if former:
        return Check(messages.SETTINGS, False, messages.IN_SHARED_FILE.of(file=former[0], name=host.name))
    if outdated:
        words = host.name if form == "project" else f"{host.name} --{form}"
        return Check(messages.SETTINGS, False, messages.INCOMPLETE.of(name=words))
    return Check(messages.SETTINGS, True, messages.SET_UP.of(count=len(installation.hooks), how=messages.FORMS[form]))


def _check_command(host: Host, project: Path, form: Form) -> Check:
    session = f"doctor-{uuid.uuid4()}"
    payload = {"hook_event_name": host.prompt_event, "session_id": session, "cwd": str(project), "prompt": PROBE}
    ending = _run(hook_words(host.name, form), project, json.dumps(payload))
    answered = bool(read_notes(session).fired_at)
    forget_notes(session)
    if answered:
        return Check(messages.COMMAND, True, messages.ANSWERS)
    return Check(messages.COMMAND, False, messages.NO_ANSWER.of(cause=ending))


def _check_server(host: Host, project: Path, form: Form) -> Check:
    import anyio
    from mcp import Client, StdioServerParameters, stdio_client

    program = StdioServerParameters(**server(host.name, form), cwd=project, env=dict(os.environ))

    async def count_tools(errors: TextIO) -> int:
        with anyio.fail_after(WAIT_SECONDS):
            async with Client(stdio_client(program, errors)) as client:
                return len((await client.list_tools()).tools)

    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        try:
            return Check(messages.SERVER, True, messages.STARTS.of(count=anyio.run(count_tools, errors)))
        except Exception as error:
            errors.seek(0)
            cause = _last_line(errors.read()) or repr(error)
    return Check(messages.SERVER, False, messages.NO_START.of(cause=cause))


def _last_fired(host: Host, project: Path) -> float:
    here = notes_in(workspace_at(project), host.name)
    return max((notes.fired_at for notes in here), default=0)


def _check_history(host: Host, project: Path, form: Form) -> Check:
    fired = _last_fired(host, project)
    # The client itself rewrites the user's settings, so their age says nothing.
    if fired > (host.installation(form).entries[0].path(project).stat().st_mtime if form in ("project", "team") else 0):
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(fired))
        return Check(messages.FIRING, True, messages.LAST_FIRED.of(client=host.title, time=when))
    return Check(messages.FIRING, False, messages.NOT_PROVEN.of(to_do=host.installation(form).still_to_do))


def _check_live(host: Host, project: Path, form: Form) -> Check:
    if not (client := find_program(host.name)):
        return Check(messages.FIRING, False, messages.NOT_ON_PATH.of(name=host.name, client=host.title))
    started = time.time()
    ending = _run([client, *host.command_line.probe, PROBE], project, "")
    if _last_fired(host, project) >= started:
        return Check(messages.FIRING, True, messages.JUST_FIRED.of(client=host.title))
    to_do = host.installation(form).still_to_do
    return Check(messages.FIRING, False, messages.NONE_FIRED.of(client=host.title, cause=ending, to_do=to_do))


def _run(command: list[str], project: Path, given: str) -> str:
    """How it ended, in a few words."""
    try:
        done = subprocess.run(
            command_for(command),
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
