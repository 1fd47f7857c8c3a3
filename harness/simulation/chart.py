"""The four main figures of each policy with their intervals, as an SVG image. No policy is a band behind them."""

from collections.abc import Mapping, Sequence
from math import ceil, floor, log10
from xml.etree.ElementTree import Element, SubElement, tostring

from batonpass.engine.text import clip
from batonpass.formats.terminal import counted, visible
from batonpass.harness.simulation.comparison import MEASURES, NO_POLICY, Measure
from batonpass.harness.simulation.intervals import Estimate
from batonpass.harness.simulation.results import Report

PANEL_WIDTH, PANEL_HEIGHT = 360, 200
LEFT, RIGHT, TOP, BOTTOM = 48, 16, 36, 30  # Of a panel, around its plot.
FOOT = 48
LETTER_WIDTH = 7
INK, FAINT, GRID, DOT, BAND = "#1c2330", "#5b6575", "#dde1e7", "#1f5fbf", "#a85400"


def as_svg(report: Report) -> str:
    width, height = 2 * PANEL_WIDTH, 2 * PANEL_HEIGHT + FOOT
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width} {height}", role="img")
    svg.set("style", f"width:100%;max-width:{width}px;height:auto;border:0;font:12px system-ui,sans-serif")
    SubElement(svg, "title").text = visible(report.findings[0])
    _add(svg, "rect", width=width, height=height, rx=8, fill="#fff")
    for number, measure in enumerate(MEASURES):
        panel = _add(svg, "g", transform=f"translate({number % 2 * PANEL_WIDTH} {number // 2 * PANEL_HEIGHT})")
        estimates = {name: Estimate(**each["estimates"][measure.name]) for name, each in report.policies.items()}
        _draw(panel, measure, estimates)
    across = report.swept or "Policy"
    _add(svg, "text", across, x=width / 2, y=height - 32, fill=INK, text_anchor="middle", font_weight=600)
    legend = f"{counted(report.runs, 'simulated run')} each. Bars are 95% intervals. The dashed line is no policy."
    _add(svg, "text", legend, x=width / 2, y=height - 12, fill=FAINT, text_anchor="middle")
    return tostring(svg, encoding="unicode")


def _draw(panel: Element, measure: Measure, estimates: Mapping[str, Estimate]) -> None:
    ticks = _ticks([end * measure.scale for each in estimates.values() for end in each if end is not None], measure)
    right, bottom = PANEL_WIDTH - RIGHT, PANEL_HEIGHT - BOTTOM

    def y(shown: float) -> float:
        return bottom - (shown - ticks[0]) / (ticks[-1] - ticks[0]) * (bottom - TOP)

    def heights(each: Estimate) -> list[float]:
        return [y((each.value if end is None else end) * measure.scale) for end in each]

    _add(panel, "text", measure.label, x=LEFT, y=TOP - 14, fill=INK, font_weight=600)
    for tick in ticks:
        _add(panel, "line", x1=LEFT, x2=right, y1=y(tick), y2=y(tick), stroke=GRID)
        _add(panel, "text", f"{tick:g}", x=LEFT - 6, y=y(tick) + 4, fill=FAINT, text_anchor="end")
    middle, low, high = heights(estimates[NO_POLICY])
    _add(panel, "rect", x=LEFT, y=high, width=right - LEFT, height=low - high, fill=BAND, fill_opacity="0.12")
    _add(panel, "line", x1=LEFT, x2=right, y1=middle, y2=middle, stroke=BAND, stroke_dasharray="5 4")
    names = [name for name in estimates if name != NO_POLICY]
    room = (right - LEFT) / len(names)
    for place, name in enumerate(names):
        x, (middle, low, high) = LEFT + (place + 0.5) * room, heights(estimates[name])
        _add(panel, "line", x1=x, x2=x, y1=low, y2=high, stroke=DOT, stroke_width=2)
        _add(panel, "circle", cx=x, cy=middle, r=4, fill=DOT)
        if room > 8 * LETTER_WIDTH:
            _add(panel, "text", measure.shown(estimates[name].value), x=x + 8, y=middle + 4, fill=INK)
        label = clip(name, max(int(room / LETTER_WIDTH), 4))
        _add(panel, "text", label, x=x, y=bottom + 18, fill=INK, text_anchor="middle")


def _ticks(values: Sequence[float], measure: Measure) -> list[float]:
    """Round numbers around them. Only a share's axis may start above zero."""
    low, high = min(values) if measure.is_share else 0, max(values)
    if high - low < 1e-9:
        low, high = (low - 1, high) if low >= 1 else (0, 1)
    power = 10.0 ** floor(log10((high - low) / 4))
    step = next(factor * power for factor in (1, 2, 5, 10) if 4 * factor * power >= high - low)
    return [count * step for count in range(floor(low / step), ceil(round(high / step, 9)) + 1)]


def _add(parent: Element, tag: str, text: str = "", **attributes: str | float) -> Element:
    written = {name: each if isinstance(each, str) else f"{round(each, 1):g}" for name, each in attributes.items()}
    element = SubElement(parent, tag, {name.replace("_", "-"): each for name, each in written.items()})
    element.text = visible(text)
    return element
