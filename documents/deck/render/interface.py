"""The one interface that PowerPoint and Slidev decks are drawn through."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from ....base.errors import InputError

DEFAULT_WIDTH = 1280
MIN_WIDTH, MAX_WIDTH = 32, 7680
Engine = Literal["auto", "embedded", "libreoffice"]


@dataclass(frozen=True, slots=True)
class RenderedSlide:
    slide: int
    png: bytes
    renderer: str
    """`embedded`, `libreoffice` or `slidev`."""
    cached: bool = False
    missing: tuple[str, ...] = ()
    """What could not be drawn. The image then says so itself, in a banner."""
    spelt_out: bool = False
    """Whether an equation shows only as a row of its characters."""

    @property
    def warning(self) -> str | None:
        """What to tell whoever is shown the image, if it is not true to the slide."""
        if self.missing:
            return f"slide {self.slide} is incomplete. Not drawn: {', '.join(self.missing)}. It needs LibreOffice."
        return f"slide {self.slide}: the equation shows only roughly." if self.spelt_out else None


class Renderer(Protocol):
    def __call__(
        self, path: Path, /, slides: Iterable[int] | None = None, width: int = DEFAULT_WIDTH
    ) -> list[RenderedSlide]:
        """Draw `slides` (counted from 1; all by default), `width` pixels wide."""
        ...


def chosen_slides(slides: Iterable[int] | None, count: int) -> list[int]:
    """The slides asked for, each once, or an `InputError` if the deck lacks one."""
    numbers = list(dict.fromkeys(range(1, count + 1) if slides is None else slides))
    for number in numbers:
        if not 1 <= number <= count:
            raise InputError(f"there is no slide {number}: the deck has {count}")
    return numbers
