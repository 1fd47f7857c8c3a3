"""A message as the answer to a question, or as a control phrase."""

import re

from batonpass.analysis.intent.model import Control, Intent, Reply
from batonpass.analysis.intent.phrases import is_agreeable, is_yes, meanings
from batonpass.analysis.intent.text import any_of
from batonpass.analysis.intent.vocabulary import ANSWERS, FILLERS, THANKING, Meaning

_COURTESY = FILLERS | THANKING
_PLEASANT = _COURTESY | ANSWERS | {Meaning.MILD, Meaning.FAREWELL}
_STOPPING = {Meaning.STOP, Meaning.DROP}
_BESIDE_ANY_ORDER = _COURTESY | ANSWERS | {Meaning.MILD, Meaning.ENOUGH, Meaning.NO, Meaning.WAIT, Meaning.REASON}

# Each control, with the meanings that may accompany it.
_CONTROLS = {
    Meaning.TERMINATE: (Control.TERMINATE, (_BESIDE_ANY_ORDER | _STOPPING) - {Meaning.NO}),
    Meaning.SET_ASIDE: (Control.SET_ASIDE, _BESIDE_ANY_ORDER | _STOPPING | {Meaning.PAUSE}),
    Meaning.START_OVER: (Control.START_OVER, _BESIDE_ANY_ORDER | {Meaning.DROP}),
    Meaning.WRITE_HANDOFF: (Control.WRITE_HANDOFF, _BESIDE_ANY_ORDER | _STOPPING),
    Meaning.PAUSE: (Control.PAUSE, _BESIDE_ANY_ORDER | _STOPPING),
}
# With no break after it, a "no" negates what follows: "不要暂停" is no pause, while "不，暂停" is.
_NEGATED_ORDER = r"(?:不要?|不用|不必|不[可准许]以?|别|\b(?:no|not|don'?t) )(?!了)[^,.;!\n。、]"

_ASKS_FOR_CHANGE = any_of("""
    调整|修改|改|换|不对|有问题|错了|加上|加个|加一|再加|增加|补充|添加|去掉|删掉|去除|拆|合并|跳过|缩小|扩大|漏了|少了
    |(?:太|有点)[多大少小]|不需要|不用做|反了|忘了|但|不过|可是|只是|除了|前提
    |只[做要动]|(?:不要|别)[动碰删用]|先做|apart from|without|forgot|smaller|bigger|fewer
    |but|however|except|instead|rather than|only|unless|as long as|provided|adjust|change|modify|revise|tweak|split
    |merge|combine|add|remove|drop|skip|swap|reorder|replace|exclude|include|narrow|widen|leave|use|make it|wrong
    |incorrect|not right|missing|too (?:many|big|broad|much|few)|should|(?:don'?t|do not) (?:touch|delete|push|edit)""")
_ASKS_FOR_FACTS = any_of("""
    为什么|为啥|什么|怎么|哪|是否|是不是|会不会
    |why|what(?! about)|how(?! about)|which|(?:^|, )(?:does|is|are|will|did)""")

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905
_NUMERALS = "一二三四五六七八九十"
_CHOICE = (
    r"(?:我?选择?|就|要|pick|choose|take)? ?(?:第|#|no\.|number|option|the|选项)? ?[(\[]?"
    rf"(\d{{1,3}}|[{_NUMERALS}]|{'|'.join(_ORDINALS)})"
    r"(?:st|nd|rd|th)?[)\]]? ?(?:个|项|条|号|one)?吧?(?:,? please)?[.。!]?"
)


def whole_reply(respelled: str) -> Intent | None:
    """The reading of a message that is nothing but a reply, a control or a choice."""
    if choice := re.fullmatch(_CHOICE, respelled.strip()):
        return Intent(choice=_number(choice[1]), bare=True)
    said = meanings(respelled)
    if not said or Meaning.DEED in said:
        return None
    if is_yes(respelled):
        if Meaning.APPROVE_RISKY in said:
            return Intent(control=Control.APPROVE_RISKY, bare=True)
        control = Control.CONTINUE if Meaning.CONTINUE in said else None
        return Intent(Reply.CONFIRM, control, pleasantry=control is None, bare=True)
    if said & {*THANKING, Meaning.FAREWELL} and said <= _PLEASANT and is_agreeable(respelled):
        return Intent(pleasantry=True, bare=True)
    if said & (_STOPPING | _CONTROLS.keys()) and Meaning.NO in said and re.search(_NEGATED_ORDER, respelled):
        return Intent(bare=True)
    return _order(said)


def _order(said: set[Meaning]) -> Intent:
    for meaning, (control, company) in _CONTROLS.items():
        if said - company == {meaning}:
            return Intent(Reply.STOP if control is Control.TERMINATE else Reply.UNCLEAR, control, bare=True)
    if said & _STOPPING and said <= _STOPPING | _BESIDE_ANY_ORDER:
        return Intent(Reply.STOP, stop_word=True, bare=True)
    if said - _COURTESY == {Meaning.NO}:
        return Intent(Reply.STOP, bare=True)
    if said - _COURTESY - {Meaning.NO} == {Meaning.ADJUST}:
        return Intent(Reply.ADJUST, bare=True)
    return Intent(bare=True)


def longer_reply(prose: str) -> Intent:
    """The reading of any other message. It never confirms."""
    opening, *rest = re.split(r"[,.!\n。]", prose.strip(), maxsplit=1)
    stops = bool(rest) and meanings(opening) - FILLERS == {Meaning.STOP}
    if re.search(_ASKS_FOR_CHANGE, prose) and not re.search(_ASKS_FOR_FACTS, prose):
        return Intent(Reply.ADJUST, stop_word=stops)
    return Intent(Reply.STOP if stops else Reply.UNCLEAR, stop_word=stops)


def _number(word: str) -> int:
    if word.isdecimal():
        return int(word)
    return 1 + (_ORDINALS.index(word) if word in _ORDINALS else _NUMERALS.index(word))
