"""What a shell remembers from one command to the next, and the builtins that change it."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from attrs import define, field

from batonpass.analysis.shell.call import Invocation, read_options
from batonpass.analysis.shell.effects import Effects
from batonpass.analysis.shell.syntax import Script
from batonpass.analysis.shell.unknown import as_written, is_known, unknown
from batonpass.engine.patterns import regex
from batonpass.engine.values import evolve

# With one of these set, a program that only reads may load or start other code.
_LOADS_CODE = regex(
    r"""PATH | (BASH_)?ENV | PROMPT_COMMAND | PS4 | (LD|DYLD)_\w+ | \w*(PAGER|EDITOR|ASKPASS) | VISUAL | BROWSER
    | LESS(OPEN|CLOSE) | GIT_(EXTERNAL_DIFF|SSH\w*|CONFIG\w*|EXEC_PATH|PROXY_COMMAND|TRACE\w*)
    | RIPGREP_CONFIG_PATH | TAR_OPTIONS | NODE_OPTIONS | PERL5OPT | RUBYOPT""",
    re.VERBOSE,
)

_ADDS_OPTIONS = regex(
    r"""PYTEST_ADDOPTS | GOFLAGS | MAKEFLAGS | MAVEN_ARGS | SPEC_OPTS | TOXENV | SKIP\w* | (TESTS?|SPEC)(OPTS)?
    | (?!NO_|\w*_NO_) (\w*_)? (UPDATE|BLESS|REGEN(ERATE)?|OVERWRITE|FIX) (_\w*)? | SNAPSHOTS | TRYBUILD""",
    re.VERBOSE,
)


def note_variable(effects: Effects, name: str, value: str) -> None:
    if value and _ADDS_OPTIONS.fullmatch(name):
        effects.variables.append(f"{name}={as_written(value)}")
    if _LOADS_CODE.fullmatch(name) and value not in ("", "cat"):
        effects.run()


@define
class ShellState:
    cwd: str
    variables: dict[str, str] = field(factory=dict)
    functions: dict[str, Script] = field(factory=dict)
    flags: frozenset[str] = frozenset()  # Of `set -o`.
    pushed: tuple[str, ...] = ()
    previous: str = unknown("$OLDPWD")
    may_have_left: bool = False  # An `exit 0` may have skipped all that follows.
    may_have_failed: bool = False  # Any other `exit` may have, or `set -e`.

    def copy(self) -> ShellState:
        return evolve(self, variables=dict(self.variables), functions=dict(self.functions))

    def merge(self, other: ShellState) -> bool:
        """Keeps what holds whether or not `other` came about. True if something was forgotten."""
        doubtful = [name for name, value in self.variables.items() if other.variables.get(name) != value]
        for name in doubtful:
            del self.variables[name]
        moved = other.cwd != self.cwd and is_known(self.cwd)
        if moved:
            self.cwd = unknown("$PWD")
        self.functions |= other.functions
        self.flags &= other.flags
        self.may_have_left |= other.may_have_left
        self.may_have_failed |= other.may_have_failed
        return moved or bool(doubtful)

    def return_from(self, function: ShellState) -> None:
        """Its `cd` lasts. So may its assignments, unless they were local."""
        self.cwd = function.cwd
        self.variables = {
            name: value
            for name, value in self.variables.items()
            if _is_argument(name) or function.variables.get(name) == value
        }

    def set_arguments(self, args: Sequence[str]) -> None:
        """The first is `$0`."""
        self.variables = {name: value for name, value in self.variables.items() if not _is_argument(name)}
        self.variables |= {str(number): arg for number, arg in enumerate(args)}
        if len(args) > 1:
            self.variables["@"] = " ".join(args[1:])


def _is_argument(name: str) -> bool:
    return (name.isascii() and name.isdigit()) or name == "@"


def shell_flags(args: Sequence[str], flags: frozenset[str] = frozenset()) -> frozenset[str]:
    """`flags` after the options of `set` or of a shell: `-euo pipefail`, `+e`."""
    for arg, following in zip(args, [*args[1:], ""], strict=False):
        if arg.startswith(("-", "+")) and not arg.startswith("--"):
            named = {"errexit"} if "e" in arg else set()
            named |= {following} & {"errexit", "pipefail"} if arg.endswith("o") else set()
            flags = flags | named if arg[0] == "-" else flags - named
    return flags


def _change_folder(call: Invocation, scope: ShellState) -> None:
    target = ([arg for arg in read_options(call.args).operands if arg != "/d"] or ["~"])[0]
    if call.name in ("pushd", "push-location"):
        scope.pushed += (scope.cwd,)
    scope.cwd, scope.previous = scope.previous if target == "-" else call.folder(target), scope.cwd


def _pop_folder(_: Invocation, scope: ShellState) -> None:
    scope.cwd, scope.pushed = scope.pushed[-1] if scope.pushed else unknown("$PWD"), scope.pushed[:-1]


def _declare(call: Invocation, scope: ShellState) -> None:
    for name, equals, value in (arg.partition("=") for arg in call.args):
        if equals:
            note_variable(call.effects, name, value)
            scope.variables[name] = value


def _forget(call: Invocation, scope: ShellState) -> None:
    for arg in call.args:
        scope.variables.pop(arg.partition("=")[0], None)


def _read(call: Invocation, scope: ShellState) -> None:
    _forget(call, scope)
    variables = read_options(call.args, "-d -n -N -p -t -u").operands
    if len(variables) == 1 and call.stdin.is_listing and len(listed := call.input_words()) == 1:
        scope.variables[variables[0]] = listed[0]


def _set(call: Invocation, scope: ShellState) -> None:
    scope.flags = shell_flags(call.args, scope.flags)
    if "--" in call.args:
        scope.set_arguments(())


def _leave(call: Invocation, scope: ShellState) -> None:
    scope.may_have_left |= not is_failing_exit(call.words)
    call.outcome.cannot_fail = list(call.args) == ["0"]
    scope.may_have_failed |= not call.outcome.cannot_fail


def is_failing_exit(words: Sequence[object]) -> bool:
    status = words[1] if len(words) == 2 and words[0] in ("exit", "return") else None
    return isinstance(status, str) and status.isascii() and status.isdigit() and status != "0"


BUILTINS: dict[str, Callable[[Invocation, ShellState], None]] = {
    **dict.fromkeys(("cd", "chdir", "pushd", "set-location", "push-location", "sl"), _change_folder),
    **dict.fromkeys(("popd", "pop-location"), _pop_folder),
    **dict.fromkeys(("export", "declare", "typeset", "local", "readonly"), _declare),
    **dict.fromkeys(("unset", "let", "mapfile", "readarray", "getopts"), _forget),
    **dict.fromkeys(("exit", "return"), _leave),
    "read": _read,
    "set": _set,
    "shift": lambda _, scope: scope.set_arguments(()),
}
