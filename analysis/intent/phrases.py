"""Reads a short message as a sequence of known phrases. One unknown word, and it has no reading at all."""

import re
from functools import cache

from batonpass.analysis.intent.text import HAN
from batonpass.analysis.intent.vocabulary import PHRASES, Sense

Phrase = tuple[str, ...]
Clause = tuple[Sense, ...]

_LONGEST_MESSAGE = 300
_LONGEST_PHRASE = 14
_INTERJECTIONS = "嗯恩哦噢啊呀那"
_DECORATION = r"[:;]-?\)|\^_?\^|,(?= why not)"
_MARKED_UP = r"```|~~\w|^!\w"  # Pasted, struck out or negated.
_BREAK = rf"(?:[,.;!~\n。、—–]|:(?!\S*[(/|])|\s-\s|(?<=[{HAN}]) (?=[{HAN}]))+"
# Any sign that is not mere decoration is a token, so "ok?", "ok :(" and "ok 🤔" stay unknown.
_TOKEN = rf"\+1|[^\W_{HAN}]+|[^\s\"“”「」『』*_`-]"


def senses(respelled: str) -> set[Sense]:
    return {sense for clause in clauses_of(respelled) for sense in clause}


def clauses_of(respelled: str) -> list[Clause]:
    """What the phrases of each clause mean; empty unless every word belongs to one."""
    if len(respelled.strip()) > _LONGEST_MESSAGE or re.search(_MARKED_UP, respelled):
        return []
    clauses: list[Clause] = []
    for clause in re.split(_BREAK, re.sub(_DECORATION, " ", respelled.strip())):
        reading = _read(tuple(map(_unstretched, _split(clause))))
        if reading is None:
            return []
        clauses += [reading] if reading else []
    return clauses


def _read(words: Phrase) -> Clause | None:
    """The reading that prefers long phrases, worked out from the end of the clause."""
    readings: dict[int, Clause] = {len(words): ()}
    for start in reversed(range(len(words))):
        for end in range(min(len(words), start + _LONGEST_PHRASE), start, -1):
            sense = _lexicon().get(words[start:end]) if end in readings else None
            if sense and not _is_bound(words[start:end], sense, words[:start]):
                readings[start] = (sense, *readings[end])
                break
    return readings.get(0)


def _is_bound(phrase: Phrase, sense: Sense, before: Phrase) -> bool:
    """Whether the words before it change the phrase's meaning.

    A lone 好 or 是 is a yes only where it opens the clause: "马上好" and "可以是可以" are none. 就 turns what precedes
    it into a condition: "没问题就开始".
    """
    if phrase[0] == "就":
        return not re.fullmatch(f"(?:[{_INTERJECTIONS}]|好的|ok)*", "".join(before))
    lone_yes = sense is Sense.WHOLE and bool(re.fullmatch(f"[{HAN}]", "".join(phrase)))
    return lone_yes and not set(before) <= {*phrase, *_INTERJECTIONS}


def _split(clause: str) -> Phrase:
    return tuple(re.findall(_TOKEN, clause.replace("'", "")))


def _unstretched(word: str) -> str:
    """Reads "yesss" as "yes", "gooood" as "good" and "gogogo" as "go"."""
    spellings = (word, *(re.sub(r"(.)\1+", kept, word) for kept in (r"\1", r"\1\1")), re.sub(r"^(..)\1+$", r"\1", word))
    return next((spelling for spelling in spellings if spelling in _known_words()), word)


@cache
def _lexicon() -> dict[Phrase, Sense]:
    return {
        _split(phrase): sense
        for sense, entries in PHRASES.items()
        for entry in entries.split(",")
        for phrase in _expand(entry)
    }


@cache
def _known_words() -> frozenset[str]:
    return frozenset(word for phrase in _lexicon() for word in phrase)


def _expand(entry: str) -> set[str]:
    choice = re.search(r"\(([^()]*)\)", entry)
    if not choice:
        return {entry}
    head, tail = entry[: choice.start()], entry[choice.end() :]
    return {phrase for option in choice[1].split("|") for phrase in _expand(head + option + tail)}
