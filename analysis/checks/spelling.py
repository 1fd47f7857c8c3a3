"""Which checks a simple command runs, however it is spelled."""

import posixpath
import re
import sys
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from batonpass.analysis.checks import tools
from batonpass.analysis.checks.model import Check, Kind
from batonpass.analysis.checks.tools import TASK_RUNNERS, TOOLS, TaskRunner, Tool, kind_by_name
from batonpass.analysis.paths import Place, is_outside, is_source_code
from batonpass.analysis.shell.model import Command, Part
from batonpass.engine.patterns import regex
from batonpass.engine.values import evolve

_PYTHON = regex(r"(python|pypy)[\d.]*|py")
_INTERPRETER = regex(r"python|(ba|z|da)?sh|node|tsx|ts-node|bun|deno|ruby|perl|php|pwsh|java|lua|Rscript|julia")
_RUNS_THE_PROJECT = {"go run", "cargo run", "dotnet run", "swift run", "mix run", "dart run", "rails runner"}
_PROJECT_LAUNCHERS = {"uv", "poetry", "pipenv", "pdm", "hatch", "pixi", "rye", "bundle"}
_CONTAINERS = {"docker", "podman", "docker-compose"}
_PACKAGE_VERBS = {"ci", "dist-tag"}  # Those of npm and its like that sound like checks.
_PYTHON_IMPORT = regex(r"(?:^|[;\n]) *(?:from +(\w+)|import +([\w, ]+))")
_ONLY_PRINTS = regex(r"""(?:\s|;|pass|\d|(?:print|console\.log|exit)\((?:'[^']*'|"[^"]*"|0)?\))*""")
_OWN_IMPORT = regex(r"""(?:require|import|from)\W{1,3}\./""")


def checks_of(part: Part, place: Place) -> list[Check]:
    known = _known_checks(part, place)
    if not part.is_check:
        return known
    declared = [evolve(check, kind=Kind.TEST) if check.kind is Kind.PROGRAM else check for check in known]
    return declared or [_named(Kind.TEST, program_name(part.program[0]), part.program[1:], part)]


def _known_checks(part: Part, place: Place) -> list[Check]:
    if not (part.runs or part.words[1:2] == ("-n",)) or not part.words:
        return []
    folder, inside = place.absolute(part.cwd), f"{place.root.rstrip('/')}/"
    program = [posixpath.relpath(word, folder) if f"{word}/".startswith(inside) else word for word in part.program]
    if program[0] != part.program[0]:
        program[0] = f"./{program[0]}"
    words = unwrapped(program)
    name = program_name(words[0])
    if (option := tools.FOLDER_OPTIONS.get(name, "")) and option in words[:-1]:
        at = words.index(option)
        part = evolve(part, cwd=posixpath.normpath(posixpath.join(part.cwd, words[at + 1])))
        words = [*words[:at], *words[at + 2 :]]
    if known := _of_names(name, words[1:]):
        return _of_tool(known, words[1:], part)
    if name in TASK_RUNNERS and not _script_in(name, words[1:]):
        return _of_tasks(name, words[1:], part)
    check = _of_program(name, words, part) if part.runs else None
    return [check] if check else []


def cannot_fail(command: Command) -> bool:
    """Its status is 0 whatever the files hold."""
    deciding = [part for part in command.parts if part.proven]
    return command.cannot_fail or not command.parts or (bool(deciding) and all(map(_finds_nothing, deciding)))


def _finds_nothing(part: Part) -> bool:
    name, *args = unwrapped(part.program or ("",))
    if program_name(name) in ("python", "node") and args[:1] in (["-c"], ["-e"]):
        return bool(_ONLY_PRINTS.fullmatch("".join(args[1:])))
    lists_here = name == "ls" and all(arg.startswith("-") or arg == "." for arg in args)
    is_tool = bool(_of_names(program_name(name), args))
    return (
        lists_here
        or name in ("echo", "true")
        or (is_tool and not {"--version", "--help", "--exit-zero"}.isdisjoint(args))
    )


