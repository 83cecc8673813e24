"""Tasks on tables."""

from collections.abc import Callable
from dataclasses import replace

from ..checks.compare import ANY, TOLERANCE, rule
from ..checks.snapshot import Cell, Shape, Slide, Table
from ..decks.story import CHANNELS, PEOPLE, REGIONS
from . import goals
from .draft import Asked, Draft, Unfit, is_quotable, listed, op, update

COVERED = Cell([], None, {}, covered=True)


def edit_cell(draft: Draft) -> Asked:
    slide, shape, table = pick_table(draft, is_labelled)
    y, x = draft.pick((y, x) for y in range(1, len(table.rows)) for x in range(1, len(table.widths)))
    text, row, column = str(draft.random.randint(200, 999)), table.rows[y][0].text, table.rows[0][x].text
    table.rows[y][x], the = goals.cell_like(text, table.rows[y][x]), draft.the(slide, shape)
    return draft.say(
        f'In {the}, the cell for "{row}" under "{column}" should be {text}.',
        f'There is a mistake in {the}: set row "{row}", column "{column}" to {text}.',
    ), [update(slide, shape, cells=[{"row": y + 1, "col": x + 1, "text": text}])]


def add_table_rows(draft: Draft) -> Asked:
    slide, shape, table = pick_table(draft, is_labelled)
    rows = [[name, *map(str, draft.story.numbers(len(table.widths) - 1))] for name in _new_names(draft, table, 2)]
    _insert(shape, len(table.rows), rows)
    said = f"Add two rows at the bottom of {draft.the(slide, shape)}, formatted like the others:{_spelled(rows)}"
    return said, [op("insert_rows", slide, id=shape.id, rows=rows)]


def insert_table_row(draft: Draft) -> Asked:
    slide, shape, table = pick_table(draft, lambda one: is_labelled(one) and len(one.rows) > 3)
    at = draft.random.randrange(2, len(table.rows))
    rows = [[*_new_names(draft, table, 1), *map(str, draft.story.numbers(len(table.widths) - 1))]]
    said = f'In {draft.the(slide, shape)}, insert a matching row below "{table.rows[at - 1][0].text}":{_spelled(rows)}'
    _insert(shape, at, rows)
    return said, [op("insert_rows", slide, id=shape.id, at=at + 1, rows=rows)]


def insert_row_in_merge(draft: Draft) -> Asked:
    slide, shape, table, y = _merged_label(draft)
    label, count = table.rows[y][0], len(table.widths) - 1
    row = ["", *["Train the support team", draft.pick(PEOPLE), *map(str, draft.story.numbers(count))][:count]]
    _insert(shape, y + 1, [row])
    table.rows[y + 1][0], label.span = COVERED, (label.span[0] + 1, 1)
    said = (
        f'In {draft.the(slide, shape)}, add a row to "{label.text}", as its second, so that the merged cell covers it'
        f" too. Format it like its neighbours. The other cells are:{_spelled([row[1:]])}"
    )
    return said, [op("insert_rows", slide, id=shape.id, at=y + 2, rows=[row])]


def delete_table_row(draft: Draft) -> Asked:
    slide, shape, table = pick_table(draft, is_labelled)
    at = draft.random.randrange(1, len(table.rows))
    label, the = table.rows.pop(at)[0].text, draft.the(slide, shape)
    table.heights = shape.box.height = ANY
    return draft.say(f'Remove the "{label}" row from {the}.', f'We have dropped "{label}". Delete its row in {the}.'), [
        op("delete_rows", slide, id=shape.id, rows=at + 1)
    ]


def add_table_column(draft: Draft) -> Asked:
    slide, shape, table = pick_table(draft, is_labelled)
    column = [draft.pick(("Target", "Forecast")), *map(str, draft.story.numbers(len(table.rows) - 1))]
    for row, text in zip(table.rows, column, strict=True):
        row.append(goals.cell_like(text, row[-1]))
    _refit(draft, shape)
    said = (
        f'Add a column "{column[0]}" on the right of {draft.the(slide, shape)}, formatted like its neighbour, with'
        f" {listed(column[1:])} from top to bottom. The table must stay on the slide."
    )
    return said, [op("insert_columns", slide, id=shape.id, columns=[column])]


