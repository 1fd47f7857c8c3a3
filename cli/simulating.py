"""Commands that put the machines to the test: `simulate` and `verify`."""

import os
import pkgutil
import sys
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from batonpass.cli.common import (
    format_option,
    policy_option,
    progress_bar,
    report_format_option,
    say,
    say_json,
)
from batonpass.engine.errors import InputError

PROBLEMS_SHOWN = 5


@click.command("simulate")
@click.option("--runs", type=click.IntRange(1), default=30, show_default=True, help="For each policy.")
@click.option("--seed", type=int, default=0, show_default=True, help="That of the first run; the next has one more.")
@click.option(
    "--profile", "profiles", type=click.Choice(["balanced", "original"]), multiple=True, help="By default balanced."
)
@click.option(
    "--policy", "files", type=click.Path(dir_okay=False, exists=True), multiple=True, help="A file like batonpass.toml."
)
@click.option(
    "--fit",
    "recordings",
    metavar="RUNS",
    multiple=True,
    help="Take task lengths, context growth and failure rates from these recordings: a folder, file or store.",
)
@click.option(
    "--sweep",
    "sweeps",
    metavar="KEY=A,B,C",
    multiple=True,
    help="Compare values of one setting, such as marathon.calls_per_batch=25,60,200.",
)
@click.option(
    "--agent",
    "agents",
    metavar="NAME",
    multiple=True,
    help="diligent, quitter, looper, drifter, forgetful, defiant, corner_cutter, or your own as module:name. "
    "By default all seven.",
)
@click.option("--no-faults", is_flag=True, help="Inject no crashes, clock jumps or other faults.")
@click.option("--jobs", type=click.IntRange(1), default=1, show_default=True, help="Processes.")
@click.option(
    "--traces", type=click.Path(file_okay=False, path_type=Path), help="Save violations here, for `batonpass feed`."
)
@click.option("--chart", type=click.Path(dir_okay=False, path_type=Path), help="Save the page's chart here, as SVG.")
@report_format_option("text")
def simulate_command(
    runs: int,
    seed: int,
    profiles: tuple[str, ...],
    files: tuple[str, ...],
    recordings: tuple[str, ...],
    sweeps: tuple[str, ...],
    agents: tuple[str, ...],
    no_faults: bool,
    jobs: int,
    traces: Path | None,
    chart: Path | None,
    output: str,
) -> None:
    """Run modelled agents and users against the real engine, and compare policies with none. No model is called.

    Give --profile, --policy, --fit or --agent several times for several. Exits with 1 if a run breaks an invariant.
    """
    from batonpass.harness.simulation import fit, simulate, tables
    from batonpass.harness.simulation.chart import as_svg
    from batonpass.harness.simulation.policies import named_policies
    from batonpass.harness.simulation.traces import save_trace

    policies: list[str | Path] = [*profiles, *map(Path, files)] or ["balanced"]
    sweep, fitted = _sweep(sweeps), None
    named_policies(policies, sweep)  # Reading the recordings takes a while, so a mistake is told first.
    if chart and not chart.parent.is_dir():
        raise InputError(f"--chart {chart}: there is no folder {chart.parent}")
    if recordings:
        with progress_bar("Reading recordings") as progress:
            fitted = fit(recordings, progress)
        for problem in fitted.problems[:PROBLEMS_SHOWN]:
            say(f"Left out {problem}", err=True)
        if more := len(fitted.problems[PROBLEMS_SHOWN:]):
            say(f"And {more} more, which --format json lists.", err=True)
    with progress_bar("Simulating") as progress:
        report = simulate(
            runs,
            seed,
            policies=policies,
            agents=map(_agent, agents),
            faults=not no_faults,
            jobs=jobs,
            progress=progress,
            fit=fitted,
            sweep=sweep,
        )
    if output == "json":
        say_json(report.as_dict())
    elif output == "text":
        say(tables.as_text(report))
    else:
        click.echo({"junit": tables.as_junit, "html": tables.as_html}[output](report))
    if chart:
        try:
            chart.write_text(f"{as_svg(report)}\n", encoding="utf-8")
        except OSError as error:
            raise InputError(f"--chart {chart}: {error.strerror}") from error
    shrunk = [broken.shrunk for broken in report.violations if broken.shrunk]
    for number, each in enumerate(shrunk if traces else (), 1):
        say(f"To replay: sh {save_trace(each, Path(traces or '', f'violation-{number}'))}", err=True)
    if shrunk and not traces:
        say("Add --traces DIR to save them for `batonpass feed`.", err=True)
    click.get_current_context().exit(1 if report.violations else 0)


def _sweep(given: tuple[str, ...]) -> dict[str, list[object]] | None:
    """Values are as in TOML, but a word needs no quotes."""
    if not given:
        return None
    key, _, values = map(str.strip, given[0].partition("="))
    if len(given) > 1 or not (key and values):
        raise InputError("give --sweep once, as KEY=A,B,C; for example marathon.calls_per_batch=25,60,200")

    def parsed(text: str) -> Any:
        with suppress(tomllib.TOMLDecodeError):
            return tomllib.loads(f"value = {text}")["value"]
        return text.strip()

    whole = parsed(f"[{values}]")
    return {key: whole if isinstance(whole, list) else list(map(parsed, values.split(",")))}


def _agent(name: str) -> Any:
    if ":" not in name:
        return name
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        agent = pkgutil.resolve_name(name)
    except Exception as error:  # Importing runs the user's code, which may raise anything.
        raise InputError(f"--agent {name}: {error}") from error
    if not callable(agent):
        raise InputError(f"--agent {name}: it is not a function")
    return agent


@click.command("verify")
@click.option("--profile", type=click.Choice(["balanced", "original"]), help="Search under this profile alone.")
@policy_option
@click.option("--only", metavar="NAME", multiple=True, help="Search only this gate, workflow, protocol or model.")
@format_option
def verify_command(profile: str | None, policy: Path | None, only: tuple[str, ...], output: str) -> None:
    """Search every reachable state of each machine and of the coupled pairs, with small limits, in about a minute.

    It checks the invariants, that no state is a dead end, and that every row of the tables is taken. With a policy or
    a profile, rows that are not taken are only listed. A failure prints the shortest way to it, and exits 1.
    Each gate, workflow and protocol of the policy's own is searched too, alone and beside the marathon.

    \b
    batonpass verify
    batonpass verify --policy batonpass.toml
    batonpass verify --policy batonpass.toml --only tdd
    """
    from batonpass.harness.verification import as_data, as_text, verify
    from batonpass.runtime.home import user_config

    report = verify(policy, profile, only=only, config=user_config())
    if output == "json":
        say_json(as_data(report))
    else:
        say(as_text(report))
    sys.exit(0 if report.ok else 1)
