"""Commands that only the user may run: `confirm`, `consent`, `unlock`, `trust`, `off` and `on`."""

import os
from pathlib import Path

import click

from batonpass.cli.common import say, session_option, workspace_of, workspace_option
from batonpass.engine.errors import BatonpassError, InputError


@click.command("confirm")
@click.option("--question", default="", metavar="ID", help="Which one, if several wait. Its start is enough.")
@session_option
@workspace_option
def confirm_command(question: str, session: str, workspace: Path | None) -> None:
    """Say yes to the card or question that a session is waiting on."""
    from batonpass.hosts.messages import paragraphs
    from batonpass.hosts.user_commands import confirm

    asked, decision = confirm(workspace_of(workspace), session, question)
    if decision.question == asked:  # A yes does not answer it.
        raise InputError(paragraphs(decision.to_user, asked.text))
    say(paragraphs(asked.text, "Confirmed. Tell the agent to continue.", decision.to_user))


@click.command("consent")
@session_option
@workspace_option
def consent_command(session: str, workspace: Path | None) -> None:
    """Let a session's work continue by itself in new sessions."""
    from batonpass.hosts.messages import paragraphs
    from batonpass.hosts.user_commands import consent

    chosen, decision = consent(workspace_of(workspace), session)
    say(paragraphs(f"The work of session {chosen} may now continue automatically in a new session.", decision.to_user))


@click.command("unlock")
@click.argument("line", default="")
@workspace_option
def unlock_command(line: str, workspace: Path | None) -> None:
    """End the lock of a LINE, or all locks. A session that is still working takes its lock again at its next write."""
    from batonpass.hosts.user_commands import unlock

    unlocked = unlock(workspace_of(workspace), line)
    say(f"Unlocked: {', '.join(unlocked)}" if unlocked else f"No lock is held{line and f' for “{line}”'}.")


@click.command("trust")
@workspace_option
def trust_command(workspace: Path | None) -> None:
    """Put this workspace's batonpass.toml in force even where it gives consent, loosens a rule or loads code.

    This imports the modules that its `machines` name, so read them first.
    """
    from batonpass.runtime.policies import trust_workspace

    folder = workspace_of(workspace)
    code = trust_workspace(folder).code
    say(f"The policy of {folder} is trusted as it is now. A change to it needs `batonpass trust` again.")
    if code:
        say("\n  ".join(["So does a change to the code that it loads:", *code]))


@click.command("off")
@click.option("--observe", is_flag=True, help="Go on reporting, but block nothing.")
@click.option(
    "--workspace",
    type=click.Path(file_okay=False, path_type=Path),
    help="By default the root of the git worktree, else this folder.",
)
def off_command(observe: bool, workspace: Path | None) -> None:
    """Switch batonpass off in this workspace, until `batonpass on`. It also frees sessions whose folder is gone."""
    from batonpass.hosts.user_commands import free_orphans, switch

    if gone := _gone(workspace):
        _switch_off_gone(gone)
        return
    folder = workspace_of(workspace)
    try:
        switch(folder, "observe" if observe else "off")
    except BatonpassError as error:
        say(f"The engine cannot be reached ({error}). Until it can, hooks block nothing in {folder}.")
    else:
        say(f"batonpass {'only observes' if observe else 'is off'} in {folder}. `batonpass on` undoes this.")
    for orphan in free_orphans():
        say(f"{orphan} no longer exists. Its sessions are not held, until they go on in a workspace that is on.")


def _gone(given: Path | None) -> Path | None:
    """The folder that was given, or else the shell's own, if it no longer exists."""
    try:
        folder = (given or Path()).resolve()
    except FileNotFoundError:
        return Path(os.environ.get("PWD", "/"), given or "").resolve()
    return None if folder.is_dir() else folder


def _switch_off_gone(folder: Path) -> None:
    from batonpass.hosts.user_commands import switch_off_gone

    if not (freed := switch_off_gone(folder)):
        raise InputError(f"{folder} does not exist, and no session is left in it. Run this where the session works.")
    say(f"batonpass is off for the sessions of {', '.join(freed)}, which is gone. `batonpass on` undoes this.")


@click.command("on")
@workspace_option
def on_command(workspace: Path | None) -> None:
    """Enforce the rules in this workspace again, after `batonpass off`."""
    from batonpass.hosts.user_commands import switch

    folder = workspace_of(workspace)
    switch(folder, "on")
    say(f"batonpass is on in {folder}.")
