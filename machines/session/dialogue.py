"""The dialogue with the user: the questions that wait, what a reply does to them, and the approvals it leaves."""

from batonpass.analysis.commands import agrees_to
from batonpass.analysis.intent import Control, Intent, Reply, allows_once, fold, grants, read_echo, restates
from batonpass.analysis.intent.check_ins import asks_leave_for
from batonpass.analysis.secrets import mask_secrets
from batonpass.engine.chart import Chart, Choice, choice, row
from batonpass.engine.text import Text, clip, joined, listed
from batonpass.engine.values import evolve
from batonpass.formats.quoting import printable
from batonpass.machines import coupling
from batonpass.machines.coupling import Answered, Approved, Confirmed, Remind, SetAside
from batonpass.machines.events import Answer, Call, UserMessage
from batonpass.machines.records import (
    About,
    ApprovalUsed,
    Ask,
    Dialogue,
    DialogueState,
    Notice,
    Park,
    Question,
    QuestionWithdrawn,
    Replied,
    RuleMovedOn,
    UserIsBack,
    own_key,
)
from batonpass.machines.session import ends, lines, messages, remarks
from batonpass.machines.session.verdicts import judge_and_move
from batonpass.machines.turn import Turn

MESSAGES_KEPT = 50
APPROVALS_KEPT = 30
QUESTIONS_KEPT = 8
PARKED_KEPT = 20  # Older ones stay in the inbox and the ledger.
NOTICES_SHOWN = 10
_CHOICES = {About.WHICH_MARATHON: Control.RESUME_MARATHON, About.WHICH_LINE: Control.RESUME_LINE}


QUIET, AWAITING_YES, PASSED_OVER, AWAITING_ANSWER = ANY = tuple(DialogueState)
UNSETTLED = (AWAITING_YES, PASSED_OVER)
ASKING = (*UNSETTLED, AWAITING_ANSWER)


def nothing_waits(dialogue: Dialogue, _: object, __: Turn) -> bool:
    return dialogue.question is None


def needs_yes_or_no(dialogue: Dialogue, _: object, __: Turn) -> bool:
    return dialogue.question is not None and dialogue.question.about is not About.AGENT


def keep_question(dialogue: Dialogue, ask: Ask, turn: Turn) -> Dialogue:
    """Approvals wait side by side. Any other question replaces the last one that was no approval."""
    new = ask.question
    new = evolve(new, was_parked=any(old.was_parked and old.topic == new.topic for old in dialogue.unanswered))
    others = [old for old in dialogue.waiting if old.key != new.key][1 - QUESTIONS_KEPT :]
    parked = tuple(old for old in dialogue.parked if old.topic != new.topic)
    dialogue = evolve(dialogue, parked=parked).with_waiting([*others, new])
    _name_the_others(dialogue, turn)
    return dialogue


def park(dialogue: Dialogue, parked: Park, _: Turn) -> Dialogue:
    """Approvals from before the user left are parked with it, so that a yes is to the one that was shown last."""
    new = parked.question
    earlier = (evolve(old, was_parked=True) for old in dialogue.waiting if old.about is About.APPROVAL)
    others = [old for old in (*dialogue.parked, *earlier) if old.topic != new.topic][1 - PARKED_KEPT :]
    return evolve(dialogue, parked=(*others, new)).with_waiting(
        old for old in dialogue.waiting if old.topic != new.topic and old.about is not About.APPROVAL
    )


def unpark(dialogue: Dialogue, _: UserIsBack, __: Turn) -> Dialogue:
    return evolve(dialogue, parked=()).with_waiting(dialogue.unanswered)


def is_for_none(_: Dialogue, replied: Replied, __: Turn) -> bool:
    return not replied.to


def drop_questions(dialogue: Dialogue, _: object, __: Turn) -> Dialogue:
    return evolve(dialogue, parked=tuple(each for each in dialogue.unanswered if each.was_parked)).with_waiting(())


