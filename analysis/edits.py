"""What a write changes, in terms that can be compared without keeping more than one line of its text."""

import re
from collections.abc import Iterable
from zlib import crc32

from batonpass.analysis.secrets import mask_secrets
from batonpass.engine.text import clip, md5
from batonpass.engine.values import frozen

MAX_MARKS = 64
MAX_COMPARED_CHARS = 20_000
MAX_PHRASE_CHARS = 160
GIST_CHARS = 80
GIST_READ_CHARS = 2_000


@frozen
class Edit:
    """A mark is a short checksum of a line or a word. Marks are kept in one text, which is cheap to store."""

    new: str  # The md5 of the text, as of a file.
    old: str = ""  # Empty if it is not known.
    lines: tuple[int, ...] = ()  # The first and last that it replaces.
    height: int = 1  # Of the new text, in lines.
    whole: bool = False  # It replaces the whole file.
    added: str = ""  # Marks of lines; those that stand on both sides are only context.
    removed: str = ""
    new_words: str = ""  # Marks of words, for a text that may be only part of a line.
    old_words: str = ""
    gist: str = ""  # For people: the first line that it changes, masked, after "+" or "-".

    @property
    def placed(self) -> bool:
        """Whether it says where in the file it is."""
        return not self.whole and bool(self.old or self.lines)


def describe_edit(new: str, old: str | None, lines: tuple[int, ...], *, whole: bool, quoted: bool = False) -> Edit:
    before, after = _lines(old or ""), _lines(new)
    removed, added = [line for line in before if line not in after], [line for line in after if line not in before]
    return Edit(
        _digest(new),
        "" if old is None else _digest(old),
        (lines[0], lines[-1]) if lines else (),
        new.rstrip("\n").count("\n") + 1,
        whole,
        _marks(added),
        _marks(removed),
        "" if whole else _words(added),
        _words(removed),
        _gist(new, old or "") if quoted and not (whole and len(added) > 1) else "",
    )


def same_region(earlier: Edit | None, later: Edit | None) -> bool:
    """Of two writes to one file. One that does not say where it is may be anywhere."""
    if not (earlier and earlier.placed and later and later.placed):
        return True
    if earlier.lines and later.lines:
        first = earlier.lines[0]
        return later.lines[0] < first + earlier.height and first <= later.lines[-1]
    if earlier.old and later.old in (earlier.old, earlier.new):
        return True
    if _set(later.removed) & _set(f"{earlier.added} {earlier.removed}"):
        return True
    written, replaced = _set(earlier.new_words), _set(later.old_words)
    return bool(written and replaced) and (written <= replaced or replaced <= written)


def same_text(earlier: Edit, later: Edit) -> bool:
    """They put the same text in the same place, or in place of a like line."""
    if (earlier.new, earlier.whole) != (later.new, later.whole):
        return False
    return same_region(earlier, later) or bool(_set(earlier.old_words) & _set(later.old_words))


def puts_back(earlier: Edit, later: Edit) -> bool:
    """The later write brings back what the earlier one replaced."""
    if earlier.old == later.new:
        return later.whole or same_region(earlier, later) or bool(later.removed)
    was, became, now = _set(earlier.removed), _set(earlier.added), _set(later.added)
    if later.whole:
        return bool(was) and was <= now and not became & now
    return was == now and bool(was or (became and became == _set(later.removed)))


def _gist(new: str, old: str) -> str:
    before, after = _masked_lines(old), _masked_lines(new)
    changed = [f"+ {line}" for line in after if line not in before] or [
        f"- {line}" for line in before if line not in after
    ]
    return clip(changed[0], GIST_CHARS) if changed else ""


def _masked_lines(text: str) -> dict[str, None]:
    """Only whole lines, since a cut can part a secret from what gives it away."""
    head = text if len(text) <= GIST_READ_CHARS else text[:GIST_READ_CHARS].rpartition("\n")[0]
    return _lines(mask_secrets(head))


def _digest(text: str) -> str:
    return md5(text.encode(errors="replace"))


def _lines(text: str) -> dict[str, None]:
    """In order, without those that could stand anywhere, such as a closing bracket."""
    stripped = map(str.strip, text[:MAX_COMPARED_CHARS].split("\n", MAX_MARKS * 4)[: MAX_MARKS * 4])
    return dict.fromkeys(line for line in stripped if line.strip("()[]{}<>,;:'\"`#*/-= "))


def _words(lines: list[str]) -> str:
    return _marks(re.findall(r"\w+", lines[0])) if len(lines) == 1 and len(lines[0]) <= MAX_PHRASE_CHARS else ""


def _marks(texts: Iterable[str]) -> str:
    return " ".join(f"{crc32(text.encode(errors='replace')) >> 8:x}" for text in list(texts)[:MAX_MARKS])


def _set(marks: str) -> set[str]:
    return set(marks.split())
