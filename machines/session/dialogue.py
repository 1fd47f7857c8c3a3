"""What a human's message does to the session, before and after the machines hear it."""

from batonpass.engine.text import joined
from batonpass.engine.values import evolve
from batonpass.machines import lines
from batonpass.machines.events import UserMessage
from batonpass.machines.session import messages
from batonpass.machines.session.weighing import rule_on
from batonpass.machines.signals import Approved, Interrupted, Remind, SetAside
from batonpass.machines.stakes import agrees_to
from batonpass.machines.state import About, Notice, Question, own_key
from batonpass.machines.turn import Turn
from batonpass.machines.words import Control, Intent, Reply, fold, mask_secrets, read_echo

MESSAGES_KEPT = 50
APPROVALS_KEPT = 8
NOTICES_SHOWN = 10
_CHOICES = {About.WHICH_MARATHON: Control.RESUME_MARATHON, About.WHICH_LINE: Control.RESUME_LINE}


def on_message(turn: Turn, message: UserMessage) -> None:
    question = turn.session.question
    if question:
        message = _as_approval(_as_choice(message, question), question)
        _answer(turn, question, message.intent)
    _remember(turn, message)
    if turn.session.messages == 1:
        _show_inbox(turn, answered=question.text if question and not turn.session.question else "")
    if message.intent.control is Control.SET_ASIDE:
        _set_aside(turn)
        return
    if turn.session.told_to_stop:
        turn.signal(Interrupted())
    rule_on(turn, message)
    if turn.session.question is None:
        turn.book.dispatcher.move(turn, Remind())


def _set_aside(turn: Turn) -> None:
    name = turn.session.line
    was_held = turn.in_marathon or bool(turn.session.lost) or turn.state_of("boot") not in ("", "none")
    was_held = was_held or turn.state_of("reset") not in ("", "working")
    turn.book.dispatcher.move(turn, SetAside())
    if name and turn.line_named(name):
        turn.tell_both(messages.SET_ASIDE.of(phrase=lines.resume_phrase(name)))
    elif was_held:
        turn.tell_both(messages.FREED)


def _as_choice(message: UserMessage, question: Question) -> UserMessage:
    """A number or a name from the list just shown is the resume phrase for it."""
    for number, option in enumerate(question.options, 1):
        if message.intent.choice == number or fold(message.text) == fold(option):
            return evolve(message, intent=Intent(control=_CHOICES[question.about], target=option, bare=True))
    return message


def _as_approval(message: UserMessage, question: Question) -> UserMessage:
    """A reply such as "yes, delete it" is a yes only if deleting is all that the waiting call risks."""
    if question.call and (echo := read_echo(message.text)) and agrees_to(echo, question.call.command):
        return evolve(message, intent=Intent(Reply.CONFIRM, bare=True, language=message.intent.language))
    return message


def _answer(turn: Turn, question: Question, intent: Intent) -> None:
    turn.answering = question.about
    needs_yes_or_no = question.about in (About.CARD, About.HALT, About.APPROVAL)
    if needs_yes_or_no and intent.reply is Reply.UNCLEAR and intent.control is None:
        turn.amend(question=evolve(question, passed_over=True))
        return
    turn.amend(question=None)
    if question.about is About.APPROVAL and intent.reply is Reply.CONFIRM:
        turn.amend(approved=(*turn.session.approved, question.key)[-APPROVALS_KEPT:])
        turn.tell_agent(messages.APPROVED)
        if question.call:
            turn.signal(Approved(question.call))
    elif question.about is About.APPROVAL and intent.control is not Control.APPROVE_RISKY:
        turn.tell_agent(messages.DECLINED)


def _remember(turn: Turn, message: UserMessage) -> None:
    intent, session, heard = message.intent, turn.session, turn.heard
    turn.amend(
        messages=session.messages + 1,
        language=intent.language or session.language,
        consent=session.consent if intent.consent is None else intent.consent,
        told_to_stop=intent.stop_word or intent.control in (Control.PAUSE, Control.TERMINATE),
        may_stop=session.question is not None,
        refused_stops=0,
        unattended=False,
        undecided=(),
    )
    if session.line:
        turn.amend_line(language=turn.session.language, consent=turn.session.consent)
    if not intent.bare:
        turn.rows.put(own_key(session.id, "said", str(session.messages % MESSAGES_KEPT)), message.text)
        turn.amend_heard(request=heard.request or message.text, latest=message.text)
    if message.jargon:
        turn.amend_heard(jargon=tuple(sorted({*heard.jargon, *message.jargon})))


def _show_inbox(turn: Turn, answered: str) -> None:
    unread = turn.desk.notices - turn.desk.notices_shown
    if unread:
        notices = turn.rows.scan("inbox/", Notice)[-min(unread, NOTICES_SHOWN) :]
        if news := dict.fromkeys(notice.text for _, notice in notices if notice.text != mask_secrets(answered)):
            turn.tell_user(joined([messages.INBOX, *news]))
        turn.amend_desk(notices_shown=turn.desk.notices)
