"""A run folder as the gates see it: paths that cannot leave it, and things that are read once."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ..base.files import inside
from .kept import kept_file, kept_files
from .protocol import Protocol
from .record import RECEIPT_FILE, Receipt, RunRecord, read_struct
from .verdict import Pointer

if TYPE_CHECKING:
    from .streams import Trace

T = TypeVar("T")


@dataclass
class Evidence:
    """`protocol` is the auditor's, with the pins that it leaves open filled in from the run's records."""

    run: Path
    protocol: Protocol
    runtime: str = "builtin"
    record: RunRecord | None = None  # None in the book's format
    secrets: Sequence[str] = ()  # exact values to scan for
    claimed_id: str = ""  # the experiment that the run says it is
    faults: list[str] = field(default_factory=list)  # why its own records cannot be used
    each: Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]] = map
    """Maps in order. In a lane's own process, it takes a second core too."""
    in_lane: bool = False  # then this process judges no other run, so nothing is worth keeping for one
    _checked: dict[str, Path] = field(default_factory=dict, repr=False)
    _shared: dict[Callable[..., Any], Any] = field(default_factory=dict, repr=False)

    def file(self, name: str) -> Path:
        """A regular file of the run. An `InputError` if there is none, or a link takes it out of the run."""
        if name not in self._checked:
            self._checked[name] = kept_file(self.run, name)
        return self._checked[name]

    @cached_property
    def root(self) -> Path:
        return self.run.resolve()

    @cached_property
    def workspace(self) -> Path:
        return inside(self.run, "workspace")

    def name_of(self, placeholder: str) -> str:
        """Where `$deck`, `$grid`, `$visuals` or `$paper` should be, from the run."""
        return f"workspace/{self.protocol.fill(placeholder)}"

    @property
    def paper(self) -> Path:
        return self.file(self.name_of("$paper"))

    @property
    def deck(self) -> Path:
        return self.file(self.name_of("$deck"))

    @property
    def visuals_manifest(self) -> Path:
        return self.file(self.name_of("$visuals"))

    @property
    def grids(self) -> list[Path]:
        return self.sheets(self.name_of("$grid"))

    def sheets(self, name: str) -> list[Path]:
        """An image, or its sheets `NAME-1.jpg`, `NAME-2.jpg`... when it was split."""
        grid = Path(name)
        sheets: list[Path] = []
        while not (self.run / grid).exists():
            sheet = grid.with_stem(f"{grid.stem}-{len(sheets) + 1}")
            if not (self.run / sheet).exists():
                break
            sheets.append(self.file(sheet.as_posix()))
        return sheets or [self.file(grid.as_posix())]

    @cached_property
    def files(self) -> dict[str, Path]:
        """Every kept file, by its name in the run."""
        return kept_files(self.run)

    @cached_property
    def receipt(self) -> Receipt:
        return read_struct(self.file(RECEIPT_FILE), Receipt)

    @property
    def stream_name(self) -> str:
        return f"{self.runtime}_stream.jsonl"

    @property
    def trace(self) -> "Trace":
        from .streams import Trace

        return Trace(self.file(self.stream_name), self.runtime)

    def point(
        self, path: Path, *, line: int | None = None, slide: int | None = None, page: int | None = None
    ) -> Pointer:
        return Pointer(path.relative_to(self.root).as_posix(), line, slide, page)

    def shared(self, read: Callable[["Evidence"], T]) -> T:
        """`read(self)`, worked out once for all the gates of a lane. If it raised, it raises for each of them."""
        if read not in self._shared:
            try:
                self._shared[read] = read(self)
            except Exception as error:
                self._shared[read] = error
        if isinstance(value := self._shared[read], Exception):
            raise value
        return value
