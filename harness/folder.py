"""The run folder: claim a new one, fill its workspace, and clear out what is not evidence."""

import os
import resource
import shutil
import time
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from ..base.errors import InputError
from ..base.files import inside, remove_tree, sha256_bytes, write_atomic
from ..validators.kept import NOT_KEPT
from ..validators.record import RUN_FILE
from ..validators.seal import is_sealed_folder

LOCAL_RUNS = Path("runs", "local")
MIN_FREE_BYTES = 8 * 2**20  # enough to judge and seal a run
MAX_DEPTH, MAX_PATH_BYTES = 64, 768  # in a workspace; macOS allows a whole path 1,024


def local_runs() -> Path:
    """Where runs go by default. It ignores itself in git."""
    folder = LOCAL_RUNS
    if not (folder / ".gitignore").exists():
        write_atomic(folder / ".gitignore", "# Streams can quote a proprietary skill.\n*\n")
    return folder


def new_folder(output: Path | None, label: str) -> Path:
    """`output` if it is new or empty. By default a fresh name in a folder that git ignores."""
    refuse_inside_run(output or Path("runs"))
    output = output or local_runs() / f"{time.strftime('%Y%m%d-%H%M%S')}-{label}-{os.urandom(3).hex()}"
    refuse_existing(output)
    output.mkdir(parents=True, exist_ok=True)
    return output.resolve()


def refuse_existing(output: Path | None) -> None:
    if output and output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise InputError(f"{output} already exists, and is never overwritten. Choose another --output.")


def refuse_inside_run(path: Path) -> None:
    for parent in path.resolve().parents:
        if (parent / RUN_FILE).is_file() and is_sealed_folder(parent):
            raise InputError(f"{path} lies inside the run {parent}, whose seal it would break. Choose another place.")


def check_room(path: Path) -> None:
    """Refuse a place where `path` could not be written, before anything is spent on it."""
    folder = next(place for place in (path.resolve(), *path.resolve().parents) if place.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        raise InputError(f"cannot write {path}: {folder} is not a folder that you can write to. Choose another place.")
    if is_full(folder, 2 * MIN_FREE_BYTES):
        raise InputError(f"cannot write {path}: its disk has less than {2 * MIN_FREE_BYTES // 2**20} MiB free")
    if (limit := file_size_limit()) is not None and limit < 2 * MIN_FREE_BYTES:
        raise InputError(
            f"`ulimit -f` limits a file to {limit:,} bytes, and a run needs {2 * MIN_FREE_BYTES // 2**20} MiB"
        )


def file_size_limit() -> int | None:
    limit, _ = resource.getrlimit(resource.RLIMIT_FSIZE)
    return None if limit == resource.RLIM_INFINITY else limit


def is_full(folder: Path, needed: int = MIN_FREE_BYTES) -> bool:
    disk = shutil.disk_usage(folder)
    return disk.total > 0 and disk.free < needed  # some network disks report no size


def fill_workspace(workspace: Path, files: Mapping[str, Path]) -> None:
    workspace.mkdir()
    (workspace / "output").mkdir()
    for name, source in files.items():
        target = inside(workspace, name)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)


def tidy_workspace(folder: Path, within: Path = Path()) -> None:
    """Leave only plain, readable files, which come through a copy, a zip or git unchanged."""
    if folder.is_symlink():
        folder.unlink()
    if not folder.is_dir():
        return
    folder.chmod(0o755)
    for path in sorted(folder.iterdir()):
        if path.is_symlink() or not (path.is_dir() or path.is_file()):
            path.unlink()
            continue
        path = _named_portably(path)
        name = within / path.name
        if not path.is_dir():
            path.chmod(0o644)
        elif path.name in NOT_KEPT or len(name.parts) > MAX_DEPTH or len(bytes(name)) > MAX_PATH_BYTES:
            remove_tree(path)
        else:
            tidy_workspace(path, name)
            if not any(path.iterdir()):
                path.rmdir()


def _named_portably(path: Path) -> Path:
    """Rename a file whose name is not UTF-8, or that the seal could not tell from its neighbour's."""
    text = path.name.encode(errors="replace").decode()
    usual = path.with_name(unicodedata.normalize("NFC", text))
    if text == path.name and not (usual.exists() and not usual.samefile(path)):
        return path
    return path.rename(path.with_name(f"{sha256_bytes(os.fsencode(path.name))[:8]}-{usual.name[-60:]}"))
