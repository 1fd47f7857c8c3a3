"""`batonpass explain`"""

import shlex
from pathlib import Path
from typing import Any

import click

from batonpass.cli.common import format_option, say, say_json, workspace_option
from batonpass.cli.hosting import workspace_of

_COLOURS = {"read": "green", "run": "cyan", "write": "yellow", "risky": "red", "forbidden": "red"}
_STAGES = {"planned": "before the plan is confirmed", "running": "after it is confirmed"}


@click.command("explain", context_settings={"allow_interspersed_args": False})
@click.argument("words", metavar="COMMAND", nargs=-1, required=True)
@click.option("--scope", multiple=True, metavar="PATH", help="The marathon's scope. By default the whole workspace.")
@workspace_option
@format_option
def command(words: tuple[str, ...], scope: tuple[str, ...], workspace: Path | None, output: str) -> None:
    """Say how a shell command is classified and why, and what each profile would do with it in a marathon.

    The command is never run. It is read as if typed in the workspace's root. Options go before it.

    \b
    batonpass explain 'cd src && rm -rf build'
    batonpass explain --scope src 'sed -i s/old/new/ README.md'
    """
    from batonpass.harness.explain import explain
    from batonpass.machines.words.masking import mask_data

    report = mask_data(explain(words[0] if len(words) == 1 else shlex.join(words), workspace_of(workspace), scope))
    if output == "json":
        say_json(report)
    else:
        _show(report)


def _show(report: dict[str, Any]) -> None:
    say(report["class"], fg=_COLOURS[report["class"]], bold=True)
    for reason in report["why"]:
        say(f"  {reason}")
    click.echo()
    for label in ("commands", "reads", "writes"):
        for number, value in enumerate(report[label]):
            say(f"{'' if number else label:<10}{value}")
    for profile, stages in report["marathon"].items():
        say(f"\nIn a marathon, {profile} profile", bold=True)
        for stage, decision in stages.items():
            rules = ", ".join(finding["rule"] for finding in decision["findings"])
            say(f"  {_STAGES[stage]:<30}{decision['verdict']:<7}{rules}".rstrip())
