"""Makes and changes charts. A new chart is an edit of an empty one, or of a copy of its template."""

from collections.abc import Sequence

from ..charts import (
    MAX_POINTS,
    PAIRED,
    ROUND,
    all_series,
    cached,
    channel,
    named_axes,
    plot_type,
    read_chart,
    series_name,
    shows_shares,
)
from ..deck import Slide
from ..geometry import Placement
from ..package import OFFICE_TYPE
from ..xml import C, Element, attribute, drop, find, find_all, number, put, remove, serialize
from .batch import Batch, find_shape
from .chart_data import CHANNELS, Data, open_workbook, save_workbook, slots_of, write_data
from .chart_extended import edit_extended
from .chart_labels import write_shares
from .chart_plots import accent, arrange, new_series, new_space, role_of, set_stacking, switch
from .chart_style import color_point, style_chart, style_series
from .cloning import Cloner
from .placing import placement
from .schema import EditError, field, not_allowed, quote
from .values import Spec, changed
from .workbook import Workbook

Pairing = list[tuple[int | None, Spec, str]]  # for each series to be: the one that it was, its changes, their field


def new_chart(batch: Batch, slide: Slide, spec: Spec) -> tuple[str, Placement | None]:
    """The new chart's part, and its template's place."""
    package, spec = slide.deck.package, dict(spec)
    if template := spec.pop("template", None):
        with field("template"):
            source = batch.slide(template["slide"], source=template.get("source"))
            charts = [shape for shape in source.shapes() if shape.kind == "chart" and shape.part]
            if not charts or ("id" not in template and len(charts) > 1):
                raise EditError(
                    f"give the id of a chart. That slide has: {', '.join(str(c.id) for c in charts) or 'none'}"
                )
            model = find_shape(source, template["id"], shapes=charts) if "id" in template else charts[0]
            if source.deck.package.xml(model.part or "").tag != C + "chartSpace":
                raise EditError("charts of this kind cannot be templates. Use copy_shapes")
        part = Cloner(source.deck, slide.deck).part(model.part or "")
        edit_chart(slide, part, spec, renew="series" in spec)
        return part, placement(model)
    if not spec.get("series"):
        raise EditError('is required: give [{"name": ..., "values": [...]}], or a template', "series")
    part = package.add("ppt/charts/chart.xml", OFFICE_TYPE + "drawingml.chart+xml", serialize(new_space()))
    keyed = len(spec["series"]) > 1 or spec.get("type") in ROUND
    defaults = {"type": "column", "legend": "bottom" if keyed else "none", "size": 14, "color": "tx1"}
    edit_chart(slide, part, defaults | spec, renew=True)
    return part, None


def edit_chart(slide: Slide, part: str | None, spec: Spec, renew: bool = False) -> None:
    """With `renew`, the series are new data, and nothing of the old stays in the chart or its workbook."""
    package = slide.deck.package
    if not part:
        raise EditError("this chart is damaged: its part is missing. Delete it and add another")
    if "template" in spec:
        raise EditError("is only for a new chart", "template")
    now = read_chart(package, part, slide.design.theme)
    spec = spec if renew else changed(now, spec)
    pairing = _pair(now.get("series", []), spec, renew)
    if find(space := package.xml(part), "c:chart/c:plotArea") is None:
        edit_extended(package, part, spec, pairing)
        return
    old = all_series(space)
    slots, before = [slots_of(one) for one in old], [_data(one, now, {}, {}, role_of(one)[0]) for one in old]
    series, roles = _series(old, pairing, spec.get("type"), now["type"])
    data = []
    for (index, changes, name), (kind, _) in zip(pairing, roles, strict=True):
        with field(name):
            data.append(_data(None if index is None or renew else old[index], now, spec, changes, kind))
    if series != old or roles != [role_of(one) for one in old]:
        arrange(space, series, roles, spec.get("stacking"))
    if "stacking" in spec:
        set_stacking(space, spec["stacking"])
    book, rewritten = None, renew or data != before or bool(spec.get("embed") and "linked" in now)
    if rewritten:
        _check_lengths(data, pairing, before)
        book = None if renew else open_workbook(package, part, spec.get("embed", False))
    fresh = rewritten and book is None
    if rewritten:
        write_data(book := book or Workbook.blank(), series, data, [] if fresh else slots)
        _follow_points(space, series, data, before, pairing, renew)
    style_chart(space, spec)
    for one, (_, changes, name) in zip(series, pairing, strict=True):
        with field(name):
            style_series(one, changes)
    relabelled = "labels" in spec or any("labels" in changes for _, changes, _ in pairing)
    if any(map(shows_shares, series)) and (rewritten or relabelled or series != old):
        if not (book := book or open_workbook(package, part, spec.get("embed", False))):
            write_data(book := Workbook.blank(), series, data, [])
            fresh = True
        write_shares(space, book)
    if book:
        save_workbook(package, part, book, fresh)


