"""The XML of new shapes, which take their look from the theme."""

from collections.abc import Sequence
from copy import deepcopy
from difflib import get_close_matches
from typing import Any

from ..deck import Slide
from ..geometry import Placement
from ..inherit import placeholder_of
from ..model import Shape
from ..rules import PRESETS
from ..xml import EMU, NAMESPACES, Element, assign, new
from . import pictures
from .batch import Batch, append_shape, free_id
from .placing import PLACE_KEYS, draw_line, new_transform, placement, wanted_placement, write_placement
from .schema import EditError, field, not_allowed
from .tables import new_table
from .text import new_body
from .values import Spec, emu

CONTENTS = {"image": "picture", "rows": "table", "chart": "chart"}
_LABELS = {"text": "TextBox", "picture": "Picture", "table": "Table", "chart": "Chart", "line": "Connector"}
_SYNONYMS = {"textbox": "text", "text_box": "text", "rectangle": "rect", "oval": "ellipse", "image": "picture"}
_COMMON = "text line rect roundRect ellipse triangle diamond chevron rightArrow star5"
_ROW_HEIGHT = 30


def create(batch: Batch, slide: Slide, spec: dict[str, Any], slot: Shape | None) -> Element:
    """Add a shape in front of the others, or in the place of an empty placeholder. Keys that are used leave `spec`."""
    implied = next((kind for key, kind in CONTENTS.items() if key in spec), "line" if "connect" in spec else "text")
    kind: str = spec.pop("type", implied)
    kind = _SYNONYMS.get(kind.lower()) or kind
    if kind in CONTENTS.values() and kind != implied:
        raise EditError(f"is required for a {kind}", next(key for key, value in CONTENTS.items() if value == kind))
    key = slot.id if slot else free_id(slide)
    identity = new("p:cNvPr", id=key, name=slot.name if slot else f"{_LABELS.get(kind, 'Shape')} {key - 1}")
    role = new("p:nvPr", deepcopy(placeholder_of(slot.element)) if slot else None)
    frame = placement(slot) if slot else None
    if kind == "picture":
        element, frame = _new_picture(batch, slide, spec, identity, role, frame)
    elif kind in ("table", "chart"):
        element, frame = _new_graphic(batch, slide, spec, identity, role, frame)
    elif kind == "line" or kind[:-1].endswith("Connector"):
        element = _new_line("straightConnector1" if kind == "line" else kind, identity, role)
    else:
        element = _new_preset(kind, identity, role)
    if slot:
        slot.element.getparent().replace(slot.element, element)
    else:
        append_shape(slide, element)
    if element.tag.endswith("cxnSp") and "box" in spec:
        x0, y0, x1, y1 = (emu(side, "box") for side in spec.pop("box"))
        draw_line(element, complex(x0, y0), complex(x1, y1))
    elif frame:
        write_placement(element, frame)
    elif "connect" not in spec:
        _require_box(spec)
    return element


def check_preset(preset: str) -> None:
    if preset not in PRESETS:
        raise not_allowed(preset, dict.fromkeys([*get_close_matches(preset, PRESETS, 4), *_COMMON.split()]), "type")


def _require_box(spec: Spec) -> None:
    if "box" not in spec and not ("width" in spec and "height" in spec):
        raise EditError("is required for a new shape: give [x0, y0, x1, y1] in points", "box")


def _take_frame(spec: dict[str, Any], default: Placement, kind: Any = "shape") -> Placement:
    """The place that `spec` gives a new shape. Its keys for that are used up."""
    frame = wanted_placement(Shape(None, 0, "", kind, default.box), spec)
    for key in PLACE_KEYS[:5]:
        spec.pop(key, None)
    return frame._replace(rotation=0)


def _middle(slide: Slide, width: float, height: float) -> Placement:
    across, down = (side * EMU for side in slide.deck.size)
    return Placement((across - width) / 2, max(0, (down - height) / 2), width, height)


def _covers_title(slide: Slide, frame: Placement) -> bool:
    x0, y0, x1, y1 = frame.box
    titles = (shape.box for shape in slide.shapes() if shape.placeholder == "title" and shape.box)
    return any(x0 < right and left < x1 and y0 < bottom - 1 and top < y1 for left, top, right, bottom in titles)


