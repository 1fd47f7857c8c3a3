"""The handoff chain's table."""

from typing import TYPE_CHECKING, Any

from batonpass.engine.chart import Chart, branch, choice, gate, row, step
from batonpass.engine.documents import Unwritten
from batonpass.engine.events import Refused
from batonpass.engine.late import late
from batonpass.engine.machine import Lifetime, Machine, Protocol, RecordKind
from batonpass.engine.records import key
from batonpass.engine.verdicts import Rule
from batonpass.machines import rulebook
from batonpass.machines.coupling import (
    Booted,
    ContextCleared,
    Due,
    HandoffState,
    HandOn,
    Interrupted,
    Joined,
    LevelReached,
    Ran,
    ResumeWanted,
    SetAside,
    Taken,
    WorkEnded,
    Working,
)
from batonpass.machines.events import (
    Action,
    AgentMessage,
    BatonPrompt,
    Call,
    LaunchFailed,
    SessionEnd,
    Stop,
    UserMessage,
)
from batonpass.machines.handoff import messages
from batonpass.machines.handoff.actions import AmendPackage, CancelBaton, RegisterBaton, WritePackage
from batonpass.machines.handoff.state import HANDOFF_PROFILES, Handoff, HandoffSettings
from batonpass.machines.session.status import moment
from batonpass.machines.turn import Turn

if TYPE_CHECKING:
    from batonpass.machines.handoff import arrival, batons, budget, launching, neighbours, package, wording
else:
    globals().update(late("batonpass.machines.handoff", "arrival batons budget launching neighbours package wording"))

IDLE, CLOSING, FROZEN, REGISTERED, NOTIFIED, LAUNCHED, TAKEN, STALE = HandoffState

PASSING = (REGISTERED, NOTIFIED, LAUNCHED)  # A baton waits.
SEALED = (FROZEN, *PASSING)
ANY = tuple(HandoffState)
ENTRY = step(package.add_entry, because="handoff.freeze")

