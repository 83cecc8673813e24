"""Choose a layout for one slide's content, by measuring, and say what goes in each of its slots."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from typing import cast

from ..deck.measure import LINE_HEIGHT, Font, text_width
from ..outline import Outline, Stat
from . import text
from .exhibits import Exhibit
from .layouts import GAP, Box, Layout, Role, Slot
from .text import Spec, fit, text_shape
from .theme import SMALLEST

SMALLEST_TITLE, COMFORTABLE = 18, 20
_LARGEST_NUMBER, _UNIT = 80, 0.45


@dataclass(frozen=True, slots=True)
class Content:
    label: str
    title: str
    bullets: Sequence[str]
    sources: Sequence[str]
    """Ways to write the citation, fullest first."""
    exhibit: Exhibit | None = None
    stats: Sequence[Stat] = ()
    is_equation: bool = False


@dataclass(slots=True)
class Arrangement:
    layout: Layout
    shapes: list[Spec] = field(default_factory=list)
    merit: float = 0
    largest: float = inf
    """The size that bullets may not pass: a template's title can be small, and must still lead the slide."""

    def put(self, paragraphs: Sequence[str], slot: Slot) -> None:
        if any(paragraphs):
            self.shapes.append(text_shape(paragraphs, slot, self.layout))


def cover(outline: Outline, layout: Layout) -> Arrangement | None:
    """The title slide. Authors who do not fit give way to "et al."."""
    page, title = Arrangement(layout), fit([outline.title], layout["title"], SMALLEST_TITLE)
    if not title:
        return None
    smaller = (replace(title, size=title.size - step) for step in range(0, int(title.size / 4), 2))
    title = next((slot for slot in smaller if len(text.lines(outline.title, slot)) <= 2), title)
    page.put([outline.title], _balanced(outline.title, title))
    people = [author.replace(" ", "\N{NO-BREAK SPACE}") if len(author) < 32 else author for author in outline.authors]
    credits = [", ".join(people[:count]) + " et al." * (count < len(people)) for count in (12, 6, 3, 1)]
    shared = not (layout.all("authors") and outline.subtitle)
    for credit in (*credits, ""):
        texts = (
            {"subtitle": [outline.subtitle, credit]}
            if shared
            else {"subtitle": [outline.subtitle], "authors": [credit]}
        )
        texts = {role: lines for role, given in texts.items() if (lines := list(filter(None, given)))}
        slots = [fit(lines, layout[cast(Role, role)]) for role, lines in texts.items()]
        if all(slots):
            for lines, slot in zip(texts.values(), filter(None, slots), strict=True):
                page.put(lines, slot)
            return page
    return None


def arrange(content: Content, layouts: dict[str, Layout], wishes: Sequence[str] = ()) -> Arrangement | None:
    """The best arrangement in which everything fits. `wishes` names layouts to try first for a slide of text."""
    if content.exhibit:
        found = (page for page in _exhibits(content, content.exhibit, layouts) if page)
        return max(found, key=lambda page: page.merit, default=None)
    if content.stats:
        return _numbers(content, layouts[f"Key Numbers ({len(content.stats)})"])
    wished = (_text(content, layouts[name], COMFORTABLE) for name in wishes if name in layouts)
    return next(filter(None, wished), None) or _text(content, layouts["Title and Content"], SMALLEST)


