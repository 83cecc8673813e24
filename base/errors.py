"""The errors that a caller would catch. The command line prints them with no traceback."""

import sys


class SlideproofError(Exception):
    """Something that the user can act on. The message names the cause and the way out."""

    exit_code = 1


class InputError(SlideproofError):
    """Bad usage, or an input that cannot be used."""

    exit_code = 2


class SetupError(SlideproofError):
    """A program, extra or key is missing."""

    exit_code = 2


def missing_extra(extra: str, feature: str) -> SetupError:
    """Names the extra's own packages, so that the command works from any folder, however we were installed."""
    import shlex
    from importlib.metadata import requires

    marked = (line.partition(";") for line in requires("slideproof") or ())
    packages = [package.strip() for package, _, marker in marked if f'"{extra}"' in marker]
    return SetupError(f'{feature} needs the "{extra}" extra. Run: {shlex.join([*pip_install(), *packages])}')


def pip_install() -> list[str]:
    """The command that adds packages to this Python. An environment that uv made has no pip."""
    import shutil
    from importlib.util import find_spec

    if not find_spec("pip") and shutil.which("uv"):
        return ["uv", "pip", "install", "--python", sys.executable]
    return [sys.executable, "-m", "pip", "install"]


def setup_command(name: str) -> str:
    """What to type to install `name`. After `scripts/run`, slideproof is not on PATH."""
    import shlex
    import shutil
    from pathlib import Path

    beside = shutil.which("slideproof", path=Path(sys.executable).parent)
    return shlex.join([beside if beside and not shutil.which("slideproof") else "slideproof", "setup", name])
