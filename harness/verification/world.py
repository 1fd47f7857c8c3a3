"""The moves that are no session's: the clock, the disk, the launcher, and people who edit files."""

from collections.abc import Callable

from batonpass.formats.progress import Excluded, Progress, render_progress
from batonpass.harness.verification.actors import CLIENT
from batonpass.harness.verification.bounds import LIMITS, LONG_WAIT_SECONDS, SHORT_WAIT_SECONDS
from batonpass.harness.verification.model import Move
from batonpass.harness.verification.moves import ARCHIVE, A
from batonpass.harness.verification.state import SearchState

PACKAGE, LEDGER = f"{LIMITS['handoff']['folder']}/main.md", LIMITS["ledger"]["path"]
_JUNK = "<<<<<<< HEAD\n"


def _tick(seconds: float) -> Callable[[SearchState], None]:
    def play(state: SearchState) -> None:
        state.now += seconds
        for launch in state.send({"type": "tick"}).result["launch"]:
            state.launch = launch

    return play


def _restart(state: SearchState) -> None:
    state.now += SHORT_WAIT_SECONDS
    for order in state.send({"type": "tick", "client": CLIENT}).result["resume"]:
        state.send({"type": "session_start", "session": order["session"], "source": "resume"})
        state.send({"type": "user_message", "session": order["session"], "text": order["prompt"]})


def _fail_launch(name: str, **fields: str) -> Move:
    def play(state: SearchState) -> None:
        state.send({"type": "launch_failed", "baton": state.launch["baton"], **fields})

    return Move(name, play, lambda state: state.launch, cooperative=False)


def _edit(name: str, path: str, change: Callable[[str], str | None]) -> Move:
    def edited(state: SearchState) -> str | None:
        return change(state.workspace.text(path) or "")

    def changes_it(state: SearchState) -> bool:
        text = state.workspace.text(path)
        return text is not None and edited(state) != text

    return Move(f"someone {name}", lambda state: state.put(path, edited(state)), changes_it, cooperative=False)


def _shelve_progress(state: SearchState) -> None:
    for path in _progress(state):
        state.put(path.replace("/changes/", "/archive/"), state.workspace.text(path))
        state.put(path, None)


def _progress(state: SearchState) -> list[str]:
    return [path for path in state.workspace.files if "/changes/" in path]


def _bring_progress(state: SearchState) -> None:
    excluded = (Excluded("Cast the id", "It is absent"),)
    progress = Progress("main", "main", "", "other", 0, "Load the records", excluded, "A BOM hides it", "Skip the BOM")
    state.put("specforge/changes/main/progress/main-PROGRESS.md", render_progress(progress, "en"))


def _repair_ledger(state: SearchState) -> None:
    state.put(LEDGER, (state.workspace.text(LEDGER) or "").replace(_JUNK, ""))


def _spoil(text: str) -> str:
    return text + _JUNK if text.count(_JUNK) < 2 else text


def _glance(state: SearchState) -> None:
    state.slip_in(A.session)


def raced(move: Move, *others: Move) -> Move:
    """The others come between the move's commit and its effects."""

    def play(state: SearchState) -> None:
        state.crash_points.meanwhile = lambda: [other.play(state) for other in others]
        move.play(state)

    name = f"{move.name}, and before its effects {', '.join(other.name for other in others)}"
    return Move(name, play, move.when, cooperative=False)


TICK = Move("a minute passes", _tick(SHORT_WAIT_SECONDS))
LONG_TICK = Move("two hours pass", _tick(LONG_WAIT_SECONDS))
RESTART = Move("a minute passes, and a worker restarts what is due", _restart)
YEAR_TICK = Move("a year passes", _tick(365 * 24 * 3600))
LAUNCH_FAILS = _fail_launch("the launch fails", error="no client")
LAUNCH_IS_LIMITED = _fail_launch("the launch meets a usage limit", error="429", cause="usage_limit")
UNLOCK = Move(
    "the user unlocks",
    lambda state: state.send({"type": "unlock"}),
    lambda state: state.seen_status["leases"],
    cooperative=False,
)
DISK_FAILS = Move("documents become unwritable", lambda state: state.make_unwritable(".batonpass"), cooperative=False)
DISK_MENDS = Move(
    "documents become writable", lambda state: state.make_unwritable(), lambda state: state.workspace.unwritable
)
GLANCE = Move("another process reads the ledger", _glance)
POLICY_TIGHTENS = Move(
    "the policy stops consenting", lambda state: state.change_settings(auto_handoff=False), cooperative=False
)
EDIT_PACKAGE = _edit("edits the package", PACKAGE, lambda text: text.replace("duplicates", "twins"))
WIDEN_ARCHIVE = _edit("widens the archive's scope", ARCHIVE, lambda text: text.replace('"src"', '"."'))
SPOIL_LEDGER = _edit("spoils the ledger", LEDGER, _spoil)
DELETE_LEDGER = _edit("deletes the ledger", LEDGER, lambda _: None)
REPAIR_LEDGER = Move(
    "someone repairs the ledger", _repair_ledger, lambda state: _JUNK in (state.workspace.text(LEDGER) or "")
)
BRING_PROGRESS = Move("someone brings a PROGRESS file", _bring_progress, cooperative=False)
ARCHIVE_CHANGE = Move("someone archives the change", _shelve_progress, _progress, cooperative=False)