def _frame(content: Content, layout: Layout, tight: bool = False) -> tuple[Arrangement, float] | None:
    """The label, title and citation; and how much height a `tight` title gave up to what lies under it."""
    page, usual = Arrangement(layout), layout["title"]
    title = fit([content.title], usual, SMALLEST_TITLE)
    if not title:
        return None
    one_line = replace(title, box=title.box._replace(y1=title.box.y0 + 2 * title.inset + 1.5 * title.size))
    if tight and (smaller := fit([content.title], one_line, usual.size - 3)):
        title = replace(title, size=smaller.size)
    spare = 0.0
    if tight and title.anchor == "t":
        cautious = replace(title, box=title.box._replace(x1=title.box.x1 - 0.03 * title.box.width))
        spare = max(0, int(title.box.height - text.height([content.title], cautious) - 12))
        title = replace(title, box=title.box._replace(y1=title.box.y1 - spare))
    page.put([content.title], _balanced(content.title, title))
    page.put([content.label], layout["label"])
    source = layout["source"]
    page.put([next((line for line in content.sources if len(text.lines(line, source)) == 1), "")], source)
    page.shapes += [{"id": "number"}] if layout.all("number") else []
    page.merit = min(1, title.size / 26)
    page.largest = inf if layout.inherits else max(SMALLEST, title.size - 2)
    return page, spare


def _balanced(title: str, slot: Slot) -> Slot:
    """Narrowed where a title would otherwise leave a word or two alone on its second line."""
    lines = text.lines(title, slot)
    if len(lines) != 2 or lines[1].width > 0.45 * lines[0].width or slot.centred:
        return slot
    width = min(0.85 * slot.box.width, 0.72 * (lines[0].width + lines[1].width) + 2 * slot.inset)
    narrow = replace(slot, box=slot.box._replace(x1=round(slot.box.x0 + width)))
    return narrow if len(text.lines(title, narrow)) == 2 else slot


def _text(content: Content, layout: Layout, smallest: float) -> Arrangement | None:
    framed = _frame(content, layout)
    slots = layout.all("card") or [layout["body"]]
    groups = [[bullet] for bullet in content.bullets] if layout.all("card") else [content.bullets]
    if len(content.bullets) == 1 and layout.inherits:  # a statement, not a list
        slots = [replace(slots[0], size=slots[0].size + 6)]
    sized = [_roomy(group, slot) or fit(group, slot, smallest) for group, slot in zip(groups, slots, strict=True)]
    if not framed or not all(sized):
        return None
    for group, slot in zip(groups, slots, strict=True):
        framed[0].put(group, replace(slot, size=min(framed[0].largest, *(slot.size for slot in sized if slot))))
    return framed[0]


def _roomy(paragraphs: Sequence[str], slot: Slot) -> Slot | None:
    """A little text is set larger than usual."""
    part = slot.box._replace(y1=slot.box.y0 + 0.7 * slot.box.height)
    large = fit(paragraphs, replace(slot, box=part, size=slot.size + 2), slot.size)
    return replace(slot, size=large.size) if large else None