def drop_question(dialogue: Dialogue, moved: RuleMovedOn, turn: Turn) -> Dialogue:
    turn.drop_notices(turn.session.line, f"question {moved.key}")
    parked = tuple(each for each in dialogue.parked if each.key != moved.key)
    return evolve(dialogue, parked=parked).with_waiting(each for each in dialogue.waiting if each.key != moved.key)


def settles_nothing(_: Dialogue, replied: Replied, __: Turn) -> bool:
    intent, about = replied.message.intent, replied.to[-1].about
    if about in _CHOICES:
        return intent.control is None and intent.reply is not Reply.STOP
    return intent.reply is Reply.UNCLEAR and intent.control in (None, Control.CONTINUE)


def settle(dialogue: Dialogue, replied: Replied, turn: Turn) -> Dialogue:
    message, intent = replied.message, replied.message.intent
    settled = dialogue.waiting if _halts(intent) else replied.to
    approvals = [question for question in settled if question.about is About.APPROVAL]
    if intent.reply is Reply.CONFIRM:
        if len(dialogue.waiting) > 1 or any(question.was_parked for question in approvals):
            turn.tell_user(messages.YES_WAS_FOR.of(what=listed(map(_named, settled))))
        for question in approvals:
            turn.tell_agent(messages.APPROVED.of(what=f" ({question.call.label})" if question.call else ""))
            if question.call and not allows_once(message.text):
                turn.signal(Approved(question.call))
        dialogue = evolve(dialogue, approved=(*dialogue.approved, *(each.key for each in approvals))[-APPROVALS_KEPT:])
    if any(question.was_parked and question.about is About.AGENT for question in settled):
        turn.tell_agent(messages.USER_IS_BACK)
    if intent.reply is not Reply.CONFIRM and approvals and intent.control is not Control.APPROVE_RISKY:
        what = listed(map(_named, approvals))
        turn.tell_user(messages.NOT_APPROVED.of(what=what))
        turn.tell_agent(messages.DECLINED.of(what=what))
    for question in () if _halts(intent) else settled:
        if question.about is About.RULE:
            turn.signal(Confirmed(question.key, intent.reply is Reply.CONFIRM))
    for question in approvals if _halts(intent) else settled:
        turn.signal(Answered(question.call.label if question.call else question.subject or question.text))
    return dialogue.with_waiting(question for question in dialogue.waiting if question not in settled)


def _halts(intent: Intent) -> bool:
    return intent.stop_word or intent.control in (Control.PAUSE, Control.TERMINATE, Control.SET_ASIDE)


def take_back_approvals(dialogue: Dialogue, replied: Replied, _: Turn) -> Dialogue:
    """After a halt or an objection, a yes that has not been used no longer holds."""
    intent = replied.message.intent
    objects = intent.reply in (Reply.STOP, Reply.ADJUST) and not replied.to
    return evolve(dialogue, approved=()) if objects or _halts(intent) else dialogue


def use_approval(dialogue: Dialogue, used: ApprovalUsed, _: Turn) -> Dialogue:
    return evolve(dialogue, approved=tuple(key for key in dialogue.approved if key != used.key))


def agent_moves_on(dialogue: Dialogue, call: Call, turn: Turn) -> bool:
    """Both have then moved on, so a later "ok" is about something else."""
    lapses = dialogue.question is not None and _lapses(dialogue.question)
    return lapses and not (call.reads_only or turn.subagent or coupling.booting(turn))


def _lapses(question: Question) -> bool:
    return question.about in (About.APPROVAL, *_CHOICES) and not question.was_parked


def drop_lapsed(dialogue: Dialogue, _: Call, __: Turn) -> Dialogue:
    return dialogue.with_waiting(question for question in dialogue.waiting if not _lapses(question))


def host_approved_it(dialogue: Dialogue, call: Call, turn: Turn) -> bool:
    """The client asked in a dialog of its own, so all that arrives here is the call's result."""
    return turn.envelope.event is not call and any(question.key == call.key for question in dialogue.waiting)


