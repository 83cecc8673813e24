"""Sets and styles the text of a shape, a cell or a slide's notes."""

import re
from collections.abc import Sequence
from typing import Any

from ..deck import Slide
from ..model import Paragraph, TextFrame
from ..typography import ALIGNMENTS, ANCHORS, AUTOFITS, INSETS
from ..xml import EMU, A, Element, P, assign, drop, ensure, find, insert, new, number, put
from . import splice, timing
from .schema import EditError, field, quote
from .specs import STYLE_KEYS
from .values import Spec, chosen, color, emu, scaled, set_fill, set_link

_BULLETS = "buNone buAutoNum buChar buBlip"
_SWITCHES = {
    "bold": ("b", 1, 0),
    "italic": ("i", 1, 0),
    "underline": ("u", "sng", "none"),
    "strike": ("strike", "sngStrike", "noStrike"),
}
_RUN_KEYS = (*_SWITCHES, "font", "size", "color", "baseline", "highlight", "link")
_INDENT = 27 * EMU


def code_for(value: str, names: dict[str, str]) -> str:
    """The file's word for one of ours."""
    return next(code for code, name in names.items() if name == value)


def new_body(tag: str = "p:txBody") -> Element:
    return new(tag, new("a:bodyPr"), new("a:lstStyle"), new("a:p"))


def edit_text(slide: Slide, body: Element, spec: Spec) -> None:
    """Apply `text` and `append`, then the style for all of it, then the styles for its parts."""
    spans: list[tuple[str, Spec]] = []
    before = {splice.text_of(paragraph) for paragraph in body.iterchildren(A + "p")}
    if "text" in spec:
        lines, own = _flatten(spec["text"], 0)
        moved = splice.set_lines(body, lines or [""])
        if body.getparent().tag == P + "sp":
            timing.follow_paragraphs(slide, body.getparent()[0][0].get("id"), moved)
        spans += [("text", span) for span in own]
    if "append" in spec:
        present = [splice.text_of(paragraph) for paragraph in body.iterchildren(A + "p")]
        while present and not present[-1]:
            present.pop()
        lines, own = _flatten(spec["append"], len(present))
        splice.set_lines(body, [*present, *lines] or [""])
        spans += [("append", span) for span in own]
    _style(slide, body, {key: spec[key] for key in STYLE_KEYS if key in spec})
    for name, span in [*spans, *((f"spans[{n}]", span) for n, span in enumerate(spec.get("spans", ())))]:
        with field(name):
            _style(slide, body, span)
    _drop_typed_bullets(slide, body, before)


def set_frame(body: Element, spec: Spec) -> None:
    properties = ensure(body, "a:bodyPr")
    if "anchor" in spec:
        assign(properties, anchor=code_for(spec["anchor"], ANCHORS))
    if "wrap" in spec:
        assign(properties, wrap="square" if spec["wrap"] else "none")
    if "autofit" in spec:
        put(properties, new("a:" + code_for(spec["autofit"], AUTOFITS)), " ".join(AUTOFITS))
    if "insets" in spec:
        assign(properties, **{name: emu(size, "insets") for name, size in zip(INSETS, spec["insets"], strict=True)})


def style_run(properties: Element, style: Spec) -> None:
    """Set the character styles in `style` on an `a:rPr` or its like."""
    for key, (name, on, off) in _SWITCHES.items():
        if key in style:
            assign(properties, **{name: on if style[key] else off})
    if "size" in style:
        assign(properties, sz=scaled(style["size"], 1, 4000, 100, "size"))
    if "baseline" in style:
        assign(properties, baseline=scaled(style["baseline"], -100, 100, 1000, "baseline"))
    if "color" in style:
        set_fill(properties, style["color"], "color")
    if "font" in style:
        if not style["font"].strip():
            raise EditError("give a font's name", "font")
        put(properties, new("a:latin", typeface=style["font"]))
    if "highlight" in style:
        drop(properties, "highlight")
        if style["highlight"] not in (None, "none"):
            with field("highlight"):
                insert(properties, new("a:highlight", color(style["highlight"])))


