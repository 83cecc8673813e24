"""How each slide should look at thumbnail size, and which parts of that look are certain.

The embedded renderer carries its own fonts, so this is the same on every machine.
"""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import groupby
from typing import Any

import rpptx
from PIL import Image
from PIL.TiffImagePlugin import TiffImageFile

from ...base.errors import InputError
from ...documents.deck.deck import Deck, Slide
from ...documents.deck.inherit import FURNITURE
from ...documents.deck.model import Shape, TextFrame
from ...documents.deck.render.simplify import simplify_image, simplify_shapes
from ...documents.deck.text_layout import lay_out, text_box
from ...documents.deck.xml import A, find
from .boxes import Box, grown, scaled, union
from .shown import ShownSlide, outline, visible_slides
from .words import HAN

WIDTH, _SMALL_TYPE = 300, 4.5  # pixels
_OVERSAMPLING = 2  # drawn at one to one, small type is mostly noise
_NEEDS_FONT = re.compile(f"[{HAN}\u3040-\u30ff\uac00-\ud7af]")
_UNSTEADY = re.compile(
    f"[\t\u0370-\u1dff\u2070-\u218f\u2200-\u2bff]|[{HAN}][!-~]|[!-~][{HAN}]"
)  # tabs, borrowed glyphs, and spacing by script
_BOXES = (None, "rect", "roundRect")
_DRAWN_FREELY = ("chart", "smartart", "media", "object")
_RASTERS = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff")
_EFFECT_NAMES = "duotone clrChange lum grayscl biLevel tile sp3d prstTxWarp reflection glow softEdge pattFill"
_EFFECTS = tuple(A + name for name in _EFFECT_NAMES.split())


@dataclass
class Block:
    """A paragraph. Boxes are in pixels."""

    text: str
    lines: list[Box]
    room: Box
    """Where its lines could be in another font."""
    style: str
    """Paragraphs of one style are drawn alike, or not, together."""
    fonts: str
    wraps: bool
    drifts: bool
    """It may lie anywhere across its room."""


@dataclass
class Reference:
    number: int
    image: Image.Image
    blocks: list[Block] = field(default_factory=list)
    loose: list[Box] = field(default_factory=list)
    """Tables and turned text: something is there, but its lines may be anywhere."""
    free: list[Box] = field(default_factory=list)
    """Charts and effects, which each program draws its own way."""
    filled: list[Box] = field(default_factory=list)
    """Those of the tables and charts that no program leaves blank."""
    pictures: list[Box] = field(default_factory=list)
    known_background: bool = True


def references(data: bytes, slides: Sequence[ShownSlide] = ()) -> list[Reference]:
    """One for each slide that is not hidden. A caller that has already read those `slides` can pass them."""
    deck = slides[0].slide.deck if slides else Deck(data)
    scale = (WIDTH - 0.01) / deck.size[0]
    if not 0.2 < deck.size[1] / deck.size[0] < 5:
        raise InputError("the deck's slides have no usable size")
    shapes = {slide.number: slide.layers for slide in slides or visible_slides(deck)}
    plain = Deck(data)  # simplifying changes the trees that the shapes point into
    fonts = _simplify(plain, shapes, scale)
    try:
        presentation = rpptx.Presentation.from_bytes(plain.package.to_bytes())
        drawn = presentation.render_slides(dpi=72 * scale * _OVERSAMPLING, format="tiff", fonts=fonts)
    except BaseException as error:  # a panic in Rust is not an Exception
        if isinstance(error, KeyboardInterrupt | MemoryError):
            raise
        raise InputError(f"the deck cannot be drawn: {error}") from error
    pages, found = TiffImageFile(io.BytesIO(drawn)), []
    for number, on_slide in shapes.items():
        pages.seek(number - 1)
        image = pages if pages.mode == "RGB" else pages.convert("RGB")
        found.append(reference := Reference(number, image.reduce(_OVERSAMPLING)))
        reference.known_background = _background_is_drawn(deck.slide(number), reference.image)
        for shape in on_slide:
            if shape.kind != "group" and not shape.hidden:
                _mark(reference, shape, scale)
    return found


def _simplify(deck: Deck, shapes: dict[int, list[Shape]], scale: float) -> list[tuple[str, bytes]]:
    """Make the deck quick and safe to draw. Returns the fonts that it then needs."""
    package, slides = deck.package, [deck.slide(number) for number in shapes]
    sizes: dict[str, tuple[int, int]] = {}
    uses = [(slide.background().image, (0, 0, *deck.size), (0, 0, 0, 0)) for slide in slides]
    uses += [
        (s.part if s.kind == "picture" else s.fill.image, s.box, s.crop) for found in shapes.values() for s in found
    ]
    for part, (x0, y0, x1, y1), (left, top, right, bottom) in uses:
        if part and part in package:
            size = scale * (x1 - x0) / max(1 - left - right, 0.01), scale * (y1 - y0) / max(1 - top - bottom, 0.01)
            known = sizes.get(part, (1, 1))
            sizes[part] = max(round(size[0]), known[0]), max(round(size[1]), known[1])
    for part, size in sizes.items():
        simplify_image(package, part, size)
    for part in {part for slide in slides for part in (slide.part, slide.design.layout, slide.design.master) if part}:
        simplify_shapes(package, part)
    if not any(_NEEDS_FONT.search("".join(slide.root.itertext())) for slide in slides):
        return []
    from ...documents.deck.render.glyphs import Lender

    lender = Lender()
    for slide in slides:
        lender.adapt(slide.root)
    return list(lender.fonts.items())


