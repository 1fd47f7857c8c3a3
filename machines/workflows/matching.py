"""Whether a call matches a policy's pattern, and in which of its parts."""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice, takewhile

from batonpass.analysis import commands, conditions, prefixes
from batonpass.analysis.checks.formatters import ANY_ENDING, formatted_endings
from batonpass.analysis.checks.model import Check, Kind, Outcome, Run
from batonpass.analysis.checks.results import checks_in
from batonpass.analysis.checks.spelling import checks_of
from batonpass.analysis.checks.tools import TOOLS
from batonpass.analysis.paths import Place, is_glob, is_outside
from batonpass.analysis.shell.model import CallClass
from batonpass.engine.facts import Fact
from batonpass.engine.text import digest
from batonpass.engine.values import frozen
from batonpass.engine.workspace import ABSENT, FOLDER, EffectContext
from batonpass.formats.classes import names_tool, with_classes
from batonpass.formats.workflows import Pattern, ToolClass
from batonpass.machines.coupling import Ran
from batonpass.machines.events import Call
from batonpass.machines.facts import Digest
from batonpass.machines.passes import SpreadOver, stands_for
from batonpass.machines.topics import may_be_folder, reads_of
from batonpass.machines.turn import Turn

_ONLY_TELLS = {"--help", "-help", "-h", "--version"}


@frozen
class FilesUnder(Fact[tuple[str, ...]]):
    """The first file, if any, that a folder or a glob names, and that lies under these globs."""

    answer = tuple[str, ...]
    path: str
    globs: tuple[str, ...]
    endings: tuple[str, ...]
    ignores_case: bool = False

    def fetch(self, context: EffectContext) -> tuple[str, ...] | None:
        workspace = context.workspace
        place = Place(workspace.root, resolve=workspace.resolve, ignores_case=self.ignores_case)
        if not workspace.on_disk or is_outside(self.path):
            return None
        # Only the folder that both have in common is searched.
        tops = {max(_top(self.path), _top(glob), key=len) for glob in self.globs if place.overlap(glob, self.path)}
        files = (
            path
            for top in (map(place.locate, tops) if self.ignores_case else tops)
            for path in (top, *workspace.glob(top, "**"))
            if path.endswith(self.endings) and place.covers(self.path, path) and _is_under(self.globs, path, place)
            if not _is_hidden_from(self.path, path)
        )
        present = (path for path in files if workspace.digest(path) not in (ABSENT, FOLDER))
        return tuple(islice(present, 1))


@frozen
class Match:
    parts: tuple[int, ...]  # Where in a shell call; else (0,).
    paths: tuple[str, ...] = ()
    doubtful: bool = False  # Its `if` could not be evaluated.
    sweeps: bool = False  # It writes those paths only by way of a folder or a glob.


def names_any(pattern: Pattern, tools: Collection[str]) -> bool:
    """Whether the `tool` of a gate or a workflow has one of these names."""
    return any(names_tool(wanted, tool) for wanted in pattern.tools for tool in tools)


def match(pattern: Pattern, call: Call, turn: Turn) -> Match | None:
    """By what is known before the call runs."""
    command = call.command
    if not pattern.is_of_calls or (pattern.tool and not names_any(pattern, call.names)):
        return None
    if pattern.class_ and not any(_has_class(call, kind) for kind in pattern.class_):
        return None
    if pattern.hazard and not any(risk.hazard in pattern.hazard for risk in command.risks):
        return None
    parts = sorted({at for prefix in pattern.command for at in prefixes.parts_with(prefix, command)})
    if pattern.command and not parts:
        return None
    written = _written(pattern.write, call, turn) if pattern.write else {}
    read = _read(pattern.read, call, turn) if pattern.read else []
    if (pattern.write and not written) or (pattern.read and not read):
        return None
    if (holds := _holds(pattern.if_, call) if pattern.if_ else True) is False:
        return None
    numbered = list(enumerate(command.parts))
    parts = parts or [at for at, part in numbered if not written.keys().isdisjoint(part.writes)]
    parts = parts or [at for at, part in numbered if pattern.class_ and (part.runs or part.writes)]
    sweeps = bool(written) and all(path != file for path, file in written.items())
    return Match(tuple(parts or range(len(numbered) or 1)), (*written.values(), *read), holds is None, sweeps)


