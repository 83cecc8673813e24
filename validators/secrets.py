"""Finding credentials in kept files, and replacing them by a marker that later scans find too.

One linear pass looks for the start of each key, as text and in the three alignments of base64. Only the few places
where it stops are decoded and checked, so a stream full of images costs one read and constant memory.
"""

import base64
import gzip
import io
import json
import os
import re
import string
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import re2

from ..base.errors import InputError
from ..base.files import write_atomic

MARKER = b"[slideproof:redacted-credential]"
KEY_VARIABLES = re.compile(
    r"(ANTHROPIC|CLAUDE_CODE|KIMI|MOONSHOT|OPENAI|OPENROUTER|DEEPSEEK|GEMINI|GOOGLE|GROQ|XAI|MISTRAL|AZURE_OPENAI)"
    r"_(\w+_)?(API_KEY|AUTH_TOKEN|OAUTH_TOKEN)"
)
MAX_UNPACKED_BYTES = 2**30  # of one archive, with those inside it
MAX_MEMBER_BYTES = 128 * 2**20
MAX_DEPTH = 3

# What it is, how it starts, and the rest of it.
_SHAPES = (
    ("an Anthropic key", b"sk-", rb"ant-[\w-]{12,}"),
    ("an OpenRouter key", b"sk-", rb"or-[\w-]{20,}"),
    ("a Kimi key", b"sk-", rb"kimi-[\w-]{16,}"),
    ("an OpenAI key", b"sk-", rb"(?:proj|svcacct|admin)-[\w-]{20,}"),
    ("a Moonshot, OpenAI or DeepSeek key", b"sk-", rb"[A-Za-z0-9]{32,200}(?![A-Za-z0-9])"),
    ("a Google key", b"AIza", rb"Sy[\w-]{33}(?![\w+/-])"),
    ("an AWS key", b"AKIA", rb"(?!IOSFODNN7EXAMPLE)[A-Z2-7]{16}(?![\w+/])"),
    ("a Groq key", b"gsk_", rb"[A-Za-z0-9]{48,60}(?![\w-])"),
    ("an xAI key", b"xai-", rb"[A-Za-z0-9]{70,90}(?![\w-])"),
    ("a Hugging Face token", b"hf_", rb"[A-Za-z0-9]{34}(?![\w-])"),
    ("a GitHub token", b"ghp_", rb"[A-Za-z0-9]{36}(?![\w-])"),
    ("a GitHub token", b"github_pat_", rb"\w{60,}"),
)
_WORD_START = rb"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=\\u[0-9a-f]{4})|(?<=[0-9\[]m))"
_BASE64 = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
_FROM_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_LINE_BREAK = rb"(?:\r?\n|\\r\\n|\\n)?"
_CHUNK, _REACH = 2**20, 8192  # no key, encoded and wrapped, is longer than the reach
_REDACTED = "a credential that was redacted"


@dataclass(frozen=True)
class Leak:
    """Where a credential is, and what kind it is. Never the credential."""

    file: str
    kind: str
    line: int | None = None
    member: str = ""

    def __str__(self) -> str:
        place = f"{self.member} in {self.file}" if self.member else self.file
        return f"{self.kind} in {place}" + (f", line {self.line}" if self.line else "")


def environment_keys() -> list[str]:
    """The providers' keys that are set in this process."""
    return [value for name, value in os.environ.items() if KEY_VARIABLES.fullmatch(name)]


