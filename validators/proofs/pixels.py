"""Opening untrusted images, and the few array operations that the crop and grid proofs share."""

import io
import warnings
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.PngImagePlugin import PngImageFile

from ...base.errors import InputError
from ...documents.deck.raster import FORMATS

Pixels = NDArray[np.float32]
MAX_PIXELS = 64_000_000
_KEPT_PIXELS = 10_000_000
_KORNIA = import_module("kornia_rs") if find_spec("kornia_rs") else None  # the newest Python may have no build of it
_latest: dict[bytes, Image.Image] = {}


def decoded(data: bytes, name: str) -> Image.Image | None:
    """None if it is damaged or no bitmap. The latest are kept for other gates, so it must not be changed."""
    if data in _latest:
        return _latest[data]
    too_large = InputError(f"{name} has more than the limit of {MAX_PIXELS // 10**6} million pixels")
    try:
        with warnings.catch_warnings(action="ignore"):
            file = io.BytesIO(data)  # `Image.open` would first import the readers of formats that are seldom met
            image = PngImageFile(file) if data.startswith(b"\x89PNG") else Image.open(file, formats=FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            image = _loaded(image, data)
    except Image.DecompressionBombError as error:
        raise too_large from error
    except (OSError, ValueError, SyntaxError, EOFError):
        return None
    _latest[data] = image
    while sum(kept.width * kept.height + len(key) for key, kept in list(_latest.items())) > _KEPT_PIXELS:
        _latest.pop(next(iter(_latest)), None)
    return image


def _loaded(image: Image.Image, data: bytes) -> Image.Image:
    """The commonest PNGs go to kornia, which gives the same pixels in a third of the time. Pillow judges the rest."""
    common = image.format == "PNG" and data[24:26] in (b"\x08\x02", b"\x08\x06")  # 8 bits of RGB or RGBA
    if _KORNIA and common and "transparency" not in image.info:
        with suppress(Exception):  # it raises nothing narrower
            return Image.fromarray(_KORNIA.io.decode_image_png_u8(data, image.size[::-1], image.mode.lower()))
    image.load()
    return image


def open_image(data: bytes, name: str) -> Image.Image:
    """An image in RGB, on white where it is transparent. It must not be changed."""
    if (image := decoded(data, name)) is None:
        raise InputError(f"{name} is not an image, or is damaged")
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    if image.mode.startswith("I;16"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return image if image.mode == "RGB" else image.convert("RGB")


def floats(image: Image.Image) -> Pixels:
    return np.asarray(image).astype(np.float32)


def smooth(values: NDArray) -> NDArray:
    """A 1-2-1 blur along the last two axes, but not across their ends. Whole numbers, which are quicker, stay whole."""
    whole = values.dtype.kind != "f"
    total = np.ascontiguousarray(values, np.int16 if whole else None)
    for step, ends in (values.shape[-1], np.s_[..., [0, -1], :]), (1, np.s_[..., [0, -1]]):
        before, total = total, np.empty_like(total)
        pairs = before.ravel()[step:] + before.ravel()[:-step]  # as one long row, since many short ones are slow
        np.add(pairs[step:], pairs[:-step], out=total.ravel()[step:-step])
        total[ends] = 4 * before[ends]
    return total >> 4 if whole else np.multiply(total, 1 / 16, out=total)


def window_sums(values: NDArray, height: int, width: int) -> NDArray[np.float64]:
    """The sum of every window of that size that fits."""
    total = np.zeros((values.shape[0] + 1, values.shape[1] + 1))
    total[1:, 1:] = values.cumsum(0, dtype=np.float64).cumsum(1)
    return total[height:, width:] - total[:-height, width:] - total[height:, :-width] + total[:-height, :-width]


def block_means(values: NDArray, size: int) -> Pixels:
    """The mean of each whole `size` x `size` block."""
    rows, columns = values.shape[0] // size, values.shape[1] // size
    bands = values[: rows * size, : columns * size].reshape(rows, size, -1).sum(1, dtype=np.float32)
    return sum(bands[:, column::size] for column in range(size)) / np.float32(size * size)  # pyright: ignore


def correlation(a: NDArray, b: NDArray) -> float:
    a, b = a - a.mean(), b - b.mean()
    return float((a * b).sum() / (np.sqrt((a * a).sum() * (b * b).sum()) + 1e-6))


def spread(values: NDArray, reach: int, pick: np.ufunc = np.maximum) -> NDArray:
    """The largest value, or what `pick` picks, within `reach` pixels along the first two axes."""
    values = values if values.flags.forc else values.copy()
    for axis in [axis for axis in (0, 1) if values.shape[axis] > 1] * reach:
        before, values, step = values, np.empty_like(values), values.strides[axis] // values.itemsize
        pairs = pick(before.ravel("K")[step:], before.ravel("K")[:-step])  # as one long row, like `smooth`
        pick(pairs[step:], pairs[:-step], out=values.ravel("K")[step:-step])
        ends, near = values.swapaxes(0, axis), before.swapaxes(0, axis)
        ends[0], ends[-1] = pick(near[0], near[1]), pick(near[-1], near[-2])
    return values


def is_blank(data: bytes) -> bool:
    """Whether an image is of one colour. One that can't be read, such as a vector drawing, is not."""
    try:
        return bool(np.ptp(open_image(data, "it").convert("L").getextrema()) < 8)
    except InputError:
        return False


def is_opaque(data: bytes) -> bool:
    """Whether an image hides most of what is behind it. One that can't be read is taken to."""
    image = decoded(data, "a picture in the deck")
    if image is None or not image.has_transparency_data:
        return True
    return float(np.asarray(image.convert("RGBA").getchannel("A")).mean()) > 200
