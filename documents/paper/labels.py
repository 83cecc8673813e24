"""Figure and table labels, however they are printed."""

import re
import unicodedata

_FIGURE = r"fig(?:ure|ura)?s?\b\.?|fig(?:ure)?(?=\d)|abbildung|abb\.|[图圖図]"
_TABLE = r"tab(?:le|la|elle|leau|ela)?\b\.?|table(?=\d)|表"
_NUMBER = r"(?:[A-Z][.\-]?)?\d{1,3}(?:[.\-–]\d{1,2}(?!\d))?|[IVXL]{1,6}\b|[A-Z]\b"
LABEL = re.compile(
    rf"(?P<extra>(?i:supplementary|supplemental|extended data|appendix) |附)?"
    rf"(?i:(?P<figure>{_FIGURE})|{_TABLE})\s*(?P<number>{_NUMBER})"
)
_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50}


def label_of(match: re.Match[str]) -> str:
    """The normal form of a match of `LABEL`."""
    number = match["number"].replace("–", "-")
    if set(number) <= set(_ROMAN):
        values = [_ROMAN[letter] for letter in number]
        number = str(sum(-v if v < after else v for v, after in zip(values, [*values[1:], 0], strict=True)))
    if match["extra"] and number[0].isdigit():
        number = {"e": "E", "a": "A"}.get(match["extra"][0].lower(), "S") + number
    return f"{'Figure' if match['figure'] else 'Table'} {number}"


def normalise_label(text: str) -> str | None:
    """ "Figure 1" for "Fig. 1" or "图1", "Table 2" for "TABLE II"; None if `text` does not start with a label."""
    match = LABEL.match(unicodedata.normalize("NFKC", text).strip())
    return label_of(match) if match else None


def labels_in(text: str) -> list[str]:
    """The labels that `text` mentions, in order."""
    text = unicodedata.normalize("NFKC", text)
    starts_word = re.compile(rf"(?<![A-Za-z]){LABEL.pattern}")
    return [label_of(match) for match in starts_word.finditer(text)]
