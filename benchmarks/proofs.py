"""How often the crop and grid proofs are right, over the papers and decks in SLIDEPROOF_CORPUS.

With `--all`, every visual and deck is tried, in a few minutes; by default, one in four.
"""

import io
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pymupdf
from PIL import Image, ImageDraw, ImageOps
from pptx import Presentation
from slideproof.documents.paper.pdf import open_pdf
from slideproof.validators.proofs.boxes import grown
from slideproof.validators.proofs.crops import Refuted, SourcePage
from slideproof.validators.proofs.grid import mismatches
from slideproof.validators.proofs.reference import references

STEP = 1 if "--all" in sys.argv else 4
CHANCE = random.Random(0)
Outcome = tuple[str, bool, str]  # the kind of case, whether the verdict was right, and which case it was


def drawn(page: pymupdf.Page, dpi: int) -> Image.Image:
    pixels = page.get_pixmap(dpi=dpi)
    return Image.frombytes("RGB", (pixels.width, pixels.height), pixels.samples)


def cut(image: Image.Image, box: tuple, dpi: int) -> Image.Image:
    return image.crop([max(round(edge * dpi / 72), 0) for edge in box])


def crop_cases(path: Path, page: pymupdf.Page, box: tuple) -> Iterator[tuple[str, Image.Image]]:
    dpi, number = CHANCE.choice([72, 100, 150, 200, 300]), str(page.number + 1)
    poppler = subprocess.check_output(["pdftoppm", "-q", "-cropbox", "-r", str(dpi), "-f", number, "-l", number, path])
    yield (
        "honest: pdftoppm, 72 to 300 dpi",
        cut(Image.open(io.BytesIO(poppler)), grown(box, CHANCE.uniform(0, 10)), dpi),
    )
    whole = drawn(page, 160)
    plain = cut(whole, grown(box, 3), 160)
    plain.save(jpeg := io.BytesIO(), "JPEG", quality=60)
    yield "honest: JPEG at quality 60", Image.open(jpeg)
    yield "honest: turned", plain.rotate(90, expand=True)
    yield "honest: left half", cut(whole, (*box[:2], (box[0] + box[2]) / 2, box[3]), 160)
    yield "false: mirrored", ImageOps.mirror(plain)
    width, height = plain.size
    middle = (int(width * 0.4), int(height * 0.4), int(width * 0.62), int(height * 0.62))
    if plain.crop(middle).convert("L").getextrema()[0] < 128:
        (erased := plain.copy()).paste("white", middle)
        yield "false: 5% erased", erased
    ImageDraw.Draw(written := plain.copy()).text((width / 2, height * 0.3), "99.9", "black", font_size=22)
    yield "false: a number written on it", written
    numbers = [word for word in page.get_text("words", clip=box) if word[4].replace(".", "").isdigit()]
    pairs = [(a, b) for a in numbers for b in numbers if a[4] != b[4] and len(a[4]) == len(b[4]) > 2]
    if pairs and not page.rotation:
        old, new = CHANCE.choice(pairs)
        whole.paste(cut(whole, new[:4], 160), [round(edge * 160 / 72) for edge in old[:2]])
        yield "false: one value replaced by another", cut(whole, grown(box, 3), 160)


def crops(folder: Path) -> Iterator[Outcome]:
    truth = json.loads((folder / "truth.json").read_text())
    visuals = [(name, visual) for name in truth for visual in truth[name]["visuals"]]
    for name, visual in visuals[::STEP]:
        with open_pdf(folder / name) as pdf:
            page, label = pdf.page(visual["page"]), visual["label"]
            source = SourcePage(page)
            cases = [(kind, image, label) for kind, image in crop_cases(folder / name, page.source, visual["box"])]
            others = [other["label"] for other in truth[name]["visuals"] if other["page"] == visual["page"]]
            cases += [("false: a neighbour's label", cases[1][1], other) for other in others if other != label][:1]
            for kind, image, claimed in cases:
                try:
                    said = source.origin(image.convert("RGB"), claimed) and "accepted"
                except Refuted as refusal:
                    said = str(refusal)
                yield f"crop, {kind}", (said == "accepted") == kind.startswith("honest"), f"{name} {label}: {said}"


def reworded(path: Path, index: int) -> bytes | None:
    """The deck, with the letters of one slide's longest paragraph shuffled: the same ink in the same place."""
    deck = Presentation(str(path))
    frames = [shape.text_frame for shape in deck.slides[index].shapes if shape.has_text_frame]
    longest = max((p for frame in frames for p in frame.paragraphs), key=lambda p: len(p.text), default=None)
    if not longest or len(longest.text) < 20:
        return None
    for run in longest.runs:
        run.text = "".join(CHANCE.sample(run.text, len(run.text)))
    deck.save(saved := io.BytesIO())
    return saved.getvalue()


def grids(decks: list[Path], scratch: Path) -> Iterator[Outcome]:
    profile = f"-env:UserInstallation={(scratch / 'profile').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", scratch, *decks],
        check=True,
        capture_output=True,
    )
    for path in decks:
        tiles = [
            ImageOps.contain(drawn(page, 100), (300, 300), Image.Resampling.LANCZOS)
            for page in pymupdf.open(scratch / f"{path.stem}.pdf")
        ]
        slides = references(path.read_bytes())
        wrong = mismatches(tiles, slides)
        yield "grid, honest: by LibreOffice", not wrong, f"{path.name} {wrong}"
        for _ in range(3 if len(tiles) > 3 and not wrong else 0):
            i, j = CHANCE.sample(range(len(tiles)), 2)
            name = f"{path.name} {slides[i].number} and {slides[j].number}"
            for kind, moves in (("two slides swapped", {i: j, j: i}), ("a slide repeated", {i: j})):
                moved = [tiles[moves.get(at, at)] for at in range(len(tiles))]
                yield f"grid, false: {kind}", any(not found.slight for found in mismatches(moved, slides)), name
            if later := reworded(path, slides[i].number - 1):
                yield "grid, noticed: one paragraph reworded since", bool(mismatches(tiles, references(later))), name


def main() -> None:
    if not os.environ.get("SLIDEPROOF_CORPUS"):
        sys.exit("Set SLIDEPROOF_CORPUS to a folder with papers/truth.json and decks/.")
    corpus, tally = Path(os.environ["SLIDEPROOF_CORPUS"]), defaultdict(list)
    decks = [*corpus.glob("book-runs/*/workspace/output/*.pptx"), *sorted(corpus.glob("decks/*.pptx"))][::STEP]
    with tempfile.TemporaryDirectory() as scratch:
        for outcomes in (crops(corpus / "papers"), grids(decks, Path(scratch))):
            for kind, right, case in outcomes:
                tally[kind].append(right)
                if not right:
                    print(f"wrong ({kind}): {case}", file=sys.stderr)
    print("| case | right verdicts |\n|---|---|")
    for kind, verdicts in sorted(tally.items()):
        print(f"| {kind} | {sum(verdicts)} of {len(verdicts)} |")


if __name__ == "__main__":
    main()
