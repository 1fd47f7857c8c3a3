"""Which unanswered questions still need the user when a marathon is finished."""

import posixpath

from batonpass.analysis.shell.model import Hazard, Risk
from batonpass.engine.text import listed
from batonpass.engine.values import evolve
from batonpass.machines.coupling import Answered
from batonpass.machines.facts import missing
from batonpass.machines.marathon import bounds, messages
from batonpass.machines.marathon.actions import BatchDone, Finish
from batonpass.machines.marathon.state import Marathon
from batonpass.machines.records import About, Question
from batonpass.machines.session.messages import STEPS
from batonpass.machines.turn import Turn


def drop_overtaken(marathon: Marathon, _: object, turn: Turn) -> None:
    dialogue = turn.session.dialogue
    overtaken = [each for each in dialogue.unanswered if _is_overtaken(each, marathon, turn)]
    for question in overtaken:
        turn.drop_notices(turn.session.line, question.topic)
        turn.signal(Answered(question.call.label if question.call else question.subject, overtaken=True))
    if calls := [each.call.label for each in overtaken if each.call]:
        turn.tell_agent(messages.NO_LONGER_ASKED.of(calls=listed(calls)))
    # The end withdraws all that are not parked.
    waiting = (evolve(each, was_parked=False) if each in overtaken else each for each in dialogue.waiting)
    parked = tuple(each for each in dialogue.parked if each not in overtaken)
    turn.session = evolve(turn.session, dialogue=evolve(dialogue, parked=parked).with_waiting(waiting))


def _is_overtaken(question: Question, marathon: Marathon, turn: Turn) -> bool:
    """It was about a way to do the work, which was done in another. A push or a deletion may still be wanted."""
    if question.about is not About.APPROVAL:
        return False
    if (call := question.call) is None:
        return any(question.subject in (STEPS[name].en, STEPS[name].zh) for name in (BatchDone.name, Finish.name))
    claims = [item.text for item in marathon.contract.acceptance if not item.command]
    needed = any(posixpath.basename(path) in text for path in call.writes if path != "." for text in claims)
    spent = all(_is_spent(risk, turn) for risk in call.command.risks)
    return call.changes and spent and not (needed or bounds.is_on_the_card(marathon, call, turn))


def _is_spent(risk: Risk, turn: Turn) -> bool:
    if risk.hazard is Hazard.DELETE:
        return bool(risk.paths) and len(missing(turn, risk.paths)) == len(risk.paths)
    return risk.hazard in (Hazard.BULK, Hazard.REVERT)
