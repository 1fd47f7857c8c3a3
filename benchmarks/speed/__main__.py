"""Measures batonpass beside its peers and an earlier commit, or as things grow. Prints Markdown tables."""

import argparse
import os
import tempfile
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import comparison
import growth
from worker import CLOCKS


def main() -> None:
    def compare(folder: Path, *, peers: bool) -> None:
        with redirect_stdout(StringIO()) as tables:
            comparison.compare(folder, options.runs, options.events, options.against, options.clock, peers=peers)
        print(tables.getvalue())
        if options.write:
            comparison.write_to_manual(tables.getvalue())

    parts = {
        "peers": lambda folder: compare(folder, peers=True),
        "versions": lambda folder: compare(folder, peers=False),
        "start-up": growth.start_up,
        "crowd": lambda folder: growth.crowd(folder, options.runs),
        "scope-gate": growth.scope_gate,
        "history": lambda folder: growth.history(folder, options.runs, options.history),
    }
    parser = argparse.ArgumentParser(prog="python benchmarks/speed", description=__doc__)
    parser.add_argument("--only", action="append", choices=parts, help="by default peers; versions leaves them out")
    parser.add_argument("--runs", type=Path, help="a folder of recorded event files; by default made-up events")
    parser.add_argument("--events", type=int, default=3000, help="events per contender")
    parser.add_argument("--against", default="fbffd39", help="the earlier commit")
    parser.add_argument("--clock", choices=CLOCKS, default="wall", help="processor time suits a busy machine")
    parser.add_argument("--write", action="store_true", help="put the tables into docs/reference/measurements.md")
    parser.add_argument("--history", type=int, default=1_000_000, help="events in the long history")
    options = parser.parse_args()
    for name in options.only or ["peers"]:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["BATONPASS_HOME"] = f"{folder}/home"
            parts[name](Path(folder))


main()
