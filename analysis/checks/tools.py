"""The programs that check, and which of their options change nothing about what is checked."""

import re

from batonpass.analysis.checks.model import Check, Kind
from batonpass.engine.patterns import regex
from batonpass.engine.values import frozen

TEST, LINT, BUILD = Kind.TEST, Kind.LINT, Kind.BUILD


@frozen
class Tool:
    """Options are regular expressions for whole words. A neutral one may also be two: an option and its value."""

    kind: Kind
    prints: str = ""  # Whose summary it prints, as `forms` names them. Empty if it may print any.
    neutral: str = "-q"
    valued: str = "-j"  # Neutral too, with the word after them.
    only_with: str = ""  # Without one of these options it rewrites files, and checks nothing.
    not_with: str = ""  # With one of these it checks nothing.


@frozen
class TaskRunner:
    """It runs whatever a file of the project says, so only a task's name tells its kind."""

    name: str
    verbs: str = ""  # Words that may stand before the task.
    many: bool = False  # Every operand is a task; otherwise the first is, and the others are its arguments.
    folder: str = ""  # Options that name its folder.
    neutral: str = r"-[qsxv]+|-count=\d+"
    valued: str = "-j"
    default: str = ""  # What it does if it is given no task.


# For every program.
NEUTRAL = regex(
    r"""--(
      (no-)?(colou?rs?|cache|pretty|coverage|cov|progress|fail-?fast|header|summary|error-summary|capture|daemon|ansi)
    | verbose | quiet | silent | exitfirst | bail | stop-on-\w+ | disable-warnings | showlocals | nocapture | show-\S+
    | runInBand | ci | no-watch | watch(All)?=false | forceExit | detectOpenHandles | passWithNoTests | ff | cover
    | offline | locked | frozen | stacktrace | info | batch-mode | no-transfer-progress | nologo | no-restore | json
    | output-on-failure | statistics | count | fix | write | testdox | no-print-directory | cache-clear | noEmit
    | rerun-tasks | cov-branch | buffer | force | parallel | v | dot | no-incremental | exit | keep-going
    )(=.*)? | --(color|pretty)[ ](yes|no|auto|always|never|true|false) | -j\d* | --""",
    re.VERBOSE,
)
VALUED = regex(
    r"""--(
      tb | maxfail | durations | (test-)?timeout | testTimeout | (test-)?reporters? | (output-|message-)?format | cov
    | junit-?xml | cov-report | coverprofile | covermode | log(-cli)?-level | loglevel | jobs | (max)?[wW]orkers | dist
    | numprocesses | test-threads | console | verbosity | logger | basetemp | max-diagnostics | shuffle | import-mode
    )""",
    re.VERBOSE,
)
STRICTER = regex(
    r"""--(race | strict\S* | tags | all-features | all-targets | workspace | all | cov-fail-under | max-warnings
    | doctest-modules | error-on-warnings | include-ignored)(=.*)? | -Werror | -Wall | -Wextra | -D | -Dwarnings""",
    re.VERBOSE,
)
STRICTER_VALUED = regex("--tags|--cov-fail-under|--max-warnings|-D")
SELECTS = regex("-[kmtge]|--(run|skip|grep|filter|ignore|deselect|exclude|testNamePattern|test-name-pattern)")
# Their value could be taken for a task.
SELECTS_BY_VALUE = regex("-[xfFwp]|-pl|--(exclude-task|file|filter|workspace|project-dir|tests)|workspace")
ONLY_BUILDS = regex("--no-run|--c")
SKIPS_TESTS = regex(r"-D(skipTests|maven\.test\.skip)(=true)?")
CHECKS_NOTHING = regex(
    r"""-[hV] | --(version | help | co | collect-only | list\S* | dry-run | just-print | watch(All)? | exit-zero | init
    | show-?[cC]onfig | show-settings | print-config | fixtures | markers | setup-plan | clearCache)""",
    re.VERBOSE,
)

