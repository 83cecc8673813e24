"""Run a matrix, and write what came of it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...base.errors import InputError
from ...base.files import read_bytes, write_atomic, write_json
from ..access import find_access
from ..folder import local_runs
from ..options import RunOptions
from ..runtimes import RUNTIMES
from .campaign import Campaign, Schedule
from .journal import JOURNAL_FILE
from .matrix import plan_jobs, read_matrix
from .summary import Trial, summarise
from .tables import write_csv, write_trials_page


def run_trials(
    matrix: Path,
    options: RunOptions | None = None,
    schedule: Schedule | None = None,
    say: Callable[[str], None] = lambda _: None,
) -> dict[str, Any]:
    """Run the trials that are not finished yet, and return the summary of all, as in summary.json.

    Of `options`, these count: output (the campaign's folder), official_repo, sandbox and allow_network.
    """
    options = options or RunOptions()
    jobs = plan_jobs(read_matrix(matrix), matrix.absolute().parent, options)
    folder = options.output or local_runs() / f"trials-{matrix.stem}"
    schedule = schedule or Schedule()
    if not (schedule.scheduler or (folder / JOURNAL_FILE).exists()):  # a worker has programs and keys of its own
        for job in jobs:
            if job.labels["repeat"] == 1:
                RUNTIMES[job.options.runtime].locate()
                find_access(job.options, None)
    with Campaign(folder, schedule, say) as campaign:
        write_atomic(folder / "matrix.toml", read_bytes(matrix))
        campaign.run(jobs)
        stopped = campaign.stopped
        summary = summarise([Trial(job, campaign.journal.of(job.id)) for job in jobs])
        summary["stopped"] = stopped and stopped.message
        write_json(folder / "summary.json", summary)
        write_csv(folder / "trials.csv", summary["rows"])
        campaign.seal("trials")
        write_trials_page(folder / "report.html", summary)
    if stopped and stopped.stop == "refused":
        raise InputError(f"{stopped.job} cannot start: {stopped.message}")
    return summary | {"folder": str(folder)}
