"""The published models: each machine alone, then the pairs that are coupled.

All moves at once would make millions of states, so each model takes the moves that bear on one part of the tables.
"""

from batonpass.harness.verification import moves as world
from batonpass.harness.verification.actors import AT_WORK
from batonpass.harness.verification.model import Model, Move
from batonpass.harness.verification.moves import A, B, Moves
from batonpass.harness.verification.scene import Scene

BALANCED, ORIGINAL = ("balanced",), ("original",)

a, b = Moves(A), Moves(B)
a_rival, rival = Moves(A, "rival"), Moves(B, "rival")  # On a line of their own, with the same domain.


def marathon(s: Moves, plan: Move) -> tuple[Move, ...]:
    """The cooperative moves that take a marathon from any state to its end."""
    return (
        plan.only(s.is_in("marathon", "exploring")),
        s.yes,
        s.go_on.only(s.is_in("marathon", "paused handed_off")),
        s.test.only(s.is_in("marathon", AT_WORK)),
        s.batch_done.only(s.is_in("marathon", "running compacted")),
        s.finish.only(s.is_in("marathon", "verifying")),
        s.ask.only(s.has_spent_allowance),
        s.stop.only(s.is_in("marathon", "idle done stopped handed_off")).only(s.is_present),
    )


def reset(s: Moves) -> tuple[Move, ...]:
    return (
        s.save.only(s.is_in("reset", "signalled")),
        s.restore.only(s.is_in("reset", "restoring")),
        s.ask.only(s.is_in("reset", "blocked")),
    )


def handoff(s: Moves, check: Move) -> tuple[Move, ...]:
    return (
        s.package.only(s.is_in("handoff", "closing stale")),
        check.only(s.is_in("boot", "verifying")),
        s.accept.only(s.is_in("boot", "verified")),
        s.go_on.only(s.is_in("boot", "halted")).only(lambda scene: not s.is_asking(scene)),
        s.resume_line.only(s.is_present).only(_is_unheld),
    )


def _is_unheld(scene: Scene) -> bool:
    return any(line["line"] == "main" and line["resume"] and not line["holder"] for line in scene.status["lines"])


def _baton_waits(scene: Scene) -> bool:
    return any("baton" in line for line in scene.status["lines"])


_unconfirmed = a.is_in("marathon", "exploring planned")
_at_work = a.is_in("marathon", AT_WORK)
_under_way = a.is_in("marathon", f"exploring planned resuming paused handed_off {AT_WORK}")
_resume_marathon = a.resume_marathon.only(a.is_in("marathon", "idle")).only(_is_unheld)
_tick = world.TICK.only(_baton_waits)
_b_arrives = b.arrive.only(lambda scene: not b.is_present(scene))
_alone_in_reset = (*reset(a), a.yes, a.test, a.stop.only(a.is_in("reset", "working")))
_close = a.close.only(a.is_in("reset", "saved guarded"))

_one_batch = (a.trigger, a.plan_one, a.yes)
_frozen = (a.request, a.consent, a.package)
_launched = (*_frozen, a.register, a.stop, world.TICK)

