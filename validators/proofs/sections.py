"""Finds each section of a talk on a slide of its own.

A heading, the short label above it or the divider before it may name the section. A title that states its point
instead counts when its words, its slide's words and its place in the deck agree, or, failing that, when its slide
retells that part of the paper.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from .cues import HINTS, NAMES, SIGNS, hits, spaced
from .shown import ShownSlide, Text
from .topics import Topics, retold, stems
from .words import content_words, fold, foreign_words, words

_PLACES = {"background": (0, 0.5), "method": (0, 0.85), "results": (0.3, 1), "conclusion": (0.8, 1)}
_NOT_A_SECTION = re.compile(
    r"\W*\d*\W*(agenda|outline|(table of )?contents|references|bibliography|acknowledg\w+|目录|提纲|参考文献|致谢)\W*"
)
_FILLER = re.compile(
    r"lorem ipsum|click to (add|edit)|\b(todo|tbd|placeholder)\b|(text|content) (goes )?here|left (blank|empty)"
    r"|coming soon|^\W*(please )?(see|refer to) the (\w+ )?(paper|notes)|\b(insert|add|put|write)\b.{0,60}\bhere\W*$"
    r"|^\W*(thank you|thanks for|(any )?questions\W*$|contact\W*:|谢谢|感谢)|\b(code|paper|slides)\b.{0,40}\w\.\w+/\S*$"
)
_FAREWELL = re.compile(
    r"(\W*(thanks?( you)?|(any )?questions|q ?& ?a|contact|further reading|resources|links|谢谢|感谢|聆听))+\W*"
)
_OTHERS_WORK = "previous prior existing earlier traditional 现有 传统"
_SET_UP = "setup set_up setting* configuration* hyperparameter* training implementation_details 设置"
# A title alone does not make these sections of a body with so many signs of the rival, as under "Further tasks".
_RIVALS = {"conclusion": ("results", 2), "background": ("method", 3)}
_MEASURE = r"\d\.\d|\d ?[%×]"
_LONGEST_NAME = 7  # words of a heading that names a section out of its place
_LEAST_OF_TITLE = 6  # words
_LEAST_WORDS, _LONGEST_LIST, _MOST_UNKNOWN = 4, 20, 0.7


class _Read(Struct):
    number: int
    heading: str
    labels: list[str]
    body: str
    has_content: bool

    @property
    def text(self) -> str:
        return f"{self.heading}\n{self.body}"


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
    read = [_read(slide, title) for slide in slides]
    options: dict[str, list[tuple[int, int]]] = {section: [] for section in ("title", *NAMES)}
    opening = slides[: 1 if read and read[0].has_content and _named(read[0]) else 2]  # none after the talk has begun
    cover = next((slide.number for slide in opening if _is_cover(slide, title)), None)
    if not cover and slides and _credits(slides[0], authors()) and _is_about(read[0].heading, title or "", paper):
        cover = slides[0].number
    options["title"] = [(0, cover)] if cover else []
    read = [slide for slide in read if slide.number != cover and not _NOT_A_SECTION.fullmatch(fold(slide.heading))]
    divider: set[str] = set()
    unnamed: list[tuple[_Read, set[str]]] = []  # each with the sections that it could be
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


def _stems(text: str) -> set[str]:
    return set(stems(text, shortest=4))


def _on_topic(body: str, title: str, slides: Iterable[str], paper: Callable[[], Iterable[str]]) -> bool:
    """It has two words of any talk or one of the title, or enough words from other slides or the paper."""
    if sum(hits(cues, body) for cues in SIGNS.values()) > 1 or (own := _stems(body)) & _stems(title):
        return True
    if len(unknown := own.difference(*map(_stems, slides))) <= _MOST_UNKNOWN * len(own):
        return True
    pages = [_stems(page) for page in paper()]
    return not pages or len(unknown.difference(*pages)) <= _MOST_UNKNOWN * len(own)


def _read(slide: ShownSlide, title: str | None) -> _Read:
    texts, height = slide.body_and_heading, slide.page[3]
    loose = [text for text in texts if text.placeholder != "table" and any(map(str.isalpha, text.text))]
    high = [text for text in loose if text.box[1] < 0.3 * height and len(words(text.paragraphs[0])) <= 40]
    titles = [text for text in loose if text.placeholder == "title"]
    head = _largest(titles or high or loose)
    if head and not titles and len(head.paragraphs) > 2:  # a list, beside a heading that is lower down
        head = _largest([head, *(text for text in loose if not re.search(_MEASURE, text.text))])
    if not head:
        return _Read(slide.number, "", [], "", False)

    def is_label(text: Text) -> bool:
        beside = text.box[1] < head.box[1] + 4 or (text.placeholder == "subtitle" and text.box[1] < 0.3 * height)
        short = len(words(text.text)) <= 8 and len(text.paragraphs) == 1
        column = text.box[3] - text.box[1] > 0.5 * height and text.box[0] >= head.box[2]  # the body, next to its title
        return text is not head and beside and short and not column

    labels = [text for text in loose if is_label(text)]
    lines = len(head.paragraphs) if titles else 1
    rest = [text.text for text in texts if text is not head and text not in labels] + head.paragraphs[lines:]
    said = (line for text in rest for line in text.split("\n") if not _FILLER.search(fold(line)))
    body = "\n".join(line for line in said if spaced(line) != spaced(title or ""))  # a running title says nothing
    distinct = {word for word in words(body) if not word.isascii() or len(set(word)) > 1}
    names = [hits(cues, body) for cues in NAMES.values()] if len(distinct) <= _LONGEST_LIST else []
    if sum(map(bool, names)) > 2 or sum(names) > 3:  # a list of keywords
        distinct = {word for word in distinct if not hits(" ".join(NAMES.values()).replace("_", " "), word)}
    weight = sum(1 if word.isascii() or len(word) > 1 else 0.6 for word in distinct)
    heading = " ".join(head.paragraphs[:lines])
    farewell = _FAREWELL.fullmatch(fold(heading)) and not hits(NAMES["conclusion"], body)
    has_content = not farewell and (weight >= _LEAST_WORDS or slide.has_exhibit)
    return _Read(slide.number, heading, [text.text for text in labels], body, has_content)


def _largest(texts: list[Text]) -> Text | None:
    return max(texts, key=lambda text: (text.size, -text.box[1]), default=None)


def _named(slide: _Read) -> set[str]:
    """Words that name three sections or more are a list of keywords, or a menu, and name none."""
    in_heading, in_labels = (
        {section for section, cues in NAMES.items() if hits(cues, text)}
        for text in (slide.heading, "\n".join(slide.labels))
    )
    if "method" in in_heading and hits(_OTHERS_WORK, " ".join(slide.heading.split()[:2])):
        in_heading = in_heading - {"method"} | {"background"}
    named = (in_heading if len(in_heading) < 3 else set()) | (in_labels if len(in_labels) < 3 else set())
    sums_up_a_part = len(named) > 1 and not hits(
        "conclu* takeaway* 结论 展望", " ".join([slide.heading, *slide.labels])
    )
    return named - {"conclusion"} if sums_up_a_part and hits("summary 小结", slide.heading) else named


def _named_here(slide: _Read, placed: set[str]) -> set[str]:
    """Late in a talk, "Results against prior work" is only the results, and "Why it matters" is no background."""
    named = _named(slide)
    looks_ahead = "conclusion" in placed and hits(f"{HINTS['conclusion']} {SIGNS['conclusion']}", slide.heading)
    plain = len(words(slide.heading)) <= (1 if hits("summary", slide.heading) else _LONGEST_NAME)
    elsewhere = named if plain else _named(replace(slide, heading=""))
    return named & placed or (elsewhere - {"background"} if looks_ahead else elsewhere)


def _finds_fault(slide: _Read) -> bool:
    """A heading such as "Why a new architecture?" or "Limits of current models" only seems to name the method."""
    return bool(hits(SIGNS["background"], slide.heading)) and not _named(replace(slide, heading=""))


def _is_set_up(slide: _Read) -> bool:
    """How the experiments were run is neither what they found nor, unless it says so, the method."""
    heading = " ".join([slide.heading, *slide.labels])
    topic = len(words(slide.heading)) <= 5 and hits(_SET_UP, slide.heading)
    return bool(topic) and not hits("result* finding* cost* faster 结果", heading)


def _placed(at: int, count: int) -> set[str]:
    """The sections that a talk can have at this point."""
    placed = {section for section, (first, last) in _PLACES.items() if first <= at / max(count - 1, 1) <= last}
    return placed | {"conclusion"} if count - at <= 2 else placed


def _stated(slide: _Read, placed: set[str], *, first: bool, last: bool) -> set[str]:
    """A heading of a word or two that gives no sign leaves it to the body, which must lean to that section."""
    in_title = {section: hits(f"{cues} {HINTS[section]}", slide.heading) for section, cues in SIGNS.items()}
    in_body = {section: hits(f"{cues} {NAMES[section]}", slide.body) for section, cues in SIGNS.items()}
    in_title["results"] += bool(re.search(_MEASURE, slide.heading))
    in_body["results"] += min(len(re.findall(_MEASURE, slide.body)), 1 + bool(in_body["results"]))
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


def _is_cover(slide: ShownSlide, title: str | None) -> bool:
    """It gives the paper's title in its largest type, or amid few other words. A translated title can't be checked."""
    texts = sorted(slide.body_and_heading, key=lambda text: -text.size)
    text = " ".join(text.text for text in texts)
    if not texts or len(words(text)) > 200 or _NOT_A_SECTION.fullmatch(fold(texts[0].text)):
        return False
    translated = _is_chinese(title or "") != _is_chinese(texts[0].text)
    if (not title or translated) and not _named(_read(slide, title)):
        return True
    if not title:
        return len(words(text)) < 40
    small_print = slide.texts if len(words(text)) < 40 and not _named(_read(slide, title)) else []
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
    return _is_chinese(heading) != _is_chinese(title) or bool(_stems(heading) & dict(uses.most_common(5)).keys())


def _is_chinese(text: str) -> bool:
    return any("\u3400" <= letter <= "\u9fff" for letter in text)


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