def go_on(dialogue: Dialogue, call: Call, turn: Turn) -> Dialogue:
    dialogue = dialogue.with_waiting(question for question in dialogue.waiting if question.key != call.key)
    turn.session = evolve(turn.session, spoke_at=turn.now)
    turn.signal(Answered(call.label))
    # Other calls may have been declined in that dialog, of which nothing is heard. They excuse no stop.
    if all(question.about is About.APPROVAL for question in dialogue.waiting):
        turn.back_to_work()
        turn.signal(Remind())
    else:
        _show_again(dialogue, turn)
    return dialogue


def forget(_: Dialogue, __: SetAside, ___: Turn) -> Dialogue:
    return Dialogue()


LATEST: Choice[Dialogue] = choice((nothing_waits, QUIET), (needs_yes_or_no, AWAITING_YES), otherwise=AWAITING_ANSWER)

CHART: Chart[Dialogue] = Chart(
    DialogueState,
    row(ANY, Ask, then=keep_question, to=choice((needs_yes_or_no, AWAITING_YES), otherwise=AWAITING_ANSWER)),
    row(ANY, Park, then=park, to=LATEST),
    row(ANY, UserIsBack, then=unpark, to=LATEST),
    row(ANY, Replied, when=is_for_none, then=take_back_approvals),
    row(UNSETTLED, Replied, when=settles_nothing, to=PASSED_OVER),
    row(ASKING, Replied, then=(take_back_approvals, settle), to=LATEST),
    row(ANY, ApprovalUsed, then=use_approval),
    row(ASKING, Call, when=host_approved_it, then=go_on, to=LATEST),
    row(PASSED_OVER, Call, when=agent_moves_on, then=drop_lapsed, to=LATEST),
    row(ASKING, QuestionWithdrawn, to=QUIET, then=drop_questions),
    row(ANY, RuleMovedOn, then=drop_question, to=LATEST, minor=True),
    row(ANY, SetAside, to=QUIET, then=forget),
)


def on_message(turn: Turn, message: UserMessage) -> None:
    waiting = unparked(turn)
    hear(turn, _as_reply(message, waiting) if waiting else Replied(message))


def waits_already(turn: Turn, question: str) -> bool:
    """The agent asks in its own words for a yes that the user has been asked for. They would have to give it twice."""
    subjects: list[str] = []
    for each in turn.session.dialogue.unanswered:
        if each.about is About.CARD:
            subjects += ("plan", "card", "方案", "计划")
        for part in each.call.command.parts if each.call else ():
            subjects += (word for word in part.words[:2] if word != "git" and word[:1] != "-")
        subjects += (path.rpartition("/")[2] for path in (each.call.writes if each.call else ()))
    return asks_leave_for(question, filter(None, subjects))


def unparked(turn: Turn) -> tuple[Question, ...]:
    if turn.session.dialogue.parked:
        turn.inform(UserIsBack())
    return turn.session.dialogue.waiting


def on_answer(turn: Turn, answer: Answer) -> None:
    waiting = unparked(turn)
    question = next((question for question in waiting if question.id == answer.question), None)
    if question is None:
        turn.tell_user(messages.NO_LONGER_WAITS)
        _show_again(turn.session.dialogue, turn)
        return
    if question.about is About.AGENT:
        turn.tell_agent(messages.ANSWERED[answer.approve])
    intent = Intent(Reply.CONFIRM if answer.approve else Reply.STOP, bare=True)
    hear(turn, Replied(UserMessage("", intent), (question,)))


def hear(turn: Turn, replied: Replied) -> None:
    """The session hears a human first, and then the protocols do."""
    message, before = replied.message, turn.session.dialogue.waiting
    if replied.to:
        # To the other protocols, a rule's question is one more approval: the reply is none of their business.
        theirs = (each.about for each in replied.to if each.about not in (About.APPROVAL, About.RULE))
        turn.answering = next(theirs, About.APPROVAL)
    turn.inform(replied)
    _remember(turn, message)
    remarks.keep(turn, replied)
    if turn.session.messages == 1:
        _show_inbox(turn, answered=[question.text for question in before])
    ends.user_has_seen(turn)
    if message.intent.control is Control.SET_ASIDE:
        _set_aside(turn)
        return
    judge_and_move(turn, message)
    question = turn.session.question
    if question is None:
        turn.book.dispatcher.move(turn, Remind())
    elif question in replied.to and not turn.asked:
        turn.asked = question.id
        turn.tell_user(messages.WHAT_TO_SAY[question.about].of(what=_named(question)))
        turn.tell_agent(messages.CARD_STILL_WAITS if question.about is About.CARD else messages.STILL_WAITS)
    elif not turn.asked:
        _show_again(turn.session.dialogue, turn)


