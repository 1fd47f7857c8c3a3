"""Puts the readers together: one message in, one `Intent` out."""

import re

from attrs import evolve

from batonpass.machines.words.labels import read_labels
from batonpass.machines.words.language import language_of
from batonpass.machines.words.model import Intent, Reply
from batonpass.machines.words.replies import longer_reply, whole_reply
from batonpass.machines.words.requests import CIRCLING, CONSENT, consent, feels_stuck
from batonpass.machines.words.resume import resume_phrase
from batonpass.machines.words.text import any_of, own_words, respell, tokens
from batonpass.machines.words.trigger import TRIGGER, asks_for_marathon, unquote_mode

_LONGEST_BARE_MESSAGE = 200
# Clients return the chosen option's whole label, with the mark that the agent put at its end.
_RECOMMENDED = r"(?im)[(（\[【](?:recommended|推[荐薦])[)）\]】](?=[ \t\r.。]*+(?:$|[,，]))"
# Words that carry a trigger, circling or consent phrase without adding a task to it.
_CARRIERS = any_of("""
    能否|能不能|可以|可否|麻烦|谢谢|我们|感觉|好像|一直|还是|完全|继续|处理|执行|进入|开启|启动|使用|取消|关闭|关掉|需要|通过|为止|现在|试试|任务|上下文
    |[请帮我你按照用以做来吧了吗呢啊的在又都就再不要别好把它这个满快时]
    |please|ok|okay|yes|thanks|can|could|would|you|we|i|let|s|re|are|is|it|this|that|do|don|t|not|no|more|use|in|the|just
    |here|now|again|still|keep|going|work|finish|all|there|feels?|like|think|and|so|enable|disable|turn|on|off|stop
    |cancel|start|enter|switch|to|run|making|when|if|needed|context|runs|out""")


def read_message(text: str) -> Intent:
    """What a human's message asks for. It takes any text, in time linear in its length."""
    answer = without_recommendation(text)
    respelled = respell(answer)
    prose = own_words(unquote_mode(respelled))
    intent = whole_reply(respelled) or resume_phrase(answer) or _request(text, respelled, prose)
    # People who write Chinese also answer "ok" or "go ahead".
    borrowed = intent.bare and respelled.isascii() and len(respelled.split()) <= 2
    return evolve(intent, language="" if borrowed else language_of(prose))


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
    if intent.scope or intent.scope_added or intent.constraints or intent.acceptance:
        return evolve(intent, reply=Reply.ADJUST)
    has_phrase = intent.trigger or intent.circling or intent.consent is not None
    return evolve(intent, bare=has_phrase and _states_no_task(respelled))


def _states_no_task(respelled: str) -> bool:
    if len(respelled) > _LONGEST_BARE_MESSAGE or re.search("一口气把", respelled):
        return False
    for pattern in (TRIGGER, CIRCLING, CONSENT, _CARRIERS):
        respelled = re.sub(pattern, " ", respelled)
    return not tokens(respelled)
