"""Random edits that suit a deck, each with a check of what reading the deck back should then show."""

import io
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image
from slideproof.documents.deck import Deck, read_deck

Json = dict[str, Any]
WORDS = ["growth", "Q3", "naïve", "R&D", "<b>", '"quoted"', "成長", "שלום", "🙂", "a  b", "100%", "it's", "=1+1"]
TYPES = ["column", "bar", "line", "area", "pie", "doughnut", "scatter", "bubble", "radar"]


class Chore(NamedTuple):
    op: Json
    shown: Callable[["View"], bool]


class Unsuited(Exception):
    """The slide has nothing that this kind of edit applies to."""


class View:
    """One slide of a deck as `read` gives it, and dice to choose from it."""

    def __init__(self, deck: Deck, number: int, dice: random.Random, others: list[Path]) -> None:
        self.deck, self.number, self.dice, self.others = deck, min(number, len(deck.slides)), dice, others
        self.slide = self.read(self.number)
        self.shapes = self.slide["shapes"]

    def read(self, number: int) -> Json:
        return read_deck(self.deck, [number], full=True)["slides"][0]

    def shape(self, key: Any) -> Json:
        return next((shape for shape in self.shapes if shape["id"] == key), {})

    def pick(self, test: Callable[[Json], Any] = bool, count: int = 1) -> Any:
        if len(found := [shape for shape in self.shapes if test(shape)]) < count:
            raise Unsuited
        return self.dice.sample(found, count) if count > 1 else self.dice.choice(found)

    def words(self) -> str:
        return " ".join([*self.dice.sample(WORDS, 2), str(self.dice.randrange(10**6))])

    def color(self) -> str:
        return f"#{self.dice.randrange(2**24):06X}"

    def box(self) -> list[float]:
        x, y = self.dice.uniform(0, 400), self.dice.uniform(0, 250)
        return [x, y, x + self.dice.uniform(60, 300), y + self.dice.uniform(60, 200)]

    def values(self, count: int) -> list[float | None]:
        return [None if n and self.dice.random() < 0.1 else round(self.dice.uniform(1, 99), 2) for n in range(count)]

    def image(self) -> bytes:
        size, data = (self.dice.randint(20, 90), self.dice.randint(20, 90)), io.BytesIO()
        Image.new("RGB", size, self.color()).save(data, self.dice.choice(["PNG", "JPEG", "WEBP"]))
        return data.getvalue()

    def op(self, name: str, **fields: Any) -> Json:
        return {"op": name, "slide": self.number, **fields}

    def update(self, shape: Json, changes: Json, shown: Callable[[Json], Any] | None = None) -> Chore:
        test = shown or (lambda now: all(same(now.get(key), value) for key, value in changes.items()))
        return Chore(self.op("update", shapes=[{"id": shape["id"], **changes}]), lambda v: test(v.shape(shape["id"])))

    def add(self, spec: Json, shown: Callable[[Json], Any]) -> Chore:
        count = len(self.shapes)
        return Chore(self.op("add", shapes=[spec]), lambda v: len(v.shapes) == count + 1 and shown(v.shapes[-1]))


def same(found: Any, wanted: Any) -> bool:
    if isinstance(wanted, list):
        return isinstance(found, list) and len(found) == len(wanted) and all(map(same, found, wanted))
    return abs(found - wanted) < 0.3 if isinstance(wanted, float) and found is not None else found == wanted


def worded(shape: Json) -> bool:
    return "font" in shape and bool(shape.get("text", "").strip())


def loose(shape: Json) -> bool:
    return not {"placeholder", "group", "rows", "rotation"} & shape.keys() and isinstance(shape["id"], int)


def editable_chart(shape: Json) -> bool:
    return shape.get("chart", {}).get("type") in TYPES and bool(shape["chart"].get("series"))


def look(slide: Json) -> list[Any]:
    """What a copy of a slide must keep."""
    return [
        slide.get("notes"),
        *([s.get("text"), s.get("rows"), s.get("chart", {}).get("categories")] for s in slide["shapes"]),
    ]


def set_text(v: View) -> Chore:
    shape = v.pick(lambda shape: "font" in shape and "text" in shape)
    lines = shape["text"].split("\n")
    lines.insert(v.dice.randint(0, len(lines)), v.words() + v.dice.choice(["", "\vnext"]))
    return v.update(shape, {"text": "\n".join(v.dice.sample(lines, v.dice.randint(1, len(lines))) + [v.words()])})