class Scanner:
    """Finds `keys`, the main providers' key shapes and the marker. A stand-in such as "EMPTY" is not a key."""

    def __init__(self, keys: Iterable[str] = ()) -> None:
        real = {key for key in map(str.strip, keys) if len(key) >= (8 if re.search(r"\d", key) else 14)}
        spellings = {form.encode(errors="replace") for key in real for form in (key, json.dumps(key)[1:-1])}
        exact = [("the run's own key", key) for key in sorted(spellings, key=len, reverse=True)]
        exact.append((_REDACTED, MARKER))
        self._kinds = [kind for kind, *_ in (*exact, *_SHAPES)]
        patterns = [re.escape(key) for _, key in exact] + [_WORD_START + start + rest for _, start, rest in _SHAPES]
        self._whole = re.compile(b"|".join(b"(%s)" % pattern for pattern in patterns))
        starts = sorted({key[:6] for _, key in exact} | {start[:6] for _, start, _ in _SHAPES})
        triggers = [re2.escape(start) for start in starts]
        triggers += [_in_base64(start, shift) for start in starts for shift in range(3)]
        options = re2.Options()
        options.encoding = re2.Options.Encoding.LATIN1
        self._trigger = re2.compile(b"|".join(triggers), options)

    def spans(self, data: bytes, start: int = 0, stop: int | None = None) -> Iterator[tuple[int, int, str]]:
        """The start, end and kind of each credential that begins between `start` and `stop`."""
        while (hit := self._trigger.search(data, start)) and (stop is None or hit.start() < stop):
            if plain := self._whole.match(data, hit.start()):
                span = plain.start(), plain.end(), self._kind(plain)
            else:
                span = self._encoded(data, hit.start())
            if span:
                yield span
            start = max(hit.start() + 1, span[1] if span else 0)

    def scrub(self, data: bytes) -> bytes:
        """`data` with the marker in place of each credential. Valid JSON and XML stay valid."""
        pieces, done = [], 0
        for start, end, _ in self.spans(data):
            pieces += [data[done:start], MARKER]
            done = end
        return b"".join([*pieces, data[done:]])

    def scrub_text(self, text: str) -> str:
        return self.scrub(text.encode(errors="replace")).decode(errors="replace")

    def scan(self, root: Path, files: Iterable[str]) -> list[Leak]:
        """The first leak of each kind in each of `files`, which are relative to `root`, and in archives' members."""
        leaks = []
        for name in files:
            shown = self.scrub_text(name)
            if MARKER.decode() in shown:
                leaks.append(Leak(shown, "a credential in the file's name"))
            with (root / name).open("rb") as file:
                leaks += self._scan(file, shown, "", [MAX_UNPACKED_BYTES])
        return leaks

    def _kind(self, match: re.Match[bytes]) -> str:
        return self._kinds[(match.lastindex or 1) - 1]

    def _encoded(self, data: bytes, at: int) -> tuple[int, int, str] | None:
        """The credential whose base64 begins near `at`."""
        run = re.compile(rb"(?:[\w+/-]" + _LINE_BREAK + rb")+").match(data, at, at + _REACH)
        letters = re.compile(rb"\\[rn]|([\w+/-])").finditer(data, at, run.end() if run else at)
        before = re.search(rb"[\w+/-]{0,4}\Z", data[max(at - 4, 0) : at])
        back = len(before[0]) if before and data[max(at - 5, 0) : at].count(b"\\") == 0 else 0
        places = [*range(at - back, at), *(letter.start() for letter in letters if letter[1])]
        text = bytes(data[place] for place in places).translate(_FROM_URL_SAFE)
        for padding in range(4):
            padded = b"A" * padding + text
            decoded = base64.b64decode(padded + b"A" * (-len(padded) % 4))
            if found := next(filter(None, (self._whole.match(decoded, start) for start in range(9))), None):
                first = max(found.start() * 4 // 3 - padding, 0)
                last = min(-(-found.end() * 4 // 3) - padding, len(places))
                return places[first], places[last - 1] + 1, f"{self._kind(found)}, in base64,"
        return None

    def _scan(self, file: IO[bytes], name: str, member: str, budget: list[int]) -> list[Leak]:
        lines: dict[str, int] = {}
        window, line, start = file.read(_CHUNK), 1, 0
        head = window[:4]
        while window:
            more = file.read(_CHUNK)
            stop = len(window) - _REACH if more else len(window)
            for at, _, kind in self.spans(window, start, stop):
                if kind not in lines:
                    lines[kind] = line + window.count(b"\n", 0, at)
            start = 16  # what comes before a key says whether it starts a word
            line += window.count(b"\n", 0, stop - start) if more else 0
            window = window[stop - start :] + more if more else b""
        leaks = [Leak(name, kind, number, member) for kind, number in lines.items()]
        if (plain := _text_of(file, head, member)) is not None:
            leaks += {Leak(name, kind, None, member) for _, _, kind in self.spans(plain) if kind not in lines}
        for inner, data in _members(file, head, name, budget):
            if member.count("!") >= MAX_DEPTH:
                raise InputError(f"{name} nests archives more than {MAX_DEPTH} deep")
            path = self.scrub_text(f"{member}!{inner}" if member else inner)
            leaks += self._scan(io.BytesIO(data), name, path, budget)
        return leaks

    def _clean(self, data: bytes, member: str = "") -> bytes:
        """`data` without credentials: an archive is packed again, and what cannot be mended gives way to the marker."""
        if not self._live(data, member):
            return data
        members = list(_members(io.BytesIO(data), data[:4], member, [MAX_UNPACKED_BYTES]))
        if members and data.startswith(b"PK"):
            packed = io.BytesIO()
            with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, content in members:
                    archive.writestr(self.scrub_text(name), self._clean(content, name))
            data = packed.getvalue()
        else:
            data = self.scrub(data)
        return MARKER if self._live(data, member) else data

    def _live(self, data: bytes, member: str) -> bool:
        return any(
            _REDACTED not in leak.kind for leak in self._scan(io.BytesIO(data), "", member, [MAX_UNPACKED_BYTES])
        )


def redact(root: Path, keys: Iterable[str] = ()) -> list[Leak]:
    """Put the marker in place of every credential below `root`, and say where. Links are not followed."""
    scanner, leaks = Scanner(keys), []
    for path in sorted(root.rglob("*"), reverse=True):  # a folder is renamed after what is in it
        if path.is_file() and not path.is_symlink():
            try:
                found = scanner.scan(root, [path.relative_to(root).as_posix()])
                if found:
                    write_atomic(path, scanner._clean(path.read_bytes()))
            except InputError:  # an archive past the limits, which fails the gate as it is
                continue
            leaks += found
        if next(scanner.spans(os.fsencode(path.name)), None):
            path.rename(path.with_name(scanner.scrub_text(path.name)))
    return leaks


def _in_base64(start: bytes, shift: int) -> bytes:
    """A pattern for `start` in base64 when `shift` bytes come before it, with line breaks anywhere."""
    bits = "." * (8 * shift % 6) + "".join(f"{byte:08b}" for byte in start)
    classes = []
    for at in range(0, len(bits), 6):
        known = bits[at : at + 6]
        lead = known.count(".")
        letters = "".join(c for value, c in enumerate(_BASE64) if f"{value:06b}".startswith(known[lead:], lead))
        classes.append(f"[{letters.replace('+', '+=').replace('/', '/_').replace('=', chr(92) + '-')}]".encode())
    return _LINE_BREAK.join(classes)


def _text_of(file: IO[bytes], head: bytes, member: str) -> bytes | None:
    """The text as a reader sees it, where the bytes hide it: a slide's runs joined, or UTF-16."""
    file.seek(0)
    if member.endswith(".xml"):
        runs = re.findall(rb"<(?:\w+:)?t(?: [^<>]*)?>([^<]*)|</(?:\w+:)?(?:p|si)>|<a:br", file.read())
        return b"".join(run or b"\n" for run in runs)
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        return file.read(MAX_MEMBER_BYTES).replace(b"\0", b"")
    return None


def _members(file: IO[bytes], head: bytes, name: str, budget: list[int]) -> Iterator[tuple[str, bytes]]:
    """What a ZIP or gzip file holds. A member that nobody could unpack is skipped; one past the limits is an error."""
    damage = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
    file.seek(0)
    try:
        archive = zipfile.ZipFile(file) if head == b"PK\x03\x04" else None
    except damage:
        return
    entries = archive.infolist() if archive else [None] if head.startswith(b"\x1f\x8b") else []
    declared = sum(entry.file_size for entry in entries if entry)
    for entry in entries:
        try:
            with archive.open(entry) if archive and entry else gzip.open(file) as packed:
                large = declared > MAX_UNPACKED_BYTES or (entry and entry.file_size > MAX_MEMBER_BYTES)
                data = b"" if large else packed.read(MAX_MEMBER_BYTES + 1)
        except damage:
            continue
        budget[0] -= len(data)
        if large or len(data) > MAX_MEMBER_BYTES or budget[0] < 0:
            limits = f"{MAX_MEMBER_BYTES >> 20} MiB a member and {MAX_UNPACKED_BYTES >> 20} MiB in all"
            raise InputError(f"{name} cannot be scanned: it unpacks past the limits of {limits}")
        yield entry.filename if entry else "its content", data
