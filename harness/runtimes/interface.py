"""What the harness tells a runtime, and what it needs back."""

import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ...base.errors import SetupError, setup_command
from ...base.programs import installed
from ...base.wire import Wire


@dataclass(frozen=True)
class Session:
    """Every path is as the agent sees it."""

    prompt: str
    workspace: str
    skill: str | None
    model: str
    provider: str
    wire: Wire
    base_url: str
    token: str
    """Opens the gateway for this one run."""
    login: str = ""
    max_turns: int | None = None
    max_cost: float | None = None
    tools: tuple[str, ...] | None = None
    outputs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Launch:
    command: list[str]
    env: Mapping[str, str]
    home_files: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Runtime:
    title: str
    launch: Callable[[Session], Launch]
    """A pure function."""
    wires: tuple[Wire, ...]
    program: str | None = None
    fallback: str | None = None
    """Where its own installer puts it, in the user's home."""
    model: str | None = None
    provider: str | None = None
    own_providers: tuple[str, ...] = ()
    skills_folder: str | None = None
    """Where in the workspace it looks for skills."""
    own_record: tuple[str, str] | None = None
    """A pattern in its home for what its stream leaves out, and the name that this is kept under."""

    def locate(self) -> Path | None:
        """Its program: the pinned one, or else the user's. None if it needs none."""
        if not self.program:
            return None
        pinned = installed(self.program)
        places = [pinned and pinned / "node_modules/.bin" / self.program, self.program]
        for place in [*places, self.fallback and Path.home() / self.fallback]:
            if place and (found := shutil.which(place)):
                return Path(found).resolve()
        raise SetupError(f"{self.title} is not installed. Run: {setup_command(self.program)}")
