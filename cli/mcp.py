"""`batonpass mcp`"""

from pathlib import Path

import click

from batonpass.cli.common import workspace_option
from batonpass.cli.hosting import host_choice, workspace_of


@click.command("mcp")
@click.option("--host", type=host_choice, help="Also take this client's `mcp_tool` hooks.")
@workspace_option
@click.option("--session", default="", metavar="ID", help="For calls that no hook ties to one. By default a new one.")
def command(host: str | None, workspace: Path | None, session: str) -> None:
    """Serve the actions as MCP tools on standard input and output."""
    from batonpass.hosts.mcp.server import serve

    serve(host or "", workspace_of(workspace), session)
