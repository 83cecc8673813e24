"""Tasks on charts. Whenever the data change, the workbook behind the chart must change with them."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

from ..checks.charts import IN_STEP, show_number
from ..checks.compare import ANY, one_of, rule
from ..checks.snapshot import Chart, Series, Shape, Slide
from ..decks.story import CHANNELS, NEW_NAMES
from . import goals
from .draft import Asked, Draft, Op, is_quotable, listed, quoted, update

_ANY_WORKBOOK = {"embed": True}  # without it, the tools refuse a workbook in a format that they cannot patch
_SIDES = {"t": "top", "r": "right", "l": "left"}


def update_chart_value(draft: Draft) -> Asked:
    slide, shape, chart = pick_chart(draft)
    said, change = change_one_value(draft, chart)
    return f"In {draft.the(slide, shape)}, {said}.", [update(slide, shape, chart=change)]


def add_chart_category(draft: Draft) -> Asked:
    slide, shape, chart = pick_chart(draft)
    values = draft.story.numbers(len(chart.series))
    name = draft.pick(name for name in ("Other", "Forecast") if name not in chart.series[0].categories)
    for series, value in zip(chart.series, values, strict=True):
        goals.set_values(series, [*series.values, value], [*series.categories, name])
        series.look["points"] = ANY
    figures = listed(f'{value} for "{series.name}"' for series, value in zip(chart.series, values, strict=True))
    said = f'Extend {draft.the(slide, shape)} with a last category, "{name}": {figures}.'
    return said, [update(slide, shape, chart=data_of(chart) | _ANY_WORKBOOK)]


def add_chart_series(draft: Draft) -> Asked:
    slide, shape, chart = pick_chart(draft, has_axes)
    last, name = chart.series[-1], draft.pick(("Target", "Budget"))
    values = draft.story.numbers(len(last.values))
    chart.series.append(replace(last, name=name, values=values, color=ANY, labels=ANY, label_look=ANY, look=ANY))
    said = f'Add a series "{name}" to {draft.the(slide, shape)}, after the others, with the values {listed(values)}.'
    return said, [_edit_series(slide, shape, name, values=values)]


def delete_chart_series(draft: Draft) -> Asked:
    slide, shape, chart = pick_chart(draft, lambda one: len(one.series) > 2)
    colors = [series.color for series in chart.series]
    gone = chart.series.pop(draft.random.randrange(len(chart.series)))
    for series, shifted in zip(chart.series, colors, strict=False):
        series.color = one_of(series.color, shifted)  # as when its column is deleted in the workbook
    said = f'Remove the "{gone.name}" series from {draft.the(slide, shape)}.'
    return said, [_edit_series(slide, shape, gone.name, delete=True)]


def rename_chart_series(draft: Draft) -> Asked:
    slide, shape, chart = pick_chart(draft, lambda one: len(one.series) > 1)
    series, name = draft.pick(chart.series), draft.pick(NEW_NAMES)
    old, series.name = series.name, name
    said = f'In {draft.the(slide, shape)}, the series "{old}" should be called "{name}".'
    return said, [_edit_series(slide, shape, old, rename=name)]


def color_chart_series(draft: Draft) -> Asked:
    slide, shape, chart = pick_chart(draft, _has_bars)
    series, (color, rgb) = draft.pick(chart.series), draft.color()
    series.color = rgb
    said = f'Colour the "{series.name}" bars {color} in {draft.the(slide, shape)}.'
    return said, [_edit_series(slide, shape, series.name, color=f"#{rgb}")]


def retitle_chart(draft: Draft) -> Asked:
    (slide, shape, chart), text = pick_chart(draft), f"{draft.story.year} at a glance"
    chart.title = [goals.like(text, *chart.title)] if chart.title else goals.lines(text)
    said = f'Give {draft.the(slide, shape)} the chart title "{text}". The title of the slide stays.'
    return said, [update(slide, shape, chart={"title": text})]


def move_legend(draft: Draft) -> Asked:
    slide, shape, chart = pick_chart(draft, lambda one: one.legend)
    chart.legend = side = draft.pick(side for side in _SIDES if side != chart.legend)
    said = f"Move the legend of {draft.the(slide, shape)} to the {_SIDES[side]}."
    return said, [update(slide, shape, chart={"legend": _SIDES[side]})]


def scale_axis(draft: Draft) -> Asked:
    slide, shape, chart = pick_chart(draft, lambda one: has_axes(one) and one.axes["y"]["visible"])
    highest = max(map(sum, zip(*(series.values for series in chart.series), strict=True)))  # pyright: ignore
    top, title = 100 * (int(highest) // 100 + 1), draft.pick(("Units", "Thousands"))
    chart.axes["y"] |= {"min": 0, "max": top, "title": title}
    said = f'Fix the value axis of {draft.the(slide, shape)} to run from 0 to {top}, and give it the title "{title}".'
    return said, [update(slide, shape, chart={"y_axis": {"min": 0, "max": top, "title": title}})]


def label_values(draft: Draft) -> Asked:
    slide, shape, chart = pick_chart(draft, lambda one: _has_bars(one) and one.series[0].stacking == "none")
    for series in chart.series:
        series.labels = [show_number(value or 0, "0.0") for value in series.values]
        series.label_look = rule("outside the end", lambda look: look.get("position") in ("outEnd", None))
    said = f"Show the value just past the end of every bar in {draft.the(slide, shape)}, with one decimal place."
    return said, [
        update(slide, shape, chart={"labels": {"show": ["value"], "position": "outside_end", "format": "0.0"}})
    ]


def percent_labels(draft: Draft) -> Asked:
    def is_stacked(chart: Chart) -> bool:
        return all(one.type == "column" and one.stacking != "none" and min(one.values) > 0 for one in chart.series)  # pyright: ignore

    slide, shape, chart = pick_chart(draft, is_stacked)
    columns: list[Any] = list(zip(*(series.values for series in chart.series), strict=True))
    for index, series in enumerate(chart.series):
        shares = [column[index] / sum(column) for column in columns]
        series.labels = [one_of(show_number(share, "0%"), f"{share:.0%}") for share in shares]
        series.label_look = ANY
    chart.other_sheets = ANY
    said = (
        f"In {draft.the(slide, shape)}, label every segment with its share of its column, as a whole percentage such"
        " as 42%. The columns keep their data and their heights."
    )
    return said, [update(slide, shape, chart={"labels": {"show": ["percent"]}})]


def change_chart_type(draft: Draft) -> Asked:
    slide, shape, chart = pick_chart(draft, lambda one: _has_bars(one) and one.series[0].stacking == "none")
    for series in chart.series:
        _make_line(series)
    chart.axes = {"x": ANY, "y": ANY}
    said = f"Show {draft.the(slide, shape)} as a line chart instead. Keep its data, place, legend and any title."
    return said, [update(slide, shape, chart={"type": "line"})]


def second_value_axis(draft: Draft) -> Asked:
    def is_pair(chart: Chart) -> bool:
        return [(series.type, series.stacking) for series in chart.series] == [("column", "none")] * 2

    slide, shape, chart = pick_chart(draft, is_pair)
    series = chart.series[-1]
    _make_line(series)
    series.axis, chart.axes["y2"] = 2, rule("a visible axis", lambda axis: bool(axis and axis["visible"]))
    the = draft.the(slide, shape)
    return draft.say(
        f'In {the}, plot "{series.name}" as a line on a second value axis, on the right.',
        f'"{series.name}" needs its own scale in {the}. Make it a line, against a secondary value axis.',
    ), [_edit_series(slide, shape, series.name, type="line", axis=2)]


def new_chart(draft: Draft) -> Asked:
    kind, categories = draft.pick(("column", "line", "pie")), draft.random.sample(CHANNELS, 4)
    data = {name: draft.story.numbers(4) for name in ("Leads", "Wins")[: 1 if kind == "pie" else 2]}
    shape = goals.new_chart(kind, categories, data, goals.under_title(draft.goal, "Title Only"))
    draft.goal.slides.append(goals.new_slide(draft.goal, "Title Only", "Pipeline", shape))
    said = (
        f'Add a last slide with the "Title Only" layout, titled "Pipeline", with an editable'
        f" {'clustered column' if kind == 'column' else kind} chart. {_spelled(categories, data)}"
    )
    return said, [add_chart_slide("Pipeline", {"type": kind, **data_of(shape.chart)})]


def chart_from_template(draft: Draft) -> Asked:
    slide, model, _ = pick_chart(draft, lambda one: has_axes(one) and one.title)
    chart, categories = deepcopy(model.chart), draft.random.sample(CHANNELS, 4)
    for series, name in zip(chart.series, draft.random.sample(NEW_NAMES, len(chart.series)), strict=True):
        series.name = name
        goals.set_values(series, draft.story.numbers(4), categories)
    chart.title, chart.other_sheets = [goals.like("Leads by channel", *chart.title)], ANY
    shape = goals.new_shape("chart", goals.under_title(draft.goal, "Title Only"), chart=chart)
    draft.goal.slides.append(goals.new_slide(draft.goal, "Title Only", "Pipeline", shape))
    said = (
        f'Add a last slide with the "Title Only" layout, titled "Pipeline", with a chart that looks exactly like'
        f' {draft.the(slide, model)}, but has the chart title "Leads by channel" and its own data.'
        f" {_spelled(categories, {series.name: series.values for series in chart.series})}"
    )
    spec = {"template": {"slide": slide.number, "id": model.id}, "title": "Leads by channel", **data_of(chart)}
    return said, [add_chart_slide("Pipeline", spec)]


def pick_chart(draft: Draft, fits: Callable[[Chart], object] = bool) -> tuple[Slide, Shape, Chart]:
    slide, shape = draft.shape(lambda one: one.chart and _is_plain(one.chart) and fits(one.chart))
    return slide, shape, shape.chart


def change_one_value(draft: Draft, chart: Chart) -> tuple[str, dict[str, Any]]:
    series = draft.pick(chart.series)
    values, at = list(series.values), draft.random.randrange(len(series.values))
    values[at] = number = int(values[at] or 0) + draft.random.randint(5, 30)
    goals.set_values(series, values)
    said = f'"{series.name}" for "{series.categories[at]}" should be {number}'
    return said, {"edit_series": [{"name": series.name, "values": values}], **_ANY_WORKBOOK}


def data_of(chart: Chart) -> dict[str, Any]:
    series = [{"name": one.name, "values": one.values} for one in chart.series]
    return {"categories": chart.series[0].categories, "series": series}


def add_chart_slide(title: str, chart: dict[str, Any]) -> Op:
    return {"op": "add_slide", "layout": "Title Only", "title": title, "shapes": [{"chart": chart}]}


def has_axes(chart: Chart) -> bool:
    return chart.series[0].type != "pie"


def _has_bars(chart: Chart) -> bool:
    return chart.series[0].type in ("column", "bar")


def _is_plain(chart: Chart) -> bool:
    """Of one common type, with a workbook, whole data, and names that tell its series and categories apart."""
    if not 0 < len(chart.series) <= 6 or chart.workbook != IN_STEP or "y2" in chart.axes:
        return False
    first = chart.series[0]
    names = [*first.categories, *(series.name for series in chart.series)]
    alike = all((one.type, len(one.values)) == (first.type, len(first.categories)) for one in chart.series)
    whole = not any(None in series.values for series in chart.series)
    named = all(map(is_quotable, names)) and len(set(names)) == len(names) and 1 < len(first.categories) <= 12
    return first.type in ("column", "bar", "line", "pie") and alike and whole and named


def _make_line(series: Series) -> None:
    series.type, series.color, series.look, series.label_look = "line", ANY, ANY, ANY


def _edit_series(slide: Slide, shape: Shape, name: str, **changes: Any) -> Op:
    return update(slide, shape, chart={"edit_series": [{"name": name, **changes}], **_ANY_WORKBOOK})


def _spelled(categories: Sequence[str], data: Mapping[str, Sequence[Any]]) -> str:
    rows = "".join(f'\n"{name}": {", ".join(map(str, values))}' for name, values in data.items())
    return f"The categories are {quoted(categories)}, and the series:{rows}"


KINDS = (
    *(update_chart_value, add_chart_category, add_chart_series, delete_chart_series, rename_chart_series),
    *(color_chart_series, retitle_chart, move_legend, scale_axis, label_values, percent_labels, change_chart_type),
    *(second_value_axis, new_chart, chart_from_template),
)
