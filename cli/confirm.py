"""`batonpass confirm`"""

from pathlib import Path

import click

from batonpass.cli.common import say, workspace_option
from batonpass.cli.hosting import session_option, workspace_of


@click.command("confirm")
@session_option
@workspace_option
def command(session: str, workspace: Path | None) -> None:
    """Say yes to the card or question that a session is waiting on."""
    from batonpass.hosts.output import paragraphs
    from batonpass.hosts.person import confirm

    question, decision = confirm(workspace_of(workspace), session)
    say(paragraphs(question, "Confirmed. Tell the agent to continue.", decision.to_user))
