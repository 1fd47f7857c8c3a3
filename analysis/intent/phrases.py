"""Reads a short message as a sequence of known phrases. One unknown word, and it has no reading at all."""

import re
from functools import cache

from batonpass.analysis.intent.text import HAN, any_of
from batonpass.analysis.intent.vocabulary import ANSWERS, FORMS, ORDERS, PHRASES, Meaning

Phrase = tuple[str, ...]
Clause = tuple[Meaning, ...]

_LONGEST_MESSAGE = 300
_LONGEST_PHRASE = 14
_INTERJECTIONS = "嗯恩哦噢啊呀那"
_DECORATION = r"[:;]-?\)|\^_?\^|,(?= why not)"
_MARKED_UP = r"```|~~\w|^!\w"  # Pasted, struck out or negated.
_BREAK = rf"(?:[,.;!~\n。、—–]|:(?!\S*[(/|])|\s-\s|(?<=[{HAN}]) (?=[{HAN}]))+"
# Any sign that is not mere decoration is a token, so "ok?", "ok :(" and "ok 🤔" stay unknown.
_TOKEN = rf"\+1|[^\W_{HAN}]+|[^\s\"“”「」『』*_`-]"


def meanings(respelled: str) -> set[Meaning]:
    return {meaning for clause in clauses_of(respelled) for meaning in clause}


def split_clauses(respelled: str) -> list[str]:
    return [clause.strip() for clause in re.split(_BREAK, respelled) if clause.strip()]


def clauses_of(respelled: str) -> list[Clause]:
    """What the phrases of each clause mean; empty unless every word belongs to one."""
    if len(respelled.strip()) > _LONGEST_MESSAGE or re.search(_MARKED_UP, respelled):
        return []
    clauses: list[Clause] = []
    for clause in split_clauses(re.sub(_DECORATION, " ", respelled)):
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
            meaning = _meaning_of(words[start:end]) if end in readings else None
            if meaning and not _is_bound(words[start:end], meaning, words[:start]):
                readings[start] = (meaning, *readings[end])
                break
    return readings.get(0)


def _meaning_of(phrase: Phrase) -> Meaning | None:
    if phrase in _lexicon():
        return _lexicon()[phrase]
    found = _forms().fullmatch(re.sub(f" (?=[{HAN}])|(?<=[{HAN}]) ", "", " ".join(phrase)))
    return Meaning[found.lastgroup] if found and found.lastgroup else None


def _is_bound(phrase: Phrase, meaning: Meaning, before: Phrase) -> bool:
    """Whether the words before it change the phrase's meaning.

    A lone 好 or 是 is a yes only at the start of a clause: "马上好" and "可以是可以" are no yes. 就 turns what precedes
    it into a condition: "没问题就开始".
    """
    if phrase[0] == "就":
        return not re.fullmatch(f"(?:[{_INTERJECTIONS}]|好的|ok)*", "".join(before))
    lone_yes = meaning is Meaning.WHOLE and bool(re.fullmatch(f"[{HAN}]", "".join(phrase)))
    return lone_yes and not set(before) <= {*phrase, *_INTERJECTIONS, *"两个全都"}


def _split(clause: str) -> Phrase:
    return tuple(re.findall(_TOKEN, clause.replace("'", "")))


def _unstretched(word: str) -> str:
    """Reads "yesss" as "yes", "gooood" as "good" and "gogogo" as "go"."""
    spellings = (word, *(re.sub(r"(.)\1+", kept, word) for kept in (r"\1", r"\1\1")), re.sub(r"^(..)\1+$", r"\1", word))
    return next((spelling for spelling in spellings if spelling in _known_words()), word)


@cache
def _lexicon() -> dict[Phrase, Meaning]:
    return {
        _split(phrase): meaning
        for meaning, entries in PHRASES.items()
        for entry in entries.split(",")
        for phrase in _expand(entry)
    }


@cache
def _forms() -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{meaning.name}>{any_of(form)})" for meaning, form in FORMS.items()))


@cache
def _known_words() -> frozenset[str]:
    return frozenset(word for phrase in _lexicon() for word in phrase)


