"""Regenerate documents/deck/font_widths.json from the open fonts inside rpptx. Needs `pip install fonttools`."""

import io
import json
import re
import struct
from collections.abc import Iterator
from pathlib import Path

import rpptx._rpptx

FAMILIES = ("Carlito", "Caladea", "Gelasio", "Selawik", "Liberation Sans", "Liberation Serif", "Liberation Mono")
BLOCKS = ((0x20, 0x7E), (0xA0, 0x17F), (0x1E9E, 0x1E9E), (0x391, 0x3CE), (0x400, 0x45F), (0x2010, 0x25FF))
TRUETYPE = re.compile(rb"\x00\x01\x00\x00\x00[\x08-\x20].{6}(?:DSIG|FFTM|GDEF|GPOS|GSUB|OS/2)", re.DOTALL)


def embedded_fonts() -> Iterator[bytes]:
    library = Path(rpptx._rpptx.__file__).read_bytes()
    for match in TRUETYPE.finditer(library):
        start = match.start()
        tables = [struct.unpack_from(">II", library, start + 20 + 16 * n) for n in range(library[start + 5])]
        yield library[start : start + max(map(sum, tables))]


def main() -> None:
    from fontTools.ttLib import TTFont

    fonts = {font["name"].getBestFullName(): font for font in (TTFont(io.BytesIO(data)) for data in embedded_fonts())}
    fonts = {name: font for name, font in fonts.items() if name.startswith(FAMILIES)}
    known = set(fonts["Carlito"].getBestCmap()) | set(fonts["Liberation Sans"].getBestCmap())
    codes = [code for first, last in BLOCKS for code in range(first, last + 1) if code in known]
    table = {"characters": "".join(map(chr, codes))}
    for name, font in sorted(fonts.items()):
        glyphs, scale = font.getBestCmap(), 1000 / font["head"].unitsPerEm
        table[name] = " ".join(str(round(font["hmtx"][glyphs[c]][0] * scale) if c in glyphs else 0) for c in codes)
    target = Path(__file__).parent.parent / "documents/deck/font_widths.json"
    target.write_text(json.dumps(table, indent=0) + "\n")


if __name__ == "__main__":
    main()
