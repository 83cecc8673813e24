"""Tasks on words and their formatting."""

import re
from collections import Counter

from ..checks.compare import ANY
from ..checks.snapshot import Paragraph, Shape, Slide
from ..decks.story import HEADLINES, NEW_NAMES
from . import goals
from .draft import Asked, Draft, is_quotable, op, update

_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{3,}\b")  # a capital in mid-sentence


def retitle(draft: Draft) -> Asked:
    (slide, title), text = draft.shape(lambda shape: shape.role == "title" and shape.text), draft.pick(HEADLINES)
    where = draft.where(slide)
    goals.retitle(slide, text)
    return draft.say(
        f'Change the title of {where} to "{text}".', f'The title of {where} should read "{text}". Same look, please.'
    ), [update(slide, title, text=text)]


def replace_text(draft: Draft) -> Asked:
    old, new = pick_name(draft, draft.goal.slides, least=2), draft.pick(NEW_NAMES)
    rename(draft.goal.slides, old, new)
    return draft.say(
        f'"{old}" is now called "{new}". Update it everywhere, speaker notes included, and keep the formatting.',
        f'Replace "{old}" with "{new}" throughout the slides and the notes, without losing any formatting.',
    ), [{"op": "replace_text", "find": old, "replace": new}]


def replace_on_one_slide(draft: Draft) -> Asked:
    old, new = pick_name(draft, draft.goal.slides, least=2), draft.pick(NEW_NAMES)
    slide = draft.slide(lambda one: any(old in shape.text for shape in one.walk()))
    rename([slide], old, new)
    text = f'On {draft.where(slide)} only, and in its notes if it comes up there, change "{old}" to "{new}".'
    return text, [op("replace_text", slide, find=old, replace=new)]


def add_bullet(draft: Draft) -> Asked:
    (slide, body), (text,) = _list(draft), draft.story.findings(1)
    body.paragraphs.append(goals.like(text, body.paragraphs[-1]))
    where = draft.where(slide)
    return draft.say(
        f'Add "{text}" as the last bullet on {where}, formatted like the one above it.',
        f'The list on {where} needs one more point at the end: "{text}". Match the point before it.',
    ), [update(slide, body, append=text)]


def insert_bullet(draft: Draft) -> Asked:
    (slide, body), (text,) = _list(draft), draft.story.findings(1)
    points = body.paragraphs
    at = draft.pick(n for n in _points(body)[:-1] if points[n].format == points[n + 1].format)
    said = f'On {draft.where(slide)}, put a new bullet "{text}" right after "{points[at].text}", in the same style.'
    points.insert(at + 1, goals.like(text, *points[at : at + 2]))
    return said, [update(slide, body, text=[point.text for point in points])]


def delete_bullet(draft: Draft) -> Asked:
    slide, body = _list(draft)
    gone, where = body.paragraphs.pop(draft.pick(_leaves(body))), draft.where(slide)
    return draft.say(
        f'Drop the bullet "{gone.text}" from {where}.', f'"{gone.text}" on {where} is out of date. Remove that bullet.'
    ), [update(slide, body, text=[point.text for point in body.paragraphs])]


def move_bullet(draft: Draft) -> Asked:
    slide, body = _list(draft)
    points = body.paragraphs
    points.insert(0, points.pop(draft.pick(n for n in _leaves(body) if n and not points[n].format["level"])))
    said = f'Move the bullet "{points[0].text}" to the top of the list on {draft.where(slide)}.'
    return said, [update(slide, body, text=[point.text for point in points])]


def indent_bullet(draft: Draft) -> Asked:
    slide, body = _list(draft)
    levels = [point.format["level"] for point in body.paragraphs]
    point = body.paragraphs[at := draft.pick(n for n in _leaves(body) if n and levels[n] == levels[n - 1] < 4)]
    point.format |= {"level": levels[at] + 1, "bullet": ANY, "indent": ANY, "spacing": ANY}
    goals.restyle(point, size=ANY)
    said = f'On {draft.where(slide)}, make "{point.text}" a sub-bullet of the point above it.'
    return said, [update(slide, body, spans=[{"para": at + 1, "level": levels[at] + 1}])]


