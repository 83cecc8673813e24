"""Each required section has a slide of its own, with real content."""

from collections.abc import Iterable, Sequence
from functools import partial

from ..evidence import Evidence
from ..proofs.sections import find_sections
from ..proofs.topics import Topics, topics_of
from ..verdict import GateResult, failed, passed
from .deck import counted_slides


def sections_present(evidence: Evidence) -> GateResult:
    wanted = evidence.protocol.output.required_sections
    slides = evidence.shared(counted_slides)
    title = _title(evidence) if "title" in wanted else None
    paper = partial(_pages, evidence), partial(_topics, evidence), partial(_authors, evidence)
    found = find_sections(slides, wanted, title, *paper)
    pointers = [evidence.point(evidence.deck, slide=slide) for slide in found.values()]
    if missing := [section for section in wanted if section not in found]:
        reason = f"no visible slide of its own, with a heading and content about the paper, for: {', '.join(missing)}"
        if "title" in missing and title:
            reason += f' (the opening slide should give the paper\'s title, "{title}")'
        return failed(reason, evidence.point(evidence.deck), sections=found)
    reason = ", ".join(f"{section} on slide {slide}" for section, slide in found.items()) or "none is required"
    return passed(reason, *pointers, proof="headings and content", sections=found)


def _title(evidence: Evidence) -> str | None:
    """The paper's reader is imported only if its pin gives no title."""
    if not (pin := evidence.protocol.paper) or pin.title:
        return pin.title if pin else None
    from .paper import paper_front

    return evidence.shared(paper_front)[0]


def _authors(evidence: Evidence) -> Sequence[str]:
    from .paper import paper_front

    return evidence.shared(paper_front)[1] if evidence.protocol.paper else ()


def _pages(evidence: Evidence) -> Iterable[str]:
    from .paper import paper_texts

    return paper_texts(evidence) if evidence.protocol.paper else ()


def _topics(evidence: Evidence) -> Topics:
    from ...documents.paper.read import read_paper

    return topics_of(read_paper(evidence.paper).sections) if evidence.protocol.paper else {}
