"""Runs the gates. Each lane gets a process of its own, so that a damaged file can only take down its own gates."""

import contextlib
import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module

import msgspec

from ..base.errors import SlideproofError
from .evidence import Evidence
from .gates import GATES
from .verdict import GateResult, failed

MAX_MEMORY_BYTES = 2 * 2**30
MAX_SECONDS = 120
_STEP_LANE = "trace"
_BLAS_THREADS = "OPENBLAS_NUM_THREADS"


def can_fork() -> bool:
    return sys.platform == "linux" and threading.active_count() == 1


def dedicate() -> None:
    """Set up a process that exists only to judge."""
    os.environ[_BLAS_THREADS] = "1"  # the lanes already fill the cores
    gc.set_threshold(200_000)  # frequent collections find nothing, and copy the pages that forked processes share


def gate_function(name: str) -> Callable[[Evidence], GateResult]:
    module, function = GATES[name].function.split(":") if name in GATES else ("process", "step_taken")
    found = getattr(import_module(f".gates.{module}", __package__), function)
    return found if name in GATES else partial(found, name=name)


def run_gate(name: str, evidence: Evidence) -> GateResult:
    try:
        return gate_function(name)(evidence)
    except SlideproofError as error:
        return failed(str(error))
    except MemoryError:
        return failed(f"checking it takes more than the limit of {MAX_MEMORY_BYTES >> 30} GiB of memory")
    except Exception as error:
        return failed(f"the evidence could not be read ({type(error).__name__}: {str(error)[:200]})")


@contextlib.contextmanager
def running_gates(names: list[str], evidence: Evidence, *, isolate: bool) -> Iterator[dict[str, GateResult]]:
    """The gates run while the caller works. The results are complete when the block ends."""
    results: dict[str, GateResult] = {}
    if not (isolate and can_fork()):
        yield results
        results.update((name, run_gate(name, evidence)) for name in names)
        return
    lanes: dict[str, list[str]] = {}
    for name in names:
        lanes.setdefault(GATES[name].lane if name in GATES else _STEP_LANE, []).append(name)
    children: dict[int, int] = {}  # a process, and the pipe from it
    try:
        for lane in sorted(lanes, key=_STEP_LANE.__ne__):  # the trace needs none of the imports, so it starts first
            if lane != _STEP_LANE:
                _import_shared()
            children.update([_start(lanes[lane], evidence)])
        yield results
        for pipe in children.values():
            with os.fdopen(pipe, "rb", closefd=False) as lines:
                whole = (line for line in lines if line.endswith(b"\n"))
                results.update(msgspec.json.decode(line, type=tuple[str, GateResult]) for line in whole)
    finally:
        for process, pipe in children.items():
            os.close(pipe)
            os.kill(process, signal.SIGKILL)
            os.waitpid(process, 0)
    for name in names:
        results.setdefault(
            name, failed(f"its check crashed, or passed the limit of {MAX_SECONDS} s, on a damaged file")
        )


def confine() -> None:
    """Prepare a forked process to read files that nobody vouches for."""
    import resource

    dedicate()
    gc.freeze()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM):
        signal.signal(number, signal.SIG_DFL)
    with open("/proc/self/statm") as sizes:  # noqa: PTH123
        cap = int(sizes.read().split()[5]) * resource.getpagesize() + MAX_MEMORY_BYTES
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (cap if soft == resource.RLIM_INFINITY else min(cap, soft), hard))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _import_shared() -> None:
    """Import once what several lanes would each import, unless numpy would start threads in the caller's process."""
    if os.environ.get(_BLAS_THREADS) == "1":
        for module in (".gates.deck", ".proofs.pixels"):
            import_module(module, __package__)


def _start(names: list[str], evidence: Evidence) -> tuple[int, int]:
    reading, writing = os.pipe()
    if process := os.fork():
        os.close(writing)
        return process, reading
    try:
        with contextlib.suppress(OSError):
            confine()
        signal.alarm(MAX_SECONDS)
        os.dup2(2, 1)  # a library's chatter must not reach the JSON on stdout
        with os.fdopen(writing, "wb") as pipe:
            for name in names:
                pipe.write(encoded((name, run_gate(name, evidence))) + b"\n")
                pipe.flush()
    finally:
        os._exit(0)


def encoded(value: object) -> bytes:
    """JSON, also when a file's name has put a lone surrogate into a reason."""
    import json

    return json.dumps(msgspec.to_builtins(value), ensure_ascii=False).encode(errors="replace")
