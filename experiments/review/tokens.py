"""What a rehearsed request would cost: its text by a real tokenizer, its pictures by the provider's formula."""

import io
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from math import ceil

from PIL import Image

from ...base.process import PIPE, Child
from ...base.programs import installed
from ...harness.models import Reply, Request, Usage, estimate_tokens

_Formula = tuple[str, Callable[[int, int], int]]
_OPENAI: _Formula = ("ceil(w/32) x ceil(h/32) x 1.2", lambda w, h: ceil(ceil(w / 32) * ceil(h / 32) * 1.2))
_PATCHES: _Formula = ("ceil(w/28) x ceil(h/28)", lambda w, h: ceil(w / 28) * ceil(h / 28))
_KIMI: _Formula = ("1,024 each", lambda w, h: 1024)
IMAGE_FORMULAS: dict[str, _Formula] = {
    "openai": _OPENAI,
    "anthropic": _PATCHES,
    "ark": _PATCHES,
    "gemini": ("1,120 each", lambda w, h: 1120),
    "kimi": _KIMI,
    "kimi-code": _KIMI,
    "moonshot": _KIMI,
}
_TURN_TOKENS, _REPLY_TOKENS = 4, 3  # a chat format's own marks
_COUNT_LINES = """
const { countTokens } = require('gpt-tokenizer/encoding/o200k_base')
require('node:readline').createInterface({ input: process.stdin })
  .on('line', line => console.log(countTokens(JSON.parse(line), { disallowedSpecial: new Set() })))
"""


@dataclass(frozen=True)
class TokenCounter:
    text_tokens: Callable[[str], int]
    exact: bool
    provider: str

    @property
    def method(self) -> str:
        estimate = "estimated at 4 bytes a token (`slideproof setup slidev` brings a tokenizer)"
        text = "by the o200k_base tokenizer" if self.exact else estimate
        return f"text {text}; images by {self.provider}'s formula, {IMAGE_FORMULAS[self.provider][0]}"

    def __call__(self, request: Request, reply: Reply) -> Usage:
        turns = [request.system, *(message.text for message in request.messages)]
        sent = sum(self.text_tokens(text) + _TURN_TOKENS for text in turns) + _REPLY_TOKENS
        sent += sum(IMAGE_FORMULAS[self.provider][1](*Image.open(io.BytesIO(i.data)).size) for i in request.images)
        return Usage(sent, self.text_tokens(reply.text))


@contextmanager
def token_counter(provider: str | None) -> Iterator[TokenCounter]:
    """A provider with no formula of its own is counted as OpenAI."""
    provider = provider if provider and provider in IMAGE_FORMULAS else "openai"
    if not (folder := installed("slidev")):
        yield TokenCounter(estimate_tokens, False, provider)
        return
    with Child([folder / "bin/node", "-e", _COUNT_LINES], env={}, cwd=folder, stdin=PIPE, stdout=PIPE) as child:

        @cache
        def count(text: str) -> int:
            assert child.process.stdin and child.process.stdout
            child.process.stdin.write(json.dumps(text).encode() + b"\n")
            child.process.stdin.flush()
            return int(child.process.stdout.readline())

        yield TokenCounter(count, True, provider)
