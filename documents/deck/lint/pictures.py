"""Pictures that are stretched out of shape, or have too few pixels for their size."""

from collections.abc import Iterator

from ..xml import find, number
from . import boxes
from .bitmaps import bitmap
from .finding import Finding
from .scene import Item, Scene

MOST_STRETCH = 1.08
MOST_ENLARGED = 2.5  # screen pixels for each of the picture's, on a screen 1280 wide
_SCREEN = 1280


def stretched_picture(scene: Scene) -> Iterator[Finding]:
    for item, pixels, (width, height) in _pictures(scene):
        wider = (width / height) / (pixels[0] / pixels[1])
        stretch = max(wider, 1 / wider)
        is_backdrop = boxes.share_inside(scene.page, item.bounds) > 0.95
        if stretch < MOST_STRETCH or bitmap(scene.package, item.shape.part or "").lies_on_its_side:
            continue
        severity = "low" if is_backdrop or stretch < 1.15 else "medium" if stretch < 1.5 else "high"
        box = boxes.resized(item.box, width / max(1, wider), height * min(1, wider))
        message = f"{item.label} is {stretch - 1:.0%} too {'wide' if wider > 1 else 'tall'} for its image"
        edit = scene.update(item.shape, box=boxes.rounded(box))
        suggestion = "Give it the image's own proportions."
        yield scene.finding(item, "stretched_picture", severity, message, suggestion, edit, not is_backdrop)


def blurry_picture(scene: Scene) -> Iterator[Finding]:
    for item, pixels, (width, height) in _pictures(scene):
        enlarged = min(width / pixels[0], height / pixels[1]) * _SCREEN / max(scene.page)
        if enlarged <= MOST_ENLARGED or next(item.shape.element.iter("{*}svgBlip"), None) is not None:
            continue
        is_backdrop = boxes.share_inside(scene.page, item.bounds) > 0.95
        severity = "low" if enlarged < 4 or is_backdrop else "medium"
        message = f"{item.label} shows {pixels[0]:.0f}×{pixels[1]:.0f} pixels at {width:.0f}×{height:.0f} pt"
        box = boxes.resized(item.box, width * 2 / enlarged, height * 2 / enlarged)
        suggestion = f"Use an image at least {pixels[0] * enlarged:.0f} pixels wide, or show this one smaller."
        edit = scene.update(item.shape, box=boxes.rounded(box))
        yield scene.finding(item, "blurry_picture", severity, message, suggestion, edit)


def _pictures(scene: Scene) -> Iterator[tuple[Item, tuple[float, float], tuple[float, float]]]:
    """Each bitmap, with the pixels left after cropping and the points they fill. Rules and bars are made to stretch."""
    for item in scene.items:
        shape, (x0, y0, x1, y1) = item.shape, item.box
        if shape.kind != "picture" or not shape.part or find(shape.element, "p:blipFill/a:tile") is not None:
            continue
        size, (left, top, right, bottom) = bitmap(scene.package, shape.part).size, shape.crop
        padding = find(shape.element, "p:blipFill/a:stretch/a:fillRect")
        across, down = (
            0 if padding is None else sum(number(padding.get(s)) for s in sides) / 1e5 for sides in ("lr", "tb")
        )
        points = (x1 - x0) * (1 - across), (y1 - y0) * (1 - down)
        if size and min(size) > 4 and min(points) > 12 and left + right < 1 and top + bottom < 1:
            yield item, (size[0] * (1 - left - right), size[1] * (1 - top - bottom)), points
