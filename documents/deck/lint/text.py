"""Text that spills out of its box, or is too small to read."""

import math
from collections.abc import Iterator
from dataclasses import replace

from ..model import Run
from ..text_layout import fitting_scale, lay_out
from ..xml import A, attribute, number
from . import boxes
from .finding import Finding, Operation, Severity
from .scene import Item, Scene, Text, merge

SMALLEST, SMALLEST_IN_FOOTER, COMFORTABLE = 10, 7, 12  # points, on a slide at least 720 wide


def text_overflow(scene: Scene) -> Iterator[Finding]:
    for text in scene.texts:
        item, frame, lines = text.item, text.frame, text.layout.lines
        warp = attribute(item.shape.element, "p:txBody/a:bodyPr/a:prstTxWarp", "prst", "textNoShape")
        if text.cell or warp != "textNoShape":  # rows grow, and WordArt is bent to fit
            continue
        x0, y0, x1, y1 = item.box
        outline = boxes.resized(item.box, y1 - y0, x1 - x0) if frame.vertical else item.box
        sides = boxes.overhang(boxes.union(line.box for line in lines), outline)
        down, across = max(sides["top"], sides["bottom"]), max(sides["left"], sides["right"])
        size = max(line.size for line in lines)
        # Nobody sees the edge of a box with no fill or outline, so there it takes most of a line.
        allowed = max(2, 0.2 * size) if item.is_framed else size * (0.5 if len(lines) > 1 else 1.2)
        if down > allowed:
            excess = down + max(0, min(sides["top"], sides["bottom"]))
            message = f"{item.label} takes {len(lines)} line(s) and runs {excess:.0f} pt past its box"
        elif across > max(allowed, size):
            excess, message = across, f"{item.label} does not wrap, and runs {across:.0f} pt past the side of its box"
        else:
            continue
        leaves_slide = max(boxes.overhang(text.ink, scene.page).values()) > 2
        refits = frame.autofit != "none"  # but only once someone edits it
        severity: Severity = (
            "high" if leaves_slide or (excess > (1 if item.is_framed else 3) * size and not refits) else "medium"
        )
        is_slight = down <= allowed or (excess < 0.2 * (y1 - y0) and _spills_into_nothing(scene, text))
        if is_slight and not (leaves_slide or item.is_framed):
            severity = "low"
        yield scene.finding(item, "text_overflow", severity, message, *_refit(scene, text))


def _spills_into_nothing(scene: Scene, text: Text) -> bool:
    """Whether its letters meet no shape that its box does not, and stay on any card that holds the box."""
    own = text.item
    for other in (*scene.artwork, *scene.items):
        if other is not own and not other.is_prompt and boxes.meet(text.ink, other.bounds):
            box_share, ink_share = (boxes.share_inside(box, other.bounds) for box in (own.bounds, text.ink))
            if not box_share or (box_share > 0.9 and ink_share < 0.99):
                return False
    return True


