"""What colour a point of the slide has, beneath a given shape."""

from ..model import Fill
from ..xml import TRUE, A, Element, attribute, find
from .bitmaps import bitmap
from .boxes import Point, holds
from .scene import Item, Scene, Text

Color = tuple[float, ...]  # red, green and blue, from 0 to 255
Layer = tuple[list[Color], float]  # the colours it may have there, as a gradient has several, and its opacity
_CLEAR: Layer = ([(0, 0, 0)], 0)
_RECOLORING = tuple(A + name for name in ("duotone", "lum", "biLevel", "clrChange", "alphaModFix", "tile"))


def rgb(color: str) -> Color:
    return tuple(bytes.fromhex(color[1:]))


def is_opaque_at(scene: Scene, item: Item, point: Point) -> bool:
    """Charts and tables count as opaque: what lies behind them is lost among their marks."""
    shape = item.shape
    if shape.kind != "picture":
        return item.is_block or (item.is_filled and shape.fill.opacity > 0.8)
    if not shape.part or _is_recolored(shape.element):
        return False
    return bitmap(scene.package, shape.part).is_opaque or (_layer(scene, item, point) or _CLEAR)[1] > 0.8


def behind(scene: Scene, text: Text, point: Point) -> list[Color] | None:
    """The colours that may lie behind `text` at `point`. None if that can't be told without drawing the slide."""
    layers: list[Layer] = []
    for item in reversed(scene.artwork + scene.items[: text.item.order + 1]):
        if holds(item.bounds, point) and not item.is_prompt:
            if (layer := _layer(scene, item, point, item is text.item)) is None:
                return None
            layers.append(layer)
            if layer[1] > 0.99:
                break
    else:
        if (layer := _background(scene, point)) is None:
            return None
        layers.append(layer)
    colors: list[Color] = [(255, 255, 255)]
    for options, opacity in reversed(layers):
        mixed = (
            tuple(a * opacity + b * (1 - opacity) for a, b in zip(option, color, strict=True))
            for option in options
            for color in colors
        )
        colors = list(dict.fromkeys(mixed))[:16]
    return colors


def _layer(scene: Scene, item: Item, point: Point, is_own: bool = False) -> Layer | None:
    shape = item.shape
    if shape.element.get("useBgFill") in TRUE:
        return _background(scene, point)
    if not (item.is_block or item.is_filled) or (covers := item.covers(point)) is False:
        return _CLEAR
    if shape.table:
        fill = next((fill for box, fill in item.cells if holds(box, point)), Fill())
        return _fill(fill)
    if covers is None and not is_own:
        return None
    if shape.kind != "picture":
        return None if item.is_block else _fill(shape.fill)
    if not shape.part or _is_recolored(shape.element):
        return None
    x, y = item.place_of(point)
    x, y = (
        1 - v if attribute(shape.element, "p:spPr/a:xfrm", f) in TRUE else v for v, f in ((x, "flipH"), (y, "flipV"))
    )
    left, top, right, bottom = shape.crop
    return _pixel(scene, shape.part, left + x * (1 - left - right), top + y * (1 - top - bottom))


def _background(scene: Scene, point: Point) -> Layer | None:
    slide, fill = scene.slide, scene.background
    if not fill.image:
        return _fill(fill)
    parts = filter(None, (slide.part, slide.design.layout, slide.design.master))
    background = next(found for part in parts if (found := find(scene.package.xml(part), "p:cSld/p:bg")) is not None)
    if find(background, "p:bgPr") is None or _is_recolored(background):
        return None  # a theme recolours its pictures
    return _pixel(scene, fill.image, point[0] / scene.page[2], point[1] / scene.page[3])


def _fill(fill: Fill) -> Layer | None:
    if fill.kind == "none":
        return _CLEAR
    return ([rgb(color) for color in fill.colors], fill.opacity) if fill.colors else None


def _pixel(scene: Scene, part: str, x: float, y: float) -> Layer | None:
    color = bitmap(scene.package, part).color_at(x, y)
    return ([color[:3]], color[3] / 255) if color else None


def _is_recolored(holder: Element) -> bool:
    """Whether a picture is shown otherwise than as stored. Some programs write empty effects, which do nothing."""
    return any(len(effect) or effect.attrib for effect in holder.iter(*_RECOLORING))
