"""How often the crop proof is right, over the papers in SLIDEPROOF_CORPUS or in the folders that are named.

With `--all`, every visual is tried, in a few minutes; by default, one in eight. Missing renderers are left out.
"""

import io
import random
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pymupdf
from PIL import Image, ImageChops, ImageDraw, ImageOps
from slideproof.documents.paper import Paper, Visual, crop, read_paper
from slideproof.documents.paper.pdf import open_pdf
from slideproof.validators.proofs.boxes import Box, grown, union
from slideproof.validators.proofs.crops import Refuted, SourcePage
from slideproof.validators.proofs.pixels import open_image
from timing import corpus, print_table

COMMANDS = {
    "pdftoppm": "-q -cropbox -r {dpi} -f {page} -l {page} PAPER",
    "pdftocairo": "-q -cropbox -png -singlefile -r {dpi} -f {page} -l {page} PAPER -",
    "gs": "-q -dSAFER -dUseCropBox -sDEVICE=ppmraw -dTextAlphaBits=4 -dGraphicsAlphaBits=4 -r{dpi} -dFirstPage={page} "
    "-dLastPage={page} -sstdout=%stderr -o - PAPER",  # as ImageMagick runs it
}
OTHERS = [*filter(shutil.which, COMMANDS), *filter(find_spec, ["pypdfium2"])]
Case = tuple[str, Image.Image, str]  # its kind, the crop, and the label that it claims


@lru_cache(maxsize=8)
def drawn(renderer: str, path: Path, page: int, dpi: int) -> Image.Image:
    if renderer == "PyMuPDF":
        return pymupdf.open(path)[page - 1].get_pixmap(dpi=dpi).pil_image()
    if renderer == "pypdfium2":
        return import_module(renderer).PdfDocument(path)[page - 1].render(scale=dpi / 72).to_pil().convert("RGB")
    options = [path if word == "PAPER" else word.format(dpi=dpi, page=page) for word in COMMANDS[renderer].split()]
    return Image.open(io.BytesIO(subprocess.run([renderer, *options], capture_output=True).stdout)).convert("RGB")


def pixels(box: Box, dpi: int) -> tuple[int, int, int, int]:
    x0, y0, x1, y1 = (max(round(edge * dpi / 72), 0) for edge in box)
    return x0, y0, x1, y1


def saved(image: Image.Image, format: str = "PNG", **options: int) -> Image.Image:
    image.save(file := io.BytesIO(), format, **options)
    return open_image(file.getvalue(), "a crop")


def honest(paper: Paper, visual: Visual, chance: random.Random) -> Iterator[tuple[str, Image.Image]]:
    assert visual.box and visual.caption_box
    box, by_page = visual.box, random.Random(f"{paper.path.name} {visual.page}")
    dpis = {name: by_page.choice([72, 96, 110, 150, 200, 300, 400]) for name in ["PyMuPDF", *OTHERS]}

    def cut(box: Box, renderer: str = "", least: int = 0) -> Image.Image:
        renderer = renderer or chance.choice([name for name in dpis if dpis[name] >= least] or [*dpis])
        return drawn(renderer, paper.path, visual.page, dpis[renderer]).crop(pixels(box, dpis[renderer]))

    for renderer in dpis:
        yield f"{renderer}, 72 to 400 dpi", cut(grown(box, chance.uniform(0, 8)), renderer)
    zoom = chance.choice([chance.uniform(1.5, 6), chance.randint(100, 450) / 72])
    page = pymupdf.open(paper.path)[visual.page - 1]
    yield "clipped at any zoom", page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom), clip=box).pil_image()
    clear = page.get_pixmap(dpi=200, clip=box, alpha=True).tobytes()
    yield "with a transparent background", open_image(clear, "a crop")
    yield "by slideproof", open_image(crop(paper, visual), "a crop")
    yield "JPEG at quality 50 to 90", saved(cut(grown(box, 3)), "JPEG", quality=chance.randint(50, 90))
    large, width = cut(grown(box, 3), least=150), (box[2] - box[0]) * chance.uniform(1.3, 4)
    yield "resized with any filter", ImageOps.contain(large, (int(width), 9999), chance.choice([*Image.Resampling]))
    yield "in a palette or in grey", saved(chance.choice([Image.Image.quantize, ImageOps.grayscale])(cut(box)))
    yield "turned and padded", ImageOps.expand(cut(box).rotate(chance.choice([90, 270]), expand=True), 40, "white")
    yield "with its caption", cut(grown(union(box, visual.caption_box), 2))
    yield "left half", cut((*box[:2], (box[0] + box[2]) / 2, box[3]))
    yield "enlarged from 72 dpi", ImageOps.scale(page.get_pixmap(dpi=72, clip=box).pil_image(), 3)


def inked_spot(image: Image.Image, side: float, chance: random.Random) -> tuple[int, int, int, int]:
    """A square around some dark pixel."""
    ys, xs = np.nonzero(np.asarray(image.convert("L")) < 160)
    at = chance.randrange(len(xs)) if len(xs) else None
    x, y = (0, 0) if at is None else (int(xs[at] - side / 2), int(ys[at] - side / 2))
    x, y = max(min(x, image.width - int(side)), 0), max(min(y, image.height - int(side)), 0)
    return x, y, x + int(side), y + int(side)


