"""A plan on its way to the client's own dialog must show the card, or the user would have to say yes twice."""

from batonpass.engine.events import Refused
from batonpass.engine.text import Text, joined
from batonpass.formats.shown import card_in
from batonpass.machines.coupling import MARATHON_OVER
from batonpass.machines.events import PlanProposed
from batonpass.machines.marathon.state import Marathon, MarathonSettings
from batonpass.machines.session.plans import waiting_card
from batonpass.machines.turn import Turn

TRIES = 2  # Then the plan passes as it is, for the agent may be unable to reach the actions.

NEEDS_A_CARD = Text(
    "This plan will run as a marathon, so it must show the marathon's card. Next: call marathon_plan with this plan's "
    "scope, steps and checks, put the card that it returns at the end of the plan, and present the plan again.",
    "这份计划将按长跑执行，必须包含长跑的方案卡。下一步：按计划的范围、步骤和校验调用 marathon_plan，"
    "把返回的方案卡放在计划末尾，再重新提交计划。",
)
NOT_THE_CARD = Text(
    "The plan does not show the waiting card, so approving it would not start the marathon. Next: end the plan with "
    "this card, word for word in a code block and with no other card, and present the plan again.",
    "计划里没有正在等待确认的方案卡，批准它也不会开始长跑。"
    "下一步：把下面的方案卡一字不差地放进计划末尾的代码块（不要有别的方案卡），再重新提交计划。",
)


def lacks_the_card(marathon: Marathon, plan: PlanProposed, turn: Turn) -> Text | None:
    if turn.subagent or (marathon.state in MARATHON_OVER and not turn.settings(MarathonSettings).from_plans):
        return None
    card = waiting_card(turn)
    if (card and plan.card == card_in(card.text)) or turn.was_told(*_refusal(TRIES, turn)):
        return None
    return joined([NOT_THE_CARD, card.text]) if card else NEEDS_A_CARD


def was_sent_back(_: Marathon, refused: Refused, __: Turn) -> bool:
    return isinstance(refused.event, PlanProposed)


def count_refusal(_: Marathon, __: Refused, turn: Turn) -> None:
    for number in range(1, TRIES + 1):
        if turn.first_time(*_refusal(number, turn)):
            return


def _refusal(number: int, turn: Turn) -> tuple[str, ...]:
    """The count begins again with each card and each message of the user."""
    card = waiting_card(turn)
    return "plan", card.id if card else "", str(turn.session.messages), str(number)
