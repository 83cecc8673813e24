"""How each slide should look at thumbnail size, and which parts of that look are certain.

The embedded renderer carries its own fonts, so this is the same on every machine.
"""

import io
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import rpptx
from PIL import Image

from ...base.errors import InputError
from ...documents.deck.deck import Deck, Slide
from ...documents.deck.inherit import FURNITURE
from ...documents.deck.model import Shape
from ...documents.deck.render.simplify import simplify_image, simplify_shapes
from ...documents.deck.xml import A, P, find
from .boxes import Box, grown, scaled, union
from .shown import outline
from .words import HAN

WIDTH, _SMALL_TYPE = 300, 4.5  # pixels
_OVERSAMPLING = 2  # drawn at one to one, small type is mostly noise
_NEEDS_FONT = re.compile(f"[{HAN}\u3040-\u30ff\uac00-\ud7af]")
_UNSTEADY = re.compile(
    f"[\u2003\u0370-\u1dff\u2070-\u218f\u2200-\u2bff]|[{HAN}][!-~]|[!-~][{HAN}]"
)  # tabs, borrowed glyphs, and spacing by script
_DRAWN_FREELY = ("chart", "smartart", "media", "object")
_RASTERS = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff")
_EFFECTS = tuple(
    A + name
    for name in (
        "duotone",
        "clrChange",
        "lum",
        "grayscl",
        "biLevel",
        "tile",
        "sp3d",
        "prstTxWarp",
        "reflection",
        "glow",
        "softEdge",
        "pattFill",
    )
)


@dataclass
class Block:
    """A paragraph. Boxes are in pixels."""

    text: str
    lines: list[Box]
    room: Box
    """Where its lines could be in another font."""
    style: str
    """Paragraphs of one style are drawn alike, or not, together."""
    wraps: bool


@dataclass
class Reference:
    number: int
    image: Image.Image
    blocks: list[Block] = field(default_factory=list)
    loose: list[Box] = field(default_factory=list)
    """Tables and turned text: something is there, but its lines may be anywhere."""
    free: list[Box] = field(default_factory=list)
    """Charts and effects, which each program draws its own way."""
    pictures: list[Box] = field(default_factory=list)
    known_background: bool = True


def references(data: bytes) -> list[Reference]:
    """One for each slide that is not hidden."""
    deck = Deck(data)
    scale = (WIDTH - 0.01) / deck.size[0]
    if not 0.2 < deck.size[1] / deck.size[0] < 5:
        raise InputError("the deck's slides have no usable size")
    shapes = {slide.number: slide.inherited_shapes() + slide.shapes() for slide in deck.slides if not slide.hidden}
    fonts = _simplify(deck, shapes, scale)
    try:
        presentation = rpptx.Presentation.from_bytes(deck.package.to_bytes())
        drawn, notes = presentation.render_all_slides_with_diagnostics(72 * scale * _OVERSAMPLING, fonts=fonts)
        frames = presentation.text_layout(fonts=fonts)
    except BaseException as error:  # a panic in Rust is not an Exception
        if isinstance(error, KeyboardInterrupt | MemoryError):
            raise
        raise InputError(f"the deck cannot be drawn: {error}") from error
    by_slide = defaultdict(list)
    for frame in frames:
        by_slide[frame.slide_index + 1].append(frame)
    found = []
    for number, on_slide in shapes.items():
        reference = Reference(number, Image.open(io.BytesIO(drawn[number - 1])).convert("RGB").reduce(_OVERSAMPLING))
        _mark_uncertain(reference, deck.slide(number), on_slide, scale)
        if any("background" in note for note in notes) and deck.slide(number).background().kind != "solid":
            reference.known_background = False
        _mark_text(reference, by_slide[number], on_slide, scale)
        found.append(reference)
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
    for master in deck.masters:  # rpptx would match a layout's placeholder to the master's by number, not by kind
        for placeholder in master.root.iter(P + "ph"):
            placeholder.attrib.pop("idx", None)
    for text in (text for slide in slides for text in slide.root.iter(A + "t") if "\t" in (text.text or "")):
        text.text = text.text.replace("\t", "\u2003")
    if not any(_NEEDS_FONT.search("".join(slide.root.itertext())) for slide in slides):
        return []
    from ...documents.deck.render.glyphs import Lender

    lender = Lender()
    for slide in slides:
        lender.adapt(slide.root)
    return list(lender.fonts.items())


