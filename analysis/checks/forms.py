"""The lines in which test runners, compilers and linters tell their result."""

from batonpass.analysis.checks.model import Kind
from batonpass.engine.values import frozen

TEST, LINT, BUILD = Kind.TEST, Kind.LINT, Kind.BUILD
TASK_RUNNER = "task runner"
ALL_OUTPUT = "(?!)"  # As `above`: no line will do.


@frozen
class Form:
    """`pattern` matches whole lines, without colour, indentation and blank lines between them.

    Its group `bad` marks a failure, `none` that nothing was checked, and `counts` where to count. A digit may follow
    a group's name.
    """

    tool: str
    kind: Kind | None  # None where it speaks for a whole build, tests and all.
    pattern: str
    closes: bool = True  # False for a line on the way, or a piece of a summary.
    is_total: bool = True  # False where each package or module has its own.
    above: str = ""  # It is green even after a failure, so a cut output must show such a line just above it.


def _piece(tool: str, kind: Kind | None, pattern: str) -> Form:
    return Form(tool, kind, pattern, closes=False)


def _item(tool: str, pattern: str) -> Form:
    """Of one test, package or module among several."""
    return Form(tool, TEST, pattern, closes=False, is_total=False)


def _failure(tool: str, kind: Kind | None, *patterns: str) -> Form:
    return _piece(tool, kind, f"(?P<bad>{'|'.join(patterns)})")


def _nothing(tool: str, pattern: str) -> Form:
    return _piece(tool, TEST, f"(?P<none>{pattern})")


N, TIME = r"\d{1,9}", r"[\d.:]+ ?[mµ]?s(?:econds)?"
_PYTEST = rf"{N} (?:sub)?(?:tests )?(?:skipped|deselected|x?passed|x?failed|errors?|warnings?|rerun)"
_BUN = rf"(?:(?:{N} (?:skip|todo|fail|error|filtered|snap|expect)|snap).*\n){{0,8}}"
_PLAYWRIGHT = (
    rf"(?:{N} (?:failed|interrupted|flaky)\n(?:(?=.* › ).*\n)+){{0,3}}(?:{N} (?:skipped|did not run)\n){{0,2}}"
)
_GO_OK = rf"ok[ \t]+\S+[ \t]+(?:\(cached\)|{TIME})(?:[ \t]+coverage: [^[\n]*(?:\[no statements\])?)?"
_CTEST_LEFT_OUT = r"(?:\n.*){1,20}?\nThe following tests did not run:(?:\n\d+ - .*)+"

