"""Two edits of one file at once take turns, so that neither is lost."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """The lock is on the folder, since saving replaces the file. It leaves nothing behind, even after a kill."""
    with ExitStack() as stack:
        with suppress(ImportError, OSError):  # Windows, a folder that is yet to be made, or a disk with no locks
            import fcntl

            folder = os.open(path.resolve().parent, os.O_RDONLY)
            stack.callback(os.close, folder)
            fcntl.flock(folder, fcntl.LOCK_EX)
        yield
