"""The copy of a tool's arguments that guards may read. It is stored with the call, so it is masked and small."""

import json
from collections.abc import Mapping
from itertools import islice
from typing import Any

from batonpass.analysis.credentials import names_a_secret
from batonpass.analysis.secrets import MASK, mask_data
from batonpass.engine.text import clip

MAX_CHARS = 4000
MAX_TEXT_CHARS = 200
MAX_KEYS = 100
CONTENT = "[content]"
_CONTENT_KEYS = {"content", "contents", "diff", "filecontent", "filetext", "patch"} | {
    age + kind for age in ("new", "old") for kind in ("content", "source", "str", "string", "text")
}
# Characters of a text, items of a list or an inner table, and levels. Each is tried until the copy is small enough.
_LIMITS = ((MAX_TEXT_CHARS, MAX_CHARS, 8), (60, 20, 4), (20, 3, 2), (20, 0, 1))


def as_input(arguments: Any) -> dict[str, Any]:
    return dict(arguments) if isinstance(arguments, Mapping) else {} if arguments is None else {"value": arguments}


def stored_copy(arguments: Any) -> tuple[str, bool]:
    """It as JSON, and whether anything was cut for its size."""
    if arguments is None:
        return "", False
    given = json.loads(json.dumps(as_input(arguments), default=str))
    for limits in _LIMITS:
        copier = _Copier(*limits)
        text = json.dumps(copier.table(given, 1, MAX_KEYS), ensure_ascii=False, separators=(",", ":"))
        if len(text) <= MAX_CHARS:
            return text.encode(errors="replace").decode(), copier.cut
    return "", True


class _Copier:
    def __init__(self, chars: int, items: int, depth: int) -> None:
        self._chars, self._items, self._depth = chars, items, depth
        self.cut = False

    def table(self, given: dict[str, Any], depth: int, most: int) -> dict[str, Any]:
        self.cut |= len(given) > most
        return {
            self._shortened(mask_data(key), MAX_TEXT_CHARS): self._named(key, value, depth)
            for key, value in islice(given.items(), most)
        }

    def _named(self, key: str, value: Any, depth: int) -> Any:
        if value and value is not True and names_a_secret(key):
            return MASK
        if value and key.lower().replace("_", "") in _CONTENT_KEYS:
            return CONTENT
        return self._value(value, depth)

    def _value(self, value: Any, depth: int) -> Any:
        if isinstance(value, str):
            return self._shortened(mask_data(value), self._chars)  # A cut could part a secret from its name.
        if not isinstance(value, dict | list):
            return value
        most = self._items if depth < self._depth else 0
        if isinstance(value, dict):
            return self.table(value, depth + 1, most)
        self.cut |= len(value) > most
        # Read as a command's words, so that `--password` gives away the next one.
        words = mask_data({"words": value[:most]})["words"] if all(isinstance(each, str) for each in value) else value
        return [self._value(each, depth + 1) for each in words[:most]]

    def _shortened(self, text: str, most: int) -> str:
        self.cut |= len(text) > most
        return clip(text, most)
