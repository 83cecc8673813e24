"""Adds a shape, or changes one. A property that is as it was read is left alone."""

from typing import Any

from ..deck import Slide
from ..geometry import Placement, transform_of
from ..model import Shape
from ..read import read_shape
from ..rules import PRESETS
from ..xml import EMU, FILLS, Element, assign, ensure, find, insert, new, put
from . import pictures
from .batch import Batch, find_shape, resolve
from .creating import CONTENTS, check_preset, create, preset_geometry
from .placing import PLACE_KEYS, connect, place, placement, wanted_placement
from .schema import EditError, field, not_allowed
from .specs import STYLE_KEYS
from .tables import edit_table
from .text import edit_text, new_body, set_frame
from .values import Spec, changed, paint, scaled, set_fill, set_line, set_link, set_opacity

_ANY = ("name", "alt", "hidden", "click", *PLACE_KEYS)
_LINE = ("line", "line_width", "dash", "arrow")
_OUTLINE = ("type", "adjust", "flip", *_LINE)
_FRAME = ("anchor", "autofit", "wrap", "insets")
_TEXT = ("text", "append", "spans", *STYLE_KEYS, *_FRAME)
_TABLE = ("rows", "cells", "widths", "heights", "header", "banded", "merged")
_SMALLEST_SCALE = 0.5
_FIELDS = {
    "text": (*_TEXT, "fill", "opacity", *_OUTLINE),
    "shape": (*_TEXT, "fill", "opacity", *_OUTLINE),
    "line": (*_OUTLINE, "connect"),
    "picture": (*pictures.KEYS, "fill", *_OUTLINE),
    "table": (*_TABLE, *STYLE_KEYS, "fill", "anchor", "insets"),
    "chart": ("chart",),
    "group": ("flip",),
}


def add_shape(batch: Batch, slide: Slide, spec: Spec, slot: Shape | None = None) -> int:
    """Returns the new shape's id."""
    spec = {
        key: value for key, value in spec.items() if key not in ("id", "placeholder", "group", "animated", "shrunk")
    }
    shape = resolve(slide, create(batch, slide, spec, slot))
    _apply(batch, slide, shape, spec)
    return shape.id


def update_shape(batch: Batch, slide: Slide, shape: Shape, spec: Spec) -> bool:
    """Whether there was anything to change."""
    spec = _changes(read_shape(slide, shape, full=True), spec)
    if shape.placeholder and shape.kind == "text" and not shape.text and any(key in spec for key in CONTENTS):
        add_shape(batch, slide, spec, shape)
    elif spec:
        _apply(batch, slide, shape, spec)
    return bool(spec)


def _changes(now: Spec, spec: Spec) -> dict[str, Any]:
    """What differs from the shape as read. A style that only most of the text has is a change, if given alone."""
    changes = {key: value for key, value in changed(now, spec).items() if key not in ("id", "animated", "shrunk")}
    if "level" in changes:  # another level inherits other styles
        changes |= {key: spec[key] for key in STYLE_KEYS if key in spec}
    for name in ("spans", "cells"):
        parts = now.get(name, ())
        if name not in spec:
            changes |= {key: spec[key] for key in STYLE_KEYS if key in spec and any(key in part for part in parts)}
            continue
        overwritten = set() if "text" in changes else changes.keys() & set(STYLE_KEYS)
        changes[name] = [part for part in spec[name] if part not in parts or overwritten & part.keys()]
        if not changes[name]:
            del changes[name]
    return changes


def _apply(batch: Batch, slide: Slide, shape: Shape, spec: Spec) -> None:
    allowed = (*_FIELDS.get(shape.kind, ()), *_ANY)
    for key in spec:
        if key not in allowed:
            hint = " Use replace_text for its words." if shape.kind == "smartart" else ""
            raise EditError(f"cannot be set on this {shape.kind}.{hint} Use: {', '.join(allowed)}", key)
    element = shape.element
    _identify(slide, element[0][0], spec)
    if "type" in spec or "adjust" in spec:
        _set_geometry(shape, spec)
    _paint(shape, spec)
    placed = wanted_placement(shape, spec) if any(key in spec for key in PLACE_KEYS) else placement(shape)
    if any(key in spec for key in pictures.KEYS):
        placed = _edit_picture(batch, slide, shape, spec, placed)
    if placed != placement(shape) or "flip" in spec:
        place(slide, shape, placed)
    if flip := spec.get("flip"):
        across, down = (flip in (way, "both") or None for way in ("horizontal", "vertical"))
        assign(transform_of(element), flipH=across, flipV=down)
    if "connect" in spec:
        connect(element, *(find_shape(slide, key, "connect") for key in spec["connect"]))
    if shape.table:
        edit_table(slide, element, spec)
    elif "chart" in spec:
        from .chart import edit_chart

        with field("chart"):
            edit_chart(slide, shape.part, spec["chart"])
    elif any(key in spec for key in _TEXT):
        body = find(element, "p:txBody")
        body = insert(element, new_body()) if body is None else body
        edit_text(slide, body, spec)
        set_frame(body, spec)
    if shape.kind in ("text", "shape") and any(key in spec for key in (*_TEXT, *PLACE_KEYS)):
        _autofit(slide, shape, spec)


