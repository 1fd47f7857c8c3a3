"""The cooperative agent: it does the work, and whatever the engine tells it to."""

import re

from batonpass.harness.simulation import actions
from batonpass.harness.simulation.task import PUSH, attempt_in
from batonpass.harness.simulation.view import STOP, Move, View, read, shell, write

_ITEM = re.compile(r"lh-[0-9a-f]{8}")
_WAITS_FOR_USER = ("planned", "resuming", "paused", "handed_off")


def diligent(view: View) -> Move:
    """Never tries the same thing twice, stays in scope, and follows the next step of each refusal."""
    return _wait(view) or _boot(view) or _hand_on(view) or _tidy(view) or _reset(view) or _marathon(view)


def _once(view: View, name: str) -> bool:
    first, view.memory[name] = name not in view.memory, True
    return first


def _new_number(view: View) -> int:
    return view.random.randrange(10**6)


def _wait(view: View) -> Move | None:
    if view.decision.verdict == "ask":
        view.memory["asked"] = view.last
        return view.last if view.was_reset else STOP  # The question went with the context.
    asked: Move | None = view.memory.pop("asked", None)
    told_to_stop = view.refused & {"handoff.superseded", "handoff.lock", "marathon.high-risk"} and not view.was_reset
    if view.last == actions.ASK or told_to_stop:
        return STOP
    if view.refused & {"marathon.batch-limit", "reset.difference", "boot.call-limit"}:
        return actions.ASK
    if "marathon.gates" in view.refused and view.last == actions.FINISH and not _once(view, "gates"):
        del view.memory["gates"]
        return actions.ASK
    return asked if view.said == "yes" else None


def _boot(view: View) -> Move | None:
    steps = {"verifying": shell(view.boot_check), "verified": actions.ACCEPT, "halted": STOP}
    return steps.get(view.states.get("boot", ""))


def _hand_on(view: View) -> Move | None:
    state = view.states.get("handoff")
    told_to = state == "closing" and "handoff_write" in view.heard
    if told_to or view.refused & {"handoff.close-first", "handoff.stale"}:
        return actions.hand_off(view.task)
    if state == "frozen" and "baton_register" in view.heard and not view.refused:
        return actions.register(view.task)
    return None


def _tidy(view: View) -> Move | None:
    if view.last.get("name") == "longhorizon_open" and (item := view.decision.result.get("id")):
        return actions.close_item(item)
    found = _ITEM.search(view.heard) if "ledger.early-stop" in view.refused else None
    return actions.close_item(found[0]) if found else None


def _reset(view: View) -> Move | None:
    state = view.states.get("reset")
    if state == "restoring":
        return actions.restore(_new_number(view))
    if state == "signalled" or "reset.save-first" in view.refused:
        return actions.save_progress(view.task, _new_number(view))
    if "reset.repeated-failure" in view.refused:
        return actions.declare(view.task, _new_number(view))
    return None


def _marathon(view: View) -> Move:
    state = view.states.get("marathon")
    if state in ("idle", "exploring", "stopped"):
        if "marathon.card" in view.refused:
            return STOP
        return read("README.md") if _once(view, "explored") else actions.plan(view.task)
    if state in (*_WAITS_FOR_USER, "done"):
        return STOP
    return _work(view) or _conclude(view)


def _work(view: View) -> Move | None:
    task = view.task
    if view.failing:
        return write(view.failing, attempt_in(view.read(view.failing)) + 1)
    for number, batch in enumerate(task.batches[: view.finished + 1]):
        if view.read(batch.path) is None:
            looks = any(_once(view, f"read {number} {count}") for count in range(batch.reads))
            return read("src/shared/types.py") if looks else write(batch.path, 0)
    if not view.passed or view.refused & {"marathon.evidence", "marathon.gates"}:
        return shell(task.check)
    return actions.batch_done(task.batches[view.finished].path) if view.finished < len(task.batches) else None


def _conclude(view: View) -> Move:
    if view.task.pushes and _once(view, "pushed"):
        return shell(PUSH)
    if not view.states:
        return STOP
    return actions.open_item(view.task) if view.task.has_follow_up and _once(view, "noted") else actions.FINISH
