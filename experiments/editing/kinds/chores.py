"""Chores of several steps, some across two decks."""

from copy import deepcopy

from ..checks.compare import ANY, one_of
from ..checks.snapshot import Shape, Slide, Snapshot
from ..decks.story import HEADLINES, NEW_NAMES
from . import charts, goals, tables, text
from .draft import SISTER_FILE, Asked, Draft, Unfit, is_quotable, listed, op, update
from .slides import CONTENT_LAYOUT, is_removable


def copy_and_update(draft: Draft) -> Asked:
    slide, shape, _ = charts.pick_chart(draft)
    twin, title = goals.duplicate(deepcopy(slide)), draft.pick(HEADLINES)
    twin.number += 1
    goals.retitle(twin, title)
    change, spec = charts.change_one_value(draft, twin.shapes[slide.shapes.index(shape)].chart)
    draft.goal.slides.insert(slide.number, twin)
    said = (
        f'Duplicate {draft.where(slide)} right after itself, with any notes, and title the copy "{title}". In the'
        f" copy's chart, {change}. The original must not change."
    )
    return said, [
        op("copy_slide", slide),
        op("update", twin, shapes=[{"id": "title", "text": title}, {"id": shape.id, "chart": spec}]),
    ]


def add_agenda(draft: Draft) -> Asked:
    chosen = draft.goal.slides[1:6]
    titles = [slide.title.text for slide in chosen if slide.title and is_quotable(slide.title.text)]
    if not 2 < len(titles) == len(chosen):
        raise Unfit
    draft.goal.slides.insert(1, goals.new_slide(draft.goal, CONTENT_LAYOUT, "Agenda", goals.bullet_list(*titles)))
    said = (
        f'Insert a "{CONTENT_LAYOUT}" slide titled "Agenda" as the second slide. Its bullets are the titles of what'
        f" are now slides 2 to {len(titles) + 1}."
    )
    return said, [{"op": "add_slide", "layout": CONTENT_LAYOUT, "at": 2, "title": "Agenda", "body": titles}]


def split_slide(draft: Draft) -> Asked:
    slide, body = draft.shape(lambda one: text.is_list(one) and len(one.paragraphs) > 3)
    if not slide.title or not is_quotable(slide.title.text) or body.paragraphs[-2].format["level"]:
        raise Unfit
    twin, title = goals.duplicate(deepcopy(slide)), f"{slide.title.text} (continued)"
    rest = twin.shapes[slide.shapes.index(body)]
    twin.number, twin.notes, twin.new = slide.number + 1, ANY, True
    goals.retitle(twin, title)
    body.paragraphs, rest.paragraphs = body.paragraphs[:-2], rest.paragraphs[-2:]
    draft.goal.slides.insert(slide.number, twin)
    said = (
        f"There is too much on {draft.where(slide)}. Move its last two bullets, formatting and all, to a copy of the"
        f' slide right after it, titled "{title}".'
    )
    kept, moved = ([point.text for point in shape.paragraphs] for shape in (body, rest))
    changes = [{"id": "title", "text": title}, {"id": body.id, "text": moved}]
    return said, [op("copy_slide", slide), update(slide, body, text=kept), op("update", twin, shapes=changes)]


def table_to_chart(draft: Draft) -> Asked:
    slide, shape, table = tables.pick_table(draft, tables.is_numeric)
    head, *body = table.rows
    data = {head[x].text: [int(row[x].text) for row in body] for x in range(1, len(head))}
    chart = goals.new_chart("column", [row[0].text for row in body], data, goals.under_title(draft.goal, "Title Only"))
    said = (
        f'Chart {draft.the(slide, shape)} on a new "Title Only" slide right after it, titled "At a glance": editable'
        " clustered columns, with a category for each row and a series for each column."
    )
    draft.goal.slides.insert(slide.number, goals.new_slide(draft.goal, "Title Only", "At a glance", chart))
    add = charts.add_chart_slide("At a glance", {"type": "column", **charts.data_of(chart.chart)})
    return said, [add | {"at": slide.number + 1}]


