"""A slide's heading, its labels and its body, and the sections that they name."""

import re

from msgspec import Struct

from .cues import NAMES, hits, spaced
from .shown import ShownSlide, Text
from .words import fold, words

NOT_A_SECTION = re.compile(
    r"\W*\d*\W*(agenda|outline|(table of )?contents|references|bibliography|acknowledg\w+|目录|提纲|参考文献|致谢)\W*"
)
MEASURE = r"\d\.\d|\d ?[%×]"
_FILLER = re.compile(
    r"lorem ipsum|click to (add|edit)|\b(todo|tbd|placeholder)\b|(text|content) (goes )?here|left (blank|empty)"
    r"|coming soon|^\W*(please )?(see|refer to) the (\w+ )?(paper|notes)|\b(insert|add|put|write)\b.{0,60}\bhere\W*$"
    r"|^\W*(thank you|thanks for|(any )?questions\W*$|contact\W*:|谢谢|感谢)|\b(code|paper|slides)\b.{0,40}\w\.\w+/\S*$"
)
_FAREWELL = re.compile(
    r"(\W*(thanks?( you)?|(any )?questions|q ?& ?a|contact|further reading|resources|links|谢谢|感谢|聆听))+\W*"
)
_OTHERS_WORK = "previous prior existing earlier traditional 现有 传统"
_LEAST_WORDS, _LONGEST_LIST = 4, 20


class Parts(Struct):
    number: int
    heading: str
    labels: list[str]
    body: str
    has_content: bool

    @property
    def text(self) -> str:
        return f"{self.heading}\n{self.body}"


def parts_of(slide: ShownSlide, title: str | None) -> Parts:
    texts, height = slide.body_and_heading, slide.page[3]
    loose = [text for text in texts if text.placeholder != "table" and any(map(str.isalpha, text.text))]
    high = [text for text in loose if text.box[1] < 0.3 * height and len(words(text.paragraphs[0])) <= 40]
    titles = [text for text in loose if text.placeholder == "title"]
    head = _largest(titles or high or loose)
    if head and not titles and len(head.paragraphs) > 2:  # a list, beside a heading that is lower down
        head = _largest([head, *(text for text in loose if not re.search(MEASURE, text.text))])
    if not head:
        return Parts(slide.number, "", [], "", False)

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
    counts = [hits(cues, body) for cues in NAMES.values()] if len(distinct) <= _LONGEST_LIST else []
    if sum(map(bool, counts)) > 2 or sum(counts) > 3:  # a list of keywords
        distinct = {word for word in distinct if not hits(" ".join(NAMES.values()).replace("_", " "), word)}
    weight = sum(1 if word.isascii() or len(word) > 1 else 0.6 for word in distinct)
    heading = " ".join(head.paragraphs[:lines])
    farewell = _FAREWELL.fullmatch(fold(heading)) and not hits(NAMES["conclusion"], body)
    has_content = not farewell and (weight >= _LEAST_WORDS or slide.has_exhibit)
    return Parts(slide.number, heading, [text.text for text in labels], body, has_content)


def names(slide: Parts) -> set[str]:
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


def _largest(texts: list[Text]) -> Text | None:
    return max(texts, key=lambda text: (text.size, -text.box[1]), default=None)
