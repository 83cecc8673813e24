"""From a paper's sentence to one that stands alone on a slide. Words are only ever removed, never added."""

import re
import unicodedata

from . import lexicon
from .grammar import HAN, VERB

_SHORTEST = 25
_SYMBOL = re.compile(r"(?<![\w'’.-])[b-zB-HJ-Z\u0370-\u03ff](?![\w.-])")
SCRIPTED = re.compile(r"(?<![\w^])√?[A-Za-z][_^][A-Za-z]+\b(?![_^(−+])")
"""A symbol that a slide can set as text, such as d_k."""
_SENTENCE_END = re.compile(r"(?<=[\w)%–][\w)%\]]\.)(?<!vs\.)(?<! al\.)(?<!Fig\.)\s+(?=[A-Z(“])|(?<=。)")


def length(text: str) -> int:
    """In Latin letters' widths: a Chinese character counts for two."""
    if text.isascii():
        return len(text)
    return len(text) + sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)


def tidy(sentence: str) -> str:
    """Without citations, pointers to other places, "we show that", and words that tie it to the sentence before."""
    if lexicon.NOUN_CITATION.search(sentence):
        return sentence
    text = lexicon.SIGNPOSTS.sub("", lexicon.ASIDES.sub("", sentence)).strip()
    while (shorter := _unreported(lexicon.OPENERS.sub("", text))) != text:
        text = shorter
    text = lexicon.LINKS.sub("", text)
    text = text if "not only" in text else lexicon.SEQUENCE.sub("", text)
    return capital(re.sub(r"\s+([,.;:，。])(?!\d)", r"\1", " ".join(text.split())))


def _unreported(text: str) -> str:
    frame = lexicon.REPORTING.search(text)
    if not frame or VERB.search(text, 0, frame.start()):
        return text
    return text[: frame.start()] + re.sub(r"\b(and|but) that\b", r"\1", text[frame.end() :])


def is_clean(text: str) -> bool:
    """A whole sentence, with none of the debris that extraction leaves, and no maths but a few plain symbols."""
    text = SCRIPTED.sub("one", text, count=3)
    whole = re.match(r"[^\W_]|[“\"]", text) and re.search(r"[.。．!][\"”)]?$", text) and length(text) >= _SHORTEST
    paired = text.count("(") == text.count(")") and text.count("“") == text.count("”")
    wordy = sum(map(str.isalpha, text)) > 0.6 * len(text) and len(_SYMBOL.findall(text)) < 2
    return bool(whole and paired and wordy) and not lexicon.DEBRIS.search(text)


def terms(text: str) -> list[str]:
    """Content words, roughly stemmed; pairs of characters in Chinese."""
    words = [word for word in re.findall(rf"[^\W\d_{HAN}]{{3,}}", text.lower()) if word not in lexicon.STOP_WORDS]
    pairs = [] if text.isascii() else re.findall(rf"(?=([{HAN}]{{2}}))", text)
    return [word.removesuffix("s")[:7] for word in words] + pairs


def sentences_of(caption: str) -> list[str]:
    return list(filter(None, _SENTENCE_END.split(caption)))


def capital(text: str) -> str:
    """Names such as "k-means" and "mRNA" keep their case."""
    return text[0].upper() + text[1:] if re.match(r"[a-z]{2,}(?![A-Za-z\d])|a ", text) else text
