"""The offline planner as a model: it drives any runtime through real tool calls, and spends nothing."""

from .faults import with_faults
from .script import rehearsal

__all__ = ["rehearsal", "with_faults"]
