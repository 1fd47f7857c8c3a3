"""From a run that broke an invariant to the few steps that it takes, and those as events for `batonpass feed`."""

import json
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any

import tomlkit
from attrs import evolve, frozen

from batonpass.engine.errors import InputError
from batonpass.engine.workspace import NOMINAL_ROOT, Baseline
from batonpass.harness.crashes import CrashingWorkspace
from batonpass.harness.monitors import Violation
from batonpass.harness.simulation.project import FILES
from batonpass.harness.simulation.run import Run, finish
from batonpass.harness.simulation.world import Append, GivenPolicy, Protect, Repeat, RunStep, Send, Varied, World
from batonpass.runtime.home import read_toml

MOST_STEPS = 15_000  # Played in all the tries for one violation.


@frozen
class Shrunk:
    policy: GivenPolicy
    steps: tuple[RunStep, ...]
    violation: Violation


def shrink(run: Run) -> Shrunk:
    """For a dead end, the steps are those that lead into it."""
    assert run.violation and run.policy is not None, "only a run that failed can be shrunk"
    policy, violation, played = run.policy, run.violation, 0
    wanted = violation.invariant

    def still_fails(steps: Sequence[RunStep]) -> bool:
        nonlocal violation, played
        if played > MOST_STEPS:
            return False
        world = World(policy)
        found = _violation_of(steps, world, run)
        played += len(world.steps)
        if found is None or found.invariant != wanted:
            return False
        violation = found
        return True

    steps = run.world.steps[: run.faulty_steps] if wanted == 9 else run.world.steps
    calm = [evolve(step, crash_at=0) if isinstance(step, Send) else step for step in steps]
    shortest = _reduced(calm if still_fails(calm) else steps, still_fails)
    return Shrunk(policy, tuple(shortest), violation)


def _violation_of(steps: Sequence[RunStep], world: World, run: Run) -> Violation | None:
    wanted = run.violation and run.violation.invariant
    try:
        for step in steps:
            world.play(step)
        if wanted == 8 and world.driver:
            world.driver.check_replay()
        if wanted == 9:
            world.go_on_from(run.world)
            finish(world, run.tasks)
    except Violation as violation:
        return violation
    return None


def _reduced(steps: list[RunStep], still_fails: Callable[[Sequence[RunStep]], bool]) -> list[RunStep]:
    """Delta debugging: leave out ever smaller stretches, until no single step can go."""
    size = max(len(steps) // 2, 1)
    while True:
        length = len(steps)
        for end in range(length, 0, -size):
            shorter = steps[: max(end - size, 0)] + steps[end:]
            if still_fails(shorter):
                steps = shorter
        if size == 1 and len(steps) == length:
            return steps
        size = max(min(size, len(steps)) // 2, 1)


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
    return list(_played(shrunk, World(shrunk.policy, workspace=_Uncommitted(FILES, root))))


def _played(shrunk: Shrunk, world: World) -> Iterator[Item]:
    for step in shrunk.steps:
        decision = None
        with suppress(Violation):
            decision = world.play(step)
        match step:
            case Send() if (event := world.event_of(step)) is not None:
                if step.crash_at:
                    yield {
                        "note": f"the process dies at boundary {step.crash_at} of the next event, which is sent again"
                    }
                yield dict(event)
                if decision and decision.allowed:
                    yield from ({"file": path, "content": content} for path, content in step.changes)
            case Repeat() if step.id in world.answered:
                yield dict(world.answered[step.id][0])
            case Append() if (text := world.workspace.text(step.path)) is not None:
                yield {"file": step.path, "content": text}
            case Protect():
                yield {"note": f"from here on, the engine cannot write to: {', '.join(step.paths) or '(nothing)'}"}


def save_trace(shrunk: Shrunk, folder: Path) -> Path:
    """Write the events, the first files and the policy, and return the script that feeds them."""
    folder = folder.resolve()
    script = [_SCRIPT.format(folder=shlex.quote(str(folder)))]
    if isinstance(given := shrunk.policy, Mapping):
        policy, home = given, Path(given.folder if isinstance(given, Varied) else "").resolve()
    else:
        policy, home = read_toml(Path(given)), Path(given).resolve().parent
    if policy.get("machines"):  # The copy of the policy does not lie beside their modules.
        script.append(f'export PYTHONPATH={shlex.quote(str(home))}"${{PYTHONPATH:+:$PYTHONPATH}}"\n')
    files = {f"start/{path}": text for path, text in FILES.items()} | {"policy.toml": tomlkit.dumps(policy)}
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
