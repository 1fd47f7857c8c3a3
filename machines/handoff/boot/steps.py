"""The boot steps: arrive, check, restate."""

from batonpass.analysis import commands
from batonpass.analysis.checks.model import Outcome
from batonpass.analysis.intent import Reply, is_undecided
from batonpass.engine.text import Text, joined, listed
from batonpass.engine.values import evolve
from batonpass.engine.verdicts import Verdict
from batonpass.formats.package import render_package
from batonpass.machines import coupling
from batonpass.machines.coupling import Booted, Offered, Ran, ResumeWanted, Taken
from batonpass.machines.events import Call, UserMessage
from batonpass.machines.facts import GitBaseline, OutputShows, missing
from batonpass.machines.handoff.boot import messages
from batonpass.machines.handoff.boot.state import NO_PACKAGE, Accept, Boot
from batonpass.machines.records import About
from batonpass.machines.session import leases, lines
from batonpass.machines.turn import Turn

# Arriving


def fingerprint_fails(_: Boot, offer: Offered, __: Turn) -> Text | None:
    return offer.fault and messages.HALTED.of(line=offer.line, why=offer.fault)


def has_no_package(_: Boot, offer: Offered, __: Turn) -> bool:
    return offer.package is None


def must_check(_: Boot, offer: Offered, turn: Turn) -> bool:
    return _has_check(offer) and turn.enforces("boot.verify")


def _has_check(offer: Offered) -> bool:
    return offer.package is not None and bool(offer.package.check.command) and not offer.vouched


def _arrived(boot: Boot, offer: Offered, turn: Turn) -> Boot:
    if offer.baton:
        # A prompt that a human pasted into their own session leaves them in it.
        turn.session = evolve(turn.session, baton=offer.baton, unattended=not turn.session.messages, progressed=False)
    turn.session = evolve(turn.session, language=turn.session.language or turn.language_on(offer.line))
    turn.withdraw_question()
    return Boot(boot.state, offer.line, offer.package or NO_PACKAGE, offer.path, calls_before=turn.context.calls)


def halt_on_arrival(boot: Boot, offer: Offered, turn: Turn) -> Boot:
    return _halt(_arrived(boot, offer, turn), fingerprint_fails(boot, offer, turn) or "", turn)


def take_over(boot: Boot, offer: Offered, turn: Turn) -> Boot:
    owes_check = _has_check(offer) and turn.follows("boot.verify")
    boot = evolve(_arrived(boot, offer, turn), owes_check=owes_check, owes_restatement=True)
    lines.take_up(turn, offer.line)
    turn.work_goes_on()
    turn.signal(Taken(offer.baton))
    turn.durable = True
    turn.session = evolve(turn.session, undecided=())
    turn.result["check"] = {"command": boot.package.check.command, "expect": boot.package.check.expect}
    return boot


def leaves_decisions_open(boot: Boot, _: object, __: Turn) -> bool:
    return any(map(is_undecided, boot.package.decisions))


def carry_undecided(boot: Boot, _: object, turn: Turn) -> None:
    turn.session = evolve(turn.session, undecided=tuple(filter(is_undecided, boot.package.decisions)))


def give_package(boot: Boot, _: object, turn: Turn) -> None:
    """Step 0, which costs the successor no call."""
    baseline = turn.facts[GitBaseline()]
    briefing = messages.BRIEFING.of(
        line=boot.line,
        head=listed([baseline.head[:12]] if baseline and baseline.head else []),
        locks=listed(lease.describe() for lease in leases.live_leases(turn)),
        path=turn.place.absolute(boot.path),
        package=render_package(boot.package, turn.language).rstrip(),
    )
    turn.tell_agent(briefing)


def say_what_is_owed(boot: Boot, _: object, turn: Turn) -> None:
    if turn.session.undecided:
        turn.tell_agent(messages.UNDECIDED.of(items=listed(turn.session.undecided)))
    if boot.owes_check:
        turn.tell_agent(messages.RUN_CHECK.of(command=boot.package.check.command, expect=boot.package.check.expect))


# Checking


def is_check(boot: Boot, call: Call, turn: Turn) -> bool:
    # Nothing may run beside it: the package itself holds the expected text.
    return commands.is_exactly(call, boot.package.check.command, turn.place)


def check_first(boot: Boot, _: object, __: Turn) -> Text | None:
    return messages.CHECK_FIRST.of(command=boot.package.check.command) if boot.owes_check else None


