"""Small inline SVG plots for pages."""

import math
from collections.abc import Mapping, Sequence

from markupsafe import Markup

from .stats import Estimate

_COLOURS = ("#1f5fbf", "#d1600f", "#17703f", "#8b3fb3", "#b3261e", "#0f8a93", "#5b6675")
_WIDTH = 760
Point = tuple[float, float | Estimate]


def xy_plot(series: Mapping[str, Sequence[Point]], x_label: str, y_label: str, *, lines: bool = True) -> Markup:
    """Curves, or with `lines=False` a scatter plot. A point whose y is an `Estimate` gets a whisker."""
    points = {name: [(x, _span(y)) for x, y in values] for name, values in series.items()}
    every = [point for values in points.values() for point in values]
    across = _Axis([x for x, _ in every], 76, _WIDTH - 190)
    up = _Axis([y for _, span in every for y in span], 280, 16)
    marks = [_line(across.start, up(t), across.end, up(t)) + _text(68, up(t) + 4, _number(t), "end") for t in up.ticks]
    marks += [_text(across(tick), 298, _number(tick)) for tick in across.ticks]
    marks.append(_text((across.start + across.end) / 2, 320, x_label))
    marks.append(Markup('<g transform="rotate(-90)">{}</g>').format(_text(-148, 14, y_label)))
    for index, (name, values) in enumerate(points.items()):
        colour = _COLOURS[index % len(_COLOURS)]
        if lines:
            path = " ".join(f"{across(x):.1f},{up(span[0]):.1f}" for x, span in values)
            marks.append(
                Markup('<polyline points="{}" fill="none" stroke="{}" stroke-width="2"/>').format(path, colour)
            )
        for x, (y, low, high) in values:
            marks.append(_line(across(x), up(low), across(x), up(high), colour) + _dot(across(x), up(y), colour))
        marks.append(_dot(_WIDTH - 166, 24 + 20 * index, colour) + _text(_WIDTH - 156, 28 + 20 * index, name, "start"))
    width = max(_WIDTH, _WIDTH - 150 + 7 * max(map(len, points), default=0))  # room for the legend
    return _svg(marks, width, max(330, 40 + 20 * len(points)), f"{y_label} by {x_label}")


def interval_plot(rows: Mapping[str, Estimate], label: str, *, percent: bool = False) -> Markup:
    """One dot and whisker for each row. With `percent`, values from 0 to 1 are shown from 0% to 100%."""
    spans = {name: _span(estimate) for name, estimate in rows.items()}
    across = _Axis([value for span in spans.values() for value in span] + ([1.0] if percent else []), 340, _WIDTH - 30)
    bottom = 12 + 24 * len(spans)
    marks = [_text((across.start + across.end) / 2, bottom + 38, label)]
    for tick in across.ticks:
        shown = f"{tick:.0%}" if percent else _number(tick)
        marks.append(_line(across(tick), 4, across(tick), bottom) + _text(across(tick), bottom + 16, shown))
    for index, (name, (value, low, high)) in enumerate(spans.items()):
        y = 20 + 24 * index
        marks.append(_text(328, y + 4, name if len(name) <= 52 else name[:51] + "…", "end"))
        marks.append(_line(across(low), y, across(high), y, _COLOURS[0]) + _dot(across(value), y, _COLOURS[0]))
    return _svg(marks, _WIDTH, bottom + 48, label)


class _Axis:
    """Round ticks that cover the values and zero, laid out from `start` to `end`."""

    def __init__(self, values: Sequence[float], start: float, end: float) -> None:
        low, high = min([0, *values]), max([0, *values])
        rough = (high - low or 1) / 5
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        if all(isinstance(value, int) for value in values):
            step = max(step, 1)
        first = math.floor(low / step)
        self.ticks = [index * step for index in range(first, max(first + 1, math.ceil(high / step - 1e-9)) + 1)]
        self.start, self.end = start, end

    def __call__(self, value: float) -> float:
        return self.start + (self.end - self.start) * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])


def _span(y: float | Estimate) -> tuple[float, float, float]:
    value, low, high = y if isinstance(y, Estimate) else (y, None, None)
    return value, value if low is None else low, value if high is None else high


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def _text(x: float, y: float, text: str, anchor: str = "middle") -> Markup:
    return Markup('<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>').format(x, y, anchor, text)


def _line(x1: float, y1: float, x2: float, y2: float, colour: str = "#dfe3e9") -> Markup:
    return Markup('<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}" stroke-width="1.5"/>').format(
        x1, y1, x2, y2, colour
    )


def _dot(x: float, y: float, colour: str) -> Markup:
    return Markup('<circle cx="{:.1f}" cy="{:.1f}" r="4" fill="{}"/>').format(x, y, colour)


def _svg(marks: Sequence[Markup], width: float, height: float, label: str) -> Markup:
    frame = '<svg viewBox="0 0 {0} {1}" width="{0}" role="img" aria-label="{2}" font-size="12" fill="#1b2430">{3}</svg>'
    return Markup(frame).format(width, height, label, Markup().join(marks))