def _exhibits(content: Content, exhibit: Exhibit, layouts: dict[str, Layout]) -> Iterator[Arrangement | None]:
    """Every way to share the slide between the exhibit and the bullets."""
    bullets = content.bullets

    def attempt(name: str, share: float = 0, size: float = 0) -> Arrangement | None:
        layout = layouts[name]
        framed = _frame(content, layout, tight=True)
        if not framed:
            return None
        (page, spare), room, body = framed, layout["exhibit"].box, None
        if name == "Tall Exhibit":
            body = replace(layout["body"], box=layout["body"].box._replace(y0=layout["body"].box.y0 - spare))
        else:
            room = room._replace(y0=room.y0 - spare)
        if name == "Equation":
            body = layout["body"]
        if name == "Exhibit beside Text":
            whole = room._replace(x1=layout["body"].box.x1)
            fitted = exhibit.fit(whole._replace(x1=whole.x1 - share * whole.width - GAP))
            room = whole._replace(x1=whole.x0 + max(fitted.width if fitted else 0, 0.5 * whole.width))
            body = replace(layout["body"], box=whole._replace(x0=room.x1 + GAP))
            body = replace(body, size=min(body.size, COMFORTABLE)) if body.box.width < 280 else body
        if name == "Exhibit above Text":
            body = replace(layout["body"], size=min(size, layout["body"].size))
            needs, bottom = text.height(bullets, body) + 8, body.box.y1
            fitted = exhibit.fit(room._replace(y1=max(bottom - needs - 14, room.y0 + 30)))
            air = max(0, bottom - room.y0 - needs - 14 - (fitted.height if fitted else 0))
            room = room._replace(y1=bottom - needs - 14 - 0.45 * air)
            body = replace(body, box=body.box._replace(y0=room.y1 + 14))
        if room.height < 60 or not (fitted := exhibit.fit(room)):
            return None
        x, y = room.x0 + (room.width - fitted.width) / 2, room.y0 + (room.height - fitted.height) / 2
        shapes = exhibit.shapes(Box(x, y, x + fitted.width, y + fitted.height))
        if layout["exhibit"].name and len(shapes) == 1:
            shapes = [{"id": layout["exhibit"].name} | {key: shapes[0][key] for key in shapes[0] if key != "type"}]
        page.shapes[2:2] = shapes
        page.merit *= fitted.merit * {"Tall Exhibit": 0.93, "Equation": 1.15}.get(name, 1)
        if body and bullets:
            airy = fit(bullets, replace(body, box=body.box._replace(y1=body.box.y0 + 0.85 * body.box.height)), 18)
            narrow = body.box.width < 400
            if not (body := replace(body, size=airy.size) if airy and narrow else fit(bullets, body)):
                return None
            page.put(bullets, replace(body, size=min(body.size, page.largest)))
            page.merit *= (body.size / COMFORTABLE) ** (1.5 if body.size < COMFORTABLE else 0.3)
        return page

    if bullets:
        yield from (attempt("Exhibit above Text", size=size) for size in (22, 20, 18, 16))
        yield from (attempt("Exhibit beside Text", share=share) for share in (0.4, 0.33, 0.27))
    else:
        yield attempt("Exhibit")
    special = "Equation" if content.is_equation else "Tall Exhibit"
    if special in layouts and (bullets or not content.is_equation):
        yield attempt(special)


def _with_unit(value: str) -> tuple[str, str]:
    """ "3.4" and " seconds": a unit that is a word is set smaller."""
    found = re.fullmatch(r"(.*\d\S*)( \D+)", value)
    return (found[1], found[2]) if found else (value, "")


def _numbers(content: Content, layout: Layout) -> Arrangement | None:
    framed, cards, body = _frame(content, layout), layout.all("card"), layout["body"]
    if not framed:
        return None
    page, bottom = framed[0], body.box.y1
    inner = (cards[0].box.width - 2 * cards[0].inset) * text.SLACK
    values = [_with_unit(text.plain(stat.value)) for stat in content.stats]
    em = Font(cards[0].font, 1, bold=True)
    widest = max(text_width(number, em) + _UNIT * text_width(unit, em) for number, unit in values)
    large = int(min(_LARGEST_NUMBER, inner / max(widest, 1)))
    for size in range(int(cards[0].size), SMALLEST - 1, -1):
        labels = max(text.height([stat.label], replace(cards[0], size=size)) for stat in content.stats)
        under = text.height(content.bullets, replace(body, size=size)) + GAP + 4 if content.bullets else 0
        needs = labels + large * LINE_HEIGHT + 12
        air = bottom - cards[0].box.y0 - needs - under
        if air < 0 or large < SMALLEST:
            continue
        top = cards[0].box.y0 + max(0, air - 12) * 0.4
        end = top + needs + min(air, 12)
        for stat, (number, unit), card in zip(content.stats, values, cards, strict=True):
            runs = [number, {"text": unit, "size": max(SMALLEST, int(large * _UNIT))}] if unit else [number]
            value = {"runs": runs, "size": large, "bold": True, "color": card.stress, "space_after": 6}
            shape = text.shape(replace(card, box=card.box._replace(y0=top, y1=end)), layout)
            shape = {key: value for key, value in shape.items() if key != "size"} | (
                {"fill": "bg2"} if card.fill else {}
            )
            page.shapes.append(shape | {"text": [value, {"runs": text.runs(stat.label), "size": size}]})
        page.put(content.bullets, replace(body, size=size, box=body.box._replace(y0=min(end + GAP, bottom))))
        return page
    return None
