"""Sharp pictures of visuals. The same input gives the same bytes."""

import io
import math
from pathlib import Path

import pymupdf
from PIL import Image, ImageOps
from pymupdf.mupdf import FzErrorBase

from ...base.errors import InputError
from ...base.files import inside, read_bytes
from .model import Box, Equation, Paper, Visual
from .pdf import open_pdf

MAX_IMAGE_BYTES = 64 * 2**20
_WIDTH, _HEIGHT = 1760, 960  # pixels: the most that a full-HD slide shows of a picture
_LEAST_ZOOM, _MOST_ZOOM = 2, 10


def crop(paper: Paper, visual: Visual | Equation, *, upright: bool = True) -> bytes:
    """A PNG of a figure, table or equation. One that is printed sideways is turned, unless `upright` is false."""
    if isinstance(visual, Visual) and visual.file:
        return _linked_image(inside(paper.path.parent, visual.file))
    if visual.box is None:
        raise InputError(f"{visual.label} of {paper.path.name} is text, so it has no picture")
    return crop_box(
        paper.path, visual.page, visual.box, visual.rotation if upright and isinstance(visual, Visual) else 0
    )


def crop_box(path: Path | str, page: int, box: Box, rotation: int = 0) -> bytes:
    """A PNG of `box` on a page of a PDF, turned clockwise by `rotation` degrees."""
    with open_pdf(Path(path)) as pdf:
        sheet = pdf.page(page)
        clip = pymupdf.Rect(box) & sheet.source.rect
        if clip.is_empty or min(clip.width, clip.height) < 1:
            raise InputError(f"the box {list(box)} is empty or outside page {page} of {path}")
        return _draw(sheet.drawing, clip, rotation)


def _draw(drawing: pymupdf.DisplayList, clip: pymupdf.Rect, rotation: int = 0) -> bytes:
    width, height = (clip.height, clip.width) if rotation % 180 else (clip.width, clip.height)
    zoom = min(max(min(_WIDTH / width, _HEIGHT / height), _LEAST_ZOOM), _MOST_ZOOM, 2 * _WIDTH / max(width, height))
    zoom = math.ceil(72 * zoom) / 72  # whole dpi, which the crop proof can draw again to the pixel
    image = drawing.get_pixmap(pymupdf.Matrix(zoom, zoom).prerotate(rotation), pymupdf.csRGB, alpha=False, clip=clip)
    return _png(Image.frombytes("RGB", (image.width, image.height), image.samples_mv))


def _png(image: Image.Image) -> bytes:
    """In grey if it has no colour, which is a third of the work for each program that reads it."""
    red, green, blue = image.split()
    (red if red == green == blue else image).save(png := io.BytesIO(), "PNG", compress_level=2)
    return png.getvalue()


def _linked_image(path: Path) -> bytes:
    data = read_bytes(path, MAX_IMAGE_BYTES)
    try:
        if path.suffix.lower() in (".svg", ".pdf"):
            with pymupdf.open(stream=data, filetype=path.suffix[1:].lower()) as document:
                return _draw(document[0].get_displaylist(), document[0].rect)
        image = ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("RGBA")
    except (OSError, ValueError, RuntimeError, Image.DecompressionBombError, FzErrorBase) as error:
        raise InputError(f"{path} is damaged, or is not a PNG, JPEG, GIF, WebP, TIFF, SVG or PDF image") from error
    image.thumbnail((2 * _WIDTH, 2 * _WIDTH))
    return _png(Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB"))
