"""The dialogue with the user: the one question that is open, what a reply does to it, and the approvals it leaves."""

from attrs import evolve

from batonpass.analysis.commands import agrees_to
from batonpass.analysis.intent import Control, Intent, Reply, allows_once, fold, read_echo
from batonpass.analysis.secrets import mask_secrets
from batonpass.engine.chart import Chart, choice, row
from batonpass.engine.text import joined
from batonpass.machines import coupling
from batonpass.machines.coupling import Approved, Remind, SetAside
from batonpass.machines.events import Call, UserMessage
from batonpass.machines.records import (
    YES_OR_NO,
    About,
    ApprovalUsed,
    Ask,
    Dialogue,
    DialogueState,
    Notice,
    Question,
    QuestionWithdrawn,
    Replied,
    own_key,
)
from batonpass.machines.session import lines, messages
from batonpass.machines.session.verdicts import judge_and_move
from batonpass.machines.turn import Turn

MESSAGES_KEPT = 50
APPROVALS_KEPT = 8
NOTICES_SHOWN = 10
_CHOICES = {About.WHICH_MARATHON: Control.RESUME_MARATHON, About.WHICH_LINE: Control.RESUME_LINE}


QUIET, AWAITING_YES, PASSED_OVER, AWAITING_ANSWER = ANY = tuple(DialogueState)
UNSETTLED = (AWAITING_YES, PASSED_OVER)
ASKING = (*UNSETTLED, AWAITING_ANSWER)


def needs_yes_or_no(_: Dialogue, ask: Ask, __: Turn) -> bool:
    return ask.question.about in YES_OR_NO


def keep_question(dialogue: Dialogue, ask: Ask, _: Turn) -> Dialogue:
    return evolve(dialogue, question=ask.question)


def drop_question(dialogue: Dialogue, _: object, __: Turn) -> Dialogue:
    return evolve(dialogue, question=None)


def settles_nothing(_: Dialogue, replied: Replied, __: Turn) -> bool:
    return replied.message.intent.reply is Reply.UNCLEAR and replied.message.intent.control is None


def approves(_: Dialogue, replied: Replied, turn: Turn) -> bool:
    return turn.answering is About.APPROVAL and replied.message.intent.reply is Reply.CONFIRM


def declines(_: Dialogue, replied: Replied, turn: Turn) -> bool:
    return turn.answering is About.APPROVAL and replied.message.intent.control is not Control.APPROVE_RISKY


def grant(dialogue: Dialogue, replied: Replied, turn: Turn) -> Dialogue:
    assert dialogue.question is not None, "these states have a question"
    call = dialogue.question.call
    turn.tell_agent(messages.APPROVED.of(what=f" ({call.label})" if call else ""))
    if call and not allows_once(replied.message.text):
        turn.signal(Approved(call))
    return evolve(dialogue, approved=(*dialogue.approved, dialogue.question.key)[-APPROVALS_KEPT:])


def pass_on_the_no(_: Dialogue, __: Replied, turn: Turn) -> None:
    turn.tell_agent(messages.DECLINED)


def use_approval(dialogue: Dialogue, used: ApprovalUsed, _: Turn) -> Dialogue:
    return evolve(dialogue, approved=tuple(key for key in dialogue.approved if key != used.key))


def agent_moves_on(dialogue: Dialogue, call: Call, turn: Turn) -> bool:
    """Both have then moved on, so a later "ok" is about something else."""
    about_a_call = dialogue.question is not None and dialogue.question.about is About.APPROVAL
    return about_a_call and not (call.reads_only or turn.subagent or coupling.booting(turn))


def host_approved_it(dialogue: Dialogue, call: Call, turn: Turn) -> bool:
    """The client asked in a dialog of its own, so all that arrives here is the call's result."""
    return dialogue.question is not None and dialogue.question.key == call.key and turn.envelope.event is not call


def go_on(_: Dialogue, __: Call, turn: Turn) -> None:
    turn.back_to_work()
    turn.signal(Remind())


def forget(_: Dialogue, __: SetAside, ___: Turn) -> Dialogue:
    return Dialogue()


CHART: Chart[Dialogue] = Chart(
    DialogueState,
    row(ANY, Ask, then=keep_question, to=choice((needs_yes_or_no, AWAITING_YES), otherwise=AWAITING_ANSWER)),
    row(UNSETTLED, Replied, when=settles_nothing, to=PASSED_OVER),
    row(UNSETTLED, Replied, when=approves, to=QUIET, then=(grant, drop_question)),
    row(UNSETTLED, Replied, when=declines, to=QUIET, then=(pass_on_the_no, drop_question)),
    row(ASKING, Replied, to=QUIET, then=drop_question),
    row(ANY, ApprovalUsed, then=use_approval),
    row(PASSED_OVER, Call, when=agent_moves_on, to=QUIET, then=drop_question),
    row(UNSETTLED, Call, when=host_approved_it, to=QUIET, then=(drop_question, go_on)),
    row(ASKING, QuestionWithdrawn, to=QUIET, then=drop_question),
    row(ANY, SetAside, to=QUIET, then=forget),
)


def on_message(turn: Turn, message: UserMessage) -> None:
    """The session hears a human's message first, and then the protocols do."""
    question = turn.session.question
    if question:
        message = _as_approval(_as_choice(message, question), question)
        turn.answering = question.about
    turn.inform(Replied(message))
    _remember(turn, message)
    if turn.session.messages == 1:
        _show_inbox(turn, answered=question.text if question and not turn.session.question else "")
    if message.intent.control is Control.SET_ASIDE:
        _set_aside(turn)
        return
    judge_and_move(turn, message)
    if turn.session.question is None:
        turn.book.dispatcher.move(turn, Remind())


def _set_aside(turn: Turn) -> None:
    name, was_held = turn.session.line, bool(turn.session.lost) or coupling.holds_session(turn)
    lines.leave(turn)
    turn.book.dispatcher.settle(turn)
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
    echoes = question.call and (echo := read_echo(message.text)) and agrees_to(echo, question.call.command)
    if echoes or (question.about is About.APPROVAL and allows_once(message.text)):
        return evolve(message, intent=Intent(Reply.CONFIRM, bare=True, language=message.intent.language))
    return message


def _remember(turn: Turn, message: UserMessage) -> None:
    intent, session, heard = message.intent, turn.session, turn.heard
    turn.session = evolve(
        turn.session,
        messages=session.messages + 1,
        language=intent.language or session.language,
        consent=session.consent if intent.consent is None else intent.consent,
        unattended=False,
        undecided=(),
    )
    if session.line:
        turn.update_line(lambda old: evolve(old, language=turn.session.language, consent=turn.session.consent))
    if not intent.bare:
        turn.records.put(own_key(session.id, "said", str(session.messages % MESSAGES_KEPT)), message.text)
        turn.heard = evolve(turn.heard, request=heard.request or message.text, latest=message.text)
    if message.jargon:
        turn.heard = evolve(turn.heard, jargon=tuple(sorted({*heard.jargon, *message.jargon})))


def _show_inbox(turn: Turn, answered: str) -> None:
    unread = turn.workspace_state.notices - turn.workspace_state.notices_shown
    if unread:
        notices = turn.records.scan("inbox/", Notice)[-min(unread, NOTICES_SHOWN) :]
        if news := dict.fromkeys(notice.text for _, notice in notices if notice.text != mask_secrets(answered)):
            turn.tell_user(joined([messages.INBOX, *news]))
        turn.workspace_state = evolve(turn.workspace_state, notices_shown=turn.workspace_state.notices)
