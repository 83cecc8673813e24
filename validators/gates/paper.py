"""The run's paper, opened once for the gates that compare the deck with it."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING

from ...base.files import read_bytes
from ...documents.paper.model import Paper
from ..evidence import Evidence

if TYPE_CHECKING:
    from ...documents.paper.pdf import Pdf

_last = threading.local()  # the runs of an audit mostly share a paper, which is then read once


def open_paper(evidence: Evidence) -> "Pdf | Paper":
    """A PDF, whose pages are read on demand, or a Markdown paper read whole."""
    if evidence.protocol.paper and evidence.protocol.paper.format == "markdown":
        from ...documents.paper.markdown import read_markdown

        return read_markdown(evidence.paper)
    from ...documents.paper.pdf import MAX_PDF_BYTES, open_pdf

    if not hasattr(_last, "pdf") or _last.pdf.document.stream != read_bytes(evidence.paper, MAX_PDF_BYTES):
        opened = ExitStack()
        _last.pdf, _last.opened = opened.enter_context(open_pdf(evidence.paper)), opened
    return _last.pdf


def paper_front(evidence: Evidence) -> tuple[str, tuple[str, ...]]:
    """Its title and its authors."""
    paper = evidence.shared(open_paper)
    if isinstance(paper, Paper):
        return paper.title, paper.authors
    from ...documents.paper.front import title_and_authors

    return title_and_authors(paper, set())


def paper_texts(evidence: Evidence) -> Iterator[str]:
    """The text of each page, in no fixed order."""
    paper = evidence.shared(open_paper)
    if isinstance(paper, Paper):
        return iter([paper.text])
    return ("\n".join(line.text for line in page.lines) for page in paper.read_first(range(1, paper.pages + 1)))
