"""Commands that test agents and policies: `check` and `scenarios`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from batonpass.cli.common import (
    complain,
    format_option,
    policy_option,
    progress_bar,
    report_format_option,
    say,
    say_json,
    show_comparison,
    show_report,
    workspace_of,
)
from batonpass.engine.errors import InputError

if TYPE_CHECKING:
    from batonpass.harness.reports import Report

PROFILES = ("balanced", "original")


@click.command("check")
@click.argument("paths", metavar="PATH...", nargs=-1, type=click.Path(readable=False))
@click.option("--journal", is_flag=True, help="Check the engine's journal: in the store PATH, else in your own.")
@click.option("--namespace", metavar="NAME", help="With --journal, only this namespace.")
@click.option("--session", metavar="ID", help="With --journal, only this session.")
@click.option(
    "--profile",
    "profiles",
    type=click.Choice(PROFILES),
    multiple=True,
    help="By default the policy's, else balanced. Several are compared.",
)
@click.option(
    "--policy",
    "policies",
    metavar="FILE",
    multiple=True,
    help="A file like batonpass.toml, or a profile's name. Several are compared.",
)
@click.option(
    "--fail-on",
    type=click.Choice(["warn", "ask", "deny"]),
    default="deny",
    show_default=True,
    help="The mildest finding that fails the check.",
)
@report_format_option("text")
@click.option(
    "--workspace",
    default="",
    metavar="ROOT",
    help="The folder of runs that name none, or whose journal to check. It is not read.",
)
@click.option("--apart", is_flag=True, help="Replay each run alone, even if others name the same workspace.")
@click.option("--rules", "every_rule", is_flag=True, help="In text, list each rule as passed, violated or neither.")
def check_command(
    paths: tuple[str, ...],
    journal: bool,
    namespace: str | None,
    session: str | None,
    profiles: tuple[str, ...],
    policies: tuple[str, ...],
    fail_on: str,
    output: str,
    workspace: str,
    apart: bool,
    every_rule: bool,
) -> None:
    """Replay recorded runs, and report what the policy would have said. Nothing is run or changed.

    PATH is a file or a folder of batonpass events, or of a client's transcripts, or of runs by SWE-agent,
    mini-swe-agent or OpenHands, or in ATIF. The format is detected. It may also be a store, as a SQLite file or a
    URL. A journal is held to the policy that it ran under, unless you give --policy or --profile.

    Exits with 0 if nothing is denied, 1 if something is under any of the policies, 2 if something is unreadable or
    no run is found.

    \b
    batonpass check runs --policy batonpass.toml
    batonpass check runs --policy balanced --policy strict.toml
    """
    from batonpass.analysis.secrets import mask_secrets
    from batonpass.harness.check import check_journal, check_paths
    from batonpass.harness.check.replay import load_check_policy
    from batonpass.harness.reports import Comparison

    if not (paths or journal):
        raise click.UsageError("Give the PATH of a run, or --journal.")
    if not journal and (namespace, session) != (None, None):
        raise click.UsageError("--namespace and --session need --journal.")
    if journal and (len(paths) > 1 or apart):
        raise click.UsageError("--journal takes one store at most, and no --apart.")

    def check(name: str, profile: str | None, policy: Path | None) -> "Report":
        if journal:
            store, root = (paths[0], workspace or None) if paths else (None, workspace or workspace_of(None))
            return check_journal(
                store,
                workspace=root,
                namespace=namespace,
                session=session,
                profile=profile,
                policy=policy,
                fail_on=fail_on,
            )
        with progress_bar(f"Checking under {name}" if name else "Checking") as progress:
            return check_paths(
                paths,
                profile=profile,
                policy=policy,
                fail_on=fail_on,
                workspace=workspace,
                together=not apart,
                progress=progress,
            )

    named = _named(profiles, policies)
    for profile, policy in list(named.values())[1:]:
        if policy and policy.is_file():  # A mistake in it is named before the others have taken their time.
            load_check_policy(profile, policy, None)
    reports = {name: check(name, *given) for name, given in named.items()}
    whole = Comparison(reports) if len(reports) > 1 else next(iter(reports.values()))
    if isinstance(whole, Comparison):
        show_comparison(whole, output, every_rule=every_rule)
    else:
        show_report(whole, output, "batonpass check", every_rule=every_rule)
    for problem in whole.problems:
        complain(str(problem))
    if not (whole.runs or whole.problems):
        complain(f"no run found in {'the journal' if journal else ', '.join(map(mask_secrets, paths))}")
    click.get_current_context().exit(2 if whole.problems or not whole.runs else 1 if whole.failed else 0)


def _named(profiles: tuple[str, ...], policies: tuple[str, ...]) -> dict[str, tuple[str | None, Path | None]]:
    """Each file under each profile, by a name that tells it from the others."""
    named: dict[str, tuple[str | None, Path | None]] = {}
    for policy in policies or ("",):
        if policy in PROFILES and not os.path.isfile(policy):
            named[policy] = (policy, None)
            continue
        file = click.Path(dir_okay=False, exists=True, path_type=Path)
        path = Path(os.fsdecode(file.convert(policy, None, None))) if policies else None
        for profile in profiles or (None,):
            name = f"{policy} ({profile})" if policy and len(set(profiles)) > 1 else policy or profile or ""
            named[name] = (profile, path)
    if profiles and not set(profiles) <= {profile for profile, _ in named.values()}:
        raise click.UsageError("--profile applies to policy files. To compare profiles, give each as --profile.")
    return named


@click.command("scenarios")
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--program", metavar="COMMAND", help="A program that speaks the feed format; by default this engine.")
@policy_option
@format_option
def scenarios_command(paths: tuple[Path, ...], program: str | None, policy: Path | None, output: str) -> None:
    """Play scenario files, or folders of them; by default the suite that comes with batonpass.

    Exits 1 if a step goes otherwise than its file says. --policy is for the scenarios that have none of their own.

    \b
    batonpass scenarios --program "node my-engine.js feed"
    """
    from batonpass.harness.scenarios import SUITE
    from batonpass.harness.testing import run_scenario
    from batonpass.harness.testing.scenario import SUFFIX
    from batonpass.runtime.processes import split_command

    files = [
        file for path in paths or [SUITE] for file in (sorted(path.rglob(f"*{SUFFIX}")) if path.is_dir() else [path])
    ]
    if not files:
        raise InputError(f"no *{SUFFIX} file was found")
    try:
        arguments = split_command(program or "")
    except ValueError as error:
        raise InputError(f"--program: {error}") from None
    results = []
    for file in files:
        try:
            run_scenario(file, arguments, policy=policy)
            failure = ""
        except AssertionError as error:
            failure = str(error)
        results.append({"path": str(file), "passed": not failure, "failure": failure})
        if output == "text":
            say(
                f"FAILED {failure}" if failure else f"ok     {file.name.removesuffix(SUFFIX)}",
                fg="red" if failure else None,
            )
    failed = sum(not result["passed"] for result in results)
    if output == "json":
        say_json({"scenarios": results})
    else:
        say(f"{len(results) - failed} passed, {failed} failed")
    click.get_current_context().exit(1 if failed else 0)