def _expand(entry: str) -> set[str]:
    choice = re.search(r"\(([^()]*)\)", entry)
    if not choice:
        return {entry}
    head, tail = entry[: choice.start()], entry[choice.end() :]
    return {phrase for option in choice[1].split("|") for phrase in _expand(head + option + tail)}


# Only some orders of agreeable phrases are a yes: "please correct" and "好麻烦" are not.
# The patterns are over the names of meanings. A comma stands for any break between clauses.
_ANSWER = "(YES FOR_ME? PLEASE? | THANKS)"
_OPINION = "(SUBJECT* VERDICT FOR_ME? | MILD | ENOUGH)"
_LEAD_IN = "(LEAD | PLEASE | NOW | OH)*"
# Only "and" or "then" joins an order to a deed before it: "remove continue" names what to remove.
_GO = "(GO | JOB | CONTINUE | APPROVE_RISKY)"
_ORDER = f"{_LEAD_IN} ({_GO} {_LEAD_IN})* ({_GO} | DEED) (PLEASE | NOW)*"
_ORDERS = f"{_ORDER} (THEN+ {_ORDER})*"
_CLAUSE = f"""
    (OH+ (?! VERDICT | WHOLE))?
    ( YES* WHOLE
    | ({_ANSWER} | NOTED)* ({_OPINION} ({_OPINION} | {_ANSWER})*)? (ASSENT+ ({_ORDERS})? | THEN* {_ORDERS})?
      (THANKS | FAREWELL | (THEN | PLEASE | LEAD)* (SIGN_OFF | DO_NOT_STOP) (PLEASE | NOW)?)* )"""
# These breaks do not start a new clause: "correct, please" and "correct, then proceed" are still requests.
_IDLE_BREAK = ", (?= THEN | (PLEASE | NOW)+ (, | $)) | (?<= OH) , | (?<= ^ PLEASE) ,"
_DOUBTFUL = """
      (GO | CONTINUE | DEED) .* WHOLE
    | (PLEASE ,? | THANKS | NOTED) (ASSENT | WHOLE)
    | OH $"""  # "go ahead, correct"; "ok please, confirm" and "感谢确认"; "好的，那"
_TRAILS_OFF = r"(?:\.\.|。。)\s*\Z"
_DECORATIONS = {Meaning.SIGN, Meaning.SMILE, Meaning.PARTICLE, Meaning.ALL}
_MAY_MEAN_THE_PLAN = "fix|address|[改修]吧"  # "ok, fix it"
_ONLY_HEARD = any_of("ok|okay|k|alright|all right|fine|好[的吧]?|行吧?|嗯")
_LETTERS = {meaning.name: chr(ord("Ā") + place) for place, meaning in enumerate(Meaning)}


def is_yes(respelled: str, *, firm: bool = False) -> bool:
    """Whether the message affirms, and the rest of it is courtesy. A firm yes takes more than "ok"."""
    said = meanings(respelled)
    if firm or Meaning.FAREWELL in said or re.search(_MAY_MEAN_THE_PLAN, respelled):
        said = meanings(re.sub(_ONLY_HEARD, " ", respelled))
    affirms = said & (ORDERS if Meaning.ENOUGH in said else ORDERS | ANSWERS)
    return bool(affirms) and not re.search(_TRAILS_OFF, respelled) and is_agreeable(respelled)


def is_agreeable(respelled: str) -> bool:
    """Whether each clause is a known way to agree, or courtesy."""
    clauses = clauses_of(respelled)
    spelt = ("".join(_LETTERS[meaning.name] for meaning in clause if meaning not in _DECORATIONS) for clause in clauses)
    message = re.sub(_pattern(_IDLE_BREAK), "", ",".join(filter(None, spelt)))
    if not clauses or re.search(_pattern(_DOUBTFUL), message):
        return False
    return all(re.fullmatch(_pattern(_CLAUSE), clause) for clause in message.split(","))


@cache
def _pattern(over_names: str) -> str:
    return re.sub(r"[A-Z_]+|\s+", lambda found: _LETTERS[found[0]] if found[0].strip() else "", over_names)