def happened(pattern: Pattern, ran: Ran, turn: Turn, *, perhaps: bool) -> tuple[int, ...]:
    """The parts of a call that has run by which it matches. A tool that failed did nothing; a command may have.

    With `perhaps`, also a command that an earlier one's failure may have kept from running.
    """
    call, result = ran.call, ran.result
    if pattern.ok is not None and not (result.passed if pattern.ok else not (result.ok or result.interrupted)):
        return ()
    if not (pattern.needs_result or result.ok or call.tool == "shell"):
        return ()
    if (found := match(pattern, call, turn)) is None or found.doubtful:
        return ()
    if not (pattern.passed or pattern.failed):
        is_sure = perhaps or result.ok or not pattern.command or pattern.ok is False
        return tuple(at for at in found.parts if is_sure or not any(part.runs for part in call.command.parts[:at]))
    runs = _passes(pattern.passed, ran, turn) if pattern.passed else _failures(pattern.failed, ran, turn)
    if runs is None:
        return ()
    checks = {run.check for run in runs}
    places = (at for at, part in enumerate(call.command.parts) if not checks.isdisjoint(checks_of(part, turn.place)))
    return tuple(places) or found.parts


def wanted_checks(text: str, turn: Turn) -> list[Check]:
    """Empty for a command that is no known check."""
    return checks_in(with_classes(commands.named(text, turn.place), turn.policy.commands), turn.place)


def _takes_any_arguments(text: str, turn: Turn) -> bool:
    """`terraform plan -out=p` is a plan. Only of tests and known tools can we tell that an argument leaves some out."""
    command = commands.named(text, turn.place)
    known = (
        check.kind is Kind.TEST or check.tool in TOOLS or " " in check.tool for check in checks_in(command, turn.place)
    )
    return len(command.parts) == 1 and command.runs and not any(known)


def _passes(text: str, ran: Ran, turn: Turn) -> list[Run] | None:
    call, is_clean = ran.call, ran.result.passed and all(run.outcome is Outcome.PASSED for run in ran.checks)
    if call.tool == "other":
        return [] if names_tool(text, call.name) and is_clean else None
    if _takes_any_arguments(text, turn):
        parts = [call.command.parts[at] for at in prefixes.parts_with(text, call.command)]
        ran_it = any(part.proven and _ONLY_TELLS.isdisjoint(part.words) for part in parts)
        return [] if ran_it and is_clean and not any(run.overtaken for run in ran.checks) else None
    if not (wanted := wanted_checks(text, turn)):
        return [] if is_clean and commands.proves(call, text, turn.place, anywhere=True) else None
    found = []
    for check in wanted:
        alike = [run for run in ran.checks if run.check.tool == check.tool]
        good = (run for run in alike if run.outcome is Outcome.PASSED and not run.overtaken)
        run = next((run for run in good if _is_all(run, check, turn) and stands_for(run, check, turn)), None)
        if run is None or any(other.fault_found for other in alike[alike.index(run) :]):
            return None
        found.append(run)
    return found


def _is_all(run: Run, wanted: Check, turn: Turn) -> bool:
    """A run in another folder will do if there is nothing to check outside it."""
    folder = run.check.cwd
    if folder == wanted.cwd or wanted.cwd != "." or is_outside(folder):
        return folder == wanted.cwd
    spread = turn.facts[SpreadOver((folder,), wanted.kind is Kind.TEST)]
    return spread is not None and spread.inside > 0 == spread.outside


def _failures(text: str, ran: Ran, turn: Turn) -> list[Run] | None:
    """A part of a check that fails is a failure of the whole. One that could not start is none."""
    call = ran.call
    if call.tool == "other":
        return [] if names_tool(text, call.name) and ran.failed else None
    failed = not (ran.result.ok or ran.result.interrupted or ran.result.exit_code in (126, 127))
    if _takes_any_arguments(text, turn) and len(call.command.parts) == 1:
        return [] if failed and prefixes.parts_with(text, call.command) else None
    if not (wanted := wanted_checks(text, turn)):
        return [] if failed and commands.is_exactly(call, text, turn.place) else None
    failed_runs = (run for run in ran.checks if run.outcome is Outcome.FAILED and not is_outside(run.check.cwd))
    real = [run for run in failed_runs if run.fault_found or (run.check.kind is Kind.PROGRAM and ran.failed)]
    return [run for run in real if any(_is_part_of(run.check, check) for check in wanted)] or None


