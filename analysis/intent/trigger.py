"""Does the message ask for a marathon? The phrase must be there, and be used as an instruction."""

import re

from batonpass.analysis.intent.mentions import Mention, asks_for_writing, mentions
from batonpass.analysis.intent.text import HAN, any_of

_MODE = "长跑模式|marathon[ -]mode"
TRIGGER = any_of(f"""
    {_MODE}|持续执行|连续推进|直接做完|分阶段交付|直到验收|一口气(?:全部?|都)?做完|按照?验收标准做完
    |一口气把[^,.;!?\\n。]{{1,30}}?做完|as a marathon|in one go|until (?:it|they|everything) pass(?:es)? acceptance""")

_POLITE_REQUEST = any_of("帮我|帮忙|麻烦|请(?!问)|(?:can|could|would|will) you")
_SUPPOSED = any_of("如果|假如|要是|万一|if|suppose|whenever")

_TOPIC_ZH = (
    r"[的是时会有能可很太不没了过后中里和与跟吗呢]|下(?![去面列])|之[后前]|以后|期间|这个(?:词|模式|说法)"
    r"|已|就算|就不|就别"
    r"|续跑|功能|模式|机制|原理|逻辑|相关|文档|好用|失败|报错|出错|导致|真|挺|比|容易|风险|先不|暂时不|那天|才"
)
_REPORT_ZH = r"""(?x) ^我?们?(?:昨天|上次|上周|之前|以前|刚才)(?!.{0,6}的) | (?:已经|曾经|终于)(?!.{0,6}的)
    | (?<!其)[他她]|同事|老板|别人|有人|一般|通常|正在|总是 | ^我(?![们要想希需的])
    | (?:退出|关闭|关掉|取消|停止|结束)$"""
# The phrase is a thing that the request is about, or what somebody else is to do.
_NOUN_AFTER = r"(?:[里中的为成]|加上|加入|删掉|去掉|采用|写上?|强调|说明|告诉.{0,8}|[将会应须可]|[甲乙对]方.{0,4})$"
_TAKES_AN_OBJECT = (
    r"(?:给|把|对|在|修复?|实现|开发|测试|重构|优化|检查|完善|设计|增加|添加|新增|删除|支持|看看?|一个|这个)$"
)
_NOUN_BEFORE = (
    r"[那这]一?[条段节句页章项几]|[一二两三四五几]个?[词字]|[改换写译][成为]|[删去]掉|删除|条款|方案|计划|合同|协议"
)
_COURTESY_ZH = r"""(?x)(?:请|麻烦|帮我|给我|你|那|就|然后|接下来|现在|这次|后面|并且?|再|直接|务必|一直
    |我?(?:们|希望|需要|想让|要)|\d[.、]|[-* ])*"""
_CHOOSES_MODE_ZH = r"(?:按照?|用|以|走|进入|开启?|启动|启用|打开|切换?[到成]|改成|来个?)$"

_COURTESY_EN = r"""(?x)(?:(?:please|pls|now|just|then|and|so|ok|okay|also|let'?s|go\ ahead\ and|try\ to|[-*]|\d[.)]
    |(?:can|could|would|will)\ you|i(?:\ want|\ need|'d\ like|\ would\ like)(?:\ you\ to)?
    |you\ (?:can|should))(?:\ |$))*"""
# Verbs for doing a job. "Read the file in one go" is about the program, so verbs for moving data are left out.
_WORK_VERB = any_of("""
    do|finish|complete|implement|fix|refactor|migrate|port|build|rewrite|write|convert|upgrade|update|clean|tidy|handle
    |tackle|work|keep|continue|carry|run|get|take|go|knock|ship|deliver|treat|resolve|address|rename|remove|replace|add
    |document|test|audit|optimi[sz]e|translate|wrap|push through|iterate|execute|create|move
    |rework|redo|redesign|restructure|reorgani[sz]e|simplify|polish|harden|improve|extract|debug|repair|solve|make|change
    |split|merge|dedupe|deduplicate|review|apply|set up|sort
    |(?:this|it|these|everything|all of (?:this|it)) done""")
