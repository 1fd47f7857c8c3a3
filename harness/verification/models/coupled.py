"""The models of machines that act on each other."""

from batonpass.harness.verification import world
from batonpass.harness.verification.model import Model
from batonpass.harness.verification.models.cast import (
    BALANCED,
    ORIGINAL,
    a,
    a_rival,
    at_work,
    b,
    b_arrives,
    baton_waits,
    handoff,
    marathon,
    reset,
    resume_marathon,
    rival,
    tick,
    to_frozen,
    to_launched,
    to_running,
    unconfirmed,
)

# fmt: off
COUPLED = (
    Model(
        "handoff + boot", ("handoff",),
        opening=to_launched,
        moves=(
            *handoff(a, a.check), *handoff(b, b.check), a.yes, b.yes, a.stop, b.stop.only(b.is_present),
            b_arrives, tick, world.LAUNCH_FAILS,
        ),
        upsets=(
            world.EDIT_PACKAGE, a.arrive, b.arrive_garbled, b.check_fails, a.resume_line, b.resume_line, a.write,
            a.cancel,
        ),
        profiles=ORIGINAL,
    ),
    Model(
        "handoff + boot: a full context", ("handoff",),
        opening=(a.request, a.package, a.want_package),
        moves=(
            *handoff(a, a.check), *handoff(b, b.check), a.stop, b.stop.only(b.is_present),
            rival.package.only(b.is_in("handoff", "closing")).only(lambda state: not b.has_line(state)),
        ),
        upsets=(b.resume_line, b.third_level, a.resume_line),
        most_upsets=2, profiles=BALANCED,
    ),
    Model(
        "boot + ledger: nobody to ask", ("marathon", "handoff", "ledger"),
        opening=(*to_launched, b.arrive, b.check, b.accept),
        moves=(b.package, b.register, b.stop, b.forbidden, b.yes),
        upsets=(b.risky, b.ask),
        most_upsets=2, profiles=BALANCED,
    ),
    Model(
        "handoff + boot: locked out", ("handoff",),
        opening=(*to_launched, b.arrive, a.set_aside, a_rival.package, a.write),
        moves=(*handoff(b, b.check), b.write, b.stop, b.go_on.only(b.is_in("boot", "working")), a_rival.package),
        upsets=(a.write, a.end, world.LONG_TICK, world.UNLOCK),
        profiles=BALANCED,
    ),
    Model(
        "marathon + handoff: a baton", ("marathon", "handoff"),
        opening=(a.consent, *to_running, a.third_level),
        moves=(
            *marathon(a, a.plan_one), *handoff(a, a.check_archive), tick,
            b_arrives, *marathon(b, b.plan_one), *handoff(b, b.check_archive),
        ),
        upsets=(
            b.third_level.only(b.is_in("marathon", "running")), b.resume_line.only(baton_waits),
            a.resume_marathon.only(b.has_line), b.terminate.only(b.has_line),
        ),
        profiles=BALANCED,
    ),
    Model(
        "marathon + handoff: decisions", ("marathon", "handoff"),
        opening=(a.consent, *to_running, a.third_level),
        moves=(
            *marathon(a, a.plan_one), *handoff(a, a.check_archive), tick,
            b_arrives, *marathon(b, b.plan_one), *handoff(b, b.check_archive), *handoff(b, b.check),
        ),
        upsets=(a.amend.only(baton_waits), a.package.only(baton_waits)),
        profiles=BALANCED,
    ),
    Model(
        "marathon + handoff: no consent", ("marathon", "handoff"),
        opening=(a.trigger, a.plan, a.yes, a.third_level),
        moves=(*marathon(a, a.plan), *handoff(a, a.check_archive)),
        profiles=ORIGINAL,
    ),
    Model(
        "marathon + handoff: by hand", ("marathon", "handoff"),
        opening=to_running,
        moves=(*marathon(a, a.plan_one), *handoff(a, a.check)),
        upsets=(a.package, a.resume_line, a.want_package, a.plan_one, a.set_aside, a.compact),
        most_upsets=2, profiles=ORIGINAL,
    ),
    Model(
        "marathon + handoff: a late card", ("marathon", "handoff"),
        opening=(*to_frozen, a.trigger),
        moves=(*marathon(a, a.plan_one), *handoff(a, a.check)),
        upsets=(a.resume_line.only(unconfirmed), a.register, a.resume_marathon.only(a.is_in("boot", "verifying"))),
        most_upsets=2, profiles=BALANCED,
    ),
    Model(
        "marathon + handoff: leases", ("marathon", "handoff"),
        opening=(*to_running, rival.trigger, rival.plan_one),
        moves=(*marathon(a, a.plan_one), *marathon(rival, rival.plan_one), a.write),
        upsets=(world.LONG_TICK, world.UNLOCK, a.end, rival.write),
        profiles=BALANCED,
    ),
    Model(
        "marathon + reset", ("marathon", "reset"),
        opening=to_running,
        moves=(*marathon(a, a.plan_one), *reset(a), a.fail.only(at_work)),
        upsets=(a.compact, a.terminate),
        profiles=ORIGINAL,
    ),
    Model(
        "reset + handoff", ("reset", "handoff"),
        opening=(a.request, a.fail, a.fail, *to_frozen[1:]),
        moves=(
            *reset(a), *handoff(a, a.check), a.yes, a.test.only(a.has_line), a.stop, a.register, tick,
            b_arrives, *reset(b), *handoff(b, b.check), b.yes, b.test.only(b.has_line), b.stop.only(b.is_present),
        ),
        profiles=ORIGINAL,
    ),
    Model(
        "marathon + ledger: away", ("marathon", "ledger"),
        opening=(*to_running, world.LONG_TICK),
        moves=marathon(a, a.plan_one),
        upsets=(a.risky.only(at_work), a.ask.only(at_work), a.go_on.only(a.is_asking)),
        most_upsets=2, profiles=BALANCED,
    ),
    Model(
        "supervision: a failed client", ("marathon", "handoff"),
        opening=(a.consent, *to_running, a.crash),
        moves=(*(move.only(a.is_present) for move in marathon(a, a.plan_one)), resume_marathon, world.RESTART),
        upsets=(
            a.limit, a.crash, a.bad_login, a.edit.only(at_work), a.go_on, a.reopen, a.interrupt, a.set_aside,
            world.YEAR_TICK,
        ),
        profiles=BALANCED,
    ),
    Model(
        "supervision: taken over", ("marathon", "handoff"),
        opening=(*to_running, a.limit),
        moves=(world.RESTART,),
        upsets=(b.resume_line, b.clear),
        profiles=BALANCED,
    ),
    Model(
        "supervision: silence", ("marathon", "handoff"),
        opening=(*to_running, world.LONG_TICK),
        moves=marathon(a, a.plan_one),
        upsets=(a.host_speaks, a.go_on, a.crash, world.LONG_TICK),
        profiles=BALANCED,
    ),
    Model(
        "supervision: left alone", ("marathon", "handoff"),
        opening=to_running,
        moves=(world.LONG_TICK,),
        upsets=(a.end, b.resume_line),
        profiles=BALANCED,
    ),
    Model(
        "supervision: a limit at the launch", ("handoff",),
        opening=to_launched,
        moves=(tick, b_arrives, *handoff(b, b.check), b.yes, b.stop.only(b.is_present)),
        upsets=(world.LAUNCH_IS_LIMITED,),
        most_upsets=2, profiles=BALANCED,
    ),
    Model(
        "marathon + ledger", ("marathon", "ledger"),
        opening=to_running,
        moves=(*marathon(a, a.plan_one), a.close_item, a.stop),
        upsets=(a.open_task, a.pause),
        most_upsets=2, profiles=BALANCED,
    ),
)
# fmt: on
