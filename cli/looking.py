"""Commands that show what is going on: `status`, `log`, `policy` and `diagram`."""

import json
from collections import deque
from collections.abc import Iterable, Mapping
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Any

import click

from batonpass.cli.common import (
    complain,
    engine_of,
    format_option,
    plain,
    policy_of,
    policy_option,
    profile_option,
    say,
    say_json,
    workspace_of,
    workspace_option,
)
from batonpass.cli.language import language_or_locale
from batonpass.engine.errors import InputError

if TYPE_CHECKING:
    from batonpass.formats.policy import Policy


@click.command("status")
@workspace_option
@format_option
@click.option("--watch", is_flag=True, help="Follow the work until Ctrl-C: each new step and notice as it comes.")
def status_command(workspace: Path | None, output: str, watch: bool) -> None:
    """Show the work that is under way or saved, the locks, open questions, notices and the ledger.

    It changes nothing.

    \b
    batonpass status
    batonpass status --watch
    batonpass status --format json | jq '.lines[].resume'
    """
    from batonpass.analysis.secrets import mask_data
    from batonpass.engine.text import Text
    from batonpass.machines.session.status import describe

    try:
        engine, warning = engine_of(workspace), policy_of(workspace).warning
    except InputError as error:
        # As under a host, the last good policy stands in for a broken one.
        engine, warning = engine_of(workspace, trusted=False), Text(str(error))
    report = mask_data(engine.status())
    language = language_or_locale(report["user_language"])
    if warning:
        complain(warning[language])
    if watch and output == "json":
        raise click.UsageError("--watch prints text. Leave out --format json, or leave out --watch.")
    if watch:
        from batonpass.cli.watching import follow

        follow(engine)
    elif output == "json":
        say_json(report)
    else:
        heading, _, body = describe(report)[language].partition("\n")
        say(heading, bold=True)
        say(body)


SUMMARY_CHARS = 120
_COLOURS = {"deny": "red", "ask": "yellow", "warn": "yellow", "note": "cyan", "allow": "green"}


@click.command("log")
@click.option("--session", metavar="ID", help="Only this session.")
@click.option(
    "-n", "--last", type=click.IntRange(0, 10**9), default=50, metavar="N", help="The newest N: 50, or 0 for all."
)
@click.option("--findings", is_flag=True, help="Only decisions on which a rule had something to say.")
@workspace_option
@format_option
def log_command(session: str | None, last: int, findings: bool, workspace: Path | None, output: str) -> None:
    """Show what was decided and why, oldest first: each event, its verdict, its findings, the states that moved.

    \b
    batonpass log --findings
    batonpass log --session 4f2a -n 0 --format json
    """
    # As under a client, a broken policy is no obstacle.
    journal = engine_of(workspace, trusted=False).journal(session, None if findings else last or None)
    entries = deque((entry for entry in journal if entry["findings"] or not findings), last or None)
    if output == "json":
        say_json(list(entries))
    elif entries:
        _show(entries)
    else:
        say("No decision matches." if session or findings else "Nothing has been decided in this workspace yet.")


def _show(entries: Iterable[dict[str, Any]]) -> None:
    from batonpass.engine.text import clip

    heading = ""
    for entry in entries:
        if _is_routine(entry):
            continue
        day, _, time = entry["at"].partition("T")
        who = f"session {entry['session']}" if entry["session"] else "workspace"
        if heading != (heading := f"{day} · {who}" + (f" · subagent {entry['agent']}" if entry["agent"] else "")):
            say(heading, bold=True)
        summary = clip(" ".join(entry["summary"].split()), SUMMARY_CHARS)
        click.echo(f"  {time[:8]}  {_verdict(entry['verdict'])}  {entry['type']:<13}  {plain(summary)}".rstrip())
        for finding in entry["findings"]:
            message = indent(plain(finding["message"]), " " * 19).lstrip()
            click.echo(f"{'':12}{_verdict(finding['verdict'])}  {plain(finding['rule'])}: {message}")
        for move in entry["moves"]:
            because = f" ({move['rule']})" if move["rule"] else ""
            say(f"{'':19}{move['machine']}: {move['from']} → {move['to']}{because}", dim=True)


def _is_routine(entry: dict[str, Any]) -> bool:
    """The engine's own bookkeeping, such as a file that was written as planned."""
    return entry["type"] == "outcome" and not (entry["findings"] or entry["moves"] or entry["to_user"])