@lru_cache(maxsize=256)
def program_name(word: str) -> str:
    name = re.sub(r"\.(exe|cmd|bat)$", "", posixpath.basename(word.replace("\\", "/")))
    return "python" if _PYTHON.fullmatch(name) else name


def only_formats(part: Part) -> bool:
    name, *args = unwrapped(part.program or ("",))
    formats = program_name(name) in ("black", "isort", "prettier", "gofmt", "goimports", "rustfmt")
    tasks = [arg for arg in args if arg != "run" and not arg.startswith("-")]
    return formats or (part.runs and tasks[:1] in (["fmt"], ["format"]))


def unwrapped(words: Sequence[str]) -> Sequence[str]:
    """The tool itself, where `python -m`, `coverage run`, `yarn` or a container starts one."""
    name = program_name(words[0])
    if name in _CONTAINERS and not {"exec", "run"}.isdisjoint(words[1:4]):
        starts = (at for at in range(3, len(words)) if _is_known(words[at:]) or _PYTHON.fullmatch(words[at]))
        return unwrapped(words[at:]) if (at := next(starts, 0)) else words
    if name in ("python", "coverage") and "-m" in words[1:-1]:
        at = words.index("-m")
        if all(word.startswith("-") or word == "run" or last in ("-W", "-X") for last, word in pairwise(words[:at])):
            module = words[at + 1 :]
            return unwrapped(module) if _is_known(module) or module[0] == "coverage" else words
    if name in ("yarn", "pnpm", "bun", "php") and words[1:] and _of_names(program_name(words[1]), words[2:]):
        return words[1:]
    return words


def _is_known(words: Sequence[str]) -> bool:
    return bool(_of_names(words[0], words[1:])) or words[0] in TASK_RUNNERS


def _of_names(name: str, args: Sequence[str]) -> str:
    """Its name in the table. A verb comes first; an option such as `--test` may follow other options."""
    operands = [arg for arg in args if not arg.startswith("+")]  # As in `cargo +nightly test`.
    seconds = [*operands[:1], *(arg for arg in operands if arg == "--test")]
    return next((known for known in (*(f"{name} {second}" for second in seconds), name) if known in TOOLS), "")


def _of_tool(known: str, args: Sequence[str], part: Part) -> list[Check]:
    tool, rest, (name, _, verb) = TOOLS[known], list(args), known.partition(" ")
    if verb:
        rest.remove(verb)
    if name == "go":
        rest = [f"-{arg}" if re.match(r"-\w", arg) else arg for arg in rest]
    if tool.only_with and not any(re.fullmatch(tool.only_with, arg) for arg in rest):
        return []
    if any(arg and re.fullmatch(tool.not_with, arg) for arg in rest) or (tool.kind is Kind.BUILD and rest == ["-v"]):
        return []
    if any(tools.CHECKS_NOTHING.fullmatch(arg) and (name, arg) != ("ctest", "-V") for arg in rest):
        return []
    check = _with_arguments(Check(tool.kind, tools.ALIASES.get(known, known), part.cwd), rest, tool, part)
    return [evolve(check, paths=check.paths or (".",)) if name == "go" else check]


