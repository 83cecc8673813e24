"""Slides as small JSON, in the shape that an edit takes back. What is absent has its plain default."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from .charts import Json, read_chart
from .deck import Slide, Source, as_deck, plain_text
from .model import Fill, Paragraph, Run, Shape, Table, TextFrame
from .xml import TRUE, A, Element, P, find, find_all, number, qualified

RUN_KEYS = ("font", "size", "color", "bold", "italic", "underline", "strike", "baseline", "highlight", "link")
PARAGRAPH_KEYS = ("align", "bullet", "level")
KEYS = RUN_KEYS + PARAGRAPH_KEYS
PLAIN = (None, None, None, False, False, False, False, 0, None, None, "left", False, 0)
_WORDED = ("shapes", "notes", "text", "name", "alt", "rows", "chart", "title", "categories", "series")
_LONGEST_MATCH = 24
_GIVEN_NAME = re.compile(
    r"(.*Placeholder|Title|Subtitle|Text ?Box|Text|Picture|Image|Table|Chart|Diagram|Group|Oval|Freeform.*|Line|Object"
    r"|.*Rectangle.*|.*Arrow.*|.*Connector.*|(Auto|Custom)?Shape) \d+|Google Shape;.*|",
    re.IGNORECASE,
)


def read_deck(deck: Source, slides: Iterable[int] | None = None, full: bool = False, find: str | None = None) -> Json:
    """The slides with these numbers, or all.

    `full` adds the layout, every name, and the settings of text frames. `find` keeps the slides that have that text, in
    any case, in a shape, a table, a chart or the notes.
    """
    deck = as_deck(deck)
    chosen = deck.slides if slides is None else [deck.slide(number) for number in slides]
    found = [read_slide(slide, full) for slide in chosen]
    return {"slides": [slide for slide in found if _mentions(slide, find.casefold())] if find else found}


def outline_deck(deck: Source) -> Json:
    """The slide size, the layouts, and a line for each slide."""
    deck = as_deck(deck)
    layouts = {}
    for layout in deck.layouts:
        layouts.setdefault(layout.name, " ".join(layout.roles))
    return {"size": rounded(deck.size), "layouts": layouts, "slides": [_outline(slide) for slide in deck.slides]}


def read_slide(slide: Slide, full: bool = False) -> Json:
    found: Json = {"slide": slide.number}
    if full and (layout := slide.layout):
        found["layout"] = layout.name
    if slide.hidden:
        found["hidden"] = True
    if (background := fill_value(slide.background())) != "#FFFFFF":
        found["background"] = background
    animated = {target.get("spid") for target in _timing(slide)}
    found["shapes"] = [
        {"id": key, **read_shape(slide, shape, full), **({"animated": True} if str(shape.id) in animated else {})}
        for key, shape in by_id(slide.shapes()).items()
    ]
    if notes := slide.notes:
        found["notes"] = notes
    return found


def by_id(shapes: Sequence[Shape]) -> dict[int | str, Shape]:
    """Some writers give two shapes one id. The second is then known as "7#2"."""
    found: dict[int | str, Shape] = {}
    repeats: Counter[int] = Counter()
    for shape in shapes:
        if shape.id in found:
            repeats[shape.id] += 1
        found[f"{shape.id}#{repeats[shape.id] + 1}" if shape.id in found else shape.id] = shape
    return found


def read_shape(slide: Slide, shape: Shape, full: bool = False) -> Json:
    found: Json = {}
    if shape.placeholder:
        found["placeholder"] = shape.placeholder
    if full or shape.kind != "text":
        found["type"] = shape.geometry or "rect" if shape.kind == "shape" else shape.kind
    if full or not _GIVEN_NAME.fullmatch(shape.name):
        found["name"] = shape.name
    if shape.group:
        found["group"] = shape.group.id
    found["box"] = rounded(shape.box)
    if shape.rotation:
        found["rotation"] = rounded([shape.rotation])[0]
    if shape.fill.kind != "none":
        found["fill"] = fill_value(shape.fill)
        if shape.fill.opacity < 1:
            found["opacity"] = round(shape.fill.opacity, 2)
    if shape.line:
        found["line"] = shape.line.color
        if full:
            found["line_width"] = round(shape.line.width, 2)
    if shape.frame and (shape.kind == "text" or shape.text.strip()):
        found |= read_text(shape.frame)
        if full:
            frame = shape.frame
            found |= {"anchor": frame.anchor, "autofit": frame.autofit, "wrap": frame.wrap}
            found["insets"] = rounded(frame.insets)
    elif shape.kind == "text":
        found["text"] = ""
    if shape.table:
        found |= _table(shape.table, find(shape.element, "a:graphic/a:graphicData/a:tbl/a:tblPr"), full)
    if shape.part:
        found |= _content(slide, shape, shape.part)
    if shape.alt:
        found["alt"] = shape.alt
    if shape.link:
        found["click"] = shape.link
    if shape.hidden:
        found["hidden"] = True
    return found


def rounded(values: Iterable[float]) -> list[float]:
    """To a tenth of a point, with no ".0"."""
    return [tenths // 10 if (tenths := round(value * 10)) % 10 == 0 else tenths / 10 for value in values]


def fill_value(fill: Fill) -> str | list[str]:
    """A colour, the colours of a gradient, or the name of another kind of fill."""
    return fill.colors[0] if fill.kind == "solid" else list(fill.colors) if fill.kind == "gradient" else fill.kind


def read_text(frame: TextFrame) -> Json:
    """The text, the style of most of it, and `spans` for the paragraphs and words that differ."""
    stretches = [_stretches(paragraph) for paragraph in frame.paragraphs]
    written = [pieces for pieces in stretches if any(text.strip() for text, _ in pieces)] or stretches[:1]
    usual = _usual([piece for pieces in written for piece in pieces])
    found = {"text": frame.text, **_differences(usual, PLAIN)}
    if frame.font_scale < 1:
        found["shrunk"] = round(frame.font_scale, 3)
    if spans := _spans(stretches, usual):
        found["spans"] = spans
    return found


def _mentions(value: Any, text: str) -> bool:
    if isinstance(value, dict):
        value = [value.get(key) for key in _WORDED]
    return (
        any(_mentions(item, text) for item in value) if isinstance(value, list) else text in str(value or "").casefold()
    )


def _style(run: Run, paragraph: Paragraph) -> tuple[Any, ...]:
    size = int(run.size) if run.size % 1 == 0 else run.size
    bullet = "number" if paragraph.bullet == "number" else bool(paragraph.bullet)
    look = run.font, size, run.color, run.bold, run.italic, run.underline, run.strike, round(run.baseline)
    return *look, run.highlight, run.link, paragraph.align, bullet, paragraph.level


def _stretches(paragraph: Paragraph) -> list[tuple[str, tuple[Any, ...]]]:
    """A paragraph's text, cut only where its style changes."""
    runs = paragraph.runs or [paragraph.end]
    if len(runs) == 1:
        return [(runs[0].text, _style(runs[0], paragraph))]
    groups = groupby(runs, lambda run: _style(run, paragraph))
    return [("".join([run.text for run in group]), style) for style, group in groups]


