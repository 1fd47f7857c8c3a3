"""A team's own gates and workflows, as a policy states them. `docs/guides/rules.md` is the guide."""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import Any

import attrs

from batonpass.analysis import conditions, prefixes
from batonpass.analysis.shell.model import Hazard
from batonpass.engine.errors import InputError
from batonpass.engine.inputs import about, keys_of, nearest
from batonpass.engine.patterns import regex
from batonpass.engine.values import frozen
from batonpass.engine.verdicts import Verdict

MAX_RULES = 500
MAX_STATES = 50
MAX_WORDS_CHARS = 500
MAX_GLOB_CHARS = 500
_NAME = regex(r"\w[\w-]{0,47}")
_OF_A_CALL = ("write", "read", "command", "tool", "class", "hazard", "if")
# People know these tools by Claude Code's names. They reach the engine as kinds of call.
_KINDS = {"Bash": "shell", "Read": "read", "Grep": "search", "Glob": "search", "Write": "write", "Edit": "edit"}
_OF_A_RESULT = ("passed", "failed", "ok")


class ToolClass(StrEnum):
    READ = "read"
    RUN = "run"
    WRITE = "write"
    RISKY = "risky"
    FORBIDDEN = "forbidden"


@attrs.frozen(cache_hash=True)
class Pattern:
    """Every key must hold. Within a key's list, any item will do."""

    write: tuple[str, ...] = about("It writes or deletes a path under these globs; `!glob` excepts.", default=())
    read: tuple[str, ...] = about("It reads a path under these globs; `!glob` excepts.", default=())
    command: tuple[str, ...] = about("A part of a shell call begins with these words.", default=())
    tool: tuple[str, ...] = about("The tool's name, with `*`.", default=())
    class_: tuple[ToolClass, ...] = about("The call's class.", default=())
    hazard: tuple[Hazard, ...] = about("What makes the call risky.", default=())
    if_: str = about("A CEL expression over the tool's `input`.", default="")
    passed: str = about("This command was seen to pass.", default="")
    failed: str = about("This command was seen to fail.", default="")
    ok: bool | None = about("The call succeeded, or did not.", default=None)
    stop: bool = about("The agent wants to stop.", default=False)
    confirmed: bool | None = about("A human said yes, or no, to the `question`.", default=None)

    @property
    def keys(self) -> dict[str, Any]:
        """Those that are given, with their values."""
        fields = keys_of(Pattern).items()
        return {key: value for key, field in fields if (value := getattr(self, field.name)) != field.default}

    @property
    def tools(self) -> tuple[str, ...]:
        return (*self.tool, *(_KINDS[name] for name in self.tool if name in _KINDS))

    @property
    def is_of_calls(self) -> bool:
        return not self.stop and self.confirmed is None

    @property
    def needs_result(self) -> bool:
        return bool(self.passed or self.failed) or self.ok is not None


@attrs.frozen(cache_hash=True)
class Way(Pattern):
    """A pattern, and the state that it leads to."""

    to: str = about("The next state.", kw_only=True)


@frozen
class Limits:
    deny: tuple[Pattern, ...] = about("What is refused.", default=())
    ask: tuple[Pattern, ...] = about("What needs the user's yes.", default=())
    warn: tuple[Pattern, ...] = about("What is only reported.", default=())
    message: str = about("What the agent is told. End it with a next step.", default="")
    question: str = about("What the user is asked; `confirmed` matches the answer.", default="")

    @property
    def by_verdict(self) -> dict[Verdict, tuple[Pattern, ...]]:
        given = {Verdict.DENY: self.deny, Verdict.ASK: self.ask, Verdict.WARN: self.warn}
        return {verdict: patterns for verdict, patterns in given.items() if patterns}


@frozen
class Gate(Limits):
    """Refuses, asks about or reports what matches, in every session."""

    after: int = about("So many matching calls are let through first.", default=0)
    since: tuple[Pattern, ...] = about("The gate is armed only once this has happened.", default=())
    until: tuple[Pattern, ...] = about("This disarms it.", default=())

    @property
    def patterns(self) -> tuple[Pattern, ...]:
        return (*self.deny, *self.ask, *self.warn, *self.since, *self.until)


@frozen
class Stage(Limits):
    """A state of a workflow."""

    on: tuple[Way, ...] = about("The ways out. The first that matches is taken, once the call has run.", default=())


@frozen
class Workflow:
    """States that each have limits of their own."""

    start: str = about("The first state.")
    states: dict[str, Stage] = about("The states, by name.", hash=False)
    final: tuple[str, ...] = about("The states in which work may rest; by default, all that allow a stop.", default=())

    @property
    def resting(self) -> tuple[str, ...]:
        free = (name for name, stage in self.states.items() if not any(pattern.stop for pattern in stage.deny))
        return self.final or tuple(free)

    @property
    def patterns(self) -> tuple[Pattern, ...]:
        stages = self.states.values()
        return tuple(pattern for each in stages for pattern in (*each.deny, *each.ask, *each.warn, *each.on))


def check_shapes(given: Mapping[str, Any]) -> None:
    """The likeliest slips, for which the nearest key would be a poor hint."""

    def tables(owner: object, key: str) -> Iterator[tuple[str, Any]]:
        inner = owner.get(key.rpartition(".")[2]) if isinstance(owner, Mapping) else None
        return ((f"{key}.{name}", each) for name, each in inner.items()) if isinstance(inner, Mapping) else iter(())

    example = 'deny = { command = "git push" }'
    stages = (each for key, workflow in tables(given, "workflow") for each in tables(workflow, f"{key}.states"))
    for key, table in (*tables(given, "gate"), *stages):
        if key in ("gate.deny", "gate.ask", "gate.warn"):
            raise InputError(f"{key} is in a gate without a name; write [gate.NAME] above it")
        for name, value in table.items() if isinstance(table, Mapping) else ():
            if name in keys_of(Pattern):
                raise InputError(f'unknown key "{key}.{name}"; it goes inside a pattern, as in {example}')
            if name == "mode":
                raise InputError(f'unknown key "{key}.mode"; a mode goes under [rules], as "gate.NAME" = "warn"')
            if name in ("deny", "ask", "warn", "since", "until") and isinstance(value, str):
                raise InputError(f"{key}.{name} must be an object that says what it matches, as in {example}")