def delete_table_column(draft: Draft) -> Asked:
    slide, shape, table = pick_table(draft, lambda one: is_labelled(one) and len(one.widths) > 2)
    at = draft.random.randrange(1, len(table.widths))
    said = f'Take the "{table.rows[0][at].text}" column out of {draft.the(slide, shape)}.'
    for row in table.rows:
        del row[at]
    _refit(draft, shape)
    return said, [op("delete_columns", slide, id=shape.id, columns=at + 1)]


def merge_cells(draft: Draft) -> Asked:
    slide, shape, table = pick_table(draft, lambda one: is_labelled(one) and len(one.widths) > 2)
    y, text = draft.random.randrange(1, len(table.rows)), draft.pick(("Not reported", "Figures pending"))
    row, count = table.rows[y], len(table.widths)
    row[1:] = [replace(goals.cell_like(text, *row[1:]), span=(1, count - 1)), *[COVERED] * (count - 2)]
    row[1].paragraphs[0].format = ANY  # it may well be centred
    said = (
        f"In {draft.the(slide, shape)}, merge all the cells to the"
        f' right of "{row[0].text}" into one that says only "{text}".'
    )
    return said, [
        op("merge_cells", slide, id=shape.id, row=y + 1, col=[2, count]),
        update(slide, shape, cells=[{"row": y + 1, "col": 2, "text": text}]),
    ]


def split_cells(draft: Draft) -> Asked:
    slide, shape, table, y = _merged_label(draft)
    label = table.rows[y][0]
    for row in table.rows[y + 1 : y + label.span[0]]:
        row[0] = goals.loose(Cell, paragraphs=[], span=(1, 1), covered=False)
    label.span = (1, 1)
    said = f'Unmerge the "{label.text}" cell in {draft.the(slide, shape)}. Its text stays in the top cell only.'
    return said, [op("split_cells", slide, id=shape.id, row=y + 1, col=1)]


def highlight_row(draft: Draft) -> Asked:
    slide, shape, table = pick_table(draft, is_labelled)
    y, rgb = draft.random.randrange(1, len(table.rows)), draft.pick(("FFF2CC", "E2F0D9", "FCE4D6"))
    for cell in table.rows[y]:
        cell.fill = rgb
        for paragraph in cell.paragraphs:
            goals.restyle(paragraph, bold=True)
    said = f'Highlight the "{table.rows[y][0].text}" row of {draft.the(slide, shape)}: fill #{rgb}, and bold text.'
    return said, [update(slide, shape, cells=[{"row": y + 1, "fill": f"#{rgb}", "bold": True}])]


def sort_table(draft: Draft) -> Asked:
    slide, shape, table = pick_table(draft, is_numeric)
    (head, *body), x = table.rows, draft.random.randrange(1, len(table.widths))
    if len({row[x].text for row in body}) < len(body):
        raise Unfit
    ordered = sorted(body, key=lambda row: -int(row[x].text))
    table.rows[1:] = [
        [goals.cell_like(moved.text, moved, there) for moved, there in zip(*pair, strict=True)]
        for pair in zip(ordered, body, strict=True)
    ]
    table.heights = ANY
    said = f'Sort the rows of {draft.the(slide, shape)} by "{head[x].text}", largest first.'
    return said, [update(slide, shape, rows=[[cell.text for cell in row] for row in table.rows])]


