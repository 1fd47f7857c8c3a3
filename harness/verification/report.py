"""What the searches found, for people and for programs."""

import json
from collections.abc import Iterator
from typing import Any

from attrs import asdict, frozen

from batonpass.harness.verification.search import Counterexample, Searched


@frozen
class SearchReport:
    searches: tuple[Searched, ...]
    rows: int
    untaken: tuple[str, ...]
    needs_every_row: bool
    seconds: float
    not_searched: tuple[str, ...] = ()

    @property
    def counterexample(self) -> Counterexample | None:
        """The shortest of all."""
        found = (searched.counterexample for searched in self.searches if searched.counterexample)
        return min(found, key=lambda counterexample: len(counterexample.events), default=None)

    @property
    def ok(self) -> bool:
        return not (self.counterexample or (self.untaken and self.needs_every_row))


def as_data(report: SearchReport) -> dict[str, Any]:
    return {
        "ok": report.ok,
        "states": sum(searched.states for searched in report.searches),
        "seconds": round(report.seconds, 1),
        "searches": [
            asdict(each, filter=lambda field, _: field.name not in ("rows", "said")) for each in report.searches
        ],
        "rows": report.rows,
        "untaken": list(report.untaken),
        "not_searched": list(report.not_searched),
        "counterexample": report.counterexample and asdict(report.counterexample),
    }


def as_text(report: SearchReport) -> str:
    return "\n".join([*_table(report), "", *_rows(report), *_left_out(report), *_verdict(report)])


def _table(report: SearchReport) -> Iterator[str]:
    width = max([34, *(len(each.model) for each in report.searches)])
    line = f"{{:<{width}}} {{:<10}}{{:>8}}{{:>8}}{{:>9}}{{:>7}}  {{}}".format
    yield line("model", "profile", "states", "moves", "crashes", "depth", "").rstrip()
    for each in report.searches:
        counts = (f"{count:,}" for count in (each.states, each.transitions, each.crashes, each.depth))
        yield line(each.model, each.profile, *counts, "FAILED" if each.counterexample else "ok")
    totals = (
        f"{sum(getattr(each, name) for each in report.searches):,}" for name in ("states", "transitions", "crashes")
    )
    yield line("in all", "", *totals, "", f"{report.seconds:.0f} s")


def _rows(report: SearchReport) -> Iterator[str]:
    if report.counterexample or not report.rows:
        return  # A search that fails is cut short.
    yield f"{report.rows - len(report.untaken)} of {report.rows} rows were taken."
    if report.untaken:
        yield "FAILED: these were not." if report.needs_every_row else "These were not, which is no failure here:"
        yield from (f"  {row}" for row in report.untaken)


def _left_out(report: SearchReport) -> Iterator[str]:
    if report.not_searched:
        yield "These were not searched:"
        yield from (f"  {what}" for what in report.not_searched)


def _verdict(report: SearchReport) -> Iterator[str]:
    found = report.counterexample
    if found is None:
        yield "No invariant is broken, and no state is a dead end."
        return
    yield f"FAILED: {f'invariant {found.invariant}: ' if found.invariant else ''}{found.message}"
    yield from (f"  {number}. {move}" for number, move in enumerate(found.moves, 1))
    yield "\nAs events for `batonpass feed` (--format json also has the policy and the files to start from):"
    yield from (json.dumps(event, ensure_ascii=False) for event in found.events)
