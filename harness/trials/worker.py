"""Each run gets a process of its own: the PDF library is not thread-safe, and a crash then costs one attempt."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from ...base.errors import SlideproofError
from ...base.process import PIPE, Child, TimeoutExpired
from ..options import RunOptions

T = TypeVar("T")


class LostError(SlideproofError):
    """The process or the machine that had the work is gone."""


class UnreachableError(SlideproofError):
    """The provider did not answer before the run began."""


def in_own_process(function: Callable[..., T], *args: Any, cancelled: threading.Event | None = None) -> T:
    """`function(*args)`. Its keys come from this machine's environment, never from `args`."""
    request: bytes | None = pickle.dumps(sys.path) + pickle.dumps((function, args))
    with Child(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        env=os.environ,
        stdin=PIPE,
        stdout=PIPE,
        stderr=PIPE,
    ) as child:
        while True:
            try:
                answer, complaint = child.process.communicate(request, 0.2)
                break
            except TimeoutExpired:
                request = None
                if cancelled and cancelled.is_set():
                    child.process.terminate()  # it seals what it has
                    cancelled = None
    if child.process.returncode:
        last_words = complaint.decode(errors="replace").strip().rpartition("\n")[2]
        raise LostError(f"its process ended with code {child.process.returncode}. {last_words}".strip())
    refusal, result = pickle.loads(answer)
    if refusal:
        raise refusal
    return result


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
    """The other side of `in_own_process`."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library that prints must not garble the answer
    sys.path[:] = pickle.load(sys.stdin.buffer)
    function, args = pickle.load(sys.stdin.buffer)
    try:
        answer = None, function(*args)
    except (SlideproofError, OSError) as error:  # a disk that fails must not use up every trial's retries
        answer = error, None
    with answers:
        pickle.dump(answer, answers)
