"""Many runs: a campaign that survives being killed, on this machine or a Dask cluster, and a matrix on top of it."""

from typing import TYPE_CHECKING

from ...base.exports import lazy

if TYPE_CHECKING:
    from .campaign import Campaign, Job, Schedule
    from .cluster import audit_on_cluster
    from .journal import Attempt
    from .study import run_trials

__all__ = ["Attempt", "Campaign", "Job", "Schedule", "audit_on_cluster", "run_trials"]

__getattr__ = lazy(
    __name__,
    {
        ".campaign": ["Campaign", "Job", "Schedule"],
        ".cluster": ["audit_on_cluster"],
        ".journal": ["Attempt"],
        ".study": ["run_trials"],
    },
)
