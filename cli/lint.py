"""`batonpass lint`"""

from pathlib import Path

import click

from batonpass.cli.common import format_option, say_json


@click.command("lint")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path))
@format_option
def command(files: tuple[Path, ...], output: str) -> None:
    """Check PROGRESS files, handoff packages, entry files, archives and ledgers.

    Each file is judged by itself; nothing is run or changed.
    Exits with 0 if all are fine, 1 if one breaks a rule, 2 if one cannot be read.
    """
    from attrs import asdict

    from batonpass.harness.lint import lint_file
    from batonpass.machines.documents.quoting import printable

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
