"""`batonpass verify`"""

import sys
from pathlib import Path

import click

from batonpass.cli.common import format_option, policy_option, say, say_json


@click.command("verify")
@click.option("--profile", type=click.Choice(["balanced", "original"]), help="Search under this profile alone.")
@policy_option
@format_option
def command(profile: str | None, policy: Path | None, output: str) -> None:
    """Search every reachable state of each machine and of the coupled pairs, with small limits, in about a minute.

    It checks the invariants, that no state is a dead end, and that every row of the tables is taken. With a policy or
    a profile, rows that are not taken are only listed. A failure prints the shortest way to it, and exits 1.

    \b
    batonpass verify
    batonpass verify --policy batonpass.toml
    """
    from batonpass.harness.verification import as_data, as_text, verify
    from batonpass.machines.registry import Registry
    from batonpass.runtime.home import user_config
    from batonpass.runtime.policies import PolicySource

    given = None
    if policy or profile:
        given = PolicySource("", policy, profile, Registry(), user_config(), trusted=True).load().policy
    report = verify(given)
    if output == "json":
        say_json(as_data(report))
    else:
        say(as_text(report))
    sys.exit(0 if report.ok else 1)
