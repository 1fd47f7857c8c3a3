"""Reads a journal's call under another policy, as far as what was stored of it allows."""

import json
from contextlib import suppress
from typing import Any

from attrs import evolve

from batonpass.analysis import commands, conditions
from batonpass.analysis.commands import MAX_LABEL_CHARS
from batonpass.analysis.shell.model import CallClass
from batonpass.engine.errors import InputError
from batonpass.engine.text import digest
from batonpass.formats import wire
from batonpass.formats.classes import CommandClasses, cases_of, with_classes
from batonpass.formats.policy import Policy
from batonpass.harness.check import doubts
from batonpass.harness.check.replay import Replay
from batonpass.machines.events import Call
from batonpass.runtime.arguments import as_input, stored_copy
from batonpass.runtime.tools import Classifier, Tool

_NEVER_STORED = {"write": {"content"}, "edit": {"new", "old", "lines"}}


def reread(call: Call, ran_under: Policy, replay: Replay) -> tuple[Call, set[str]]:
    """The call as the replay's policy sees it, and the rules that cannot judge it."""
    book, call = replay.book, _with_running_parts(call, replay)
    given, lacking = _input_of(call)
    classed = _classed(call, given, lacking, ran_under, replay)
    if classed is None:
        return call, set(book.rules)
    known = dict(call.conditions)
    blind = doubts.blind_rules(book, classed, lacking, known)
    wanted = {digest(each.if_): each.if_ for _, each in doubts.concerned(book, classed) if each.if_}
    known |= {name: conditions.holds(each, given) for name, each in wanted.items() if name not in known}
    if (custom := replay.checked.registry.custom) and call.tool == "other" and not call.own_name:
        arguments, abridged = stored_copy(given or None)
        classed = evolve(classed, arguments=arguments, abridged=abridged or lacking is None)
        blind |= {rule.name for protocol in custom for rule in protocol.rules if lacking is None}
    return evolve(classed, conditions=tuple(known.items())), blind


def _with_running_parts(call: Call, replay: Replay) -> Call:
    """Before format 3, a call did not say which of its parts run a program."""
    old = call.command
    if call.tool == "shell" and old.runs and not any(part.runs for part in old.parts):
        with suppress(InputError):
            running = {part.words for part in commands.parse(call.label, replay.book.place).parts if part.runs}
            parts = tuple(evolve(part, runs=part.words in running) for part in old.parts)
            return evolve(call, command=evolve(old, parts=parts))
    return call


def _input_of(call: Call) -> tuple[dict[str, Any], set[str] | None]:
    """With the fields that were masked or left out; None if any may be."""
    is_whole = len(call.label) < MAX_LABEL_CHARS
    if call.tool != "other":
        hidden = doubts.hidden_fields(call.input) if is_whole else set(call.input)
        return call.input, hidden | _NEVER_STORED.get(call.tool, set())
    with suppress(ValueError):  # Masking may have broken the JSON.
        if is_whole:
            given = as_input(json.loads(call.label.removeprefix(call.name).strip() or "null"))
            return given, doubts.hidden_fields(given)
    return call.input, doubts.hidden_fields(call.input) if call.own_name and not call.abridged else None


def _classed(
    call: Call, given: dict[str, Any], lacking: set[str] | None, ran_under: Policy, replay: Replay
) -> Call | None:
    """None if the new policy's class for it cannot be known."""
    policy = replay.book.policy
    if call.tool == "shell" and policy.commands != ran_under.commands:
        if ran_under.commands == CommandClasses():
            return evolve(call, command=with_classes(call.command, policy.commands))
        with suppress(InputError):
            plain = commands.parse(call.label, replay.book.place)
            if with_classes(plain, ran_under.commands) == call.command:
                return evolve(call, command=with_classes(plain, policy.commands))
        return None
    cases, old_cases = cases_of(policy.tools, call.name), cases_of(ran_under.tools, call.name)
    if call.tool != "other" or cases == old_cases:
        return call
    if any(doubts.mentions(text, lacking) for case in cases for text in (case.if_, *case.paths) if text):
        return None
    # A class that did not come from the policy came from the application, and still holds.
    old = call.command
    is_declared = not old_cases and (old.kind is not CallClass.RUN or call.verifies or bool(old.reads))
    tools = {call.name: Tool(old.kind.name.lower(), transient=call.transient)} if is_declared else {}
    classifier = Classifier(replay.book.place, tools, policy=policy)
    new = classifier.classify(wire.ToolCall(call.id, "other"), wire.Other(call.name, given))
    command = new.command
    if is_declared:
        command = evolve(command, reads=command.reads or old.reads, writes=command.writes or old.writes)
    return evolve(call, command=command, transient=new.transient, verifies=new.verifies)
