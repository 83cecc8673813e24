"""Makes evidence: pins, the workspace, the agent's process, its sandbox and its gateway."""

from typing import TYPE_CHECKING

from ..base.exports import lazy

if TYPE_CHECKING:
    from .doctor import Check, diagnose, setup
    from .options import Brief, ModelOptions, RunLimits, RunOptions, Task
    from .progress import Progress
    from .replay import Replayed, replay_run
    from .run import RunResult, resume_validation, run_agent

__all__ = [
    "Brief",
    "Check",
    "ModelOptions",
    "Progress",
    "Replayed",
    "RunLimits",
    "RunOptions",
    "RunResult",
    "Task",
    "diagnose",
    "replay_run",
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
        ".replay": ["Replayed", "replay_run"],
        ".run": ["RunResult", "resume_validation", "run_agent"],
    },
)
