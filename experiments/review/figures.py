"""The only pictures that a deck may show: crops of the paper's figures and tables, with a record of their origin."""

import re
from pathlib import Path

from ...base.files import sha256_bytes, sha256_file, write_atomic, write_json
from ...documents.paper import Paper, Visual, crop

MOST_FIGURES = 16
FIGURES_FILE = "figures.json"


def offered_figures(paper: Paper) -> dict[str, Visual]:
    """By the address that a page gives them."""
    drawable = [visual for visual in paper.visuals if visual.box or visual.file]
    return {f"/{re.sub(r'[^a-z0-9]+', '-', v.label.lower())}.png": v for v in drawable[:MOST_FIGURES]}


def write_figures(paper: Paper, folder: Path) -> None:
    """Crop them into public/, where Slidev looks. `rotation` is how far each was turned clockwise, in degrees."""
    entries = []
    for address, visual in offered_figures(paper).items():
        write_atomic(folder / f"public{address}", png := crop(paper, visual))
        origin = {"page": visual.page, "box": visual.box} if visual.box else {"source": visual.file}
        described = {"file": f"public{address}", "label": visual.label, "caption": visual.caption}
        entries.append({**described, **origin, "rotation": visual.rotation, "sha256": sha256_bytes(png)})
    write_json(folder / FIGURES_FILE, {"paper_sha256": sha256_file(paper.path), "figures": entries})
