"""Commands about the protocols' files: `handoff`, `lint` and `archive`."""

import sys
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import click

from batonpass.cli.common import engine_of, format_option, plain, say, say_json, workspace_of, workspace_option
from batonpass.engine.errors import InputError
from batonpass.machines.handoff.state import HandoffSettings
from batonpass.machines.reset.state import ResetSettings

if TYPE_CHECKING:
    from batonpass.harness.handoff import PackageResult

_MARKS = {True: ("ok", "green"), False: ("FAILED", "red"), None: ("skipped", "yellow")}


@click.group("handoff")
def handoff_command() -> None:
    """Work with handoff packages."""


@handoff_command.command("verify")
@click.argument("target", metavar="[LINE|FILE]", default="")
@click.option("-y", "--yes", is_flag=True, help="Run the package's check without asking.")
@workspace_option
@format_option
def verify(target: str, yes: bool, workspace: Path | None, output: str) -> None:
    """Check a package as a successor would: its md5 against the frozen one, its artifacts, and its check.

    This RUNS the check, a command that an agent wrote, in the workspace's root for at most 30 seconds. On a terminal
    it asks first. It never runs a check that writes; that of a changed package only if you say yes.
    Exits 1 unless the package is verified.

    \b
    batonpass handoff verify
    batonpass handoff verify importer --yes
    """
    from attrs import asdict

    from batonpass.harness import handoff as checks

    engine = engine_of(workspace)
    found = checks.find_package(engine.status(), target)
    check, findings = found.package.check, [checks.fingerprint(found), checks.artifacts(found)]
    heading = f"{found.path} (line “{found.package.line}”)\nCheck:  {check.command}\nExpect: {check.expect}"
    click.echo(plain(heading), err=output == "json")
    if output == "text":
        _show(*findings)
    if refusal := checks.not_runnable(found):
        findings.append(refusal)
    elif yes or (click.confirm("Run the check?", err=True) if _at_a_terminal() else findings[0].passed is not False):
        findings.append(checks.run_check(found, engine.policy.of(HandoffSettings).check_seconds))
    else:
        findings.append(checks.PackageResult("check", None, "not run; --yes runs it"))
    verified = bool(findings[-1].passed) and all(finding.passed is not False for finding in findings)
    if output == "json":
        about = {"line": found.package.line, "package": found.path, "check": asdict(check)}
        say_json({**about, "verified": verified, "findings": list(map(asdict, findings))})
    else:
        _show(findings[-1])
        say("Verified." if verified else "Not verified.", bold=True)
    click.get_current_context().exit(0 if verified else 1)


def _at_a_terminal() -> bool:
    return sys.stdin.isatty()


def _show(*findings: "PackageResult") -> None:
    for finding in findings:
        mark, colour = _MARKS[finding.passed]
        detail = plain(finding.detail).replace("\n", "\n" + " " * 22)
        click.echo(f"  {click.style(mark.ljust(7), fg=colour)}  {finding.what:<9}  {detail}")


@click.command("lint")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path))
@format_option
def lint_command(files: tuple[Path, ...], output: str) -> None:
    """Check PROGRESS files, handoff packages, entry files, archives and ledgers.

    Each file is judged by itself; nothing is run or changed.
    Exits with 0 if all are fine, 1 if one breaks a rule, 2 if one cannot be read.
    """
    from attrs import asdict

    from batonpass.formats.quoting import printable
    from batonpass.harness.lint import lint_file

    reports = [lint_file(path) for path in files]
    if output == "json":
        say_json({"files": [asdict(report) for report in reports]})
    else:
        for report in reports:
            path = printable(report.path)
            for violation in report.violations:
                click.echo(f"{path}:{violation.line}: {violation.rule}: {violation.message}")
            if report.error:
                click.echo(printable(report.error), err=True)
            elif not report.violations:
                click.echo(f"{path}: ok ({report.kind})")
    unreadable, faulty = any(report.error for report in reports), any(report.violations for report in reports)
    click.get_current_context().exit(2 if unreadable else 1 if faulty else 0)


@click.command("archive")
@click.argument("change")
@workspace_option
def archive_command(change: str, workspace: Path | None) -> None:
    """Move a CHANGE, with its PROGRESS files, from specforge/changes/ to specforge/archive/.

    Nothing is overwritten: a name that the archive already has gets a number.
    """
    from batonpass.engine.inputs import nearest

    top = Path(workspace_of(workspace))
    root = top / Path(engine_of(workspace, machines=["reset"]).policy.of(ResetSettings).root).expanduser()
    changes, archive = root / "changes", root / "archive"
    if any(folder.is_symlink() for folder in (root, changes, archive) if not folder.resolve().is_relative_to(top)):
        raise InputError(f"{root} holds a link that leads out of the workspace; nothing was moved")
    try:
        known = [folder.name for folder in changes.iterdir() if folder.is_dir()] if changes.is_dir() else []
        name = Path(change).name  # A shell completes it to a path.
        if name not in known:
            raise InputError(f'{changes} has no change "{change}"{nearest(name, known)}')
        names = (f"{name}-{number}" if number > 1 else name for number in count(1))
        target = next(archive / free for free in names if not (archive / free).exists())
        archive.mkdir(exist_ok=True)
        (changes / name).rename(target)
    except OSError as error:
        raise InputError(f'the change "{change}" could not be moved: {error.strerror or error}') from None
    say(f"Moved to {target}")