def add_total_row(draft: Draft) -> Asked:
    slide, shape, table = pick_table(draft, is_numeric)
    row = ["Total", *(str(sum(int(row[x].text) for row in table.rows[1:])) for x in range(1, len(table.widths)))]
    _insert(shape, len(table.rows), [row])
    for cell in table.rows[-1]:
        goals.restyle(cell.paragraphs[0], bold=True)
    table.look["switches"] = ANY  # the style's own total row is welcome
    said = f'Add a "Total" row to {draft.the(slide, shape)} that sums each column: like the rows above, but in bold.'
    return said, [
        op("insert_rows", slide, id=shape.id, rows=[row]),
        update(slide, shape, cells=[{"row": len(table.rows), "bold": True}]),
    ]


def new_table(draft: Draft) -> Asked:
    rows = [["Channel", "Owner", "Leads"]]
    rows += [[name, draft.pick(PEOPLE), str(*draft.story.numbers(1))] for name in draft.random.sample(CHANNELS, 3)]
    place = goals.under_title(draft.goal, "Title Only")
    draft.goal.slides.append(goals.new_slide(draft.goal, "Title Only", "Leads", goals.new_table(rows, place)))
    said = f'Add a last slide with the "Title Only" layout, titled "Leads", with this table:{_spelled(rows)}'
    return said, [{"op": "add_slide", "layout": "Title Only", "title": "Leads", "shapes": [{"rows": rows}]}]


def pick_table(draft: Draft, fits: Callable[[Table], bool]) -> tuple[Slide, Shape, Table]:
    slide, shape = draft.shape(lambda one: one.table and fits(one.table))
    return slide, shape, shape.table


def is_labelled(table: Table) -> bool:
    """Each row and column has a name of its own."""
    if table.merged or len(table.rows) < 3 or not 1 < len(table.widths) < 9:
        return False
    labels = [cell.text for cell in table.rows[0][1:]] + [row[0].text for row in table.rows[1:]]
    return all(map(is_quotable, labels)) and len(set(labels)) == len(labels)


def is_numeric(table: Table) -> bool:
    cells = [cell.text for row in table.rows[1:] for cell in row[1:]]
    return is_labelled(table) and all(text.isascii() and text.isdigit() and len(text) < 4 for text in cells)


def _merged_label(draft: Draft) -> tuple[Slide, Shape, Table, int]:
    """A table whose only merged cells run down its first column, and the row at which one of them starts."""

    def is_grouped(table: Table) -> bool:
        return table.merged and not any(cell.covered for row in table.rows for cell in row[1:])

    slide, shape, table = pick_table(draft, is_grouped)
    labels = [row[0].text for row in table.rows]
    starts = [y for y, row in enumerate(table.rows) if row[0].span[0] > 1 and labels.count(labels[y]) == 1]
    return slide, shape, table, draft.pick(y for y in starts if is_quotable(labels[y]))


def _insert(shape: Shape, at: int, rows: list[list[str]]) -> None:
    """New rows may take after any row near them, so banding by hand can go on."""
    table = shape.table
    near = table.rows[max(1, at - 2) : at + 1] or table.rows
    table.rows[at:at] = [
        [goals.cell_like(text, *(old[x] for old in near)) for x, text in enumerate(row)] for row in rows
    ]
    table.heights = shape.box.height = ANY


def _refit(draft: Draft, shape: Shape) -> None:
    room = max(draft.goal.size[0], shape.box.right) - shape.box.x + TOLERANCE
    shape.table.widths = rule("each wide enough to see", lambda widths: min(widths) >= 12)
    shape.box.width = rule("within the slide", lambda width: width <= room)


def _new_names(draft: Draft, table: Table, count: int) -> list[str]:
    taken = {row[0].text for row in table.rows}
    return draft.random.sample([name for name in (*REGIONS, *CHANNELS) if name not in taken][: count + 3], count)


def _spelled(rows: list[list[str]]) -> str:
    return "".join(f"\n{' | '.join(row)}" for row in rows)


KINDS = (
    *(edit_cell, add_table_rows, insert_table_row, insert_row_in_merge, delete_table_row, add_table_column),
    *(delete_table_column, merge_cells, split_cells, highlight_row, sort_table, add_total_row, new_table),
)