# fmt: off
CHART: Chart[Handoff] = Chart(
    HandoffState,
    # Time to close.
    row((IDLE, TAKEN, STALE), LevelReached, to=CLOSING, when=budget.third_level, because="handoff.budget"),
    row(ANY, LevelReached, when=budget.other_level, because="handoff.budget"),
    row(ANY, UserMessage, to=CLOSING, when=budget.asks_for_package, then=budget.close, because="handoff.budget"),
    row(IDLE, Joined, to=CLOSING, when=budget.is_full, because="handoff.budget"),
    row(CLOSING, Joined, to=IDLE, when=budget.has_room),
    row(CLOSING, ContextCleared, to=STALE, when=package.is_outdated),
    row(CLOSING, ContextCleared, to=IDLE),
    row(CLOSING, SetAside, to=IDLE),
    gate("handoff.close-first", CLOSING, Call, denies=budget.puts_off_closing, saying=messages.CLOSE_FIRST),
    gate("handoff.close-first", CLOSING, Stop, denies=budget.puts_off_closing, saying=messages.CLOSE_FIRST),

    # The package.
    gate("handoff.package", ANY, WritePackage, denies=package.impossible_line, always=True),
    gate("handoff.one-baton", ANY, WritePackage, denies=package.line_is_anothers, always=True),
    gate("handoff.package", ANY, WritePackage, denies=package.faulty_package),
    gate("handoff.goal", ANY, WritePackage, denies=package.paraphrases_goal, saying=messages.PARAPHRASE),
    row(ANY, Ran, when=package.changes_speed, then=package.note_speed),
    row((REGISTERED, NOTIFIED), WritePackage, when=package.replaces_a_marathons, then=(package.rewrite, ENTRY)),
    row(ANY, WritePackage, to=FROZEN, then=(package.write_package, ENTRY)),
    row(ANY, HandOn, then=(package.write_for_marathon, ENTRY), label="a marathon hands on", to=choice(
        branch(batons.chain_is_over, FROZEN, then=batons.tell_chain_end, because="handoff.chain-limit"),
        branch(batons.may_pass, REGISTERED, then=batons.register, label="with consent"),
        otherwise=FROZEN,
    )),
    gate("handoff.package", ANY, AmendPackage, denies=package.cannot_amend, always=True),
    row(SEALED, AmendPackage, then=(package.amend, ENTRY)),

    # It goes stale.
    row(SEALED, Call, to=STALE, when=package.writes_after_freeze, then=package.go_stale, because="handoff.stale"),
    row((FROZEN, REGISTERED), Unwritten, to=STALE, when=package.is_this_package, then=package.drop_edited),
    row((REGISTERED, NOTIFIED), Stop, to=STALE, when=package.was_edited, then=package.drop_edited, because="handoff.stale"),
    row(NOTIFIED, Due, to=STALE, when=package.was_edited, then=package.drop_edited, because="handoff.stale"),
    gate("handoff.stale", FROZEN, RegisterBaton, denies=package.was_edited),
    row(FROZEN, Refused, to=STALE, when=package.was_found_edited),
    gate("handoff.stale", STALE, Stop, denies=package.must_rewrite, saying=messages.WROTE_AFTER),
    gate("handoff.stale", STALE, Stop, warns=package.should_rewrite, saying=messages.WROTE_AFTER),

    # One baton.
    gate("handoff.one-baton", ANY, RegisterBaton, denies=batons.holds_no_line, always=True),
    gate("handoff.one-baton", PASSING, RegisterBaton, denies=batons.second_baton),
    gate("handoff.stale", STALE, RegisterBaton, denies=batons.has_no_package, always=True),
    gate("handoff.package", (IDLE, CLOSING, TAKEN), RegisterBaton, denies=batons.has_no_package, always=True),
    gate("handoff.consent", ANY, RegisterBaton, denies=batons.lacks_consent),
    gate("handoff.delay", ANY, RegisterBaton, denies=batons.delay_out_of_range),
    gate("handoff.chain-limit", FROZEN, RegisterBaton, denies=batons.chain_is_over),
    row(SEALED, RegisterBaton, to=REGISTERED, then=batons.register),
    row(FROZEN, Refused, when=batons.ended_the_chain, then=batons.tell_chain_end),

    # Announced, then launched.
    row(REGISTERED, Stop, to=NOTIFIED, then=launching.announce, because="handoff.notify"),
    row(REGISTERED, Stop, to=NOTIFIED, then=launching.schedule),
    row(REGISTERED, SessionEnd, then=launching.leave_notice_to_tick),
    row(REGISTERED, Due, to=NOTIFIED, when=launching.session_has_ended, then=launching.announce),
    row(NOTIFIED, Due, to=FROZEN, when=launching.consent_has_lapsed, then=batons.drop_unwanted, because="handoff.consent"),
    row(NOTIFIED, Due, when=launching.is_long_overdue, then=launching.announce_again, because="handoff.delay"),
    row(NOTIFIED, Due, to=LAUNCHED, when=launching.is_due, then=(launching.claim, step(launching.add_orders, because="handoff.prompt")), because="handoff.launch"),
    row(LAUNCHED, LaunchFailed, to=NOTIFIED, when=launching.may_wait, then=launching.wait_for_reset, label="usage limit"),
    row(LAUNCHED, LaunchFailed, to=NOTIFIED, when=launching.may_retry, then=launching.retry),
    row(LAUNCHED, LaunchFailed, to=FROZEN, then=launching.give_up),
    row(LAUNCHED, Due, to=FROZEN, when=launching.is_due, then=launching.expire),

    # The successor.
    row(PASSING, BatonPrompt, to=STALE, when=arrival.finds_package_edited, then=arrival.offer_edited),
    row(ANY, BatonPrompt, when=arrival.is_news, then=arrival.offer),
    row(PASSING, UserMessage, when=arrival.asks_to_resume),  # No change of plan: boot finds the line that is meant.
    row(ANY, ResumeWanted, then=arrival.read_back),
    row(ANY, Taken, to=TAKEN, then=arrival.hand_over),
    gate("handoff.superseded", ANY, Call, denies=neighbours.is_superseded),

    # The baton is withdrawn.
    row(PASSING, UserMessage, to=FROZEN, when=batons.withdraws_consent, then=batons.drop_unwanted),
    row(PASSING, UserMessage, to=FROZEN, when=batons.may_change_the_plan, then=batons.drop_for_message, because="handoff.stale"),
    row(FROZEN, UserMessage, when=batons.gives_consent, then=batons.invite_baton),
    row(PASSING, Interrupted, to=FROZEN, then=batons.drop_for_stop),
    row(PASSING, SetAside, to=FROZEN, then=batons.drop_for_stop),
    gate("handoff.one-baton", ANY, CancelBaton, denies=batons.holds_no_line, always=True),
    row(PASSING, CancelBaton, to=FROZEN, then=batons.cancel),
    row((IDLE, CLOSING, FROZEN, TAKEN, STALE), CancelBaton, then=batons.nothing_to_cancel),
    row((*SEALED, STALE), Working, to=IDLE, then=batons.outdate),
    row((IDLE, CLOSING, TAKEN), Working, then=batons.outdate),
    row(ANY, WorkEnded, to=IDLE, then=batons.forget),

    # Lines side by side.
    gate("handoff.lock", ANY, Call, denies=neighbours.is_locked),
    row(ANY, Call, when=neighbours.writes_on_a_line, then=neighbours.take_lease),
    row(ANY, Booted, then=neighbours.start_or_report),
    row(ANY, Refused, when=neighbours.baton_was_locked_out, then=neighbours.start_or_report),
    gate("handoff.shared-log", ANY, Call, denies=neighbours.rewrites_shared),
    gate("handoff.wording", ANY, AgentMessage, warns=wording.in_message),
    gate("handoff.wording", ANY, Action, denies=wording.in_action),
    shown_as={TAKEN: LAUNCHED},
)
# fmt: on

