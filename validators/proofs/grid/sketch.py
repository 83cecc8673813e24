"""What a thumbnail of a slide may look like, worked out from its shapes with no renderer.

Each pixel gets a range of colours. It is narrow where every program draws the same, as in a filled box or a picture,
and wide where they differ, as at a shadow or in a chart. Text is kept apart, to be read.
"""

import unicodedata
from collections.abc import Collection

from ....documents.deck.deck import Slide
from ....documents.deck.model import Fill, Shape
from ....documents.deck.xml import EMU, A, Element, P, number
from ..boxes import Box, grown, scaled, share
from ..shown import ShownSlide, flips, outline
from .canvas import ANY_COLOUR, Canvas, brightness
from .charts import Chart, series_of
from .hues import OUTLINE
from .passages import Block, Passage, passages

_PICTURED = ("picture", "smartart", "media", "object")
_DRAWN_FREELY = ("chart", *_PICTURED[1:])
_EFFECT_NAMES = "duotone clrChange lum grayscl biLevel tile sp3d prstTxWarp reflection glow softEdge pattFill"
_EFFECTS = tuple(A + name for name in _EFFECT_NAMES.split())
_SQUARE, _ROUND = (None, "rect", "flowChartProcess"), ("roundRect", "ellipse")
_CORNER = 0.15  # the most of a side that rounding cuts off
_HEADING = 8  # pixels: type whose strokes keep their colour
_FAR = 10**6


class Sketch:
    """Boxes are in pixels of the tile."""

    def __init__(self, shown: ShownSlide, size: tuple[int, int]) -> None:
        self.shown, self.scale = shown, size[0] / shown.page[2]
        self.canvas = Canvas(size)
        """All but the text, until the comparison adds where that was found."""
        self.passages: list[Passage] = []
        self.pictures: list[Box] = []
        self.exhibits: list[tuple[str, Box]] = []
        """The kinds of shape that each program draws its own way."""
        self.charts: list[Chart] = []
        """Those that no program leaves blank."""
        self.tints: list[tuple[Box, Collection[str], str]] = []
        """What has no narrow range on the canvas, but is painted in known hues; and what it is called."""
        self.covered: set[Box] = set()
        """The charts that something is drawn in front of."""

    def in_view(self, chart: Box) -> bool:
        return chart not in self.covered and share(chart, scaled(self.shown.page, self.scale)) > 0.98

    @property
    def palette(self) -> set[str]:
        """Every colour that the slide names."""
        found = {*self.shown.background.colors, *(colour for _, colours, _ in self.tints for colour in colours)}
        for shape in self.shown.layers:
            found.update(shape.fill.colors, [shape.line.color] if shape.line else ())
        return found.union(*(passage.colours for passage in self.passages))

    @property
    def artwork(self) -> list[Box]:
        """Where there may be colours that it does not name."""
        boxes = [outline(shape) for shape in self.shown.layers if _has_other_colours(shape)]
        return [
            scaled(box, self.scale) for box in (*boxes, *[self.shown.page] * (self.shown.background.kind == "picture"))
        ]

    @property
    def number(self) -> int:
        return self.shown.number

    @property
    def blocks(self) -> list[Block]:
        return [block for passage in self.passages for block in passage.blocks]

    def read(self, part: str | None) -> bytes:
        package = self.shown.slide.deck.package
        return package.read(part) if part and part in package else b""


def sketch(shown: ShownSlide, size: tuple[int, int]) -> Sketch:
    """For a tile of `size` pixels."""
    drawn = Sketch(shown, size)
    _background(drawn, (0, 0, size[0] + 1, size[1] + 1))
    for shape in shown.layers:
        if shape.kind != "group" and not shape.hidden:
            _draw(drawn, shape)
    width, height = size
    for beyond in (-_FAR, -_FAR, 0, _FAR), (width, -_FAR, _FAR, _FAR), (0, -_FAR, width, 0), (0, height, width, _FAR):
        for passage in drawn.passages:
            passage.hide(beyond)
    return drawn


def allow_outlines(drawn: Sketch) -> None:
    """The official script draws a red frame round each shape that has text, if it is asked to."""
    for shape in drawn.shown.shapes:
        for side in _sides(scaled(shape.box, drawn.scale), 2, 1) if shape.text.strip() else ():
            drawn.canvas.allow(side, (OUTLINE,))


