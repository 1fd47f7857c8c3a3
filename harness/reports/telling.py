"""Puts the work into words: the outcome first, then what needs the user, then the evidence."""

from collections.abc import Iterator
from datetime import datetime

from attrs import frozen

from batonpass.analysis.checks.model import Outcome, Run
from batonpass.engine.text import Text, clip, joined, spoken
from batonpass.formats import cards
from batonpass.formats.markers import RESUME_PHRASE
from batonpass.harness.reports import words
from batonpass.harness.reports.story import Chapter, Detail, FileRow, Item, Section, Story, Tone
from batonpass.machines.marathon.logbook import MAX_FILES, BatchReport
from batonpass.machines.marathon.sizes import FileChange
from batonpass.machines.records import PROGRESS
from batonpass.machines.session.lines import resume_phrase
from batonpass.runtime.work import LineWork, Standing, Work

GOAL_CHARS = 300
QUESTION_CHARS = 1_500
SESSIONS_NAMED = 4
NOTICES_SHOWN = 5
OLD_SECONDS = 24 * 3600  # Before the latest activity.
_OVER = (Standing.DONE, Standing.TERMINATED)
_GOING = (Standing.PLANNING, Standing.WORKING, Standing.MOVING, Standing.LIMITED, Standing.RESTARTING)
_UNBEGUN = (Standing.PLANNING, Standing.UNCONFIRMED)


