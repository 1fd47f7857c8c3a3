"""The verbs for risky steps, and the yes that repeats one: "yes, delete it", "推吧"."""

import re

from batonpass.machines.words.model import Reply
from batonpass.machines.words.reader import read_message
from batonpass.machines.words.text import any_of, respell

_VERBS = {
    "delete": "delet(?:e|es|ed|ing|ion)|remov(?:e|es|ed|ing|al)|rm|rmdir|unlink|clean(?: up)?|删[除掉]?|移除|清理",
    "revert": "revert(?:ing)?|restore|discard(?:ing)?|checkout|reset(?:ting)?|roll back|回滚|还原|撤销|丢弃|重置",
    "move": "mov(?:e|ing)|renam(?:e|ing)|mv|移动|重命名|改名",
    "push": "push(?:es|ed|ing)?|推送|推(?![断荐进测理迟])",
    "rebase": "rebas(?:e|ing)|变基",
}
DEED = any_of("|".join(_VERBS.values()))
_ECHO = rf"(?:把它们?)?{DEED}(?: (?:it|them|that|this|those|these|the files?)\b| ?(?:上去|它们?))?了?"
_FILE = r"`?([\w./-]*[./][\w./-]*[\w/])`?"
_LONGEST_REPLY = 300


def deeds_in(text: str) -> set[str]:
    respelled = respell(text)
    return {deed for deed, verbs in _VERBS.items() if re.search(any_of(verbs), respelled)}


def echoes(reply: str, proposal: str) -> bool:
    """Whether the reply is a yes that repeats the proposal's verb, and perhaps its file, and adds nothing."""
    if len(reply) > _LONGEST_REPLY or not set() < deeds_in(reply) <= deeds_in(proposal):
        return False
    named = set(re.findall(_FILE, respell(proposal), re.ASCII))

    def as_yes(echo: re.Match[str]) -> str:
        return echo[0] if echo[1] and echo[1] not in named else " ok "

    plain = re.sub(rf"{_ECHO}(?: ?{_FILE})?吧?", as_yes, respell(reply), flags=re.ASCII)
    return read_message(plain).reply is Reply.CONFIRM