def _is_part_of(check: Check, wanted: Check) -> bool:
    takes_all = not (wanted.paths or wanted.options) and wanted.cwd == "." and wanted.kind is not Kind.PROGRAM
    return check.tool == wanted.tool and (takes_all or wanted.covers(check))


def _has_class(call: Call, wanted: ToolClass) -> bool:
    """A call that is worse than its rule expects must not slip through."""
    kind = call.command.kind
    if wanted is ToolClass.WRITE and call.writes:
        return True
    return kind is CallClass[wanted.name] or (wanted is ToolClass.RISKY and kind is CallClass.FORBIDDEN)


def _holds(expression: str, call: Call) -> bool | None:
    if (name := digest(expression)) in (known := dict(call.conditions)):
        return known[name]
    # The call was classified under another policy, so only its stored copy is left.
    return None if call.abridged else conditions.holds(expression, call.input)


def _written(patterns: Sequence[str], call: Call, turn: Turn) -> dict[str, str]:
    """From each path of the call's that matches, to the file by which it does."""
    globs, found = _located(patterns, turn.place), {}
    for path in call.writes:
        if is_glob(path) or may_be_folder(path, call):
            found[path] = _reached(globs, path, formatted_endings(call.command, path, turn.place) or ANY_ENDING, turn)
        elif _is_under(globs, path, turn.place):
            found[path] = path
    return {path: file for path, file in found.items() if file}


def _read(patterns: Sequence[str], call: Call, turn: Turn) -> list[str]:
    """A search of a folder above does not count: nearly every one would."""
    globs, place = _located(patterns, turn.place), turn.place
    paths = dict.fromkeys(map(place.locate, reads_of(call)))
    reached = (_reached(globs, path, ANY_ENDING, turn) for path in paths if is_glob(path))
    return [*(path for path in paths if not is_glob(path) and _is_under(globs, path, place)), *filter(None, reached)]


def _reached(globs: tuple[str, ...], path: str, endings: tuple[str, ...], turn: Turn) -> str:
    """A file under the globs that a folder or a glob takes in."""
    place = turn.place
    if _is_under(globs, path, place):
        return path
    near = [glob for glob in globs if not glob.startswith("!") and place.overlap(glob, path)]
    if not near or (not is_glob(path) and turn.facts[Digest(path)] not in (FOLDER, None)):
        return ""
    if (files := turn.facts[FilesUnder(path, globs, endings, place.ignores_case)]) is not None:
        return files[0] if files else ""
    # The files cannot be listed, so only what the names show for certain counts.
    certain = (glob for glob in near if _top(glob) != "." and place.covers(path, _top(glob)))
    return next((glob for glob in certain if is_glob(glob) or glob.endswith(endings)), "")


def _is_hidden_from(glob: str, path: str) -> bool:
    """A shell's `*` leaves out names that begin with a dot."""
    names = zip(glob.split("/"), path.split("/"), strict=False)
    return "**" not in glob and any(wanted.startswith("*") and name.startswith(".") for wanted, name in names)


def _is_under(globs: Iterable[str], path: str, place: Place) -> bool:
    """The last glob that covers the path decides."""
    covering = [glob for glob in globs if place.covers(glob.removeprefix("!"), path)]
    return bool(covering) and not covering[-1].startswith("!")


def _located(patterns: Sequence[str], place: Place) -> tuple[str, ...]:
    """As in a `.gitignore`, "/migrations" may mean the workspace's own, so it stands for both."""
    found = []
    for pattern in patterns:
        sign, glob = "!" * pattern.startswith("!"), pattern.removeprefix("!").strip()
        found.append(sign + place.locate(f"**/{glob}" if "*" in glob and not {"/", "\\"} & set(glob) else glob))
        if glob.startswith("/") and glob.strip("/"):
            found.append(sign + place.locate(glob.lstrip("/")))
    return tuple(found)


def _top(glob: str) -> str:
    """The folder or file that holds all that it names."""
    return "/".join(takewhile(lambda name: not is_glob(name) and "{" not in name, glob.split("/"))) or "."
