"""Makes up events for a protocol that the harness has never seen, and finds how far its counters matter.

It reads the protocol's actions, texts and settings, and the constants that its guards and steps name. It runs none of
them. A wrong guess does no harm: it is only an event that the machine ignores or refuses.
"""

import dis
import inspect
import math
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from functools import partial
from itertools import product
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import attrs
from attrs import Factory, define

from batonpass.engine.inputs import json_schema
from batonpass.engine.machine import Protocol
from batonpass.engine.text import Text
from batonpass.formats.policy import Policy
from batonpass.machines.coupling import Ran
from batonpass.machines.events import AgentMessage, Call, Stop, Usage, UserMessage

Event = Mapping[str, Any]  # In the format of `batonpass feed`, without session or ids.

ANY_TEXT = "The loader in src/app.py now reads every record, and the tests pass"
MOST_COMBINATIONS = 32  # Of one action's arguments. Where there are more, one argument is varied at a time.

_QUOTED = re.compile(r"`([^`\n]+)`|“([^”\n]+)”|\"([^\"\n]+)\"")
_RUN = re.compile(r"(?:\b[Rr]un\s+|运行\s*|执行\s*)([!-_a-~](?:[ -_a-~]*))")
_CLAUSE_END = re.compile(r"[.,;:!?](?:\s|$)|\s(?:first|again|before|and|or|then|to|until|now)\b")
_PATH = re.compile(r"[\w*-]*[./][\w./*-]*")


@define
class Mentions:
    """What one guard or step names, together with the functions that it calls."""

    names: set[str] = Factory(set)
    words: set[str] = Factory(set)
    numbers: set[int] = Factory(set)
    operators: set[str] = Factory(set)
    compares: bool = False

    @property
    def highest(self) -> int:
        """No sum of its numbers is higher, nor any product if it multiplies."""
        sizes = [abs(number) for number in self.numbers if number]
        return max(sum(sizes), math.prod(sizes) if "*" in self.operators else 0)


class Guesses:
    def __init__(self, protocol: Protocol, policy: Policy) -> None:
        self.protocol = protocol
        self._mentions = list(_mentions_in(protocol, policy.tables.get(protocol.name)))
        self._bounds: dict[str, tuple[int, int]] = {}

    def events(self, refusals: Iterable[str] = ()) -> list[Event]:
        """Calls, actions and messages that may move it. `refusals` are texts that it has been heard to say."""
        teaching = [self.protocol.teaching.en] if self.protocol.teaching else []
        texts = [*sorted(refusals), *teaching, *(rule.summary for rule in self.protocol.rules), *self._texts()]
        events = [event for text in texts for event in _commands_in(text)]
        events += [event for word in self._words(Call, Ran) for event in _calls_with(word)]
        events += self._actions()
        if self._hears(UserMessage):
            quoted = (part for text in texts for found in _QUOTED.findall(text) for part in found if part)
            events += [{"type": "user_message", "text": word} for word in (*self._words(UserMessage), *quoted)]
        if self._hears(AgentMessage):
            events += [{"type": "agent_message", "text": word} for word in (ANY_TEXT, *self._words(AgentMessage))]
        events += [{"type": "stop", "text": word} for word in self._stop_messages()]
        if self._hears(Usage):
            levels = sorted({0, *(number + 1 for each in self._about(Usage) for number in each.numbers if number > 0)})
            events += [{"type": "usage", "context_tokens": tokens} for tokens in levels]
        return _distinct(events)

    def remedies(self, refusal: str) -> list[Event]:
        """What an agent can try after that refusal: first what it names, then the other calls and actions."""
        named = [*_commands_in(refusal), *(event for event in self._actions() if event["name"] in refusal)]
        return _distinct([*named, *(event for event in self.events() if event["type"] in ("tool_call", "action"))])

    def reads_clock(self) -> bool:
        """To compare it, and not only to note the time."""
        return any(each.names & {"now", "clock"} and each.compares for _, each in self._mentions)

    def bounded(self, field: str, count: int) -> int:
        """The smallest count that the code cannot tell from this one by comparing it with a number that it names."""
        if field not in self._bounds:
            reading = [each for _, each in self._mentions if field in each.names]
            highest = max((each.highest for each in reading), default=0)
            divisors = (abs(number) or 1 for each in reading if "%" in each.operators for number in each.numbers)
            self._bounds[field] = max(highest, 1) + 1, math.lcm(*divisors)
        bound, period = self._bounds[field]
        size = min(abs(count), bound + (abs(count) - bound) % period)
        return size if count >= 0 else -size

    def distance(self, field: str, other: str, difference: int) -> int:
        """As `bounded`, for the difference of two fields. It matters only if some guard or step reads both."""
        together = any({field, other} <= each.names for _, each in self._mentions)
        return self.bounded(field, difference) if together else 0

    def _about(self, *events: type) -> list[Mentions]:
        return [each for kind, each in self._mentions if any(issubclass(event, kind) for event in events)]

    def _hears(self, event: type) -> bool:
        return any(each.chart.hears(event) or each.chart.judges(event) for each in self.protocol.machines)

    def _words(self, *events: type) -> list[str]:
        return sorted({word for each in self._about(*events) for word in each.words if not _is_sentence(word)})

    def _texts(self) -> list[str]:
        return sorted({word for _, each in self._mentions for word in each.words if "{" not in word})

    def _stop_messages(self) -> list[str]:
        return [ANY_TEXT, *self._words(Stop)] if any("message" in each.names for each in self._about(Stop)) else []

    def _actions(self) -> list[Event]:
        events: list[Event] = []
        for action in self.protocol.actions:
            numbers = {number + step for each in self._about(action) for number in each.numbers for step in (-1, 0, 1)}
            made_up = _values(json_schema(action), self._words(action), sorted(numbers - {1}))
            events += [{"type": "action", "name": action.name, "args": args} for args in made_up]
        return events


