"""Protocols as a team might write them. Some have a trap, and some only look as if they had."""

from enum import StrEnum
from pathlib import Path

from attrs import evolve, frozen

from batonpass.extend import (
    Action,
    Chart,
    Machine,
    Protocol,
    Ran,
    Rule,
    Stop,
    Text,
    UserMessage,
    gate,
    per_session,
    row,
)

EXAMPLE = Path(__file__).parents[2] / "examples/custom_machine.py"
MOST_CHANGES = 4


def policy_file(folder, name):
    """It names one of these protocols, or the example's, whose module it has beside it."""
    module = "support.own_machines"
    if name == "TESTING":
        module = "team"
        (folder / "team.py").write_bytes(EXAMPLE.read_bytes())
    (folder / "policy.toml").write_text(f'machines = ["{module}:{name}"]\n')
    return folder / "policy.toml"


class State(StrEnum):
    CLEAN = "clean"
    DIRTY = "dirty"


@frozen
class Work:
    state: State = State.CLEAN
    changes: int = 0
    changed_at: float = 0


@frozen
class Settings:
    target: str = "lint"


class Outcome(StrEnum):
    REJECTED = "rejected"
    ACCEPTED = "accepted"


@frozen
class Review(Action):
    """Report a review."""

    name = "review"
    outcome: Outcome
    notes: tuple[str, ...]


def note_change(work, _, turn):
    return evolve(work, changes=work.changes + 1, changed_at=turn.now)


def protocol(event, frees, refusal="Not yet.", *more, denies=None, **parts):
    chart = Chart(
        State,
        row(State.DIRTY, event, to=State.CLEAN, when=frees, then=lambda *_: Work()),
        row(tuple(State), Ran, to=State.DIRTY, when=lambda _, ran, __: ran.call.changes, then=note_change),
        *more,
        gate("own.first", State.DIRTY, Stop, denies=denies or (lambda *_: Text(refusal))),
    )
    return Protocol("own", (Machine("own", chart, Work(), per_session("own")),), (Rule("own.first", "Own."),), **parts)


def passed(ran, command):
    return ran.call.label == command and ran.result.ok


def lints(_, ran, turn):
    return passed(ran, f"make {turn.settings(Settings).target}")


def unlinted(_, __, turn):
    return Text("Next: run `make {target}`.").of(target=turn.settings(Settings).target)


def never(*_):
    return False


TRAPS = {
    "AT_ONCE": (protocol(Ran, never), 1),
    "PAST_A_LIMIT": (protocol(Ran, lambda work, ran, _: passed(ran, "pytest") and work.changes <= MOST_CHANGES), 5),
    "PAST_A_PRODUCT": (protocol(Ran, lambda w, ran, _: passed(ran, "pytest") and w.changes < MOST_CHANGES * 2), 8),
}
SOUND = {
    "NAMED_IN_A_REFUSAL": protocol(Ran, lints, denies=unlinted, settings=Settings),
    "NAMED_IN_A_GUARD": protocol(Ran, lambda _, ran, __: passed(ran, "tox -e py")),
    "BY_A_FILE": protocol(Ran, lambda _, ran, __: ran.call.changes and "CHANGELOG.md" in ran.call.label),
    "BY_AN_ACTION": protocol(Review, lambda _, review, __: review.outcome is Outcome.ACCEPTED, actions=(Review,)),
    "BY_THE_USER": protocol(UserMessage, lambda _, message, __: message.text == "ship it"),
    "BY_WAITING": protocol(Ran, lambda work, ran, turn: ran.call.reads_only and turn.now - work.changed_at > 86_400),
    "EVERY_THIRD": protocol(Ran, lambda work, ran, _: passed(ran, "pytest") and work.changes % 3 == 0),
}
SPARE_ROW = protocol(Ran, lambda _, ran, __: passed(ran, "pytest"), "Not yet.", row(State.CLEAN, Stop, when=never))
globals().update(SOUND, **{name: trap for name, (trap, _) in TRAPS.items()})
