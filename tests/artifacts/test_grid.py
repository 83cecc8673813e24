import io
import subprocess

import pymupdf
import pytest
from PIL import Image, ImageDraw, ImageOps
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.shapes import MSO_SHAPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt
from slideproof.documents.deck.render import RenderedSlide, write_grid
from support.artifacts import TALK, accepted, cut, encoded, refused, talk

GATE = "thumbnail_grid_present"


@pytest.mark.parametrize("columns", [1, 3, 6])
def test_any_number_of_columns_passes(workspace, columns):
    write_grid(workspace.drawn(), workspace.grid, columns)
    accepted(workspace.gate(GATE))


def test_sheets_pass_unless_one_is_lost(workspace):
    slides = workspace.drawn()
    for number, part in enumerate((slides[:4], slides[4:]), 1):
        last = write_grid(part, workspace.grid.with_stem(f"{workspace.grid.stem}-{number}"))
    accepted(workspace.gate(GATE))
    last.unlink()
    refused(workspace.gate(GATE), "4 tiles, but the deck has 7")


def test_a_hidden_slide_may_keep_its_place_or_not(workspace):
    slides = workspace.drawn()
    workspace.deck.slides[1]._element.set("show", "0")
    for shown in (slides, slides[:1] + slides[2:]):
        workspace.draw_grid(shown)
        accepted(workspace.gate(GATE))


def test_changes_that_do_not_show_pass(workspace):
    workspace.draw_grid()
    workspace.deck.slides[1].notes_slide.notes_text_frame.text = "Said aloud"
    accepted(workspace.gate(GATE))


@pytest.mark.parametrize("font", ["Calibri", "A Font That Nobody Has"])
def test_a_grid_by_libreoffice_passes_in_any_font(workspace, need, tmp_path, font):
    need("soffice")
    for slide in workspace.deck.slides:
        for shape in slide.placeholders:
            for run in (run for paragraph in shape.text_frame.paragraphs for run in paragraph.runs):
                run.font.name = font
    workspace.save()
    command = ["soffice", "--headless", "--convert-to", "pdf", "--outdir", tmp_path, workspace.deck_path]
    subprocess.run(command, check=True, capture_output=True, timeout=300)
    with pymupdf.open(tmp_path / "paper.pdf") as pdf:
        slides = [RenderedSlide(page.number + 1, page.get_pixmap(dpi=100).tobytes(), "libreoffice") for page in pdf]
    workspace.draw_grid(slides)
    accepted(workspace.gate(GATE))
    workspace.draw_grid([slides[0], slides[2], slides[1], *slides[3:]])
    refused(workspace.gate(GATE), "its tile shows slide")


@pytest.mark.parametrize(
    ("order", "reason"),
    [
        ([0, 1, 2, 3, 4, 5], "6 tiles"),
        ([0, 1, 2, 3, 4, 5, 6, 6], "8 tiles"),
        ([0, 1, 1, 3, 4, 5, 6], "slide 3: its tile shows slide 2"),
        ([0, 6, 2, 3, 4, 5, 1], "slide 2: its tile shows slide 7"),
    ],
)
def test_a_missing_repeated_or_swapped_slide_fails(workspace, order, reason):
    slides = workspace.drawn()
    workspace.draw_grid([slides[at] for at in order])
    refused(workspace.gate(GATE), reason)


def first_run(workspace, placeholder, paragraph=0):
    return workspace.deck.slides[2].placeholders[placeholder].text_frame.paragraphs[paragraph].runs[0]


def darken(workspace):
    fill = workspace.deck.slides[2].background.fill
    fill.solid()
    fill.fore_color.rgb = RGBColor(90, 140, 220)


LATER = {
    "a new title": lambda w: setattr(first_run(w, 0), "text", "Our approach"),
    "a reworded bullet": lambda w: setattr(first_run(w, 1), "text", "Merge all jobs within a queue by their age"),
    "a bullet removed": lambda w: setattr(first_run(w, 1, 1), "text", ""),
    "a new background": darken,
    "a picture moved": lambda w: setattr(w.pictures[0], "top", Pt(280)),
    "another picture": lambda w: w.show(0, (w.folder / "source_visuals/1.png").read_bytes()),
}


