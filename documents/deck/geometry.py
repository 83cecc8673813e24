"""Where a shape is: its own transform, and those of the groups around it."""

import math
from typing import NamedTuple

from .model import Box
from .xml import EMU, TRUE, Element, find, number


class Placement(NamedTuple):
    """A rectangle in EMU, turned clockwise about its centre."""

    x: float
    y: float
    width: float
    height: float
    rotation: float = 0

    @classmethod
    def of(cls, transform: Element) -> "Placement":
        """From an `a:xfrm`."""
        x = y = width = height = 0.0
        for child in transform:
            if child.tag.endswith("}off"):
                x, y = number(child.get("x")), number(child.get("y"))
            elif child.tag.endswith("}ext"):
                width, height = number(child.get("cx")), number(child.get("cy"))
        return cls(x, y, width, height, number(transform.get("rot")) / 60000)

    @property
    def box(self) -> Box:
        return self.x / EMU, self.y / EMU, (self.x + self.width) / EMU, (self.y + self.height) / EMU

    @property
    def upright(self) -> "Placement":
        """The smallest rectangle that holds it and is not turned."""
        cos, sin = (abs(f(math.radians(self.rotation))) for f in (math.cos, math.sin))
        width, height = self.width * cos + self.height * sin, self.width * sin + self.height * cos
        return Placement(self.x + (self.width - width) / 2, self.y + (self.height - height) / 2, width, height)


class GroupSpace:
    """Converts between the coordinates of a group's members and those of the group's parent."""

    def __init__(self, group: Element) -> None:
        transform = find(group, "p:grpSpPr/a:xfrm")
        self.outer = self.inner = Placement(0, 0, 0, 0)
        self.flips = (1, 1)
        if transform is not None:
            self.outer = self.inner = Placement.of(transform)
            self.flips = tuple(-1 if transform.get(name) in TRUE else 1 for name in ("flipH", "flipV"))
            origin, extent = find(transform, "a:chOff"), find(transform, "a:chExt")
            if origin is not None and extent is not None:
                values = (origin.get("x"), origin.get("y"), extent.get("cx"), extent.get("cy"))
                self.inner = Placement(*map(number, values))
        self.scales = [
            outer / inner if outer and inner else 1
            for outer, inner in zip(self.outer[2:4], self.inner[2:4], strict=True)
        ]
        self._turn = complex(math.cos(math.radians(self.outer.rotation)), math.sin(math.radians(self.outer.rotation)))

    def outward(self, member: Placement) -> Placement:
        offset = _centre(member) - _centre(self.inner)
        offset = complex(offset.real * self.scales[0] * self.flips[0], offset.imag * self.scales[1] * self.flips[1])
        across, down = self._scales_for(member.rotation)
        rotation = member.rotation * self.flips[0] * self.flips[1] + self.outer.rotation
        return _around(_centre(self.outer) + offset * self._turn, member.width * across, member.height * down, rotation)

    def inward(self, placed: Placement) -> Placement:
        offset = (_centre(placed) - _centre(self.outer)) / self._turn
        offset = complex(offset.real / self.scales[0] * self.flips[0], offset.imag / self.scales[1] * self.flips[1])
        rotation = (placed.rotation - self.outer.rotation) * self.flips[0] * self.flips[1]
        across, down = self._scales_for(rotation)
        return _around(_centre(self.inner) + offset, placed.width / across, placed.height / down, rotation)

    def _scales_for(self, rotation: float) -> list[float]:
        """A member that lies on its side takes its width from the group's height."""
        return self.scales[::-1] if 45 <= rotation % 180 < 135 else self.scales


def transform_of(shape: Element) -> Element:
    """A shape's own `xfrm`, if it has one."""
    for child in shape:
        if child.tag.endswith("}xfrm"):
            return child
        if child.tag.endswith(("}spPr", "}grpSpPr")):
            return find(child, "a:xfrm")
    return None


def _centre(placed: Placement) -> complex:
    return complex(placed.x + placed.width / 2, placed.y + placed.height / 2)


def _around(centre: complex, width: float, height: float, rotation: float) -> Placement:
    return Placement(centre.real - width / 2, centre.imag - height / 2, width, height, rotation % 360)
