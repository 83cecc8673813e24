"""A task in the making: choosing its target, and naming that as a colleague would."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from random import Random
from typing import Any, TypeVar

from ..checks.snapshot import FURNITURE, Shape, Slide, Snapshot
from ..decks.story import Story

T = TypeVar("T")
Op = dict[str, Any]
Asked = tuple[str, list[Op]]
DECK_FILE, SISTER_FILE, PICTURE_FILE = "deck.pptx", "other.pptx", "photo.png"
COLORS = {"red": "C00000", "green": "2E7D32", "blue": "1565C0", "orange": "E65100", "purple": "6A1B9A"}


class Unfit(Exception):
    """The deck has nothing that this kind of task could be asked of."""


@dataclass
class Draft:
    random: Random
    data: bytes
    goal: Snapshot
    """Starts as the deck is."""
    sister: Callable[[], tuple[bytes, Snapshot]] | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    had_a_choice: bool = False
    """Another draw might go another way."""

    def __post_init__(self) -> None:
        self.story = Story.draw(self.random)
        self._titles = [slide.title and slide.title.text for slide in self.goal.slides]

    def pick(self, options: Iterable[T]) -> T:
        if not (listed := list(options)):
            raise Unfit
        self.had_a_choice |= len(listed) > 1
        return self.random.choice(listed)

    def say(self, *wordings: str) -> str:
        return self.random.choice(wordings)

    def color(self) -> tuple[str, str]:
        """In words, and as RGB."""
        name, rgb = self.pick(COLORS.items())
        return f"{name} (#{rgb})", rgb

    def slide(self, fits: Callable[[Slide], object] = bool) -> Slide:
        return self.pick(slide for slide in self.goal.slides if fits(slide))

    def shape(self, fits: Callable[[Shape], object], grouped: bool = False) -> tuple[Slide, Shape]:
        """One that can be named beyond doubt."""
        return self.pick(
            (slide, shape)
            for slide in self.goal.slides
            for shape in (slide.walk() if grouped else slide.shapes)
            if fits(shape) and name(slide, shape)
        )

    def where(self, slide: Slide) -> str:
        title = self._titles[slide.number - 1]
        if title and is_quotable(title) and self._titles.count(title) == 1 and self.random.random() < 0.35:
            return f'the slide titled "{title}"'
        return f"slide {slide.number}"

    def the(self, slide: Slide, shape: Shape) -> str:
        return f"{name(slide, shape)} on {self.where(slide)}"

    def other_deck(self) -> Snapshot:
        if not self.sister:
            raise Unfit
        self.files[SISTER_FILE], snapshot = self.sister()
        return snapshot


Kind = Callable[[Draft], Asked]


def name(slide: Slide, shape: Shape) -> str | None:
    """None if it could be taken for another."""
    others = [other for other in slide.walk() if other is not shape]
    if shape.hidden or shape.role in FURNITURE or any(other.id == shape.id for other in others):
        return None
    if shape.role in ("title", "body") and shape.kind == "shape":
        words = "the title" if shape.role == "title" else "the body text"
        return None if any(other.role == shape.role for other in others) else words
    if shape.kind == "shape":
        unique = is_quotable(shape.text) and not any(shape.text.strip() in other.text for other in others)
        return f'the "{shape.text.strip()}" box' if unique else None
    return None if shape.kind == "other" or any(other.kind == shape.kind for other in others) else f"the {shape.kind}"


def is_quotable(text: str) -> bool:
    return 1 < len(text.strip()) <= 70 and text.isprintable() and not set(text) & set('"“”\ufffc') and "  " not in text


def listed(items: Iterable[object]) -> str:
    *most, last = map(str, items)
    return f"{', '.join(most)} and {last}" if most else last


def quoted(items: Iterable[str]) -> str:
    return listed(f'"{item}"' for item in items)


def update(slide: Slide, shape: Shape, **changes: Any) -> Op:
    return {"op": "update", "slide": slide.number, "shapes": [{"id": shape.id, **changes}]}


def op(name: str, slide: Slide, **fields: Any) -> Op:
    return {"op": name, "slide": slide.number, **fields}
