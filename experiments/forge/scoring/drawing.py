"""Slides as pictures, from any thread."""

import threading

from ....documents.deck.deck import Deck
from ....documents.deck.render import RenderedSlide, render_deck

_lock = threading.Lock()  # the PDF library is not thread-safe


def draw(deck: Deck, slides: list[int], width: int = 1024) -> list[RenderedSlide]:
    with _lock:
        return render_deck(deck, slides, width=width)


def sketch(deck: Deck, slide: int, width: int) -> bytes:
    """A PNG that is the same on every machine."""
    with _lock:
        return render_deck(deck, [slide], width=width, engine="embedded")[0].png
