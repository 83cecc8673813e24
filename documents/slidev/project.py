"""The files that a deck needs beside its slides.md. Nothing else of the user's is shown to the renderer."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from ...base.errors import InputError
from ...base.files import read_bytes, read_text, sha256_bytes

MAX_SOURCE_BYTES = 4 * 2**20
MAX_ASSET_BYTES = 512 * 2**20
MAX_ASSETS = 5000

_CONVENTIONAL = """public components layouts setup styles style.css style.ts index.html uno.config.ts unocss.config.ts
    global*.vue Global*.vue slide-*.vue Slide*.vue
    node_modules/slidev-theme-* node_modules/slidev-addon-* node_modules/@slidev/theme-*"""
_PINNED_THEMES = ("theme-default", "theme-seriph")
_CODE = (".vue", ".js", ".ts", ".jsx", ".tsx")
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif")
_REFERRING = (".md", ".css", *_CODE)
# A bare word, or what stands in quotes or brackets, where a name may hold spaces.
_MENTIONS = (r"""[^\s"'()<>\[\]{}#?`=]+""", r"""(?<=["'(<])[^"'()<>\n#?]+""", r"(?<=: )[^\n#]+")


@dataclass(frozen=True)
class Project:
    source: str
    assets: dict[str, bytes]
    """By relative path."""

    @property
    def fingerprint(self) -> str:
        return sha256_bytes(repr([(name, sha256_bytes(data)) for name, data in self.assets.items()]).encode())

    @property
    def has_code(self) -> bool:
        """Whether a layout or component of its own could draw anything, a page number included, on any slide."""
        return any(name.endswith(_CODE) for name in self.assets)


def read_project(path: Path) -> Project:
    """The deck, Slidev's conventional folders, and each file below the deck's folder that they mention."""
    source = read_text(path, MAX_SOURCE_BYTES)
    if not source.strip():
        raise InputError(f"{path} is empty")
    root = Path(os.path.abspath(path)).parent  # noqa: PTH100  (a linked deck keeps the link's folder)
    waiting = [found for pattern in _CONVENTIONAL.split() for found in root.glob(pattern)]
    waiting = [found for found in waiting if found.name not in _PINNED_THEMES] + [*_mentioned(source, root, root)]
    assets: dict[str, bytes] = {}
    size = 0
    while waiting:
        for file in _files(waiting.pop()):
            name = file.relative_to(root).as_posix()
            if name in assets or name == path.name or not _is_shown(file, root):
                continue
            assets[name] = read_bytes(file, MAX_ASSET_BYTES)
            size += len(assets[name])
            if size > MAX_ASSET_BYTES or len(assets) > MAX_ASSETS:
                raise InputError(f"{path} comes with more than {MAX_ASSETS} files or {MAX_ASSET_BYTES >> 20} MiB")
            if name.endswith(_REFERRING):
                waiting += _mentioned(assets[name].decode(errors="replace"), file.parent, root)
    return Project(source, dict(sorted(assets.items())))


def _mentioned(text: str, folder: Path, root: Path) -> Iterator[Path]:
    for word in {word.strip() for pattern in _MENTIONS for word in re.findall(pattern, text)}:
        if "." in word and len(word) < 256 and "\0" not in (name := unquote(word)):
            found = Path(os.path.normpath(root / name.lstrip("@/") if name.startswith(("@/", "/")) else folder / name))
            is_theme = name.startswith("./") and os.path.isfile(found / "package.json")  # noqa: PTH113
            if root in found.parents and (is_theme or os.path.isfile(found)):  # noqa: PTH113  (never raises)
                yield found


def _files(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = [name for name in subfolders if name != "node_modules" and not name.startswith(".")]
        yield from (file for name in names if (file := Path(folder, name)).is_file())


def _is_shown(file: Path, root: Path) -> bool:
    """Not a hidden file such as `.env`, nor a link to one. Only a picture may lie outside the deck's folder."""
    real, home = file.resolve(), root.resolve()
    if not real.is_relative_to(home):
        return real.suffix.lower() in _PICTURES
    return not any(part.startswith(".") and part != ".pnpm" for part in real.relative_to(home).parts)
