"""The bars, lines, areas and slices of a plot, and their labels."""

import cmath
import math
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from ...charts import flag
from ...model import Box
from ...xml import Element, attribute, find, number
from .axes import Axis
from .pen import Pen, Undrawable, beside, extent, paint, turn_of
from .series import Series, grouping

_SYMBOLS = ("diamond", "square", "triangle", "x", "star", "circle", "plus", "dot", "dash")  # in Office's order
_PRESETS = {"diamond": "diamond", "square": "rect", "triangle": "triangle", "circle": "ellipse", "dot": "rect"}
_STROKES = {"x": (1 + 1j, 1 - 1j), "star": (1 + 1j, 1 - 1j, 1j), "plus": (1, 1j)}
_SIDES = {"t": -1j, "b": 1j, "l": -1, "r": 1}
_GAP = 3  # points between a label and its mark


class Spot(NamedTuple):
    """Where a point's label goes: it touches `at` from `side`."""

    series: Series
    point: int
    at: complex
    side: complex = 0


def draw_bars(pen: Pen, series: list[Series], axis: Axis) -> Iterator[Spot]:
    """`axis` is that of the categories."""
    plot, stacked = series[0].plot, grouping(series[0].plot)
    stride = 1 - min(100, number(attribute(plot, "c:overlap"))) / 100
    width = 1 / (1 + (len(series) - 1) * stride + max(0, number(attribute(plot, "c:gapWidth"), 150)) / 100)
    for order, one in enumerate(series):
        for index, span in enumerate(one.spans):
            if span is None:
                continue
            middle = index + (order - (len(series) - 1) / 2) * stride * width
            base, top = span[0] if stacked else axis.crossing, span[1]
            first, second = axis.point(middle - width / 2, base), axis.point(middle + width / 2, top)
            inverted = (one.values[index] or 0) < 0 and flag(_nearest(one, index), "c:invertIfNegative")
            colors = paint(fill="#FFFFFF", line="#000000") if inverted else one.paint(index)
            pen.box((first.real, first.imag, second.real, second.imag), colors)
            start, end = axis.point(middle, base), axis.point(middle, top)
            out = axis.other.forward * (-1 if top < base else 1)
            places = {"outEnd": (end, out), "inEnd": (end, -out), "inBase": (start, out)}
            at, side = places.get(_position(one, index, "ctr" if stacked else "outEnd"), ((start + end) / 2, 0))
            yield Spot(one, index, at + side * _GAP, side)


def draw_areas(pen: Pen, series: list[Series], axis: Axis) -> Iterator[Spot]:
    for one in series:
        spans = [(span[0] if grouping(one.plot) else axis.crossing, span[1]) for span in one.spans if span]
        tops = [_within(axis, index, top) for index, (_, top) in enumerate(spans)]
        bases = [axis.point(index, base) for index, (base, _) in enumerate(spans)]
        pen.path([tops + bases[::-1]], one.paint(), closed=True)
        yield from (Spot(one, n, (top + base) / 2) for n, (top, base) in enumerate(zip(tops, bases, strict=True)))


def draw_lines(pen: Pen, series: list[Series], axis: Axis) -> Iterator[Spot]:
    joined = attribute(series[0].plot.getparent().getparent(), "c:dispBlanksAs") == "span"
    for one in series:
        pairs = zip(one.places, one.spans, strict=True)
        points = [None if x is None or span is None else _within(axis, x, span[1]) for x, span in pairs]
        stretches = groupby(points, lambda point: joined or point is not None)
        strokes = [[point for point in stretch if point is not None] for _, stretch in stretches]
        smooth = flag(one.element, "c:smooth")
        pen.path([_curved(stroke) if smooth else stroke for stroke in strokes if len(stroke) > 1], one.paint())
        for index, point in enumerate(points):
            if point is not None:
                if find(one.owners(index)[0], "c:spPr/a:ln/a:solidFill") is not None and index:
                    pen.line(points[index - 1] or point, point, one.paint(index))
                side = _SIDES.get(_position(one, index, "r"), 0)
                yield Spot(one, index, point + side * (_GAP + draw_marker(pen, one, index, point)), side)


def draw_marker(pen: Pen, series: Series, point: int | None, at: complex) -> float:
    """Returns its radius."""
    markers = [find(owner, "c:marker") for owner in series.owners(point)]
    symbol, size = (next(filter(None, (attribute(m, path) for m in markers)), None) for path in ("c:symbol", "c:size"))
    if symbol == "none":
        return 0
    symbol = symbol if symbol in _SYMBOLS else _SYMBOLS[series.index % len(_SYMBOLS)]
    colors, radius = paint(*markers, fill=series.color(), line=series.color()), number(size, 7) / 2
    if symbol in _STROKES:
        pen.path([[at - arm * radius, at + arm * radius] for arm in _STROKES[symbol]], colors)
    else:
        across, down = radius / (2 if symbol == "dot" else 1), radius / (4 if symbol in ("dot", "dash") else 1)
        box = at.real - across, at.imag - down, at.real + across, at.imag + down
        pen.box(box, colors, _PRESETS.get(symbol, "rect"))
    return radius


