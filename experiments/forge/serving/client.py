"""The reference client: play one episode through OpenEnv's own client, with an optimiser as the agent."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from openenv.core import GenericEnvClient
from websockets.exceptions import WebSocketException

from ....base.errors import SlideproofError
from ..offline.optimiser import revise_rules
from ..proposing import Briefing, Optimiser
from ..style_files import EDITABLE, EXAMPLES_FILE, RULES_FILE, StyleFiles, diff
from .guard import TOKEN_VARIABLE

STEP_SECONDS = 1800  # after a timeout, OpenEnv's client goes on in a new environment without a word
_HINTS = {
    "HTTP 403": f"Set {TOKEN_VARIABLE} to the server's token.",
    "Failed to connect": "Start it with `slideproof forge serve`, or leave out --url.",
}
_FEEDBACK = ("brief", "scores", "total", "strengths", "weaknesses", "one_line_verdict")


@contextmanager
def connect(url: str, token: str | None = None) -> Iterator[Any]:
    headers = {"Authorization": f"Bearer {token}"} if token else None
    try:
        with GenericEnvClient(base_url=url, message_timeout_s=STEP_SECONDS, headers=headers).sync() as client:
            yield client
    except (OSError, RuntimeError, ValueError, WebSocketException) as error:
        hint = next((f". {hint}" for sign, hint in _HINTS.items() if sign in str(error)), "")
        raise SlideproofError(f"{url}: {error}{hint}") from error


def play(
    client: Any, optimiser: Optimiser = revise_rules, say: Callable[[str], None] = lambda _: None, **reset: Any
) -> dict[str, Any]:
    """Each step edits the best files so far. `reset` may hold task, seed and max_steps."""
    result = client.reset(**reset)
    best, totals, rewards, rejected = result.observation, [result.observation["total"]], [], []
    say(f"Start: {best['total']:.1f}. {best['one_line_verdict']}")
    while not result.done and best["total"] < 100:
        files = optimiser(Briefing(_files(best), [{key: best[key] for key in _FEEDBACK}], rejected))
        if not (name := next((name for name in EDITABLE if files[name] != _files(result.observation)[name]), None)):
            break
        result = client.step({"action_type": "replace_file", "file": name, "new_content": files[name]})
        now = result.observation
        totals, rewards = [*totals, now["total"]], [*rewards, result.reward]
        best, rejected = (now, []) if now["total"] > best["total"] else (best, [*rejected, diff(_files(best), files)])
        say(f"Step {len(rewards)}: {now['total']:.1f}, reward {result.reward:+.3f}. {now['one_line_verdict']}")
    summary = {"offline": best["offline"], "before": totals[0], "after": best["total"], "steps": len(rewards)}
    return summary | {"totals": totals, "rewards": rewards, "files": _files(best)}


def smoke_test(client: Any, **reset: Any) -> dict[str, bool]:
    """Reset, one refused action, one step and the state. Each check by name."""
    first = client.reset(**reset).observation
    action = {"action_type": "replace_file", "new_content": first["examples_content"] + "\nKeep it simple.\n"}
    try:
        client.step(action | {"file": "SKILL.md"})
        refused = False
    except RuntimeError as error:
        refused = "cannot be edited" in str(error)
    result = client.step(action | {"file": EXAMPLES_FILE})
    return {
        "reset gives a score": abs(sum(first["scores"].values()) - first["total"]) < 0.01,
        "the tooling cannot be edited": refused,
        "a step applies its edit": result.observation["examples_content"] == action["new_content"],
        "the reward is within its cap": abs(result.reward) <= 0.3,
        "the state counts the step": client.state()["step_count"] == 1,
    }


def _files(observation: dict[str, Any]) -> StyleFiles:
    return {RULES_FILE: observation["design_rules_content"], EXAMPLES_FILE: observation["examples_content"]}
