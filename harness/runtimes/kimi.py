"""Kimi Code."""

from .interface import Launch, Runtime, Session

_SKILLS = "kimi-skills"
# No subagents and no web. The variable below leaves one built-in skill listed, which only this file can turn off.
_CONFIG = """\
[tools]
enabled = ["Skill", "Read", "ReadMediaFile", "Write", "Edit", "Bash", "Glob", "Grep"]

[[skills.config]]
name = "write-goal"
enabled = false
"""


def launch(session: Session) -> Launch:
    command = ["kimi", "--prompt", session.prompt, "--output-format", "stream-json"]
    # No --add-dir for the skill: that would list its files in the system prompt, before it is chosen.
    command += ["--skills-dir", f"{session.workspace}/{_SKILLS}"]
    env = {
        # `--model` and KIMI_API_KEY need a provider in config.toml. These define one.
        "KIMI_MODEL_NAME": session.model,
        "KIMI_MODEL_API_KEY": session.token,
        "KIMI_MODEL_BASE_URL": session.base_url,
        "KIMI_MODEL_PROVIDER_TYPE": "kimi" if session.wire == "chat" else "anthropic",
        "KIMI_DISABLE_TELEMETRY": "1",
        "KIMI_CODE_NO_AUTO_UPDATE": "1",
        "KIMI_CODE_BUILTIN_PRODUCT_SKILLS": "0",
    }
    if session.max_turns:
        env["KIMI_LOOP_MAX_STEPS_PER_TURN"] = str(session.max_turns)
    return Launch(command, env, {".kimi-code/config.toml": _CONFIG})


RUNTIME = Runtime(
    "Kimi Code",
    launch,
    wires=("chat", "messages"),
    program="kimi",
    fallback=".kimi-code/bin/kimi",
    model="kimi-code/k3",
    provider="kimi",
    own_providers=("kimi-code", "moonshot"),
    skills_folder=_SKILLS,
    own_record=(".kimi-code/sessions/*/*/agents/main/wire.jsonl", "kimi_wire.jsonl"),
)
