"""Slidev decks: their source as pages, and their renders and faults from the real Slidev and Chromium."""

from typing import TYPE_CHECKING

from ...base.exports import lazy

if TYPE_CHECKING:
    from .renderer import SlidevRenderer, lint_slidev, render_slidev
    from .source import Page, join_pages, split_pages

__all__ = ["Page", "SlidevRenderer", "join_pages", "lint_slidev", "render_slidev", "split_pages"]
__getattr__ = lazy(
    __name__,
    {".renderer": ["SlidevRenderer", "lint_slidev", "render_slidev"], ".source": ["Page", "join_pages", "split_pages"]},
)
