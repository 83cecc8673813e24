"""Claude Code."""

import json

from .interface import Launch, Runtime, Session

_TOOLS = "Bash,Read,Write,Edit,Skill"
# These two skills stay listed when the bundled ones are off.
_SETTINGS = {"disableAllHooks": True, "skillOverrides": {"doctor": "off", "plugin-authoring": "off"}}
_OFF = ("NONESSENTIAL_TRAFFIC", "BUNDLED_SKILLS", "AUTO_MEMORY", "CLAUDE_MDS")


def launch(session: Session) -> Launch:
    command = ["claude", "--print", "--output-format", "stream-json", "--verbose", "--no-session-persistence"]
    command += ["--model", session.model, "--effort", "high"]
    # An allow list, because --dangerously-skip-permissions is refused as root.
    command += ["--permission-mode", "dontAsk", "--allowedTools", _TOOLS, "--tools", _TOOLS]
    command += ["--strict-mcp-config", "--setting-sources", "project", "--settings", json.dumps(_SETTINGS)]
    command += ["--add-dir", session.skill] if session.skill else []
    command += ["--max-turns", str(session.max_turns)] if session.max_turns else []
    command += ["--max-budget-usd", f"{session.max_cost:g}"] if session.max_cost else []
    credential = {"CLAUDE_CODE_OAUTH_TOKEN": session.login} if session.login else {"ANTHROPIC_API_KEY": session.token}
    env = {"ANTHROPIC_BASE_URL": session.base_url, "DISABLE_AUTOUPDATER": "1", **credential}
    return Launch([*command, "--", session.prompt], env | {f"CLAUDE_CODE_DISABLE_{name}": "1" for name in _OFF})


RUNTIME = Runtime(
    "Claude Code",
    launch,
    wires=("messages",),
    program="claude",
    model="sonnet",
    provider="anthropic",
    own_providers=("anthropic",),
    skills_folder=".claude/skills",
)
