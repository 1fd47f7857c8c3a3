"""What the JSON documents share: lines for their messages, and room for keys that are not ours."""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from batonpass.engine.decoding import load_json
from batonpass.engine.errors import InputError
from batonpass.engine.patterns import regex
from batonpass.formats.markdown import error_at

Step = str | int

_PUNCTUATION = regex(r"[\s,:\ufeff]*")
_read_value = json.JSONDecoder().raw_decode


class JsonFile:
    """A JSON object that knows where its parts stand. Finding them costs nothing until one is asked for."""

    def __init__(self, text: str, name: str) -> None:
        self._text, self._name = text, name
        self._children = cache(lambda start: dict(self._walk(start)))
        self.root: dict[str, Any] = load_json(text, name, unique_keys=True)
        if not isinstance(self.root, dict):
            raise self.error("expected a JSON object")

    def array(self, key: str) -> list[Any]:
        """A lone value stands for an array of one, and null or "" for an empty one."""
        value = self.root.get(key)
        return value if isinstance(value, list) else [] if value in (None, "", {}) else [value]

    def line(self, *path: Step) -> int:
        """The line of the value at that path, or of the nearest one around it."""
        offset = self._skip(0)
        line = self._text.count("\n", 0, offset) + 1
        for step in path:
            if step not in self._children(offset):
                break
            offset, lines_down = self._children(offset)[step]
            line += lines_down
        return line

    def error(self, reason: str, *path: Step) -> InputError:
        field = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).lstrip(".")
        return error_at(self._name, self.line(*path), f"{field} {reason}".lstrip())

    def _skip(self, offset: int) -> int:
        match = _PUNCTUATION.match(self._text, offset)
        return match.end() if match else offset

    def _walk(self, start: int) -> Iterator[tuple[Step, tuple[int, int]]]:
        """Each member of the object or array at `start`, with its offset and how many lines further down it is."""
        text = self._text
        if text[start] not in "[{":
            return
        offset, counted, lines_down, index = self._skip(start + 1), start, 0, 0
        while text[offset] not in "]}":
            step: Step = index
            if text[start] == "{":
                step, end = _read_value(text, offset)
                offset = self._skip(end)
            lines_down += text.count("\n", counted, offset)
            yield step, (offset, lines_down)
            counted, offset, index = offset, self._skip(_read_value(text, offset)[1]), index + 1


def pack(members: Mapping[str, Any]) -> str:
    """Keys that are not ours, as the text of an `extra` field."""
    return json.dumps(members, ensure_ascii=False) if members else ""


def unpack(extra: str) -> dict[str, Any]:
    return dict(json.loads(extra)) if extra else {}
