"""This machine's part of the status report."""

from typing import Any

from batonpass.machines.reset import records
from batonpass.machines.reset.state import Reset, task_key
from batonpass.machines.turn import Turn


def add_status(turn: Turn, report: dict[str, Any]) -> None:
    report["progress"] = [found.note.path for found in records.opened("", "", turn)]
    for shown in report["lines"]:
        line = turn.line_named(shown["line"])
        reset = turn.rows.get(task_key(line.task), Reset) if line else None
        shown["states"]["reset"] = (reset or Reset()).state.value
