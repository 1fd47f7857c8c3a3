"""Commands that show what batonpass does: `demo` and `explain`."""

import shlex
import tempfile
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from batonpass.cli.common import format_option, say, say_json, workspace_of, workspace_option

MAX_COLUMNS = 110


@click.command("demo")
@click.option("--language", type=click.Choice(["en", "zh"]), default="en", show_default=True)
@click.option("--long", is_flag=True, help="The long story: a loop is stopped, and a second session takes over.")
@click.option("--keep", is_flag=True, help="Keep the scratch repository and its store, to look around in.")
def demo_command(language: str, long: bool, keep: bool) -> None:
    """Watch a scripted agent work through a night, in a scratch git repository.

    You see the plan card, two refusals and the morning report. It needs git, but no key and no network, and leaves
    your own store alone.

    \b
    batonpass demo
    batonpass demo --long --language zh --keep
    """
    from rich.console import Console

    from batonpass.cli.screen import show_chapter
    from batonpass.harness.demo import night, script, story
    from batonpass.harness.demo.screen import Screen

    console, prefix = Console(), "batonpass-demo-"
    console.width = min(console.width, MAX_COLUMNS)
    scratch = nullcontext(tempfile.mkdtemp(prefix=prefix)) if keep else tempfile.TemporaryDirectory(prefix=prefix)
    with scratch as name:
        folder = Path(name).resolve()
        try:
            if long:
                story.tell(folder, Screen(console, language))
            else:
                night.tell(folder, Screen(console, language), show_chapter)
        finally:
            if keep:
                state, shop = (shlex.quote(str(folder / part)) for part in ("state", "shop"))
                click.echo(f"{script.KEPT[language]}\nBATONPASS_HOME={state} batonpass log -n 0 --workspace {shop}")


_COLOURS = {"read": "green", "run": "cyan", "write": "yellow", "risky": "red", "forbidden": "red"}
_PHASES = {"planned": "before the plan is confirmed", "running": "after it is confirmed"}


@click.command("explain", context_settings={"allow_interspersed_args": False})
@click.argument("words", metavar="COMMAND", nargs=-1, required=True)
@click.option("--scope", multiple=True, metavar="PATH", help="The marathon's scope. By default the whole workspace.")
@workspace_option
@format_option
def explain_command(words: tuple[str, ...], scope: tuple[str, ...], workspace: Path | None, output: str) -> None:
    """Say how a shell command is classified and why, and what each profile would do with it in a marathon.

    The command is never run. It is read as if typed in the workspace's root. Options go before it.

    \b
    batonpass explain 'cd src && rm -rf build'
    batonpass explain --scope src 'sed -i s/old/new/ README.md'
    """
    from batonpass.analysis.secrets import mask_data
    from batonpass.harness.explain import explain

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
    for profile, phases in report["marathon"].items():
        say(f"\nIn a marathon, {profile} profile", bold=True)
        for phase, decision in phases.items():
            rules = ", ".join(finding["rule"] for finding in decision["findings"])
            say(f"  {_PHASES[phase]:<30}{decision['verdict']:<7}{rules}".rstrip())
