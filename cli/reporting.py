"""`batonpass report`: the work first, then the timeline."""

import sys
import time
from collections import deque
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from batonpass.cli.common import engine_of, say_json, show_report, workspace_of, workspace_option
from batonpass.cli.language import language_or_locale

if TYPE_CHECKING:
    from batonpass.harness.reports.story import Story

FILES_SHOWN = 25
STEPS_SHOWN = 8


@click.command("report")
@workspace_option
@click.option("--session", help="Only this session, and the work that it had a part in.")
@click.option("--last", type=click.IntRange(1, 10**9), metavar="N", help="Only the last N events in the timeline.")
@click.option(
    "--format",
    "output",
    type=click.Choice(["text", "json", "junit", "html"]),
    help="By default text on a terminal, else html.",
)
def report_command(workspace: Path | None, session: str | None, last: int | None, output: str | None) -> None:
    """Tell what became of the work: the outcome, what needs you, the evidence, the files changed, time and tokens.

    A timeline follows. It changes nothing.

    \b
    batonpass report
    batonpass report > report.html
    """
    import json

    from attrs import asdict, evolve

    from batonpass.harness.reports import Report, as_json, from_journal, story_page
    from batonpass.harness.reports.telling import Teller

    engine, root = engine_of(workspace, trusted=False), workspace_of(workspace)
    output, entries = output or ("text" if sys.stdout.isatty() else "html"), engine.journal(session, last)
    if output == "junit":
        show_report(Report((from_journal(root, entries),)), output, "")
        return
    work = engine.queries.work()
    if session:
        work = evolve(work, lines=tuple(line for line in work.lines if session in line.book.sessions), questions=())
    if output == "json":
        lines = [asdict(line) for line in work.lines]
        say_json(
            {"work": lines, "questions": work.questions, **json.loads(as_json(Report((from_journal(root, entries),))))}
        )
        return
    teller = Teller(work, language_or_locale(engine.status()["user_language"]), time.time())
    if output == "html":
        click.echo(story_page(teller.story(root), from_journal(root, entries)))
    else:
        _show(evolve(teller, most_files=FILES_SHOWN).story(root), entries)


def _show(story: "Story", entries: Iterable[dict[str, Any]]) -> None:
    from batonpass.cli.screen import show, show_chapter, styled
    from batonpass.harness.reports import words
    from batonpass.harness.reports.steps import step_of
    from batonpass.harness.reports.story import Tone

    for number, chapter in enumerate(story.chapters):
        if number:
            show("─" * 40, Tone.FAINT)
            click.echo()
        show_chapter(chapter)
        click.echo()
    steps = (step for entry in entries if (step := step_of(entry, story.language)) and not step.routine)
    repeats = (list(same) for _, same in groupby(steps, lambda step: step.text if step.tone is Tone.HELD else step))
    if latest := deque(repeats, STEPS_SHOWN):
        show(story.timeline, bold=True, aside=words.LATEST[story.language])
        for step, *again in latest:
            at = styled(step.at[5:16].replace("T", " "), Tone.FAINT)
            aside = " ".join([f"×{len(again) + 1}"] * bool(again) + list(step.rules))
            show(step.text, step.tone, lead=f"  {at}  ", aside=aside)
        show(words.SEE_MORE[story.language], Tone.FAINT, lead="  ")
    # By now the outcome has scrolled off a small screen.
    if sys.stdout.isatty() and (recent := [each for each in story.chapters if each.line and not each.folded]):
        click.echo()
        for chapter in recent:
            needs = words.SEE_ABOVE[story.language] if chapter.urgent else ""
            lead = styled("── ", chapter.tone)
            show(f"“{chapter.line}” · {chapter.outcome}", chapter.tone, lead=lead, aside=needs, bold=True)
