"""Puts images into a deck, and fits and crops them without stretching."""

import io
import zlib
from typing import NamedTuple

from ....base.files import read_bytes
from ..deck import Slide
from ..geometry import Placement
from ..model import Box, Shape
from ..package import Package
from ..raster import FORMATS
from ..xml import Element, P, assign, drop, find, new, put
from .batch import Batch
from .schema import EditError
from .values import Spec, scaled

KEYS = ("image", "fit", "crop")
MAX_IMAGE_BYTES = 100 * 2**20
_KEPT = {"PNG": "png", "JPEG": "jpeg", "MPO": "jpeg", "GIF": "gif"}
_ORIENTATION = 0x0112


class Image(NamedTuple):
    data: bytes
    format: str
    width: float
    height: float


def load_image(batch: Batch, source: str | bytes) -> Image:
    """Formats that not every viewer shows become PNG, and a photo that its camera marked as turned is turned."""
    return decode_image(source if isinstance(source, bytes) else read_bytes(batch.path(source), MAX_IMAGE_BYTES))


def decode_image(data: bytes) -> Image:
    import PIL.Image
    import PIL.ImageOps

    try:
        image = PIL.Image.open(io.BytesIO(data), formats=FORMATS)
        if image.format == "PNG" and "exif" not in image.info:
            image.verify()  # its checksums show that it is whole, at a fraction of the cost of decoding it
            return Image(data, "png", *image.size)
        image.load()
        kind = _KEPT.get(image.format or "")
        if not kind or image.getexif().get(_ORIENTATION, 1) != 1:
            kind, buffer = "jpeg" if kind == "jpeg" else "png", io.BytesIO()
            image = PIL.ImageOps.exif_transpose(image).convert("RGB" if kind == "jpeg" else "RGBA")
            image.save(buffer, kind, quality=95)
            data = buffer.getvalue()
    except PIL.Image.DecompressionBombError as error:
        raise EditError(f"the image is too large: {error}") from error
    except (OSError, ValueError, SyntaxError) as error:
        raise EditError("this is not a whole PNG, JPEG, GIF, BMP, TIFF or WebP image") from error
    return Image(data, kind, *image.size)


def store_media(package: Package, like: str, content_type: str, data: bytes) -> str:
    """The part that holds these bytes. The same media is stored once."""
    folder, mark = like.rpartition("/")[0] + "/", (zlib.crc32(data), len(data))
    same = (part for part in package if part.startswith(folder) and package.checksum(part) == mark)
    return next((part for part in same if package.read(part) == data), None) or package.add(like, content_type, data)


def new_blip(slide: Slide, image: Image) -> Element:
    package = slide.deck.package
    part = store_media(package, f"ppt/media/image.{image.format}", f"image/{image.format}", image.data)
    return new("a:blip", r_embed=package.relate(slide.part, "image", part))


def swap_image(slide: Slide, picture: Element, image: Image) -> None:
    holder, blip = _holder(picture), new_blip(slide, image)
    if (old := find(holder, "a:blip")) is not None:
        drop(old, "extLst")  # it may hold an SVG of the old picture, which would be drawn instead
        blip.extend(old)
    put(holder, blip)


def fitted(element: Element, image: Image, frame: Placement, spec: Spec) -> Placement:
    """Crop a picture as `spec` asks, and return where in `frame` it then goes."""
    if "crop" not in spec:
        return _fit(element, image, frame, spec.get("fit", "contain"))
    left, top, right, bottom = spec["crop"]
    set_crop(element, spec["crop"])
    visible = image._replace(width=image.width * (1 - left - right), height=image.height * (1 - top - bottom))
    placed = _fit(element, visible, frame, "stretch" if spec.get("fit") == "stretch" else "contain")
    set_crop(element, spec["crop"])
    return placed


def _fit(picture: Element, image: Image, frame: Placement, mode: str) -> Placement:
    across, down = frame.width / image.width, frame.height / image.height
    if not across or not down:
        raise EditError("a picture needs a width and a height", "box")
    if mode == "cover":
        x, y = ((1 - side / max(across, down)) / 2 for side in (across, down))
        set_crop(picture, (x, y, x, y))
        return frame
    set_crop(picture, (0, 0, 0, 0))
    if mode == "stretch":
        return frame
    width, height = image.width * min(across, down), image.height * min(across, down)
    return Placement(
        frame.x + (frame.width - width) / 2, frame.y + (frame.height - height) / 2, width, height, frame.rotation
    )


def set_crop(picture: Element, crop: Box) -> None:
    sides = {name: scaled(side, -10, 1, 1e5, "crop") or None for name, side in zip("ltrb", crop, strict=True)}
    if crop[0] + crop[2] >= 1 or crop[1] + crop[3] >= 1:
        raise EditError("that leaves nothing. Give the fractions to cut from the left, top, right and bottom", "crop")
    drop(_holder(picture), "srcRect")
    if any(crop):
        put(_holder(picture), assign(new("a:srcRect"), **sides))


def cropped(shape: Shape, frame: Placement, crop: Box) -> Placement:
    """Where a picture goes so that what is left of it stays where it was, at the same scale."""
    left, top, right, bottom = shape.crop
    width, height = frame.width / max(1e-6, 1 - left - right), frame.height / max(1e-6, 1 - top - bottom)
    x, y = frame.x + (crop[0] - left) * width, frame.y + (crop[1] - top) * height
    return Placement(x, y, width * (1 - crop[0] - crop[2]), height * (1 - crop[1] - crop[3]), frame.rotation)


def _holder(picture: Element) -> Element:
    holder = next(picture.iter(P + "blipFill"), None)
    if holder is None:
        raise EditError("this picture is damaged: it has no image. Delete it and add another")
    return holder
