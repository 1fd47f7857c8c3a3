"""`batonpass scenarios`"""

import shlex
from pathlib import Path

import click

from batonpass.cli.common import format_option, say, say_json
from batonpass.engine.errors import InputError


@click.command("scenarios")
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--program", metavar="COMMAND", help="A program that speaks the feed format; by default this engine.")
@format_option
def command(paths: tuple[Path, ...], program: str | None, output: str) -> None:
    """Play scenario files, or folders of them; by default the suite that comes with batonpass.

    Exits 1 if a step goes otherwise than its file says.

    \b
    batonpass scenarios --program "node my-engine.js feed"
    """
    from batonpass.harness.scenarios import SUITE
    from batonpass.harness.testing import run_scenario
    from batonpass.harness.testing.scenario import SUFFIX

    files = [
        file for path in paths or [SUITE] for file in (sorted(path.rglob(f"*{SUFFIX}")) if path.is_dir() else [path])
    ]
    if not files:
        raise InputError(f"no *{SUFFIX} file was found")
    try:
        arguments = shlex.split(program or "")
    except ValueError as error:
        raise InputError(f"--program: {error}") from None
    results = []
    for file in files:
        try:
            run_scenario(file, arguments)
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
