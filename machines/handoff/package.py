"""Writing, checking and freezing a package."""

import posixpath

from batonpass.analysis import commands
from batonpass.analysis.intent import is_quotation, is_undecided
from batonpass.engine.documents import Unwritten, unasked_key
from batonpass.engine.events import Refused
from batonpass.engine.records import key
from batonpass.engine.text import Text, joined, listed, md5
from batonpass.engine.values import evolve
from batonpass.engine.verdicts import Mode
from batonpass.formats.faults import package_faults, size_fault
from batonpass.formats.package import Package, entry_name, render_entry, render_package
from batonpass.machines import coupling
from batonpass.machines.coupling import Frozen, HandoffState, HandOn, Ran
from batonpass.machines.events import Call, Stop
from batonpass.machines.facts import Digest, GitBaseline, as_filed, locate, missing
from batonpass.machines.handoff import batons, messages, wording
from batonpass.machines.handoff.actions import AmendPackage, WritePackage
from batonpass.machines.handoff.neighbours import changes_the_workspace
from batonpass.machines.handoff.state import Handoff, HandoffSettings
from batonpass.machines.records import own_key
from batonpass.machines.session import leases, lines
from batonpass.machines.turn import Turn


def folder_of(turn: Turn) -> str:
    return turn.place.locate(turn.settings(HandoffSettings).folder)


def path_of(line: str, turn: Turn) -> str:
    return posixpath.normpath(f"{folder_of(turn)}/{lines.file_stem(line)}.md")


# Judging


def impossible_line(handoff: Handoff, write: WritePackage, turn: Turn) -> Text | None:
    own = turn.session.line
    if own and own != write.line and (coupling.in_marathon(turn) or handoff.baton):
        return messages.OWN_LINE.of(line=own)
    other = turn.line_named(write.line)
    if not own and coupling.in_marathon(turn) and other and other.batch_calls:
        # The marathon that this session is planning would come along, and replace that one.
        return messages.HAS_MARATHON.of(line=write.line, phrase=lines.resume_phrase(write.line))
    return lines.name_fault(write.line)


def line_is_anothers(_: Handoff, write: WritePackage, turn: Turn) -> Text | None:
    return lines.held_by_another(turn, write.line)


def faulty_package(_: Handoff, write: WritePackage, turn: Turn) -> Text | None:
    settings = turn.settings(HandoffSettings)
    faults = package_faults(_drafted(write, turn), turn.place, settings.package_bytes)
    if absent := missing(turn, write.artifacts):
        faults.append(messages.MISSING.of(paths=listed(absent)))
    check = commands.identity(commands.named(write.check.command, turn.place))
    if seconds := turn.records.get(key("slow", check), float):
        faults.append(messages.SLOW_CHECK.of(seconds=round(seconds), most=f"{settings.check_seconds:g}"))
    return messages.BAD_PACKAGE.of(faults=joined(faults, " ")) if faults else None


def paraphrases_goal(_: Handoff, write: WritePackage, turn: Turn) -> bool:
    return bool(write.goal.strip()) and not (_is_carried(write, turn) or _was_said(write.goal, turn))


def _carried_goal(line: str, turn: Turn) -> str:
    found = turn.line_named(line)
    return found.goal if found and line == turn.session.line else ""


def _is_carried(write: WritePackage, turn: Turn) -> bool:
    return is_quotation(write.goal, _carried_goal(write.line, turn))


def _was_said(goal: str, turn: Turn) -> bool:
    said = [text for _, text in turn.records.scan(own_key(turn.session.id, "said", ""), str)]
    return any(is_quotation(goal, text) for text in (turn.heard.request, *said))


def cannot_amend(handoff: Handoff, action: AmendPackage, turn: Turn) -> Text | None:
    if handoff.state in (HandoffState.IDLE, HandoffState.CLOSING, HandoffState.TAKEN, HandoffState.STALE):
        return messages.NOTHING_TO_AMEND
    if _was_launched(handoff):
        return messages.TOO_LATE_TO_AMEND
    too_long = size_fault(_amended(handoff, action, turn), turn.settings(HandoffSettings).package_bytes)
    return was_edited(handoff, action, turn) or (too_long and messages.BAD_AMENDMENT.of(fault=too_long))


def _was_launched(handoff: Handoff) -> bool:
    """A prompt with the package's present md5 has gone out."""
    return handoff.baton is not None and handoff.baton.attempts > 0


def replaces_a_marathons(handoff: Handoff, _: WritePackage, turn: Turn) -> bool:
    """The agent did not register this baton, and would not know that it has to do so again."""
    return coupling.marathon_handed_off(turn) and not _was_launched(handoff)


