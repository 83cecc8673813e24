"""A chart's axes: their scales, the room that their labels take, and their lines."""

import math

from ...charts import flag
from ...model import Box
from ...xml import Element, attribute, find, local, number
from .numbers import formatted, round_scale
from .pen import GREY, Pen, Undrawable, beside, extent, paint, turn_of, wrapped
from .series import Series, grouping

_TICKS = {"out": (0, 4), "in": (-4, 0), "cross": (-4, 4)}  # points, towards the labels


class Axis:
    """`fit` it to a box before asking where anything is. `other` is the axis that it crosses."""

    other: "Axis"

    def __init__(self, element: Element, pen: Pen, upright: bool, of_values: bool) -> None:
        self.element, self.upright, self._pen, self._of_values = element, upright, pen, of_values
        self.series: list[Series] = []
        self.shown, self.of_categories = not flag(element, "c:delete"), local(element) == "catAx"
        self.style, self._turn = pen.style(element), turn_of(element) or 0
        self._base = 0 if self.of_categories else number(attribute(element, "c:scaling/c:logBase"))
        self.low = self.high = self._start = self._end = 0.0
        self._marks: list[float] = []
        self._labels: list[tuple[float, str]] = []

    def fit(self, box: Box) -> None:
        ends = (box[3], box[1]) if self.upright else (box[0], box[2])
        self._start, self._end = ends[::-1] if attribute(self.element, "c:scaling/c:orientation") == "maxMin" else ends
        (self._fit_categories if self.of_categories else self._fit_numbers)(abs(self._end - self._start))
        if not self.shown or attribute(self.element, "c:tickLblPos") == "none":
            self._labels = []

    def at(self, value: float) -> float:
        """The x or y of a value, which is kept between the ends."""
        value, low, high = min(self.high, max(self.low, value)), self.low, self.high
        share = math.log(value / low, high / low) if self._base else (value - low) / (high - low)
        return self._start + share * (self._end - self._start)

    def holds(self, value: float) -> bool:
        slack = 0 if self._base else 1e-9 * (self.high - self.low)
        return self.low - slack <= value <= self.high + slack

    def point(self, own: float, other: float) -> complex:
        along, across = self.at(own), self.other.at(other)
        return complex(across, along) if self.upright else complex(along, across)

    @property
    def forward(self) -> complex:
        """The direction in which its values grow."""
        return (1j if self.upright else 1) * math.copysign(1, self._end - self._start)

    @property
    def crossing(self) -> float:
        """The value of the other axis at which this one stands."""
        other = self.other
        if (stated := attribute(self.element, "c:crossesAt")) is not None:
            value = number(stated) - 1 + other.low if other.of_categories else number(stated)
        else:
            usual = other.low if other.of_categories else 0
            value = {"max": other.high, "min": other.low}.get(attribute(self.element, "c:crosses"), usual)
        return min(other.high, max(other.low, value))

    @property
    def side(self) -> complex:
        """The direction in which its labels lie."""
        return self.other.forward * (1 if self._label_line == self.other.high else -1)

    def margins(self) -> list[tuple[complex, float]]:
        """How far its labels reach past the plot, in each direction that they do."""
        if not self._labels:
            return []
        sizes = [extent(text, self.style, self._turn) for _, text in self._labels]
        depth = self._gap + max(size.real if self.upright else size.imag for size in sizes)
        edge = self.other.high if self._label_line == self.other.high else self.other.low
        found = [(self.side, depth - abs(self.other.at(edge) - self.other.at(self._label_line)))]
        for index, end, direction in ((0, self._start, -self.forward), (-1, self._end, self.forward)):
            reach = sizes[index].imag / 2 if self.upright else sizes[index].real / 2
            reach += (self._slant(self._labels[index][1]) / direction).real
            found.append((direction, reach - abs(self.at(self._labels[index][0]) - end)))
        return found

    def draw_gridlines(self) -> None:
        if (lines := find(self.element, "c:majorGridlines")) is not None:
            ends = self.other.low, self.other.high
            self._pen.path([[self.point(mark, end) for end in ends] for mark in self._marks], paint(lines, line=GREY))

    def draw(self) -> None:
        if not self.shown:
            return
        strokes = [[self.point(self.low, self.crossing), self.point(self.high, self.crossing)]]
        if tick := _TICKS.get(attribute(self.element, "c:majorTickMark", default="out")):
            strokes += [[self.point(mark, self.crossing) + self.side * end for end in tick] for mark in self._marks]
        self._pen.path(strokes, paint(self.element, line=GREY))
        for value, text in self._labels:
            start = self.point(value, self._label_line) + self.side * self._gap + self._slant(text)
            self._pen.text(text, self.style, beside(start, extent(text, self.style, self._turn), self.side), self._turn)

    @property
    def _gap(self) -> float:
        return 3 + 0.35 * self.style["size"]

    @property
    def _label_line(self) -> float:
        ends = {"low": self.other.low, "high": self.other.high}
        return ends.get(attribute(self.element, "c:tickLblPos"), self.crossing)

    def _slant(self, text: str) -> complex:
        """A slanted label ends at its place, and is not centred on it."""
        if self.upright or not self._turn:
            return 0
        half = extent(text, self.style).real / 2 * math.cos(math.radians(self._turn))
        return math.copysign(half, self._turn * self.side.imag)

    def _fit_categories(self, length: float) -> None:
        count = max(1, *(len(one.values) for one in self.series), len(names := self.series[0].categories))
        kinds = {one.kind for one in self.series}
        crossing = attribute(self.other.element, "c:crossBetween", default="midCat" if kinds == {"area"} else "between")
        pad = 0.5 if crossing == "between" or kinds & {"column", "bar"} or count == 1 else 0
        self.low, self.high = -pad, count - 1 + pad
        slot, line = length / (self.high - self.low), extent("", self.style).imag
        if (turn := turn_of(self.element)) is None:
            longest = max((extent(word, self.style).real for name in names for word in _words(name)), default=0)
            turn = -45 if not self.upright and longest > slot - 2 else 0
        self._turn = turn
        if not turn:
            names = [wrapped(name, self.style, 15 * self.style["size"] if self.upright else slot - 2) for name in names]
        needed = line if self.upright else line / abs(math.sin(math.radians(turn)) or 1) if turn else 0
        skip = int(number(attribute(self.element, "c:tickLblSkip"))) or math.ceil(0.9 * needed / slot)
        self._labels = [(index, name) for index, name in enumerate(names) if index % max(1, skip) == 0]
        every = max(1, int(number(attribute(self.element, "c:tickMarkSkip"))))
        self._marks = [self.low + index for index in range(0, round(self.high - self.low) + 1, every)]

    def _fit_numbers(self, length: float) -> None:
        values, first = self._values(), self.series[0]
        in_shares = self._of_values and grouping(first.plot) == "percentStacked"
        low, high, step = (
            None if (text := attribute(self.element, path)) is None else number(text)
            for path in ("c:scaling/c:min", "c:scaling/c:max", "c:majorUnit")
        )
        if in_shares:
            high = 1 if high is None and max(values) > 0.95 else high
            low = -1 if low is None and min(values) < -0.95 else low
        code = attribute(self.element, "c:numFmt", "formatCode")
        if code is None or attribute(self.element, "c:numFmt", "sourceLinked") == "1":
            code = "0%" if in_shares else first.code if self._of_values else code or ""
        if self._base:
            self._fit_powers(values, low, high)
        else:
            size = extent(max((formatted(float(f"{end:.2g}"), code) for end in values), key=len), self.style)
            room = length / (size.imag if self.upright else size.real + self.style["size"])
            self.low, self.high, step = round_scale(min(values), max(values), (low, high, step and abs(step)), room)
            steps = range(int((self.high - self.low) / step + 1e-6) + 1)
            self._marks = [round(self.low + n * step, 9 - math.floor(math.log10(step))) for n in steps]
        if not self.low < self.high:
            raise Undrawable("an axis with no usable range")
        self._labels = [(mark, formatted(mark, code)) for mark in self._marks]

    def _fit_powers(self, values: list[float], low: float | None, high: float | None) -> None:
        if self._base < 2 or min(*values, 1 if low is None else low) <= 0 or max(values) > 1e100:
            raise Undrawable("a logarithmic axis that cannot hold its values")
        self.low = low or min(1, self._base ** math.floor(math.log(min(values), self._base) + 1e-9))
        self.high = high or self._base ** math.floor(math.log(max(values), self._base) + 1 - 1e-9)
        if not self.low < self.high < 1e100 * self.low:
            raise Undrawable("an axis with no usable range")
        steps = int(math.log(self.high / self.low, self._base) + 1e-9)
        self._marks = [self.low * self._base**power for power in range(steps + 1)]

    def _values(self) -> list[float]:
        """The least and the most that it has to show."""
        if self._of_values:
            values = [span[1] for one in self.series for span in one.spans if span]
            values += [0] * any(grouping(one.plot) and not self._base for one in self.series)
        else:
            values = [place for one in self.series for place in one.places if place is not None]
        return [min(values, default=0), max(values, default=0)]


def _words(name: str) -> list[str]:
    """What a label cannot be broken within. Scripts that have no spaces break anywhere."""
    return [word for word in name.replace("-", "- ").split() if max(word) < "\u2e80"]
