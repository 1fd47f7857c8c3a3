"""Whether a command only runs tests, type checks and linters, in a form that is not meant to write."""

import re
from collections.abc import Sequence
from itertools import pairwise

from batonpass.analysis.checks.model import Check, Kind
from batonpass.analysis.checks.spelling import checks_of, program_name, unwrapped
from batonpass.analysis.checks.tools import TASK_RUNNERS, TOOLS, kind_by_name
from batonpass.analysis.paths import Place, is_cache
from batonpass.analysis.shell.call import names, read_options
from batonpass.analysis.shell.model import SOMEWHERE, Command, Part
from batonpass.analysis.shell.services.wording import file_stem, pieces
from batonpass.engine.patterns import regex
from batonpass.engine.values import evolve

_CHECKING = (Kind.TEST, Kind.LINT)
_ONLY_LISTS = regex(r"--(co|collect-only|list\S*|show-?[cC]onfig|show-settings|fixtures|markers|exit-zero)")
# In the name of an option, a variable or a task.
_REWRITES = names("""
    fix autofix write rewrite overwrite update upgrade bless accept approve apply regen regenerate generate gen record
    autocorrect correct install add create createstub suppress prune inplace place trybuild
""")
_OTHER_WORK = _REWRITES | names("""
    u build compile bundle emit make setup prepare init bootstrap clean reset migrate seed sync start serve dev watch
    deploy release publish commit staged snapshot snapshots baseline up down
""")
_FORMATS = names("format fmt prettier")
_SHORT_REWRITES = {"rubocop": "-a -A -x", "standardrb": "-a -A", "prettier": "-w", "markdownlint": "-f", "go": "-c"}
_REPORTS_TO = regex(
    r"""--?(o|out|output(-?(file|dir))?(\.\w+)?|junit-?xml|html|\w+-report|report-?(log|file)|log-(file|junit)|basetemp
    |(cover|cpu|mem)profile|test-reporter-destination|coverage-(html|xml|clover))""",
    re.VERBOSE | re.IGNORECASE,
)
_NAMES_NO_FILE = regex(r"term(-missing)?(:skip-covered)?|\w+=.*|json|text|concise|full|/dev/(null|stdout)|-?")
_COMPILES_TYPES = names("tsc vue-tsc tsgo")
# For these, a first operand such as `test` is a verb. For `createdb` it is a name.
_TOOLCHAINS = names("""
    swift mix dart flutter zig sbt lein stack cabal dune bazel bazelisk meson crystal gleam forge rails ng hatch pdm rye
    deno poetry uv terraform tofu buf ty pyrefly sqlfluff taplo vp react-scripts astro next cargo go django-admin
""")
_TASK_NAME = regex(r"[a-z][a-z-]*")
_TASK_VALUED = "-j -f -x -p -pl -T -F --file --filter --tests --exclude-task --project-dir"


def only_checks(command: Command, place: Place) -> bool:
    """Each part reads or checks, and it has no risk and writes nothing but the temp folder and caches."""
    running = [part for part in command.parts if part.runs]
    if command.risks or command.speaks_for_user or (command.runs and not running):
        return False
    written = [*command.writes, *(path for part in command.parts for path in part.writes)]
    return all(_is_scratch(path, place) for path in written) and all(_only_checks(part, place) for part in running)


def _is_scratch(located: str, place: Place) -> bool:
    return located != SOMEWHERE and (place.is_temp(located) or is_cache(located))


def _only_checks(part: Part, place: Place) -> bool:
    if part.is_check:
        return not _rewrites(program_name(part.program[0]), part.program[1:])
    kept = tuple(word for word in part.program if not _ONLY_LISTS.fullmatch(word))
    checks = checks_of(evolve(part, launched=kept), place) if kept else []
    if not checks:
        return False
    program, *args = unwrapped(kept)
    name = program_name(program)
    args += [word for variable in part.variables for word in _as_options(variable)]
    return (
        all(check.kind in _CHECKING and _is_named_as_check(check, name, args) for check in checks)
        and all(_names_a_check(task, args) for task in _tasks(name, unwrapped(kept)[1:]))
        and not _rewrites(name, args)
        and all(_is_scratch(place.locate(path, part.cwd), place) for path in _reports(args))
    )


