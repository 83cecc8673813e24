"""The rehearsal's reviewer and judge: no model. It reads the lines of ink in each picture that it is sent."""

import io
import json
import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from .looking import LABEL_HEIGHT

_COST = {"high": 60, "medium": 25, "low": 6}
# In pixels of a slide as it is shown.
_SMALL_PRINT, _TALLEST_LINE, _RULE = 9, 45, 200
_WORDY = 100  # edges in one row of pixels: several words, and more than an axis has
_MOST_LINES, _MOST_CAPTION_LINES = 8, 1


def write_review(request: str, pictures: Sequence[bytes]) -> str:
    numbers = map(int, re.findall(r"\d+", request.partition("in this order")[0]))
    issues = [
        {"page": number, "issue_type": kind, "severity": severity, "suggestion": suggestion}
        for number, png in zip(numbers, pictures, strict=True)
        for kind, severity, suggestion in _faults(png)
    ]
    score = max(0, round(100 - sum(_COST[issue["severity"]] for issue in issues) / len(pictures), 1))
    return json.dumps({"overall_score": score, "pass": all(i["severity"] == "low" for i in issues), "issues": issues})


def _faults(png: bytes) -> Iterator[tuple[str, str, str]]:
    grey = np.asarray(Image.open(io.BytesIO(png)).convert("L"), dtype=np.int16)[LABEL_HEIGHT:]
    ink = np.abs(np.diff(grey, axis=1)) > 48  # strokes, whatever the colours; flat fills do not count
    inked = ink.sum(axis=1) > 2
    stretches = sliding_window_view(np.abs(grey - np.median(grey)) > 48, _RULE, axis=1)[:, ::20]
    rules = np.flatnonzero(stretches.all(axis=-1).any(axis=-1))
    if len(rules):
        inked[rules[0] : rules[-1]] = True  # a ruled table is one figure, not many lines
    bands = np.flatnonzero(np.diff(inked, prepend=False, append=False)).reshape(-1, 2)
    heights = bands[:, 1] - bands[:, 0]
    if not len(bands):
        yield "layout", "high", "The page is blank: give it content."
        return
    wordy = np.array([ink[top:bottom].sum(axis=1).max() >= _WORDY for top, bottom in bands])
    is_line = wordy & (heights > _SMALL_PRINT) & (heights <= _TALLEST_LINE)
    # The short end of a wrapped line is a line too.
    is_line[1:] |= is_line[:-1] & (heights[1:] <= _TALLEST_LINE) & (bands[1:, 0] - bands[:-1, 1] < heights[:-1])
    lines = int(is_line.sum())
    figure = np.flatnonzero(heights > _TALLEST_LINE)
    below = int(is_line[figure[-1] + 1 :].sum()) if len(figure) else 0
    if below > _MOST_CAPTION_LINES and lines <= _MOST_LINES:
        yield "image_size", "medium", f"{below} lines of text take room from the figure: shorten the caption."
    if lines > _MOST_LINES:
        yield "overcrowded", "medium", f"The page has {lines} lines of text: keep to {_MOST_LINES}."
    if (small := int((wordy & (heights > 3) & (heights <= _SMALL_PRINT)).sum())) > 5:
        yield "readability", "low", f"{small} lines are small print: show a part, or give them more room."