def _usual(pieces: list[tuple[str, tuple[Any, ...]]]) -> tuple[Any, ...]:
    """For each property, the value that most characters have."""
    weights: dict[tuple[Any, ...], int] = {}
    for text, style in pieces:
        weights[style] = weights.get(style, 0) + len(text.strip())
    if len(weights) <= 1:
        return next(iter(weights), PLAIN)
    usual = []
    for values in zip(*weights, strict=True):
        totals = dict.fromkeys(values, 0)
        for value, weight in zip(values, weights.values(), strict=True):
            totals[value] += weight
        usual.append(max(totals, key=totals.__getitem__))
    return tuple(usual)


def _differences(style: tuple[Any, ...], base: tuple[Any, ...]) -> Json:
    return {key: value for key, value, other in zip(KEYS, style, base, strict=True) if value != other}


def _spans(stretches: list[list[tuple[str, tuple[Any, ...]]]], usual: tuple[Any, ...]) -> list[Json]:
    paragraphs: dict[tuple[Any, ...], list[int]] = {}
    words = []
    for index, pieces in enumerate(stretches, 1):
        line = "".join([text for text, _ in pieces])
        if not line.strip():
            continue
        own, start = _usual(pieces), 0
        if own != usual:
            paragraphs.setdefault(own, []).append(index)
        for text, style in pieces:
            if style != own and text.strip():
                quotable = len(text) <= _LONGEST_MATCH and line.count(text) == 1
                where = {"match": text} if quotable else {"chars": [start, start + len(text)]}
                words.append({**({"para": index} if len(stretches) > 1 else {}), **where, **_differences(style, own)})
            start += len(text)
    return [{"para": _one(indexes), **_differences(style, usual)} for style, indexes in paragraphs.items()] + words