_RANK = rulebook.HANDOFF
RULES = (
    Rule("handoff.budget", "One alert at each token level; the third means that it is time to close.", binding=True),
    Rule("handoff.close-first", "While closing, changes and stops wait for the package.", _RANK),
    Rule("handoff.package", "A package is small, and has real artifacts, a quick check and a concrete first step."),
    Rule("handoff.goal", "The goal is the user's own words."),
    Rule("handoff.freeze", "The line's entry file is written with the package, under the same time stamp."),
    Rule(
        "handoff.stale",
        "A change after the freeze withdraws the baton, and calls for a new package.",
        _RANK,
        binding=True,
    ),
    Rule("handoff.consent", "A baton needs the user's request.", rulebook.USER, binding=True),
    Rule("handoff.one-baton", "A line has at most one baton, and only its holder registers it.", _RANK),
    Rule("handoff.delay", "A baton is due a set time after its notice; a late one is announced again.", binding=True),
    Rule("handoff.prompt", "A baton's prompt gives the boot steps, the call limit and three orders."),
    Rule("handoff.notify", "The user is told of a baton before it launches."),
    Rule("handoff.launch", "A baton that is due is claimed once."),
    Rule("handoff.superseded", "Once a successor has the line, the old session may only read.", _RANK),
    Rule("handoff.chain-limit", "A chain ends after many batons, or a few without progress.", _RANK, binding=True),
    Rule("handoff.lock", "No session writes into another's domains.", rulebook.RISK, binding=True),
    Rule("handoff.shared-log", "In a shared file, a session only appends or edits its own section.", rulebook.RISK),
    Rule("handoff.wording", "The agent promises no savings, and uses no jargon before the user does."),
)


_NAME_A_LINE = (Due, BatonPrompt, ResumeWanted, RegisterBaton, CancelBaton)


def _key(turn: Turn, event: object) -> str | None:
    about = event.event if isinstance(event, Refused) else event
    if isinstance(about, LaunchFailed):
        line = arrival.line_of_baton(about.baton, turn)
        return key("handoff", line) if line else None
    if isinstance(about, _NAME_A_LINE):
        return key("handoff", about.line)
    return turn.line_record("handoff", event)


def _status(turn: Turn, report: dict[str, Any]) -> None:
    for line in report["lines"]:
        handoff = turn.records.get(key("handoff", line["line"]), Handoff) or Handoff()
        line["states"]["handoff"] = CHART.shown(handoff.state)
        if handoff.package and not handoff.outdated:
            line |= {"package": handoff.path, "md5": handoff.md5, "next": "".join(handoff.package.next[:1])}
        if handoff.baton:
            line["baton"] = handoff.baton.id
        if handoff.baton and handoff.state is NOTIFIED:
            line["baton_due"] = moment(turn, handoff.baton.due)


HANDOFF = Protocol(
    "handoff",
    (Machine("handoff", CHART, Handoff(), _key),),
    RULES,
    (WritePackage, AmendPackage, RegisterBaton, CancelBaton),
    messages.TEACHING,
    settings=HandoffSettings,
    profiles=HANDOFF_PROFILES,
    records=tuple(RecordKind(name, Lifetime.WORKSPACE) for name in ("handoff", "baton", "entry", "slow")),
    needs=("boot", "supervision"),
    status=_status,
)
