import io
import json
import subprocess
import sys

import pytest
from PIL import Image
from slideproof.base.errors import InputError
from slideproof.documents.paper import SAMPLE_PAPER, crop, crop_box, normalise_label, read_paper, visuals_on_page
from slideproof.documents.paper.boxes import iou
from support.papers import LEFT, RIGHT, WIDE


def assert_finds(draft, expected):
    found = {visual.label: visual for visual in read_paper(draft.save()).visuals}
    assert found.keys() == expected.keys()
    for label, box in expected.items():
        assert iou(found[label].box, box) > 0.9, (label, found[label].box)
    return found


@pytest.mark.parametrize(
    ("printed", "label"),
    [
        ("Fig. 1.", "Figure 1"),
        ("FIG. 12", "Figure 12"),
        ("TABLE II", "Table 2"),
        ("Table XIV:", "Table 14"),
        ("Figure A.1.", "Figure A.1"),
        ("Figure 3.2: A", "Figure 3.2"),
        ("Supplementary Figure 2", "Figure S2"),
        ("图３　模型", "Figure 3"),
        ("表1", "Table 1"),
        ("Figurative 1", None),
        ("Table Of contents", None),
    ],
)
def test_labels_are_normalised(printed, label):
    assert normalise_label(printed) == label


def test_captions_above_and_below_mix_on_one_page(draft):
    sheet = draft.sheet()
    sheet.line(150, 80, "TABLE II", 9)
    sheet.line(120, 91, "RESULTS OF THE STUDY", 8)
    table = sheet.table((60, 100, 290, 170))
    figure = sheet.figure((70, 200, 280, 330))
    sheet.lines(LEFT, 345, "Fig. 1. A long caption that needs a second line to say every-", "thing about it.", size=9)
    sheet.prose(LEFT, 390, 20)
    below = sheet.table((320, 80, 550, 150))
    sheet.lines(RIGHT, 165, "Table III: Captioned below.", size=9)
    sheet.prose(RIGHT, 200, 30)
    found = assert_finds(draft, {"Table 2": table, "Figure 1": figure, "Table 3": below})
    assert found["Table 2"].caption == "RESULTS OF THE STUDY"
    assert found["Figure 1"].caption == "A long caption that needs a second line to say everything about it."


def test_panels_join_and_neighbours_stay_apart(draft):
    sheet = draft.sheet()
    sheet.figure((60, 80, 290, 200))
    sheet.figure((320, 80, 550, 200))
    sheet.lines(WIDE, 215, "Figure 1: Two panels.", size=9)
    sheet.prose(LEFT, 240, 3)
    sheet.prose(RIGHT, 240, 3)
    left, right = sheet.figure((60, 280, 290, 350)), sheet.figure((320, 280, 550, 420))
    sheet.lines(LEFT, 365, "Figure 2: The left one.", size=9)
    sheet.lines(RIGHT, 435, "Figure 3: The right one.", size=9)
    sheet.prose(LEFT, 400, 20)
    sheet.prose(RIGHT, 470, 15)
    assert_finds(draft, {"Figure 1": (60, 80, 550, 200), "Figure 2": left, "Figure 3": right})


def test_a_caption_beside_its_figure(draft):
    sheet = draft.sheet()
    sheet.lines(LEFT, 90, "Figure 1: A narrow caption", "that stands beside the", "figure that it names.", size=9)
    figure = sheet.figure((200, 80, 550, 280))
    sheet.prose(LEFT, 310, 20)
    sheet.prose(RIGHT, 310, 20)
    assert_finds(draft, {"Figure 1": figure})


def test_a_mention_at_the_start_of_a_line_is_no_caption(draft):
    sheet = draft.sheet()
    sheet.figure((70, 80, 280, 200))
    sheet.lines(
        LEFT, 220, "The whole of our method is drawn for the reader in", "Figure 7. We then run it on all of the data."
    )
    sheet.lines(LEFT, 260, "Table 4 shows that it works.")
    assert_finds(draft, {})


def test_white_fills_are_not_part_of_a_figure(draft):
    sheet = draft.sheet()
    sheet.page.draw_rect((20, 60, 300, 240), color=None, fill=(1, 1, 1))
    figure = sheet.figure((100, 120, 250, 230))
    sheet.lines(LEFT, 255, "Figure 1: Drawn on a large white background.", size=9)
    assert_finds(draft, {"Figure 1": figure})


