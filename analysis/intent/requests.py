"""What a user may say within a longer message: "we are going in circles", "still broken", and consent to a baton."""

import re

from batonpass.analysis.intent.mentions import Mention, asks_for_writing, mentions
from batonpass.analysis.intent.text import any_of, tokens

CIRCLING = any_of(r"""
    (?:原地)?打转|原地踏步|[兜绕]圈子|鬼打墙|(?:没有?|毫无|无)(?:任何|什么|啥|一点)?进展|一点进展[都也]没有?
    |换(?:一?[个种条]|一?下)?思路|思路换一?[下换]|(?:going|go|running|went) (?:a?round )?(?:and round )?in circles
    |(?:no|zero) (?:real )?progress|(?:not|(?:are|is|have)n'?t) (?:making|made) (?:any )?progress
    |(?:try|take|use|need) (?:a (?:completely |totally )?different|another) approach|getting nowhere
    |not getting anywhere|(?:you'?re|you are|we'?re|we are) stuck in a loop""")
_SUPPOSED = any_of("如果|假如|要是|万一|一旦|若|if|when|whenever|unless|in case|once")
_STOP_DOING_IT = r"(?:别|不要)[再总老一在]|别$|不要$|don'?t keep|stop$"
# Other things turn in circles or make no progress too, so those phrases need us, the work, or nobody as their subject.
_HAS_A_SUBJECT = r"打转|circles|进展|踏步|圈子|progress"
_ABOUT_US = any_of("""
    [你我咱]|感觉|好像|似乎|思路|问题|这(?!个?(?:项目|周|月))|半天|小时|[改试修调][了来]|^(?:怎么|别|不要|完全|根本|[又还都在再总老是一直]|原地)*$
    |we|you|i|this|it|there|feels?|seems?|agent|^(?:still|stop|quit|just|keeps?|don'?t keep)$""")
_ON_SCREEN = any_of("图标|动画|光标|进度条|页面|按钮|spinner|icon|cursor|shows?|prints?|reports?")
_PROGRESS_AS_A_THING = any_of("bars?|indicators?|output|events?|files?|callbacks?|updates?|messages?|reports?|is shown")

_FAULT = r"(?:[a-z]{0,30}errors?|issues?|problems?|bugs?|failures?|crash|exception|warnings?)"
_NO_BETTER = any_of(rf"""
    still (?:[\w']+ ){{0,3}}?(?:broken|fail(?:s|ed|ing)?|crash(?:es|ing)|hang(?:s|ing)|throw(?:s|ing)|erroring|wrong
        |stuck|red|flaky|missing|happen(?:s|ing)|tim(?:es|ing) out|{_FAULT})
    |(?:it|this|that)(?:'?s| is) still (?!working|running|going|passing|being)[a-z]+ing|i still (?:see|get)
    |still (?:the same|nothing|no (?:luck|good|change))
    |still (?:not|(?:does|do|is|are|wo|ca|did)(?:n'?t| not)|cannot)
        (?! (?:sure|clear|convinced|want|like|think|know|understand|get (?:it|why)|need|have to))
    |(?:^|(?<=[,.] )|(?:get|getting|got|see|seeing) (?:the )?)(?:exact )?same (?:{_FAULT}|result|thing(?=[,.!]|$))
    |(?:^|(?<=[,.] )|(?:that|this|it|fix|change) )
        (?:did(?:n'?t| not) (?:help|work|fix|change anything)|made no difference)
    |(?:^|(?<=[,.] ))(?:no luck|nothing changed|not fixed)|(?:broken|fail(?:s|ed|ing)|crash(?:es|ed|ing)) again
    |{_FAULT} (?:persists?|is (?:still (?:there|here)|back))
    |(?:(?<!我)还|还是|仍然?|依然|依旧|照样)(?:会|在|有|一直|一样的?|同样的?|这个|那个){{0,4}}
        (?:不行|不对|报.{{0,8}}错|出错|错误?|失败|崩|挂|卡[住死顿]|超时|白屏|闪退|[问毛][题病]|老样子|无法|不能(?=[^,]*[用行开动录])
            |没有?(?:用|好|反应|效果|生效|解决|修好|变化?)|不(?:工作|生效|显示|通过|起作用|管用)|\w不[了开通过起上出动])
    |还是(?:一样|这样|那样)(?![吧做的写])|又(?:报错|失败|崩|挂|出错|不行)
    |(?:问题|错误|报错|bug ?)(?:还在|依旧|仍然?存在|没有?解决)
    |^(?:同样|一样)的(?:错误|报错|问题)|(?:改了|试了)也?(?:没用|不行)|^没有?(?:用|效果)啊?(?!\w)""")