def replace_text(v: View) -> Chore:
    shape = v.pick(lambda shape: worded(shape) and shape.get("placeholder") in (None, "title", "body"))
    line = max(shape["text"].split("\n"), key=len)
    start, fresh = v.dice.randrange(len(line)), v.words()
    find = line[start : start + v.dice.randint(2, 20)]
    if any(
        run.field
        for s in v.deck.slide(v.number).shapes()
        if s.frame and s.text == shape["text"]
        for p in s.frame.paragraphs
        for run in p.runs
    ):
        raise Unsuited
    op = {"op": "replace_text", "find": find, "replace": fresh}
    return Chore(op, lambda after: after.shape(shape["id"])["text"] == shape["text"].replace(find, fresh))


def style_text(v: View) -> Chore:
    styles = {"size": v.dice.randint(9, 40), "bold": True, "font": "Georgia", "align": "right", "level": 2}
    styles |= {"bullet": v.dice.choice([True, "number"]), "anchor": "middle", "link": "https://example.org/a?b&c"}
    return v.update(v.pick(worded), dict(v.dice.sample(sorted(styles.items()), 3)))


def style_words(v: View) -> Chore:
    shape, color = v.pick(worded), v.color()
    span = {"match": shape["text"].split()[0], "highlight": color}
    return v.update(shape, {"spans": [span]}, lambda now: color in str(now) and now["text"] == shape["text"])


def move(v: View) -> Chore:
    return v.update(
        v.pick(lambda shape: shape["box"][2] > shape["box"][0] and shape["box"][3] > shape["box"][1]), {"box": v.box()}
    )


def restyle(v: View) -> Chore:
    shape = v.pick(
        lambda shape: shape["type"] not in ("line", "picture", "table", "chart", "group", "smartart", "object", "media")
    )
    changes = {"fill": v.color(), "line": v.color(), "line_width": 2.5, "rotation": 30.0, "alt": v.words()}
    changes["type"] = v.dice.choice(["rect", "ellipse", "roundRect", "chevron"]) if shape["type"] != "text" else "text"
    return v.update(shape, dict(v.dice.sample(sorted(changes.items()), 3)))


def add_shape(v: View) -> Chore:
    kind, text = v.dice.choice(["text", "roundRect", "rightArrow", "star5"]), v.words()
    return v.add({"type": kind, "box": v.box(), "text": text}, lambda now: (now["type"], now["text"]) == (kind, text))


def connect(v: View) -> Chore:
    ends = [shape["id"] for shape in v.pick(count=2)]
    return v.add({"connect": ends, "arrow": "end"}, lambda now: now["type"] == "line")


def add_picture(v: View) -> Chore:
    return v.add(
        {"image": v.image(), "box": v.box(), "fit": v.dice.choice(["contain", "cover"])}, lambda now: now["image"]
    )


def edit_picture(v: View) -> Chore:
    shape = v.pick(lambda shape: "image" in shape)
    if v.dice.random() < 0.5:
        return v.update(shape, {"crop": [0.1, 0.2, 0.05, 0]}, lambda now: now["crop"] == [0.1, 0.2, 0.05, 0])
    return v.update(shape, {"image": v.image()}, lambda now: now["image"] != shape["image"])


def delete(v: View) -> Chore:
    shape = v.pick(lambda shape: shape.get("animated") or not any(other.get("animated") for other in v.shapes))
    count = sum(other["name"] == shape["name"] for other in v.shapes)
    return Chore(v.op("delete", ids=[shape["id"]]), lambda a: sum(s["name"] == shape["name"] for s in a.shapes) < count)


def reorder(v: View) -> Chore:
    shape = v.pick(lambda shape: "group" not in shape)
    return Chore(v.op("order", ids=[shape["id"]], to="back"), lambda after: after.shapes[0]["name"] == shape["name"])


def group(v: View) -> Chore:
    shapes = v.pick(loose, 2)

    def shown(after: View) -> bool:
        return all(
            "group" in (now := after.shape(s["id"])) and same(now["box"], [*map(float, s["box"])]) for s in shapes
        )

    return Chore(v.op("group", ids=[shape["id"] for shape in shapes]), shown)


def ungroup(v: View) -> Chore:
    key = v.pick(lambda shape: shape["type"] == "group")["id"]
    boxes = [[*map(float, shape["box"])] for shape in v.shapes if shape["id"] != key]
    return Chore(v.op("ungroup", ids=[key]), lambda after: same([shape["box"] for shape in after.shapes], boxes))


