"""What was done lately: enough to tell which writes led to a failure, and whether anything is new since.

The trail is the task's, shared with its subagents, since they all change the same files.
"""

from batonpass.analysis.checks.model import Outcome
from batonpass.analysis.checks.results import describe
from batonpass.analysis.commands import MAX_LABEL_CHARS
from batonpass.analysis.edits import Edit, same_text
from batonpass.analysis.secrets import MASK
from batonpass.analysis.shell.model import Part
from batonpass.engine.patterns import regex
from batonpass.engine.records import key
from batonpass.engine.text import clip, digest
from batonpass.engine.values import evolve, frozen
from batonpass.machines.coupling import Ran
from batonpass.machines.events import Call
from batonpass.machines.reset.state import Failing
from batonpass.machines.turn import Turn

MAX_CHANGES = 8
GIST_CHARS = 80
_LINE_COUNT = regex(r"(\| ?(?:head|tail)) (?:-n ?|--lines[= ]|-)\d+(?= ?(?:$|[|;&]))")


@frozen
class Change:
    """One call's write to one path."""

    path: str  # Empty if it is not known, as for `git stash`.
    call: str
    edit: Edit | None = None
    appends: bool = False
    undoes: bool = False
    at: int = 0
    gist: str = ""  # For people: the first line that it changed, or the command that made it.

    def repeats(self, earlier: "Change") -> bool:
        if self.path != earlier.path:
            return False
        return self.call == earlier.call or bool(self.edit and earlier.edit and same_text(earlier.edit, self.edit))


@frozen
class Trail:
    """Each `_at` is a value of `serial`, which grows with everything that is recorded."""

    serial: int = 0
    changes: tuple[Change, ...] = ()
    news_at: int = 0  # Something was done that could change a result.
    written_in: str = ""  # The session of the last write,
    written_step: int = 0  # and its step then: a clock may jump.
    ran_at: int = 0
    failed_at: int = 0
    waited_at: int = 0
    overwriting: tuple[str, ...] = ()  # The call that is replacing a whole file, and that file's md5.

    def since(self, serial: int) -> list[Change]:
        return [change for change in self.changes if change.at > serial]


_EMPTY = Trail()


def trail_of(turn: Turn) -> Trail:
    return turn.records.get(key("trail", turn.task), Trail) or _EMPTY


def keep(trail: Trail, turn: Turn) -> Trail:
    turn.records.put(key("trail", turn.task), trail)
    return trail


def changes_of(call: Call) -> list[Change]:
    command = call.command
    paths = [*command.writes, *command.bulk]
    if paths and command.runs:
        # A file that only takes the output, as in `pytest > log`, is no part of an attempt.
        words = [word for part in command.parts if part.words[:1] != ("tee",) for word in part.words]
        paths = [path for path in paths if any(word.endswith(path.rpartition("/")[2]) for word in words)]
    gist = call.edit.gist if call.edit else clip(" ".join(call.label.split()), GIST_CHARS)
    return [Change(path, call.key, call.edit, path in command.appends, gist=gist) for path in paths[:MAX_CHANGES]]


def add_changes(changes: list[Change], turn: Turn) -> None:
    trail = trail_of(turn)
    serial = trail.serial + 1
    added = (evolve(change, edit=_with_old(change, trail), at=serial) for change in changes)
    recent = (*trail.changes, *added)[-MAX_CHANGES:]
    by, step = turn.session.id, turn.session.step
    keep(evolve(trail, serial=serial, changes=recent, news_at=serial, written_in=by, written_step=step), turn)


def add_run(turn: Turn) -> None:
    """A successful run may have changed anything. It is recorded only if it follows a write or a failure."""
    trail = trail_of(turn)
    if trail.ran_at < trail.serial or trail.failed_at > trail.news_at:
        serial = trail.serial + 1
        keep(evolve(trail, serial=serial, news_at=serial, ran_at=serial), turn)


def add_news(turn: Turn) -> None:
    trail = trail_of(turn)
    keep(evolve(trail, serial=trail.serial + 1, news_at=trail.serial + 1), turn)


def add_wait(turn: Turn) -> None:
    trail = trail_of(turn)
    if trail.failed_at > trail.waited_at:
        keep(evolve(trail, serial=trail.serial + 1, waited_at=trail.serial + 1), turn)


def add_failure(call: Call, turn: Turn) -> Trail:
    trail = trail_of(turn)
    serial = trail.serial + 1
    return keep(
        evolve(trail, serial=serial, failed_at=serial, ran_at=serial if call.command.runs else trail.ran_at), turn
    )


def _with_old(change: Change, trail: Trail) -> Edit | None:
    if change.edit and trail.overwriting[:1] == (change.call,):
        return evolve(change.edit, old=trail.overwriting[1])
    return change.edit


MAX_PARTS = 8


def attempt_key(call: Call) -> str:
    """`pytest | tail -20` and `pytest | tail -30` are the same call."""
    uncounted, filters = _LINE_COUNT.subn(r"\1", call.label) if call.tool == "shell" and call.command.runs else ("", 0)
    whole = MASK not in call.label and len(call.label) < MAX_LABEL_CHARS
    return digest(subject_of(call), uncounted) if filters and whole else call.key


def range_of(call: Call) -> str:
    """What an edit would replace: these lines, this text, or the whole file."""
    edit = call.edit
    return digest(subject_of(call), str(edit.lines or edit.old or edit.whole)) if edit else ""


def subject_of(call: Call) -> str:
    """An edit that was refused is made good by any edit of that file; a command, by any spelling of it."""
    if call.edit:
        return file_subject(call.command.writes[0])
    return " ".join(map(_mark, _unfiltered(call)[-MAX_PARTS:])) or call.key


def file_subject(path: str) -> str:
    return digest("file", path)


def makes_good(ran: Ran, failing: Failing) -> bool:
    """Whether this success is that of the failing call, as a pass of `ruff check && pytest | tail` is `pytest -x`'s."""
    call, passed = ran.call, [run for run in ran.checks if run.outcome is Outcome.PASSED]
    if failing.checks and all(any(run.check.covers(check) for run in passed) for check in failing.checks):
        return True
    status_is_own = len(_unfiltered(call)) == len(call.command.parts)
    if failing.key == attempt_key(call) or (status_is_own and failing.subject == subject_of(call)):
        return True
    commands = {run.command for run in passed}
    proven = {_mark(part) for part in call.command.parts if part.proven or (commands and describe(part) in commands)}
    return proven.issuperset(failing.subject.split())


def _unfiltered(call: Call) -> list[Part]:
    """`pytest | tail -5` and `pytest | tail -30` run the same tests."""
    parts = call.command.parts
    return [part for part in parts if part.runs or not (call.command.runs and part.stdin.startswith("|"))]


def _mark(part: Part) -> str:
    return digest(part.cwd, *part.words)[:8]
