"""Finds the slide that opens a talk with its paper's title."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from .headings import NOT_A_SECTION, names, parts_of
from .shown import ShownSlide
from .topics import long_stems, stems
from .words import content_words, fold, foreign_words, words

_LEAST_OF_TITLE = 6  # words


def find_cover(
    slides: Sequence[ShownSlide],
    title: str | None,
    paper: Callable[[], Iterable[str]],
    authors: Callable[[], Sequence[str]],
) -> int | None:
    """One of the first two, but none after the talk has begun."""
    if not slides:
        return None
    first = parts_of(slides[0], title)
    opening = slides[: 1 if first.has_content and names(first) else 2]
    if cover := next((slide.number for slide in opening if _is_cover(slide, title)), None):
        return cover
    return first.number if _credits(slides[0], authors()) and _is_about(first.heading, title or "", paper) else None


def _is_cover(slide: ShownSlide, title: str | None) -> bool:
    """It gives the paper's title in its largest type, or amid few other words. A translated title can't be checked."""
    texts = sorted(slide.body_and_heading, key=lambda text: -text.size)
    text = " ".join(text.text for text in texts)
    if not texts or len(words(text)) > 200 or NOT_A_SECTION.fullmatch(fold(texts[0].text)):
        return False
    translated = _is_chinese(title or "") != _is_chinese(texts[0].text)
    if (not title or translated) and not names(parts_of(slide, title)):
        return True
    if not title:
        return len(words(text)) < 40
    small_print = slide.texts if len(words(text)) < 40 and not names(parts_of(slide, title)) else []
    lead = " ".join(text.text for text in [*texts[:3], *small_print])
    opening = " ".join(content_words(title)[:_LEAST_OF_TITLE])
    parts = [title, opening, *(part for part in re.split("[:—]", fold(title)) if len(content_words(part)) > 1)]
    return any(len(foreign_words(part, lead)) <= 0.3 * len(content_words(part)) for part in parts)


def _credits(slide: ShownSlide, authors: Sequence[str]) -> bool:
    """It names the first three, and says little else."""
    said = words(" ".join(text.text for text in slide.body_and_heading))
    surnames = {word for author in authors[:3] for word in words(author)[-1:]}
    return bool(surnames) and surnames <= set(said) and len(said) < 60


def _is_about(heading: str, title: str, paper: Callable[[], Iterable[str]]) -> bool:
    """It has one of the words that the paper uses most, or is in another language."""
    uses = Counter(stem for page in paper() for stem in stems(page, shortest=7))
    return _is_chinese(heading) != _is_chinese(title) or bool(long_stems(heading) & dict(uses.most_common(5)).keys())


def _is_chinese(text: str) -> bool:
    return any("\u3400" <= letter <= "\u9fff" for letter in text)
