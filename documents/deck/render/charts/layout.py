"""Shares a chart's frame among its title, legend, axes and plots, about as PowerPoint does."""

from ...charts import ROUND, axes_of, axis_number, flag, plots, title_text
from ...model import Box
from ...theme import Theme
from ...xml import A, C, Element, attribute, find, find_all, local, number
from . import marks
from .axes import Axis
from .legend import Legend
from .pen import Pen, Undrawable, beside, extent, paint, turn_of, wrapped
from .series import Series, stack

MOST_POINTS = 3000
_PAD = 8  # points
_PAINTERS = {  # in the order in which they are drawn
    "area": marks.draw_areas,
    "column": marks.draw_bars,
    "bar": marks.draw_bars,
    "line": marks.draw_lines,
    "scatter": marks.draw_lines,
}
# All else is refused, so that nothing is ever left out in silence. The last group barely changes the look.
_KNOWN = """
    chartSpace chart plotArea layout manualLayout layoutTarget xMode yMode x y w h spPr txPr title tx rich overlay
    autoTitleDeleted legend legendPos legendEntry dispBlanksAs style
    areaChart barChart lineChart scatterChart pieChart doughnutChart barDir grouping varyColors gapWidth overlap
    firstSliceAng holeSize ser idx order dPt marker symbol size smooth explosion invertIfNegative
    cat val xVal yVal numRef strRef multiLvlStrRef numLit strLit numCache strCache multiLvlStrCache lvl ptCount pt v f
    dLbls dLbl delete dLblPos numFmt formatCode separator showLegendKey showVal showCatName showSerName showPercent
    catAx valAx axId scaling orientation min max logBase majorUnit majorGridlines majorTickMark tickLblPos tickLblSkip
    tickMarkSkip crosses crossesAt crossBetween

    axPos crossAx auto lblAlgn lblOffset noMultiLvlLbl minorUnit minorTickMark scatterStyle bubble3D showBubbleSize
    showLeaderLines leaderLines date1904 lang roundedCorners plotVisOnly showDLblsOverMax externalData autoUpdate extLst
    ext printSettings headerFooter pageMargins pageSetup protection
"""


def chart_shapes(space: Element, theme: Theme, size: complex) -> list[Element]:
    """The shapes of a `c:chartSpace`, in a frame of `size` with its corner at 0. Raises `Undrawable`."""
    _check(space)
    pen, chart = Pen(space, theme), find(space, "c:chart")
    groups = [found for plot in plots(space) if (found := _series_of(plot, theme))]
    if not groups or (len(groups) > 1 and any(group[0].kind in ROUND for group in groups)):
        raise Undrawable("no series, or a pie among other plots")
    groups.sort(key=lambda group: (axis_number(group[0].plot), [*_PAINTERS, *ROUND].index(group[0].kind)))
    series = [one for group in groups for one in group]
    pen.box((0, 0, size.real, size.imag), paint(space))
    layout = _Layout(pen, Pen(space, theme), size)
    titled, named = find(chart, "c:title") is not None, find(series[0].element, "c:tx") is not None
    if titled or (len(series) == 1 and not flag(chart, "c:autoTitleDeleted") and named):
        sized = attribute(space, "c:txPr/a:p/a:pPr/a:defRPr", "sz")
        layout.title(chart, series[0].name if len(series) == 1 else "Chart Title", -1j, 1.2 if sized else 1.8)
    if (legend := find(chart, "c:legend")) is not None:
        layout.legend(legend, series)
    spots = layout.pie(series) if series[0].kind in ROUND else layout.plots(groups)
    for spot in spots:
        marks.draw_label(pen, spot, size)
    return pen.shapes + layout.front.shapes


def _check(space: Element) -> None:
    if unknown := set(map(local, space.iter(C + "*", A + "blipFill"))).difference(_KNOWN.split()):
        raise Undrawable(", ".join(sorted(unknown)))
    styles = [number(style.get("val")) for style in space.iter(C + "style")]
    if any(style % 8 != 2 or style > 32 for style in styles):
        raise Undrawable("a style with other colours than the theme's accents")
    counts = [number(count.get("val")) for count in space.iterfind(f".//{C}ser/*/*//{C}ptCount")]
    if space.tag != C + "chartSpace" or max(sum(counts), len(space.findall(f".//{C}pt"))) > 2 * MOST_POINTS:
        raise Undrawable("a chart of Office 2016, or too many points")


def _series_of(plot: Element, theme: Theme) -> list[Series]:
    elements = sorted(find_all(plot, "c:ser"), key=lambda element: number(attribute(element, "c:order")))
    if series := [Series(element, theme) for element in elements]:
        stack(series, attribute(plot.getparent().getparent(), "c:dispBlanksAs", default="gap"))
    return series


