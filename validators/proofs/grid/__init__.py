"""The proof that a grid shows a deck: each tile is held to a sketch of its slide, and its text is read."""

from .compare import Mismatch, mismatches
from .tiles import LEAST_WIDTH, cut_tiles

__all__ = ["LEAST_WIDTH", "Mismatch", "cut_tiles", "mismatches"]
