"""Finds what test runners, compilers and linters say of their result, in an output of any origin."""

import re
from collections import Counter
from functools import cache

from attrs import frozen

from batonpass.analysis.checks.model import Counts, Kind
from batonpass.analysis.failures import without_colour

MAX_LINE_CHARS = 300
TEST, LINT, BUILD = Kind.TEST, Kind.LINT, Kind.BUILD
TASK_RUNNER = "task runner"


@frozen
class Form:
    """Whole lines. The group `bad` marks a failure, `none` that no test ran, and `counts` where to count."""

    tool: str
    kind: Kind | None  # None where it speaks for a whole build, tests and all.
    pattern: str
    closes: bool = True  # False for a line on the way, or a piece of a summary.
    is_total: bool = True  # False where each package or module has its own.
    hides_earlier: bool = False  # It may be green although an earlier one was not, and nothing says so at the end.


@frozen
class Summary:
    form: Form
    failed: bool
    ran: bool
    counts: Counts | None
    start: int
    end: int


_N, _TIME = r"\d{1,9}", r"[\d.:]+ ?[mµ]?s(?:econds)?"
_PYTEST = rf"{_N} (?:sub)?(?:tests )?(?:passed|failed|skipped|deselected|x?(?:passed|failed)|errors?|warnings?|rerun)"
_PLAYWRIGHT = rf"(?:{_N} (?:failed|interrupted|flaky)\n(?:.* › .*\n)+)*(?:{_N} (?:skipped|did not run)\n)*"
_GO_OK = rf"ok\s+\S+\s+(?:\(cached\)|{_TIME})(?:\s+coverage: [^[\n]*(?:\[no statements\])?)?"

