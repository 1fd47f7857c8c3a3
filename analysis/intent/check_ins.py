"""An agent's words to the user that need no new answer, or that ask for one."""

import re
from collections.abc import Iterable

from batonpass.analysis.intent.compare import contains_words
from batonpass.analysis.intent.text import respell

_GO_ON = (
    r"(?:continue|proceed|go on|go ahead|carry on|keep going|move on|start|begin)"
    r"(?: (?:with|to|on|on to|onto))?(?: (?:the|my|our|as))?"
    r"(?: (?:plan|planned|rest|work|next|remaining|last|final|second|third|batch|batches|step|steps|one|b?\d+|now))*"
)
_ASKS = (
    rf"(?:(?:shall|should|may|can) (?:i|we)|(?:do you )?want me to|would you like me to"
    r"|(?:is it )?(?:ok|okay) to|ready to)?"
    rf" ?{_GO_ON}(?: ?\([^()]*\))?(?:,? or (?:stop|pause)(?: here)?)?"
    r"|(?:请问)?(?:是否|要不要|需要|要|可以|能否|还)?我?(?:继续|接着|开始)(?:做|执行|进行|推进)?"
    r"(?: ?(?:下一个?|剩余|剩下的|后续|第.)?(?:批次?|步骤?|任务|工作|b\d+)?)? ?[吗么]?"
)
_FOR_LEAVE = (
    r"\b(?:(?:may|can|shall|should) i|ok(?:ay)?|approve|confirm|allow|want me to)\b|是否|可以|能否|确认|批准|同意"
)
_OPEN = r"\b(?:which|what|where|how|or|instead)\b|哪|什么|还是"
_STUCK = (
    r"\?$|\b(?:can ?not|can't|unable to) (?:go on|continue|proceed|finish)|\bblocked\b|\bneed you|无法继续|需要你|吗$"
)
_TROUBLE = (
    r"\b(?:but|however|although|fail\w*|errors?|\w+n't|cannot|unable|risk\w*|break\w*|instead|missing|conflicts?"
    r"|unclear|not|no|anyway|delete\w*|drop\w*|overwrit\w+|costs?|needs?|requires?|lacks?|without|production"
    r"|irreversibl\w+|permanent\w*|wip\w+|down|unavailable|denied|blocked|(?:this|that|it) (?:will|would))\b"
    r"|但|不|失败|报错|无法|风险|冲突|缺|删|没|覆盖|生产|线上|清空|需要|这会|将会"
)


def only_asks_to_go_on(question: str) -> bool:
    """It may report progress first, but no trouble and no other question."""
    text = respell(question).strip()
    *before, last = re.split(r"(?<=[.!。;])\s+|[。\n]|, (?=shall|should)|,(?=是否|要|可以)", text.rstrip("?.。 "))
    report = " ".join(before)
    return len(last) < 200 and bool(re.fullmatch(_ASKS, last.strip())) and not re.search(rf"\?|{_TROUBLE}", report)


def asks_leave_for(question: str, subjects: Iterable[str]) -> bool:
    """It is a question for a yes or a no, and names one of those words."""
    text = respell(question)
    return (
        bool(re.search(_FOR_LEAVE, text))
        and not re.search(_OPEN, text)
        and any(contains_words(text, word) for word in subjects)
    )


def is_stuck(words: str) -> bool:
    """Last words that end in a question, or say that the work cannot go on."""
    return bool(re.search(_STUCK, respell(words).strip()[-400:]))
