"""Measure one slide's look. The same code reads the reference and the attempts, whoever made them."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

from ....documents.deck import charts
from ....documents.deck.deck import Slide
from ....documents.deck.lint.boxes import holds
from ....documents.deck.lint.scene import Item, Scene, Text
from ....documents.deck.model import Box, Fill, Run
from ....documents.deck.xml import C, Element
from ..traits import HEIGHT, SHAPES, Look, apart, axes, colour_at, mix
from .drawing import sketch

_SOURCE = re.compile(r"\W*(sources?|quellen?|bron(nen)?|fuentes?|fonte|出典|出所|(资料)?来源)\s*[:：]", re.IGNORECASE)
_FOOT = 0.86  # of the height: below it, small text is furniture
PALE = 0.15  # a fill this near the background is a tint, and no accent
DISTINCT = 0.03  # two fills any nearer are one colour


class Reading:
    """A slide, sorted into its title, its content and its furniture."""

    def __init__(self, slide: Slide) -> None:
        self.slide, self.scene = slide, Scene(slide)
        self.width, self.height = slide.deck.size
        self.scale = HEIGHT / self.height
        self.title = self._find_title()
        self.body = [text for text in self.scene.texts if text is not self.title and not self._is_furniture(text)]
        self.artwork = [Item(shape, -1) for shape in slide.inherited_shapes() if shape.kind != "group"]

    def look(self) -> Look:
        """A trait that the slide gives no sign of is left out."""
        shape = min(SHAPES, key=lambda name: abs(SHAPES[name] - self.width / self.height))
        look: Look = {"slide shape": shape, "background colour": self.background}
        for part in (self._title(), self._body(), self._palette(), self._exhibits(), self._furniture()):
            look |= part
        return look

    @cached_property
    def background(self) -> str:
        covers = [item for item in self._painted if _area(item.box) > 0.85 * self.width * self.height]
        fill = covers[-1].shape.fill if covers else self.slide.background()
        return self._colour_of(fill, self.scene.page)

    @cached_property
    def charts(self) -> list[tuple[Item, Element]]:
        parts = ((item, item.shape.part) for item in self.scene.items if item.shape.kind == "chart")
        return [(item, self.slide.deck.package.xml(part)) for item, part in parts if part]

    @cached_property
    def _painted(self) -> list[Item]:
        return [item for item in self.artwork + self.scene.items if item.is_filled or item.shape.kind == "picture"]

    @cached_property
    def _band(self) -> Item | None:
        """The wide, coloured shape that the title stands on."""
        if not self.title:
            return None
        x, y = (sum(self.title.ink[start::2]) / 2 for start in (0, 1))
        for item in reversed(self._painted):
            x0, y0, x1, y1 = item.box
            if (
                holds(self.scene.page, (x, y))
                and holds(item.box, (x, y))
                and x1 - x0 > self.width / 2
                and y1 - y0 < self.height / 2
            ):
                return item if apart(self._colour_of(item.shape.fill, item.box), self.background) > 0.01 else None
        return None

    def _colour_of(self, fill: Fill, box: Box) -> str:
        """A picture's or a translucent fill's colour is known only by drawing the slide."""
        if fill.colors and fill.opacity > 0.9 and fill.kind != "picture":
            return _mean(fill)
        from PIL import Image, ImageStat

        picture = Image.open(io.BytesIO(sketch(self.slide.deck, self.slide.number, 240))).convert("RGB")
        x0, y0, x1, y1 = (round(edge * picture.width / self.width) for edge in box)
        part = picture.crop((max(x0, 0), max(y0, 0), max(min(x1, picture.width), 1), max(min(y1, picture.height), 1)))
        return "#" + bytes(ImageStat.Stat(part).median).hex().upper()

    def _find_title(self) -> Text | None:
        """The title placeholder, or else the largest text near the top."""
        texts = [text for text in self.scene.texts if not text.cell]
        marked = [text for text in texts if text.item.shape.placeholder == "title"]
        high = [text for text in texts if text.ink[1] < self.height / 4 and len(text.frame.text) > 3]
        return max(marked or high, key=lambda text: (max(run.size for run in _runs(text)), -text.ink[1]), default=None)

    def _is_furniture(self, text: Text) -> bool:
        return text.item.is_furniture or text.ink[1] > _FOOT * self.height or bool(_SOURCE.match(text.frame.text))

    def _title(self) -> Look:
        if not (title := self.title):
            return {}
        run = max(_runs(title), key=lambda run: len(run.text))
        words = title.frame.text.split()
        length = len(words) + len(re.findall(r"[\u3040-\u9fff]", title.frame.text)) / 3
        align = next(paragraph.align for paragraph in title.frame.paragraphs if paragraph.text.strip())
        look: Look = {
            "title font": run.font,
            "title size": round(run.size * title.frame.font_scale * self.scale, 1),
            "title colour": run.color,
            "bold title": run.bold,
            "title alignment": "left" if align == "justify" else align,
            "title wording": "message" if length >= 7 else "topic",
            "top margin": round(title.ink[1] * self.scale),
            "title band": self._band is not None,
            "title rule": any(self._rules(title.ink[3] - 4, title.ink[3] + self.height / 9)),
        }
        if self._band:
            look["band colour"] = self._colour_of(self._band.shape.fill, self._band.box)
        if run.caps or (title.frame.text.isupper() and sum(map(str.isupper, title.frame.text)) > 5):
            look["title case"] = "upper"
        elif later := [word for word in words[1:] if len(word) > 3 and word[1:].islower() and word[0].isalpha()]:
            look["title case"] = "capitalised" if all(word[0].isupper() for word in later) else "sentence"
        return look

    def _body(self) -> Look:
        edges = [item.box[0] for item in self.scene.items if item.is_block and item.box[2] - item.box[0] < self.width]
        edges += [_left_edge(text) for text in (*self.body, self.title) if text and not text.cell]
        look: Look = {"side margin": round(min(edges) * self.scale)} if edges else {}
        if runs := [(run, text.frame.font_scale * self.scale) for text in self.body for run in _runs(text)]:
            look["body font"] = _commonest((run.font, len(run.text)) for run, _ in runs)
            look["text colour"] = _commonest((run.color, len(run.text)) for run, _ in runs)
            look["body size"] = _commonest((round(run.size * scale, 1), len(run.text)) for run, scale in runs)
        return look

    def _palette(self) -> Look:
        """The two colours that cover most of the slide, but for the background and its tints."""
        areas: Counter[str] = Counter()
        for colour, area in self._paint():
            if apart(colour, self.background) > PALE:
                areas[colour] += round(area)
        ranked = [colour for colour, _ in areas.most_common()]
        others = [colour for colour in ranked if apart(colour, ranked[0]) > DISTINCT]
        return dict(zip(("accent colour", "highlight colour"), ranked[:1] + others[:1], strict=False))

    def _paint(self) -> Iterator[tuple[str, float]]:
        theme = self.slide.design.theme
        for item in self.artwork + self.scene.items:
            if item.is_filled and item.shape.fill.colors and item is not self._band and not self._is_hairline(item):
                yield mix(self.background, _mean(item.shape.fill), item.shape.fill.opacity), _area(item.box)
            for box, fill in item.cells:
                if fill.colors:
                    yield mix(self.background, _mean(fill), fill.opacity), _area(box)
        for item, space in self.charts:
            for index, series in enumerate(charts.all_series(space)[:6]):
                own = theme.color(next(series.iterfind(f"{C}spPr//{{*}}solidFill"), None))
                yield own or theme.named(f"accent{index + 1}"), _area(item.box) / 4 / (index + 1)

    def _exhibits(self) -> Look:
        look: Look = {}
        if spaces := [space for _, space in self.charts if charts.all_series(space)]:
            look["value labelling"] = any(map(charts.read_labels, charts.all_series(spaces[0])))
            look["chart grid"] = any(True for _ in spaces[0].iter(C + "majorGridlines"))
        if table := next((item.shape.table for item in self.scene.items if item.cells), None):
            fills = [row[-1].fill for row in table.cells if row]
            shades = [mix(self.background, _mean(f), f.opacity) if f.colors else self.background for f in fills]
            look["header fill"] = apart(shades[0], self.background) > PALE
            if len(shades) > 2:
                look["row banding"] = apart(shades[1], shades[2]) > 0.01
        return look

    def _furniture(self) -> Look:
        texts = self.scene.texts + [text for item in self.artwork for text in item.texts]
        numbered = (
            any(run.field == "slidenum" for run in _runs(text))
            or (text.ink[1] > _FOOT * self.height and text.frame.text.strip() == str(self.slide.number))
            for text in texts
        )
        boxed = [text for text in self.body if not text.cell and text.item.is_framed and len(text.frame.text) > 40]
        sizes = Counter(round(_area(text.item.box), -2) for text in boxed)
        return {
            "source line": any(_SOURCE.match(line) for text in texts for line in text.frame.text.split("\n")),
            "page number": any(numbered),
            "footer rule": any(self._rules(0.9 * self.height, self.height)),
            "takeaway box": 1 in sizes.values(),  # boxes of one size are cards
        }

    def _rules(self, top: float, bottom: float) -> Iterator[Item]:
        """Wide, thin lines between two heights."""
        for item in self.artwork + self.scene.items:
            x0, y0, x1, y1 = item.box
            if item.is_framed and x1 - x0 > 0.6 * self.width and y1 - y0 < 6 and top <= y0 <= bottom:
                yield item

    def _is_hairline(self, item: Item) -> bool:
        return min(item.box[2] - item.box[0], item.box[3] - item.box[1]) * self.scale < 2


def _left_edge(text: Text) -> float:
    return text.item.box[0] if text.item.is_framed else text.box[0] + text.frame.insets[0]


def _runs(text: Text) -> list[Run]:
    return [run for paragraph in text.frame.paragraphs for run in paragraph.runs if run.text.strip()]


def _area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _mean(fill: Fill) -> str:
    return colour_at(*(sum(axis) / len(axis) for axis in zip(*map(axes, fill.colors), strict=True)))


def _commonest(weighted: Iterable[tuple[str | float, int]]) -> str | float:
    counts: Counter[str | float] = Counter()
    for value, weight in weighted:
        counts[value] += weight
    return counts.most_common(1)[0][0]
