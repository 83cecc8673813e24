"""Regenerate validators/proofs/grid/letters.npz: a coarse picture of each letter in the fonts that grids get drawn in.

Give it folders that hold DejaVu Sans and Serif and Noto Sans and Serif. The other fonts are inside rpptx.
"""

import io
import sys
from pathlib import Path

import numpy as np
from font_widths import FAMILIES, embedded_fonts
from PIL import ImageFont
from slideproof.validators.proofs.grid import lettering

LACKING = "\U000f0000"  # in every font
STYLES = {"Regular": "", "Book": "", "Oblique": " Italic", "Bold Oblique": " Bold Italic"}


def main() -> None:
    files = [path.read_bytes() for folder in sys.argv[1:] for path in sorted(Path(folder).rglob("*.ttf"))]
    faces = {}
    for data in [*embedded_fonts(), *files]:
        font = ImageFont.truetype(io.BytesIO(data), 1000)
        family, style = font.getname()
        face = f"{family}{STYLES.get(style or '', f' {style}')}"
        if face.removesuffix(" Italic").removesuffix(" Bold") in (*FAMILIES, *lettering.SUBSTITUTES):
            glyphs = np.array([lettering.traced(font, c) for c in (*lettering.ALPHABET, LACKING)], lettering.GLYPH)
            glyphs[1:][glyphs[1:] == glyphs[-1]] = lettering.UNKNOWN  # but for the space
            faces.setdefault(face, glyphs[:-1])
    np.savez_compressed(lettering.ATLAS, **dict(sorted(faces.items())))
    print(*sorted(faces), sep=", ")


if __name__ == "__main__":
    main()
