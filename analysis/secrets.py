"""Hides credentials, in text and in data.

What the engine only observes (calls, output, the agent's remarks) is masked as it comes in. What someone wrote to be
read or run again (the user's messages, an action's arguments) is stored intact, and masked where it leaves.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, TypeVar, cast

import attrs

from batonpass.analysis.credentials import MASK, Span, find_secrets, names_a_secret
from batonpass.engine.patterns import regex
from batonpass.engine.text import clip, digest

__all__ = ["MASK", "excerpt", "has_seals", "mask_data", "mask_echoes", "mask_secrets", "seals_of"]

T = TypeVar("T")

MAX_SEALS = 8
MIN_ECHO_CHARS = 6  # A shorter secret, such as "test", is also an ordinary word.
_SEAL = regex(r"\[secret:(\d+):([0-9a-f]{16})\]")


@lru_cache(maxsize=2)  # A command is masked as it is parsed, and then for its label.
def mask_secrets(text: str) -> str:
    """The text with each credential replaced by `[secret]`. Masking it again changes nothing."""
    spans = find_secrets(text)
    return _hidden(text, spans) if spans else text


def excerpt(text: str, most: int) -> str:
    """Masked before it is cut, since a cut can part a secret from what gives it away."""
    return clip(mask_secrets(text), most)


def mask_data(value: T) -> T:
    """Mask every text in JSON data or in an `attrs` value, keys included."""
    return cast(T, _masked(value))


def seals_of(text: str) -> str:
    """The length and digest of each credential: enough to know it again, without keeping it."""
    secrets = dict.fromkeys(text[start:end] for start, end in find_secrets(text))
    return "".join(f"[secret:{len(secret)}:{digest(secret)}]" for secret in list(secrets)[:MAX_SEALS])


def has_seals(sealed: str, seals: str) -> bool:
    return all(seal[0] in sealed for seal in _SEAL.finditer(seals))


def mask_echoes(text: str, sealed: str) -> str:
    """Mask the credentials with those seals too, wherever they stand."""
    echoes = [
        (start, start + length)
        for length, wanted in ((int(seal[1]), seal[2]) for seal in _SEAL.finditer(sealed))
        for start in range(len(text) - length + 1 if length >= MIN_ECHO_CHARS else 0)
        if digest(text[start : start + length]) == wanted
    ]
    return _hidden(text, [*echoes, *find_secrets(text)])


def _hidden(text: str, spans: Iterable[Span]) -> str:
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join(pieces) + text[done:]


def _masked(value: Any, name: str = "") -> Any:
    if type(value) is str:
        # A seal would let someone test guesses at the secret.
        return MASK if value and names_a_secret(name) else mask_secrets(_SEAL.sub("", value))
    if isinstance(value, dict):
        return {_masked(key): _masked(item, str(key)) for key, item in value.items()}
    if isinstance(value, list | tuple):
        is_command = name == "words" and all(isinstance(word, str) for word in value)
        return type(value)(map(_masked, _masked_words(value) if is_command else value))
    if attrs.has(type(value)):
        fields = attrs.asdict(value, recurse=False)
        return attrs.evolve(value, **{field: _masked(item, field) for field, item in fields.items()})
    return value


def _masked_words(words: Iterable[str]) -> list[str]:
    """The words of one command are read together: `--password` tells what the next one is."""
    words = list(words)
    spans = find_secrets(" ".join("'" + re.sub(r"['\\\n]", "_", word) + "'" for word in words))
    masked, at = [], 1
    for word in words:
        own = [(max(start - at, 0), end - at) for start, end in spans if start < at + len(word) and end > at]
        masked.append(_hidden(word, own))
        at += len(word) + len("' '")
    return masked
