"""A report with the policies side by side, as text, as a page or as JUnit."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from textwrap import fill
from typing import Any
from xml.etree.ElementTree import SubElement

from batonpass.engine.text import clip
from batonpass.formats.terminal import counted, visible
from batonpass.harness.reports import Heading, junit, timeline_page
from batonpass.harness.simulation import cost
from batonpass.harness.simulation.chart import as_svg
from batonpass.harness.simulation.comparison import MEASURES, NO_POLICY, Measure
from batonpass.harness.simulation.fitting import FEWEST_TO_LEAVE_OUT, GROWTH, PACE, WINDOW
from batonpass.harness.simulation.intervals import Estimate
from batonpass.harness.simulation.results import CAVEAT, Broken, Report
from batonpass.harness.simulation.traces import Item, trace_of
from batonpass.harness.simulation.workload import BUILT_IN

VIOLATIONS_SHOWN = 10
TRACE_SHOWN = 40  # Its last items.
INVARIANTS = range(1, 11)
WIDTH = 120
UNEQUAL = "Faults strike only where there is a policy. To compare with none on equal terms, use --no-faults."
ASSUMED = (
    "Assumed: the agents' flaws and their odds; what users do, and that one in four leaves; the faults; pushes and "
    "shared folders; that a batch ends at the first check that passes; that a new context loses no work. "
    "The intervals cover chance alone, not these assumptions or the error of the fit."
)

Figures = Mapping[str, Any]


def as_text(report: Report) -> str:
    faults = [f"  {each}" for each in _violations(report)]
    parts = [
        [_title(report)],
        [fill(sentence, WIDTH) for sentence in _findings(report)],
        _aligned(list(_rows(report))),
        _aligned(list(_match_rows(report))),
        [fill(note, WIDTH) for note in (CAVEAT, *_notes(report))],
        [_verdict(report), *faults, f"Digest: {report.digest}"],
    ]
    return "\n\n".join("\n".join(part) for part in parts if part)


def as_html(report: Report) -> str:
    faults = list(map(_with_trace, _violations(report)))
    notes = [*_notes(report), f"Digest: {report.digest}. Below are the timelines of a few runs."]
    heading = Heading(_title(report), f"{CAVEAT} {_verdict(report)}", "Violations", faults, list(_rows(report)), notes)
    more = {"findings": _findings(report), "chart": as_svg(report), "matches": list(_match_rows(report))}
    return timeline_page(heading, report.timelines, "simulation.html", **more)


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
    each = f"value of {report.swept}" if report.swept else "policy"
    return f"{counted(report.runs, 'simulated run')} of each {each}, from seed {report.seed}"


def _findings(report: Report) -> list[str]:
    has_faults = any(figures["faults"] for figures in report.policies.values())
    return [*report.findings, *[UNEQUAL] * has_faults]


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip() for label, *cells in rows]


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
    yield ["Per task, with 95% intervals", *report.policies]
    for measure in MEASURES:
        yield [measure.label, *(_with_interval(measure, Estimate(**f["estimates"][measure.name])) for f in columns)]
        yield from _differences(report, measure)
    yield row("Tasks", lambda f: f"{f['lines']:,}")
    yield row("Finished and right, all agents", _completion)
    for agent in agents if len(agents) > 1 else ():
        yield row(f"  {agent}", _completion, agent)
    for label, name in (("Sessions", "sessions"), ("User messages", "user_messages"), ("Calls", "calls")):
        yield [f"{label} per task", *(f"{figures[name] / figures['lines']:.1f}" for figures in columns)]
    yield row("Credits per finished task", lambda f: f"{f['credits'] / f['completed']:.1f}" if f["completed"] else "-")
    yield from itemised("Endings", "endings")
    yield from itemised("Lapses that went through", "lapses")
    yield from itemised("Refusals and questions", "refusals")
    if "diligent" in agents:
        yield from itemised("Of these, to the diligent agent", "refusals", "diligent")
    yield row("Faults injected", lambda f: f"{sum(f['faults'].values()):,}")


def _differences(report: Report, measure: Measure) -> Iterator[list[str]]:
    found = {(each.against, each.policy): each.differences[measure.name] for each in report.comparisons}
    names = list(report.policies)
    for label, others in (("none", [NO_POLICY] * len(names)), ("the column before", ["", *names[:-1]])):
        pairs = zip(others, names, strict=True)
        cells = [_with_interval(measure, found[pair], "+") if pair in found else "" for pair in pairs]
        if any(cells):
            yield [f"  against {label}", *cells]


def _with_interval(measure: Measure, found: Estimate, sign: str = "") -> str:
    value, *ends = (measure.shown(each, sign) for each in found if each is not None)
    return f"{value} ({' to '.join(ends)})" if ends else value


def _completion(figures: Figures) -> str:
    return f"{figures['completed'] / figures['lines']:.0%}"


def _match_rows(report: Report) -> Iterator[list[str]]:
    if report.fit.matches:
        yield [f"A fit without {report.fit.left_out} of the sessions, against those", "modelled", "recorded"]
        yield from ([what, f"{modelled:.1f}", f"{recorded:.1f}"] for what, modelled, recorded in report.fit.matches)


def _notes(report: Report) -> Iterator[str]:
    fit, workload = report.fit, report.fit.workload
    measured = {
        "lengths": "the number and length of batches",
        "failures": f"wrong attempts, and other calls that fail ({workload.failures:.1%})",
        GROWTH: f"{GROWTH} ({workload.tokens_per_call:,} tokens a call, from {workload.first_tokens:,})",
        WINDOW: f"{WINDOW} ({workload.window:,} tokens)",
        PACE: f"{PACE} ({workload.seconds_per_call:g} s)",
    }
    yield f"Measured in {fit.source}: {'; '.join(text for name, text in measured.items() if name not in fit.borrowed)}."
    if fit.borrowed:
        yield f"Not recorded, so from the built-in fit: {'; '.join(measured[name] for name in fit.borrowed)}."
    if fit.workload != BUILT_IN and not fit.matches:
        yield f"With fewer than {FEWEST_TO_LEAVE_OUT} sessions the fit is rough, and none were left out to test it."
    yield ASSUMED
    yield (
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
