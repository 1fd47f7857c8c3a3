"""Whether a human wrote what a client passes on in the user's place.

A timer that the agent set sends its prompt through the same hook as a human. The transcript says when one has fired,
but a moment late, and not at all if it is not kept. So a prompt with the words of a due timer also counts as a timer's.

In the client's question dialog the agent writes the questions and labels, and the user only what they type. So a picked
label counts only if the question was batonpass's own, word for word.
"""

import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from batonpass.hosts.clients.common import items_of, mapping, string
from batonpass.hosts.clients.hook_events import Timer
from batonpass.hosts.hooks.notes import Notes, SetTimer, digest
from batonpass.hosts.messages import paragraphs

MAX_TIMERS = 100
EARLY_SECONDS = 1
WAIT_SECONDS = 2  # For the transcript.


def noted(timers: Iterable[Timer]) -> list[SetTimer]:
    return [SetTimer(_words(timer.prompt), timer.due) for timer in timers][-MAX_TIMERS:]


def may_have_fired(timers: list[SetTimer], prompt: str) -> bool:
    """The client rewrites some prompts, so any text may be that of a timer that is due."""
    return any(_is_due(timer) or timer.words == _words(prompt) for timer in timers)


def has_its_words(timers: list[SetTimer], prompt: str, recorded: bool) -> bool:
    return any(timer.words == _words(prompt) and (_is_due(timer) or not recorded) for timer in timers)


def add_timer(notes: Notes, timer: Timer) -> None:
    notes.timers = [*notes.timers, *noted([timer])][-MAX_TIMERS:]


def _is_due(timer: SetTimer) -> bool:
    return timer.due <= time.time() + EARLY_SECONDS


def _words(prompt: str) -> str:
    return digest(prompt.split())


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


def said_in_dialog(dialog: object, answers: Mapping[str, Sequence[str]], question: str) -> str:
    """What the user typed, and the label that they picked for batonpass's open `question`."""
    given = split_answers(dialog, answers)
    return "" if is_prefilled(dialog) else paragraphs(question and given.picked_for(question), given.typed)