def line_up(v: View) -> Chore:
    keys = [shape["id"] for shape in v.pick(lambda shape: loose(shape) and shape["type"] != "line", 3)]
    if v.dice.random() < 0.5:
        top = float(min(v.shape(key)["box"][1] for key in keys))
        return Chore(v.op("align", ids=keys, edge="top"), lambda a: all(same(a.shape(k)["box"][1], top) for k in keys))

    def spaced(after: View) -> bool:
        first, second, third = sorted(after.shape(key)["box"] for key in keys)
        return same([second[0] - first[2], third[0] - second[2]], [8.0, 8.0])

    return Chore(v.op("distribute", ids=keys, direction="horizontal", gap=8), spaced)


def copy_shape(v: View) -> Chore:
    shape, to = v.pick(lambda shape: shape["type"] != "object"), v.dice.randint(1, len(v.deck.slides))

    def shown(after: View) -> bool:
        copy = [other for other in after.read(to)["shapes"] if "group" not in other][-1]
        return all(copy.get(key) == shape.get(key) for key in ("name", "text", "rows", "image"))

    return Chore(v.op("copy_shapes", ids=[shape["id"]], to=to, dx=10), shown)


def add_slide(v: View) -> Chore:
    if not v.deck.layouts:
        raise Unsuited
    layout, notes = v.dice.choice(v.deck.layouts), v.words()
    op = {"op": "add_slide", "layout": layout.name, "at": v.number, "notes": notes}
    return Chore(op, lambda after: (after.slide["layout"], after.slide["notes"]) == (layout.name, notes))


def copy_slide(v: View) -> Chore:
    count = len(v.deck.slides)
    return Chore(
        v.op("copy_slide"), lambda a: len(a.deck.slides) == count + 1 and a.read(v.number + 1)["shapes"] == v.shapes
    )


def import_slide(v: View) -> Chore:
    path = v.dice.choice(v.others)
    source = Deck.open(path)
    slide = read_deck(source, [v.dice.randint(1, len(source.slides))], full=True)["slides"][0]
    op = {"op": "copy_slide", "source": str(path), "slide": slide["slide"], "to": v.number}
    return Chore({**op, "keep_design": v.dice.random() < 0.3}, lambda after: look(after.slide) == look(slide))


def move_slide(v: View) -> Chore:
    to = v.dice.randint(1, len(v.deck.slides))
    return Chore(v.op("move_slide", to=to), lambda after: look(after.read(to)) == look(v.slide))


def delete_slide(v: View) -> Chore:
    parts = [slide.part for slide in v.deck.slides]
    if len(parts) < 3:
        raise Unsuited
    gone = parts.pop(v.number - 1)
    return Chore(
        v.op("delete_slide"), lambda a: [s.part for s in a.deck.slides] == parts and gone not in a.deck.package
    )


def set_slide(v: View) -> Chore:
    changes = {"notes": v.words() + "\n" + v.words(), "hidden": True, "background": v.color()}
    changes |= {"layout": v.dice.choice(v.deck.layouts).name} if v.deck.layouts else {}
    changes = dict(v.dice.sample(sorted(changes.items()), 2))
    return Chore(v.op("update", **changes), lambda after: all(after.slide[key] == changes[key] for key in changes))


def add_table(v: View) -> Chore:
    rows = [[v.words() for _ in range(3)] for _ in range(v.dice.randint(2, 4))]
    return v.add({"rows": rows, "box": v.box()}, lambda now: now["rows"] == rows)


def resize_table(v: View) -> Chore:
    table = v.pick(lambda shape: "rows" in shape)
    size, axis = [len(table["rows"]), len(table["widths"])], v.dice.randrange(2)
    name, at = ("rows", "columns")[axis], v.dice.randint(1, size[axis])
    grow = size[axis] < 3 or v.dice.random() < 0.5
    op = v.op(f"insert_{name}", at=at, **{name: 2}) if grow else v.op(f"delete_{name}", **{name: at})
    size[axis] += 2 if grow else -1
    return Chore(
        {**op, "id": table["id"]}, lambda a: list(map(len, a.shape(table["id"])["rows"])) == [size[1]] * size[0]
    )


def merge_or_split(v: View) -> Chore:
    table = v.pick(lambda shape: len(shape.get("rows", ())) > 1 and len(shape["widths"]) > 1)
    key = table["id"]
    if merged := table.get("merged"):
        op = v.op("split_cells", id=key, row=merged[0][2], col=merged[0][3])
        return Chore(op, lambda after: after.shape(key).get("merged", []) == merged[1:])
    y, x = v.dice.randrange(1, len(table["rows"])), v.dice.randrange(1, len(table["widths"]))
    op = v.op("merge_cells", id=key, row=[y, y + 1], col=[x, x + 1])
    return Chore(op, lambda after: after.shape(key)["merged"] == [[y, x, y + 1, x + 1]])


