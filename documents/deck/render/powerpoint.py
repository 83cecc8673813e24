"""Draws the slides of a PowerPoint file, each by the cheapest route that shows it truly."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Literal

from ....base.errors import InputError, SetupError
from ....base.files import sha256_bytes, write_atomic
from ..deck import Deck
from . import cache as store
from .extract import Extract, Extractor
from .interface import DEFAULT_WIDTH, MAX_WIDTH, MIN_WIDTH, RenderedSlide, chosen_slides

Engine = Literal["auto", "embedded", "libreoffice"]


def render_deck(
    source: Deck | Path | str,
    slides: Iterable[int] | None = None,
    width: int = DEFAULT_WIDTH,
    *,
    engine: Engine = "auto",
) -> list[RenderedSlide]:
    """PNGs of `slides` (counted from 1; all by default, hidden ones too), `width` pixels wide.

    A slide that has not changed since it was last drawn comes from the cache. One that needs LibreOffice, where there
    is none, comes back with `missing` set and a banner that says so.
    """
    if not MIN_WIDTH <= width <= MAX_WIDTH:
        raise InputError(f"the width must be between {MIN_WIDTH} and {MAX_WIDTH} pixels, not {width}")
    deck = source if isinstance(source, Deck) else Deck.open(source)
    if engine == "libreoffice" and not _has_office():
        raise SetupError(
            "LibreOffice was not found. Install it (apt install libreoffice-impress) or set SLIDEPROOF_SOFFICE."
        )
    extractor = Extractor(deck)
    rendered = []
    for number in chosen_slides(slides, len(deck.slides)):
        extract = extractor.extract(number)
        # The embedded renderer only sketches a chart: it leaves out titles, and most colours and formats.
        wants_office = engine == "auto" and extract.has_chart and _has_office()
        route = "libreoffice" if wants_office else engine
        key = sha256_bytes(f"{_version()} {route} {width} {extract.digest}".encode())
        if kept := store.load(key):
            slide = RenderedSlide(number, kept[1], kept[0], cached=True)
        elif not (slide := _draw(extract, width, route)).missing:
            store.store(key, slide.renderer, slide.png)
        rough = {"chart": extract.has_chart and slide.renderer == "embedded", "equation": extract.has_bare_equation}
        rendered.append(replace(slide, sketched=tuple(kind for kind, is_rough in rough.items() if is_rough)))
    return rendered


def write_slides(slides: Sequence[RenderedSlide], folder: Path) -> list[Path]:
    """Save each slide as `slide-NNN.png` in `folder`."""
    paths = [folder / f"slide-{slide.slide:03}.png" for slide in slides]
    for path, slide in zip(paths, slides, strict=True):
        write_atomic(path, slide.png)
    return paths


def _draw(extract: Extract, width: int, engine: Engine) -> RenderedSlide:
    from . import embedded

    number, size = extract.slide.number, extract.slide.deck.size
    height = max(1, round(width * size[1] / size[0]))
    if height > MAX_WIDTH * 2:
        raise InputError(f"at this width a slide would be {height} pixels high, and the limit is {MAX_WIDTH * 2}")

    def by_office() -> RenderedSlide | None:
        from . import office

        png = office.draw(extract.to_package().to_bytes(), width, height)
        return RenderedSlide(number, png, "libreoffice") if png else None

    if engine == "libreoffice" and (slide := by_office()):
        return slide
    png, missing = embedded.draw(extract, width)
    if png and not missing and engine != "libreoffice":
        return RenderedSlide(number, png, "embedded")
    if engine == "auto" and (slide := by_office()):
        return slide
    missing = missing or ("details",)
    reason = "LibreOffice could not draw it." if engine != "embedded" and _has_office() else "It needs LibreOffice."
    warning = f"Incomplete preview. Not drawn: {', '.join(missing)}. {reason}"
    return RenderedSlide(number, _with_banner(png, warning, width, height), "embedded", missing=missing)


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
    code = [*Path(__file__).parent.glob("*.py"), *Path(spec.origin).parent.glob("_rpptx*")]
    return repr(sorted((path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in code))
