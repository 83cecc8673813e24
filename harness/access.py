"""Which model a run talks to, and with what credential."""

import time
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import InputError, SetupError
from ..base.files import read_json
from ..base.wire import Usage
from ..validators.protocol import Protocol
from ..validators.record import ModelSource
from . import models
from .gateway import check_budget
from .models import Budget, Endpoint
from .models.meter import cost_of
from .options import RunOptions
from .runtimes import RUNTIMES


@dataclass(frozen=True)
class Access:
    source: ModelSource
    model: str
    endpoint: Endpoint | None = None
    """None for a scripted model, whose server starts with the run."""
    login: str = ""

    @property
    def secrets(self) -> list[str]:
        return [secret for secret in (self.endpoint and self.endpoint.key, self.login) if secret]


def find_access(options: RunOptions, protocol: Protocol | None) -> Access:
    """The model that the options mean. Nothing is sent yet."""
    choice, runtime = options.model, RUNTIMES[options.runtime]
    if choice.auth_source == "claude-login" and options.runtime != "claude":
        raise InputError("--auth-source claude-login needs --runtime claude")
    if choice.recording:
        return Access("replay", choice.name or "recorded")
    if choice.script:
        return Access("rehearsal", "scripted")
    settings = models.environment()
    named = protocol.models.get(options.runtime) if protocol else None
    name = choice.name or ((named or runtime.model) if runtime.model else settings.get("OPENAI_MODEL"))
    if choice.rehearse or not name:
        if not choice.rehearse and (choice.base_url or choice.provider):
            raise InputError("--base-url and --provider need a model. Give --model, or set OPENAI_MODEL.")
        return Access("rehearsal", "offline-planner")
    login = claude_login(settings) if choice.auth_source == "claude-login" else ""
    endpoint = models.resolve(name, choice.provider or runtime.provider, choice.base_url, settings, login=bool(login))
    if endpoint.wire not in runtime.wires:
        raise InputError(f"{runtime.title} cannot talk to {endpoint.provider}: it speaks another protocol")
    own = endpoint.official and (not runtime.provider or endpoint.provider in runtime.own_providers)
    return Access("provider" if own else "custom", endpoint.model, endpoint, login)


def budget(options: RunOptions, protocol: Protocol, access: Access) -> Budget:
    """The user's limits, or an `InputError` if they cannot be kept; else the protocol's, where the price is known."""
    max_cost, endpoint = options.limits.max_cost, access.endpoint
    # Claude Code keeps that limit itself, also for a model that is newer than our price list.
    if max_cost is None and endpoint and cost_of(endpoint, Usage(1000, 1000)) is not None:
        max_cost = protocol.limits.max_cost_usd
    limits = Budget(max_cost, options.limits.max_tokens)
    if endpoint:
        check_budget(endpoint, limits)
    return limits


def claude_login(settings: dict[str, str]) -> str:
    """The access token of the user's login, and nothing else of theirs: not even the token that renews it."""
    if token := settings.get("CLAUDE_CODE_OAUTH_TOKEN"):
        return token.strip()
    file = Path(settings.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / ".credentials.json"
    saved = read_json(file) if file.is_file() else None
    way_out = "Log in with `claude`, or set CLAUDE_CODE_OAUTH_TOKEN to what `claude setup-token` prints."
    match saved:
        case {"claudeAiOauth": {"expiresAt": int(milliseconds)}} if milliseconds < time.time() * 1000:
            raise SetupError(f"the Claude login in {file} has expired. {way_out}")
        case {"claudeAiOauth": {"accessToken": str(token)}} if token:
            return token
    raise SetupError(f"there is no Claude login in {file}. {way_out}")
