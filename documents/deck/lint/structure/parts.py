"""Faults that any part can have: links that lead nowhere, and values or orders that the schema forbids."""

import re
from collections.abc import Iterator
from functools import partial

from ...package import Package, relationships_part
from ...xml import NAMESPACES, A, C, Element, P, local, ranks_in
from .fault import Fault, removal, repeats

_LINK_ATTRIBUTES = "//@r:*"
_WHOLE_NUMBER, _COLOR = re.compile(r"[-+]?\d{1,18}"), re.compile("[0-9A-Fa-f]{6}")
_FAR = 27273042316900  # the schema's largest coordinate
_POSITION, _EXTENT, _SIZE = (-_FAR, _FAR), (0, _FAR), (100, 400000)
_RANGES = {
    **dict.fromkeys((A + "off", A + "chOff"), {"x": _POSITION, "y": _POSITION}),
    **dict.fromkeys((A + "ext", A + "chExt"), {"cx": _EXTENT, "cy": _EXTENT}),
    **dict.fromkeys((A + "rPr", A + "endParaRPr", A + "defRPr"), {"sz": _SIZE}),
    A + "xfrm": {"rot": (-(2**31), 2**31 - 1)},
    A + "ln": {"w": (0, 20116800)},
    A + "gridCol": {"w": _POSITION},
    A + "tr": {"h": _POSITION},
    P + "sldSz": dict.fromkeys(("cx", "cy"), (914400, 51206400)),
}
# Elements whose children come in a fixed order, each at most once.
_SEQUENCES = (
    *(P + name for name in ("sp", "spPr", "grpSpPr", "blipFill")),
    *(A + name for name in ("xfrm", "ln", "rPr", "pPr", "bodyPr", "tc", "tcPr", "r")),
    *(C + name for name in ("spPr", "chart", "catAx", "valAx")),
)


def link_faults(package: Package, part: str) -> Iterator[Fault]:
    links = package.relationships(part)
    if links and len(entries := package.xml(relationships_part(part))) > len(links):
        for entry in repeats(entries, lambda entry: entry.get("Id")):
            yield Fault(
                "broken_relationship", f"two relationships of {part or 'the package'} have the id {entry.get('Id')}"
            )
    for link in links.values():
        if not link.external and link.target not in package:
            tolerated = link.kind == "hyperlink" or link.target.endswith("/NULL")  # PowerPoint writes these itself
            message = f"{part or 'the package'} refers to {link.target}, which is not in the file"
            yield Fault("missing_part", message, severity="low" if tolerated else "high")


def xml_faults(package: Package, part: str) -> Iterator[Fault]:
    root, links = package.xml(part), package.relationships(part)
    for value in root.xpath(_LINK_ATTRIBUTES, namespaces=NAMESPACES):
        if value and value not in links:
            element = value.getparent()
            mend = removal(element) if local(element).startswith("hlink") else None
            yield Fault(
                "broken_relationship",
                f"{local(element)} in {part} uses {value}, which is no relationship",
                element,
                mend,
            )
    for element in root.iter(*_RANGES):
        for name, (lowest, highest) in _RANGES[element.tag].items():
            value = element.get(name)
            if value is not None and not (_WHOLE_NUMBER.fullmatch(value) and lowest <= int(value) <= highest):
                message = (
                    f'{local(element)} has {name}="{value[:30]}": it takes a whole number from {lowest} to {highest}'
                )
                yield Fault("invalid_value", message, element, _rounding(element, name, lowest, highest))
    for element in root.iter(A + "srgbClr"):
        if not _COLOR.fullmatch(value := element.get("val", "")):
            mend = partial(element.set, "val", value[1:]) if _COLOR.fullmatch(value.removeprefix("#")) else None
            yield Fault("invalid_value", f'"{value[:30]}" is not a colour of six hexadecimal digits', element, mend)
    for element in root.iter(*_SEQUENCES):
        if len(element) > 1:
            yield from _order_faults(element)


def _rounding(element: Element, name: str, lowest: int, highest: int) -> partial[None] | None:
    try:
        value = round(float(element.get(name)))
    except (ValueError, OverflowError):
        return None
    return partial(element.set, name, str(value)) if lowest <= value <= highest else None


def _order_faults(parent: Element) -> Iterator[Fault]:
    ranks = ranks_in(local(parent))
    known = [child for child in parent if local(child) in ranks and child.tag != C + "extLst"]  # Office misplaces it
    order = [ranks[local(child)] for child in known]
    if (
        len(set(order)) < len(order)
        or sum(child.tag.endswith("Fill") and child.tag != A + "uFill" for child in known) > 1
    ):
        names = ", ".join(map(local, known))
        yield Fault("element_order", f"{local(parent)} holds a setting twice: {names}", parent)
    elif order != sorted(order):
        mend = partial(parent.extend, sorted(known, key=lambda child: ranks[local(child)]))
        message = f"the children of {local(parent)} are out of order: {', '.join(map(local, known))}"
        yield Fault("element_order", message, parent, mend if len(known) == len(parent) else None)
