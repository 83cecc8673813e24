"""The rehearsal's proposer: no model. It drafts from the planner's outline, and mends a page by saying less."""

import re

from ...documents.outline import MAX_SLIDES, Slide
from ...documents.paper import Paper
from ...documents.planner import plan
from ...documents.slidev import Page, join_pages, split_pages
from .brief import clip
from .content import read_content
from .figures import offered_figures
from .preflight import Rules

_ASKED = re.compile(r"^=== page (\d+) ===\n(.*?)\n<fix>", re.MULTILINE | re.DOTALL)
_FEWEST_PLANNED = 5


def write_draft(paper: Paper, rules: Rules) -> str:
    outline = plan(paper, min(max(rules.max_pages, _FEWEST_PLANNED), MAX_SLIDES))
    addresses = {visual.label: (address, visual) for address, visual in offered_figures(paper).items()}
    slides = []
    for slide in outline.slides:
        claims = [*slide.bullets, *(stat.label for stat in slide.stats)][: rules.max_bullets]
        if slide.figure in addresses:
            slides.append(Slide(slide.section, slide.title, figure=slide.figure))
        elif claims:
            slides.append(Slide(slide.section, slide.title, claims))
    _lengthen(slides, paper, rules)
    pages = [Page(f"# {_escaped(outline.title)}\n\n{_escaped(clip(', '.join(outline.authors), 300))}".strip())]
    for slide in slides[: rules.max_pages - 1]:
        address, visual = addresses.get(slide.figure, ("", None))
        caption = f"{visual.label}: {visual.caption}" if visual else ""
        pages.append(_page(slide.section, slide.title, slide.bullets, address, clip(caption, 400)))
    return join_pages(pages)


def write_patch(request: str) -> str:
    """Each page that the request asks about loses its longest bullet, or else the end of its longest text."""
    parts = []
    for number, source in _ASKED.findall(request):
        page = read_content(split_pages(source)[0])
        title, bullets, caption = page.title, page.bullets, " ".join(page.paragraphs)
        if len(bullets) > 1:
            bullets.remove(max(bullets, key=len))
        elif bullets and len(bullets[0]) > len(title):
            bullets = [_shorter(bullets[0])]
        elif len(caption) > len(title):
            caption = _shorter(caption)
        else:
            title = _shorter(title)
        parts.append(
            f"=== page {number} ===\n{_page(page.label, title, bullets, ''.join(page.pictures), caption).body}"
        )
    return "\n".join(parts)


def _lengthen(slides: list[Slide], paper: Paper, rules: Rules) -> None:
    """Reach the fewest pages allowed: by splitting the fullest page, then with sentences not yet used."""
    used = {text for slide in slides for text in slide.bullets}
    spare = [(part, s.text) for part in paper.sections for s in part.sentences if not s.damaged and s.text not in used]
    while len(slides) + 1 < rules.min_pages:
        fullest = max(slides, key=lambda slide: len(slide.bullets), default=None)
        if fullest and len(fullest.bullets) > 1:
            half = (len(fullest.bullets) + 1) // 2
            slides.insert(slides.index(fullest) + 1, Slide(fullest.section, fullest.title, fullest.bullets[half:]))
            del fullest.bullets[half:]
        elif spare:
            part, sentence = spare.pop()
            slides.insert(max(0, len(slides) - 1), Slide("discussion", part.title or paper.title, [sentence]))
        else:
            return


def _page(label: str, title: str, bullets: list[str], address: str, caption: str) -> Page:
    listed = "\n".join(f"- {_escaped(bullet)}" for bullet in bullets)
    blocks = [
        label and f"###### {label}",
        f"# {_escaped(title)}",
        listed,
        address and f"![]({address})",
        _escaped(caption),
    ]
    return Page("\n\n".join(filter(None, blocks)))


def _shorter(text: str) -> str:
    """Its first sentence, or two thirds of it. Less than a line is left as it is."""
    if len(text.encode()) < 80:
        return text
    first = re.match(r".{25,}?[.。](?= [A-Z(]|(?<=。).)", text)
    cut = text[: len(text) * 2 // 3]
    return first[0] if first else (cut.rpartition(" ")[0] or cut).rstrip(",;: ") + "…"


def _escaped(text: str) -> str:
    """The paper's words stay words, for Markdown and for Vue."""
    return re.sub(r"[\\`*_<>\[\]$#|&]", r"\\\g<0>", text).replace("{{", "{ {")
