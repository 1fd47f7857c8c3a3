"""One HTML page of timelines, with no script, font or network. Positions are percentages of the width."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.resources import files
from typing import Any

from attrs import frozen

from batonpass.engine.verdicts import Verdict
from batonpass.formats.terminal import counted, visible
from batonpass.harness.reports.comparison import LEGEND, ComparedRun, Comparison
from batonpass.harness.reports.model import (
    SEVERITY,
    Report,
    RuleResult,
    RunReport,
    Span,
    Track,
    headline,
    runs_by_rule,
    skipped_of,
)
from batonpass.harness.reports.story import Story
from batonpass.harness.reports.tally import from_journal

OPEN_RUNS = 8


@frozen
class Heading:
    """What stands above the timelines."""

    title: str
    lead: str = ""
    alarm: str = ""  # A title for the faults.
    faults: Sequence[str] = ()
    table: Sequence[Sequence[str]] = ()  # Its first row is the header. A label that is indented is a detail.
    notes: Sequence[str] = ()


def timeline_page(
    heading: Heading | str, runs: Mapping[str, Iterable[Mapping[str, Any]]], template: str = "page.html", **more: Any
) -> str:
    """Each run is entries shaped like those of `Engine.journal`. `more` is for a template that extends the page."""
    heading = Heading(heading) if isinstance(heading, str) else heading
    return _render(heading, [from_journal(*run) for run in runs.items()], template, **more)


def as_html(report: Report, title: str = "batonpass check") -> str:
    rows = [(rule, verdict.value, f"{runs:,}") for rule, verdict, runs in runs_by_rule(report)]
    table = [("Rule", "Verdict", "Runs"), *rows] if rows and len(report.runs) > 1 else []
    heading = Heading(title, headline(report), "Could not be read", list(map(str, report.problems)), table)
    rules = [{finding.rule for finding in run.findings} for run in report.runs]
    return _render(heading, sorted(report.runs, key=_mildness), filter_by=rules)


def comparison_html(comparison: Comparison, title: str = "batonpass check") -> str:
    heading = Heading(title, comparison.headline(), "Could not be read", list(map(str, comparison.problems)))
    runs = sorted(comparison.runs, key=lambda run: (not run.differences, min(map(_mildness, run.reports.values()))))
    rules = [run.rules for run in runs]
    return _render(heading, runs, "comparison.html", filter_by=rules, comparison=comparison, legend=LEGEND)


def story_page(story: Story, run: RunReport) -> str:
    """The work, and below it the timeline."""
    return _render(Heading(story.title), [run] if run.events else [], "story.html", story=story)


def _mildness(run: RunReport) -> int:
    return SEVERITY.index(run.worst) if run.findings else len(SEVERITY)


def _render(
    heading: Heading,
    runs: Sequence[RunReport | ComparedRun],
    name: str = "page.html",
    /,
    filter_by: Iterable[set[str]] = (),
    **more: object,
) -> str:
    """`filter_by` has each run's rules. The reader can choose one, and the style sheet then hides the others."""
    from jinja2 import Environment, FunctionLoader, StrictUndefined

    rules = dict(sorted(Counter(rule for each in filter_by for rule in each).items()))
    classes = {rule: f" rule{number}" for number, rule in enumerate(rules)}

    loader = FunctionLoader(lambda name: files(__package__).joinpath(name).read_text(encoding="utf-8"))
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.get_template(name)
    helpers = {
        "rules": rules,
        "tagged": lambda own: " tagged" + "".join(sorted({classes[rule] for rule in own})) if rules else "",
        "lay_out": lay_out,
        "spelt_out": spelt_out,
        "counted": counted,
        "skipped_of": skipped_of,
        "outcomes": list(RuleResult),
    }
    return visible(template.render(helpers, heading=heading, runs=runs, open_runs=OPEN_RUNS, **more))


