"""`batonpass handoff`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from batonpass.cli.common import format_option, plain, say, say_json, workspace_option
from batonpass.cli.hosting import engine_of
from batonpass.machines.handoff.settings import HandoffSettings

if TYPE_CHECKING:
    from batonpass.harness.handoff import Finding

_MARKS = {True: ("ok", "green"), False: ("FAILED", "red"), None: ("skipped", "yellow")}


@click.group("handoff")
def command() -> None:
    """Work with handoff packages."""


@command.command("verify")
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
        findings.append(checks.Finding("check", None, "not run; --yes runs it"))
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


def _show(*findings: "Finding") -> None:
    for finding in findings:
        mark, colour = _MARKS[finding.passed]
        detail = plain(finding.detail).replace("\n", "\n" + " " * 22)
        click.echo(f"  {click.style(mark.ljust(7), fg=colour)}  {finding.what:<9}  {detail}")
