"""Blocks of `label: value` lines, and the lists inside their values."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from attrs import Factory, define

from batonpass.engine.patterns import regex
from batonpass.formats import markdown
from batonpass.formats.markdown import Labels
from batonpass.formats.quoting import NONE, cut, mask, quote, split, unquote

_NUMERALS = "".join(map(chr, (*range(0x2460, 0x2474), *range(0x3251, 0x3260), *range(0x32B1, 0x32C0))))
NUMERAL = regex(f"[{_NUMERALS}]")
REMARK = regex(r"\s\s←")  # The template explains its fields in the margin, and people leave that in.
BAR = regex(r"[|｜]")
_COMMA = regex(r"[，、；]|[,;]\s")
_SEMICOLON = regex("；")
_DIGIT = regex(r"(?:^|(?<=[\s;；，。]))[(（]?\d{1,2}(?:[.)]\s|[、）])")


@define
class Field:
    name: str
    line: int
    value: str
    below: list[str] = Factory(list)  # Nested bullets, wrapped lines and code blocks, each still quoted.

    @property
    def is_empty(self) -> bool:
        return not self.value and not self.below

    @property
    def parts(self) -> list[str]:
        return [part for part in (self.value, *self.below) if part.strip()]

    def text(self) -> str:
        return "\n".join(map(unquote, self.parts))

    def items(self) -> tuple[str, ...]:
        return tuple(item for part in self.parts for item in read_numbered(part))

    def paths(self) -> tuple[str, ...]:
        pieces = (piece for part in self.parts for piece in split(part, _path_separator(part)))
        return tuple(filter(None, map(unquote, pieces)))


def read_fields(lines: Iterable[str], first: int, labels: Labels, nested: Collection[str] = ()) -> Iterator[Field]:
    """The fields up to the first heading that is no label. Only those named in `nested` can start inside another."""
    field: Field | None = None
    margin, bulleted, open_ended = 0, False, False
    numbered = enumerate(lines, first)
    for number, line in numbered:
        if not line.strip():
            continue
        if markdown.is_fence(line):
            if not (field and open_ended and (field.is_empty or markdown.indent_of(line) > margin)):
                continue  # It is around the whole block.
            field.below.append(quote(_code_block(numbered, markdown.indent_of(line)), NUMERAL, _SEMICOLON, _DIGIT))
            continue
        found, indent = labels.read(line), markdown.indent_of(line)
        deeper = open_ended and indent > margin + 1
        if found and (not deeper or found[0] in nested):
            if field:
                yield field
            field, open_ended = Field(found[0], number, cut(found[1], REMARK)[0].strip()), True
            if not deeper:
                margin, bulleted = indent, markdown.is_bullet(line)
        elif markdown.heading_level(line) and not deeper:
            break
        elif field and open_ended and not markdown.is_rule(line) and (deeper or _follows(field, line, bulleted)):
            field.below.append(markdown.without_bullet(line))
        else:
            open_ended = False
    if field:
        yield field


def _follows(field: Field, line: str, bulleted: bool) -> bool:
    """Whether a line that is not indented still belongs to the field above it."""
    if NUMERAL.match(line.lstrip()):
        return True
    if markdown.is_bullet(line):
        return not field.value and (not bulleted or line.lstrip()[0].isdigit())
    return field.is_empty


def _code_block(numbered: Iterator[tuple[int, str]], indent: int) -> str:
    code = []
    for _, line in numbered:
        if markdown.is_fence(line):
            break
        code.append(line[min(indent, len(line) - len(line.lstrip())) :])
    return "\n".join(code)


def write_numbered(items: Sequence[str], language: str, first: int = 1) -> str:
    """①this ②that"""
    numerals = (_NUMERALS[index % len(_NUMERALS)] for index in range(first - 1, first - 1 + len(items)))
    written = (numeral + quote(item, NUMERAL, REMARK) for numeral, item in zip(numerals, items, strict=True))
    return " ".join(written) or NONE[language]


def read_numbered(written: str) -> list[str]:
    bare = mask(written).strip()
    separator = NUMERAL if NUMERAL.search(bare) else _DIGIT if _DIGIT.match(bare) else _SEMICOLON
    return [item for piece in split(written, separator) if (item := unquote(piece))]


def write_paths(paths: Sequence[str], language: str) -> str:
    return " | ".join(quote(path, BAR, _COMMA, NUMERAL, REMARK) for path in paths) or NONE[language]


def _path_separator(written: str) -> re.Pattern[str]:
    bare = mask(written)
    return BAR if BAR.search(bare) else NUMERAL if NUMERAL.match(bare.strip()) else _COMMA
