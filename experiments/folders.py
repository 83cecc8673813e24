"""Folders that are written for the user to work in."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..base.errors import InputError
from ..base.files import held, remove_tree


@contextmanager
def whole_or_empty(folder: Path) -> Iterator[None]:
    """Hold a new or empty folder while it is filled. After a failure or Ctrl-C it is empty again."""
    folder.mkdir(parents=True, exist_ok=True)
    with held(folder):
        if any(folder.iterdir()):
            raise InputError(f"{folder} is not empty, and is never overwritten. Give a new folder.")
        try:
            yield
        except BaseException:
            with suppress(OSError):
                for path in folder.iterdir():
                    remove_tree(path) if path.is_dir() else path.unlink()
            raise
