"""What the user answered in a client's own plan dialog. An approval confirms the card that the plan showed."""

from batonpass.analysis.intent import Intent, Reply
from batonpass.engine.text import Text
from batonpass.engine.values import evolve
from batonpass.formats.shown import card_in
from batonpass.machines import coupling
from batonpass.machines.coupling import MarathonState, SharedMarathonSettings
from batonpass.machines.events import PlanAnswered, UserMessage
from batonpass.machines.records import About, Question, Replied
from batonpass.machines.session.dialogue import hear, unparked
from batonpass.machines.turn import Turn

APPROVED = Text("[approved a plan]", "[批准了一份计划]")
CONFIRMED = Text(
    "The user has now confirmed the card by approving the plan, so do not wait: begin.",
    "用户批准了计划，方案卡现已确认。不必再等，直接开始。",
)
OTHER_PLAN = Text(
    "The plan that you approved did not show the marathon's card as it stands, so the card is not confirmed.",
    "你批准的计划里没有原样包含长跑的方案卡，所以方案卡还没有确认。",
)
NOBODY_APPROVED = Text(
    "Plan mode ended without a dialog that you answered, so the card is not confirmed. Say “yes” to start.",
    "计划模式结束时没有经过你的确认，所以方案卡还没有确认。说“确认”即可开始。",
)
STILL_UNCONFIRMED = Text(
    "That did not confirm the card, so change nothing. If the plan differs from the card, call marathon_plan again; "
    "otherwise stop, and ask the user to confirm the card.",
    "这没有确认方案卡，不要做任何修改。如果计划与方案卡不同，请重新调用 marathon_plan；否则停下，请用户确认方案卡。",
)
CARD_COMING = Text(
    "The marathon still needs its card. The agent will show one; say “yes” to it to start.",
    "长跑还需要一张方案卡。AI 会给出方案卡；到时说“确认”即可开始。",
)
CARD_NEEDED = Text(
    "The marathon needs a confirmed card before anything may change. Next: call marathon_plan with this plan.",
    "方案卡得到确认之前，长跑不能做任何修改。下一步：按这份计划调用 marathon_plan。",
)


def waiting_card(turn: Turn) -> Question | None:
    return next((each for each in turn.session.dialogue.unanswered if each.about is About.CARD), None)


def on_plan_answered(turn: Turn, answer: PlanAnswered) -> None:
    card = waiting_card(turn)
    if not answer.by_human:
        if answer.approve and card:
            turn.tell_user(NOBODY_APPROVED)
            turn.tell_agent(STILL_UNCONFIRMED)
        return
    unparked(turn)
    # As in a reply, a yes that comes with new terms asks for a new card.
    approves = answer.approve and not (card and answer.remark and _sets_terms(answer.remark.intent))
    if approves:
        _approve(turn, answer, card)
    if answer.remark:
        turn.answering = None
        hear(turn, Replied(answer.remark) if approves else _objection(answer.remark, card))


def _sets_terms(intent: Intent) -> bool:
    return bool(intent.scope or intent.scope_added or intent.constraints or intent.acceptance)


def _approve(turn: Turn, answer: PlanAnswered, card: Question | None) -> None:
    if card and answer.card and answer.card == card_in(card.text):
        turn.tell_agent(CONFIRMED)
        hear(turn, Replied(UserMessage("", Intent(Reply.CONFIRM, bare=True)), (card,)))
        return
    if card:
        turn.tell_user(OTHER_PLAN)
        turn.tell_agent(STILL_UNCONFIRMED)
    # A card that this session never had is one whose session was lost track of. The user expects a marathon.
    expected = bool(answer.card) and turn.state_of(MarathonState) is MarathonState.IDLE
    starts = not coupling.in_marathon(turn) and (expected or turn.settings(SharedMarathonSettings).from_plans)
    hear(turn, Replied(UserMessage(APPROVED[turn.language], Intent(trigger=starts, bare=True))))
    if turn.state_of(MarathonState) is MarathonState.EXPLORING:
        turn.tell_user(CARD_COMING)
        turn.tell_agent(CARD_NEEDED)


def _objection(remark: UserMessage, card: Question | None) -> Replied:
    """Whatever its words, it confirms nothing."""
    if card is None:
        return Replied(remark)
    reply = Reply.STOP if remark.intent.reply is Reply.STOP else Reply.ADJUST
    return Replied(evolve(remark, intent=evolve(remark.intent, reply=reply, trigger=False)), (card,))
