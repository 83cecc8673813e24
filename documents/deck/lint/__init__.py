"""Finds what is wrong with a deck, with no model, and suggests the edit that puts it right."""

from .finding import Finding, Severity

__all__ = ["Finding", "Severity"]
