"""The orders in which known phrases add up to a yes.

Agreeable words in any other order are none: "please correct", "go ahead and confirm", "好麻烦", "执行没问题".
"""

import re
from functools import cache

from batonpass.analysis.intent.phrases import clauses_of, senses
from batonpass.analysis.intent.vocabulary import ANSWERS, ORDERS, Sense

# Patterns over the names of senses. A comma stands for any break between clauses.
_ANSWER = "(YES FOR_ME? PLEASE? | THANKS)"
_OPINION = "(SUBJECT* VERDICT FOR_ME? | MILD | ENOUGH)"
_LEAD_IN = "(LEAD | PLEASE | NOW | OH)*"
# Only "and" or "then" joins an order to a deed before it: "remove continue" names what to remove.
_GO = "(GO | CONTINUE | APPROVE_RISKY)"
_ORDER = f"{_LEAD_IN} ({_GO} {_LEAD_IN})* ({_GO} | DEED) (PLEASE | NOW)*"
_ORDERS = f"{_ORDER} (THEN+ {_ORDER})*"
_CLAUSE = f"""
    (OH+ (?! VERDICT | WHOLE))?
    ( YES* WHOLE
    | ({_ANSWER} | NOTED)* ({_OPINION} ({_OPINION} | {_ANSWER})*)? (ASSENT+ ({_ORDERS})? | THEN* {_ORDERS})?
      (THANKS | FAREWELL)* )"""
# These breaks part nothing: "correct, please" and "correct, then proceed" are still requests.
_IDLE_BREAK = ", (?= THEN | (PLEASE | NOW)+ (, | $)) | (?<= OH) , | (?<= ^ PLEASE) ,"
_DOUBTFUL = """
      (GO | CONTINUE | DEED) .* WHOLE
    | (PLEASE ,? | THANKS | NOTED) (ASSENT | WHOLE)
    | OH $"""  # "go ahead, correct"; "ok please, confirm" and "感谢确认"; "好的，那"
_TRAILS_OFF = r"(?:\.\.|。。)\s*\Z"
_DECORATIONS = {Sense.SIGN, Sense.SMILE, Sense.PARTICLE}
_LETTERS = {sense.name: chr(ord("Ā") + place) for place, sense in enumerate(Sense)}


def is_yes(respelled: str) -> bool:
    """Whether the message affirms, and the rest of it is courtesy."""
    said = senses(respelled)
    affirms = said & (ORDERS if Sense.ENOUGH in said else ORDERS | ANSWERS)
    if not affirms or Sense.FAREWELL in said or re.search(_TRAILS_OFF, respelled):
        return False
    return is_agreeable(respelled)


def is_agreeable(respelled: str) -> bool:
    """Whether each clause is a known way to agree, or courtesy."""
    clauses = clauses_of(respelled)
    spelt = ("".join(_LETTERS[sense.name] for sense in clause if sense not in _DECORATIONS) for clause in clauses)
    message = re.sub(_pattern(_IDLE_BREAK), "", ",".join(filter(None, spelt)))
    if not clauses or re.search(_pattern(_DOUBTFUL), message):
        return False
    return all(re.fullmatch(_pattern(_CLAUSE), clause) for clause in message.split(","))


@cache
def _pattern(over_names: str) -> str:
    return re.sub(r"[A-Z_]+|\s+", lambda found: _LETTERS[found[0]] if found[0].strip() else "", over_names)
