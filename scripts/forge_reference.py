"""Draw the forge's consulting reference deck. It shares no code, layout or content with the offline executor."""

from slideproof.base.files import PRODUCT_ROOT
from slideproof.documents.deck import apply_edits, new_deck

NAVY, BLUE, INK, GREY, WASH = "#0B2545", "#1273DE", "#222B36", "#5F6B7A", "#EFF3F8"
TEXT = {"font": "Arial", "size": 15, "color": INK, "align": "left", "anchor": "top", "insets": [0, 0, 0, 0]}


def slide(title: str, caption: str, exhibit: dict, conclusion: str) -> dict:
    heading = {"font": "Georgia", "size": 25, "bold": True, "color": NAVY}
    small = {**TEXT, "size": 10, "color": GREY, "anchor": "middle"}
    panel = {"type": "rect", "fill": WASH, "line": "none", "anchor": "middle", "insets": [18, 6, 18, 6]}
    shapes = [
        {**TEXT, **heading, "id": "title", "text": title, "box": [48, 28, 912, 92]},
        {"type": "line", "box": [48, 98, 912, 98], "line": NAVY, "line_width": 1},
        {**TEXT, "type": "text", "text": caption, "bold": True, "box": [48, 112, 912, 134]},
        {**exhibit, "box": [48, 142, 912, 412], "alt": caption},
        {**TEXT, **panel, "text": conclusion, "box": [53, 428, 912, 488]},
        {"type": "rect", "box": [48, 428, 53, 488], "fill": BLUE, "line": "none"},
        {"type": "line", "box": [48, 502, 912, 502], "line": "#C3CAD4", "line_width": 0.5},
        {**small, "type": "text", "text": "Source: Illustrative data", "box": [48, 506, 800, 528]},
        {**small, "id": "number", "align": "right", "box": [860, 506, 912, 528]},
    ]
    return {"op": "add_slide", "layout": "Title Only", "background": "#FFFFFF", "shapes": shapes, "prune": True}


def chart(kind: str, categories: list[str], series: dict[str, list[float]]) -> dict:
    drawn = [{"name": n, "values": v, "color": c} for (n, v), c in zip(series.items(), (NAVY, BLUE), strict=False)]
    look = {"labels": {"show": ["value"]}, "y_axis": {"gridlines": False, "visible": False, "min": 0}, "gap": 60}
    look |= {"font": "Arial", "size": 14, "color": INK, "legend": "right" if len(drawn) > 1 else "none"}
    return {"type": "chart", "chart": {"type": kind, "categories": categories, "series": drawn, **look}}


def table(rows: list[list[str]]) -> dict:
    body = {"font": "Arial", "size": 15, "color": INK, "fill": "none", "border": "#DDE2E9", "anchor": "middle"}
    header = {"row": 1, "fill": NAVY, "color": "#FFFFFF", "bold": True}
    return {"type": "table", "rows": rows, "cells": [{**body, "border_width": 0.5}, header]}


SLIDES = [
    slide(
        "Service revenue has doubled since 2021 and will pass equipment sales next year if the trend holds",
        "Revenue, € million",
        chart(
            "column",
            ["2021", "2022", "2023", "2024", "2025"],
            {"Equipment": [410, 405, 398, 402, 395], "Service": [180, 222, 268, 315, 362]},
        ),
        "All growth now comes from service contracts, yet they get only a fifth of the investment budget.",
    ),
    slide(
        "Remote monitoring is the most profitable service, with twice the margin of repairs on site",
        "Operating margin, %",
        chart("bar", ["Remote monitoring", "Spare parts", "Training", "Repairs on site"], {"Margin": [38, 31, 24, 19]}),
        "Each contract that moves from repairs to monitoring adds margin, and frees scarce engineers.",
    ),
    slide(
        "Three moves would add €45 million of profit by 2028, and the first can start this quarter",
        "Proposed moves",
        table(
            [
                ["Move", "Owner", "Start", "Profit, € million"],
                ["Bundle monitoring", "Sales", "This quarter", "21"],
                ["Reprice spare parts", "Finance", "Next quarter", "15"],
                ["Pool field engineers", "Operations", "Next year", "9"],
            ]
        ),
        "We ask the board to approve the bundle today, and to review the other two moves in March.",
    ),
]

if __name__ == "__main__":
    deck = new_deck()
    apply_edits(deck, SLIDES)
    deck.save(PRODUCT_ROOT / "experiments/forge/consulting/reference.pptx")
