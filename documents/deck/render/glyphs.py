"""Lends the embedded renderer the glyphs that it lacks: CJK, mathematics, symbols and emoji, from PyMuPDF's fonts.

Left alone it draws empty boxes for them, and reports nothing.
"""

import copy
import re
import struct
from functools import cache
from itertools import groupby
from typing import Any

from ..measure import face_advances
from ..xml import A, Element, ensure, new, put

# Latin, combining marks, Hebrew, Arabic, Devanagari, Thai, spaces and joiners, and the codes of Symbol and Wingdings.
_BUILT_IN = (
    "[\x00-\u036f\u0590-\u06ff\u0900-\u097f\u0e00-\u0e7f\u1e00-\u1fff\u2000-\u200f\u2028-\u202f\uf000-\uf0ff\ufeff]"
)
_OWN_FONTS = ("Carlito", "Liberation Sans")
_LENT_FONTS = ("math", "symbol2", "symbol1", "emoji", "cjk", "serif")
_SELECTORS = "[\ufe00-\ufe0f]"


class Lender:
    """Moves the characters that need another font into runs of their own, and collects those fonts."""

    def __init__(self) -> None:
        self.fonts: dict[str, bytes] = {}
        self.unknown: set[str] = set()

    def adapt(self, root: Element) -> None:
        for run in list(root.iter(A + "r")):
            text = run.findtext(A + "t") or ""
            if text.isascii() or all(map(_is_built_in, text)) or _is_prompt(root, run):
                continue
            for family, characters in groupby(re.sub(_SELECTORS, "", text), self._family):
                piece = copy.deepcopy(run)
                piece.find(A + "t").text = "".join(characters)
                for slot in ("a:latin", "a:ea", "a:cs") if family else ():
                    put(ensure(piece, "a:rPr"), new(slot, typeface=family), instead_of="sym")
                run.addprevious(piece)
            run.getparent().remove(run)

    def _family(self, character: str) -> str | None:
        if _is_built_in(character):
            return None
        if own := next((name for name in _OWN_FONTS if character in face_advances(name)), None):
            return own
        for font, data in map(_font, _LENT_FONTS):
            if font.has_glyph(ord(character), fallback=False):
                self.fonts[font.name] = data
                return font.name
        self.unknown.add(character)
        return None


def _is_built_in(character: str) -> bool:
    return bool(re.match(_BUILT_IN, character)) or all(character in face_advances(name) for name in _OWN_FONTS)


def _is_prompt(root: Element, run: Element) -> bool:
    """The text in the placeholders of a layout or master is never drawn."""
    return (
        not root.tag.endswith("}sld") and run.getparent().getparent().getparent().find("{*}nvSpPr//{*}ph") is not None
    )


@cache
def _font(name: str) -> tuple[Any, bytes]:
    import ctypes

    import pymupdf
    import pymupdf.mupdf as mupdf

    if name == "cjk":
        font = pymupdf.Font(name)
        return font, _with_postscript_name(font.buffer)
    if name == "serif":
        font = pymupdf.Font(script=mupdf.UCDN_SCRIPT_LATIN)
    else:
        address, size = getattr(mupdf, f"fz_lookup_noto_{name}_font")()
        font = pymupdf.Font(fontbuffer=ctypes.string_at(int(address), size))
    return font, font.buffer


def _with_postscript_name(font: bytes) -> bytes:
    """rpptx skips a font that has no PostScript name, as this one hasn't, so its last name record becomes one."""
    (table,) = struct.unpack_from(">I", font, font.index(b"name") + 8)
    (records,) = struct.unpack_from(">H", font, table + 2)
    name_id = table + 6 + 12 * (records - 1) + 6
    return font[:name_id] + b"\0\6" + font[name_id + 2 :]