# Where two overlap, the earlier one holds.
_FORMS = (
    Form("pytest", TEST, rf"(?:=+ )?(?:{_PYTEST}(?:, {_N} [a-z ]+?)*|no tests ran) in {_TIME}(?: \(.*\))?(?: =+)?"),
    Form("pytest", TEST, r"(?P<bad>FAIL Required test coverage .*|!{3,} .* !{3,}|INTERNALERROR>.*)", closes=False),
    Form("pytest", TEST, r"(?P<bad>\(to show a full traceback on KeyboardInterrupt.*)", closes=False),
    Form("pytest", TEST, rf"(?P<none>\As+ +\[100%\]\Z|(?:=+ )?{_N}(?:/{_N})? tests? collected.*)", closes=False),
    Form(
        "unittest",
        TEST,
        rf"Ran {_N} tests? in {_TIME}\n(?:OK|NO TESTS RAN|(?P<bad>FAILED))(?: \(.*\))?",
    ),
    Form("unittest", TEST, r"(?P<bad>FAILED \((?:failures|errors|unexpected).*\))", closes=False),
    Form("jest", TEST, rf"Test Suites: +(?P<bad>{_N} failed)?.* total\nTests: +(?P<counts>.* total)"),
    Form("jest", TEST, rf"Tests: +(?:{_N} \w+, )*{_N} total", closes=False),
    Form("jest", TEST, r"(?P<bad>Jest: .*(?:threshold|Coverage).*)|(?P<none>No tests found, .*)", closes=False),
    Form(
        "vitest",
        TEST,
        rf"Test Files +(?P<bad>{_N} failed)?.*\nTests +(?P<counts>.*)(?P<bad2>\nErrors +{_N} errors?)?",
    ),
    Form("vitest", TEST, rf"Tests +{_N} \w+(?: \| {_N} \w+)* \({_N}\)", closes=False),
    Form(
        "vitest",
        TEST,
        rf"(?P<bad>Errors +{_N} errors?|ERROR: Coverage for .*)|(?P<none>No test files found.*)",
        closes=False,
    ),
    Form("mocha", TEST, rf"{_N} passing \({_N}\w+\)(?:\n{_N} pending)?(?:\n{_N} failing)?"),
    Form("mocha", TEST, rf"{_N} failing", closes=False),
    Form("node", TEST, rf"[ℹ#] tests {_N}\n(?:[ℹ#] (?:suites|pass|fail|cancelled|skipped|todo) {_N}\n?){{2,6}}.*"),
    Form("node", TEST, r"(?P<bad>✖ failing tests:|[ℹ#] (?:fail|cancelled) [1-9]\d*|[ℹ#] Error: .*coverage.*)", False),
    Form("bun", TEST, rf"{_N} pass\n(?:(?:{_N} (?:skip|todo|fail|error|filtered|snap|expect)|snap).*\n)*Ran .*"),
    Form("bun", TEST, rf"[1-9]\d* fail|(?P<bad>Bailed out after {_N} .*)", closes=False),
    Form("deno", TEST, rf"(?:ok|(?P<bad>FAILED)) \| {_N} passed.*"),
    Form("playwright", TEST, rf"{_PLAYWRIGHT}{_N} passed \([\d.]+[a-z]+\)", hides_earlier=True),
    Form("playwright", TEST, rf"{_N} failed(?:\n.* › .*)+|(?P<bad>{_N} errors? w\w+ not a part of any test.*)", False),
    Form(
        "go",
        TEST,
        rf"(?P<none>testing: warning: no tests to run\nPASS\n)?{_GO_OK}(?P<none2> ?\[no tests to run\])?"
        r"|(?P<none3>\?\s+\S+\s+\[no test files\]|\S+\t+coverage: 0\.0% of statements|no packages to test)",
        is_total=False,
    ),
    Form("go", TEST, r"(?P<bad>FAIL(?:\s+\S+\s+(?:[\d.]+s|\[\w+ failed\]))|FAIL\Z|FAIL(?=\n(?:FAIL|exit status))"
         r'|\{"Time":"[^"]*","Action":"fail".*)', False, False),
    Form("go", TEST, r"--- (?:PASS|SKIP|FAIL): [^\s/]+ \([\d.]+s\)", closes=False, is_total=False),
    Form("gotestsum", TEST, rf"DONE {_N} tests?.* in {_TIME}"),
    Form("cargo", TEST, r"test result: (?:ok|(?P<bad>FAILED))\. .* filtered out(?:; finished in .*)?", is_total=False),
    Form("cargo", TEST, rf"(?P<bad>error: (?:(?:doc)?test failed|{_N} targets? failed).*)", False, False),
    Form("nextest", TEST, r"Summary \[.*\] [\d/]+ tests? run: (?P<counts>.*)"),
    Form("surefire", TEST, rf"(?:\[\w+\] )?Tests run: {_N}, Failures: {_N}, Errors: {_N}, Skipped: {_N}(?:, Flakes.*)?",
         False, False),
    Form("surefire", TEST, r"(?P<none>\[INFO\] (?:Tests are skipped|No tests to run)\.)", False, False),
    Form("maven", None, r"\[INFO\] BUILD (?:SUCCESS|(?P<bad>FAILURE))|(?P<bad2>\[ERROR\] .*\[Help 1\].*)"),
    Form("gradle test", TEST, r"(?:> Task )?\S*:test(?: UP-TO-DATE| FROM-CACHE|(?P<none> NO-SOURCE| SKIPPED))?", False,
         False),
    Form("gradle test", TEST, rf"{_N} tests? completed, {_N} failed.*", False, False),
    Form("gradle", None, r"BUILD (?:SUCCESSFUL|(?P<bad>FAILED))(?: in .*)?"),
    Form(
        "dotnet",
        TEST,
        rf"(?:Passed|Skipped|(?P<bad>Failed))! +- (?P<counts>Failed: +{_N}, Passed: .*Total: +{_N}).*"
        rf"|Test summary: (?P<counts2>total: .*skipped: {_N}).*"
        rf"|Test Run (?:Successful|(?P<bad2>Failed|Aborted))\.(?:\n(?:Total tests|Passed|Failed|Skipped): .*)*",
        is_total=False,
        hides_earlier=True,
    ),
    Form("dotnet", TEST, r"(?P<none>No test (?:is available|matches the given).*)", False, False),
    Form("rspec", TEST, rf"{_N} examples?, {_N} failures?(?:, {_N} pending)?(?P<bad>, {_N} errors? occurred.*)?"),
    Form("rspec", TEST, r"(?P<bad>rspec \S+:\d+ # .*)", closes=False),
    Form("minitest", TEST, rf"{_N} (?:runs|tests), {_N} assertions, {_N} failures, {_N} errors, .*"),
    Form(
        "phpunit",
        TEST,
        rf"OK \({_N} tests?, {_N} assertions?\)|(?P<none>No tests executed!)"
        rf"|(?:OK, but .*|WARNINGS!|(?P<bad>FAILURES!|ERRORS!))\n(?P<counts>Tests: {_N}, Assertions.*)",
    ),
    Form("phpunit", TEST, rf"Tests: {_N}, Assertions: .*", closes=False),
    Form("ctest", TEST, rf"{_N}% tests passed(?:, {_N} tests? failed)? out of {_N}|(?P<none>No tests were found!!!)"),
    Form("ctest", TEST, r"(?P<bad>The following tests FAILED:|Errors while running CTest)", closes=False),
    Form("tox", None, r"congratulations :\).*|(?P<bad>evaluation failed :\(.*)"),
    # Linters and compilers.
    Form("mypy", LINT, rf"Success: no issues found in .*|Found (?P<counts>{_N} errors?) in {_N} files? \(.*\)"),
    Form("tsc", LINT, rf"Found (?P<counts>{_N} errors?) in (?:{_N} files\.|the same file.*|\S+:\d+)"),
    Form("tsc", LINT, r"(?P<bad>(?:\S.* ?[:-] )?error TS\d+: .*)", closes=False),
    Form("ruff", LINT, rf"All checks passed!|Found {_N} errors? \({_N} fixed, (?P<counts>{_N} remaining)\)\."),
    Form("ruff", TEST, r"(?P<none>warning: No Python files found .*)", closes=False),
    Form("biome", LINT, rf"Checked {_N} files? in .*(?:\nFound {_N} \w+\.)*"),
    Form("ruff", LINT, rf"Found {_N} errors?\."),
    Form("ruff format", LINT, rf"(?P<bad>{_N} files? would be reformatted).*|{_N} files? already formatted"),
    Form("black", LINT, rf"(?P<bad>{_N} files? would (?:be reformatted|fail).*)|{_N} files? would be left unchanged\."),
    Form("prettier", LINT, r"All matched files use Prettier code style!|(?P<bad>\[warn\] Code style issues .*)"),
    Form("pyright", LINT, rf"{_N} errors?, {_N} warnings?, {_N} (?:informations?|notes?)"),
    Form("eslint", LINT, rf"[✖⚠] {_N} problems? \((?P<counts>.*)\)|(?P<bad>ESLint found too many warnings.*)"),
    Form("oxlint", LINT, rf"Found {_N} warnings? and {_N} errors?\."),
    Form("pylint", LINT, r"Your code has been rated at 10\.00/10.*"),
    Form("rubocop", LINT, rf"{_N} files? inspected, (?:no offenses detected|({_N} offenses?) detected, \1 corrected)"),
    Form("golangci-lint", LINT, rf"0 issues\.|{_N} issues:"),
    Form("cargo build", BUILD, r"Finished \S+ (?:profile )?\[.*\] target\(s\) in .*"),
    Form("cargo build", None, rf"(?P<bad>error: could not compile .*?)(?:due to (?P<counts>{_N} previous errors?).*)?"),
    Form("dotnet build", BUILD, rf"Build (?:succeeded|(?P<bad>FAILED|failed)).*|{_N} Error\(s\)"),
    Form("vite", BUILD, r"✓ built in .*|(?P<bad>error during build:)"),
    # A task runner says that something failed, but not what.
    Form(
        TASK_RUNNER,
        None,
        r"(?P<bad>g?make(?:\[\d+\])?: (?:\*\*\* |Target .* not remade).*|ninja: build stopped.*|npm (?:error|ERR!) .*"
        r"|\W*(?:ELIFECYCLE|ERR_PNPM_\w+)\b.*|error Command failed .*|error: script .* exited with .*|rake aborted!"
        r"|Exited with code [1-9]\d*|(?:mise )?ERROR +(?:task|run) failed.*|error: [Rr]ecipe .* failed .*"
        r"|task: Failed to run task.*|\S.*\.{5,}Failed|Script .* returned with error code .*)",
        closes=False,
    ),
    Form(TASK_RUNNER, TEST, r"(?P<none>g?make: (?:Nothing to be done for .*|.* is up to date\.))", closes=False),
    # Pieces that several runners print.
    Form("", TEST, rf"(?:=+ )?{_N} (?:passed|failed|skipped)(?:, {_N} [a-z]+)*(?: =+)?", closes=False),
)  # fmt: skip