def _show_again(dialogue: Dialogue, turn: Turn) -> None:
    if question := dialogue.question:
        turn.asked = question.id
        turn.tell_user(messages.STILL_OPEN, question.text)
        _name_the_others(dialogue, turn)


def _name_the_others(dialogue: Dialogue, turn: Turn) -> None:
    """So that "all" settles nothing that the user cannot see."""
    if dialogue.earlier:
        turn.tell_user(messages.OTHERS_WAIT.of(what=listed(map(_named, dialogue.earlier))))


def _named(question: Question) -> Text | str:
    if question.call:
        return printable(question.call.label)
    return question.subject or messages.SUBJECTS.get(question.about) or printable(clip(question.text, 80))


def _set_aside(turn: Turn) -> None:
    name, was_held = turn.session.line, bool(turn.session.lost or turn.positions) or coupling.holds_session(turn)
    lines.leave(turn)
    turn.book.dispatcher.settle(turn)
    if name and turn.line_named(name):
        turn.tell_both(messages.SET_ASIDE.of(phrase=lines.resume_phrase(name)))
    elif was_held:
        turn.tell_both(messages.FREED)


def _as_reply(message: UserMessage, waiting: tuple[Question, ...]) -> Replied:
    """The message as the questions give it meaning, with those that it is for."""
    intent, latest = message.intent, waiting[-1]
    yes = evolve(message, intent=Intent(Reply.CONFIRM, bare=True, language=intent.language))
    if intent.every and len(waiting) > 1:
        return Replied(yes if intent.reply is Reply.UNCLEAR else message, waiting)
    # A number or a name from the list just shown is the resume phrase for it.
    for number, option in enumerate(latest.options, 1):
        if intent.choice == number or fold(message.text) == fold(option):
            chosen = Intent(control=_CHOICES[latest.about], target=option, bare=True)
            return Replied(evolve(message, intent=chosen), (latest,))
    # A reply such as "yes, delete it" is a yes only to a call that risks nothing but deleting.
    echo = read_echo(message.text)
    for question in reversed(waiting):
        if echo and question.call and agrees_to(echo, question.call.command):
            return Replied(yes, (question,))
    if latest.about is About.AGENT:  # One reply in free words may answer several of the agent's questions.
        return Replied(message, tuple(question for question in waiting if question.about is About.AGENT))
    agrees = allows_once(message.text) if latest.about is About.APPROVAL else restates(message.text, latest.goal)
    is_clear = grants(message.text) if intent.reply is Reply.CONFIRM else intent.reply is Reply.STOP or _halts(intent)
    if latest.was_parked and not (agrees or is_clear):
        return Replied(message)
    return Replied(yes if agrees and intent.reply is not Reply.CONFIRM else message, (latest,))


def _remember(turn: Turn, message: UserMessage) -> None:
    intent, session, heard = message.intent, turn.session, turn.heard
    turn.session = evolve(
        turn.session,
        messages=session.messages + 1,
        spoke_at=turn.now,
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


def _show_inbox(turn: Turn, answered: list[str]) -> None:
    state = turn.workspace_state
    if state.notices > state.notices_shown:
        inbox = turn.records.scan("inbox/", Notice)
        unread = [notice for record_key, notice in inbox if int(record_key.rpartition("/")[2]) > state.notices_shown]
        shown = (notice.whole for notice in unread[-NOTICES_SHOWN:] if notice.text not in map(mask_secrets, answered))
        if news := dict.fromkeys(shown):
            turn.tell_user(joined([messages.INBOX, *news]))
        turn.workspace_state = evolve(state, notices_shown=state.notices)