# The fault is supposed, wished for, or asked about.
_NO_REPORT = any_of(
    "make sure|ensure|check|verify|should|must|whether|would|might|确保|确认|看看|是否|是不是|应该|还是.*还是"
)

_NEW_SESSION_ZH = r"(?:(?:创建|开启?|启动|起|换|建)一?个?新的?|(?:新开|新建|换)一?个?)(?:会话|对话|窗口)"
_NEW_SESSION_EN = r"(?:a )?(?:new|fresh|another) (?:session|chat|conversation)s?"
CONSENT = any_of(rf"""
    自动(?:接续|续跑|交接|接力)|自动(?:帮我)?{_NEW_SESSION_ZH}(?=继续|接着|接续|续跑|[^\w]|吧|了|$)
    |新的?会话[里中]?自动(?:继续|接着)
    |auto(?:matic)?[ -]?hand[ -]?(?:off|over)s?|hand(?:ing)?[ -]?(?:it |this )?(?:off|over) automatically
    |automatically hand (?:it |this )?(?:off|over)
    |(?:(?:continue|continuing|carry on|resume) automatically|(?:automatically |auto-?)(?:continue|resume))
        [ ]in {_NEW_SESSION_EN}
    |(?:continue|carry on|resume) in {_NEW_SESSION_EN} automatically
    |automatically (?:start|open|create) {_NEW_SESSION_EN}|(?:start|open|create) {_NEW_SESSION_EN} automatically""")
# Too loose to give consent, but clear enough to take it back.
SHORTHAND = any_of("自动继续|(?:continue|continuing|carry on|resume) automatically|automatically (?:continue|resume)")
_WITHDRAWS_BEFORE = any_of(
    "取消|关闭|关掉|停止|停用|禁用|撤销|撤回|stop|cancel|disable|turn off|switch off|withdraw|revoke"
)
_WITHDRAWS_AFTER = any_of("(?:功能)?[就先也]?(?:取消|关闭|关掉|关了|停掉|算了|不要|不用|不需要|别)|off")
_POLITE_REQUEST = any_of(
    "能否|可否|能不能|可不可以|可以|能|请(?!问)|帮我|麻烦|(?:can|could|would|will) (?:you|we)|please"
)
_TOPIC = r"[的是时会有很太不没了过后中和与]|功能(?!打?开)|机制|失败|报错|出错|怎么|这个(?:词|功能)|" + any_of(
    "is|was|does|did|has|seems|works?|means|fails?|failed|broke|would|feature|docs?|code|tests?|option|setting|bug"
)
# A request is the phrase with only known words before it and after it in its clause.
_ASKS = any_of("""
    ^确认|好的|请|帮我|麻烦|你|我?(?:同意|允许|批准|授权你?)|我(?:想要|要|希望你?)|能否|可否|能不能|可不可以|可以|能
    |直接|也|都|再|并且?|然后|记得
    |开启|打开|启用|使用|用|yes|ok|okay|sure|please|just|also|now|so|(?:you|we) (?:can|may|should)
    |(?:can|could|would|will) (?:you|we)
    |feel free to|remember to|go ahead|let'?s|i(?: want|'d like| would like)(?: you to)?
    |i (?:allow|approve|agree to|consent to)
    |you have my (?:permission|consent) to|(?:it'?s )?(?:ok|okay|fine) to|enable|(?:turn|switch)(?: on)?|use
    |allow|do an?
    |(?:.* )?marathon(?: mode)? with""")
_OCCASION = (
    r".*(?:就|的话|时候?|满了|不够了?|用完了?|之?后|\b(?:then|and)\b)"
    r"|(?:if|when|whenever|once) .*\b(?:out|full|low|needed|necessary|context|tokens|finish|up)\b"
)
_NOUN = r"auto(?:matic)?[ -]?hand"
_ROUNDS_OFF = any_of("""
    [吧吗哈啊呀]|一?下|就[行好可]以?了?|即可|继续|接着|下去|做|处理|完成?|打?开|开启|功能|谢谢|可以|好吗
    |把.{1,20}[做跑改]完|直?到.{1,20}(?:完|完成|为止|通过)
    |please|on|now|too|thanks|(?:if|when|whenever|as) (?:needed|necessary|required)|for (?:this|the) \\w+
    |from now on""")
# After a verb, a clause may go on to say when or what for, unless that leaves the decision to the user.
_GOES_ON = r"(?:when|whenever|if|as|until|once|after|for|to|and|so|at)\b(?!.*\b(?:i|me|my|is bad|would|not|never)\b)"
_TAKEN_BACK = any_of(r"""
    ^\W*(?:no|not|nope|nah|never|off|disabled|false|maybe|later|just kidding)(?! need to ask)
    |^\W*(?:还是)?(?:不要|不用|不行|不需要|不必|算了|免了|才怪|再说|以后再说|关闭?)[了吧]?\W*$""")