def is_no_boot_step(boot: Boot, call: Call, turn: Turn) -> Text | None:
    if not boot.owes_check:
        return None
    reads = call.command.reads if call.reads_only else ()
    if reads and all(path == boot.path or turn.published(path) for path in reads):
        return None
    return None if is_check(boot, call, turn) else check_first(boot, call, turn)


def check_ran(boot: Boot, ran: Ran, turn: Turn) -> bool:
    return boot.owes_check and is_check(boot, ran.call, turn) and not ran.result.interrupted


def check_disagrees(boot: Boot, ran: Ran, turn: Turn) -> Text | None:
    why = _disagreement(boot, ran, turn)
    return why and messages.HALTED.of(line=boot.line, why=why)


def _disagreement(boot: Boot, ran: Ran, turn: Turn) -> Text | None:
    if not check_ran(boot, ran, turn):
        return None
    check = boot.package.check
    if not ran.result.ok or any(run.outcome is Outcome.NOTHING for run in ran.checks):
        return messages.CHECK_FAILED.of(command=check.command)
    if not ran.result.status_known:
        return messages.CHECK_UNKNOWN.of(command=check.command)
    if turn.facts[OutputShows(check.expect)] is False:
        return messages.CHECK_DIFFERS.of(command=check.command, expect=check.expect)
    gone = missing(turn, boot.package.artifacts)
    return messages.ARTIFACTS_GONE.of(paths=listed(gone)) if gone else None


def halt_on_check(boot: Boot, ran: Ran, turn: Turn) -> Boot:
    return _halt(evolve(boot, owes_check=False), check_disagrees(boot, ran, turn) or "", turn)


def pass_check(boot: Boot, _: Ran, turn: Turn) -> Boot:
    then, baseline = boot.package.head, turn.facts[GitBaseline()]
    if then and baseline and baseline.head and not baseline.head.startswith(then):
        turn.tell_both(messages.HEAD_MOVED.of(then=then[:7], now=baseline.head[:7]))
    return evolve(boot, owes_check=False)


def weigh_late_check(boot: Boot, ran: Ran, turn: Turn) -> Boot:
    if why := _disagreement(boot, ran, turn):
        turn.report("boot.verify", messages.DOUBTFUL.of(why=why), Verdict.WARN)
    return evolve(boot, owes_check=False)


# Halted


def _halt(boot: Boot, why: Text | str, turn: Turn) -> Boot:
    boot = evolve(boot, halt=joined([why])[turn.language])
    ask_again(boot, None, turn)
    return boot


def nothing_asked(_: Boot, __: object, turn: Turn) -> bool:
    return turn.session.question is None


def ask_again(boot: Boot, _: object, turn: Turn) -> None:
    turn.ask(About.HALT, boot.halt)
    turn.tell_agent(messages.STAY_HALTED)


def human_confirms(_: Boot, message: UserMessage, turn: Turn) -> bool:
    return turn.answering is About.HALT and message.intent.reply is Reply.CONFIRM


def lift_halt(boot: Boot, _: UserMessage, __: Turn) -> Boot:
    return evolve(boot, halt="")


def ask_for_the_line(boot: Boot, _: UserMessage, turn: Turn) -> None:
    turn.signal(ResumeWanted(boot.line, vouched=True))


# Restating


def must_restate(_: Boot, __: object, turn: Turn) -> bool:
    return turn.enforces("boot.restate")


def ask_to_restate(_: Boot, __: object, turn: Turn) -> None:
    turn.tell_agent(messages.RESTATE)


def not_a_read(_: Boot, call: Call, __: Turn) -> bool:
    return not call.reads_only


def works_unrestated(boot: Boot, call: Call, turn: Turn) -> bool:
    return boot.owes_restatement and not (call.reads_only or (boot.owes_check and is_check(boot, call, turn)))


def is_blank(_: Boot, accept: Accept, __: Turn) -> bool:
    return not accept.restatement.strip()


def show_restatement(boot: Boot, action: Accept, turn: Turn) -> Boot:
    package = boot.package
    turn.tell_user(
        messages.RESTATED.of(
            line=boot.line,
            restatement=action.restatement,
            unfinished=listed(package.unfinished),
            next=listed(package.next),
        )
    )
    return evolve(boot, owes_restatement=False)


def start_work(boot: Boot, _: object, turn: Turn) -> None:
    if boot.package.next and not coupling.in_marathon(turn):
        turn.tell_agent(messages.BEGIN.of(step=boot.package.next[0]))
    turn.signal(Booted())


def forget(_: Boot, __: object, ___: Turn) -> Boot:
    return Boot()
