"""The one process launcher: an explicit environment, a deadline, and no survivor."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

from .errors import SetupError

Command = Sequence[str | Path]
Stream = int | IO[bytes] | None
PIPE, DEVNULL, STDOUT = subprocess.PIPE, subprocess.DEVNULL, subprocess.STDOUT
TimeoutExpired = subprocess.TimeoutExpired

_FAMILY = "SLIDEPROOF_FAMILY"
# Blocks on a pipe that only we hold, so it wakes if we die, even by `kill -9`.
_LIFELINE = 'read _; kill -TERM "-$0"; sleep 1; kill -KILL "-$0"'


class Child:
    """A process and all that it starts. They end when the `with` block does, or when we die."""

    def __init__(
        self,
        command: Command,
        *,
        env: Mapping[str, str],
        cwd: Path | None = None,
        stdin: Stream = DEVNULL,
        stdout: Stream = DEVNULL,
        stderr: Stream = DEVNULL,
    ) -> None:
        self._family = os.urandom(8).hex()
        self._started = time.time()
        try:
            self.process = subprocess.Popen(
                command,
                env={**env, _FAMILY: self._family},
                cwd=cwd,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        except (FileNotFoundError, PermissionError) as error:
            raise SetupError(f"cannot start {command[0]}: {error.strerror}") from error
        self._lifeline = subprocess.Popen(
            ["/bin/sh", "-c", _LIFELINE, str(self.process.pid)],
            env={"PATH": os.defpath},
            stdin=PIPE,
            stdout=DEVNULL,
            stderr=DEVNULL,
            start_new_session=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        for pipe in (self.process.stdin, self.process.stdout, self.process.stderr):
            if pipe:
                with suppress(OSError):
                    pipe.close()

    def kill(self) -> None:
        """End the whole tree, also the members that left its process group. Safe to call twice."""
        if self._lifeline.returncode is not None:
            return
        import psutil

        members = []
        with suppress(psutil.Error):
            if self.process.poll() is None:
                members = psutil.Process(self.process.pid).children(recursive=True)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        for process in psutil.process_iter():  # an orphan is known by the mark that it inherited
            with suppress(psutil.Error):
                if process.create_time() > self._started - 2 and process.environ().get(_FAMILY) == self._family:
                    members.append(process)
        for member in members:
            with suppress(psutil.Error):
                member.kill()
        self.process.wait()
        self._lifeline.kill()
        self._lifeline.communicate()


@dataclass(frozen=True)
class Finished:
    code: int
    stdout: bytes
    stderr: bytes
    timed_out: bool

    @property
    def ok(self) -> bool:
        return self.code == 0 and not self.timed_out

    @property
    def text(self) -> str:
        return self.stdout.decode(errors="replace")

    @property
    def complaint(self) -> str:
        """Why it failed, in its own last words."""
        said = (self.stderr or self.stdout).decode(errors="replace").strip()[-600:]
        return "it timed out" if self.timed_out else said or f"exit code {self.code}"


def run(
    command: Command, *, env: Mapping[str, str], timeout: float, cwd: Path | None = None, input: bytes | None = None
) -> Finished:
    """Run to the end. On a timeout the tree is killed and the output so far is kept."""
    stdin = DEVNULL if input is None else PIPE
    with Child(command, env=env, cwd=cwd, stdin=stdin, stdout=PIPE, stderr=PIPE) as child:
        try:
            stdout, stderr = child.process.communicate(input, timeout)
        except TimeoutExpired as late:
            return Finished(-signal.SIGKILL, late.stdout or b"", late.stderr or b"", timed_out=True)
        return Finished(child.process.returncode, stdout, stderr, timed_out=False)


@contextmanager
def patient(tell: Callable[[], None]) -> Iterator[None]:
    """For short work that should be finished: a first Ctrl-C, or a signal that stands for one, only calls `tell`."""
    signals = (
        (signal.SIGINT, signal.SIGTERM, signal.SIGHUP) if threading.current_thread() is threading.main_thread() else ()
    )
    interrupts = [number for number in signals if signal.getsignal(number) is signal.default_int_handler]

    def handle_with(handler: Callable[..., object]) -> None:
        for number in interrupts:
            signal.signal(number, handler)

    def first(*_: object) -> None:
        handle_with(signal.default_int_handler)
        tell()

    handle_with(first)
    try:
        yield
    finally:
        handle_with(signal.default_int_handler)


def bare_environment(home: str | Path, *folders: str | Path) -> dict[str, str]:
    """An environment with no secret in it. `folders` come first on its PATH."""
    path = [*map(str, folders), *os.environ.get("PATH", os.defpath).split(os.pathsep)]
    return {"HOME": str(home), "PATH": os.pathsep.join(path), "LANG": "C.UTF-8"}
