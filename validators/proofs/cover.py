"""Finds the slide that opens a talk with its paper's title."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from ...documents.paper.marks import has_cjk
from .headings import NOT_A_SECTION, Parts, names
from .shown import ShownSlide
from .topics import long_stems, stems
from .words import content_words, fold, foreign_words, words

_LEAST_OF_TITLE = 6  # words


def find_cover(
    slides: Sequence[ShownSlide],
    read: Sequence[Parts],
    title: str | None,
    paper: Callable[[], Iterable[str]],
    authors: Callable[[], Sequence[str]],
) -> int | None:
    """One of the first two, but none after the talk has begun. `read` are the parts of each slide."""
    if not slides:
        return None
    first = read[0]
    opening = slides[: 1 if first.has_content and names(first) else 2]
    for slide, parts in zip(opening, read, strict=False):
        if _is_cover(slide, parts, title):
            return slide.number
    return first.number if _credits(slides[0], authors()) and _is_about(first.heading, title or "", paper) else None


def _is_cover(slide: ShownSlide, parts: Parts, title: str | None) -> bool:
    """It gives the paper's title in its largest type, or amid few other words. A translated title can't be checked."""
    texts = sorted(slide.body_and_heading, key=lambda text: -text.size)
    text = " ".join(text.text for text in texts)
    if not texts or len(words(text)) > 200 or NOT_A_SECTION.fullmatch(fold(texts[0].text)):
        return False
    translated = has_cjk(title or "") != has_cjk(texts[0].text)
    if (not title or translated) and not names(parts):
        return True
    if not title:
        return len(words(text)) < 40
    small_print = slide.texts if len(words(text)) < 40 and not names(parts) else []
    lead = " ".join(text.text for text in [*texts[:3], *small_print])
    opening = " ".join(content_words(title)[:_LEAST_OF_TITLE])
    forms = [title, opening, *(part for part in re.split("[:—]", fold(title)) if len(content_words(part)) > 1)]
    return any(len(foreign_words(form, lead)) <= 0.3 * len(content_words(form)) for form in forms)


def _credits(slide: ShownSlide, authors: Sequence[str]) -> bool:
    """It names the first three, and says little else."""
    said = words(" ".join(text.text for text in slide.body_and_heading))
    surnames = {word for author in authors[:3] for word in words(author)[-1:]}
    return bool(surnames) and surnames <= set(said) and len(said) < 60


def _is_about(heading: str, title: str, paper: Callable[[], Iterable[str]]) -> bool:
    """It has one of the words that the paper uses most, or is in another language."""
    if has_cjk(heading) != has_cjk(title):
        return True
    uses = Counter(stem for page in paper() for stem in stems(page, shortest=7))
    return bool(long_stems(heading) & dict(uses.most_common(5)).keys())
