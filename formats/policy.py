"""The policy: the keys of `batonpass.toml`, read over a profile's defaults and checked.

Each protocol adds a table of its own, so the class of a policy is made from the protocols that are known.
"""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import StrEnum
from functools import cache, reduce
from itertools import product
from typing import Any, TypeVar

import attrs

from batonpass.engine.codec import converter
from batonpass.engine.errors import InputError
from batonpass.engine.inputs import about, key_text, keys_of, nearest, structure
from batonpass.engine.machine import Protocol
from batonpass.engine.patterns import regex
from batonpass.engine.text import digest
from batonpass.engine.values import evolve, frozen
from batonpass.engine.verdicts import Mode, Rule
from batonpass.formats.classes import CommandClasses, ToolCase, check_tools
from batonpass.formats.toml_lines import line_of
from batonpass.formats.workflows import MAX_RULES, Gate, Workflow, check_rules, check_shapes

T = TypeVar("T")

POLICY_FILE = "batonpass.toml"
MAX_POLICY_CHARS = 100_000
MAX_NUMBER = 1e9
NAMED = ("rules", "gate", "workflow", "tools")  # The tables whose keys are names, and no settings.
# How an error names what is at fault.
_KEY = regex(r'(?:unknown|the) rule "(?P<rule>[^"]+)|(?:unknown key ")?(?P<key>[^\s"]+)')
_HINTS = {
    "“”‘’＝：，【】": "use plain quotes, brackets and = rather than full-width or curly ones",
    "\xa0\u3000\u200b": "the line has a no-break, full-width or zero-width space; use a plain one",
    "`": "remove the Markdown fence around it",
    "\\": "in a path, write / or \\\\ for a backslash",
}


def setting(default: Any, description: str, least: float = 0, *, harmless: bool = False) -> Any:
    """A field of a protocol's `settings` class, and so a key of its table in the policy. Read it by `turn.settings`.

    `least` is the lowest number allowed. Under a client, a workspace's change to it waits for `batonpass trust`, unless
    it is `harmless`.
    """
    return about(description, default=default, metadata={"least": least, "harmless": harmless})


def limit(default: Any, description: str, least: float = 1) -> Any:
    """A setting that is stricter when lower. Where `least` is 0, that means no limit."""
    return about(description, default=default, metadata={"least": least, "stricter": "lower"})


def location(default: str, description: str, *, file: bool = False) -> Any:
    """A setting that says where documents go: a folder, or one file."""
    return about(description, default=default, metadata={"path": "file" if file else "folder"})


@frozen
class EngineSettings:
    stop_cap: int = setting(3, "Stops refused in a row, without progress, before one is let through.", 1)


@frozen
class CheckSettings:
    actions: dict[str, str] = about(
        "For `check`: recorded tools that stand for actions.", factory=dict, metadata={"harmless": True}
    )


class Profile(StrEnum):
    BALANCED = "balanced"
    ORIGINAL = "original"


class Language(StrEnum):
    AUTO = "auto"
    EN = "en"
    ZH = "zh"


@frozen
class Policy:
    profile: Profile = setting(Profile.BALANCED, "The defaults that the other keys change.", harmless=True)
    language: Language = setting(Language.AUTO, "The language of output; `auto` follows the user.", harmless=True)
    auto_handoff: bool = setting(False, "Consent to batons without being asked each time.")
    observe: bool = setting(False, "Report everything and block nothing.")
    machines: tuple[str, ...] = setting((), "Protocols of your own, by import path, such as `team:REVIEW`.")
    rules: dict[str, Mode] = attrs.field(factory=dict)
    gate: dict[str, Gate] = about("Gates of your own, by name.", factory=dict)
    workflow: dict[str, Workflow] = about("Workflows of your own, by name.", factory=dict)
    tools: dict[str, tuple[ToolCase, ...]] = about("The classes of tools, by name, with `*`.", factory=dict)
    commands: CommandClasses = CommandClasses()
    engine: EngineSettings = EngineSettings()
    check: CheckSettings = attrs.field(factory=CheckSettings)

    @property
    def tables(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in attrs.fields(type(self))}
        return {name: value for name, value in values.items() if attrs.has(type(value))}

    @property
    def own_rules(self) -> dict[str, Gate | Workflow]:
        """By the name of their rule."""
        gates = {f"gate.{name}": gate for name, gate in self.gate.items()}
        return gates | {f"workflow.{name}": workflow for name, workflow in self.workflow.items()}

    def of(self, kind: type[T]) -> T:
        """The table that a protocol declared with that class."""
        for table in self.tables.values():
            if isinstance(table, kind):
                return table
        raise LookupError(f"no protocol has {kind.__name__} as its settings")


