"""Faults in the file itself: those that make PowerPoint ask to repair it, most of which a schema validator misses."""

from .check import repair, structural_faults, structural_findings

__all__ = ["repair", "structural_faults", "structural_findings"]
