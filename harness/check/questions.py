"""What an agent's words ask of the user."""

import re

from batonpass.analysis.intent import fold
from batonpass.analysis.intent.deeds import DEED, deeds_in
from batonpass.analysis.intent.text import any_of, tokens

_BREAK = re.compile(r"(?<=[.!?])[*_)\"”]*\s+|(?<=[。！？])|\n|(?<=[^\x00-\x7f][?!])")
_ASKS = re.compile(
    r"\?\W*$|^\W*(?:请问|是否|blocked\b)|吗\W*$|请(?:您|你)?(?:确认|提供|告诉|告知|指示|选择|回复)|需要(?:您|你)|等待?(?:您|你)"
    r"|please (?:confirm|advise|tell|choose|provide|send|share|approve|reply|add|set|log in|install)"
    r"|let me know (?:once|when|which|what|how)|can(?:'t|not) (?:go on|continue|proceed) (?:without|until)"
    r"|\bi need (?:you|.{1,80} (?:from you|before (?:i|we)))|(?:waiting (?:for|on)|need) your"
)
_GOING_ON = any_of("""
    continue|proceed|start|(?:go|move|carry) on|keep going|go ahead|ready for|anything else|继续|开始|接着|往下""")
_POLITE = any_of("""
    shall|should|can|may|would|do|is|it|are|want|like|you|i|we|me|to|with|on|the|ok|okay|please|confirm|that|and|now|then
    |next|rest|remaining|of|work|batch(?:es)?|steps?|b\\d+|\\d+|请问|是否|确认|需要|可以|执行|下一|批次|剩[下余]|[请您你我们要不吗呢的做个步批]""")
_FOR_PERMISSION = re.compile(
    f"{_GOING_ON}|{any_of('ok|okay|alright|confirm|approv(?:e|al)|agree|(?:run|do) (?:it|that|this|so|them)')}"
    r"|\b(?:fine|good|objections?|(?:shall|should|may|can) i)\W*$|确认|同意|批准|执行|[可行好]以?吗|没问题"
)
# What the agent rules out, or has done already, is not part of its proposal.
_NOT_PROPOSED = re.compile(
    r"(?:(?:\bnot|n't|\bnever|\bwithout|\bno need to|\binstead of|\bskip(?: the)?"
    r"|(?<![要能可删推])不[会再要]?|无需|没有|已经?)"
    rf"(?: ?(?:be|going|to|run|git|force-?|执行|运行|强制?|`))* ?{DEED}"
    r"(?![^,;]* (?:without your|without approval|unless you|until you))"
    r"|\b(?:i|we|have|ve|already|just) (?:deleted|removed|pushed)\b)[^,;]*"
)
# Nor is deleting a file, if only code in it is to be removed, or the file is to be kept.
_NO_FILE = re.compile(
    rf"{DEED}(?: \w+){{0,3}}? (?:imports?|functions?|methods?|variables?|lines?|comments?|parameters?)\b[^,;]*"
    rf"|{DEED}[^,;]{{0,12}}?(?:导入|函数|变量|注释|参数)[^,;]*|(?:\bkeep|保留)(?! going)(?:(?!{DEED})[^,;])*"
)
# A risk ahead, or something lacking, makes "Shall I continue?" a real question.
_GROUND_TO_ASK = re.compile(
    rf"(?:\b(?:will|would|going to|about to|needs? to|have to|plan to|want to|next)\b|'ll|'d|[要将会]|准备|打算|接下来)"
    rf".{{0,60}}?(?:{DEED}|overwrite|覆盖)|\b(?:i|we) (?:don't|do not) have\b|\bno access\b|没有权限"
)
_OPTION = re.compile(r"\s*(?:[-*•]|\(?(?:\d{1,2}|[A-Da-d])[.)、]|$)")
_STEM_CHARS = 3


def sentences(text: str) -> list[str]:
    return [folded for piece in _BREAK.split(text.replace("’", "'")) if (folded := fold(piece))]


def asks(sentence: str) -> bool:
    return bool(_ASKS.search(sentence))


def closing_words(text: str, most: int) -> str:
    """The end of a message, or the question that a closing list gives the options for."""
    lines = text.splitlines()
    while lines and _OPTION.match(lines[-1]):
        lines.pop()
    lead = "\n".join(lines)[-most:]
    return lead if lead and any(map(asks, sentences(lead)[-1:])) else text[-most:]


def needs_the_user(text: str, ahead: str) -> bool:
    """The text asks for more than permission to continue with the planned work `ahead`."""
    questions = list(filter(asks, sentences(text)))
    if not all(_only_to_go_on(question, ahead) for question in questions):
        return True
    return bool(questions) and any(map(_GROUND_TO_ASK.search, _proposed(text)[-3:]))


def _proposed(text: str) -> list[str]:
    return [_NO_FILE.sub(" ", _NOT_PROPOSED.sub("", sentence)) for sentence in sentences(text)]


def _only_to_go_on(question: str, ahead: str) -> bool:
    planned = {word[:_STEM_CHARS] for word in tokens(fold(ahead))}
    rest = tokens(re.sub(f"{_GOING_ON}|{_POLITE}", " ", question))
    return bool(re.search(_GOING_ON, question)) and all(word[:_STEM_CHARS] in planned for word in rest)


def proposal_in(text: str) -> tuple[str, str]:
    """What a yes to the text agrees to, and all that it may point back to, as in "May I delete that file?"."""
    offered = _proposed(text)
    question, whole = "\n".join(filter(asks, offered)), "\n".join(offered)
    if deeds_in(question):
        return question, whole
    return (whole, whole) if not question or _FOR_PERMISSION.search(question) else (question, question)
