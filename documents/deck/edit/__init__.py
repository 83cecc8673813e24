"""Edits to a deck, as JSON operations."""

from .operations import OPERATIONS, apply_edits, describe_operations, edit_deck, editing, new_deck

__all__ = ["OPERATIONS", "apply_edits", "describe_operations", "edit_deck", "editing", "new_deck"]
