"""Arithmetic on boxes."""

from collections.abc import Iterable

from .model import Box


def union(boxes: Iterable[Box]) -> Box:
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def x_overlap(a: Box, b: Box) -> float:
    return min(a[2], b[2]) - max(a[0], b[0])


def y_overlap(a: Box, b: Box) -> float:
    return min(a[3], b[3]) - max(a[1], b[1])


def area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def shared_area(a: Box, b: Box) -> float:
    return max(x_overlap(a, b), 0) * max(y_overlap(a, b), 0)


def iou(a: Box, b: Box) -> float:
    """Intersection over union."""
    shared = shared_area(a, b)
    return shared / (area(a) + area(b) - shared) if shared else 0.0


def holds_centre(outer: Box, inner: Box) -> bool:
    return outer[0] <= (inner[0] + inner[2]) / 2 <= outer[2] and outer[1] <= (inner[1] + inner[3]) / 2 <= outer[3]


def turned(box: Box, degrees: int, width: float, height: float) -> Box:
    """Where `box` lands when its page, `width` by `height`, is turned clockwise."""
    x0, y0, x1, y1 = box
    for _ in range(degrees % 360 // 90):
        x0, y0, x1, y1, width, height = height - y1, x0, height - y0, x1, height, width
    return x0, y0, x1, y1


def rounded(box: Box) -> Box:
    x0, y0, x1, y1 = (round(float(edge), 1) for edge in box)
    return x0, y0, x1, y1
