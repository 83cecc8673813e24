"""Run the arms as a campaign: resumable, with a sealed run for each attempt."""

import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from ...base.errors import InputError
from ...base.files import write_json
from ...harness.access import find_access
from ...harness.folder import local_runs
from ...harness.options import RunOptions, Task
from ...harness.trials import Attempt, Campaign, Job, Schedule
from ...harness.trials.tables import write_csv
from ...validators.streams import Trace
from ...validators.streams.events import Call, Tokens
from .arms import ARMS, play
from .exchange import write_task
from .kinds.draft import DECK_FILE
from .report import write_report
from .solvers import reference_calls
from .suite import VERSION, EditTask, Selection, make_tasks
from .summary import Row, summarise

PROTOCOL = "editbench"
_OFF_LIMITS = re.compile(r"\b(slideproof|rpptx)\b")
_SAVE_AGAIN = f"from pptx import Presentation\nPresentation({DECK_FILE!r}).save({DECK_FILE!r})"


def run_arms(
    options: RunOptions,
    selection: Selection | None = None,
    schedule: Schedule | None = None,
    arms: Sequence[str] = tuple(ARMS),
    say: Callable[[str], None] = lambda _: None,
) -> dict[str, Any]:
    """Run the attempts that are not finished yet, and return the summary of all, as in summary.json.

    Of `options`, these count: model, limits (of each attempt), sandbox and output (the campaign's folder).
    """
    selection, access = selection or Selection(), find_access(options, None)
    rehearsed = access.endpoint is None
    if rehearsed and not (options.model.rehearse or options.model.script):
        raise InputError("give --model NAME to compare the arms, or --rehearse or --solver to try it with no model")
    model = "scripted" if rehearsed else access.model
    settings = {"version": VERSION, "seed": selection.seed, "model": model, **asdict(options.limits)}
    folder = options.output or local_runs() / re.sub(r"[^\w.-]+", "-", f"editbench-{model}-{selection.seed}")
    tasks = make_tasks(selection, say)
    with Campaign(folder, schedule or Schedule(), _without_verdicts(say), settings) as campaign:
        for task in tasks:
            write_task(task, folder / "tasks" / task.id)
        # The arms take turns, so that a campaign that is cut short still compares like with like.
        jobs = [(task, arm, _job(task, arm, options, campaign.folder)) for task in tasks for arm in dict.fromkeys(arms)]
        last = campaign.run([job for _, _, job in jobs])
        rows = [_row(task, arm, last[job.id], campaign) for task, arm, job in jobs]
        stopped = campaign.stopped
        summary = {**settings, "rehearsed": rehearsed, "stopped": stopped and stopped.message, **summarise(rows)}
        write_json(folder / "summary.json", summary)
        write_csv(folder / "attempts.csv", summary["rows"])
        campaign.seal("editbench")
        write_report(folder / "report.html", summary)
    if stopped and stopped.stop == "refused":
        raise InputError(stopped.message)
    return summary | {"folder": str(folder)}


def _without_verdicts(say: Callable[[str], None]) -> Callable[[str], None]:
    """A run that passed its gates is sound evidence, which does not make its edit right."""
    return lambda line: say(re.sub(r": (not )?passed$", ": done", line))


def _job(task: EditTask, arm: str, options: RunOptions, folder: Path) -> Job:
    model = options.model
    if model.rehearse and not model.script:
        calls = reference_calls(task) if arm == "tools" else [("run_python", {"code": _SAVE_AGAIN})]
        model = replace(model, script=partial(play, calls))
    work = Task(
        ARMS[arm].prompt(task), {name: folder / "tasks" / task.id / name for name in task.files}, ARMS[arm].tools
    )
    run = RunOptions(protocol=PROTOCOL, model=model, limits=options.limits, task=work, sandbox=options.sandbox)
    return Job(f"{task.id}.{arm}", run)


def _row(task: EditTask, arm: str, attempt: Attempt | None, campaign: Campaign) -> Row:
    if not attempt or not attempt.judged:
        status = f"{attempt.cause}_failure" if attempt and attempt.was_a_try else "not_run"
        return Row(task.id, task.kind, arm, status, task.instruction, [attempt.message] if attempt else [])
    workspace = campaign.workspace(attempt)
    events = list(Trace(workspace.with_name("builtin_stream.jsonl"), "builtin"))
    outcome, calls = task.check_file(workspace / DECK_FILE), [one for one in events if isinstance(one, Call)]
    problems = list(outcome.problems)
    if any(call.name == "run_python" and _OFF_LIMITS.search(call.target) for call in calls):
        problems.insert(0, "a program used a library that this arm may not")
    return Row(
        task.id,
        task.kind,
        arm,
        "corrupt" if outcome.corrupt else "failed" if problems else "passed",
        task.instruction,
        problems,
        stop=attempt.stop,
        tokens=attempt.tokens,
        cost_usd=attempt.cost,
        turns=sum(isinstance(event, Tokens) for event in events),
        calls=len(calls),
        seconds=attempt.seconds,
        run=attempt.path,
    )
