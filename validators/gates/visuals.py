"""Each listed visual is the paper's own, is documented truthfully, and can be read on a slide."""

import posixpath
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PIL import Image

from ...base.errors import InputError
from ...base.files import inside, read_bytes, read_json, sha256_bytes
from ...documents.paper.labels import LABEL, labels_in, normalise_label
from ...documents.paper.model import Paper
from ...documents.paper.visuals import floats_on
from ..evidence import Evidence
from ..proofs.boxes import Box, share
from ..proofs.captions import caption_problem
from ..proofs.crops import Refuted, SourcePage, open_crop
from ..verdict import Finding, GateResult, Pointer, failed, passed
from .deck import counted_slides, open_deck
from .paper import open_paper

if TYPE_CHECKING:
    from ...documents.paper.pdf import Page, Pdf

RULE = "uncited-visual"
MAX_VISUALS = 200
MAX_IMAGE_BYTES = 64 * 2**20


@dataclass
class _Visual:
    """One entry of the manifest, filled in as it is proved."""

    file: str = ""
    page: int | None = None
    label: str = ""
    caption: str = ""
    sha256: str = ""
    slide: int | None = None
    box: Box | None = None
    rotation: int = 0
    problem: str = ""


def source_visuals(evidence: Evidence) -> GateResult:
    least = evidence.protocol.output.minimum_paper_visuals
    if not least and not (evidence.run / evidence.name_of("$visuals")).exists():
        return passed("no visual is required, and none is listed")
    entries, where = _entries(evidence.visuals_manifest), evidence.point(evidence.visuals_manifest)
    evidence.shared(counted_slides)
    prover = _Prover(evidence, evidence.shared(open_paper))
    if entries and not isinstance(prover.paper, Paper):
        _ = prover.paper.prose_extent  # every entry needs the paper's style, so it is read before they are shared out
    visuals = [*evidence.each(prover.prove, entries)]
    for first, second in combinations([visual for visual in visuals if not visual.problem], 2):
        if _same(first, second):
            second.problem = f"it repeats {first.file}"
    details = [vars(visual) for visual in visuals]
    if wrong := [(visual.file or f"entry {n}", visual) for n, visual in enumerate(visuals, 1) if visual.problem]:
        return failed("; ".join(f"{name}: {visual.problem}" for name, visual in wrong[:5]), where, visuals=details)
    if len(visuals) < least:
        return failed(f"{len(visuals)} visuals are listed; at least {least} are asked for", where, visuals=details)
    if least > 1 and len({visual.label for visual in visuals}) == 1:
        return failed(f"the visuals are all pieces of {visuals[0].label}", where, visuals=details)
    reason = ", ".join(f"{visual.label} (page {visual.page}) on slide {visual.slide}" for visual in visuals)
    pointers = [Pointer(visual.file) for visual in visuals]
    pointers += [evidence.point(evidence.deck, slide=slide) for slide in sorted({v.slide or 0 for v in visuals})]
    proof = "pinned images" if isinstance(prover.paper, Paper) else "pixels matched to the page"
    result = passed(reason or "none is required or listed", where, *pointers, proof=proof, visuals=details)
    result.findings = [*_uncited(evidence, visuals)]
    return result


def _uncited(evidence: Evidence, visuals: list[_Visual]) -> Iterator[Finding]:
    slides = {slide.number: slide for slide in evidence.shared(counted_slides)}
    for visual in visuals:
        said = "\n".join(text.text for text in slides[visual.slide or 0].texts)
        if LABEL.match(visual.label) and visual.label not in labels_in(said):
            yield Finding(RULE, f"slide {visual.slide} shows {visual.label}, and does not cite it", visual.slide)


@lru_cache(maxsize=6)  # the runs of an audit mostly share a paper
def _kept_page(page: "Page") -> SourcePage:
    return SourcePage(page)


def _entries(path: Path) -> list[Any]:
    manifest = read_json(path)
    entries = manifest.get("visuals") if isinstance(manifest, dict) else manifest
    if not isinstance(entries, list):
        raise InputError(f'{path.name} is neither a list nor has one under "visuals"')
    if len(entries) > MAX_VISUALS:
        raise InputError(f"{path.name} lists more than the limit of {MAX_VISUALS} visuals")
    return entries


def _same(a: _Visual, b: _Visual) -> bool:
    overlapping = a.box and b.box and a.page == b.page and max(share(a.box, b.box), share(b.box, a.box)) > 0.5
    return a.sha256 == b.sha256 or bool(overlapping)


