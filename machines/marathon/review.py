"""What the user should look at before trusting a finished marathon. None of it blocks the end."""

from collections.abc import Iterator
from contextlib import suppress

from batonpass.analysis import commands
from batonpass.analysis.checks.definitions import may_define, redefines
from batonpass.analysis.checks.model import Kind, Outcome
from batonpass.analysis.checks.spelling import checks_of, unwrapped
from batonpass.analysis.checks.weakening import Weakened, is_test_file, weakened
from batonpass.analysis.intent import similarity
from batonpass.engine.codec import Record
from batonpass.engine.effects import Effect
from batonpass.engine.facts import Fact
from batonpass.engine.text import Text, clip, digest, listed
from batonpass.engine.values import evolve, frozen
from batonpass.engine.workspace import ABSENT, EffectContext
from batonpass.formats import cards
from batonpass.machines.marathon import messages, survey, touched
from batonpass.machines.marathon.state import Marathon
from batonpass.machines.turn import Turn

MAX_FILES = 300
MAX_FILE_BYTES = 512 * 1024
MAX_KEPT_CHARS = 8 * 1024 * 1024
SAME_BATCH = 0.5  # Of `similarity`, for a summary that a new card has only reworded.


@frozen
class Judge:
    """One simple command of a check."""

    words: tuple[str, ...]
    cwd: str

    def may_be_defined_by(self, path: str) -> bool:
        return may_define(path, self.words, self.cwd) and not is_test_file(path)


@frozen
class Originals:
    texts: dict[str, str]


@frozen
class KeepOriginals(Effect):
    """The tests and check scripts whose text at the confirmation git does not have."""

    line: str
    judges: tuple[Judge, ...]

    def run(self, context: EffectContext) -> None:
        at_start = context.read(lambda records: survey.listing(records, self.line))
        texts, room = {}, MAX_KEPT_CHARS
        for path in (at_start and at_start.files) or ():
            wanted = is_test_file(path) or any(judge.may_be_defined_by(path) for judge in self.judges)
            if wanted and (text := _text(context, path)) is not None and (room := room - len(text)) > 0:
                texts[path] = text
        if texts:
            context.keep({survey.originals_key(self.line): Record(Originals(texts))})


@frozen
class Comparison:
    tests: tuple[Weakened, ...] = ()
    definitions: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()  # Too large or too many, or their old text is not known.


@frozen
class Compared(Fact[Comparison]):
    answer = Comparison
    line: str
    paths: tuple[str, ...]
    judges: tuple[Judge, ...]

    def fetch(self, context: EffectContext) -> Comparison | None:
        at_start = context.read(lambda records: survey.listing(records, self.line))
        kept = context.read(lambda records: records.get(survey.originals_key(self.line), Originals)) or Originals({})
        if at_start is None or at_start.files is None:
            return None
        before, after = {}, {}
        for path in self.paths[:MAX_FILES]:
            if at_start.files.get(path, ABSENT) != ABSENT:
                old = kept.texts.get(path)
            else:
                committed = at_start.commit and path not in at_start.files
                old = (context.workspace.committed_text(path, at_start.commit) if committed else "") or ""
            if old is not None and (new := _text(context, path)) is not None:
                before[path], after[path] = old, new
        # A test file that was only renamed to what no runner looks for is gone.
        gone = {text for path, text in before.items() if not after[path] and _is_named_as_a_test(path)}
        after |= {path: "" for path, text in after.items() if text in gone and not _is_named_as_a_test(path)}
        tests = weakened(
            *({path: text for path, text in texts.items() if text and is_test_file(path)} for texts in (before, after))
        )
        definitions = [
            path
            for path in before
            for judge in self.judges
            if judge.may_be_defined_by(path) and redefines(path, before[path], after[path], judge.words, judge.cwd)
        ]
        unread = tuple(path for path in self.paths if path not in before)
        return Comparison(tuple(tests), tuple(dict.fromkeys(definitions)), unread)


def _is_named_as_a_test(path: str) -> bool:
    return any(word in path.rpartition("/")[2].lower() for word in ("test", "spec"))


def _text(context: EffectContext, path: str) -> str | None:
    with suppress(OSError):
        data = context.workspace.read(path, MAX_FILE_BYTES) or b""
        return data.decode(errors="replace") if len(data) < MAX_FILE_BYTES else None
    return None


