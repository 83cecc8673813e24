"""Opens the bitmaps that a deck holds, which may be damaged, huge, or no bitmaps at all."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image


FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")


@contextmanager
def open_picture(data: bytes) -> Iterator["Image | None"]:
    """The image, or None for another format. Damage that shows only on decoding ends the block quietly."""
    from PIL import Image

    unreadable = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)
    image = None
    with suppress(*unreadable), warnings.catch_warnings(action="ignore"):
        image = Image.open(io.BytesIO(data), formats=FORMATS)
    with suppress(*unreadable):
        yield image
