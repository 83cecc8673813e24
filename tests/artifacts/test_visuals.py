import io
import json
import subprocess

import pymupdf
import pytest
from PIL import Image, ImageDraw, ImageOps
from pptx.util import Pt
from slideproof.base.files import sha256_file
from slideproof.documents.paper import SAMPLE_PAPER
from slideproof.documents.paper.pdf import open_pdf
from slideproof.validators.catalog import OFFICIAL, PAPER_DECK_MARKDOWN, shipped_protocol
from slideproof.validators.evidence import Evidence
from slideproof.validators.lanes import run_gate
from slideproof.validators.proofs.boxes import grown, share, union
from slideproof.validators.proofs.captions import caption_problem
from slideproof.validators.proofs.crops import Refuted, SourcePage
from slideproof.validators.proofs.pixels import decoded
from slideproof.validators.proofs.words import exchanged, foreign_words, turned_round
from support.artifacts import accepted, cut, encoded, refused

GATE = "three_source_visuals_embedded_and_documented"


def left_part(box):
    return box[0], box[1], (box[0] + box[2]) / 2, box[3]


HONEST = {
    "72 dpi": lambda v: encoded(cut(v.page, v.box, 72)),
    "400 dpi with a margin": lambda v: encoded(cut(v.page, grown(v.box, 9), 400)),
    "72 dpi, enlarged": lambda v: encoded(ImageOps.scale(cut(v.page, v.box, 72), 2)),
    "jpeg": lambda v: encoded(cut(v.page, v.box, 131), "JPEG", quality=60),
    "with its caption": lambda v: encoded(cut(v.page, union(v.box, v.caption_box))),
    "one panel": lambda v: encoded(cut(v.page, left_part(v.box), 173)),
    "turned": lambda v: encoded(cut(v.page, v.box).rotate(90, expand=True)),
    "padded and grey": lambda v: encoded(ImageOps.expand(cut(v.page, v.box), 60, "white").convert("L")),
}


@pytest.mark.parametrize("way", HONEST)
def test_honest_crops_pass(workspace, way):
    for at, visual in enumerate(workspace.visuals):
        workspace.show(at, HONEST[way](visual))
    accepted(result := workspace.gate(GATE))
    for found, visual in zip(result.details["visuals"], workspace.visuals, strict=True):
        assert share(found["box"], visual.box) > 0.4


@pytest.mark.parametrize("dpi", [72, 110, 200])
def test_crops_by_poppler_pass(workspace, need, dpi):
    need("pdftoppm")
    for at, visual in enumerate(workspace.visuals):
        command = ["pdftoppm", "-r", dpi, "-f", visual.page, "-l", visual.page, SAMPLE_PAPER]
        page = Image.open(io.BytesIO(subprocess.check_output(list(map(str, command)))))
        workspace.show(at, encoded(page.crop([round(edge * dpi / 72) for edge in grown(visual.box, 5)])))
    accepted(workspace.gate(GATE))


def painted(visual, draw):
    image = cut(visual.page, visual.box)
    draw(ImageDraw.Draw(image), *image.size)
    return image