# Events


def _commands_in(text: str) -> list[Event]:
    """What stands in backticks, or after "run"."""
    named = [*re.findall(r"`([^`\n]+)`", text), *(_CLAUSE_END.split(rest)[0] for rest in _RUN.findall(text))]
    return [_shell(command.strip()) for command in named if command.strip()]


def _calls_with(word: str) -> Iterator[Event]:
    yield _shell(word)
    if _PATH.fullmatch(word):  # A file, a folder or an ending.
        path = re.sub(r"^(?=\.\w{1,4}$)|(?<=/)$|\*+", "file", word).lstrip("/")
        yield {"type": "tool_call", "kind": "write", "path": path, "content": "changed\n"}
        yield {"type": "tool_call", "kind": "read", "path": path}


def _shell(command: str) -> Event:
    return {"type": "tool_call", "kind": "shell", "command": command}


def _is_sentence(word: str) -> bool:
    return "{" in word or bool(re.search(r"\s\S*\w[.?!]$|[。？！]$", word))


def _distinct(events: Iterable[Event]) -> list[Event]:
    return list({repr(event): event for event in events}.values())


def _values(schema: Mapping[str, Any], words: list[str], numbers: list[int]) -> list[Any]:
    """Values that fit a JSON schema, the likeliest first."""
    match schema.get("type"):
        case "string":
            return list(schema.get("enum") or [ANY_TEXT, *words, ""])
        case "boolean":
            return [True, False]
        case "integer" | "number":
            return [1, *numbers]
        case "array":
            items = _values(schema["items"], words, numbers)
            lengths = (number for number in numbers if 0 <= number <= MOST_COMBINATIONS)
            return [*([item] for item in items), *(items[:1] * length for length in lengths)]
        case "object":
            options = {name: _values(each, words, numbers) for name, each in schema["properties"].items()}
            if math.prod(map(len, options.values())) <= MOST_COMBINATIONS:
                return [dict(zip(options, values, strict=True)) for values in product(*options.values())]
            first = {name: values[0] for name, values in options.items()}
            return [first, *(first | {name: value} for name, values in options.items() for value in values[1:])]
    return _values(schema["anyOf"][-1], words, numbers)


# Reading the code


def _mentions_in(protocol: Protocol, settings: object) -> Iterator[tuple[type, Mentions]]:
    """Of each guard and step, with the event that it is for."""
    for machine in protocol.machines:
        parts: list[tuple[type, object]] = [(gate.event, (gate.when, gate.saying)) for gate in machine.chart.gates]
        for transition, route in machine.chart.routes:
            steps = (part for branch in route for step in branch.steps for part in (step.when, step.update))
            parts += [(transition.event, part) for part in (*(branch.when for branch in route), *steps)]
        for event, part in parts:
            mentions = Mentions()
            _collect(part, mentions, [settings, type(machine.blank)], set())
            yield event, mentions


def _collect(thing: object, into: Mentions, owners: list[object], seen: set[int]) -> None:
    """`owners` are where an attribute's name may lead: the settings, and the class of the machine's value."""
    inner: Iterable[object] = ()
    match thing:
        case Enum() | bool() | None:
            pass
        case str():
            into.words.update([thing] if thing.strip() else [])
        case int() | float() if math.isfinite(thing):
            into.numbers.add(math.ceil(thing))
        case Text():
            inner = [thing.en]
        case re.Pattern():
            inner = [word.strip() for word in re.findall(r"[\w -]{2,}", re.sub(r"\\\w", "|", str(thing.pattern)))]
        case Mapping():
            inner = [*thing, *thing.values()]
        case tuple() | list() | set() | frozenset():
            inner = thing
        case property():
            inner = [thing.fget]
        case partial():
            inner = [thing.func, thing.args, thing.keywords]
        case MethodType():
            inner, owners = [thing.__func__], [*owners, thing.__self__]
        case FunctionType() if id(thing) not in seen and not _is_library(thing.__module__):
            seen.add(id(thing))
            inner = _named_by(thing, into, owners)
    for each in inner:
        _collect(each, into, owners, seen)


def _named_by(function: FunctionType, into: Mentions, owners: list[object]) -> list[object]:
    instructions = list(_instructions(function.__code__))
    names = {each.argval for each in instructions if each.opcode in dis.hasname}
    into.names |= names
    into.compares |= any(each.opname in ("COMPARE_OP", "CONTAINS_OP") for each in instructions)
    into.operators |= {each.argrepr.rstrip("=") for each in instructions if each.opname == "BINARY_OP"}
    named = [*inspect.getclosurevars(function).nonlocals.values(), *map(function.__globals__.get, names)]
    owners = [*owners, *(each for each in named if isinstance(each, ModuleType) or attrs.has(type(each)))]
    named += [getattr(owner, name, None) for owner in owners for name in names]
    # A tuple of constants just before a call holds the names of its keyword arguments.
    pairs = zip(instructions, [*instructions[1:], instructions[-1]], strict=True)
    constants = (each for each, after in pairs if each.opname != "KW_NAMES" and after.opname != "CALL_KW")
    named += [each.argval for each in constants if each.opcode in dis.hasconst or each.opname == "LOAD_SMALL_INT"]
    return [*named, function.__defaults__, function.__kwdefaults__]


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in {"batonpass", "attr", "attrs", *sys.stdlib_module_names}
