"""Makes evidence: pins, the workspace, the agent's process, its sandbox and its gateway."""

from typing import TYPE_CHECKING

from ..base.exports import lazy

if TYPE_CHECKING:
    from .doctor import Check, diagnose, setup
    from .options import Brief, ModelOptions, RunLimits, RunOptions, Task
    from .progress import Progress
    from .run import RunResult, resume_validation, run_agent

__all__ = [
    "Brief",
    "Check",
    "ModelOptions",
    "Progress",
    "RunLimits",
    "RunOptions",
    "RunResult",
    "Task",
    "diagnose",
    "resume_validation",
    "run_agent",
    "setup",
]

__getattr__ = lazy(
    __name__,
    {
        ".doctor": ["Check", "diagnose", "setup"],
        ".options": ["Brief", "ModelOptions", "RunLimits", "RunOptions", "Task"],
        ".progress": ["Progress"],
        ".run": ["RunResult", "resume_validation", "run_agent"],
    },
)
