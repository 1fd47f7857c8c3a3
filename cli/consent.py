"""`batonpass consent`"""

from pathlib import Path

import click

from batonpass.cli.common import say, workspace_option
from batonpass.cli.hosting import session_option, workspace_of


@click.command("consent")
@session_option
@workspace_option
def command(session: str, workspace: Path | None) -> None:
    """Let a session's work continue by itself in new sessions."""
    from batonpass.hosts.output import paragraphs
    from batonpass.hosts.person import consent

    chosen, decision = consent(workspace_of(workspace), session)
    say(paragraphs(f"The work of session {chosen} may now continue automatically in a new session.", decision.to_user))
