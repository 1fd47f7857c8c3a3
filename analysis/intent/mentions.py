"""Finds a phrase together with the words around it, which decide whether it is meant or only talked about."""

import re
from collections.abc import Iterator

from batonpass.analysis.intent.text import any_of
from batonpass.engine.values import frozen

_REACH = 160  # Characters of context on each side; it keeps long messages linear.
_FROM_EACH_END = 50  # With more mentions than that, the middle of the message is a paste.
_SENTENCE_END = r"[;!?\n。]|\.(?=\s|$)"
_CLAUSE_END = r"[,:()【】]| - |[—–]"

_NEGATION = any_of("""
    不(?![断停错过管论够]|要停|用问|要问)|(?<![分特个区类识级告])别(?!的|人|停|问)|没(?!问题)|无需|无须|勿|禁止|避免|并非
    |not|no|never|without|avoid|cannot|(?:do|does|did|ca|wo|is|are|should|would|could)n'?t|rather than|instead of""")
# "能不能", "没写完的文档", "tests that don't pass", "it does not work so…", "做不完就…"
_NEGATES_SOMETHING_ELSE = r"""(?x) (.)不\1 | 有没有 | 要不(?!要) | why\ (?:don'?t|not)
    | (?:没|不(?![要用需想]))\w{1,4}的 | \b(?:that|which)\ \w+(?:'t|\ not)
    | ^.*(?:\b(?:so|then)\b|就|所以|的话|(?<![暂临同])时候?)"""
_QUESTION = any_of("""
    什么(?!都|也)|啥|怎么|怎样|如何|为何|是否|能否|可否|能不能|可不可以|是不是|会不会|要不要|有没有|哪|[吗么呢]$
    |^(?:what|what's|how|why|which|who|does|did|is|are|was|should|can|could|would|will|do (?:you|i|we))""")
_ASKS_ABOUT = any_of("""
    什么(?!都|也)|啥|怎么|怎样|如何|为何|是不是|会不会|有没有|哪|支持|what|what's|how|why|whether""")
_DISCUSSES = any_of("""
    了解|解释|介绍|讲讲|讲一下|说说|说明一下|想知道|听说|关于|所谓|提到|写着|写道|(?<!我)说[过的]?(?!的)|这个词|触发词|关键词|翻译|搜索|叫做?
    |explain|describe|tell me|about$|wonder|wondering|curious|says?|said|mentions?|mentioned|called|named|phrase|word
    |words|translate|grep|search for|docs? (?:on|for)""")
_INTRODUCES_A_QUOTATION = (
    r"(?:说|写着|写道|显示|输出|提示|日志|报错|says?|said|reads|wrote|prints?|shows?|log|output) ?:"
)
_WRITING = any_of(r"""
    (?:写|起草|拟)[^,.;。\n]{0,10}?(?:邮件|[封回]信|通知|公告|[周日月]报|汇报|文案|回复|文章|合同|话术)
    |(?:write|draft|compose) (?:[\w-]+ ){1,3}?(?:e-?mail|letter|memo|reply|announcement|essay|tweet|post|speech)""")


@frozen
class Mention:
    phrase: str
    before: str  # The sentence up to the phrase.
    after: str  # The rest of the sentence, with its end mark.

    @property
    def lead(self) -> str:
        """The clause up to the phrase."""
        return re.split(_CLAUSE_END, self.before)[-1].strip()

    @property
    def tail(self) -> str:
        """The clause after the phrase, without its end mark."""
        return re.split(f"{_CLAUSE_END}|{_SENTENCE_END}", self.after)[0].strip()

    @property
    def clause(self) -> str:
        return f"{self.lead} {self.phrase} {self.tail}".strip()

    @property
    def negated(self) -> bool:
        return bool(re.search(_NEGATION, re.sub(_NEGATES_SOMETHING_ELSE, "", self.lead)))

    @property
    def questioned(self) -> bool:
        ends_the_question = self.after.strip().removeprefix(self.tail).strip() == "?"
        return ends_the_question or bool(re.search(_QUESTION, self.clause))

    @property
    def reported(self) -> bool:
        """The writer names the phrase, or tells that someone used it."""
        return bool(re.search(_DISCUSSES, self.lead) or re.search(_INTRODUCES_A_QUOTATION, self.before))

    @property
    def discussed(self) -> bool:
        return self.reported or (self.questioned and bool(re.search(_ASKS_ABOUT, self.clause)))


def asks_for_writing(prose: str) -> bool:
    """Whether the task is a letter or the like, so that the rest of the message may be what it is to say."""
    return bool(re.search(_WRITING, prose))


def mentions(pattern: str, prose: str) -> Iterator[Mention]:
    matches = list(re.finditer(pattern, prose))
    del matches[_FROM_EACH_END:-_FROM_EACH_END]
    for found in matches:
        before = re.split(_SENTENCE_END, prose[max(0, found.start() - _REACH) : found.start()])[-1]
        after = prose[found.end() : found.end() + _REACH]
        end = re.search(_SENTENCE_END, after)
        yield Mention(found[0], before, after[: end.end()] if end else after)
