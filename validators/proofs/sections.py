"""Finds each section of a talk on a slide of its own.

A heading, the short label above it or the divider before it may name the section. A title that states its point
instead counts when its words, its slide's words and its place in the deck agree, or, failing that, when its slide
retells that part of the paper.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from msgspec.structs import replace

from .cover import find_cover
from .cues import HINTS, NAMES, SIGNS, hits
from .headings import MEASURE, NOT_A_SECTION, Parts, names, parts_of
from .shown import ShownSlide
from .topics import Topics, long_stems, retold
from .words import fold, words

_PLACES = {"background": (0, 0.5), "method": (0, 0.85), "results": (0.3, 1), "conclusion": (0.8, 1)}
_SET_UP = "setup set_up setting* configuration* hyperparameter* training implementation_details 设置"
# A title alone does not make these sections of a body with so many signs of the rival, as under "Further tasks".
_RIVALS = {"conclusion": ("results", 2), "background": ("method", 3)}
_LONGEST_NAME = 7  # words of a heading that names a section out of its place
_MOST_UNKNOWN = 0.7


def find_sections(
    slides: Sequence[ShownSlide],
    wanted: Sequence[str],
    title: str | None,
    paper: Callable[[], Iterable[str]] = tuple,
    topics: Callable[[], Topics] = dict,
    authors: Callable[[], Sequence[str]] = tuple,
) -> dict[str, int]:
    """The slide of each wanted section that has one. `title` is the paper's, and `paper` gives its pages' text.

    The paper is read only if the deck alone leaves a doubt.
    """
    read = [parts_of(slide, title) for slide in slides]
    options: dict[str, list[tuple[int, int]]] = {section: [] for section in ("title", *NAMES)}
    cover = find_cover(slides, read, title, paper, authors)
    options["title"] = [(0, cover)] if cover else []
    read = [slide for slide in read if slide.number != cover and not NOT_A_SECTION.fullmatch(fold(slide.heading))]
    divider: set[str] = set()
    unnamed: list[tuple[Parts, set[str]]] = []  # each with the sections that it could be
    for at, slide in enumerate(read):
        placed = _placed(at, len(read))
        if at > 2 and len({number for _, number in options["method"]}) > 1:  # the method is under way
            placed.discard("background")
        named = _named_here(slide, placed)
        if slide.has_content:
            settled = named and (named & placed or slide.labels) and not (at == 0 and _finds_fault(slide))
            stated = set() if settled else _stated(slide, placed, first=at == 0, last=at == len(read) - 1)
            unmet = {"results", "method"} - (named & {"method"}) if _is_set_up(slide) else set()
            signed = {section for section in placed if not stated or hits(SIGNS[section], slide.text)}
            unnamed += [] if settled else [(slide, signed - unmet)]
            for rank, sections in enumerate((named, set() if named else divider, stated)):
                for section in sections - unmet:
                    options[section].append((rank, slide.number))
        divider = (divider if _is_set_up(slide) else set()) if slide.has_content else named

    @cache
    def fits(number: int) -> bool:
        body = next((slide.body for slide in read if slide.number == number), "")
        others = (slide.text for slide in read if slide.number != number)
        shown = next(slide for slide in slides if slide.number == number)
        return _on_topic(body, title or "", others, paper) or shown.has_exhibit

    def assigned() -> dict[str, int]:
        return _assign({section: [number for _, number in sorted(options[section])] for section in wanted}, fits)

    if (found := assigned()).keys() >= set(wanted) - {"title"} or not unnamed:
        return found
    known = topics()
    for slide, possible in unnamed:
        hinted = {section for section, cues in HINTS.items() if hits(cues, slide.heading)}
        if (section := retold(slide.text, known)) in possible & (hinted or possible):
            options[section].append((3, slide.number))
    return assigned()


def _on_topic(body: str, title: str, slides: Iterable[str], paper: Callable[[], Iterable[str]]) -> bool:
    """It has two words of any talk or one of the title, or enough words from other slides or the paper."""
    if sum(hits(cues, body) for cues in SIGNS.values()) > 1 or (own := long_stems(body)) & long_stems(title):
        return True
    if len(unknown := own.difference(*map(long_stems, slides))) <= _MOST_UNKNOWN * len(own):
        return True
    pages = [long_stems(page) for page in paper()]
    return not pages or len(unknown.difference(*pages)) <= _MOST_UNKNOWN * len(own)


def _named_here(slide: Parts, placed: set[str]) -> set[str]:
    """Late in a talk, "Results against prior work" is only the results, and "Why it matters" is no background."""
    named = names(slide)
    looks_ahead = "conclusion" in placed and hits(f"{HINTS['conclusion']} {SIGNS['conclusion']}", slide.heading)
    plain = len(words(slide.heading)) <= (1 if hits("summary", slide.heading) else _LONGEST_NAME)
    elsewhere = named if plain else names(replace(slide, heading=""))
    return named & placed or (elsewhere - {"background"} if looks_ahead else elsewhere)


def _finds_fault(slide: Parts) -> bool:
    """A heading such as "Why a new architecture?" or "Limits of current models" only seems to name the method."""
    return bool(hits(SIGNS["background"], slide.heading)) and not names(replace(slide, heading=""))


def _is_set_up(slide: Parts) -> bool:
    """How the experiments were run is neither what they found nor, unless it says so, the method."""
    heading = " ".join([slide.heading, *slide.labels])
    topic = len(words(slide.heading)) <= 5 and hits(_SET_UP, slide.heading)
    return bool(topic) and not hits("result* finding* cost* faster 结果", heading)


def _placed(at: int, count: int) -> set[str]:
    """The sections that a talk can have at this point."""
    placed = {section for section, (first, last) in _PLACES.items() if first <= at / max(count - 1, 1) <= last}
    return placed | {"conclusion"} if count - at <= 2 else placed


def _stated(slide: Parts, placed: set[str], *, first: bool, last: bool) -> set[str]:
    """A heading of a word or two that gives no sign leaves it to the body, which must lean to that section."""
    in_title = {section: hits(f"{cues} {HINTS[section]}", slide.heading) for section, cues in SIGNS.items()}
    in_body = {section: hits(f"{cues} {NAMES[section]}", slide.body) for section, cues in SIGNS.items()}
    in_title["results"] += bool(re.search(MEASURE, slide.heading))
    in_body["results"] += min(len(re.findall(MEASURE, slide.body)), 1 + bool(in_body["results"]))
    found = set()
    for section in placed:
        states = bool(in_title[section]) or len(words(slide.heading)) >= 3
        expected = states and {"background": first, "conclusion": last}.get(section, False)
        leans = in_body[section] == max(in_body.values())
        if 2 * in_title[section] + in_body[section] + expected >= (3 if states or leans else 5):
            found.add(section)
    for section, (rival, signs) in _RIVALS.items():
        if in_body[rival] >= signs and not (in_body[section] or hits(HINTS[section], slide.heading)):
            found.discard(section)
    return found


def _assign(options: dict[str, list[int]], fits: Callable[[int], bool]) -> dict[str, int]:
    """As many sections as possible, each on a slide of its own."""
    owners: dict[int, str] = {}

    def seat(section: str, tried: set[int]) -> bool:
        for slide in sorted(options[section], key=lambda slide: slide in owners):
            if slide not in tried and fits(slide):
                tried.add(slide)
                if slide not in owners or seat(owners[slide], tried):
                    owners[slide] = section
                    return True
        return False

    for section in options:
        seat(section, set())
    return {section: slide for slide, section in sorted(owners.items())}
