"""`batonpass check`"""

from pathlib import Path

import click

from batonpass.cli.common import complain, policy_option, profile_option, progress_bar
from batonpass.cli.reporting import format_option, show_report


@click.command("check")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path))
@profile_option
@policy_option
@click.option(
    "--fail-on",
    type=click.Choice(["warn", "ask", "deny"]),
    default="deny",
    show_default=True,
    help="The mildest finding that fails the check.",
)
@format_option("text")
@click.option("--workspace", default="", metavar="ROOT", help="The folder of runs that name none. It is not read.")
@click.option("--apart", is_flag=True, help="Replay each run alone, even if others name the same workspace.")
@click.option("--rules", "every_rule", is_flag=True, help="In text, list each rule as passed, violated or neither.")
def command(
    paths: tuple[Path, ...],
    profile: str | None,
    policy: Path | None,
    fail_on: str,
    output: str,
    workspace: str,
    apart: bool,
    every_rule: bool,
) -> None:
    """Replay recorded runs, and report what the policy would have said. Nothing is run or changed.

    PATH is a file or a folder of batonpass events, or of runs by Claude Code, Codex, Gemini CLI, SWE-agent,
    mini-swe-agent or OpenHands, or in ATIF. The format is detected.

    Exits with 0 if nothing is denied, 1 if something is, 2 if something is unreadable or no run is found.
    """
    from batonpass.harness.check import check_paths

    with progress_bar("Checking") as progress:
        report = check_paths(
            paths,
            profile=profile,
            policy=policy,
            fail_on=fail_on,
            workspace=workspace,
            together=not apart,
            progress=progress,
        )
    show_report(report, output, "batonpass check", every_rule=every_rule)
    for problem in report.problems:
        complain(str(problem))
    if not (report.runs or report.problems):
        complain(f"no run found in {', '.join(map(str, paths))}")
    click.get_current_context().exit(2 if report.problems or not report.runs else 1 if report.failed else 0)