def _with_arguments(check: Check, args: Sequence[str], rules: Tool | TaskRunner, part: Part) -> Check:
    paths, options, extras, rest = list[str](), list(part.variables), list[str](), list(args)

    def value() -> str:
        return rest.pop(0) if rest and not rest[0].startswith("-") else ""

    while rest:
        arg = rest.pop(0)
        if _takes_neutral_value(arg, rules) or (rest and "=" not in arg and _is_neutral(f"{arg} {rest[0]}", rules)):
            value()
        elif tools.SELECTS.fullmatch(arg) and not re.fullmatch(rules.neutral, arg):
            options.append(f"{arg}={value()}")
        elif tools.STRICTER.fullmatch(arg) and not (arg == "--workspace" and check.tool.startswith("npm")):
            extras.append(f"{arg}={value()}" if tools.STRICTER_VALUED.fullmatch(arg) else arg)
        elif not _is_neutral(arg, rules):
            (options if arg.startswith("-") else paths).append(arg)
    paths = [posixpath.normpath(path) for path in paths]
    whole = "." in paths and not (options or check.tool.startswith("go "))
    return evolve(
        check,
        kind=Kind.BUILD if any(map(tools.ONLY_BUILDS.fullmatch, options)) else check.kind,
        paths=() if whole else tuple(sorted(paths)),
        options=tuple(sorted(options)),
        extras=tuple(sorted(extras)),
    )


def _takes_neutral_value(arg: str, rules: Tool | TaskRunner) -> bool:
    return bool(tools.VALUED.fullmatch(arg) or re.fullmatch(rules.valued, arg))


def _is_neutral(arg: str, rules: Tool | TaskRunner) -> bool:
    return bool(
        tools.NEUTRAL.fullmatch(arg)
        or tools.VALUED.fullmatch(arg.partition("=")[0])
        or re.fullmatch(rules.neutral, arg)
    )


def _of_tasks(name: str, args: Sequence[str], part: Part) -> list[Check]:
    runner, cwd = TASK_RUNNERS[name], part.cwd
    tasks: list[str] = []
    rest: list[str] = []
    words, named = iter(args), not runner.verbs
    for word in words:
        option, _, given = word.partition("=")
        is_value = word.isdigit() or any(_takes_neutral_value(last, runner) for last in rest[-1:] if last != "-j")
        if tools.CHECKS_NOTHING.fullmatch(word) or (word, name) in (("-n", "make"), ("-v", "make"), ("-m", "gradle")):
            return []
        if word == "--":
            rest += words
        elif option in runner.folder.split():
            cwd = posixpath.normpath(posixpath.join(cwd, given or next(words, "")))
        elif tools.SELECTS_BY_VALUE.fullmatch(word) and (runner.many or not tasks) and (word, name) != ("-w", "pnpm"):
            rest.append(f"-{word.lstrip('-')}={next(words, '')}")
        elif word in ("workspaces", "foreach") and not tasks:  # Yarn's words for npm's option.
            rest.append("--workspaces")
        elif word in runner.verbs.split() and not (tasks or named):
            named = True
        elif word.startswith("-") or given or is_value or (tasks and not runner.many):
            rest.append(word)
        else:
            tasks.append(word)
    kinds = {task: _kind_of_task(task, runner, named=named) for task in tasks or [runner.default] if task}
    return [
        _with_arguments(Check(kind, f"{runner.name} {'test' if task == 't' else task}", cwd), rest, runner, part)
        for task, kind in kinds.items()
        if kind
    ]


def _kind_of_task(task: str, runner: TaskRunner, *, named: bool) -> Kind | None:
    """`named` says that the word is surely a task, and no command of the runner's own, such as `npm view`."""
    if (runner.name, task) == ("mvn", "install"):
        return Kind.BUILD
    if tools.HOUSEKEEPING.fullmatch(task) or (task in _PACKAGE_VERBS and not named):
        return None
    return kind_by_name(task) or (Kind.PROGRAM if named or task == "start" else None)


def _script_in(name: str, args: Sequence[str]) -> str:
    """The file that an interpreter runs."""
    operands = (arg for arg in args if not (arg.startswith("-") or arg == "run"))
    first = next(operands, "") if _INTERPRETER.fullmatch(name) else ""
    return first if is_source_code(first) or (name not in TASK_RUNNERS and re.fullmatch(r"[\w./-]+", first)) else ""


