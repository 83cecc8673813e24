"""Our own slide layouts, as data. The same slots become the deck's placeholders and the boxes that text must fit."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, get_args

from .theme import SMALLEST, Theme

WIDTH, HEIGHT = 960, 540
LEFT, RIGHT, TOP, BOTTOM = 48, 912, 128, 492
GAP = 24
PANEL = 368
CITATION_SIZE = 12
Role = Literal["label", "title", "subtitle", "authors", "body", "exhibit", "card", "source", "number"]
_NAMES = {role: role.title() for role in get_args(Role)} | {"label": "Section", "number": "Slide Number"}


class Box(NamedTuple):
    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    def columns(self, count: int, gap: float = GAP) -> list["Box"]:
        step = (self.width + gap) / count
        return [self._replace(x0=self.x0 + i * step, x1=self.x0 + (i + 1) * step - gap) for i in range(count)]

    def rows(self, count: int, gap: float = GAP) -> list["Box"]:
        step = (self.height + gap) / count
        return [self._replace(y0=self.y0 + i * step, y1=self.y0 + (i + 1) * step - gap) for i in range(count)]


@dataclass(frozen=True, slots=True)
class Slot:
    """A place for one thing. Colours are the theme's field names, or "on_cover"."""

    role: Role
    box: Box
    size: float = SMALLEST
    colour: str = "text"
    font: str = ""
    bold: bool = False
    capitals: bool = False
    centred: bool = False
    stress: str = ""
    """The colour of its bold words, as the deck names it."""
    anchor: Literal["t", "ctr", "b"] = "t"
    marker: Literal["", "bullet", "number"] = ""
    marked: bool = True
    """False where a template's placeholder shows no marker unless it is asked to."""
    fill: str = ""
    inset: float = 0
    leading: float = 1.0
    indent: float = 0
    """From a marker to its text."""
    name: str = ""
    """Its placeholder's. Empty where a template has none for it, and a plain shape stands in."""


@dataclass(frozen=True, slots=True)
class Ornament:
    shape: Literal["rect", "quarter", "numeral"]
    """A quarter is a quarter of a disc about the box's bottom right corner."""
    box: Box
    colour: str
    opacity: float = 1.0
    text: str = ""


@dataclass(frozen=True, slots=True)
class Layout:
    name: str
    slots: tuple[Slot, ...]
    ornaments: tuple[Ornament, ...] = ()
    background: str = ""
    position: int = 0
    """Its place among the deck's layouts, from 1."""
    inherits: bool = True
    """False where the slots are not where a template's placeholders are, so that each slide must say."""

    def all(self, role: Role) -> list[Slot]:
        return [slot for slot in self.slots if slot.role == role]

    def __getitem__(self, role: Role) -> Slot:
        return self.all(role)[0]