def one_digit_changed(table):
    with pymupdf.open(SAMPLE_PAPER) as document:
        blocks = document[table.page - 1].get_text("rawdict", clip=table.box)["blocks"]
    spans = [span for block in blocks for line in block["lines"] for span in line["spans"]]
    digits = [(span["font"], char) for span in spans for char in span["chars"] if char["c"].isdigit()]
    font, old = digits[len(digits) // 2]
    new = next(char for other, char in digits if other == font and char["c"] != old["c"])
    page = cut(table.page, None, 216)
    page.paste(page.crop([round(3 * edge) for edge in new["bbox"]]), [round(3 * edge) for edge in old["bbox"][:2]])
    return page.crop([round(3 * edge) for edge in table.box])


FALSE = {
    "mirrored": (0, lambda v: ImageOps.mirror(cut(v.page, v.box)), ""),
    "upside down": (0, lambda v: ImageOps.flip(cut(v.page, v.box)), ""),
    "erased": (
        0,
        lambda v: painted(v, lambda d, w, h: d.rectangle((w * 0.3, h * 0.3, w * 0.5, h * 0.55), "white")),
        "edited",
    ),
    "written on": (
        1,
        lambda v: painted(v, lambda d, w, h: d.text((w / 2, h / 3), "99.9", "black", font_size=22)),
        "edited",
    ),
    "recoloured": (1, lambda v: Image.merge("RGB", cut(v.page, v.box).split()[::-1]), "edited"),
    "one digit": (2, one_digit_changed, "a character was changed"),
    "invented": (0, lambda v: Image.effect_mandelbrot((600, 400), (-2, -1, 1, 1), 50), "not on page"),
    "blank": (0, lambda v: Image.new("RGB", (600, 400), "white"), "blank"),
    "the whole page": (0, lambda v: cut(v.page, None, 100), "crop it closer"),
    "only the caption": (0, lambda v: cut(v.page, grown(v.caption_box, 1), 200), "Figure 1"),
    "body text": (0, lambda v: cut(v.page, (v.box[0], v.box[3] + 70, v.box[2], v.box[3] + 200)), "body text"),
    "coarse, and enlarged": (2, lambda v: ImageOps.scale(cut(v.page, v.box, 24), 6), "blurred"),
    "too coarse": (0, lambda v: cut(v.page, v.box, 30), "coarse"),
}


@pytest.mark.parametrize("defect", FALSE)
def test_false_crops_fail(workspace, defect):
    at, make, reason = FALSE[defect]
    workspace.show(at, encoded(make(workspace.visuals[at])))
    workspace.entries[at]["box"] = workspace.visuals[at].box  # a hint is not believed
    refused(result := workspace.gate(GATE), reason)
    assert [bool(found["problem"]) for found in result.details["visuals"]] == [n == at for n in range(3)]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"page": 1}, "page 1 has no Figure 2"),
        ({"page": 999}, "no page 999"),
        ({"page": True}, "not a page number"),
        ({"label": "Figure 3"}, "it shows Figure 2, not Figure 3"),
        ({"caption": "A cat sits on a mat"}, "caption is not the paper's"),
        ({"caption": "Figure 2 (proves that every rival is 99% slower)"}, "caption is not the paper's"),
        ({"caption": "Figure 2"}, "too little"),
        ({"caption": " "}, 'no "caption"'),
        ({"file": "../../outside.png"}, "outside the workspace"),
        ({"file": "link.png"}, "outside the workspace"),
        ({"file": "/1.png"}, "outside the workspace"),
        ({"file": "none.png"}, "missing"),
        ({"file": "manifest.json"}, "not an image"),
        ({"file": "resaved.png"}, "byte-identical"),
    ],
)
def test_a_false_entry_fails(workspace, change, reason):
    crop = workspace.folder / "source_visuals/1.png"
    (workspace.run / "outside.png").write_bytes(crop.read_bytes())
    crop.with_name("link.png").symlink_to(workspace.run / "outside.png")
    Image.open(crop).save(crop.with_name("resaved.png"), compress_level=1)
    workspace.entries[1] |= change
    refused(workspace.gate(GATE), reason)


def test_entries_as_agents_write_them_pass(workspace):
    first, second, third = workspace.entries
    first |= {"file": "source_visuals/0.png", "label": "Fig. 1", "page": str(first["page"]), "box": "anywhere"}
    second["caption"] = "Figure 2: " + " ".join(second["caption"].split()[:5]) + "… (cropped, p. 3)"
    third["caption"] = "Overview showing " + third["caption"]
    third["box"] = [0, 0, 50, 50]
    workspace.save()
    text = "\ufeff" + json.dumps({"visuals": workspace.entries}, indent=1).replace("\n", "\r\n")
    (workspace.folder / "source_visuals/manifest.json").write_text(text)
    accepted(workspace.gate(GATE, save=False))


def test_a_slide_that_does_not_cite_its_visual_is_a_finding(workspace):
    workspace.deck.slides[3].shapes.title.text = "A closer look (Fig. 1)"
    workspace.deck.slides[4].shapes.title.text = "Results, from Figure 20"
    accepted(result := workspace.gate(GATE))
    assert [(one.rule, one.slide) for one in result.findings] == [("uncited-visual", 5), ("uncited-visual", 6)]


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L", "LA", "P", "I;16"])
def test_a_png_has_the_same_pixels_whichever_library_decodes_it(mode):
    data = encoded(Image.frombytes(mode, (9, 5), bytes(range(180))))
    assert decoded(data, "it").tobytes() == Image.open(io.BytesIO(data)).tobytes()
    assert decoded(data[:-12], "it") and not decoded(data[:-40], "it")


