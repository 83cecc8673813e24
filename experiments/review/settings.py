"""What a campaign is asked to do."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ...base.errors import InputError
from ...harness.models import PROVIDERS, Budget
from .preflight import Rules

MOST_PAGES, MOST_ROUNDS, MOST_REPEATS = 100, 50, 100


@dataclass(frozen=True)
class Models:
    """Each model defaults to the one before it, and the first to `OPENAI_MODEL`."""

    text: str | None = None
    vision: str | None = None
    judge: str | None = None
    provider: str | None = None
    base_url: str | None = None

    def __post_init__(self) -> None:
        if self.provider not in (None, "kimi", *PROVIDERS):
            raise InputError(f"there is no provider {self.provider!r}. Choose from: kimi, {', '.join(PROVIDERS)}.")


@dataclass(frozen=True)
class ReviewSettings:
    paper: str | Path | None = None
    """A PDF, Markdown file, arXiv id or URL. By default the pinned paper, or in a dry run the bundled sample."""
    format: Literal["slidev", "pptx"] = "slidev"
    mode: Literal["both", "dual", "single"] = "both"
    max_rounds: int = 3
    repeats: int = 1
    rules: Rules = field(default_factory=Rules)
    models: Models = field(default_factory=Models)
    budget: Budget = field(default_factory=Budget)
    dry_run: bool = False
    sandbox: bool = True
    sign: Path | None = None

    def __post_init__(self) -> None:
        for flag, value, least, most in (
            ("--max-rounds", self.max_rounds, 1, MOST_ROUNDS),
            ("--repeats", self.repeats, 1, MOST_REPEATS),
            ("--max-pages", self.rules.max_pages, 2, MOST_PAGES),
            ("--min-pages", self.rules.min_pages, 1, self.rules.max_pages),
            ("--max-bullets", self.rules.max_bullets, 1, 20),
        ):
            if not least <= value <= most:
                raise InputError(f"{flag} must be from {least} to {most}, not {value}")

    @property
    def arms(self) -> tuple[str, ...]:
        return ("dual", "single") if self.mode == "both" else (self.mode,)
