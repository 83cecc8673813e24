import re
from dataclasses import replace

import pytest
from slideproof.base.errors import InputError
from slideproof.documents.outline import SECTIONS, Outline, Slide
from slideproof.documents.paper import read_paper
from slideproof.documents.planner import digest, page_text, plan, shortfalls
from slideproof.documents.planner.claims import Claims
from slideproof.documents.planner.visuals import visual_topics

REQUIRED = {"background", "method", "results", "conclusion"}


def claims(outline):
    return [text for s in outline.slides for text in (*s.bullets, *(stat.label for stat in s.stats))]


def assert_sound(outline, paper):
    sections = [slide.section for slide in outline.slides]
    assert set(sections) >= REQUIRED and sections == sorted(sections, key=SECTIONS.index)
    assert shortfalls(outline, paper) == []
    sources = [s.text for section in paper.sections for s in section.sentences] + [v.caption for v in paper.visuals]
    letters = [re.sub(r"\W", "", source.lower()) for source in sources]
    for text in claims(outline):
        assert text[-1] in '.。．!”")' and not re.search(r"\[\d|\w- [a-z]{4}", text)
        assert not re.match(r"(?:They|Its|However|But|Thus|This (?:is|was|has|can))\b", text), text
        wanted = re.sub(r"\W", "", text.lower())
        assert any(all(letter in rest for letter in wanted) for rest in map(iter, letters)), text


def test_the_sample_becomes_a_talk(sample):
    outline = plan(sample)
    assert_sound(outline, sample)
    assert outline.title == sample.title and 10 <= len(outline.slides) + 1 <= 15
    assert any(slide.stats for slide in outline.slides) and any(slide.equation for slide in outline.slides)
    assert len({slide.title for slide in outline.slides}) == len(outline.slides)


@pytest.mark.parametrize("count", [5, 6, 8, 14])
def test_the_number_of_slides_is_met(sample, count):
    outline = plan(sample, slides=count)
    assert len(outline.slides) + 1 == count and {slide.section for slide in outline.slides} >= REQUIRED
    assert shortfalls(outline, sample) == []


def test_a_short_paper_is_not_padded(sample):
    said = [slide.bullets for slide in plan(sample, slides=100).slides if slide.section != "conclusion"]
    flat = [bullet for bullets in said for bullet in bullets]
    assert len(said) < 30 and len(flat) == len(set(flat))
    with pytest.raises(InputError, match="5 to 200 slides"):
        plan(sample, slides=2)


def test_audience_and_language(sample):
    outline = plan(sample, audience="the general public", language="Deutsch")
    assert outline.language == "de" and not any(slide.equation for slide in outline.slides)
    assert claims(plan(sample, language="de")) == claims(plan(sample))


def test_a_paper_from_another_field_in_markdown(trial):
    outline = plan(trial)
    assert_sound(outline, trial)
    assert [stat.value for slide in outline.slides for stat in slide.stats] == ["22%", "2.1 kg"]
    figures = {slide.figure: slide.section for slide in outline.slides if slide.figure}
    assert figures == {"Figure 1": "method", "Figure 2": "results", "Table 1": "results"}
    assert not any(slide.pages for slide in outline.slides)


def test_a_note_with_no_headings_or_figures(tmp_path):
    (tmp_path / "note.md").write_text(
        "Our servers spend most of their time parsing templates. Slow pages lose a shop its customers.\n\n"
        "We built a cache that keeps each compiled template. A changed file is compiled again at once.\n\n"
        "Pages now load three times faster than before. No stale page was reported in a month of use.\n\n"
        "The cache is worth its memory on any busy site. We plan to share it between worker processes.\n"
    )
    paper = read_paper(tmp_path / "note.md")
    assert_sound(plan(paper), paper)


def test_a_short_note_is_shown_section_by_section(tmp_path):
    sections = {
        "Introduction": "Owls hunt across wide fields each night. Little is known about how they choose a field.",
        "Method": "We tagged 30 owls for one season. Each tag gave a position every minute.",
        "Results": "Owls chose mown fields more often than meadows. The gap lasted all summer.",
        "Conclusion": "Mowing shapes where the owls hunt. Future work should count the voles too.",
    }
    (tmp_path / "note.md").write_text("# Owls\n" + "".join(f"\n## {k}\n\n{v}\n" for k, v in sections.items()))
    slides = plan(read_paper(tmp_path / "note.md")).slides
    assert [slide.section for slide in slides] == ["background", "method", "results", "conclusion"]
    assert all(
        slide.title in text and slide.bullets[0] in text for slide, text in zip(slides, sections.values(), strict=True)
    )


def test_a_figure_is_titled_by_the_point_of_its_caption(trial):
    titles = {slide.figure: slide.title for slide in plan(trial).slides}
    assert titles["Figure 2"] == "Glucose falls steadily over twelve weeks"


def test_a_figure_with_no_discussion_keeps_its_key_and_takes_no_stray_finding(trial):
    photo = replace(trial.visuals[-1], label="Figure 9", caption="Photos of the clinics. Circles mark the entrances.")
    photo = replace(photo, rows=(), file="small.jpg")
    slides = plan(replace(trial, visuals=(*trial.visuals, photo))).slides
    [slide] = [slide for slide in slides if slide.figure == "Figure 9"]
    assert (slide.title, slide.bullets) == ("Photos of the clinics", ["Circles mark the entrances."])


def test_a_finding_on_one_data_set_does_not_title_another(tmp_path):
    table = "Table {0}: Error on dataset {0}.\n\n| method | error |\n|---|---|\n| ours | 3 |\n\n"
    (tmp_path / "note.md").write_text(
        "# Caches\n\n## Results\n\nTable 1 and Table 2 give the errors. "
        "On dataset 2 our method has a much lower error than the baseline.\n\n" + table.format(1) + table.format(2)
    )
    topics = {t.exhibit.label: t for t in visual_topics(Claims(read_paper(tmp_path / "note.md")))}
    assert [label for label, t in topics.items() if any("much lower" in c.text for c in t.pool)] == ["Table 2"]


def test_nothing_to_quote(tmp_path):
    (tmp_path / "empty.md").write_text("# Title\n\n## Method\n\nTo do\n")
    with pytest.raises(InputError, match="no whole sentences"):
        plan(read_paper(tmp_path / "empty.md"))


def test_shortfalls_name_what_to_add(sample):
    found = shortfalls(Outline(title="T", slides=[Slide("method", "A", figure="Fig. 1")]), sample)
    assert len(found) == 4 and '"conclusion"' in found[2] and "from Figure 2, " in found[3]


def test_the_digest_lists_every_label(sample):
    text = digest(sample)
    assert all(f"{item.label} (p. {item.page})" in text for item in (*sample.visuals, *sample.equations))
    assert sample.title in page_text(sample, [1])
    with pytest.raises(InputError, match=f"allowed: 1 to {sample.pages}"):
        page_text(sample, [99])


def test_every_paper_in_the_corpus(corpus):
    for path in sorted((corpus / "papers").glob("*.pdf")):
        paper = read_paper(path)
        outline = plan(paper)
        assert_sound(outline, paper)
        assert 10 <= len(outline.slides) + 1 <= 15, path.name
        closing = " ".join(s.text for part in paper.sections[-2:] for s in part.sentences if not part.appendix)
        assert not closing or any(bullet[5:25] in closing for bullet in outline.slides[-1].bullets), path.name
        assert len(plan(paper, slides=18).slides) == 17, path.name
        assert shortfalls(plan(paper, slides=6), paper) == [], path.name
