"""What a caller can ask of a run. Each default is the safe one: the sample paper, no model, and a sandbox."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from ..base.wire import Wire
from ..validators.protocol import Protocol
from ..validators.record import Runtime


@dataclass(frozen=True)
class Recording:
    """A model's replies, to be served again."""

    wire: Wire
    player: Callable[[str, list[str]], Any]
    """Makes the scripted model, given the workspace and the skill's folders as the agent sees them."""


@dataclass(frozen=True)
class ModelOptions:
    name: str | None = None
    provider: str | None = None
    base_url: str | None = None
    auth_source: Literal["environment", "claude-login"] = "environment"
    rehearse: bool = False
    script: Callable[[Any], Any] | None = None
    """A scripted model (see `models.ScriptedServer`) in place of the offline planner. Implies a rehearsal."""
    fault_rate: float = 0.0
    """The share of a rehearsal's requests that fail as a provider's can."""
    recording: Recording | None = None


@dataclass(frozen=True)
class Brief:
    """The user's wishes for the deck. They reach the agent in the prompt."""

    slides: int | None = None
    audience: str | None = None
    language: str | None = None
    theme: str | None = None
    template: Path | None = None


@dataclass(frozen=True)
class RunLimits:
    """None leaves the protocol's limit in force."""

    deadline: float | None = None
    idle: float | None = None
    max_cost: float | None = None
    max_tokens: int | None = None
    max_turns: int | None = None


@dataclass(frozen=True)
class Task:
    """Work of the caller's own making, for experiments."""

    prompt: str | None = None
    """Takes the place of the protocol's prompt."""
    inputs: Mapping[str, Path] = field(default_factory=dict)
    """Files to copy into the workspace, by their path there."""
    tools: tuple[str, ...] | None = None
    """The builtin runtime's tools, if not its usual ones."""
    outputs: tuple[str, ...] | None = None
    """Files that the builtin runtime reminds its model of. By default, those that the protocol's prompt asks for."""


@dataclass(frozen=True)
class RunOptions:
    runtime: Runtime = "builtin"
    paper: str | Path | None = None
    """A PDF, a Markdown file, an arXiv id or a URL. By default the protocol's paper, or else the sample."""
    skill: Path | None = None
    protocol: Protocol | str | Path | None = None
    official_repo: Path | None = None
    output: Path | None = None
    deck: Path | None = None
    """Where else to put the deck. A file there is never overwritten."""
    model: ModelOptions = ModelOptions()
    brief: Brief = Brief()
    limits: RunLimits = RunLimits()
    task: Task = Task()
    sandbox: bool = True
    allow_network: bool = False
    sign: Path | None = None
    report: bool = True