def changes_speed(_: Handoff, ran: Ran, turn: Turn) -> bool:
    """A command was too slow for a check, or no longer is."""
    if ran.call.tool != "shell" or ran.seconds is None:
        return False
    slow = ran.seconds > turn.settings(HandoffSettings).check_seconds
    if not turn.records.keys("slow/", 1):
        return slow
    return slow != (turn.records.get(key("slow", commands.identity(ran.call.command)), float) is not None)


def note_speed(_: Handoff, ran: Ran, turn: Turn) -> None:
    record_key = key("slow", commands.identity(ran.call.command))
    if ran.seconds and ran.seconds > turn.settings(HandoffSettings).check_seconds:
        turn.records.put(record_key, ran.seconds)
    else:
        turn.records.delete(record_key)


# Writing


def _drafted(write: WritePackage, turn: Turn) -> Package:
    session, baseline = turn.session, turn.facts[GitBaseline()]
    carried = _carried_goal(write.line, turn)
    restated = write.goal.strip() and not _is_carried(write, turn)
    own = turn.line if write.line == session.line else None
    # A marathon's domains are its scope, which only the user can change.
    given = () if coupling.in_marathon(turn) else locate(turn, write.domains)
    undecided = tuple(item for item in session.undecided if item not in write.decisions)
    return Package(
        line=write.line,
        time=f"{turn.clock:%Y-%m-%d %H:%M}",
        session=session.id,
        reason=_reason(turn)[turn.language],
        goal=write.goal.strip() if restated else carried or turn.heard.request,
        head=baseline.head if baseline else "",
        remote=baseline.remote if baseline else "",
        locks="; ".join(
            f"{lease.line}: {' '.join(lease.domains[:3])}"
            for lease in [lease for lease in leases.live_leases(turn) if lease.session != session.id][:3]
        ),
        artifacts=tuple(turn.place.absolute(turn.place.locate(path)) for path in write.artifacts),
        check=write.check,
        unfinished=write.unfinished,
        next=write.next,
        decisions=write.decisions + undecided,
        rollback=write.rollback,
        do_not_redo=write.do_not_redo,
        done=write.done,
        in_flight=write.in_flight,
        domains=given or (own.domains if own and own.domains != (".",) else ()),
    )


def _reason(turn: Turn) -> Text:
    if turn.context.level >= 3:
        return messages.REASON_TOKENS.of(tokens=f"{turn.context.tokens:,}")
    if coupling.marathon_handed_off(turn):
        return messages.REASON_MARATHON
    asked = turn.state_of(HandoffState) is HandoffState.CLOSING or turn.session.consent
    return messages.REASON_USER if asked else messages.REASON_AGENT


def write_package(handoff: Handoff, write: WritePackage, turn: Turn) -> Handoff:
    handoff = _freeze(handoff, _drafted(write, turn), turn)
    turn.tell_agent(messages.FROZEN.of(path=handoff.path))
    if turn.consents:
        turn.tell_agent(messages.MAY_REGISTER.of(line=write.line))
    else:
        turn.notify(messages.SAVED.of(path=handoff.path, phrase=lines.resume_phrase(write.line)))
    return handoff


def rewrite(handoff: Handoff, write: WritePackage, turn: Turn) -> Handoff:
    return _revise(handoff, _drafted(write, turn), turn)


def amend(handoff: Handoff, action: AmendPackage, turn: Turn) -> Handoff:
    return _revise(handoff, _amended(handoff, action, turn), turn)


def _amended(handoff: Handoff, action: AmendPackage, turn: Turn) -> Package:
    assert handoff.package is not None, "it is frozen"
    decisions = dict.fromkeys(filter(None, map(str.strip, (*handoff.package.decisions, *action.decisions))))
    return evolve(handoff.package, decisions=tuple(decisions), time=f"{turn.clock:%Y-%m-%d %H:%M}")


def _revise(handoff: Handoff, package: Package, turn: Turn) -> Handoff:
    """A waiting baton stays. Its prompt is written at the launch, so it gets the new md5."""
    turn.tell_agent(messages.REVISED.of(path=handoff.path))
    return _file(handoff, package, turn, unasked=was_unasked(handoff.path, turn))


def write_for_marathon(handoff: Handoff, given: HandOn, turn: Turn) -> Handoff:
    baseline = turn.facts[GitBaseline()]
    write = WritePackage(
        line=turn.session.line,
        artifacts=given.artifacts,
        check=given.check,
        unfinished=given.unfinished,
        next=given.next,
        decisions=(),
        rollback=baseline.head[:12] if baseline else "",
        do_not_redo=given.done,
    )
    turn.tell_agent(messages.ADD_DECISIONS)
    return _freeze(handoff, _with_earlier_decisions(handoff, _drafted(write, turn), turn), turn, unasked=True)