# Tests and programs also print such lines in passing, so they count only where nothing better is known.
_TROUBLE = (
    r"(?:FAILED|FAIL|ERROR):? +\S|not ok \d|\(fail\) |[✕✗✘×✖●] |E {3,}\S|--- FAIL: |Traceback \(most recent call last\)"
    r"|panic: |thread .* panicked|(?:fatal )?error(?:\[\w+\])?: |[\w.]*(?:Error|Exception)(?: \[\w+\])?: "
    r"|\S+[:(]\d+(?:[:,]\d+)?\)?:? +(?:fatal )?error\b|(?:vet: )?\S+\.go:\d+:\d+: |\S+\.pyi?:\d+:\d+: [A-Z]+\d+"
    r"|\[ERROR\] |Segmentation fault|Killed$|Terminated|Aborted|(?:PHP )?(?:Parse|Fatal) error|Node\.js v\d|FAIL$"
    r"|Diff in \S+|Oops! Something went wrong|Your code has been rated at -?\d\.|\d+ files? inspected, \d|--> \S+:\d+"
)
_CANNOT_START = (
    r"(?i)command not found|: not found$|cd: .*no such file|no module named '?(?:pytest|mypy|ruff|tox|flake8)\b"
    r"|ENOENT.*package\.json|missing script|script not found|no rule to make target|no makefile found|no task .* found"
    r"|could not find `Cargo\.toml`|not contain main module|go\.mod file not found|no POM in this|failed to spawn"
    r"|unrecognized arguments|unknown (?:option|command|flag)|file or directory not found|can't open file"
    r"|is not recognized as|bad interpreter|(?:^|: )(?:\./|\.venv/)\S+: (?:no such file|permission denied)"
)
# What `mise`, `turbo`, `pnpm -r` and `bun --filter` put before each line of a task.
_TASK_PREFIX = r"\[(?!warn|error)[a-z][\w:./@-]{0,60}\] |[\w./@-]{1,60}[ :](?:test|lint|build|\w*check)[\w:-]{0,30}: "
_SHORTENED = r"(?i)truncated|\bclipped\b|omitted|…"

