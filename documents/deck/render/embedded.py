"""Draws a slide with rpptx, in this process, and says what it could not draw."""

import re

import rpptx

from .extract import Extract
from .glyphs import Lender

# rpptx's notes on things that leave the picture true. Any other note, known or not, means that something is missing.
_HARMLESS = re.compile("hyperlink|is approximate|small caps|Wingdings symbol|was ignored|interactivity|visible default")
_KINDS = ("SmartArt", "chart", "OLE", "background", "picture", "gradient", "geometry", "table")


def draw(extract: Extract, dpi: float) -> tuple[bytes | None, tuple[str, ...]]:
    """A PNG, if one could be made, and the kinds of content that it does not show truly."""
    lender = Lender()
    deck = extract.to_pptx(lender.adapt)
    try:
        presentation = rpptx.Presentation.from_bytes(deck)
        png, notes = presentation.render_slide_to_png_with_diagnostics(0, dpi, fonts=list(lender.fonts.items()))
    except Exception:
        return None, ("slide",)
    missing = {next((kind for kind in _KINDS if kind in note), "shape") for note in notes if not _HARMLESS.search(note)}
    if lender.unknown:
        missing.add("characters")
    return png, tuple(sorted(missing)) if png else ("slide",)