def _mark_uncertain(reference: Reference, slide: Slide, shapes: list[Shape], scale: float) -> None:
    owners = (slide.deck.package.xml(part) for part in (slide.part, slide.design.layout, slide.design.master) if part)
    stated = next((found for root in owners if (found := find(root, "p:cSld/p:bg")) is not None), None)
    if stated is not None and slide.background().kind != "solid":
        reference.known_background = find(stated, "p:bgRef") is None and not _has_effects(stated)
    for shape in shapes:
        box = scaled(outline(shape), scale)
        image = shape.part if shape.kind == "picture" else shape.fill.image
        if shape.kind == "group" or shape.hidden:
            continue
        unusual = (shape.kind == "picture" or image) and not (image or "").lower().endswith(_RASTERS)
        if shape.kind in _DRAWN_FREELY or shape.placeholder == "media" or unusual or _has_effects(shape.element):
            reference.free.append(box)
        elif shape.text.strip() and any(
            body.get("vert", "horz") != "horz" for body in shape.element.iter(A + "bodyPr")
        ):
            reference.free.append(grown(box, 12, WIDTH))
        elif shape.table:
            reference.loose.append((*box[:3], box[3] + max(0.6 * (box[3] - box[1]), 8 * len(shape.table.heights))))
        elif shape.kind == "picture":
            reference.pictures.append(box)


def _mark_text(reference: Reference, frames: list[Any], shapes: list[Shape], scale: float) -> None:
    written = [shape for shape in shapes if shape.text.strip() and not shape.hidden]
    for frame in frames:
        box = _box(frame.frame, scale)
        owners = [shape for shape in written if shape.id == frame.shape_id]
        shape = min(
            owners,
            key=lambda shape: abs(shape.box[0] * scale - box[0]) + abs(shape.box[1] * scale - box[1]),
            default=None,
        )
        lines = [line for line in frame.lines if line.text.strip()]
        if not shape or not shape.frame or not lines or shape.rotation or shape.frame.vertical:
            continue
        if abs(shape.box[0] * scale - box[0]) + abs(shape.box[1] * scale - box[1]) > 1:
            continue
        written.remove(shape)
        extent = _box(lines[0].bounds, scale)
        for line in lines:
            extent = union(extent, _box(line.bounds, scale))
        slack = 0.4 * (extent[3] - extent[1]) + 1.3 * scale * lines[0].font_size
        room = grown(extent, 0.3 * (extent[2] - extent[0]) + 3, slack)
        if shape.frame.wrap:
            room = max(room[0], min(box[0], extent[0]) - 2), room[1], min(room[2], max(box[2], extent[2]) + 2), room[3]
        shrinks = shape.frame.autofit == "shrink" and (frame.height > 0.9 * frame.usable.height or frame.font_scale < 1)
        small_capitals = any(run.get("cap") == "small" for run in shape.element.iter(A + "rPr"))
        unsteady = (
            shrinks
            or small_capitals
            or shape.placeholder in FURNITURE
            or shape.geometry not in (None, "rect", "roundRect")
        )
        paragraphs = defaultdict(list)
        for line in lines:
            paragraphs[line.paragraph_index].append(line)
        for index, own in paragraphs.items():
            runs = [run for paragraph in shape.frame.paragraphs[index : index + 1] for run in paragraph.runs]
            text = "".join(line.text for line in own).strip()
            unsure = (
                unsteady
                or _UNSTEADY.search(text)
                or any(run.field or run.baseline or run.spacing or run.link for run in runs)
            )
            fonts = sorted({run.font for run in runs if run.text.strip()})
            style = (
                "" if unsure else f"{fonts} {bool(_NEEDS_FONT.search(text))} {own[0].font_size * scale < _SMALL_TYPE}"
            )
            boxes = [_line_box(line, scale) for line in own]
            wraps = len(own) > 1 or own[0].bounds.width > 0.9 * frame.usable.width
            reference.blocks.append(Block(text, boxes, room, style, wraps))
    reference.loose += [grown(scaled(outline(shape), scale), 12) for shape in written]


def _box(bounds: Any, scale: float) -> Box:
    return scaled((bounds.x, bounds.y, bounds.x + bounds.width, bounds.y + bounds.height), scale)


def _line_box(line: Any, scale: float) -> Box:
    top, bottom = line.baseline - 0.8 * line.font_size, line.baseline + 0.2 * line.font_size
    return scaled((line.bounds.x, top, line.bounds.x + line.bounds.width, bottom), scale)


def _has_effects(element: Any) -> bool:
    return any(effect.tag != A + "lum" or effect.attrib for effect in element.iter(*_EFFECTS))