_COUNTED = {
    **dict.fromkeys(("passed", "passing", "pass", "succeeded", "flaky"), "passed"),
    **dict.fromkeys(("failed", "failing", "fail", "failure", "failures", "error", "errors", "cancelled"), "failed"),
    **dict.fromkeys(("interrupted", "remaining", "issues", "timed"), "failed"),
    **dict.fromkeys(("skipped", "skip", "skips", "ignored", "pending", "todo", "incomplete", "omissions"), "skipped"),
    **dict.fromkeys(("total", "test", "tests", "example", "examples", "runs", "run", "of"), "total"),
}


@frozen
class Reading:
    text: str  # Without colour, prefixes, indentation and blank lines. A summary's `start` and `end` are in this.
    summaries: tuple[Summary, ...]
    lines: int | None  # As the command printed them; None if the host may have left some out.

    def shows_trouble(self, after: int = 0) -> bool:
        return bool(_at_line_start(_TROUBLE).search(self.text, after))

    @property
    def could_not_start(self) -> bool:
        return bool(re.search(_CANNOT_START, self.text[-2000:], re.MULTILINE))


def read_output(output: str) -> Reading:
    printed = without_colour(output).rstrip().split("\n")
    prefix = re.compile(_TASK_PREFIX)
    # A progress bar redraws its line, and only the last drawing stays.
    lines = (line.rstrip().rpartition("\r")[2].lstrip()[:MAX_LINE_CHARS] for line in printed)
    text = "\n".join(
        filter(None, (line[found.end() :].strip() if (found := prefix.match(f"{line} ")) else line for line in lines))
    )
    summaries: list[Summary] = []
    taken: set[int] = set()
    for form in _FORMS:
        for found in _at_line_start(f"(?:{form.pattern})$").finditer(text):
            starts = {found.start(), *(found.start() + line.end() for line in re.finditer("\n", found[0]))}
            if taken.isdisjoint(starts):
                taken |= starts
                summaries.append(_summary(form, found))
    summaries.sort(key=lambda summary: summary.start)
    return Reading(text, tuple(summaries), None if re.search(_SHORTENED, output) else len(printed))


@cache
def _at_line_start(pattern: str) -> re.Pattern[str]:
    return re.compile(f"^(?:{pattern})", re.MULTILINE)


def _summary(form: Form, found: re.Match[str]) -> Summary:
    groups = {name.rstrip("23"): text for name, text in found.groupdict().items() if text is not None}
    says_nothing = "counts" not in groups and not groups.keys().isdisjoint(("bad", "none")) and "\n" not in found[0]
    counted = found[0] if form.tool in ("cargo", "deno", "rspec") or not says_nothing else ""
    counts = _counts(groups.get("counts", counted), form)
    failed = "bad" in groups or bool(counts and counts.failed)
    ran = "none" not in groups and (counts is None or counts.passed + counts.failed > 0)
    return Summary(form, failed, ran, counts, found.start(), found.end())


def _counts(text: str, form: Form) -> Counts | None:
    if form.tool == "go":
        word = text[4:8] if text.startswith("---") else ""
        return Counts(word == "PASS", word == "FAIL", word == "SKIP") if word else None
    text = re.sub(
        r"(?m)^.* › .*$|expected failures=\d+|subtests \w+| previous|(?<=\d) tests?(?= fail)|\(s\)", "", text.lower()
    )
    number_last = form.tool in ("node", "surefire", "dotnet", "phpunit", "unittest", "ctest")
    pairs = [(word, number) for number, word in re.findall(r"(?<![\d.])(\d+) ([a-z]+)", text) if form.tool != "node"]
    pairs += re.findall(r"([a-z]+)(?:[:=] *|(?<=out of) | (?=\d+$))(\d+)", text, re.MULTILINE) if number_last else []
    found = Counter[str]()
    for word, number in pairs:
        if word in _COUNTED:
            found[_COUNTED[word]] += int(number)
    if form.kind is not TEST:
        return Counts(failed=found["failed"]) if found.get("failed") else None
    if "passed" not in found:
        found["passed"] = max(found["total"] - found["failed"] - found["skipped"], 0)
    return Counts(found["passed"], found["failed"], found["skipped"]) if pairs or "no tests" in text else None
