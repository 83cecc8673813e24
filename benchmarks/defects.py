"""Plants one defect in a slide, by changing its XML. Used by lint_accuracy.py.

Where a defect depends on how text falls or on what lies behind it, the truth comes from the renderer's own layout and
pixels, never from lint's. A planter returns the ids of the shapes that may be blamed (none for a whole slide), or None
if the slide has nothing to plant it in.
"""

import copy
import io
from collections.abc import Callable
from random import Random

import rpptx
from PIL import Image, ImageStat
from slideproof.documents.deck.deck import Slide
from slideproof.documents.deck.geometry import transform_of
from slideproof.documents.deck.model import Box, Shape
from slideproof.documents.deck.raster import open_picture
from slideproof.documents.deck.render import render_deck
from slideproof.documents.deck.render.extract import Extractor
from slideproof.documents.deck.xml import EMU, FILLS, A, C, P, R, drop, ensure, insert, new, put, remove

Planter = Callable[[Slide, Random], list[int] | None]
PLANTERS: dict[str, tuple[str, Planter]] = {}
WORDS = "the model learns a sparse representation of each input and predicts which tokens follow in context".split()  # noqa: SIM905


def plants(rule: str) -> Callable[[Planter], Planter]:
    def register(planter: Planter) -> Planter:
        PLANTERS[planter.__name__] = rule, planter
        return planter

    return register


def pick(slide: Slide, random: Random, *kinds: str) -> Shape | None:
    """A visible shape outside any group. The kind `words` is any that has text and is no footer."""
    shapes = [
        shape
        for shape in slide.shapes()
        if not (shape.group or shape.hidden or shape.placeholder in ("date", "footer", "number"))
        and (shape.kind in kinds or ("words" in kinds and len(shape.text.strip()) > 3))
        and min(shape.box[2] - shape.box[0], shape.box[3] - shape.box[1]) > 16
    ]
    return random.choice(shapes) if shapes else None


def place(shape: Shape, box: Box) -> None:
    transform = transform_of(shape.element)
    transform = ensure(shape.element, "p:spPr/a:xfrm") if transform is None else transform
    put(transform, new("a:off", x=round(box[0] * EMU), y=round(box[1] * EMU)))
    put(transform, new("a:ext", cx=round((box[2] - box[0]) * EMU), cy=round((box[3] - box[1]) * EMU)))


def add_box(slide: Slide, box: Box, text: str = "", size: int = 18, fill: str | None = None) -> int:
    key = max((shape.id for shape in slide.shapes()), default=1) + 1
    identity = new("p:nvSpPr", new("p:cNvPr", id=key, name="Planted"), new("p:cNvSpPr"), new("p:nvPr"))
    paint = new("a:solidFill", new("a:srgbClr", val=fill)) if fill else None
    words = new("a:p", new("a:r", new("a:rPr", sz=size * 100), new("a:t", text)))
    body = new("p:txBody", new("a:bodyPr", anchor="ctr"), words)
    slide.tree.append(new("p:sp", identity, new("p:spPr", new("a:prstGeom", prst="rect"), paint), body))
    place(slide.shapes()[-1], box)
    return key


def drawn_text(slide: Slide, shape: Shape) -> "rpptx.TextFrameLayout | None":
    deck = rpptx.Presentation.from_bytes(Extractor(slide.deck).extract(slide.number).to_package().to_bytes())
    return next((frame for frame in deck.text_layout() if frame.shape_id == shape.id and frame.lines), None)


def longest_line(slide: Slide, random: Random) -> tuple[Shape, Box] | None:
    if not (shape := pick(slide, random, "words")) or shape.rotation or (shape.frame and shape.frame.vertical):
        return None
    if not (frame := drawn_text(slide, shape)):
        return None
    line = max(frame.lines, key=lambda line: len(line.text.strip())).bounds
    return shape, (line.x, line.y, line.x + line.width, line.y + line.height)


@plants("text_overflow")
def longer_text(slide: Slide, random: Random) -> list[int] | None:
    if not (shape := pick(slide, random, "words")):
        return None
    settings = ensure(shape.element, "p:txBody/a:bodyPr")
    settings.set("wrap", "square")
    put(settings, new("a:noAutofit"), instead_of="normAutofit spAutoFit")
    last, lines_over = list(shape.element.iter(A + "t"))[-1], random.uniform(1, 3)
    for step in range(12):
        last.text = " ".join([last.text or "", *random.choices(WORDS, k=round(3 * 1.5**step))])
        if (frame := drawn_text(slide, shape)) and frame.height > frame.frame.height + lines_over * frame.lines[
            -1
        ].bounds.height:
            return [shape.id]
    return None


