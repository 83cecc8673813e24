"""A PDF or Markdown paper in; its title, authors, sections, figures, tables, equations and their crops out."""

from pathlib import Path
from typing import TYPE_CHECKING

from ...base.exports import lazy

if TYPE_CHECKING:
    from .crops import crop, crop_box
    from .labels import labels_in, normalise_label
    from .model import Box, Caption, Equation, PageVisuals, Paper, Section, Sentence, Visual
    from .read import is_markdown, linked_files, paper_summary, paper_text, read_paper
    from .visuals import visuals_on_page

SAMPLE_PAPER = Path(__file__).with_name("sample.pdf")

__all__ = [
    "SAMPLE_PAPER",
    "Box",
    "Caption",
    "Equation",
    "PageVisuals",
    "Paper",
    "Section",
    "Sentence",
    "Visual",
    "crop",
    "crop_box",
    "is_markdown",
    "labels_in",
    "linked_files",
    "normalise_label",
    "paper_summary",
    "paper_text",
    "read_paper",
    "visuals_on_page",
]

__getattr__ = lazy(
    __name__,
    {
        ".crops": ["crop", "crop_box"],
        ".labels": ["labels_in", "normalise_label"],
        ".model": ["Box", "Caption", "Equation", "PageVisuals", "Paper", "Section", "Sentence", "Visual"],
        ".read": ["is_markdown", "linked_files", "paper_summary", "paper_text", "read_paper"],
        ".visuals": ["visuals_on_page"],
    },
)
