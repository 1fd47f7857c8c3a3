"""What a user answered in a client's question dialog, and which of batonpass's questions that settles.

The agent writes the dialog's questions and labels, and the user only what they type. So an answer settles one of
our questions only if the dialog asked that one: word for word, or in a few fixed forms that can mean nothing else.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Protocol

from attrs import frozen

from batonpass.engine.verdicts import OpenQuestion
from batonpass.hosts.clients.common import Fields, items_of, mapping, string
from batonpass.hosts.messages import paragraphs

Answers = Mapping[str, Sequence[str]]  # By the question's number, id or text. Under "", words for the whole dialog.

_FOR_THE_USER = ("answers", "annotations", "response")
_MAY_I = r"(?:(?:shall|should|may|can) (?:i|we)|(?:do you want|would you like) me to|(?:is it )?(?:ok|okay|ready) to)"
_PLAN = r"(?:(?:the|this) )?(?:marathon )?(?:plan card|plan|card)(?: above| as shown)?"
_FOR_THE_CARD = re.compile(
    rf"(?:(?:do you )?(?:approve|confirm|accept)|(?:{_MAY_I} )?(?:(?:proceed|go ahead|start) with|start)) {_PLAN}"
    rf"(?: and (?:start|proceed))?|(?:请|是否)?(?:确认|批准|同意|按)(?:这个|这份|此|该|以上|上述)?(?:方案卡?|计划)"
    r"(?:并?开始)?(?:执行)?吗?",
    re.IGNORECASE,
)
_FOR_A_CALL = re.compile(
    rf"(?:(?:{_MAY_I} )?run|(?:do you )?(?:approve|allow)(?: running)?|(?:是否)?(?:可以|允许|批准|确认)?(?:执行|运行))"
    r" ?`(?P<command>.+)` ?吗?",
    re.IGNORECASE,
)


@frozen
class Reply:
    question: str
    picked: str = ""
    typed: str = ""

    @property
    def words(self) -> str:
        return paragraphs(self.picked, self.typed)

    def as_remark(self) -> Fields:
        """The fields of a `user_message` that confirms nothing."""
        return {"text": self.typed, "picked": self.picked, "asked": self.question or "?"}


class Send(Protocol):
    def __call__(self, type: str, /, **fields: object) -> object: ...


def is_prefilled(dialog: object) -> bool:
    """The agent has put in answers itself, which the client may hand back as the user's."""
    return any(mapping(dialog).get(field) for field in _FOR_THE_USER)


def replies(dialog: object, answers: Answers) -> list[Reply]:
    """`dialog` is the tool's input as the agent sent it."""
    if is_prefilled(dialog):
        return []
    questions = list(map(mapping, items_of(mapping(dialog).get("questions"))))
    found = [_reply(question, list(_given(number, question, answers))) for number, question in enumerate(questions)]
    if general := paragraphs(*answers.get("", ())).strip():
        # It may take back any pick, so the whole dialog is one question with one answer.
        asked = " / ".join(each.question for each in found)
        picked = " / ".join(each.picked for each in found if each.picked)
        found = [Reply(asked, picked, paragraphs(*(each.typed for each in found), general))]
    return [each for each in found if each.words]


def pass_on(given: list[Reply], waiting: Callable[[], Sequence[OpenQuestion]], send: Send) -> None:
    """Sends each reply as its event. Those to our questions go first, so that no other is told that they wait."""
    before = waiting()
    for reply in sorted(given, key=lambda each: _asked_in(each, before) is None):
        now = waiting()
        ours, approve = _asked_in(reply, now), _yes_or_no(reply.words)
        is_latest = ours is not None and ours == now[-1]  # A message is a reply to that one.
        if ours and approve is not None and not (reply.typed and is_latest):
            send("answer", question=ours.id, approve=approve)
        elif is_latest:
            send("user_message", text=reply.words)
        else:
            send("user_message", **reply.as_remark())


def asks_any(given: list[Reply], waiting: Sequence[OpenQuestion]) -> bool:
    return any(_asked_in(reply, waiting) for reply in given)


def _given(number: int, question: Mapping[str, Any], answers: Answers) -> Iterator[str]:
    for key in dict.fromkeys(filter(None, (str(number), string(question, "id"), string(question, "question")))):
        yield from answers.get(key, ())


def _reply(question: Mapping[str, Any], given: Sequence[str]) -> Reply:
    offered = [string(mapping(option), "label").strip() for option in items_of(question.get("options"))]
    offered += ["Yes", "No"] if question.get("type") == "yesno" else []
    typed: list[str] = []
    labels = []
    for answer in given:
        rest = f", {answer.strip()}, "  # Several picks come as one text, joined so.
        for label in sorted(filter(None, offered), key=len, reverse=True):
            spelled = next((each for each in (f", {label}, ", f', "{label}", ') if each in rest), "")
            if spelled and (question.get("multiSelect") or spelled == rest):
                rest = rest.replace(spelled, ", ", 1)
                labels.append(label)
        typed += filter(None, [rest.strip(", ")])
    return Reply(string(question, "question"), ", ".join(labels), "\n".join(typed))


def _asked_in(reply: Reply, waiting: Sequence[OpenQuestion]) -> OpenQuestion | None:
    return next((each for each in reversed(waiting) if _puts(reply.question, each.text)), None)


def _puts(asked: str, ours: str) -> bool:
    # Late, for the fail-safe has to work when the engine does not load.
    from batonpass.formats import markers

    if asked.split() == ours.split():
        return True
    asked = asked.strip().rstrip("?？")
    if call := _FOR_A_CALL.fullmatch(asked):  # The first line of an approval names the call, after a colon.
        return re.split(r": |：", ours.partition("\n")[0], maxsplit=1)[1:] == [call["command"]]
    starts = {start[language] for start in (markers.CARD_START, markers.RESUME_CARD_START) for language in ("en", "zh")}
    return bool(_FOR_THE_CARD.fullmatch(asked)) and not starts.isdisjoint(ours.splitlines())


def _yes_or_no(words: str) -> bool | None:
    """None also if the words say more than that, which only a message can carry."""
    from batonpass.analysis import intent

    read = intent.read_message(words)
    if read.consent is not None or read.stop_word or read.control not in (None, intent.Control.CONTINUE):
        return None
    return {intent.Reply.CONFIRM: True, intent.Reply.STOP: False}.get(read.reply) if read.bare else None
