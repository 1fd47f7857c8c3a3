"""A fork goes on under its parent's gates. The two share a task, but only one of them can hold the line.

The line goes to whichever starts while the other has ended. The one without it changes nothing that the line covers.
If the line has a marathon, that session changes nothing at all until it has a confirmed card of its own.
"""

from batonpass.engine.text import Text
from batonpass.engine.values import evolve
from batonpass.machines import coupling
from batonpass.machines.coupling import LeftOut
from batonpass.machines.records import Heard, Session, own_key, session_key
from batonpass.machines.session import leases, lines
from batonpass.machines.turn import OWN, Turn

STAYS_THERE = Text(
    "The work in hand stays with session {holder}, so this session may only read until it has a confirmed plan "
    "of its own. To work here without one, say “set it aside”.",
    "手头的工作仍归会话 {holder}，本会话在自己的方案得到确认之前只能读取。想不用方案直接工作，就说“先放一放”。",
)
OWN_CARD = Text(
    "Next: call marathon_plan with another line. Only the user can set the work aside.",
    "下一步：换一条工作线，调用 marathon_plan。只有用户能搁置这项工作。",
)
TAKE_IT = Text("To take the work over here, say “{phrase}”.", "要在这里接手这项工作，请说“{phrase}”。")


def begin(turn: Turn, parent_id: str) -> None:
    if turn.session.line or coupling.in_marathon(turn):
        return  # It has work of its own.
    parent = turn.records.get(session_key(parent_id), Session)
    if parent is None:  # Its work is in another workspace.
        turn.inform(LeftOut(""))
        turn.tell_both(STAYS_THERE.of(holder=parent_id))
        turn.tell_agent(OWN_CARD)
        return
    fork = evolve(
        parent, id=turn.session.id, task=parent.task or parent.id, ended=False, last_at=turn.now
    ).without_approvals()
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
    turn.records.clear(own_key(session.id, "lineless", ""))
    # The marathon's marks are in the steps and calls of its last holder.
    turn.session = evolve(turn.session, line=line.name, lost="", step=max(session.step, holder.step))
    turn.context = evolve(turn.context, calls=max(session.context.calls, holder.context.calls))
    # A reply here can only be to the question that was shown here.
    still_open = bool(session.question and holder.question and session.question.text == holder.question.text)
    if still_open:
        turn.let_stop()
    else:
        turn.withdraw_question()
        turn.back_to_work()
    _take_line_from(turn, holder)


def _copy_what_was_heard(turn: Turn, parent: str, fork: str) -> None:
    if heard := turn.records.get(own_key(parent, "heard"), Heard):
        turn.records.put(own_key(fork, "heard"), heard)
    for record_key, text in turn.records.scan(own_key(parent, "said", ""), str):
        turn.records.put(own_key(fork, "said", record_key.rpartition("/")[2]), text)


def _copy_machines(turn: Turn, parent: Session, fork: Session) -> None:
    """Those that are kept for each session. The turn is then the fork's."""
    turn.session = parent
    values = [(machine, machine.key(turn, OWN), turn.value_of(machine, OWN)) for machine in turn.book.shown]
    turn.session = fork
    for machine, theirs, value in values:
        if (ours := machine.key(turn, OWN)) and ours != theirs and value != machine.blank:
            turn.records.put(ours, value)


def _take_line_from(turn: Turn, holder: Session) -> None:
    ours = turn.session
    if holder.id and holder.line == ours.line:
        turn.session = evolve(holder, task=turn.task)
        _do_without_line(turn)
        turn.records.put(session_key(holder.id), turn.session)
        turn.session = ours
    turn.update_line(lambda old: evolve(old, holder=ours.id))
    leases.release(turn, ours.line)


def _do_without_line(turn: Turn) -> None:
    line, had_marathon = turn.line, coupling.in_marathon(turn)
    lost = line.name if line and not line.finished else ""
    turn.session = evolve(turn.session, line="", lost=lost).without_approvals()
    if had_marathon:
        turn.inform(LeftOut(line.name if line else ""))


def _explain(turn: Turn, holder: str) -> None:
    turn.withdraw_question()  # It was the line's.
    if coupling.in_marathon(turn):
        turn.tell_both(STAYS_THERE.of(holder=holder))
        turn.tell_agent(OWN_CARD)
    if (line := turn.line_named(turn.session.lost)) and line.domains:
        turn.tell_user(TAKE_IT.of(phrase=lines.resume_phrase(line.name)))
