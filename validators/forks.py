"""Copies of this process for reading files that nobody vouches for: side by side, and within limits."""

import contextlib
import gc
import mmap
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

MAX_MEMORY_BYTES = 2 * 2**30
MAX_SECONDS = 120
_MAILBOX_BYTES = 2**26
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _HUGEPAGE = -1, -3, 14  # of malloc.h and mman.h


def can_fork() -> bool:
    return sys.platform == "linux" and threading.active_count() == 1


def dedicate() -> None:
    """Set up a process that exists only to judge."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the processes already fill the cores
    gc.set_threshold(200_000)  # frequent collections find nothing, and copy the pages that forked processes share


def confine() -> None:
    """Put a forked process under the limit on memory."""
    import resource

    dedicate()
    gc.freeze()
    keep_memory()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM):
        signal.signal(number, signal.SIG_DFL)
    with open("/proc/self/statm") as sizes:  # noqa: PTH123
        cap = int(sizes.read().split()[5]) * resource.getpagesize() + MAX_MEMORY_BYTES
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (cap if soft == resource.RLIM_INFINITY else min(cap, soft), hard))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def keep_memory() -> None:
    """Have glibc reuse what is freed, in huge pages. Faulting in each picture anew costs a tenth of the time."""
    import ctypes

    libc, size = ctypes.CDLL(None), 31 * 2**20  # just under the most that may come from the heap
    if hasattr(libc, "malloc_trim"):
        libc.malloc_trim(0)  # what a fork has shared would be copied a small page at a time
        libc.mallopt(_MMAP_THRESHOLD, size + mmap.PAGESIZE)
        libc.mallopt(_TRIM_THRESHOLD, 8 * size)
        libc.malloc.restype = ctypes.c_void_p
        room = libc.malloc(size) or 0
        libc.madvise(ctypes.c_void_p(room - room % mmap.PAGESIZE), size, _HUGEPAGE)
        libc.free(ctypes.c_void_p(room))


def fork(work: Callable[[], object]) -> int:
    """Do `work` in a confined copy of this process, whose id is returned."""
    if process := os.fork():
        return process
    try:
        with contextlib.suppress(OSError):
            confine()
        signal.alarm(MAX_SECONDS)
        os.dup2(2, 1)  # a library's chatter must not reach the JSON on stdout
        work()
    finally:
        os._exit(0)


def branch(work: Callable[[], object]) -> int:
    """`fork`, from a copy that has more to do itself."""
    process = fork(work)
    keep_memory()
    return process


class Mailbox:
    """Where a copy leaves its results. Those that it posted before a crash are kept."""

    def __init__(self) -> None:
        self._memory = mmap.mmap(-1, _MAILBOX_BYTES)  # shared, and taken only as it is written

    def post(self, result: Any) -> None:
        self._memory.write(pickle.dumps(result))

    def collect(self) -> Iterator[Any]:
        """Once the copy has ended."""
        with self._memory, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                yield pickle.load(self._memory)


def shared_out(work: Callable[[T], R], items: Sequence[T], meanwhile: Callable[[], None]) -> list[R]:
    """`work` on each of up to 256 items. A copy starts on them, and this process joins in after `meanwhile`."""
    if len(items) < 2 or len(os.sched_getaffinity(0)) < 2:
        return list(map(work, items))
    queue, filling = os.pipe()
    os.write(filling, bytes(range(len(items))))
    os.close(filling)

    def take() -> Iterator[tuple[int, R]]:
        while turn := os.read(queue, 1):
            yield turn[0], work(items[turn[0]])

    mailbox = Mailbox()
    helper = branch(lambda: [*map(mailbox.post, take())])
    meanwhile()
    done = dict(take())
    os.waitpid(helper, 0)
    os.close(queue)
    done.update(mailbox.collect())
    return [done[at] if at in done else work(item) for at, item in enumerate(items)]
