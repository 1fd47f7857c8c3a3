"""How often loop rules block recorded runs, and how early: `python benchmarks/loops.py FOLDER`.

FOLDER holds runs as `feed` events, in `<source>/<resolved|unresolved>/<task>.jsonl`. A block in a resolved run is an
upper bound on false alarms. The runs are split in two by task name: tune on the first half, and check on the second.
"""

import argparse
import hashlib
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

from attrs import frozen

from batonpass import Engine

Events = list[dict[str, Any]]
Rule = Callable[[Events], int | None]  # How many calls were made before the block.


@frozen
class Step:
    call: str
    output: str
    ok: bool


@frozen
class Run:
    source: str
    resolved: bool
    held_out: bool
    calls: int
    blocked_after: dict[str, int | None]


def first_finding(profile: str, matches: Callable[[Any], bool]) -> Rule:
    def rule(events: Events) -> int | None:
        calls = 0
        with Engine(None, store="memory", profile=profile, policy={"observe": True}) as engine:
            for event in events:
                if any(map(matches, engine.send(event).findings)):
                    return calls
                calls += event["type"] == "tool_call"
        return None

    return rule


def steps_of(events: Events) -> list[Step]:
    results = {event["call"]: event for event in events if event["type"] == "tool_result"}
    steps = []
    for event in (event for event in events if event["type"] == "tool_call"):
        call = {name: value for name, value in event.items() if name not in ("call", "id", "at")}
        result = results.get(event["call"], {})
        steps.append(Step(json.dumps(call, sort_keys=True), result.get("output", ""), result.get("ok", True)))
    return steps


def repeats(items: list[Any], period: int, times: int) -> bool:
    """Whether the list ends with one cycle, that many times over."""
    return len(items) >= period * times and items[-period * times :] == items[-period:] * times


def openhands(events: Events) -> int | None:
    """One call and result 4 times; one call failing 3 times; or two calls and results in turn, 3 times."""
    steps = steps_of(events)
    for made in range(1, len(steps)):  # After the last call, there is nothing left to block.
        last = steps[max(0, made - 6) : made]
        keeps_failing = repeats([step.call for step in last], 1, 3) and not any(step.ok for step in last[-3:])
        if repeats(last, 1, 4) or keeps_failing or repeats(last, 2, 3):
            return made
    return None


def gemini(events: Events) -> int | None:
    """A cycle of 1 to 5 calls, 5 times over. The call that completes it is stopped."""
    calls = [step.call for step in steps_of(events)]
    for made in range(len(calls)):
        if any(repeats(calls[max(0, made - 24) : made + 1], period, 5) for period in range(1, 6)):
            return made
    return None


BALANCED = "batonpass, balanced"
RULES: dict[str, Rule] = {
    BALANCED: first_finding("balanced", lambda finding: finding.verdict == "deny"),
    "two same failures": first_finding("original", lambda finding: finding.rule == "reset.failures"),
    "OpenHands": openhands,
    "Gemini CLI": gemini,
}


def is_held_out(path: Path) -> bool:
    """By the name before `__`, so that the runs of one task, and the tasks of one project, stay together."""
    task = path.stem.partition("__")[0]
    return hashlib.sha256(task.encode()).digest()[0] % 2 == 1


def read_runs(folder: Path) -> Iterator[Run]:
    for path in sorted(folder.rglob("*.jsonl")):
        if path.parent.name in ("resolved", "unresolved"):
            with path.open(encoding="utf-8") as lines:
                events = [json.loads(line) for line in lines if line.strip()]
            calls = sum(event["type"] == "tool_call" for event in events)
            blocks = {name: rule(events) for name, rule in RULES.items()}
            yield Run(path.parent.parent.name, path.parent.name == "resolved", is_held_out(path), calls, blocks)


def describe(label: str, rule: str, runs: list[Run]) -> str:
    cells = []
    for resolved in (True, False):
        blocks = [run.blocked_after[rule] is not None for run in runs if run.resolved is resolved]
        cells.append(f"{sum(blocks) / len(blocks):.1%} ({sum(blocks)}/{len(blocks)})" if blocks else "-")
    caught = [(at, run.calls) for run in runs if not run.resolved and (at := run.blocked_after[rule]) is not None]
    cells.append(f"{median(at for at, _ in caught):g}" if caught else "-")
    cells.append(f"{median(1 - at / calls for at, calls in caught):.0%}" if caught else "-")
    return f"{label:24}" + "".join(f"{cell:>18}" for cell in cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    runs = list(read_runs(parser.parse_args().folder))
    if not runs:
        parser.error("no .jsonl file in a folder called resolved or unresolved")
    print(f"{'':24}{'resolved':>18}{'unresolved':>18}{'calls before':>18}{'calls saved':>18}")
    for rule in RULES:
        print(describe(rule, rule, runs))
    print(f"\n{BALANCED}, by part:")
    print(describe("first half", BALANCED, [run for run in runs if not run.held_out]))
    print(describe("second half", BALANCED, [run for run in runs if run.held_out]))
    for source in sorted({run.source for run in runs}):
        print(describe(source, BALANCED, [run for run in runs if run.source == source]))
    print("\nThe last two columns are medians over the blocked unresolved runs.")


if __name__ == "__main__":
    main()