@plants("off_slide")
def pushed_over_an_edge(slide: Slide, random: Random) -> list[int] | None:
    if not (shape := pick(slide, random, "words", "picture", "table", "chart")):
        return None
    box, axis, share = list(shape.box), random.randrange(2), random.uniform(0.2, 0.9)
    length = box[axis + 2] - box[axis]
    box[axis] = random.choice((-share * length, slide.deck.size[axis] - (1 - share) * length))
    box[axis + 2] = box[axis] + length
    place(shape, (box[0], box[1], box[2], box[3]))
    return [shape.id]


@plants("overlap")
def text_on_text(slide: Slide, random: Random) -> list[int] | None:
    if not (found := longest_line(slide, random)):
        return None
    x0, y0, x1, y1 = found[1]
    x, y = x0 + random.uniform(0, 0.4) * (x1 - x0), (y0 + y1) / 2 + random.uniform(-0.2, 0.2) * (y1 - y0)
    return [add_box(slide, (x - 7, y - 20, x + 320, y + 20), " ".join(random.choices(WORDS, k=4)))]


@plants("overlap")
def shape_over_text(slide: Slide, random: Random) -> list[int] | None:
    if not (found := longest_line(slide, random)):
        return None
    x0, y0, x1, y1 = found[1]
    return [add_box(slide, (x0 + random.uniform(0, 0.6) * (x1 - x0), y0 - 10, x1 + 20, y1 + 30), fill="336699")]


@plants("overlap")
def block_on_block(slide: Slide, random: Random) -> list[int] | None:
    if not (shape := pick(slide, random, "picture", "chart", "table")):
        return None
    slide.tree.append(twin := copy.deepcopy(shape.element))
    twin[0][0].set("id", "99999")
    x0, y0, x1, y1 = shape.box
    x, y = random.uniform(0.1, 0.5) * (x1 - x0), random.uniform(0.1, 0.5) * (y1 - y0)
    place(slide.shapes()[-1], (x0 + x, y0 + y, x1 + x, y1 + y))
    return [99999]


@plants("tiny_text")
def small_run(slide: Slide, random: Random) -> list[int] | None:
    if not (shape := pick(slide, random, "words", "table")):
        return None
    if not (runs := [run for run in shape.element.iter(A + "r") if (run.findtext(A + "t") or "").strip()]):
        return None
    ensure(random.choice(runs), "a:rPr").set("sz", str(random.randrange(400, 901, 50)))
    return [shape.id]


@plants("low_contrast")
def faint_text(slide: Slide, random: Random) -> list[int] | None:
    if not (found := longest_line(slide, random)):
        return None
    shape, line = found
    styles = [ensure(run, "a:rPr") for run in shape.element.iter(A + "r")]
    for style in styles:
        drop(style, "hlinkClick highlight")
        put(style, new("a:solidFill", new("a:srgbClr", new("a:alpha", val=0), val="000000")), instead_of=FILLS)
    (bare,) = render_deck(slide.deck, [slide.number], round(slide.deck.size[0]), engine="embedded")
    if bare.missing:
        return None
    ground = ImageStat.Stat(Image.open(io.BytesIO(bare.png)).convert("RGB").crop(line)).median
    step = random.randint(8, 60) * (1 if sum(ground) < 384 else -1)
    color = bytes(min(255, max(0, round(channel) + step)) for channel in ground).hex()
    for style in styles:
        put(style, new("a:solidFill", new("a:srgbClr", val=color)))
    return [shape.id]


def bitmap_in(slide: Slide, random: Random) -> tuple[Shape, Image.Image] | None:
    if (shape := pick(slide, random, "picture")) and shape.part:
        with open_picture(slide.deck.package.read(shape.part)) as image:
            return (shape, image) if image else None
    return None


@plants("stretched_picture")
def squeezed_picture(slide: Slide, random: Random) -> list[int] | None:
    if not (found := bitmap_in(slide, random)):
        return None
    (x0, y0, x1, y1), share = found[0].box, random.uniform(0.5, 0.85)
    place(found[0], random.choice(((x0, y0, x0 + (x1 - x0) * share, y1), (x0, y0, x1, y0 + (y1 - y0) * share))))
    return [found[0].id]


