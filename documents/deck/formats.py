"""Lint and render take a PowerPoint file or a Slidev one. This picks by the file's name."""

from collections.abc import Iterable
from pathlib import Path

from ...base.errors import InputError
from .lint import Finding
from .render import DEFAULT_WIDTH, Engine, RenderedSlide


def is_slidev(path: Path) -> bool:
    return path.suffix.lower() in (".md", ".markdown")


def lint_file(path: Path, slides: Iterable[int] | None = None, *, sandbox: bool = True) -> list[Finding]:
    """`sandbox` is for Slidev, which runs the code in a deck."""
    if is_slidev(path):
        from ..slidev import lint_slidev

        return lint_slidev(path, slides, sandbox=sandbox)
    from .lint import lint_deck

    return lint_deck(path, slides)


def fix_file(path: Path, output: Path | None, slides: Iterable[int] | None) -> tuple[list[Finding], list[Finding]]:
    """Apply the safe fixes. Returns what was fixed, and what remains."""
    from .lint import fix_deck

    if is_slidev(path):
        raise InputError("only PowerPoint files can be fixed. Edit a Slidev deck as text.")
    result = fix_deck(path, output, slides)
    return result.fixed, result.remaining


def render_file(
    path: Path,
    slides: Iterable[int] | None = None,
    width: int = DEFAULT_WIDTH,
    *,
    engine: Engine = "auto",
    sandbox: bool = True,
) -> list[RenderedSlide]:
    """`engine` is for PowerPoint files, and `sandbox` for Slidev."""
    if is_slidev(path):
        from ..slidev import render_slidev

        return render_slidev(path, slides, width, sandbox=sandbox)
    from .render import render_deck

    return render_deck(path, slides, width, engine=engine)