def _background(drawn: Sketch, whole: Box) -> None:
    slide, fill = drawn.shown.slide, drawn.shown.background
    owners = (slide.deck.package.xml(part) for part in (slide.part, slide.design.layout, slide.design.master) if part)
    stated = [found for root in owners if (found := root.find(f"{P}cSld/{P}bg/*")) is not None]
    own, theme = bool(stated) and stated[0].tag == P + "bgPr", slide.design.theme
    if own and stated[0].find("*/*") is None:  # with no fill, one program shows white and another the master's
        for under in stated[1:]:
            shown = theme.fill(under, slide.part) if under.tag == P + "bgPr" else theme.referenced_fill(under)
            drawn.canvas.allow(whole, shown.colors if shown and shown.kind == "solid" else ANY_COLOUR)
    elif fill.kind != "picture":
        _fill(drawn.canvas, whole, fill)
    elif not own or _has_effects(stated[0]) or not drawn.canvas.paste(whole, drawn.read(fill.image)):
        drawn.canvas.allow(whole, ANY_COLOUR)


def _draw(drawn: Sketch, shape: Shape) -> None:
    canvas, box, element = drawn.canvas, scaled(outline(shape), drawn.scale), shape.element
    painted = shape.fill.kind != "none" or shape.kind not in ("text", "shape", "line")
    veils = shape.fill.kind == "solid" and shape.fill.opacity < 0.4
    for passage in drawn.passages if painted and not veils else ():
        passage.hide(box)
    drawn.covered.update(chart.box for chart in drawn.charts if painted and share(chart.box, box) > 0.005)
    unfilled = shape.kind == "text" and shape.placeholder in ("media", "table", "smartart")  # LibreOffice paints these
    if shape.kind in _DRAWN_FREELY or unfilled or _has_effects(element):
        drawn.exhibits.append((shape.kind, box))
        if shape.kind == "chart" and shape.part and "chartEx" not in shape.part:
            slide = drawn.shown.slide
            space = slide.deck.package.xml(shape.part)
            drawn.charts.append(Chart(box, space, series_of(space, slide.design.theme)))
            drawn.tints.append((box, drawn.charts[-1].fills, "a chart"))
        reflected = next(element.iter(A + "reflection"), None) is not None
        canvas.allow(grown(box, 4, 4 + (box[3] - box[1]) * reflected), ANY_COLOUR)
        return
    for shadow in element.iter(A + "outerShdw") if painted or shape.line else ():
        reach = (number(shadow.get("dist")) + number(shadow.get("blurRad"))) / EMU * drawn.scale
        colours, opacity = _shade(shadow)
        pale = shape.fill.opacity if shape.fill.kind == "solid" else 1  # a pale fill casts a pale shadow
        canvas.allow(grown(box, reach + 1), colours, opacity * pale)
    if shape.kind == "picture" and _is_plain(shape) and canvas.paste(box, drawn.read(shape.part), shape.crop):
        drawn.pictures.append(box)
    elif shape.kind == "picture" or shape.fill.kind == "picture":
        canvas.allow(box, ANY_COLOUR)
    elif shape.fill.colors:
        _paint(canvas, box, shape)
    if shape.table:
        colours = {colour for row in shape.table.cells for cell in row for colour in cell.fill.colors}
        drawn.tints.append((box, colours, "a table"))
    elif shape.fill.kind == "gradient" or (shape.fill.colors and shape.geometry not in (*_SQUARE, "roundRect")):
        drawn.tints.append((box, shape.fill.colors, "a shape"))
    if shape.line:
        for part in _strokes(box, shape, shape.line.width * drawn.scale / 2):
            canvas.allow(part, (shape.line.color,))
    _write(drawn, shape)


def _shade(shadow: Element) -> tuple[tuple[str, ...], float]:
    """Its colour and opacity. Text on a shape that lets its shadow through can only be read if they are known."""
    alpha = shadow.find(f"{A}srgbClr[@val='000000']/{A}alpha")
    return (ANY_COLOUR, 1) if alpha is None else (("#000000",), min(number(alpha.get("val"), 1e5) / 1e5, 1))


