"""Supervision's table.

Whoever starts a client says how its process ended. The wait is in the store, so it outlasts them, and only one tick
gets the order to resume. It is the same session that goes on: no baton is made, and nothing is confirmed anew.
"""

from enum import StrEnum
from typing import TYPE_CHECKING

from batonpass.engine.chart import Chart, branch, choice, row
from batonpass.engine.late import late
from batonpass.engine.machine import Lifetime, Machine, Protocol, RecordKind, stateless
from batonpass.engine.records import key
from batonpass.engine.values import frozen
from batonpass.machines.coupling import Interrupted, Ran, SetAside, SupervisionSettings, Taken, WorkEnded, Working
from batonpass.machines.events import Call, ClientEnded, HostMessage, SessionStart, Tick, UserMessage
from batonpass.machines.supervision.state import RECORDS, Supervision, SupervisionState, Visit
from batonpass.machines.turn import Turn

if TYPE_CHECKING:
    from batonpass.machines.supervision import steps
else:
    globals().update(late("batonpass.machines.supervision", "steps"))

WORKING, WATCHED, WAITING, SILENT = SupervisionState
KEPT = (WATCHED, WAITING, SILENT)
FORGET = (steps.drop_notice, steps.forget)
TAKEN_OVER = (steps.drop_notice, steps.say_it_is_cancelled)

# fmt: off
CHART: Chart[Supervision] = Chart(
    SupervisionState,
    # Work that should go on by itself. Progress, or a human, begins the count of restarts anew.
    row((WORKING, SILENT), Working, to=WATCHED, then=steps.watch, label="a marathon runs"),
    row(WORKING, Taken, to=WATCHED, when=steps.came_by_baton, then=steps.watch, label="a successor arrives"),
    row(WATCHED, Ran, when=steps.made_progress, then=steps.watch),
    row(WATCHED, UserMessage, when=steps.was_restarted, then=steps.watch),

    # Its client ends.
    row((WORKING, WATCHED, SILENT), ClientEnded, label="the client failed", to=choice(
        branch(steps.has_nothing_to_do, minor=True),
        branch(steps.is_hopeless, WORKING, then=steps.give_up, label="no use trying"),
        otherwise=branch(to=WAITING, then=(steps.take_back_the_end, steps.wait)),
    )),
    row(WAITING, Visit, to=WORKING, when=steps.has_nothing_to_do, then=FORGET, label="taken over"),
    row(WAITING, Visit, to=WATCHED, when=steps.may_resume, then=(steps.drop_notice, steps.resume), label="due"),
    row(WAITING, Visit, to=SILENT, when=steps.is_overdue, then=(steps.drop_notice, steps.tell_overdue), label="a day overdue"),

    # The user comes first.
    row(WAITING, SessionStart, to=WATCHED, then=(*TAKEN_OVER, steps.watch), label="reopened by hand"),
    row(WAITING, UserMessage, to=WATCHED, then=(*TAKEN_OVER, steps.watch), label="the user speaks"),
    row(WAITING, Interrupted, to=WATCHED, then=(steps.drop_notice, steps.watch), label="pause"),
    row(KEPT, SetAside, to=WORKING, then=FORGET, minor=True),
    row(KEPT, WorkEnded, to=WORKING, then=FORGET, minor=True),

    # Silence that nobody else has dealt with.
    row(WATCHED, Visit, to=WORKING, when=steps.needs_no_watching, then=steps.forget, minor=True),
    row(WATCHED, Visit, to=SILENT, when=steps.is_silent, then=steps.tell_silence, label="silent too long"),
    row(SILENT, Visit, to=WORKING, when=steps.has_left_its_line, then=steps.forget, minor=True),
    *(row(SILENT, sign, to=WATCHED, then=steps.take_back_the_end) for sign in (Call, UserMessage, HostMessage)),
    shown_as={WATCHED: WORKING},
)
# fmt: on


class _Open(StrEnum):
    OPEN = "open"


@frozen
class _Rounds:
    """For what spans sessions: it takes a tick to each one, and a record to the session that follows a clear."""

    state: _Open = _Open.OPEN


_ROUNDS: Chart[_Rounds] = Chart(
    _Open,
    row(_Open.OPEN, Tick, then=steps.visit_all),
    row(_Open.OPEN, SessionStart, when=steps.follows_a_clear, then=steps.inherit),
)


def _key(turn: Turn, _: object) -> str | None:
    return key(RECORDS, turn.session.id) if turn.session.id else None


SUPERVISION = Protocol(
    "supervision",
    (
        Machine("supervision-rounds", _ROUNDS, _Rounds(), stateless, shown=False),
        Machine("supervision", CHART, Supervision(), _key, shown=False),
    ),
    settings=SupervisionSettings,
    records=(RecordKind(RECORDS, Lifetime.SESSION),),
)
