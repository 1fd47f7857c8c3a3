"""The pure core: states, an event, facts and a policy in; a decision and its changes out."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from batonpass.analysis.secrets import mask_secrets
from batonpass.engine.events import Envelope
from batonpass.engine.facts import Fact, Facts
from batonpass.engine.records import Records
from batonpass.engine.text import spoken
from batonpass.engine.turn import RawFinding
from batonpass.engine.verdicts import Decision, Finding, OpenQuestion, Verdict
from batonpass.machines.rulebook import Rulebook
from batonpass.machines.session.intake import receive
from batonpass.machines.turn import Turn


class Ruling(NamedTuple):
    decision: Decision
    turn: Turn  # Its records' changes, effects and alarms are to be committed.


def decide(book: Rulebook, records: Records, envelope: Envelope, facts: Mapping[Fact[Any], Any]) -> Ruling:
    """Raises `Need` for the facts that it lacks; call it again with those, and fresh records."""
    turn = Turn(book, envelope, records, Facts(facts))
    verdict = receive(turn)
    states = turn.states()
    if not (turn.reports or turn.to_agent or turn.to_user):
        return Ruling(Decision(verdict, (), "", "", states, turn.result), turn)
    language = turn.language
    findings = tuple(_finding(report, language) for report in turn.reports)
    to_agent, to_user = (
        "\n".join(dict.fromkeys(spoken(text, language) for text in texts if text))
        for texts in (turn.to_agent, turn.to_user)
    )
    asked = (each for each in turn.session.dialogue.unanswered if each.id == turn.asked)
    question = next((OpenQuestion(each.id, each.text) for each in asked), None)
    return Ruling(Decision(verdict, findings, to_agent, to_user, states, turn.result, question), turn)


def _finding(report: RawFinding, language: str) -> Finding:
    code = "" if report.verdict is Verdict.NOTE else report.rule.code
    return Finding(report.rule.name, report.verdict, report.text[language], code)


class RulebookDecider:
    """`decide` under one rulebook, as a pipeline takes it."""

    def __init__(self, book: Rulebook) -> None:
        self.book = book
        self.watched, self.language = book.watched, book.policy.language

    def decide(self, records: Records, envelope: Envelope, facts: Mapping[Fact[Any], Any]) -> Ruling:
        return decide(self.book, records, envelope, facts)

    def mask(self, text: str) -> str:
        return mask_secrets(text)
