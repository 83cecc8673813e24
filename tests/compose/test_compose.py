import io
import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pptx import Presentation
from slideproof.base.errors import InputError
from slideproof.documents.compose import THEMES, compose
from slideproof.documents.compose.formula import typeset
from slideproof.documents.deck import apply_edits, new_deck
from slideproof.documents.deck.deck import Deck
from slideproof.documents.deck.lint import lint_deck, structural_faults
from slideproof.documents.outline import Outline, Slide, Stat
from slideproof.documents.planner import plan


def talk(*slides):
    return Outline(title="Talk", slides=list(slides))


def serious(path):
    return [(found.slide, found.rule, found.message) for found in lint_deck(path) if found.severity != "low"]


def smallest_size(path):
    shapes = [s for slide in Deck.open(path).slides for s in slide.shapes()]
    frames = [s.frame for s in shapes if s.frame and s.name != "Source" and s.placeholder != "number"]
    frames += [cell.frame for s in shapes if s.table for row in s.table.cells for cell in row]
    return min(run.size for frame in frames for paragraph in frame.paragraphs for run in paragraph.runs)


@pytest.mark.parametrize("theme", THEMES)
def test_every_kind_of_slide_in_every_theme(every_kind, theme, tmp_path):
    deck = compose(every_kind, None, tmp_path / "deck.pptx", theme=theme)
    assert (deck.slides, deck.warnings, serious(deck.path), structural_faults(deck.path)) == (12, [], [], [])
    assert smallest_size(deck.path) >= 16
    slides = list(Presentation(deck.path).slides)
    assert [slide.shapes.title.text for slide in slides[1:]] == [slide.title for slide in every_kind.slides]
    shapes = [shape for slide in slides for shape in slide.shapes]
    assert all(shape.is_placeholder or (theme == "midnight" and shape.name in ("Mat", "Equation")) for shape in shapes)
    assert [shape.table.cell(3, 1).text for shape in shapes if getattr(shape, "has_table", False)] == ["359"]
    charts = [shape.chart for shape in shapes if getattr(shape, "has_chart", False)]
    assert len(charts) == 4 and charts[0].plots[0].series[1].values == (120, 98.5, 141)


def test_crops_are_the_pictures_and_are_cited(sample, tmp_path):
    built = compose(plan(sample), sample, tmp_path / "deck.pptx", visuals=tmp_path / "crops")
    assert json.loads((tmp_path / "crops/manifest.json").read_text()) == built.visuals and len(built.visuals) >= 3
    deck = Deck.open(built.path)
    pictures = {s.name: (slide, s) for slide in deck.slides for s in slide.shapes() if s.kind == "picture"}
    for entry in built.visuals:
        slide, picture = pictures[entry["label"]]
        assert deck.package.read(picture.part) == (tmp_path / "crops" / entry["file"]).read_bytes()
        assert entry["caption"] in picture.alt and picture.placeholder
        assert any(shape.text.startswith(f"{entry['label']}, p. {entry['page']}") for shape in slide.shapes())
        assert picture.box[2] - picture.box[0] > 500
    assert serious(built.path) == [] and smallest_size(built.path) >= 16


def test_notes_give_each_claims_own_page(sample, tmp_path):
    first, last = sample.sections[1].sentences[0], sample.sections[-1].sentences[-1]
    slide = Slide(
        "overview", "Why", [first.text, last.text, "Something of the speaker's own"], pages=[2], notes="Smile"
    )
    notes = Deck.open(compose(talk(slide), sample, tmp_path / "deck.pptx").path).slide(2).notes.splitlines()
    assert first.page != last.page and notes[0] == "Smile"
    assert notes[-3:] == [f"{b} (p. {page})" for b, page in zip(slide.bullets, (first.page, last.page, 2), strict=True)]


def test_a_sideways_figure_is_turned(sample, tmp_path):
    wide = sample.visuals[0]
    paper = replace(sample, visuals=(replace(wide, rotation=90),))
    built = compose(talk(Slide("method", "Turned", figure=wide.label)), paper, tmp_path / "d.pptx", visuals=tmp_path)
    image = Image.open(io.BytesIO((tmp_path / built.visuals[0]["file"]).read_bytes()))
    assert image.height > image.width and built.visuals[0]["rotation"] == 90
    assert Deck.open(built.path).slide(2).layout.name == "Tall Exhibit"