def _of_program(name: str, words: Sequence[str], part: Part) -> Check | None:
    # Imported late: commands such as `status` never need the tables of programs.
    from batonpass.analysis.shell.programs import PROGRAMS

    args = words[1:]
    if _INTERPRETER.fullmatch(name):
        return _of_interpreter(name, args, part)
    if " ".join((name, *args[:1])) in _RUNS_THE_PROJECT:
        return Check(Kind.PROGRAM, f"{name} {args[0]}", part.cwd, options=tuple(args[1:]))
    is_local = "/" in words[0] and not is_outside(words[0])
    if name in PROGRAMS and not (is_local and "bin" not in words[0].split("/")[1:]):
        return None
    if is_local:
        return _of_script(words[0], args, part)
    if name == "golangci-lint":  # Its name sounds like a check, but only its `run` is one.
        return None
    verb = next((arg for arg in args if not arg.startswith("-")), "")
    if kind := kind_by_name(name) or (kind_by_name(verb) if verb.isalpha() else None):
        return None if any(map(tools.CHECKS_NOTHING.fullmatch, args)) else _named(kind, name, args, part)
    if program_name(part.words[0]) in _PROJECT_LAUNCHERS and part.launched:
        return _named(Kind.PROGRAM, name, args, part)
    if name in ("psql", "mysql", "sqlite3", "duckdb") and any(arg.endswith(".sql") for arg in (*args, part.stdin)):
        return _named(Kind.PROGRAM, name, args, part)
    return None


def _of_interpreter(name: str, args: Sequence[str], part: Part) -> Check | None:
    first = next((at for at, arg in enumerate(args) if arg in ("-c", "-e", "-m", "-p") or arg[:1] != "-"), len(args))
    option, code = (*args[first : first + 2], "", "")[:2]
    if name == "python" and option == "-m":
        module = code.partition(".")[0]
        check = _named(kind_by_name(code) or Kind.PROGRAM, f"python -m {code}", args[first + 2 :], part)
        if module in sys.stdlib_module_names or module in ("pip", "venv"):
            return None
        return evolve(check, imports=(module,)) if check.kind is Kind.PROGRAM else check
    if name == "python" and option == "-c":
        found = (one or many for one, many in _PYTHON_IMPORT.findall(code))
        modules = {word.split()[0] for names in found for word in names.split(",") if word.strip()}
        imports = tuple(sorted(modules - sys.stdlib_module_names))
        return Check(Kind.PROGRAM, "python -c", part.cwd, options=(code,), imports=imports) if imports else None
    if option in ("-e", "-p") and not name.endswith("sh"):
        return Check(Kind.PROGRAM, f"{name} -e", part.cwd, options=(code,)) if _OWN_IMPORT.search(code) else None
    script = "" if option == "-c" else _script_in(name, args)
    return _of_script(script, args[args.index(script) + 1 :], part) if script else None


def _of_script(path: str, args: Sequence[str], part: Part) -> Check | None:
    located = posixpath.normpath(posixpath.join(part.cwd, path))
    if is_outside(located) or located.startswith("../"):
        return None
    folder, name = posixpath.split(located)
    verb = args[0] if args and args[0].isalpha() else ""
    in_tests = Kind.TEST if posixpath.basename(folder) in ("test", "tests", "spec") else None
    kind = in_tests or kind_by_name(posixpath.splitext(name)[0]) or kind_by_name(verb) or Kind.PROGRAM
    asks_for_help = not {"--help", "--version"}.isdisjoint(args)  # That runs a program, but none of its tests.
    return None if asks_for_help and kind is not Kind.PROGRAM else _named(kind, located, args, part)


def _named(kind: Kind, tool: str, args: Sequence[str], part: Part) -> Check:
    """Of a program whose options are not known: only the most usual are taken to select nothing."""
    kept = args if kind is Kind.PROGRAM else [arg for arg in args if arg not in ("-q", "-v", "--quiet", "--verbose")]
    return Check(kind, tool, part.cwd, options=(*part.variables, *kept))
