"""Compares two texts."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import pairwise

from batonpass.analysis.intent.text import HAN, any_of, fold, respell, tokens

_COMPARED = 3000  # Characters from each end of a long text.
_SAME_IDEA = 0.85

_ADDS_NOTHING = any_of("""
    再次?|重新|继续|还是|尝试|试试|试一下|一下|一点|一些|这次|应该|可能|需要|[把将的了吧请]
    |the|an?|to|of|it|i|we|will|just|again|try|trying|retry|once|more|further|even|maybe|should|this time|please""")
_SYNONYMS = {
    " raise ": any_of("调大|调高|增大|加大|提高|增加|改大|(?:increas|rais)(?:e[sd]?|ing)|bump(?:s|ed|ing)?"),
    " lower ": any_of("调小|调低|减小|降低|减少|改小|(?:decreas|reduc)(?:e[sd]?|ing)|lower(?:s|ed|ing)?"),
}
# Two texts that differ in one of these say different things, however alike the rest is.
_DECISIVE = r"[不没无非未]|not?|never|without|raise|lower|.*[\d_].*|\W+"
_DIRECTED = r"[从到成为而先前后替]|instead|from|before|after|than|with|into"
_ANSI = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\([A-Z])"


def similarity(a: str, b: str) -> float:
    """The share of words, and of pairs of neighbouring words, that the texts have in common: 0 to 1."""
    first, second = (tokens(fold(_ends(text))) for text in (a, b))
    return _likeness(first, second) if first or second else float(a.strip() == b.strip())


def same_idea(a: str, b: str) -> bool:
    """Whether one text merely repeats the other."""
    first, second = _gist(a), _gist(b)
    if not (first and second):
        return fold(a) == fold(b)
    differing = set(first) ^ set(second)
    if any(re.fullmatch(_DECISIVE, word) for word in differing):
        return False
    if differing:
        return _likeness(first, second) >= _SAME_IDEA
    return first == second or not any(re.fullmatch(_DIRECTED, word) for word in first)


def is_quotation(part: str, whole: str) -> bool:
    """Whether `part` stands in `whole`, whatever its spacing, width, case and end punctuation."""
    quoted = "".join(fold(part).split()).strip(".,;:!?。、\"'“”‘’「」")
    return bool(quoted) and quoted in "".join(fold(whole).split())


def contains_words(output: str, expected: str) -> bool:
    """Whether the output has the expected text as whole words: "1" is not in "10", "1.5" or "-1"."""
    output, expected = (_as_displayed(text) for text in (output, expected))
    if not expected:
        return False
    letter = rf"[^\W{HAN}]"
    pattern = re.escape(expected)
    if re.match(letter, expected[0]):
        pattern = rf"(?<!{letter}){pattern}"
    if re.match(letter, expected[-1]):
        pattern = rf"{pattern}(?!{letter})"
    if expected[0].isdigit():
        pattern = rf"(?<!\d\.)(?<!(?<![\w-])-)(?!(?<=\d,)\d{{3}}(?!\d)){pattern}"
    if expected[-1].isdigit():
        pattern = rf"{pattern}(?!\.\d|,\d{{3}}(?!\d))"
    return bool(re.search(pattern, output))


def _as_displayed(text: str) -> str:
    spaced = " ".join(unicodedata.normalize("NFKC", re.sub(_ANSI, "", text)).split())
    return re.sub(rf"(?<=[{HAN}]) | (?=[{HAN}])", "", spaced)


def _ends(text: str) -> str:
    return text if len(text) <= 2 * _COMPARED else f"{text[:_COMPARED]} {text[-_COMPARED:]}"


def _gist(text: str) -> list[str]:
    text = respell(_ends(text))
    for word, synonyms in _SYNONYMS.items():
        text = re.sub(synonyms, word, text)
    text = re.sub(_ADDS_NOTHING, " ", text.replace("n't", " not"))
    return re.findall(rf"[{HAN}]|[^\W{HAN}]+|[<>=!]=|[<>+*%&|]+", text)


def _likeness(first: list[str], second: list[str]) -> float:
    words = _overlap(first, second)
    if min(len(first), len(second)) < 2:
        return words
    return (words + _overlap(pairwise(first), pairwise(second))) / 2


def _overlap(first: Iterable[Hashable], second: Iterable[Hashable]) -> float:
    """The Sørensen-Dice coefficient of two multisets."""
    ours, theirs = Counter(first), Counter(second)
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())