def _new_picture(
    batch: Batch, slide: Slide, spec: dict[str, Any], identity: Element, role: Element, frame: Placement | None
) -> tuple[Element, Placement]:
    with field("image"):
        image = pictures.load_image(batch, spec.pop("image"))
    element = new(
        "p:pic",
        new("p:nvPicPr", identity, new("p:cNvPicPr", new("a:picLocks", noChangeAspect=1)), role),
        new("p:blipFill", pictures.new_blip(slide, image), new("a:stretch", new("a:fillRect"))),
        new("p:spPr", new_transform(), preset_geometry("rect")),
    )
    scale = EMU * min(0.75, 0.7 * slide.deck.size[0] / image.width, 0.7 * slide.deck.size[1] / image.height)
    natural = _middle(slide, image.width * scale, image.height * scale)
    placed = pictures.fitted(element, image, _take_frame(spec, frame or natural, "shape" if frame else "picture"), spec)
    for key in pictures.KEYS:
        spec.pop(key, None)
    return element, placed


def _new_graphic(
    batch: Batch, slide: Slide, spec: dict[str, Any], identity: Element, role: Element, frame: Placement | None
) -> tuple[Element, Placement]:
    width, height = (side * EMU for side in slide.deck.size)
    if "rows" in spec:
        rows: Sequence[Sequence[Any]] = spec["rows"]
        snug = len(rows) * _ROW_HEIGHT * EMU
        default = frame._replace(height=min(snug, frame.height)) if frame else _middle(slide, width * 0.85, snug)
        frame = _take_frame(spec, default)
        content = new_table(slide.deck, len(rows), len(rows[0]) if rows else 0, frame.width, frame.height)
        uri = NAMESPACES["a"].replace("main", "table")
    else:
        from .chart import new_chart

        with field("chart"):
            part, model = new_chart(batch, slide, spec.pop("chart"))
        places = filter(None, (model, Placement(width * 0.1, height * 0.24, width * 0.8, height * 0.68)))
        frame = _take_frame(spec, frame or min(places, key=lambda place: _covers_title(slide, place)))
        content, uri = new("c:chart", r_id=slide.deck.package.relate(slide.part, "chart", part)), NAMESPACES["c"]
    element = new(
        "p:graphicFrame",
        new("p:nvGraphicFramePr", identity, new("p:cNvGraphicFramePr", new("a:graphicFrameLocks", noGrp=1)), role),
        new_transform("p:xfrm"),
        new("a:graphic", new("a:graphicData", content, uri=uri)),
    )
    return element, frame


def preset_geometry(preset: str) -> Element:
    return new("a:prstGeom", new("a:avLst"), prst=preset)


def _theme_style(line: int, fill: int, text: str) -> Element:
    references = (
        ("a:lnRef", line, "accent1"),
        ("a:fillRef", fill, "accent1"),
        ("a:effectRef", 0, "accent1"),
        ("a:fontRef", "minor", text),
    )
    return new("p:style", *(new(tag, new("a:schemeClr", val=color), idx=index) for tag, index, color in references))


def _new_line(preset: str, identity: Element, role: Element) -> Element:
    check_preset(preset)
    properties = new("p:spPr", new_transform(), preset_geometry(preset))
    return new(
        "p:cxnSp", new("p:nvCxnSpPr", identity, new("p:cNvCxnSpPr"), role), properties, _theme_style(2, 0, "tx1")
    )


def _new_preset(kind: str, identity: Element, role: Element) -> Element:
    boxed, body = kind == "text", new_body()
    check_preset("rect" if boxed else kind)
    assign(body[0], wrap="square", anchor=None if boxed else "ctr")
    if not boxed:
        body[2].append(new("a:pPr", algn="ctr"))
    return new(
        "p:sp",
        new("p:nvSpPr", identity, new("p:cNvSpPr", txBox=boxed or None), role),
        new("p:spPr", new_transform(), preset_geometry("rect" if boxed else kind), new("a:noFill") if boxed else None),
        None if boxed else _theme_style(0, 1, "lt1"),
        body,
    )
