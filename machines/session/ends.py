"""No work ends in silence: the agent's last words, and what the user is told when a turn ends with nobody there."""

from batonpass.analysis.intent.check_ins import is_stuck
from batonpass.engine.text import Text
from batonpass.engine.values import evolve
from batonpass.machines import coupling
from batonpass.machines.coupling import WorkEnded
from batonpass.machines.events import AgentMessage, Stop
from batonpass.machines.records import PROGRESS, Ending, StoppingState, own_key
from batonpass.machines.session import lines
from batonpass.machines.turn import Turn

CHAIN_IS_OVER = Text(
    "The agent has ended its work on “{line}”, and no new session follows. No check confirms that it is complete.",
    "AI 已结束“{line}”上的工作，不会再开新会话。是否全部完成没有经过校验。",
)
TO_GO_ON = Text("To go on, say “{phrase}”.", "想继续，请说“{phrase}”。")
STOPPED_SHORT = Text(
    "The work on “{line}” has stopped before its end, and no new session follows. To go on, say “{phrase}”.",
    "“{line}”上的工作还没做完就停下了，不会再开新会话。想继续，请说“{phrase}”。",
)


def how_to_go_on(turn: Turn) -> Text | str:
    """A marathon's pause says that too, but only in its own session."""
    line = turn.session.line
    return TO_GO_ON.of(phrase=lines.resume_phrase(line)) if line and turn.session.unattended else ""


def is_on_a_line(_: object, __: AgentMessage, turn: Turn) -> bool:
    return bool(turn.session.line) and not turn.subagent


def keep_words(_: object, message: AgentMessage, turn: Turn) -> None:
    if message.text.strip():
        turn.records.put(_words_key(turn), message.text.strip())


def user_has_seen(turn: Turn) -> None:
    """A human speaks in the session, so what it told of its work is no longer news."""
    if turn.session.line:
        turn.records.delete(_words_key(turn))
        turn.drop_notices(turn.session.line, PROGRESS)
        note_activity(turn)


def note_activity(turn: Turn) -> None:
    """A marathon that is paused stands still, whatever happens in its session."""
    line = turn.line
    if (
        line
        and line.ending
        and not line.finished
        and (coupling.marathon_at_work(turn) or not coupling.in_marathon(turn))
    ):
        turn.work_goes_on()


def after_stop(turn: Turn, stop: Stop) -> None:
    """The stop was allowed."""
    line, session = turn.line, turn.session
    if line is None or stop.background or stop.interrupted or line.baton_waits:
        return
    if session.dialogue.unanswered and not line.finished and (line.batch_calls or session.unattended):
        turn.update_line(lambda old: evolve(old, ending=old.ending or Ending.WAITING))  # The question was its notice.
    elif not (line.ending or line.finished) and session.unattended:
        _tell_the_end(turn, line.name)
    elif not line.ending and coupling.marathon_handed_off(turn):
        # The session has shown its own notice, to a user who may have left.
        turn.update_line(lambda old: evolve(old, ending=Ending.WAITING))
        turn.post(_stopped_short(line.name), topic=PROGRESS, with_last_words=True)
    if (line := turn.line) and line.ending:
        # An end is often told a moment before the agent has had its say.
        for record_key, notice in turn.notices_of(line.name)[-1:]:
            turn.records.put(record_key, evolve(notice, last_words=turn.last_words(line.name)))


def _tell_the_end(turn: Turn, line: str) -> None:
    held_back = turn.session.stopping.state is not StoppingState.WORKING or coupling.arrival_unsettled(turn)
    stuck = is_stuck(turn.records.get(_words_key(turn), str) or "")
    if held_back or stuck or coupling.in_marathon(turn) or coupling.awaits_successor(turn):
        turn.tell_end(Ending.STALLED, _stopped_short(line))
        return
    # Its package describes work that is now done, so nothing may start from it again.
    turn.tell_end(Ending.DONE, CHAIN_IS_OVER.of(line=line))
    lines.finish(turn)
    turn.book.dispatcher.move(turn, WorkEnded())


def _stopped_short(line: str) -> Text:
    return STOPPED_SHORT.of(line=line, phrase=lines.resume_phrase(line))


def _words_key(turn: Turn) -> str:
    return own_key(turn.session.id, "last-words")