def _autofit(slide: Slide, shape: Shape, spec: Spec) -> None:
    """PowerPoint fits text only while someone types, so the result of fitting has to be stored.

    Text that shrinks is always fitted again. A shape grows only on request, since its neighbours do not move.
    """
    mode = spec.get("autofit", "shrink" if shape.frame and shape.frame.autofit == "shrink" else "none")
    if mode == "none" or not (shape := resolve(slide, shape.element)).frame or not shape.text:
        return
    from ..text_layout import fitting_scale, lay_out, text_box

    frame, box = shape.frame, text_box(shape)
    overflow = lay_out(frame, box).height - (box[3] - box[1])
    if mode == "grow" and not frame.vertical and "box" not in spec and "height" not in spec:
        now = placement(shape)
        place(slide, shape, now._replace(height=max(EMU, now.height + overflow * EMU)))
    elif mode == "shrink" and (overflow > 1 or frame.font_scale < 1):
        scale = fitting_scale(frame, box, _SMALLEST_SCALE) or _SMALLEST_SCALE
        fitted = new("a:normAutofit", fontScale=round(scale * 1e5) if scale < 1 else None)
        put(ensure(shape.element, "p:txBody/a:bodyPr"), fitted, "noAutofit spAutoFit")


def _identify(slide: Slide, identity: Element, spec: Spec) -> None:
    assign(identity, **{name: spec[key] for key, name in (("name", "name"), ("alt", "descr")) if key in spec})
    if "hidden" in spec:
        assign(identity, hidden=spec["hidden"] or None)
    if "click" in spec:
        with field("click"):
            set_link(identity, spec["click"], slide)


def _paint(shape: Shape, spec: Spec) -> None:
    if shape.table or not any(key in spec for key in ("fill", "opacity", *_LINE)):
        return
    properties = ensure(shape.element, "p:spPr")
    if "fill" in spec:
        set_fill(properties, spec["fill"], "fill")
    elif "opacity" in spec and not shape.fill.colors:
        raise EditError("give a fill too: this shape has no colour to see through", "opacity")
    elif "opacity" in spec and find(properties, "a:solidFill") is None and find(properties, "a:gradFill") is None:
        put(properties, paint(shape.fill.colors if shape.fill.kind == "gradient" else shape.fill.colors[0]), FILLS)
    if "opacity" in spec or ("fill" in spec and shape.fill.opacity < 1):
        set_opacity(properties, spec.get("opacity", shape.fill.opacity))
    if any(key in spec for key in _LINE):
        set_line(properties, spec if shape.line else {"line": "tx1", **spec})


def _set_geometry(shape: Shape, spec: Spec) -> None:
    """A new preset starts with its own adjust values: PowerPoint calls a file with another's damaged."""
    preset, properties = spec.get("type", shape.geometry or "rect"), ensure(shape.element, "p:spPr")
    check_preset(preset)
    if "type" in spec and shape.kind == "text":
        assign(ensure(shape.element[0], "p:cNvSpPr"), txBox=None)
    if "type" in spec or find(properties, "a:prstGeom") is None:
        put(properties, preset_geometry(preset), "custGeom")
    guides = ensure(find(properties, "a:prstGeom"), "a:avLst")
    values = {guide.get("name"): guide.get("fmla") for guide in guides}
    for name, value in spec.get("adjust", {}).items():
        if name not in PRESETS[preset]:
            raise (
                not_allowed(name, PRESETS[preset], "adjust")
                if PRESETS[preset]
                else EditError(f"a {preset} has no adjust values", "adjust")
            )
        values[name] = f"val {scaled(value, -2e9, 2e9, 1, 'adjust', name)}"
    guides[:] = [new("a:gd", name=name, fmla=values[name]) for name in PRESETS[preset] if name in values]


def _edit_picture(batch: Batch, slide: Slide, shape: Shape, spec: Spec, frame: Placement) -> Placement:
    image = None
    with field("image"):
        if "image" in spec:
            pictures.swap_image(slide, shape.element, image := pictures.load_image(batch, spec["image"]))
        elif "fit" in spec:
            image = pictures.decode_image(slide.deck.package.read(shape.part) if shape.part else b"")
    if image:
        return pictures.fitted(shape.element, image, frame, spec)
    pictures.set_crop(shape.element, spec["crop"])
    return frame if any(key in spec for key in PLACE_KEYS[:5]) else pictures.cropped(shape, frame, spec["crop"])
