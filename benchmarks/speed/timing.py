"""Times several contenders on the same events, in turns, so that the machine's moods hit them all alike."""

import itertools
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from statistics import fmean, median

from workload import Event

WARM_UP_EVENTS = 300


def interleaved(
    steps: Mapping[str, Callable[[Event], object]], events: Iterator[Event], count: int, turn_events: int = 100
) -> dict[str, list[float]]:
    """Microseconds per event."""
    from batonpass.analysis.shell.parser import forget_parses

    times: dict[str, list[float]] = defaultdict(list)
    for sent in range(0, WARM_UP_EVENTS + count, turn_events):
        batch = list(itertools.islice(events, turn_events))
        for name, step in steps.items():
            forget_parses()  # Or the second engine would find the first one's commands already parsed.
            for event in batch:
                began = time.perf_counter_ns()
                step(event)
                if sent >= WARM_UP_EVENTS:
                    times[name].append((time.perf_counter_ns() - began) / 1000)
    return times


def print_table(title: str, times: Mapping[str, list[float]]) -> None:
    """Ratios are to the first row."""
    base = median(next(iter(times.values())))
    print(f"\n| {title} | median µs | ratio | mean µs | 99th percentile µs |\n|---|--:|--:|--:|--:|")
    for name, samples in times.items():
        middle, tail = median(samples), sorted(samples)[int(len(samples) * 0.99)]
        print(f"| {name} | {middle:,.0f} | {middle / base:.2f} | {fmean(samples):,.0f} | {tail:,.0f} |", flush=True)
