"""Render and lint a Slidev deck. A renderer stays warm, and draws again only the slides that changed."""

import base64
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec

from ...base.errors import InputError
from ..deck.lint.finding import Finding
from ..deck.render.interface import DEFAULT_WIDTH, MAX_WIDTH, MIN_WIDTH, RenderedSlide, chosen_slides
from .findings import Measured, slide_findings
from .project import Project, read_project
from .session import RendererStopped, Session

MAX_SLIDES = 500
SLIDE_SECONDS = 60


@dataclass(frozen=True)
class _Shot:
    measured: Measured
    png: bytes
    width: int | None


class SlidevRenderer:
    """A `Renderer` that keeps Slidev and Chromium running until its `with` block ends. Use it from one thread."""

    def __init__(self, *, sandbox: bool = True, slide_seconds: float = SLIDE_SECONDS) -> None:
        self._sandbox, self._slide_seconds = sandbox, slide_seconds
        self._session: Session | None = None
        self._shots: dict[str, _Shot] = {}
        self._keys: list[str] = []
        self._canvas = (0.0, 0.0)
        self._source_errors: list[tuple[int | None, str]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._session:
            self._session.close()
        self._session = None

    def __call__(
        self, path: Path, /, slides: Iterable[int] | None = None, width: int = DEFAULT_WIDTH
    ) -> list[RenderedSlide]:
        """Draw the slides. One that fails shows Slidev's error page, and its `missing` says why."""
        if not MIN_WIDTH <= width <= MAX_WIDTH:
            raise InputError(f"the width must be from {MIN_WIDTH} to {MAX_WIDTH} pixels")
        return [
            RenderedSlide(no, shot.png, "slidev", cached, tuple(shot.measured.errors[:1]))
            for no, shot, cached in self._shoot(path, slides, width)
        ]

    def lint(self, path: Path, slides: Iterable[int] | None = None) -> list[Finding]:
        """Measure the slides in the browser. After a render of the same slides this costs nothing."""
        shots = self._shoot(path, slides, None)
        asked = {None, *(no for no, _, _ in shots)}
        unread = [Finding(no, "render_error", "high", error) for no, error in self._source_errors if no in asked]
        return unread + [found for no, shot, _ in shots for found in slide_findings(no, shot.measured, self._canvas)]

    def _shoot(self, path: Path, slides: Iterable[int] | None, width: int | None) -> list[tuple[int, _Shot, bool]]:
        project = read_project(Path(path))
        with self._closed_on_failure():
            self._load(project)
        keys = {no: self._keys[no - 1] for no in chosen_slides(slides, len(self._keys))}
        drawn = {key for key, shot in self._shots.items() if width in (None, shot.width)}
        stale = [no for no, key in keys.items() if key not in drawn]
        with self._closed_on_failure():
            self._draw(project, stale, width)
        return [(no, self._shots[key], no not in stale) for no, key in keys.items()]

    @contextmanager
    def _closed_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.close()  # a request may be half answered
            raise

    def _load(self, project: Project) -> Session:
        self._session = self._session or Session(self._sandbox)
        deck = self._session.load(project)
        if not 1 <= len(deck["keys"]) <= MAX_SLIDES:
            raise InputError(f"the deck shows {len(deck['keys'])} slides; allowed: 1 to {MAX_SLIDES}")
        self._keys, self._canvas, self._source_errors = deck["keys"], (deck["width"], deck["height"]), deck["errors"]
        while len(self._shots) > 2 * MAX_SLIDES:
            del self._shots[next(iter(self._shots))]
        return self._session

    def _draw(self, project: Project, slides: list[int], width: int | None) -> None:
        """A slide that hangs or crashes the browser fails alone: the rest are drawn by a new one."""
        batches = [slides] if slides else []
        while batches:
            batch = batches.pop()
            session = self._session or self._load(project)
            try:
                session.ask("prepare", self._slide_seconds + len(batch), slides=batch)
            except RendererStopped as error:
                if len(batch) == 1:
                    self._fail(batch[0], error, width)
                else:
                    batches += [[no] for no in batch]
                self.close()
                continue
            for done, no in enumerate(batch, 1):
                try:
                    reply = session.ask("shoot", self._slide_seconds, slide=no, width=width)
                    measured = msgspec.convert(reply["facts"], Measured)
                except (RendererStopped, msgspec.ValidationError) as error:
                    self._fail(no, error, width)
                    self.close()
                    batches += [batch[done:]] if batch[done:] else []
                    break
                self._shots[self._keys[no - 1]] = _Shot(measured, base64.b64decode(reply.get("png", "")), width)

    def _fail(self, slide: int, error: Exception, width: int | None) -> None:
        png = self._failure_picture(width) if width else b""
        self._shots[self._keys[slide - 1]] = _Shot(Measured([str(error)]), png, width)

    def _failure_picture(self, width: int) -> bytes:
        from PIL import Image, ImageDraw

        image = Image.new("RGB", (width, round(width * self._canvas[1] / self._canvas[0])), "white")
        ImageDraw.Draw(image).text((width / 20, width / 20), "This slide does not render.", "red", font_size=width / 30)
        image.save(png := io.BytesIO(), "PNG")
        return png.getvalue()


def render_slidev(
    path: Path, /, slides: Iterable[int] | None = None, width: int = DEFAULT_WIDTH, *, sandbox: bool = True
) -> list[RenderedSlide]:
    """Draw a slides.md once."""
    with SlidevRenderer(sandbox=sandbox) as renderer:
        return renderer(path, slides, width)


def lint_slidev(path: Path, slides: Iterable[int] | None = None, *, sandbox: bool = True) -> list[Finding]:
    """What falls off, is clipped, collides, is too small to read or does not render in a slides.md."""
    with SlidevRenderer(sandbox=sandbox) as renderer:
        return renderer.lint(path, slides)
