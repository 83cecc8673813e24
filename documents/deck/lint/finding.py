"""What lint reports, for PowerPoint and Slidev decks alike."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

Severity = Literal["high", "medium", "low"]
Operation = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Finding:
    slide: int | None
    """Counted from 1. None for a fault of the whole file."""
    rule: str
    severity: Severity
    message: str
    shape: int | str | None = None
    """A shape's id, or in a Slidev deck a description of the element."""
    suggestion: str = ""
    """What to do, in words."""
    edit: list[Operation] = field(default_factory=list)
    """The suggestion as operations that `deck edit` takes. Empty where it needs an author."""
    safe: bool = False
    """Whether `--fix` applies `edit`."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
