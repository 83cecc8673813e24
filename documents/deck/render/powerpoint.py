"""Draws the slides of a PowerPoint file, each by the cheapest route that shows it truly."""

import io
import os
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ....base.errors import InputError, SetupError
from ....base.files import sha256_bytes, write_atomic
from ..deck import Source, as_deck
from . import cache as store
from .extract import Extract, Extractor
from .interface import DEFAULT_WIDTH, MAX_WIDTH, MIN_WIDTH, Engine, RenderedSlide, chosen_slides

if TYPE_CHECKING:
    from .embedded import Drawing

_MOST_AT_ONCE, _MOST_PIXELS = 8, 2**25  # of the slides that are being drawn, to bound the memory


def render_deck(
    source: Source,
    slides: Iterable[int] | None = None,
    width: int = DEFAULT_WIDTH,
    *,
    engine: Engine = "auto",
    meanwhile: Callable[[], object] | None = None,
) -> list[RenderedSlide]:
    """PNGs of `slides` (counted from 1; all by default, hidden ones too), `width` pixels wide.

    A slide that has not changed since it was last drawn comes from the cache. One that needs LibreOffice, where there
    is none, comes back with `missing` set and a banner that says so. Several slides are drawn at once, and
    `meanwhile`, which may read the deck, is called while the last are.
    """
    if not MIN_WIDTH <= width <= MAX_WIDTH:
        raise InputError(f"the width must be between {MIN_WIDTH} and {MAX_WIDTH} pixels, not {width}")
    deck = as_deck(source)
    height = max(1, round(width * deck.size[1] / deck.size[0]))
    if height > MAX_WIDTH * 2:
        raise InputError(f"at this width a slide would be {height} pixels high, and the limit is {MAX_WIDTH * 2}")
    if engine == "libreoffice" and not _has_office():
        raise SetupError(
            "LibreOffice was not found. Install it (apt install libreoffice-impress) or set SLIDEPROOF_SOFFICE."
        )
    extractor, rendered, begun = Extractor(deck), [], deque[_Job]()
    at_once = min(2 * (os.cpu_count() or 1), 1 + _MOST_PIXELS // (width * height), _MOST_AT_ONCE)
    for number in chosen_slides(slides, len(deck.slides)):
        if len(begun) == at_once:
            rendered.append(begun.popleft().finish())
        begun.append(_Job(extractor.extract(number), (width, height), engine))
    if meanwhile:
        meanwhile()
    return rendered + [job.finish() for job in begun]


def write_slides(slides: Sequence[RenderedSlide], folder: Path) -> list[Path]:
    """Save each slide as `slide-NNN.png` in `folder`."""
    paths = [folder / f"slide-{slide.slide:03}.png" for slide in slides]
    for path, slide in zip(paths, slides, strict=True):
        write_atomic(path, slide.png)
    return paths


class _Job:
    """One slide on its way: from the cache, else the embedded renderer, else LibreOffice, else under a banner."""

    def __init__(self, extract: Extract, size: tuple[int, int], engine: Engine) -> None:
        self._extract, self._size, self._engine = extract, size, engine
        self._key = sha256_bytes(f"{_version()} {engine} {size} {extract.digest}".encode())
        self._kept = store.load(self._key)
        self._drawing = None if self._kept or engine == "libreoffice" else self._begin()

    def finish(self) -> RenderedSlide:
        renderer, png, missing = (*self._kept, ()) if self._kept else self._draw()
        if not self._kept and not missing:
            store.store(self._key, renderer, png)
        number, spelt_out = self._extract.slide.number, self._extract.has_bare_equation
        return RenderedSlide(number, png, renderer, bool(self._kept), missing, spelt_out)

    def _begin(self) -> "Drawing":
        from .embedded import Drawing

        return Drawing(self._extract, self._size[0])

    def _draw(self) -> tuple[str, bytes, tuple[str, ...]]:
        png, missing = self._drawing.result() if self._drawing else (None, ())
        if png and not missing:
            return "embedded", png, ()
        tries_office = self._engine != "embedded" and _has_office()
        if tries_office:
            from . import office

            if by_office := office.draw(self._extract.to_package().to_bytes(), *self._size):
                return "libreoffice", by_office, ()
        png, missing = (self._drawing or self._begin()).result()
        missing = missing or ("details",)
        reason = "LibreOffice could not draw it." if tries_office else "It needs LibreOffice."
        warning = f"Incomplete preview. Not drawn: {', '.join(missing)}. {reason}"
        return "embedded", _with_banner(png, warning, *self._size), missing


def _has_office() -> bool:
    from .office import find_program

    return find_program() is not None


def _with_banner(png: bytes | None, warning: str, width: int, height: int) -> bytes:
    from PIL import Image, ImageDraw, ImageFont

    image = Image.open(io.BytesIO(png)).convert("RGB") if png else Image.new("RGB", (width, height), "lightgrey")
    size = max(1, min(width // 42, int(1.9 * width / len(warning))))
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, image.height - 2 * size, width, image.height), fill="#B3261E")
    pen.text((width / 2, image.height - size), warning, fill="white", font=ImageFont.load_default(size), anchor="mm")
    output = io.BytesIO()
    image.save(output, "PNG")
    return output.getvalue()


@cache
def _version() -> str:
    """Changes whenever the code that draws does, so that an upgrade never shows old pictures."""
    from importlib.util import find_spec

    spec = find_spec("rpptx")
    assert spec and spec.origin
    code = [*Path(__file__).parent.rglob("*.py"), *Path(spec.origin).parent.glob("_rpptx*")]
    return repr(sorted((path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in code))
