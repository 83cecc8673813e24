"""From a paper's sentence to one that stands alone on a slide. Words are only ever removed, never added."""

import re
import unicodedata

from . import lexicon
from .lexicon import HAN, VERB

_SHORTEST = 30
_SYMBOL = re.compile(r"(?<![\w'’.-])[b-zB-HJ-Z\u0370-\u03ff](?![\w.-])")
_SENTENCE_END = re.compile(r"(?<=[\w)%–][\w)%]\.)(?<!vs\.)(?<! al\.)(?<!Fig\.)\s+(?=[A-Z(])|(?<=。)")


def length(text: str) -> int:
    """In Latin letters' widths: a Chinese character counts for two."""
    if text.isascii():
        return len(text)
    return len(text) + sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)


def tidy(sentence: str) -> str:
    """Without citations, pointers to other places in the paper, and words that tie it to the sentence before."""
    if lexicon.NOUN_CITATION.search(sentence):
        return sentence
    text = lexicon.SIGNPOSTS.sub("", lexicon.ASIDES.sub("", sentence)).strip()
    while (shorter := lexicon.OPENERS.sub("", text)) != text:
        text = shorter
    text = lexicon.LINKS.sub("", text)
    text = text if "not only" in text else lexicon.SEQUENCE.sub("", text)
    return _capital(re.sub(r"\s+([,.;:，。])(?!\d)", r"\1", " ".join(text.split())))


def is_clean(text: str) -> bool:
    """A whole sentence, with none of the debris that extraction leaves."""
    whole = re.match(r"[^\W_]|[“\"]", text) and re.search(r"[.。．!][\"”)]?$", text) and length(text) >= _SHORTEST
    paired = text.count("(") == text.count(")") and text.count("“") == text.count("”")
    wordy = sum(map(str.isalpha, text)) > 0.6 * len(text) and len(_SYMBOL.findall(text)) < 2
    return bool(whole and paired and wordy) and not lexicon.DEBRIS.search(text)


def is_dependent(text: str) -> bool:
    """It leans on the sentence before it: "This makes...", "They are..."."""
    return bool(lexicon.DEPENDENT.match(text))


def names_its_subject(text: str) -> bool:
    """ "This slow start prevents..." needs less of what came before it than "This prevents..."."""
    verb = VERB.search(text)
    return bool(verb and re.fullmatch(r"(?:This|These|Such)(?: [\w-]+){2,4} ", text[: verb.start()]))


def has_verb(text: str) -> bool:
    """Whether the main clause has a verb that we know. A first word is not one: "Reduced models"."""
    main = lexicon.EMBEDDED.split(text.lower())[0]
    return bool(main.startswith("we ") or VERB.search(main, 1) or re.search(f"[{HAN}].*[，。]|[{HAN}]{{16}}", text))


def shorten(sentence: str, most: int, boldly: bool = True) -> str | None:
    """The sentence, or its longest main clause within `most`, without its full stop. None if no cut is safe.

    `boldly` also drops asides in brackets and a closing phrase that says how: "by...", "using...".
    """
    text = sentence.rstrip(".。．")
    if boldly and length(text) > most:
        text = re.sub(r" \((?![A-Z][\w-]*\)|[^()]*\b(?:but|only|not|except|though)\b)[^()]*\)", "", text)
    if length(text) <= most:
        return text
    for pattern in (lexicon.CLAUSE_END, lexicon.MEANS) if boldly else (lexicon.CLAUSE_END,):
        for end in reversed(list(pattern.finditer(text))):
            head = text[: end.start()]
            torn = pattern is lexicon.MEANS and (lexicon.EMBEDDED.search(head) or lexicon.DANGLING.search(head))
            torn = torn or (text.startswith("and the", end.end()) and not VERB.search(text, end.end()))  # in a list
            torn = torn or (end[0].startswith(":") and lexicon.DANGLING.search(head))
            fits = _SHORTEST < length(head) <= most
            if fits and not torn and _stands_alone(head) and not lexicon.ESSENTIAL.search(text, end.end()):
                return head
    return None


def _stands_alone(head: str) -> bool:
    """Its main clause and its last clause both have their verbs."""
    main = head.partition(", ")[2] if lexicon.SUBORDINATE.match(head) else head
    *earlier, last = lexicon.EMBEDDED.split(re.sub("[;:] ", " that ", head))
    return has_verb(main) and head.count("(") == head.count(")") and (not earlier or bool(VERB.search(last)))


def headline(sentence: str, most: int) -> str | None:
    """The point of a sentence, short enough for a title."""
    point = _capital(lexicon.REPORTING.sub("", sentence))
    title = shorten(point, most)
    if not title and (proposal := lexicon.PROPOSAL.match(sentence)) and length(proposal[0]) <= most:
        title = proposal[0]
    reported = point != sentence and title == point.rstrip(".")  # what follows "we show that" is a clause
    return title if title and (reported or has_verb(title + point[-1:])) else None


def caption_title(caption: str, most: int) -> str | None:
    """A caption's first sentence, or as many of its first phrases as fit."""
    first, panels = re.subn(
        r"^(?:\(?[a-z]\)|(?:Left|Top|Upper)(?: panel)?:) ?", "", next(iter(sentences_of(caption)), "")
    )
    first = tidy(re.sub(r"(?<! and) \([a-z]\)", ",", first) if panels else first)
    first = re.sub(r",,+", ",", re.sub(r" \([a-z]\)", "", first)).rstrip(".。")
    first = first.capitalize() if first.isupper() and first.isascii() and " " in first else first.replace(" - ", " – ")
    heads = (first[: end.start()] for end in reversed(list(lexicon.PHRASE_END.finditer(first))))
    for phrase in (first, *(head for head in heads if length(head) > 24 and not lexicon.DANGLING.search(head))):
        sound = phrase.count("(") == phrase.count(")") and not lexicon.NOT_A_TITLE.search(phrase)
        if sound and 4 <= length(phrase) <= most:
            return phrase
    return None


def terms(text: str) -> list[str]:
    """Content words, roughly stemmed; pairs of characters in Chinese."""
    words = [word for word in re.findall(rf"[^\W\d_{HAN}]{{3,}}", text.lower()) if word not in lexicon.STOP_WORDS]
    pairs = [] if text.isascii() else re.findall(rf"(?=([{HAN}]{{2}}))", text)
    return [word.removesuffix("s")[:7] for word in words] + pairs


def sentences_of(caption: str) -> list[str]:
    return list(filter(None, _SENTENCE_END.split(caption)))


def _capital(text: str) -> str:
    """Names such as "k-means" and "mRNA" keep their case."""
    return text[0].upper() + text[1:] if re.match(r"[a-z]{2,}(?![A-Za-z\d])|a ", text) else text