@pytest.mark.parametrize("change", LATER)
def test_a_grid_of_an_earlier_version_fails(workspace, change):
    workspace.draw_grid()
    LATER[change](workspace)
    refused(workspace.gate(GATE), "slide 4:" if "picture" in change else "slide 3:")


def test_a_stray_colour_is_named_beside_what_the_slide_has_there(workspace):
    workspace.draw_grid()
    darken(workspace)
    refused(
        workspace.gate(GATE), "has #FFFFFF at the middle centre, where the slide has its background in about #5A8CDC"
    )


def test_a_grid_of_another_deck_fails(workspace):
    workspace.draw_grid()
    workspace.deck = talk("Something else", [(body[:12], heading * 4) for heading, body in TALK])
    refused(workspace.gate(GATE), "not of this deck")


def test_what_is_no_grid_fails(workspace):
    refused(workspace.gate(GATE), "is missing")
    Image.new("RGB", (1300, 900), "white").save(workspace.grid)
    refused(workspace.gate(GATE), "is not a grid")
    workspace.grid.write_bytes(workspace.grid.read_bytes()[:500])
    refused(workspace.gate(GATE), "damaged")


def test_a_line_touched_up_after_the_grid_is_a_finding(workspace):
    workspace.deck = talk(workspace.paper.title, [(heading, f"{body}\n{TALK[0][1]}") for heading, body in TALK])
    workspace.draw_grid()
    first_run(workspace, 0).text = "Our approach"
    accepted(result := workspace.gate(GATE))
    assert [(finding.rule, finding.slide) for finding in result.findings] == [("changed-after-grid", 3)]
    first_run(workspace, 1).text = "Merge all jobs within a queue by their age"
    refused(workspace.gate(GATE), "slide 3:")


def test_most_slides_touched_up_make_another_deck(workspace):
    workspace.deck = talk(workspace.paper.title, [(heading, f"{body}\n{TALK[0][1]}") for heading, body in TALK])
    workspace.draw_grid()
    for slide in list(workspace.deck.slides)[1:]:
        slide.shapes.title.text = "Our approach"
    refused(workspace.gate(GATE), "does not say")


def test_a_slide_with_no_background_fill_is_read(workspace):
    workspace.deck.slides[2].background.fill.background()
    workspace.draw_grid()
    accepted(workspace.gate(GATE))
    LATER["a reworded bullet"](workspace)
    refused(workspace.gate(GATE), "slide 3: its tile does not say")


def test_a_rounded_card_with_a_pale_fill_and_a_shadow_is_read(workspace):
    card = workspace.deck.slides[1].shapes.add_shape(MSO_SHAPE.ROUNDED_RECTANGLE, Pt(60), Pt(300), Pt(400), Pt(200))
    card.text = TALK[2][1]
    runs = [paragraph.runs[0] for paragraph in card.text_frame.paragraphs]
    for run in runs:
        run.font.color.rgb = RGBColor(0, 0, 0)
    colour = '<a:srgbClr val="{}"><a:alpha val="{}"/></a:srgbClr>'.format
    look = f"""<a:all {nsdecls("a")}><a:solidFill>{colour("2563EB", 20000)}</a:solidFill>
        <a:ln w="12700"><a:solidFill>{colour("102040", 100000)}</a:solidFill></a:ln>
        <a:effectLst><a:outerShdw dist="50800">{colour("000000", 40000)}</a:outerShdw></a:effectLst></a:all>"""
    card._element.spPr.extend(parse_xml(look))
    workspace.draw_grid()
    accepted(workspace.gate(GATE))
    for run in runs:
        run.text = run.text[::-1]
    refused(workspace.gate(GATE), "slide 2: its tile does not say")


