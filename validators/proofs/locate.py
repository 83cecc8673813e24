"""Finds where on a page a picture was cut from, at any scale, to a fraction of a pixel."""

from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from PIL import Image

from .boxes import Box, Window, grown, holds, moved, overlap, scaled, whole
from .pixels import Pixels, correlation, smooth, window_sums

_INK = [255] * 232 + [0] * 24
_USUAL_DPI = (200, 150, 300, 144, 216, 100, 72, 96, 120, 288, 180, 110, 250, 220, 400, 600)
_SEARCHING, _CHECKING = (48, 130, 220), (56, 220)  # pixels a side, from coarse to fine
_LEAST_SCORE = 0.6
_SMALLEST, _ADRIFT = 24, 12  # points


class Place(NamedTuple):
    box: Box
    """In points: where the picture's ink lies on the page."""
    rotation: int
    """Degrees clockwise by which the picture was turned after it was cut."""
    score: float


def ink_box(grey: Image.Image) -> tuple[int, int, int, int] | None:
    return grey.point(_INK).getbbox()


def resample(
    image: Image.Image, box: Box, size: tuple[int, int], method: int = Image.Resampling.BILINEAR
) -> Image.Image:
    """The part of `image` in a box of fractional pixels, which may reach past its edge."""
    if not holds((0, 0, *image.size), box):
        x, y = int(box[0]) - 1, int(box[1]) - 1
        padded = Image.new(image.mode, (int(box[2]) - x + 2, int(box[3]) - y + 2), "white")
        padded.paste(image, (-x, -y))
        image, box = padded, moved(box, -x, -y)
    factor = round((box[2] - box[0]) / size[0])
    if factor and box == moved((0, 0, factor * size[0], factor * size[1]), round(box[0]), round(box[1])):
        return image.reduce(factor, whole(box)) if factor > 1 else image.crop(box)
    return image.resize(size, method, box, reducing_gap=2)


