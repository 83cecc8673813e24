"""An outline in, a deck out."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from ...base.errors import InputError
from ..deck import apply_edits
from ..deck.deck import Deck
from ..deck.lint import lint_deck
from ..outline import EXHIBITS, Outline, Slide, parse_outline, refuse, slide_name
from ..paper.model import Equation, Paper, Visual
from ..planner.clauses import caption_title
from ..planner.prose import length
from ..wording import language_code, section_label
from .arrange import Arrangement, Content, arrange, cover
from .exhibits import Exhibit, Plot, Table, equation
from .layouts import Layout, theme_layouts
from .master import blank_deck
from .sources import EQUATION_LABEL, Sources, cite
from .template import template_layouts
from .text import Spec, plain
from .theme import Theme, load_theme

_MAT, _SIDE_TITLE, _SPARSE = 10, 100, 400


@dataclass(frozen=True, slots=True)
class Composed:
    path: Path
    slides: int
    visuals: list[dict[str, Any]]
    """The manifest's entries, if a folder was given for them."""
    warnings: list[str]
    """What had to give way for the rest to fit."""


def compose(
    outline: Outline,
    paper: Paper | None,
    output: str | os.PathLike[str],
    *,
    theme: str | Theme = "paper",
    template: str | os.PathLike[str] | None = None,
    visuals: str | os.PathLike[str] | None = None,
) -> Composed:
    """Write the deck, the same bytes for the same input. Crops and their manifest go to the folder `visuals`.

    A `template` (.pptx or .potx) takes the place of the theme. Nothing is written if the outline has a problem.
    """
    output, outline, theme = Path(output), parse_outline(msgspec.to_builtins(outline)), load_theme(theme)
    if output.suffix.lower() != ".pptx":
        raise InputError(f"{output} must end in .pptx")
    if template and output.resolve() == Path(template).resolve():
        raise InputError(f"{output} is the template. Write the deck to another file.")
    deck = Deck.open(template) if template else Deck(blank_deck(theme))
    layouts, *taller = [template_layouts(deck, lines) for lines in (2, 3, 4)] if template else [theme_layouts(theme)]
    white = deck.layouts[layouts["Exhibit"].position - 1].background().colors == ("#FFFFFF",)
    builder = _Builder(outline, Sources(paper), layouts, taller, 0 if white else _MAT)
    operations = [{"op": "delete_slide", "slide": [slide.number for slide in deck.slides]}] if deck.slides else []
    about = {"title": plain(outline.title)[:250], "author": ", ".join(outline.authors)[:250]}
    operations += [*builder.operations(), {"op": "set_deck", **about, "language": builder.language}]
    apply_edits(deck, operations)
    if template:  # its text may have been coloured for artwork that only its own slides had
        faint = (found for found in lint_deck(deck) if found.rule == "low_contrast" and found.severity == "high")
        if repairs := [operation for found in faint for operation in found.edit]:
            apply_edits(deck, repairs)
    deck.save(output)
    manifest = builder.sources.write(Path(visuals)) if visuals and paper else []
    return Composed(output, len(deck.slides), manifest, builder.warnings)


