"""Every corpus paper, and a 150-page thesis made of them, through `slideproof run`, offline and on a cold cache."""

import os
import statistics
import tempfile
from itertools import cycle
from pathlib import Path

import pymupdf
from slideproof.documents.deck.deck import Deck
from slideproof.documents.deck.lint import lint_deck
from slideproof.documents.paper import SAMPLE_PAPER, read_paper
from slideproof.validators.judge import validate
from slideproof.validators.proofs.numbers import unsupported_numbers
from slideproof.validators.proofs.shown import shown_slides
from timing import SLIDEPROOF, corpus, print_table, time_command

THESIS_PAGES = 150
PINNED = "attention-is-all-you-need"


def write_thesis(papers: list[Path], path: Path) -> Path:
    """The English papers as chapters, each up to its references."""
    with pymupdf.open() as thesis:
        for source in cycle(paper for paper in papers if not paper.name.startswith("zh")):
            last = max(section.page for section in read_paper(source).sections if not section.appendix)
            thesis.insert_pdf(pymupdf.open(source), to_page=min(max(last - 1, 1), THESIS_PAGES - len(thesis)) - 1)
            if len(thesis) == THESIS_PAGES:
                thesis.save(path)
                return path
    raise ValueError("the corpus has no papers")


def measure(source: Path, folder: Path) -> list[object]:
    run, path = folder / source.stem, folder / f"{source.stem}.pptx"
    env = os.environ | {"SLIDEPROOF_CACHE": str(folder / f"{source.stem}-cache"), "OPENAI_MODEL": ""}
    timing = time_command([*SLIDEPROOF, "run", "--paper", source, "--output", run, "--deck", path], 1, env=env)
    paper, deck = read_paper(source), Deck.open(path)
    results = validate(run, isolate=False).as_json()["gates"]
    failed = [f"{name}: {gate['reason']}" for name, gate in results.items() if gate["status"] != "pass"]
    high = sum(finding.severity == "high" for finding in lint_deck(deck))
    invented = len(unsupported_numbers(shown_slides(deck), paper.text))
    gates = "; ".join([f"{len(results) - len(failed)}/{len(results)}", *failed])
    return [source.stem, paper.pages, len(deck.slides), f"{timing.wall:.1f}", gates, high, invented]


def legibility(name: str, path: Path) -> list[object]:
    """Sizes as on a slide 960 pt wide. Citations and footers count as text too."""
    deck = Deck.open(path)
    scale, area = 960 / deck.size[0], deck.size[0] * deck.size[1]
    shapes = [shape for slide in deck.slides[1:] for shape in slide.shapes()]
    runs = [run for shape in shapes if shape.frame for paragraph in shape.frame.paragraphs for run in paragraph.runs]
    sizes = [run.size * scale for run in runs for _ in run.text.split()]
    pictures = [s.box for s in shapes if s.kind == "picture" and not s.name.startswith("Equation")]
    shares = [(x1 - x0) * (y1 - y0) / area for x0, y0, x1, y1 in pictures]
    return [
        name,
        f"{statistics.median(sizes):.0f} pt",
        f"{sum(size >= 18 for size in sizes) / len(sizes):.0%}",
        round(len(sizes) / (len(deck.slides) - 1)),
        f"{statistics.mean(shares):.0%}",
    ]


def main() -> None:
    papers = sorted((corpus() / "papers").glob("*.pdf"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = [
            measure(paper, folder) for paper in (SAMPLE_PAPER, *papers, write_thesis(papers, folder / "thesis.pdf"))
        ]
        columns = ["paper", "pages", "slides", "wall s", "gates passed", "high findings", "unsupported numbers"]
        print_table("A judged deck from each paper, with no model", columns, rows)
        decks = {"ours": folder / f"{PINNED}.pptx"}
        for path in (corpus() / "book-runs").glob(f"*/workspace/output/{PINNED}.pptx"):
            decks["the book's"] = path
        columns = ["deck", "median word", "words at 18 pt or more", "words a slide", "a figure's share of its slide"]
        print_table("The pinned paper, from the back of a room", columns, [legibility(*deck) for deck in decks.items()])


if __name__ == "__main__":
    main()
