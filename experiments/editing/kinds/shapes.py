"""Tasks on shapes, groups, animations and pictures."""

from collections import defaultdict
from copy import deepcopy
from itertools import combinations

from ..checks.compare import ANY, one_of, rule
from ..checks.package import picture_fingerprint
from ..checks.snapshot import FURNITURE, Box, Shape, Slide, bounds, walk
from ..decks import make_picture
from ..decks.story import PRIORITIES
from . import goals
from .draft import PICTURE_FILE, Asked, Draft, Unfit, name, op, quoted, update

_INCHES = {18: "a quarter of an inch", 36: "half an inch", 72: "an inch"}


def move_shape(draft: Draft) -> Asked:
    return _move(draft, *draft.shape(lambda one: _is_free(one) and one.kind in ("shape", "picture")))


def move_group(draft: Draft) -> Asked:
    return _move(draft, *draft.shape(lambda one: _is_free(one) and one.kind == "group"))


def resize_picture(draft: Draft) -> Asked:
    slide, picture = draft.shape(lambda one: one.kind == "picture" and _is_free(one) and one.box.width > 150)
    box, inches = picture.box, int(0.8 * picture.box.width / 36) / 2
    box.width, box.height = 72 * inches, box.height * 72 * inches / box.width
    said = (
        f"Shrink {draft.the(slide, picture)} to {inches:g} inches wide. Keep its proportions and its top left corner."
    )
    return said, [update(slide, picture, width=box.width, height=round(box.height, 2))]


def fill_shape(draft: Draft) -> Asked:
    (slide, shape), (color, rgb) = draft.shape(_is_card, grouped=True), draft.color()
    shape.fill, the = rgb, draft.the(slide, shape)
    return draft.say(f"Fill {the} with {color}.", f"Can you make the background of {the} {color}?"), [
        update(slide, shape, fill=f"#{rgb}")
    ]


def outline_shape(draft: Draft) -> Asked:
    (slide, shape), (color, rgb), width = draft.shape(_is_card), draft.color(), draft.pick((2, 3, 4))
    shape.line |= {"color": rgb, "width": width}
    said = f"Give {draft.the(slide, shape)} a {width} pt outline in {color}."
    return said, [update(slide, shape, line=f"#{rgb}", line_width=width)]


def rotate_shape(draft: Draft) -> Asked:
    (slide, shape), degrees = draft.shape(lambda one: _is_card(one) and _is_free(one)), draft.pick((10, 15, 20))
    shape.rotation = 360 - degrees
    return f"Tilt {draft.the(slide, shape)} {degrees} degrees anticlockwise.", [update(slide, shape, rotation=-degrees)]


def delete_shape(draft: Draft) -> Asked:
    return _delete(draft, *draft.shape(lambda one: _is_free(one) and one.kind != "group" and not one.animations))


def delete_animated_shape(draft: Draft) -> Asked:
    return _delete(draft, *draft.shape(lambda one: _is_free(one) and one.animations))


def duplicate_shape(draft: Draft) -> Asked:
    def has_room(one: Shape) -> bool:
        return one.box.bottom + one.box.height + 18 < draft.goal.size[1]

    slide, shape = draft.shape(lambda one: _is_card(one) and _is_free(one) and has_room(one) and not one.animations)
    said = f"Put a copy of {draft.the(slide, shape)} straight below it, with a gap of 18 pt between the two."
    twin = deepcopy(shape)
    twin.id, twin.box.y = 0, shape.box.bottom + 18
    slide.shapes.append(twin)
    return said, [op("copy_shapes", slide, ids=[shape.id], to=slide.number, dx=0, dy=round(shape.box.height + 18, 2))]


def align_shapes(draft: Draft) -> Asked:
    slide, row = _row(draft)
    top = min(shape.box.y for shape in row)
    for shape in row:
        shape.box.y = top
    said = f"On {draft.where(slide)}, line up the tops of {_boxes(row)} with the highest of them."
    return said, [op("align", slide, ids=[shape.id for shape in row], edge="top")]


def distribute_shapes(draft: Draft) -> Asked:
    slide, row = _row(draft)
    step = (row[-1].box.x - row[0].box.x) / (len(row) - 1)
    for index, shape in enumerate(row):
        shape.box.x = row[0].box.x + index * step
    said = f"Even out the horizontal gaps between {_boxes(row)} on {draft.where(slide)}. The outer two stay put."
    return said, [op("distribute", slide, ids=[shape.id for shape in row], direction="horizontal")]


