"""Holds a chart in a tile to its values. Programs place a chart's parts their own way, but keep its proportions."""

from itertools import product
from typing import NamedTuple

import numpy as np

from ....documents.deck.charts import STACKINGS, all_series, cached, channel, plot_type, plots
from ....documents.deck.theme import Theme
from ....documents.deck.xml import C, Element, attribute, find, local, number
from ..boxes import Box
from ..pixels import correlation
from .bars import other_lengths
from .hues import STRONG, chroma, chromas, of_hues

_UNFORESEEN = tuple(C + name for name in ("logBase", "trendline", "dTable", "dateAx"))
_FILLED = ("bar", "column", "area", "pie", "doughnut")
_SAME = 24  # shades that a flat fill may be off by
_LABELS = 90  # pixels of a slice that its label may hide
_GAP = 10  # pixels of a line that a label or another line may hide


class Series(NamedTuple):
    values: np.ndarray
    """NaN where one is missing."""
    colours: list[str]
    """Of each point. Empty if a program would choose them."""


class Chart(NamedTuple):
    box: Box
    space: Element
    series: list[Series]

    @property
    def fills(self) -> set[str]:
        """The colours of its bars, areas or slices. Empty if it has other marks, or they are not all known."""
        filled = all(plot_type(plot) in _FILLED for plot in plots(self.space))
        known = filled and all(one.colours for one in self.series)
        return {colour for one in self.series for colour in one.colours} if known else set()


def series_of(space: Element, theme: Theme) -> list[Series]:
    plain_style = all(number(style.get("val")) % 8 == 2 for style in space.iter(C + "style"))  # others have one hue
    remapped = find(space, "c:clrMapOvr") is not None
    found, accents = [], [theme.named(f"accent{at}") for at in range(1, 7) if plain_style]
    for series in all_series(space):
        values = [value if isinstance(value, int | float) else np.nan for value in cached(channel(series, "values"))]
        found.append(Series(np.array(values, float), [] if remapped else _colours(series, len(values), theme, accents)))
    return found


def other_values(pixels: np.ndarray, chart: Chart) -> bool:
    """Whether the RGB `pixels` of a chart plainly show other values. False if that is unclear."""
    _, space, series = chart
    if len(kinds := plots(space)) != 1 or "3D" in local(kinds[0]) or min(pixels.shape[:2]) < 20:
        return False
    if len({len(one.values) for one in series}) != 1 or next(space.iter(*_UNFORESEEN), None) is not None:
        return False
    values, kind = np.array([one.values for one in series]), plot_type(kinds[0])
    stacking = STACKINGS.get(attribute(kinds[0], "c:grouping"))
    if values.size < 3 or np.isnan(values).any() or stacking == "percent":
        return False
    turned = any(order.get("val") == "maxMin" for order in space.iter(C + "orientation"))
    highest = number(attribute(space, "c:chart/c:plotArea/c:valAx/c:scaling/c:max"), np.inf)
    lowest = number(attribute(space, "c:chart/c:plotArea/c:valAx/c:scaling/c:min"), -np.inf)
    colours = {colour for one in series for colour in one.colours} if all(one.colours for one in series) else set()
    if kind in ("bar", "column") and colours and values.min() > 0:
        paints = _paints(pixels, sorted(colours))
        lengths = np.clip(values.sum(0) if stacking else values.T.ravel(), lowest, highest)
        return other_lengths(paints if kind == "column" else paints[::-1, ::-1].T, lengths, turned)
    if kind in ("pie", "doughnut"):
        return len(series) == 1 and _other_shares(pixels, series[0])
    if not colours or stacking or turned:
        return False
    if kind == "area" and len(series) == 1 and values.min() > 0:
        filled = _distance(pixels, series[0].colours[0]) < _SAME
        return _likeness(filled[:-2] & filled[1:-1] & filled[2:], values[0], (lowest, highest), top=True) < 0.9
    return kind == "line" and any(_other_line(pixels, one, series, (lowest, highest)) for one in series)


def _colours(series: Element, count: int, theme: Theme, accents: list[str]) -> list[str]:
    plot, place = series.getparent(), int(number(attribute(series, "c:idx")))
    stroked = plot_type(plot) == "line"

    def stated(owner: Element, otherwise: str | None) -> str | None:
        fill = theme.fill(find(owner, "c:spPr/a:ln" if stroked else "c:spPr"), "")
        return otherwise if fill is None else fill.colors[0] if fill.kind == "solid" and fill.opacity > 0.95 else None

    varied = plot_type(plot) in ("pie", "doughnut") and attribute(plot, "c:varyColors") != "0"
    points = {int(number(attribute(point, "c:idx"))): point for point in series.iterchildren(C + "dPt")}
    places = range(count) if varied else [place] * count
    usual = [stated(series, accents[at] if at < len(accents) else None) for at in places]
    colours = [stated(points[at], colour) if at in points else colour for at, colour in enumerate(usual)]
    return [colour for colour in colours if colour] if all(colours) else []


