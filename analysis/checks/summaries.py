"""Finds the summaries in an output of any origin, and counts what they say."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

from batonpass.analysis.checks.forms import CANNOT_START, FORMS, TROUBLE, Form
from batonpass.analysis.checks.model import Counts, Kind
from batonpass.analysis.failures import without_colour
from batonpass.engine.patterns import regex
from batonpass.engine.values import frozen

MAX_LINE_CHARS = 300
_SHORT_CHARS = 300
_LAST_CHARS = 2000  # What could not start says so at the end.

# What `mise`, `turbo`, `pnpm -r` and `bun --filter` put before each line of a task.
_TASK_PREFIX = (
    r"^(?:\[(?!warn|error)[a-z][\w:./@-]{0,60}\]"
    r"|(?!Total )[\w./@-]{1,60}[ :](?:test|lint|build|[a-z]*check)[\w:-]{0,30}:)(?: +|$)"
)
# How hosts mark a cut. An ellipsis that ends a line of text cuts only that line.
_SHORTENED = r"(?i)truncated|\bclipped\b|omitted|(?<!\S)…|…(?!\n)"

_WORDS = {
    "passed": "passed passing pass succeeded flaky",
    "failed": "failed failing fail failure failures error errors cancelled interrupted remaining issues timed",
    "skipped": "skipped skip skips ignored pending todo incomplete omissions",
    "total": "total test tests example examples runs run of",
}
_MEANINGS = {word: meaning for meaning, words in _WORDS.items() for word in words.split()}
_NOT_COUNTS = r"(?m)^(?=.* › ).*|expected failures=\d+|subtests \w+| previous|(?<=\d) tests?(?= fail)|\(s\)"
_NUMBER_FIRST = r"(?<![\d.])(?P<number>\d{1,9}) (?P<word>[a-z]+)"
_NUMBER_LAST = r"(?m)\b(?P<word>[a-z]+)(?:[:=] *|(?<=out of) | (?=\d+$))(?P<number>\d{1,9})"
_ORDERS = {
    **dict.fromkeys(("node", "surefire", "dotnet"), (_NUMBER_LAST,)),
    **dict.fromkeys(("phpunit", "unittest", "ctest"), (_NUMBER_FIRST, _NUMBER_LAST)),
}


@frozen
class Summary:
    form: Form
    failed: bool
    ran: bool
    counts: Counts | None
    start: int  # In the text of its `Reading`.
    end: int


@frozen
class Reading:
    text: str  # Without colour, prefixes, indentation and blank lines.
    summaries: tuple[Summary, ...]
    lines: int | None  # As the command printed them; None if the host may have left some out.

    def shows_trouble(self, after: int = 0) -> bool:
        return bool(_at_line_start(TROUBLE).search(self.text, after))

    def line_above(self, summary: Summary) -> str:
        return self.text[: summary.start].rstrip("\n").rpartition("\n")[2]

    @property
    def could_not_start(self) -> bool:
        return bool(re.search(CANNOT_START, self.text[-_LAST_CHARS:], re.MULTILINE | re.IGNORECASE))


def read_output(output: str) -> Reading:
    printed = without_colour(output).rstrip().split("\n")
    text = "\n".join(filter(None, map(_bare, printed)))
    summaries: list[Summary] = []
    taken: set[int] = set()  # Where the lines of those summaries start.
    for form in FORMS:
        for found in _matches(f"(?:{form.pattern})$", text):
            starts = {found.start(), *(found.start() + line.end() for line in re.finditer("\n", found[0]))}
            if taken.isdisjoint(starts):
                taken |= starts
                summaries.append(_summary(form, found))
    summaries.sort(key=lambda summary: summary.start)
    return Reading(text, tuple(summaries), None if re.search(_SHORTENED, output) else len(printed))


def _bare(line: str) -> str:
    # A progress bar redraws its line, and only the last drawing stays.
    shown = line.rstrip().rpartition("\r")[2].lstrip()[:MAX_LINE_CHARS]
    return re.sub(_TASK_PREFIX, "", shown).strip()


def _matches(pattern: str, text: str) -> Iterable[re.Match[str]]:
    """`re` tries `^` at every character, but skips ahead to a line end. Most forms are not there at all."""
    whole = _at_line_start(pattern)
    absent = len(text) > _SHORT_CHARS and not (whole.match(text) or _after_line_end(pattern).search(text))
    return () if absent else whole.finditer(text)


@cache
def _after_line_end(pattern: str) -> re.Pattern[str]:
    return re.compile(f"\n(?:{pattern})", re.MULTILINE)


@cache
def _at_line_start(pattern: str) -> re.Pattern[str]:
    return regex(f"^(?:{pattern})", re.MULTILINE)


def _summary(form: Form, found: re.Match[str]) -> Summary:
    groups = {name.rstrip("23"): text for name, text in found.groupdict().items() if text is not None}
    is_only_a_mark = ("bad" in groups or "none" in groups) and "\n" not in found[0]
    counts = _counts(groups.get("counts", "" if is_only_a_mark else found[0]).lower(), form)
    failed = "bad" in groups or bool(counts and counts.failed)
    ran = "none" not in groups and (counts is None or counts.passed + counts.failed > 0)
    return Summary(form, failed, ran, counts, found.start(), found.end())


def _counts(text: str, form: Form) -> Counts | None:
    if text in _MEANINGS:  # The verdict on one test.
        return Counts(**{_MEANINGS[text]: 1})
    if form.tool == "go" or not text:  # Go's other lines have times and names, but no counts.
        return None
    numbers = _numbers(text.partition("\n")[0] if form.tool == "ctest" else text, form)
    if form.kind is not Kind.TEST:
        return Counts(failed=numbers["failed"]) if numbers["failed"] else None
    if not numbers and "no tests" not in text:
        return None
    if form.tool == "ctest":  # It lists these below. Its total takes in the skipped, but not the disabled.
        numbers["skipped"] = text.count("(skipped)") + text.count("(disabled)")
        numbers["total"] += text.count("(disabled)")
    rest = max(numbers["total"] - numbers["failed"] - numbers["skipped"], 0)
    return Counts(numbers.get("passed", rest), numbers["failed"], numbers["skipped"])


def _numbers(text: str, form: Form) -> Counter[str]:
    """By the meaning of the word that goes with each."""
    text, numbers = re.sub(_NOT_COUNTS, "", text), Counter[str]()
    for order in _ORDERS.get(form.tool, (_NUMBER_FIRST,)):
        for found in re.finditer(order, text):
            numbers[_MEANINGS.get(found["word"], "other")] += int(found["number"])
    return numbers
