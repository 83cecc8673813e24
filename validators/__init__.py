"""Evidence in, verdict out. Read-only, offline and with no model: nothing from a run is ever executed."""

from typing import TYPE_CHECKING

from ..base.exports import lazy

if TYPE_CHECKING:
    from .atif import to_atif
    from .audit import Audited, audit_run, find_runs
    from .catalog import load_protocol, shipped_protocol
    from .judge import finish_run, validate
    from .protocol import Protocol
    from .seal import check_seal
    from .verdict import GateResult, Verdict

__all__ = [
    "Audited",
    "GateResult",
    "Protocol",
    "Verdict",
    "audit_run",
    "check_seal",
    "find_runs",
    "finish_run",
    "load_protocol",
    "shipped_protocol",
    "to_atif",
    "validate",
]

__getattr__ = lazy(
    __name__,
    {
        ".atif": ["to_atif"],
        ".audit": ["Audited", "audit_run", "find_runs"],
        ".catalog": ["load_protocol", "shipped_protocol"],
        ".judge": ["finish_run", "validate"],
        ".protocol": ["Protocol"],
        ".seal": ["check_seal"],
        ".verdict": ["GateResult", "Verdict"],
    },
)
