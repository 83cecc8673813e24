"""Draws a slide with rpptx, in this process, and says what it could not draw."""

import math
import re

import rpptx

from ..deck import Slide
from .extract import WITH_SHAPES, Extract
from .glyphs import Lender
from .simplify import simplify_chart, simplify_image, simplify_shapes, spell_out_styles

# rpptx's notes on things that leave the picture true. Any other note, known or not, means that something is missing.
_HARMLESS = re.compile("hyperlink|is approximate|small caps|Wingdings symbol|was ignored|interactivity|visible default")
_KINDS = ("SmartArt", "chart", "OLE", "background", "picture", "gradient", "geometry", "table")


def draw(extract: Extract, width: int) -> tuple[bytes | None, tuple[str, ...]]:
    """A PNG, if one could be made, and the kinds of content that it lacks."""
    package, lender = extract.to_package(), Lender()
    scale = (width - 0.01) / extract.slide.deck.size[0]  # rpptx rounds its canvas up
    has_images = any(part.kind == "image" for part in extract.parts)
    shown = _picture_sizes(extract.slide, 1.5 * scale) if has_images else {}  # sharper than one to one
    spell_out_styles(package.xml(extract.slide.part), extract.slide)
    for part in extract.parts:
        if part.kind in WITH_SHAPES:
            simplify_shapes(package, part.name)
            lender.adapt(package.xml(part.name))
        elif part.kind == "chart":
            simplify_chart(package, part.name)
            lender.check(package.xml(part.name))
        elif part.kind == "image":
            simplify_image(package, part.name, shown.get(part.name))
    try:
        presentation = rpptx.Presentation.from_bytes(package.to_bytes())
        png, notes = presentation.render_slide_to_png_with_diagnostics(0, 72 * scale, fonts=list(lender.fonts.items()))
    except BaseException as error:  # a panic in Rust is not an Exception
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        png, notes = None, ()
    missing = {next((kind for kind in _KINDS if kind in note), "shape") for note in notes if not _HARMLESS.search(note)}
    if lender.unknown:
        missing.add("some characters")
    return png, tuple(sorted(missing)) if png else ("the slide",)


def _picture_sizes(slide: Slide, scale: float) -> dict[str, tuple[int, int]]:
    """The most pixels that each image is shown in, before cropping. One that also fills something is left out."""
    shapes = slide.inherited_shapes() + slide.shapes()
    fills = {slide.background().image, *(shape.fill.image for shape in shapes)}
    sizes: dict[str, tuple[int, int]] = {}
    for shape in shapes:
        if shape.kind == "picture" and shape.part and shape.part not in fills:
            (x0, y0, x1, y1), (left, top, right, bottom) = shape.box, shape.crop
            width = math.ceil(scale * (x1 - x0) / max(0.01, 1 - left - right))
            height = math.ceil(scale * (y1 - y0) / max(0.01, 1 - top - bottom))
            known = sizes.get(shape.part, (1, 1))
            sizes[shape.part] = max(known[0], width), max(known[1], height)
    return sizes
