"""Install the pinned programs, and say what is missing and how to get it."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from ..base import programs
from ..base.errors import InputError, SlideproofError, missing_extra, setup_command
from ..base.sandbox import sandbox_problem
from .runtimes import RUNTIMES

SETS = {
    "kimi": ("kimi", "pptx-skill"),
    "claude": ("claude", "pptx-skill"),
    "slidev": ("slidev",),
    "pptx-skill": ("pptx-skill",),
}
_EXTRAS = {
    "mcp": ("mcp", "slideproof mcp"),
    "serve": ("openenv", "forge serve"),
    "cluster": ("distributed", "--scheduler"),
}


@dataclass(frozen=True)
class Check:
    name: str
    needed_for: str
    ok: bool
    detail: str
    """What was found, or what to do."""


def setup(names: Sequence[str], say: Callable[[str], None] = lambda _: None) -> dict[str, Path]:
    """Install `kimi`, `claude` or `slidev` with what each needs, and return where everything is."""
    if unknown := [name for name in names if name not in SETS]:
        raise InputError(f"cannot set up {', '.join(unknown)}. Choose from: {', '.join(SETS)}")
    folders = {part: programs.install(part, say) for name in names for part in SETS[name]}
    return folders | {"chromium": programs.install_chromium(say)}


def diagnose(runtime: str | None = None, online: bool = True) -> list[Check]:
    """Check everything, or only what one runtime needs. `online` asks each provider whether it accepts its key."""
    checks = [_attempt("sandbox", "a real model with a shell", _sandbox)]
    for name in ("kimi", "claude"):
        if runtime in (None, name):
            checks.append(_attempt(name, f"--runtime {name}", RUNTIMES[name].locate))
            checks.append(_attempt(f"{name} key", f"--runtime {name}", lambda name=name: _key(name, online)))
    if runtime in (None, "builtin"):
        checks.append(_attempt("builtin key", "--model", lambda: _key("builtin", online)))
    if runtime != "builtin":
        checks += _programs()
    if runtime is None:
        checks.append(_found("slidev", "review", programs.installed("slidev"), setup_command("slidev")))
        for extra, (module, feature) in _EXTRAS.items():
            found = find_spec(module) is not None
            checks.append(
                Check(f"{extra} extra", feature, found, "installed" if found else str(missing_extra(extra, feature)))
            )
    return checks


def _programs() -> Iterator[Check]:
    official = "the official skill"
    yield _found("git", official, shutil.which("git"), "apt install git")
    yield _found("pptx-skill", official, programs.installed("pptx-skill"), setup_command("pptx-skill"))
    yield _found("chromium", f"{official}, review", programs.find_chromium(), setup_command("pptx-skill"))
    yield _found("soffice", f"{official}, SmartArt", shutil.which("soffice"), "apt install libreoffice-impress")
    yield _found("pdftoppm", official, shutil.which("pdftoppm"), "apt install poppler-utils")


def _found(name: str, needed_for: str, path: str | Path | None, command: str) -> Check:
    return Check(name, needed_for, bool(path), str(path or f"Run: {command}"))


def _attempt(name: str, needed_for: str, find: Callable[[], object]) -> Check:
    try:
        return Check(name, needed_for, True, str(find()))
    except SlideproofError as error:
        return Check(name, needed_for, False, str(error))


def _sandbox() -> str:
    if problem := sandbox_problem():
        raise SlideproofError(problem)
    return "bubblewrap"


def _key(runtime: str, online: bool) -> str:
    from . import models

    model = RUNTIMES[runtime].model or models.environment().get("OPENAI_MODEL", "any model")
    endpoint = models.resolve(model, RUNTIMES[runtime].provider)
    endpoint = models.check_key(endpoint) if online else endpoint
    return f"{endpoint.key_variable or 'no key needed'}, for {endpoint.host}"
