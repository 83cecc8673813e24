"""Whether the lines that came back, over any number of pages, are a pinned file."""

import hashlib
import re
from itertools import islice, product

from msgspec import Struct

from ..skilltext import text_sha256

_NUMBERED = re.compile(r"^ *(\d{1,7})(?:[\t→:](.*?))?\r?$", re.M)
_NOTE = r"\A<system>[^<]*</system>|<system>[^<]*</system>\s*\Z"  # a runtime's, on the first or last line
_STARTS = (rb"(?m)^", rb"(?<!#)# ")  # one of the first lines, or a title, which `cat` may join to the file before it
_MOST_STARTS, _MOST_LINES, _MOST_PAGES = 30, 20_000, 5
_MOST_HASHED = 2**25


def is_pinned(text: str, pin: str) -> bool:
    """Runtimes drop or add a last line end, and may change all of them."""
    text = text.replace("\r\n", "\n").removeprefix("\ufeff")
    forms = (text, f"{text}\n", text.removesuffix("\n"), f"{text}\n\n")
    return any(
        text_sha256(mark + form.replace("\n", end)) == pin
        for mark in ("", "\ufeff")
        for end in ("\n", "\r\n")
        for form in forms
    )


def holds_pinned(output: str, pin: str) -> bool:
    """Whether a command's output holds the whole file, with other commands' output around it."""
    data = output.replace("\r\n", "\n").encode(errors="replace")
    starts = (found.start() for start in _STARTS for found in islice(re.finditer(start, data), _MOST_STARTS))
    for start in dict.fromkeys(starts):
        digest = hashlib.sha256()
        for line in data[start:].split(b"\n", _MOST_LINES)[:_MOST_LINES]:
            for piece in (line, b"\n"):
                digest.update(piece)
                if digest.hexdigest() == pin:
                    return True
    return False


class Reading(Struct):
    """The lines of one file that the agent has been shown, each with the order of its latest page."""

    pin: str
    lines: dict[int, tuple[str, int]] = {}
    printed: list[tuple[str, int]] = []  # the last pages that came with no numbers, each with its order

    def add_numbered(self, page: str, order: int) -> None:
        page = re.sub(_NOTE, "", page) if "<system" in page else page
        self.lines |= {int(number): (line, order) for number, line in _NUMBERED.findall(page)}

    def add_printed(self, output: str, first: int, last: int | None, order: int) -> None:
        if 2 * len(re.findall(r"^ *\d+[\t:]", output, re.M)) > output.count("\n"):  # cat -n, perhaps amid other output
            return self.add_numbered(output, order)
        output = re.sub(r"\A( *\d+ )+\S+\.\w+\n", "", output)  # what `wc` said of it
        self.printed = [*self.printed, (output.strip("\n"), order)][-_MOST_PAGES:]
        if whole := self._joined():
            self.lines = {number: (line, whole[1]) for number, line in enumerate(whole[0].split("\n"), 1)}
            return None
        lines = output.removesuffix("\n").split("\n")
        first = first if last else self._start_of_ending(output) or first
        trimmed = min(last - first + 1 - len(lines), 3) if last else 0  # a runtime drops blank lines at the end
        self.lines |= {number: (line, order) for number, line in enumerate(lines + [""] * trimmed, first)}
        return None

    def _start_of_ending(self, page: str) -> int | None:
        """The line at which `page` completes the known ones, as the output of `tail -50` may."""
        before, ending = hashlib.sha256(), page.removesuffix("\n").encode(errors="replace")
        for number in range(1, _MOST_HASHED // (len(ending) + 100)):
            for line_end in (b"", b"\n"):
                (whole := before.copy()).update(ending + line_end)
                if whole.hexdigest() == self.pin:
                    return number
            if number not in self.lines:
                break
            before.update(f"{self.lines[number][0]}\n".encode(errors="replace"))
        return None

    def _joined(self) -> tuple[str, int] | None:
        """The file and the order of its first page, if the last pages make it up end to end.

        This needs no line numbers, and allows for the blank lines that a runtime trims from each page.
        """
        for start in range(len(self.printed) - 1):
            *pages, last = (page for page, _ in self.printed[start:])
            for gaps in product(("\n", "\n\n", "\n\n\n"), repeat=len(pages)):
                text = "".join(page + gap for page, gap in zip(pages, gaps, strict=True)) + last
                if self.pin in (text_sha256(text), text_sha256(f"{text}\n")):
                    return text, self.printed[start][1]
        return None

    @property
    def began(self) -> int:
        return min((order for _, order in self.lines.values()), default=0)

    @property
    def flaw(self) -> str:
        if not self.lines:
            return "no line of it came back"
        if gap := next((number for number in range(1, len(self.lines) + 1) if number not in self.lines), 0):
            return f"line {gap} never came back"
        text = "\n".join(line for _, (line, _) in sorted(self.lines.items()))
        if is_pinned(text, self.pin) or is_pinned(text.rstrip("\n"), self.pin):
            return ""
        return f"the {len(self.lines)} lines that came back do not hash to its pin: it is cut short or changed"
