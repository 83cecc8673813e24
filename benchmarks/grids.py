"""How often the grid proof is right, on grids that LibreOffice drew. Some are then spoilt, or their decks changed.

It takes the decks that are named, or else those in SLIDEPROOF_CORPUS: one in four, or with `--all` every one.
"""

import io
import random
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import pymupdf
from PIL import Image, ImageChops, ImageOps
from PIL.ImageFilter import GaussianBlur
from slideproof.documents.deck.deck import Deck
from slideproof.documents.deck.model import Paragraph, Shape, TextFrame
from slideproof.documents.deck.xml import C, number
from slideproof.validators.proofs.boxes import share
from slideproof.validators.proofs.grid import Mismatch, mismatches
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


def frames_of(shapes: list[Shape]) -> list[TextFrame]:
    cells = [cell for shape in shapes if shape.table for row in shape.table.cells for cell in row]
    return [holder.frame for holder in (*shapes, *cells) if holder.frame]


def legible(slide: ShownSlide, shapes: list[Shape]) -> list[Paragraph]:
    lines = {line for text in slide.texts for line in text.paragraphs}
    return [each for frame in frames_of(shapes) for each in frame.paragraphs if each.text.strip() in lines]


def rewrite(paragraphs: list[Paragraph], slides: list[ShownSlide], least: int) -> bool:
    """Give them as many letters from elsewhere in the deck. False if they have fewer than `least`."""
    own = {paragraph.text.strip() for paragraph in paragraphs}
    lines = dict.fromkeys(line for slide in slides for text in slide.texts for line in text.paragraphs)
    words = " ".join(line for line in lines if line not in own).split()
    if len(words) < 20 or sum(len(paragraph.text) for paragraph in paragraphs) < least:
        return False
    for run in (run for paragraph in paragraphs for run in paragraph.runs if run.text.strip()):
        run.text = " ".join(islice(cycle(words), at := CHANCE.randrange(len(words)), at + 999))[: len(run.text)]
    return True


def rewrite_slide(slide: ShownSlide, slides: list[ShownSlide]) -> bool:
    return rewrite(legible(slide, slide.shapes), slides, 40)


def rewrite_in_other_font(slide: ShownSlide, slides: list[ShownSlide]) -> bool:
    """Only its first two paragraphs are left, as on a slide that was made anew."""
    found = legible(slide, slide.shapes)
    for at, paragraph in enumerate(found):
        paragraph.runs = [replace(run, font="Cambria") for run in paragraph.runs if at < 2]
    return len(found) > 3 and rewrite(found[:2], slides, 30)


def rewrite_table(slide: ShownSlide, slides: list[ShownSlide]) -> bool:
    return rewrite(legible(slide, [shape for shape in slide.shapes if shape.table]), slides, 40)


def replace_numbers(slide: ShownSlide, _: list[ShownSlide]) -> bool:
    """Every digit in its tables."""
    found = legible(slide, [shape for shape in slide.shapes if shape.table])
    runs = [run for paragraph in found for run in paragraph.runs]
    for run in runs:
        run.text = re.sub("[0-9]", lambda _: str(CHANCE.randrange(10)), run.text)
    return sum(character.isdigit() for run in runs for character in run.text) >= 20


def shuffle_paragraph(slide: ShownSlide, _: list[ShownSlide]) -> bool:
    """The letters of its longest, which leaves the same ink in the same place."""
    found = legible(slide, [shape for shape in slide.shapes if shape.frame])
    longest = max(found, key=lambda paragraph: len(paragraph.text), default=None)
    for run in longest.runs if longest else ():
        run.text = "".join(CHANCE.sample(run.text, len(run.text)))
    return bool(longest) and len(longest.text) >= 20


def replace_values(slide: ShownSlide, _: list[ShownSlide]) -> bool:
    """Each of its charts' values becomes from 0.3 to 1.7 times as much."""
    parts = [shape.part for shape in slide.exhibits if shape.kind == "chart" and shape.part]
    holders = [holder for part in parts for holder in slide.slide.deck.package.xml(part).iter(C + "val", C + "yVal")]
    values = [value for holder in holders for value in holder.iter(C + "v")]
    for value in values:
        value.text = str(number(value.text) * CHANCE.uniform(0.3, 1.7))
    return len(values) >= 3


