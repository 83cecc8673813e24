"""Lends the embedded renderer the glyphs that it lacks: CJK, mathematics, symbols and emoji, from PyMuPDF's fonts.

Left alone it draws empty boxes for them, and reports nothing.
"""

import copy
import ctypes
import re
from functools import cache
from itertools import groupby
from typing import Any

from ..measure import common_characters
from ..xml import A, Element, ensure, new, put

# Controls, combining marks, Hebrew, Arabic, Devanagari, Thai, Vietnamese, joiners, and Symbol's and Wingdings' codes.
_BUILT_IN = re.compile(
    "[\x00-\xff\u0180-\u036f\u0590-\u06ff\u0900-\u097f\u0e00-\u0e7f\u1e00-\u1fff\u2000-\u200f\u2028-\u202f\uf000-\uf0ff\ufeff]"
)
_LENDERS = ("math", "symbol2", "symbol1", "emoji", "cjk")
_SELECTORS = re.compile("[\ufe00-\ufe0f]")


def is_built_in(character: str) -> bool:
    return character in common_characters() or bool(_BUILT_IN.match(character))


class Lender:
    """Moves the characters that need another font into runs of their own, and collects those fonts."""

    def __init__(self) -> None:
        self.fonts: dict[str, bytes] = {}
        self.unknown: set[str] = set()

    def adapt(self, root: Element) -> None:
        for run in list(root.iter(A + "r")):
            text = run.findtext(A + "t") or ""
            if text.isascii() or all(map(is_built_in, text)):
                continue
            for family, characters in groupby(_SELECTORS.sub("", text), self._family):
                piece = copy.deepcopy(run)
                piece.find(A + "t").text = "".join(characters)
                for slot in ("a:latin", "a:ea", "a:cs") if family else ():
                    put(ensure(piece, "a:rPr"), new(slot, typeface=family), instead_of="sym")
                run.addprevious(piece)
            run.getparent().remove(run)

    def _family(self, character: str) -> str | None:
        if is_built_in(character):
            return None
        if font := _font_with(character):
            self.fonts[font[0]] = font[1]
            return font[0]
        self.unknown.add(character)
        return None


@cache
def _font_with(character: str) -> tuple[str, bytes] | None:
    for name in _LENDERS:
        font, data = _font(name)
        if font.has_glyph(ord(character), fallback=False):
            return font.name, data
    return None


@cache
def _font(name: str) -> tuple[Any, bytes]:
    import pymupdf

    if name == "cjk":
        font = pymupdf.Font(name)
    else:
        address, size = getattr(pymupdf.mupdf, f"fz_lookup_noto_{name}_font")()
        font = pymupdf.Font(fontbuffer=ctypes.string_at(int(address), size))
    return font, font.buffer
