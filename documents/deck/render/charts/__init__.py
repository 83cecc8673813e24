"""Common charts as plain shapes, which the embedded renderer draws well. Its own charts lack titles and most styles."""

from .layout import chart_shapes
from .pen import Undrawable

__all__ = ["Undrawable", "chart_shapes"]
