"""Runs the gates. Each lane gets a process of its own, so that a damaged file can only take down its own gates."""

import contextlib
import os
import signal
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module

from ..base.errors import SlideproofError
from . import forks
from .evidence import Evidence
from .gates import GATES
from .verdict import GateResult, failed

_STEP_LANE = "trace"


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
        return failed(f"checking it takes more than the limit of {forks.MAX_MEMORY_BYTES >> 30} GiB of memory")
    except Exception as error:
        return failed(f"the evidence could not be read ({type(error).__name__}: {str(error)[:200]})")


@contextlib.contextmanager
def running_gates(names: list[str], evidence: Evidence, *, isolate: bool) -> Iterator[dict[str, GateResult]]:
    """The gates run while the caller works. The results are complete when the block ends."""
    results: dict[str, GateResult] = {}
    if not (isolate and forks.can_fork()):
        yield results
        results.update((name, run_gate(name, evidence)) for name in names)
        return
    lanes = {name: GATES[name].lane if name in GATES else _STEP_LANE for name in names}
    mailboxes = {lane: forks.Mailbox() for lane in lanes.values()}

    def run(lane: str) -> None:
        own = (name for name in names if lanes[name] == lane)
        waiting = iter(sorted(own, key=lambda name: name not in GATES or not GATES[name].shares))

        def run_waiting() -> None:
            for name in waiting:
                mailboxes[lane].post((name, run_gate(name, evidence)))

        evidence.each, evidence.in_lane = partial(forks.shared_out, meanwhile=run_waiting), True
        run_waiting()

    def lead(root: str) -> None:
        os.setpgid(0, 0)
        run(root)
        if branches := sorted(lane for lane in mailboxes if lane.startswith(f"{root}/")):
            import_module(".proofs.pixels", __package__)  # once for all of them
            others = [forks.branch(partial(run, branch)) for branch in branches[:-1]]
            run(branches[-1])
            for other in others:
                os.waitpid(other, 0)

    import_module("hashlib")  # once for all of them
    ended, alive = os.pipe()  # every process holds one end, so the other closes when the last has gone
    leaders: list[int] = []
    try:
        with os.fdopen(alive, "wb"):
            leaders += (forks.fork(partial(lead, root)) for root in sorted({lane.split("/")[0] for lane in mailboxes}))
        yield results
        os.read(ended, 1)
    finally:
        os.close(ended)
        for leader in leaders:
            os.kill(leader, signal.SIGKILL)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(leader, signal.SIGKILL)
            os.waitpid(leader, 0)
        results.update(result for mailbox in mailboxes.values() for result in mailbox.collect())
    crashed = f"its check crashed, or passed the limit of {forks.MAX_SECONDS} s, on a damaged file"
    results.update({name: failed(crashed) for name in names if name not in results})
