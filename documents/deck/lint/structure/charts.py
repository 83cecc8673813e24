"""Faults of a chart: legal XML that PowerPoint refuses all the same."""

import math
from collections.abc import Iterator
from functools import partial

from ...rules import label_positions
from ...xml import PLOTS, C, Element, attribute, find, find_all, local, number
from .fault import Fault, removal, renumber, repeats


def chart_faults(chart: Element) -> Iterator[Fault]:
    area = find(chart, "c:chart/c:plotArea")
    if area is None:
        return
    axes = {attribute(child, "c:axId") for child in area if local(child).endswith("Ax")}
    for plot in area.iterchildren(*(C + name for name in PLOTS.split())):
        allowed = label_positions(plot)
        for position in plot.iter(C + "dLblPos"):
            if position.get("val") not in allowed:
                kind = f"{attribute(plot, 'c:grouping', default='')} {local(plot)}".strip()
                message = (
                    f"labels of a {kind} can't be placed {position.get('val')}; allowed: {', '.join(allowed) or 'none'}"
                )
                yield Fault("label_position", message, mend=removal(position))
        used = {reference.get("val") for reference in find_all(plot, "c:axId")}
        if used and len(used & axes) < 2:
            yield Fault("chart_data", f"a {local(plot)} is drawn on an axis that the chart lacks")
    indexes = [index for series in area.iter(C + "ser") for index in find_all(series, "c:idx")]
    for index in repeats(indexes, lambda index: index.get("val")):
        message = f"two series have the index {index.get('val')}"
        yield Fault("duplicate_id", message, mend=partial(renumber, index, "val", indexes, 0), severity="medium")
    for cache in area.iter(C + "numCache", C + "numLit"):
        count = number(attribute(cache, "c:ptCount"), math.inf)
        for point in cache.iterchildren(C + "pt"):
            if not _is_number(value := point.findtext(C + "v") or ""):
                yield Fault("chart_data", f'the chart value "{value[:30]}" is not a number', mend=removal(point))
            elif number(point.get("idx")) >= count:
                yield Fault(
                    "chart_data", f"a series has a point at index {point.get('idx')}, but counts only {count:g}"
                )


def _is_number(value: str) -> bool:
    """An empty value and Excel's errors, such as #N/A, are gaps that PowerPoint itself writes."""
    try:
        return not value or value.startswith("#") or math.isfinite(float(value))
    except ValueError:
        return False