# Where two overlap, the earlier one holds.
FORMS = (
    # Python
    Form("pytest", TEST, rf"(?:=+ )?(?:{_PYTEST}(?:, {N} [a-z ]+?)*|no tests ran) in {TIME}(?: \(.*\))?(?: =+)?"),
    _failure("pytest", TEST, "FAIL Required test coverage .*", "!!!+ .* !!!+", "INTERNALERROR>.*"),
    _failure("pytest", TEST, "ImportError while loading conftest .*"),
    _failure("pytest", TEST, r"\(to show a full traceback on KeyboardInterrupt.*"),
    _nothing("pytest", rf"\As+ +\[100%\]\Z|(?:=+ )?{N}(?:/{N})? tests? collected.*"),
    Form("unittest", TEST, rf"Ran {N} tests? in {TIME}\n(?:OK|NO TESTS RAN|(?P<bad>FAILED))(?: \(.*\))?"),
    _failure("unittest", TEST, r"FAILED \((?:failures|errors|unexpected).*\)"),
    Form("tox", None, r"congratulations :\).*|(?P<bad>evaluation failed :\(.*)"),
    # JavaScript
    Form("jest", TEST, rf"Test Suites: +(?P<bad>{N} failed)?.* total\nTests: +(?P<counts>\d.* total)"),
    _piece("jest", TEST, rf"Tests: +(?:{N} \w+, )*{N} total"),
    _failure("jest", TEST, "Jest: .*(?:threshold|Coverage).*"),
    _nothing("jest", "No tests found, .*"),
    Form("vitest", TEST, rf"Test Files +(?P<bad>{N} failed)?.*\nTests +(?P<counts>.*)(?P<bad2>\nErrors +\d.*)?"),
    _piece("vitest", TEST, rf"Tests +{N} \w+(?: \| {N} \w+)* \({N}\)"),
    _failure("vitest", TEST, rf"Errors +{N} errors?", "ERROR: Coverage for .*"),
    _nothing("vitest", "No test files found.*"),
    Form("mocha", TEST, rf"{N} passing \({N}[a-z]+\)(?:\n{N} pending)?(?:\n{N} failing)?"),
    _piece("mocha", TEST, rf"{N} failing"),
    Form("node", TEST, rf"[ℹ#] tests {N}(?:\n[ℹ#] (?:suites|pass|fail|cancelled|skipped|todo) {N}){{2,6}}"),
    _failure("node", TEST, "✖ failing tests:", r"[ℹ#] (?:fail|cancelled) [1-9]\d*", "[ℹ#] Error: .*coverage.*"),
    Form("bun", TEST, rf"{N} pass\n{_BUN}Ran .*"),
    _piece("bun", TEST, rf"[1-9]\d{{0,8}} fail|(?P<bad>Bailed out after {N} .*)"),
    Form("deno", TEST, rf"(?:ok|(?P<bad>FAILED)) \| (?P<counts>{N} passed.*)"),
    Form("playwright", TEST, rf"{_PLAYWRIGHT}{N} passed \([\d.]+[a-z]+\)", above=r"[✓✔·°[-]|Running "),
    _piece("playwright", TEST, rf"{N} failed(?:\n(?=.* › ).*)+|(?P<bad>{N} errors? w\w+ not a part of any test.*)"),
    # Go and Rust
    Form(
        "go",
        TEST,
        rf"(?P<none>testing: warning: no tests to run\nPASS\n)?{_GO_OK}(?P<none2> ?\[no tests to run\])?"
        r"|(?P<none3>\?\s+\S+\s+\[no test files\]|\S+\t+coverage: 0\.0% of statements|no packages to test)",
        is_total=False,
    ),
    _item("go", r"(?P<bad>FAIL\s+\S+\s+(?:[\d.]+s|\[\w+ failed\])|FAIL\Z|FAIL(?=\n(?:FAIL|exit status)))"),
    _item("go", r"--- (?P<counts>PASS|SKIP|FAIL): [^\s/]+ \([\d.]+s\)"),
    _item("go", r'(?P<bad>\{"Time":"[^"\n]*","Action":"fail".*)'),
    Form("gotestsum", TEST, rf"DONE {N} tests?.* in {TIME}"),
    Form("cargo", TEST, r"test result: (?:ok|(?P<bad>FAILED))\. (?P<counts>.* filtered out).*", is_total=False),
    _item("cargo", rf"(?P<bad>error: (?:(?:doc)?test failed|{N} targets? failed).*)"),
    Form("nextest", TEST, r"Summary \[[^]\n]*\] [\d/]+ tests? run: (?P<counts>.*)"),
    # Java and .NET
    _item("surefire", rf"(?:\[\w+\] )?Tests run: {N}, Failures: {N}, Errors: {N}, Skipped: {N}(?:, Flakes.*)?"),
    _item("surefire", r"(?P<none>\[INFO\] (?:Tests are skipped|No tests to run)\.)"),
    _item("surefire", r"(?P<none>\[INFO\] --- \S*surefire.*(?=\n\[INFO\] -+\n\[INFO\] BUILD SUCCESS))"),
    Form("maven", None, r"\[INFO\] BUILD (?:SUCCESS|(?P<bad>FAILURE))|(?P<bad2>\[ERROR\] .*\[Help 1\].*)"),
    _item("gradle test", r"(?:> Task )?\S*:test(?: UP-TO-DATE| FROM-CACHE|(?P<none> NO-SOURCE| SKIPPED))?"),
    _item("gradle test", r"\w\S* > .* (?:(?P<counts>PASSED|SKIPPED)|(?P<bad>FAILED))"),
    Form("gradle test", TEST, rf"{N} tests? completed, {N} failed.*"),
    _failure("gradle test", TEST, r"There were failing tests\..*"),
    Form("gradle", None, r"BUILD (?:SUCCESSFUL|(?P<bad>FAILED))(?: in .*)?"),
    Form(
        "dotnet",
        TEST,
        rf"(?:Passed|Skipped|(?P<bad>Failed))! +- (?P<counts>Failed: +{N}, Passed: .*Total: +{N}).*"
        r"|Test Run (?:Successful|(?P<bad2>Failed|Aborted))\.(?:\n(?:Total tests|Passed|Failed|Skipped): .*){0,4}",
        is_total=False,
        above=ALL_OUTPUT,
    ),
    Form("dotnet", TEST, rf"Test summary: (?P<counts>total: .*skipped: {N}).*"),
    _item("dotnet", r"(?P<none>No test (?:is available|matches the given).*)"),
    # Ruby, PHP and C
    Form("rspec", TEST, rf"(?P<counts>{N} examples?, {N} failures?(?:, {N} pending)?)(?P<bad>, {N} errors? occ.*)?"),
    _failure("rspec", TEST, r"rspec \S+:\d+ # .*", "SimpleCov failed with exit .*"),
    Form("minitest", TEST, rf"{N} (?:runs|tests), {N} assertions, {N} failures, {N} errors, .*"),
    _failure("minitest", TEST, r"[^\s:]+\.rb:\d+:in .* \([\w:]*Error\)"),
    Form(
        "phpunit",
        TEST,
        rf"OK \({N} tests?, {N} assertions?\)|(?P<none>No tests executed!)"
        rf"|(?:OK, but .*|WARNINGS!|(?P<bad>FAILURES!|ERRORS!))\n(?P<counts>Tests: {N}, Assertions.*)",
    ),
    _piece("phpunit", TEST, rf"Tests: {N}, Assertions: .*"),
    Form("ctest", TEST, rf"{N}% tests passed(?:, {N} tests? failed)? out of {N}(?:{_CTEST_LEFT_OUT})?"),
    Form("ctest", TEST, "(?P<none>No tests were found!!!|No test configuration file found!)"),
    _failure("ctest", TEST, "The following tests FAILED:", "Errors while running CTest"),
    # Linters and compilers
    Form("mypy", LINT, rf"Success: no issues found in .*|Found (?P<counts>{N} errors?) in {N} files? \(.*\)"),
    Form("tsc", LINT, rf"Found (?P<counts>{N} errors?) in (?:{N} files\.|the same file.*|\S+:\d+)"),
    _failure("tsc", LINT, r"(?:\S.*[:-] )?error TS\d+: .*"),
    Form("biome", LINT, rf"Checked (?:(?P<none>0)|{N}) files? in .*(?:\nFound {N} \w+\.){{0,3}}"),
    _failure("biome", LINT, r"[×✖] Some \w+ were emitted while .*"),
    Form("ruff", LINT, r"(?P<none>warning: No Python files found .*\n)?All checks passed!"),
    Form("ruff", LINT, rf"Found {N} errors?(?: \({N} fixed, (?P<counts>{N} remaining)\))?\."),
    Form("black", LINT, rf"(?P<bad>{N} files? would (?:be reformatted|fail).*)|(?P<none>No Python files are pre.*)"),
    Form("black", LINT, rf"{N} files? (?:already formatted|would be left unchanged\.)"),
    Form("prettier", LINT, "All matched files use Prettier code style!", above="Checking formatting"),
    _failure("prettier", LINT, r"\[warn\] Code style issues found .*", r"\[error\] (?:No files|\S+ SyntaxError).*"),
    Form("pyright", LINT, rf"{N} errors?, {N} warnings?, {N} (?:informations?|notes?)"),
    Form("eslint", LINT, rf"[✖⚠] {N} problems? \((?P<counts>.*)\)|(?P<bad>ESLint found too many warnings.*)"),
    Form("oxlint", LINT, rf"Found {N} warnings? and {N} errors?\.|(?P<bad>Exceeded maximum number of warnings.*)"),
    Form("pylint", LINT, r"Your code has been rated at 10\.00/10.*"),
    Form(
        "rubocop",
        LINT,
        rf"(?:(?P<none>0)|{N}) files? inspected, (?:no offenses detected|"
        rf"(?P<all>{N} \w+) detected, (?P=all) corrected)",
    ),
    Form("golangci-lint", LINT, rf"0 issues\.|{N} issues:"),
    Form("pre-commit", LINT, r".*\.{5}(?:Passed|(?P<none>.{0,20}Skipped))", is_total=False, above=ALL_OUTPUT),
    Form("cargo build", BUILD, r"Finished \S+ (?:profile )?\[.*\] target\(s\) in .*"),
    Form("cargo build", None, rf"(?P<bad>error: could not compile .*?)(?:due to (?P<counts>{N} previous errors?).*)?"),
    Form("dotnet build", BUILD, rf"Build (?:succeeded|(?P<bad>FAILED|failed)).*|{N} Error\(s\)"),
    _failure("dotnet build", BUILD, r"\S.*: error (?:CS|FS|BC|MSB|NU|NETSDK)\d+: .*"),
    Form("vite", BUILD, r"✓ built in .*|(?P<bad>error during build:)"),
    # A task runner says that something failed, but not what.
    _failure(TASK_RUNNER, None, r"g?make(?:\[\d+\])?: (?:\*\*\* |Target .* not remade).*", "ninja: build stopped.*"),
    _failure(TASK_RUNNER, None, "npm (?:error|ERR!) .*", r"[^\w\n]*(?:ELIFECYCLE|ERR_PNPM_).*"),
    _failure(TASK_RUNNER, None, "error Command failed .*", "error: script .* exited with .*"),
    _failure(TASK_RUNNER, None, "(?:mise )?ERROR +(?:task|run) failed.*", "error: [Rr]ecipe .* failed .*"),
    _failure(TASK_RUNNER, None, "task: Failed to run task.*", "Script .* returned with error code .*"),
    _failure(TASK_RUNNER, None, "rake aborted!", r"Exited with code [1-9]\d*", r".*\.{5}Failed"),
    _nothing(TASK_RUNNER, r"g?make: (?:Nothing to be done for .*|.* is up to date\.)|No projects matched the filt.*"),
    # Several runners print this.
    _piece("", TEST, rf"(?:=+ )?{N} (?:passed|failed|skipped)(?:, {N} [a-z]+)*(?: =+)?"),
)  # fmt: skip

