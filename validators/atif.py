"""A run's trace in the Agent Trajectory Interchange Format (ATIF), which Harbor and other tools read."""

from pathlib import Path
from typing import Any

from ..base.files import read_text
from .opening import open_run
from .streams import Call, Result, Said, SkillBody, Start, Tokens


def to_atif(run: Path | str) -> dict[str, Any]:
    """The prompt, then a step for each turn with its calls and their results. Images are noted, not embedded."""
    evidence = open_run(run)
    record = evidence.record
    agent = {"name": evidence.runtime, "version": (record and record.runtime_version) or "unknown"}
    agent |= {"model_name": record.model} if record and record.model else {}
    prompt = read_text(evidence.files["prompt.txt"]) if "prompt.txt" in evidence.files else ""
    steps: list[dict[str, Any]] = [{"source": "user", "message": prompt}]
    homes: dict[str, dict[str, Any]] = {}  # the step of each call, since a result can come late

    def turn() -> dict[str, Any]:
        if steps[-1]["source"] != "agent" or "observation" in steps[-1]:
            steps.append({"source": "agent", "message": ""})
        return steps[-1]

    for event in evidence.trace:
        match event:
            case Start():
                agent |= {
                    key: value for key, value in (("version", event.version), ("model_name", event.model)) if value
                }
            case Said():
                turn()["message"] += event.text
            case Tokens():
                metrics = turn().setdefault("metrics", {"prompt_tokens": 0, "completion_tokens": 0})
                metrics["prompt_tokens"] += event.input
                metrics["completion_tokens"] += event.output
            case Call():
                call = {"tool_call_id": event.id, "function_name": event.name, "arguments": event.arguments}
                homes[event.id] = turn()
                homes[event.id].setdefault("tool_calls", []).append(call)
            case Result():
                content = event.text + ("" if event.image is None else "[image]")
                result = {
                    "source_call_id": event.call.id,
                    "content": content,
                    "extra": {"ok": event.ok, "line": event.line},
                }
                homes[event.call.id].setdefault("observation", {"results": []})["results"].append(result)
            case SkillBody():
                steps.append({"source": "system", "message": event.text})
            case _:
                pass
    totals: dict[str, Any] = {"total_steps": len(steps)}
    if record:
        usage = record.usage
        totals |= {"total_prompt_tokens": usage.input_tokens, "total_completion_tokens": usage.output_tokens}
        totals |= {"total_cached_tokens": usage.cache_read_tokens, "total_cost_usd": usage.cost_usd}
    return {
        "schema_version": "ATIF-v1.7",
        "session_id": evidence.run.name,
        "agent": agent,
        "steps": [{"step_id": number, **step} for number, step in enumerate(steps, 1)],
        "final_metrics": totals,
    }