def _pair(now: Sequence[Spec], spec: Spec, renew: bool) -> Pairing:
    names = [series["name"] for series in now]
    pairing: Pairing = [(index, {}, "series") for index in range(len(now))]
    if "series" in spec:
        given, free, sources = spec["series"], list(range(len(now))), {}
        for place, one in enumerate(() if renew else given):
            if same := [index for index in free if names[index] == one.get("name")]:
                sources[place] = free.pop(free.index(place if place in same else same[0]))
        is_subset = bool(free) and len(sources) == len(given)
        if is_subset and any(one != now[sources[n]] and len(one) > 1 for n, one in enumerate(given)):
            missing = quote([names[index] for index in free])
            raise EditError(
                f'this leaves out {missing}. Use edit_series to change some, with "delete": true to remove one',
                "series",
            )
        sources |= dict(zip((place for place in range(len(given)) if place not in sources), free, strict=False))
        pairing = [(sources.get(place), one, f"series[{place}]") for place, one in enumerate(given)]
    for place, one in enumerate(spec.get("edit_series", ())):
        current = [own.get("name", index is not None and names[index]) for index, own, _ in pairing]
        if one.get("name") in current:
            at = current.index(one.get("name"))
            pairing[at] = pairing[at][0], {**pairing[at][1], **one}, f"edit_series[{place}]"
        elif "values" in one and not one.get("delete"):
            pairing.append((None, one, f"edit_series[{place}]"))
        else:
            raise not_allowed(one.get("name"), map(quote, names), f"edit_series[{place}]", "name")
    pairing = [
        (index, one if index is None or renew else changed(now[index], one), name)
        for index, one, name in pairing
        if not one.get("delete")
    ]
    if not pairing and (now or "series" in spec):
        raise EditError("a chart needs at least one series", "series")
    return pairing


def _series(
    old: list[Element], pairing: Pairing, kind: str | None, main: str
) -> tuple[list[Element], list[tuple[str, int]]]:
    """The element and the role of each series to be. A new type for the chart is for the series that had the old."""
    series, roles = [], []
    indexes = {int(number(attribute(one, "c:idx"))) for one in old}
    for index, changes, name in pairing:
        was, axis = (main, 1) if index is None else role_of(old[index])
        own = changes.get("type", kind if kind and was == main else was)
        roles.append((own, changes.get("axis", 1 if own in ROUND else axis)))
        if index is None:
            indexes.add(free := min(set(range(len(indexes) + 1)) - indexes))
            with field(name if "type" in changes else ""):
                series.append(
                    new_series(next((one for one in reversed(old) if role_of(one)[0] == own), None), own, free)
                )
        else:
            series.append(old[index])
    return series, roles


def _data(series: Element, now: Spec, spec: Spec, changes: Spec, kind: str) -> Data:
    old = {} if series is None else {name: cached(channel(series, name)) for name in CHANNELS}
    if series is None and "values" not in changes:
        raise EditError("is required for a new series", "values")
    name = "" if series is None else series_name(series)
    values = changes.get("values", old.get("values", []))
    categories = spec.get("categories") or old.get("categories") or now.get("categories")
    data: Data = {"name": [changes.get("rename", changes.get("name", name))], "values": values}
    if kind in PAIRED:
        numeric = categories and all(isinstance(category, int | float) for category in categories)
        data["x"] = changes.get("x") or old.get("x") or (numeric and categories) or list(range(1, len(values) + 1))
    elif categories or old.get("x"):
        data["categories"] = categories or old["x"]
    if kind == "bubble":
        data["sizes"] = changes.get("sizes") or old.get("sizes") or [1] * len(values)
    return data


def _check_lengths(data: Sequence[Data], pairing: Pairing, before: Sequence[Data]) -> None:
    for own, (_, _, name) in zip(data, pairing, strict=True):
        if own in before:
            continue
        if len(own["values"]) > MAX_POINTS:
            raise EditError(f"a series may have {MAX_POINTS:,} points at most", name, "values")
        depths = {len(one) if isinstance(one, list) else -1 for one in own.get("categories", ())}
        if len(depths) > 1 or 0 in depths:
            raise EditError("give each category the same number of levels", "categories")
        for key in ("categories", "x", "sizes"):
            if key in own and len(own[key]) != len(own["values"]):
                raise EditError(
                    f"{quote(own['name'][0])} has {len(own['values'])} values for {len(own[key])} {key}."
                    " Give one for each, with null for a gap",
                    name,
                    "values",
                )


def _follow_points(
    space: Element,
    series: Sequence[Element],
    data: Sequence[Data],
    before: Sequence[Data],
    pairing: Pairing,
    renew: bool,
) -> None:
    """A point's own colour or label follows its category. A template's own words and limits do not fit new data."""
    for one, own, (index, _, _) in zip(series, data, pairing, strict=True):
        was = [] if index is None or renew else before[index].get("categories", [])
        categories = own.get("categories", [])
        moved = len(was) != len(categories) or sorted(map(str, was)) == sorted(map(str, categories))
        names = set(map(str, was))
        follows = moved and len(names) == len(was) and not names.isdisjoint(map(str, categories))
        for point in [*find_all(one, "c:dPt"), *find_all(one, "c:dLbls/c:dLbl")]:
            at = int(number(attribute(point, "c:idx")))
            if follows and at < len(was):
                at = categories.index(was[at]) if was[at] in categories else MAX_POINTS
                put(point, switch("idx", at))
            if at >= len(own["values"]) or (renew and find(point, "c:tx") is not None):
                remove([point])
        if plot_type(one.getparent()) in ROUND:
            colored = {attribute(point, "c:idx") for point in find_all(one, "c:dPt")}
            for at in range(len(own["values"])) if colored or index is None else ():
                if str(at) not in colored:
                    color_point(one, at, accent(at))
    for axis in named_axes(space).values() if renew else ():
        drop(axis, "majorUnit minorUnit")
        from_zero = number(attribute(axis, "c:scaling/c:min")) == 0
        negative = any((value or 0) < 0 for own in data for value in own["values"])
        drop(find(axis, "c:scaling"), "max" if from_zero and not negative else "max min")
    if len(series) != len(before):
        drop(find(space, "c:chart/c:legend"), "legendEntry")
