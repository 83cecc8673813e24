"""run.json and official_skill_receipt.json: what the harness saw, as opposed to what the agent said."""

from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct, field

from ..base.errors import InputError
from ..base.files import read_json, write_json

RUN_FILE = "run.json"
RECEIPT_FILE = "official_skill_receipt.json"
PROTOCOL_FILE = "experiment_protocol.json"

Runtime = Literal["kimi", "claude", "builtin"]
ModelSource = Literal["provider", "custom", "rehearsal", "replay"]
Cause = Literal["agent", "provider", "harness", "none"]
T = TypeVar("T")


class PaperRecord(Struct, kw_only=True):
    file: str  # from the workspace, as are the linked files
    sha256: str
    linked: dict[str, str] = {}


class RunUsage(Struct, kw_only=True):
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost_usd: float | None = None  # None when the price is unknown


class RunRecord(Struct, kw_only=True):
    """Written before the agent starts, with `stop="running"`, and again when it has ended."""

    format: Literal[1] = 1
    runtime: Runtime
    runtime_version: str = ""
    model: str = ""
    endpoint: str = ""
    model_source: ModelSource
    auth_source: str = "environment"
    key_held_back: bool = True  # the gateway held the key, so gateway/exchanges.jsonl must be there
    sandbox: str = "none"
    network: str = "gateway"
    workspace: str = "/workspace"  # as the agent saw it
    skill_dirs: list[str] = []  # every folder in which the agent could see the skill, links included
    paper: PaperRecord | None = None
    options: dict[str, Any] = {}
    started: str = ""
    seconds: float = 0.0
    stop: str = "running"  # "completed" when the runtime ended by itself or lingered after its result
    cause: Cause = "none"
    message: str = ""
    usage: RunUsage = field(default_factory=RunUsage)


class Receipt(Struct, kw_only=True):
    """The skill that the run was given. The first four keys are the book's."""

    repository: str | None = None
    revision: str | None = None
    skill_path: str = ""
    required_file_hashes: dict[str, str] = {}  # by path in the repository
    name: str = ""
    description: str = ""
    files: dict[str, str] | None = None  # by path in the skill, before the run
    files_after: dict[str, str] | None = None
    body_sha256: str | None = None  # `skill_body_sha256` of SKILL.md
    fingerprints: list[str] = []  # `skill_fingerprints` of the skill's folder


def read_struct(path: Path, kind: type[T]) -> T:
    try:
        return msgspec.convert(read_json(path), kind)
    except msgspec.ValidationError as error:
        raise InputError(f"{path} is malformed: {error}") from error


def write_struct(path: Path, value: Struct) -> None:
    write_json(path, msgspec.to_builtins(value))


def read_record(run: Path) -> RunRecord:
    return read_struct(run / RUN_FILE, RunRecord)


def write_record(run: Path, record: RunRecord) -> None:
    write_struct(run / RUN_FILE, record)
