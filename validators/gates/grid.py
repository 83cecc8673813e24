"""The grid shows this deck's slides, all of them."""

from ...base.files import read_bytes
from ..evidence import Evidence
from ..proofs.grid import LEAST_WIDTH, cut_tiles, mismatches
from ..proofs.pixels import open_image
from ..verdict import Finding, GateResult, failed, passed
from .deck import open_deck, unhidden_slides

MAX_GRID_BYTES = 64 * 2**20
RULE = "changed-after-grid"


def grid_shows_deck(evidence: Evidence) -> GateResult:
    sheets = evidence.grids
    deck, where = evidence.shared(open_deck), [evidence.point(sheet) for sheet in sheets]
    tiles = []
    for sheet in sheets:
        tiles += cut_tiles(open_image(read_bytes(sheet, MAX_GRID_BYTES), sheet.name))
        if len(tiles) > len(deck.slides):
            break
    if not tiles:
        return failed(
            f"{sheets[0].name} is not a grid: it has no framed tile {LEAST_WIDTH} pixels wide or more", *where
        )
    visible = [slide.number for slide in deck.slides if not slide.hidden]
    if len(tiles) == len(deck.slides):  # a hidden slide may keep its place
        tiles = [tiles[number - 1] for number in visible]
    if len(tiles) != len(visible) or not visible:
        return failed(f"the grid has {len(tiles)} tiles, but the deck has {len(visible)} visible slides", *where)
    if abs(tiles[0].width / tiles[0].height * deck.size[1] / deck.size[0] - 1) > 0.03:
        return failed("the grid's tiles are not the shape of this deck's slides", *where)
    found = mismatches(tiles, evidence.shared(unhidden_slides))
    if reasons := {slide: reason for slide, reason, slight in reversed(found) if not slight}:
        slides = sorted(reasons)[:3]
        said = "; ".join(f"slide {slide}: {reasons[slide]}" for slide in slides)
        more = f"; and {len(reasons) - 3} more slides differ" if len(reasons) > 3 else ""
        pointers = [evidence.point(evidence.deck, slide=slide) for slide in slides]
        return failed(f"the grid is not of this deck as it is now. {said}{more}", *where, *pointers)
    result = passed(f"each of the {len(tiles)} tiles shows its slide", *where, proof="tiles read, and held to a sketch")
    result.findings = [
        Finding(RULE, f"slide {slide} was touched up after the grid was made: {reason}", slide)
        for slide, reason, _ in found
    ]
    return result
