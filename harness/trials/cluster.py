"""Runs and audits on Dask distributed. Inputs and evidence travel as archives; keys and disks are never shared."""

import io
import os
import shutil
import tempfile
import threading
import time
import zipfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from ...base.errors import SetupError, missing_extra
from ...base.files import sha256_bytes, unzip
from ...validators.audit import Audited, audit_run, find_runs, trusted_signers
from ...validators.kept import kept_files
from ...validators.opening import is_run
from ...validators.protocol import Protocol
from ...validators.seal import check_seal
from ..options import RunOptions
from ..skills import OUR_SKILL, skill_files
from .journal import IDENTITY_FILE
from .worker import LostError, in_own_process, make_run


class Cluster:
    def __init__(self, address: str, cancelled: threading.Event | None = None) -> None:
        self._address, self._cancelled = address, cancelled or threading.Event()

    def __enter__(self) -> Self:
        try:
            from distributed import Client
        except ImportError as error:
            raise missing_extra("cluster", "--scheduler") from error
        try:
            self.client: Any = Client(self._address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise SetupError(f"no Dask scheduler answers at {self._address}: {error}") from error
        self.threads = sum(self.client.nthreads().values())
        if not self.threads:
            self.client.close()
            raise SetupError(f"the Dask scheduler at {self._address} has no workers")
        return self

    def __exit__(self, *_: object) -> None:
        self.client.close()

    def run(self, options: RunOptions) -> None:
        """Make the run on a worker, and put it at `options.output`."""
        assert options.output
        name = _task_name(options.output)
        task = partial(_run_here, name, *_portable(options))
        # Published, the result outlives this process, and the next one collects it.
        self.client.publish_dataset(self.client.submit(task, key=name, retries=0), name=name, override=True)
        self.collect(options.output)

    def collect(self, run: Path) -> None:
        future = self.client.get_dataset(_task_name(run), default=None)
        if future is None:
            raise LostError("the scheduler does not know of it")
        with tempfile.TemporaryDirectory(prefix=".arriving-", dir=_made(run.parent)) as arriving:
            unzip(self.wait(future), Path(arriving, "run"))
            if check_seal(Path(arriving, "run")).state != "intact":
                raise LostError("its evidence came back damaged")
            Path(arriving, "run").rename(run)

    def forget(self, run: Path) -> None:
        from distributed import Event

        with suppress(KeyError, OSError):
            self.client.unpublish_dataset(_task_name(run))
            Event(_task_name(run), self.client).clear()

    def wait(self, future: Any) -> Any:
        from distributed import KilledWorker

        while not future.done():
            if self._cancelled.is_set():
                raise KeyboardInterrupt
            time.sleep(0.02)
        try:
            return future.result()
        except (KilledWorker, CancelledError) as error:
            if self.client.status != "running":
                raise ConnectionError(
                    f"the scheduler at {self._address} is gone. Run the same command again."
                ) from error
            raise LostError("its worker died") from error


def audit_on_cluster(
    address: str,
    paths: Sequence[Path],
    protocol: Protocol | None = None,
    *,
    trust: Sequence[Path] = (),
    require_official: bool = False,
    jobs: int | None = None,
) -> list[Audited]:
    """Like `validators.audit.audit`, with each run judged on a worker. The workers are trusted to judge."""
    check = partial(audit_run, protocol=protocol, signers=trusted_signers(trust), require_official=require_official)
    folders, cancelled = find_runs(paths), threading.Event()

    def one(folder: Path) -> Audited:
        if not is_run(folder):
            return check(folder)
        result = cluster.wait(cluster.client.submit(partial(_audit_here, check, _pack(kept_files(folder))), pure=False))
        result.path = str(folder)
        return result

    with Cluster(address, cancelled) as cluster, ThreadPoolExecutor(jobs or 2 * cluster.threads) as pool:
        try:
            return list(pool.map(one, folders))
        finally:
            cancelled.set()


def _run_here(name: str, options: RunOptions, inputs: bytes) -> bytes:
    from distributed import Event, get_client

    # Dask starts a task again when its worker dies. Only the campaign may do that, since it records the attempt.
    started = Event(name, get_client())
    if started.is_set():
        raise LostError("its worker died")
    started.set()
    with tempfile.TemporaryDirectory(prefix="slideproof-") as scratch:
        home = Path(scratch)
        unzip(inputs, home)
        try:
            in_own_process(make_run, _moved(options, lambda path: home / path))
        except OSError as error:  # another worker's disk may do
            raise LostError(f"its worker failed: {error}") from error
        return _pack(kept_files(home / "run"))


def _audit_here(check: "partial[Audited]", run: bytes) -> Audited:
    with tempfile.TemporaryDirectory(prefix="slideproof-") as scratch:
        unzip(run, Path(scratch))
        return in_own_process(check, Path(scratch))


def _portable(options: RunOptions) -> tuple[RunOptions, bytes]:
    """The options with relative paths, and the files that those name."""
    from ...documents.paper import linked_files

    files: dict[str, Path] = {}

    def take(path: Path) -> Path:
        home = Path(str(len(files)))
        names = [f"{path.name}/{name}" for name in skill_files(path)] if path.is_dir() else [path.name]
        names += linked_files(path) if path == options.paper else ()
        files.update({(home / name).as_posix(): path.parent / name for name in names})
        return home / path.name

    local = replace(
        options, output=None, official_repo=None, skill=None if options.skill == OUR_SKILL else options.skill
    )
    return replace(_moved(local, take), output=Path("run")), _pack(files)


def _moved(options: RunOptions, move: Callable[[Path], Path]) -> RunOptions:
    paths = {
        name: move(path)
        for name in ("paper", "skill", "protocol", "output")
        if isinstance(path := getattr(options, name), Path)
    }
    template = options.brief.template
    return replace(
        options,
        **paths,
        brief=replace(options.brief, template=template and move(template)),
        task=replace(options.task, inputs={name: move(path) for name, path in options.task.inputs.items()}),
    )


def _pack(files: Mapping[str, Path]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", strict_timestamps=False) as archive:
        for name, path in files.items():
            archive.write(path, name)
    return packed.getvalue()


def _task_name(run: Path) -> str:
    """Holds the campaign's identity, so that a new campaign in the same place never collects an old one's run."""
    identity = (run.parents[2] / IDENTITY_FILE).read_bytes()
    return f"slideproof-{sha256_bytes(identity + os.fsencode('/'.join(run.parts[-2:])))[:32]}"


def _made(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for stale in folder.glob(".arriving-*"):
        shutil.rmtree(stale)
    return folder