def _judges(marathon: Marathon, turn: Turn) -> tuple[Judge, ...]:
    """Of the card's commands, and of the checks that passed. A program that is being built is no judge of itself."""
    contract, judges = marathon.contract, []
    named = (*(batch.check for batch in contract.batches), *(item.command for item in contract.acceptance))
    passed = (each.run.command for each in marathon.evidence.seen if each.run.outcome is Outcome.PASSED)
    for command in filter(None, dict.fromkeys((*named, *passed))):
        for part in commands.named(command, turn.place).parts:
            for check in checks_of(part, turn.place):
                if check.kind is not Kind.PROGRAM or (
                    command in named and not check.tool.endswith((".py", ".js", ".ts"))
                ):
                    judges.append(Judge(tuple(unwrapped(part.program)), part.cwd))
    return tuple(dict.fromkeys(judges))


def keep_originals(marathon: Marathon, turn: Turn) -> None:
    at_start = survey.taken(turn)
    if turn.book.on_disk and at_start and at_start.files != {}:
        turn.perform(KeepOriginals(turn.session.line, _judges(marathon, turn)))


def concerns(marathon: Marathon, turn: Turn) -> list[Text]:
    history, found = marathon.history, [*_in_files(marathon, turn), *_in_runs(marathon)]
    if questions := [
        notice.text for _, notice in turn.notices_of(turn.session.line) if notice.topic.startswith("question")
    ]:
        found.append(
            messages.LOOK_UNANSWERED.of(questions=listed(clip(text.partition("\n")[0], 200) for text in questions))
        )
    if formatted := touched.as_formatted(survey.strays(marathon, turn), turn):
        found.append(messages.LOOK_FORMATTED.of(paths=listed(formatted, 30)))
    checked = any(
        each.run.outcome is Outcome.PASSED and each.run.check.kind is not Kind.OTHER for each in marathon.evidence.seen
    )
    if not checked and survey.digests(marathon, turn).code != digest():
        found.append(messages.LOOK_NEVER_RUN)
    if history.tests_written and survey.changed(turn) is None:
        found.append(messages.LOOK_UNREAD.of(paths=listed(history.tests_written)))
    if history.breaches:
        found.append(messages.LOOK_BREACHES.of(paths=listed(history.breaches)))
    if dropped := [batch for batch in history.promised if batch not in marathon.contract.batches]:
        found.append(messages.LOOK_DROPPED.of(batches=listed(batch.summary for batch in dropped)))
    if idle := [f"B{n} {batch.summary}" for n, batch in enumerate(marathon.contract.batches, 1) if n in history.idle]:
        found.append(messages.LOOK_IDLE.of(batches=listed(idle)))
    return found


def _in_files(marathon: Marathon, turn: Turn) -> Iterator[Text]:
    judges = _judges(marathon, turn)
    paths = [
        path
        for path in survey.changed(turn) or ()
        if is_test_file(path) or any(j.may_be_defined_by(path) for j in judges)
    ]
    paths = survey.not_by_others(marathon, paths, turn)
    found = (turn.facts[Compared(turn.session.line, tuple(paths), judges)] if paths else None) or Comparison()
    for test in found.tests:
        yield messages.LOOK_TESTS[test.how].of(path=test.path, tests=listed(test.tests or [messages.WHOLE_FILE], 5))
    if found.definitions:
        yield messages.LOOK_DEFINITIONS.of(paths=listed(found.definitions))
    if found.unread:
        yield messages.LOOK_UNREAD.of(paths=listed(found.unread))


def _in_runs(marathon: Marathon) -> Iterator[Text]:
    for each in marathon.evidence.seen:
        run, counts = each.run, each.run.counts
        if each.waiver:
            yield messages.LOOK_WAIVED.of(run=cards.run_shown(run), reason=cards.quoted(each.waiver))
        elif run.fault_found and run.check.kind is not Kind.PROGRAM:
            yield messages.LOOK_FAILED.of(run=cards.run_shown(run))
        elif counts and run.outcome is not Outcome.FAILED and counts.passed < each.most_tests:
            yield messages.LOOK_FEWER.of(command=run.command, now=counts.passed, before=each.most_tests)


def with_promises(marathon: Marathon) -> Marathon:
    """Adds the batches of the confirmed card. One that is only reworded takes the old one's place."""
    promised, batches = list(marathon.history.promised), marathon.contract.batches
    for new in [batch for batch in batches if batch not in promised]:
        gone = (old for old in promised if old not in batches)
        alike = (
            old
            for old in gone
            if old.deliverable == new.deliverable or similarity(old.summary, new.summary) > SAME_BATCH
        )
        if old := next(alike, None):
            promised.remove(old)
        promised.append(new)
    return evolve(marathon, history=evolve(marathon.history, promised=tuple(promised)))
