"""The events that the benchmarks send: recorded ones, or a made-up coding session of the same shape."""

import itertools
import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Event = dict[str, Any]
# An `event`. In a marathon also its `kind`, the `state` that must follow, `files` to write first, and a `commit` after.
Step = dict[str, Any]


def events(runs: Path | None) -> Iterator[Event]:
    """An endless stream, each run under a session of its own."""
    files = sorted(runs.rglob("*.jsonl")) if runs else []
    if runs and not files:
        raise SystemExit(f"{runs} holds no .jsonl files")
    random.Random(0).shuffle(files)
    for number in itertools.count():
        run = _recorded(files[number % len(files)]) if files else _made_up(number)
        for event in run:
            yield {**event, "session": f"run-{number}"}


def _recorded(path: Path) -> list[Event]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def _made_up(run: int) -> Iterator[Event]:
    yield {"type": "session_start"}
    yield {"type": "user_message", "text": "The importer drops records that have no id. Find out why, and fix it."}
    for step in range(30):
        # Every command is new, so that no cache of parsed commands helps.
        name = f"part_{run}_{step}"
        call, ok = [
            ({"kind": "shell", "command": f"grep -rn 'def {name}' src | head -20"}, True),
            ({"kind": "read", "path": f"src/{name}.py"}, True),
            ({"kind": "edit", "path": f"src/{name}.py", "old": "record['id']", "new": "record.get('id')"}, True),
            ({"kind": "shell", "command": f"cd src && python -m pytest -q -k {name} 2>&1"}, step % 3 > 0),
            ({"kind": "shell", "command": f"sed -n '{step},{step + 40}p' src/{name}.py"}, True),
        ][step % 5]
        output = "collected 12 items\n" * 20 + ("12 passed" if ok else f"KeyError: '{name}'\n1 failed, 11 passed")
        yield {"type": "usage", "context_tokens": 3000 + 900 * step}
        yield {"type": "agent_message", "text": f"The loader in {name} assumes an id. I will look at its callers next."}
        yield {"type": "tool_call", "call": name, **call}
        yield {"type": "tool_result", "call": name, "ok": ok, "output": output}
    yield {"type": "stop"}
