"""Collects a slide's shapes in one style, and notices when text does not fit."""

from typing import Any, NamedTuple

from ....documents.compose.layouts import Box
from ....documents.deck.lint.contrast import contrast
from ....documents.deck.lint.paint import rgb
from ....documents.deck.measure import Font, text_height, text_width
from ..traits import Look, mix

Spec = dict[str, Any]
_SLACK = 0.96  # of a line's width, since renderers differ a little


class Words(NamedTuple):
    """One paragraph."""

    text: str
    scale: float = 1
    bold: bool = False
    colour: str | None = None
    bullet: bool = False
    air: float = 0
    """Space before it, beyond the usual."""


class Pen:
    def __init__(self, look: Look, size: float) -> None:
        self.look, self.size, self.font = look, size, str(look["body font"])
        self.ground, self.ink, self.accent, self.highlight = (
            str(look[f"{name} colour"]) for name in ("background", "text", "accent", "highlight")
        )
        self.tint, self.hairline = mix(self.ground, self.accent, 0.06), mix(self.ground, self.ink, 0.3)
        self.shapes: list[Spec] = []
        self.fits = True

    def on(self, ground: str, wanted: str | None = None) -> str:
        """A colour for text on `ground`: the wanted one, or the body's, if it can be read there."""
        options = [colour for colour in (wanted, self.ink) if colour and contrast(rgb(colour), rgb(ground)) >= 4.5]
        return next(iter(options), max(("#FFFFFF", "#000000"), key=lambda colour: contrast(rgb(colour), rgb(ground))))

    def height(self, paragraphs: list[Words], width: float) -> float:
        heights = (
            text_height(words.text, self._font(words), (width - words.bullet * 1.5 * self.size) * _SLACK)
            for words in paragraphs
        )
        return sum(heights) + sum(self._gap + words.air for words in paragraphs[1:])

    def write(self, name: str, box: Box, paragraphs: list[Words], padding: float = 0, **style: Any) -> None:
        width = box.width - 2 * padding
        longest = (text_width(word, self._font(w)) for w in paragraphs for word in w.text.split() if word.isascii())
        self.fits &= self.height(paragraphs, width) <= box.height - 2 * padding + 0.5
        self.fits &= max(longest, default=0) <= width * _SLACK
        text = [
            {"text": words.text, "size": self._font(words).size, "bold": words.bold, "color": words.colour or self.ink}
            | {"bullet": words.bullet, "space_before": self._gap + words.air if index else 0}
            for index, words in enumerate(paragraphs)
        ]
        plain = {"type": "text", "font": self.font, "align": "left", "anchor": "top", "autofit": "none", "wrap": True}
        self.add(name, box, **plain | {"text": text, "insets": [padding] * 4} | style)

    def fill(self, name: str, box: Box, colour: str, shape: str = "rect") -> None:
        self.add(name, box, type=shape, fill=colour, line="none")

    def rule(self, name: str, box: Box, colour: str, width: float = 0.75) -> None:
        self.add(name, box, type="line", line=colour, line_width=width)

    def add(self, name: str, box: Box, **spec: Any) -> None:
        box = box._replace(x1=max(box.x0, box.x1), y1=max(box.y0, box.y1))  # too much content leaves no room
        self.shapes.append({"name": name, "box": [round(edge, 1) for edge in box], **spec})

    @property
    def _gap(self) -> float:
        return round(self.size / 2)

    def _font(self, words: Words) -> Font:
        return Font(self.font, round(self.size * words.scale, 1), words.bold)
