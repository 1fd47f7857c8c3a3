"""The successor's table."""

from typing import TYPE_CHECKING

from batonpass.engine.chart import Chart, Choice, branch, choice, ever, gate, row, step
from batonpass.engine.events import Refused
from batonpass.engine.late import late
from batonpass.engine.machine import Machine, Protocol
from batonpass.engine.text import joined
from batonpass.engine.verdicts import Rule
from batonpass.machines.coupling import BootState, ContextCleared, Offered, Ran, Remind, SetAside, WorkEnded, Working
from batonpass.machines.events import Call, UserMessage
from batonpass.machines.handoff.boot import messages
from batonpass.machines.handoff.boot.state import Accept, Boot
from batonpass.machines.handoff.state import BOOT_PROFILES, BootSettings
from batonpass.machines.records import own_key
from batonpass.machines.rulebook import HANDOFF
from batonpass.machines.turn import Turn

if TYPE_CHECKING:
    from batonpass.machines.handoff import arrival
    from batonpass.machines.handoff.boot import limits, steps
else:
    globals().update(late("batonpass.machines.handoff", "arrival"))
    globals().update(late("batonpass.machines.handoff.boot", "limits steps"))

NONE, VERIFYING, VERIFIED, WORKING, HALTED, TURNED_AWAY = BootState

ANY = tuple(BootState)
STOPPED = (HALTED, TURNED_AWAY)
BOOTING = (VERIFYING, VERIFIED, *STOPPED)
AT_WORK = (VERIFIED, WORKING)
_RESTATE_FIRST = joined([messages.RESTATE_FIRST, messages.RESTATE], " ")

# fmt: off
BRIEF = (step(steps.give_package, because="boot.status"), steps.say_what_is_owed)
TAKE_OVER = (steps.take_over, step(steps.carry_undecided, when=steps.leaves_decisions_open, because="boot.undecided"), *BRIEF)
RESTATE: Choice[Boot] = choice(
    branch(steps.must_restate, VERIFIED, then=steps.ask_to_restate),
    otherwise=branch(to=WORKING, then=steps.start_work),
)

CHART: Chart[Boot] = Chart(
    BootState,
    # Arrive.
    row(ANY, Offered, to=TURNED_AWAY, when=steps.fingerprint_fails, then=steps.halt_on_arrival, because="boot.fingerprint"),
    row(ANY, Offered, when=steps.has_no_package),
    row(ANY, Offered, to=VERIFYING, when=steps.must_check, then=TAKE_OVER),
    row(ANY, Offered, then=TAKE_OVER, to=RESTATE),
    row(ANY, UserMessage, when=arrival.asks_to_resume, then=arrival.look_for_line),

    # Check.
    gate("boot.verify", (VERIFYING, *AT_WORK), Call, denies=steps.is_no_boot_step),
    gate("boot.verify", VERIFYING, Accept, denies=steps.check_first),
    row(VERIFYING, Ran, to=HALTED, when=steps.check_disagrees, then=steps.halt_on_check, because="boot.verify"),
    row(VERIFYING, Ran, when=steps.check_ran, then=steps.pass_check, to=RESTATE, label="the check passes"),
    row(AT_WORK, Ran, when=steps.check_ran, then=steps.weigh_late_check),
    row(VERIFYING, ContextCleared, then=BRIEF),

    # Halt, until a human says otherwise.
    gate("boot.halted", STOPPED, Call, denies=steps.not_a_read, saying=messages.STAY_HALTED),
    gate("boot.halted", STOPPED, Accept, denies=ever, saying=messages.STAY_HALTED),
    row(HALTED, UserMessage, when=steps.human_confirms, then=steps.lift_halt, to=RESTATE, label="the user confirms"),
    row(TURNED_AWAY, UserMessage, to=VERIFIED, when=steps.human_confirms, then=(steps.lift_halt, steps.ask_for_the_line), label="the user confirms"),
    row(STOPPED, Remind, when=steps.nothing_asked, then=steps.ask_again),

    # Restate.
    gate("boot.restate", AT_WORK, Call, denies=steps.works_unrestated, saying=_RESTATE_FIRST),
    gate("boot.restate", AT_WORK, Accept, denies=steps.is_blank, saying=_RESTATE_FIRST),
    gate("boot.restate", NONE, Accept, denies=ever, saying=messages.NOTHING_TO_ACCEPT, always=True),
    row(BOOTING, Accept, to=WORKING, then=(steps.start_work, steps.show_restatement)),
    row(WORKING, Accept, then=steps.show_restatement),
    row(VERIFIED, ContextCleared, then=(*BRIEF, steps.ask_to_restate)),

    # Work.
    gate("boot.first-step", WORKING, Call, warns=limits.begins_elsewhere),
    gate("boot.do-not-redo", AT_WORK, Call, denies=limits.redoes),
    gate("boot.call-limit", AT_WORK, Call, denies=limits.calls_spent),
    gate("boot.evidence-limit", AT_WORK, Call, denies=limits.reads_spent),
    gate("boot.no-code-change", WORKING, Call, denies=limits.changes_too_much),
    row(AT_WORK, Call, then=limits.note_call),
    row(AT_WORK, Refused, when=limits.hit_a_limit, then=limits.let_it_stop),
    row(WORKING, ContextCleared, when=limits.has_only_the_package, then=(*BRIEF, limits.count_afresh)),
    row(WORKING, WorkEnded, then=limits.count_afresh),

    # The user has other plans for this session.
    row((*BOOTING, WORKING), SetAside, to=NONE, then=steps.forget),
    row(BOOTING, Working, to=NONE, then=steps.forget),
    shown_as={TURNED_AWAY: HALTED},
)
# fmt: on

RULES = (
    Rule("boot.status", "A successor is handed the locks, the git baseline and its package."),
    Rule("boot.fingerprint", "A prompt with a wrong md5, or for a spent baton, halts.", HANDOFF, binding=True),
    Rule("boot.verify", "The package's check comes first, and must print what it expects.", HANDOFF, binding=True),
    Rule("boot.restate", "Work waits until the successor restates what is left.", HANDOFF),
    Rule("boot.halted", "A halted successor only reads, until a human confirms.", HANDOFF),
    Rule("boot.first-step", "Work should begin with the package's first step."),
    Rule("boot.do-not-redo", "A command that the package lists as done is denied.", HANDOFF),
    Rule("boot.undecided", "Open decisions travel down the chain until a human has spoken."),
    Rule("boot.call-limit", "A baton's session has only so many calls.", HANDOFF),
    Rule("boot.evidence-limit", "Only so many of them are reads.", HANDOFF),
    Rule("boot.no-code-change", "It changes no code, or only its line's domains.", HANDOFF),
)


def _key(turn: Turn, _: object) -> str | None:
    return own_key(turn.session.id, "boot") if turn.session.id else None


BOOT = Protocol(
    "boot",
    (Machine("boot", CHART, Boot(), _key),),
    RULES,
    (Accept,),
    messages.TEACHING,
    settings=BootSettings,
    profiles=BOOT_PROFILES,
    needs=("handoff",),
)
