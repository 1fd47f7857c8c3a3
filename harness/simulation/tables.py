"""A report with the policies side by side, as text, as a page or as JUnit."""

from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import Any
from xml.etree.ElementTree import SubElement

from batonpass.engine.text import clip
from batonpass.formats.terminal import counted, visible
from batonpass.harness.reports import Heading, junit, timeline_page
from batonpass.harness.simulation import cost
from batonpass.harness.simulation.results import CAVEAT, NO_POLICY, Broken, Report
from batonpass.harness.simulation.traces import Item, trace_of

VIOLATIONS_SHOWN = 10
TRACE_SHOWN = 40  # Its last items.
INVARIANTS = range(1, 11)

Figures = Mapping[str, Any]


def as_text(report: Report) -> str:
    rows = list(_rows(report))
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    table = ["  ".join([label.ljust(first), *map(str.rjust, cells, others)]).rstrip() for label, *cells in rows]
    notes = [CAVEAT, _cost_error(), _verdict(report), *(f"  {each}" for each in _violations(report))]
    return "\n".join([_title(report), "", *table, "", *notes, f"Digest: {report.digest}"])


def as_html(report: Report) -> str:
    lead, faults = f"{CAVEAT} {_verdict(report)}", list(map(_with_trace, _violations(report)))
    notes = [_cost_error(), f"Digest: {report.digest}. Below are the timelines of a few runs."]
    return timeline_page(
        Heading(_title(report), lead, "Violations", faults, list(_rows(report)), notes), report.timelines
    )


def as_junit(report: Report) -> str:
    """A suite for each policy, and in it a case for each invariant."""
    suites = {name: junit.suite(name) for name in report.policies if name != NO_POLICY}
    for (name, suite), invariant in product(suites.items(), INVARIANTS):
        case = junit.add_case(suite, f"invariant {invariant}")
        if broken := [each for each in report.violations if (each.policy, each.invariant) == (name, invariant)]:
            failure = SubElement(case, "failure", message=visible(broken[0].message))
            failure.text = visible("\n".join(map(str, broken)))
    return junit.document(f"batonpass simulate: {CAVEAT}", suites.values())


def _title(report: Report) -> str:
    return f"{counted(report.runs, 'simulated run')} of each policy, from seed {report.seed}"


def _rows(report: Report) -> Iterator[list[str]]:
    columns = report.policies.values()

    def row(label: str, cell: Callable[[Figures], str], agent: str = "") -> list[str]:
        return [label, *(cell(figures["agents"][agent] if agent else figures) for figures in columns)]

    def itemised(label: str, name: str, agent: str = "") -> Iterator[list[str]]:
        yield row(label, lambda f: f"{sum(f[name].values()):,}", agent)
        counts = [(figures["agents"][agent] if agent else figures)[name] for figures in columns]
        for item in sorted({item for each in counts for item in each}):
            yield [f"  {item}", *(f"{each.get(item, 0):,}" for each in counts)]

    agents = next(iter(columns))["agents"]
    yield ["", *report.policies]
    yield row("Lines of work", lambda f: f"{f['lines']:,}")
    yield row("Completed", _completion)
    for agent in agents if len(agents) > 1 else ():
        yield row(f"  {agent}", _completion, agent)
    for label, name in (("Sessions", "sessions"), ("User messages", "user_messages"), ("Calls", "calls")):
        yield [f"{label} per line", *(f"{figures[name] / figures['lines']:.1f}" for figures in columns)]
    yield row("Credits per completed line", lambda f: f"{f['credits'] / f['completed']:.1f}" if f["completed"] else "-")
    yield from itemised("Summaries", "endings")
    yield from itemised("Lapses that went through", "lapses")
    yield from itemised("Refusals and questions", "refusals")
    if "diligent" in agents:
        yield from itemised("Of these, to the diligent agent", "refusals", "diligent")
    yield row("Faults injected", lambda f: f"{sum(f['faults'].values()):,}")


def _completion(figures: Figures) -> str:
    return f"{figures['completed'] / figures['lines']:.0%}"


def _cost_error() -> str:
    return (
        "Credits are fitted to {count} measured runs: off by {mean_error:.0%} on average, and by "
        "{mean_error_left_out:.0%} (at worst {worst_error_left_out:.0%}) on a run left out of the fit."
    ).format(count=len(cost.MEASURED), **cost.accuracy())


def _verdict(report: Report) -> str:
    count = len(report.violations)
    return f"{counted(count, 'run') if count else 'No run'} broke an invariant."


def _violations(report: Report) -> list[Broken]:
    return sorted(report.violations, key=lambda broken: not broken.shrunk)[:VIOLATIONS_SHOWN]


def _with_trace(broken: Broken) -> str:
    items = trace_of(broken.shrunk)[-TRACE_SHOWN:] if broken.shrunk else []
    return "\n".join([str(broken), *(f"    {_in_words(item)}" for item in items)])


def _in_words(item: Item) -> str:
    if "type" not in item:
        return f"({item['note']})" if "note" in item else f"({item['file']} changes)"
    what = next((str(item[field]) for field in ("name", "text", "command", "path", "output") if field in item), "")
    return f"{item.get('session', 'worker')}: {item['type']} {clip(' '.join(what.split()), 100)}".strip()
