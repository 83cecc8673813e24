"""What reading a slide costs, in tokens, bytes and time, beside the peers.

Tokens are o200k_base, by the tokenizer that `slideproof setup slidev` installs. SLIDEPROOF_PEER_OFFICECLI is
OfficeCLI's program. SLIDEPROOF_PEER_PPT_MCP is a folder that office-powerpoint-mcp-server is installed in.
The library peers give boxes and text alone; slideproof also resolves fonts, sizes and colours.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import pptx
import rpptx
from slideproof.base.programs import installed
from slideproof.documents.deck import Deck, apply_edits, new_deck, read_deck
from slideproof.documents.deck.tools import TOOLS
from timing import SLIDEPROOF, corpus, print_table, time_command

OFFICECLI = os.environ.get("SLIDEPROOF_PEER_OFFICECLI")
ONE_SHOT = {**os.environ, "OFFICECLI_NO_AUTO_RESIDENT": "1", "OFFICECLI_SKIP_UPDATE": "1"}
# The same for both libraries, but that rpptx has a call of its own for an inherited box.
PEER = """
def describe(shapes):
    found = []
    for shape in shapes:
        box = shape.effective_geometry() if LIBRARY == "rpptx" else (shape.left, shape.top, shape.width, shape.height)
        found.append({"id": shape.shape_id, "box": box, "text": shape.text_frame.text if shape.has_text_frame else ""})
        if getattr(shape, "has_table", False):
            table, across = shape.table, range(len(shape.table.columns))
            found[-1]["rows"] = [[table.cell(y, x).text for x in across] for y in range(len(table.rows))]
        elif "grpSp" in shape._element.tag if LIBRARY == "pptx" else shape.shape_type == 6:
            found += describe(shape.shapes)
    return found
