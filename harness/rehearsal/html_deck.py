"""An outline as the files that the official skill builds from: HTML slides, a crop script and a build script."""

import json
from html import escape
from pathlib import PurePosixPath

from ...documents.deck.measure import Font, fit_size, text_height
from ...documents.outline import Outline, Slide
from ...documents.paper.model import Equation, Paper, Visual
from ...validators.protocol import Protocol

Box = tuple[float, float, float, float]
WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 720, 405, 36, 684, 104, 364  # points
_INK, _SOFT, _ACCENT, _WASH, _COVER = "#1B2430", "#5B6675", "#1F5FBF", "#EEF3FB", "#12294D"

_CROP = """\
from pathlib import Path

from slideproof.documents.paper import crop_box

for file, (page, box, rotation) in {crops!r}.items():
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).write_bytes(crop_box(Path({paper!r}), page, box, rotation))
"""
_BUILD = """\
const pptxgen = require('pptxgenjs');
const html2pptx = require({converter});

async function build() {{
  const deck = new pptxgen();
  deck.layout = 'LAYOUT_16x9';
  const waiting = {pages}.map((file) => ({{ file, slide: deck.addSlide() }}));
  const work = async () => {{
    for (let next; (next = waiting.shift()); ) await html2pptx(next.file, deck, {{ slide: next.slide }});
  }};
  await Promise.all([work(), work()]);
  await deck.writeFile({{ fileName: {deck} }});
}}

build().catch((error) => {{ console.error(error); process.exit(1); }});
"""


def html_project(outline: Outline, paper: Paper, protocol: Protocol, converter: str) -> dict[str, str]:
    """The files to write, by their path in the workspace."""
    manifest = PurePosixPath(protocol.fill("$visuals"))
    exhibits = {item.label: item for item in (*paper.visuals, *paper.equations) if item.box}
    pages, crops, listed = {"slides/01.html": _cover(outline)}, {}, {}
    for number, slide in enumerate(outline.slides, 2):
        file = ""
        if item := exhibits.get(slide.figure or slide.equation):
            name = f"{item.label.lower().replace(' ', '-')}.png"
            file = f"{manifest.parent}/{name}" if isinstance(item, Visual) else f"equations/{name}"
            crops[file] = (item.page, item.box, getattr(item, "rotation", 0))
            if isinstance(item, Visual):
                listed[name] = {"file": name, "page": item.page, "label": item.label, "caption": item.caption}
        pages[f"slides/{number:02}.html"] = _slide(slide, number, item, f"../{file}")
    literals = {"converter": converter, "pages": list(pages), "deck": protocol.fill("$deck")}
    return {
        **pages,
        str(manifest): json.dumps(list(listed.values()), indent=2),
        "crop.py": _CROP.format(crops=crops, paper=protocol.fill("$paper")),
        "build.js": _BUILD.format(**{name: json.dumps(value) for name, value in literals.items()}),
    }


def _cover(outline: Outline) -> str:
    return _page(
        _COVER,
        _text(outline.title, (60, 90, 660, 200), 40, "#FFFFFF", tag="h1", anchor=1),
        _block((60, 214, 132, 218), "#7FB2FF"),
        _text(outline.subtitle, (60, 232, 660, 296), 18, "#FFFFFF"),
        _text(", ".join(outline.authors), (60, 304, 660, BOTTOM), 14, "#C5D5EE"),
    )