def _background_is_drawn(slide: Slide, image: Image.Image) -> bool:
    """The renderer leaves some gradients and a theme's textures white."""
    owners = (slide.deck.package.xml(part) for part in (slide.part, slide.design.layout, slide.design.master) if part)
    stated = next((found for root in owners if (found := find(root, "p:cSld/p:bg")) is not None), None)
    kind = slide.background().kind
    if stated is None or kind == "solid":
        return True
    left_white = kind == "gradient" and image.convert("L").histogram()[255] > 0.2 * image.width * image.height
    return not (left_white or _has_effects(stated) or find(stated, "p:bgRef") is not None)


def _mark(reference: Reference, shape: Shape, scale: float) -> None:
    box = scaled(outline(shape), scale)
    image = shape.part if shape.kind == "picture" else shape.fill.image
    unusual = (shape.kind == "picture" or image) and not (image or "").lower().endswith(_RASTERS)
    if shape.table or (shape.kind == "chart" and shape.part and "chartEx" not in shape.part):
        reference.filled.append(box)
    if shape.kind in _DRAWN_FREELY or shape.placeholder == "media" or unusual or _has_effects(shape.element):
        reference.free.append(box)
    elif shape.table:
        reference.loose.append((*box[:3], box[3] + max(0.6 * (box[3] - box[1]), 8 * len(shape.table.heights))))
    elif shape.kind == "picture":
        reference.pictures.append(box)
    elif shape.frame and shape.text.strip():
        if shape.frame.vertical:
            reference.free.append(grown(box, 16, WIDTH))
        elif shape.rotation or any(run.spacing > run.size / 2 for p in shape.frame.paragraphs for run in p.runs):
            reference.loose.append(grown(box, 12, 12 if shape.rotation else WIDTH))
        else:
            reference.blocks += _blocks(shape, shape.frame, scale)


def _blocks(shape: Shape, frame: TextFrame, scale: float) -> Iterator[Block]:
    layout, box = lay_out(frame, text_box(shape)), scaled(text_box(shape), scale)
    if not layout.lines:
        return
    extent = scaled(reduce(union, (line.box for line in layout.lines)), scale)
    slack = 0.4 * (extent[3] - extent[1]) + 1.5 * scale * layout.lines[0].size
    room = grown(extent, 0.3 * (extent[2] - extent[0]) + 8, slack)
    left, _, right, _ = grown(union(scaled(shape.box, scale), extent), 2)
    if not frame.wrap:  # LibreOffice centres such text in its box
        room = min(room[0], left), room[1], max(room[2], right), room[3]
    elif len(layout.lines) > 1:
        room = left, room[1], right, room[3]
    else:
        room = max(room[0], left), room[1], min(room[2], right), room[3]
    shrinks = frame.autofit == "shrink" and (scale * layout.height > 0.92 * (box[3] - box[1]) or frame.font_scale < 1)
    small_capitals = any(run.get("cap") == "small" for run in shape.element.iter(A + "rPr"))
    unsteady = shrinks or small_capitals or shape.placeholder in FURNITURE or shape.geometry not in _BOXES
    for _, group in groupby(layout.lines, lambda line: id(line.paragraph)):
        lines = list(group)
        text, runs = lines[0].paragraph.text.strip(), lines[0].paragraph.runs
        fonts = sorted({run.font for run in runs if run.text.strip()})
        style = f"{fonts} {bool(_NEEDS_FONT.search(text))} {lines[0].size * scale < _SMALL_TYPE}"
        if unsteady or _UNSTEADY.search(text) or any(r.field or r.baseline or r.spacing or r.link for r in runs):
            style = ""
        boxes = [scaled(line.box, scale) for line in lines]
        usable = box[2] - box[0] - scale * (frame.insets[0] + frame.insets[2] + lines[0].paragraph.margin)
        wraps = len(boxes) > 1 or (frame.wrap and boxes[0][2] - boxes[0][0] > 0.9 * usable)
        yield Block(text, boxes, room, style, str(fonts), wraps, wraps or not frame.wrap)


def _has_effects(element: Any) -> bool:
    return any(
        effect.get("prst") != "textNoShape" and (effect.tag != A + "lum" or effect.attrib)
        for effect in element.iter(*_EFFECTS)
    )
