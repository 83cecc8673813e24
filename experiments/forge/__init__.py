"""The skill forge: improve a skill's style files from evidence, and prove the gain on held-out tasks."""

from typing import TYPE_CHECKING

from ...base.exports import lazy

if TYPE_CHECKING:
    from .campaign import forge_skill
    from .search import Search
    from .workshop import Materials, export_style

__all__ = ["Materials", "Search", "export_style", "forge_skill"]

__getattr__ = lazy(
    __name__, {".campaign": ["forge_skill"], ".search": ["Search"], ".workshop": ["Materials", "export_style"]}
)
