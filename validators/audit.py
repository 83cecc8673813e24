"""Auditing many runs: is each one unchanged, and does its recorded verdict come out again?"""

import contextlib
import gc
import os
import signal
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ..base.errors import InputError
from ..base.files import read_json
from .forks import MAX_SECONDS, can_fork, confine
from .judge import validate
from .kept import NOT_KEPT
from .opening import is_run
from .protocol import Protocol
from .seal import COMPARISON_FILE, check_seal, is_sealed_folder, read_manifest
from .verdict import SealCheck, Verdict


class Problem(Struct):
    rule: Literal["unsealed", "tampered", "incomplete", "changed", "untrusted", "not-official", "unreadable"]
    message: str
    file: str = ""  # in the run
    line: int | None = None


class Audited(Struct, kw_only=True):
    """One run, or one campaign, which has a seal but no verdict."""

    path: str
    kind: str = "run"
    ok: bool = False
    seal: SealCheck
    outcome: Literal["reproduced", "changed", "unrecorded", "none"] = "none"
    recorded: bool | None = None  # whether it had passed
    problems: list[Problem] = []
    verdict: Verdict | None = None


def find_runs(paths: Iterable[Path | str]) -> list[Path]:
    """Every run and sealed campaign at or below the paths, once each. A path with none is an error."""
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        if not path.is_dir():
            raise InputError(f"{path} is not a folder")
        if not (below := list(_walk(path))):
            raise InputError(f"no run was found below {path}")
        found |= {folder.resolve(): folder for folder in below}
    return list(found.values())


def audit(
    paths: Iterable[Path | str],
    protocol: Protocol | None = None,
    *,
    trust: Sequence[Path] = (),
    require_official: bool = False,
    jobs: int | None = None,
) -> list[Audited]:
    """Check and judge again everything below `paths`. With `trust`, each must be signed by one of those public keys."""
    check = partial(audit_run, protocol=protocol, signers=trusted_signers(trust), require_official=require_official)
    folders = find_runs(paths)
    done: dict[Path, Audited] = {}
    if len(folders) > 1 and can_fork():
        from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
        from multiprocessing import get_context

        workers = min(jobs or len(os.sched_getaffinity(0)), len(folders))
        pool = ProcessPoolExecutor(workers, get_context("fork"), confine)
        try:  # a run that kills its worker is judged below, lane by lane, as are those that were still waiting
            with contextlib.suppress(BrokenProcessPool):
                done.update(zip(folders, pool.map(partial(_in_worker, check), folders), strict=True))
        finally:
            pool.shutdown(cancel_futures=True)
    return [done.get(folder) or check(folder) for folder in folders]


def trusted_signers(public_keys: Sequence[Path]) -> list[str]:
    if not public_keys:
        return []
    from .signing import key_id, load_public_key

    return [key_id(load_public_key(Path(path))) for path in public_keys]


def audit_run(
    folder: Path,
    protocol: Protocol | None = None,
    *,
    signers: Sequence[str] = (),
    require_official: bool = False,
    isolate: bool = True,
) -> Audited:
    """Audit one run or campaign. `signers` are the ids of trusted keys."""
    result = Audited(path=str(folder), seal=SealCheck("unsealed"))
    try:
        if is_run(folder):
            result.verdict = validate(folder, protocol, isolate=isolate)
            result.seal = result.verdict.seal
        else:
            result.kind, result.seal = "campaign", check_seal(folder)
            with contextlib.suppress(InputError):
                result.kind = str(read_manifest(folder).get("kind"))
    except (InputError, OSError) as error:
        result.problems.append(Problem("unreadable", str(error)))
        return result
    seal = result.seal
    if seal.state == "unsealed":
        result.problems.append(Problem("unsealed", "it has no manifest.json"))
    elif seal.state != "intact":
        result.problems += [
            Problem(seal.state, f"{found.file} is {found.problem}", found.file) for found in seal.problems
        ]
    if signers and seal.signer not in signers:
        message = f"it is signed by {seal.signer[:16]}, which is not trusted" if seal.signer else "it is not signed"
        result.problems.append(Problem("untrusted", message))
    if verdict := result.verdict:
        _compare(result, verdict, folder)
        if require_official and not verdict.official_complete:
            why = f"its standing is {verdict.standing}" if verdict.passed else "it did not pass"
            result.problems.append(Problem("not-official", f"it is not a complete official run: {why}"))
    result.ok = not result.problems
    return result


def _compare(result: Audited, verdict: Verdict, folder: Path) -> None:
    """The gates alone decide this, so that a changed file and a changed verdict are told apart."""
    try:
        path = folder / COMPARISON_FILE
        comparison = read_json(path) if path.is_file() else {}
        recorded, gates = comparison.get("passed", comparison["official_complete"]), dict(comparison["gates"])
    except (InputError, LookupError, TypeError, ValueError, AttributeError):
        result.outcome = "unrecorded"
        if result.seal.state == "intact":
            result.problems.append(Problem("unreadable", "it holds no verdict", COMPARISON_FILE))
        return
    result.recorded, passes = recorded is True, not verdict.failures
    if passes != result.recorded:
        differing = {name: gate for name, gate in verdict.gates.items() if (gate.status == "pass") != gates.get(name)}
        for name, gate in (differing if passes else verdict.failures).items():
            was = "passed" if gates.get(name) else "had not passed" if name in gates else "was not recorded"
            file, line = (gate.evidence[0].file, gate.evidence[0].line) if gate.evidence else ("", None)
            result.problems.append(Problem("changed", f"{name} {was}, now {gate.status}: {gate.reason}", file, line))
        if passes and not differing:
            result.problems.append(Problem("changed", "it was recorded as failed, and passes", COMPARISON_FILE))
    official = passes and verdict.standing == "official"
    standing = comparison.get("standing", verdict.standing)
    overclaimed = passes and "passed" in comparison and comparison["official_complete"] != official
    if standing != verdict.standing or (overclaimed and result.recorded):
        result.problems.append(
            Problem("changed", f"its standing is {verdict.standing}, not as recorded", COMPARISON_FILE)
        )
    result.outcome = "changed" if any(problem.rule == "changed" for problem in result.problems) else "reproduced"


def _in_worker(check: "partial[Audited]", folder: Path) -> Audited:
    signal.alarm(MAX_SECONDS)
    try:
        return check(folder, isolate=False)
    finally:
        signal.alarm(0)
        gc.collect(1)  # this run's deck and pictures, without walking what the worker keeps


def _walk(root: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise error  # a folder that cannot be read may hold a run

    for directory, folders, files in os.walk(root, onerror=refuse):
        here = Path(directory)
        run = is_run(here, [*folders, *files])
        if run or is_sealed_folder(here):
            yield here
        folders[:] = sorted(name for name in folders if name not in NOT_KEPT and not (run and name == "workspace"))
