"""The checkers. They read decks with zipfile, lxml and python-pptx, and share no code with the tools that they test."""

from .outcome import Outcome, check
from .read import read_snapshot

__all__ = ["Outcome", "check", "read_snapshot"]
