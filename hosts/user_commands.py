"""What the user does at a terminal, outside the client: switch, unlock, confirm and consent."""

import contextlib
import os
from pathlib import Path

from batonpass.engine.errors import InputError
from batonpass.engine.text import Text, clip
from batonpass.engine.verdicts import Decision, OpenQuestion
from batonpass.hosts.hooks.callers import NO_CLIENT
from batonpass.hosts.hooks.exchange import is_guarded
from batonpass.hosts.hooks.failsafe import remember_switch
from batonpass.hosts.hooks.notes import Notes, all_notes, editing
from batonpass.hosts.messages import paragraphs
from batonpass.hosts.workspaces import engine_for_clients
from batonpass.runtime.workspaces.worktrees import worktrees_of


def switch(workspace: str, mode: str) -> None:
    """Also in the worktrees inside it, where clients make theirs."""
    folders = [workspace, *(each for each in worktrees_of(workspace) if each.startswith(f"{workspace}/"))]
    for folder in folders:
        with contextlib.suppress(OSError):
            remember_switch(folder, mode)
    for each in all_notes() if mode == "on" else ():
        if each.released:
            with editing(each.session) as notes:
                notes.released = False
    for folder in folders:
        with engine_for_clients(folder) as engine:
            engine.send({"type": "switch", "mode": mode})


def free_orphans() -> list[str]:
    """Stops holding the sessions whose workspace is gone, until they come to another. Gives those folders."""
    held = [orphan for orphan in _orphans() if orphan.guarded]
    for orphan in held:
        with editing(orphan.session) as notes:
            notes.guarded = False
    return sorted({orphan.workspace for orphan in held if not orphan.ended})


def switch_off_gone(folder: Path) -> list[str]:
    """For a folder that no longer exists: its sessions are free wherever they go on. Gives their workspaces."""
    orphans = [orphan for orphan in _orphans() if folder.is_relative_to(orphan.workspace)]
    for orphan in orphans:
        with editing(orphan.session) as notes:
            notes.released, notes.guarded = True, False
    return sorted({orphan.workspace for orphan in orphans})


def _orphans() -> list[Notes]:
    return [notes for notes in all_notes() if notes.workspace and not os.path.isdir(notes.workspace)]


def unlock(workspace: str, line: str = "") -> list[str]:
    """The lines whose locks were ended."""
    with engine_for_clients(workspace) as engine:
        return list(engine.send({"type": "unlock", "line": line}).result.get("unlocked", ()))


def confirm(workspace: str, session: str = "", question: str = "") -> tuple[OpenQuestion, Decision]:
    """The question that was answered, and what came of it. Of several that wait, the user has to name one."""
    with engine_for_clients(workspace) as engine:
        overview = engine.queries.overview()
        # A headless client has ended its session by now.
        holders = [line.holder for line in overview.lines if line.states.get("marathon") in ("planned", "resuming")]
        sessions = [*filter(None, holders), *(each.id for each in overview.sessions)]
        waiting = {
            each.id: (id, each)
            for id in ([session] if session in sessions else sessions)
            for each in engine.queries.session(id).questions
            if id.startswith(session) and each.id.startswith(question)
        }
    if not waiting:
        if question:
            raise InputError(f"the question {question} is not waiting. `batonpass status` shows those that are.")
        raise InputError(f"no session{session and f' {session}'} in this workspace is waiting for an answer")
    if len(waiting) > 1:
        listing = "".join(f"\n  {each.id}  session {id}: {_start_of(each.text)}" for id, each in waiting.values())
        raise InputError(f"more than one question is waiting. Choose with --question:{listing}")
    [(chosen, asked)] = waiting.values()
    return asked, _speak(workspace, chosen, type="answer", question=asked.id, approve=True)


def consent(workspace: str, session: str = "") -> tuple[str, Decision]:
    """The session that got the consent, and what came of it."""
    with engine_for_clients(workspace) as engine:
        overview = engine.queries.overview()
    sessions = [each for each in overview.sessions if not each.id.startswith(NO_CLIENT)]
    on_lines = [each for each in sessions if each.line and not session]
    chosen = _choose({each.id: each.line or each.last_at for each in on_lines or sessions}, session, "is open")
    # A session goes on in the language that its user last spoke.
    words = Text("continue automatically in a new session", "自动接续")[overview.language]
    return chosen, _speak(workspace, chosen, type="user_message", text=words)


def _choose(candidates: dict[str, str], given: str, condition: str) -> str:
    """Never a guess: consent that reaches the wrong session starts the wrong work."""
    matches = [given] if given in candidates else [session for session in candidates if session.startswith(given)]
    if len(matches) == 1:
        return matches[0]
    if not matches:
        raise InputError(f"no session{given and f' {given}'} in this workspace {condition}")
    listing = "".join(f"\n  {session}  {_start_of(candidates[session])}" for session in matches)
    raise InputError(f"more than one session {condition}. Choose with --session:{listing}")


def _start_of(text: str) -> str:
    return clip(" ".join(text.split()), 200)


def _speak(workspace: str, session: str, **event: object) -> Decision:
    """The agent hears of it at its next hook."""
    with engine_for_clients(workspace) as engine, editing(session) as notes:
        decision = engine.send({"session": session, **event})
        notes.guarded = is_guarded(decision)
        notes.for_agent = paragraphs(notes.for_agent, decision.to_agent)
    return decision
