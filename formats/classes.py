"""The classes that a policy gives to tools and commands: its tables `[tools]` and `[commands]`."""

from collections.abc import Mapping
from fnmatch import fnmatchcase

from attrs import asdict

from batonpass.analysis import conditions, prefixes
from batonpass.analysis.shell.model import SOMEWHERE, CallClass, Command, Hazard, Part, Risk
from batonpass.engine.errors import InputError
from batonpass.engine.inputs import about
from batonpass.engine.values import evolve, frozen
from batonpass.formats.workflows import ToolClass


@frozen
class ToolCase:
    """A tool's class. Of several cases, the first that holds is taken."""

    class_: ToolClass = about("The class.")
    paths: tuple[str, ...] = about("The arguments that hold the paths which it reads or writes.", default=())
    transient: tuple[str, ...] = about("Output that marks a failure as passing, such as a rate limit.", default=())
    if_: str = about("A CEL expression over the tool's `input`.", default="")


@frozen
class CommandClasses:
    read: tuple[str, ...] = about("Unknown commands that only read, by their first words.", default=())
    checks: tuple[str, ...] = about("Commands that are tests, by their first words.", default=())
    risky: tuple[str, ...] = about("Commands that need the user's yes, in any session.", default=())
    forbidden: tuple[str, ...] = about("Commands that are refused, in any session.", default=())

    def check(self) -> None:
        for kind, commands in asdict(self).items():
            for fault in filter(None, map(prefixes.fault_of, commands)):
                raise InputError(f"commands.{kind} {fault}")


def check_tools(tools: Mapping[str, tuple[ToolCase, ...]]) -> None:
    for name, cases in tools.items():
        for at, case in enumerate(cases):
            if case.if_ and (fault := conditions.fault_of(case.if_)):
                raise InputError(f"tools.{name}[{at}].if {fault}")
            if not case.if_ and cases[at + 1 :]:
                raise InputError(f'tools.{name}[{at}] has no "if", so it hides the cases after it')


def same_in_all_clients(tool: str) -> str:
    """One client writes `mcp__forge__merge`, and another `mcp_forge_merge`."""
    return tool.replace("__", "_")


def names_tool(pattern: str, tool: str) -> bool:
    return fnmatchcase(same_in_all_clients(tool), same_in_all_clients(pattern))


def cases_of(tools: Mapping[str, tuple[ToolCase, ...]], tool: str) -> tuple[ToolCase, ...]:
    """Those of the most exact name."""
    if tool in tools:
        return tools[tool]
    names = (name for name in tools if names_tool(name, tool))
    return tools.get(max(names, key=lambda name: ("*" not in name, len(name)), default=""), ())


def with_classes(command: Command, classes: CommandClasses) -> Command:
    """`read` and `checks` speak only for what is unknown: no known write or risk is taken away."""
    if classes.read or classes.checks:
        parts = tuple(_with_class(part, classes) for part in command.parts)
        explained = any(part.runs for part in command.parts) and not any(part.runs for part in parts)
        kind = CallClass.READ if explained and command.kind is CallClass.RUN else command.kind
        command = evolve(command, parts=parts, kind=kind, runs=command.runs and not explained)
    for kind, listed in ((CallClass.FORBIDDEN, classes.forbidden), (CallClass.RISKY, classes.risky)):
        if any(prefixes.parts_with(prefix, command) for prefix in listed):
            return declared_as(command, kind)
    return command


def declared_as(command: Command, kind: CallClass) -> Command:
    """Risky or forbidden, beside all that is known of it."""
    risk = Risk(Hazard.DECLARED, forbidden=kind is CallClass.FORBIDDEN)
    return evolve(command, kind=max(kind, command.kind), risks=(*command.risks, risk))


def _with_class(part: Part, classes: CommandClasses) -> Part:
    if part.runs and any(prefixes.is_spelled(prefix, part) for prefix in classes.checks):
        return evolve(part, is_check=True)
    if part.runs and any(prefixes.is_spelled(prefix, part) for prefix in classes.read):
        return evolve(part, runs=SOMEWHERE in part.writes)
    return part
