"""Which card a text shows, so that the approval of a client's plan counts for that card and no other."""

import re

from batonpass.engine.text import Text, digest
from batonpass.formats import markers

_STARTS = (markers.CARD_START, markers.RESUME_CARD_START)
_ENDS = (markers.CARD_END, markers.RESUME_CARD_END)
_COMMENT = r"(?ms)^ {0,3}<!--.*?(?:-->|\Z)"  # A dialog that renders Markdown hides these.


def card_in(text: str) -> str:
    """A digest of all from the first card's start to the last one's end, whatever its layout. Empty without a card."""
    lines = ["".join(line.split()).lstrip(">") for line in re.sub(_COMMENT, "", text).splitlines()]
    starts, ends = _places(_STARTS, lines), _places(_ENDS, lines)
    if not (starts and ends):
        return ""
    return digest("".join(lines[min(starts + ends) : max(starts + ends) + 1]))


def _places(wanted: tuple[Text, ...], lines: list[str]) -> list[int]:
    forms = {form.replace(" ", "") for marker in wanted for form in (marker.en, marker.zh)}
    return [at for at, line in enumerate(lines) if line in forms]
