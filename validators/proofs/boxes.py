"""Arithmetic on `(x0, y0, x1, y1)` boxes."""

Box = tuple[float, float, float, float]
Window = tuple[int, int, int, int]


def area(box: Box) -> float:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def overlap(a: Box, b: Box) -> Box:
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


def union(a: Box, b: Box) -> Box:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])


def share(box: Box, within: Box) -> float:
    """How much of `box` lies in `within`."""
    return area(overlap(box, within)) / (area(box) or 1) if touch(box, within) else 0


def touch(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def holds(outer: Box, inner: Box) -> bool:
    return outer[0] <= inner[0] and outer[1] <= inner[1] and inner[2] <= outer[2] and inner[3] <= outer[3]


def grown(box: Box, across: float, down: float | None = None) -> Box:
    down = across if down is None else down
    return box[0] - across, box[1] - down, box[2] + across, box[3] + down


def scaled(box: Box, factor: float) -> Box:
    return box[0] * factor, box[1] * factor, box[2] * factor, box[3] * factor


def moved(box: Box, across: float, down: float) -> Box:
    return box[0] + across, box[1] + down, box[2] + across, box[3] + down


def mapped(box: Box, frame: Box, onto: Box) -> Box:
    """Where `box` lands when `frame` is laid over `onto`."""
    across, down = (onto[2] - onto[0]) / (frame[2] - frame[0]), (onto[3] - onto[1]) / (frame[3] - frame[1])
    x, y = onto[0] - frame[0] * across, onto[1] - frame[1] * down
    return x + box[0] * across, y + box[1] * down, x + box[2] * across, y + box[3] * down


def whole(box: Box) -> Window:
    return round(box[0]), round(box[1]), round(box[2]), round(box[3])


def window(box: Box) -> tuple[slice, slice]:
    """The rows and columns of an image that a box in pixels covers."""
    x0, y0, x1, y1 = (max(round(value), 0) for value in box)
    return slice(y0, y1), slice(x0, x1)