def _verdict(verdict: str) -> str:
    return click.style(verdict.ljust(5), fg=_COLOURS[verdict])


@click.command("policy")
@workspace_option
@profile_option
@policy_option
@format_option
@click.option("--schema", is_flag=True, help="Print the JSON Schema of batonpass.toml instead, for editors.")
def policy_command(workspace: Path | None, profile: str | None, policy: Path | None, output: str, schema: bool) -> None:
    """Show every setting and every rule's mode as they are in force: the profile, your own config and batonpass.toml.

    The text is itself a valid batonpass.toml. If the workspace's policy waits for `batonpass trust`, a note says so;
    one that names `machines` is not loaded until then, unless you give it as --policy.

    \b
    batonpass policy
    batonpass policy --profile original > strict.toml
    batonpass policy --schema > batonpass.schema.json
    """
    from attrs import evolve

    from batonpass.engine.verdicts import Mode
    from batonpass.formats.policy import as_data
    from batonpass.formats.schema import policy_schema
    from batonpass.machines.registry import own_rules
    from batonpass.runtime.home import user_config
    from batonpass.runtime.policies import load_policy

    loaded = policy_of(workspace, policy, profile)
    if loaded.error:
        raise loaded.error
    in_force = loaded.policy
    rules = loaded.registry.rules | {rule.name: rule for each in own_rules(in_force) for rule in each.rules}
    if schema:
        say_json(policy_schema(type(in_force), rules.values()))
        return
    in_force = evolve(in_force, rules={name: in_force.rules.get(name, Mode.ENFORCE) for name in rules})
    if output == "json":
        say_json(as_data(in_force))
    else:
        click.echo(_as_toml(in_force, {name: rule.summary for name, rule in rules.items()}), nl=False)
    if warning := load_policy(policy, workspace=workspace_of(workspace), config=user_config(), trusted=False).warning:
        click.secho(f"Under a client's hooks: {plain(warning.en)}", fg="yellow", err=True)


def _as_toml(policy: "Policy", summaries: Mapping[str, str]) -> str:
    import tomlkit

    from batonpass.engine.codec import converter
    from batonpass.formats.policy import NAMED, as_data, each_setting

    def add(table: Any, key: str, value: object, description: str) -> None:
        table.add(tomlkit.comment(description))
        if value is not None:  # TOML cannot say it, and it can only be a default.
            table.add(key, json.loads(converter.dumps(value)))

    # The team's own rules go before the long tables of settings, where they are seen.
    document = tomlkit.document()
    own = {name: table for name, table in as_data(policy).items() if name in NAMED[1:]}
    for name, field, value in each_setting(policy):
        section, _, key = name.rpartition(".")
        if section and section not in document:
            document.update(own | {section: tomlkit.table()})
            own = {}
        add(document[section] if section else document, key, value, field.metadata.get("description", name))
    rules = tomlkit.table()
    for name, mode in policy.rules.items():
        add(rules, name, mode, summaries[name])
    document.add("rules", rules)
    return tomlkit.dumps(document)


@click.command("diagram")
@click.argument("name")
@click.option("--all", "everything", is_flag=True, help="Also the transitions that are marked as minor.")
@workspace_option
@policy_option
def diagram_command(name: str, everything: bool, workspace: Path | None, policy: Path | None) -> None:
    """Print the machine or protocol NAME as a Mermaid state diagram: one that is built in, or one that the policy adds.

    A protocol with several machines gets a diagram for each, under a comment with its name.

    \b
    batonpass diagram marathon
    batonpass diagram review --policy batonpass.toml
    """
    from batonpass.engine.diagram import mermaid
    from batonpass.machines.registry import Registry

    try:
        loaded = policy_of(workspace, policy)
        registry, in_force, trouble = loaded.registry, loaded.policy, loaded.warning and loaded.warning.en
    except InputError as error:
        if policy:
            raise
        registry, in_force, trouble = Registry(), None, str(error)  # The built-in machines need no policy.
    if trouble:
        complain(trouble)
    machines = registry.named(name, in_force)
    drawn = [machine for machine in machines if len(machine.chart.states) > 1] or machines
    titles = [f"%% {machine.name}\n" if len(drawn) > 1 else "" for machine in drawn]
    say("\n\n".join(title + mermaid(each, everything=everything) for title, each in zip(titles, drawn, strict=True)))
