"""Follows a script as a shell would, without running anything."""

from collections.abc import Sequence
from itertools import zip_longest

from batonpass.analysis.paths import Place
from batonpass.analysis.shell import programs
from batonpass.analysis.shell.call import Invocation, Output
from batonpass.analysis.shell.effects import Effects, is_file
from batonpass.analysis.shell.model import (
    CAPTURED,
    MAX_CHARACTERS,
    MAX_WORK,
    Command,
    Part,
    Risk,
    check_depth,
    too_large,
)
from batonpass.analysis.shell.parser import parse
from batonpass.analysis.shell.quoting import expand_braces, joined, literal
from batonpass.analysis.shell.scope import BUILTINS, ShellState, is_failing_exit, note_variable
from batonpass.analysis.shell.syntax import HERE, Chain, Compound, Expansion, Pipe, Script, Shape, Simple, Word
from batonpass.analysis.shell.unknown import as_script, as_written, is_known, unknown
from batonpass.engine.patterns import regex
from batonpass.engine.values import evolve, frozen

_DEFAULT = regex(r"\$\{\w+:[-=]")  # It stands in for an empty value too.
_DESCRIPTOR = regex(r"[0-9]+-?")
_ELSEWHERE = Place("/elsewhere")
_MAX_UNROLLED = 64
_MAX_VARIABLES = 4
_WORK_PER_WORD = 20


def classify(command: str, place: Place, cwd: str = ".") -> Command:
    if len(command) > MAX_CHARACTERS:
        raise too_large(f"longer than {MAX_CHARACTERS:,} characters")
    walker = _Walker(Effects(place), ShellState(cwd if cwd == "." else place.locate(cwd)))
    script = parse(command.replace("\r\n", "\n").replace("\0", "").removeprefix("\ufeff"))
    outcome = walker.script(script, Output(), proven=True)
    return walker.effects.command(
        may_answer_no=outcome.may_answer_no and not outcome.may_fail, cannot_fail=outcome.cannot_fail
    )


@frozen
class _Streams:
    """As the fields of a `Part`."""

    stdin: str = ""
    stdout: str = ""
    hides_errors: bool = False


