"""What the harness itself writes into a run folder, before the agent starts and after it ends."""

import os
import shutil
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from ..base.files import read_text, write_atomic, write_json
from ..validators.protocol import Protocol, SkillPin
from ..validators.record import (
    PROTOCOL_FILE,
    RECEIPT_FILE,
    Cause,
    PaperRecord,
    Receipt,
    RunRecord,
    RunUsage,
    write_record,
    write_struct,
)
from ..validators.skilltext import skill_body_sha256, skill_fingerprints
from .access import Access
from .gateway import Gateway
from .inputs import TEMPLATE_FILE, Inputs, theme_argument
from .options import RunOptions
from .runtimes import Launch
from .skills import Skill, hash_skill
from .stage import Stage
from .supervise import Ending

INPUTS_FOLDER = "inputs"
_STOPS: dict[str, tuple[Cause, str]] = {
    "deadline": ("agent", "the agent was not done by the deadline. Raise --deadline."),
    "idle": ("agent", "nothing happened for longer than the idle limit. Raise --idle."),
    "flooded": ("agent", "the agent printed more than the limit of 2 GiB"),
    "disk_full": ("harness", "the disk is almost full. Free some space, and run the command again."),
    "file_limit": ("harness", "a file reached the size limit that `ulimit -f` sets. Raise it, and run again."),
    "interrupted": ("harness", "the run was interrupted"),
}
_GATEWAY_CAUSES: dict[str, Cause] = {"budget_spent": "agent", "price_unknown": "harness", "unrecorded": "harness"}


def begin(
    folder: Path, options: RunOptions, inputs: Inputs, access: Access, stage: Stage, launch: Launch
) -> tuple[RunRecord, Receipt | None]:
    pin, brief = inputs.protocol.paper, options.brief
    wishes = asdict(brief) | {"theme": theme_argument(brief), "template": brief.template and TEMPLATE_FILE}
    asked = wishes | asdict(options.limits) | {"tools": options.task.tools, "outputs": inputs.outputs or None}
    record = RunRecord(
        runtime=options.runtime,
        model=access.model,
        endpoint=access.endpoint.base_url if access.endpoint else "loopback",
        model_source=access.source,
        auth_source=options.model.auth_source if access.endpoint else "none",
        key_held_back=not access.login,
        sandbox="bubblewrap" if stage.sandboxed else "none",
        network="gateway" if stage.sandboxed and not options.allow_network else "open",
        workspace=stage.workspace,
        skill_dirs=stage.skill_dirs,
        paper=PaperRecord(file=pin.file or "", sha256=pin.sha256 or "", linked=pin.linked) if pin else None,
        options={name: value for name, value in asked.items() if value is not None},
        started=datetime.now(UTC).isoformat(timespec="seconds"),
    )
    write_record(folder, record)
    write_json(folder / PROTOCOL_FILE, inputs.protocol.as_json())
    for name in inputs.files.keys() - ({pin.file, *pin.linked} if pin else set()):  # the agent may change its copy
        write_atomic(folder / INPUTS_FOLDER / name, inputs.files[name].read_bytes())
    write_atomic(folder / "prompt.txt", inputs.prompt)
    write_json(folder / "command.json", launch.command)
    write_json(folder / "auth_source.json", {"auth_source": record.auth_source})
    key_variables = [access.endpoint.key_variable] if access.endpoint and access.endpoint.key else []
    write_json(
        folder / "runtime.json",
        {
            "runtime": options.runtime,
            "binary": launch.command[0],
            "model_alias": access.model,
            "skills_dir": stage.skill_dirs[-1].rpartition("/")[0] if stage.skill_dirs else None,
            "auth_environment_variables_present": key_variables,
        },
    )
    receipt = _receipt(stage.skill, stage.skill_dirs[0], inputs.protocol) if stage.skill else None
    write_struct(folder / RECEIPT_FILE, receipt or Receipt())
    return record, receipt


def _receipt(skill: Skill, seen_at: str, protocol: Protocol) -> Receipt:
    pin, files = protocol.skill or SkillPin(), hash_skill(skill.folder)
    return Receipt(
        repository=pin.repository,
        revision=pin.revision,
        skill_path=seen_at,
        required_file_hashes={f"{pin.path}/{name}" if pin.path else name: files[name] for name in pin.files},
        name=skill.name,
        description=skill.description,
        files=files,
        body_sha256=skill_body_sha256(read_text(skill.folder / "SKILL.md")),
        fingerprints=skill_fingerprints(skill.folder),
    )


def keep_own_record(folder: Path, stage: Stage) -> None:
    """The agent could write to its home, so a link there is not followed."""
    if stage.runtime.own_record:
        pattern, name = stage.runtime.own_record
        for file in sorted(stage.home.glob(pattern)):
            if file.resolve() == file and file.is_file() and os.access(file, os.R_OK):
                with file.open("rb") as source, (folder / name).open("ab") as kept:
                    shutil.copyfileobj(source, kept)


def end(folder: Path, record: RunRecord, ending: Ending, gateway: Gateway, patience: float) -> None:
    record.stop, record.cause, record.message = _explain(folder, record, ending, gateway, patience)
    usage = gateway.usage
    record.usage = RunUsage(
        requests=usage.requests,
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=usage.cache_read_tokens,
        cache_write_tokens=usage.cache_write_tokens,
        cost_usd=0.0 if record.model_source == "replay" else usage.cost,
    )
    # A runtime that was ended after its result did not fail, and the book's readers look only at the code.
    lingered = ending.stop == "lingered" and record.stop == "completed"
    exit_record = {"return_code": 0, "lingered": True} if lingered else {"return_code": ending.code}
    write_json(folder / f"{record.runtime}_exit.json", exit_record)
    write_record(folder, record)


def _explain(
    folder: Path, record: RunRecord, ending: Ending, gateway: Gateway, patience: float
) -> tuple[str, Cause, str]:
    """The stop's name, whose fault it was, and what to tell the user."""
    result = ending.result
    if ending.stop in ("disk_full", "file_limit"):  # an agent that could not write may well have ended politely
        return "disk_full", *_STOPS[ending.stop]
    if result and result.ok and (ending.stop == "lingered" or ending.code == 0):
        return "completed", "none", ""
    if gateway.stop:
        return gateway.stop.kind, _GATEWAY_CAUSES.get(gateway.stop.kind, "provider"), str(gateway.stop)
    if ending.stop in ("deadline", "idle") and gateway.silent_seconds > patience / 2:
        return ending.stop, "provider", f"the provider sent nothing for {gateway.silent_seconds:.0f} s"
    if ending.stop != "interrupted" and gateway.provider_failed:
        return "provider_error", "provider", str(gateway.last_failure)
    if ending.stop in _STOPS:
        return ending.stop, *_STOPS[ending.stop]
    with (folder / f"{record.runtime}_stderr.log").open("rb") as log:
        log.seek(max(0, log.seek(0, 2) - 400))
        said = (result and result.text) or log.read().decode(errors="replace").strip()
    said = said or f"{record.runtime} ended with exit code {ending.code}, and gave no result"
    asked_the_model = gateway.usage.requests or gateway.last_failure
    return "failed", "agent" if asked_the_model else "harness", said
