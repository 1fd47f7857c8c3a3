"""When two failures are the same: their errors, the top of their stacks and their count of failing tests match."""

import re
from collections.abc import Iterator

from batonpass.analysis.secrets import mask_echoes
from batonpass.engine.text import clip, digest
from batonpass.engine.values import frozen

READ_CHARS = 200_000  # Of a longer output, the middle is left out.
MAX_LINE_CHARS = 400
MAX_LINES = 60  # Of each kind, from the end.
TAIL_LINES = 6
SUMMARY_CHARS = 200

_COLOUR = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\(B|\][^\x07\x1b]{0,500}(?:\x07|\x1b\\))"
_ONLY_STATUS = (
    r"(?i)\W*+(?:error: )?(?:(?:command|process) )?(?:(?:failed|exited|finished) with )?"
    r"(?:exit )?(?:code|status):? -?\d+\W*$"
)
_LISTING = r"\s*+>?\s*+\d++(?::(?!\d\d)|\s*[|│→\t])"
_EXCEPTION = (
    r"(?:E\s+|Uncaught |Caused by: |Exception in thread \S+ )?"
    r"[\w.$]*(?:Error|Exception|Interrupt|Exit|Fault)(?: \[\w+\])?(?::|$)|E {3,}\S|panic: |thread .* panicked"
)
_FAILED_TEST = r"(?:FAILED|FAIL|ERROR):? \S+(?:::| \(\w|\.\w+(?: |$))|--- FAIL: |not ok |[✕✗×●] "
_COMPLAINT = (
    r"(?i)error|exception|fail|fatal|panic|abort|denied|refused|cannot|can't|could not|couldn't|unable|invalid"
    r"|not found|no such|no module|undefined|unknown|expected|received|missing|timed out|segmentation"
    r"|错误|失败|异常|无法|找不到"
)
_WARNING = r"(?i)warning\b|\bwarn\b"
# These say that something failed, but not what.
_GENERIC = (
    r"(?i)\W*+(?:g?make\S* \*\*\*|npm (?:err|error)|elifecycle|(?:error\W+)?(?:\w+ )?(?:fail(?:ed|ure)?|errors?)\W*$)"
    r"|.*(?:exit(?:ed with)? (?:code|status)|timed out after)"
)
_TALLY = (
    r"(?i)(?<![\w.:-])(\d+) (?:tests? |specs? )?(?:failed|failing|failures?|errors?|exceptions?)\b"
    r"|\b(?:failures|errors|failed|fail)(?:=|: ?| (?=\d+$))(\d+)(?=[,;)]|$|\s+\w+:)"
    r"|(?<![a-z\d_.:/-])(\d++) ?个?(?:测试|用例)?失败|失败[:：]? ?(\d++) ?[个项]"
)
_BROKEN_SEARCH = r"(?i)no such (?:file|dir)|(?:directory|folder|path) .*not (?:found|exist)|parse error|目录不存在"
_NO_MATCH = r"(?i)match|no results|pattern not found"
_PYTHON_FRAME = r'\s*File "(.*)", line \d+(?:, in (.*))?'
_TEMP_SCRIPT = r"(?:/private|/var)?/tmp/[^/]*(?:\d[a-z]|[a-z_-]\d\d)[^/]*"
_PYTEST_FRAME = r"(\S+\.py):\d+:(?: in \S+| \w+)?$"
_FIRST_FRAME = r"\s*(?:at |from \S+:\d|#0 |--> |\S+\.go:\d+)"
_NOISE = (
    r"\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d:\d\d[\d:.,]*(?:Z|[-+]\d\d:?\d\d)?)?|\b\d\d?:\d\d:\d\d(?:[.,]\d+)?",
    r"\d{4}年\d\d?月\d\d?日|(?<!\d)\d\d?[时点]\d\d?分",
    r"(?i)\b\d+(?:\.\d+)? ?(?:[nµum]?s|secs?|seconds?|minutes?|min|m)\b|(?<!\d)\d++(?:\.\d+)? ?毫?秒",
    r"\b1\d{9}(?:\d{3}|\.\d+)?\b",
    r"(?i)\b0x[0-9a-f]{4,}\b|(?<=\bat )0x[0-9a-f]+\b|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b",
    r"(?i)\b(?=[a-f]*\d)[0-9a-f]{12,}\b|@[0-9a-f]{6,8}\b",
    r"(?i)(?<![\w.])(?:/private)?(?:/tmp|/var/tmp|/var/folders)/[^\s'\":,)]+|\\Temp\\[^\s'\":,)]+",
    r"(?i)\b(?:tmp|temp)[._-]?(?=[a-z_]*\d)\w{4,}|\btmp\w{8}\b",
    r"(?i)\b(?:line|ln|col|column|char|position|pid|process|port|goroutine|thread)[ :=#-]{0,2}\d+",
    r"第 ?\d+ ?[行列]|==\d+==",
    r"(?<=[\w\])>]):\d+(?::\d+)?|(?<=\w)\(\d+, ?\d+\)|(?<=\w)\[\d+\](?=:)|(?<=sh: )\d+:|^\d+:\d+|\[ *\d+%\]",
)


