"""The same pages as a Slidev deck or as a PowerPoint deck."""

import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar

from ...base.errors import InputError
from ...base.files import write_atomic
from ...documents.deck.lint.finding import Finding
from ...documents.deck.render import RenderedSlide, write_slides
from ...documents.outline import SECTIONS, Outline, parse_outline
from ...documents.paper import Paper
from ...documents.slidev import Page, SlidevRenderer, join_pages
from .content import Content, read_content
from .figures import offered_figures
from .preflight import Problem

TRIAL_PAGES = (
    Page("# A trial deck\n\nTwo pages, and no model"),
    Page("###### results\n\n# The renderer works\n\n- This page was written, drawn and measured."),
)


class Format(ABC):
    """Writes each round's deck into the campaign's folder, and draws and measures it."""

    file: ClassVar[str]
    markup: ClassVar[str]
    """What the proposer is told that it may write."""

    def __init__(self, paper: Paper | None, folder: Path) -> None:
        self.paper, self.folder, self.figures = paper, folder, offered_figures(paper) if paper else {}

    def problems(self, pages: Sequence[Page]) -> list[Problem]:
        """What this format cannot show."""
        return []

    def try_out(self) -> None:
        """Draw two pages, so that a renderer that cannot start is found before a model is paid."""
        try:
            self._draw(TRIAL_PAGES, self.folder / self.file)
        finally:
            (self.folder / self.file).unlink(missing_ok=True)

    def deliver(self, stem: str) -> Path:
        write_atomic(deck := self.folder / self.file, (self.folder / f"{stem}_{self.file}").read_bytes())
        return deck

    def render(self, pages: Sequence[Page], stem: str) -> tuple[list[bytes], list[Finding]]:
        slides, findings = self._draw(pages, self.folder / f"{stem}_{self.file}")
        write_slides(slides, self.folder / "rendered" / stem)
        return [slide.png for slide in slides], findings

    @abstractmethod
    def _draw(self, pages: Sequence[Page], path: Path) -> tuple[list[RenderedSlide], list[Finding]]: ...


class Slidev(Format):
    file = "slides.md"
    markup = "The deck is Slidev: tables, fenced code and $LaTeX$ work. Put < and {{ in backticks. No front matter."
    width = 980  # the canvas's own: at any other, the browser paints each slide twice. A reviewer is shown less still.

    def __init__(self, paper: Paper | None, folder: Path, renderer: SlidevRenderer) -> None:
        super().__init__(paper, folder)
        self._renderer = renderer

    def _draw(self, pages: Sequence[Page], path: Path) -> tuple[list[RenderedSlide], list[Finding]]:
        shutil.copyfile(Path(__file__).with_name("style.css"), self.folder / "style.css")
        head = Page(pages[0].body, f"theme: default\ncolorSchema: light\n{pages[0].frontmatter}".strip())
        write_atomic(path, join_pages([head, *pages[1:]]))
        slides = self._renderer(path, width=self.width)
        if len(slides) != len(pages):
            raise InputError(f"Slidev finds {len(slides)} slides in {path.name}, which has {len(pages)} pages")
        return slides, self._renderer.lint(path)


class PowerPoint(Format):
    file = "deck.pptx"
    markup = "The deck is PowerPoint: a page may hold one small table, but no HTML, LaTeX or fenced code."

    def problems(self, pages: Sequence[Page]) -> list[Problem]:
        contents = [read_content(page) for page in pages]
        found = [Problem(no, text) for no, content in enumerate(contents, 1) for text in self._unfit(no, content)]
        return found if len(pages) > 1 else [Problem(None, "the deck needs a page after its title")]

    def _unfit(self, number: int, content: Content) -> Iterator[str]:
        if content.has_code:
            yield "has a code block, which PowerPoint decks cannot show"
        if number == 1 and (content.pictures or content.table or content.bullets):
            yield "is the title page: it takes a title and lines of text only"
        elif number > 1:
            try:
                self._outline([Content(title="Title"), content])
            except InputError as error:
                yield str(error).partition("): ")[2]

    def _outline(self, contents: Sequence[Content]) -> Outline:
        slides, section = [], SECTIONS[0]
        for content in contents[1:]:
            section = content.label.lower() if content.label.lower() in SECTIONS else section
            figure = self.figures[content.pictures[0]].label if content.pictures else ""
            words = {"title": content.title, "bullets": [*content.paragraphs, *content.bullets], "notes": content.notes}
            slides.append({"section": section, "figure": figure, "table": content.table, **words})
        cover = {"title": contents[0].title, "subtitle": " · ".join(contents[0].paragraphs), "notes": contents[0].notes}
        return parse_outline({**cover, "language": self.paper.language if self.paper else "en", "slides": slides})

    def _draw(self, pages: Sequence[Page], path: Path) -> tuple[list[RenderedSlide], list[Finding]]:
        from ...documents.compose import compose
        from ...documents.deck.lint import lint_deck
        from ...documents.deck.render import render_deck

        compose(self._outline([read_content(page) for page in pages]), self.paper, path)
        slides = render_deck(path)
        undrawn = [Finding(s.slide, "render_error", "high", f"not drawn: {s.missing[0]}") for s in slides if s.missing]
        return slides, [*undrawn, *lint_deck(path)]


@contextmanager
def open_format(name: str, paper: Paper | None, folder: Path, sandbox: bool) -> Iterator[Format]:
    with SlidevRenderer(sandbox=sandbox) as renderer:  # it starts on first use
        yield Slidev(paper, folder, renderer) if name == "slidev" else PowerPoint(paper, folder)
