"""The measurement that a sentence turns on."""

import re

_NUMBER = r"(?<![\w.,–-])[$€£]?\d+(?:,\d{3})*(?:\.\d+)?(?:[–-]\d+(?:\.\d+)?)?"
_UNITS = r"[mµn]s|[kMGT]Wh?|[kMGT]B|dB|[kcm]m|kg|seconds|minutes|hours|days|years|points|million|billion"
_KINDS = (  # the most telling first
    rf"{_NUMBER}(?:(?:x|%)? to [\d.]+(?=x\b))?(?:\s?(?:%|％|×(?!\s?\d)|倍|°C)|x\b|-fold| (?:times|percent|per cent"
    rf"|percentage points)\b)",
    rf"(?=[\d,]+\.\d){_NUMBER} [A-Z][A-Z\d]{{1,4}}\b",
    r"(?:(?P<metric>\b[A-Z][A-Z\d]{1,4}) )?(?:score|accuracy) of (?P<value>\d+\.\d+)",
    rf"{_NUMBER} ?(?:{_UNITS})\b",
    r"(?:(?<=of )|(?<=to ))\d+\.\d+(?![\w%]|\.\d| ?[·×])",
)
_BOUND = re.compile(r"(?:\b(?:from|than|over|under|least|most|up to|between|and|against|versus|±)|[<>≤≥±−]) ?$")
_STATISTIC = re.compile(r" ?(?:CI\b|confidence|credible|level|significance)")


def quantity(text: str) -> str | None:
    """As printed. In "from 9% to 4%" it is where the change ends; a bound, such as "over 2%", is not one."""
    found = (match for kind in _KINDS for match in re.finditer(kind, text))
    exact = (m for m in found if not _BOUND.search(text, 0, m.start()) and not _STATISTIC.match(text, m.end()))
    match = next(exact, None)
    if match and "value" in match.re.groupindex:
        return f"{match['value']} {match['metric'] or ''}".strip()
    return match[0] if match else None
