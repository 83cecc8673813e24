"""A file in, a `Paper` out."""

from pathlib import Path
from typing import Any

from .flow import Flow
from .front import title_and_authors
from .marks import vocabulary
from .model import Paper
from .pdf import Pdf, check_has_text, open_pdf
from .prose import abstract_of, language_of
from .sections import build_sections
from .visuals import floats_on, one_per_label, with_whole_caption

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".qmd", ".rmd")


def is_markdown(path: Path | str) -> bool:
    return Path(path).suffix.lower() in MARKDOWN_SUFFIXES


def read_paper(path: Path | str) -> Paper:
    """Read a PDF or a Markdown file. An `InputError` names the cause if it cannot be read."""
    if is_markdown(path):
        from .markdown import read_markdown

        return read_markdown(Path(path))
    with open_pdf(Path(path)) as pdf:
        return _read_pdf(pdf)


def paper_text(path: Path | str) -> str:
    """`Paper.text`, without the work of finding sections and visuals."""
    if is_markdown(path):
        return read_paper(path).text
    with open_pdf(Path(path)) as pdf:
        return _text(pdf)


def linked_files(path: Path | str) -> tuple[str, ...]:
    """The files that must travel with a paper, relative to its folder."""
    return read_paper(path).linked_files if is_markdown(path) else ()


def paper_summary(paper: Paper) -> dict[str, Any]:
    """What `slideproof paper inspect --json` prints."""
    return {
        "title": paper.title,
        "authors": paper.authors,
        "abstract": paper.abstract,
        "pages": paper.pages,
        "sections": [{"title": s.title, "number": s.number, "level": s.level, "page": s.page} for s in paper.sections],
        "visuals": [
            {"label": v.label, "page": v.page, "box": v.box, "caption": v.caption, "sideways": v.sideways}
            | ({"file": v.file} if v.file else {})
            for v in paper.visuals
        ],
        "equations": [{"label": e.label, "page": e.page, "box": e.box} for e in paper.equations],
        "linked_files": paper.linked_files,
    }


def _text(pdf: Pdf) -> str:
    return "\f".join("".join(f"{line.text}\n" for line in page.lines) for page in pdf)


def _read_pdf(pdf: Pdf) -> Paper:
    check_has_text(pdf)
    text = _text(pdf)
    known, language = vocabulary([text]), language_of(text)
    floats = [item for page in pdf for item in floats_on(page)]
    chosen = one_per_label(floats)
    labels = {item.printed.label for item in chosen}
    aside = [item for item in floats if item.region or item.printed.continued or item.printed.label not in labels]
    flow = Flow()
    for page in pdf:
        here = [item for item in aside if item.page is page]
        boxes = [item.displayed(item.printed.box) for item in here]
        flow.add_page(page, boxes + [item.displayed(item.region.box) for item in here if item.region])
    sections, equations = build_sections(flow.items, known, language == "zh")
    title, authors = title_and_authors(pdf, known)
    return Paper(
        path=pdf.path,
        format="pdf",
        title=title,
        authors=authors,
        abstract=abstract_of(sections),
        pages=pdf.pages,
        sections=tuple(sections),
        visuals=tuple(with_whole_caption(item, floats, known) for item in chosen),
        equations=tuple(equations),
        text=text,
        language=language,
    )
