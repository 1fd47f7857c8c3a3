"""`status --watch`: where the work stands, then each step and notice as it comes."""

from contextlib import suppress
from time import sleep, time
from typing import Any

from attrs import define, field

from batonpass import Engine
from batonpass.cli.language import language_or_locale
from batonpass.cli.screen import show, styled
from batonpass.engine.text import Text, joined
from batonpass.harness.reports import words
from batonpass.harness.reports.steps import step_of
from batonpass.harness.reports.story import Tone
from batonpass.harness.reports.telling import Teller
from batonpass.machines.records import Notice
from batonpass.runtime.work import LineWork, Standing

POLL_SECONDS = 1
IDLE_POLLS = 30  # Without events, only a silence can become news.
EARLIER_STEPS = 12
_MARGIN = " " * 10


def follow(engine: Engine) -> None:
    with suppress(KeyboardInterrupt):
        watcher = Watcher(engine)
        watcher.begin()
        while True:
            sleep(POLL_SECONDS)
            watcher.poll()


@define
class Watcher:
    """It only appends to the screen, so what happened overnight can be scrolled back to."""

    engine: Engine
    language: str = "en"
    seq: int = 0
    idle: int = 0
    session: str = ""  # Of the last step that was shown.
    standings: dict[str, object] = field(factory=dict)
    told: set[str] = field(factory=set)
    notices: set[Notice] = field(factory=set)

    def begin(self) -> None:
        self._find_language()
        show(words.WATCHING.of(workspace=self.engine.queries.root())[self.language], Tone.FAINT)
        for entry in list(self.engine.journal(last=EARLIER_STEPS)):
            self._show_step(entry)
        self._show_work(first=True)

    def poll(self) -> None:
        entries = list(self.engine.queries.described(after=self.seq))
        if any(entry["type"] == "user_message" for entry in entries):
            self._find_language()
        for entry in entries:
            self._show_step(entry)
        self.idle = 0 if entries else (self.idle + 1) % IDLE_POLLS
        if not self.idle:
            self._show_work(first=False)

    def _find_language(self) -> None:
        self.language = language_or_locale(self.engine.status()["user_language"])

    def _show_step(self, entry: dict[str, Any]) -> None:
        self.seq = entry["seq"]
        if step := step_of(entry, self.language):
            if entry["session"] != self.session and entry["session"] and entry["type"] != "session_start":
                show(words.IN_SESSION.of(id=entry["session"])[self.language], Tone.FAINT, lead=_MARGIN)
            self.session = entry["session"] or self.session
            self.told.add(step.text)
            show(step.text, step.tone, lead=styled(step.at[11:19], Tone.FAINT) + "  ")

    def _show_work(self, *, first: bool) -> None:
        work = self.engine.queries.work(brief=True)
        teller = Teller(work, self.language, time())
        if first and not work.lines:
            show(words.NO_WORK[self.language], bold=True)
        news = (
            []
            if first
            else [notice for notice in work.notices if notice not in self.notices and notice.text not in self.told]
        )
        self.notices = set(work.notices)
        for notice in news:
            show(notice.text, lead=styled(f"{'!':>8}  ", Tone.HELD, bold=True))
        earlier, self.told = self.told | {notice.text for notice in news}, set(work.questions)
        for question in work.questions:
            if question not in earlier:
                show(question, lead=styled(f"{'?':>8}  ", Tone.HELD, bold=True))
        for index, line in reversed(list(enumerate(work.lines))):
            long_over = first and index > 0 and line.standing in (Standing.DONE, Standing.TERMINATED)
            self._show_standing(line, teller, quietly=long_over)
            for item in teller.needs(line).items:
                self.told.add(item.text)
                if item.text not in earlier:
                    show(item.text, lead=styled(f"{item.mark:>8}  ", item.tone, bold=True))

    def _show_standing(self, line: LineWork, teller: Teller, *, quietly: bool) -> None:
        (outcome, tone), progress = teller.outcome(line), teller.progress(line)
        standing = (line.standing, tone, progress)
        if self.standings.get(line.line) != standing and not quietly:
            left = [f"B{n} {batch.summary}" for n, batch in enumerate(line.book.batches, 1) if not batch.closed]
            now = words.NOW_ON.of(batch=left[0]) if left and line.standing is Standing.WORKING else ""
            parts: list[Text | str] = [words.NAMED.of(line=line.line), outcome, progress, now]
            show(joined(parts, " · ")[self.language], tone, lead=styled("── ", tone), bold=True)
        self.standings[line.line] = standing
