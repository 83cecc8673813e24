"""Every number on a slide is in the paper."""

from collections.abc import Iterator

from ...documents.deck.xml import A, C
from ..evidence import Evidence
from ..proofs.numbers import PaperNumbers, claims_in
from ..proofs.shown import ShownSlide
from ..verdict import Finding, GateResult, failed, passed
from .deck import counted_slides
from .paper import paper_text

RULE = "unsupported-number"
_LISTED = 8


def numbers_in_paper(evidence: Evidence) -> GateResult:
    slides = evidence.shared(counted_slides)
    paper = PaperNumbers(evidence.shared(paper_text))
    stated = {(slide.number, n.scaled): n for slide in slides for text in _texts(slide) for n in claims_in(text)}
    missing = [(slide, number.text) for (slide, _), number in stated.items() if not paper.contains(number)]
    if not missing:
        return passed(f"all {len(stated)} numbers on the slides are in the paper", proof="the paper's text")
    listed = ", ".join(f"{text} (slide {slide})" for slide, text in missing[:_LISTED])
    more = f" and {len(missing) - _LISTED} more" if len(missing) > _LISTED else ""
    pointers = [evidence.point(evidence.deck, slide=slide) for slide in dict(missing)]
    result = failed(f"the paper does not contain {listed}{more}", *pointers)
    result.findings = [Finding(RULE, f"the paper does not contain {text}", slide) for slide, text in missing]
    return result


def _texts(slide: ShownSlide) -> Iterator[str]:
    """Text, table cells, and what charts and SmartArt show. A shape that holds a small count alone is a marker."""
    for text in slide.texts:
        marker = text.text.isdecimal() and len(text.text) < 4 and int(text.text) <= max(slide.number, 9)
        if text.placeholder == "table" or not marker:
            yield text.text
    for shape in slide.exhibits:
        if shape.kind in ("chart", "smartart") and shape.part:
            for element in slide.slide.deck.package.xml(shape.part).iter(C + "v", A + "t"):
                try:
                    yield f"{float(element.text):.10f}".rstrip("0").rstrip(".")
                except (TypeError, ValueError):
                    yield element.text or ""
