"""Puts the readers together: one message in, one `Intent` out. Resume phrases are read as typed, for their names."""

import re

from batonpass.analysis.intent.command import as_phrase, task_in
from batonpass.analysis.intent.labels import read_labels
from batonpass.analysis.intent.model import Control, Intent, Reply
from batonpass.analysis.intent.phrases import is_yes, meanings, split_clauses
from batonpass.analysis.intent.replies import longer_reply, whole_reply
from batonpass.analysis.intent.requests import CIRCLING, CONSENT, SHORTHAND, complains, consent, feels_stuck
from batonpass.analysis.intent.text import HAN, any_of, language_of, own_words, respell, tokens
from batonpass.analysis.intent.trigger import TRIGGER, asks_for_marathon, unquote_mode
from batonpass.analysis.intent.vocabulary import ANSWERS, FILLERS, THANKING
from batonpass.engine.values import evolve

_LONGEST_MESSAGE = 300
_PHRASES = {
    Control.RESUME_MARATHON: any_of(r"""
        [按用以]?照?长跑模式\s*续跑|(?:继续|接着做?|恢复|接续)上一?次的?(?:任务|长跑)|(?:继续|恢复)长跑(?!模式)
        |(?:resume|continue(?:\s+with)?)\s+(?:(?:the|my|our)\s+)?
            (?:(?:last|previous)\s+(?:task|marathon)|marathon(?!\s+mode))"""),
    # "The unfinished task" is whatever waits. With nothing saved it is an ordinary request, and starts no marathon.
    Control.RESUME_LINE: any_of(r"""
        接续(?:工作线)?|resume\s+(?:the\s+)?line
        |(?:继续|接着)(?:做|完成|处理)?(?:上次|之前)?(?:未完成|没有?做完|没有?完成)的(?:任务|工作)
        |(?:resume|continue(?:\s+with)?)\s+(?:(?:the|my|our)\s+)?unfinished\s+(?:tasks?|work)"""),
}
_QUOTES = "\"'`“”‘’「」『』《》<>"
_CLOSING = r"(?i)(?:[ ,，]{1,2}(?:please|thanks|now)|[ ,，]{0,2}(?:谢谢|謝謝|一下|吧|这条线))*[\s.。!！~]*\Z"
# What follows the phrase is a remark, not a name.
_REMARK = (
    r"[,;?!\n。]|\. |[吗呢]$|什么|怎么|如何| (?:after|before|when|if) "
    r"|^(?:later|tomorrow|tonight|after|when|if|once|and|but|is|does|means)(?: |$)"
)
_PART_OF_A_SENTENCE = r"^(?:包|点|入口|棒|功能|机制|规范|任务|会话|失败|之?[前后]|上面|刚才|[不没时会])|[的了是]"


def resume_phrase(text: str) -> Intent | None:
    if len(typed := text.strip()) > _LONGEST_MESSAGE or "```" in typed:
        return None
    if typed and typed[0] in _QUOTES and typed[-1] in _QUOTES:
        typed = typed[1:-1]
    # Respelled one character at a time, so that positions in it are positions in `typed`.
    aligned = "".join((respell(character) or " ")[0] for character in typed)
    for control, phrase in _PHRASES.items():
        found = re.search(phrase, aligned)
        if found and _is_courtesy(aligned[: found.start()]) and (name := _name(typed[found.end() :])) is not None:
            return Intent(control=control, target=name, bare=True)
    return None


def _is_courtesy(lead: str) -> bool:
    lead = lead.strip()
    if lead in {"", "let's", "lets"}:
        return True
    said = meanings(lead)
    return bool(said) and said <= ANSWERS | FILLERS | THANKING


def _name(rest: str) -> str | None:
    """The name in what follows the phrase: empty if nothing does, None if that is no name."""
    name = re.sub(_CLOSING, "", rest, count=1).lstrip(" \t\u3000:：")
    if name and name[0] in _QUOTES and name[-1] in _QUOTES:
        return name[1:-1].strip()
    runs_on = re.match(f"[{HAN}]", rest) and re.search(_PART_OF_A_SENTENCE, respell(name))
    return None if runs_on or re.search(_REMARK, respell(name)) else name


_LONGEST_BARE_MESSAGE = 200
# Clients return the chosen option's whole label, with the mark that the agent put at its end.
_RECOMMENDED = r"(?im)[(（\[【](?:recommended|推[荐薦])[)）\]】](?=[ \t\r.。]*+(?:$|[,，]))"
# Words that carry a trigger, circling or consent phrase without adding a task to it.
_CARRIERS = any_of("""
    能否|能不能|可以|可否|麻烦|谢谢|我们|感觉|好像|一直|还是|完全|继续|处理|执行|进入|开启|启动|使用|取消|关闭|关掉|需要|通过|为止|现在|试试|任务|上下文
    |如果|不够|的话|允许|同意|记得|直接|全部
    |[请帮我你按照用以做来吧了吗呢啊的在又都就再不要别好把它这个满快时]
    |please|ok|okay|yes|thanks|can|could|would|you|we|i|let|s|re|are|is|it|this|that|do|don|t|not|no|more|use|in|the|just
    |gets|full|fills|up|here|now|again|still|keep|going|work|finish|all|there|feels?|like|think|and|so|enable|disable|turn|on|off|stop
    |cancel|start|enter|switch|to|run|making|when|if|needed|context|runs|out""")