def test_markdown_keeps_its_images_and_gets_a_native_table(trial, tmp_path):
    built = compose(plan(trial), trial, tmp_path / "deck.pptx", theme="midnight", visuals=tmp_path)
    for entry in built.visuals:
        assert (tmp_path / entry["file"]).read_bytes() == (trial.path.parent / entry["source"]).read_bytes()
    shapes = [shape for slide in Deck.open(built.path).slides for shape in slide.shapes()]
    assert len(built.visuals) == 2 and sum(shape.kind == "table" for shape in shapes) == 1
    assert serious(built.path) == [] and not any("\\" in shape.text or "p. 1" in shape.text for shape in shapes)


def test_a_long_table_of_the_papers_is_marked_as_an_excerpt(trial, tmp_path):
    table = replace(trial.visuals[-1], rows=tuple((f"Row {n}", "1") for n in range(60)))
    built = compose(
        talk(Slide("results", "All", figure="Table 1")), replace(trial, visuals=(table,)), tmp_path / "d.pptx"
    )
    assert "first rows" in built.warnings[0] and serious(built.path) == []
    assert "Table 1 (excerpt)" in [shape.text for shape in Deck.open(built.path).slide(2).shapes()]


def test_a_rebuild_removes_only_its_own_stale_crops(sample, tmp_path):
    (tmp_path / "figure-9.png").write_bytes(b"mine")
    for label in ("Figure 1", "fig. 2"):
        compose(talk(Slide("method", "A", figure=label)), sample, tmp_path / "deck.pptx", visuals=tmp_path)
    assert sorted(path.name for path in tmp_path.glob("*.png")) == ["figure-2.png", "figure-9.png"]


def test_bullets_that_cannot_fit_move_to_the_notes(sample, tmp_path):
    bullets = [f"Point {word} " + "goes on and on " * 30 for word in ("one", "two", "three", "four", "five", "six")]
    built = compose(talk(Slide("method", "Too much", bullets, figure="Figure 1")), sample, tmp_path / "deck.pptx")
    assert "slide 2 (slides[0]): only" in built.warnings[0] and "Point six" in Deck.open(built.path).slide(2).notes
    assert "text_overflow" not in [found.rule for found in lint_deck(built.path)]


def test_problems_are_listed_together_and_nothing_is_written(sample, tmp_path):
    slides = Slide("method", "A", figure="Figure 9"), Slide("method", "word " * 200, ["x"])
    with pytest.raises(InputError) as error:
        compose(talk(*slides, Slide("method", "C", ["x"], pages=[77])), sample, tmp_path / "d.pptx", visuals=tmp_path)
    lines = str(error.value).splitlines()[1:]
    assert 'no "Figure 9"; allowed: Figure 1, Figure 2' in lines[0] and '"title" does not fit' in lines[1]
    assert "slide 4" in lines[2] and "no page 77" in lines[2] and list(tmp_path.iterdir()) == []
    with pytest.raises(InputError, match="add --paper"):
        compose(talk(slides[0]), None, tmp_path / "d.pptx")


def test_a_theme_from_a_file(every_kind, tmp_path):
    (tmp_path / "ours.json").write_text('{"accent": "006400", "body_font": "Arial"}')
    built = compose(every_kind, None, tmp_path / "deck.pptx", theme=str(tmp_path / "ours.json"))
    label = next(shape for shape in Deck.open(built.path).slide(3).shapes() if shape.name == "Section")
    assert [(run.color, run.font) for run in label.frame.paragraphs[0].runs] == [("#006400", "Arial")]
    (tmp_path / "ours.json").write_text('{"accent": "green"}')
    for theme, message in ((str(tmp_path / "ours.json"), r"\$\.accent"), ("neon", "allowed: paper, midnight")):
        with pytest.raises(InputError, match=message):
            compose(every_kind, None, tmp_path / "deck.pptx", theme=theme)


def test_a_users_template_keeps_its_design_and_loses_its_slides(every_kind, tmp_path):
    template = new_deck()
    apply_edits(template, [{"op": "add_slide", "title": "Last year's secret"}])
    template.save(path := tmp_path / "our lab.potx")
    before = path.read_bytes()
    deck = Deck.open(compose(every_kind, None, tmp_path / "deck.pptx", template=path).path)
    assert {slide.layout.name for slide in deck.slides} == {"Title Slide", "Title and Content"}
    assert [slide.title for slide in deck.slides] == [every_kind.title, *(s.title for s in every_kind.slides)]
    assert all(deck.package.read(layout.part) == template.package.read(layout.part) for layout in template.layouts)
    assert not any(b"secret" in deck.package.read(part) for part in deck.package) and path.read_bytes() == before
    assert [found for found in lint_deck(deck) if found.severity == "high"] == []
    template.save(same := tmp_path / "same.pptx")
    with pytest.raises(InputError, match="is the template"):
        compose(every_kind, None, same, template=same)


