"""Puts every kind of call in one of the five classes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from attrs import field

from batonpass.analysis import commands, conditions
from batonpass.analysis.checks.tools import kind_by_name
from batonpass.analysis.commands import MAX_LABEL_CHARS, spelled_out
from batonpass.analysis.edits import describe_edit
from batonpass.analysis.paths import Place, is_source_code
from batonpass.analysis.secrets import excerpt, seals_of
from batonpass.analysis.shell.model import CallClass, Command, Hazard, Risk
from batonpass.engine.errors import InputError
from batonpass.engine.inputs import nearest
from batonpass.engine.log import logger
from batonpass.engine.text import digest
from batonpass.engine.values import evolve, frozen
from batonpass.formats import wire
from batonpass.formats.classes import cases_of, declared_as, with_classes
from batonpass.formats.policy import Policy
from batonpass.machines.events import Call
from batonpass.runtime.arguments import as_input
from batonpass.runtime.worktrees import among_worktrees, own_worktree

MAX_PATH_CHARS = 4096
_CLASSES = {kind.name.lower(): kind for kind in CallClass}
_READ = Command(CallClass.READ)


def _texts(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


@frozen
class Tool:
    """Declares what one of your tools does, for `Engine(tools=…)`.

    The classes are "read", "run", "write", "risky" and "forbidden". A risky tool asks and a forbidden one is refused,
    in every session. Where the class depends on the arguments, give a function from them to the class; if it raises,
    the call asks. A failure whose output has one of the `transient` texts, such as "rate limit", is no sign of a loop.
    """

    kind: str | Callable[[dict[str, Any]], str] = field()  # Its class, or a function that gives it.
    paths: tuple[str, ...] = field(default=(), converter=_texts)  # The arguments that hold its paths.
    transient: tuple[str, ...] = field(default=(), converter=_texts)  # Output that marks a passing fault.

    @kind.validator
    def _is_a_class(self, _: object, kind: object) -> None:
        if not callable(kind) and kind not in _CLASSES:
            raise InputError(f'unknown class of tool "{kind}"{nearest(str(kind), _CLASSES)}')

    def class_for(self, arguments: Any) -> CallClass:
        """If the function has no answer, the user is asked."""
        try:
            return _CLASSES[self.kind(as_input(arguments)) if callable(self.kind) else self.kind]
        except Exception as error:  # The model chose the arguments, and may have left any out.
            logger().warning("no class for a tool", error=type(error).__name__)
            return CallClass.RISKY


_UNKNOWN = Tool("run")


def _strictest(tools: Sequence[Tool], arguments: Any) -> Tool:
    kind = max((tool.class_for(arguments) for tool in tools), default=CallClass.RUN)
    paths = dict.fromkeys(name for tool in tools for name in tool.paths)
    return Tool(kind.name.lower(), paths, (text for tool in tools for text in tool.transient))


@frozen
class Classifier:
    place: Place
    tools: Mapping[str, Tool] = field(factory=dict)
    guarded: tuple[str, ...] = ()  # Located already: the store and the configuration, which only the user may write.
    code: tuple[str, ...] = ()  # Located too: the modules that the policy loads.
    policy: Policy = field(factory=Policy)
    worktrees_of: Callable[[str], Sequence[str]] | None = None  # Only a folder on disk has any.

    def classify(self, call: wire.ToolCall, what: object, by_subagent: bool = False) -> Call:
        """A subagent may have a worktree to itself. Its paths are then counted from there."""
        if len(call.cwd) > MAX_PATH_CHARS:
            raise InputError(f"cwd is longer than the limit of {MAX_PATH_CHARS:,} characters")
        call = call if call.cwd else evolve(call, cwd=".")
        if not (self.worktrees_of and (worktrees := self.worktrees_of(self.place.root))):
            return self._classify(call, what)
        own = self
        if by_subagent and (root := own_worktree(call.cwd, self.place, worktrees)) != self.place.root:
            call = evolve(call, cwd=self.place.absolute(self.place.locate(call.cwd)))
            own = evolve(self, place=evolve(self.place, root=root))
        return among_worktrees(own._classify(call, what), call.cwd, own.place, worktrees, self.place.root)

    def _classify(self, call: wire.ToolCall, what: object) -> Call:
        edit, verifies, transient = None, False, self.tools.get(call.kind, _UNKNOWN).transient
        match what:
            case wire.Shell(text):
                command = with_classes(commands.parse(text, self.place, call.cwd), self.policy.commands)
                label, exact = text, text.strip()
            case wire.Read(path):
                label = exact = self._locate(path, call.cwd)
                command = Command(CallClass.READ, reads=(exact,))
            case wire.Search(query):
                command, label, exact = _READ, query, query
            case wire.Write(path, content):
                label = self._locate(path, call.cwd)
                edit = describe_edit(content, None, (), whole=True, quoted=is_source_code(label))
                command, exact = self._writing((label,)), digest(label, content)
            case wire.Edit(path, new, old, lines):
                label = self._locate(path, call.cwd)
                edit = describe_edit(new, old, lines, whole=False, quoted=is_source_code(label))
                command, exact = self._writing((label,)), digest(label, new, old or "", str(lines))
            case wire.Delete(path):
                label = exact = self._locate(path, call.cwd, follow=False)
                command = self._deleting(exact)
            case wire.Other(name, arguments):
                declared = self._declarations(name, arguments)
                tool = _strictest(declared, arguments)
                label = exact = spelled_out(name, arguments)
                command, transient = self._declared(tool, arguments, call.cwd), tool.transient
                verifies = tool.kind == "run" and bool(declared or kind_by_name(name))
            case _:
                raise TypeError(what)
        command = self._minding_code(self._minding_name(command, call))
        typed = label if call.kind in ("shell", "other") else f"{call.kind} {label}"
        label = excerpt(typed, MAX_LABEL_CHARS)
        cwd = self._locate(call.cwd, ".") if call.cwd != "." and call.kind in ("shell", "other") else "."
        # The seals tell apart calls that look alike once masked, and find a secret that the output repeats.
        key = digest(call.kind, exact, cwd) + (seals_of(typed) if label != typed else "")
        return Call(call.call, call.kind, label, key, command, edit, self._touches_store(command), transient, verifies)

    def _declarations(self, name: str, arguments: Any) -> list[Tool]:
        """The application's and the policy's. A case whose `if` cannot be evaluated may hold, and so may the next."""
        found = [self.tools[name]] if name in self.tools else []
        doubt = False
        for case in cases_of(self.policy.tools, name):
            holds = conditions.holds(case.if_, as_input(arguments)) if case.if_ else True
            found += [] if holds is False else [Tool(case.class_.value, case.paths, case.transient)]
            if holds:
                return found
            doubt |= holds is None
        return [*found, _UNKNOWN] if doubt else found

    def _locate(self, path: str, cwd: str, *, follow: bool = True) -> str:
        if not path or len(path) > MAX_PATH_CHARS:
            raise InputError(f"path must have 1 to {MAX_PATH_CHARS:,} characters")
        return self.place.locate(path, cwd, follow=follow)

    def _writing(self, paths: tuple[str, ...]) -> Command:
        if global_config := tuple(filter(self.place.is_global_config, paths)):
            return Command(CallClass.RISKY, writes=paths, risks=(Risk(Hazard.GLOBAL, global_config),))
        return Command(CallClass.WRITE, writes=paths)

    def _minding_name(self, command: Command, call: wire.ToolCall) -> Command:
        """A tool of a known kind stays one, so rules on its paths and commands hold. Only its exact name counts."""
        if call.kind == "other" or not (call.tool in self.tools or call.tool in self.policy.tools):
            return command
        kind = _strictest(self._declarations(call.tool, call.arguments), call.arguments).class_for(None)
        return command if kind < CallClass.RISKY else declared_as(command, kind)

    def _minding_code(self, command: Command) -> Command:
        """An edit of such a module changes the rules, as one of the policy does."""
        code = set(map(self.place.fold, self.code))
        if not (code and (edited := tuple(path for path in command.writes if self.place.fold(path) in code))):
            return command
        risks = (*command.risks, Risk(Hazard.GUARD, edited))
        return evolve(command, kind=max(command.kind, CallClass.RISKY), risks=risks)

    def _deleting(self, path: str) -> Command:
        forbidden = self.place.is_vital(path)
        kind = CallClass.FORBIDDEN if forbidden else CallClass.RISKY
        return Command(kind, writes=(path,), risks=(Risk(Hazard.DELETE, (path,), forbidden),))

    def _declared(self, tool: Tool, arguments: Any, cwd: str) -> Command:
        kind = tool.class_for(arguments)
        given = [arguments.get(name) for name in tool.paths] if isinstance(arguments, Mapping) else []
        named = [path for value in given for path in (value if isinstance(value, list) else [value])]
        paths = tuple(self._locate(path, cwd) for path in named if isinstance(path, str) and path)
        if kind <= CallClass.RUN:
            return Command(kind, reads=paths, runs=kind is CallClass.RUN)
        if kind is CallClass.WRITE:
            return self._writing(paths)
        return declared_as(Command(kind, writes=paths), kind)

    def _touches_store(self, command: Command) -> bool:
        if not self.guarded or command.kind is CallClass.READ:
            return False
        mentioned = [
            self.place.locate(word, part.cwd)
            for part in (command.parts if command.runs else ())
            for word in part.words[1:]
            if "/" in word and any(guarded.rpartition("/")[2].lower() in word.lower() for guarded in self.guarded)
        ]
        folders = [f"{guarded}/" for guarded in self.guarded]
        return any(self.place.within(folders, path) for path in (*command.writes, *mentioned))