def _with_earlier_decisions(handoff: Handoff, package: Package, turn: Turn) -> Package:
    """The newest of them that fit. Open ones have their own way down the chain."""
    for decision in reversed(handoff.package.decisions if handoff.package else ()):
        longer = evolve(package, decisions=(decision, *package.decisions))
        if not (is_undecided(decision) or size_fault(longer, turn.settings(HandoffSettings).package_bytes)):
            package = longer
    return package


def _freeze(handoff: Handoff, package: Package, turn: Turn, *, unasked: bool = False) -> Handoff:
    line, path = package.line, path_of(package.line, turn)
    last_taken = handoff.last_taken if turn.session.line == line else None
    batons.withdraw(turn.records.get(key("handoff", line), Handoff) or handoff, messages.WHY_REWRITTEN, turn)
    lines.join(turn, line)
    turn.update_line(lambda old: evolve(old, goal=package.goal, domains=package.domains or (".",)))
    leases.release(turn, line)
    turn.signal(Frozen())
    fresh = Handoff(handoff.state, line, path=path, last_taken=last_taken, users_words=handoff.users_words)
    return _file(fresh, package, turn, unasked=unasked)


def _file(handoff: Handoff, package: Package, turn: Turn, *, unasked: bool) -> Handoff:
    text = render_package(as_filed(package, handoff.path, turn), turn.language)
    turn.publish(handoff.path, text, unasked=unasked)
    turn.result |= {"path": handoff.path, "entry": "", "md5": md5(text.encode())}
    turn.durable = True
    return evolve(handoff, package=package, md5=turn.result["md5"], users_words=wording.users_words(handoff, turn))


def add_entry(handoff: Handoff, _: object, turn: Turn) -> None:
    turn.result["entry"] = write_entry(handoff, turn)


def write_entry(handoff: Handoff, turn: Turn) -> str:
    """A line has one entry file, so the one of an earlier day goes."""
    package, path = handoff.package, handoff.path
    assert package is not None, "it has just been frozen"
    name = entry_name(lines.file_stem(package.line), package.time or f"{turn.clock:%Y-%m-%d}", turn.language)
    entry, record_key = posixpath.normpath(f"{folder_of(turn)}/{name}"), key("entry", package.line)
    if (earlier := turn.records.get(record_key, str)) and earlier != entry:
        turn.publish(earlier, None)
    turn.records.put(record_key, entry)
    text = render_entry(as_filed(package, entry, turn), turn.place.absolute(path), turn.language)
    turn.publish(entry, text, unasked=was_unasked(path, turn))
    return entry


def was_unasked(path: str, turn: Turn) -> bool:
    return bool(turn.records.get(unasked_key(path), bool))


# Going stale


def was_edited(handoff: Handoff, _: object, turn: Turn) -> Text | None:
    now = turn.facts[Digest(handoff.path)]
    return messages.EDITED.of(path=handoff.path) if now not in (None, handoff.md5) else None


def was_found_edited(_: Handoff, refused: Refused, __: Turn) -> bool:
    return "handoff.stale" in refused.rules


def is_this_package(handoff: Handoff, failure: Unwritten, _: Turn) -> bool:
    return failure.path == handoff.path


def drop_edited(handoff: Handoff, _: object, turn: Turn) -> Handoff:
    return batons.withdraw(handoff, messages.WHY_EDITED, turn)


def writes_after_freeze(_: Handoff, call: Call, turn: Turn) -> Text | None:
    return messages.WROTE_AFTER if changes_the_workspace(call, turn) else None


def go_stale(handoff: Handoff, _: Call, turn: Turn) -> Handoff:
    leases.take(turn)
    had_baton = handoff.baton is not None
    return evolve(batons.withdraw(handoff, messages.WHY_WRITE, turn), owes_rewrite=True, withdrew_baton=had_baton)


def is_outdated(handoff: Handoff, _: object, __: Turn) -> bool:
    return handoff.owes_rewrite


def must_rewrite(handoff: Handoff, _: Stop, turn: Turn) -> bool:
    return handoff.owes_rewrite and (
        handoff.withdrew_baton or turn.settings(HandoffSettings).stale_stop is Mode.ENFORCE
    )


def should_rewrite(handoff: Handoff, _: Stop, turn: Turn) -> bool:
    return (
        handoff.owes_rewrite and not handoff.withdrew_baton and turn.settings(HandoffSettings).stale_stop is Mode.WARN
    )
