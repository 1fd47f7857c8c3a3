"""Classifies every shell command in a folder of recorded runs, and prints the class counts and the time.

    python benchmarks/commands.py FOLDER [--show CLASS]
    python benchmarks/commands.py tests/analysis/shell/queries.tsv

A file has a label, a tab and a command on each line. For each label, it prints how many are taken for reads.
The commands are only parsed, never run.
"""

import json
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from batonpass.analysis.paths import Place
from batonpass.analysis.shell import CallClass, classify
from batonpass.engine.errors import InputError

# Recordings do not say where their workspace was.
PLACE = Place("/workspace", home="/root")
CLASSES = [kind.name.lower() for kind in CallClass]


def commands_in(folder: Path) -> Iterator[str]:
    for path in sorted(folder.rglob("*.jsonl")):
        with path.open(encoding="utf-8") as lines:
            for event in map(json.loads, filter(str.strip, lines)):
                if event["type"] == "tool_call" and event["kind"] == "shell":
                    yield event["command"]


def class_of(command: str) -> str:
    try:
        return classify(command, PLACE).kind.name.lower()
    except InputError:
        return "refused"


def compare(file: Path) -> None:
    rows = [line.split("\t", 1) for line in file.read_text(encoding="utf-8").splitlines() if "\t" in line]
    for label in sorted({label for label, _ in rows}):
        is_read = {command: class_of(command) == "read" for given, command in rows if given == label}
        click.echo(f"{label}: {sum(is_read.values())} of {len(is_read)} taken for reads")
        for command in (command for command, found in is_read.items() if found != (label == "read")):
            click.echo(f"  wrong: {command}")


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--show", type=click.Choice([*CLASSES, "refused"]), help="List this class's commands, as JSON lines.")
def main(folder: Path, show: str | None) -> None:
    if folder.is_file():
        compare(folder)
        return
    calls = Counter(commands_in(folder))
    if not calls:
        raise click.ClickException(f"no shell commands in {folder}")
    class_of("load 'the parser'")
    classes, micros = {}, []
    for command in calls:  # Each once, so the cache is no help.
        started = time.thread_time_ns()
        classes[command] = class_of(command)
        micros.append((time.thread_time_ns() - started) / 1000)
    if show:
        click.echo("\n".join(json.dumps(command) for command, kind in classes.items() if kind == show))
        return
    click.echo(f"{'class':<10}{'calls':>8}{'distinct':>10}")
    for name in [*CLASSES, "refused"]:
        counts = [calls[command] for command, kind in classes.items() if kind == name]
        click.echo(f"{name:<10}{sum(counts):>8}{len(counts):>10}")
    micros.sort()
    click.echo(
        f"CPU per distinct command: median {statistics.median(micros):.0f} µs, "
        f"99th percentile {micros[len(micros) * 99 // 100]:.0f} µs, all {sum(micros) / 1e6:.1f} s"
    )


if __name__ == "__main__":
    main()
