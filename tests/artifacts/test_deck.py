"""The package, the count, the sections and the numbers."""

import io
import shutil
import zipfile
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Pt
from slideproof.documents.deck.deck import Deck
from slideproof.documents.paper import Section, Sentence
from slideproof.documents.wording import LANGUAGES, section_label
from slideproof.validators.gates import deck as deck_gates
from slideproof.validators.lanes import run_gate
from slideproof.validators.opening import open_run
from slideproof.validators.proofs.numbers import PaperNumbers, claims_in
from slideproof.validators.proofs.sections import find_sections
from slideproof.validators.proofs.shown import shown_slides
from slideproof.validators.proofs.topics import retold, topics_of
from support.artifacts import TALK, accepted, encoded, refused, talk

SECTIONS = "required_sections_present"


def repack(path, change):
    with zipfile.ZipFile(path) as archive:
        parts = {name: change(name, archive.read(name)) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in parts.items():
            if data is not None:
                archive.writestr(name, data)


@pytest.mark.parametrize("gate", ["pptx_zip_valid", "pptx_reopens", "slide_count_in_range", SECTIONS])
def test_an_honest_deck_passes_and_a_cut_one_fails(workspace, gate):
    accepted(workspace.gate(gate))
    workspace.deck_path.write_bytes(workspace.deck_path.read_bytes()[:-300])
    refused(workspace.gate(gate, save=False), "cut short")


def test_a_flipped_byte_fails(workspace):
    workspace.save()
    repack(workspace.deck_path, lambda name, data: data)
    workspace.deck_path.write_bytes(workspace.deck_path.read_bytes().replace(b"Background", b"Backgrounx"))
    refused(workspace.gate("pptx_zip_valid", save=False), "cannot unpack ppt/slides/slide2.xml")


@pytest.mark.parametrize(
    ("part", "change", "reason"),
    [
        ("[Content_Types].xml", lambda data: None, "no [Content_Types].xml"),
        ("[Content_Types].xml", lambda data: data.replace(b"presentation.main", b"template.main"), "a template"),
        ("[Content_Types].xml", lambda data: data.replace(b'"png"', b'"bmp"'), "no content type"),
        ("ppt/slides/slide3.xml", lambda data: None, "slide 3 is listed"),
        ("ppt/slides/slide3.xml", lambda data: data[:-9], "not well-formed"),
        ("ppt/slideLayouts/slideLayout9.xml", lambda data: b"<a", "not well-formed"),
        ("ppt/presentation.xml", lambda data: None, "no presentation"),
    ],
)
def test_what_python_pptx_cannot_open_does_not_reopen(workspace, part, change, reason):
    workspace.save()
    repack(workspace.deck_path, lambda name, data: change(data) if name == part else data)
    with pytest.raises((KeyError, ValueError, SyntaxError)):
        list(Presentation(workspace.deck_path).slides)
    refused(workspace.gate("pptx_reopens", save=False), reason)


def test_a_deck_that_lost_a_chart_does_not_reopen(workspace):
    data = CategoryChartData()
    data.categories = ["a"]
    data.add_series("b", [1])
    workspace.deck.slides[6].shapes.add_chart(XL_CHART_TYPE.PIE, 0, Pt(300), Pt(200), Pt(200), data)
    workspace.save()
    repack(workspace.deck_path, lambda name, data: None if name.startswith("ppt/charts/chart") else data)
    refused(workspace.gate("pptx_reopens", save=False), "slide 7 lacks ppt/charts/chart")


def test_a_deck_past_the_limits_is_refused_unread(workspace, monkeypatch):
    monkeypatch.setattr(deck_gates, "MAX_UNPACKED_BYTES", 50_000)
    refused(workspace.gate("pptx_zip_valid"), "past the limits")


def test_hidden_and_empty_slides_do_not_count(workspace):
    for slide in list(workspace.deck.slides)[1:3]:
        slide._element.set("show", "0")
    for _ in range(3):
        workspace.deck.slides.add_slide(workspace.deck.slide_layouts[1])
    refused(workspace.gate("slide_count_in_range"), "5 slides, not counting 2 hidden and 3 empty")


BODY = "Several plain words that fill this slide"
TALKS = {
    "other words": [(h, BODY) for h in ("1. Motivation", "How it works", "What the experiments show", "Take-aways")],
    "chinese": [(h, "这一页讲述了论文中的一项具体内容") for h in ("研究背景", "模型架构", "实验结果", "总结与展望")],
    "dividers": [
        slide for h in ("Problem", "Approach", "Evaluation", "Summary") for slide in ((h, ""), ("Alpha", BODY))
    ],
    "loose headings": [
        ("Setting the scene", "Existing servers are slow on long jobs"),
        ("The idea", "Each step samples two queues"),
        ("The numbers", "Waiting falls by 41%"),
        ("Why it matters", "Two choices are enough, and next come larger clusters"),
    ],
    "topics alone": [
        ("Queues", "Existing servers are slow, and cannot keep up"),
        ("Stealing", "Each step computes a cost from its inputs"),
        ("Clusters", "Waiting is lower by 41%, and by 2.5 times under load"),
        ("Two choices", "Overall they are enough, and next come larger clusters"),
    ],
    "a background that speaks of the method": [
        ("Why a new design?", "Existing servers are slow on long jobs"),
        *((heading, BODY) for heading in ("Method", "Results", "Conclusion")),
    ],
    "a background that is a date": [
        ("Scheduling in 2012", "Servers take their jobs one at a time"),
        *((heading, BODY) for heading in ("Method", "Results", "Conclusion")),
    ],
    "chinese questions": [
        (h, "现有的调度器必须逐个处理任务") for h in ("为什么需要新的模型", "方法", "效果如何", "我们学到了什么")
    ],
    "spaced letters": [(" ".join(h), BODY) for h in ("BACKGROUND", "METHOD", "RESULTS", "CONCLUSION")],
    **{
        language: [(section_label(s, language), BODY) for s in ("background", "method", "results", "conclusion")]
        for language in LANGUAGES
    },
    "titles that state the point": [
        ("One queue cannot keep up", "Existing servers stall when a long job comes first"),
        ("Idle workers steal from busy ones", "Each step computes a cost and samples two queues"),
        ("Waiting drops by 41%", "It is faster than every baseline on all tests"),
        ("Two choices are enough", "Next we plan to try it on larger clusters"),
    ],
}


@pytest.mark.parametrize("style", TALKS)
def test_sections_are_known_under_ordinary_headings(workspace, style):
    workspace.deck = talk(workspace.paper.title, TALKS[style])
    accepted(workspace.gate(SECTIONS))


def runs(slide):
    return [run for shape in slide.placeholders for p in shape.text_frame.paragraphs for run in p.runs]


NO_CONCLUSION = {
    "hidden": lambda slide: slide._element.set("show", "0"),
    "only a heading": lambda slide: setattr(slide.placeholders[1], "text", ""),
    "filler": lambda slide: setattr(slide.placeholders[1], "text", "Lorem ipsum dolor sit amet, consectetur"),
    "a pointer": lambda slide: setattr(slide.placeholders[1], "text", "See the paper for more details on this"),
    "an instruction": lambda slide: setattr(
        slide.placeholders[1], "text", "[Insert the main results of the paper here]"
    ),
    "thanks": lambda slide: setattr(slide.placeholders[1], "text", "Thank you, and see you next time in the future"),
    "more results": lambda slide: (
        setattr(slide.shapes.title, "text", "Further large clusters"),
        setattr(slide.placeholders[1], "text", "Waiting is lower by 41% in every test"),
    ),
    "stray letters": lambda slide: setattr(slide.placeholders[1], "text", "a b c d 1 2 xxx yyy"),
    "off the topic": lambda slide: setattr(slide.placeholders[1], "text", "Bake potatoes, adding butter and chives"),
    "keywords": lambda slide: setattr(slide.placeholders[1], "text", "background problem method results summary"),
    "its own keywords": lambda slide: setattr(
        slide.placeholders[1], "text", "conclusion summary takeaways future work"
    ),
    "a farewell": lambda slide: (
        setattr(slide.shapes.title, "text", "Thank you! Questions?"),
        setattr(slide.placeholders[1], "text", "Further questions on future systems are welcome later"),
    ),
    "a link": lambda slide: setattr(slide.placeholders[1], "text", "The code of the system is at example.org/queues"),
    "a blank picture": lambda slide: (
        setattr(slide.placeholders[1], "text", ""),
        slide.shapes.add_picture(io.BytesIO(encoded(Image.new("RGB", (400, 300), "white"))), Pt(99), Pt(150)),
    ),
    "white on white": lambda slide: [setattr(run.font.color, "rgb", RGBColor(255, 255, 255)) for run in runs(slide)],
    "tiny": lambda slide: [setattr(run.font, "size", Pt(1)) for run in runs(slide)],
    "only in the notes": lambda slide: (
        setattr(slide.shapes.title, "text", "Appendix"),
        setattr(slide.notes_slide.notes_text_frame, "text", "Conclusion: the summary and takeaways of this talk"),
    ),
}


@pytest.mark.parametrize("defect", NO_CONCLUSION)
def test_a_section_needs_a_real_slide(workspace, defect):
    NO_CONCLUSION[defect](workspace.deck.slides[6])
    refused(workspace.gate(SECTIONS), "for: conclusion")


def test_keywords_do_not_make_sections(workspace):
    keywords = "Background, method, results and conclusion"
    workspace.deck = talk(workspace.paper.title, [(keywords, BODY)] * 4 + [("Agenda", keywords)])
    refused(workspace.gate(SECTIONS), "for: background, method, results, conclusion")


def test_one_slide_is_one_section(workspace):
    workspace.deck = talk(workspace.paper.title, [*TALK[:2], ("Results and conclusion", BODY)])
    refused(workspace.gate(SECTIONS), "for: conclusion")


def test_a_heading_that_names_two_sections_stands_for_the_one_that_fits_its_place(workspace):
    workspace.deck = talk(workspace.paper.title, [*TALK[1:5], ("Results against prior work", BODY), TALK[-1]])
    refused(workspace.gate(SECTIONS), "for: background")


def test_others_approaches_are_not_the_method(workspace):
    workspace.deck = talk(workspace.paper.title, [TALK[0], ("Previous approaches", BODY), *TALK[3:]])
    refused(workspace.gate(SECTIONS), "for: method")


def test_a_summary_of_something_midway_is_not_the_conclusion(workspace):
    workspace.deck = talk(workspace.paper.title, [*TALK[:2], ("Summary of the workloads", BODY), *TALK[2:5]])
    refused(workspace.gate(SECTIONS), "for: conclusion")


def test_the_set_up_of_experiments_is_not_their_results(workspace):
    workspace.deck = talk(workspace.paper.title, [*TALK[:2], ("Experimental setup", BODY), TALK[-1]])
    refused(workspace.gate(SECTIONS), "for: results")


def test_the_set_up_of_experiments_is_not_the_method(workspace):
    slides = [("Background", BODY), ("Training", "Each step of the model uses two inputs"), ("Results", BODY), TALK[-1]]
    workspace.deck = talk(workspace.paper.title, slides)
    refused(workspace.gate(SECTIONS), "for: method")


def test_a_slide_with_no_cue_counts_for_the_part_of_the_paper_that_it_retells():
    def part(title, text):
        return Section(title, 1, 1, (Sentence(text, 1),))

    topics = topics_of(
        [
            part("Abstract", "Kettles whistle, valves leak and turbines spin."),
            part("Introduction", "Kettles whistle when boilers overheat."),
            part("Method", "Valves vent boilers through a copper spiral."),
        ]
    )
    assert retold("Overheating kettles", topics) == "background"
    assert retold("The copper valve", topics) == "method"
    assert retold("Boilers", topics) == retold("Spinning turbines", topics) == ""
    unnamed = [part("Introduction", "Kettles whistle."), part("Venting", "A copper valve."), part("Results", "Quiet.")]
    assert retold("The copper valve", topics_of(unnamed)) == "method"


def copy_of_books_run(corpus, folder):
    source = corpus / "book-runs/exp2-6-kimi-pptx-20260731-v1"
    return shutil.copytree(source, folder / "run", copy_function=shutil.copyfile)


def books_gate(run, deck):
    deck.save(run / "workspace/output/attention-is-all-you-need.pptx")
    return run_gate(SECTIONS, open_run(run))


def test_the_paper_settles_a_heading_that_gives_no_sign(corpus, tmp_path):
    run = copy_of_books_run(corpus, tmp_path)

    def gate(heading, body):
        slides = [("Background", BODY), ("Method", BODY), (heading, body), ("Conclusion", BODY)]
        return books_gate(run, talk("Attention Is All You Need", slides))

    accepted(gate("WSJ", "Constituency parsing, against the Berkeley parser"))
    refused(gate("Sinusoids", "Sine and cosine wavelengths mark each position"), "for: results")
    refused(gate("The idea", "Constituency parsing, against the Berkeley parser"), "for: results")


def test_a_closing_heading_is_not_the_background(workspace):
    workspace.deck = talk(workspace.paper.title, [*TALK[1:5], ("Open problems", BODY), TALK[-1]])
    refused(workspace.gate(SECTIONS), "for: background")


def write(slide, text, size, *box):
    frame = slide.shapes.add_textbox(*map(Pt, box)).text_frame
    frame.text = text
    for paragraph in frame.paragraphs:
        paragraph.font.size = Pt(size)


@pytest.mark.parametrize("top", [4, 450])
def test_a_running_head_or_foot_is_no_content(workspace, top):
    slides = workspace.deck.slides
    slides.add_slide(workspace.deck.slide_layouts[6])
    for number, slide in enumerate(slides, 1):
        write(slide, f"{workspace.paper.title}, for the reading group on systems · {number}", 10, 20, top, 680, 16)
    accepted(workspace.gate(SECTIONS))
    assert "7 slides, not counting 1 empty" in workspace.gate("slide_count_in_range").reason
    slides[0]._element.set("show", "0")
    slides[6].placeholders[1].text = ""
    refused(workspace.gate(SECTIONS), "for: title, conclusion")


def test_a_heading_may_stand_halfway_down_beside_its_list(workspace):
    workspace.deck = talk(workspace.paper.title, [])
    for heading in ("Background", "Method", "Results", "Conclusion"):
        slide = workspace.deck.slides.add_slide(workspace.deck.slide_layouts[6])
        write(slide, heading, 28, 20, 240, 180, 50)
        write(slide, "\n".join([BODY] * 3), 18, 240, 60, 440, 400)
    accepted(workspace.gate(SECTIONS))


@pytest.mark.parametrize(
    "slide",
    [
        ("Why stealing?", "Each step is sequential for one worker only"),
        ("The gap to the best rival is over two points", BODY),
    ],
)
def test_a_late_slide_is_not_taken_for_the_background(workspace, slide):
    method = [(heading, BODY) for heading in ("Key idea", "Architecture", "Queues", "Costs")]
    workspace.deck = talk(workspace.paper.title, [*method, slide, ("Hardware", BODY), *TALK[3:]])
    refused(workspace.gate(SECTIONS), "for: background")


def test_a_cover_with_the_authors_may_have_a_title_of_its_own(corpus, tmp_path):
    gate = partial(books_gate, copy_of_books_run(corpus, tmp_path))
    deck = talk("Understanding the Transformer", [(h, BODY) for h in ("Problem", "Method", "Results", "Summary")])
    refused(gate(deck), "for: title")
    deck.slides[0].placeholders[1].text = "Vaswani, Shazeer, Parmar and others"
    accepted(gate(deck))
    deck.slides[0].shapes.title.text = "Deep Residual Learning"
    refused(gate(deck), "for: title")


def test_a_heading_inside_the_talk_is_not_its_title_slide(workspace):
    workspace.deck = talk("", [TALK[0], (workspace.paper.title, BODY), *TALK[1:]])
    refused(workspace.gate(SECTIONS), "for: title")


def test_a_long_title_may_be_cut_short(workspace):
    title = "Deep anatomy generation from dense representation"
    workspace.deck = talk(title, TALK)
    workspace.save()
    slides, whole = shown_slides(Deck.open(workspace.deck_path)), f"{title} with applications in mandible synthesis"
    assert find_sections(slides, ["title"], whole) == {"title": 1}
    assert not find_sections(slides, ["title"], f"Applications in mandible synthesis of {title}")


def test_the_opening_slide_names_the_paper(workspace):
    workspace.deck.slides[0].shapes.title.text = "My holiday"
    refused(workspace.gate(SECTIONS), "for: title")


def test_numbers_that_the_paper_lacks_are_findings_with_their_slide(workspace):
    accepted(workspace.gate("numbers_in_paper"))
    workspace.deck.slides[4].placeholders[1].text = "Waiting falls by 73.219% (Figure 777, p. 888)"
    data = CategoryChartData()
    data.categories = ["a"]
    data.add_series("b", [8123.5])
    workspace.deck.slides[6].shapes.add_chart(XL_CHART_TYPE.PIE, 0, Pt(300), Pt(200), Pt(200), data)
    refused(result := workspace.gate("numbers_in_paper"), "73.219% (slide 5), 8123.5 (slide 7)")
    assert [finding.slide for finding in result.findings] == [5, 7]


@pytest.mark.parametrize(
    ("slide", "paper", "contained"),
    [
        ("4.5M pairs", "about 4.5 million pairs", True),
        ("100K steps", "100,000 steps", True),
        ("3.3×10¹⁸", "3.3 · 1018", True),
        ("3.3×10^19", "3.3 · 1018", False),
        ("8 GPUs", "eight GPUs", True),
        ("26.3", "26.30", True),
        ("91%", "0.91", True),
        ("２８．４", "28.4", True),
        ("28.4", "128.45", False),
        ("28", "28.4", False),
    ],
)
def test_a_number_may_be_spelled_another_way(slide, paper, contained):
    [number] = claims_in(slide)
    assert PaperNumbers(paper).contains(number) == contained


@given(st.text("0123456789.,eE×x^-%kM ²٣"))
def test_a_paper_contains_its_own_numbers(text):
    paper = PaperNumbers(f"a {text}")
    assert all(map(paper.contains, claims_in(f"a {text}")))


def test_a_key_inside_the_deck_fails_and_is_not_printed(workspace):
    accepted(workspace.gate("credential_scan_passed"))
    key = "sk-kimi-" + "Ab3" * 20
    workspace.deck.slides[1].notes_slide.notes_text_frame.text = key
    refused(result := workspace.gate("credential_scan_passed"), "a Kimi key in ppt/notesSlides/notesSlide1.xml in")
    assert key[8:20] not in repr(result)