_GRANTS = any_of(
    "y|yes|yep|yeah|yup|sure|approved?|allow|confirm(?:ed)?|go ahead|do it|确认|同意|批准|允许|是|可以|全部"
)
_ARTICLES = {"the", "a", "an", "please", "把", "吧"}
_ONCE = (
    r"(.{0,40}?)[\s,，;.。-]{0,4}(?:\bbut |但是?)?"
    r"(?:\b(?:allow(?: it| that)? )?(?:(?:just |only )?(?:this )?once(?: only)?"
    r"|(?:just|only) this (?:one )?time|this time only)"
    r"|(?:只|仅|就)(?:此|限|允许)?这?一?次)[.。!！]?"
)


def read_message(text: str) -> Intent:
    """What a human's message asks for. It takes any text, in time linear in its length."""
    task = task_in(text)
    return _read(text) if task is None else _read_command(task)


def _read_command(task: str) -> Intent:
    """People also steer with the command: "/marathon pause", "/marathon resume"."""
    if re.fullmatch(r"resume|续跑|恢复", respell(task)):
        return Intent(control=Control.RESUME_MARATHON, bare=True)
    intent = _read(task)
    if intent.bare and (intent.reply is Reply.STOP or intent.control not in (None, Control.CONTINUE)):
        return intent
    control = intent.control if intent.bare else None  # A halt in a new task is one of its terms.
    return evolve(intent, trigger=True, control=control, bare=intent.bare or not task, pleasantry=False)


def _read(text: str) -> Intent:
    answer = without_recommendation(text)
    respelled = respell(as_phrase(answer))
    prose = own_words(unquote_mode(respelled))
    complaint = complains(prose)
    whole = None if complaint else whole_reply(respelled) or resume_phrase(answer)
    intent = whole or evolve(_request(text, respelled, prose), complains=complaint)
    # People who write Chinese also answer "ok" or "go ahead".
    borrowed = intent.bare and respelled.isascii() and len(respelled.split()) <= 2
    return evolve(intent, language="" if borrowed else language_of(prose))


def allows_once(text: str) -> bool:
    """The reply is "just this once" or the like, with nothing but a yes before it."""
    found = re.fullmatch(_ONCE, text.strip(), re.IGNORECASE | re.DOTALL)
    return bool(found and (not found[1] or read_message(found[1]).reply is Reply.CONFIRM))


def grants(text: str) -> bool:
    """A clause opens with a word that answers a question, and not merely with "ok" or with praise."""
    return any(re.match(_GRANTS, clause.strip()) for clause in split_clauses(respell(text)))


def restates(text: str, goal: str) -> bool:
    """The reply is a yes, and then only words of that goal: "yes, fix the rounding"."""
    first, *rest = split_clauses(respell(text)) or [""]
    said = set(tokens(" ".join(rest))) - _ARTICLES
    plain = len(text) <= _LONGEST_BARE_MESSAGE and not re.search("[?？吗]", text)
    return plain and len(said) > 1 and said <= set(tokens(respell(goal))) and is_yes(first, firm=True)


def without_recommendation(text: str) -> str:
    return re.sub(_RECOMMENDED, "", text)


def _request(text: str, respelled: str, prose: str) -> Intent:
    labelled = read_labels(text)
    intent = evolve(
        longer_reply(prose),
        trigger=asks_for_marathon(prose),
        circling=feels_stuck(prose),
        consent=consent(prose),
        scope=labelled.scope,
        scope_added=labelled.scope_added,
        constraints=labelled.constraints,
        acceptance=labelled.acceptance,
    )
    if intent.trigger:  # A halt in a new task is one of its terms: "review it in one go, don't change anything".
        intent = evolve(intent, control=None)
    if intent.scope or intent.scope_added or intent.constraints or intent.acceptance:
        return evolve(intent, reply=Reply.ADJUST)
    has_terms = intent.trigger or intent.consent is not None or re.search(SHORTHAND, respelled)
    if has_terms and (yes := _yes_beside_phrases(respelled, intent)):
        return evolve(yes, trigger=intent.trigger, consent=intent.consent, pleasantry=False)
    has_phrase = intent.trigger or intent.circling or intent.consent is not None
    return evolve(intent, bare=has_phrase and _states_no_task(respelled))


def _yes_beside_phrases(respelled: str, intent: Intent) -> Intent | None:
    """The yes in "确认，一口气做完" or "go ahead, and hand off automatically"."""
    if len(respelled) > _LONGEST_BARE_MESSAGE or re.search(r"[?吗]|能否|可否|能不能", respelled):
        return None
    clauses = split_clauses(re.sub(r"并且?| and |(?<=^确认)", ",", respelled))
    rest = ",".join(clause for clause in clauses if not _is_only_a_phrase(clause, intent))
    yes = whole_reply(rest) if is_yes(rest, firm=intent.consent is False) else None
    return yes if yes and yes.reply is Reply.CONFIRM else None


def _is_only_a_phrase(clause: str, intent: Intent) -> bool:
    if re.fullmatch(SHORTHAND, clause.strip()):
        return True
    occasion = intent.consent and re.search("context|上下文", clause)
    return bool(occasion or asks_for_marathon(clause) or consent(clause) is not None) and _states_no_task(clause)


def _states_no_task(respelled: str) -> bool:
    if len(respelled) > _LONGEST_BARE_MESSAGE or re.search("一口气把", respelled):
        return False
    for pattern in (TRIGGER, CIRCLING, CONSENT, _CARRIERS):
        respelled = re.sub(pattern, " ", respelled)
    return not tokens(respelled)