def _slide(slide: Slide, number: int, item: Visual | Equation | None, source: str) -> str:
    parts = [
        _text(slide.section.upper(), (LEFT, 20, RIGHT, 36), 12, _ACCENT, bold=True),
        _text(slide.title, (LEFT, 38, RIGHT, TOP - 6), 24, _INK, tag="h1"),
    ]
    free: Box = (LEFT, TOP + 8, RIGHT, BOTTOM - 20)
    if item and item.box:
        picture, free = _share(item, slide.bullets)
        parts.append(f'<img src="{escape(source)}" style="{_place(picture)}">')
    elif slide.stats:
        step = (RIGHT - LEFT + 12) / len(slide.stats)
        foot = TOP + (132 if slide.bullets else 220)
        for index, stat in enumerate(slide.stats):
            x = LEFT + index * step
            parts.append(_block((x, TOP + 8, x + step - 12, foot), _WASH))
            parts.append(_text(stat.value, (x + 14, TOP + 18, x + step - 26, TOP + 70), 40, _ACCENT, bold=True))
            parts.append(_text(stat.label, (x + 14, TOP + 72, x + step - 26, foot - 6), 18, _INK))
        free = (LEFT, TOP + 146, RIGHT, BOTTOM - 20)
    pages = ", ".join(map(str, slide.pages))
    cited = f"{item.label}, page {item.page}" if item else pages and f"Page {pages}"
    footer = _text(" · ".join(filter(None, [str(number), cited])), (LEFT, BOTTOM - 12, RIGHT, BOTTOM + 2), 11, _SOFT)
    return _page("#FFFFFF", *parts, *_bullets(slide.bullets, free), footer)


def _share(item: Visual | Equation, bullets: list[str]) -> tuple[Box, Box]:
    """The picture's box and the bullets': side by side or stacked, whichever shows the picture larger."""
    assert item.box
    width, height = item.box[2] - item.box[0], item.box[3] - item.box[1]
    if getattr(item, "sideways", False):
        width, height = height, width
    room, below = BOTTOM - 20 - TOP, sum(text_height(text, Font("Arial", 16), 600) + 8 for text in bullets)
    stacked = min((RIGHT - LEFT) / width, (room - below - 12) / height, 2.2)
    beside = min(400 / width, room / height) if bullets and isinstance(item, Visual) else 0
    if stacked >= beside:
        x, bottom = (WIDTH - width * stacked) / 2, TOP + height * stacked
        return (x, TOP, WIDTH - x, bottom), (LEFT, bottom + 12, RIGHT, TOP + room)
    edge = LEFT + width * beside
    return (LEFT, TOP, edge, TOP + height * beside), (edge + 24, TOP, RIGHT, TOP + room)


def _bullets(bullets: list[str], box: Box) -> list[str]:
    left, y, right, bottom = box

    def heights(size: int) -> list[float]:
        return [text_height(text, Font("Arial", size), (right - left - 18) * 0.96) for text in bullets]

    size = next((size for size in range(20, 9, -1) if sum(heights(size)) + 8 * len(bullets) <= bottom - y + 8), 9)
    gap = min(20, (bottom - y - sum(heights(size))) / max(1, len(bullets) - 1))
    parts = []
    for text, height in zip(bullets, heights(size), strict=True):
        parts.append(_block((left, y + size * 0.4, left + 6, y + size * 0.4 + 6), _ACCENT))
        parts.append(_text(text, (left + 18, y, right, y + height), size, _INK))
        y += height + gap
    return parts


def _text(text: str, box: Box, size: float, colour: str, tag: str = "p", bold: bool = False, anchor: int = 0) -> str:
    """Shrunk to fit its box. With `anchor=1` it stands at the bottom of the box."""
    left, top, right, bottom = box
    bold = bold or tag == "h1"
    size = fit_size(text, Font("Arial", size, bold), (right - left) * 0.96, bottom - top + 0.5, smallest=8) or 8
    top += anchor * max(0, bottom - top - text_height(text, Font("Arial", size, bold), (right - left) * 0.96))
    style = f"font: {'bold ' * bold}{size}pt/1.2 Arial; color: {colour}; {_place((left, top, right, bottom))}"
    return f'<{tag} style="{style}">{escape(text)}</{tag}>' if text else ""


def _block(box: Box, colour: str) -> str:
    return f'<div style="background: {colour}; {_place(box)}"></div>'


def _place(box: Box) -> str:
    left, top, right, bottom = box
    return f"left: {left:.1f}pt; top: {top:.1f}pt; width: {right - left:.1f}pt; height: {bottom - top:.1f}pt"


def _page(background: str, *parts: str) -> str:
    body = f"width: {WIDTH}pt; height: {HEIGHT}pt; margin: 0; position: relative; background: {background}"
    head = '<!doctype html>\n<meta charset="utf-8">\n<style>body > * { position: absolute; margin: 0; }</style>\n'
    return f'{head}<body style="{body}">\n' + "\n".join(filter(None, parts)) + "\n</body>\n"
