"""The tasks: the same for the same selection, on every machine."""

import pickle
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from random import Random

from ...base.errors import InputError
from ...base.files import read_bytes
from .checks import Outcome, check, read_snapshot
from .checks.compare import matches
from .checks.outcome import faults_of
from .checks.package import MAX_FILE_BYTES, fingerprint
from .checks.snapshot import Snapshot
from .decks import make_deck, make_sister_deck
from .kinds import KINDS, Draft, Unfit
from .kinds.draft import DECK_FILE, Op

VERSION = 1  # of the tasks and the checkers: results of two versions cannot be compared
SEEDED_DECKS, TASKS_PER_KIND, ATTEMPTS = 6, 3, 8
MAX_OWN_DECKS, MAX_OWN_SLIDES = 200, 500


@dataclass(frozen=True)
class Selection:
    seed: int = 0
    decks: Path | None = None
    """A folder of the user's own decks. Each adds one task of every kind that fits it."""
    kinds: tuple[str, ...] = ()
    sample: int | None = None
    """Keep this many tasks, of as many kinds as can be."""


class Original:
    """A deck that tasks start from."""

    def __init__(self, name: str, load: Callable[[], bytes], sister: "Original | None" = None) -> None:
        self.name, self._load, self.sister = name, load, sister

    @property
    def file(self) -> str | None:
        """For a user's deck: a file name under which it would get the same `name` again."""
        return None if self.sister else "{1}/{0}.pptx".format(*self.name.rsplit("-", 1))

    @cached_property
    def data(self) -> bytes:
        return self._load()

    @cached_property
    def faults(self) -> list[str]:
        return faults_of(self.data)

    @cached_property
    def snapshot(self) -> Snapshot:
        return read_snapshot(self.data)

    @cached_property
    def _pickled(self) -> bytes:
        return pickle.dumps(self.snapshot)  # many times quicker than deepcopy

    def copy(self) -> tuple[bytes, Snapshot]:
        return self.data, pickle.loads(self._pickled)

    def draft(self, seed: str) -> Draft:
        return Draft(Random(seed), *self.copy(), self.sister and self.sister.copy)


@dataclass(frozen=True)
class EditTask:
    id: str
    kind: str
    instruction: str
    original: Original
    files: dict[str, bytes]
    """What the agent starts with, by name. It is to change deck.pptx."""
    ops: list[Op]
    """The reference solution."""
    draw: str

    def goal(self) -> Snapshot:
        """Drawn again when needed: thousands of whole decks would not fit in memory."""
        KINDS[self.kind](draft := self.original.draft(self.draw))
        return draft.goal

    def check(self, result: bytes) -> Outcome:
        return check(result, self.goal(), self.original.faults)

    def check_file(self, path: Path) -> Outcome:
        if not path.is_file():
            return Outcome((f"there is no {path.name}",))
        if path.stat().st_size > MAX_FILE_BYTES:
            return Outcome((f"{path.name} is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB",))
        result = read_bytes(path, MAX_FILE_BYTES)
        return Outcome((f"{path.name} is unchanged",)) if result == self.original.data else self.check(result)


def make_tasks(selection: Selection | None = None, warn: Callable[[str], None] = lambda _: None) -> list[EditTask]:
    """`warn` hears of each of the user's decks that cannot be used."""
    selection = selection or Selection()
    if unknown := [kind for kind in selection.kinds if kind not in KINDS]:
        raise InputError(f"there is no kind of task {unknown[0]!r}. The kinds are: {', '.join(KINDS)}")
    own = sorted(_own_decks(selection.decks, warn), key=lambda deck: deck.name) if selection.decks else []
    if selection.decks and not own:
        raise InputError(f"{selection.decks} has no .pptx file that can be used")
    seeded = [_seeded(f"{selection.seed}/{number}") for number in range(SEEDED_DECKS)]
    plans = []  # for each kind, its tasks, made only when asked for
    for index, kind in enumerate(KINDS):
        if kind in (selection.kinds or KINDS):
            turns = [seeded[(index + turn) % SEEDED_DECKS] for turn in range(SEEDED_DECKS)]
            plans.append(_tasks_of(kind, turns, own, selection))
    if selection.sample is None:
        return [task for plan in plans for task in plan]
    Random(selection.seed).shuffle(plans)
    tasks: list[EditTask] = []
    while more := list(islice(filter(None, (next(plan, None) for plan in plans)), selection.sample - len(tasks))):
        tasks += more
    return sorted(tasks, key=lambda task: (list(KINDS).index(task.kind), task.id))


def _deck_files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    found = [path for path in folder.rglob("*") if path.suffix.lower() == ".pptx" and path.is_file()]
    found = sorted(path for path in found if not path.name.startswith(("~$", ".")))  # lock and resource files
    if len(found) > MAX_OWN_DECKS:
        raise InputError(f"{folder} has {len(found)} decks, and the limit is {MAX_OWN_DECKS}")
    return found


def _seeded(seed: str) -> Original:
    return Original(seed, partial(make_deck, seed), Original(seed, partial(make_sister_deck, seed)))


def _own_decks(folder: Path, warn: Callable[[str], None]) -> Iterator[Original]:
    """Named by their content too, so that a task's id never comes to mean another deck."""
    seen = set()
    for path in _deck_files(folder):
        try:
            data = read_bytes(path, MAX_FILE_BYTES)
            stem = re.sub(r"[^a-z0-9]+", "-", path.stem.lower()).strip("-")[:30].rstrip("-")
            deck = Original(f"{stem or 'deck'}-{fingerprint(data)[:6]}", lambda data=data: data)
            if not 0 < len(deck.snapshot.slides) <= MAX_OWN_SLIDES:
                raise InputError(f"it must have 1 to {MAX_OWN_SLIDES} slides")
            _ = deck.faults
        except Exception as error:  # a damaged file can fail in any way
            warn(f"Left out {path}, which cannot be read as a deck: {error}")
            continue
        if deck.name not in seen:
            seen.add(deck.name)
            yield deck


def _tasks_of(kind: str, seeded: list[Original], own: list[Original], selection: Selection) -> Iterator[EditTask]:
    def numbered() -> Iterator[EditTask]:
        count = 0
        for deck in seeded:
            if count < TASKS_PER_KIND and (task := _draw(kind, f"{kind}-{count + 1}", deck, selection.seed)):
                count += 1
                yield task

    theirs = filter(None, (_draw(kind, f"{kind}-{deck.name}", deck, selection.seed) for deck in own))
    if selection.sample is not None and own:  # a sample starts with the decks that the user asked for
        yield from theirs
    yield from numbered()
    yield from theirs


def _draw(kind: str, name: str, deck: Original, seed: int) -> EditTask | None:
    """None if the deck does not lend itself to the kind. No task is done already."""
    for attempt in range(ATTEMPTS):
        draft = deck.draft(draw := f"{seed} {name} {attempt}")
        with suppress(Unfit):
            instruction, ops = KINDS[kind](draft)
            if ops and not matches(draft.goal, deck.snapshot):
                return EditTask(name, kind, instruction, deck, {DECK_FILE: deck.data, **draft.files}, ops, draw)
        if not draft.had_a_choice:
            break
    return None