def edit_cell(v: View) -> Chore:
    text, fill = v.words(), v.color()
    changes = {"cells": [{"row": 1, "col": 1, "text": text}, {"row": 1, "fill": fill, "border": "tx1", "italic": True}]}
    return v.update(
        v.pick(lambda shape: "rows" in shape), changes, lambda now: now["rows"][0][0] == text and fill in str(now)
    )


def chart_data(v: View, kind: str) -> tuple[Json, Callable[[Json], bool]]:
    count = v.dice.randint(1, 6)
    series = [{"name": v.words(), "values": v.values(count)} for _ in range(v.dice.randint(1, 4))]
    if kind in ("scatter", "bubble"):
        series = [
            {**one, "x": v.values(count), **({"sizes": [2] * count} if kind == "bubble" else {})} for one in series
        ]
    data = (
        {"series": series} if "x" in series[0] else {"series": series, "categories": [v.words() for _ in range(count)]}
    )

    def shown(now: Json) -> bool:
        found = [{key: one[key] for key in series[0]} for one in now["chart"]["series"]]
        return found == series and now["chart"].get("categories") == data.get("categories")

    return data, shown


def add_chart(v: View) -> Chore:
    data, shown = chart_data(v, kind := v.dice.choice(TYPES))
    if kind == "column" and len(data["series"]) > 1:
        data = {**data, "series": [*data["series"][:-1], {**data["series"][-1], "type": "line", "axis": 2}]}
    return v.add(
        {"chart": {"type": kind, **data}, "box": v.box()}, lambda now: now["chart"]["type"] == kind and shown(now)
    )


def chart_from_template(v: View) -> Chore:
    shape = v.pick(editable_chart)
    data, shown = chart_data(v, shape["chart"]["type"])
    return v.add({"chart": {"template": {"slide": v.number, "id": shape["id"]}, **data}}, shown)


def set_chart_data(v: View) -> Chore:
    shape = v.pick(editable_chart)
    data, shown = chart_data(v, shape["chart"]["type"])
    return v.update(shape, {"chart": {**data, "embed": True}}, shown)


def set_chart_values(v: View) -> Chore:
    shape = v.pick(editable_chart)
    first = shape["chart"]["series"][0]
    values = v.values(len(first.get("values", ())))
    changes = {"chart": {"edit_series": [{"name": first["name"], "values": values}], "embed": True}}
    return v.update(shape, changes, lambda now: now["chart"]["series"][0]["values"] == values)


def style_chart(v: View) -> Chore:
    shape, title = v.pick(editable_chart), v.words()
    changes = {"title": title, "legend": v.dice.choice(["top", "right"])}
    show = v.dice.choice([["value"], ["percent"], ["value", "percent"]])
    if shape["chart"]["type"] in TYPES[:4]:
        changes |= {"type": v.dice.choice(TYPES[:4])} if not any("type" in s for s in shape["chart"]["series"]) else {}
        changes |= {"stacking": v.dice.choice(["stacked", "percent"])}

    def shown(now: Json) -> bool:
        labels = [one.get("labels", now["chart"].get("labels", {})).get("show") for one in now["chart"]["series"]]
        return all(now["chart"][key] == value for key, value in changes.items()) and show in labels

    axis = {"y_axis": {"title": v.words(), "min": 0}} if shape["chart"]["type"] in TYPES[:4] else {}
    return v.update(shape, {"chart": {**changes, **axis, "labels": {"show": show}, "size": 11, "embed": True}}, shown)


CHORES = [
    *(set_text, replace_text, style_text, style_words, move, restyle, add_shape, connect, add_picture, edit_picture),
    *(delete, reorder, group, ungroup, line_up, copy_shape, add_slide, copy_slide, import_slide, move_slide),
    *(delete_slide, set_slide, add_table, resize_table, merge_or_split, edit_cell, add_chart, chart_from_template),
    *(set_chart_data, set_chart_values, style_chart),
]


def next_chore(deck: Deck, dice: random.Random, others: list[Path]) -> tuple[str, int, Chore]:
    """The kind of edit is drawn first, so that rare content, such as a chart, gets its share."""
    while True:
        kind = dice.choice(CHORES)
        for number in dice.sample(range(1, len(deck.slides) + 1), min(8, len(deck.slides))):
            try:
                return kind.__name__, number, kind(View(deck, number, dice, others))
            except Unsuited:
                continue