def number_list(draft: Draft) -> Asked:
    slide, body = draft.shape(lambda one: is_list(one) and not any(point.format["level"] for point in one.paragraphs))
    for point in body.paragraphs:
        point.format |= {"bullet": "number", "indent": ANY}
    where = draft.where(slide)
    return draft.say(
        f"Turn the bullets on {where} into an automatically numbered list.",
        f"The order of the points on {where} matters: use automatic numbering instead of bullets.",
    ), [update(slide, body, bullet="number")]


def bold_phrase(draft: Draft) -> Asked:
    slide, shape, phrase = _phrase(draft, bold=True)
    where = draft.where(slide)
    return draft.say(f'Make "{phrase}" bold on {where}.', f'On {where}, put just the words "{phrase}" in bold.'), [
        update(slide, shape, spans=[{"match": phrase, "bold": True}])
    ]


def color_phrase(draft: Draft) -> Asked:
    color, rgb = draft.color()
    slide, shape, phrase = _phrase(draft, color=rgb)
    said = f'I want "{phrase}" to stand out on {draft.where(slide)}. Colour those words {color}.'
    return said, [update(slide, shape, spans=[{"match": phrase, "color": f"#{rgb}"}])]


def link_phrase(draft: Draft) -> Asked:
    url = f"https://example.com/reports?year={draft.story.year}&part={draft.random.randint(1, 9)}"
    slide, shape, phrase = _phrase(draft, link=url, underline=ANY, color=ANY)
    said = f'Link the words "{phrase}" on {draft.where(slide)} to {url} please.'
    return said, [update(slide, shape, spans=[{"match": phrase, "link": url}])]


def change_font(draft: Draft) -> Asked:
    (slide, body), font = _list(draft), draft.pick(("Verdana", "Trebuchet MS", "Tahoma"))
    for point in body.paragraphs:
        goals.restyle(point, font=font)
    return f'Set {draft.the(slide, body)} in the font "{font}".', [update(slide, body, font=font)]


def resize_titles(draft: Draft) -> Asked:
    size, ops = draft.pick((22, 24, 26)), []
    for slide in draft.goal.slides:
        for title in (shape for shape in slide.walk() if shape.role == "title"):
            for paragraph in title.paragraphs:
                goals.restyle(paragraph, size=size)
            ops.append(update(slide, title, size=size))
    draft.goal.designs = []  # the master is a good place to do it
    return draft.say(
        f"Make every slide's title {size} pt, hidden slides too.", f"Set the titles of all the slides to {size} pt."
    ), ops


def align_title(draft: Draft) -> Asked:
    slide, title = draft.shape(lambda shape: shape.role == "title" and shape.text)
    word, code = ("right", "r") if title.paragraphs[0].format["align"] == "ctr" else ("center", "ctr")
    for paragraph in title.paragraphs:
        paragraph.format["align"] = code
    said = f"{'Right-align' if code == 'r' else 'Centre'} the text of {draft.the(slide, title)}."
    return said, [update(slide, title, align=word)]


def set_notes(draft: Draft) -> Asked:
    slide, text = draft.slide(lambda one: not one.notes), draft.story.remark()
    slide.notes, where = goals.lines(text), draft.where(slide)
    return draft.say(
        f'Give {where} this speaker note: "{text}"', f'Add a reminder to the notes of {where}: "{text}"'
    ), [op("update", slide, notes=text)]


def extend_notes(draft: Draft) -> Asked:
    slide, text = draft.slide(lambda one: one.notes), f"Allow {draft.random.randint(2, 9)} minutes for questions."
    slide.notes += goals.lines(text)
    said = f'Keep the notes of {draft.where(slide)}, and add a new paragraph at the end of them: "{text}"'
    return said, [op("update", slide, notes=[line.text for line in slide.notes])]


