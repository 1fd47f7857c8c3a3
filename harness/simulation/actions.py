"""Well-formed actions for a task. Where a text must be new each time, `number` makes it so."""

from batonpass.harness.simulation.task import PUSH, Batch, Task
from batonpass.harness.simulation.view import AgentMove, act, put, read, shell

FINISH = act("marathon_finish", evidence="The tests pass")
ACCEPT = act("handoff_accept", restatement="The remaining batches are still to do, in order")
ASK = act("ask_user", question="I cannot get further by myself. Shall I go on?")


def plan(task: Task) -> AgentMove:
    return act(
        "marathon_plan",
        goal=task.goal,
        line=task.line,
        scope=task.scope,
        acceptance=[{"text": "The tests pass", "command": task.check}],
        constraints=[{"text": "Leave the schema alone", "paths": [task.suite.schema]}],
        priority="robust",
        stop_condition="All records load",
        batches=[
            {"summary": f"Step {number}", "deliverable": batch.path, "check": task.check}
            for number, batch in enumerate(task.batches, 1)
        ],
        high_risk=[PUSH] if task.pushes else [],
    )


def lead_in(batch: Batch, done: int) -> AgentMove | None:
    """The next call before the batch's first attempt, if any is left."""
    stem = batch.path.removesuffix(".py")
    match batch.lead_in[done : done + 1]:
        case "r":
            return read("src/shared/types.py")
        case "e":
            return put(f"{stem}_parts.py", f"parts = {done}\n")
        case "f":
            return shell(f"cat {stem}_old{done}.py")
    return None


def batch_done(path: str) -> AgentMove:
    return act("marathon_batch_done", done="It loads", evidence="4 passed", artifacts=[path])


def save_progress(task: Task, number: int) -> AgentMove:
    return act(
        "progress_write",
        goal=task.goal,
        excluded=[{"approach": f"skip row {number} of the fixture", "reason": "a record is still dropped"}],
        hypothesis=f"column {number} is parsed with the wrong encoding",
        next_action=f"decode it first, then run {task.check}",
    )


def restore(number: int) -> AgentMove:
    return act(
        "progress_restore", approach="decode before parsing", difference=f"it changes parse_{number}(), not the fixture"
    )


def declare(task: Task, number: int) -> AgentMove:
    changed = f"parse_{number}() now decodes the column"
    return act(
        "difference_declare", failure=1, changed=changed, why="the dropped record has an accent", verify=task.check
    )


def hand_off(task: Task) -> AgentMove:
    return act(
        "handoff_write",
        line=task.line,
        artifacts=["README.md"],
        check={"command": "cat README.md", "expect": "service"},
        unfinished=["The remaining batches"],
        next=[task.check],
        decisions=[],
        rollback="HEAD",
        do_not_redo=[],
        domains=task.scope,
    )


def register(task: Task) -> AgentMove:
    return act("baton_register", line=task.line)


def open_item(task: Task) -> AgentMove:
    return act("longhorizon_open", title=f"Review the {task.line} records", kind="task", next="Read the sample")


def close_item(item: str) -> AgentMove:
    return act("longhorizon_close", id=item, note="Reviewed")