@cache
def _policy_class(tables: tuple[tuple[str, Any], ...]) -> type[Policy]:
    fields = {name: attrs.field(type=kind, factory=kind) for name, kind in tables}
    return attrs.make_class("Policy", fields, bases=(Policy,), frozen=True, slots=True)


def parse_policy(text: str, name: str) -> dict[str, Any]:
    if len(text) > MAX_POLICY_CHARS:
        raise InputError(f"{name}: longer than the limit of {MAX_POLICY_CHARS:,} characters for a policy")
    import tomllib  # Most workspaces have no policy.

    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError(f"{name}: nested too deeply") from None
    except ValueError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1].partition("#")[0] if place else ""
        hint = next((f"; {advice}" for marks, advice in _HINTS.items() if set(marks) & set(line)), "")
        raise InputError(f"{name}: not valid TOML: {error}{hint}") from None


def build_policy(
    given: Mapping[str, Any], known: Sequence[Protocol], name: str = "policy", read: Callable[[], str] = str
) -> Policy:
    """`read` gives the text that it came from. Only an error asks for it, to name its line."""
    tables: tuple[tuple[str, Any], ...] = tuple((each.name, each.settings) for each in known if each.settings)
    kind = _policy_class(tables)
    rules = {rule.name: rule for protocol in known for rule in protocol.rules}
    try:
        rules |= _own_rules(given)
        _check_places(given, kind, rules)
        check_shapes(given)
        given = {**given, "rules": _rule_modes(given.get("rules") or {}, rules)}
        profile = structure(given, kind).profile
        layers = (*(protocol.profiles.get(profile, {}) for protocol in known), given)
        policy = structure(reduce(overlaid, layers), kind)
        _check_values(policy)
        check_rules(policy.gate, policy.workflow)
        check_tools(policy.tools)
        for taken in policy.workflow.keys() & {
            *(one.name for one in known),
            *(m.name for one in known for m in one.machines),
        }:
            raise InputError(f"workflow.{taken} has the name of another machine; choose another")
    except InputError as error:
        found = _KEY.match(str(error))
        line = found and line_of(read(), found["key"] or f"rules.{found['rule']}")
        raise InputError(f"{name}: line {line}: {error}" if line else f"{name}: {error}") from None
    return policy


def _own_rules(given: Mapping[str, Any]) -> dict[str, Rule]:
    tables = {kind: table for kind in ("gate", "workflow") if isinstance(table := given.get(kind), Mapping)}
    if (count := sum(map(len, tables.values()))) > MAX_RULES:
        raise InputError(f"there are {count:,} gates and workflows; the limit is {MAX_RULES}")
    names = (f"{kind}.{key_text(name)}" for kind, table in tables.items() for name in table)
    return {name: Rule(name, "") for name in names}


