"""Tasks on whole slides, and on the deck's design."""

from ..checks import read_snapshot
from ..checks.compare import ANY
from ..checks.snapshot import Slide
from ..decks.story import HEADLINES, PEOPLE
from . import goals
from .draft import Asked, Draft, Unfit, op, quoted

CONTENT_LAYOUT = "Title and Content"


def copy_slide(draft: Draft) -> Asked:
    slide = draft.slide(lambda one: any(shape.kind != "shape" or shape.animations for shape in one.shapes))
    draft.goal.slides.insert(slide.number, goals.duplicate(slide))
    where = draft.where(slide)
    return draft.say(
        f"Duplicate {where}, with any notes, right after itself.",
        f"I need a second copy of {where}, any notes included, straight after the original.",
    ), [op("copy_slide", slide)]


def move_slide(draft: Draft) -> Asked:
    slides, slide = draft.goal.slides, draft.slide(lambda one: one.number > 1)
    anchor = draft.slide(lambda one: one.number not in (slide.number, slide.number - 1))
    said = f"Move {draft.where(slide)} so that it comes right after what is now {draft.where(anchor)}."
    to = anchor.number + (anchor.number < slide.number)
    slides.insert(to - 1, slides.pop(slide.number - 1))
    return said, [op("move_slide", slide, to=to)]


def delete_slide(draft: Draft) -> Asked:
    slide = draft.slide(is_removable)
    del draft.goal.slides[slide.number - 1]
    where = draft.where(slide)
    return draft.say(f"Delete {where}.", f"We are short of time, so cut {where} from the deck."), [
        op("delete_slide", slide)
    ]


def hide_slide(draft: Draft) -> Asked:
    slide = draft.slide(lambda one: not one.hidden)
    slide.hidden, where = True, draft.where(slide)
    return draft.say(f"Hide {where}.", f"Keep {where} in the file, but have the slide show skip it."), [
        op("update", slide, hidden=True)
    ]


def add_slide(draft: Draft) -> Asked:
    after, title, points = draft.slide(), draft.pick(HEADLINES), draft.story.findings(3)
    draft.goal.slides.insert(
        after.number, goals.new_slide(draft.goal, CONTENT_LAYOUT, title, goals.bullet_list(*points))
    )
    said = (
        f'After {draft.where(after)}, add a "{CONTENT_LAYOUT}" slide titled "{title}",'
        f" with the bullets {quoted(points)}."
    )
    return said, [{"op": "add_slide", "layout": CONTENT_LAYOUT, "at": after.number + 1, "title": title, "body": points}]


def change_layout(draft: Draft) -> Asked:
    slide = draft.slide(
        lambda one: one.layout == CONTENT_LAYOUT and all(shape.text for shape in one.shapes if shape.role)
    )
    if sorted(draft.goal.layouts.get("Two Content", ())) != ["body", "body", "title"]:
        raise Unfit
    slide.layout, slide.background = "Two Content", ANY
    for shape in (shape for shape in slide.shapes if shape.role):
        shape.box, shape.frame = ANY, ANY
        for paragraph in shape.paragraphs:
            paragraph.format |= dict.fromkeys(("align", "bullet", "indent", "spacing"), ANY)
            goals.restyle(paragraph, size=ANY, color=ANY, font=ANY)  # the new layout has its say
    said = f'Switch {draft.where(slide)} to the "Two Content" layout. Its text stays together, on the left.'
    return said, [op("update", slide, layout="Two Content")]


def set_background(draft: Draft) -> Asked:
    slide, rgb = draft.slide(), draft.pick(("F2F2F2", "FFF8E7", "EAF3FB"))
    slide.background = rgb
    return f"Give {draft.where(slide)} a plain #{rgb} background.", [op("update", slide, background=f"#{rgb}")]


def recolor_theme(draft: Draft) -> Asked:
    color, rgb = draft.color()
    draft.goal = read_snapshot(draft.data, {"accent1": rgb})
    said = f"We have a new brand colour. Change the theme's Accent 1 to {color}, so that all that uses it follows."
    return said, [{"op": "set_deck", "colors": {"accent1": f"#{rgb}"}}]


def change_theme_font(draft: Draft) -> Asked:
    font = draft.pick(("Verdana", "Garamond", "Trebuchet MS"))
    draft.goal = read_snapshot(draft.data, {"+mj-lt": font})
    return f'Change the theme\'s heading font to "{font}".', [{"op": "set_deck", "heading_font": font}]


def set_properties(draft: Draft) -> Asked:
    title, author = f"Board pack {draft.story.year}", draft.pick(PEOPLE)
    draft.goal.properties = {"title": title, "creator": author}
    said = f'In the file\'s properties, set the title to "{title}" and the author to "{author}".'
    return said, [{"op": "set_deck", "title": title, "author": author}]


def is_removable(slide: Slide) -> bool:
    return slide.number > 1 and not slide.linked_to


KINDS = (
    *(copy_slide, move_slide, delete_slide, hide_slide, add_slide, change_layout, set_background, recolor_theme),
    *(change_theme_font, set_properties),
)
