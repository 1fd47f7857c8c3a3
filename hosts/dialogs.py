"""The client's own question dialog. The agent writes its questions and labels, and the user only what they type.

So a label says something to batonpass only if the question was batonpass's own, word for word.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from batonpass.hosts.clients.common import mapping, string
from batonpass.hosts.output import items_of

DIALOG_TOOLS = ("AskUserQuestion", "request_user_input", "ask_user")
_FOR_THE_USER = ("answers", "annotations", "response")


class Answers(NamedTuple):
    typed: str
    picked: dict[str, str]  # By the text of the question.

    def picked_for(self, question: str) -> str:
        return next((label for asked, label in self.picked.items() if asked.split() == question.split()), "")


def is_prefilled(dialog: object) -> bool:
    """The agent has put in answers itself, which the client may hand back as the user's."""
    return any(mapping(dialog).get(field) for field in _FOR_THE_USER)


def split_answers(dialog: object, answers: Mapping[str, Sequence[str]]) -> Answers:
    questions = {
        key: question
        for number, question in enumerate(map(mapping, items_of(mapping(dialog).get("questions"))))
        for key in (str(number), string(question, "id"), string(question, "question"))
        if key
    }
    typed, picked = [], {}
    for key, given in answers.items():
        question = questions.get(key, {})
        own, labels = _without_labels(given, question)
        typed += own
        if labels:
            picked[string(question, "question")] = ", ".join(labels)
    return Answers("\n".join(typed), picked)


def _without_labels(given: Sequence[str], question: Mapping[str, Any]) -> tuple[list[str], list[str]]:
    offered = [string(mapping(option), "label").strip() for option in items_of(question.get("options"))]
    offered += ["Yes", "No"] if question.get("type") == "yesno" else []
    own: list[str] = []
    labels = []
    for answer in given:
        rest = f", {answer.strip()}, "  # Several picks come as one text, joined so.
        for label in sorted(filter(None, offered), key=len, reverse=True):
            spelled = next((each for each in (f", {label}, ", f', "{label}", ') if each in rest), "")
            if spelled and (question.get("multiSelect") or spelled == rest):
                rest = rest.replace(spelled, ", ", 1)
                labels.append(label)
        own += filter(None, [rest.strip(", ")])
    return own, labels
