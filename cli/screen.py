"""Prints the story of the work. Only a terminal gets colours and wrapped lines."""

import shutil
import sys
from collections.abc import Sequence
from typing import Any

import click
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text as RichText

from batonpass.formats.terminal import visible
from batonpass.harness.reports.story import Chapter, Detail, Section, Tone

MAX_COLUMNS = 100
_STYLES: dict[Tone, dict[str, Any]] = {
    Tone.PLAIN: {},
    Tone.GOOD: {"fg": "green"},
    Tone.BUSY: {"fg": "cyan"},
    Tone.HELD: {"fg": "yellow"},
    Tone.BAD: {"fg": "red"},
    Tone.FAINT: {"dim": True},
}


def styled(text: str, tone: Tone, *, bold: bool = False) -> str:
    return click.style(visible(text), bold=bold or None, **_STYLES[tone]) if text else ""


def show(text: str, tone: Tone = Tone.PLAIN, *, lead: str = "", aside: str = "", bold: bool = False) -> None:
    """Later lines hang below the first, so that none can pass for a heading. `lead` is styled already."""
    indent = cell_len(click.unstyle(lead))
    room = max(min(shutil.get_terminal_size().columns, MAX_COLUMNS) - indent, 20) if sys.stdout.isatty() else 10**6
    rows = [row.plain.rstrip() for row in RichText(visible(text)).wrap(Console(), room)]
    lines = [styled(row, tone, bold=bold) for row in rows]
    if aside and cell_len(f"{rows[-1]}  {aside}") <= room:
        lines[-1] += "  " + styled(aside, Tone.FAINT)
    elif aside:
        lines.append(styled(aside, Tone.FAINT))
    click.echo(lead + f"\n{' ' * indent}".join(lines))


def show_chapter(chapter: Chapter) -> None:
    show(chapter.outcome, chapter.tone, bold=True)
    if chapter.goal:
        show(chapter.goal, lead="  ")
    if chapter.aside:
        show(chapter.aside, Tone.FAINT, lead="  ")
    for section in () if chapter.folded else chapter.sections:
        click.echo()
        show_section(section)


def show_section(section: Section) -> None:
    show(section.title, Tone.HELD if section.urgent else Tone.PLAIN, aside=section.aside, bold=True)
    for item in section.items:
        show(item.text, lead=f"  {styled(item.mark, item.tone)} ", aside=item.aside)
        _show_details(item.details, "    ")
    added, removed = (
        max((len(getattr(row, name)) for row in section.files), default=0) for name in ("added", "removed")
    )
    for row in section.files:
        counts = f"{styled(row.added.rjust(added), Tone.GOOD)} {styled(row.removed.rjust(removed), Tone.BAD)}  "
        show(row.path, lead="  " + (counts if added else ""), aside=row.aside)
    _show_details(section.facts, "  ")
    for note in section.notes:
        show(note, Tone.FAINT, lead="  ")


def _show_details(details: Sequence[Detail], indent: str) -> None:
    widest = max((cell_len(detail.label) for detail in details), default=0)
    for detail in details:
        gap = " " * (widest - cell_len(detail.label) + 2) if widest else ""
        show(detail.text, detail.tone, lead=indent + styled(detail.label, Tone.FAINT) + gap)
