"""Gives the embedded renderer bitmaps that it can read, and no more of their pixels than a slide shows."""

import io
import math
import struct
from functools import lru_cache

from ..deck import Slide
from ..package import Package
from ..raster import open_picture

Size = tuple[int, int]
_SHARPNESS = 1.25  # pixels of a picture that are kept for each one that it is shown in
_MOST_EXCESS = 1.6  # past twice the pixels that it is shown in, a picture would alias
_PNG = b"\x89PNG\r\n\x1a\n"


def shown_sizes(slide: Slide, scale: float) -> dict[str, Size]:
    """The pixels that each picture's image needs, before cropping. One that also fills something is left out."""
    shapes = slide.inherited_shapes() + slide.shapes()
    fills = {slide.background().image, *(shape.fill.image for shape in shapes)}
    sizes: dict[str, Size] = {}
    for shape in shapes:
        if shape.kind == "picture" and shape.part and shape.part not in fills:
            (x0, y0, x1, y1), (left, top, right, bottom) = shape.box, shape.crop
            width = math.ceil(_SHARPNESS * scale * (x1 - x0) / max(0.01, 1 - left - right))
            height = math.ceil(_SHARPNESS * scale * (y1 - y0) / max(0.01, 1 - top - bottom))
            known = sizes.get(shape.part, (1, 1))
            sizes[shape.part] = max(known[0], width), max(known[1], height)
    return sizes


def is_ready(data: bytes, shown: Size | None) -> bool:
    """Whether it is a plain PNG of a fitting size. Its header tells, at a hundredth of the cost of importing Pillow."""
    if not data.startswith(_PNG) or len(data) < 29:
        return False
    width, depth, interlaced = struct.unpack_from(">I4xB3xB", data, 16)
    return depth == 8 and not interlaced and (not shown or width < _MOST_EXCESS * shown[0])


def simplify_image(package: Package, part: str, shown: Size | None) -> None:
    """Rarer kinds of bitmap become PNG, and a picture shrinks to the pixels that it is `shown` in."""
    if not is_ready(data := package.read(part), shown) and (png := _resampled(data, shown)):
        package.create(part, "image/png", png)


def enlarged(png: bytes, width: int) -> bytes:
    from PIL import Image

    image, output = Image.open(io.BytesIO(png)), io.BytesIO()
    image.resize((width, round(width * image.height / image.width))).save(output, "PNG", compress_level=1)
    return output.getvalue()


@lru_cache(maxsize=8)  # a layout's pictures come back on every slide
def _resampled(data: bytes, shown: Size | None) -> bytes | None:
    from PIL import Image

    with open_picture(data) as image:
        if image:
            size = (min(image.width, shown[0]), min(image.height, shown[1])) if shown else image.size
            if (image.format, image.mode) == ("JPEG", "RGB") and image.width < _MOST_EXCESS * size[0]:
                return None
            image.draft(None, size)
            output, mode = io.BytesIO(), "RGBA" if image.has_transparency_data else "RGB"
            image = image if image.mode == mode else image.convert(mode)
            image.resize(size, Image.Resampling.HAMMING, reducing_gap=1.2).save(output, "PNG", compress_level=0)
            return output.getvalue()
    return None