# How lines begin that tell of trouble. Tests also print them in passing, so they count only where no summary does.
TROUBLE = "|".join((
    r"(?:FAILED|FAIL|ERROR):? +\S|FAIL$|not ok \d|\(fail\) |[✕✗✘×✖●] |E {3,}\S|--- FAIL: ",  # Tests
    r"Traceback \(most recent call last\)|panic: |thread .* panicked|Node\.js v\d|[.F]*(?:PHP )?(?:Parse|Fatal) error",
    r"Segmentation fault|Killed$|Terminated|Aborted|Oops! Something went wrong|\S+:\d+:in .*Error\)$",
    r"(?:[\w+.-]+: )?(?:fatal )?error(?:\[\w+\])?: |[\w.]*(?:Error|Exception)(?: \[\w+\])?: |\[ERROR\] |level=error ",
    r"\S+[:(]\d+(?:[:,]\d+)?\)?:? +(?:fatal )?error\b|--> \S+:\d+|\S+\.pyi?:\d+:\d+: [A-Z]+\d+",  # A place in a file
    r"(?:vet: )?\S+\.go:\d+:\d+: |go: (?:updates to|errors parsing)|imports .*: import cycle|\* [a-z0-9]+: [1-9]\d*$",
    r"Diff in \S+|Your code has been rated at -?\d\.|\d+ files? inspected, \d|https://www\.shellcheck\.net/wiki/",
))  # fmt: skip

CANNOT_START = "|".join((
    "command not found|: not found$|is not recognized as|bad interpreter|failed to spawn|cd:.*no such file",
    r"(?:^|: )(?:\./|\.venv/)\S+: (?:no such file|permission denied)",
    r"no module named '?(?:pytest|mypy|ruff|tox|flake8)\b",
    r"missing script|script not found|no rule to make target|no task .* found|task \S+ does not exist",
    r"ENOENT.*package\.json|no makefile found|could not find `Cargo\.toml`|no POM in this",
    r"not contain main module|go\.mod file not found|file or directory not found|can't open file|not open input file",
    "unrecognized arguments|unknown (?:option|command|flag)",
))  # fmt: skip