_INTERRUPTED_NO = r"(?:please |请)?(?:do not|don'?t|never|不要|别|千万别|不许) ?, ?[^,]+,"  # "Never, ever, …"
_REPORT = any_of("""
    [他她它]|结果|居然|竟然|昨天|上次|刚才|[怕烦]|担心|讨厌|我(?:同意|确认|批准|说|回来)|问过?我
    |yesterday|last (?:time|night)""")
_SOMETHING_ELSES_DOING = any_of("""
    昨天|上次|刚才|已经|[他她它]|实现|修复|测试一下|开发|(?<![开新])会$|程序|应用|客户端|用户|页面
    |implement|fix(?: the)?$|test(?: the)?$|document|debug|(?:it|app|client|server|page) (?:should|will|would|can)""")


def feels_stuck(prose: str) -> bool:
    stuck = list(filter(_is_stuck, mentions(CIRCLING, prose)))
    if stuck and asks_for_writing(prose):
        return any(re.match(any_of("你|you"), mention.clause) for mention in stuck)
    return bool(stuck)


def _is_stuck(mention: Mention) -> bool:
    if mention.negated and not re.search(_STOP_DOING_IT, mention.lead):
        return False
    if mention.negated and "思路" in mention.phrase:
        return False
    if re.search(_HAS_A_SUBJECT, mention.phrase) and not re.search(_ABOUT_US, mention.lead):
        return False
    return not (
        re.search(_SUPPOSED, mention.before)
        or re.search(_ON_SCREEN, mention.lead)
        or re.match(_PROGRESS_AS_A_THING, mention.tail)
        or re.match("的话|就|时|是什么|是啥", mention.tail)
        or mention.reported
    )


def complains(prose: str) -> bool:
    """Whether the message says that a fix did not work."""
    return any(map(_reports_a_fault, mentions(_NO_BETTER, prose.strip())))


def _reports_a_fault(mention: Mention) -> bool:
    supposed = re.search(_SUPPOSED, mention.lead) or re.search(_NO_REPORT, mention.lead)
    asked = re.match(any_of("is|are|was|do|does|did|will|can"), mention.lead)
    open_ended = re.search("^(?:的话|就|时|to )|[吧吗]$", mention.tail)
    return not (supposed or asked or open_ended or mention.negated)


def consent(prose: str) -> bool | None:
    """True if the message asks for automatic handoff, False if it withdraws that. The last word counts."""
    stances = [stance for mention in mentions(CONSENT, prose) if (stance := _stance(mention)) is not None]
    if stances:
        return stances[-1]
    return False if any(_stance(mention) is False for mention in mentions(SHORTHAND, prose)) else None


def _stance(mention: Mention) -> bool | None:
    if mention.discussed or (mention.questioned and not re.search(_POLITE_REQUEST, mention.lead)):
        return None
    if re.match(_WITHDRAWS_AFTER, mention.tail):
        return False
    if re.match(_TOPIC, mention.tail) and mention.tail not in ("了", "功能"):
        return None
    order = re.split(r"就|的话|\b(?:then|and)\b", mention.lead)[-1]
    if mention.negated or re.search(_WITHDRAWS_BEFORE, order):
        return False
    if re.search(_SOMETHING_ELSES_DOING, order) or mention.tail == "了" or (mention.tail == "功能" and not order):
        return None
    return True if _is_request(mention) else None


def _is_request(mention: Mention) -> bool:
    occasion = re.match(_OCCASION, mention.lead)
    lead = mention.lead[occasion.end() if occasion else 0 :].strip()
    rest = mention.after.strip().removeprefix(mention.tail)
    if (
        not _consists_of(_ASKS, lead)
        or re.search(_TAKEN_BACK, rest)
        or re.match(_INTERRUPTED_NO, mention.before.strip())
    ):
        return False
    if occasion and re.search(_REPORT, occasion[0]):
        return False
    if re.match(_NOUN, mention.phrase) and not lead:
        # With no verb it may be an item of a list: "timers and auto handoff".
        return not occasion and _consists_of(_ROUNDS_OFF, f"{mention.tail} {rest}")
    return _consists_of(_ROUNDS_OFF, mention.tail) or bool(re.match(_GOES_ON, mention.tail))


def _consists_of(phrases: str, text: str) -> bool:
    return not tokens(re.sub(phrases, " ", text))
