"""Reads `batonpass.toml` over a profile's defaults, and checks it."""

import math
import re
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any

import attrs

from batonpass.engine.errors import InputError
from batonpass.engine.inputs import key_text, nearest, structure
from batonpass.engine.verdicts import Mode, Rule
from batonpass.machines.settings import PROFILES, HandoffSettings, Policy

POLICY_FILE = "batonpass.toml"
MAX_POLICY_CHARS = 100_000
MAX_NUMBER = 1e9
_HINTS = {
    "“”‘’＝：，【】": "use plain quotes, brackets and = rather than full-width or curly ones",
    "\xa0\u3000\u200b": "the line has a no-break, full-width or zero-width space; use a plain one",
    "`": "remove the Markdown fence around it",
    "\\": "in a path, write / or \\\\ for a backslash",
}


def parse_policy(text: str, name: str) -> dict[str, Any]:
    if len(text) > MAX_POLICY_CHARS:
        raise InputError(f"{name}: longer than the limit of {MAX_POLICY_CHARS:,} characters for a policy")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError(f"{name}: nested too deeply") from None
    except ValueError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1].partition("#")[0] if place else ""
        hint = next((f"; {advice}" for marks, advice in _HINTS.items() if set(marks) & set(line)), "")
        raise InputError(f"{name}: not valid TOML: {error}{hint}") from None


def build_policy(given: Mapping[str, Any], rules: Mapping[str, Rule], name: str = "policy") -> Policy:
    try:
        _check_places(given, rules)
        given = {**given, "rules": _rule_modes(given.get("rules") or {}, rules)}
        profile = structure(given, Policy).profile
        policy = structure(overlaid(PROFILES[profile], given), Policy)
        _check_numbers(policy)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    return policy


def overlaid(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(under)
    for name, value in over.items():
        if isinstance(value, Mapping) and isinstance(merged.get(name), Mapping):
            merged[name] = overlaid(merged[name], value)
        elif value is not None:
            merged[name] = value
    return merged


def each_setting(policy: Policy) -> Iterator[tuple[str, "attrs.Attribute[Any]", Any]]:
    """Every key but the rules' modes, as (dotted name, field, value)."""
    for outer in attrs.fields(Policy):
        value = getattr(policy, outer.name)
        if attrs.has(type(value)):
            for inner in attrs.fields(type(value)):
                yield f"{outer.name}.{inner.name}", inner, getattr(value, inner.name)
        elif outer.name != "rules":
            yield outer.name, outer, value


def _check_places(given: Mapping[str, Any], rules: Mapping[str, Rule]) -> None:
    """A line added at the end of the file lands in the last table. Its nearest name there would be a poor hint."""
    settings = [name for name, _, _ in each_setting(Policy())]
    tables = {name: table for name, table in given.items() if isinstance(name, str) and isinstance(table, Mapping)}
    placed = [("", key_text(key)) for key in given if key not in tables and key not in attrs.fields_dict(Policy)]
    placed += [
        (name, key_text(key)) for name in tables for key in tables[name] if not isinstance(tables[name][key], Mapping)
    ]
    for table, key in placed:
        dotted = f"{table}.{key}".lstrip(".")
        in_place = key in rules if table == "rules" else bool(table) and dotted in settings
        if in_place or table not in ("", *attrs.fields_dict(Policy)):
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


def _check_numbers(policy: Policy) -> None:
    for name, field, value in each_setting(policy):
        least = field.metadata.get("least", 0)
        for number in value if isinstance(value, tuple) else [value]:
            if type(number) in (int, float) and not least <= number <= MAX_NUMBER:
                raise InputError(f"{name} must be between {least} and {MAX_NUMBER:,.0f}, not {number}")
    if policy.reset.repetition > 1:
        raise InputError("reset.repetition is a share, so it must be at most 1")
    _check_handoff(policy.handoff)


def _check_handoff(handoff: HandoffSettings) -> None:
    levels, shares = handoff.token_levels, handoff.window_shares
    if len(levels) != 3 or list(levels) != sorted(levels):
        raise InputError("handoff.token_levels must be three rising numbers")
    if shares and (len(shares) != 3 or list(shares) != sorted(shares) or shares[-1] > 1):
        raise InputError("handoff.window_shares must be three rising shares of at most 1, or empty")
    if not handoff.min_delay_minutes <= handoff.delay_minutes <= (handoff.max_delay_minutes or math.inf):
        raise InputError("handoff.delay_minutes must lie between min_delay_minutes and max_delay_minutes")