@plants("blurry_picture")
def thumbnail_for_picture(slide: Slide, random: Random) -> list[int] | None:
    if not (found := bitmap_in(slide, random)):
        return None
    (shape, image), output = found, io.BytesIO()
    width = round((shape.box[2] - shape.box[0]) / 72 * random.uniform(12, 36))  # dots per inch
    image.convert("RGB").resize((width, max(1, round(width * image.height / image.width)))).save(output, "PNG")
    slide.deck.package.write(shape.part or "", output.getvalue())
    return [shape.id]


@plants("empty_placeholder")
def cleared_placeholder(slide: Slide, random: Random) -> list[int] | None:
    if not (shape := pick(slide, random, "words")) or not shape.placeholder:
        return None
    remove(shape.element.iter(A + "r", A + "fld"))
    return [shape.id]


@plants("crowded")
def wall_of_text(slide: Slide, random: Random) -> list[int] | None:
    add_box(slide, (30, 90, 690, 400), " ".join(random.choices(WORDS, k=random.randint(150, 300))), size=12)
    return []


@plants("mostly_empty")
def content_removed(slide: Slide, random: Random) -> list[int] | None:
    if (
        not slide.title
        or slide.number == 1
        or not slide.layout
        or slide.layout.root.get("type") in ("title", "secHead")
    ):
        return None
    remove(shape.element for shape in slide.shapes() if shape.placeholder != "title")
    if random.random() < 0.5:
        add_box(slide, (60, 200, 400, 240), "To be done")
    return []


def changed(
    slide: Slide, random: Random, tag: str, change: Callable[..., object], chart: bool = False
) -> list[int] | None:
    """Apply `change` to a random element of the slide, or of its first chart."""
    part = slide.deck.package.related(slide.part, "chart") if chart else slide.part
    if not (elements := list(slide.deck.package.xml(part).iter(tag)) if part else []):
        return None
    change(random.choice(elements))
    return []


@plants("invalid_value")
def fractional_coordinate(slide: Slide, random: Random) -> list[int] | None:
    return changed(slide, random, A + "off", lambda offset: offset.set("x", offset.get("x") + ".5"))


@plants("element_order")
def wrong_order(slide: Slide, random: Random) -> list[int] | None:
    return changed(slide, random, P + "txBody", lambda body: body.getparent().insert(1, body))


@plants("broken_relationship")
def dangling_id(slide: Slide, random: Random) -> list[int] | None:
    return changed(slide, random, A + "blip", lambda blip: blip.set(R + "embed", "rId999"))


@plants("duplicate_id")
def repeated_shape(slide: Slide, random: Random) -> list[int] | None:
    return changed(slide, random, P + "sp", lambda shape: slide.tree.append(copy.deepcopy(shape)))


@plants("adjust_value")
def adjusted_rectangle(slide: Slide, random: Random) -> list[int] | None:
    key = add_box(slide, (0, 0, 20, 20))
    ensure(slide.tree[-1], "p:spPr/a:prstGeom/a:avLst").append(new("a:gd", name="adj", fmla="val 5000"))
    return [key]


@plants("animation_target")
def animated_shape_deleted(slide: Slide, random: Random) -> list[int] | None:
    targets = {target.get("spid") for target in slide.root.iter(P + "spTgt")}
    shapes = [shape.element for shape in slide.shapes() if str(shape.id) in targets]
    remove(shapes[:1])
    return [] if shapes else None


@plants("table_grid")
def short_row(slide: Slide, random: Random) -> list[int] | None:
    return changed(slide, random, A + "tc", lambda cell: remove([cell]))


@plants("label_position")
def best_fit_on_bars(slide: Slide, random: Random) -> list[int] | None:
    labels = new("c:dLbls", new("c:dLblPos", val="bestFit"))
    return changed(slide, random, C + "barChart", lambda plot: insert(plot, labels), chart=True)


@plants("chart_data")
def none_for_a_value(slide: Slide, random: Random) -> list[int] | None:
    point = new("c:pt", new("c:v", "None"), idx=0)
    return changed(slide, random, C + "numCache", lambda cache: cache.append(point), chart=True)
