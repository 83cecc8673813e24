"""The words in which a style is measured, criticised and written down. Lengths are for a slide 540 points high."""

import colorsys
import re
from typing import Literal, NamedTuple

from ...documents.deck.measure import Font, text_width

HEIGHT = 540
SHAPES = {"16:9": 16 / 9, "4:3": 4 / 3, "16:10": 1.6, "A4": 2**0.5}
Value = str | float | bool
Look = dict[str, Value]
"""Values by the name of their trait."""


class Trait(NamedTuple):
    kind: Literal["colour", "length", "font", "choice", "switch"]
    grain: float = 0.015
    """The least difference that counts: in points, or on a colour's axes."""
    span: tuple[float, float] = (0, 1)
    options: tuple[str, ...] = ()
    """The offline optimiser tries each after the one before it, so the rarest comes last."""


_COLOUR, _FONT, _SWITCH = Trait("colour"), Trait("font"), Trait("switch")
TRAITS = {
    "slide shape": Trait("choice", options=tuple(SHAPES)),
    "background colour": _COLOUR,
    "side margin": Trait("length", 2, (16, 120)),
    "top margin": Trait("length", 2, (8, 110)),
    "title colour": _COLOUR,
    "text colour": _COLOUR,
    "accent colour": _COLOUR,
    "highlight colour": _COLOUR,
    "band colour": _COLOUR,
    "title font": _FONT,
    "body font": _FONT,
    "title size": Trait("length", 0.6, (14, 54)),
    "body size": Trait("length", 0.6, (10, 32)),
    "bold title": _SWITCH,
    "title wording": Trait("choice", options=("topic", "message")),
    "title alignment": Trait("choice", options=("center", "left", "right")),
    "title case": Trait("choice", options=("capitalised", "sentence", "upper")),
    "value labelling": _SWITCH,
    "chart grid": _SWITCH,
    "header fill": _SWITCH,
    "row banding": _SWITCH,
    "title band": _SWITCH,
    "title rule": _SWITCH,
    "takeaway box": _SWITCH,
    "footer rule": _SWITCH,
    "source line": _SWITCH,
    "page number": _SWITCH,
}

DEGREES = {"a touch": 1, "slightly": 2.5, "clearly": 6, "much": 15, "far": 35}
"""How feedback grades a miss: each word holds from that many grains up."""
LENGTH_AXIS = ("small", "large")
COLOUR_AXES = (("dark", "light"), ("cool", "warm"), ("green", "purple"))

_SERIF = re.compile(
    r"georgia|times|cambria|garamond|palatino|antiqua|bookman|baskerville|bodoni|didot|constantia|rockwell|minion"
    r"|caslon|merriweather|playfair|lora|schoolbook|century$|mincho|明朝|simsun|宋|batang|(?<!sans )serif"
)


def axes(colour: str) -> tuple[float, float, float]:
    """Where a colour lies on `COLOUR_AXES`, which are YIQ's."""
    return colorsys.rgb_to_yiq(*(level / 255 for level in bytes.fromhex(colour[1:])))


def colour_at(light: float, warm: float, purple: float) -> str:
    return "#" + bytes(round(level * 255) for level in colorsys.yiq_to_rgb(light, warm, purple)).hex().upper()


def apart(first: str, second: str) -> float:
    """From 0 for the same colour to 1 for black and white."""
    return max(abs(a - b) for a, b in zip(axes(first), axes(second), strict=True))


def mix(first: str, second: str, share: float) -> str:
    """`first`, with that share of `second`."""
    return colour_at(*(a + (b - a) * share for a, b in zip(axes(first), axes(second), strict=True)))


def font_kind(family: str) -> str:
    name = family.lower()
    if re.search(r"mono(?!type)|courier|consol|menlo", name):
        return "monospaced"
    return "serif" if _SERIF.search(name) else "sans-serif"


def font_width(family: str) -> float:
    return text_width("Margins rose by 14% in the north", Font(family, 10))
