"""The sessions, and the moves and openings that several models share."""

from batonpass.harness.verification import world
from batonpass.harness.verification.actors import AT_WORK
from batonpass.harness.verification.cooperation import baton_waits, is_unheld, reset
from batonpass.harness.verification.moves import A, B, Moves

BALANCED, ORIGINAL = ("balanced",), ("original",)

a, b = Moves(A), Moves(B)
a_rival, rival = Moves(A, "rival"), Moves(B, "rival")  # On a line of their own, with the same domain.

unconfirmed = a.is_in("marathon", "exploring planned")
at_work = a.is_in("marathon", AT_WORK)
under_way = a.is_in("marathon", f"exploring planned resuming paused handed_off {AT_WORK}")
resume_marathon = a.resume_marathon.only(a.is_in("marathon", "idle")).only(is_unheld)
tick = world.TICK.only(baton_waits)
b_arrives = b.arrive.only(lambda scene: not b.is_present(scene))
alone_in_reset = (*reset(a), a.yes, a.test, a.stop.only(a.is_in("reset", "working")))
close_progress = a.close.only(a.is_in("reset", "saved guarded"))

to_running = (a.trigger, a.plan_one, a.yes)
to_frozen = (a.request, a.consent, a.package)
to_launched = (*to_frozen, a.register, a.stop, world.TICK)
