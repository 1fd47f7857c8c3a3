"""Reads a scenario file: a conversation, with what the engine must say at each step."""

import re
from pathlib import Path
from typing import Any

import yaml
from attrs import evolve, field, fields_dict, frozen

from batonpass.engine.decoding import MAX_DOCUMENT_BYTES, decode_text
from batonpass.engine.errors import InputError
from batonpass.engine.inputs import structure
from batonpass.formats.policy import Profile, parse_policy

SUFFIX = ".scenario.yaml"
_LINE = "line"
_POLICY = "policy (the text of a batonpass.toml)"


@frozen
class ScenarioStep:
    """It has exactly one of the fields in `VERBS`."""

    line: int = 0
    session: str = ""  # It stays for the steps that follow.

    user: str | None = None
    host: str | None = None
    say: str | None = None
    tokens: int | None = None
    read: str | None = None
    write: str | None = None
    shell: str | None = None
    tool: str | None = None  # An application's, by name.
    action: str | None = None
    event: Any = None  # Any event; a text is short for its type.
    wait: float | None = None  # Minutes, then a tick.
    arrive: str | None = None  # A new session, started with the last prompt that a tick gave.
    put: str | None = None  # An edit from outside.
    restart: bool | None = None

    content: str | None = None
    output: str = ""
    fails: str | None = None  # The output of a call that fails.
    args: Any = field(factory=dict)
    input: Any = field(factory=dict)
    times: int = 1

    expect: str = ""
    says: tuple[str, ...] = ()
    launches: int | None = None


VERBS = (
    "user",
    "host",
    "say",
    "tokens",
    "read",
    "write",
    "shell",
    "tool",
    "action",
    "event",
    "wait",
    "arrive",
    "put",
    "restart",
)


@frozen
class Scenario:
    steps: tuple[ScenarioStep, ...]
    about: str = ""
    profile: Profile = Profile.BALANCED
    policy: str = ""  # The text of batonpass.toml, or the path of such a file from the scenario's folder.
    files: dict[str, str] = field(factory=dict)
    lines: dict[str, int] = field(factory=dict)  # Where each of the keys above stands.


class _Loader(yaml.SafeLoader):
    """Here `yes` and `no` are what a user says, and a date is a text: only `true` and `false` are booleans."""


_Loader.yaml_implicit_resolvers = {
    first: [(tag, pattern) for tag, pattern in resolvers if not tag.endswith((":bool", ":timestamp"))]
    for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
}
_Loader.add_implicit_resolver("tag:yaml.org,2002:bool", re.compile(r"(?:true|false)$"), list("tf"))


def load_scenario(path: Path) -> Scenario:
    try:
        with path.open("rb") as file:
            text = decode_text(file.read(MAX_DOCUMENT_BYTES + 1), str(path))
        data, root = yaml.load(text, _Loader), yaml.compose(text, _Loader)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from None
    lines = _step_lines(root)
    if not (root and isinstance(data, dict) and lines):
        raise InputError(f"{path}: a scenario needs a list of steps")
    steps = tuple(_step(step, line, path) for step, line in zip(data["steps"], lines, strict=True))
    keys = {str(name.value): name.start_mark.line + 1 for name, _ in root.value}
    for name, value in data.items():
        try:
            heading = structure({name: value, "steps": []}, Scenario)
            if name == "policy" and not names_a_file(heading.policy):
                parse_policy(heading.policy, _POLICY)
        except InputError as error:
            raise InputError(f"{path}: line {keys.get(name, 1)}: {error}") from None
    return evolve(structure({**data, "steps": []}, Scenario), steps=steps, lines=keys)


def names_a_file(policy: str) -> bool:
    """No valid TOML looks like this."""
    return bool(re.fullmatch(r"[^\n=#]+\.toml", policy))


def _step_lines(root: yaml.Node | None) -> list[int]:
    members = {name.value: value for name, value in root.value} if isinstance(root, yaml.MappingNode) else {}
    steps = members.get("steps")
    return [step.start_mark.line + 1 for step in steps.value] if isinstance(steps, yaml.SequenceNode) else []


def _step(data: object, line: int, path: Path) -> ScenarioStep:
    try:
        if not isinstance(data, dict):
            raise InputError("a step is a mapping, such as `user: hello`")
        # `output: 1` means the text.
        texts = {name for name, known in fields_dict(ScenarioStep).items() if known.type in (str, str | None)}
        given = {name: str(value) if name in texts and type(value) is int else value for name, value in data.items()}
        step = structure({**given, _LINE: line}, ScenarioStep)
        if sum(getattr(step, verb) is not None for verb in VERBS) != 1:
            raise InputError(f"a step needs exactly one of {', '.join(VERBS)}")
        if step.restart is False:
            raise InputError("restart must be true")
        if (step.restart or step.put is not None) and (step.expect or step.says or step.launches is not None):
            raise InputError("put and restart get no decision; move what is expected to the next step")
        if not 1 <= step.times <= 1000:
            raise InputError("times must be from 1 to 1000")
    except InputError as error:
        raise InputError(f"{path}: line {line}: {error}") from None
    return step