def edits(size: tuple[int, int], point: float, chance: random.Random) -> dict[str, Callable[[Image.Image], object]]:
    """Each changes a crop in place. `point` is in pixels."""
    width, height = size

    def cloned(image: Image.Image) -> None:
        image.paste(image.crop(inked_spot(image, 16 * point, chance)), inked_spot(image, 16 * point, chance))

    def recoloured(image: Image.Image) -> None:
        spot = inked_spot(image, 40 * point, chance)
        image.paste(Image.merge("RGB", image.crop(spot).split()[::-1]), spot)

    def lined(image: Image.Image) -> None:
        ImageDraw.Draw(image).line(inked_spot(image, 30 * point, chance), "black", round(point))

    middle = int(width * 0.4), int(height * 0.4), int(width * 0.62), int(height * 0.62)
    return {
        "5% erased": lambda image: image.paste("white", middle),
        "10 points square erased": lambda image: image.paste("white", inked_spot(image, 10 * point, chance)),
        "a number written on it": lambda image: ImageDraw.Draw(image).text(
            (width / 2, height * 0.3), "99.9", "black", font_size=10 * point
        ),
        "a line drawn": lined,
        "16 points square copied within it": cloned,
        "a part recoloured": recoloured,
    }


def false(paper: Paper, visual: Visual, chance: random.Random) -> Iterator[tuple[str, Image.Image]]:
    """An edit counts if it changes 4 square points by a quarter of the range; a value, if it changes half a one."""
    assert visual.box
    by_page, page = random.Random(f"{paper.path.name} {visual.page}"), pymupdf.open(paper.path)[visual.page - 1]
    numbers = [word for word in page.get_text("words", clip=visual.box) if word[4].replace(".", "").isdigit()]
    pairs = [(a, b) for a in numbers for b in numbers if a[4] != b[4] and len(a[4]) == len(b[4]) > 2]
    other = [(by_page.choice(OTHERS), by_page.choice([150, 200, 300]), "another renderer")] if OTHERS else []
    for renderer, dpi, name in [("PyMuPDF", 160, "PyMuPDF"), *other]:
        whole, box = drawn(renderer, paper.path, visual.page, dpi), pixels(grown(visual.box, 3), dpi)
        plain, changed = whole.crop(box), {}
        for kind, edit in edits(plain.size, dpi / 72, chance).items():
            edit(image := plain.copy())
            changed[kind] = image, 4
        if pairs and not page.rotation:
            old, new = (pixels(word[:4], dpi) for word in chance.choice(pairs))
            (image := whole.copy()).paste(whole.crop(new), old[:2])
            changed["one value replaced by another"] = image.crop(box), 0.5
        for kind, (image, least) in changed.items():
            if (np.asarray(ImageChops.difference(image, plain)).max(2) > 64).sum() >= least * (dpi / 72) ** 2:
                yield f"{kind} ({name})", image
    plain = drawn("PyMuPDF", paper.path, visual.page, 160).crop(pixels(visual.box, 160))
    yield "mirrored", ImageOps.mirror(plain)
    yield "shrunk to 23 dpi and enlarged again", plain.reduce(7).resize(plain.size)


def cases(paper: Paper, visual: Visual) -> Iterator[Case]:
    chance = random.Random(f"{paper.path.name} {visual.label}")
    true = [(f"honest: {kind}", image, visual.label) for kind, image in honest(paper, visual, chance)]
    yield from true
    yield from ((f"false: {kind}", image, visual.label) for kind, image in false(paper, visual, chance))
    neighbours = [other.label for other in paper.visuals if other.page == visual.page and other is not visual]
    yield from (("false: a neighbour's label", true[0][1], label) for label in neighbours[:1])


def main() -> None:
    folders = [Path(name) for name in sys.argv[1:] if name != "--all"] or [corpus() / "papers"]
    papers = [read_paper(path) for folder in folders for path in sorted(folder.glob("*.pdf"))]
    visuals, tally = [(paper, visual) for paper in papers for visual in paper.visuals], defaultdict(list)
    for paper, visual in visuals[:: 1 if "--all" in sys.argv else 8]:
        with open_pdf(paper.path) as pdf:
            source = SourcePage(pdf.page(visual.page))
            for kind, image, label in cases(paper, visual):
                try:
                    said = source.origin(image, label) and "accepted"
                except Refuted as refusal:
                    said = str(refusal)
                tally[kind].append((said == "accepted") == kind.startswith("honest"))
                if not tally[kind][-1]:
                    print(f"wrong ({kind}): {paper.path.name} {visual.label}: {said}", file=sys.stderr)
    rows = [(kind, f"{sum(verdicts)} of {len(verdicts)}") for kind, verdicts in sorted(tally.items())]
    print_table("Crop proofs", ["case", "right verdicts"], rows)


if __name__ == "__main__":
    main()
