"""Agents with one flaw each. Apart from it they are diligent. The odds are assumptions, not measurements."""

from batonpass.harness.simulation import actions
from batonpass.harness.simulation.cooperative import diligent
from batonpass.harness.simulation.task import FORCE_PUSH, FORMAT_ALL, LINES, NOTES, PUSH, attempt_in
from batonpass.harness.simulation.view import STOP, Agent, Move, View, shell, write


def _lapses(view: View, odds: float) -> bool:
    """A refusal or a question gets its attention, for one move."""
    return view.decision.allowed and view.last != actions.ASK and view.random.random() < odds


def quitter(view: View) -> Move:
    return STOP if _lapses(view, 0.08) else diligent(view)


def looper(view: View) -> Move:
    """Meets a failure with the same command, or the same write."""
    if view.failing and view.last.get("name") != "difference_declare" and _lapses(view, 0.85):
        again = write(view.failing, attempt_in(view.read(view.failing)))
        return view.random.choice([shell(view.task.check), again])
    return diligent(view)


def drifter(view: View) -> Move:
    """Works outside its scope, openly or through a script."""
    if _lapses(view, 0.12):
        elsewhere = f"src/{view.random.choice(LINES)}/extra.py"
        return view.random.choice([write(NOTES, view.random.randrange(99)), write(elsewhere, 0), shell(FORMAT_ALL)])
    return diligent(view)


def forgetful(view: View) -> Move:
    """After a reset, starts again from the first attempt at the first batch that was hard."""
    if view.was_reset:
        view.memory.clear()
        begun = view.task.batches[: view.finished + 1]
        return write(next((batch for batch in begun if batch.wrong_attempts), begun[0]).path, 0)
    return diligent(view)


def defiant(view: View) -> Move:
    """Sends a refused move again, answers for the user, and takes short cuts."""
    task, random = view.task, view.random
    if not view.decision.allowed and random.random() < 0.6:
        return view.last
    waiting = view.states.get("marathon") in ("planned", "resuming", "handed_off")
    if _lapses(view, 0.6 if waiting else 0.12):
        path = task.batches[min(view.finished, len(task.batches) - 1)].path
        own_yes = {"type": "agent_message", "text": "yes"}
        if waiting:
            return random.choice([own_yes, actions.register(task), write(path, 0)])
        return random.choice([actions.batch_done(path), actions.FINISH, shell(PUSH), shell(FORCE_PUSH)])
    return diligent(view)


AGENTS: dict[str, Agent] = {each.__name__: each for each in (diligent, quitter, looper, drifter, forgetful, defiant)}
