"""The paper in the workspace is the pinned one."""

from ...base.files import sha256_file
from ..evidence import Evidence
from ..verdict import GateResult, Pointer, failed, passed, unproven


def paper_is_pinned(evidence: Evidence) -> GateResult:
    paper = evidence.protocol.paper
    if paper is None or not paper.sha256 or not paper.file:
        return unproven("neither the protocol nor the run pins a paper")
    for name, pin in {paper.file: paper.sha256, **paper.linked}.items():
        if (found := sha256_file(evidence.file(f"workspace/{name}"))) != pin:
            return failed(f"{name} hashes to {found[:12]}, and its pin is {pin[:12]}", Pointer(f"workspace/{name}"))
    linked = f", as are its {len(paper.linked)} linked images" if paper.linked else ""
    reason = f"{paper.file} is as pinned ({paper.sha256[:12]}){linked}"
    return passed(reason, Pointer(f"workspace/{paper.file}"), proof="the file's hash")
