"""What the agent did, worked out from its calls and their results. Commands are parsed and followed, never run."""

from .deeds import Deed, History
from .follow import follow

__all__ = ["Deed", "History", "follow"]
