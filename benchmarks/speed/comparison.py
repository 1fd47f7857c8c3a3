"""batonpass beside its peers and beside an earlier commit: the tables of docs/reference/measurements.md."""

import itertools
import json
import os
import platform
import resource
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

import marathon
import versions
from timing import WARM_UP_EVENTS
from workload import Step, events

NOW, THEN, BURR = "batonpass", "batonpass at {commit}", "Burr step, SQLite persister"
FOR_TUNING = "\nFor tuning:"  # What follows it stays out of the manual.
OTHERS = {
    "batonpass, through `feed`": "feed",
    "bare SQLite transaction": "floor",
    BURR: "burr",
    "LangGraph invoke, SqliteSaver": "langgraph",
    "DBOS workflow of one step": "dbos",
}
STARTS = 11
Times = dict[str, list[float]]  # Microseconds, by contender.


class Contender(NamedTuple):
    function: str  # In `contenders`.
    package: Path | None = None  # Where another batonpass is.

    def environment(self, folder: Path) -> dict[str, str]:
        chosen = {"PYTHONPATH": str(self.package)} if self.package else {}
        return {**os.environ, "BATONPASS_HOME": str(folder / "home"), **chosen}


def compare(folder: Path, runs: Path | None, count: int, commit: str, clock: str, *, peers: bool) -> None:
    versions.compile_present()
    then = THEN.format(commit=commit)
    everyone = {NOW: Contender("library"), then: Contender("library", versions.earlier(commit))}
    everyone |= {name: Contender(function) for name, function in OTHERS.items() if peers}
    if clock != "wall":  # The work of `feed` is done in a process that is still running.
        everyone = {name: each for name, each in everyone.items() if each.function != "feed"}
    script = list(itertools.islice(marathon.steps(), WARM_UP_EVENTS + count))
    in_marathon = _in_turns(everyone, folder / "marathon", iter(script), count, 100, clock)
    plain = ({"event": event} for event in events(runs))
    ordinary = _in_turns(everyone, folder / "ordinary", plain, count, 100, clock)
    cold = _in_turns(everyone, folder / "cold", plain, count // 3, 1, clock)
    # What a fresh process of `feed` costs is not a decision's cost.
    first = _first_steps({name: each for name, each in everyone.items() if each.function != "feed"}, folder, clock)

    machine = f"{os.cpu_count()} cores ({platform.machine()}), {platform.system()}, Python {platform.python_version()}"
    source = "recorded" if runs else "made up"
    print(f"{count:,} events a contender, in {clock} time on {machine}. The ordinary events are {source}.\n")
    print("| One durable step, in µs | In a marathon: median | mean | Ordinary: median | mean | cold | First, in ms |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name in everyone:
        figures = [of(times[name]) for times in (in_marathon, ordinary) for of in (median, fmean)]
        cells = [f"{each:,.0f}" for each in (*figures, median(cold[name]))]
        print(_row(name, *cells, f"{median(first[name]) / 1000:,.0f}" if name in first else ""))

    print("\n| Ratio | Medians | Means |\n|---|--:|--:|")
    aims = [
        (f"An event in a marathon, to {commit}", in_marathon, then, 0.5),
        (f"An ordinary event, to {commit}", ordinary, then, 0.7),
        (f"A fresh process's first decision, to {commit}", first, then, 0.6),
        *([("An ordinary event, to Burr's empty step", ordinary, BURR, 1.0)] if peers else []),
    ]
    outcomes = []
    for title, times, other, aim in aims:
        of_medians, of_means = (of(times[NOW]) / of(times[other]) for of in (median, fmean))
        outcomes.append(f"{title}: the aim of {aim} is {'met' if of_medians <= aim else 'not met'}.")
        print(_row(title, f"{of_medians:.2f}", f"{of_means:.2f}"))

    print(FOR_TUNING, *outcomes, sep="\n")
    print(f"\n| In a marathon, median µs | Share of events | Now | At {commit} |\n|---|--:|--:|--:|")
    kinds = [step["kind"] for step in script[WARM_UP_EVENTS:]]
    for kind in sorted(set(kinds)):
        now, before = ([t for t, k in zip(in_marathon[name], kinds, strict=True) if k == kind] for name in (NOW, then))
        print(_row(kind, f"{len(now) / len(kinds):.0%}", f"{median(now):,.0f}", f"{median(before):,.0f}"))


def write_to_manual(tables: str) -> None:
    page = versions.REPOSITORY / "docs/reference/measurements.md"
    before, start, rest = page.read_text(encoding="utf-8").partition("<!-- make bench -->\n")
    shown = tables.partition(FOR_TUNING)[0]
    page.write_text(before + start + shown + rest[rest.index("<!-- end of the run -->") :], encoding="utf-8")


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _in_turns(
    everyone: Mapping[str, Contender], folder: Path, steps: Iterator[Step], count: int, turn_events: int, clock: str
) -> Times:
    """Long turns leave a small step in the processor's caches. With short ones, every contender starts cold."""
    times: Times = {name: [] for name in everyone}
    with ExitStack() as stack:
        workers = {}
        for number, (name, each) in enumerate(everyone.items()):
            own = folder / str(number)
            command = [sys.executable, str(Path(__file__).with_name("worker.py")), each.function, str(own), clock]
            process = subprocess.Popen(command, stdin=-1, stdout=-1, text=True, env=each.environment(own))
            workers[name] = stack.enter_context(process)
        steps = itertools.islice(steps, WARM_UP_EVENTS + count)
        while turn := list(itertools.islice(steps, turn_events)):
            for name, worker in workers.items():
                print(json.dumps(turn), file=worker.stdin, flush=True)
                if not (answer := worker.stdout.readline()):
                    raise SystemExit(f"{name} has failed")
                times[name] += json.loads(answer)
    return {name: samples[WARM_UP_EVENTS:] for name, samples in times.items()}


def _first_steps(everyone: Mapping[str, Contender], folder: Path, clock: str) -> Times:
    """A whole process that opens its store and takes one step, on a shell command. The first round makes the store."""
    times: Times = {name: [] for name in everyone}
    for start, (number, (name, each)) in itertools.product(range(STARTS + 1), enumerate(everyone.items())):
        if start > 3 and name in OTHERS:
            continue  # Some take seconds.
        own = folder / "first" / str(number)
        (own / "work").mkdir(parents=True, exist_ok=True)
        call = {"type": "tool_call", "session": "s", "call": str(start), "kind": "shell", "command": "grep -rn id src"}
        command = [sys.executable, str(Path(__file__).with_name("contenders.py")), each.function, str(own)]
        began = _children_ns(clock)
        subprocess.run([*command, json.dumps(call)], check=True, env=each.environment(own))
        times[name].append((_children_ns(clock) - began) / 1000)
    return {name: samples[1:] for name, samples in times.items()}


def _children_ns(clock: str) -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter_ns() if clock == "wall" else (used.ru_utime + used.ru_stime) * 1e9
