"""The models of one machine."""

from batonpass.harness.verification import world
from batonpass.harness.verification.model import Model
from batonpass.harness.verification.models.cast import (
    BALANCED,
    ORIGINAL,
    a,
    alone_in_reset,
    at_work,
    b,
    b_arrives,
    close_progress,
    handoff,
    marathon,
    resume_marathon,
    rival,
    tick,
    to_frozen,
    to_launched,
    to_running,
    unconfirmed,
    under_way,
)

# fmt: off
ALONE = (
    Model(
        "marathon: the card", ("marathon",),
        opening=(a.trigger,),
        moves=(*marathon(a, a.plan_one), resume_marathon, a.agent_yes, a.host_yes, a.adjust, a.write),
        upsets=(
            a.compact, a.test, a.pause, a.terminate, a.set_aside.only(unconfirmed), a.plan_one, a.trigger, a.finish,
            a.resume_marathon,
        ),
        profiles=BALANCED,
    ),
    Model(
        "marathon: evidence and gates", ("marathon",),
        opening=to_running,
        moves=(*marathon(a, a.plan_one), a.edit, a.fail.only(at_work)),
        upsets=(a.stray_write.only(at_work), a.stray_script.only(at_work), a.terminate, a.batch_done, a.finish),
        profiles=BALANCED,
    ),
    Model(
        "marathon: a constraint", ("marathon",),
        opening=(a.trigger, a.plan_constrained, a.yes),
        moves=marathon(a, a.plan_constrained),
        upsets=(a.breaching_script.only(at_work),),
        profiles=BALANCED,
    ),
    Model(
        "marathon: risks", ("marathon",),
        opening=to_running,
        moves=(*marathon(a, a.plan_one), a.forbidden.only(under_way)),
        upsets=(
            a.risky.only(under_way), a.approve_risks.only(under_way), a.ask.only(at_work), a.plan_one.only(at_work),
        ),
        most_upsets=3, profiles=ORIGINAL,
    ),
    Model(
        "marathon: pauses and resuming", ("marathon",),
        opening=to_running,
        moves=(*marathon(a, a.plan_one), resume_marathon, a.start_over.only(a.is_in("marathon", "resuming"))),
        upsets=(
            a.stop, a.interrupt, a.set_aside, a.resume_marathon, a.terminate, a.end, a.compact, world.WIDEN_ARCHIVE,
        ),
        most_upsets=2, profiles=BALANCED,
    ),
    Model(
        "marathon: a fork", ("marathon",),
        opening=(*to_running, b.fork),
        moves=(*marathon(a, a.plan_one), *marathon(rival, rival.plan_one)),
        profiles=BALANCED,
    ),
    Model(
        "marathon: limits", ("marathon",),
        opening=(a.trigger,),
        moves=(*marathon(a, a.plan), a.read.only(under_way)),
        upsets=(a.first_level, a.third_level, a.compact),
        limits_calls=True,
    ),
    Model(
        "reset: failures", ("reset",),
        opening=(a.request,),
        moves=(*alone_in_reset, a.edit, a.fail),
    ),
    Model(
        "reset: signals", ("reset",),
        opening=(a.request, a.chatter),
        moves=(*alone_in_reset, close_progress),
        upsets=(
            a.first_level, a.circling, a.chatter, a.save_bare, a.compact, a.compact_unwarned, a.end,
            world.ARCHIVE_CHANGE,
        ),
        most_upsets=3, profiles=ORIGINAL,
    ),
    Model(
        "reset: held up", ("reset",),
        opening=(a.request, a.chatter, a.fail, a.fail, a.fail),
        moves=(*alone_in_reset, close_progress),
        upsets=(
            a.first_level, a.circling, a.chatter, a.compact, a.compact_unwarned, a.end, a.pause, a.fail, a.fail_alike,
            a.request, a.declare,
        ),
    ),
    Model(
        "reset: two signals", ("reset",),
        opening=(a.request, a.fail, a.fail, a.fail_alike),
        moves=(*alone_in_reset, close_progress),
        upsets=(a.circling, a.compact, a.request),
        profiles=BALANCED,
    ),
    Model(
        "reset: complaints", ("reset",),
        opening=(a.request, a.complaint, a.edit),
        moves=(*alone_in_reset, close_progress),
        upsets=(a.complaint,),
        profiles=BALANCED,
    ),
    Model(
        "reset: failing while blocked", ("reset",),
        opening=(a.request, a.fail_alike, a.fail, a.fail, a.fail),
        moves=(*alone_in_reset, close_progress),
        upsets=(a.poll, a.fail_otherwise),
        profiles=BALANCED,
    ),
    Model(
        "reset: restoring", ("reset",),
        opening=(a.request, a.chatter, a.fail, a.fail, a.compact),
        moves=(*alone_in_reset, close_progress),
        upsets=(a.first_level, a.circling, a.compact, a.end, a.read),
        most_upsets=2, profiles=ORIGINAL,
    ),
    Model(
        "reset: a file from elsewhere", ("reset", "handoff"),
        opening=(a.request, world.BRING_PROGRESS),
        moves=(*alone_in_reset, close_progress),
        upsets=(a.resume_line, a.set_aside),
        most_upsets=3, profiles=ORIGINAL,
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
        opening=to_frozen,
        moves=(*handoff(a, a.check), a.register, a.stop, tick, world.LAUNCH_FAILS),
        upsets=(
            world.EDIT_PACKAGE, world.LONG_TICK, a.write, a.end, a.no_consent, a.request, a.interrupt, a.set_aside,
            a.cancel, a.package,
        ),
        most_upsets=2, profiles=ORIGINAL,
    ),
    Model(
        "handoff: a bad disk, a slow check", ("handoff",),
        opening=(a.request, a.consent),
        moves=(*handoff(a, a.check), a.stop, a.register, a.check, world.DISK_MENDS),
        upsets=(world.DISK_FAILS, a.package, a.check_slowly),
        most_upsets=2, profiles=BALANCED,
    ),
    Model(
        "boot", ("handoff",),
        opening=(*to_launched, b.arrive),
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
        "without reset.autosave", ("reset",),
        opening=(a.request, a.fail, a.fail),
        moves=(*alone_in_reset, close_progress),
        upsets=(a.compact, a.circling, a.fail),
        most_upsets=2, profiles=ORIGINAL, policy={"rules": {"reset.autosave": "off"}},
    ),
    Model(
        "without reset.restore-first", ("reset",),
        opening=(a.request, a.fail, a.fail),
        moves=(*alone_in_reset, close_progress),
        upsets=(a.compact, a.compact_unwarned, a.fail),
        most_upsets=2, profiles=ORIGINAL, policy={"rules": {"reset.restore-first": "off"}},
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
        moves=(a.stop, tick, b_arrives, *(move.only(b.is_present) for move in (b.check, b.accept, b.stop))),
        upsets=(b.arrive_astray, world.POLICY_TIGHTENS),
        profiles=BALANCED,
        policy={
            "auto_handoff": True,
            "rules": {"handoff.notify": "off", "boot.fingerprint": "off", "boot.restate": "off", "boot.verify": "warn"},
        },
    ),
)
# fmt: on
