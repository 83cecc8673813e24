"""The offline planner: a paper in, an outline of its own sentences and figures out, with no model."""

from .digest import digest, page_text
from .planner import AUDIENCES, plan

__all__ = ["AUDIENCES", "digest", "page_text", "plan"]