def _refit(scene: Scene, text: Text) -> tuple[str, list[Operation], bool]:
    """More room if there is some, else smaller text."""
    item, frame = text.item, replace(text.frame, wrap=True)
    wrap = {} if text.frame.wrap else {"wrap": True}
    x0, y0, x1, y1 = item.box
    needed = lay_out(frame, text.box).height * (y1 - y0) / ((text.box[3] - text.box[1]) or 1e-9)
    if needed <= y1 - y0 and wrap:
        return "Let it wrap.", scene.update(item.shape, **wrap), True
    for top in () if item.shape.rotation or frame.vertical else (y0, y1 - needed):
        grown = (x0, top, x1, top + needed + 0.1)
        others = (other for other in scene.items if other is not item and not other.is_prompt)
        blocked = any(
            boxes.share_inside(grown, other.bounds) < 0.99  # it stays on its card,
            if boxes.share_inside(item.box, other.bounds) > 0.9
            else boxes.area(boxes.common(grown, other.bounds)) > boxes.area(boxes.common(item.box, other.bounds)) + 1
            for other in others
        )
        if not blocked and boxes.share_inside(grown, scene.page) > 0.999 and needed > y1 - y0:
            return (
                f"Make the box {needed:.0f} pt tall.",
                scene.update(item.shape, box=boxes.rounded(grown), **wrap),
                True,
            )
    smallest = min(run.size for _, run in text.runs())
    if (scale := fitting_scale(frame, text.box)) and scale < 1:
        change = text.restyle(lambda run: {"size": max(1, math.floor(run.size * scale * 2) / 2)})
        autofit = {"autofit": "none"} if frame.font_scale != 1 else {}
        readable = smallest * scale >= COMFORTABLE and scale >= 0.6
        advice = "" if readable else ", or better, shorten it or split the slide"
        edit = scene.update(item.shape, **change, **wrap, **autofit)
        return f"Shrink the text to {scale:.0%}{advice}.", edit, readable
    height = round(max(needed, y1 - y0), 1)
    return "Shorten the text, or give it more room.", scene.update(item.shape, height=height, **wrap), False


def tiny_text(scene: Scene) -> Iterator[Finding]:
    scale = min(1, max(scene.page) / 720)
    for item in scene.items:
        limit = (SMALLEST_IN_FOOTER if item.is_furniture else SMALLEST) * scale
        if item.shape.kind == "chart" and item.shape.part:
            yield from _tiny_chart_text(scene, item, item.shape.part, limit)
        sizes = [(text, run.size * text.frame.font_scale) for text in item.texts for _, run in text.runs()]
        small = {id(text): text for text, size in sizes if size < limit - 0.05}
        if not small:
            continue
        smallest = min(size for _, size in sizes)
        at_foot = all(len(text.layout.lines) == 1 and text.ink[1] > 0.9 * scene.page[3] for text in item.texts)
        share = smallest / (SMALLEST_IN_FOOTER * scale if at_foot else limit)  # a footer need not be a placeholder
        severity: Severity = "high" if share < 0.7 else "medium" if share < 0.9 else "low"
        target = math.ceil(limit)
        if not (item.is_furniture or item.shape.table) and _fits_at(item.texts[0], COMFORTABLE * scale):
            target = math.ceil(COMFORTABLE * scale)
        changes = [text.restyle(lambda run, text=text: _larger(run, text, limit, target)) for text in small.values()]  # noqa: B023
        message = f"{item.label} has text of {smallest:.3g} pt; under {limit:.3g} pt is hard to read"
        edit = scene.update(item.shape, **merge(changes))
        yield scene.finding(item, "tiny_text", severity, message, f"Raise it to {target} pt.", edit, safe=True)


def _tiny_chart_text(scene: Scene, item: Item, part: str, limit: float) -> Iterator[Finding]:
    """Office's own charts have labels of 9 points, so those pass."""
    styles = scene.package.xml(part).iter(A + "defRPr", A + "rPr")
    smallest = min((number(style.get("sz"), math.inf) / 100 for style in styles), default=limit)
    if smallest < 0.85 * limit:
        edit = scene.update(item.shape, chart={"size": math.ceil(limit)})
        message = f"{item.label} has labels of {smallest:.3g} pt"
        yield scene.finding(item, "tiny_text", "medium", message, f"Raise them to {math.ceil(limit)} pt.", edit)


def _larger(run: Run, text: Text, limit: float, target: float) -> dict[str, float] | None:
    scale = text.frame.font_scale or 1
    return {"size": math.ceil(target / scale)} if run.size * scale < limit - 0.05 else None


def _fits_at(text: Text, size: float) -> bool:
    """Whether the smallest text could be `size`, were all of it to grow in step."""
    scale = size / max(1, min(run.size for _, run in text.runs()))
    return lay_out(replace(text.frame, font_scale=scale), text.box).height <= text.box[3] - text.box[1]
