"""The successor's table."""

from batonpass.engine.chart import Chart, ever, gate, row
from batonpass.engine.events import Refused
from batonpass.engine.machine import Machine
from batonpass.engine.text import joined
from batonpass.engine.verdicts import Rule
from batonpass.machines.boot import limits, messages, steps
from batonpass.machines.boot.state import Accept, Boot, State, Verified
from batonpass.machines.events import Call, UserMessage
from batonpass.machines.rulebook import HANDOFF, Protocol
from batonpass.machines.signals import ContextCleared, Offered, Ran, Remind, SetAside, WorkEnded, Working
from batonpass.machines.state import own_key
from batonpass.machines.turn import Turn

NONE, VERIFYING, VERIFIED, WORKING, HALTED = State

ANY = tuple(State)
BOOTING = (VERIFYING, VERIFIED, HALTED)
AT_WORK = (VERIFIED, WORKING)
_RESTATE_FIRST = joined([messages.RESTATE_FIRST, messages.RESTATE], " ")

# fmt: off
CHART: Chart[Boot] = Chart(
    State,
    # Arrive.
    row(ANY, Offered, to=HALTED, when=steps.fingerprint_fails, then=steps.halt_on_arrival, because="boot.fingerprint"),
    row(ANY, Offered, when=steps.has_no_package),
    row(ANY, Offered, to=VERIFYING, when=steps.must_check, then=steps.take_over),
    row(ANY, Offered, to=VERIFIED, then=steps.take_over),

    # Check.
    gate("boot.verify", (VERIFYING, *AT_WORK), Call, denies=steps.is_no_boot_step),
    gate("boot.verify", VERIFYING, Accept, denies=steps.check_first),
    row(VERIFYING, Ran, to=HALTED, when=steps.check_disagrees, then=steps.halt_on_check, because="boot.verify"),
    row(VERIFYING, Ran, to=VERIFIED, when=steps.check_ran, then=steps.pass_check),
    row(AT_WORK, Ran, when=steps.check_ran, then=steps.weigh_late_check),
    row(VERIFYING, ContextCleared, then=steps.brief),

    # Halt, until a human says otherwise.
    gate("boot.halted", HALTED, Call, denies=steps.not_a_read, saying=messages.STAY_HALTED),
    gate("boot.halted", HALTED, Accept, denies=ever, saying=messages.STAY_HALTED),
    row(HALTED, UserMessage, to=VERIFIED, when=steps.human_confirms, then=steps.go_on_anyway),
    row(HALTED, Remind, when=steps.nothing_asked, then=steps.ask_again),

    # Restate.
    row(VERIFIED, Verified, when=steps.must_restate, then=steps.ask_to_restate),
    row(VERIFIED, Verified, to=WORKING, then=steps.start_work),
    gate("boot.restate", AT_WORK, Call, denies=steps.works_unrestated, saying=_RESTATE_FIRST),
    gate("boot.restate", AT_WORK, Accept, denies=steps.is_blank, saying=_RESTATE_FIRST),
    gate("boot.restate", NONE, Accept, denies=ever, saying=messages.NOTHING_TO_ACCEPT, always=True),
    row(BOOTING, Accept, to=WORKING, then=steps.accept),
    row(WORKING, Accept, then=steps.show_restatement),
    row(VERIFIED, ContextCleared, then=steps.brief_and_ask_to_restate),

    # Work.
    gate("boot.first-step", WORKING, Call, warns=limits.begins_elsewhere),
    gate("boot.do-not-redo", AT_WORK, Call, denies=limits.redoes),
    gate("boot.call-limit", AT_WORK, Call, denies=limits.calls_spent),
    gate("boot.evidence-limit", AT_WORK, Call, denies=limits.reads_spent),
    gate("boot.no-code-change", WORKING, Call, denies=limits.changes_too_much),
    row(AT_WORK, Call, then=limits.note_call),
    row(AT_WORK, Refused, when=limits.hit_a_limit, then=limits.let_it_stop),
    row(WORKING, ContextCleared, when=limits.has_only_the_package, then=limits.brief_and_count_afresh),
    row(WORKING, WorkEnded, then=limits.count_afresh),

    # The user has other plans for this session.
    row((*BOOTING, WORKING), SetAside, to=NONE, then=steps.forget),
    row(BOOTING, Working, to=NONE, then=steps.forget),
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


def _row(turn: Turn, _: object) -> str | None:
    return own_key(turn.session.id, "boot") if turn.session.id else None


BOOT = Protocol("boot", (Machine("boot", CHART, Boot(), _row),), RULES, (Accept,), messages.TEACHING)
