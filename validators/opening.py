"""Opening a run: which format and runtime it has, and by which rules it is judged."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from msgspec.structs import replace

from ..base.errors import InputError
from ..base.files import read_json
from .catalog import OFFICIAL, PPTX_ANY_PAPER, is_book_protocol, shipped_protocol
from .evidence import Evidence
from .protocol import PaperPin, Protocol
from .record import PROTOCOL_FILE, RUN_FILE, RunRecord, Runtime, read_struct
from .verdict import Standing

_RUNTIMES = get_args(Runtime)


def is_run(folder: Path, names: Sequence[str] | None = None) -> bool:
    """Any two of a run's files mark it, so that a run that has lost one is still found."""
    found = set(os.listdir(folder) if names is None else names)  # noqa: PTH208
    own = {PROTOCOL_FILE, "official_skill_receipt.json", RUN_FILE}
    own |= {f"{runtime}_{part}" for runtime in _RUNTIMES for part in ("stream.jsonl", "exit.json")}
    return bool(found & own) and len(found & {*own, "workspace", "comparison.json"}) > 1


def open_run(run: Path | str, protocol: Protocol | None = None, *, secrets: Sequence[str] = ()) -> Evidence:
    """A run with the rules that it is held to. Records that cannot be read are noted in `faults`, not raised."""
    folder = Path(run).resolve()
    if not folder.is_dir() or not is_run(folder):
        hint = " To judge the runs below it, use `slideproof audit`." if folder.is_dir() else ""
        raise InputError(f"{run} is not a run folder: it has no {PROTOCOL_FILE} beside a stream or a workspace.{hint}")
    runtime = next((name for name in _RUNTIMES if (folder / f"{name}_stream.jsonl").exists()), None)
    runtime = runtime or next((name for name in _RUNTIMES if (folder / f"{name}_exit.json").exists()), "claude")
    evidence = Evidence(folder, protocol or shipped_protocol(OFFICIAL), runtime, secrets=secrets)
    if _is_ours(evidence):
        try:
            evidence.record = read_struct(evidence.file(RUN_FILE), RunRecord)
        except InputError as error:
            evidence.faults.append(str(error))
            evidence.record = RunRecord(runtime=runtime, model_source="custom", stop="unknown")  # pyright: ignore
        evidence.runtime = evidence.record.runtime
    claim: dict[str, Any] = {}
    try:
        claim = _claim(evidence)
        evidence.protocol = protocol or _shipped_rules(claim)
    except InputError as error:
        evidence.faults.append(str(error))
        if claim:  # it is some other experiment, so the official gates would say nothing about it
            evidence.protocol = replace(evidence.protocol, skill=None, paper=PaperPin(), steps=(), gates=())
    evidence.claimed_id = str(claim.get("experiment_id", ""))
    evidence.protocol = _with_recorded_pins(evidence, claim)
    return evidence


def standing(evidence: Evidence) -> Standing:
    record = evidence.record
    if record and (record.model_source in ("rehearsal", "replay") or record.endpoint == "loopback"):
        return "rehearsal"
    own_provider = evidence.runtime != "builtin" and (record is None or record.model_source == "provider")
    official = evidence.claimed_id == OFFICIAL and evidence.protocol == shipped_protocol(OFFICIAL)
    return "official" if official and own_provider else "custom"


def _is_ours(evidence: Evidence) -> bool:
    """Losing run.json does not make a run of ours one of the book's, of which less is asked."""
    if any(os.path.lexists(evidence.run / name) for name in (RUN_FILE, "gateway")) or evidence.runtime == "builtin":
        return True
    with contextlib.suppress(InputError):
        return evidence.receipt.files is not None
    return False


def _claim(evidence: Evidence) -> dict[str, Any]:
    claim = read_json(evidence.file(PROTOCOL_FILE))
    if not isinstance(claim, dict) or not isinstance(claim.get("experiment_id"), str):
        raise InputError(f"{PROTOCOL_FILE} names no experiment_id")
    return claim


def _shipped_rules(claim: dict[str, Any]) -> Protocol:
    name, version = claim["experiment_id"], str(claim.get("protocol_version"))
    try:
        return shipped_protocol(name, version)
    except InputError as error:
        if name == OFFICIAL or is_book_protocol(claim):
            return shipped_protocol(OFFICIAL if name == OFFICIAL else PPTX_ANY_PAPER)
        raise InputError(f"{error}, and a run cannot set its own rules. Name a protocol with --protocol") from error


def _with_recorded_pins(evidence: Evidence, claim: dict[str, Any]) -> Protocol:
    protocol, record = evidence.protocol, evidence.record
    if protocol.paper and record and record.paper:
        protocol = protocol.with_paper(record.paper.file, record.paper.sha256, record.paper.linked)
    elif protocol.paper and not protocol.paper.file:
        claimed = claim["paper"] if isinstance(claim.get("paper"), dict) else {}
        papers = sorted(path.name for path in (evidence.run / "workspace").glob("*.pdf"))
        file = claimed.get("file") or next(iter(papers), "paper.pdf")
        protocol = protocol.with_paper(str(file), str(claimed.get("pdf_sha256") or ""))
    if (skill := protocol.skill) and not skill.files:
        with contextlib.suppress(InputError):  # the steps then say that the receipt cannot be read
            receipt = evidence.receipt
            pins = {"name": receipt.name or skill.name, "files": receipt.files or {}}
            protocol = replace(protocol, skill=replace(skill, **pins, body_sha256=receipt.body_sha256))
    elif skill and record and not skill.body_sha256:
        with contextlib.suppress(InputError):
            protocol = replace(protocol, skill=replace(skill, body_sha256=evidence.receipt.body_sha256))
    return protocol