def freeze(body: Element, frame: TextFrame) -> None:
    """Write into a body the styles that it inherited as `frame`."""
    set_frame(body, {"anchor": frame.anchor, "wrap": frame.wrap, "insets": frame.insets})
    for element, paragraph in zip(body.findall(A + "p"), frame.paragraphs, strict=True):
        keys = ("align", "line_spacing", "space_before", "space_after")
        _style_paragraph(element, {key: getattr(paragraph, key) for key in keys})
        own = assign(ensure(element, "a:pPr"), marL=emu(paragraph.margin), indent=emu(paragraph.indent))
        if paragraph.bullet and not any(child.tag.removeprefix(A) in _BULLETS.split() for child in own):
            numbered = paragraph.bullet == "number"
            insert(own, new("a:buAutoNum", type="arabicPeriod") if numbered else new("a:buChar", char="•"))
        for (piece, _, _), run in zip(splice.pieces(element), paragraph.runs, strict=True):
            if piece.tag.startswith(A):
                style = {key: getattr(run, key) for key in ("font", "color", "bold", "italic")}
                style_run(ensure(piece, "a:rPr"), style | {"size": max(1, run.size * frame.font_scale)})


def _flatten(text: str | Sequence[Any], first: int) -> tuple[list[str], list[Spec]]:
    """Structured text as plain lines, and spans for its styles. `first` paragraphs come before it."""
    lines, spans = [], []
    for item in [text] if isinstance(text, str) else text:
        item = {"text": item} if isinstance(item, str) else item
        runs = [{"text": run} if isinstance(run, str) else run for run in item.get("runs", ())]
        own = ["".join(run["text"] for run in runs).replace("\n", "\v")] if runs else item.get("text", "").split("\n")
        numbers = [first + len(lines) + n for n in range(1, len(own) + 1)]
        lines += own
        spans.append({"para": numbers, **{key: item[key] for key in STYLE_KEYS if key in item}})
        offset = 0
        for run in runs:
            if run["text"] and len(run) > 1:
                spans.append({**run, "para": numbers, "chars": (offset, offset + len(run["text"]))})
            offset += len(run["text"])
    return lines, spans


def _style(slide: Slide, body: Element, span: Spec) -> None:
    if not any(key in span for key in STYLE_KEYS):
        return
    paragraphs = body.findall(A + "p")
    indexes = chosen(span["para"], len(paragraphs), "para") if "para" in span else range(len(paragraphs))
    ranges = {index: found for index in indexes if (found := _ranges(splice.text_of(paragraphs[index]), span))}
    if not ranges and (key := "match" if "match" in span else "chars") in span:
        text = "\n".join(splice.text_of(paragraphs[index]) for index in indexes)
        raise EditError(f"{quote(span[key])} is not in the text, which is {quote(text)}", key)
    for index, found in ranges.items():
        _style_paragraph(paragraphs[index], span)
        if any(key in span for key in _RUN_KEYS):
            for properties in _run_properties(paragraphs[index], found, "match" not in span and "chars" not in span):
                style_run(properties, span)
                if "link" in span and properties.tag == A + "rPr":
                    with field("link"):
                        set_link(properties, span["link"], slide)
    if "bullet" in span:
        _set_bullets(slide, body, list(ranges), span["bullet"])


def _ranges(text: str, span: Spec) -> list[tuple[int, int]]:
    if "match" in span:
        return [found.span() for found in re.finditer(re.escape(span["match"]), text) if found[0]]
    start, end = span.get("chars", (0, len(text)))
    return [(start, end)] if "chars" not in span or 0 <= start < end <= len(text) else []


def _run_properties(paragraph: Element, ranges: list[tuple[int, int]], whole: bool) -> list[Element]:
    for offset in (edge for pair in ranges for edge in pair):
        splice.cut(paragraph, offset)
    found = [
        ensure(piece, "a:rPr")
        for piece, at, text in splice.pieces(paragraph)
        if piece.tag.startswith(A) and any(at < end and start < at + len(text) for start, end in ranges)
    ]
    if whole and (not found or find(paragraph, "a:endParaRPr") is not None):
        found.append(ensure(paragraph, "a:endParaRPr"))
    return found