def check_rules(gates: Mapping[str, Gate], workflows: Mapping[str, Workflow]) -> None:
    """Each error begins with the key that is at fault."""
    faults = (
        *(fault for name, gate in gates.items() for fault in _of_gate(f"gate.{name}", gate)),
        *(fault for name, workflow in workflows.items() for fault in _of_workflow(f"workflow.{name}", workflow)),
    )
    if faults:
        raise InputError(faults[0])


def _of_gate(key: str, gate: Gate) -> Iterator[str]:
    yield from _of_name(key, key.partition(".")[2])
    if len(gate.by_verdict) != 1:
        yield f"{key} needs exactly one of deny, ask and warn"
    if gate.after < 0:
        yield f"{key}.after must be 0 or more, not {gate.after}"
    if gate.question and not any(pattern.confirmed for pattern in gate.until):
        yield f"{key}.question needs until = {{ confirmed = true }}, or its answer would change nothing"
    if gate.question and not gate.deny:
        yield f"{key}.question is put when the gate refuses, so it needs deny; ask has a question of its own"
    if any(pattern.confirmed is not None for pattern in gate.since):
        yield f"{key}.since cannot have confirmed: nothing is asked before the gate is armed"
    yield from _of_limits(key, gate)
    yield from _of_patterns(f"{key}.since", gate.since, gate)
    yield from _of_patterns(f"{key}.until", gate.until, gate)


def _of_workflow(key: str, workflow: Workflow) -> Iterator[str]:
    states = workflow.states
    yield from _of_name(key, key.partition(".")[2])
    if not 0 < len(states) <= MAX_STATES:
        yield f"{key}.states must have 1 to {MAX_STATES} states, not {len(states)}"
    named = [(f"{key}.start", workflow.start), *((f"{key}.final", name) for name in workflow.final)]
    for name, stage in states.items():
        where = f"{key}.states.{name}"
        yield from _of_name(where, name)
        yield from _of_limits(where, stage)
        yield from _of_patterns(f"{where}.on", stage.on, stage)
        named += [(f"{where}.on[{at}].to", way.to) for at, way in enumerate(stage.on)]
    for where, name in named:
        if name not in states:
            yield f'{where} names the unknown state "{name}"{nearest(name, states)}'
    reached = {workflow.start}
    while fresh := {way.to for name in reached & states.keys() for way in states[name].on} - reached:
        reached |= fresh
    for name in states:
        if name not in reached:
            yield f'{key}.states.{name} is unreachable: no "on" leads there from "{workflow.start}"'
    if not workflow.resting:
        yield f"{key} has no state in which work may rest: let one allow a stop, or name it under final"


def _of_name(key: str, name: str) -> Iterator[str]:
    if not _NAME.fullmatch(name):
        yield f"{key} needs a name of up to 48 letters, digits, - and _"


def _of_limits(key: str, limits: Limits) -> Iterator[str]:
    for name, words in (("message", limits.message), ("question", limits.question)):
        if len(words) > MAX_WORDS_CHARS:
            yield f"{key}.{name} is longer than the limit of {MAX_WORDS_CHARS} characters"
    for verdict, patterns in limits.by_verdict.items():
        for at, pattern in enumerate(patterns):
            for name in pattern.keys.keys() & {*_OF_A_RESULT, "confirmed"}:
                yield f"{key}.{verdict}[{at}].{name} is known only afterwards, so it belongs under until, since or on"
        yield from _of_patterns(f"{key}.{verdict}", patterns, limits)


def _of_patterns(key: str, patterns: tuple[Pattern, ...], owner: Limits) -> Iterator[str]:
    for at, pattern in enumerate(patterns):
        where, given = f"{key}[{at}]", list(pattern.keys)
        if not given:
            yield f"{where} matches nothing: give it a key, such as {', '.join(_OF_A_CALL[:4])} or stop = true"
        if len(given) > 1 and (not pattern.is_of_calls or (pattern.passed and pattern.failed)):
            yield f"{where} has {' and '.join(given)}, which never hold at once; for either, write a list of patterns"
        if pattern.confirmed is not None and not owner.question.strip():
            yield f"{where}.confirmed needs a question beside it for the user to answer"
        faults = [("if", conditions.fault_of(pattern.if_))] if pattern.if_ else []
        faults += [("command", prefixes.fault_of(command)) for command in pattern.command]
        faults += [(name, _of_globs(globs)) for name, globs in (("write", pattern.write), ("read", pattern.read))]
        faults += [(name, _of_check(pattern.keys[name])) for name in ("passed", "failed") if name in given]
        yield from (f"{where}.{name} {fault}" for name, fault in faults if fault)


def _of_globs(globs: tuple[str, ...]) -> str:
    if not all(0 < len(glob.removeprefix("!").strip()) <= MAX_GLOB_CHARS for glob in globs):
        return f'needs paths or globs of 1 to {MAX_GLOB_CHARS} characters, such as "src/**"'
    if globs and all(glob.startswith("!") for glob in globs):
        return 'has only exceptions; put "**" before them'
    return ""


def _of_check(command: str) -> str:
    return "" if prefixes.wanted(command).parts else 'names no program; write a command, such as "pytest"'
