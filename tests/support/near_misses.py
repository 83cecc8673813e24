"""Almost right results of editing tasks: the reference solution, spoiled in one way. None if the way does not apply."""

import io
import re
import zipfile

from pptx import Presentation
from pptx.oxml.ns import qn
from slideproof.base.errors import InputError
from slideproof.experiments.editing.solvers import call_tools


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


def saved(deck):
    deck.save(data := io.BytesIO())
    return data.getvalue()


def edited(task, ops):
    return call_tools(task, [("edit_deck", {"path": "deck.pptx", "ops": ops})])


def wrong_slide(task, right):
    """The same edit, on the first other slide that takes it."""
    first = task.ops[0]
    key = next((key for key in ("slide", "at") if isinstance(first.get(key), int)), None)
    for number in range(2, len(task.original.snapshot.slides) + 1) if key else ():
        if number != first[key]:
            try:
                return edited(task, [{**first, key: number}, *task.ops[1:]])
            except InputError:
                continue
    return None


def half_done(task, right):
    return edited(task, task.ops[:-1]) if len(task.ops) > 1 else None


def lost_formatting(task, right):
    """New words on the slides that were there are typed over, as assigning to python-pptx's `.text` does."""
    before, after = Presentation(io.BytesIO(task.original.data)), Presentation(io.BytesIO(right))
    old = {slide.slide_id: {one.text for one in slide.element.iter(qn("a:p"))} for slide in before.slides}
    lost = False
    for slide in after.slides if len(after.slides) == len(old) else ():
        for paragraph in slide.element.iter(qn("a:p")):
            if paragraph.text not in old.get(slide.slide_id, [paragraph.text]):
                for style in paragraph.xpath("a:r/a:rPr[@sz or @b or @i]"):
                    style.getparent().remove(style)
                    lost = True
    return saved(after) if lost else None


def stale_workbook(task, right):
    """The chart shows the new data, and its workbook is another that the deck already had."""
    before, after = parts_of(task.original.data), parts_of(right)
    books = {name: data for name, data in before.items() if name.endswith(".xlsx")}
    changed = [name for name, data in after.items() if name.endswith(".xlsx") and data not in books.values()]
    # After these two, all that the chart plots is in the old workbook still, so keeping that is no mistake.
    if not changed or not books or task.kind in ("delete_chart_series", "percent_labels"):
        return None
    return packed(after | {name: books.get(name, next(iter(books.values()))) for name in changed})


def stray_move(task, right):
    deck = Presentation(io.BytesIO(right))
    (picture, *_) = [shape for slide in deck.slides for shape in slide.shapes if shape.shape_type == 13] or [None]
    if picture is None:
        return None
    picture.top += 12700 * 4
    return saved(deck)


def lost_animations(task, right):
    parts = parts_of(right)
    still = {name: re.sub(rb"<p:timing.*</p:timing>", b"", data, flags=re.S) for name, data in parts.items()}
    return packed(still) if still != parts else None


NEAR_MISSES = (wrong_slide, lost_formatting, stale_workbook, half_done, stray_move, lost_animations)
