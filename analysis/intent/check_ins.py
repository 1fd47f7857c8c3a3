"""An agent's question that asks only for leave to go on."""

import re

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
_TROUBLE = (
    r"\b(?:but|however|although|fail\w*|errors?|can't|cannot|couldn't|unable|won't|risk\w*|break\w*|instead|missing"
    r"|conflicts?|unclear|not|no|anyway|delete\w*|drop\w*|overwrit\w+|costs?)\b|但|不过|失败|报错|无法|风险|冲突|缺|删|不能|没"
)


def only_asks_to_go_on(question: str) -> bool:
    """It may report progress first, but no trouble and no other question."""
    text = respell(question).strip()
    *before, last = re.split(r"(?<=[.!。;])\s+|[。\n]|, (?=shall|should)|,(?=是否|要|可以)", text.rstrip("?.。 "))
    report = " ".join(before)
    return len(last) < 200 and bool(re.fullmatch(_ASKS, last.strip())) and not re.search(rf"\?|{_TROUBLE}", report)
