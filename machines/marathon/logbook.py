"""What `batonpass report` tells of a line's marathon. It outlasts the marathon's own record and the journal."""

from collections.abc import Iterable, Mapping, Sequence

from batonpass.analysis.checks.model import Run
from batonpass.analysis.secrets import excerpt
from batonpass.engine.records import Records, key
from batonpass.engine.text import Text
from batonpass.engine.values import evolve, frozen
from batonpass.machines.marathon import budget, messages, review, sizes, survey, touched
from batonpass.machines.marathon.actions import BatchDone
from batonpass.machines.marathon.sizes import FileChange
from batonpass.machines.marathon.state import LOGBOOK_RECORDS, Marathon
from batonpass.machines.turn import Turn

MAX_CHARS = 1_000
MAX_RUNS = 8
MAX_ITEMS = 50  # Of batches, acceptance items, concerns and sessions.
MAX_FILES = 200


@frozen
class BatchReport:
    summary: str  # From the card.
    closed: bool = False
    at: float = 0  # Zero if its closing was not seen.
    runs: tuple[Run, ...] | None = None  # Without any, its artifacts were read back; with None, nothing was seen.
    # These three are the agent's words.
    done: str = ""
    evidence: str = ""
    failing: str = ""


@frozen
class Accepted:
    text: str
    runs: tuple[Run, ...] = ()  # Without any, it is only claimed,
    unpassed: bool = False  # unless it has a command, which then did not pass.


@frozen
class Logbook:
    goal: str = ""
    began: float = 0
    ended: float = 0
    done: bool = False  # It ended through the gates.
    sessions: tuple[str, ...] = ()  # The latest last.
    earlier_sessions: int = 0
    batches: tuple[BatchReport, ...] = ()
    # The rest is filled in at the end.
    acceptance: tuple[Accepted, ...] = ()
    claim: str = ""
    files: tuple[FileChange, ...] | None = None  # None where they could not be compared.
    more_files: int = 0
    commit: str = ""  # At the confirmation.
    concerns: tuple[Text, ...] = ()
    notes: tuple[Text, ...] = ()
    seconds: float = 0
    tokens: int = 0


def of_line(line: str, records: Records) -> Logbook | None:
    return records.get(key(LOGBOOK_RECORDS, line), Logbook)


def expired(records: Records, before: float) -> list[str]:
    return [
        record_key for record_key, book in records.scan(key(LOGBOOK_RECORDS, ""), Logbook) if 0 < book.ended < before
    ]


def note_start(marathon: Marathon, turn: Turn) -> None:
    """It starts, or goes on. One that was terminated can be taken up again."""
    book, session = _book(turn), turn.session.id
    is_another = book.done or book.goal != _short(marathon.contract.goal)
    if not marathon.path or (is_another and survey.taken(turn) is None):
        book = Logbook(began=turn.now)
    sessions = (*(name for name in book.sessions if name != session), session)
    earlier = book.earlier_sessions + len(sessions[:-MAX_ITEMS])
    _keep(Logbook("", book.began, 0, False, sessions[-MAX_ITEMS:], earlier, book.batches), turn)


def note_batch(marathon: Marathon, report: BatchDone, runs: Sequence[Run] | None, turn: Turn) -> None:
    book = _book(turn)
    words = map(_short, (report.done, report.evidence, report.failing))
    seen = None if runs is None else _bounded(runs)
    closed = BatchReport(_short(marathon.batches_left[0].summary), True, turn.now, seen, *words)
    _keep(evolve(book, batches=(*batches_of(marathon, book)[: marathon.archive.finished], closed)[:MAX_ITEMS]), turn)


