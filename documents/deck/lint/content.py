"""Slides that hold too much, too little, or a placeholder that was never filled."""

import re
from collections.abc import Iterator

from . import boxes
from .finding import Finding, Operation
from .scene import Item, Scene

MOST_WORDS, MOST_THINGS = 140, 40
LEAST_SHARE = 0.05
_WORD = r"[\u2e80-\u9fff]{1,2}|[^\W\u2e80-\u9fff][^\s\u2e80-\u9fff]*"  # two ideographs make about a word


def empty_placeholder(scene: Scene) -> Iterator[Finding]:
    for item in scene.items:
        shape = item.shape
        if item.is_prompt and not item.is_furniture:
            edit = [{"op": "delete", "slide": scene.slide.number, "ids": [shape.id]}]
            message = f"the {shape.placeholder} placeholder is empty"
            yield scene.finding(item, "empty_placeholder", "medium", message, "Fill it or delete it.", edit, safe=True)


def crowded(scene: Scene) -> Iterator[Finding]:
    texts = [text for text in scene.texts if not text.item.is_furniture]
    words = round(sum(_count_words(text.frame.text) * (0.5 if text.cell else 1) for text in texts))
    things = len({id(item.top) for item in scene.items if item.texts or item.is_block})
    load = max(words / MOST_WORDS, things / MOST_THINGS)
    if load > 1:
        held = f"{words} words" if words > MOST_WORDS else f"{things} separate texts and pictures"
        edit: list[Operation] = [{"op": "copy_slide", "slide": scene.slide.number}]
        suggestion = "Cut it down, or copy the slide and keep half on each."
        yield scene.finding(
            None, "crowded", "medium" if load > 1.4 else "low", f"the slide has {held}", suggestion, edit
        )


def mostly_empty(scene: Scene) -> Iterator[Finding]:
    shown = [item for item in scene.items if _says_something(scene, item)]
    if shown and _is_divider(scene, shown):
        return
    body = [item for item in shown if item.shape.placeholder != "title"]
    marks = [
        item.texts[0].ink if item.texts and not (item.is_block or item.is_framed) else item.bounds for item in body
    ]
    share = boxes.share_inside(scene.page, boxes.union(marks)) if marks else 0
    if share < LEAST_SHARE:
        message = f"the content takes up {share:.0%} of the slide" if body else "the slide has only a title"
        edit: list[Operation] = [{"op": "delete_slide", "slide": scene.slide.number}]
        suggestion = "Add content, or merge the slide into another and delete it."
        severity, message = ("low", message) if shown else ("medium", "the slide is blank")
        yield scene.finding(None, "mostly_empty", severity, message, suggestion, edit)


def _count_words(text: str) -> int:
    return len(re.findall(r"\w\S*" if text.isascii() else _WORD, text))  # wide ranges are slow to compile


def _says_something(scene: Scene, item: Item) -> bool:
    if item.is_prompt or item.is_furniture or not boxes.meet(item.bounds, scene.page):
        return False
    spans_slide = (
        item.bounds[2] - item.bounds[0] > 0.95 * scene.page[2] or item.bounds[3] - item.bounds[1] > 0.95 * scene.page[3]
    )
    return bool(item.texts) or item.is_block or (item.is_framed and not spans_slide)


def _is_divider(scene: Scene, shown: list[Item]) -> bool:
    """A title, section or closing slide is meant to be spare: its layout says so, or it has a headline well down."""
    layout = scene.slide.layout
    if layout and layout.root.get("type") in ("title", "secHead"):
        return True
    texts = (text for item in shown if item.shape.placeholder != "body" for text in item.texts)
    headlines = (text for text in texts if text.layout.lines[0].size >= min(24, scene.page[2] / 30))
    return any(boxes.centre(text.ink)[1] > 0.25 * scene.page[3] for text in headlines)