class Locator:
    """A page of `size` points, whose content is `drawn` in grey in a window, at `zoom` pixels a point."""

    def __init__(self, drawn: Image.Image, window: Window, size: tuple[float, float], zoom: float) -> None:
        page = Image.new("L", (round(size[0] * zoom), round(size[1] * zoom)), "white")
        page.paste(drawn, window)
        self._levels = [(zoom, page)]
        for _ in range(3):
            self._levels.append((self._levels[-1][0] / 2, self._levels[-1][1].reduce(2)))
        self._size = size

    def at_one_pixel_a_point(self) -> Image.Image:
        zoom, page = self._levels[1]
        return page if zoom == 1 else self._levels[0][1].resize((round(self._size[0]), round(self._size[1])))

    def places(self, picture: Image.Image, guesses: Iterable[Box], near: Box) -> Iterator[Place]:
        """Likely places for `picture`, which is grey and trimmed to its ink, cheapest first.

        `guesses` are tried, then the usual resolutions and every scale: first around `near`, then on the whole page.
        """
        turned = cache(partial(upright, picture))
        for box in filter(None, map(self._trimmed, guesses)):
            for rotation in (0, 90, 270):
                width, height = picture.size[:: -1 if rotation else 1]
                if abs(np.log((box[2] - box[0]) / (box[3] - box[1]) * height / width)) < 0.04:
                    yield self._refine(turned(rotation), box, rotation, _CHECKING)
        page = (0, 0, *self._size)
        around = overlap(grown(near, 48), page)
        usual = [72 / dpi for dpi in _USUAL_DPI]
        every = [max(self._size) / max(picture.size) / 1.035**step for step in range(100)]
        searches = [(around, usual, 0), (overlap(grown(near, 12), page), every, 0)]
        searches += [(part, every, turn) for part in (around, page) for turn in (0, 90, 270)]
        for part, scales, rotation in searches:
            image = turned(rotation)
            for box in self._search(image, part, scales):
                yield self._refine(image, box, rotation, _SEARCHING)

    def _trimmed(self, box: Box) -> Box | None:
        zoom, page = self._levels[0]
        x0, y0, x1, y1 = map(round, overlap(scaled(box, zoom), (0, 0, *page.size)))
        ink = ink_box(page.crop((x0, y0, x1, y1))) if x1 > x0 and y1 > y0 else None
        return ink and scaled((x0 + ink[0], y0 + ink[1], x0 + ink[2], y0 + ink[3]), 1 / zoom)

    def _view(self, box: Box, size: tuple[int, int]) -> Pixels:
        wanted = 1.4 * size[0] / (box[2] - box[0])
        zoom, page = next((level for level in reversed(self._levels) if level[0] >= wanted), self._levels[0])
        return _tone(resample(page, scaled(box, zoom), size))

    def _search(self, picture: Image.Image, part: Box, scales: list[float]) -> list[Box]:
        """The best few boxes in `part`, by normalised correlation. A scale is in points a pixel."""
        width, height = part[2] - part[0], part[3] - part[1]
        small = picture.reduce(max(min(picture.size) // 160, 1))
        found, views = [], {}
        for scale in scales:
            across, down = picture.width * scale, picture.height * scale
            if across > width + 2 or down > height + 2 or min(across, down) < _SMALLEST / 2 or across + down < 80:
                continue
            step = 4 if across * down > 160**2 else 2  # points a pixel
            if step not in views:
                shape = (round(height / step) + 1, round(width / step) + 1)
                view = self._view(
                    (*part[:2], part[0] + shape[1] * step, part[1] + shape[0] * step), (shape[1], shape[0])
                )
                padded = tuple(-(-side // 16) * 16 for side in shape)
                views[step] = view, padded, np.fft.rfft2(view, padded)
            view, padded, spectrum = views[step]
            columns, rows = int(across / step), int(down / step)
            whole = (0, 0, small.width * columns * step / across, small.height * rows * step / down)
            template = _tone(resample(small, whole, (columns, rows)))
            template -= template.mean()
            products = np.fft.irfft2(spectrum * np.fft.rfft2(template, padded).conj(), padded)
            spread = window_sums(view * view, rows, columns) - window_sums(view, rows, columns) ** 2 / template.size
            energy = float((template * template).sum()) + 1
            scores = products[: spread.shape[0], : spread.shape[1]] / np.sqrt(np.maximum(spread, energy / 4) * energy)
            y, x = divmod(int(scores.argmax()), scores.shape[1])
            left, top = part[0] + x * step, part[1] + y * step
            found.append((float(scores[y, x]), (left, top, left + across, top + down)))
        return [box for score, box in sorted(found, reverse=True)[:3] if score > 0.5]

    def _refine(self, picture: Image.Image, box: Box, rotation: int, sides: tuple[int, ...]) -> Place:
        """Gauss-Newton on the box's four edges, from coarse to fine."""
        mean_side = (picture.width * picture.height) ** 0.5
        by = max(int(mean_side / sides[-1] / 1.3), 1)
        score, reduced, cut = 0.0, picture.reduce(by), scaled((0, 0, *picture.size), 1 / by)
        for side in sides:
            start = box
            factor = min(side / mean_side, 2 * (box[2] - box[0]) / picture.width, 1)
            size = max(round(picture.width * factor), 8), max(round(picture.height * factor), 8)
            target = smooth(_tone(resample(reduced, cut, size)))
            down, across = np.gradient(target)
            u, v = np.linspace(0, 1, size[0], dtype=np.float32), np.linspace(0, 1, size[1], dtype=np.float32)[:, None]
            slopes = np.stack([across * (1 - u), down * (1 - v), across * u, down * v, target])[:, 1:-1, 1:-1]
            slopes = slopes.reshape(5, -1)
            inverse = np.linalg.inv((slopes @ slopes.T).astype(float) + np.eye(5))
            for _ in range(8):
                view = smooth(self._view(box, size))
                moves = (inverse @ (slopes @ (target - view)[1:-1, 1:-1].ravel()))[:4].clip(-1.5, 1.5)
                steps = ((box[2] - box[0]) / size[0], (box[3] - box[1]) / size[1]) * 2
                x0, y0, x1, y1 = (float(edge + move * step) for edge, move, step in zip(box, moves, steps, strict=True))
                box = x0, y0, x1, y1
                if abs(moves).max() < 0.3:
                    break
            score = correlation(view, target)  # pyright: ignore[reportPossiblyUnboundVariable]
            if score < _LEAST_SCORE and side == sides[0] and not holds(grown(start, _ADRIFT), box):
                box = start  # at the coarsest size, the rows of a table can lead it astray
            elif score < _LEAST_SCORE:
                break
        return Place(box, rotation, score)


def upright(picture: Image.Image, rotation: int) -> Image.Image:
    """Undo a turn of `rotation` degrees clockwise."""
    return picture.rotate(rotation, expand=True) if rotation else picture


def _tone(grey: Image.Image) -> Pixels:
    """Ink on a scale that lifts faint lines, which some renderers draw in solid black."""
    return np.sqrt(np.float32(263) - np.asarray(grey)) * 16
