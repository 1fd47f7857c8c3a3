"""`batonpass log`"""

from collections import deque
from collections.abc import Iterable
from pathlib import Path
from textwrap import indent
from typing import Any

import click

from batonpass.cli.common import format_option, plain, say, say_json, workspace_option
from batonpass.cli.hosting import engine_of

SUMMARY_CHARS = 120
_COLOURS = {"deny": "red", "ask": "yellow", "warn": "yellow", "note": "cyan", "allow": "green"}


@click.command("log")
@click.option("--session", metavar="ID", help="Only this session.")
@click.option(
    "-n", "--last", type=click.IntRange(0, 10**9), default=50, metavar="N", help="The newest N: 50, or 0 for all."
)
@click.option("--findings", is_flag=True, help="Only decisions on which a rule had something to say.")
@workspace_option
@format_option
def command(session: str | None, last: int, findings: bool, workspace: Path | None, output: str) -> None:
    """Show what was decided and why, oldest first: each event, its verdict, its findings, the states that moved.

    \b
    batonpass log --findings
    batonpass log --session 4f2a -n 0 --format json
    """
    # The journal needs no policy, so a broken one is no obstacle.
    journal = engine_of(workspace, policy={}).journal(session, None if findings else last or None)
    entries = deque((entry for entry in journal if entry["findings"] or not findings), last or None)
    if output == "json":
        say_json(list(entries))
    elif entries:
        _show(entries)
    else:
        say("No decision matches." if session or findings else "Nothing has been decided in this workspace yet.")


def _show(entries: Iterable[dict[str, Any]]) -> None:
    from batonpass.engine.text import clip

    heading = ""
    for entry in entries:
        if _is_routine(entry):
            continue
        day, _, time = entry["at"].partition("T")
        who = f"session {entry['session']}" if entry["session"] else "workspace"
        if heading != (heading := f"{day} · {who}" + (f" · subagent {entry['agent']}" if entry["agent"] else "")):
            say(heading, bold=True)
        summary = clip(" ".join(entry["summary"].split()), SUMMARY_CHARS)
        click.echo(f"  {time[:8]}  {_verdict(entry['verdict'])}  {entry['type']:<13}  {plain(summary)}".rstrip())
        for finding in entry["findings"]:
            message = indent(plain(finding["message"]), " " * 19).lstrip()
            click.echo(f"{'':12}{_verdict(finding['verdict'])}  {plain(finding['rule'])}: {message}")
        for move in entry["moves"]:
            because = f" ({move['rule']})" if move["rule"] else ""
            say(f"{'':19}{move['machine']}: {move['from']} → {move['to']}{because}", dim=True)


def _is_routine(entry: dict[str, Any]) -> bool:
    """The engine's own bookkeeping, such as a file that was written as planned."""
    return entry["type"] == "outcome" and not (entry["findings"] or entry["moves"] or entry["to_user"])


def _verdict(verdict: str) -> str:
    return click.style(verdict.ljust(5), fg=_COLOURS[verdict])
