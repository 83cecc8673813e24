"""JSON values as XML: lengths, colours, fills, lines and links. Each is rounded and range-checked here alone."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ..deck import Slide
from ..xml import EMU, FILLS, A, Element, assign, drop, ensure, new, put
from .schema import EditError, field, not_allowed, quote

Spec = Mapping[str, Any]

_FARTHEST = 100_000  # points
THEME_COLORS = (*(f"accent{n}" for n in range(1, 7)), "tx1", "tx2", "bg1", "bg2", "hlink", "folHlink")
_ADDRESS = re.compile(r"(https?://|ftp://|mailto:|tel:)\S.*", re.IGNORECASE)


def changed(now: Spec, spec: Spec) -> dict[str, Any]:
    """The part of `spec` that differs from what was read."""
    return {key: value for key, value in spec.items() if value != now.get(key, ...)}


def scaled(value: float, low: float, high: float, unit: float, *path: str) -> int:
    """`value`, which must be in range, as a whole number of the file's units."""
    if not low <= value <= high:
        raise EditError(f"{value:g} is out of range. Use {low:g} to {high:g}", *path)
    return round(value * unit)


def emu(points: float, *path: str, low: float = -_FARTHEST, high: float = _FARTHEST) -> int:
    return scaled(points, low, high, EMU, *path)


def chosen(numbers: int | Sequence[int], count: int, name: str) -> list[int]:
    """Numbers that count from 1, as indexes with no repeats."""
    numbers = [numbers] if isinstance(numbers, int) else numbers
    for number in numbers:
        if not 1 <= number <= count:
            raise EditError(f"{number} is out of range. " + (f"Use 1 to {count}" if count else "There are none"), name)
    return [number - 1 for number in dict.fromkeys(numbers)]


def guid(seed: str) -> str:
    """An id as Office writes them. The same seed gives the same id, so that the same edit gives the same file."""
    import uuid

    return f"{{{str(uuid.uuid5(uuid.NAMESPACE_OID, seed)).upper()}}}"


def color(value: str) -> Element:
    if value in THEME_COLORS:
        return new("a:schemeClr", val=value)
    if re.fullmatch(r"#?[0-9A-Fa-f]{6}", value):
        return new("a:srgbClr", val=value[-6:].upper())
    from PIL import ImageColor

    if value.lower() in ImageColor.colormap or re.fullmatch(r"#[0-9A-Fa-f]{3}", value):
        return new("a:srgbClr", val=bytes(ImageColor.getrgb(value)).hex().upper())
    raise not_allowed(value, ["#RRGGBB", *THEME_COLORS])


def paint(value: str | Sequence[str]) -> Element:
    """A fill: none, one colour, or a gradient from top to bottom."""
    if isinstance(value, str):
        return new("a:noFill") if value == "none" else new("a:solidFill", color(value))
    if len(value) < 2:
        raise EditError("a gradient needs two colours or more")
    stops = (new("a:gs", color(stop), pos=100000 * n // (len(value) - 1)) for n, stop in enumerate(value))
    return new("a:gradFill", new("a:gsLst", *stops), new("a:lin", ang=5400000, scaled=0))


def set_fill(properties: Element, value: str | Sequence[str], name: str) -> None:
    with field(name):
        put(properties, paint(value), FILLS)


def set_opacity(properties: Element, opacity: float) -> None:
    amount = scaled(opacity, 0, 1, 1e5, "opacity")
    for fill in properties.iterchildren(A + "solidFill", A + "gradFill"):
        for tone in [element for element in fill.iter() if element.tag.endswith("Clr")]:
            drop(tone, "alpha")
            tone.extend([new("a:alpha", val=amount)] if opacity < 1 else [])


def set_line(properties: Element, spec: Spec) -> None:
    line = ensure(properties, "a:ln")
    if "line" in spec:
        set_fill(line, spec["line"], "line")
    if "line_width" in spec:
        assign(line, w=emu(spec["line_width"], "line_width", low=0, high=1584))
    if "dash" in spec:
        put(line, new("a:prstDash", val={"dot": "sysDot"}.get(spec["dash"], spec["dash"])), "custDash")
    if "arrow" in spec:
        for tag, end in (("a:headEnd", "start"), ("a:tailEnd", "end")):
            put(line, new(tag, type="triangle" if spec["arrow"] in (end, "both") else "none"))


def set_link(owner: Element, link: str | int | None, slide: Slide) -> None:
    """Make a run's or a shape's properties lead to an address, to a slide, or nowhere."""
    package = slide.deck.package
    if isinstance(link, int):
        key = package.relate(slide.part, "slide", slide.deck.slide(link).part)
        put(owner, new("a:hlinkClick", r_id=key, action="ppaction://hlinksldjump"))
    elif not link:
        drop(owner, "hlinkClick")
    elif _ADDRESS.fullmatch(link):
        from urllib.parse import quote as escape

        address = escape(link, safe="%/:?#[]@!$&'()*+,;=")
        put(owner, new("a:hlinkClick", r_id=package.relate(slide.part, "hyperlink", address, external=True)))
    else:
        raise EditError(f"{quote(link)} is not allowed. Use a slide's number, or start with https://, mailto: or tel:")