@frozen
class Signature:
    key: str = ""  # Empty for a failure without output.
    summary: str = ""


def without_colour(output: str) -> str:
    return re.sub(_COLOUR, "", output)


def signature_of(output: str, sealed: str = "") -> Signature:
    """`sealed` identifies the secrets in the call that failed (see `seals_of`), to mask them in its output."""
    whole = [line.rstrip() for line in without_colour(output).splitlines() if line.strip()]
    lines = [clip(line, MAX_LINE_CHARS) for line in whole]
    only_status = re.compile(_ONLY_STATUS).match
    lines = [line for line in lines if not only_status(line)]
    if not lines:
        return Signature()
    tallies = _tallies(lines)
    said = [line for line in lines if line not in tallies]
    errors, frames = _exceptions(said)
    tests = _matching(_FAILED_TEST, said)
    headline = errors[-1] if errors else ""
    if not errors:
        errors, headline = _complaints(said or lines)
    # Sorted, since tests that run in parallel fail in any order.
    marks = sorted({_steady(line) for line in (*errors[-MAX_LINES:], *frames[-MAX_LINES:], *tests[-MAX_LINES:])})
    counts = list(tallies.values())[-MAX_LINES:]
    headline = next((line for line in whole if clip(line, MAX_LINE_CHARS) == headline), headline)
    headline = mask_echoes(clip(headline, MAX_LINE_CHARS * 20), sealed)
    summary = re.sub(r"^E\s+", "", headline.strip()) + (f" ({counts[-1]})" if counts and said else "")
    return Signature(digest(*marks, *counts), clip(summary, SUMMARY_CHARS))


def is_broken_search(signature: Signature | None) -> bool:
    """The search could not be made at all, which is not the same as finding nothing."""
    summary = signature.summary if signature else ""
    return bool(re.search(_BROKEN_SEARCH, summary)) and not re.search(_NO_MATCH, summary)


def _matching(pattern: str, lines: list[str]) -> list[str]:
    matches = re.compile(pattern).match
    return [line for line in lines if matches(line.lstrip())]


def _tallies(lines: list[str]) -> dict[str, str]:
    """The lines that count failures, each with only those counts: how many passed does not matter."""
    tally, exception = re.compile(_TALLY), re.compile(_EXCEPTION)
    counting = (line for line in lines[-MAX_LINES:] if not exception.match(line))
    found = {line: ", ".join(count[0] for count in tally.finditer(line)) for line in counting}
    return {line: counts for line, counts in found.items() if counts}


def _exceptions(lines: list[str]) -> tuple[list[str], list[str]]:
    """The exceptions, and the frames that raised them."""
    errors: list[str] = []
    frames: list[str] = []
    exception, python_frame = re.compile(_EXCEPTION).match, re.compile(_PYTHON_FRAME).match
    innermost = ""
    for number, line in enumerate(lines):
        if frame := python_frame(line):
            innermost = f"{frame[2] or ''} {_file_name(frame[1])}"
        elif exception(line.lstrip()) or (innermost and not line[0].isspace()):
            errors.append(line)
            frames += [innermost] if innermost else _frame_below(lines[number + 1 : number + 1 + TAIL_LINES])
            if line.endswith((":", "Error")) and not line.startswith("E "):
                # The message is on the next line, or in the statement above.
                errors[-1:-1] = lines[number + 1 : number + 2] if line.endswith(":") else lines[number - 1 : number]
            innermost = ""
    return errors, frames


def _file_name(path: str) -> str:
    """A script with a made-up name, right in the temp folder, is the same script each time."""
    return "" if re.fullmatch(_TEMP_SCRIPT, path) else path.rpartition("/")[2]


def _frame_below(lines: list[str]) -> Iterator[str]:
    for line in lines:
        if re.match(_PYTEST_FRAME, line) or re.match(_FIRST_FRAME, line):
            yield line
            return


def _complaints(lines: list[str]) -> tuple[list[str], str]:
    """Without an exception: the lines that complain, else the last ones; and the most telling of them."""
    complains, listing = re.compile(_COMPLAINT).search, re.compile(_LISTING).match
    found = [line for line in lines if complains(line) and not listing(line)][-MAX_LINES:]
    telling = [line for line in found if not (re.match(_GENERIC, line) or re.search(_WARNING, line))]
    if not telling:
        return lines[-TAIL_LINES:], lines[-1]
    named = (line for line in telling if re.search(r"(?i)(?:error|fatal)[\w\[\] ]{0,10}: ?\S", line))
    return telling, next(named, telling[0])


def _steady(line: str) -> str:
    """Without what changes from run to run: times, addresses, temp names and line numbers."""
    for pattern in _NOISE:
        line = re.sub(pattern, "#", line)
    return " ".join(line.split()).strip("=-_ ")
