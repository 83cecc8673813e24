"""No kept file holds a credential, or the marker of one that was redacted."""

from ..evidence import Evidence
from ..secrets import Scanner, environment_keys
from ..verdict import GateResult, Pointer, failed, passed

_LISTED = 5


def no_credentials(evidence: Evidence) -> GateResult:
    root = evidence.run.resolve()
    leaks = Scanner([*evidence.secrets, *environment_keys()]).scan(
        root, (path.relative_to(root).as_posix() for path in evidence.files.values())
    )
    if not leaks:
        return passed("no credential in any kept file", proof="text, base64 and archives scanned")
    more = f"; and {len(leaks) - _LISTED} more" if len(leaks) > _LISTED else ""
    pointers = [Pointer(leak.file, None if leak.member else leak.line) for leak in leaks[:_LISTED]]
    return failed("found " + "; ".join(map(str, leaks[:_LISTED])) + more, *pointers)
