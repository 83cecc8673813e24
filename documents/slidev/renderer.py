"""Render and lint a Slidev deck. A renderer stays warm, and draws again only the slides that changed."""

import base64
import io
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec

from ...base.errors import InputError
from ..deck.lint.finding import Finding
from ..deck.render.interface import DEFAULT_WIDTH, MAX_WIDTH, MIN_WIDTH, RenderedSlide, chosen_slides
from .findings import Measured, slide_findings
from .project import Project, read_project
from .session import START_SECONDS, RendererStopped, Session

MAX_SLIDES = 500
SLIDE_SECONDS = 90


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
        self._deck_errors: list[str] = []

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
        whole = [Finding(None, "render_error", "high", error) for error in self._deck_errors]
        return whole + [found for no, shot, _ in shots for found in slide_findings(no, shot.measured, self._canvas)]

    def _shoot(self, path: Path, slides: Iterable[int] | None, width: int | None) -> list[tuple[int, _Shot, bool]]:
        project = read_project(Path(path))
        try:
            self._load(project)
            keys = {no: self._keys[no - 1] for no in chosen_slides(slides, len(self._keys))}
            stale = [
                no for no, key in keys.items() if key not in self._shots or width not in (None, self._shots[key].width)
            ]
            self._draw(project, stale, width)
        except BaseException:
            self.close()  # a request may be half answered
            raise
        return [(no, self._shots[key], no not in stale) for no, key in keys.items()]

    def _load(self, project: Project) -> Session:
        self._session = self._session or Session(self._sandbox)
        deck = self._session.load(project)
        if not 1 <= len(deck["keys"]) <= MAX_SLIDES:
            raise InputError(f"the deck shows {len(deck['keys'])} slides; allowed: 1 to {MAX_SLIDES}")
        self._keys, self._canvas, self._deck_errors = deck["keys"], (deck["width"], deck["height"]), deck["errors"]
        while len(self._shots) > 2 * MAX_SLIDES:
            del self._shots[next(iter(self._shots))]
        return self._session

    def _draw(self, project: Project, slides: list[int], width: int | None) -> None:
        """A slide that hangs or crashes the browser fails alone: the rest are drawn by a new one."""
        waiting = slides[::-1]
        while waiting:
            session = self._session or self._load(project)
            session.ask("prepare", START_SECONDS, slides=waiting)
            while waiting and self._session:
                no = waiting.pop()
                try:
                    reply = session.ask("shoot", self._slide_seconds, slide=no, width=width)
                    shot = _Shot(
                        msgspec.convert(reply["facts"], Measured), base64.b64decode(reply.get("png", "")), width
                    )
                except (RendererStopped, msgspec.ValidationError) as error:
                    shot = _Shot(Measured([str(error)]), self._failure_picture(width) if width else b"", width)
                    self.close()
                self._shots[self._keys[no - 1]] = shot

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
