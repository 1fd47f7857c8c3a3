"""Commands that put the machines to the test: `simulate` and `verify`."""

import os
import pkgutil
import sys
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


@click.command("simulate")
@click.option("--runs", type=click.IntRange(1), default=100, show_default=True, help="For each policy.")
@click.option("--seed", type=int, default=0, show_default=True, help="That of the first run; the next has one more.")
@click.option(
    "--profile", "profiles", type=click.Choice(["balanced", "original"]), multiple=True, help="By default balanced."
)
@click.option(
    "--policy", "files", type=click.Path(dir_okay=False, exists=True), multiple=True, help="A file like batonpass.toml."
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
@report_format_option("text")
def simulate_command(
    runs: int,
    seed: int,
    profiles: tuple[str, ...],
    files: tuple[str, ...],
    agents: tuple[str, ...],
    no_faults: bool,
    jobs: int,
    traces: Path | None,
    output: str,
) -> None:
    """Run modelled agents and users against the real engine, and compare policies with none. No model is called.

    Give --profile, --policy or --agent several times for several. Exits with 1 if a run breaks an invariant.
    """
    from batonpass.harness.simulation import simulate, tables
    from batonpass.harness.simulation.traces import save_trace

    policies: list[str | Path] = [*profiles, *map(Path, files)] or ["balanced"]
    with progress_bar("Simulating") as progress:
        report = simulate(
            runs,
            seed,
            policies=policies,
            agents=map(_agent, agents),
            faults=not no_faults,
            jobs=jobs,
            progress=progress,
        )
    if output == "json":
        say_json(report.as_dict())
    elif output == "text":
        say(tables.as_text(report))
    else:
        click.echo({"junit": tables.as_junit, "html": tables.as_html}[output](report))
    shrunk = [broken.shrunk for broken in report.violations if broken.shrunk]
    for number, each in enumerate(shrunk if traces else (), 1):
        say(f"To replay: sh {save_trace(each, Path(traces or '', f'violation-{number}'))}", err=True)
    if shrunk and not traces:
        say("Add --traces DIR to save them for `batonpass feed`.", err=True)
    click.get_current_context().exit(1 if report.violations else 0)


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
