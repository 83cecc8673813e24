"""Take a snapshot of a deck."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from .charts import read_chart
from .package import (
    EMU,
    A,
    Element,
    P,
    Package,
    R,
    find,
    find_all,
    first,
    is_on,
    name_of,
    picture_fingerprint,
    value,
    words_in,
)
from .snapshot import FURNITURE, Box, Cell, Length, Shape, Slide, Snapshot, Table, bounds
from .styles import Styles, read_frame, read_theme

_KINDS = {"sp": "shape", "cxnSp": "line", "pic": "picture", "grpSp": "group"}
_OPAQUE = ("graphicFrame", "AlternateContent", "contentPart")
_PLACEHOLDER = "*/p:nvPr/p:ph"
_MARGINS = {"anchor": "t", "marL": "91440", "marR": "91440", "marT": "45720", "marB": "45720"}
_Transform = tuple[float, float, float, float]  # the scale and then the offset, across and down


def read_snapshot(deck: bytes | Package, theme: Mapping[str, str] | None = None) -> Snapshot:
    """`theme` gives the deck as it would be with these theme colours or fonts."""
    package = Package(deck) if isinstance(deck, bytes) else deck
    (main,) = package.related("", "officeDocument")
    root = package.xml(main)
    entries = [(package.links(main)[one.get(R + "id")].target, one.get("id")) for one in find_all(root, "p:sldIdLst/*")]
    themes = {master: read_theme(package, master, theme or {}) for master in package.related(main, "slideMaster")}
    linked = {target for part, _ in entries for target in package.related(part, "slide")}
    slides = []
    for number, (part, _) in enumerate(entries, 1):
        (layout,) = package.related(part, "slideLayout")
        (master,) = package.related(layout, "slideMaster")
        styles = Styles(package, part, themes[master], dict(entries))
        reader = _SlideReader(styles, package.xml(layout), package.xml(master), find(root, "p:defaultTextStyle"))
        background = _background(styles, [part, layout, master])
        slides.append(replace(reader.read(), background=background, number=number, linked_to=part in linked))
    layouts = [part for master in themes for part in package.related(master, "slideLayout")]
    names = {part: value(package.xml(part), "p:cSld", "name", "") for part in (*themes, *layouts)}
    designs = [
        (names[part] or "master", package.digest(part, [one for one in package.xml(part) if "Lst" not in one.tag]))
        for part in names
    ]
    roles = {
        names[part]: [role for mark in package.xml(part).iter(P + "ph") if (role := _role(mark)) not in FURNITURE]
        for part in reversed(layouts)
    }
    core = [field for part in package.related("", "core-properties") for field in package.xml(part)]
    properties = {"title": "", "creator": ""}
    properties |= {name_of(field): field.text or "" for field in core if name_of(field) in properties}
    size = [Length(int(value(root, "p:sldSz", key)) / EMU) for key in ("cx", "cy")]
    sections = [section.get("name", "") for section in root.iter("{*}section")]
    return Snapshot((size[0], size[1]), slides, properties, sections, designs, list(themes.values()), roles)


def _background(styles: Styles, parts: list[str]) -> str | None:
    for part in parts:
        if (own := find(styles.package.xml(part), "p:cSld/p:bg")) is not None:
            return replace(styles, part=part).fill(find(own, "p:bgPr")) or styles.color(find(own, "p:bgRef"))
    return None


def _role(mark: Element) -> str:
    kind = mark.get("type", "obj")
    return {"ctrTitle": "title", "obj": "body"}.get(kind) or kind


@dataclass
class _SlideReader:
    styles: Styles
    layout: Element
    master: Element
    default_text: Element

    def read(self) -> Slide:
        package, part = self.styles.package, self.styles.part
        root = package.xml(part)
        self.glued = {end.get("id") for end in root.iter(A + "stCxn", A + "endCxn")}
        self.animations = defaultdict(list)
        for effect in root.iterfind(f".//{P}cTn[@presetClass]"):
            for key in {target.get("spid") for target in effect.iter(P + "spTgt")}:
                self.animations[key].append(package.digest(part, [effect]))
        comments = [package.xml(one) for one in package.related(part, "comments")]
        slide = Slide(
            value(self.layout, "p:cSld", "name", ""),
            self._shapes(find(root, "p:cSld/p:spTree"), (1, 1, 0, 0)),
            hidden=not is_on(root.get("show", "1")),
            transition=package.digest(part, list(root.iter(P + "transition"))),
            comments=[" ".join("".join(comment.itertext()).split()) for listing in comments for comment in listing],
        )
        for notes in package.related(part, "notesSlide"):
            for shape in package.xml(notes).iter(P + "sp"):
                if value(shape, _PLACEHOLDER, "type") == "body":
                    slide.notes += replace(self.styles, part=notes).paragraphs(find(shape, "p:txBody"))
        return slide

    def _shapes(self, tree: Element, transform: _Transform) -> list[Shape]:
        shapes = [self._shape(one, transform) for one in tree if name_of(one) in (*_KINDS, *_OPAQUE)]
        return [shape for shape in shapes if not _is_invisible(shape)]

    def _ancestors(self, mark: Element) -> list[Element]:
        """The layout's and the master's placeholder behind a slide's."""
        if mark is None:
            return []
        slots = [(slot, slot.getparent().getparent().getparent()) for slot in self.layout.iter(P + "ph")]
        near = [one for slot, one in slots if slot.get("idx", "0") == mark.get("idx", "0")]
        near = near or [one for slot, one in slots if _role(slot) == _role(mark)]
        role = _role(mark) if _role(mark) in ("title", *FURNITURE) else "body"
        far = [slot.getparent().getparent().getparent() for slot in self.master.iter(P + "ph") if _role(slot) == role]
        return near[:1] + far[:1]

    def _shape(self, element: Element, transform: _Transform) -> Shape:
        styles, mark = self.styles, find(element, _PLACEHOLDER)
        chain = [element, *self._ancestors(mark)]
        looks = [first(find(one, "p:spPr"), find(one, "p:grpSpPr")) for one in chain]
        place = first(find(element, "p:xfrm"), *(find(look, "a:xfrm") for look in looks), find(element, ".//a:xfrm"))
        identity, style = find(element, ".//p:cNvPr"), find(element, "p:style")
        about, placing = ({} if one is None else one.attrib for one in (identity, place))
        shape = Shape(
            _KINDS.get(name_of(element), "other"),
            _box(place, transform),
            role=None if mark is None else _role(mark),
            rotation=round(float(placing.get("rot", 0)) / 60000 % 360, 1),
            flip=(is_on(placing.get("flipH")), is_on(placing.get("flipV"))),
            alt=about.get("descr", ""),
            hidden=is_on(about.get("hidden")),
            link=styles.link(identity),
            animations=self.animations.get(about.get("id"), []),
            id=int(about.get("id", 0)),
            glued=about.get("id") in self.glued,
        )
        if shape.kind == "group":
            shape.members = self._shapes(element, _inner(place, shape.box))
            shape.box = bounds(shape.members)
        elif shape.kind == "other":
            self._read_graphic(shape, element)
        else:
            shape.geometry = self._geometry(looks)
            shape.fill = styles.fill(*looks) or styles.themed(find(style, "a:fillRef"))
            shape.line = styles.line([find(look, "a:ln") for look in looks], find(style, "a:lnRef"))
            effects = [child for child in find_all(looks[0], "*") if name_of(child) in ("effectLst", "scene3d", "sp3d")]
            shape.effects = styles.package.digest(styles.part, [effect for effect in effects if len(effect)])
            shape.joins = [name_of(end) for end in element.iter(A + "stCxn", A + "endCxn")]
        if shape.kind == "picture":
            image = styles.package.target(styles.part, value(element, "p:blipFill/a:blip", R + "embed"))
            shape.image = image and picture_fingerprint(styles.package.read(image))
            shape.crop = [round(float(value(element, "p:blipFill/a:srcRect", side, 0)) / 1e5, 2) for side in "ltrb"]
        if shape.kind == "shape":
            bodies = [find(one, "p:txBody") for one in chain]
            usual = "title" if shape.role == "title" else "other" if shape.role in FURNITURE else "body"
            last = find(self.master, f"p:txStyles/p:{usual}Style") if shape.role else None
            lists = [*(find(body, "a:lstStyle") for body in bodies[1:]), last, self.default_text]
            shape.paragraphs = styles.paragraphs(bodies[0], lists, find(style, "a:fontRef"))
            shape.frame = read_frame(bodies) if shape.paragraphs else {}
        return shape

    def _geometry(self, looks: list[Element]) -> str | None:
        outline = first(*(find(look, f"a:{name}") for look in looks for name in ("prstGeom", "custGeom")))
        if outline is not None and name_of(outline) == "custGeom":
            return self.styles.package.digest(self.styles.part, [outline])
        preset = "rect" if outline is None else outline.get("prst")
        return " ".join([preset, *(guide.get("fmla") for guide in find_all(outline, "a:avLst/a:gd"))])

    def _read_graphic(self, shape: Shape, element: Element) -> None:
        package, part = self.styles.package, self.styles.part
        data = find(element, "a:graphic/a:graphicData")
        if (table := find(data, "a:tbl")) is not None:
            shape.kind, shape.table = "table", self._table(table)
            shape.box.width, shape.box.height = Length(sum(shape.table.widths)), Length(sum(shape.table.heights))
        elif chart := package.target(part, value(data, "c:chart", R + "id")):
            shape.kind, shape.chart = "chart", read_chart(replace(self.styles, part=chart))
        else:
            parts = [package.target(part, node.get(R + "dm")) for node in element.iter()]
            shape.content = "\n".join(words_in(one) for one in [element, *map(package.xml, filter(None, parts))])
            shape.effects = package.digest(part, [first(data, element)])

    def _table(self, table: Element) -> Table:
        lines, settings = find_all(table, "a:tr"), find(table, "a:tblPr")
        switches = [] if settings is None else sorted(key for key, word in settings.items() if is_on(word))
        return Table(
            [[self._cell(cell) for cell in find_all(line, "a:tc")] for line in lines],
            [Length(int(column.get("w")) / EMU) for column in find_all(table, "a:tblGrid/a:gridCol")],
            [Length(int(line.get("h")) / EMU) for line in lines],
            {"style": table.findtext(f".//{A}tableStyleId"), "switches": switches},
        )

    def _cell(self, cell: Element) -> Cell:
        if is_on(cell.get("hMerge")) or is_on(cell.get("vMerge")):
            return Cell([], None, {}, covered=True)
        settings = find(cell, "a:tcPr")
        frame: dict[str, object] = {key: value(cell, "a:tcPr", key, usual) for key, usual in _MARGINS.items()}
        frame["borders"] = [self.styles.line([find(settings, f"a:ln{side}")]) for side in "LRTB"]
        paragraphs = self.styles.paragraphs(find(cell, "a:txBody"), [self.default_text])
        span = int(cell.get("rowSpan", 1)), int(cell.get("gridSpan", 1))
        return Cell(paragraphs, self.styles.fill(settings), frame, span)


def _is_invisible(shape: Shape) -> bool:
    """An empty placeholder is in no show and on no printout."""
    return bool(shape.role) and shape.kind == "shape" and not shape.paragraphs and shape.fill == "none"


def _numbers(place: Element, offset: str, extent: str) -> list[float]:
    keys = ((offset, "x"), (offset, "y"), (extent, "cx"), (extent, "cy"))
    return [float(value(place, f"a:{name}", key, 0)) / EMU for name, key in keys]


def _box(place: Element, transform: _Transform) -> Box:
    (x, y, width, height), (across, down, left, top) = _numbers(place, "off", "ext"), transform
    return Box(*map(Length, (left + x * across, top + y * down, width * across, height * down)))


def _inner(place: Element, box: Box) -> _Transform:
    x, y, width, height = _numbers(place, "chOff", "chExt")
    across, down = box.width / width if width else 1, box.height / height if height else 1
    return across, down, box.x - x * across, box.y - y * down