# fmt: off
MODELS = (
    Model(
        "marathon: the card", ("marathon",),
        opening=(a.trigger,),
        moves=(*marathon(a, a.plan_one), _resume_marathon, a.agent_yes, a.host_yes, a.adjust, a.write),
        upsets=(a.compact, a.test, a.pause, a.terminate, a.set_aside.only(_unconfirmed), a.plan_one, a.trigger, a.finish, a.resume_marathon),
        profiles=BALANCED,
    ),
    Model(
        "marathon: evidence and gates", ("marathon",),
        opening=_one_batch,
        moves=(*marathon(a, a.plan_one), a.edit, a.fail.only(_at_work)),
        upsets=(a.stray_write.only(_at_work), a.stray_script.only(_at_work), a.terminate, a.batch_done, a.finish),
        profiles=BALANCED,
    ),
    Model(
        "marathon: risks", ("marathon",),
        opening=_one_batch,
        moves=(*marathon(a, a.plan_one), a.forbidden.only(_under_way)),
        upsets=(a.risky.only(_under_way), a.approve_risks.only(_under_way), a.ask.only(_at_work), a.plan_one.only(_at_work)),
        most_upsets=3, profiles=ORIGINAL,
    ),
    Model(
        "marathon: pauses and resuming", ("marathon",),
        opening=_one_batch,
        moves=(*marathon(a, a.plan_one), _resume_marathon, a.start_over.only(a.is_in("marathon", "resuming"))),
        upsets=(a.stop, a.interrupt, a.set_aside, a.resume_marathon, a.terminate, a.end, a.compact, world.WIDEN_ARCHIVE),
        most_upsets=2, profiles=BALANCED,
    ),
    Model(
        "marathon: limits", ("marathon",),
        opening=(a.trigger,),
        moves=(*marathon(a, a.plan), a.read.only(_under_way)),
        upsets=(a.first_level, a.third_level, a.compact),
        limits_calls=True,
    ),
    Model(
        "reset: failures", ("reset",),
        opening=(a.request,),
        moves=(*_alone_in_reset, a.edit, a.fail),
    ),
    Model(
        "reset: signals", ("reset",),
        opening=(a.request, a.chatter),
        moves=(*_alone_in_reset, _close),
        upsets=(a.first_level, a.circling, a.chatter, a.save_bare, a.compact, a.compact_unwarned, a.end, world.ARCHIVE_CHANGE),
        most_upsets=3, profiles=ORIGINAL,
    ),
    Model(
        "reset: held up", ("reset",),
        opening=(a.request, a.chatter, a.fail, a.fail, a.fail),
        moves=(*_alone_in_reset, _close),
        upsets=(a.first_level, a.circling, a.chatter, a.compact, a.compact_unwarned, a.end, a.pause, a.fail, a.fail_alike, a.request, a.declare),
    ),
    Model(
        "reset: restoring", ("reset",),
        opening=(a.request, a.chatter, a.fail, a.fail, a.compact),
        moves=(*_alone_in_reset, _close),
        upsets=(a.first_level, a.circling, a.compact, a.end, a.read, world.ARCHIVE_CHANGE),
        most_upsets=2, profiles=ORIGINAL,
    ),
    Model(
        "handoff: closing", ("handoff",),
        opening=(a.request,),
        moves=(*handoff(a, a.check), a.stop, a.write),
        upsets=(a.package, a.third_level, a.compact, a.want_package, a.consent, a.set_aside),
        most_upsets=3, profiles=ORIGINAL,
    ),
    Model(
        "handoff: one baton", ("handoff",),
        opening=_frozen,
        moves=(*handoff(a, a.check), a.register, a.stop, _tick, world.LAUNCH_FAILS),
        upsets=(world.EDIT_PACKAGE, world.LONG_TICK, a.write, a.end, a.no_consent, a.request, a.interrupt, a.set_aside, a.cancel, a.package),
        most_upsets=2, profiles=ORIGINAL,
    ),
    Model(
        "handoff: a bad disk, a slow check", ("handoff",),
        opening=_frozen,
        moves=(*handoff(a, a.check), a.stop, a.register, a.check, world.DISK_MENDS),
        upsets=(world.DISK_FAILS, a.package, a.check_slowly),
        most_upsets=2, profiles=BALANCED,
    ),
    Model(
        "boot", ("handoff",),
        opening=(*_launched, b.arrive),
        moves=(*handoff(b, b.check), b.yes, b.stop, b.write, b.read, b.go_on.only(b.is_in("boot", "working"))),
        upsets=(b.check_fails, b.compact, b.set_aside, b.resume_line, b.accept, b.check, b.package),
        limits_calls=True,
    ),
    Model(
        "ledger", ("ledger",),
        opening=(a.open_task,),
        moves=(a.close_item, a.stop, a.list_items, a.status, world.SPOIL_LEDGER, world.REPAIR_LEDGER),
        upsets=(a.open_task, a.update_item, a.compact, world.DELETE_LEDGER),
        profiles=BALANCED,
    ),
    Model(
        "ledger: races and a bad disk", ("ledger",),
        opening=(a.open_task,),
        moves=(a.close_item, a.stop, a.compact, world.REPAIR_LEDGER, world.DISK_MENDS),
        upsets=(
            world.DISK_FAILS, a.update_item,
            world.raced(a.update_item, world.SPOIL_LEDGER),
            world.raced(a.update_item, world.SPOIL_LEDGER, world.GLANCE),
            world.raced(a.update_item, world.SPOIL_LEDGER, world.GLANCE, world.REPAIR_LEDGER),
        ),
        most_upsets=2, profiles=BALANCED,
    ),
    Model(
        "handoff + boot", ("handoff",),
        opening=_launched,
        moves=(
            *handoff(a, a.check), *handoff(b, b.check), a.yes, b.yes, a.stop, b.stop.only(b.is_present),
            _b_arrives, _tick, world.LAUNCH_FAILS,
        ),
        upsets=(world.EDIT_PACKAGE, a.arrive, b.arrive_garbled, b.check_fails, a.resume_line, b.resume_line, a.write, a.cancel),
        profiles=ORIGINAL,
    ),
    Model(
        "boot + ledger: nobody to ask", ("marathon", "handoff", "ledger"),
        opening=(*_launched, b.arrive, b.check, b.accept),
        moves=(b.package, b.register, b.stop, b.risky, b.forbidden, b.close_item.only(b.is_asking), b.yes),
        upsets=(b.ask,),
        profiles=BALANCED,
    ),
    Model(
        "handoff + boot: locked out", ("handoff",),
        opening=(*_launched, b.arrive, a.set_aside, a_rival.package, a.write),
        moves=(*handoff(b, b.check), b.write, b.stop, a_rival.package),
        upsets=(a.write, a.end, world.LONG_TICK, world.UNLOCK),
        profiles=BALANCED,
    ),
    Model(
        "marathon + handoff: a baton", ("marathon", "handoff"),
        opening=(a.consent, *_one_batch, a.third_level),
        moves=(
            *marathon(a, a.plan_one), *handoff(a, a.check_archive), _tick,
            _b_arrives, *marathon(b, b.plan_one), *handoff(b, b.check_archive),
        ),
        upsets=(b.third_level.only(b.is_in("marathon", "running")), b.resume_line.only(_baton_waits), a.resume_marathon.only(b.has_line), b.terminate.only(b.has_line)),
        profiles=BALANCED,
    ),
    Model(
        "marathon + handoff: by hand", ("marathon", "handoff"),
        opening=_one_batch,
        moves=(*marathon(a, a.plan_one), *handoff(a, a.check)),
        upsets=(a.package, a.resume_line, a.want_package, a.plan_one, a.set_aside, a.compact),
        most_upsets=2, profiles=ORIGINAL,
    ),
    Model(
        "marathon + handoff: leases", ("marathon", "handoff"),
        opening=(*_one_batch, rival.trigger, rival.plan_one),
        moves=(*marathon(a, a.plan_one), *marathon(rival, rival.plan_one), a.write),
        upsets=(world.LONG_TICK, world.UNLOCK, a.end, rival.write),
        profiles=BALANCED,
    ),
    Model(
        "marathon + reset", ("marathon", "reset"),
        opening=_one_batch,
        moves=(*marathon(a, a.plan_one), *reset(a), a.fail.only(_at_work)),
        upsets=(a.compact, a.terminate),
        profiles=ORIGINAL,
    ),
    Model(
        "reset + handoff", ("reset", "handoff"),
        opening=(a.request, a.fail, a.fail, *_frozen[1:]),
        moves=(
            *reset(a), *handoff(a, a.check), a.yes, a.test.only(a.has_line), a.stop, a.register, _tick,
            _b_arrives, *reset(b), *handoff(b, b.check), b.yes, b.test.only(b.has_line), b.stop.only(b.is_present),
        ),
        profiles=ORIGINAL,
    ),
    Model(
        "marathon + ledger", ("marathon", "ledger"),
        opening=_one_batch,
        moves=(*marathon(a, a.plan_one), a.close_item, a.stop),
        upsets=(a.open_task, a.pause),
        most_upsets=2, profiles=BALANCED,
    ),
    Model(
        "without reset.autosave", ("reset",),
        opening=(a.request, a.fail, a.fail),
        moves=(*_alone_in_reset, _close),
        upsets=(a.compact, a.circling, a.fail),
        most_upsets=2, profiles=ORIGINAL, policy={"rules": {"reset.autosave": "off"}},
    ),
    Model(
        "without marathon.confirm", ("marathon",),
        opening=(a.trigger,),
        moves=(*marathon(a, a.plan_one), a.write),
        profiles=BALANCED, policy={"rules": {"marathon.confirm": "off"}},
    ),
    Model(
        "without notice and boot steps", ("handoff",),
        opening=(a.request, a.package, a.register),
        moves=(a.stop, _tick, _b_arrives, *(move.only(b.is_present) for move in (b.check, b.accept, b.stop))),
        upsets=(b.arrive_astray, world.POLICY_TIGHTENS),
        profiles=BALANCED,
        policy={
            "auto_handoff": True,
            "rules": {"handoff.notify": "off", "boot.fingerprint": "off", "boot.restate": "off", "boot.verify": "warn"},
        },
    ),
)
# fmt: on
