"""How well and how fast figures and tables are found, beside pymupdf4llm.

SLIDEPROOF_PEER_PYMUPDF4LLM names a Python that has pymupdf4llm. The peer needs over a minute for the whole corpus, so
by default it reads three papers; `--all` gives it every one.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import pymupdf
from slideproof.documents.paper import read_paper, visuals_on_page
from slideproof.documents.paper.boxes import iou
from timing import SLIDEPROOF, corpus, print_table, time_call, time_command

HELD_OUT = {"hydrology-lane.pdf", "icml13-kim.pdf", "icml14-scholz.pdf", "ieee-stereo.pdf"}
PINNED = "attention-is-all-you-need.pdf"
FOR_PEER = (PINNED, "icml13-kim.pdf", "ieee-stereo.pdf")
PEER = """
import json, sys, time, pymupdf4llm
for path in sys.argv[1:]:
    start = time.process_time()
    pages = json.loads(pymupdf4llm.to_json(path, use_ocr=False))["pages"]
    boxes = [(page["page_number"], [box[key] for key in ("x0", "y0", "x1", "y1")])
             for page in pages for box in page["boxes"] if box["boxclass"] in ("picture", "table")]
    print("RESULT", json.dumps({"cpu": time.process_time() - start, "boxes": boxes}))
"""
Score = dict[str, float]


def ours(path: Path, truth: dict[str, Any]) -> Score:
    """A visual counts if its label, its page and its box are right."""
    start = time.process_time()
    found = {(visual.label, visual.page): visual.box for visual in read_paper(path).visuals}
    cpu = time.process_time() - start
    right = sum(iou(found.get((v["label"], v["page"])) or (0, 0, 0, 0), v["box"]) >= 0.8 for v in truth["visuals"])
    return {"right": right, "found": len(found), "wanted": len(truth["visuals"]), "cpu": cpu, "pages": truth["pages"]}


def peers(python: str, folder: Path, truths: dict[str, Any]) -> list[Score]:
    """The peer gives no labels, so any picture or table box on the right page counts, with or without its notes."""
    output = subprocess.check_output([python, "-c", PEER, *(folder / name for name in truths)], text=True)
    results = [json.loads(line[7:]) for line in output.splitlines() if line.startswith("RESULT ")]
    return [
        {
            "right": sum(
                any(page == v["page"] and overlap(box, v) >= 0.8 for page, box in result["boxes"])
                for v in truth["visuals"]
            ),
            "found": len(result["boxes"]),
            "wanted": len(truth["visuals"]),
            "cpu": result["cpu"],
            "pages": truth["pages"],
        }
        for result, truth in zip(results, truths.values(), strict=True)
    ]


def overlap(box: Any, visual: dict[str, Any]) -> float:
    return max(iou(box, visual[key]) for key in ("box", "box_without_notes") if key in visual)


def row(name: str, scores: list[Score]) -> list[object]:
    right, found, wanted, cpu, pages = (sum(score[key] for score in scores) for key in scores[0])
    return [name, len(scores), wanted, f"{right / found:.1%}", f"{right / wanted:.1%}", f"{1000 * cpu / pages:.0f}"]


def speed(paper: Path) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as folder, pymupdf.open() as thesis:
        for _ in range(10):
            thesis.insert_pdf(pymupdf.open(paper))
        thesis.save(long := Path(folder, "long.pdf"))
        rows = [["visuals_on_page, one page", f"{time_call(lambda: visuals_on_page(paper, 3)):.2f}", "", ""]]
        for name, path in (("15 pages", paper), ("150 pages (ten copies)", long)):
            took = time_command([*SLIDEPROOF, "paper", "inspect", path, "--json"], repeats=3)
            rows.append([f"paper inspect, {name}", f"{took.wall:.2f}", f"{took.cpu:.2f}", f"{took.peak_mib:.0f}"])
    return rows


def main() -> None:
    folder = corpus() / "papers"
    truths = json.loads((folder / "truth.json").read_text(encoding="utf-8"))
    scores = {name: ours(folder / name, truth) for name, truth in truths.items()}
    rows = [
        row("slideproof, papers used in tuning", [score for name, score in scores.items() if name not in HELD_OUT]),
        row("slideproof, papers held out", [scores[name] for name in HELD_OUT]),
        row("slideproof, all", list(scores.values())),
    ]
    if python := os.environ.get("SLIDEPROOF_PEER_PYMUPDF4LLM"):
        names = truths if "--all" in sys.argv else FOR_PEER
        if names is FOR_PEER:
            rows.append(row("slideproof, the peer's papers", [scores[name] for name in names]))
        rows.append(row("pymupdf4llm", peers(python, folder, {name: truths[name] for name in names})))
    print_table(
        "Figures and tables at IoU 0.8", ["", "Papers", "Visuals", "Precision", "Recall", "CPU ms a page"], rows
    )
    print_table("Reading a paper", ["", "Wall s", "CPU s", "Peak MiB"], speed(folder / PINNED))


if __name__ == "__main__":
    main()
