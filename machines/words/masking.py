"""Hides credentials in text that is about to be stored. It masks only what is almost surely one."""

import re

MASK = "[secret]"

_PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:[\w+/=\s\\:,]|-(?!-))*+(?:-----END [A-Z ]{0,50}-----)?"
)
_KNOWN_SHAPE = r"""(?ax) \b(?<!-) (?:
      sk-(?=[\w-]{0,80}[A-Z\d])(?=[\w-]{0,80}[A-Za-z\d]{16})[\w-]{20,} | [sr]k_(?:live|test)_\w{16,}
    | gh[pousr]_[A-Za-z\d]{30,} | github_pat_\w{30,} | glpat-[\w-]{20,} | xox[abeprs]-[\w-]{10,}
    | (?:AKIA|ASIA)[A-Z\d]{16}\b | AIza[\w-]{35} | (?:hf|npm)_[A-Za-z\d]{30,} | pypi-AgE[\w-]{30,}
    | eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]* )"""

_NOUN = r"(?:api[_-]?key|(?:secret|access|private)[_-]?key|token|secret|password|passwd)"
_LITERAL = r"[^\s\"'`$<{\[(%*=\\][^\s\"'`;&|,()\[\]{}\\]*+(?![(\[])"
_QUOTED_LITERAL = r"(?<=\")[^\"\n$<{\[%*][^\"\n]{2,200}(?=\")|(?<=')[^'\n$<{\[%*][^'\n]{2,200}(?=')"
_HAS_A_DIGIT = r"(?=[^\s\"']{0,80}\d)"
_NOT_A_SECRET = r"(?i)\d{1,5}|true|false|none|null|(?:self|os|settings|config|args|process|env)\..*|[~.]{0,2}/.*"

# Each pattern names the part to keep, then the part to hide.
_IN_CONTEXT = (
    r"(?P<kept>://[^\s/:@]{0,200}:)(?P<value>[^\s/@$<{\[%*][^\s/]{0,200})(?=@[\w\[])",
    r"(?i)(?P<kept>authorization[\"']?: ?[\"']?(?:bearer|basic|token) )(?P<value>[\w.~+/-]{6,}=*)",
    rf"(?P<kept>\bBearer ){_HAS_A_DIGIT}(?P<value>[\w.~+/-]{{16,}}=*)",
    # An environment variable, but not a key that only sorts or indexes.
    r"(?P<kept>(?:(?<!SORT)(?<!CACHE)(?<!PRIMARY)(?<!FOREIGN)(?<!PUBLIC)(?<!PARTITION)_KEY|APIKEY|TOKEN|SECRET|PASSWORD|PASSWD)"
    rf"=[\"']?)(?P<value>{_QUOTED_LITERAL}|{_LITERAL})",
    rf"(?i)(?P<kept>(?:--|[?&])[a-z_-]{{0,20}}{_NOUN}=[\"']?)(?P<value>{_QUOTED_LITERAL}|{_LITERAL})",
    # In code and configuration a name proves little, so the value must look generated too.
    rf"(?i)(?P<kept>{_NOUN}[\"']? ?[:=] ?[\"']){_HAS_A_DIGIT}(?P<value>[\w+/=.!@#-]{{8,200}})(?=[\"'])",
    rf"(?i)(?P<kept>{_NOUN}(?:: | ?= ?))(?=(?:[a-z+/-]{{0,40}}\d){{3}})(?P<value>[\w+/-]{{16,}}+=*)(?![.(\[])",
)
# Whatever a pattern matches holds one of these. Most texts hold none, and looking is far cheaper than matching.
_SHAPE_CUES = (
    *("private key", "sk-", "k_live_", "k_test_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "_pat_", "glpat-", "xox"),
    *("akia", "asia", "aiza", "hf_", "npm_", "pypi-", "eyj"),
)
_NOUN_CUES = ("_key", "-key", "ikey", "tkey", "skey", "ekey", "token", "secret", "passw")
_CONTEXT_CUES = (("://",), ("authorization",), ("bearer ",), *[_NOUN_CUES] * 4)
_CUES = tuple(dict.fromkeys(cue for cues in (_SHAPE_CUES, *_CONTEXT_CUES) for cue in cues))


def mask_secrets(text: str) -> str:
    """The text with each credential replaced by `[secret]`. Masking it again changes nothing."""
    lowered = text.lower()
    if not any(map(lowered.__contains__, _CUES)):
        return text
    if any(cue in lowered for cue in _SHAPE_CUES):
        text = re.sub(_KNOWN_SHAPE, MASK, re.sub(_PRIVATE_KEY, MASK, text))
    for cues, pattern in zip(_CONTEXT_CUES, _IN_CONTEXT, strict=True):
        if any(cue in lowered for cue in cues):
            text = re.sub(pattern, _hide, text)
    return text


def _hide(found: re.Match[str]) -> str:
    return found[0] if re.fullmatch(_NOT_A_SECRET, found["value"]) else found["kept"] + MASK
