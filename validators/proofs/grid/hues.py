"""Colours as complex numbers, whose angle is the hue. Programs shade a fill their own way, but keep its hue."""

from collections.abc import Collection
from functools import lru_cache

import numpy as np

OUTLINE = "#FF0000"  # of the frames that the official script draws round text, if it is asked to
STRONG = 60  # the chroma of a colour that is plainly no grey
_WHEEL = np.exp(2j * np.pi / 3 * np.arange(3)).astype(np.complex64)
_ALIKE = 0.8  # the cosine of the most that two shades of a hue are apart


def chromas(pixels: np.ndarray) -> np.ndarray:
    """Of pixels whose last axis is red, green and blue."""
    return (pixels.astype(np.float32) @ _WHEEL.view(np.float32).reshape(3, 2)).view(np.complex64)[..., 0]


@lru_cache(maxsize=256)
def chroma(colour: str) -> complex:
    return complex(np.array(list(bytes.fromhex(colour[1:]))) @ _WHEEL)


def of_hues(seen: np.ndarray, colours: Collection[str]) -> np.ndarray:
    """Which of the chromas `seen` have the hue of one of `colours`."""
    hues = np.array([hue / abs(hue) for hue in map(chroma, colours) if abs(hue) > 4], np.complex64)
    return np.real(np.multiply.outer(hues.conj(), seen)).max(0, initial=0) > _ALIKE * abs(seen)