def _as_options(variable: str) -> list[str]:
    """`UPDATE_GOLDEN=1` says what `--update-golden` does, and `PYTEST_ADDOPTS` holds options."""
    name, _, value = variable.partition("=")
    if name.startswith("SKIP") or value in ("0", "no", "false"):
        return []
    return [f"--{name}", *(f"--{value}" if name == "SNAPSHOTS" else value).split()]


def _is_named_as_check(check: Check, name: str, args: Sequence[str]) -> bool:
    if check.tool in _COMPILES_TYPES:
        return _emits_nothing(args)
    if name in ("tox", "nox"):
        return _is_no_other_work(" ".join(read_options(args, "-e -s --session").values("-e -s --session")))
    if check.tool in TOOLS:
        return name != "pre-commit"  # Its hooks rewrite files.
    if name in TASK_RUNNERS and " " in check.tool:
        task = check.tool.partition(" ")[2]
        return " " not in task and _names_a_check(task, args)  # With spaces, it is code for `bun -e`.
    stem = file_stem(check.tool.removeprefix("python -m "))
    if kind_by_name(stem):
        # A linter is given folders. A word after a test script is a subcommand, and could be any.
        words = [arg for arg in args[:2] if _TASK_NAME.fullmatch(arg)]
        is_plain = _is_no_other_work(" ".join(words)) and (check.kind is Kind.LINT or all(map(kind_by_name, words)))
        return is_plain and _names_a_check(stem, args)
    takes_verbs = name in _TOOLCHAINS or stem in names("manage artisan rails run x")
    return takes_verbs and any(arg.isalpha() and _names_a_check(arg, args) for arg in args[:2])


def _emits_nothing(args: Sequence[str]) -> bool:
    return any(arg.lower() == "--noemit" and value != "false" for arg, value in pairwise([*args, ""]))


def _names_a_check(task: str, args: Sequence[str]) -> bool:
    if task in ("tsc", "types", "ci"):  # As often as not, these build.
        return _emits_nothing(args)
    # A test file is named after what it tests.
    return kind_by_name(task) in _CHECKING and (task.startswith("test_") or _is_no_other_work(task))


def _is_no_other_work(name: str) -> bool:
    words = set(pieces(name))
    return _OTHER_WORK.isdisjoint(words) and (_FORMATS.isdisjoint(words) or ("check" in words and "and" not in words))


def _tasks(name: str, args: Sequence[str]) -> list[str]:
    """Of a runner that takes several, as in `make format test`."""
    runner = TASK_RUNNERS.get(name)
    if not (runner and runner.many):
        return []
    own = args[: args.index("--")] if "--" in args else args
    operands = read_options(own, f"{_TASK_VALUED} {runner.folder}").operands
    return [word for word in operands if "=" not in word and word not in names(runner.verbs)]


def _rewrites(name: str, args: Sequence[str]) -> bool:
    short = names(_SHORT_REWRITES.get(name, "" if name in ("python", "mix") else "-u"))
    for arg in args:
        option, equals, value = arg.partition("=")
        words = pieces(option) if option.startswith("-") or equals else []
        if option == "--inline-snapshot" or not option.startswith("-"):  # As in `make lint ARGS=--fix`.
            words += pieces(value) if value.startswith("-") or option.startswith("-") else []
        is_off = value in ("false", "0", "none") or not {"no", "dry", "skip"}.isdisjoint(words)
        if not short.isdisjoint((arg, value)) or not (is_off or _REWRITES.isdisjoint(words)):
            return True
    return False


def _reports(args: Sequence[str]) -> list[str]:
    """The files that its options tell it to write."""
    found = []
    for arg, following in pairwise([*args, ""]):
        option, equals, value = arg.partition("=")
        value = value if equals or following.startswith("-") else following
        if _REPORTS_TO.fullmatch(option) and not _NAMES_NO_FILE.fullmatch(value):
            found.append(value.partition(":")[2] if option == "--cov-report" and ":" in value else value)
    return found
