"""Arithmetic on boxes and points."""

import math
from collections.abc import Iterable

from ..model import Box

Point = tuple[float, float]


def area(box: Box) -> float:
    return max(0.0, box[2] - box[0]) * max(0.0, box[3] - box[1])


def centre(box: Box) -> Point:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def common(a: Box, b: Box) -> Box:
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


def meet(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def share_inside(box: Box, other: Box) -> float:
    return area(common(box, other)) / (area(box) or math.inf)


def union(boxes: Iterable[Box]) -> Box:
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def holds(box: Box, point: Point) -> bool:
    return box[0] <= point[0] <= box[2] and box[1] <= point[1] <= box[3]


def overhang(box: Box, outer: Box) -> dict[str, float]:
    """How far `box` sticks out of `outer` on each side."""
    return {
        "left": outer[0] - box[0],
        "top": outer[1] - box[1],
        "right": box[2] - outer[2],
        "bottom": box[3] - outer[3],
    }


def moved(box: Box, x: float, y: float) -> Box:
    return box[0] + x, box[1] + y, box[2] + x, box[3] + y


def resized(box: Box, width: float, height: float) -> Box:
    """About the same centre."""
    x, y = centre(box)
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2


def turn(point: Point, degrees: float, pivot: Point) -> Point:
    """Clockwise."""
    if not degrees:
        return point
    turned = complex(point[0] - pivot[0], point[1] - pivot[1]) * 1j ** (degrees / 90)
    return pivot[0] + turned.real, pivot[1] + turned.imag


def bounds(box: Box, degrees: float, pivot: Point) -> Box:
    """The upright box around `box` once it is turned."""
    if not degrees:
        return box
    corners = (turn((x, y), degrees, pivot) for x in box[::2] for y in box[1::2])
    return union((x, y, x, y) for x, y in corners)


def rounded(box: Box) -> list[float]:
    return [round(value, 1) for value in box]
