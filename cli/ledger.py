"""`batonpass ledger`"""

import re
from pathlib import Path
from typing import Any

import click

from batonpass.cli.common import complain, engine_of, format_option, say, say_json, workspace_option

SESSION = "terminal"
_KINDS = click.Choice(["task", "waiting", "issue"])
_COLOURS = {"task": "green", "waiting": "yellow", "issue": "red"}
_STEP_FOR_AN_AGENT = re.compile(r"(?s)(.*)(?: Next: |下一步：).*")

_refs_option = click.option("--ref", "refs", multiple=True, metavar="PATH", help="A path or link. May be repeated.")
_blocked_option = click.option("--blocked-by", metavar="TEXT", help="What it waits for.")


@click.group("ledger")
def ledger_command() -> None:
    """List and change the open items: the same ledger that agents keep. A refused change exits 1.

    \b
    batonpass ledger open "Export as CSV" --next "python export.py"
    batonpass ledger update lh-1a2b3c4d --kind waiting --blocked-by "review"
    batonpass ledger close lh-1a2b3c4d "Merged"
    """


@ledger_command.command("list")
@click.option("--kind", type=_KINDS, help="Only these. The counts are still of all.")
@workspace_option
@format_option
def list_items(kind: str | None, workspace: Path | None, output: str) -> None:
    """Show the open items. Exits 2 if the ledger's file is unreadable."""
    from batonpass.machines.ledger.messages import NOTHING_OPEN

    report = engine_of(workspace).status()
    ledger = report["ledger"]
    ledger["entries"] = [entry for entry in ledger["entries"] if kind in (None, entry["kind"])]
    if output == "json":
        say_json(ledger)
    elif not ledger["error"]:
        say(ledger["readout"] or NOTHING_OPEN[report["language"]], bold=True)
        for entry in ledger["entries"]:
            _show(entry)
    if ledger["error"]:
        complain(f"the ledger is unreadable: {ledger['error']}")
        click.get_current_context().exit(2)


@ledger_command.command("open")
@click.argument("title")
@click.option("--next", "step", required=True, metavar="STEP", help="The next step that can be carried out.")
@click.option("--kind", type=_KINDS, default="task", show_default=True)
@_refs_option
@_blocked_option
@workspace_option
@format_option
def open_item(
    title: str, step: str, kind: str, refs: tuple[str, ...], blocked_by: str | None, workspace: Path | None, output: str
) -> None:
    """Record an item. A task can be pushed, `waiting` hangs on something outside, an issue is a known problem."""
    _act("longhorizon_open", workspace, output, title=title, kind=kind, next=step, refs=refs, blockedBy=blocked_by)


@ledger_command.command("update")
@click.argument("id")
@click.option("--next", "step", metavar="STEP", help="The next step that can be carried out.")
@click.option("--kind", type=_KINDS)
@_refs_option
@_blocked_option
@workspace_option
@format_option
def update_item(
    id: str,
    step: str | None,
    kind: str | None,
    refs: tuple[str, ...],
    blocked_by: str | None,
    workspace: Path | None,
    output: str,
) -> None:
    """Change an open item. What is left out stays; an empty --ref or --blocked-by clears that field."""
    changes = {"next": step, "kind": kind, "refs": list(filter(None, refs)) if refs else None, "blockedBy": blocked_by}
    if all(value is None for value in changes.values()):
        raise click.UsageError("Give --next, --kind, --ref or --blocked-by.")
    _act("longhorizon_update", workspace, output, id=id, **changes)


@ledger_command.command("close")
@click.argument("id")
@click.argument("note")
@workspace_option
@format_option
def close_item(id: str, note: str, workspace: Path | None, output: str) -> None:
    """Close an item, with a NOTE on how it ended."""
    _act("longhorizon_close", workspace, output, id=id, note=note)


def _show(entry: dict[str, Any]) -> None:
    say(f"\n{entry['id']}  {entry['kind']:<7}  {' '.join(entry['title'].split())}", fg=_COLOURS[entry["kind"]])
    details = {"next": entry["next"], "waits": entry["blockedBy"], "see": ", ".join(entry["refs"])}
    for label, text in details.items():
        if text:
            say(f"{'':13}{label:<7}  {' '.join(text.split())}")


def _act(name: str, workspace: Path | None, output: str, **arguments: object) -> None:
    session = engine_of(workspace).session(SESSION)
    decision = session.act(name, arguments)
    session.end()
    if output == "json":
        say_json(decision.as_dict())
    elif decision.allowed:
        say("\n".join(filter(None, (decision.to_agent, decision.to_user))))
    else:
        for finding in decision.findings:
            complain(_STEP_FOR_AN_AGENT.sub(r"\1", finding.message))
    click.get_current_context().exit(0 if decision.allowed else 1)
