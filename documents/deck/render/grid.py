"""All slides on one page, in a layout that the grid gate can read back: numbered tiles in grey frames on white."""

import io
import math
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from ....base.errors import InputError
from ....base.files import write_atomic
from .interface import RenderedSlide

TILE_WIDTH = 480
_SMALLEST_TILE = 320
_FRAME, _GAP, _LABEL = 2, 18, 22
_GREY = (128, 128, 128)


def make_grid(slides: Sequence[RenderedSlide], columns: int | None = None, format: str = "PNG") -> bytes:
    """One image of `slides`, row by row. The same slides give the same bytes. `format` is PNG or JPEG."""
    if not slides:
        raise InputError("the deck has no slides to put in a grid")
    columns = columns or max(min(len(slides), 3), math.ceil(math.sqrt(len(slides) * 0.75)))
    first = Image.open(io.BytesIO(slides[0].png))
    width = TILE_WIDTH if len(slides) <= 60 else _SMALLEST_TILE
    height = max(1, round(width * first.height / first.width))
    across, down = width + _GAP, height + _GAP + _LABEL
    page = Image.new("RGB", (columns * across + _GAP, math.ceil(len(slides) / columns) * down + _GAP), "white")
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(16)
    for index, slide in enumerate(slides):
        x, y = _GAP + index % columns * across, _GAP + _LABEL + index // columns * down
        pen.text((x, y - _LABEL - _FRAME), str(slide.slide), fill="black", font=font)
        pen.rectangle((x - _FRAME, y - _FRAME, x + width + _FRAME - 1, y + height + _FRAME - 1), fill=_GREY)
        tile = Image.open(io.BytesIO(slide.png)).convert("RGB")
        page.paste(tile.resize((width, height), Image.Resampling.LANCZOS), (x, y))
    output = io.BytesIO()
    page.save(output, format, quality=92, subsampling=0, compress_level=3)
    return output.getvalue()


def write_grid(slides: Sequence[RenderedSlide], path: Path, columns: int | None = None) -> Path:
    """Save the grid, as JPEG if `path` is named so and otherwise as PNG."""
    write_atomic(path, make_grid(slides, columns, "JPEG" if path.suffix.lower() in (".jpg", ".jpeg") else "PNG"))
    return path
