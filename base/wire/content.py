"""A message's content, which both protocols give as a string or a list of typed parts."""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable
from typing import Any

from .types import Image, Json

FindImage = Callable[[str], Image | None]
"""Gives the image that an address or file id stands for, if it is known."""


def parts_of(content: Any) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def read_content(content: Any, find: FindImage = lambda _: None) -> tuple[str, tuple[Image, ...]]:
    """Text and images. A part of an unknown kind is kept as its JSON, so that nothing sent is hidden."""
    texts, images = [], []
    for part in parts_of(content):
        match part:
            case {"type": "text", "text": str(text)}:
                texts.append(text)
            case {"type": "image", "source": {"type": "base64", "data": str(data), "media_type": str(kind)}}:
                images.append(find(data) or Image(b64decode(data), kind))
            case {"image_url": {"url": str(url)} | str(url)} | {
                "type": "image",
                "source": {"url": str(url)} | {"file_id": str(url)},
            }:
                images.append(find(url) or _image_at(url))
            case {"type": "tool_use" | "tool_result" | "thinking" | "redacted_thinking"}:
                pass  # the protocol's own reader takes these
            case _:
                texts.append(json.dumps(part, ensure_ascii=False))
    return "\n".join(texts), tuple(images)


def _image_at(url: str) -> Image:
    head, found, data = url.partition(";base64,")
    return Image(b64decode(data), head.removeprefix("data:")) if found else Image(b"", url=url)


def base64_of(image: Image) -> str:
    return b64encode(image.data).decode()


def count(fields: Any, name: str) -> int:
    """A token count, from details that may be absent or null."""
    value = fields.get(name) if isinstance(fields, dict) else None
    return max(0, int(value)) if isinstance(value, int | float) else 0


def as_arguments(value: Any) -> str:
    """A call's arguments as text, though some servers give an object."""
    return value if isinstance(value, str) else json.dumps({} if value is None else value, ensure_ascii=False)