def _style_paragraph(paragraph: Element, style: Spec) -> None:
    if "align" in style:
        assign(ensure(paragraph, "a:pPr"), algn=code_for(style["align"], ALIGNMENTS))
    if "level" in style:
        own, level = ensure(paragraph, "a:pPr"), scaled(style["level"], 0, 8, 1, "level")
        if own.get("marL"):  # a margin of its own would hide the change
            shifted = number(own.get("marL")) + (level - number(own.get("lvl"))) * _INDENT
            assign(own, marL=round(max(0, shifted, -number(own.get("indent")))))
        assign(own, lvl=level or None)
    if "line_spacing" in style:
        amount = scaled(style["line_spacing"], 0.1, 9.99, 1e5, "line_spacing")
        put(ensure(paragraph, "a:pPr"), new("a:lnSpc", new("a:spcPct", val=amount)))
    for key, tag in (("space_before", "a:spcBef"), ("space_after", "a:spcAft")):
        if key in style:
            put(ensure(paragraph, "a:pPr"), new(tag, new("a:spcPts", val=scaled(style[key], 0, 1584, 100, key))))


def _set_bullets(slide: Slide, body: Element, indexes: list[int], bullet: bool | str) -> None:
    """A bullet needs a hanging indent, and loses it when it goes. The layout's own bullet is preferred."""
    if isinstance(bullet, str) and bullet not in ("number", "none") and len(bullet) != 1:
        raise EditError(f'{quote(bullet)} is not allowed. Use true, false, "number" or one character', "bullet")
    paragraphs = body.findall(A + "p")
    for index in indexes:
        drop(find(paragraphs[index], "a:pPr"), _BULLETS if bullet is not True else "buNone buAutoNum")
    resolved = _resolved(slide, body)
    for index in indexes:
        own, now = ensure(paragraphs[index], "a:pPr"), resolved[index] if resolved else None
        margin, indent = (now.margin, now.indent) if now else (0, 0)
        if bullet in (False, "none"):
            insert(own, new("a:buNone"))
            if indent < 0:
                assign(own, marL=emu(max(0, margin + indent)), indent=0)
            continue
        if bullet == "number":
            put(own, new("a:buFont", typeface="+mj-lt"), "buFontTx")
            insert(own, new("a:buAutoNum", type="arabicPeriod"))
        elif bullet is not True or not now or now.bullet in (None, "number"):
            put(own, new("a:buFont", typeface="Arial"), "buFontTx")
            put(own, new("a:buChar", char="•" if bullet is True else bullet))
        size = (now.runs[0] if now.runs else now.end).size if now else 12
        hang = min(200, size * (1.5 if bullet == "number" else 1.1))
        if indent >= 0 or (bullet == "number" and -indent < hang):
            assign(own, marL=emu(max(0, margin + min(0, indent)) + hang), indent=emu(-hang))


def _drop_typed_bullets(slide: Slide, body: Element, before: set[str]) -> None:
    """A new line that is typed as in Markdown would show its "- " beside its bullet. Its indent becomes its level."""
    texts = [(paragraph, splice.text_of(paragraph)) for paragraph in body.iterchildren(A + "p")]
    marks = [None if text in before else re.match(r"([ \t]*)(?:[-*•]|(\d\d?[.)])) +(?=\S)", text) for _, text in texts]
    indents = sorted({len(mark[1]) for mark in marks if mark} | {0})
    for (paragraph, _), mark, now in zip(texts, marks, _resolved(slide, body) if any(marks) else (), strict=False):
        if mark and now.bullet and (now.bullet == "number") == bool(mark[2]):
            splice.splice(paragraph, 0, mark.end(), "")
            if len(indents) > 1:
                _style_paragraph(paragraph, {"level": min(8, indents.index(len(mark[1])))})


def _resolved(slide: Slide, body: Element) -> list[Paragraph]:
    owner = body.getparent()
    for shape in slide.shapes():
        frame: TextFrame | None = shape.frame if shape.element is owner else None
        if shape.table and owner in (cells := list(shape.element.iter(A + "tc"))):
            frame = [cell for row in shape.table.cells for cell in row][cells.index(owner)].frame
        if frame:
            return frame.paragraphs
    return []
