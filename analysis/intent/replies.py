"""A message as the answer to a question, or as a control phrase."""

import re

from batonpass.analysis.intent.model import Control, Intent, Reply
from batonpass.analysis.intent.phrases import clauses_of, is_agreeable, is_yes, meanings, split_clauses
from batonpass.analysis.intent.text import HAN, any_of
from batonpass.analysis.intent.vocabulary import ANSWERS, FILLERS, LEAVING, THANKING, Meaning

_COURTESY = FILLERS | THANKING
_PLEASANT = _COURTESY | ANSWERS | LEAVING | {Meaning.MILD}
_STOPPING = {Meaning.STOP, Meaning.CANCEL, Meaning.DROP}
_HALTING = {Meaning.STOP, Meaning.CANCEL, Meaning.PAUSE, Meaning.WAIT, Meaning.TERMINATE}
_FOR_A_WHILE = {Meaning.WAIT, Meaning.REASON, Meaning.ADJUST, *LEAVING}
_BESIDE_ANY_ORDER = _PLEASANT | {Meaning.ENOUGH, Meaning.NO, Meaning.WAIT, Meaning.REASON, Meaning.ALL}

# Each control, with the meanings that may accompany it.
_CONTROLS = {
    Meaning.TERMINATE: (Control.TERMINATE, _COURTESY | ANSWERS),
    Meaning.SET_ASIDE: (Control.SET_ASIDE, _BESIDE_ANY_ORDER | _STOPPING | {Meaning.PAUSE}),
    Meaning.START_OVER: (Control.START_OVER, _BESIDE_ANY_ORDER | {Meaning.DROP}),
    Meaning.WRITE_HANDOFF: (Control.WRITE_HANDOFF, _BESIDE_ANY_ORDER | _STOPPING),
    Meaning.DO_NOT_STOP: (Control.CONTINUE, _PLEASANT | {Meaning.NO, Meaning.WAIT, Meaning.CONTINUE}),
}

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

# People leave out the comma before a new subject: "wait that's wrong", "停一下我有事问你".
_SUBJECT = any_of("""
    i|you|we|that'?s|it'?s|(?:this|that) is|wrong|why|what|don'?t|let me|[我你](?![的们])|这(?![个些条])|不对|先?别""")
# A halt at the end of such a sentence is for later, or is an item of a list.
_NOT_NOW = r"[:、]|,[^,]{1,8},|" + any_of(
    "if|when|once|after|until|unless|then|如果|要是|万一|的话|[之以完]后|完了?,|时候?,|然后|就"
)
_LONGEST_HALT = 1000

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
        control = Control.CONTINUE if said & {Meaning.CONTINUE, Meaning.DO_NOT_STOP} else None
        plain = not (control or Meaning.JOB in said)
        return Intent(Reply.CONFIRM, control, pleasantry=plain, bare=True, every=Meaning.ALL in said)
    if Meaning.JOB in said:
        return None
    if said & (THANKING | LEAVING) and said <= _PLEASANT and is_agreeable(respelled):
        return Intent(pleasantry=True, bare=True)
    if _negates_an_order(respelled):
        return Intent(bare=True)
    if said - _COURTESY - {Meaning.ALL} == {Meaning.NO}:
        return Intent(Reply.STOP, bare=True, every=Meaning.ALL in said or bool(re.search("none|neither", respelled)))
    objects = Meaning.NO in said and re.search("do ?n[o']?t|不要|别", respelled)  # "stop, don't do that"
    return _order(said | {Meaning.ADJUST} if objects and Meaning.STOP in said else said)


def _negates_an_order(respelled: str) -> bool:
    """A "no" negates the rest of its clause: "不要终止" is no order, while "不，暂停" and "no wait" are."""
    orders = _STOPPING | _HALTING | _CONTROLS.keys() | {Meaning.CONTINUE}
    clauses = clauses_of(re.sub(r"\bno |(?<=了)", lambda no: f"{no[0]},", respelled))
    return any(Meaning.NO in clause and orders & set(clause[clause.index(Meaning.NO) :]) for clause in clauses)


