"""Serve episodes on the official `openenv` package. Each WebSocket connection has an environment of its own."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import uvicorn
from fastapi.responses import JSONResponse
from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app
from openenv.core.env_server.types import ConcurrencyConfig, EnvironmentMetadata
from pydantic import Field

from ....base.errors import InputError, SlideproofError
from ..style_files import StyleFiles, edit_section, replace_file
from .episode import Arena, Episode
from .guard import Guard, is_local

MAX_MESSAGE_BYTES, SHORTEST_TOKEN = 2**20, 16


class ForgeAction(Action):
    # Checked below, since OpenEnv answers a failed validation with "Invalid message" and no more.
    action_type: str = Field(json_schema_extra={"enum": ["replace_file", "edit_section"]})
    file: str
    new_content: str | None = None
    section_heading: str | None = None
    new_body: str | None = None

    def applied_to(self, files: StyleFiles) -> StyleFiles:
        match self.action_type, self.new_content, self.section_heading, self.new_body:
            case "replace_file", str(content), None, None:
                return replace_file(files, self.file, content)
            case "edit_section", None, str(heading), str(body):
                return edit_section(files, self.file, heading, body)
        raise InputError(
            "replace_file takes file and new_content; edit_section takes file, section_heading and new_body"
        )


class ForgeObservation(Observation):
    scores: dict[str, float]
    total: float
    strengths: list[str]
    weaknesses: list[str]
    one_line_verdict: str
    design_rules_content: str
    examples_content: str
    brief: str
    offline: bool
    ignored_rules: list[str]


class ForgeEnvironment(Environment[ForgeAction, ForgeObservation, State]):
    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, arena: Arena) -> None:
        super().__init__()
        self._arena, self._name = arena, None
        self._episode: Episode | None = None

    def reset(self, seed: int | None = None, episode_id: str | None = None, **options: Any) -> ForgeObservation:
        if options.keys() - {"task", "max_steps"} or not isinstance(episode_id, str | None):
            raise InputError("reset takes only seed, episode_id (a string), task and max_steps")
        self._episode = Episode(self._arena, self._arena.task(options.get("task"), seed), options.get("max_steps"))
        self._name = episode_id or self._episode.id
        return ForgeObservation(**self._episode.observation)

    def step(self, action: ForgeAction, timeout_s: float | None = None, **_: Any) -> ForgeObservation:
        if not (episode := self._episode):
            raise InputError("there is no episode, or it has expired. Call reset, on the same WebSocket (/ws).")
        episode.step(action.applied_to(episode.files))
        return ForgeObservation(**episode.observation)

    @property
    def state(self) -> State:
        if not (episode := self._episode):
            return State()
        more = {"task": episode.task.id, "max_steps": episode.max_steps, "total": episode.score.total}
        return State(episode_id=self._name, step_count=episode.steps, **more, done=episode.done, runs=episode.id)  # pyright: ignore

    def get_metadata(self) -> EnvironmentMetadata:
        description = "Edit a skill's style files so that the slides made by following it match a reference."
        return EnvironmentMetadata(name="slideproof_forge", description=description)


@dataclass(frozen=True)
class Door:
    host: str = "127.0.0.1"
    port: int = 8000
    """0 picks a free one."""
    token: str | None = None
    episodes: int = 32
    """At once."""
    idle: float = 900

    def __post_init__(self) -> None:
        if not self.token and not is_local(self.host):
            raise InputError(f"serving on {self.host!r} needs a token. Set SLIDEPROOF_FORGE_TOKEN.")
        if self.token and (len(self.token) < SHORTEST_TOKEN or not self.token.isascii()):
            raise InputError(f"the token must be at least {SHORTEST_TOKEN} ASCII characters")


def make_app(arena: Arena, door: Door) -> Guard:
    # The guard ends idle WebSockets. OpenEnv's own reaper, which may strike in mid-step, only clears up after /mcp.
    limits = ConcurrencyConfig(max_concurrent_envs=door.episodes, session_timeout=door.idle + 3600)
    app = create_fastapi_app(partial(ForgeEnvironment, arena), ForgeAction, ForgeObservation, concurrency_config=limits)
    app.add_exception_handler(SlideproofError, lambda _, error: JSONResponse({"detail": str(error)}, 400))
    return Guard(app, door.token, door.idle)


@contextmanager
def serving(arena: Arena, door: Door) -> Iterator[str]:
    """Serve from a thread while in the block, which is given the address."""
    try:
        family = socket.AF_INET6 if ":" in door.host else socket.AF_INET
        listener = socket.create_server((door.host, door.port), family=family, backlog=512)
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on {door.host}, port {door.port}: {error}") from error
    config = uvicorn.Config(
        make_app(arena, door), log_level="error", ws_max_size=MAX_MESSAGE_BYTES, timeout_graceful_shutdown=3
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    with listener:
        thread.start()
        try:
            yield f"http://{f'[{door.host}]' if ':' in door.host else door.host}:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