def test_a_grid_with_its_text_boxes_outlined_passes(workspace):
    note = workspace.deck.slides[1].shapes.add_textbox(Pt(40), Pt(500), Pt(640), Pt(10)).text_frame
    note.word_wrap, note.margin_top, note.text = True, 0, TALK[2][1]  # small enough for the frame to run through it
    note.paragraphs[0].runs[0].font.size = Pt(10)
    outlined = []
    for slide, drawn in zip(workspace.deck.slides, workspace.drawn(), strict=True):
        image = Image.open(io.BytesIO(drawn.png)).convert("RGB")
        for shape in (shape for shape in slide.shapes if shape.has_text_frame and shape.text):
            edges = shape.left, shape.top, shape.left + shape.width, shape.top + shape.height
            box = [edge * image.width / workspace.deck.slide_width for edge in edges]
            ImageDraw.Draw(image).rectangle(box, outline="red", width=image.width // 200)
        outlined.append(RenderedSlide(len(outlined) + 1, encoded(image), "libreoffice"))
    workspace.draw_grid(outlined)
    accepted(result := workspace.gate(GATE))
    assert not result.findings


def test_the_same_headings_over_other_text_fail(workspace):
    slides = [(f"{heading} of the whole study", f"{body}\n{TALK[0][1]}") for heading, body in TALK]
    workspace.deck = talk(workspace.paper.title, slides)
    workspace.draw_grid()
    workspace.deck = talk(workspace.paper.title, [(heading, body[::-1]) for heading, body in slides])
    refused(workspace.gate(GATE), "does not say")


def test_a_picture_cut_again_with_other_margins_passes(workspace):
    visual = workspace.visuals[2]
    image = cut(visual.page, visual.box)
    narrow, wide = (ImageOps.expand(image, (image.width // n, image.height // n), "white") for n in (9, 4))
    workspace.show(2, encoded(narrow))
    workspace.draw_grid()
    workspace.show(2, encoded(wide))
    accepted(workspace.gate(GATE))


def test_slides_that_hold_only_a_chart_are_told_apart(workspace):
    workspace.deck = talk(workspace.paper.title, [])
    for values in ((1, 2, 9), (9, 2, 1)):
        data = CategoryChartData()
        data.categories = "abc"
        data.add_series("Wait", values)
        slide = workspace.deck.slides.add_slide(workspace.deck.slide_layouts[6])
        slide.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, Pt(60), Pt(60), Pt(600), Pt(400), data)
    cover, first, second = workspace.drawn()
    workspace.draw_grid([cover, first, second])
    accepted(workspace.gate(GATE))
    for wrong in ([cover, second, first], [cover, first, first]):
        workspace.draw_grid(wrong)
        refused(workspace.gate(GATE), "its tile shows slide")


def test_a_table_added_after_the_grid_fails(workspace):
    workspace.draw_grid()
    table = workspace.deck.slides[1].shapes.add_table(4, 4, Pt(60), Pt(300), Pt(600), Pt(160)).table
    for cell in table.iter_cells():
        cell.text = "Waiting time"
    refused(workspace.gate(GATE), "slide 2: its tile")


@pytest.mark.parametrize("kind", [XL_CHART_TYPE.COLUMN_CLUSTERED, XL_CHART_TYPE.BAR_CLUSTERED])
def test_bars_of_other_values_fail(workspace, kind):
    def data(*values):
        chart = CategoryChartData()
        chart.categories = "abcd"
        chart.add_series("Wait", values)
        return chart

    shapes = workspace.deck.slides[1].shapes
    chart = shapes.add_chart(kind, Pt(60), Pt(220), Pt(600), Pt(300), data(4, 7, 5, 9)).chart
    workspace.draw_grid()
    accepted(workspace.gate(GATE))
    chart.replace_data(data(4, 7, 8, 9))
    refused(workspace.gate(GATE), "slide 2: its tile shows a chart of other values")


@pytest.mark.parametrize("letters", [6, 28])
def test_a_table_that_was_rewritten_fails(workspace, letters):
    table = workspace.deck.slides[1].shapes.add_table(3, 2, Pt(60), Pt(300), Pt(600), Pt(160)).table
    for cell, (_, body) in zip(table.iter_cells(), TALK, strict=True):
        cell.text = body[:letters]
    workspace.draw_grid()
    accepted(workspace.gate(GATE))
    for cell in table.iter_cells():
        cell.text = "87,041" if letters < 10 else cell.text[::-1]
    refused(workspace.gate(GATE), "slide 2: its tile does not say")


def test_text_that_takes_its_size_from_its_paragraph_is_read(workspace):
    paragraph = workspace.deck.slides[2].placeholders[1].text_frame.paragraphs[0]
    paragraph.runs[0].font.size, paragraph.font.size = None, Pt(14)
    workspace.draw_grid()
    accepted(result := workspace.gate(GATE))
    assert not result.findings
    paragraph.runs[0].text = "Merge all jobs within a queue by their age"
    refused(workspace.gate(GATE), "slide 3: its tile does not say")