@frozen
class Teller:
    work: Work
    language: str
    now: float
    most_files: int = MAX_FILES

    def story(self, workspace: str) -> Story:
        """Work that needs the user comes first."""
        chapters = sorted(map(self.chapter, self.work.lines), key=lambda each: not each.urgent)
        questions = tuple(map(self._question, self.work.questions))
        if questions or not chapters:
            needs = Section(self._say(words.NEEDS_YOU), questions, urgent=True)
            title = self._say(words.OTHER_WORK if chapters else words.NO_WORK)
            chapters.append(Chapter(title, Tone.FAINT, sections=(needs,) if needs else ()))
        workspace = f"{workspace} · {datetime.fromtimestamp(self.now):%Y-%m-%d %H:%M}"
        labels = map(self._say, (words.TIMELINE, words.DETAILS))
        return Story(self.language, self._say(words.TITLE), workspace, tuple(chapters), *labels)

    def chapter(self, line: LineWork) -> Chapter:
        outcome, tone = self.outcome(line)
        asides: list[Text | str] = [words.NAMED.of(line=line.line), self.progress(line)]
        if line.last_at and not line.due:
            asides.append(
                (words.ENDED_AT if line.standing in _OVER else words.LAST_AT).of(at=self._moment(line.last_at))
            )
        evidence = (self._batches, self._acceptance, self._summary, self._package, self._files, self._look)
        sections = tuple(filter(None, (part(line) for part in (self.needs, *evidence, self._last_words, self._effort))))
        goal = clip(_one_line(line.book.goal), GOAL_CHARS)
        is_old = line.last_at < self.work.lines[0].last_at - OLD_SECONDS
        folded = is_old and line.standing in _OVER and not line.questions
        return Chapter(outcome, tone, goal, self._say(joined(asides, " · ")), sections, line.line, folded)

    def outcome(self, line: LineWork) -> tuple[str, Tone]:
        (text, tone), book = words.OUTCOMES[line.standing], line.book
        if self._is_silent(line):
            text, tone = words.SILENT.of(time=_duration(self.now - (line.due or line.last_at))), Tone.HELD
        elif line.standing is Standing.DONE:
            verified = [bool(item.runs) for item in book.acceptance]
            if line.is_marathon and not book.done:
                text, tone = words.FINISHED, Tone.PLAIN
            elif not (verified and all(verified)):
                text, tone = words.PARTLY_VERIFIED if any(verified) else words.UNVERIFIED, Tone.HELD
            if book.concerns:
                text, tone = words.WITH_POINTS.of(outcome=text, points=words.points(len(book.concerns))), Tone.HELD
            if line.questions:
                text, tone = words.WITH_QUESTIONS.of(outcome=text), Tone.HELD
        return self._say(text), tone

    def progress(self, line: LineWork) -> str:
        batches = line.book.batches
        done = words.BATCHES_DONE.of(done=sum(batch.closed for batch in batches), all=len(batches))
        due = words.DUE_AT.of(at=self._moment(line.due)) if line.due else ""
        return self._say(joined([done if batches else "", due], " · "))

    def needs(self, line: LineWork) -> Section:
        items = list(map(self._question, line.questions))
        told = [notice.text for notice in line.notices if notice.topic == PROGRESS]
        phrase = resume_phrase(line.line)
        step: Text | None = None
        if self._is_silent(line):
            step = words.IF_GONE
        elif line.standing is Standing.UNCONFIRMED:
            step = words.TO_CONFIRM
        elif line.standing is Standing.WAITING:
            step = words.TO_ANSWER
        elif line.standing in _OVER and items:
            step = words.ENDED_WITHOUT
        elif line.standing not in (*_OVER, *_GOING):
            items += (Item(clip(text, QUESTION_CHARS), "!", Tone.HELD) for text in told)
            phrases = [each[language] for each in (phrase, RESUME_PHRASE) for language in ("en", "zh")]
            step = None if any(each in text for each in phrases for text in told) else words.TO_GO_ON
        if step:
            items.append(Item(self._say(step.of(phrase=phrase)), "→", Tone.HELD))
        nothing = () if items else (self._say(words.NOTHING),)
        return Section(self._say(words.NEEDS_YOU), tuple(items), notes=nothing, urgent=bool(items))

    def _is_silent(self, line: LineWork) -> bool:
        """A client that was killed sends no last event."""
        since = line.due or line.last_at
        return line.standing in _GOING and 0 < since < self.now - line.patience

    def _question(self, text: str) -> Item:
        return Item(clip(text, QUESTION_CHARS), "?", Tone.HELD)

    def _batches(self, line: LineWork) -> Section:
        batches, items = line.book.batches, []
        present = sum(batch.closed for batch in batches) + 1
        for number, batch in enumerate(batches, 1):
            name = f"B{number} {_one_line(batch.summary)}"
            if batch.closed:
                sound = batch.runs is not None and all(run.outcome is Outcome.PASSED for run in batch.runs)
                at = self._moment(batch.at) if batch.at else ""
                items.append(Item(name, "✓", Tone.GOOD if sound else Tone.HELD, at, tuple(self._evidence(batch))))
            elif number == present and line.standing not in _UNBEGUN:
                checks = tuple(self._seen(run, words.SO_FAR) for run in line.checks)
                items.append(Item(name, "▸", Tone.BUSY, self._say(words.BEGUN), checks))
            else:
                items.append(Item(name, "○", Tone.FAINT, self._say(words.NOT_BEGUN)))
        return Section(self._say(words.BATCHES), tuple(items))

    def _evidence(self, batch: BatchReport) -> Iterator[Detail]:
        yield from map(self._seen, batch.runs or ())
        if not batch.runs:
            lack = words.NOT_KEPT if not batch.at else words.NO_CHECK if batch.runs is None else words.READ_BACK
            yield Detail(self._say(words.SEEN), self._say(lack), Tone.HELD)
        if claims := [cards.quoted(text) for text in (batch.done, batch.evidence, batch.failing) if text]:
            yield Detail(self._say(words.SAYS), " ".join(claims), Tone.FAINT)

    def _seen(self, run: Run, label: Text = words.SEEN) -> Detail:
        tone = Tone.PLAIN if run.outcome is Outcome.PASSED else Tone.BAD
        return Detail(self._say(label), self._say(cards.run_shown(run)), tone)

    def _acceptance(self, line: LineWork) -> Section:
        items = tuple(
            Item(_one_line(item.text), "✓", Tone.GOOD, details=tuple(map(self._seen, item.runs)))
            if item.runs
            else Item(
                _one_line(item.text), "?", Tone.HELD, self._say(words.UNPASSED if item.unpassed else words.CLAIMED)
            )
            for item in line.book.acceptance
        )
        claim = [Detail(self._say(words.SAYS), cards.quoted(line.book.claim), Tone.FAINT)] if line.book.claim else []
        return Section(self._say(words.ACCEPTANCE), items, facts=tuple(claim))

    def _summary(self, line: LineWork) -> Section:
        return Section(self._say(words.SUMMARY), facts=(Detail("", line.summary),) if line.summary else ())

    def _package(self, line: LineWork) -> Section:
        parts = ((label, getattr(line.package, name, ())) for name, label in words.PACKAGE.items())
        said = (Detail(self._say(label), " ".join(map(cards.quoted, texts))) for label, texts in parts if texts)
        return Section(self._say(words.AT_HANDOFF), facts=tuple(said), aside=line.package.time if line.package else "")

    def _last_words(self, line: LineWork) -> Section:
        said = (Detail("", f"“{line.last_words}”"),) if line.last_words else ()
        return Section(self._say(words.LAST_WORDS), facts=said)

    def _files(self, line: LineWork) -> Section:
        book, title = line.book, self._say(words.FILES)
        if not book.files:
            lack = words.FILES_UNKNOWN if book.files is None or not line.is_marathon else words.NO_FILES
            return Section(title, notes=() if line.standing in _UNBEGUN else (self._say(lack),))
        counts = [file.lines for file in book.files if file.lines]
        total = f"+{sum(each[0] for each in counts):,} −{sum(each[1] for each in counts):,}"
        whole = len(counts) == len(book.files) and not book.more_files
        shown = sorted(book.files, key=lambda file: -sum(file.lines or ()))[: self.most_files]
        more = book.more_files + len(book.files) - len(shown)
        notes = [words.MORE_FILES.of(count=f"{more:,}")] if more else []
        if not line.is_marathon:
            notes += [words.BY_CALLS, *([words.SINCE_COMMIT.of(commit=book.commit[:7])] if counts else [])]
        aside = joined([words.files(len(book.files) + book.more_files), total if whole else ""], " · ")
        rows = tuple(self._file(file) for file in book.files if file in shown)
        return Section(title, files=rows, aside=self._say(aside), notes=tuple(map(self._say, notes)))

    def _file(self, file: FileChange) -> FileRow:
        added, removed = (f"+{file.lines[0]:,}", f"−{file.lines[1]:,}") if file.lines else ("", "")
        asides = (self._say(words.HOW[file.how]), "" if file.lines else self._say(words.UNCOUNTED))
        return FileRow(file.path.replace("\n", "\\n"), added, removed, " · ".join(filter(None, asides)))

    def _look(self, line: LineWork) -> Section:
        book = line.book
        items = tuple(Item(self._say(concern), "!", Tone.HELD) for concern in book.concerns)
        notes = [words.NOTHING_FOUND] if line.is_marathon and book.files is not None and not items else []
        notes += (words.NOTE.of(note=note) for note in book.notes)
        return Section(self._say(words.LOOK), items, notes=tuple(map(self._say, notes)))

    def _effort(self, line: LineWork) -> Section:
        book, facts = line.book, list[tuple[Text, Text | str]]()
        if count := len(book.sessions) + book.earlier_sessions:
            named = ["…"] * (count > SESSIONS_NAMED) + list(book.sessions[-SESSIONS_NAMED:])
            facts.append((words.SESSIONS, f"{count} ({', '.join(named)})"))
        if book.began:
            whole = line.last_at - book.began
            both = words.WORKED.of(worked=_duration(book.seconds), whole=_duration(whole))
            facts.append((words.BEGAN, self._moment(book.began)))
            facts.append((words.TIME, both if 0 < book.seconds < whole - 60 else _duration(whole)))
        for cause, name in words.CAUSES.items():
            if waits := [wait for wait in line.waits if wait.cause is cause]:
                text, time = words.WAIT_OFTEN if waits[1:] else words.WAIT_ONCE, sum(w.ended - w.began for w in waits)
                at = self._moment(waits[0].began)
                facts.append((words.WAITED, text.of(time=_duration(time), cause=name, count=len(waits), at=at)))
        facts.append((words.TOKENS, words.BILLED.of(tokens=f"{book.tokens:,}") if book.tokens else words.UNREPORTED))
        others = [notice for notice in line.notices if notice.topic != PROGRESS][-NOTICES_SHOWN:]
        facts += ((words.NOTICE, f"{self._moment(each.at)} {clip(each.text, QUESTION_CHARS)}") for each in others)
        details = tuple(Detail(self._say(label), self._say(text)) for label, text in facts)
        return Section(self._say(words.EFFORT), facts=details)

    def _moment(self, at: float) -> str:
        then = datetime.fromtimestamp(at)
        return f"{then:%H:%M}" if then.date() == datetime.fromtimestamp(self.now).date() else f"{then:%Y-%m-%d %H:%M}"

    def _say(self, text: Text | str) -> str:
        return spoken(text, self.language)


def _duration(seconds: float) -> Text:
    return cards.budget_shown(int(seconds // 60), 0) if seconds >= 60 else words.UNDER_A_MINUTE


def _one_line(text: str) -> str:
    return " ".join(text.split())