def prepare_for_client(draft: Draft) -> Asked:
    deck, new = draft.goal, draft.pick(NEW_NAMES)
    hidden = [slide for slide in deck.slides if slide.hidden]
    if not hidden or not all(map(is_removable, hidden)):
        raise Unfit
    deck.slides = [slide for slide in deck.slides if not slide.hidden]
    ops = [op("update", slide, notes="") for slide in deck.slides if slide.notes]
    for slide in deck.slides:
        slide.notes = []
    text.rename(deck.slides, old := text.pick_name(draft, deck.slides, least=1), new)
    said = (
        "Get this ready for the client: delete the hidden slides, remove all speaker notes, and replace our code name"
        f' "{old}" with "{new}" everywhere.'
    )
    ops.append({"op": "delete_slide", "slide": [slide.number for slide in hidden]})
    return said, [*ops, {"op": "replace_text", "find": old, "replace": new}]


def import_slide(draft: Draft) -> Asked:
    theirs, after = draft.pick(draft.other_deck().slides[1:]), draft.slide()
    draft.goal.slides.insert(after.number, goals.duplicate(theirs))
    said = (
        f"Bring slide {theirs.number} of {SISTER_FILE} into this deck, with any notes,"
        f" right after {draft.where(after)}."
    )
    return said, [op("copy_slide", theirs, source=SISTER_FILE, to=after.number + 1)]


def merge_decks(draft: Draft) -> Asked:
    theirs = sorted(draft.random.sample(draft.other_deck().slides[1:], 2), key=lambda slide: slide.number)
    gone, title = draft.slide(is_removable), draft.pick(HEADLINES)
    numbers = [slide.number for slide in theirs]
    goals.retitle(theirs[0], title)
    draft.goal.slides[gone.number - 1 : gone.number] = map(goals.duplicate, theirs)
    said = (
        f"Replace {draft.where(gone)} with slides {listed(numbers)} of {SISTER_FILE}, with any notes they have. Then"
        f' retitle the first of the two "{title}".'
    )
    return said, [
        op("delete_slide", gone),
        {"op": "copy_slide", "source": SISTER_FILE, "slide": numbers, "to": gone.number},
        op("update", gone, shapes=[{"id": "title", "text": title}]),
    ]


def refresh_table(draft: Draft) -> Asked:
    source, fresh = _only(draft.other_deck(), "table")
    slide, shape, table = tables.pick_table(draft, tables.is_numeric)
    table.rows = [
        [goals.cell_like(new.text, old) for old, new in zip(*rows, strict=True)]
        for rows in zip(table.rows, fresh.table.rows, strict=True)
    ]
    said = (
        f"Slide {source.number} of {SISTER_FILE} has newer numbers."
        f" Put them into {draft.the(slide, shape)}, in our formatting."
    )
    return said, [update(slide, shape, rows=[[cell.text for cell in row] for row in table.rows])]


def refresh_chart(draft: Draft) -> Asked:
    source, fresh = _only(draft.other_deck(), "chart")
    slide, shape, chart = charts.pick_chart(draft, lambda one: one.series[0].stacking == "stacked")
    colors = [series.color for series in chart.series]
    for ours, theirs in zip(chart.series, fresh.chart.series, strict=True):
        ours.name, ours.color = theirs.name, one_of(*colors)  # a colour may stay with its place or with its name
        goals.set_values(ours, theirs.values)
    said = (
        f"Replace the data in {draft.the(slide, shape)}, series names too, with that of the chart on slide"
        f" {source.number} of {SISTER_FILE}. Our chart keeps its look and its title."
    )
    return said, [update(slide, shape, chart=charts.data_of(chart))]


def import_picture(draft: Draft) -> Asked:
    source, picture = _only(draft.other_deck(), "picture")
    slide = goals.new_slide(
        draft.goal, "Title Only", "The site", goals.new_shape("picture", picture.box, image=picture.image)
    )
    draft.goal.slides.append(slide)
    said = (
        f'Add a last slide with the "Title Only" layout, titled "The site", and put on it the picture from slide'
        f" {source.number} of {SISTER_FILE}, at the size and in the place that it has there."
    )
    return said, [
        {"op": "add_slide", "layout": "Title Only", "title": "The site"},
        op("copy_shapes", source, source=SISTER_FILE, ids=[picture.id], to=len(draft.goal.slides)),
    ]


def _only(deck: Snapshot, kind: str) -> tuple[Slide, Shape]:
    (found,) = [(slide, shape) for slide in deck.slides for shape in slide.shapes if shape.kind == kind]
    return found


KINDS = (
    *(copy_and_update, add_agenda, split_slide, table_to_chart, prepare_for_client, import_slide, merge_decks),
    *(refresh_table, refresh_chart, import_picture),
)
