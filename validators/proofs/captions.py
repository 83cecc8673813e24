"""Whether the caption that a visual is listed with is the paper's."""

import re
import unicodedata

from ...documents.paper.labels import LABEL
from .words import content_words, exchanged, foreign_words, turned_round

_ASIDE = r"[(（\[][^()（）\[\]]*[)）\]]"
_LONGEST_ASIDE = 5  # words of its own
_ABBREVIATION = r"\b[A-Z]{2,5}\b"
_CITATION = r"(?i)\b(?:source:.*|(?:pdf |paper )?(?:p\.|page) ?\d+|\w+ et al\b\.?(?:,? \(?\d{4}\)?)?)"
_NEUTRAL = (  # words that say nothing of what a visual shows
    r"(?i)\b(diagram|schematic|illustration|overview|chart|plot|graph|image|figure|table|visuali[sz]ation|comparison"
    r"|versus|compared|show(s|n|ing)|illustrat(es|ing)|depict(s|ing)|paper|original|which|whose|where)\b"
)
_FRAMING = (  # words that say how it was cut out
    r"(?i)\b(crop(ped)?|cut|excerpt(ed)?|extract(ed)?|detail|part(ial)?|portion|(sub)?panel|subfigure|subset|half"
    r"|left|right|top|bottom|upper|lower|middle|cent(re|er)|row|column|only|both|first|second|last|whole|full|main"
    r"|rotated|turned|enlarged|zoomed|scaled|resized|reproduced|adapted|taken|selected|rendered|unedited|\d+ ?dpi"
    r"|abridged|shortened|truncated|omitted|continued|caption|see|source|pdf|arxiv|(section|appendix)( [\d.]+)?)s?\b"
    r"|节选|局部|部分|裁剪|截取|来源|原[图表文]|论文|第 ?\d+ ?页|[左右上下见图表]"
)


def caption_problem(claimed: str, captions: list[str], printed: str, around: str) -> str:
    """It may be shortened, cite its source and add a short aside in brackets. All its other words are the paper's.

    `printed` is the text in the visual, whose abbreviations it may use. An aside may use the words `around` it.
    """
    paper = " ".join(captions)
    if not content_words(paper) or claimed in captions:
        return ""
    spelt = re.sub("[Α-Ωα-ω]", _greek_name, paper)
    vocabulary = paper if spelt == paper else f"{paper} {spelt}"

    def unless_harmless(aside: re.Match[str]) -> str:
        own = foreign_words(aside[0], vocabulary)
        if not 0 < len(own) <= _LONGEST_ASIDE or re.search(r"\d\.\d|\d ?%", aside[0]):
            return aside[0]
        claims = set(own) & set(foreign_words(re.sub(_FRAMING, " ", aside[0]), around))
        return aside[0] if claims else " "

    shown = set(re.findall(_ABBREVIATION, printed)) - set(re.findall(_ABBREVIATION, paper))
    text = re.sub(_ABBREVIATION, lambda word: " " if word[0] in shown else word[0], claimed)
    text = re.sub(_CITATION, " ", LABEL.sub(" ", text))
    text = re.sub(_NEUTRAL, lambda word: " " if foreign_words(word[0], vocabulary) else word[0], text)
    text = re.sub(_ASIDE, unless_harmless, text)
    if foreign := foreign_words(text, vocabulary):
        return f'its caption is not the paper\'s, which does not say "{" ".join(foreign[:6])}"'
    if len(content_words(text)) < min(2, *(len(content_words(caption)) for caption in captions)):
        return "its caption gives too little of the paper's"
    if turned_round(text, paper):
        return "its caption is not the paper's: it turns a comparison or a pair of numbers round"
    if exchanged(text, paper):
        return "its caption is not the paper's: two of its words have changed places"
    return ""


def _greek_name(letter: re.Match[str]) -> str:
    return f" {unicodedata.name(letter[0], '?').split()[-1].replace('LAMDA', 'LAMBDA').lower()} "
