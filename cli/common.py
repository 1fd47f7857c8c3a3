"""Options and output that the commands share."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from batonpass.formats.terminal import STEERING, escaped
from batonpass.hosts import NAMES

if TYPE_CHECKING:
    from batonpass import Engine
    from batonpass.harness.reports import Comparison, Report
    from batonpass.hosts.setup.installer import Change
    from batonpass.runtime.policies import Loaded

F = TypeVar("F", bound=Callable[..., Any])

workspace_option = click.option(
    "--workspace",
    type=click.Path(file_okay=False, exists=True, path_type=Path),
    help="By default the root of the git worktree, else this folder.",
)
profile_option = click.option(
    "--profile", type=click.Choice(["balanced", "original"]), help="By default the policy's, else balanced."
)
policy_option = click.option(
    "--policy", type=click.Path(dir_okay=False, exists=True, path_type=Path), help="A file like batonpass.toml."
)
format_option = click.option(
    "--format", "output", type=click.Choice(["text", "json"]), default="text", show_default=True, help="How to print."
)


def open_engine(workspace: Path | None, **options: Any) -> "Engine":
    """It is closed when the command ends."""
    from batonpass import Engine
    from batonpass.runtime.home import find_workspace

    return click.get_current_context().with_resource(Engine(find_workspace(workspace), **options))


def plain(text: str) -> str:
    """Users' text cannot move the cursor or change the terminal."""
    return STEERING.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def say(text: str, **style: Any) -> None:
    """Styles show only on a terminal."""
    click.secho(plain(text), **style)


def plain_json(text: str) -> str:
    """The same JSON, with nothing raw that a terminal would obey or a reader would take for the end of a line."""
    return escaped(text, STEERING)


def say_json(value: object) -> None:
    click.echo(plain_json(json.dumps(value, ensure_ascii=False, indent=2)))


def complain(text: str) -> None:
    click.secho(f"batonpass: {plain(text)}", fg="red", err=True)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], object]]:
    """Call what it gives with the work done and the total. It shows only on a terminal, and leaves no trace."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    # Refreshing by itself takes a thread, and the work may fork.
    with Progress(console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)


host_choice = click.Choice(NAMES)
project_option = click.option(
    "--workspace",
    "project",
    type=click.Path(file_okay=False, exists=True, resolve_path=True, path_type=Path),
    default=".",
    help="The folder that you start the client in. By default this one.",
)
dry_run_option = click.option("--dry-run", is_flag=True, help="Show the changes and make none.")
session_option = click.option("--session", default="", metavar="ID", help="Which one, if there are several.")


def workspace_of(given: Path | None) -> str:
    """The same one that the hooks find."""
    from batonpass.hosts.workspaces import workspace_at
    from batonpass.runtime.home import find_workspace

    return find_workspace(given) if given else workspace_at(".")


def engine_of(given: Path | None, **options: Any) -> "Engine":
    """For the workspace that the hooks find. Its code runs only if it is trusted. It closes when the command ends."""
    from batonpass.runtime.policies import names_code

    folder = workspace_of(given)
    return open_engine(Path(folder), **{"trusted": not names_code(folder), **options})


def policy_of(given: Path | None, policy: Path | None = None, profile: str | None = None) -> "Loaded":
    """A file that the user names is their own say. Any other runs its code only if it is trusted."""
    from batonpass.runtime.home import user_config
    from batonpass.runtime.policies import load_policy, names_code

    folder = workspace_of(given)
    return load_policy(policy, profile, workspace=folder, config=user_config(), trusted=not names_code(folder))


def show_changes(changes: "list[Change]", dry_run: bool) -> None:
    for change in changes:
        verb = "Removed" if change.after is None else "Changed" if change.before else "Wrote"
        say(change.diff() if dry_run else f"{verb} {change.path}")
    if dry_run:
        say("This was a dry run: nothing was changed.")


_COLOURS = {"deny": "red", "ask": "yellow", "warn": "yellow", "note": "blue"}


def report_format_option(default: str) -> Callable[[F], F]:
    forms = click.Choice(["text", "json", "junit", "html"])
    return click.option("--format", "output", type=forms, default=default, show_default=True, help="How to print.")


def show_report(report: "Report", output: str, title: str, *, every_rule: bool = False) -> None:
    from batonpass.harness import reports

    if output == "text":
        for line in reports.report_lines(report, every_rule=every_rule):
            click.secho(line.text, fg=_COLOURS.get(line.verdict or ""))
    elif output == "html":
        click.echo(reports.as_html(report, title))
    else:
        click.echo(reports.as_json(report) if output == "json" else reports.as_junit(report))


def show_comparison(comparison: "Comparison", output: str, *, every_rule: bool = False) -> None:
    from batonpass.harness import reports

    if output == "text":
        for line in reports.comparison_lines(comparison, every_rule=every_rule):
            click.secho(line.text, fg=_COLOURS.get(line.verdict or ""))
    else:
        forms = {"json": reports.comparison_json, "junit": reports.comparison_junit, "html": reports.comparison_html}
        click.echo(forms[output](comparison))
