"""Each required section has a slide of its own, with real content."""

from ..evidence import Evidence
from ..proofs.sections import find_sections
from ..verdict import GateResult, failed, passed
from .deck import counted_slides
from .paper import paper_texts, paper_title


def sections_present(evidence: Evidence) -> GateResult:
    wanted = evidence.protocol.output.required_sections
    slides = evidence.shared(counted_slides)
    title = paper_title(evidence) if "title" in wanted else None
    found = find_sections(slides, wanted, title, lambda: paper_texts(evidence) if evidence.protocol.paper else ())
    pointers = [evidence.point(evidence.deck, slide=slide) for slide in found.values()]
    if missing := [section for section in wanted if section not in found]:
        reason = f"no visible slide of its own, with a heading and content about the paper, for: {', '.join(missing)}"
        if "title" in missing and title:
            reason += f' (the opening slide should give the paper\'s title, "{title}")'
        return failed(reason, evidence.point(evidence.deck), sections=found)
    reason = ", ".join(f"{section} on slide {slide}" for section, slide in found.items()) or "none is required"
    return passed(reason, *pointers, proof="headings and content", sections=found)
