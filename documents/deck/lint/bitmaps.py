"""The sizes and colours of a deck's bitmaps. Each is decoded at most once, and only if a rule needs its pixels."""

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from ..package import Package
from ..raster import open_picture

if TYPE_CHECKING:
    from PIL.Image import Image

_THUMBNAIL = (96, 96)


class Bitmap:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self.size: tuple[int, int] | None = None
        self.is_opaque = False
        with open_picture(data) as image:
            if image and all(image.size):
                self.size, self.is_opaque = image.size, not image.has_transparency_data

    @property
    def lies_on_its_side(self) -> bool:
        """By its EXIF data, which some programs heed and others don't."""
        with open_picture(self._data) as image:
            return bool(image and image.format != "PNG" and image.getexif().get(0x112, 1) > 4)
        return False

    def color_at(self, x: float, y: float) -> tuple[int, ...] | None:
        """Red, green, blue and alpha around a point given as shares of the width and height."""
        if not (image := self._thumbnail):
            return None
        if not (0 <= x <= 1 and 0 <= y <= 1):
            return 0, 0, 0, 0
        color = image.getpixel((int(x * (image.width - 1)), int(y * (image.height - 1))))
        return color if isinstance(color, tuple) else None

    @cached_property
    def _thumbnail(self) -> "Image | None":
        with open_picture(self._data) as image:
            if image:
                image.draft(None, _THUMBNAIL)
                return image.convert("RGBA").resize(_THUMBNAIL, reducing_gap=1)
        return None


def bitmap(package: Package, part: str) -> Bitmap:
    return _bitmap(_Source(package, part))


class _Source:
    """Equal for equal content, without unpacking it."""

    def __init__(self, package: Package, part: str) -> None:
        self.key, self.package, self.part = package.checksum(part), package, part

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Source) and self.key == other.key


@lru_cache(maxsize=32)
def _bitmap(source: _Source) -> Bitmap:
    data = source.package.read(source.part)
    del source.package  # the cache must not keep whole decks alive
    return Bitmap(data)
