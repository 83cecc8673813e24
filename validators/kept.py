"""Which files of a folder are evidence."""

import os
import unicodedata
from collections.abc import Callable
from pathlib import Path

from ..base.errors import InputError
from ..base.files import inside

MANIFEST_FILE = "manifest.json"
SIGNATURE_FILE = "manifest.dsse.json"
DERIVED = frozenset({"report.html", "trajectory.json"})  # made from a sealed folder, at its top
NOT_KEPT = frozenset({"node_modules", "__pycache__", ".git", ".cache", ".npm", ".venv", ".DS_Store", "Thumbs.db"})
MAX_FILES = 1_000_000


def kept_file(folder: Path, name: str) -> Path:
    """A regular file. An `InputError` if there is none, or a link takes it out of the folder's evidence."""
    if not (path := inside(folder, name)).is_file():
        raise InputError(f"{name} is missing")
    if NOT_KEPT.intersection(path.relative_to(folder.resolve()).parts):
        raise InputError(f"{name} lies in a folder that is not kept as evidence")
    return path


def kept_files(folder: Path, is_sealed: Callable[[str, Path], bool] | None = None) -> dict[str, Path]:
    """Regular files by their names, which are the same on every system. Links are neither followed nor listed.

    Of a folder that `is_sealed`, only the manifest is listed.
    """
    found: dict[str, Path] = {}
    waiting = [("", str(folder.resolve()))]
    while waiting:
        prefix, directory = waiting.pop()
        with os.scandir(directory) as entries:
            for entry in entries:
                if entry.name in NOT_KEPT:
                    continue
                name = prefix + unicodedata.normalize("NFC", entry.name)
                if entry.is_dir(follow_symlinks=False):
                    manifest = Path(entry.path, MANIFEST_FILE)
                    if is_sealed and manifest.is_file() and is_sealed(name, manifest.parent):
                        found[f"{name}/{MANIFEST_FILE}"] = manifest
                    else:
                        waiting.append((f"{name}/", entry.path))
                elif entry.is_file(follow_symlinks=False):
                    found[name] = Path(entry.path)
        if len(found) > MAX_FILES:
            raise InputError(f"{folder} holds more than the limit of {MAX_FILES:,} files")
    return dict(sorted(found.items()))
