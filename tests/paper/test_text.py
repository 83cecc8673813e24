import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from slideproof.base.files import PRODUCT_ROOT
from slideproof.documents.paper import SAMPLE_PAPER, paper_text, read_paper
from slideproof.documents.paper.marks import END, MATHS, RUN_IN, SUB, SUP
from slideproof.documents.paper.prose import sentences
from support.papers import LEFT, RIGHT


def split(*lines, known=()):
    return list(sentences([(line, 1) for line in lines], 0, known))


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["It is hyphen-", "ated here."], ["It is hyphenated here."]),
        (["We use self-", "attention."], ["We use self-attention."]),
        (["Both left-", "and right-handed."], ["Both left- and right-handed."]),
        (["It works [3, 4], [7]. So it goes."], ["It works.", "So it goes."]),
        (["It works (Name et al., 2013; Other, 2014a)."], ["It works."]),
        (["It uses the set (WMT 2014)."], ["It uses the set (WMT 2014)."]),
        (["Name et al. (2013) agree, e.g. In Fig. 2 it is 3.5."], ["Name et al. agree, e.g. In Fig. 2 it is 3.5."]),
        ([f"It costs 10{SUP}18{END} steps."], ["It costs 10¹⁸ steps."]),
        ([f"It was shown.{SUP}12,13{END} We agree."], ["It was shown.", "We agree."]),
        ([f"We add CO{SUB}2{END} to 5 m{SUP}2{END}."], ["We add CO₂ to 5 m²."]),
        ([f"Data sets{RUN_IN} We use two."], ["We use two."]),
        (["Scores lie in [0, 1]."], ["Scores lie in [0, 1]."]),
        (["知识库很有用[1].我们提出 了一个", "模型。"], ["知识库很有用。", "我们提出了一个模型。"]),
    ],
)
def test_sentences_come_out_clean(lines, expected):
    found = split(*lines, known={"attention"})
    assert [sentence.text for sentence in found] == expected
    assert not any(sentence.damaged for sentence in found)


@pytest.mark.parametrize(
    "text",
    ["This was shown in [3].", f"We scale by {MATHS}d{SUB}model{END} here.", "The loss is given by", "of the rest."],
)
def test_what_cannot_be_quoted_is_flagged(text):
    assert [sentence.damaged for sentence in split(text)] == [True]


@given(st.lists(st.text(st.sampled_from(f"aB1 .-()[],图。{SUP}{SUB}{END}{MATHS}{RUN_IN}"), max_size=40), max_size=5))
def test_no_mark_reaches_a_sentence(lines):
    assert all(sentence.text.isprintable() for sentence in split(*lines))


def test_a_sentence_is_joined_across_columns_pages_and_floats(draft):
    second, third = draft.sheet(), draft.sheet()
    second.heading(LEFT, 80, "2 Method")
    second.prose(LEFT, 100, 40)
    second.lines(LEFT, 600, "This sentence starts at the foot of the left column and")
    second.lines(LEFT, 700, "1 A footnote that is no part of the running text at all.", size=8)
    second.figure((330, 80, 540, 500))
    second.line(400, 200, "Words inside the figure are here.")
    second.lines(RIGHT, 515, "Figure 1: In the way.", size=9)
    second.lines(RIGHT, 600, "goes on under a figure, and over the page, before it fin-")
    third.lines(LEFT, 80, "ishes here. The next one is short.")
    third.heading(LEFT, 120, "References")
    third.lines(LEFT, 140, "A list of other works would stand here.")
    for number, sheet in enumerate((second, third), 2):
        sheet.line(54, 45, f"A running head that is set in the body type {number}")
    paper = read_paper(draft.save())
    assert (paper.title, paper.authors) == ("Reading Papers With Care", ("First Author", "Second Author"))
    assert paper.abstract == "We read papers with care. It mostly works."
    assert [(s.number, s.title) for s in paper.sections] == [("", "Abstract"), ("1", "Introduction"), ("2", "Method")]
    assert [(s.text, s.page) for s in paper.sections[2].sentences[1:]] == [
        (
            "This sentence starts at the foot of the left column and goes on under a figure, and over the page, "
            "before it finishes here.",
            2,
        ),
        ("The next one is short.", 3),
    ]
    assert "A footnote" in paper.text.split("\f")[1]


def test_a_superscript_is_not_fused_into_its_number(draft):
    sheet = draft.sheet()
    x = sheet.line(54, 80, "The search takes about 10")
    sheet.line(sheet.line(x, 76, "18", 7), 80, " steps in all.")
    assert "about 10¹⁸ steps" in paper_text(draft.save())


def test_the_sample():
    paper = read_paper(SAMPLE_PAPER)
    assert paper.authors == ("The slideproof project",)
    top = [section.title for section in paper.sections if section.level == 1]
    assert top == ["Abstract", "Introduction", "Method", "Results", "Discussion", "Conclusion"]
    assert [visual.label for visual in paper.visuals] == ["Figure 1", "Figure 2", "Figure 3", "Table 1", "Figure 4"]
    assert [(e.label, e.text) for e in paper.equations] == [("Equation 1", "w = U × min(c, b × 2^k)")]
    assert not any(sentence.damaged for section in paper.sections for sentence in section.sentences)


def test_the_sample_is_what_its_script_computes(tmp_path):
    subprocess.run([sys.executable, PRODUCT_ROOT / "scripts/sample_paper/make.py", tmp_path / "again.pdf"], check=True)
    assert paper_text(tmp_path / "again.pdf") == paper_text(SAMPLE_PAPER)


def test_the_corpus_has_its_titles_abstracts_and_sections(corpus):
    for name, truth in json.loads((corpus / "papers/truth.json").read_text()).items():
        paper = read_paper(corpus / "papers" / name)
        assert paper.title.lower() == truth["title"].lower()
        assert paper.authors and len(paper.abstract) > 200 and len(paper.sections) > 4, name


def test_a_bar_may_part_a_heading_from_its_number(draft):
    sheet = draft.sheet()
    for y, heading in ((80, "2 | MATERIALS AND METHODS"), (200, "2.1 | Study sites")):
        sheet.heading(LEFT, y, heading)
        sheet.prose(LEFT, y + 20, 6)
    found = [(section.number, section.title, section.level) for section in read_paper(draft.save()).sections]
    assert found[-2:] == [("2", "Materials and Methods", 1), ("2.1", "Study sites", 2)]


def test_a_short_last_column_is_read(draft):
    draft.document.delete_page(0)
    sheet, columns = draft.sheet(), [(x, x + 160) for x in (50, 226, 402)]
    sheet.line(150, 60, "Reading Papers With Care", 20, "tibo")
    for column, heading in zip(columns, ("Introduction", "Results", "Conclusions"), strict=True):
        sheet.heading(column, 100, heading)
    for column in columns[:2]:
        sheet.prose(column, 120, 45)
    sheet.lines(columns[2], 120, "We have read all of it", "and we found that the", "method works very well.")
    last = read_paper(draft.save()).sections[-1]
    assert last.title == "Conclusions" and last.sentences[0].text.endswith("works very well.")