_PYTEST = r"-[qvxsl]*(r[a-zA-Z]+|n\w+)?|-p ?no:(cacheprovider|warnings|randomly|cov)|-W ?(ignore|default)\S*"
_CARGO, _GO = r"-q|-v+|\+\S+", "--(p|o|count|parallel)"
_BY_NAMES = {
    "pytest, py.test": Tool(TEST, "pytest", _PYTEST, "-[nr]"),
    "unittest, nose2": Tool(TEST, "unittest", "-[qvbfs]+|discover"),
    "jest": Tool(TEST, "jest", "-[ib]", "-w", not_with="-v|--listTests"),
    "vitest": Tool(TEST, "vitest", "(--)?run", not_with="-v|list|watch"),
    "mocha": Tool(TEST, "mocha", "-[bcC]", "-[Rt]"),
    "node --test, tsx --test": Tool(TEST, "node"),
    "bun test": Tool(TEST, "bun"),
    "deno test": Tool(TEST, "deno", r"-[qA]|--allow-\S+"),
    "playwright test": Tool(TEST, "playwright", "-x|--retries[= ]0"),
    "go test": Tool(TEST, "go", "--(p|count|parallel)=.*", _GO),
    "cargo test, cargo t": Tool(TEST, "cargo", _CARGO),
    "cargo nextest": Tool(TEST, "nextest", f"{_CARGO}|run"),
    "dotnet test, dotnet vstest": Tool(TEST, "dotnet", "-v:.*", "-[vl]"),
    "rspec": Tool(TEST, "rspec", "-f[dp]", "-f", not_with="-v"),
    "phpunit": Tool(TEST, "phpunit"),
    "ctest": Tool(TEST, "ctest", "-VV?|-Q", not_with="-N|--show-only.*"),
    "nox, gotestsum, doctest, pest, ava, cypress run, coverage report": Tool(TEST, neutral="-[qv]+"),
    "tox": Tool(TEST, neutral="-[qvp]+|r|run", not_with="--notest|-l|list|config"),
    "ruff check": Tool(LINT, "ruff", "-[qvn]"),
    "ruff format": Tool(LINT, "black", only_with="--check|--diff"),
    "black": Tool(LINT, "black", only_with="--check"),
    "prettier": Tool(LINT, "prettier", only_with="--check|-c|-l"),
    "isort, cargo fmt, dotnet format, terraform fmt, deno fmt": Tool(LINT, "-", only_with="--?(check|verify).*"),
    "mypy": Tool(LINT, "mypy"),
    "pyright, basedpyright": Tool(LINT, "pyright"),
    "tsc, vue-tsc, tsgo": Tool(LINT, "tsc", r"(-p|--project) (\.|(\./)?tsconfig\.json)", not_with="-[vw]"),
    "eslint, stylelint": Tool(LINT, "eslint", valued="-f", not_with="-v"),
    "biome check, biome lint, biome ci": Tool(LINT, "biome"),
    "biome format": Tool(LINT, "biome", not_with="--write|--fix"),
    "oxlint": Tool(LINT, "oxlint"),
    "pylint": Tool(LINT, "pylint"),
    "rubocop": Tool(LINT, "rubocop", "-[aAD]", "-f", not_with="-v"),
    "golangci-lint run": Tool(LINT, "golangci-lint", "-v"),
    "cargo check, cargo clippy": Tool(LINT, "cargo build", _CARGO),
    "go vet": Tool(LINT, "-"),
    "pre-commit run": Tool(LINT),
    "flake8, pyflakes, pycodestyle, shellcheck, staticcheck, phpstan, psalm, php -l, node --check": Tool(LINT, "-"),
    "py_compile, compileall, bash -n, sh -n, ruby -c, perl -c": Tool(LINT, "-"),
    "cargo build, cargo b": Tool(BUILD, "cargo build", _CARGO),
    "go build": Tool(BUILD, "-", valued=_GO),
    "dotnet build": Tool(BUILD, "dotnet build", "-v:.*", "-v"),
    "vite build": Tool(BUILD, "vite"),
    "gcc, g++, cc, c++, clang, clang++, javac, kotlinc, rustc, swiftc": Tool(BUILD, "-", valued="-[od]", not_with="-E"),
    "cmake --build, docker build, podman build, uv build, poetry build, webpack, tsup, rollup, esbuild": Tool(BUILD),
}
FOLDER_OPTIONS = {"go": "-C", "ctest": "--test-dir"}
ALIASES = {"py.test": "pytest", "cargo t": "cargo test", "cargo b": "cargo build"}
TOOLS = {name: tool for names, tool in _BY_NAMES.items() for name in names.split(", ")}

_SCRIPTS = TaskRunner("npm", "run run-script", folder="--prefix -C --dir --cwd", neutral="-[qsx]+|--run")
_MAVEN = TaskRunner("mvn", many=True, neutral="-[qBoeU]|-ntp|-fae|-Dstyle.color=.*|clean", valued="-T")
_GRADLE = TaskRunner("gradle", many=True, neutral="-[qis]|--continue|clean|cleanTest")
_MAKE = TaskRunner("make", many=True, folder="-C --directory", neutral="-[sBk]|clean", default="build")
TASK_RUNNERS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), _SCRIPTS),
    **dict.fromkeys(("mvn", "mvnw"), _MAVEN),
    **dict.fromkeys(("gradle", "gradlew"), _GRADLE),
    **dict.fromkeys(("make", "gmake"), _MAKE),
    "ninja": TaskRunner("ninja", many=True, folder="-C", default="build"),
    "rake": TaskRunner("rake", many=True, default="test"),
    "task": TaskRunner("task", many=True, folder="-d --dir"),
    "turbo": TaskRunner("turbo", "run", many=True),
    "mise": TaskRunner("mise", "run r", folder="-C --cd"),
    "deno": TaskRunner("deno", "task"),
    "composer": TaskRunner("composer", "run run-script"),
    **{name: TaskRunner(name) for name in ("just", "poe", "invoke", "nx")},
}

_NAMED_KINDS = {
    Kind.LINT: r"\w*lint\w*|\w*check|checks|verify|validate|vet|types?|tsc|mypy|clippy|analy[sz]e|ci|qa",
    Kind.TEST: r"t|\w*tests?|specs?|e2e|cov(er(age)?)?|unit|integration|smoke",
    Kind.BUILD: r"build|compile\w*|all|package|assemble|bundle|dist",
}
HOUSEKEEPING = regex(r"(dist)?clean|fmt|format|fix|install|setup|help|deps|bootstrap|watch|i|add|ls|list|init")


def prints(check: Check) -> str:
    return TOOLS[check.tool].prints if check.tool in TOOLS else ""


def kind_by_name(name: str) -> Kind | None:
    """Of a task or a script, such as `test:unit`, `integrationTest` or `run_checks`."""
    words = re.split(r"[\W_]+", name[:100].lower())
    found = [kind for kind, known in _NAMED_KINDS.items() if any(re.fullmatch(known, word) for word in words)]
    return Kind.TEST if Kind.TEST in found else next(iter(found), None)
