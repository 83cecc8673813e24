"""The run's paper, opened once for the gates that compare the deck with it."""

import weakref
from contextlib import ExitStack
from typing import TYPE_CHECKING

from ...documents.paper.model import Paper
from ..evidence import Evidence

if TYPE_CHECKING:
    from ...documents.paper.pdf import Pdf


def open_paper(evidence: Evidence) -> "Pdf | Paper":
    """A PDF, whose pages are read on demand, or a Markdown paper read whole."""
    if evidence.protocol.paper and evidence.protocol.paper.format == "markdown":
        from ...documents.paper.markdown import read_markdown

        return read_markdown(evidence.paper)
    from ...documents.paper.pdf import open_pdf

    opened = ExitStack()
    weakref.finalize(evidence, opened.close)
    return opened.enter_context(open_pdf(evidence.paper))


def paper_title(evidence: Evidence) -> str | None:
    pin = evidence.protocol.paper
    if not pin or pin.title:
        return pin.title if pin else None
    paper = evidence.shared(open_paper)
    if isinstance(paper, Paper):
        return paper.title
    from ...documents.paper.front import title_and_authors

    return title_and_authors(paper, set())[0]


def paper_text(evidence: Evidence) -> str:
    paper = evidence.shared(open_paper)
    return paper.text if isinstance(paper, Paper) else "\n".join(line.text for page in paper for line in page.lines)
