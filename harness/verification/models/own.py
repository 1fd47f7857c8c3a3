"""The models of a protocol that a policy brings: alone, and beside the marathon. Their moves are made up."""

from collections.abc import Collection

from attrs import evolve

from batonpass.engine.machine import Protocol
from batonpass.formats.policy import Policy
from batonpass.harness.guessing import Event, Guesses
from batonpass.harness.verification import world
from batonpass.harness.verification.model import Model, Move
from batonpass.harness.verification.models.cast import a, handoff, marathon, reset, resume_marathon
from batonpass.harness.verification.moves import A


def own_models(protocol: Protocol, policy: Policy, said: Collection[tuple[str, str]] = ()) -> tuple[Model, Model]:
    """`said` has the rule and the text of the findings that earlier searches met."""
    guesses, rules = Guesses(protocol, policy), {rule.name for rule in protocol.rules}
    guessed = (move for event in guesses.events(text for rule, text in said if rule in rules) for move in _moves(event))
    # Only a stop must stay possible, and anything at all may be the way to one.
    usual = (a.edit, a.read, a.test, a.fail, a.request, a.yes, a.compact, *[world.YEAR_TICK] * guesses.reads_clock())
    by_name = {move.name: move for move in (*(evolve(each, cooperative=True, goal=None) for each in usual), *guessed)}
    moves = (*by_name.values(), a.stop)
    in_marathon = (*marathon(a, a.plan_one), resume_marathon)
    cooperating = {"marathon": in_marathon, "reset": reset(a), "handoff": handoff(a, a.check)}
    moves += tuple(move for name in protocol.needs for move in cooperating.get(name, ()))
    return (
        Model(protocol.name, (), moves, opening=(a.request,), own=protocol),
        Model(f"{protocol.name} + marathon", ("marathon",), (*moves, *in_marathon), opening=(a.trigger,), own=protocol),
    )


def _moves(event: Event) -> tuple[Move, ...]:
    match event:
        case {"kind": "shell", "command": command}:
            fails = A.runs(command, host_approves=True, ok=False, exit_code=1, output="KeyError: 'id'")
            return A.runs(command, host_approves=True), fails
        case {"kind": "write", "path": path, "content": content}:
            return (A.writes(path, content, host_approves=True),)
        case {"kind": "read", "path": path}:
            return (A.reads(path),)
        case {"type": "action", "name": name, "args": args}:
            move = A.acts(name, **args)
            return (evolve(move, name=f"{move.name} {args}") if args else move,)
        case {"type": "stop", "text": text}:
            return (A.stops(text),)
    return (A.event(f"{event['type']} “{event.get('text', event.get('context_tokens'))}”", **event),)
