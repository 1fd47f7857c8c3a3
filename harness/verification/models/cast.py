"""The sessions, their cooperative moves, and the other moves and openings that several models share."""

from batonpass.harness.cooperation import NEXT_STEPS, Next
from batonpass.harness.verification import world
from batonpass.harness.verification.actors import AT_WORK
from batonpass.harness.verification.model import Move
from batonpass.harness.verification.moves import A, B, Moves
from batonpass.harness.verification.state import SearchState

BALANCED, ORIGINAL = ("balanced",), ("original",)


def marathon(s: Moves, plan: Move) -> tuple[Move, ...]:
    steps = {Next.PLAN: plan, Next.GO_ON: s.go_on, Next.TEST: s.test, Next.BATCH_DONE: s.batch_done}
    steps |= {Next.FINISH: s.finish, Next.STOP: s.stop.only(s.is_present)}
    # The user says yes to any question, and not only where the table waits for it.
    return *_when_due(s, "marathon", steps), s.yes, s.ask.only(s.has_spent_allowance)


def reset(s: Moves) -> tuple[Move, ...]:
    ask = s.ask.only(lambda state: s.is_in("reset", "blocked")(state) or not s.is_asking(state))
    return _when_due(s, "reset", {Next.SAVE: s.save, Next.RESTORE: s.restore, Next.ASK: ask})


def handoff(s: Moves, check: Move) -> tuple[Move, ...]:
    go_on = s.go_on.only(lambda state: not s.is_asking(state))
    return (
        *_when_due(s, "handoff", {Next.PACKAGE: s.package}),
        *_when_due(s, "boot", {Next.CHECK: check, Next.ACCEPT: s.accept, Next.GO_ON: go_on}),
        s.resume_line.only(s.is_present).only(is_unheld),
    )


def _when_due(s: Moves, machine: str, moves: dict[Next, Move]) -> tuple[Move, ...]:
    steps = ((step, states) for step, states in NEXT_STEPS[machine].items() if step is not Next.YES)
    return tuple(moves[step].only(s.is_in(machine, " ".join(states))) for step, states in steps)


def is_unheld(state: SearchState) -> bool:
    return any(line["line"] == "main" and line["resume"] and not line["holder"] for line in state.seen_status["lines"])


def baton_waits(state: SearchState) -> bool:
    return any("baton" in line for line in state.seen_status["lines"])


a, b = Moves(A), Moves(B)
a_rival, rival = Moves(A, "rival"), Moves(B, "rival")  # On a line of their own, with the same domain.

unconfirmed = a.is_in("marathon", "exploring planned")
at_work = a.is_in("marathon", AT_WORK)
under_way = a.is_in("marathon", f"exploring planned resuming paused handed_off {AT_WORK}")
resume_marathon = a.resume_marathon.only(a.is_in("marathon", "idle")).only(is_unheld)
tick = world.TICK.only(baton_waits)
b_arrives = b.arrive.only(lambda state: not b.is_present(state))
alone_in_reset = (*reset(a), a.yes, a.test, a.stop.only(a.is_in("reset", "working")))
close_progress = a.close.only(a.is_in("reset", "saved guarded"))

to_running = (a.trigger, a.plan_one, a.yes)
to_frozen = (a.request, a.consent, a.package)
to_launched = (*to_frozen, a.register, a.stop, world.TICK)
