"""A run has a process to itself: the PDF library is not thread-safe, and a crash then costs one attempt."""

import os
import pickle
import signal
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, TypeVar

from ...base.errors import SlideproofError
from ...base.process import PIPE, Child
from ..options import RunOptions

T = TypeVar("T")
_MOST_CALLS = 50  # bounds whatever a library leaks


class LostError(SlideproofError):
    """The process or the machine that had the work is gone."""


class UnreachableError(SlideproofError):
    """The provider did not answer before the run began."""


class Worker:
    """A process that takes one call at a time, so that many runs share one start of Python and its imports.

    It starts when it is first needed, and afresh after a crash, a cancellation or `_MOST_CALLS` calls.
    """

    def __init__(self) -> None:
        self._child: Child | None = None
        self._stack, self._calls = ExitStack(), 0

    def call(self, function: Callable[..., T], *args: Any, cancelled: threading.Event | None = None) -> T:
        """`function(*args)`. Its keys come from this machine's environment, never from `args`."""
        process = (self._child or self._start()).process
        assert process.stdin and process.stdout
        self._calls += 1
        try:
            process.stdin.write(pickle.dumps((function, args)))
            process.stdin.flush()
            while not wait([process.stdout.fileno()], 0.2):
                if cancelled and cancelled.is_set():
                    process.terminate()  # it seals what it has
                    cancelled, self._calls = None, _MOST_CALLS
            refusal, result = pickle.load(process.stdout)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            code, self._calls = process.wait(), _MOST_CALLS
            self._complaints.seek(0)
            last_words = self._complaints.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise LostError(f"its process ended with code {code}. {last_words}".strip()) from None
        finally:
            if self._calls >= _MOST_CALLS:
                self.close()
        if refusal:
            raise refusal
        return result

    def close(self) -> None:
        self._child, self._calls = None, 0
        self._stack.close()

    def _start(self) -> Child:
        self._complaints = self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()", *sys.path]
        child = Child(command, env=os.environ, stdin=PIPE, stdout=PIPE, stderr=self._complaints)
        self._child = self._stack.enter_context(child)
        return child


def in_own_process(function: Callable[..., T], *args: Any) -> T:
    with closing(Worker()) as worker:
        return worker.call(function, *args)


def make_run(options: RunOptions) -> None:
    from ..models import ModelError
    from ..run import run_agent

    try:
        run_agent(options)
    except ModelError as error:
        raise (SlideproofError if error.fatal else UnreachableError)(str(error)) from error
    except OSError as error:
        error.__notes__ = ["When that is mended, run the same command again to go on."]
        raise


def seal_late(folder: Path, options: RunOptions | None) -> None:
    from ...validators.protocol import Protocol
    from ..run import resume_validation

    resume_validation(folder, options.protocol if options and isinstance(options.protocol, Protocol) else None)


def serve() -> None:
    """The other side of a `Worker`."""
    from ...validators.forks import dedicate

    dedicate()
    sys.path[:] = sys.argv[1:]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library that prints must not garble the answer
    while sys.stdin.buffer.peek():  # pyright: ignore[reportAttributeAccessIssue]
        function, args = pickle.load(sys.stdin.buffer)
        try:
            answer = None, function(*args)
        except (SlideproofError, OSError) as error:  # a disk that fails must not use up every trial's retries
            answer = error, None
        answers.write(pickle.dumps(answer))
        answers.flush()
