"""The agents that a run can launch. Each builds a command and an environment, and little else."""

from . import builtin, claude, kimi
from .interface import Launch, Runtime, Session

__all__ = ["RUNTIMES", "Launch", "Runtime", "Session"]

RUNTIMES: dict[str, Runtime] = {"builtin": builtin.RUNTIME, "kimi": kimi.RUNTIME, "claude": claude.RUNTIME}