def overlaid(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(under)
    for name, value in over.items():
        if isinstance(value, Mapping) and isinstance(merged.get(name), Mapping):
            merged[name] = overlaid(merged[name], value)
        elif value is not None:
            merged[name] = value
    return merged


def each_setting(policy: Policy) -> Iterator[tuple[str, "attrs.Attribute[Any]", Any]]:
    """Every key but the tables of `NAMED`, as (dotted name, field, value)."""
    for outer in attrs.fields(type(policy)):
        value = getattr(policy, outer.name)
        if attrs.has(type(value)):
            for inner in attrs.fields(type(value)):
                yield f"{outer.name}.{inner.name}", inner, getattr(value, inner.name)
        elif outer.name not in NAMED:
            yield outer.name, outer, value


def as_data(policy: Policy) -> dict[str, Any]:
    """As it would be written: every setting, and of the `NAMED` tables what was given."""

    def written(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: written(each) for name, each in value.items()}
        if isinstance(value, tuple):
            return list(map(written, value))
        if not attrs.has(type(value)):
            return converter.unstructure(value)
        fields = keys_of(type(value)).items()
        return {key: written(given) for key, each in fields if (given := getattr(value, each.name)) != each.default}

    data = {**converter.unstructure(attrs.asdict(policy)), **{name: written(getattr(policy, name)) for name in NAMED}}
    return {name: value for name, value in data.items() if value or name not in NAMED}


def _check_places(given: Mapping[str, Any], kind: type[Policy], rules: Mapping[str, Rule]) -> None:
    """A line added at the end of the file lands in the last table. Its nearest name there would be a poor hint."""
    settings = [name for name, _, _ in each_setting(kind())]
    tables = {name: table for name, table in given.items() if isinstance(name, str) and isinstance(table, Mapping)}
    placed = [("", key_text(key)) for key in given if key not in tables and key not in attrs.fields_dict(kind)]
    placed += [
        (name, key_text(key)) for name in tables for key in tables[name] if not isinstance(tables[name][key], Mapping)
    ]
    for table, key in product(tables.keys() - NAMED, NAMED):
        if key in tables[table] and f"{table}.{key}" not in settings:
            raise InputError(f'unknown key "{table}.{key}"; [{key}] is a table of its own')
    for table, key in placed:
        dotted = f"{table}.{key}".lstrip(".")
        in_place = key in rules if table == "rules" else bool(table) and dotted in settings
        if in_place or table in NAMED[1:] or table not in ("", *attrs.fields_dict(kind)):
            continue
        if rule := next((name for name in (key, dotted) if name in rules), None):
            raise InputError(f'unknown key "{dotted}"; a rule\'s mode goes under [rules], as "{rule}" = "warn"')
        if meant := next((name for name in settings if key in (name, name.rpartition(".")[2])), None):
            home, _, own = meant.rpartition(".")
            where = f"under [{home}]" if home else "at the top, above every table"
            raise InputError(f'unknown key "{dotted}"; "{own}" goes {where}')


def _rule_modes(table: object, rules: Mapping[str, Rule]) -> dict[str, Any]:
    if not isinstance(table, Mapping):
        raise InputError('rules must be a table, with lines like "marathon.scope" = "warn"')
    modes: dict[str, Any] = {}
    for name, mode in table.items():
        # Without quotes, TOML reads marathon.scope as a table inside the table.
        if isinstance(mode, Mapping):
            modes |= {f"{key_text(name)}.{key_text(rule)}": mode[rule] for rule in mode}
        else:
            modes[key_text(name)] = mode
    for name, mode in modes.items():
        if name not in rules:
            raise InputError(f'unknown rule "{name}"{nearest(name, rules)}')
        if rules[name].fixed and mode != Mode.ENFORCE:
            raise InputError(f'the rule "{name}" cannot be switched off or set to warn')
    return modes


def _check_values(policy: Policy) -> None:
    for name, field, value in each_setting(policy):
        least = field.metadata.get("least", 0)
        for number in value if isinstance(value, tuple) else [value]:
            if type(number) in (int, float) and not least <= number <= MAX_NUMBER:
                raise InputError(f"{name} must be between {least} and {MAX_NUMBER:,.0f}, not {number}")
    for table in policy.tables.values():
        if check := getattr(table, "check", None):
            try:
                check()
            except ValueError as error:  # What an application's own settings will raise.
                raise InputError(str(error)) from None


def own_folder(parent: str, namespace: str) -> str:
    """Different for different names, even on a file system that ignores case."""
    readable = re.sub(r"[^A-Za-z0-9_-]+", "_", namespace)[:32]
    return posixpath.join(parent, "namespaces", f"{readable}-{digest(ascii(namespace))}")


def own_policy(policy: Policy, namespace: str) -> Policy:
    if not namespace:
        return policy
    for name, field, path in each_setting(policy):
        if kind := field.metadata.get("path"):
            folder, file = posixpath.split(path) if kind == "file" else (path, "")
            own, table = posixpath.join(own_folder(folder, namespace), file).rstrip("/"), name.partition(".")[0]
            policy = evolve(policy, **{table: evolve(getattr(policy, table), **{field.name: own})})
    return policy


def archive_folder(namespace: str) -> str:
    return own_folder(".batonpass", namespace) if namespace else "."