# The other phrases are used of nothing but jobs, so any verb will do: all but a subject, or a wish to be told about it.
_NO_ORDER = any_of("""
    i|we|you|he|she|they|it|the|an?|this|that|these|those|my|our|your|his|her|their|there|here|some\\w*|every\\w*|no\\w*
    |last|yesterday|today|earlier|once|after|before|while|since|how|what|why|who|tell|show|explain|describe|see|look
    |[a-z]+(?:ed|ing|ly|[^s]s)|\\S*[^a-z ]\\S*""")
_ABOUT_THE_PROGRAM = any_of("""
    so|(?:that|which) [a-z]+s|where|when|because|to (?:read|load|fetch|send|parse|process|write)
    |(?:button|option|flag|way|method|endpoint|command|ability|support) (?:to|for)""")
_CHOOSES_MODE_EN = (
    r"(?:use|using|enter|start|enable|activate|turn on|(?:switch|go) (?:in)?to|in|with|under|go)(?: the)?$"
)
_TOPIC_EN = any_of("""
    is|was|does|did|has|seems|looks|sounds|works?|means|fails?|failed|breaks|broke|crashe[sd]|would|will|can|off|'s
    |feature|docs?|documentation|section|flag|option|setting|button|toggle|banner|tests?|code|support|runner|training""")


def unquote_mode(respelled: str) -> str:
    """In 用“长跑模式”做, the marks only set off a name."""
    return re.sub(rf"(按|用|以|进入|开启|\bin |\buse )[\"“「'`]({_MODE})[\"”」'`]", r"\1\2", respelled)


def asks_for_marathon(prose: str) -> bool:
    orders = list(filter(_is_instruction, mentions(TRIGGER, prose)))
    if orders and asks_for_writing(prose):
        return any(
            order.phrase.isascii() or re.fullmatch(_COURTESY_ZH, order.lead) or re.fullmatch(_MODE, order.phrase)
            for order in orders
        )
    return bool(orders)


def _is_instruction(mention: Mention) -> bool:
    if mention.negated or mention.discussed or re.search(_SUPPOSED, mention.lead):
        return False
    if mention.questioned and not re.search(_POLITE_REQUEST, mention.lead):
        return False
    in_english = mention.phrase.isascii() and not re.search(f"[{HAN}]$", mention.lead)
    return _orders_in_english(mention) if in_english else _orders_in_chinese(mention)


def _orders_in_chinese(mention: Mention) -> bool:
    lead, tail = mention.lead, mention.tail.removesuffix("吗")
    if re.match(_TOPIC_ZH, tail) or re.search(_REPORT_ZH, lead):
        return False
    opens_the_clause = bool(re.fullmatch(_COURTESY_ZH, lead))
    if re.fullmatch(_MODE, mention.phrase):
        return not tail.startswith("这个功能") and (opens_the_clause or bool(re.search(_CHOOSES_MODE_ZH, lead)))
    if re.search("[改换写译][成为]$", lead) or (re.match(_NOUN_BEFORE, tail) and "做完" not in mention.phrase):
        return False
    if mention.phrase == "持续执行":  # Scripts and services do that too.
        return opens_the_clause or "你" in lead or bool(re.match(r"(?:直?到|直至).{0,8}(?:完|验收|通过)", tail))
    names_a_thing = re.search(_NOUN_AFTER, lead) or re.search(_TAKES_AN_OBJECT, lead)
    return opens_the_clause or "做完" in mention.phrase or not names_a_thing


def _orders_in_english(mention: Mention) -> bool:
    if re.match(_TOPIC_EN, mention.tail):
        return False
    order = re.sub(_COURTESY_EN, "", mention.lead, count=1)
    if not order:
        return True
    if re.search(_ABOUT_THE_PROGRAM, order):
        return False
    is_a_job = bool(re.match(_WORK_VERB, order)) or (mention.phrase != "in one go" and not re.match(_NO_ORDER, order))
    if not re.fullmatch(_MODE, mention.phrase):
        return is_a_job
    chosen = re.search(rf"(?<![a-z]){_CHOOSES_MODE_EN}", order)
    is_the_fault = re.search(r"\b(?:bug|typo|crash|error|issue) in$", order)
    return bool(chosen and not is_the_fault and (is_a_job or chosen.start() == 0))