def bring_to_front(draft: Draft) -> Asked:
    slide, shape = draft.pick(
        (slide, low)
        for slide in draft.goal.slides
        for low, high in combinations(slide.shapes, 2)
        if _is_card(low) and name(slide, low) and low.box.overlap(high.box)
    )
    said = f"Something is covering part of {draft.the(slide, shape)}. Bring that box to the front."
    slide.shapes.sort(key=lambda one: one is shape)
    return said, [op("order", slide, ids=[shape.id], to="front")]


def group_shapes(draft: Draft) -> Asked:
    slide, row = _row(draft)
    members = [shape for shape in slide.shapes if shape in row and not shape.animations]
    if len(members) < 2:
        raise Unfit
    slide.shapes = [
        *(shape for shape in slide.shapes if shape not in members),
        Shape("group", bounds(members), members=members),
    ]
    said = f"Group {_boxes(members)} on {draft.where(slide)}, so that I can move them as one."
    return said, [op("group", slide, ids=[shape.id for shape in members])]


def ungroup_shapes(draft: Draft) -> Asked:
    def is_simple(one: Shape) -> bool:
        return bool(one.members) and not any(member.members or member.rotation for member in one.members)

    slide, group = draft.shape(lambda one: is_simple(one) and _is_free(one) and not one.animations)
    said = f"Ungroup {draft.the(slide, group)}. Nothing should move or change size."
    slide.shapes = [member for shape in slide.shapes for member in (shape.members if shape is group else [shape])]
    return said, [op("ungroup", slide, ids=[group.id])]


def edit_in_group(draft: Draft) -> Asked:
    grouped = {id(member) for slide in draft.goal.slides for shape in slide.shapes for member in walk(shape.members)}
    slide, shape = draft.shape(lambda one: id(one) in grouped and one.text, grouped=True)
    text = draft.pick(("Test", "Approve", "Measure"))
    said = f'Relabel {draft.the(slide, shape)} as "{text}".'
    shape.paragraphs = [goals.like(text, *shape.paragraphs)]
    return said, [update(slide, shape, text=text)]


def connect_shapes(draft: Draft) -> Asked:
    slide, row = _row(draft)
    start, end = row[:2]
    ends = bounds([start, end])
    between = rule(
        "between the two", lambda box: start.box.x < box.x + 1 and box.right < ends.right + 1 and box.width > 1
    )
    arrow = rule("an arrow at its end", lambda line: line["color"] != "none" and line["tail"] != "none")
    slide.shapes.append(goals.new_shape("line", between, joins=["stCxn", "endCxn"], line=arrow, flip=(False, ANY)))
    said = f'On {draft.where(slide)}, draw an arrow from "{start.text}" to "{end.text}": a connector, glued to both.'
    return said, [op("add", slide, shapes=[{"type": "line", "connect": [start.id, end.id], "arrow": "end"}])]


def add_text_box(draft: Draft) -> Asked:
    (slide, box), size = _space(draft, 216, 24), draft.pick((10, 11, 12))
    text = f"Source: {draft.story.company}, {draft.story.year}"
    slide.shapes.append(goals.new_shape("shape", Box(box.x, box.y, ANY, ANY), paragraphs=goals.lines(text, size=size)))
    said = f'Add a text box that says "{text}" in {size} pt to {draft.where(slide)}, {_corner(box)}.'
    return said, [op("add", slide, shapes=[{"type": "text", "text": text, "size": size, "box": _edges(box)}])]


def add_shape(draft: Draft) -> Asked:
    (slide, box), (color, rgb), text = _space(draft, 144, 72), draft.color(), draft.pick(PRIORITIES)
    slide.shapes.append(goals.new_shape("shape", box, paragraphs=goals.lines(text), geometry="ellipse", fill=rgb))
    said = (
        f'Add an oval labelled "{text}" to {draft.where(slide)}: {color}, 2 inches wide, 1 inch high, {_corner(box)}.'
    )
    return said, [op("add", slide, shapes=[{"type": "ellipse", "text": text, "fill": f"#{rgb}", "box": _edges(box)}])]


def add_picture(draft: Draft) -> Asked:
    slide, box = _space(draft, 144, 108)
    slide.shapes.append(goals.new_shape("picture", box, image=_photo(draft), crop=[0, 0, 0, 0]))
    said = f"Put {PICTURE_FILE} on {draft.where(slide)}, 2 inches wide and undistorted, {_corner(box)}."
    return said, [op("add", slide, shapes=[{"image": PICTURE_FILE, "box": _edges(box)}])]


