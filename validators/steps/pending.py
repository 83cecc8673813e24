"""Runs of a script that their own call left open, and the later calls that show how they ended."""

import posixpath
import re
from collections.abc import Iterator

from msgspec import Struct

from ..protocol import Step
from ..streams import Call
from .deeds import Deed
from .effects import Launch
from .outcome import flaw_of, shows_failure, spoke
from .world import World


class Pending(Struct):
    deed: Deed
    step: Step
    launch: Launch
    log: int | None = None  # the id of the file that took its errors
    task: str = ""  # the runtime moved it to the background
    makes: dict[str, int | None] = {}  # its outputs with their `version`, if it is the first to make them


def proved_later(pending: list[Pending], call: Call, world: World) -> Iterator[Pending]:
    """Those that this successful call proves. One that it shows to have failed is dropped for good."""
    effects = world.effects
    shown = {world.id(path) for path in effects.shown}
    for run in list(pending):
        logged, polled = run.log in shown, bool(run.task) and run.task in call.target
        if (logged or polled) and shows_failure(effects.output):
            pending.remove(run)
        if logged or (polled and spoke(run.launch, effects, run.step.prints)) or _listed(run, call, world):
            run.deed.flaw = flaw_of(run.launch, effects, True, run.step.prints)
        if not run.deed.flaw:
            pending[:] = [other for other in pending if other is not run]
            yield run


def _listed(run: Pending, call: Call, world: World) -> bool:
    """A listing shows the files that only this run can have made."""
    effects = world.effects
    if not run.makes or effects.programs or shows_failure(effects.output) or not re.search(r"\bls\b", call.target):
        return False
    return all(
        world.version(path) == version
        and posixpath.basename(path) not in "".join(effects.echoed)
        and re.search(rf"(?m)(^|[\s/]){re.escape(posixpath.basename(path))}$", effects.output)
        for path, version in run.makes.items()
    )
