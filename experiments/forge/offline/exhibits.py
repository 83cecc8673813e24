"""Draw a task's rows as a chart, a table, a timeline, a process or key numbers."""

from collections.abc import Callable

from ....documents.compose.layouts import Box
from ....documents.deck.measure import Font, text_width
from ..tasks import SlideTask
from ..traits import mix
from .pen import Pen, Spec, Words


def chart(pen: Pen, task: SlideTask, box: Box) -> None:
    (_, *names), *rows = task.rows
    labelled, grid = pen.look["value labelling"], pen.look["chart grid"]
    colours = [pen.accent, pen.highlight, *(mix(pen.ground, pen.ink, share) for share in (0.45, 0.25, 0.65))]
    series: list[Spec] = [
        {"name": str(name), "values": [row[index + 1] for row in rows], "color": colours[index % len(colours)]}
        for index, name in enumerate(names)
    ]
    if len(series) == 1 and task.exhibit != "line":  # the leader of a ranking, or the latest of a trend
        key = 0 if task.exhibit == "bar" else len(rows) - 1
        series[0]["point_colors"] = [pen.highlight if index == key else None for index in range(len(rows))]
    spec: Spec = {"type": task.exhibit, "categories": [str(row[0]) for row in rows], "series": series}
    spec |= {"font": pen.font, "size": min(pen.size, 16), "color": pen.ink}
    spec["legend"] = "bottom" if len(series) > 1 else "none"
    spec["y_axis"] = {"gridlines": grid, "visible": grid or not labelled}
    if task.exhibit != "line":
        spec["gap"] = 55
        spec["y_axis"] |= {"min": 0} if all(value >= 0 for one in series for value in one["values"]) else {}
    spec["labels"] = labelled and {"show": ["value"], "position": "above" if task.exhibit == "line" else "outside_end"}
    pen.fits &= box.height >= 150
    pen.add("Chart", box, type="chart", chart=spec, alt=task.caption or task.brief)


def table(pen: Pen, task: SlideTask, box: Box) -> None:
    rows = [[str(cell) for cell in row] for row in task.rows]
    columns = list(zip(*rows, strict=True))
    wants = [max(text_width(cell, Font(pen.font, pen.size, True)) for cell in column) + 24 for column in columns]
    widths = [box.width * want / sum(wants) for want in wants]
    height = min(box.height / len(rows), 4.5 * pen.size)
    pen.fits &= sum(wants) <= box.width and height >= 1.2 * pen.size + 8
    cells: list[Spec] = [{"font": pen.font, "size": pen.size, "color": pen.ink, "anchor": "middle", "border": "none"}]
    for number in range(2, len(rows) + 1):
        cells.append({"row": number, "fill": pen.tint if pen.look["row banding"] and number % 2 else "none"})
    filled = pen.look["header fill"]
    header = {"fill": pen.accent if filled else "none", "color": pen.on(pen.accent if filled else pen.ground)}
    cells += [{"col": 1, "bold": True}, {"row": 1, "bold": True, **header}]
    numeric = [n for n, (_, *column) in enumerate(columns, 1) if n > 1 and all(map(_has_digit, column))]
    cells += [{"col": numeric, "align": "right"}] if numeric else []
    grid = {"rows": rows, "widths": widths, "heights": [height] * len(rows), "cells": cells}
    pen.add("Table", box._replace(y1=box.y0 + height * len(rows)), type="table", alt=task.caption or task.brief, **grid)
    if not filled:
        pen.fill("Header rule", box._replace(y0=box.y0 + height - 1.5, y1=box.y0 + height + 1.5), pen.accent)
    for y in (box.y0 + number * height for number in range(2, len(rows) + 1) if not pen.look["row banding"]):
        pen.rule("Row rule", box._replace(y0=y, y1=y), pen.hairline, 0.5)


def timeline(pen: Pen, task: SlideTask, box: Box) -> None:
    columns, notes = box.columns(len(task.rows), 14), _notes(task)
    above = 1.2 * 1.6 * pen.size + 18
    below = 24 + max(pen.height(note, columns[0].width) for note in notes)
    axis = box.y0 + max(0, box.height - above - below) * 0.45 + above
    pen.fill("Axis", box._replace(y0=axis - 2, y1=axis + 2), pen.accent)
    for column, row, note in zip(columns, task.rows, notes, strict=True):
        colour = pen.highlight if row is task.rows[-1] else pen.accent
        date = [Words(str(row[0]), 1.6, True, pen.on(pen.ground, colour))]
        pen.write("Date", column._replace(y0=axis - above, y1=axis - 14), date)
        pen.fill("Milestone", Box(column.x0, axis - 10, column.x0 + 20, axis + 10), colour, "ellipse")
        if note:
            pen.write("Event", column._replace(y0=axis + 24), note)


def process(pen: Pen, task: SlideTask, box: Box) -> None:
    columns, notes = box.columns(len(task.rows), 10), _notes(task)
    arrow = 3.6 * pen.size
    below = 16 + max(pen.height(note, columns[0].width - 20) for note in notes)
    top = box.y0 + max(0, box.height - arrow - below) * 0.4
    for column, row, note in zip(columns, task.rows, notes, strict=True):
        colour = pen.highlight if row is task.rows[-1] else pen.accent
        shape = {"type": "homePlate", "adjust": {"adj": 28000}, "fill": colour, "line": "none", "anchor": "middle"}
        label = [Words(str(row[0]), 1.15, True, pen.on(colour, pen.ground))]
        pen.write("Stage", column._replace(y0=top, y1=top + arrow), label, 10, **shape)
        if note:
            pen.write("Work", Box(column.x0 + 10, top + arrow + 16, column.x1 - 10, box.y1), note)


def numbers(pen: Pen, task: SlideTask, box: Box) -> None:
    columns = box.columns(len(task.rows), 28)
    widest = max(text_width(str(row[0]), Font(pen.font, pen.size, True)) for row in task.rows)
    scale = min(max(0.9 * columns[0].width / (widest or 1), 1.5), 3)  # so that each stays on one line
    figures = (Words(str(row[0]), scale, True, pen.on(pen.ground, pen.accent)) for row in task.rows)
    cards = [[figure, *note] for figure, note in zip(figures, _notes(task), strict=True)]
    top = box.y0 + max(0, box.height - 18 - max(pen.height(card, columns[0].width) for card in cards)) * 0.45
    for column, card in zip(columns, cards, strict=True):
        pen.fill("Card rule", column._replace(y0=top, y1=top + 5), pen.accent)
        pen.write("Card", column._replace(y0=top + 18), card)


def _notes(task: SlideTask) -> list[list[Words]]:
    return [[Words(str(cell), bold=not index) for index, cell in enumerate(row[1:])] for row in task.rows]


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


Exhibit = Callable[[Pen, SlideTask, Box], None]
WIDE: dict[str | None, Exhibit] = {"timeline": timeline, "process": process, "numbers": numbers}
EXHIBITS = WIDE | {"column": chart, "bar": chart, "line": chart, "table": table}
