"""Makes the shapes that a chart is drawn with. A point is a complex number, in points, with y downwards."""

import cmath
import math
from collections.abc import Sequence
from copy import deepcopy

from ...measure import LINE_HEIGHT, Font, text_width, wrap
from ...model import Box
from ...theme import FILL_TAGS, Theme
from ...typography import Style, run_style
from ...xml import EMU, A, Element, attribute, find, find_all, new, number

Paint = Sequence[Element]  # a fill, a line, and perhaps effects
GREY = "#868686"  # of axes and gridlines that state no colour
_AUTOMATIC_TURN = -60000000


class Undrawable(Exception):
    """The chart has something that would not show truly here."""


def paint(*owners: Element, fill: str | None = None, line: str | None = None, width: float = 0.75) -> Paint:
    """What the `c:spPr` of `owners` state, nearest first, and otherwise the colours given."""
    stated = [setting for owner in owners for setting in find_all(owner, "c:spPr/*")]

    def first(*tags: str) -> Element:
        return next((deepcopy(setting) for setting in stated if setting.tag in tags), None)

    inside, outline = first(*FILL_TAGS), first(A + "ln")
    outline = new("a:ln") if outline is None else outline
    outline.set("w", outline.get("w", str(round(width * EMU))))
    if next(outline.iterchildren(*FILL_TAGS), None) is None:
        outline.insert(0, _solid(line))
    return _solid(fill) if inside is None else inside, outline, first(A + "effectLst")


def turn_of(owner: Element) -> float | None:
    """The degrees by which the text of a title, an axis or a label is turned. None leaves it to the program."""
    body = find(owner, "c:tx/c:rich/a:bodyPr")
    turn = attribute(owner, "c:txPr/a:bodyPr", "rot") if body is None else body.get("rot")
    return None if number(turn, _AUTOMATIC_TURN) == _AUTOMATIC_TURN else number(turn) / 60000


def font_of(style: Style) -> Font:
    return Font(style["font"], style["size"], style.get("bold", False), style.get("italic", False))


def wrapped(text: str, style: Style, width: float) -> str:
    return "\n".join(wrap(text, font_of(style), max(width, 2 * style["size"])))


def extent(text: str, style: Style, turn: float = 0) -> complex:
    """The width and height of the upright box around `text`."""
    lines, font = text.split("\n"), font_of(style)
    width, height = max(text_width(line, font) for line in lines), len(lines) * font.size * LINE_HEIGHT
    cos, sin = abs(math.cos(math.radians(turn))), abs(math.sin(math.radians(turn)))
    return complex(width * cos + height * sin, width * sin + height * cos)


def beside(point: complex, size: complex, side: complex) -> complex:
    """The centre of a box of `size` that touches `point` from `side`: 1 is to its right, 1j below it, 0 on it."""
    return point + complex(side.real * size.real, side.imag * size.imag) / 2


class Pen:
    def __init__(self, space: Element, theme: Theme) -> None:
        self.theme, self.shapes = theme, []
        self._style: Style = {"font": theme.font("+mn-lt"), "size": 10, "color": theme.named("tx1")}
        self._style = self.style(space)

    def style(self, *owners: Element, scale: float = 1, bold: bool = False) -> Style:
        """The chart's own style of text, under those of `owners`, weakest first."""
        style = self._style | {"size": self._style["size"] * scale} | ({"bold": True} if bold else {})
        for owner in owners:
            for path in ("c:txPr/a:p/a:pPr/a:defRPr", "c:tx/c:rich/a:p/a:pPr/a:defRPr", "c:tx/c:rich/a:p/a:r/a:rPr"):
                if (properties := find(owner, path)) is not None:
                    style |= run_style(properties, self.theme)
        return style

    def box(self, box: Box, paint: Paint, preset: str = "rect") -> None:
        x0, y0, x1, y1 = box
        self._add(complex(x0 + x1, y0 + y1) / 2, complex(abs(x1 - x0), abs(y1 - y0)), _preset(preset), paint)

    def line(self, start: complex, end: complex, paint: Paint) -> None:
        self.path([[start, end]], paint)

    def path(self, strokes: Sequence[Sequence[complex]], paint: Paint, closed: bool = False) -> None:
        """Lines through each list of points. Only closed ones are filled."""
        if not (points := [point for stroke in strokes for point in stroke]):
            return
        corner = complex(min(point.real for point in points), min(point.imag for point in points))
        size = complex(max(point.real for point in points), max(point.imag for point in points)) - corner + 0.01 + 0.01j
        path = new("a:path", w=round(size.real * EMU), h=round(size.imag * EMU))
        for stroke in strokes:
            for index, point in enumerate(stroke):
                at = new("a:pt", x=round((point - corner).real * EMU), y=round((point - corner).imag * EMU))
                path.append(new("a:lnTo" if index else "a:moveTo", at))
            path.extend([new("a:close")] * closed)
        geometry = new("a:custGeom", new("a:pathLst", path))
        self._add(corner + size / 2, size, geometry, paint if closed else (_solid(None), *paint[1:]))

    def text(self, text: str, style: Style, centre: complex, turn: float = 0, backing: Paint = ()) -> None:
        look = new(
            "a:rPr",
            _solid(style["color"]),
            new("a:latin", typeface=style["font"]),
            sz=round(style["size"] * 100),
            b=style.get("bold"),
            i=style.get("italic"),
            u="sng" if style.get("underline") else None,
            cap="all" if style.get("caps") else None,
        )
        lines = (
            new("a:p", new("a:pPr", algn="ctr"), new("a:r", deepcopy(look), new("a:t", line)))
            for line in text.split("\n")
        )
        settings = new("a:bodyPr", wrap="none", anchor="ctr", lIns=0, tIns=0, rIns=0, bIns=0)
        shape = self._add(centre, extent(text, style) + 6 + 3j, _preset("rect"), backing or paint(), turn)
        shape.append(new("p:txBody", settings, *lines))

    def _add(self, centre: complex, size: complex, geometry: Element, paint: Paint, turn: float = 0) -> Element:
        corner = centre - size / 2
        if not cmath.isfinite(corner) or max(abs(corner), abs(size)) > 1e6:
            raise Undrawable("it reaches far past its frame")
        place = new(
            "a:xfrm",
            new("a:off", x=round(corner.real * EMU), y=round(corner.imag * EMU)),
            new("a:ext", cx=round(size.real * EMU), cy=round(size.imag * EMU)),
            rot=round(turn % 360 * 60000),
        )
        identity = new("p:nvSpPr", new("p:cNvPr", id=0, name=""), new("p:cNvSpPr"), new("p:nvPr"))
        self.shapes.append(shape := new("p:sp", identity, new("p:spPr", place, geometry, *map(deepcopy, paint))))
        return shape


def _solid(color: str | None) -> Element:
    return new("a:solidFill", new("a:srgbClr", val=color[1:])) if color else new("a:noFill")


def _preset(name: str) -> Element:
    return new("a:prstGeom", new("a:avLst"), prst=name)
