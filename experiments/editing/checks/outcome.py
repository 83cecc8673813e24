"""Judge one result: the file is sound, the change was made, and nothing else changed."""

import io
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

from .compare import differences
from .package import Package
from .read import read_snapshot
from .snapshot import Snapshot
from .soundness import find_faults

MOST_PROBLEMS = 8


@dataclass(frozen=True)
class Outcome:
    problems: tuple[str, ...] = ()
    corrupt: bool = False

    @property
    def passed(self) -> bool:
        return not self.problems


def check(result: bytes, goal: Snapshot, old_faults: Collection[str] = ()) -> Outcome:
    """`old_faults` are those that the deck came with, which are not held against the result."""
    try:
        package = Package(result)
        if faults := [fault for fault in dict.fromkeys(_faults(package, result)) if fault not in old_faults]:
            return Outcome(tuple(faults[:MOST_PROBLEMS]), corrupt=True)
        found = read_snapshot(package)
    except Exception as error:  # a damaged file can fail in any way, in any of three libraries
        return Outcome((f"the file cannot be read: {type(error).__name__}: {error}"[:200],), corrupt=True)
    return Outcome(tuple(islice(dict.fromkeys(islice(differences(goal, found), 100)), MOST_PROBLEMS)))


def faults_of(deck: bytes) -> list[str]:
    return _faults(Package(deck), deck)


def _faults(package: Package, deck: bytes) -> list[str]:
    from pptx import Presentation

    faults = find_faults(package)
    try:
        list(Presentation(io.BytesIO(deck)).slides)
    except Exception:
        faults.append("python-pptx cannot open it")
    return faults