def note_finish(
    marathon: Marathon,
    runs: Mapping[str, Sequence[Run]],
    claim: str,
    unmet: Iterable[Text],
    notes: Iterable[Text],
    turn: Turn,
) -> None:
    """`runs` has those of each acceptance command that passed."""
    items = marathon.contract.acceptance[:MAX_ITEMS]
    acceptance = tuple(
        Accepted(_short(item.text), _bounded(runs.get(item.command, ())), item.command not in ("", *runs))
        for item in items
    )
    book = as_it_stands(marathon, turn)
    book = evolve(book, concerns=(*_shorts(unmet), *book.concerns), notes=_shorts(notes))
    _keep(evolve(book, ended=turn.now, done=True, acceptance=acceptance, claim=_short(claim)), turn)
    sizes.forget(turn)


def note_termination(marathon: Marathon, turn: Turn) -> None:
    _keep(evolve(as_it_stands(marathon, turn), ended=turn.now), turn)
    if not (touched.of_batch(marathon.number, turn) or touched.pending_writes(turn)):
        sizes.forget(turn)  # Else a rollback follows, after which the files are counted again.


def note_rollback(restored: Sequence[str], turn: Turn) -> None:
    book = _book(turn)
    if stale := tuple(file for file in book.files or () if file.path in restored):
        again = turn.facts[sizes.Recounted(turn.session.line, book.commit, stale)] or ()
        files = (*(file for file in book.files or () if file not in stale), *again)
        _keep(evolve(book, files=tuple(sorted(files, key=lambda file: file.path))), turn)
    sizes.forget(turn)


def in_brief(marathon: Marathon, turn: Turn) -> Logbook:
    """Of a marathon that has not ended, without a look at its files."""
    book, spent = _book(turn), budget.spent_on(turn.session.line, turn)
    goal, batches = _short(marathon.contract.goal), batches_of(marathon, book)
    return evolve(book, goal=goal, batches=batches, seconds=spent.seconds, tokens=spent.tokens)


def as_it_stands(marathon: Marathon, turn: Turn) -> Logbook:
    # Questions are left out: they would still be listed after their answers.
    unanswered = messages.LOOK_UNANSWERED.of(questions="").en
    concerns = (text for text in review.concerns(marathon, turn) if not text.en.startswith(unanswered))
    book = evolve(in_brief(marathon, turn), concerns=_shorts(concerns))
    at_start, changed = survey.taken(turn), survey.changed(turn)
    if at_start is None or changed is None:
        return book
    paths = [*(path for path in changed if survey.in_scope(marathon, path, turn)), *survey.strays(marathon, turn)]
    listed = tuple(sorted(paths[:MAX_FILES]))
    files = turn.facts[sizes.Counted(turn.session.line, listed)] if listed else ()
    return evolve(book, files=files, more_files=len(paths) - len(listed), commit=at_start.commit)


def batches_of(marathon: Marathon, book: Logbook) -> tuple[BatchReport, ...]:
    """Those that an earlier version or another machine closed have only what the archive says."""
    archive, found = marathon.archive, []
    claims = archive.evidence if len(archive.evidence) == archive.finished else ()
    for index, batch in enumerate(marathon.contract.batches[:MAX_ITEMS]):
        closed = index < archive.finished
        if closed and index < len(book.batches) and book.batches[index].closed:
            found.append(book.batches[index])
        else:
            claim = _short(claims[index]) if closed and claims else ""
            found.append(BatchReport(_short(batch.summary), closed, evidence=claim))
    return tuple(found)


def _book(turn: Turn) -> Logbook:
    return of_line(turn.session.line, turn.records) or Logbook()


def _keep(book: Logbook, turn: Turn) -> None:
    turn.records.put(key(LOGBOOK_RECORDS, turn.session.line), book)


def _short(text: str) -> str:
    return excerpt(text.strip(), MAX_CHARS)


def _shorts(texts: Iterable[Text]) -> tuple[Text, ...]:
    return tuple(Text(_short(text.en), _short(text.zh)) for text in texts)[:MAX_ITEMS]


def _bounded(runs: Sequence[Run]) -> tuple[Run, ...]:
    """Where there are too many, the failures are kept first."""
    kept = sorted(runs, key=lambda run: not run.fault_found)[:MAX_RUNS]
    return tuple(evolve(run, command=_short(run.command)) for run in runs if run in kept)
