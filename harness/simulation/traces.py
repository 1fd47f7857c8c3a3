"""A shrunk run as events for `batonpass feed`."""

import json
import shlex
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any

import tomlkit

from batonpass.engine.errors import InputError
from batonpass.engine.workspace import NOMINAL_ROOT, Baseline
from batonpass.harness.monitors import Violation
from batonpass.harness.simulation.crashes import CrashingWorkspace
from batonpass.harness.simulation.shrink import Shrunk
from batonpass.harness.simulation.stage import Stage
from batonpass.harness.simulation.steps import Append, Protect, Repeat, Send
from batonpass.harness.simulation.task import FILES

Item = dict[str, Any]

_SCRIPT = """#!/bin/sh
# Plays the trace from the start, and prints one decision a line.
set -e
cd {folder}
rm -rf workspace state
cp -R start workspace
git init -q workspace
export BATONPASS_HOME="$PWD/state"
"""


class _Uncommitted(CrashingWorkspace):
    """Like the new repository in which the script plays it."""

    def baseline(self) -> Baseline:
        return Baseline()


def trace_of(shrunk: Shrunk, root: str = NOMINAL_ROOT) -> list[Item]:
    """Events, and between them `{"file", "content"}` for a change on disk and `{"note"}` for another fault.

    A baton's id and a package's md5 depend on the workspace's path, so the trace is recorded anew for `root`.
    """
    return list(_played(shrunk, Stage(shrunk.policy, workspace=_Uncommitted(FILES, root))))


def _played(shrunk: Shrunk, stage: Stage) -> Iterator[Item]:
    for step in shrunk.steps:
        decision = None
        with suppress(Violation):
            decision = stage.play(step)
        match step:
            case Send() if (event := stage.event_of(step)) is not None:
                if step.crash_at:
                    yield {
                        "note": f"the process dies at boundary {step.crash_at} of the next event, which is sent again"
                    }
                yield dict(event)
                if decision and decision.allowed:
                    yield from ({"file": path, "content": content} for path, content in step.changes)
            case Repeat() if step.id in stage.answered:
                yield dict(stage.answered[step.id][0])
            case Append() if (text := stage.workspace.text(step.path)) is not None:
                yield {"file": step.path, "content": text}
            case Protect():
                yield {"note": f"from here on, the engine cannot write to: {', '.join(step.paths) or '(nothing)'}"}


def save_trace(shrunk: Shrunk, folder: Path) -> Path:
    """Write the events, the first files and the policy, and return the script that feeds them."""
    folder = folder.resolve()
    script = [_SCRIPT.format(folder=shlex.quote(str(folder)))]
    files = {f"start/{path}": text for path, text in FILES.items()} | {"policy.toml": tomlkit.dumps(shrunk.policy)}
    trace = trace_of(shrunk, (folder / "workspace").as_posix())
    for number, (are_events, items) in enumerate(groupby(trace, key=lambda item: "type" in item)):
        if are_events:
            name = f"events-{number // 2 + 1}.jsonl"
            files[name] = "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in items)
            script.append(f"batonpass feed --workspace workspace --policy policy.toml < {name}\n")
        else:
            script += map(_in_shell, items)
    try:
        for name, text in (files | {"replay.sh": "".join(script)}).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8", newline="\n")
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror or error}") from error
    return folder / "replay.sh"


def _in_shell(item: Item) -> str:
    if "note" in item:
        return f"# Not reproduced: {item['note']}\n"
    path = Path("workspace", item["file"])
    if path.parts[0] != "workspace" or ".." in path.parts:
        return "# Not reproduced: a change outside the workspace\n"
    quoted = shlex.quote(path.as_posix())
    if item["content"] is None:
        return f"rm -f {quoted}\n"
    return f"mkdir -p {shlex.quote(path.parent.as_posix())}\nprintf %s {shlex.quote(item['content'])} > {quoted}\n"
