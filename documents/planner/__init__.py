"""The offline planner: a paper in, an outline of its own sentences and figures out, with no model."""

from typing import TYPE_CHECKING

from ...base.exports import lazy

if TYPE_CHECKING:
    from .briefing import digest, page_text
    from .planner import AUDIENCES, plan, shortfalls

__all__ = ["AUDIENCES", "digest", "page_text", "plan", "shortfalls"]
__getattr__ = lazy(__name__, {".briefing": ["digest", "page_text"], ".planner": ["AUDIENCES", "plan", "shortfalls"]})