@pytest.mark.parametrize("page_rotation", [0, 90])
def test_a_sideways_figure_is_cropped_upright(draft, page_rotation):
    sheet = draft.sheet()
    sheet.figure((150, 150, 350, 650))
    sheet.page.draw_rect((150, 600, 200, 650), fill=(1, 0, 0))  # its top left corner, when upright
    sheet.line(370, 650, "Figure 1: Printed sideways.", rotate=90)
    sheet.page.set_rotation(page_rotation)
    found = assert_finds(draft, {"Figure 1": (142, 150, 642, 350) if page_rotation else (150, 150, 350, 650)})
    assert found["Figure 1"].sideways == (not page_rotation)
    image = Image.open(io.BytesIO(crop(read_paper(draft.path), found["Figure 1"])))
    assert image.width > 2 * image.height
    assert image.getpixel((60, 60)) == (255, 0, 0)


@pytest.mark.parametrize(("upright", "rotation"), [(0, 90), (4, 0)])
def test_a_figure_is_turned_if_all_its_words_stand_sideways(draft, upright, rotation):
    sheet = draft.sheet()
    box = sheet.figure((70, 80, 290, 200))
    for at in range(14):
        sheet.line(85 + 14 * at, 190, "word", 8, rotate=90)
    for at in range(upright):
        sheet.line(75, 95 + 15 * at, f"0.{at}", 8)
    sheet.line(110, 215, "Figure 1: The caption is upright.", 9)
    assert assert_finds(draft, {"Figure 1": box})["Figure 1"].rotation == rotation


def test_text_that_wraps_round_a_figure_is_left_out(draft):
    sheet = draft.sheet()
    sheet.prose((54, 190), 80, 12)
    sheet.prose(LEFT, 224, 1)
    figure = sheet.figure((200, 76, 296, 190))
    sheet.line(200, 204, "Figure 1: Wrapped.", 9)
    assert_finds(draft, {"Figure 1": figure})


def test_chinese_with_two_captions(draft):
    sheet = draft.sheet()
    figure = sheet.figure((70, 80, 280, 200))
    sheet.line(110, 215, "Fig. 1 The model.", 9)
    sheet.line(110, 228, "图１　模型结构", 9, "china-s")
    assert assert_finds(draft, {"Figure 1": figure})["Figure 1"].caption == "模型结构"


def test_one_page_gives_the_same_visuals_as_the_whole():
    paper = read_paper(SAMPLE_PAPER)
    pages = [visuals_on_page(SAMPLE_PAPER, number) for number in range(1, paper.pages + 1)]
    assert tuple(visual for page in pages for visual in page.visuals) == paper.visuals
    assert [caption.label for page in pages for caption in page.captions] == [v.label for v in paper.visuals]
    with pytest.raises(InputError, match="no page 99"):
        visuals_on_page(SAMPLE_PAPER, 99)


def test_one_page_needs_no_heavy_library():
    code = "import sys, slideproof.documents.paper as p; p.visuals_on_page(p.SAMPLE_PAPER, 2); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "PIL", "markdown_it", "yaml"} & set(loaded)


def test_crops_are_sharp_and_repeatable():
    paper = read_paper(SAMPLE_PAPER)
    png = crop(paper, paper.visuals[0])
    assert png == crop(paper, paper.visuals[0])
    image = Image.open(io.BytesIO(png))
    assert image.width >= 1760 or image.height >= 960
    with pytest.raises(InputError, match="outside page 1"):
        crop_box(SAMPLE_PAPER, 1, (700, 0, 800, 50))


def test_the_corpus_meets_the_goal(corpus):
    right = found = wanted = 0
    for name, truth in json.loads((corpus / "papers/truth.json").read_text()).items():
        visuals = {(v.label, v.page): v.box for v in read_paper(corpus / "papers" / name).visuals}
        right += sum(iou(visuals.get((v["label"], v["page"]), (0, 0, 0, 0)), v["box"]) >= 0.8 for v in truth["visuals"])
        found, wanted = found + len(visuals), wanted + len(truth["visuals"])
    assert right >= 0.95 * max(found, wanted)


def test_a_label_straight_after_a_finished_paragraph_is_a_caption(draft):
    sheet = draft.sheet()
    sheet.prose(LEFT, 80, 5)
    sheet.lines(LEFT, 140, "Table 1: Set with no space above it.")
    assert_finds(draft, {"Table 1": sheet.table((60, 150, 290, 220))})
