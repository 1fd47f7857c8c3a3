"""The resume phrases. They are read from the text as typed, because the name that follows must stay as it is."""

import re

from batonpass.machines.words.model import Control, Intent
from batonpass.machines.words.senses import senses
from batonpass.machines.words.text import HAN, any_of, respell
from batonpass.machines.words.vocabulary import ANSWERS, FILLERS, THANKING

_LONGEST_MESSAGE = 300
_PHRASES = {
    Control.RESUME_MARATHON: any_of(r"""
        [按用以]?照?长跑模式\s*续跑|(?:继续|接着做?|恢复|接续)上一?次的?(?:任务|长跑)|(?:继续|恢复)长跑(?!模式)
        |(?:resume|continue)\s+(?:(?:the|my|our)\s+)?(?:(?:last|previous)\s+(?:task|marathon)|marathon(?!\s+mode))"""),
    Control.RESUME_LINE: any_of(r"接续(?:工作线)?|resume\s+(?:the\s+)?line"),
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
    said = senses(lead)
    return bool(said) and said <= ANSWERS | FILLERS | THANKING


def _name(rest: str) -> str | None:
    """The name in what follows the phrase: empty if nothing does, None if that is no name."""
    name = re.sub(_CLOSING, "", rest, count=1).lstrip(" \t\u3000:：")
    if name and name[0] in _QUOTES and name[-1] in _QUOTES:
        return name[1:-1].strip()
    runs_on = re.match(f"[{HAN}]", rest) and re.search(_PART_OF_A_SENTENCE, respell(name))
    return None if runs_on or re.search(_REMARK, respell(name)) else name
