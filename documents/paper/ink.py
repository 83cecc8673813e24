"""Where a page is not blank. Pixels see through clips, white fills and padded images, which drawing commands do not."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from operator import or_

import pymupdf

from .model import Box

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Ink:
    """One pixel a point. Each row is an integer, whose bit `x` is set where there is ink."""

    rows: list[int]

    @classmethod
    def of(cls, drawing: pymupdf.DisplayList, turn: int) -> "Ink":
        image = drawing.get_pixmap(pymupdf.Matrix(turn), pymupdf.csGRAY, alpha=False)
        return cls.of_grey(image.samples, image.stride)

    @classmethod
    def of_grey(cls, samples: bytes, width: int) -> "Ink":
        paper = max(samples[2 * width + 2 :: 997], default=255)
        inked, row = samples.translate(bytes(grey < paper - 6 for grey in range(256))), _mask(0, width)
        packed = sum(int.from_bytes(inked[at::8], "little") << at for at in range(8))  # eight pixels to a byte
        bits, starts = packed.to_bytes(len(inked) // 8 + 1, "little"), range(0, len(inked), width)
        return cls([int.from_bytes(bits[x // 8 : (x + width) // 8 + 1], "little") >> x % 8 & row for x in starts])

    def without(self, boxes: Iterable[Box], margin: float = 0) -> "Ink":
        rows = self.rows.copy()
        for x0, y0, x1, y1 in boxes:
            keep = ~_mask(x0 - margin - 0.5, x1 + margin + 0.5)
            for y in range(max(math.floor(y0 - margin), 0), min(math.ceil(y1 + margin), len(rows))):
                rows[y] &= keep
        return Ink(rows)

    def bounds(self, window: Box) -> Box | None:
        """The smallest box around the ink in `window`."""
        top, rows = self._cut(window)
        inked = [y for y, row in enumerate(rows, top) if row]
        if not inked:
            return None
        columns = reduce(or_, rows)
        return (columns & -columns).bit_length() - 1, inked[0], columns.bit_length(), inked[-1] + 1

    def bands(self, window: Box) -> list[Box]:
        """The ink in `window`, from the top, cut at each blank row."""
        top, rows = self._cut(window)
        runs = _runs("".join("1" if row else "0" for row in rows), "1+")
        return [box for y0, y1 in runs if (box := self.bounds((window[0], top + y0, window[2], top + y1)))]

    def gutters(self, window: Box) -> list[Span]:
        """The stretches of x that are blank from the top of `window` to its bottom."""
        left, right = max(round(window[0]), 0), round(window[2])
        columns = f"{reduce(or_, self._cut(window)[1], 0):0{max(right, 1)}b}"[::-1]
        return [(left + x0, left + x1) for x0, x1 in _runs(columns[left:right], "0+")]

    def rules(self, window: Box, length: float) -> list[int]:
        """The rows of `window` where an unbroken horizontal line of at least `length` starts."""
        top, rows = self._cut(window)
        stroke = "1" * max(int(length), 1)
        ruled = "".join("1" if row.bit_count() >= len(stroke) and stroke in bin(row) else "0" for row in rows)
        return [top + y for y, _ in _runs(ruled, "1+")]

    def has_upright(self, window: Box) -> bool:
        """Whether an unbroken vertical line runs through the whole of `window`."""
        rows = self._cut(window)[1]
        return bool(rows) and reduce(int.__and__, rows) != 0

    def _cut(self, window: Box) -> tuple[int, list[int]]:
        top, mask = max(round(window[1]), 0), _mask(window[0], window[2])
        return top, [row & mask for row in self.rows[top : max(round(window[3]), 0)]]


def _mask(x0: float, x1: float) -> int:
    left, right = max(round(x0), 0), round(x1)
    return (1 << right) - (1 << left) if right > left else 0


def _runs(bits: str, pattern: str) -> list[Span]:
    return [match.span() for match in re.finditer(pattern, bits)]
