"""The style to aim at: targets measured from decks, and pictures for the judge."""

import io
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ....base.errors import InputError
from ....base.files import read_bytes
from ....documents.deck import apply_edits
from ....documents.deck.deck import SUFFIXES, Deck, Slide
from ..traits import TRAITS, Look, Value, apart
from .drawing import draw
from .measure import DISTINCT, PALE, Reading

MAX_MEASURED, MAX_SHOWN, MAX_IMAGE_BYTES = 60, 6, 32 * 2**20


@dataclass
class Reference:
    targets: Look
    """Empty if there are only images."""
    slides: list[Slide]
    images: list[bytes]

    @cached_property
    def pictures(self) -> list[bytes]:
        """The images, then some of the slides. One that cannot be drawn whole is left out, if others can."""
        drawn = [draw(s.deck, [s.number])[0] for s in _spread(self.slides, min(4, MAX_SHOWN - len(self.images)))]
        whole = self.images + [slide.png for slide in drawn if not slide.missing]
        return whole or [slide.png for slide in drawn]


def load_reference(paths: Sequence[Path]) -> Reference:
    """Each trait's target is its usual value on the decks' content slides, or else what the template gives it."""
    decks = [Deck.open(path) for path in paths if path.suffix.lower() in SUFFIXES]
    images = [_image(path) for path in paths if path.suffix.lower() not in SUFFIXES]
    if len(images) > MAX_SHOWN:
        raise InputError(f"there are {len(images)} reference images, and the limit is {MAX_SHOWN}")
    slides = _spread([slide for deck in decks for slide in _content_slides(deck)], MAX_MEASURED)
    specimens = [slide for deck in decks[:1] for slide in _specimen(deck)]
    if decks and not slides + specimens:
        raise InputError(f"{decks[0].package.label} shows no slide and has no layout for text, so it defines no style")
    targets = _targets(slides)
    for specimen in specimens:
        theme, inherited = specimen.design.theme, _targets([specimen])
        inherited = {name: value for name, value in inherited.items() if name not in ("title wording", "title case")}
        targets = {"accent colour": theme.named("accent1")} | inherited | targets
        targets = {"highlight colour": theme.named("accent2")} | targets
    return Reference(_attainable(targets), slides or specimens, images)


def _targets(slides: list[Slide]) -> Look:
    looks = [_attainable(Reading(slide).look()) for slide in slides]
    found = {name: [look[name] for look in looks if name in look] for name in TRAITS}
    targets = {name: _usual(name, values) for name, values in found.items() if values}
    if accent := targets.get("accent colour"):  # on some slides the two colours trade places
        colours = found["highlight colour"] + found["accent colour"]
        others = [colour for colour in colours if apart(str(colour), str(accent)) > DISTINCT]
        targets |= {"highlight colour": _usual("highlight colour", others)} if others else {}
    return targets


def _attainable(look: Look) -> Look:
    """Leave out colours that would vanish on the usual ground, such as that of white text on a dark shape."""
    look = {name: value for name, value in look.items() if name != "band colour" or look.get("title band")}
    page = look.get("background colour")
    grounds: dict[str, Value | None] = dict.fromkeys(("text colour", "accent colour", "highlight colour"), page)
    grounds["title colour"] = look.get("band colour", page)
    lost = {name for name in grounds.keys() & look.keys() if apart(str(look[name]), str(grounds[name])) <= PALE}
    return {name: value for name, value in look.items() if name not in lost}


def _content_slides(deck: Deck) -> list[Slide]:
    """Covers and dividers have a look of their own, so they count only in a deck that has nothing else."""
    shown = [slide for slide in deck.slides if not slide.hidden and slide.shapes()]
    special = ("title", "secHead")
    return [slide for slide in shown if not (slide.layout and slide.layout.root.get("type") in special)] or shown


def _specimen(deck: Deck) -> list[Slide]:
    """A new slide on the deck's first layout for a title and text, in a copy of the deck. None if it has no such."""
    layouts = (n for n, layout in enumerate(deck.layouts, 1) if {"title", "body"} <= set(layout.roles))
    if not (layout := next(layouts, None)):
        return []
    copy = Deck(deck.to_bytes(), deck.package.label)
    apply_edits(copy, [{"op": "add_slide", "layout": layout, "title": "A title", "body": "Some text", "prune": True}])
    return copy.slides[-1:]


def _usual(name: str, values: list[Value]) -> Value:
    trait = TRAITS[name]
    if trait.kind != "length":
        return Counter(values).most_common(1)[0][0]
    return min(max(statistics.median_low(map(float, values)), trait.span[0]), trait.span[1])


def _spread(slides: list[Slide], most: int) -> list[Slide]:
    return slides if len(slides) <= most else [slides[index * len(slides) // most] for index in range(most)]


def _image(path: Path) -> bytes:
    from PIL import Image, ImageOps

    data = read_bytes(path, MAX_IMAGE_BYTES)
    try:
        image = ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("RGBA")
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"{path} is neither a PowerPoint deck (.pptx) nor an image") from error
    image.thumbnail((1024, 1024))
    Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).save(png := io.BytesIO(), "PNG")
    return png.getvalue()
