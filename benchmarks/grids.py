"""How often the grid proof is right, on grids that LibreOffice drew.

It takes the decks that are named, or else those in SLIDEPROOF_CORPUS: one in four, or with `--all` every one.
"""

import io
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pymupdf
from PIL import Image, ImageChops, ImageOps
from slideproof.documents.deck.deck import Deck
from slideproof.validators.proofs.grid import mismatches
from slideproof.validators.proofs.shown import ShownSlide, visible_slides
from timing import corpus, print_table

CHANCE = random.Random(0)
Outcome = tuple[str, bool, str]  # the kind of case, whether the verdict was right, and which case it was


def tiles_of(pdf: Path) -> list[Image.Image]:
    """As the official script makes them: 100 dpi, shrunk to 300 pixels, in a JPEG of quality 95."""
    tiles = []
    for page in pymupdf.open(pdf):
        tile = ImageOps.contain(page.get_pixmap(dpi=100).pil_image(), (300, 300), Image.Resampling.LANCZOS)
        tile.save(saved := io.BytesIO(), "JPEG", quality=95)
        tiles.append(Image.open(saved))
    return tiles


def reword(slide: ShownSlide) -> bool:
    """Shuffle the letters of its longest legible paragraph, which leaves the same ink in the same place."""
    legible = {line for text in slide.texts for line in text.paragraphs}
    frames = [shape.frame for shape in slide.shapes if shape.frame]
    paragraphs = [paragraph for frame in frames for paragraph in frame.paragraphs if paragraph.text.strip() in legible]
    longest = max(paragraphs, key=lambda paragraph: len(paragraph.text), default=None)
    for run in longest.runs if longest and len(longest.text) >= 20 else ():
        run.text = "".join(CHANCE.sample(run.text, len(run.text)))
    return bool(longest) and len(longest.text) >= 20


def cases(path: Path, tiles: list[Image.Image]) -> Iterator[Outcome]:
    def refused(images: list[Image.Image]) -> bool:
        return any(not found.slight for found in mismatches(images, slides))

    if not (slides := visible_slides(Deck.open(path))):
        return
    yield "honest", (honest := len(tiles) == len(slides) and not refused(tiles)), path.name
    for _ in range(3 if honest and len(tiles) > 3 else 0):
        i, j = CHANCE.sample(range(len(tiles)), 2)
        name = f"{path.name} {slides[i].number} and {slides[j].number}"
        if ImageChops.difference(tiles[i], tiles[j]).getbbox():  # else neither grid would be false
            for kind, moves in (("two slides swapped", {i: j, j: i}), ("a slide repeated", {i: j})):
                yield kind, refused([tiles[moves.get(at, at)] for at in range(len(tiles))]), name
        later = visible_slides(Deck.open(path))
        if reword(later[i]):
            noticed = any(found.slide == later[i].number for found in mismatches(tiles, later))
            yield "one paragraph reworded since, and noticed", noticed, name


def main() -> None:
    decks = [Path(name) for name in sys.argv[1:] if name != "--all"]
    if not decks:
        decks = [*corpus().glob("book-runs/*/workspace/output/*.pptx"), *sorted(corpus().glob("decks/*.pptx"))]
        decks = decks if "--all" in sys.argv else decks[::4]
    tally = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        profile = f"-env:UserInstallation={Path(scratch, 'profile').as_uri()}"
        convert = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", scratch, *decks]
        subprocess.run(convert, check=True, capture_output=True)
        for path in decks:
            pdf = Path(scratch, f"{path.stem}.pdf")
            for kind, right, case in cases(path, tiles_of(pdf)) if pdf.exists() else ():
                tally[kind].append(right)
                if not right:
                    print(f"wrong ({kind}): {case}", file=sys.stderr)
    rows = [(kind, f"{sum(verdicts)} of {len(verdicts)}") for kind, verdicts in tally.items()]
    print_table("The grid proof", ["grid", "right verdicts"], rows)


if __name__ == "__main__":
    main()
