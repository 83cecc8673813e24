import pytest
import rpptx
from hypothesis import given
from hypothesis import strategies as st
from slideproof.documents.deck.measure import Font, fit_size, text_height, text_width, wrap, wrap_spans
from support.slides import PROSE, Sheet


def test_widths_are_the_published_advances():
    assert text_width("Hi W", Font("Arial", 1000)) == pytest.approx(722 + 222 + 278 + 944)
    assert text_width("iW", Font("Courier New", 10)) == pytest.approx(12)
    assert text_width("注意力", Font("Arial", 20)) == 60
    assert text_width("e\u0301", Font()) == text_width("é", Font())


@pytest.mark.parametrize("family", ["Calibri", "Arial", "Cambria", "Georgia", "Segoe UI", "Times New Roman"])
def test_lines_break_where_the_renderer_breaks_them(family):
    sheet = Sheet()
    sheet.text((0, 0, 314.4, 500), PROSE * 4).text_frame.paragraphs[0].runs[0].font.name = family
    (drawn,) = rpptx.Presentation.from_bytes(sheet.deck().to_bytes()).text_layout()
    assert text_height(PROSE * 4, Font(family), 300) == pytest.approx(drawn.height, abs=22)
    assert text_width(drawn.lines[0].text.strip(), Font(family)) == pytest.approx(drawn.lines[0].bounds.width, rel=0.03)


def test_chinese_breaks_between_characters_but_not_before_a_full_stop():
    assert wrap("注意力。机制", Font(size=10), 30) == ["注意", "力。机", "制"]


def test_a_word_that_changes_font_midway_stays_whole():
    lines = wrap_spans([("aaa bb", Font("Courier New", 10)), ("bb", Font("Courier New", 20))], 40)
    assert [(line.text, line.size) for line in lines] == [("aaa", 10), ("bbbb", 20)]


def test_fit_size_is_the_largest_that_fits():
    size = fit_size(PROSE, Font(size=40), 300, 80)
    assert text_height(PROSE, Font(size=size), 300) <= 80 < text_height(PROSE, Font(size=size + 1), 300)
    assert fit_size(PROSE * 50, Font(), 300, 80) is None


@given(st.text(max_size=80) | st.text("ab -\n\t注。（", max_size=80), st.floats(40, 400))
def test_wrapping_loses_nothing_and_fits(text, width):
    lines = wrap(text, Font(), width)
    assert "".join("".join(lines).split()) == "".join(text.split())
    assert all(text_width(line, Font()) <= width + 0.1 for line in lines)