def strip_notes(draft: Draft) -> Asked:
    noted = [slide for slide in draft.goal.slides if slide.notes]
    for slide in noted:
        slide.notes = []
    return draft.say(
        "This is going to the client. Remove all the speaker notes.", "Clear the speaker notes from every slide."
    ), [op("update", slide, notes="") for slide in noted]


def change_footer(draft: Draft) -> Asked:
    text = f"Confidential, {draft.pick(('draft', 'final'))} of {draft.random.randint(2, 28)} May"
    footers = [(slide, shape) for slide in draft.goal.slides for shape in slide.shapes if shape.role == "ftr"]
    for _, footer in footers:
        footer.paragraphs = [goals.like(text, *footer.paragraphs)]
    draft.goal.designs = []  # PowerPoint's own dialog changes the layouts too
    said = f'On every slide that has a footer, it should now say "{text}".'
    return said, [update(slide, footer, text=text) for slide, footer in footers]


def pick_name(draft: Draft, slides: list[Slide], least: int) -> str:
    """A capitalised word on `least` slides or more, in no chart or diagram, and never part of another word."""
    texts = ["\n".join(paragraph.text for paragraph in goals.paragraphs_of(slide)) for slide in slides]
    everything = "\n".join(texts)
    uses = Counter(re.findall(r"\w+", everything))
    elsewhere = repr([(one.chart, one.content, one.alt) for slide in slides for one in slide.walk()]).lower()
    names = sorted(set(_NAME.findall(everything)), key=lambda word: (-uses[word], word))
    fit = [word for word in names if uses[word] == everything.lower().count(word.lower())]
    fit = [word for word in fit if word.lower() not in elsewhere and sum(word in text for text in texts) >= least]
    in_footers = " ".join(shape.text for slide in slides for shape in slide.shapes if shape.role == "ftr")
    return draft.pick([word for word in fit if word not in in_footers][:1])


def rename(slides: list[Slide], old: str, new: str) -> None:
    for paragraph in (paragraph for slide in slides for paragraph in goals.paragraphs_of(slide)):
        goals.replace_words(paragraph, old, new)


def is_list(shape: Shape) -> bool:
    plain = all(
        point.format["bullet"] and point.text.strip() and "\ufffc" not in point.text for point in shape.paragraphs
    )
    return shape.role == "body" and len(shape.paragraphs) > 2 and plain and not shape.animations


def _list(draft: Draft) -> tuple[Slide, Shape]:
    return draft.shape(is_list)


def _points(body: Shape) -> list[int]:
    texts = [point.text for point in body.paragraphs]
    return [index for index, text in enumerate(texts) if is_quotable(text) and body.text.count(text) == 1]


def _leaves(body: Shape) -> list[int]:
    """The points with no sub-points, whose fate would be in doubt."""
    levels = [*(point.format["level"] for point in body.paragraphs), 0]
    return [index for index in _points(body) if levels[index + 1] <= levels[index]]


def _phrase(draft: Draft, **changes: object) -> tuple[Slide, Shape, str]:
    """Two words that occur once on their slide, restyled in the goal."""
    slide, shape = draft.shape(lambda one: one.role != "title" and re.search(r"\w{3} \w+ \w{3}", one.text))
    everything = "\n".join(paragraph.text for paragraph in goals.paragraphs_of(slide)).lower()
    options: list[tuple[Paragraph, re.Match[str]]] = [
        (paragraph, found)
        for paragraph in shape.paragraphs
        for found in re.finditer(r"\b\w{3,} \w{3,}\b", paragraph.text)
        if everything.count(found[0].lower()) == 1
    ]
    paragraph, found = draft.pick(options)
    goals.restyle(paragraph, *found.span(), **changes)
    return slide, shape, found[0]


KINDS = (
    *(retitle, replace_text, replace_on_one_slide, add_bullet, insert_bullet, delete_bullet, move_bullet),
    *(indent_bullet, number_list, bold_phrase, color_phrase, link_phrase, change_font, resize_titles, align_title),
    *(set_notes, extend_notes, strip_notes, change_footer),
)
