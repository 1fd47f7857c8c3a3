"""The work as it is told to the user, in one language. The terminal and the page show the same story."""

from enum import StrEnum

from attrs import frozen


class Tone(StrEnum):
    PLAIN = "plain"
    GOOD = "good"
    BUSY = "busy"
    HELD = "held"
    BAD = "bad"
    FAINT = "faint"


@frozen
class Detail:
    label: str
    text: str
    tone: Tone = Tone.PLAIN


@frozen
class Item:
    text: str
    mark: str = "•"
    tone: Tone = Tone.PLAIN  # Of the mark.
    aside: str = ""
    details: tuple[Detail, ...] = ()


@frozen
class FileRow:
    path: str
    added: str
    removed: str
    aside: str


@frozen
class Section:
    title: str
    items: tuple[Item, ...] = ()
    files: tuple[FileRow, ...] = ()
    facts: tuple[Detail, ...] = ()
    aside: str = ""
    notes: tuple[str, ...] = ()
    urgent: bool = False

    def __bool__(self) -> bool:
        return bool(self.items or self.files or self.facts or self.notes)


@frozen
class Chapter:
    """One line of work."""

    outcome: str
    tone: Tone
    goal: str = ""
    aside: str = ""
    sections: tuple[Section, ...] = ()
    line: str = ""
    folded: bool = False  # It ended long before the rest.

    @property
    def urgent(self) -> bool:
        return any(section.urgent for section in self.sections)


@frozen
class Story:
    language: str
    title: str
    aside: str  # Where and when.
    chapters: tuple[Chapter, ...]
    # Two labels.
    timeline: str
    details: str
