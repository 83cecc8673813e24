"""Reading users' files, writing atomically, hashing, locking, and the product's own folders."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .errors import InputError, SetupError

PRODUCT_ROOT = Path(__file__).resolve().parent.parent
MAX_TEXT_BYTES = 16 * 2**20
_SCRATCH = "slideproof-run-"


def read_bytes(path: Path, limit: int = MAX_TEXT_BYTES) -> bytes:
    """A file's bytes, or an `InputError` if it is unreadable or larger than `limit`."""
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size  # a pipe has none
            data = file.read((size or limit) + 1) if size <= limit else None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if data is None or len(data) > limit:
        raise InputError(f"{path} is larger than the limit of {limit / 2**20:g} MiB")
    return data


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """UTF-8 text, with or without a byte order mark, with Unix line ends."""
    try:
        return read_bytes(path, limit).decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from error


def read_json(path: Path, limit: int = MAX_TEXT_BYTES) -> Any:
    try:
        return json.loads(read_bytes(path, limit))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from error


def write_atomic(path: Path, data: bytes | str) -> None:
    """Replace `path` whole or not at all. An existing file keeps its permissions, and a link stays a link."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{os.urandom(6).hex()}.partial")
    try:
        partial.write_bytes(data.encode() if isinstance(data, str) else data)
        if target.exists():
            partial.chmod(target.stat().st_mode)
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with suppress(OSError):
            partial.unlink()


def write_json(path: Path, value: Any) -> None:
    text = json.dumps(value, indent=2, ensure_ascii=False) + "\n"
    write_atomic(path, text.encode(errors="backslashreplace"))  # a lone surrogate becomes its JSON escape


def sha256_bytes(data: bytes) -> str:
    import hashlib

    return hashlib.sha256(data).hexdigest()


def sha256_file(path: Path) -> str:
    import hashlib

    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def inside(root: Path, path: str | Path) -> Path:
    """`path`, taken from `root`, with links resolved. An `InputError` if it leaves `root`."""
    try:
        resolved = (root / path).resolve()
    except (ValueError, RuntimeError, OSError) as error:
        raise InputError(f"{str(path)!r} is not a usable path: {error}") from error
    if not resolved.is_relative_to(root.resolve()):
        raise InputError(f"{path} is outside the folder {root.name or root}")
    return resolved


def unzip(packed: bytes, folder: Path) -> None:
    """Unpack an archive of our own or git's making, and keep its executable bits."""
    import io
    import zipfile

    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        for member in archive.infolist():
            extracted = Path(archive.extract(member, folder))
            if member.external_attr >> 16 & 0o100:
                extracted.chmod(0o755)


def remove_tree(folder: Path) -> None:
    """Remove what an agent made, however deep it goes and whatever its permissions. Links are not followed."""
    waiting = [folder]
    folder.chmod(0o700)
    while waiting:
        for path in list((current := waiting.pop()).iterdir()):
            if path.is_symlink() or not path.is_dir():
                path.unlink()
            else:  # lifted to the top, so that no path grows too long
                path.chmod(0o700)
                waiting.append(path.rename(folder / os.urandom(8).hex()))
        if current != folder:
            current.rmdir()
    folder.rmdir()


@contextmanager
def held(folder: Path, wait: bool = False) -> Iterator[None]:
    """Keep other commands out of a folder. The hold leaves no file, and ends with the process, however that ends."""
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            raise InputError(f"another slideproof command is still working in {folder}") from None
        yield
    finally:
        os.close(handle)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder with a short path. Those that killed commands left behind are removed first."""
    import tempfile

    for left in Path("/tmp").glob(f"{_SCRATCH}*"):
        with suppress(OSError, InputError):
            # A new one is still empty when it is first held.
            if not left.is_symlink() and left.stat().st_uid == os.getuid() and any(left.iterdir()):
                with held(left):
                    remove_tree(left)
    folder = Path(tempfile.mkdtemp(prefix=_SCRATCH, dir="/tmp")).resolve()
    with held(folder):
        try:
            yield folder
        finally:
            with suppress(OSError):
                remove_tree(folder)


@contextmanager
def cache_lock(lock: Path) -> Iterator[None]:
    """Wait for other commands, then write to the part of the cache that the file `lock` stands for."""
    from filelock import FileLock

    try:
        lock.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(lock):
            yield
    except OSError as error:
        raise SetupError(
            f"cannot write to the cache in {lock.parent}: {error.strerror or error}. "
            "SLIDEPROOF_CACHE can name another folder."
        ) from error


def cache_dir() -> Path:
    """Where pins, installed programs and renders are kept: `SLIDEPROOF_CACHE`, or the user's cache."""
    if chosen := os.environ.get("SLIDEPROOF_CACHE"):
        return Path(chosen).absolute()
    from platformdirs import user_cache_path

    return user_cache_path("slideproof").absolute()