MAX_POINTS = 400
LETTER_WIDTH = 0.8  # About that of a letter in a band.
STATES_SPELT_OUT = 24
_TONES = {
    "waiting": "exploring planned resuming paused signalled restoring asking closing verifying",
    "held": "blocked stale halted stopped",
    "passed": "handed_off frozen registered notified launched saved",
    "done": "done",
}
_TONE_OF = {state: tone for tone, states in _TONES.items() for state in states.split()}


@frozen
class Band:
    span: Span
    left: float
    width: float
    tone: str

    @property
    def fits_its_name(self) -> bool:
        return self.width >= LETTER_WIDTH * (len(self.span.state) + 1)


@frozen
class Mark:
    left: float
    verdict: Verdict
    rule: str
    finding: int  # Its place in the run's findings.


@frozen
class Lanes:
    session: str
    machines: dict[str, list[Band]]
    marks: list[Mark]
    curve: str  # Context size, as the points of a polygon in a square of 100.
    peak: int
    began: str


def spelt_out(bands: list[Band]) -> str:
    """A lane's states in words, if some are too narrow to be named in it."""
    if all(band.fits_its_name for band in bands):
        return ""
    states = [band.span.state for band in bands]
    if len(states) > STATES_SPELT_OUT:
        states[STATES_SPELT_OUT // 2 : -STATES_SPELT_OUT // 2] = ["…"]
    return " → ".join(states)


def lay_out(run: RunReport) -> list[Lanes]:
    """Only the machines that did something get a lane."""
    steps = max(run.events, 1)
    marks = _marks(run, steps)
    highest = max((tokens for track in run.tracks for _, tokens in track.tokens), default=0)
    lanes = []
    for track in run.tracks:
        machines = {
            name: list(_bands(run.initial_states.get(name), spans, steps)) for name, spans in track.states.items()
        }
        machines = {name: bands for name, bands in machines.items() if any(b.tone != "resting" for b in bands)}
        peak = max((tokens for _, tokens in track.tokens), default=0)
        curve = _curve(track, steps, highest) if peak else ""
        began = next((spans[0].at for spans in track.states.values()), "")
        lanes.append(Lanes(track.session, machines, marks.get(track.session, []), curve, peak, began))
    return [each for each in lanes if each.machines or each.marks or each.curve]


def _bands(initial: str | None, spans: tuple[Span, ...], steps: int) -> Iterator[Band]:
    for span in spans:
        tone = "resting" if span.state == initial else _TONE_OF.get(span.state, "active")
        yield Band(span, _percent(span.start, steps), _percent(span.end - span.start, steps), tone)


def _marks(run: RunReport, steps: int) -> dict[str, list[Mark]]:
    """Where marks overlap, each rule keeps its strictest, and the strictest of all is drawn last."""
    spots: dict[str, dict[tuple[int, str], Mark]] = {}
    for number, finding in sorted(enumerate(run.findings), key=lambda pair: SEVERITY.index(pair[1].verdict)):
        for step in finding.steps:
            mark = Mark(_percent(step + 0.5, steps), finding.verdict, finding.rule, number)
            spots.setdefault(finding.session, {}).setdefault((step * MAX_POINTS // steps, finding.rule), mark)
    return {session: list(marks.values())[::-1] for session, marks in spots.items()}


def _curve(track: Track, steps: int, highest: int) -> str:
    spots: dict[int, tuple[int, int]] = {}
    for step, tokens in track.tokens:
        spot = step * MAX_POINTS // steps
        spots[spot] = max(spots.get(spot, (step, tokens)), (step, tokens), key=lambda reading: reading[1])
    end = max((spans[-1].end for spans in track.states.values()), default=track.tokens[-1][0] + 1)
    points, height = [], 100.0
    for step, tokens in (*spots.values(), (end, 0)):
        left = _percent(step, steps)
        points.append(f"{left},{height}")
        height = _percent(highest - tokens, highest)
        points.append(f"{left},{height}")
    return " ".join(points)


def _percent(part: float, whole: int) -> float:
    return round(100 * part / whole, 2)