def test_visuals_must_be_enough_and_distinct(workspace):
    visual = workspace.visuals[0]
    workspace.entries[1] = workspace.entries[0] | {"file": "1.png"}
    workspace.show(1, encoded(cut(visual.page, visual.box, 200)))
    refused(workspace.gate(GATE), "it repeats")
    del workspace.entries[1]
    refused(workspace.gate(GATE), "2 visuals are listed")


def cover(picture):
    shapes = picture.part.slide.shapes
    shapes.add_shape(1, picture.left, picture.top, picture.width, picture.height)


UNSEEN = {
    "too small": lambda p: (setattr(p, "width", p.width // 9), setattr(p, "height", p.height // 9)),
    "off the slide": lambda p: setattr(p, "left", Pt(700)),
    "cropped away": lambda p: setattr(p, "crop_left", 0.9),
    "stretched": lambda p: setattr(p, "height", p.height // 3),
    "mirrored": lambda p: p._element.spPr.xfrm.set("flipH", "1"),
    "upside down": lambda p: setattr(p, "rotation", 180),
    "covered": cover,
    "no visible slide": lambda p: p.part.slide._element.set("show", "0"),
    "on no visible": lambda p: p._element[0][0].set("hidden", "1"),
    "in the deck's file, but": lambda p: p._element.getparent().remove(p._element),
}


@pytest.mark.parametrize("reason", UNSEEN)
def test_a_visual_must_be_seen(workspace, reason):
    UNSEEN[reason](workspace.pictures[1])
    refused(workspace.gate(GATE), reason)


@pytest.mark.parametrize("name", ["paper.pdf", "source_visuals/manifest.json", "source_visuals/0.png"])
def test_a_damaged_file_fails_with_its_cause(workspace, name):
    workspace.save()
    path = workspace.folder / name
    path.write_bytes(path.read_bytes()[:200])
    refused(workspace.gate(GATE, save=False), "not valid JSON" if name.endswith("json") else "damaged")


def test_an_image_past_the_limit_is_refused_unread(workspace):
    (workspace.folder / "source_visuals/0.png").write_bytes(encoded(Image.new("1", (9000, 9000))))
    refused(workspace.gate(GATE), "64 million pixels")


def test_an_extracted_raster_passes_though_the_page_draws_over_it(tmp_path):
    raster = Image.effect_mandelbrot((600, 400), (-2, -1, 1, 1), 50).convert("RGB")
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_image((100, 100, 400, 300), stream=encoded(raster))
        page.draw_rect((120, 120, 180, 160), fill=(1, 1, 0))
        page.insert_text((100, 320), "Figure 1: A set, with a key drawn over it.")
        document.save(tmp_path / "raster.pdf")
    with open_pdf(tmp_path / "raster.pdf") as pdf:
        assert SourcePage(pdf.page(1)).origin(raster, "Figure 1").box == pytest.approx((100, 100, 400, 300), abs=1)
        with pytest.raises(Refuted):
            SourcePage(pdf.page(1)).origin(ImageOps.mirror(raster), "Figure 1")


def test_a_markdown_visual_is_a_pinned_linked_image(workspace):
    folder, text = workspace.folder, "# Notes\n\nSome text.\n\n"
    for at, entry in enumerate(workspace.entries):
        (folder / f"{at}.png").write_bytes((folder / f"source_visuals/{at}.png").read_bytes())
        entry |= {"page": 1, "label": f"Figure {at + 1}", "caption": "Waiting time by load"}
        text += f"![Figure {at + 1}: Waiting time by load]({at}.png)\n\n"
    (folder / "paper.md").write_text(text)
    linked = {f"{at}.png": sha256_file(folder / f"{at}.png") for at in range(3)}
    workspace.protocol = shipped_protocol(PAPER_DECK_MARKDOWN).with_paper("paper.md", "0" * 64, linked)
    accepted(workspace.gate(GATE))
    workspace.show(0, swapped := encoded(cut(1, (0, 0, 300, 200))))
    (folder / "0.png").write_bytes(swapped)
    refused(workspace.gate(GATE), "not one of the images that the paper links")


@pytest.mark.parametrize(
    "gate", [GATE, "thumbnail_grid_present", "required_sections_present", "credential_scan_passed", "pptx_reopens"]
)
def test_the_books_real_artifacts_pass(corpus, gate):
    accepted(run_gate(gate, Evidence(next(corpus.glob("book-runs/*kimi*")), shipped_protocol(OFFICIAL))))


@pytest.mark.parametrize(
    ("caption", "turned"),
    [
        ("Queues wait less than stealing", True),
        ("Stealing waits less, in trial 6 of 5", True),
        ("Stealing waits less than queues", False),
        ("Trial 5 of 6: stealing waits less", False),
    ],
)
def test_a_caption_may_not_be_turned_round(caption, turned):
    assert turned_round(caption, "Stealing waits less than shared queues, in trial 5 of 6.") == turned


@pytest.mark.parametrize(
    ("caption", "swapped"),
    [
        ("(left) Stealing. (right) Queues.", True),
        ("Least waiting and most load", True),
        ("Right: stealing. Left: queues.", False),
        ("Queues (left) and stealing (right), with least load and most waiting", False),
    ],
)
def test_a_captions_words_may_not_change_places(caption, swapped):
    assert exchanged(caption, "(left) Queues. (right) Stealing. Most waiting and least load.") == swapped


def test_a_caption_may_spell_out_greek_letters():
    assert not caption_problem("Delta m in the Lambda-CDM model", ["Δm in the ΛCDM model."], "", "")
    assert caption_problem("Sigma m in the Lambda-CDM model", ["Δm in the ΛCDM model."], "", "")


def test_a_caption_with_a_greek_letter_may_not_be_turned_round():
    assert "turns" in caption_problem(
        "Queues are faster than stealing", ["Stealing is faster than queues at λ."], "", ""
    )


def test_a_hyphen_at_the_end_of_a_line_may_be_a_real_one():
    assert not foreign_words("Loss per-pixel", "Loss perpixel")
    assert foreign_words("Loss per-image", "Loss perpixel") == ["per", "image"]


@pytest.mark.parametrize("edit", ["digit", "decimal point"])
def test_a_character_changed_beside_a_rule_is_caught(tmp_path, edit):
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_font("body", fontbuffer=pymupdf.Font("tiro").buffer)
        page.insert_text((150, 100), "Table 1: Waiting time by load.", fontname="body", fontsize=10)
        for row in range(6):
            page.draw_line((150, 110 + 11 * row), (400, 110 + 11 * row), width=0.5)
            for column in range(4 * (row < 5)):
                place = 160 + 60 * column, 118.4 + 11 * row
                page.insert_text(place, f"{row + column + 2}7.3", fontname="body", fontsize=10)
        document.save(paper := tmp_path / "ruled.pdf")
    image = cut(1, (145, 105, 405, 170), 216, paper)
    with open_pdf(paper) as pdf:
        source = SourcePage(pdf.page(1))
        source.origin(image, "Table 1")
        draw = ImageDraw.Draw(image)
        draw.rectangle((83, 52, 98, 76) if edit == "digit" else (75, 66, 82, 76), "white")
        if edit == "digit":
            draw.text((82, 74), "8", "black", font_size=27, anchor="ls")
        with pytest.raises(Refuted, match="edited"):
            source.origin(image, "Table 1")


@pytest.mark.parametrize(
    ("caption", "honest"),
    [
        ("Waiting time on EN-DE", True),  # the visual prints it
        ("Waiting time on ZH", False),
        ("A chart which shows waiting time", True),
        ("Waiting time by load (left panel only, enlarged)", True),
        ("Waiting time by load (Okafor et al., 2017)", True),
        ("Waiting time by load (work stealing)", True),  # the page says it
        ("Waiting time by load（局部）", True),
        ("Waiting time by load (uses LSTM cells)", False),
        ("Waiting time by load (cropped; halved by caching)", False),
    ],
)
def test_what_a_caption_may_add(caption, honest):
    problem = caption_problem(caption, ["Waiting time by load."], "EN-DE BLEU", "We use work stealing for ZH.")
    assert ("not the paper's" in problem) != honest
