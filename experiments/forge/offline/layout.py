"""Lay out one task's slide by a set of rules, as the JSON that the skill's script builds."""

import re

from ....documents.compose.layouts import Box
from ....documents.deck.measure import LINE_HEIGHT, Font, text_width, wrap
from ..tasks import SlideTask
from ..traits import HEIGHT, SHAPES, Look, mix
from .exhibits import EXHIBITS, WIDE
from .pen import Pen, Spec, Words

_FOOTER, _SMALLEST, _PADDING = 504, 10, 14


def design_slide(task: SlideTask, look: Look) -> Spec:
    """Type is as large as the rules say, unless the content then cannot fit."""
    width, margin, size = (
        round(HEIGHT * SHAPES[str(look["slide shape"])]),
        float(look["side margin"]),
        look["body size"],
    )
    while True:
        pen = Pen(look, float(size))
        top = _title(pen, task, Box(margin, float(look["top margin"]), width - margin, _FOOTER), width)
        _content(pen, task, Box(margin, top, width - margin, _FOOTER - 16))
        _footer(pen, task, Box(margin, _FOOTER, width - margin, HEIGHT - 10))
        if pen.fits or pen.size <= _SMALLEST:
            return {"size": [width, HEIGHT], "background": pen.ground, "shapes": pen.shapes}
        size = pen.size - 1


def _title(pen: Pen, task: SlideTask, room: Box, width: float) -> float:
    """Returns where the content may start."""
    look = pen.look
    choices = (task.message, task.topic) if look["title wording"] == "message" else (task.topic, task.message)
    text = " ".join(next(filter(str.strip, (*choices, task.brief[:120])), task.id).split())
    if look["title case"] == "capitalised":
        text = re.sub(r"(?<!\S)\w(?=\S{3})", lambda first: first[0].upper(), text)
    text = text.upper() if look["title case"] == "upper" else text
    family, size, bold = str(look["title font"]), float(look["title size"]), bool(look["bold title"])
    while (lines := len(wrap(text, Font(family, size, bold), room.width * 0.97))) > 2 and size > 14:
        size -= 1
    if text_width(text, Font(family, size, bold)) > 0.75 * room.width:  # it may wrap where a font is substituted
        lines = max(lines, 2)
    box = room._replace(y1=room.y0 + min(lines, 4) * size * LINE_HEIGHT + 2)
    edge = box.y1 + 10
    if look["title band"]:
        pen.fill("Title band", Box(0, 0, width, edge), str(look["band colour"]))
        pen.shapes[-1]["behind"] = True
    style = {
        "font": family,
        "size": size,
        "bold": bold,
        "color": look["title colour"],
        "align": look["title alignment"],
    }
    pen.add("Title", box, id="title", text=text, anchor="top", autofit="none", insets=[0] * 4, **style)
    if look["title rule"]:
        pen.rule("Title rule", box._replace(y0=edge, y1=edge), pen.accent, 1)
    return edge + 16


def _content(pen: Pen, task: SlideTask, room: Box) -> None:
    exhibit = EXHIBITS.get(task.exhibit or ("table" if task.rows else None))
    if not exhibit:
        pen.write("Points", room, [Words(point, bullet=True) for point in task.points or [task.brief]])
        return
    if task.points:
        room = _takeaways(pen, task, room)
    if task.caption:
        caption = [Words(task.caption, bold=True)]
        below = room.y0 + pen.height(caption, room.width) + 2
        pen.write("Caption", room._replace(y1=below), caption)
        room = room._replace(y0=below + 8)
    pen.fits &= room.height >= 80
    exhibit(pen, task, room._replace(y1=max(room.y1, room.y0 + 80)))


def _takeaways(pen: Pen, task: SlideTask, room: Box) -> Box:
    """Under a wide exhibit, and beside any other. Returns the room that is left."""
    boxed = bool(pen.look["takeaway box"])
    heading = [Words("Key takeaways", 1.1, True, pen.on(pen.tint, pen.accent))] if boxed else []
    paragraphs, padding = [*heading, *(Words(point, bullet=True) for point in task.points)], _PADDING * boxed
    if task.exhibit in WIDE:
        box = room._replace(y0=room.y1 - pen.height(paragraphs, room.width - 2 * padding - 4) - 2 * padding - 2)
        left = room._replace(y1=box.y0 - 14)
    else:
        box = room._replace(x0=room.x1 - 0.29 * room.width)
        left = room._replace(x1=box.x0 - 26)
        spare = box.height - 2 * _PADDING - pen.height(paragraphs, box.width - 2 * _PADDING - 4)
        air = round(min(max(0, spare / (len(paragraphs) + 2)), 2 * pen.size))
        paragraphs = [words._replace(air=air) for words in paragraphs]
    if boxed:
        pen.write(
            "Takeaways", box._replace(x0=box.x0 + 4), paragraphs, padding, type="rect", fill=pen.tint, line="none"
        )
        pen.fill("Takeaway mark", box._replace(x1=box.x0 + 4), pen.highlight)
    else:
        pen.write("Points", box._replace(x0=box.x0 + 12), paragraphs)
        pen.fill("Points mark", box._replace(x1=box.x0 + 2.5), pen.highlight)
    return left


def _footer(pen: Pen, task: SlideTask, room: Box) -> None:
    look, line = pen.look, room._replace(y0=room.y0 + 4)
    small = {"font": pen.font, "size": 10, "color": pen.on(pen.ground, mix(pen.ink, pen.ground, 0.25))}
    small |= {"anchor": "middle", "insets": [0] * 4, "autofit": "none"}
    if look["footer rule"]:
        pen.rule("Footer rule", room._replace(y1=room.y0), pen.hairline, 0.5)
    if look["source line"]:
        source = f"Source: {task.source or 'not given'}"
        pen.add("Source", line._replace(x1=line.x1 - 50), type="text", text=source, wrap=True, **small)
    if look["page number"]:
        pen.add("Page number", line._replace(x0=line.x1 - 40), id="number", align="right", **small)
