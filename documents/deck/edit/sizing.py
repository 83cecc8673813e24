"""Fits what was drawn for one size of slide onto another."""

from ..deck import Slide
from ..geometry import Placement, transform_of
from ..inherit import members, placeholder_of
from ..xml import EMU, A, Element, P, number
from .placing import write_placement

Size = tuple[float, float]


def rescale(page: Slide, old: Size, size: Size) -> None:
    """A slide's content keeps its proportions and is centred. Placeholders and a design's artwork stretch."""
    if old == size:
        return
    across, down = size[0] / old[0], size[1] / old[1]
    even = min(across, down)
    for shape in members(page.tree):
        if (transform := transform_of(shape)) is None or not len(transform):
            continue
        x, y, width, height, rotation = Placement.of(transform)
        follows = page.root.tag != P + "sld" or placeholder_of(shape) is not None
        whole = width >= 0.98 * old[0] * EMU and height >= 0.98 * old[1] * EMU
        spread = (across, down) if follows or whole else (even, even)
        grow = (even, even) if shape.tag == P + "pic" and not whole else spread
        centre_x = (x + width / 2 - old[0] * EMU / 2) * spread[0] + size[0] * EMU / 2
        centre_y = (y + height / 2 - old[1] * EMU / 2) * spread[1] + size[1] * EMU / 2
        width, height = width * grow[0], height * grow[1]
        write_placement(shape, Placement(centre_x - width / 2, centre_y - height / 2, width, height, rotation))
        _scale(shape, ("gridCol",), "w", grow[0], 0)
        _scale(shape, ("tr",), "h", grow[1], 0)
    if abs(even - 1) > 0.01:
        _scale(page.root, ("rPr", "defRPr", "endParaRPr"), "sz", even, 100, 400000)


def _scale(root: Element, tags: tuple[str, ...], name: str, factor: float, least: int, most: int = 2**40) -> None:
    for element in root.iter(*(A + tag for tag in tags)):
        if element.get(name):
            element.set(name, str(min(most, max(least, round(number(element.get(name)) * factor)))))
