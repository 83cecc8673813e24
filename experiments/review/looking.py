"""Showing slides to a vision model: small, numbered on the picture itself, and a few at a time."""

import io
import math
from collections.abc import Iterator, Mapping
from functools import partial

from PIL import Image, ImageDraw

from .agents import Agent
from .reviews import Opinion, opinions, read_review

BATCH = 5
# With its label a 16:9 slide is 840 by 504: two of OpenAI's tiles, and whole patches for the other providers.
SHOWN_WIDTH, LABEL_HEIGHT = 840, 31


def look(agent: Agent, purpose: str, round: int, slides: Mapping[int, bytes]) -> Iterator[tuple[int, Opinion]]:
    """An opinion of each slide. An agent that remembers gets them all at once, since batches would only repeat them."""
    numbers = list(slides)
    count = min(len(numbers), 1 if agent.remembers else math.ceil(len(numbers) / BATCH))
    for index in range(count):
        shown = numbers[index * len(numbers) // count : (index + 1) * len(numbers) // count]
        text = f"Pages {', '.join(map(str, shown))}, in this order. The grey bar above each is not part of it."
        pictures = {no: _labelled(no, slides[no]) for no in shown}
        review = agent.ask(purpose, round, text, partial(read_review, shown=shown), pictures)
        yield from opinions(review, shown).items()


def _labelled(number: int, png: bytes) -> bytes:
    slide = Image.open(io.BytesIO(png)).convert("RGB")
    slide = slide.resize((SHOWN_WIDTH, round(slide.height * SHOWN_WIDTH / slide.width)), Image.Resampling.LANCZOS)
    sheet = Image.new("RGB", (SHOWN_WIDTH, LABEL_HEIGHT + slide.height), "#555")
    sheet.paste(slide, (0, LABEL_HEIGHT))
    ImageDraw.Draw(sheet).text((10, LABEL_HEIGHT / 2), f"Page {number}", "white", anchor="lm", font_size=20)
    sheet.save(data := io.BytesIO(), "PNG", compress_level=3)
    return data.getvalue()
