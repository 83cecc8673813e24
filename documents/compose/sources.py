"""What a deck takes from its paper: pictures, the page of each claim, and the manifest that lists the crops."""

import io
import re
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from PIL import Image

from ...base.errors import InputError
from ...base.files import inside, read_bytes, read_json, write_atomic, write_json
from ..outline import Slide
from ..paper import crop
from ..paper.labels import normalise_label
from ..paper.model import Equation, Paper, Visual
from ..planner.prose import terms
from .exhibits import Picture
from .text import plain

_LARGEST_ZOOM = {Visual: 4.5, Equation: 4}
_POINTS_PER_PIXEL = 1.5
_EMBEDDABLE = (".png", ".jpg", ".jpeg", ".gif")
_MAX_IMAGE_BYTES = 64 * 2**20
EQUATION_LABEL = re.compile(r"eq(?:uation|n)?\.?\s*\(?([A-Z]?[\d.]*\d[a-z]?)\)?", re.IGNORECASE)


class Sources:
    def __init__(self, paper: Paper | None) -> None:
        self.paper = paper
        self.crops: dict[Visual, tuple[str, bytes]] = {}
        """Each figure or table that was cropped, with its file's name and bytes."""

    @property
    def paged(self) -> bool:
        return self.paper is None or self.paper.format == "pdf"

    def find(self, field: str, label: str) -> Any:
        """The paper's `Visual` or `Equation` of that label, for a slide's "figure" or "equation"."""
        if self.paper is None:
            raise InputError(f'"{field}": "{label}" comes from a paper, and none was given: add --paper')
        number = EQUATION_LABEL.fullmatch(label)
        wanted = f"Equation {number[1]}" if number else normalise_label(label) or label
        known = self.paper.visuals if field == "figure" else self.paper.equations
        if found := next((item for item in known if item.label in (label, wanted)), None):
            return found
        allowed = ", ".join(item.label for item in known) or "none, so leave it out"
        raise InputError(f'"{field}": the paper has no "{label}"; allowed: {allowed}')

    def picture(self, item: Visual | Equation, mat: float) -> Picture:
        """A linked image keeps its own bytes where PowerPoint can show them."""
        assert self.paper
        suffix = PurePosixPath(getattr(item, "file", None) or "").suffix.lower()
        if isinstance(item, Visual) and item.file and suffix in _EMBEDDABLE:
            image = read_bytes(inside(self.paper.path.parent, item.file), _MAX_IMAGE_BYTES)
        else:
            image, suffix = crop(self.paper, item), ".png"
        try:
            width, height = Image.open(io.BytesIO(image)).size
        except (OSError, Image.DecompressionBombError) as error:
            raise InputError(f"the image of {item.label} cannot be read") from error
        scale = _POINTS_PER_PIXEL
        if item.box:
            longest = max(item.box[2] - item.box[0], item.box[3] - item.box[1])
            scale = _LARGEST_ZOOM[type(item)] * longest / max(width, height)
        if isinstance(item, Visual):
            self.crops[item] = (re.sub(r"\W+", "-", item.label.lower()) + suffix, image)
        about = item.caption if isinstance(item, Visual) else item.text
        return Picture(image, width * scale, height * scale, item.label, f"{item.label}: {about}"[:1000], mat)

    def page_of(self, claim: str, hints: list[int]) -> int | None:
        """The page of the sentence that shares most of the claim's words, if it shares most of them."""
        words = set(_words(plain(claim)))
        if not self.paged or len(words) < 3:
            return None
        shares = ((len(words & theirs) / len(words), page in hints, -len(theirs), page) for theirs, page in self._index)
        share, hinted, _, page = max(shares, default=(0, False, 0, 0))
        return page if share >= (0.6 if hinted or not hints else 0.8) else None

    def notes(self, slide: Slide, item: Visual | Equation | None) -> tuple[str, list[int]]:
        """The writer's notes, then each claim with its page; and all those pages."""
        claims = [slide.title, *slide.bullets, *(f"{s.value}: {s.label}" for s in slide.stats)]
        hints = slide.pages if self.paged else []
        if self.paper and (beyond := [page for page in hints if page > self.paper.pages]):
            raise InputError(f'"pages": the paper has no page {beyond[0]}; allowed: 1 to {self.paper.pages}')
        fallback = hints or ([item.page] if item and self.paged else [])
        found = [[page] if (page := self.page_of(claim, hints)) else fallback for claim in claims]
        rows = [
            plain(claim) + (f" ({cite(pages)})" if pages else "") for claim, pages in zip(claims, found, strict=True)
        ]
        if isinstance(item, Visual):
            rows.append(f"{self.citation(item)}: {item.caption}")
        text = "\n\n".join(filter(None, (slide.notes, "\n".join(rows))))
        return text, sorted({page for pages in found for page in pages})

    def citation(self, item: Visual | Equation) -> str:
        return f"{item.label}, {cite([item.page])}" if self.paged else item.label

    def write(self, folder: Path) -> list[dict[str, Any]]:
        """The crops and `manifest.json`. A crop that an earlier build listed there, and this one does not use, goes."""
        manifest = [
            {"file": name, "page": visual.page, "label": visual.label, "caption": visual.caption}
            | ({"box": list(visual.box), "rotation": visual.rotation} if visual.box else {"source": visual.file})
            for visual, (name, _) in self.crops.items()
        ]
        stale = _own_crops(folder) - {entry["file"] for entry in manifest}
        for name, image in self.crops.values():
            write_atomic(folder / name, image)
        write_json(folder / "manifest.json", manifest)
        for name in stale:
            (folder / name).unlink(missing_ok=True)
        return manifest

    @cached_property
    def _index(self) -> list[tuple[set[str], int]]:
        if self.paper is None:
            return []
        texts = [(s.text, s.page) for section in self.paper.sections for s in section.sentences]
        texts += [(visual.caption, visual.page) for visual in self.paper.visuals]
        return [(set(_words(text)), page) for text, page in texts]


def cite(pages: list[int]) -> str:
    return ", ".join(f"p. {page}" for page in pages)


def _words(text: str) -> list[str]:
    return terms(text) + re.findall(r"\d+(?:\.\d+)?", text)


def _own_crops(folder: Path) -> set[str]:
    try:
        names = {
            entry["file"] for entry in read_json(folder / "manifest.json") if entry.keys() & {"rotation", "source"}
        }
        return {name for name in names if re.fullmatch(r"(?:figure|table)-[\w-]+\.\w+", name)}
    except (InputError, TypeError, KeyError, AttributeError):
        return set()