def draw_slices(pen: Pen, series: list[Series], box: Box) -> Iterator[Spot]:
    """A pie shows its first series, and a doughnut has a ring for each."""
    plot, is_pie = series[0].plot, series[0].kind == "pie"
    rings, hole = (series[:1], 0) if is_pie else (series, number(attribute(plot, "c:holeSize"), 10) / 100)
    pulls = [number(attribute(_nearest(rings[-1], n, "c:explosion"), "c:explosion")) / 100 for n in _points(rings[-1])]
    centre = complex(box[0] + box[2], box[1] + box[3]) / 2
    radius = min(box[2] - box[0], box[3] - box[1]) / 2 / (1 + max([0, *pulls]))
    for order, one in enumerate(rings):
        inner, outer = (radius * (hole + (1 - hole) * edge / len(rings)) for edge in (order, order + 1))
        angle = math.radians(number(attribute(plot, "c:firstSliceAng")) - 90)
        whole = sum(abs(value or 0) for value in one.values)
        for index, value in enumerate(one.values):
            if not value:
                continue
            sweep = math.tau * abs(value) / whole
            steps, out = 1 + int(sweep * 30), cmath.rect(1, angle + sweep / 2)
            rim = [cmath.rect(1, angle + sweep * step / steps) for step in range(steps + 1)]
            tip = centre + out * radius * (pulls[index] if one is rings[-1] else 0)
            edge = [tip + way * outer for way in rim] + [tip + way * inner for way in rim[:: -1 if inner else steps]]
            pen.path([edge], one.paint(index), closed=True)
            angle += sweep
            position = _position(one, index, "bestFit") if is_pie else "ctr"
            size = extent(one.label(index), pen.style(*one.label_owners(index)[::-1]))
            if position == "bestFit":
                position = "inEnd" if abs(size) < min(0.75 * outer, sweep * (outer - abs(size) / 2)) else "outEnd"
            reach = 2 * _GAP + (abs(out.real) * size.real + abs(out.imag) * size.imag) / 2
            distance = {"outEnd": outer + reach, "inEnd": outer - reach}.get(position, (inner + outer) / 2)
            yield Spot(one, index, tip + out * distance)


def draw_label(pen: Pen, spot: Spot, frame: complex) -> None:
    """`frame` is the size of the whole chart, which a label stays in."""
    if spot.series.values[spot.point] is None or not (text := spot.series.label(spot.point)):
        return
    owners = spot.series.label_owners(spot.point)
    style, turn = pen.style(*owners[::-1]), turn_of(owners[0]) or 0
    size = extent(text, style, turn)
    x, y = (number(attribute(owners[0], f"c:layout/c:manualLayout/c:{name}")) for name in "xy")
    centre = beside(spot.at, size, spot.side) + complex(x * frame.real, y * frame.imag)
    x = min(max(centre.real, size.real / 2), frame.real - size.real / 2)
    y = min(max(centre.imag, size.imag / 2), frame.imag - size.imag / 2)
    pen.text(text, style, complex(x, y), turn, paint(*owners))


def label_margin(pen: Pen, series: Series) -> complex:
    """The room that a pie's labels take beside it and above it."""
    outside = [n for n in _points(series) if series.kind == "pie" and _position(series, n, "") == "outEnd"]
    sizes = [extent(text, pen.style(*series.label_owners(n)[::-1])) for n in outside if (text := series.label(n))]
    return complex(max(s.real for s in sizes), max(s.imag for s in sizes)) + 2 * _GAP * (1 + 1j) if sizes else 0j


def _points(series: Series) -> range:
    return range(len(series.values))


def _nearest(series: Series, point: int, path: str = "c:invertIfNegative") -> Element:
    """The point if it states this, and else its series."""
    return next((owner for owner in series.owners(point) if find(owner, path) is not None), None)


def _position(series: Series, point: int, default: str) -> str:
    return next(filter(None, (attribute(owner, "c:dLblPos") for owner in series.label_owners(point))), default)


def _within(axis: Axis, place: float, value: float) -> complex:
    if not (axis.holds(place) and axis.other.holds(value)):
        raise Undrawable("a line that leaves its plot")
    return axis.point(place, value)


def _curved(points: list[complex]) -> list[complex]:
    """A Catmull-Rom spline through `points`, in short straight steps."""
    padded, curve = [points[0], *points, points[-1]], points[:1]
    slopes = [(after - before) / 2 for before, after in zip(padded, padded[2:], strict=False)]
    for (start, leaving), (end, arriving) in pairwise(zip(points, slopes, strict=True)):
        steps = math.ceil(min(16, 1 + abs(end - start) / 3))
        for t in (step / steps for step in range(1, steps + 1)):
            curve.append(start + (end - start) * t * t * (3 - 2 * t) + (leaving * (1 - t) - arriving * t) * t * (1 - t))
    return curve
