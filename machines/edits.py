"""What a write changes, in terms that can be compared without keeping its text."""

from attrs import frozen

from batonpass.engine.text import digest


@frozen
class Edit:
    new: str  # Digests.
    old: str = ""
    lines: tuple[int, ...] = ()
    whole: bool = False  # It replaces the whole file.


def describe_edit(new: str, old: str | None, lines: tuple[int, ...], *, whole: bool) -> Edit:
    return Edit(digest(new), "" if old is None else digest(old), lines, whole)