class _Walker:
    """`proven` says that if the whole command succeeded, so did the piece at hand."""

    def __init__(self, effects: Effects, scope: ShellState) -> None:
        self.effects = effects
        self.scope = scope
        self.depth = -1
        self.work = 0
        self.streams = _Streams()
        self.pipes = 0
        self.tested = False  # Left of `&&` or `||`, where `set -e` does not apply.

    def script(self, script: Script, stdin: Output, *, proven: bool) -> Output:
        self.depth += 1
        check_depth(self.depth)
        if script.broken:
            self.effects.run()
        outcome = Output()
        for chain, following in zip_longest(script.chains, script.chains[1:]):
            counts = proven and not script.broken and not chain.background
            if echo := "" if chain.background or "errexit" in self.scope.flags else _status_echo(following):
                first = len(self.effects.parts)
                outcome = self._chain(chain, stdin, True, is_last=True)
                self.effects.parts[first:] = [
                    evolve(part, proven=False, status_echo=echo) if part.proven else part
                    for part in self.effects.parts[first:]
                ]
            else:
                outcome = self._chain(chain, stdin, counts, is_last=following is None)
            self.scope.may_have_failed |= "errexit" in self.scope.flags and not outcome.cannot_fail
        self.depth -= 1
        if outcome.cannot_fail and self.scope.may_have_failed:
            outcome = evolve(outcome, cannot_fail=False)
        return outcome if len(script.chains) == 1 else evolve(outcome, output=None)

    def _fork(self, scope: ShellState) -> ShellState:
        self._spend(len(scope.variables) + len(scope.functions) + _WORK_PER_WORD)
        return scope.copy()

    def _apart(self, script: Script, scope: ShellState, stdin: Output, *, proven: bool = False) -> Output:
        outer, self.scope = self.scope, scope
        outcome = self.script(script, stdin, proven=proven)
        self.scope = outer
        return outcome

    def _chain(self, chain: Chain, stdin: Output, counts: bool, *, is_last: bool) -> Output:
        pipelines = chain.pipelines
        guarded = pipelines[-1].after == "||" and _fails(pipelines[-1])
        stops_here = len(pipelines) == 1 and "errexit" in self.scope.flags and not self.tested
        counts = counts and (is_last or guarded or stops_here)
        deciding = len(pipelines) - guarded
        last_or = max((at for at in range(deciding) if pipelines[at].after == "||"), default=-1)
        result, tested, start = Output(), self.tested, self.scope
        if chain.background:
            self.scope, self.effects.may_be_cut_short = self._fork(start), True
        for at, pipeline in enumerate(pipelines):
            self.tested = tested or at < len(pipelines) - 1
            otherwise = self._fork(self.scope) if pipeline.after == "||" else None
            outcome = self._pipeline(pipeline, stdin, counts and last_or < at < deciding)
            if otherwise:
                self.scope.merge(otherwise)
            elif at:
                outcome = Output(
                    may_answer_no=result.may_answer_no or outcome.may_answer_no,
                    may_fail=result.may_fail or outcome.may_fail,
                    cannot_fail=result.cannot_fail and outcome.cannot_fail,
                )
            if otherwise:
                outcome = evolve(outcome, output=None, cannot_fail=result.cannot_fail or outcome.cannot_fail)
            result = outcome
        if chain.background:
            self.scope, result = start, evolve(result, cannot_fail=True)
        return result

    def _pipeline(self, pipeline: Pipe, stdin: Output, proven: bool) -> Output:
        proven = proven and not pipeline.negated and not self.scope.may_have_left
        streams = self.streams
        if len(pipeline.stages) == 1:
            outcome = self._stage(pipeline.stages[0], stdin, proven)
            self.streams = streams
            return evolve(outcome, cannot_fail=False) if pipeline.negated else outcome
        outer, pipefail, may_fail, cannot_fail = self.scope, "pipefail" in self.scope.flags, False, True
        source = streams.stdin
        for stage in pipeline.stages:
            is_last, self.scope = stage is pipeline.stages[-1], self._fork(outer)
            self.pipes += 1
            target = streams.stdout if is_last else f"|{self.pipes}"
            self.streams, source = _Streams(source, target, streams.hides_errors), target
            stdin = self._stage(stage, stdin, proven and (pipefail or is_last))
            may_fail = stdin.may_fail or (pipefail and may_fail)
            cannot_fail = stdin.cannot_fail and (cannot_fail or not pipefail)
        self.scope, self.streams = outer, streams
        return evolve(stdin, may_fail=may_fail, cannot_fail=cannot_fail and not pipeline.negated)

    def _stage(self, stage: Simple | Compound, stdin: Output, proven: bool) -> Output:
        self._spend(_WORK_PER_WORD * (1 + len(stage.redirects)))
        for redirect in stage.redirects:
            stdin = self._redirect(redirect.operator, self._text(redirect.target), stdin)
        if isinstance(stage, Compound):
            return self._block(stage, stdin, proven)
        words = [field for word in stage.words for field in self._fields(word)]
        for name, value in stage.assignments:
            text = self._text(value)
            self._spend(_WORK_PER_WORD)
            note_variable(self.effects, name.removesuffix("+"), text)
            if not words:
                self.scope.variables[name.removesuffix("+")] = unknown("${UNKNOWN}") if name.endswith("+") else text
        return self.execute(Invocation(words, self.scope.cwd, stdin, proven, self)) if words else Output()

    def _redirect(self, operator: str, target: str, stdin: Output) -> Output:
        if operator == HERE:
            return Output(target)
        target = "./-" if target == "-" and not operator.endswith("&") else literal(target)
        if operator.startswith("<"):
            self.effects.read([target] if operator == "<" else [], self.scope.cwd)
            self.streams = evolve(self.streams, stdin=self.effects.locate(target, self.scope.cwd) or "")
            return Output(file=target)
        joins = operator.endswith(">&") and _DESCRIPTOR.fullmatch(target)
        paths = [] if joins else self.effects.write([target], self.scope.cwd, append=operator.endswith(">>"))
        if operator.startswith("2"):
            self.streams = evolve(self.streams, hides_errors=not joins)
        elif joins or not (is_file(target) or target == "/dev/null"):
            self.streams = evolve(self.streams, stdout="")
        else:
            self.streams = evolve(self.streams, stdout=(paths and paths[0]) or CAPTURED)
        return stdin

    def _block(self, block: Compound, stdin: Output, proven: bool) -> Output:
        if block.shape is Shape.GROUP:
            return self.script(block.bodies[0], stdin, proven=proven)
        if block.shape is Shape.SUBSHELL:
            return self._apart(block.bodies[0], self._fork(self.scope), stdin, proven=proven)
        changes = self.effects.changes
        values = [field for word in block.values for field in self._fields(word)]
        if block.shape is Shape.FUNCTION:
            self.scope.functions[block.name] = block.bodies[0]
            self.effects.run()  # It can outlive this command, and give any name a new meaning.
        elif block.name and 0 < len(values) <= _MAX_UNROLLED and self.work < MAX_WORK // 20:
            for value in values:
                self.scope.variables[block.name] = value
                self.script(block.bodies[0], stdin, proven=False)
        else:
            self.scope.variables.pop(block.name, None)
            if self._perhaps(block.bodies, stdin) and block.shape is Shape.LOOP:
                self._perhaps(block.bodies, stdin)  # Later rounds start from what the first one changed.
        return Output(may_fail=self.effects.changes > changes)

    def _perhaps(self, bodies: Sequence[Script], stdin: Output) -> bool:
        scopes = [self._fork(self.scope) for _ in bodies]
        for body, scope in zip(bodies, scopes, strict=True):
            self._apart(body, scope, stdin)
        return True in [self.scope.merge(scope) for scope in scopes]

    # What programs may ask for

    def execute(self, call: Invocation) -> Output:
        self._spend(sum(map(len, call.words)) + (_WORK_PER_WORD + len(call.cwd)) * len(call.words))
        self.depth += 1
        check_depth(self.depth - 1)
        changes, runs = self.effects.changes, self.effects.runs
        call.name = call.words[0].lower()
        if call.words[0] in self.scope.functions:
            scope = self._fork(self.scope)
            scope.set_arguments(call.words)
            self._apart(scope.functions.pop(call.words[0]), scope, call.stdin)
            self.scope.return_from(scope)
        elif builtin := BUILTINS.get(call.name):
            call.is_part = False
            builtin(call, self.scope)
        else:
            programs.judge(call)
            self.effects.wrappers += [] if call.is_part else [call.name]
        if call.is_part:
            self._list(call, runs=self.effects.runs > runs)
            call.outcome.may_fail = self.effects.changes > changes
        self.depth -= 1
        return call.outcome

    def _list(self, call: Invocation, *, runs: bool) -> None:
        effects, streams = self.effects, self.streams
        part = Part(
            tuple(map(as_written, call.words)),
            as_written(call.cwd),
            call.proven,
            tuple(map(as_written, call.launched)),
            runs,
            tuple(dict.fromkeys(effects.written)),
            streams.stdin,
            streams.stdout,
            streams.hides_errors,
            variables=tuple(effects.variables[-_MAX_VARIABLES:]) if runs else (),
        )
        effects.parts.append(part)
        effects.written.clear()

    def run_script(self, text: str, call: Invocation, args: Sequence[str], flags: frozenset[str]) -> Output:
        self._spend(len(text))
        script = parse(as_script(text))
        if call.name == "eval":
            return self.script(script, call.stdin, proven=call.proven)
        scope = evolve(self._fork(self.scope), cwd=call.cwd, flags=flags)
        scope.set_arguments(args)
        stdin = Output() if text is call.stdin.output else call.stdin
        return self._apart(script, scope, stdin, proven=call.proven)

    def run_elsewhere(self, text: str, call: Invocation) -> tuple[Risk, ...]:
        self._spend(len(text))
        here, self.effects = self.effects, Effects(_ELSEWHERE)
        self._apart(parse(as_script(text)), ShellState("."), call.stdin)
        there, self.effects = self.effects, here
        return there.command().risks

    # Words

    def _text(self, word: Word) -> str:
        if isinstance(word, str):
            return word
        return joined(piece if isinstance(piece, str) else self._value(piece) for piece in word.pieces)

    def _fields(self, word: Word) -> Sequence[str]:
        if isinstance(word, str):
            return (word,)
        fields: list[list[str]] = [[]]
        for piece in word.pieces:
            value = piece if isinstance(piece, str) else self._value(piece)
            splits = not isinstance(piece, str) and (not piece.quoted or piece.variable == "@") and is_known(value)
            first, *rest = (value.split() or [""]) if splits else [value]
            fields[-1].append(first)
            fields += [[text] for text in rest]
        texts = [joined(field) for field in fields]
        if word.has_braces:
            self._spend(_MAX_UNROLLED * sum(map(len, texts)))
            texts = [text for braced in texts for text in expand_braces(braced)]
        return [text for text in texts if text]

    def _value(self, expansion: Expansion) -> str:
        streams, self.streams = self.streams, _Streams(stdout=CAPTURED)
        outcomes = [self._apart(script, self._fork(self.scope), Output()) for script in expansion.scripts]
        self.streams = streams
        if expansion.is_output and outcomes[0].output is not None:
            value = outcomes[0].output.rstrip("\n")
        else:
            found = self._variable(expansion.variable)
            value = unknown(f"${expansion.variable}" if expansion.variable else expansion.source)
            value = value if found is None or (not found and _DEFAULT.match(expansion.source)) else found
        self._spend(len(value))
        return value

    def _variable(self, name: str) -> str | None:
        place = self.effects.place
        if name == "PWD":
            return place.absolute(self.scope.cwd) if is_known(self.scope.cwd) else None
        given = {"HOME": place.home or "~", "TMPDIR": place.temp[0] if place.temp else None}
        return self.scope.variables.get(name, given.get(name))

    def _spend(self, work: int) -> None:
        self.work += work + 1
        if self.work > MAX_WORK:
            raise too_large(f"it expands to more than {MAX_WORK:,} characters")


def _status_echo(chain: Chain | None) -> str:
    """The text of a command such as `echo "exit=$?"`; empty for any other."""
    stages = chain.pipelines[0].stages if chain else ()
    if len(stages) != 1 or not isinstance(echo := stages[0], Simple) or echo.words[:1] != ("echo",) or echo.redirects:
        return ""
    words = ((word,) if isinstance(word, str) else word.pieces for word in echo.words[1:])
    text = " ".join("".join(piece if isinstance(piece, str) else piece.source for piece in word) for word in words)
    return literal(text) if text.count("$") == text.count("$?") == 1 else ""


def _fails(pipeline: Pipe) -> bool:
    """It is `exit 1`, or a group that ends so."""
    stage, *piped = pipeline.stages
    if piped:  # Each stage is a subshell.
        return False
    if isinstance(stage, Simple):
        return is_failing_exit(stage.words)
    chains = stage.bodies[0].chains if stage.shape is Shape.GROUP else ()
    return bool(chains) and len(chains[-1].pipelines) == 1 and _fails(chains[-1].pipelines[0])
