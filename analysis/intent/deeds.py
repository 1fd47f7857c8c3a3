"""The verbs for risky steps, and the yes that repeats one: "yes, delete it", "推吧"."""

import re

from batonpass.analysis.intent.phrases import is_yes, meanings
from batonpass.analysis.intent.reader import without_recommendation
from batonpass.analysis.intent.text import any_of, respell
from batonpass.analysis.intent.vocabulary import ANSWERS, DEED_MARK, Meaning
from batonpass.engine.values import frozen

_ORDERS = {
    "delete": "delete|remove|rm|rmdir|unlink|clean(?: up)?|get rid of|删[除掉]?|移除|清理",
    "revert": "revert|restore|discard|checkout|reset|roll back|undo|回滚|还原|撤销|丢弃|重置",
    "move": "move|rename|mv|移动|重命名|改名",
    "push": "push|推送|推(?![断荐进测理迟])",
    "rebase": "rebase|变基",
}
# These mention an operation without ordering it: "deleted it" is a report, and "drop it" may mean "never mind".
_MENTIONS = {
    "delete": "delet(?:es|ed|ing|ion)|remov(?:es|ed|ing|al)|drop(?:ping)?",
    "revert": "reverting|discarding|resetting",
    "move": "moving|renaming",
    "push": "push(?:es|ed|ing)",
    "rebase": "rebasing",
}
DEED = any_of("|".join([*_ORDERS.values(), *_MENTIONS.values()]))
_ORDER = any_of("|".join(_ORDERS.values()))
_FILE = r"[\w./-]*[./][\w./-]*[\w/]"
_FILES = rf"`?{_FILE}`?(?:(?:,? and |, ?| ?[和、] ?)`?{_FILE}`?)*"
_PRONOUN = r" (?:(?:the|that|this|those|these) (?:files?|folders?)|it|them|that|this|those|these|both)\b"
_PRONOUN_ZH = r" ?(?:上去|它们?|[这那][个些](?:文件|目录)?)"
# Alone, 了 makes a report of it: "删掉了".
_ECHO = (
    rf"(?:把它们?|可以){_ORDER}了?吧?"
    rf"|(?:you (?:can|may) )?(?>{_ORDER}(?:{_PRONOUN}|{_PRONOUN_ZH})?(?: ?{_FILES})?(?: ?了?吧)?)(?! ?了)"
)
_LONGEST_REPLY = 300


@frozen
class Echo:
    deeds: frozenset[str]
    files: tuple[str, ...]  # Empty if it names none.


def deeds_in(text: str) -> set[str]:
    respelled = respell(text)
    return {deed for deed in _ORDERS if re.search(any_of(f"{_ORDERS[deed]}|{_MENTIONS[deed]}"), respelled)}


def read_echo(reply: str) -> Echo | None:
    """A reply that orders a deed, perhaps on named files, and adds nothing but agreement."""
    if len(reply) > _LONGEST_REPLY:
        return None
    respelled, echo = respell(without_recommendation(reply)), re.compile(_ECHO, re.ASCII)
    orders = " ".join(echo.findall(respelled))
    deeds = deeds_in(re.sub(_FILE, " ", orders, flags=re.ASCII))
    # 吧 ends its clause, also without a comma: "删吧删吧".
    marked = echo.sub(lambda order: f" {DEED_MARK}{',' if order[0].endswith('吧') else ' '}", respelled)
    if not deeds or not is_yes(marked) or Meaning.APPROVE_RISKY in (said := meanings(marked)):
        return None
    # Without a yes beside it, "撤销" or "discard that" may as well withdraw the request.
    if "revert" in deeds and not said & (ANSWERS | {Meaning.GO, Meaning.CONTINUE}):
        return None
    return Echo(frozenset(deeds), tuple(re.findall(_FILE, orders, re.ASCII)))
