"""What a gate says, and what the gates say together."""

from typing import Any, Literal

from msgspec import Struct, to_builtins

Status = Literal["pass", "fail", "unproven"]
Standing = Literal["official", "custom", "rehearsal"]


class Pointer(Struct, frozen=True, omit_defaults=True):
    """A place in the run. `file` is relative to the run; lines, slides and pages count from 1."""

    file: str
    line: int | None = None
    slide: int | None = None
    page: int | None = None


class Finding(Struct, frozen=True, omit_defaults=True):
    """Something worth a look that need not fail the run."""

    rule: str
    message: str
    slide: int | None = None


class GateResult(Struct):
    status: Status
    reason: str
    evidence: list[Pointer] = []
    proof: str = ""  # the kind of proof, in a few words
    findings: list[Finding] = []
    details: dict[str, Any] = {}  # plain JSON for reports, such as each crop's box


def passed(reason: str, *evidence: Pointer, proof: str = "", **details: Any) -> GateResult:
    return GateResult("pass", reason, list(evidence), proof, details=details)


def failed(reason: str, *evidence: Pointer, proof: str = "", **details: Any) -> GateResult:
    """The evidence shows that the gate is not met."""
    return GateResult("fail", reason, list(evidence), proof, details=details)


def unproven(reason: str, *evidence: Pointer, proof: str = "", **details: Any) -> GateResult:
    """The evidence that would settle the gate is missing or cannot be read."""
    return GateResult("unproven", reason, list(evidence), proof, details=details)


class SealProblem(Struct, frozen=True):
    file: str
    problem: str  # changed, missing, added or unreadable


class SealCheck(Struct):
    """`incomplete` means that sealed files are missing and the rest are unchanged."""

    state: Literal["intact", "tampered", "incomplete", "unsealed"]
    problems: list[SealProblem] = []
    late: bool = False
    signer: str | None = None  # the id of the key whose signature is valid


class Verdict(Struct, kw_only=True):
    passed: bool
    official_complete: bool
    standing: Standing
    gates: dict[str, GateResult]
    findings: list[Finding] = []
    seal: SealCheck
    experiment_id: str = ""
    protocol_version: str = ""
    runtime: str = ""
    run_format: Literal["slideproof", "book"] = "slideproof"

    @property
    def failures(self) -> dict[str, GateResult]:
        return {name: gate for name, gate in self.gates.items() if gate.status != "pass"}

    def as_json(self) -> dict[str, Any]:
        return to_builtins(self)
