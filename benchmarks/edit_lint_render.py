"""An agent's inner loop: change one slide's text, check the slide, and get its picture.

The peer does it the usual way: python-pptx, a bounds check, a cold LibreOffice (with its profile already made, and
exporting that one slide), then pdftoppm. It is timed in process, and as a script, and each ratio is against the first.
Every turn writes new text, so no picture comes from our cache.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path

import pptx
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Pt
from slideproof.documents.deck import Deck, edit_deck, lint_deck, render_deck
from timing import SLIDEPROOF, print_table, time_call

PEER = """
import json, subprocess, sys, pptx
path, number, shape_id, text, folder = sys.argv[1:]
deck = pptx.Presentation(path)
shapes = deck.slides[int(number) - 1].shapes
next(s for s in shapes if s.shape_id == int(shape_id)).text_frame.text = text
deck.save(folder + "/peer.pptx")
outside = [s for s in shapes if s.left is not None and s.left + s.width > deck.slide_width]
pages = "pdf:impress_pdf_Export:" + json.dumps({"PageRange": {"type": "string", "value": number}})
office = ["soffice", f"-env:UserInstallation=file://{folder}/profile", "--headless", "--convert-to", pages]
subprocess.run([*office, "--outdir", folder, folder + "/peer.pptx"], check=True, capture_output=True)
subprocess.run(["pdftoppm", "-png", "-scale-to", "1280", folder + "/peer.pdf", folder + "/peer"], check=True)
"""
CHARTS = {4: XL_CHART_TYPE.COLUMN_CLUSTERED, 5: XL_CHART_TYPE.RADAR}  # the second needs LibreOffice
TURNS = count()


def build(path: Path, slides: int) -> Path:
    """Slide 2 has bullets, slide 3 a picture, slide 4 a column chart, slide 5 a radar; then text and pictures."""
    deck, picture = pptx.Presentation(), path.with_suffix(".png")
    Image.effect_mandelbrot((1200, 900), (-2, -1.2, 1, 1.2), 60).convert("RGB").save(picture)
    for number in range(1, slides + 1):
        slide = deck.slides.add_slide(deck.slide_layouts[5 if number % 2 or number == 4 else 1])
        shapes, box = slide.shapes, (Pt(120), Pt(130), Pt(480), Pt(360))
        shapes.title.text = f"Finding {number}"
        if number in CHARTS:
            data = CategoryChartData()
            data.categories = ["small", "base", "large"]
            data.add_series("BLEU", [25.8, 27.3, 28.4])
            shapes.add_chart(CHARTS[number], *box, data)
        elif number % 2:
            shapes.add_picture(str(picture), *box)
        else:
            slide.placeholders[1].text = "\n".join(f"Point {n} of slide {number}, in a few words" for n in range(5))
    deck.save(str(path))
    return path


def measure(label: str, path: Path, number: int, folder: Path, repeats: int) -> list[str]:
    shape = next(shape.id for shape in Deck.open(path).slide(number).shapes() if shape.text.strip())
    output, operations = folder / "ours.pptx", folder / "ops.json"

    def change() -> list[dict[str, object]]:
        return [{"op": "update", "slide": number, "shapes": [{"id": shape, "text": f"Turn {next(TURNS)}"}]}]

    def in_process() -> None:
        edit_deck(path, change(), output)
        lint_deck(output, [number])
        assert not render_deck(output, [number])[0].cached

    def as_one_command() -> None:
        edit = ["edit", path, "--ops", json.dumps(change()), "-o", output, "--json"]
        subprocess.run(
            [*SLIDEPROOF, "deck", *edit, "--lint", "--render", folder / "pictures"], capture_output=True, check=True
        )

    def as_commands() -> None:
        operations.write_text(json.dumps(change()))
        one = ["--slide", str(number), "--json"]
        for words in (
            ["edit", path, "--ops", operations, "-o", output, "--json"],
            ["lint", output, *one],
            ["render", output, *one, "-o", folder / "pictures"],
        ):
            assert subprocess.run([*SLIDEPROOF, "deck", *words], capture_output=True).returncode < 2

    arguments = [str(path), str(number), str(shape), "Turn", str(folder)]

    def peer_in_process() -> None:
        sys.argv[1:] = arguments
        exec(PEER, {})

    in_process()  # a server pays for its imports, and for starting LibreOffice, once
    own = [time_call(in_process, 7), time_call(as_one_command, 5), time_call(as_commands, 3)]
    if not (shutil.which("soffice") and shutil.which("pdftoppm")):
        return [label, "-", "-", *(f"{seconds * 1000:.0f}" for seconds in own)]
    peer = time_call(peer_in_process, repeats)
    script = time_call(lambda: subprocess.run([sys.executable, "-c", PEER, *arguments], check=True), repeats)
    ratios = (f"{seconds * 1000:.0f} ({peer / seconds:.1f}x)" for seconds in own)
    return [label, f"{peer * 1000:.0f}", f"{script * 1000:.0f}", *ratios]


def whole_deck(path: Path, slides: int, width: int) -> list[object]:
    """Each deck has a width of its own, since their first slides are the same."""
    steps = lambda: lint_deck(path), lambda: render_deck(path, width=width), lambda: render_deck(path, width=width)
    return [slides, *(f"{time_call(step, 1) / slides * 1000:.1f}" for step in steps)]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["SLIDEPROOF_CACHE"] = str(folder / "cache")
        short, long = build(folder / "short.pptx", 12), build(folder / "long.pptx", 500)
        kinds = ("text", "picture", "column chart", "radar chart")
        cases = [(f"12 slides: {kind}", short, number, 3) for number, kind in enumerate(kinds, 2)]
        for real in Path(os.environ.get("SLIDEPROOF_CORPUS", name)).glob("decks/poi-60810.pptx"):
            cases.append((f"{real.name}, 28 slides: text", real, 3, 3))
        cases.append(("500 slides: text", long, 250, 1))
        rows = [measure(label, path, number, folder, repeats) for label, path, number, repeats in cases]
        columns = ["Deck and slide", "Peer", "Peer as a script", "In process", "One command", "Three commands"]
        print_table("Edit, lint and render one slide (ms)", columns, rows)
        rows = [whole_deck(build(folder / "fifty.pptx", 50), 50, 1280), whole_deck(long, 500, 1279)]
        print_table("Whole decks (ms for each slide)", ["Slides", "Lint", "Render", "Render from the cache"], rows)


if __name__ == "__main__":
    main()
