"""A picture that holds a range of colours for each pixel, at half a tile's size. Boxes are in the tile's pixels."""

from collections.abc import Collection
from functools import lru_cache

import numpy as np
from PIL import Image

from ..boxes import Box, area, grown, mapped, overlap, scaled, window
from ..pixels import decoded

COARSE = 2  # pixels of a tile to one of ours
ANY_COLOUR = ("#000000", "#FFFFFF")
_PICTURE_SIDE = 300


class Canvas:
    def __init__(self, size: tuple[int, int]) -> None:
        self.bounds = np.full((2, 3, -(-size[1] // COARSE), -(-size[0] // COARSE)), 255, np.uint8)
        """The lowest and the highest red, green and blue."""

    def shades(self, box: Box) -> tuple[float, float]:
        """The darkest and the lightest that `box` may be."""
        low, high = self._at(box)
        return _grey(*low.min((1, 2), initial=255).tolist()), _grey(*high.max((1, 2), initial=0).tolist())

    def fill(self, box: Box, colours: Collection[str], opacity: float = 1) -> None:
        """Cover `box` with any mix of `colours`."""
        place = self._at(box)
        place[:] = _blend(place, _range(tuple(colours)), opacity)

    def allow(self, box: Box, colours: Collection[str], opacity: float = 1) -> None:
        """Any part of `box` may be covered with them, or not."""
        place = self._at(grown(box, 1.1))
        low, high = _blend(place, _range(tuple(colours)), opacity)
        np.minimum(place[0], low, out=place[0])
        np.maximum(place[1], high, out=place[1])

    def paste(self, box: Box, data: bytes, crop: Box = (0, 0, 0, 0)) -> bool:
        """Cover `box` with a picture, less the shares that `crop` cuts from its sides. False if it is no bitmap."""
        if (image := _thumbnail(data)) is None:
            return False
        left, top, right, bottom = crop
        width, height = (box[2] - box[0]) / max(1 - left - right, 0.01), (box[3] - box[1]) / max(1 - top - bottom, 0.01)
        whole = box[0] - left * width, box[1] - top * height, box[2] + right * width, box[3] + bottom * height
        page = 0, 0, self.bounds.shape[3] * COARSE, self.bounds.shape[2] * COARSE
        x0, y0, x1, y1 = (round(edge / COARSE) * COARSE for edge in overlap(overlap(box, whole), page))
        if area((x0, y0, x1, y1)):
            cut = overlap(mapped((x0, y0, x1, y1), whole, (0, 0, *image.size)), (0, 0, *image.size))
            size = (x1 - x0) // COARSE, (y1 - y0) // COARSE
            pixels = np.asarray(image.resize(size, Image.Resampling.BILINEAR, cut)).transpose(2, 0, 1)
            place = self._at((x0, y0, x1, y1))
            place[:] = _blend(place, pixels[:3], pixels[3] / np.float32(255) if len(pixels) > 3 else 1)
        return True

    def _at(self, box: Box) -> np.ndarray:
        return self.bounds[:, :, *window(scaled(box, 1 / COARSE))]


@lru_cache(maxsize=256)
def brightness(colour: str) -> float:
    return _grey(*bytes.fromhex(colour[1:]))


def _grey(red: int, green: int, blue: int) -> float:
    return 0.3 * red + 0.59 * green + 0.11 * blue


def _blend(under: np.ndarray, over: np.ndarray, opacity: float | np.ndarray) -> np.ndarray:
    if not isinstance(opacity, np.ndarray) and opacity >= 1:
        return over
    return (under + (over.astype(np.float32) - under) * np.maximum(opacity, 0)).astype(np.uint8)


@lru_cache(maxsize=256)
def _range(colours: tuple[str, ...]) -> np.ndarray:
    values = np.array([list(bytes.fromhex(colour[1:])) for colour in colours], np.uint8)
    return np.array([values.min(0), values.max(0)])[..., None, None]


@lru_cache(maxsize=16)  # a layout's pictures come back on every slide
def _thumbnail(data: bytes) -> Image.Image | None:
    if (image := decoded(data, "a picture in the deck")) is None:
        return None
    if (step := max(image.size) // (2 * _PICTURE_SIDE)) > 1:  # that leaves enough pixels to average
        image = image.resize((-(-image.width // step), -(-image.height // step)), Image.Resampling.NEAREST)
    if image.has_transparency_data and image.mode != "RGBA":
        image = image.convert("RGBA")
    if image.mode != "RGB" and (image.mode != "RGBA" or image.getchannel("A").getextrema()[0] == 255):
        image = image.convert("RGB")
    return image.reduce(max(max(image.size) // _PICTURE_SIDE, 1))
