"""The moves that are no session's: the clock, the disk, the launcher, and people who edit files."""

from collections.abc import Callable

from batonpass.formats.progress import Excluded, Progress, render_progress
from batonpass.harness.verification.bounds import LIMITS, LONG_WAIT_SECONDS, SHORT_WAIT_SECONDS
from batonpass.harness.verification.model import Move
from batonpass.harness.verification.moves import ARCHIVE, A
from batonpass.harness.verification.scene import Scene

PACKAGE, LEDGER = f"{LIMITS['handoff']['folder']}/main.md", LIMITS["ledger"]["path"]
_JUNK = "<<<<<<< HEAD\n"


def _tick(seconds: float) -> Callable[[Scene], None]:
    def play(scene: Scene) -> None:
        scene.now += seconds
        for launch in scene.send({"type": "tick"}).result["launch"]:
            scene.launch = launch

    return play


def _fail_launch(scene: Scene) -> None:
    scene.send({"type": "launch_failed", "baton": scene.launch["baton"], "error": "no client"})


def _edit(name: str, path: str, change: Callable[[str], str | None]) -> Move:
    def edited(scene: Scene) -> str | None:
        return change(scene.workspace.text(path) or "")

    def changes_it(scene: Scene) -> bool:
        text = scene.workspace.text(path)
        return text is not None and edited(scene) != text

    return Move(f"someone {name}", lambda scene: scene.put(path, edited(scene)), changes_it, cooperative=False)


def _shelve_progress(scene: Scene) -> None:
    for path in _progress(scene):
        scene.put(path.replace("/changes/", "/archive/"), scene.workspace.text(path))
        scene.put(path, None)


def _progress(scene: Scene) -> list[str]:
    return [path for path in scene.workspace.files if "/changes/" in path]


def _bring_progress(scene: Scene) -> None:
    excluded = (Excluded("Cast the id", "It is absent"),)
    progress = Progress("main", "main", "", "other", 0, "Load the records", excluded, "A BOM hides it", "Skip the BOM")
    scene.put("specforge/changes/main/progress/main-PROGRESS.md", render_progress(progress, "en"))


def _repair_ledger(scene: Scene) -> None:
    scene.put(LEDGER, (scene.workspace.text(LEDGER) or "").replace(_JUNK, ""))


def _spoil(text: str) -> str:
    return text + _JUNK if text.count(_JUNK) < 2 else text


def _glance(scene: Scene) -> None:
    scene.stage.slip_in(A.session, scene.now, scene.store, scene.workspace, scene.probe)


def raced(move: Move, *others: Move) -> Move:
    """The others come between the move's commit and its effects."""

    def play(scene: Scene) -> None:
        scene.probe.meanwhile = lambda: [other.play(scene) for other in others]
        move.play(scene)

    name = f"{move.name}, and before its effects {', '.join(other.name for other in others)}"
    return Move(name, play, move.when, cooperative=False)


TICK = Move("a minute passes", _tick(SHORT_WAIT_SECONDS))
LONG_TICK = Move("two hours pass", _tick(LONG_WAIT_SECONDS))
LAUNCH_FAILS = Move("the launch fails", _fail_launch, lambda scene: scene.launch, cooperative=False)
UNLOCK = Move(
    "the user unlocks",
    lambda scene: scene.send({"type": "unlock"}),
    lambda scene: scene.status["leases"],
    cooperative=False,
)
DISK_FAILS = Move("documents become unwritable", lambda scene: scene.make_unwritable(".batonpass"), cooperative=False)
DISK_MENDS = Move(
    "documents become writable", lambda scene: scene.make_unwritable(), lambda scene: scene.workspace.unwritable
)
GLANCE = Move("another process reads the ledger", _glance)
POLICY_TIGHTENS = Move(
    "the policy stops consenting", lambda scene: scene.change_policy(auto_handoff=False), cooperative=False
)
EDIT_PACKAGE = _edit("edits the package", PACKAGE, lambda text: text.replace("duplicates", "twins"))
WIDEN_ARCHIVE = _edit("widens the archive's scope", ARCHIVE, lambda text: text.replace('"src"', '"."'))
SPOIL_LEDGER = _edit("spoils the ledger", LEDGER, _spoil)
DELETE_LEDGER = _edit("deletes the ledger", LEDGER, lambda _: None)
REPAIR_LEDGER = Move(
    "someone repairs the ledger", _repair_ledger, lambda scene: _JUNK in (scene.workspace.text(LEDGER) or "")
)
BRING_PROGRESS = Move("someone brings a PROGRESS file", _bring_progress, cooperative=False)
ARCHIVE_CHANGE = Move("someone archives the change", _shelve_progress, _progress, cooperative=False)
