"""The run folder: claim a new one, fill its workspace, and clear out what is not evidence."""

import fcntl
import os
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from ..base.errors import InputError
from ..base.files import inside, write_atomic
from ..validators.kept import NOT_KEPT


def local_runs() -> Path:
    """Where runs go by default. It ignores itself in git."""
    folder = Path("runs", "local")
    if not (folder / ".gitignore").exists():
        write_atomic(folder / ".gitignore", "# Streams can quote a proprietary skill.\n*\n")
    return folder


def new_folder(output: Path | None, label: str) -> Path:
    """`output` if it is new or empty. By default a fresh name in a folder that git ignores."""
    output = output or local_runs() / f"{time.strftime('%Y%m%d-%H%M%S')}-{label}-{os.urandom(3).hex()}"
    refuse_existing(output)
    output.mkdir(parents=True, exist_ok=True)
    return output.resolve()


def refuse_existing(output: Path | None) -> None:
    if output and output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise InputError(f"{output} already exists, and is never overwritten. Choose another --output.")


@contextmanager
def held(folder: Path) -> Iterator[None]:
    """Keep other commands out of a folder. The hold ends with the process, however that ends."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another slideproof command is still working in {folder}") from None
        yield
    finally:
        os.close(handle)


def fill_workspace(workspace: Path, files: Mapping[str, Path]) -> None:
    workspace.mkdir()
    (workspace / "output").mkdir()
    for name, source in files.items():
        target = inside(workspace, name)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)


def tidy_workspace(folder: Path) -> None:
    """Leave only plain, readable files, which come through a copy, a zip or git unchanged."""
    folder.chmod(0o755)
    for path in folder.iterdir():
        if path.is_symlink() or not (path.is_dir() or path.is_file()):
            path.unlink()
        elif path.is_dir():
            if path.name in NOT_KEPT:
                shutil.rmtree(path, ignore_errors=True)
                continue
            tidy_workspace(path)
            if not any(path.iterdir()):
                path.rmdir()
        else:
            path.chmod(0o644)