def test_on_a_template_bullets_are_smaller_than_their_title(sample, tmp_path):
    new_deck((720, 540)).save(template := tmp_path / "plain.pptx")
    deck = Deck.open(compose(plan(sample, slides=8), sample, tmp_path / "deck.pptx", template=template).path)
    sizes = [
        {shape.placeholder: shape.frame.paragraphs[0].runs[0].size for shape in slide.shapes() if shape.text}
        for slide in deck.slides
    ]
    assert (found := [size["body"] < size["title"] for size in sizes if "body" in size]) and all(found)


def test_a_long_title_gets_more_lines_on_a_narrow_template(tmp_path):
    new_deck((540, 405)).save(template := tmp_path / "narrow.pptx")
    title = "On every benchmark that we tried, the shared cache answers requests significantly faster than the disks"
    title += " that it was built to replace"
    deck = compose(talk(Slide("results", title, ["It is small"])), None, tmp_path / "deck.pptx", template=template)
    assert Deck.open(deck.path).slides[1].title == title and serious(deck.path) == []


@pytest.mark.parametrize(
    ("formula", "kind"),
    [
        (r"\begin{align} a &= \frac{1}{2} \\ b &= \sum_i x_i \tag{1} \end{align}", "picture"),
        (r"E = mc^2", "text"),
        (r"\frac{a}{", "text"),
        (r"\frac{\text{速度}}{2}", "text"),
    ],
)
def test_a_stacked_formula_is_typeset_and_any_other_is_text(formula, kind, tmp_path):
    deck = Deck.open(compose(talk(Slide("method", "A", equation=formula)), None, tmp_path / "deck.pptx").path)
    shape = next(shape for shape in deck.slides[1].shapes() if shape.name in ("Equation", "Exhibit"))
    assert (shape.kind == "picture") == (kind == "picture") and (kind == "text" or formula in shape.alt)


def test_other_peoples_decks_as_templates(corpus, sample, tmp_path):
    outline, built = plan(sample, slides=6), 0
    for template in sorted((corpus / "decks").glob("*.pptx")):
        try:
            deck = compose(outline, sample, tmp_path / "deck.pptx", template=template)
        except InputError as error:
            assert "no layout with a title placeholder" in str(error), template.name
        else:
            built += 1
            assert [found.message for found in lint_deck(deck.path) if found.severity == "high"] == [], template.name
    assert built >= 27


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"\frac{a + b}{2} \leq \alpha", [("(a + b) / 2 ≤ α", 0)]),
        (r"d_model = 10^{-3} \sqrt{n}", [("d", 0), ("model", -1), (" = 10", 0), ("−3", 1), (" √n", 0)]),
        (r"\text{softmax}\left(x\right)", [("softmax(x)", 0)]),
    ],
)
def test_formulas(source, expected):
    assert typeset(source) == expected


@given(st.lists(st.sampled_from([*"{}^_\\$ x1", "\\frac", "\\sqrt", "\\hat", "\\Pi"]), max_size=60).map("".join))
def test_any_formula_is_typeset(source):
    assert all(text and level in (-1, 0, 1) for text, level in typeset(source))


WORDS = st.sampled_from(["a", "measurement", "WWW", "**bold**", "$x_i$", "<b>&", "知识表示", "12%", "é"])
TEXT = st.lists(WORDS, min_size=1, max_size=24).map(" ".join)
EXHIBITS = st.one_of(
    st.just({}),
    st.builds(
        lambda labels: {"stats": [Stat("9%", label) for label in labels]}, st.lists(TEXT, min_size=1, max_size=4)
    ),
    st.builds(lambda rows: {"table": rows}, st.lists(st.lists(TEXT, min_size=2, max_size=2), min_size=2, max_size=5)),
)


@settings(max_examples=25)
@given(TEXT, st.lists(TEXT, min_size=1, max_size=6), EXHIBITS)
def test_whatever_is_composed_fits(tmp_path_factory, title, bullets, exhibit):
    try:
        built = compose(talk(Slide("method", title, bullets, **exhibit)), None, tmp_path_factory.mktemp("d") / "d.pptx")
    except InputError as error:
        assert "does not fit" in str(error)
    else:
        broken = [f.message for f in lint_deck(built.path) if f.rule in ("text_overflow", "overlap", "off_slide")]
        assert broken == [] and smallest_size(built.path) >= 16
