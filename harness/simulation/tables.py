"""A report for people: the policies side by side, as text or as a page."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from batonpass.harness.simulation import cost
from batonpass.harness.simulation.results import CAVEAT, Report

VIOLATIONS_SHOWN = 10

Figures = Mapping[str, Any]


def as_text(report: Report) -> str:
    rows = list(_rows(report))
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    table = ["  ".join([label.ljust(first), *map(str.rjust, cells, others)]).rstrip() for label, *cells in rows]
    return "\n".join([_title(report), "", *table, "", *_notes(report)])


def as_html(report: Report) -> str:
    from batonpass.harness.reports import timeline_page

    error = f"{cost.accuracy()['mean_error_left_out']:.0%}"
    broken = [str(sum(each.policy == name for each in report.violations)) for name in report.policies]
    rows = [
        *_rows(report),
        ["Mean error of the credits", *[error] * len(broken)],
        ["Runs that broke an invariant", *broken],
    ]
    return timeline_page(f"{_title(report)}: agents are modelled, and no savings are promised", report.timelines, rows)


def _title(report: Report) -> str:
    return f"{report.runs:,} simulated run{'s' * (report.runs != 1)} of each policy, from seed {report.seed}"


def _rows(report: Report) -> Iterator[list[str]]:
    columns = report.policies.values()

    def row(label: str, cell: Callable[[Figures], str], agent: str = "") -> list[str]:
        return [label, *(cell(figures["agents"][agent] if agent else figures) for figures in columns)]

    def refusals(label: str, agent: str = "") -> Iterator[list[str]]:
        yield row(label, lambda f: f"{sum(f['refusals'].values()):,}", agent)
        counts = [(figures["agents"][agent] if agent else figures)["refusals"] for figures in columns]
        for rule in sorted({rule for each in counts for rule in each}):
            yield [f"  {rule}", *(f"{each.get(rule, 0):,}" for each in counts)]

    agents = next(iter(columns))["agents"]
    yield ["", *report.policies]
    yield row("Lines of work", lambda f: f"{f['lines']:,}")
    yield row("Completed", _completion)
    for agent in agents if len(agents) > 1 else ():
        yield row(f"  {agent}", _completion, agent)
    for label, name in (("Sessions", "sessions"), ("User messages", "user_messages"), ("Calls", "calls")):
        yield [f"{label} per line", *(f"{figures[name] / figures['lines']:.1f}" for figures in columns)]
    yield row("Credits per completed line", lambda f: f"{f['credits'] / f['completed']:.1f}" if f["completed"] else "-")
    yield from refusals("Refusals and questions")
    if "diligent" in agents:
        yield from refusals("Of these, to the diligent agent", "diligent")
    yield row("Faults injected", lambda f: f"{sum(f['faults'].values()):,}")


def _completion(figures: Figures) -> str:
    return f"{figures['completed'] / figures['lines']:.0%}"


def _notes(report: Report) -> Iterator[str]:
    count = len(report.violations)
    yield CAVEAT
    yield (
        "Credits are fitted to {count} measured runs: off by {mean_error:.0%} on average, and by "
        "{mean_error_left_out:.0%} (at worst {worst_error_left_out:.0%}) on a run left out of the fit."
    ).format(count=len(cost.MEASURED), **cost.accuracy())
    yield f"{count:,} run{'s' * (count != 1)} broke an invariant:" if count else "No run broke an invariant."
    for broken in sorted(report.violations, key=lambda broken: not broken.shrunk)[:VIOLATIONS_SHOWN]:
        short = f" (shrunk to {len(broken.shrunk.steps)} steps)" if broken.shrunk else ""
        yield f"  {broken.policy}, seed {broken.seed}: invariant {broken.invariant}: {broken.message}{short}."
    yield f"Digest: {report.digest}"
