"""Evidence in, verdict out."""

import contextlib
import json
from collections.abc import Sequence
from pathlib import Path

import msgspec

from ..base.errors import InputError
from ..base.files import read_json, sha256_file, write_json
from .evidence import Evidence
from .gates import GATES
from .kept import MANIFEST_FILE
from .lanes import running_gates
from .opening import open_run, standing
from .protocol import Protocol
from .record import PROTOCOL_FILE
from .seal import COMPARISON_FILE, check_seal, seal
from .verdict import GateResult, SealCheck, Verdict, unproven

RECORDS_GATE = "records_readable"  # appears only when it does not pass
_NEEDS_GATEWAY = "only_metadata_before_selection"
_OPENING = ("source_pdf_hash_matches", "run_succeeded", _NEEDS_GATEWAY)  # reported ahead of the steps


def validate(
    run: Path | str, protocol: Protocol | None = None, *, secrets: Sequence[str] = (), isolate: bool = True
) -> Verdict:
    """Judge a run, by `protocol` or else by the shipped protocol that it names. Nothing is written into it.

    `secrets` are keys to scan for. With `isolate`, gates run side by side in processes with limits on memory and time;
    without, they run in this one, which is quicker once it has imported their libraries.
    """
    return _judge(open_run(run, protocol, secrets=secrets), isolate=isolate)


def finish_run(
    run: Path | str,
    *,
    protocol: Protocol | None = None,
    secrets: Sequence[str] = (),
    sign: Path | None = None,
    late: bool = False,
    isolate: bool = True,
) -> Verdict:
    """Judge a run, record the verdict and seal it. A run that already has a manifest is only judged."""
    evidence = open_run(run, protocol, secrets=secrets)
    if (evidence.run / MANIFEST_FILE).exists():
        return _judge(evidence, isolate=isolate)
    verdict = _judge(evidence, isolate=isolate, sealed=SealCheck("intact", late=late))
    main = [PROTOCOL_FILE, evidence.stream_name, *map(evidence.name_of, ("$paper", "$deck", "$visuals", "$grid"))]
    files = {name: evidence.files[name] for name in main if name in evidence.files}
    artifacts = {name: {"sha256": sha256_file(path), "bytes": path.stat().st_size} for name, path in files.items()}
    claims = {  # with `gates`, `artifacts` and the two hashes below, what the book's readers look for
        "experiment_id": verdict.experiment_id,
        "runtime": verdict.runtime,
        "passed": verdict.passed,
        "official_complete": verdict.official_complete,
        "standing": verdict.standing,
        "protocol_sha256": artifacts.get(PROTOCOL_FILE, {}).get("sha256"),
    }
    gates = {name: gate.status == "pass" for name, gate in verdict.gates.items()}
    comparison = evidence.run / COMPARISON_FILE
    write_json(comparison, claims | {"gates": gates, "artifacts": artifacts, "verdict": verdict.as_json()})
    claims["comparison_sha256"] = sha256_file(comparison)
    claims["pptx_sha256"] = artifacts.get(evidence.name_of("$deck"), {}).get("sha256")
    verdict.seal.signer = seal(evidence.run, "run", claims, sign=sign, late=late)
    return verdict


def recorded_verdict(run: Path | str) -> Verdict:
    """The verdict that a run of ours was sealed with, taken on trust."""
    path = Path(run) / COMPARISON_FILE
    try:
        return msgspec.convert(read_json(path)["verdict"], Verdict)
    except (msgspec.ValidationError, LookupError, TypeError) as error:
        raise InputError(f"{path} holds no verdict") from error


def _judge(evidence: Evidence, *, isolate: bool, sealed: SealCheck | None = None) -> Verdict:
    protocol, ours = evidence.protocol, evidence.record is not None
    listed = [name for name in protocol.gates if ours or name != _NEEDS_GATEWAY]
    names = [name for name in listed if name in _OPENING] + [step.gate for step in protocol.steps]
    names += [name for name in listed if name not in _OPENING]
    has_deck = "pptx_reopens" in listed and protocol.paper is not None
    advisory = [name for name, gate in GATES.items() if gate.advisory and has_deck and name not in listed]
    with running_gates([*names, *advisory], evidence, isolate=isolate) as results:
        sealed = sealed or check_seal(evidence.run, book_format=not ours)
    if evidence.faults:
        results[RECORDS_GATE], names = unproven("; ".join(evidence.faults)), [RECORDS_GATE, *names]
    results = _fit_to_print(results, evidence)
    gates = {f"{evidence.runtime}_{name}" if name == "run_succeeded" else name: results[name] for name in names}
    whole = sealed.state == "intact" or (sealed.state == "unsealed" and not ours)
    passed = whole and bool(gates) and all(gate.status == "pass" for gate in gates.values())
    return Verdict(
        passed=passed,
        official_complete=passed and standing(evidence) == "official" and sealed.state == "intact",
        standing=standing(evidence),
        gates=gates,
        findings=[finding for name in [*names, *advisory] for finding in results[name].findings],
        seal=sealed,
        experiment_id=evidence.claimed_id or protocol.experiment_id,
        protocol_version=protocol.protocol_version,
        runtime=evidence.runtime,
        run_format="slideproof" if ours else "book",
    )


def _fit_to_print(results: dict[str, GateResult], evidence: Evidence) -> dict[str, GateResult]:
    """A reason can quote the agent or a path, but must hold no key and nothing of this machine."""
    for result in results.values():
        result.reason = result.reason.replace(f"{evidence.run}/", "").replace(str(evidence.run), ".")
    # A file's name can put a lone surrogate into a result, which msgspec would refuse.
    text = json.dumps(msgspec.to_builtins(results), ensure_ascii=False).encode(errors="replace")
    scan = results.get("credential_scan_passed")
    if not scan or any(result.status != "pass" for result in results.values()):
        from .secrets import MARKER, Scanner, environment_keys

        text = Scanner([*evidence.secrets, *environment_keys()]).scrub(text).replace(MARKER, b"[credential]")
    with contextlib.suppress(msgspec.DecodeError):
        return msgspec.json.decode(text, type=dict[str, GateResult])
    return {name: GateResult(result.status, "the reason quotes a credential") for name, result in results.items()}