def _one(numbers: Sequence[int]) -> int | list[int]:
    return numbers[0] if len(numbers) == 1 else list(numbers)


def _table(table: Table, properties: Element, full: bool) -> Json:
    found: Json = {"rows": [[cell.frame.text for cell in row] for row in table.cells], "widths": rounded(table.widths)}
    if full:
        found["heights"] = rounded(table.heights)
        for name, switch in (("header", "firstRow"), ("banded", "bandRow")):
            found[name] = properties is not None and properties.get(switch) in TRUE
    shown = {(y, x): cell for y, row in enumerate(table.cells, 1) for x, cell in enumerate(row, 1) if not cell.covered}
    if merged := [[y, x, y + c.rows - 1, x + c.columns - 1] for (y, x), c in shown.items() if c.rows * c.columns > 1]:
        found["merged"] = merged
    pieces = {
        place: [piece for paragraph in cell.frame.paragraphs for piece in _stretches(paragraph)]
        for place, cell in shown.items()
        if cell.frame.text.strip()
    }
    usual = _usual([piece for own in pieces.values() for piece in own])
    columns: dict[tuple[int, tuple[Any, ...]], list[int]] = {}
    for (y, x), cell in shown.items():
        style = _differences(_usual(pieces[y, x]), usual) if (y, x) in pieces else {}
        style |= {"fill": cell.fill.colors[0]} if cell.fill.colors else {}
        for setting in style.items():
            columns.setdefault((y, setting), []).append(x)
    rows: dict[tuple[tuple[int, ...], tuple[Any, ...]], list[int]] = {}
    for (y, setting), xs in columns.items():
        whole = len(xs) == sum(not cell.covered for cell in table.cells[y - 1])
        rows.setdefault((() if whole else tuple(xs), setting), []).append(y)
    blocks: dict[tuple[tuple[int, ...], tuple[int, ...]], Json] = {}
    for (xs, (name, value)), ys in rows.items():
        blocks.setdefault((tuple(ys), xs), {"row": _one(ys), **({"col": _one(xs)} if xs else {})})[name] = value
    return found | _differences(usual, PLAIN) | ({"cells": list(blocks.values())} if blocks else {})


def _content(slide: Slide, shape: Shape, part: str) -> Json:
    package = slide.deck.package
    if shape.kind == "chart":
        return {"chart": read_chart(package, part, slide.design.theme)}
    if shape.kind == "smartart":
        texts = (plain_text(body) for body in package.xml(part).iter(qualified("dgm:t")))
        return {"text": "\n".join(filter(None, texts))}
    if shape.kind == "picture":
        crop = {"crop": [round(side, 3) or 0 for side in shape.crop]} if any(shape.crop) else {}
        return {"image": part.rpartition("/")[2], **crop}
    return {}


def _timing(slide: Slide) -> Iterable[Element]:
    timing = find(slide.root, "p:timing")
    return () if timing is None else timing.iter(P + "spTgt")


def _outline(slide: Slide) -> Json:
    tree, layout = slide.tree, slide.layout
    bodies = (plain_text(body) for body in tree.iter(P + "txBody"))
    found: Json = {"slide": slide.number, "layout": layout.name if layout else "", "title": slide.title}
    if not found["title"]:
        found["starts"] = next(filter(str.strip, bodies), "")[:60]
    graphics = [
        (data.get("uri", "").rpartition("/")[2], data.getparent().getparent()) for data in tree.iter(A + "graphicData")
    ]
    for kind, element in [*graphics, *(("picture", picture) for picture in find_all(tree, "p:pic"))]:
        if name := {"table": "tables", "chart": "charts", "chartex": "charts", "picture": "pictures"}.get(kind):
            found.setdefault(name, []).extend(int(number(e.get("id"))) for e in find_all(element[0], "p:cNvPr"))
    found |= {"notes": bool(slide.notes), "hidden": slide.hidden}
    return {name: value for name, value in found.items() if value}
