"""`batonpass policy`"""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from batonpass.cli.common import format_option, plain, policy_option, profile_option, say_json, workspace_option
from batonpass.cli.hosting import workspace_of

if TYPE_CHECKING:
    from batonpass.machines.policy import Policy


@click.command("policy")
@workspace_option
@profile_option
@policy_option
@format_option
def command(workspace: Path | None, profile: str | None, policy: Path | None, output: str) -> None:
    """Show every setting and every rule's mode as they are in force: the profile, your own config and batonpass.toml.

    The text is itself a valid batonpass.toml. If the workspace's policy waits for `batonpass trust`, a note says so.

    \b
    batonpass policy
    batonpass policy --profile original > strict.toml
    """
    from attrs import asdict, evolve

    from batonpass.engine.verdicts import Mode
    from batonpass.machines.registry import Registry
    from batonpass.runtime.home import user_config
    from batonpass.runtime.policies import PolicySource

    registry = Registry()
    rules = registry.rules
    source = PolicySource(workspace_of(workspace), policy, profile, registry, user_config(), trusted=True)
    in_force = source.load().policy
    in_force = evolve(in_force, rules={name: in_force.rules.get(name, Mode.ENFORCE) for name in rules})
    if output == "json":
        say_json(asdict(in_force))
    else:
        click.echo(_as_toml(in_force, {name: rule.summary for name, rule in rules.items()}), nl=False)
    if warning := evolve(source, profile=None, trusted=False).load().warning:
        click.secho(f"Under Claude Code, Codex and Gemini CLI: {plain(warning.en)}", fg="yellow", err=True)


def _as_toml(policy: "Policy", summaries: Mapping[str, str]) -> str:
    import tomlkit

    from batonpass.machines.policy import each_setting

    def add(table: Any, key: str, value: object, description: str) -> None:
        table.add(tomlkit.comment(description))
        table.add(key, list(value) if isinstance(value, tuple) else str(value) if isinstance(value, str) else value)

    document = tomlkit.document()
    for name, field, value in each_setting(policy):
        section, _, key = name.rpartition(".")
        if section and section not in document:
            document.add(section, tomlkit.table())
        add(document[section] if section else document, key, value, field.metadata.get("description", name))
    rules = tomlkit.table()
    for name, mode in policy.rules.items():
        add(rules, name, mode, summaries[name])
    document.add("rules", rules)
    return tomlkit.dumps(document)
