"""The region that each caption names.

A caption looks up and down its column as far as the next obstacle, and each look is shrunk to the ink. The page then
takes the best combination of looks, so that captions above and below can mix, and two that claim one stretch share it.
"""

from dataclasses import dataclass, replace
from itertools import combinations, pairwise, product

from .boxes import area, holds_centre, shared_area, turned, union, x_overlap, y_overlap
from .captions import PrintedCaption
from .ink import Ink
from .marks import MATHS
from .model import Box
from .obstacles import obstacles
from .pdf import Page

UP, DOWN, ASIDE = -1, 1, 0
_MOST_COMBINED = 12  # captions on a page, past which each takes its own best look


@dataclass(frozen=True, slots=True)
class Region:
    box: Box
    direction: int
    score: float


class Sheet:
    """A page, turned so that `captions` are upright."""

    def __init__(self, page: Page, captions: list[PrintedCaption], ink: Ink) -> None:
        turn = captions[0].turn
        self.page, self.captions, self.em = page, captions, page.pdf.style.size
        self.width, self.height = page.size(turn)
        placed = {line: turned(line.box, turn - line.turn, *page.size(line.turn)) for line in page.lines}
        self.lines = [(line, box) for line, box in placed.items() if line not in page.furniture]
        self.obstacles = [] if turn else obstacles(page, captions, ink)
        stamps = [box for line, box in placed.items() if line in page.furniture or line.text.startswith("arXiv:")]
        ink = ink.without(stamps, 1)
        self.ink = ink.without(self._margins(turn, ink), 1).without([caption.box for caption in captions])
        self.graphics = self.ink.without([box for _, box in self.lines], 1.5)
        upright = not turn and not page.source.rotation
        self.cuts = [0, *((a[1] + b[0]) / 2 for a, b in pairwise(page.columns if upright else [])), self.width]

    def regions(self) -> dict[PrintedCaption, Region]:
        looks = {caption: found for caption in self.captions if (found := self._looks(caption))}
        if len(looks) > _MOST_COMBINED:
            best = [max(found, key=lambda region: region.score) for found in looks.values()]
        else:
            costs = {pair: self._cost(*pair) for pair in combinations([r for rs in looks.values() for r in rs], 2)}
            best = max(
                product(*looks.values()),
                key=lambda rs: sum(r.score for r in rs) - sum(costs[pair] for pair in combinations(rs, 2)),
            )
        chosen = dict(zip(looks, best, strict=True))
        for a, b in combinations(list(chosen), 2):
            if a in chosen and b in chosen and shared_area(chosen[a].box, chosen[b].box):
                self._share(chosen, a, b)
        return {caption: self._widened(caption, chosen) for caption in chosen}

    def _margins(self, turn: int, ink: Ink) -> list[Box]:
        """The strips above and below the text, with their rules and logos."""
        upright = -self.page.source.rotation % 360
        width, height = self.page.size(upright)
        if (width > height) != (self.page.pdf.sample[0].width > self.page.pdf.sample[0].height):
            return []
        top, bottom = self.page.pdf.text_extent
        top, bottom = min(top - 4, 0.12 * height), max(bottom + 4, 0.88 * height)
        if turn == upright:  # a figure may reach into them
            bands = ink.bands((0, 0, width, height))
            reach = top
            for _, y0, _, y1 in bands[::-1]:
                if y0 < top and y1 > reach and y1 - y0 > 3:
                    top, reach = y0 - 2, y0 - 7
            bottom = max([bottom, *(y1 + 2 for _, y0, _, y1 in bands if y0 + 2 < bottom)])
        strips = [(0, 0, width, top), (0, bottom, width, height)]
        if turn == upright == 0:  # stamps and watermarks
            left, right = self.page.columns[0][0] - 2, self.page.columns[-1][1] + 2
            for side, inner in (((0, top, left, bottom), 2), ((right, top, width, bottom), 0)):
                mark = ink.bounds(side)
                if mark and mark[2] - mark[0] < 40 and abs(mark[inner] - side[inner]) > 2:
                    strips.append(mark)
        return [turned(strip, turn - upright, width, height) for strip in strips]

    def _walls(self, caption: PrintedCaption) -> list[Box]:
        return self.obstacles + [other.box for other in self.captions if other is not caption]

    def _looks(self, caption: PrintedCaption) -> list[Region]:
        x0, y0, x1, y1 = caption.box
        looks = [region for direction in (UP, DOWN) if (region := self._look(caption, direction))]
        close = self.ink.without(self._walls(caption), 1.5).bounds((x0, y0 - 3 * self.em, x1, y1 + 3 * self.em))
        aside = self._look_aside(caption)
        if not aside or not looks:
            return [aside] if aside else looks
        left, right = self._lane(caption)
        in_lane = self.graphics.bounds((max(left, aside.box[0]), y0, min(right, aside.box[2]), y1))
        if close and any(shared_area(close, look.box) for look in looks):
            return [aside] if in_lane and all(area(look.box) < 0.3 * area(aside.box) for look in looks) else looks
        return [aside] if any(shared_area(aside.box, look.box) for look in looks) else looks

    def _lane(self, caption: PrintedCaption) -> tuple[float, float]:
        """The columns that the caption stands in."""
        left = max(cut for cut in self.cuts if cut <= max(caption.box[0] + self.em, 0))
        return left, min(cut for cut in self.cuts if cut >= min(caption.box[2] - self.em, self.width))

    def _look(self, caption: PrintedCaption, direction: int) -> Region | None:
        x0, y0, x1, y1 = caption.box
        (left, right), em = self._lane(caption), self.em
        walls = [wall for wall in self._walls(caption) if x_overlap(wall, (left, 0, right, 0)) > self.em]
        for wall in walls:  # text that wraps round the visual, or another caption beside this one
            if y_overlap(wall, caption.box) > 0 and x_overlap(wall, caption.box) <= 0:
                left, right = (max(left, wall[2] + 1), right) if wall[0] < x0 else (left, min(right, wall[0] - 1))
        others = {other.box for other in self.captions}
        ahead = [w for w in walls if x_overlap(w, caption.box if w in others else (left + em, 0, right - em, 0)) > 1]
        if direction == UP:
            top, bottom = max((w[3] + 1 for w in ahead if w[1] + w[3] < 2 * y0), default=0), y0
        else:
            top, bottom = y1, min((w[1] - 1 for w in ahead if w[1] + w[3] > 2 * y1), default=self.height)
        for wall in (wall for wall in walls if wall not in others and shared_area(wall, (left, top, right, bottom))):
            left, right = (
                (wall[2] + 1 if wall[2] < left + em else left),
                (wall[0] - 1 if wall[0] > right - em else right),
            )
        for other in sorted(others - {caption.box}):
            lane = (left, min(top, y0), right, max(bottom, y1))
            if shared_area(other, (left - 3, lane[1], right + 3, lane[3])) and x_overlap(other, caption.box) <= 0:
                cut = self._cut_between(caption.box, other, top, bottom)
                left, right = (cut, right) if other[0] < x0 else (left, cut)
        bands = self._trimmed(self.ink.bands((left, top, right, bottom))[::direction], caption)
        if not bands:
            return None
        box = union(bands)
        if min(box[2] - box[0], box[3] - box[1]) < 1.3 * self.em:
            return None
        return Region(box, direction, self._score(caption, box, direction))

    def _cut_between(self, a: Box, b: Box, top: float, bottom: float) -> float:
        """Where the visuals of two captions that stand side by side part."""
        a, b = sorted((a, b))
        gutters = self.ink.gutters(((a[0] + a[2]) / 2, top, (b[0] + b[2]) / 2, bottom))
        between = [gutter for gutter in gutters if gutter[1] >= a[2] - 2 and gutter[0] <= b[0] + 2]
        x0, x1 = max(between or gutters, key=lambda gutter: gutter[1] - gutter[0], default=(a[2], b[0]))
        return (x0 + x1) / 2

    def _trimmed(self, bands: list[Box], caption: PrintedCaption) -> list[Box]:
        """`bands`, nearest first, less the text beyond the visual's far edge."""
        if len(bands) > 1 and not caption.is_table and self._is_rule(bands[0]):
            bands = bands[1:]  # the rule over a caption, or the edge of its tint
        gaps = [0.0, *(-y_overlap(a, b) for a, b in pairwise(bands))]
        kept = 1
        for index, (band, gap) in enumerate(zip(bands, gaps, strict=False)):
            drawn = self.graphics.bounds(band)
            if caption.is_table and gap > 3 * self.em:
                bands = bands[:index]
                break
            stray_rule = band[3] - band[1] <= 3 and gap > 1.2 * self.em
            if drawn and drawn[2] - drawn[0] > 2 * self.em and not stray_rule and not self._is_formula(band):
                kept = index + 1
        while kept < len(bands):
            lines = [line for line, box in self.lines if holds_centre(bands[kept], box)]
            text_like = any(line.size > 0.94 * self.em or line.words > 7 for line in lines) or not lines
            if gaps[kept] > self.em * (1.05 if text_like else 1.4 if caption.is_table else 2.5):
                break
            kept += 1
        return bands[:kept]

    def _is_rule(self, band: Box) -> bool:
        return band[3] - band[1] < self.em and bool(self.ink.rules(band, max(0.98 * (band[2] - band[0]), 15 * self.em)))

    def _is_formula(self, band: Box) -> bool:
        """Fraction bars and tall brackets are drawn, but are no figure."""
        lines = [line for line, box in self.lines if holds_centre(band, box)]
        return band[3] - band[1] < 4 * self.em and any(
            self.page.pdf.style.is_body_size(line) and MATHS in line.marked and "=" in line.text for line in lines
        )

    def _score(self, caption: PrintedCaption, box: Box, direction: int) -> float:
        gap = -y_overlap(box, caption.box) / self.em
        drawn = self.graphics.bounds(box)
        written = sum(area(line) for _, line in self.lines if holds_centre(box, line)) / area(box)
        score = 3 - min(gap, 8) / 3 + (0.5 if drawn else -0.5) - (box[3] - box[1] < 2.5 * self.em)
        if caption.is_table:
            return score + (0.2 if direction == DOWN else 0) + (1 if written > 0.15 else 0)
        return score + (1.2 if direction == UP else 0) + (0.5 if written < 0.15 else 0)

    def _look_aside(self, caption: PrintedCaption) -> Region | None:
        x0, y0, x1, y1 = caption.box
        walls, found = self._walls(caption), []
        level = [wall for wall in walls if y_overlap(wall, caption.box) > 0]
        for left, right in (
            (max((wall[2] + 1 for wall in level if wall[2] < x0), default=0), x0 - 1),
            (x1 + 1, min((wall[0] - 1 for wall in level if wall[0] > x1), default=self.width)),
        ):
            ahead = [wall for wall in walls if x_overlap(wall, (left, 0, right, 0)) > 1]
            top = max((wall[3] + 1 for wall in ahead if wall[3] <= y0), default=0)
            bottom = min((wall[1] - 1 for wall in ahead if wall[1] >= y1), default=self.height)
            box = self.graphics.bounds((left, y0 - self.em, right, y1 + self.em)) and self.ink.bounds(
                (left, top, right, bottom)
            )
            if box and min(box[2] - box[0], box[3] - box[1]) > 3 * self.em:
                found.append(Region(box, ASIDE, 2))
        return max(found, key=lambda region: area(region.box), default=None)

    def _widest_gap(self, box: Box) -> tuple[float, float]:
        gaps = [(a[3], b[1]) for a, b in pairwise(self.ink.bands(box))]
        return max(gaps, key=lambda gap: gap[1] - gap[0], default=(0, 0))

    def _cost(self, a: Region, b: Region) -> float:
        """What it costs for two looks to claim the same ink: little if a wide gap parts it."""
        if a.direction == b.direction or not shared_area(a.box, b.box):
            return 0
        top, bottom = self._widest_gap(union([a.box, b.box]))
        return 1.5 if bottom - top > self.em else 5

    def _share(self, chosen: dict[PrintedCaption, Region], a: PrintedCaption, b: PrintedCaption) -> None:
        """Part the ink that both claim."""
        x0, y0, x1, y1 = both = union([chosen[a].box, chosen[b].box])
        if x_overlap(a.box, b.box) <= 0 and chosen[a].direction * chosen[b].direction >= 0:
            a, b = sorted((a, b), key=lambda caption: caption.box[0])
            cut = self._cut_between(a.box, b.box, y0, y1)
            halves = (x0, y0, cut, y1), (cut, y0, x1, y1)
        else:
            a, b = sorted((a, b), key=lambda caption: caption.box[1])
            top, bottom = self._widest_gap(both)
            if not bottom:
                del chosen[min(a, b, key=lambda caption: chosen[caption].score)]
                return
            halves = (x0, y0, x1, top), (x0, bottom, x1, y1)
        for caption, half in zip((a, b), halves, strict=True):
            own = chosen[caption].box
            box = self.ink.bounds(
                (max(own[0], half[0]), max(own[1], half[1]), min(own[2], half[2]), min(own[3], half[3]))
            )
            if box:
                chosen[caption] = replace(chosen[caption], box=box)
            else:
                del chosen[caption]

    def _widened(self, caption: PrintedCaption, chosen: dict[PrintedCaption, Region]) -> Region:
        """A short caption can sit in one column while its visual spans the page."""
        region = chosen[caption]
        _, top, _, bottom = union([region.box, caption.box])
        row = (0, top, self.width, bottom)
        taken = self._walls(caption) + [other.box for c, other in chosen.items() if c is not caption]
        if region.direction == ASIDE or any(y_overlap(box, row) > 2 for box in taken):
            return region
        crosses = any(self.ink.bounds((cut - 1, region.box[1], cut + 1, region.box[3])) for cut in self.cuts[1:-1])
        if not crosses and self.ink.bounds((0, caption.box[1] + 1, self.width, caption.box[3] - 1)):
            return region
        wide = self.ink.bounds((0, region.box[1], self.width, region.box[3]))
        return replace(region, box=wide or region.box)