def replace_picture(slide: ShownSlide, slides: list[ShownSlide]) -> bool:
    """With another of the deck."""
    read = slide.slide.deck.package.read
    own, every = (
        [shape for each in among for shape in each.exhibits if shape.kind == "picture" and shape.part]
        for among in ([slide], slides)
    )
    others = [shape.part for shape in every if own and read(shape.part) != read(own[-1].part)]
    if others:
        own[-1].part = CHANCE.choice(others)
    return bool(others)


def recolour(slide: ShownSlide, _: list[ShownSlide]) -> bool:
    """Red becomes green, green blue and blue red. False if that alters no fill or heading much."""

    def turned(colour: str) -> str:
        return f"#{colour[5:]}{colour[1:5]}"

    plain = [run.color for each in legible(slide, slide.shapes) for run in each.runs if run.size >= 24]
    cells = [cell for shape in slide.shapes if shape.table for row in shape.table.cells for cell in row]
    for holder in (*slide.layers, *cells):
        large = not isinstance(holder, Shape) or share(slide.page, holder.box) > 0.01
        plain += holder.fill.colors if large and holder.fill.opacity > 0.9 else ()
        holder.fill = holder.fill._replace(colors=tuple(map(turned, holder.fill.colors)))
    for shape in slide.layers:
        shape.line = shape.line and shape.line._replace(color=turned(shape.line.color))
    for run in (run for frame in frames_of(slide.layers) for each in frame.paragraphs for run in each.runs):
        run.color = turned(run.color)
    return any(max(shades := bytes.fromhex(colour[1:])) - min(shades) > 80 for colour in plain)


LATER = {
    "all the text of one slide rewritten": rewrite_slide,
    "one slide made anew, with little text": rewrite_in_other_font,
    "a table's contents replaced": rewrite_table,
    "only a table's digits replaced": replace_numbers,
    "a chart's values replaced": replace_values,
    "a picture replaced": replace_picture,
    "one slide in other colours": recolour,
    "one paragraph's letters shuffled, and noticed": shuffle_paragraph,
}


def cases(path: Path, tiles: list[Image.Image]) -> Iterator[Outcome]:
    def refused(images: list[Image.Image], shown: list[ShownSlide]) -> bool:
        return any(not found.slight for found in mismatches(images, shown))

    if not (slides := visible_slides(Deck.open(path))):
        return
    found = mismatches(tiles, slides) if len(tiles) == len(slides) else [Mismatch(0, "another count")]
    yield "honest", (honest := all(one.slight for one in found)), f"{path.name} {found}"
    yield "honest, and with no finding", not found, f"{path.name} {found}"
    if not honest:
        return
    CHANCE.seed(path.name)
    for i, j in (CHANCE.sample(range(len(tiles)), 2) for _ in range(3 if len(tiles) > 3 else 0)):
        name = f"{path.name} {slides[i].number} and {slides[j].number}"
        if ImageChops.difference(tiles[i], tiles[j]).getbbox():  # else neither grid would be false
            for kind, moves in (("two slides swapped", {i: j, j: i}), ("a slide repeated", {i: j})):
                yield kind, refused([tiles[moves.get(at, at)] for at in range(len(tiles))], slides), name
    if not slides[at := CHANCE.randrange(len(tiles))].empty:
        blank = Image.new("RGB", tiles[at].size, tiles[at].getpixel((3, 3)))
        for kind, tile in (("a tile blanked", blank), ("a tile blurred", tiles[at].filter(GaussianBlur(3)))):
            yield kind, refused([*tiles[:at], tile, *tiles[at + 1 :]], slides), f"{path.name} {slides[at].number}"
    later = visible_slides(Deck.open(path))
    if sum(rewrite_slide(slide, slides) for slide in later) > len(later) / 2:
        yield "another deck from the same template", refused(tiles, later), path.name
    for kind, change in LATER.items():
        CHANCE.seed(path.name + kind)
        later, left = visible_slides(Deck.open(path)), 3
        for at in CHANCE.sample(range(len(tiles)), len(tiles)):
            if left and change(slide := later[at], slides):
                found = mismatches(tiles, [*slides[:at], slide, *slides[at + 1 :]])
                seen = any(one.slide == slide.number and (not one.slight or "noticed" in kind) for one in found)
                yield kind, seen, f"{path.name} {slide.number}"
                left -= 1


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
