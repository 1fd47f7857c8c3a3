"""Puts every kind of call in one of the five classes."""

from collections.abc import Iterable, Mapping
from typing import Any

from attrs import evolve, field, frozen

from batonpass.analysis import commands
from batonpass.analysis.checks.tools import kind_by_name
from batonpass.analysis.commands import MAX_LABEL_CHARS, spelled_out
from batonpass.analysis.edits import describe_edit
from batonpass.analysis.paths import Place, is_source_code
from batonpass.analysis.secrets import excerpt, seals_of
from batonpass.analysis.shell.model import CallClass, Command, Hazard, Risk
from batonpass.engine.errors import InputError
from batonpass.engine.inputs import nearest
from batonpass.engine.text import digest
from batonpass.formats import wire
from batonpass.machines.events import Call

MAX_PATH_CHARS = 4096
_CLASSES = {kind.name.lower(): kind for kind in CallClass}
_READ = Command(CallClass.READ)


def _texts(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


@frozen
class Tool:
    """An application's tool: its class, the arguments that hold its paths, and output that marks a passing fault."""

    kind: str = field()
    paths: tuple[str, ...] = field(default=(), converter=_texts)
    transient: tuple[str, ...] = field(default=(), converter=_texts)

    @kind.validator
    def _is_a_class(self, _: object, kind: str) -> None:
        if kind not in _CLASSES:
            raise InputError(f'unknown class of tool "{kind}"{nearest(str(kind), _CLASSES)}')


_UNKNOWN = Tool("run")


@frozen
class Classifier:
    place: Place
    tools: Mapping[str, Tool] = field(factory=dict)
    guarded: tuple[str, ...] = ()  # Located already: the store and the configuration, which only the user may write.
    code: tuple[str, ...] = ()  # Located too: the modules that the policy loads.

    def classify(self, call: wire.ToolCall, what: object) -> Call:
        if len(call.cwd) > MAX_PATH_CHARS:
            raise InputError(f"cwd is longer than the limit of {MAX_PATH_CHARS:,} characters")
        call = call if call.cwd else evolve(call, cwd=".")
        edit, verifies, transient = None, False, self.tools.get(call.kind, _UNKNOWN).transient
        match what:
            case wire.Shell(text):
                command, label, exact = commands.parse(text, self.place, call.cwd), text, text.strip()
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
                tool = self.tools.get(name, _UNKNOWN)
                label = exact = spelled_out(name, arguments)
                command, transient = self._declared(tool, arguments, call.cwd), tool.transient
                verifies = tool.kind == "run" and (name in self.tools or kind_by_name(name) is not None)
            case _:
                raise TypeError(what)
        command = self._minding_code(command)
        typed = label if call.kind in ("shell", "other") else f"{call.kind} {label}"
        label = excerpt(typed, MAX_LABEL_CHARS)
        cwd = self._locate(call.cwd, ".") if call.cwd != "." and call.kind in ("shell", "other") else "."
        # The seals tell apart calls that look alike once masked, and find a secret that the output repeats.
        key = digest(call.kind, exact, cwd) + (seals_of(typed) if label != typed else "")
        return Call(call.call, call.kind, label, key, command, edit, self._touches_store(command), transient, verifies)

    def _locate(self, path: str, cwd: str, *, follow: bool = True) -> str:
        if not path or len(path) > MAX_PATH_CHARS:
            raise InputError(f"path must have 1 to {MAX_PATH_CHARS:,} characters")
        return self.place.locate(path, cwd, follow=follow)

    def _writing(self, paths: tuple[str, ...]) -> Command:
        if global_config := tuple(filter(self.place.is_global_config, paths)):
            return Command(CallClass.RISKY, writes=paths, risks=(Risk(Hazard.GLOBAL, global_config),))
        return Command(CallClass.WRITE, writes=paths)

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
        kind = _CLASSES[tool.kind]
        given = [arguments.get(name) for name in tool.paths] if isinstance(arguments, Mapping) else []
        named = [path for value in given for path in (value if isinstance(value, list) else [value])]
        paths = tuple(self._locate(path, cwd) for path in named if isinstance(path, str) and path)
        if kind <= CallClass.RUN:
            return Command(kind, reads=paths, runs=kind is CallClass.RUN)
        if kind is CallClass.WRITE:
            return self._writing(paths)
        return Command(kind, writes=paths, risks=(Risk(Hazard.DECLARED, forbidden=kind is CallClass.FORBIDDEN),))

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
