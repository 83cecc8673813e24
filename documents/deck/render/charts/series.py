"""A chart's series: their numbers, stacked where the plot says so, their colours and their labels' words."""

from functools import cached_property

from ...charts import ROUND, STROKED, cached, channel, flag, format_code, plot_type, series_name
from ...theme import Theme
from ...xml import A, C, Element, attribute, find, find_all, new, number
from .numbers import formatted
from .pen import Paint, Undrawable, paint

Span = tuple[float, float]  # where a point starts on the axis of values, and where it ends
_SWITCHES = {"SERIESNAME": "showSerName", "CATEGORYNAME": "showCatName", "VALUE": "showVal"}


class Series:
    def __init__(self, element: Element, theme: Theme) -> None:
        self.element, self.plot, self._theme = element, element.getparent(), theme
        self.kind, self.index = plot_type(self.plot), int(number(attribute(element, "c:idx")))
        self.name = series_name(element) or f"Series{self.index + 1}"
        self.values = [v if isinstance(v, int | float) else None for v in cached(channel(element, "values"))]
        self.code = format_code(channel(element, "values"))
        self.spans: list[Span | None] = [None if value is None else (0, value) for value in self.values]
        self._points = {int(number(attribute(point, "c:idx"))): point for point in find_all(element, "c:dPt")}
        self._labels = {int(number(attribute(label, "c:idx"))): label for label in find_all(element, "c:dLbls/c:dLbl")}

    @cached_property
    def categories(self) -> list[str]:
        holder = channel(self.element, "categories")
        names = cached(holder) or list(range(1, len(self.values) + 1))
        if any(isinstance(name, list) and len(name) != 1 for name in names):
            raise Undrawable("categories with levels")
        names = (name[0] if isinstance(name, list) else name for name in names)
        return [formatted(name, format_code(holder)) if isinstance(name, int | float) else name or "" for name in names]

    @cached_property
    def places(self) -> list[float | None]:
        """Of each point, along the categories or the x axis. Text for x counts from 1."""
        xs, count = cached(channel(self.element, "x")), len(self.values)
        if xs and not any(isinstance(x, str | list) for x in xs):
            return (xs + [None] * count)[:count]
        return [index + (self.kind == "scatter") for index in range(count)]

    @cached_property
    def varies(self) -> bool:
        """Whether each point has a colour, and an entry in the legend, of its own."""
        alone = len(find_all(self.plot.getparent(), "*/c:ser")) == 1
        plain = self.kind in ("column", "bar") and alone and find(self.element, "c:spPr/a:solidFill") is None
        return flag(self.plot, "c:varyColors") and (self.kind in ROUND or plain)

    @cached_property
    def _last_index(self) -> float:
        return max((number(index.get("val")) for index in find_all(self.plot.getparent(), "*/c:ser/c:idx")), default=0)

    def owners(self, point: int | None) -> tuple[Element, Element]:
        """What may state a point's look, nearest first."""
        return self._points.get(-1 if point is None else point), self.element

    def color(self, point: int | None = None) -> str | None:
        """The theme's accents in turn. Past six, each round is lighter than the last."""
        by_point = self.varies and point is not None
        index, last = (point or 0, len(self.values) - 1) if by_point else (self.index, self._last_index)
        light = (index // 6 + 1) / (max(last, 0) // 6 + 2) * 1.4 - 0.7
        change = new("a:tint" if light > 0 else "a:shade", val=round(max(0, 1 - abs(light)) * 1e5))
        return self._theme.color([new("a:schemeClr", change, val=f"accent{index % 6 + 1}")])

    def paint(self, point: int | None = None) -> Paint:
        if self.kind in STROKED:
            return paint(*self.owners(point), line=self.color(), width=2.25)
        return paint(*self.owners(point), fill=self.color(point))

    def label_owners(self, point: int) -> list[Element]:
        """What may state a point's label, nearest first."""
        group = find(self.element, "c:dLbls")
        found = (self._labels.get(point), find(self.plot, "c:dLbls") if group is None else group)
        return [owner for owner in found if owner is not None]

    def label(self, point: int) -> str:
        owners = self.label_owners(point)
        if not owners or flag(owners[0], "c:delete"):
            return ""
        own = owners[0]
        shown = [kind for kind, tag in _SWITCHES.items() if flag(own, f"c:{tag}")]
        shown += ["PERCENTAGE"] * (self.kind in ROUND and flag(own, "c:showPercent"))
        shown[:0] = ["CELLRANGE"] * any(mark.get("val") == "1" for mark in own.iterfind("*/*/{*}showDataLabelsRange"))
        if shown and flag(own, "c:showLegendKey"):
            raise Undrawable("legend keys in labels")
        formats = (found for owner in owners if (found := find(owner, "c:numFmt")) is not None)
        code = next((one.get("formatCode") for one in formats if one.get("sourceLinked") != "1"), None)
        if shown and (paragraphs := find_all(own, "c:tx/c:rich/a:p")):
            lines = (paragraph.iter(A + "r", A + "fld") for paragraph in paragraphs)
            return "\n".join("".join(self._run(run, point, code) for run in line) for line in lines)
        usual = "\n" if shown == ["CATEGORYNAME", "PERCENTAGE"] else ", "
        only_share = {"VALUE": None} if "PERCENTAGE" in shown else {}  # the format is then the percentage's
        words = (self._field(kind, point, only_share.get(kind, code)) for kind in shown)
        return own.findtext(C + "separator", usual).join(filter(None, words))

    def _run(self, run: Element, point: int, code: str | None) -> str:
        text = run.findtext(A + "t") or ""  # PowerPoint saves a field's name in brackets, in place of its value
        return self._field(run.get("type"), point, code) if run.tag == A + "fld" and text[:1] == "[" else text

    def _field(self, kind: str, point: int, code: str | None) -> str:
        value = self.values[point] or 0
        match kind:
            case "SERIESNAME":
                return self.name
            case "CATEGORYNAME" if self.kind == "scatter":
                return formatted(self.places[point] or 0, code or "")
            case "CATEGORYNAME":
                return "".join(self.categories[point : point + 1])
            case "VALUE":
                return formatted(value, code or self.code)
            case "PERCENTAGE":
                share = abs(value) / (sum(abs(other or 0) for other in self.values) or 1)
                return formatted(share, code if code and code != "General" else "0%")
            case "CELLRANGE":
                return self.element.findtext(f".//{{*}}dlblRangeCache/{C}pt[@idx='{point}']/{C}v", "")
        raise Undrawable(f"a label's field {kind}")


def grouping(plot: Element) -> str:
    """`stacked`, `percentStacked`, or else ""."""
    stated = attribute(plot, "c:grouping", default="")
    return stated if stated in ("stacked", "percentStacked") else ""


def stack(series: list[Series], blanks: str) -> None:
    """Set the spans of one plot's series. `blanks` is how the chart shows a missing value."""
    kind, stacking, count = series[0].kind, grouping(series[0].plot), max(len(one.values) for one in series)
    zeroed = kind == "area" or (kind == "line" and (stacking or blanks == "zero"))
    for one in series:
        one.spans = [(0, 0) if span is None and zeroed else span for span in one.spans]
    for index in range(count) if stacking else ():
        values = {one: span[1] for one in series for span in one.spans[index : index + 1] if span}
        whole = (sum(map(abs, values.values())) or 1) if stacking == "percentStacked" else 1
        ends = {False: 0.0, True: 0.0}  # bars below zero have a stack of their own
        for one, value in values.items():
            side = value < 0 and kind in ("column", "bar")
            one.spans[index] = ends[side], ends[side] + value / whole
            ends[side] += value / whole
