"""The encodings in which a credential can lie hidden, each known by what any text looks like in it.

No pattern here knows a key. A stretch that fits one is decoded and searched again, which also undoes one encoding
inside another. Images and hashes do not decode to text, so they seldom fit.
"""

import binascii
import re
import string
from collections.abc import Callable

from msgspec import Struct

_BASE64 = (string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/").encode()
_TOKEN = _BASE64 + b"-_"
_BREAK = rb"(?:\r?\n|(?:\\+r)?\\+n)"  # also inside JSON strings
_WRAP = _BREAK + b"?"
_ESCAPE = rb"(?:(?:\\+u00|\\+x|%|&#x)[2-7][0-9a-fA-F];?|&#\d{2,3};|\\+/)"
_LETTER = rb"[\w+/-]"


class Encoding(Struct, frozen=True):
    name: str
    pattern: bytes  # for RE2
    lead: int  # how far before a match the text can begin
    decode: Callable[[bytes, bytes], bytes]  # the letters before a match, and the match

    def start(self, data: bytes, at: int) -> int:
        """Where the text of a match at `at` can begin. Never inside a JSON escape."""
        before = data[max(at - self.lead, 0) : at]
        start = at - len(before) + len(before.rstrip(_TOKEN + b"\r\n\\"))
        while start and data[start - 1] == ord("\\"):
            start -= 1
        return start


def _letters(fits: Callable[[int], bool]) -> bytes:
    """The base64 letters whose six bits fit, in either alphabet."""
    found = bytes(letter for value, letter in enumerate(_BASE64) if fits(value))
    return b"[" + found.replace(b"+", rb"+\-").replace(b"/", b"/_") + b"]"


def _unwrapped(data: bytes) -> bytes:
    return re.sub(_BREAK + rb"|\\", b"", data) if b"\n" in data or b"\\" in data else data


def _from_base64(before: bytes, match: bytes) -> bytes:
    letters = _unwrapped(before)[-4:].rjust(4, b"A") + _unwrapped(match) + b"AAA"
    text = binascii.a2b_base64(letters[: len(letters) // 4 * 4].replace(b"-", b"+").replace(b"_", b"/"))
    return b"\0".join([text, text[3:300], text[6:300]])  # the first two groups may be words from the line above


def _from_escapes(before: bytes, match: bytes) -> bytes:
    def character(escape: re.Match[bytes]) -> bytes:
        code = escape[0].rstrip(b";")
        if code.endswith(b"/"):
            return b"/"
        return bytes([int(code[2:]) % 256 if re.match(rb"&#\d", code) else int(code[-2:], 16)])

    return re.sub(_ESCAPE, character, before + match)


def _base64_of_text() -> bytes:
    """Three bytes of ASCII text fix a few bits in the first three of their four letters."""
    first, second, third = (
        _letters(lambda bits: bits in (2, 3) or 8 <= bits <= 30),
        _letters(lambda bits: bits % 16 in (0, 2, 3, 4, 5, 6, 7)),
        _letters(lambda bits: bits % 4 < 2),
    )
    return b"(?:%s){6,}(?:%s){0,4}" % (_WRAP.join([first, second, third, _LETTER, b""]), _WRAP + _LETTER)


def encodings() -> list[Encoding]:
    return [
        Encoding("base64", _base64_of_text(), 8, _from_base64),
        Encoding(
            "hex",
            rb"(?:(?:[2-7][0-9a-fA-F]|0[adAD])%s){8,}" % _WRAP,
            0,
            lambda _, match: bytes.fromhex(_unwrapped(match).decode()),
        ),
        Encoding("escapes", rb"%s(?:%s|[\w+/=-]){3,}" % (_ESCAPE, _ESCAPE), 200, _from_escapes),
        Encoding("UTF-16", rb"(?:[!-~]\x00){8,}[!-~]?", 0, lambda _, match: match.replace(b"\0", b"")),
    ]