def _order(said: set[Meaning]) -> Intent:
    for meaning, (control, company) in _CONTROLS.items():
        if said - company == {meaning}:
            return Intent(Reply.STOP if control is Control.TERMINATE else Reply.UNCLEAR, control, bare=True)
    if said - _PLEASANT in ({Meaning.NO, Meaning.CONTINUE}, {Meaning.DROP, Meaning.CONTINUE}):
        return Intent(control=Control.CONTINUE, bare=True)
    final = said & {Meaning.CANCEL, Meaning.DROP} or not said & _FOR_A_WHILE
    if final and said & _STOPPING and said <= _STOPPING | _BESIDE_ANY_ORDER | {Meaning.TERMINATE}:
        return Intent(Reply.STOP, stop_word=True, bare=True)
    if _halts(said):
        return Intent(Reply.ADJUST if Meaning.ADJUST in said else Reply.UNCLEAR, Control.PAUSE, bare=True)
    if said - _COURTESY - {Meaning.NO} == {Meaning.ADJUST}:
        return Intent(Reply.ADJUST, bare=True)
    return Intent(bare=True, every=said - _COURTESY == {Meaning.ALL})


def _halts(said: set[Meaning]) -> bool:
    return bool(said & _HALTING) and said <= _HALTING | _STOPPING | _BESIDE_ANY_ORDER | {Meaning.ADJUST}


def longer_reply(prose: str) -> Intent:
    """The reading of any other message. It never confirms."""
    halt = _halt_in(prose.strip())
    rest = prose.replace(halt, "", 1)
    objects = re.search(_ASKS_FOR_CHANGE, rest) and not re.search(_ASKS_FOR_FACTS, rest)
    objects = objects or meanings("".join(split_clauses(prose[:_LONGEST_HALT])[:1])) == {Meaning.NO}
    control = Control.PAUSE if halt else Control.CONTINUE if _goes_on(prose.strip()) else None
    return Intent(Reply.ADJUST if objects else Reply.UNCLEAR, control)


def _goes_on(prose: str) -> bool:
    """As in "continue, and use Decimal", or "use Decimal. keep going"."""
    first, *rest = split_clauses(prose[:_LONGEST_HALT]) or [""]
    last = rest[-1:] if len(prose) <= _LONGEST_HALT and not re.search(_NOT_NOW, prose) else []
    said = (meanings(clause) - _COURTESY for clause in (first, *last))
    return "?" not in prose and any(each in ({Meaning.CONTINUE}, {Meaning.DO_NOT_STOP}) for each in said)


def _halt_in(prose: str) -> str:
    """The clause that calls a halt: the first one after any interjections, or the last one. Empty if neither does."""
    for clause in split_clauses(prose[:_LONGEST_HALT]):
        for opening in (clause, re.split(f"(?<=.)(?={_SUBJECT})|(?<=[{HAN}]) ", clause, maxsplit=1)[0]):
            if _is_a_halt(opening):
                return opening
        if not (said := meanings(clause)) or not said <= _BESIDE_ANY_ORDER | {Meaning.ADJUST, Meaning.DROP}:
            break
    sentence = re.split(r"[.!?。\n]\s*(?=\w)", prose[-_LONGEST_HALT:])[-1]
    last = split_clauses(sentence)[-1:]
    return last[0] if last and _is_a_halt(last[0]) and not re.search(_NOT_NOW, sentence) else ""


def _is_a_halt(clause: str) -> bool:
    return _halts(meanings(clause)) and not _negates_an_order(clause)


def _number(word: str) -> int:
    if word.isdecimal():
        return int(word)
    return 1 + (_ORDINALS.index(word) if word in _ORDINALS else _NUMERALS.index(word))