def theme_layouts(theme: Theme) -> dict[str, Layout]:
    """Every layout of a theme, by name."""
    content = Box(LEFT, TOP, RIGHT, BOTTOM)
    label = Slot("label", Box(LEFT, 21, RIGHT, 44), colour="accent", bold=True, capitals=True)
    title = Slot("title", Box(LEFT, 46, RIGHT, 118), theme.title_size, font=theme.heading_font, bold=True, leading=0.9)
    body = Slot("body", content, theme.body_size, marker="bullet", indent=22, stress="accent1")
    source = Slot("source", Box(LEFT, 502, 850, 522), CITATION_SIZE, "muted", anchor="ctr")
    number = Slot("number", Box(862, 502, RIGHT, 522), CITATION_SIZE, "muted", anchor="ctr")
    beside = replace(body, size=max(SMALLEST, theme.body_size - 2))
    frame, tab = (label, title, source, number), Ornament("rect", Box(0, 28, 12, 80), "accent")

    def plain(name: str, *slots: Slot, ornaments: tuple[Ornament, ...] = ()) -> Layout:
        return Layout(name, (*frame[:2], *slots, *frame[2:]), (tab, *ornaments))

    def on_cover(slot: Slot, *box: float, **changes: object) -> Slot:
        colour = "accent2" if slot.role == "label" else "on_cover"
        return replace(slot, box=Box(*box) if box else slot.box, colour=colour, stress="accent5", **changes)

    def points(count: int) -> Layout:
        air = 30 * (count == 2)
        rows = content._replace(y0=TOP + air, y1=BOTTOM - air).rows(count, 8)
        texts = [
            Slot("card", row._replace(x0=LEFT + 64), theme.body_size, anchor="ctr", stress="accent1") for row in rows
        ]
        numerals = [Ornament("numeral", r._replace(x1=LEFT + 52), "accent", text=str(i)) for i, r in enumerate(rows, 1)]
        rules = [Ornament("rect", Box(LEFT, row.y0 - 4.5, RIGHT, row.y0 - 3.5), "muted", 0.3) for row in rows[1:]]
        return plain(f"{count} Points", *texts, ornaments=(*numerals, *rules))

    def numbers(count: int) -> Layout:
        boxes = content._replace(y1=330).columns(count)
        cards = [Slot("card", box, theme.body_size, stress="accent1", fill="surface", inset=22) for box in boxes]
        return plain(f"Key Numbers ({count})", *cards, replace(beside, box=content._replace(y0=330 + GAP)))

    panel = Ornament("rect", Box(0, 0, PANEL, HEIGHT), "cover")
    inner = PANEL + 40
    panel_label, panel_source = (
        on_cover(label, LEFT, 21, PANEL - 24, 44),
        replace(source, box=Box(inner, 502, 850, 522)),
    )
    layouts = [
        Layout(
            "Title Slide",
            (
                on_cover(title, 72, 56, 868, 284, size=theme.title_size + 24, anchor="b"),
                on_cover(Slot("subtitle", content, theme.body_size), 72, 322, 680, 416),
                replace(Slot("authors", Box(72, 426, 640, 506), 20), colour="accent2"),
            ),
            (*_arcs(WIDTH, 300), Ornament("rect", Box(72, 300, 144, 305), "accent2")),
            "cover",
        ),
        plain("Title and Content", body),
        Layout(
            "Side Title",
            (
                panel_label,
                on_cover(title, LEFT, 56, PANEL - 24, 400, size=theme.title_size + 2, leading=0.95),
                replace(body, box=Box(inner, 40, RIGHT, BOTTOM), anchor="ctr"),
                panel_source,
                number,
            ),
            (panel, *_arcs(PANEL, 132)),
        ),
        *map(points, (2, 3, 4)),
        plain("Exhibit", Slot("exhibit", content)),
        plain(
            "Exhibit above Text",
            Slot("exhibit", content._replace(y1=388)),
            replace(beside, box=content._replace(y0=404)),
        ),
        plain(
            "Exhibit beside Text",
            Slot("exhibit", content._replace(x1=600)),
            replace(beside, box=content._replace(x0=600 + GAP), anchor="ctr"),
        ),
        plain(
            "Equation",
            Slot("exhibit", content._replace(y1=316)),
            replace(body, box=content._replace(y0=348), anchor="ctr"),
            ornaments=(Ornament("rect", Box(0, 332, WIDTH, HEIGHT), "surface"),),
        ),
        Layout(
            "Tall Exhibit",
            (
                panel_label,
                on_cover(title, LEFT, 56, PANEL - 24, 250, size=theme.title_size - 2, leading=0.95),
                Slot("exhibit", Box(PANEL + GAP, 20, WIDTH - GAP, BOTTOM + 4)),
                on_cover(beside, LEFT, 266, PANEL - 24, 516),
                panel_source,
                number,
            ),
            (panel,),
        ),
        *map(numbers, (1, 2, 3, 4)),
        Layout(
            "Takeaways",
            (
                on_cover(label),
                on_cover(title),
                on_cover(body, LEFT, TOP, 780, BOTTOM - 12, marker="number", indent=40, anchor="ctr"),
                on_cover(source, LEFT, 502, 740, 522),
            ),
            (replace(tab, colour="accent2"), *_arcs(WIDTH, 180)),
            "cover",
        ),
    ]
    return {layout.name: _named(layout, position, theme) for position, layout in enumerate(layouts, 1)}


def _arcs(right: float, radius: float) -> tuple[Ornament, ...]:
    rings = ((1.0, "on_cover", 0.06), (0.68, "on_cover", 0.09), (0.36, "accent2", 1.0))
    return tuple(
        Ornament("quarter", Box(right - radius * share, HEIGHT - radius * share, right, HEIGHT), colour, opacity)
        for share, colour, opacity in rings
    )


def _named(layout: Layout, position: int, theme: Theme) -> Layout:
    slots = []
    for slot in layout.slots:
        name = f"Card {layout.all('card').index(slot) + 1}" if slot.role == "card" else _NAMES[slot.role]
        slots.append(replace(slot, name=name, font=slot.font or theme.body_font))
    return replace(layout, slots=tuple(slots), position=position)
