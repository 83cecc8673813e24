"""The figures and tables of a page, and of a whole PDF."""

import re
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, replace
from pathlib import Path

from .boxes import holds_centre, rounded, turned
from .captions import PrintedCaption, caption_starts, complete
from .ink import Ink
from .marks import join_lines, tidy, vocabulary
from .model import Box, Caption, PageVisuals, Visual
from .pdf import Page, open_pdf
from .regions import Region, Sheet

_CONTINUATION = re.compile(r"\s*\([.… ]*continued[^)]*\)\.?", re.I)
_MANY_LINES = 12  # a plot may have its ticks as outlines, and only its axis titles as text


@dataclass(frozen=True, slots=True)
class Float:
    """A caption, and its region if it has one."""

    page: Page
    printed: PrintedCaption
    region: Region | None

    def caption(self, known: Container[str]) -> Caption:
        text = tidy(_CONTINUATION.sub("", join_lines(self.printed.text_lines, known)))
        return Caption(self.printed.label, text, self.displayed(self.printed.box))

    def visual(self, known: Container[str]) -> Visual:
        caption, box = self.caption(known), self.region and self.displayed(self.region.box)
        return Visual(caption.label, self.page.number, box, caption.text, caption.box, self._rotation())

    def _rotation(self) -> int:
        """As its caption reads, unless it has many words of its own and nearly all of them stand sideways."""
        turn, page = self.printed.turn, self.page
        placed = ((line, turned(line.box, turn - line.turn, *page.size(line.turn))) for line in page.lines)
        turns = Counter(line.turn for line, box in placed if self.region and holds_centre(self.region.box, box))
        common = (own for own, count in turns.items() if count >= max(_MANY_LINES, 0.95 * turns.total()))
        return next(common, turn)

    def displayed(self, box: Box) -> Box:
        return rounded(turned(box, -self.printed.turn, *self.page.size(self.printed.turn)))


def floats_on(page: Page, upright: Ink | None = None) -> list[Float]:
    """`upright` is the page's ink, from a caller that has drawn it already."""
    starts, found = caption_starts(page), []
    for turn in sorted({caption.turn for caption in starts}):
        ink = upright if upright and not turn else Ink.of(page.drawing, turn)
        captions = complete([caption for caption in starts if caption.turn == turn], page, ink)
        regions = Sheet(page, captions, ink).regions()
        found += [Float(page, caption, regions.get(caption)) for caption in captions]
    return found


def one_per_label(floats: list[Float]) -> list[Float]:
    """Of those that share a label, the one that is most like a visual and is captioned in the paper's usual way."""
    placed = [item for item in floats if item.region and not item.printed.continued]
    usual = Counter(
        (item.printed.is_table, item.printed.separator, item.printed.lines[0].first_font) for item in placed
    )
    best: dict[str, tuple[float, Float]] = {}
    for item in placed:
        printed = item.printed
        assert item.region
        score = item.region.score + 2 * (usual[printed.is_table, printed.separator, printed.lines[0].first_font] > 1)
        if printed.label not in best or score > best[printed.label][0] + 1:
            best[printed.label] = score, item
    return _in_order([item for _, item in best.values()])


def with_whole_caption(item: Float, floats: list[Float], known: Container[str]) -> Visual:
    """The visual, with the part of its caption that runs over to the next page."""
    visual = item.visual(known)
    overleaf = (x for x in floats if x.page.number == visual.page + 1 and x.printed.label == visual.label)
    rest = next((x.caption(known).text for x in overleaf if x.printed.continued), "")
    is_new = len(rest) > len("continued.") and rest not in visual.caption
    return replace(visual, caption=f"{visual.caption} {rest}") if is_new else visual


def _in_order(floats: list[Float]) -> list[Float]:
    """By page; there, figures or tables first, whichever stand higher, and each kind by number."""

    def place(item: Float) -> tuple[int, float, int, str]:
        kin = (other for other in floats if other.page is item.page and other.printed.is_table == item.printed.is_table)
        return item.page.number, min(other.printed.box[1] for other in kin), len(item.printed.label), item.printed.label

    return sorted(floats, key=place)


def visuals_on_page(path: Path | str, page: int) -> PageVisuals:
    """The captions and visuals of one page, with the boxes that `read_paper` gives, without reading every page."""
    with open_pdf(Path(path)) as pdf:
        sheet = pdf.page(page)
        floats = _in_order(floats_on(sheet))
        known = vocabulary(line.text for line in sheet.lines)
        captions = tuple(item.caption(known) for item in floats)
        visuals = tuple(item.visual(known) for item in floats if item.region)
        return PageVisuals(sheet.width, sheet.height, captions, visuals)
