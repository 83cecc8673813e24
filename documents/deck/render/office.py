"""LibreOffice, started on first use and kept warm until this process ends."""

import atexit
import os
import select
import shutil
import sys
import tempfile
import threading
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

from ....base import process

_TIMEOUT = 120
_PROGRAMS = ("soffice", "libreoffice", "/Applications/LibreOffice.app/Contents/MacOS/soffice")
_LIBRARIES = ("libmergedlo.so", "libsofficeapp.so")
# While it starts, LibreOffice takes and frees 64 MiB many times. Keeping that memory halves the time.
_KEEP_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_ARENA_MAX": "1", "MALLOC_TRIM_THRESHOLD_": str(2**28)}


def draw(deck: bytes, width: int, height: int) -> bytes | None:
    """The first slide of `deck` as a PNG. None if LibreOffice is absent, or could not draw it."""
    if not (program := find_program()):
        return None
    office = _office(program, os.getpid())
    import pymupdf  # while LibreOffice starts

    if not (pdf := office.convert(deck)):
        return None
    with pymupdf.open(stream=pdf) as document:
        page = document[0]
        return page.get_pixmap(matrix=pymupdf.Matrix(width / page.rect.width, height / page.rect.height)).tobytes()


def find_program() -> Path | None:
    """`SLIDEPROOF_SOFFICE`, or else LibreOffice on PATH or in its usual place on macOS."""
    chosen = os.environ.get("SLIDEPROOF_SOFFICE")
    found = next(filter(None, map(shutil.which, [chosen] if chosen else _PROGRAMS)), None)
    return Path(found) if found else None


class _Office:
    """One profile and one worker. Where LibreOffice can't be loaded as a library, each call starts it afresh."""

    def __init__(self, program: Path) -> None:
        self._program = program
        self._library = next(
            (path for name in _LIBRARIES if (path := program.resolve().with_name(name)).exists()), None
        )
        self._folder = Path(tempfile.mkdtemp(prefix="slideproof-office-"))
        self._environment = process.bare_environment(self._folder) | {"TMPDIR": str(self._folder)} | _KEEP_MEMORY
        self._worker: process.Child | None = None
        self._running = ExitStack()
        self._turn = threading.Lock()
        atexit.register(self._close, os.getpid())
        self._started_worker()

    def convert(self, deck: bytes) -> bytes | None:
        source, target = self._folder / "slide.pptx", self._folder / "slide.pdf"
        with self._turn:
            target.unlink(missing_ok=True)
            source.write_bytes(deck)
            if not self._convert_warm(source, target):
                profile = (self._folder / "profile").as_uri()
                options = [f"-env:UserInstallation={profile}", "--headless", "--convert-to", "pdf"]
                command = [self._program, *options, "--outdir", self._folder, source]
                if not process.run(command, env=self._environment, timeout=_TIMEOUT).ok:
                    return None
            return target.read_bytes() if target.exists() else None

    def _started_worker(self) -> process.Child | None:
        if self._library and not self._worker:
            command = [sys.executable, "-I", Path(__file__).with_name("office_worker.py"), self._library, self._folder]
            child = process.Child(command, env=self._environment, stdin=process.PIPE, stdout=process.PIPE)
            self._worker = self._running.enter_context(child)
        return self._worker

    def _convert_warm(self, source: Path, target: Path) -> bool:
        if not (worker := self._started_worker()):
            return False
        requests, answers = worker.process.stdin, worker.process.stdout
        assert requests and answers
        answered = False
        try:
            with suppress(BrokenPipeError):
                os.write(requests.fileno(), f"{source.as_uri()} {target.as_uri()}\n".encode())
                answered = bool(select.select([answers], [], [], _TIMEOUT)[0] and os.read(answers.fileno(), 1))
        finally:
            if not answered:  # it crashed, hung or was interrupted: a late answer must not pass for the next slide's
                self._running.close()
                self._worker = None
        return answered

    def _close(self, owner: int) -> None:
        if owner == os.getpid():
            self._running.close()
            shutil.rmtree(self._folder, ignore_errors=True)


@cache
def _office(program: Path, _owner: int) -> _Office:
    """A forked process gets its own."""
    return _Office(program)