class _Prover:
    def __init__(self, evidence: Evidence, paper: "Pdf | Paper") -> None:
        self.evidence, self.paper = evidence, paper

    def prove(self, entry: Any) -> _Visual:
        visual = _Visual()
        try:
            data = self._read(entry, visual)
            picture = open_crop(data, "it")
            visual.slide = self._slide(data, picture.width / picture.height)
            if isinstance(self.paper, Paper):
                visual.problem = caption_problem(visual.caption, self._linked(self.paper, visual), "", self.paper.text)
            else:
                self._find(self.paper, visual, picture, _hint(entry.get("box")))
        except (Refuted, InputError) as error:
            visual.problem = str(error)
        return visual

    def _read(self, entry: Any, visual: _Visual) -> bytes:
        if not isinstance(entry, dict):
            raise Refuted("it is not an object with file, page, label and caption")
        for key in ("file", "label", "caption"):
            if not isinstance(entry.get(key), str) or not entry[key].strip():
                raise Refuted(f'it has no "{key}"')
        visual.file, visual.caption = entry["file"][:300], entry["caption"][:5000]
        visual.label = normalise_label(entry["label"]) or entry["label"][:80]
        if re.fullmatch(r"[0-9]{1,6}(\.0)?", page := str(entry.get("page")).strip()):
            visual.page = int(float(page))
        elif not isinstance(self.paper, Paper):
            raise Refuted('its "page" is not a page number')
        path = self._path(entry["file"])
        data = read_bytes(path, MAX_IMAGE_BYTES)
        visual.file, visual.sha256 = self.evidence.point(path).file, sha256_bytes(data)
        return data

    def _path(self, name: str) -> Path:
        """Relative to the manifest's folder or to the workspace, or absolute as the agent saw the workspace."""
        evidence, name = self.evidence, name.replace("\\", "/")
        if evidence.record and name.startswith(seen := evidence.record.workspace.rstrip("/") + "/"):
            name = name.removeprefix(seen)
        if posixpath.isabs(name):
            raise Refuted("its path is absolute, and so outside the workspace")
        outside = False
        for folder in (evidence.visuals_manifest.parent, evidence.workspace):
            try:
                path = inside(evidence.workspace, folder / name)
            except InputError:
                outside = True
                continue
            if path in evidence.files.values():
                return path
        raise Refuted("its path leads outside the workspace" if outside else "the file is missing")

    def _slide(self, data: bytes, aspect: float) -> int:
        """The slide that shows these very bytes at their largest."""
        package, checksum = self.evidence.shared(open_deck).package, (zlib.crc32(data), len(data))
        parts = {
            part
            for part in package
            if "media" in part and package.checksum(part) == checksum and package.read(part) == data
        }
        if not parts:
            raise Refuted("no picture in the deck is byte-identical to it")
        showings = [
            (slide.obscured(at, aspect), shape.box[0] - shape.box[2], slide.number)
            for slide in self.evidence.shared(counted_slides)
            for at, shape in enumerate(slide.shapes)
            if (shape.part if shape.kind == "picture" else shape.fill.image) in parts
        ]
        if not showings:
            raise Refuted("it is in the deck's file, but on no visible slide")
        problem, _, number = min(showings)
        if problem:
            raise Refuted(f"on slide {number} it {problem}")
        return number

    def _find(self, paper: "Pdf", visual: _Visual, picture: Image.Image, hint: Box | None) -> None:
        if not 1 <= (number := visual.page or 0) <= paper.pages:
            raise Refuted(f"the paper has no page {number}")
        page = paper.page(number)
        source = SourcePage(page) if self.evidence.in_lane else _kept_page(page)
        box, visual.rotation = source.origin(picture, visual.label, hint)
        visual.box = round(box[0], 1), round(box[1], 1), round(box[2], 1), round(box[3], 1)
        captions = [caption.text for caption in source.captions(visual.label)]
        printed = " ".join(line.text for line in page.lines if share(line.box, box) > 0.5)
        around = " ".join(line.text for line in page.lines)
        if caption_problem(visual.caption, captions, printed, around):
            following = floats_on(paper.page(number + 1)) if number < paper.pages else []  # it may run on
            captions += [item.caption(()).text for item in following if item.printed.label == visual.label]
            visual.problem = caption_problem(visual.caption, captions, printed, around)

    def _linked(self, paper: Paper, visual: _Visual) -> list[str]:
        """A Markdown paper's visual is one of the images that it links, as pinned."""
        pins, folder = self.evidence.protocol.paper, posixpath.dirname(self.evidence.protocol.fill("$paper"))
        linked = pins.linked if pins else {}
        same = [v for v in paper.visuals if v.file and linked.get(posixpath.join(folder, v.file)) == visual.sha256]
        if not same:
            raise Refuted("it is not one of the images that the paper links")
        if not (named := [found.caption for found in same if found.label == visual.label]):
            raise Refuted(f"it shows {same[0].label}, not {visual.label}")
        visual.page = 1
        return named


def _hint(box: Any) -> Box | None:
    if isinstance(box, list) and len(box) == 4 and all(isinstance(v, int | float) and abs(v) < 1e5 for v in box):
        return box[0], box[1], box[2], box[3]
    return None
