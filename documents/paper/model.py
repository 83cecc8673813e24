"""What a paper is, once read. Pages count from 1; boxes are points from the top left of the page as displayed."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Sentence:
    text: str
    page: int
    paragraph: int = 0
    """Sentences of one paragraph share this number, which grows through the paper."""
    damaged: bool = False
    """Not fit to quote: it holds maths that plain text cannot carry, or it is cut off."""


@dataclass(frozen=True)
class Section:
    title: str
    level: int
    page: int
    sentences: tuple[Sentence, ...] = ()
    number: str = ""
    """As printed, such as "3.1", "IV" or "A". It is not part of the title."""
    appendix: bool = False


@dataclass(frozen=True)
class Caption:
    label: str
    text: str
    box: Box


@dataclass(frozen=True)
class Visual:
    """A figure or a table."""

    label: str
    """ "Figure 1", "Table 2" or "Figure A.1", however it was printed."""
    page: int
    box: Box | None
    """Without the caption. None in Markdown."""
    caption: str
    """In full, without the label."""
    caption_box: Box | None = None
    rotation: int = 0
    """Degrees clockwise that turn it upright: 90 or 270 when its caption, or nearly all its text, is sideways."""
    file: str | None = None
    """Markdown: the linked image, relative to the paper's folder."""
    rows: tuple[tuple[str, ...], ...] = ()
    """Markdown: a table's cells, header first."""

    @property
    def kind(self) -> Literal["figure", "table"]:
        return "table" if self.label.startswith("Table") else "figure"

    @property
    def sideways(self) -> bool:
        return self.rotation in (90, 270)


@dataclass(frozen=True)
class Equation:
    """A numbered display equation."""

    label: str
    """Such as "Equation 1"."""
    page: int
    box: Box | None
    """Without its number. None in Markdown."""
    text: str
    """The characters, flattened; LaTeX in Markdown. Show a PDF's equation with `crop`."""
    lead_in: str = ""
    """The words that introduce it."""
    paragraph: int = 0
    """The paragraph that it follows."""


@dataclass(frozen=True)
class PageVisuals:
    """One page's size, every caption on it, and the visuals that they name."""

    width: float
    height: float
    captions: tuple[Caption, ...]
    visuals: tuple[Visual, ...]


@dataclass(frozen=True)
class Paper:
    path: Path
    format: Literal["pdf", "markdown"]
    title: str
    authors: tuple[str, ...]
    abstract: str
    pages: int
    """Markdown counts as one page."""
    sections: tuple[Section, ...]
    """In reading order, with the abstract first and no references."""
    visuals: tuple[Visual, ...]
    equations: tuple[Equation, ...]
    text: str
    """Everything printed, tables and references included. A form feed separates pages."""
    language: Literal["en", "zh"] = "en"
    """ "zh" when the text is mostly Chinese characters."""
    linked_files: tuple[str, ...] = ()
    """Markdown: the images that it links, relative to its folder."""
