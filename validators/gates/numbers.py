"""Every number on a slide is in the paper."""

from ..evidence import Evidence
from ..proofs.numbers import unsupported_numbers
from ..verdict import Finding, GateResult, failed, passed
from .deck import counted_slides
from .paper import paper_texts

RULE = "unsupported-number"
_LISTED = 8


def numbers_in_paper(evidence: Evidence) -> GateResult:
    missing = unsupported_numbers(evidence.shared(counted_slides), paper_texts(evidence))
    if not missing:
        return passed("every number on the slides is in the paper", proof="the paper's text")
    listed = ", ".join(f"{text} (slide {slide})" for slide, text in missing[:_LISTED])
    more = f" and {len(missing) - _LISTED} more" if len(missing) > _LISTED else ""
    pointers = [evidence.point(evidence.deck, slide=slide) for slide in dict(missing)]
    result = failed(f"the paper does not contain {listed}{more}", *pointers)
    result.findings = [
        Finding(RULE, f"slide {slide} says {text}, which the paper does not contain", slide) for slide, text in missing
    ]
    return result
