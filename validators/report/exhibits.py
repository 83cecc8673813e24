"""The pictures on a run's page: the slides, the grid, and each crop beside its place in the paper."""

import contextlib
from dataclasses import dataclass
from typing import Any

from ...base.errors import InputError
from ...base.files import read_bytes
from ...base.page import image_url
from ...documents.deck.render import render_deck
from ...documents.paper.model import Paper
from ..evidence import Evidence
from ..gates.deck import open_deck
from ..gates.paper import open_paper
from ..gates.visuals import MAX_IMAGE_BYTES
from ..proofs.pixels import open_image

MAX_SLIDES = 200


@dataclass
class Crop:
    entry: dict[str, Any]
    """What the visuals gate found."""
    image: str = ""
    page: str = ""
    frame: tuple[float, ...] = ()
    """Left, top, width and height, in per cent of the page."""


def slides(evidence: Evidence) -> list[dict[str, Any]]:
    deck = evidence.shared(open_deck)
    numbers = range(1, min(len(deck.slides), MAX_SLIDES) + 1)
    return [
        {"number": drawn.slide, "image": image_url(drawn.png), "hidden": deck.slide(drawn.slide).hidden}
        for drawn in render_deck(deck, numbers, width=720, engine="embedded")
    ]


def picture(evidence: Evidence, name: str, width: int) -> str:
    """A kept image as a data URL, or nothing if there is no such image."""
    with contextlib.suppress(InputError):
        return image_url(open_image(read_bytes(evidence.file(name), MAX_IMAGE_BYTES), name), width)
    return ""


def crop(evidence: Evidence, entry: dict[str, Any]) -> Crop:
    shown = Crop(entry, picture(evidence, entry["file"], 800) if entry["sha256"] else "")
    with contextlib.suppress(InputError):
        if entry["page"] and not isinstance(paper := evidence.shared(open_paper), Paper):
            page = paper.page(entry["page"])
            shown.page = image_url(page.source.get_pixmap(dpi=int(72 * 620 / page.width)).tobytes("ppm"))
            if entry["box"]:
                x0, y0, x1, y1 = entry["box"]
                across, down = 100 / page.width, 100 / page.height
                shown.frame = (x0 - 3) * across, (y0 - 3) * down, (x1 - x0 + 6) * across, (y1 - y0 + 6) * down
    return shown
