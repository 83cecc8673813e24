"""Draws a slide with rpptx, in this process, and says what it could not draw."""

import re
import threading

import rpptx

from .bitmaps import enlarged, is_ready, shown_sizes, simplify_image
from .extract import WITH_SHAPES, Extract
from .glyphs import Lender
from .simplify import simplify_charts, simplify_shapes, spell_out_styles

# rpptx's notes on things that leave the picture true. Any other note, known or not, means that something is missing.
_HARMLESS = "hyperlink|is approximate|small caps|Wingdings symbol|was ignored|interactivity|visible default"
_MOST_DPI = 600  # that rpptx draws at
_KINDS = ("SmartArt", "chart", "OLE", "background", "picture", "gradient", "geometry", "table")


class Drawing:
    """A slide that is being drawn, on a thread of its own: rpptx and Pillow leave other threads free to run.

    All that reads the deck is done before the thread starts.
    """

    def __init__(self, extract: Extract, width: int) -> None:
        slide, package, lender = extract.slide, extract.to_package(), Lender()
        self._missing: set[str] = set()
        self._png: bytes | None = None
        self._error: BaseException | None = None
        spell_out_styles(package.xml(slide.part), slide)
        for part in (part for part in extract.parts if part.kind in WITH_SHAPES):
            simplify_shapes(package, part.name)
            has_chart = any(link.kind == "chart" for link in part.links)
            if has_chart and not simplify_charts(package, part.name, slide.design.theme):
                self._missing.add("chart")
            lender.adapt(package.xml(part.name))
        if lender.unknown:
            self._missing.add("some characters")
        scale = (width - 0.01) / slide.deck.size[0]  # rpptx rounds its canvas up
        images = [part for part in extract.parts if part.kind == "image"]
        shown = shown_sizes(slide, scale) if images else {}
        unready = [part.name for part in images if not is_ready(part.data, shown.get(part.name))]
        packed = None if unready else package.to_bytes()  # on the thread, each part would wait its turn to run

        def draw() -> None:
            try:
                for name in unready:
                    simplify_image(package, name, shown.get(name))
                self._draw(packed or package.to_bytes(), min(_MOST_DPI, 72 * scale), list(lender.fonts.items()))
                if self._png and 72 * scale > _MOST_DPI:
                    self._png = enlarged(self._png, width)
            except BaseException as error:
                self._error = error

        self._thread = threading.Thread(target=draw)
        self._thread.start()

    def result(self) -> tuple[bytes | None, tuple[str, ...]]:
        """A PNG, if one could be made, and the kinds of content that it lacks."""
        self._thread.join()
        if self._error:
            raise self._error
        return self._png, tuple(sorted(self._missing)) if self._png else ("the slide",)

    def _draw(self, deck: bytes, dpi: float, fonts: list[tuple[str, bytes]]) -> None:
        try:
            presentation = rpptx.Presentation.from_bytes(deck)
            self._png, notes = presentation.render_slide_to_png_with_diagnostics(0, dpi, fonts=fonts)
        except BaseException:  # a panic in Rust is not an Exception, and Ctrl-C never comes to this thread
            return
        faults = (note for note in notes if not re.search(_HARMLESS, note))
        self._missing.update(next((kind for kind in _KINDS if kind in note), "shape") for note in faults)
