"""What a cooperative agent and user do in each state: the next step that the machines ask for."""

from batonpass.harness.verification.actors import AT_WORK
from batonpass.harness.verification.model import Move
from batonpass.harness.verification.moves import Moves
from batonpass.harness.verification.scene import Scene


def marathon(s: Moves, plan: Move) -> tuple[Move, ...]:
    return (
        plan.only(s.is_in("marathon", "exploring")),
        s.yes,
        s.go_on.only(s.is_in("marathon", "paused handed_off")),
        s.test.only(s.is_in("marathon", AT_WORK)),
        s.batch_done.only(s.is_in("marathon", "running compacted")),
        s.finish.only(s.is_in("marathon", "verifying")),
        s.ask.only(s.has_spent_allowance),
        s.stop.only(s.is_in("marathon", "idle done stopped handed_off")).only(s.is_present),
    )


def reset(s: Moves) -> tuple[Move, ...]:
    return (
        s.save.only(s.is_in("reset", "signalled")),
        s.restore.only(s.is_in("reset", "restoring")),
        s.ask.only(s.is_in("reset", "blocked")),
        s.ask.only(s.is_in("reset", "asking")).only(lambda scene: not s.is_asking(scene)),
    )


def handoff(s: Moves, check: Move) -> tuple[Move, ...]:
    return (
        s.package.only(s.is_in("handoff", "closing stale")),
        check.only(s.is_in("boot", "verifying")),
        s.accept.only(s.is_in("boot", "verified")),
        s.go_on.only(s.is_in("boot", "halted")).only(lambda scene: not s.is_asking(scene)),
        s.resume_line.only(s.is_present).only(is_unheld),
    )


def is_unheld(scene: Scene) -> bool:
    return any(line["line"] == "main" and line["resume"] and not line["holder"] for line in scene.status["lines"])


def baton_waits(scene: Scene) -> bool:
    return any("baton" in line for line in scene.status["lines"])
