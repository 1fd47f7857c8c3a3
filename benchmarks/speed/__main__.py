"""Measures batonpass beside its peers, and as things grow. Prints Markdown tables."""

import argparse
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

import contenders
import growth
from timing import interleaved, print_table
from workload import events


def peers(folder: Path, runs: Path | None, count: int) -> None:
    everyone = contenders.DURABLE | contenders.IN_MEMORY
    with ExitStack() as stack:
        steps, stream = {name: make(folder, stack) for name, make in everyone.items()}, events(runs)
        # Long turns leave a small step in the processor's caches. With short ones, every contender starts cold.
        for turn_events in (100, 1):
            times = interleaved(steps, stream, count, turn_events)
            for title, names in (("One durable step", contenders.DURABLE), ("In memory", contenders.IN_MEMORY)):
                print_table(f"{title}, turns of {turn_events}", {name: times[name] for name in names})


def main() -> None:
    parts = {
        "peers": lambda folder: peers(folder, options.runs, options.events),
        "start-up": growth.start_up,
        "crowd": lambda folder: growth.crowd(folder, options.runs),
        "scope-gate": growth.scope_gate,
        "history": lambda folder: growth.history(folder, options.runs, options.history),
    }
    parser = argparse.ArgumentParser(prog="python benchmarks/speed", description=__doc__)
    parser.add_argument("--only", action="append", choices=parts, help="by default all")
    parser.add_argument("--runs", type=Path, help="a folder of recorded event files; by default made-up events")
    parser.add_argument("--events", type=int, default=5000, help="events per contender")
    parser.add_argument("--history", type=int, default=1_000_000, help="events in the long history")
    options = parser.parse_args()
    for name in options.only or parts:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["BATONPASS_HOME"] = f"{folder}/home"
            parts[name](Path(folder))


main()
