"""Pages to look at: one for a run, and an index over many. They are made from evidence, and are not evidence."""

from typing import TYPE_CHECKING

from ...base.exports import lazy

if TYPE_CHECKING:
    from .index import write_index
    from .run import write_report

__all__ = ["write_index", "write_report"]
__getattr__ = lazy(__name__, {".index": ["write_index"], ".run": ["write_report"]})