def replace_picture(draft: Draft) -> Asked:
    slide, picture = draft.shape(lambda one: one.image)
    picture.image, picture.crop, picture.alt = _photo(draft), ANY, ANY
    picture.role = one_of(picture.role, None)
    said = f"Swap {draft.the(slide, picture)} for {PICTURE_FILE}. Keep its place, its size and any border."
    return said, [update(slide, picture, image=PICTURE_FILE, fit="cover")]


def describe_picture(draft: Draft) -> Asked:
    slide, picture = draft.shape(lambda one: one.kind == "picture")
    picture.alt = f"The {draft.story.company} site, seen from the {draft.pick(('river', 'station', 'park'))}"
    said = f'For screen readers, set the alt text of {draft.the(slide, picture)} to "{picture.alt}".'
    return said, [update(slide, picture, alt=picture.alt)]


def _is_free(shape: Shape) -> bool:
    """Nothing else has to follow when it moves or goes."""
    return not (shape.role or shape.glued or shape.rotation or any(shape.flip))


def _is_card(shape: Shape) -> bool:
    return shape.kind == "shape" and not shape.role and shape.fill != "none"


def _move(draft: Draft, slide: Slide, shape: Shape) -> Asked:
    (width, height), box = draft.goal.size, shape.box
    room = {"left": box.x, "right": width - box.right, "up": box.y, "down": height - box.bottom}
    way, points = draft.pick((way, points) for way in room for points in _INCHES if points <= room[way])
    axis, shift = "x" if way in ("left", "right") else "y", points if way in ("right", "down") else -points
    for one in walk([shape]):
        setattr(one.box, axis, getattr(one.box, axis) + shift)
    said = f"{draft.say('Move', 'Nudge')} {draft.the(slide, shape)} {way} by {_INCHES[points]}."
    return said, [update(slide, shape, **{axis: round(getattr(box, axis), 2)})]


def _delete(draft: Draft, slide: Slide, shape: Shape) -> Asked:
    the = draft.the(slide, shape)
    slide.shapes.remove(shape)
    return draft.say(f"Delete {the}.", f"We no longer need {the}. Take it out."), [op("delete", slide, ids=[shape.id])]


def _row(draft: Draft) -> tuple[Slide, list[Shape]]:
    """Three or more loose boxes of one size, side by side."""
    rows = defaultdict(list)
    for slide in draft.goal.slides:
        for shape in sorted(slide.shapes, key=lambda one: one.box.x):
            if _is_card(shape) and _is_free(shape) and name(slide, shape):
                rows[slide.number, round(shape.box.width), round(shape.box.height)].append(shape)
    return draft.pick(
        (draft.goal.slides[key[0] - 1], row)
        for key, row in rows.items()
        if 2 < len(row) < 7 and all(left.box.right + 2 < right.box.x for left, right in zip(row, row[1:], strict=False))
    )


def _boxes(row: list[Shape]) -> str:
    return f"the boxes {quoted(shape.text.strip() for shape in row)}"


def _space(draft: Draft, width: float, height: float) -> tuple[Slide, Box]:
    """An empty place, on a grid of half inches."""
    slide, (across, down) = draft.slide(lambda one: one.number > 1), draft.goal.size
    places = [
        Box(x, y, width, height) for x in range(36, int(across - width), 36) for y in range(108, int(down - height), 36)
    ]
    taken = [shape.box for shape in slide.shapes if shape.role not in FURNITURE or shape.text]
    return slide, draft.pick(place for place in places if not any(map(place.overlap, taken)))


def _corner(box: Box) -> str:
    return f"with its top left corner {box.x / 72:.1f} inches from the left and {box.y / 72:.1f} inches from the top"


def _edges(box: Box) -> list[float]:
    return [box.x, box.y, box.right, box.bottom]


def _photo(draft: Draft) -> str:
    draft.files[PICTURE_FILE] = make_picture(draft.random)
    return picture_fingerprint(draft.files[PICTURE_FILE])


KINDS = (
    *(move_shape, move_group, resize_picture, fill_shape, outline_shape, rotate_shape, delete_shape),
    *(delete_animated_shape, duplicate_shape, align_shapes, distribute_shapes, bring_to_front, group_shapes),
    *(ungroup_shapes, edit_in_group, connect_shapes, add_text_box, add_shape, add_picture, replace_picture),
    describe_picture,
)