@dataclass(slots=True)
class _Builder:
    outline: Outline
    sources: Sources
    layouts: dict[str, Layout]
    taller: list[dict[str, Layout]]
    """A template's layouts again, with more room for a title that its own cannot hold."""
    mat: float
    warnings: list[str] = field(default_factory=list)
    last_text: str = ""
    """The layout of the last slide of text, so that the next can differ."""

    @property
    def language(self) -> str:
        return language_code(self.outline.language) or "en"

    def operations(self) -> list[Spec]:
        operations, problems = [], []
        if page := cover(self.outline, self.layouts["Title Slide"]):
            operations.append(_add_slide(page, self.outline.notes))
        else:
            problems.append('outline: "title" or "subtitle" is too long for the title slide; shorten it')
        for index, slide in enumerate(self.outline.slides):
            try:
                operations.append(self._slide(slide, slide_name(index)))
            except InputError as error:
                problems.append(f"{slide_name(index)}: {error}")
        refuse(problems)
        return operations

    def _slide(self, slide: Slide, name: str) -> Spec:
        item = self.sources.find("figure", slide.figure) if slide.figure else None
        if EQUATION_LABEL.fullmatch(slide.equation):
            item = self.sources.find("equation", slide.equation)
        exhibit = self._exhibit(slide, item)
        notes, pages = self.sources.notes(slide, item)
        label = section_label(slide.section, self.language)
        citations = self._citations(slide, item, pages)
        content = Content(label, slide.title, slide.bullets, citations, exhibit, slide.stats, bool(slide.equation))
        if (
            item
            and isinstance(exhibit, Table)
            and (part := exhibit.excerpt(self.layouts["Exhibit"]["exhibit"].box)) != exhibit
        ):
            self.warnings.append(f"{name}: only the first rows or columns of {item.label} fit")
            content = replace(content, exhibit=part, sources=[f"{self.sources.citation(item)} (excerpt)"])
        bare = replace(content, bullets=["."], exhibit=None, stats=())
        options = [(page.merit, option) for option in (self.layouts, *self.taller) if (page := arrange(bare, option))]
        if not options:
            raise InputError(f'"title" does not fit, at {len(slide.title)} characters; allowed: about 100')
        sparse = not exhibit and length("".join(slide.bullets)) < _SPARSE and not slide.stats
        _, layouts = max(options[: 1 + sparse], key=lambda option: min(option[0], 0.9))  # it has room for a large title
        for kept in range(len(slide.bullets), -1 if exhibit or slide.stats else 0, -1):
            if page := arrange(replace(content, bullets=slide.bullets[:kept]), layouts, self._wishes(slide, kept)):
                if kept < len(slide.bullets):
                    self.warnings.append(f"{name}: only {kept} of its bullets fit; the rest are in the notes")
                if not exhibit and not slide.stats:
                    self.last_text = page.layout.name
                return _add_slide(page, notes)
        if slide.stats and not slide.bullets:
            listed = [f"**{stat.value}**: {stat.label}" for stat in slide.stats]
            return self._slide(msgspec.structs.replace(slide, bullets=listed, stats=[]), name)
        part = next(part for part in (*EXHIBITS, "bullets") if getattr(slide, part))
        raise InputError(f'"{part}" does not fit at 16 pt; shorten it, or split the slide')

    def _wishes(self, slide: Slide, bullets: int) -> list[str]:
        """The layouts to try first for a slide of text. A long title reads better across the top than down a panel."""
        if slide.section == "conclusion" and bullets > 1:
            return ["Takeaways"]
        wishes = ["Side Title", f"{bullets} Points"]
        return wishes[::-1] if self.last_text == "Side Title" or length(slide.title) > _SIDE_TITLE else wishes

    def _exhibit(self, slide: Slide, item: Visual | Equation | None) -> Exhibit | None:
        usual = self.layouts["Title and Content"]
        if isinstance(item, Visual) and item.rows:
            rows = [[*row, *[""] * len(item.rows[0])][: len(item.rows[0])] for row in item.rows]
            return Table(rows, usual["body"].font, f"{item.label}: {item.caption}", usual.inherits)
        if isinstance(item, Equation) and item.box is None:
            return equation(item.text, self.mat)
        if item:
            return self.sources.picture(item, self.mat)
        if slide.table:
            return Table(slide.table, usual["body"].font, plain(slide.title), usual.inherits)
        if slide.chart:
            return Plot(slide.chart, f"{slide.chart.type.title()} chart: {plain(slide.title)}")
        return equation(slide.equation, self.mat) if slide.equation else None

    def _citations(self, slide: Slide, item: Visual | Equation | None, pages: list[int]) -> list[str]:
        if item is None:
            return [" · ".join(filter(None, (plain(self.outline.title), cite(pages)))), cite(pages[:6])]
        where = self.sources.citation(item)
        captions = [caption_title(item.caption, most) for most in (130, 80)] if isinstance(item, Visual) else []
        said = " ".join([slide.title, *slide.bullets])
        news = [caption for caption in captions if caption and caption not in said and slide.title not in caption]
        return [*(f"{where}: {caption}" for caption in news), f"{where} · {plain(self.outline.title)}", where]


def _add_slide(page: Arrangement, notes: str) -> Spec:
    operation = {"op": "add_slide", "layout": page.layout.position, "shapes": page.shapes, "prune": True}
    return operation | ({"notes": notes} if notes else {})