class _Layout:
    """Each thing that is placed takes its room from one side of what is left."""

    def __init__(self, pen: Pen, front: Pen, size: complex) -> None:
        """Titles and the legend are placed first, but drawn in `front`."""
        self._pen, self.front, self._size = pen, front, size
        self._left: Box = (_PAD, _PAD, size.real - _PAD, size.imag - _PAD)

    def title(self, owner: Element, default: str, side: complex, scale: float = 1) -> None:
        title = find(owner, "c:title")
        style, turn = self._pen.style(title, scale=scale, bold=True), turn_of(title)
        turn = (-90 if side.real else 0) if turn is None else turn
        text = (title_text(owner) or default).replace("\v", "\n")
        text = wrapped(text, style, 0.85 * (self._size.imag if turn else self._size.real))
        size = extent(text, style, turn)
        box = self._place(title, size + 6 + 6j, side)
        self.front.text(text, style, complex(box[0] + box[2], box[1] + box[3]) / 2, turn, paint(title))

    def legend(self, element: Element, series: list[Series]) -> None:
        is_row = attribute(element, "c:legendPos") in ("t", "b")
        x0, y0, x1, y1 = self._stated(element, (0, 0, self._size.real * (0.9 if is_row else 0.35), self._size.imag))
        legend = Legend(element, self.front, series, complex(x1 - x0, y1 - y0))
        if legend.size.imag > (0.5 if is_row else 1) * self._size.imag:
            raise Undrawable("a legend that does not fit")
        legend.draw(self._place(element, legend.size, legend.side))

    def pie(self, series: list[Series]) -> list[marks.Spot]:
        area, margin = series[0].plot.getparent(), marks.label_margin(self._pen, series[0]) + 4 + 4j
        x0, y0, x1, y1 = self._left
        box = self._stated(area, (x0 + margin.real, y0 + margin.imag, x1 - margin.real, y1 - margin.imag))
        self._pen.box(_usable(box), paint(area))
        return list(marks.draw_slices(self._pen, series, box))

    def plots(self, groups: list[list[Series]]) -> list[marks.Spot]:
        pen, area = self._pen, groups[0][0].plot.getparent()
        homes, axes = _axes(pen, groups)
        _fit(axes, self._left)
        for axis in axes:
            if axis.shown and find(axis.element, "c:title") is not None:
                self.title(axis.element, "Axis Title", axis.side)
        box = outer = self._stated(area, self._left)
        _fit(axes, box)
        if attribute(area, "c:layout/c:manualLayout/c:layoutTarget") != "inner":
            for _ in range(2):  # labels wrap and turn to suit the room that labels leave
                margins = [margin for axis in axes for margin in axis.margins()]
                left, top, right, bottom = (max([2, *(n for s, n in margins if s == to)]) for to in (-1, -1j, 1, 1j))
                _fit(axes, box := (outer[0] + left, outer[1] + top, outer[2] - right, outer[3] - bottom))
        pen.box(box, paint(area))
        for axis in axes:
            axis.draw_gridlines()
        spots = [s for own, axis in zip(groups, homes, strict=True) for s in _PAINTERS[own[0].kind](pen, own, axis)]
        for axis in axes:
            axis.draw()
        return spots

    def _place(self, element: Element, size: complex, side: complex) -> Box:
        x0, y0, x1, y1 = self._left
        edge = beside(complex(x0 + x1, y0 + y1) / 2, complex(x1 - x0, y1 - y0), side)
        corner = beside(edge, size, -side) - size / 2
        if not flag(element, "c:overlay"):
            taken = size + 4 + 4j
            x0, x1 = x0 + taken.real * (side == -1), x1 - taken.real * (side == 1)
            self._left = x0, y0 + taken.imag * (side == -1j), x1, y1 - taken.imag * (side == 1j)
        return self._stated(element, (corner.real, corner.imag, (corner + size).real, (corner + size).imag))

    def _stated(self, element: Element, box: Box) -> Box:
        """`box`, but for what the author has dragged elsewhere."""
        layout = find(element, "c:layout/c:manualLayout")

        def span(place: str, length: str, whole: float, start: float, end: float) -> tuple[float, float]:
            origin = 0 if attribute(layout, f"c:{place}Mode") == "edge" else start
            first = start if (stated := attribute(layout, f"c:{place}")) is None else origin + number(stated) * whole
            return first, first + (number(attribute(layout, f"c:{length}")) * whole or end - start)

        (x0, x1), (y0, y1) = span("x", "w", self._size.real, *box[::2]), span("y", "h", self._size.imag, *box[1::2])
        return x0, y0, x1, y1


def _axes(pen: Pen, groups: list[list[Series]]) -> tuple[list[Axis], list[Axis]]:
    """The axis that each plot lies along, and all the axes."""
    homes: list[Axis] = []
    known: dict[Element, Axis] = {}
    for group in groups:
        kind, pair = group[0].kind, axes_of(group[0].plot)
        if list(map(local, pair)) != ["valAx" if kind == "scatter" else "catAx", "valAx"]:
            raise Undrawable("axes that do not suit their plot")
        if homes and pair[1] not in known and flag(pair[1], "c:delete") and homes[0].other.shown:
            pair = [homes[0].element, homes[0].other.element]  # Office then measures the plot on the primary axes
        along = known.setdefault(pair[0], Axis(pair[0], pen, upright=kind == "bar", of_values=False))
        values = known.setdefault(pair[1], Axis(pair[1], pen, upright=kind != "bar", of_values=True))
        if (
            along.upright != (kind == "bar")
            or along.of_categories == (kind == "scatter")
            or bool(along.series) != bool(values.series)
        ):
            raise Undrawable("plots that cannot share their axes")
        along.other, values.other = values, along
        along.series += group
        values.series += group
        homes.append(along)
    return homes, list(known.values())


def _fit(axes: list[Axis], box: Box) -> None:
    for axis in axes:
        axis.fit(_usable(box))


def _usable(box: Box) -> Box:
    if min(box[2] - box[0], box[3] - box[1]) < 4:
        raise Undrawable("no room is left for the plot")
    return box
