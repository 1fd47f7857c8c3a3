"""A fork goes on under its parent's gates. The two share a task, but only one of them can hold the line.

The line goes to whichever starts while the other has ended. The one without it changes nothing that the line covers.
If the line has a marathon, that session changes nothing at all until it has a confirmed card of its own.
"""

from typing import Any

from batonpass.engine.text import Text
from batonpass.engine.values import evolve
from batonpass.machines import leases, lines
from batonpass.machines.state import Heard, Session, own_key, session_key
from batonpass.machines.turn import Turn

STAYS_THERE = Text(
    "The work in hand stays with session {holder}, so this session may only read. Next: show a card of your own, on "
    "another line. The user can also say “set it aside” to work without one.",
    "手头的工作仍归会话 {holder}，本会话只能读取。下一步：换一条工作线，提交自己的计划卡；"
    "用户也可以说“先放一放”，不用计划卡直接工作。",
)
TAKE_IT = Text("To take the work over here, say “{phrase}”.", "要在这里接手这项工作，请说“{phrase}”。")


def begin(turn: Turn, parent_id: str) -> None:
    if turn.session.line or turn.in_marathon:
        return  # It has work of its own.
    parent = turn.rows.get(session_key(parent_id), Session)
    if parent is None:  # Its work is in another workspace.
        _back_before_the_card(turn, None)
        turn.tell_both(STAYS_THERE.of(holder=parent_id))
        return
    fork = evolve(parent, id=turn.session.id, task=parent.task or parent.id, ended=False, last_at=turn.now, approved=())
    _copy_what_was_heard(turn, parent.id, fork.id)
    _copy_machines(turn, parent, fork)
    if not fork.line:
        return
    if parent.ended:
        _take_line_from(turn, parent)
    else:
        _do_without_line(turn)
        _explain(turn, parent.id)


def come_back(turn: Turn) -> None:
    """A session is resumed, whose line may have gone to its fork or its parent."""
    session = turn.session
    line = turn.line_named(session.lost) if session.lost else None
    if line is None or line.task != turn.task or line.baton_waits:
        return
    holder = turn.session_named(line.holder)
    if line.holder and not (holder.ended or line.finished):
        _explain(turn, holder.id)
        return
    turn.rows.clear(own_key(session.id, "lineless", ""))
    # The marathon's marks are in the steps and calls of its last holder.
    turn.amend(line=line.name, lost="", step=max(session.step, holder.step))
    turn.amend_context(calls=max(session.context.calls, holder.context.calls))
    # A reply here can only be to the question that was shown here.
    still_open = bool(session.question and holder.question and session.question.text == holder.question.text)
    turn.amend(question=session.question if still_open else None, may_stop=still_open)
    _take_line_from(turn, holder)


def _copy_what_was_heard(turn: Turn, parent: str, fork: str) -> None:
    if heard := turn.rows.get(own_key(parent, "heard"), Heard):
        turn.rows.put(own_key(fork, "heard"), heard)
    for row, text in turn.rows.scan(own_key(parent, "said", ""), str):
        turn.rows.put(own_key(fork, "said", row.rpartition("/")[2]), text)


def _copy_machines(turn: Turn, parent: Session, fork: Session) -> None:
    """Those that are kept for each session. The turn is then the fork's."""
    turn.session = parent
    values = [(machine, machine.key(turn, None), turn.value_of(machine)) for machine in turn.book.machines.values()]
    turn.session = fork
    for machine, theirs, value in values:
        if (ours := machine.key(turn, None)) and ours != theirs and value != machine.blank:
            turn.rows.put(ours, value)
    if waiting := _lineless_marathon(turn, parent.id):  # That of a session that has lost its line is not shown.
        turn.rows.put(own_key(fork.id, "lineless", "marathon"), waiting)


def _lineless_marathon(turn: Turn, session: str) -> Any:
    machine = turn.book.machines.get("marathon")
    return machine and turn.rows.get(own_key(session, "lineless", "marathon"), type(machine.blank))


def _take_line_from(turn: Turn, holder: Session) -> None:
    ours = turn.session
    if holder.id and holder.line == ours.line:
        turn.session = evolve(holder, task=turn.task)
        _do_without_line(turn)
        turn.rows.put(session_key(holder.id), turn.session)
        turn.session = ours
    turn.amend_line(holder=ours.id)
    leases.release(turn, ours.line)


def _do_without_line(turn: Turn) -> None:
    line, machine = turn.line, turn.book.machines.get("marathon")
    marathon = turn.value_of(machine) if machine and turn.in_marathon else None
    turn.amend(line="", lost=line.name if line and not line.finished else "", approved=())
    if marathon:
        _back_before_the_card(turn, marathon)


def _back_before_the_card(turn: Turn, earlier: Any) -> None:
    """What the user laid down for the `earlier` marathon binds the next card too."""
    if machine := turn.book.machines.get("marathon"):
        blank = machine.blank
        state, terms = type(blank.state)("exploring"), (earlier or blank).terms
        exploring = evolve(blank, state=state, terms=terms, calls_before=turn.session.context.calls)
        turn.rows.put(own_key(turn.session.id, "lineless", "marathon"), exploring)


def _explain(turn: Turn, holder: str) -> None:
    turn.amend(question=None)  # It was the line's.
    if turn.in_marathon:
        turn.tell_both(STAYS_THERE.of(holder=holder))
    if (line := turn.line_named(turn.session.lost)) and line.domains:
        turn.tell_user(TAKE_IT.of(phrase=lines.resume_phrase(line.name)))