def _distance(pixels: np.ndarray, colour: str) -> np.ndarray:
    red, green, blue = (abs(pixels[..., at] - np.int16(shade)) for at, shade in enumerate(bytes.fromhex(colour[1:])))
    return np.maximum(np.maximum(red, green), blue)


def _paints(pixels: np.ndarray, colours: list[str]) -> np.ndarray:
    """Which of `colours` each pixel has, counted from 1."""
    paints, least = np.zeros(pixels.shape[:2], np.int16), np.full(pixels.shape[:2], _SAME, np.int16)
    for at, colour in enumerate(colours, 1):
        paints[(distance := _distance(pixels, colour)) < least] = at
        np.minimum(least, distance, out=least)
    return paints


def _other_shares(pixels: np.ndarray, series: Series) -> bool:
    """Each slice's colour covers its share of the pie."""
    if not 0 < len(series.colours) <= 12 or series.values.min() < 0 or not series.values.any():
        return False
    distances = np.array([_distance(pixels, colour) for colour in series.colours])
    near = distances < _SAME
    flat = near[:, 1:, 1:] & near[:, :-1, :-1] & near[:, 1:, :-1] & near[:, :-1, 1:]
    areas, shares = flat.sum((1, 2)), series.values / series.values.sum()
    confused = (flat.sum(0) > 1).sum() > 30 or flat[:, 2:-2, [2, -3]].sum() > 8  # with each other, or with the ground
    shaded = (distances.min(0) < _SAME / 2).sum() < 0.7 * areas.sum() or (areas < 20)[shares > 0.05].any()
    if (whole := areas.sum()) < 1000 or confused or shaded:
        return False
    return abs(areas - shares * whole).max() > 0.035 * whole + _LABELS


def _other_line(pixels: np.ndarray, own: Series, series: list[Series], axis: tuple[float, float]) -> bool:
    """A line is too thin to keep its colour, so it is sought as a ridge of its hue."""
    hue, others = chroma(own.colours[0]), [one.colours[0] for one in series if one is not own]
    if abs(hue) < STRONG or of_hues(np.array([hue]), others)[0]:
        return False
    seen = chromas(pixels)
    above, below = seen[3:-3] - seen[:-6], seen[3:-3] - seen[6:]
    marked = np.logical_and.reduce([of_hues(step, own.colours[:1]) & (abs(step) > 15) for step in (above, below)])
    return marked.mean() < 0.08 and _likeness(marked, own.values, axis, top=False) < (0.7 if others else 0.9)


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() + 1e-9)


def _likeness(marked: np.ndarray, values: np.ndarray, axis: tuple[float, float], top: bool) -> float:
    """The correlation of `values` with the top or the middle of what is `marked`. It is 1 if that is unclear."""
    xs = np.flatnonzero(marked.any(0))
    xs = max(np.split(xs, np.flatnonzero(np.diff(xs) > _GAP) + 1), key=len)  # and not its key in the legend
    if len(xs) < 0.5 * marked.shape[1] or not 3 <= len(values) <= len(xs) / 6 or not np.ptp(values):
        return 1
    counts = marked[:, xs].cumsum(0)
    heights = -np.argmax(counts > (0 if top else counts[-1] / 2), 0)
    smoothed = np.median([np.roll(heights, step) for step in range(-2, 3)], 0)
    if np.ptp(np.percentile(smoothed, (10, 90))) < 8 or (abs(heights - smoothed) > 3).mean() > 0.15:  # flat, or no line
        return 1
    steps, fits = np.linspace(0, 1, len(values)), []
    for left, right in product((0, 0.1, -0.1), repeat=2):  # its ends may be hidden, or run on into the legend
        wanted = np.interp((xs - xs[0]) / np.ptp(xs), left + steps * (1 - left - right), values).clip(*axis)
        errors = abs(_standard(smoothed) - _standard(wanted))
        kept = errors <= np.percentile(errors, 85)
        fits.append(correlation(wanted[kept], smoothed[kept]))
    return max(fits)
