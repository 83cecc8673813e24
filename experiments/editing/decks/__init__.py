"""Decks made from a seed, with python-pptx, and with the untidiness of real ones."""

from .build import make_deck, make_picture, make_sister_deck

__all__ = ["make_deck", "make_picture", "make_sister_deck"]