def _write(drawn: Sketch, shape: Shape) -> None:
    found, loose = passages(shape, drawn.scale)
    if found and shape.placeholder and not _has_text_styles(drawn.shown.slide):
        for block in found[0].blocks:
            block.regularity = 0  # each program has a size of its own for it
    for passage in found:
        shades = [*map(brightness, passage.ground)] or drawn.canvas.shades(passage.extent)
        passage.set_on(min(shades), max(shades))
        if passage.blocks[0].size > _HEADING:
            drawn.tints.append((passage.room, passage.colours, "a heading"))
    for earlier in drawn.passages if found and not shape.table else ():
        earlier.meet(found[0])
    drawn.passages += found
    if loose:
        drawn.canvas.allow(loose, ANY_COLOUR)


def _has_text_styles(slide: Slide) -> bool:
    master = slide.design.master
    return bool(master) and slide.deck.package.xml(master).find(P + "txStyles") is not None


def _paint(canvas: Canvas, box: Box, shape: Shape) -> None:
    """A shape's colour may be anywhere in its box, and is certain where no corner can be cut."""
    width, height, upright = box[2] - box[0], box[3] - box[1], not shape.rotation % 90
    if upright and shape.geometry in _SQUARE and min(width, height) > 2:
        _fill(canvas, box, shape.fill)
        return
    canvas.allow(_reach(box, shape), shape.fill.colors, shape.fill.opacity if shape.fill.kind == "solid" else 1)
    if upright and shape.geometry in _ROUND:
        across, down = (width, height) if shape.geometry == "ellipse" else (min(width, height),) * 2
        _fill(canvas, grown(box, -_CORNER * across, -_CORNER * down), shape.fill)


def _fill(canvas: Canvas, box: Box, fill: Fill) -> None:
    if fill.opacity >= 1 or fill.kind == "solid":
        canvas.fill(box, fill.colors, fill.opacity)
    else:
        canvas.allow(box, fill.colors)


def _strokes(box: Box, shape: Shape, reach: float) -> list[Box]:
    """Where its outline may run."""
    if shape.kind == "line":
        return [grown(_reach(box, shape), 5 * reach)]  # with arrowheads
    if shape.geometry not in (*_SQUARE, "roundRect") or shape.rotation % 90:
        return [grown(_reach(box, shape), reach)]
    if shape.geometry != "roundRect":
        return _sides(box, reach, reach)
    x0, y0, x1, y1 = box
    rounding = shape.element.find(f"{P}spPr/{A}prstGeom/{A}avLst/{A}gd")
    share = number(rounding.get("fmla", "").removeprefix("val "), 5e4) / 1e5 if rounding is not None else 1 / 6
    radius = min(max(share, 0), 0.5) * min(x1 - x0, y1 - y0)
    corners = ((x, y, x + radius, y + radius) for x in (x0, x1 - radius) for y in (y0, y1 - radius))
    return [*_sides(box, reach, reach), *(grown(corner, reach) for corner in corners)]


def _sides(box: Box, inward: float, reach: float) -> list[Box]:
    x0, y0, x1, y1 = box
    sides = (x0, y0, x1, y0 + inward), (x0, y1 - inward, x1, y1), (x0, y0, x0 + inward, y1), (x1 - inward, y0, x1, y1)
    return [grown(side, reach) for side in sides]


def _reach(box: Box, shape: Shape) -> Box:
    """A callout's tail and a connector's bend lie outside its box."""
    name = (shape.geometry or "").lower()
    bends = "callout" in name or name.startswith(("bentconnector", "curvedconnector"))
    return grown(box, max(box[2] - box[0], box[3] - box[1])) if bends else box


def _has_other_colours(shape: Shape) -> bool:
    """Than it names: in a picture, an emoji, or where what lies behind shows through."""
    cells = [cell.frame.text for row in shape.table.cells for cell in row] if shape.table else [shape.text]
    emoji = any(unicodedata.category(character) == "So" for text in cells for character in text)
    return shape.kind in _PICTURED or shape.fill.kind == "picture" or shape.fill.opacity < 0.9 or emoji


def _is_plain(picture: Shape) -> bool:
    """Upright, square-cornered and opaque."""
    if flips(picture, "flipH") or flips(picture, "flipV"):
        return False
    faded = any(effect.get("amt") not in (None, "100000") for effect in picture.element.iter(A + "alphaModFix"))
    return not picture.rotation and picture.geometry in _SQUARE and not faded


def _has_effects(element: Element) -> bool:
    return any(
        effect.get("prst") != "textNoShape" and (effect.tag != A + "lum" or effect.attrib)
        for effect in element.iter(*_EFFECTS)
    )
