"""Holds a bar chart in a tile to its values. Programs place a chart's parts their own way, but keep its proportions."""

from typing import Any

import numpy as np

from ....documents.deck.charts import plots, read_chart
from ....documents.deck.deck import Slide
from ....documents.deck.xml import C, local

_DISTINCT = 28  # shades between a bar and what is beside it
_NARROWEST, _SHORTEST = 3, 4  # pixels
_SLACK, _SHARE = 2, 0.04  # how far a bar's end may be off: pixels, and a share of the longest bar


def other_values(pixels: np.ndarray, slide: Slide, part: str) -> bool:
    """Whether the RGB `pixels` of the chart in `part` plainly show bars of other lengths. False if that is unclear."""
    package = slide.deck.package
    space = package.xml(part)
    kinds = [local(plot) for plot in plots(space)]
    if kinds != ["barChart"] or next(space.iter(C + "logBase", C + "trendline", C + "dTable"), None) is not None:
        return False
    chart = read_chart(package, part, slide.design.theme)
    values = _lengths(chart)
    if len(values) < 3 or min(pixels.shape[:2]) < 20:
        return False
    seen = _measured(pixels[::-1, ::-1].transpose(1, 0, 2) if chart["type"] == "bar" else pixels)
    if len(seen) != len(values):
        return False
    turned = any(order.get("val") == "maxMin" for order in space.iter(C + "orientation"))
    return not any(_fits(lengths, values) for order in (seen, seen[::-1])[: 1 + turned] for lengths in order.T)


def _lengths(chart: dict[str, Any]) -> np.ndarray:
    """Of the bars, along their axis. Empty if one is missing or points the other way."""
    rows = [series.get("values", []) for series in chart.get("series", [])]
    if len({len(row) for row in rows}) != 1 or chart.get("stacking") == "percent":
        return np.zeros(0)
    if not all(value and value > 0 for row in rows for value in row):
        return np.zeros(0)
    values = np.sum(rows, 0, float) if chart.get("stacking") else np.array(rows, float).T.ravel()
    return np.minimum(values, chart.get("y_axis", {}).get("max", np.inf))


def _measured(pixels: np.ndarray) -> np.ndarray:
    """The upright bars that stand on one line, from left to right. Labels get in the way, so each has three heights."""
    pixels = pixels.astype(np.int16)
    ground = pixels[2, 2]
    marked = abs(pixels - ground).max(2) > _DISTINCT
    solid = marked[: 1 - _SHORTEST].copy()
    for step in range(1, _SHORTEST):
        solid &= abs(pixels[step : step + len(solid)] - pixels[: len(solid)]).max(2) < _DISTINCT / 2
    widths = solid.sum(1)
    base = len(widths) - 1 - int(np.argmax(widths[::-1] >= 0.9 * widths.max()))
    steps = abs(np.diff(pixels[base], axis=0)).max(1) > _DISTINCT / 2
    edges = [0, *(np.flatnonzero(steps | np.diff(solid[base])) + 1).tolist(), solid.shape[1]]
    above = np.argmin(np.vstack([marked[base::-1], np.zeros_like(marked[:1])]), 0)
    bars = [(a, b) for a, b in zip(edges, edges[1:], strict=False) if b - a >= _NARROWEST and solid[base, a]]
    heights = []
    for a, b in bars:
        own = np.flatnonzero((abs(pixels[base::-1, a:b] - pixels[base, (a + b) // 2]).max(2) < _DISTINCT).mean(1) > 0.5)
        heights.append((sorted(above[a:b].tolist())[(b - a) // 2], above[a:b].max(), own.max(initial=0)))
    return np.array(heights)


def _fits(seen: np.ndarray, values: np.ndarray) -> bool:
    """An axis may start anywhere."""
    values, centred = values - values.mean(), seen - seen.mean()
    slope = max(values @ centred / (values @ values), 0) if values.any() else 0
    return bool(abs(centred - slope * values).max() < _SLACK + _SHARE * seen.max())
