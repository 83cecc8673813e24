"""Numbers as Office shows them: in Excel's formats, and on axes that end at round values."""

import math
import re
from itertools import count

from .pen import Undrawable

_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^]-]*)[^]]*]|([_*].)|(General|[#0?.][#0?,.]*(?:E\+0+)?)|(.)', re.I | re.S)
_DIGITS = re.compile(r"([#0?,]*?)(?:\.([0#?]*))?(,*)(E\+0+)?", re.I)
_MOST_STEPS = 10


def formatted(value: float, code: str) -> str:
    """Dates, fractions, conditions and colours are not known here."""
    sections: list[list[re.Match[str]]] = [[]]
    for token in _TOKEN.finditer(code or "General"):
        if token[6] == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    own = 1 if value < 0 and len(sections) > 1 else 2 if value == 0 and len(sections) > 2 else 0
    tokens = sections[own]
    signs = [token[6] for token in tokens if token[6]]
    if sum(bool(token[5]) for token in tokens) > 1 or any(sign in "[@/dDmMyYhHsSeE" for sign in signs):
        raise Undrawable(f"the number format {code}")
    size = abs(value) * 100 ** signs.count("%")
    text = "".join(_digits(size, t[5]) if t[5] else t[1] or t[2] or t[3] or t[6] or "" for t in tokens)
    return "-" * (value < 0 and not own and bool(re.search("[1-9]", text))) + text


def _digits(value: float, pattern: str) -> str:
    if pattern.lower() == "general":
        return f"{value:.0f}" if 1e9 <= value < 1e11 else f"{value:.{9 if value < 1e9 else 6}G}"
    if not (parts := _DIGITS.fullmatch(pattern)):
        raise Undrawable(f"the number format {pattern}")
    whole, places, thousands, exponent = parts.groups("")
    value *= (1 + 1e-14) / 1000 ** len(thousands)  # Excel rounds a half up
    if exponent:
        return f"{value:.{len(places)}E}"
    before, _, after = f"{value:.{len(places)}f}".partition(".")
    before, after = before.lstrip("0").zfill(whole.count("0")), after.rstrip("0").ljust(places.count("0"), "0")
    return (re.sub(r"\B(?=(\d{3})+$)", ",", before) if "," in whole else before) + "." * ("." in pattern) + after


def round_scale(
    least: float, most: float, stated: tuple[float | None, float | None, float | None], room: float
) -> tuple[float, float, float]:
    """An axis' low end, high end and step, where they are not `stated`. It has `room` for so many steps."""
    low, high, step = stated
    least, most = least if low is None else low, most if high is None else high
    if most <= least:
        least, most = (least, least + (abs(least) or 1)) if low is not None else (min(0, least), max(0, most) or 1)
    near_zero = max(abs(least), abs(most)) / 6 < most - least  # else the values are told apart by leaving 0 out
    start = 0 if least >= 0 and near_zero else least - (most - least) / (2 if least > 0 else 20)
    end = 0 if most <= 0 and near_zero else most + (most - min(least, max(0, start))) / (2 if most < 0 else 20)
    start, end = start if low is None else low, end if high is None else high
    if not 1e-100 < end - start < 1e100 or end - start < 1e-12 * abs(end):
        raise Undrawable("an axis with no usable range")
    powers = count(math.floor(math.log10((end - start) / _MOST_STEPS)))
    for size in [step] if step else (digit * 10.0**power for power in powers for digit in (1, 2, 5)):
        first = math.floor(start / size + 1e-9) * size if low is None else low
        last = first + math.ceil((end - first) / size - 1e-9) * size if high is None else high
        if (last - first) / size <= (500 if step else max(2, min(_MOST_STEPS, room))) + 1e-9:
            return first, last, size
    raise Undrawable("an axis with too many steps")