"""


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=int)


def tokens(texts: list[str]) -> list[int]:
    folder = installed("slidev")
    script = """const {encode} = require("gpt-tokenizer/encoding/o200k_base");
    console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map(text => encode(text).length)))"""
    command = [folder / "bin/node", "-e", script]
    return json.loads(
        subprocess.run(command, cwd=folder, input=json.dumps(texts).encode(), capture_output=True, check=True).stdout
    )


def officecli(path: Path, number: int, *flags: str) -> str:
    command = [OFFICECLI, "get", path, f"/slide[{number}]", *flags]
    return subprocess.run(command, env=ONE_SHOT, capture_output=True, text=True, check=True).stdout


def sizes(decks: list[Path], sample: int) -> None:
    slides = [(path, slide) for path in decks for slide in Deck.open(path).slides]
    ours = [compact(read_deck(slide.deck, [slide.number])) for _, slide in slides]
    raw = [slide.deck.package.read(slide.part).decode() for _, slide in slides]
    others = {"the slide's XML": (range(len(slides)), raw)}
    if OFFICECLI:
        picked = range(0, len(slides), max(1, len(slides) // sample))
        for flags in ([], ["--json"]):
            answers = [officecli(slides[n][0], slides[n][1].number, *flags) for n in picked]
            others[" ".join(["OfficeCLI", *flags])] = picked, answers
    own_tokens, own_bytes, rows = tokens(ours), [len(text.encode()) for text in ours], []
    for name, (picked, texts) in others.items():
        rows.append([name, len(texts)])
        for own, theirs in ((own_tokens, tokens(texts)), (own_bytes, [len(text.encode()) for text in texts])):
            share = median(own[n] / size for n, size in zip(picked, theirs, strict=True))
            rows[-1] += [f"{median(own[n] for n in picked):.0f} / {median(theirs):.0f}", f"{share:.1%}"]
    print_table(
        "The size of a slide",
        ["Against", "Slides", "Tokens, ours / theirs", "Median share", "Bytes, ours / theirs", "Median share"],
        rows,
    )
    apply_edits(empty := new_deck(), [{"op": "add_slide", "layout": "Title Slide"}])
    schemas = [
        {"name": tool.name, "description": tool.description, "inputSchema": tool.schema} for tool in TOOLS.values()
    ]
    counts = tokens([compact(read_deck(empty)), compact(schemas)])
    print_table(
        "Fixed costs", ["What", "Tokens"], list(zip(["an empty title slide", "all tool schemas"], counts, strict=True))
    )


def readers() -> dict[str, tuple[Callable[[str], Any], Callable[[Any, int], Any]]]:
    found = {"slideproof": (Deck.open, lambda deck, n: read_deck(deck, [n]))}
    for library in (rpptx, pptx):
        exec(PEER, scope := {"LIBRARY": library.__name__})
        found[library.__name__] = (
            library.Presentation,
            lambda deck, n, scope=scope: scope["describe"](deck.slides[n - 1].shapes),
        )
    if folder := os.environ.get("SLIDEPROOF_PEER_PPT_MCP"):
        sys.path.append(folder)
        from utils import extract_slide_text_content, get_slide_info

        def both_calls(deck: Any, n: int) -> Any:
            return get_slide_info(deck.slides[n - 1], n - 1), extract_slide_text_content(deck.slides[n - 1])

        found["office-powerpoint-mcp-server"] = pptx.Presentation, both_calls
    return found


def cpu_ms(call: Callable[[], Any]) -> float:
    times = []
    for _ in range(5):
        start = time.process_time()
        compact(call())
        times.append(1000 * (time.process_time() - start))
    return median(times)


def speeds(decks: list[Path], large: Path) -> None:
    middles = {str(path): (len(Deck.open(path).slides) + 1) // 2 for path in decks}
    times = {}
    for name, (open_deck, read) in readers().items():

        def cold(path: str, n: int, open_deck: Any = open_deck, read: Any = read) -> float:
            return cpu_ms(lambda: read(open_deck(path), n))

        def warm(path: str, n: int, open_deck: Any = open_deck, read: Any = read) -> float:
            deck = open_deck(path)
            return cpu_ms(lambda: read(deck, n))

        times[name] = [*(median(way(*pair) for pair in middles.items()) for way in (cold, warm)), cold(str(large), 250)]
    rows = [
        [name, *(f"{t:.2f} ({t / own:.1f}x)" for t, own in zip(found, times["slideproof"], strict=True))]
        for name, found in times.items()
    ]
    print_table(
        "Reading a slide in process, CPU ms",
        ["Reader", "Open and read", "Already open", "Open and read, 500 slides"],
        rows,
    )

    typical, rows = sorted(decks, key=lambda path: path.stat().st_size)[len(decks) // 2], []
    for name in ("slideproof", "rpptx", "pptx", *(["OfficeCLI"] if OFFICECLI else [])):
        rows.append([name if name in ("slideproof", "OfficeCLI") else f"a script on {name}"])
        for path, n in ((typical, middles[str(typical)]), (large, 250)):
            shapes = f"{name}.Presentation({str(path)!r}).slides[{n - 1}].shapes"
            script = f"import json, {name}\nLIBRARY = {name!r}{PEER}print(json.dumps(describe({shapes})))"
            command = {
                "slideproof": [*SLIDEPROOF, "deck", "read", path, "--slide", n, "--json"],
                "OfficeCLI": [OFFICECLI, "get", path, f"/slide[{n}]"],
            }.get(name, [sys.executable, "-c", script])
            timing = time_command(command, env=ONE_SHOT)
            rows[-1].append(f"{timing.cpu * 1000:.0f}" if timing.code == 0 else "failed")
    print_table("Reading a slide as a whole command, CPU ms", ["Command", "A deck of median size", "500 slides"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, default=8, help="how many slides OfficeCLI reads (default: %(default)s)")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:  # copies, since a peer may write
        decks = [
            Path(shutil.copyfile(path, Path(folder, path.name))) for path in sorted((corpus() / "decks").glob("*.pptx"))
        ]
        if installed("slidev"):
            sizes(decks, args.sample)
        else:
            print("Sizes skipped: run `slideproof setup slidev` for the tokenizer.")
        slides = [
            {"op": "add_slide", "title": f"Finding {n}", "body": ["A point worth making"] * 5} for n in range(500)
        ]
        apply_edits(large := new_deck(), slides)
        large.save(Path(folder, "large.pptx"))
        speeds(decks, Path(folder, "large.pptx"))


if __name__ == "__main__":
    main()
