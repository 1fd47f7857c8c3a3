"""Text in both languages, and small helpers for the text that users bring."""

import hashlib
from collections.abc import Iterable

from batonpass.engine.values import frozen


@frozen
class Text:
    """A message in English and Chinese. Each reader gets it in their language."""

    en: str  # It may have `{fields}`, which `of` fills in.
    zh: str = ""  # Left out, the English stands for both.

    def __getitem__(self, language: str) -> str:
        return self.zh or self.en if language == "zh" else self.en

    def of(self, **fields: object) -> "Text":
        """Fill in `{fields}`. Call it once: afterwards the braces may be a user's."""
        en, zh = (
            self[language].format_map({name: spoken(value, language) for name, value in fields.items()})
            for language in ("en", "zh")
        )
        return Text(en, zh)


def spoken(value: object, language: str) -> str:
    return value[language] if isinstance(value, Text) else str(value)


def joined(parts: Iterable[Text | str], separator: str = "\n") -> Text:
    kept = [part for part in parts if part]
    en, zh = (separator.join(spoken(part, language) for part in kept) for language in ("en", "zh"))
    return Text(en, zh)


def listed(items: Iterable[Text | str], most: int = 12) -> Text:
    """A short list for a sentence."""
    everything = list(items)
    if not everything:
        return Text("none", "无")
    more = [f"… (+{len(everything) - most})"] if len(everything) > most else []
    shown = everything[:most] + more
    return Text(joined(shown, "; ").en, joined(shown, "；").zh)


def clip(text: str, most: int) -> str:
    """Keep both ends: the head says what ran, the tail how it ended."""
    if len(text) <= most:
        return text
    head = most // 2
    return f"{text[:head]}…{text[len(text) + head + 1 - most :]}"


def digest(*parts: str) -> str:
    return hashlib.blake2b("\0".join(parts).encode(errors="replace"), digest_size=8).hexdigest()


def md5(data: bytes) -> str:
    """What `md5sum` prints. It detects edits; it is no defence against a forger."""
    return hashlib.md5(data, usedforsecurity=False).hexdigest()
