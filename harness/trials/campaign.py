"""Run jobs until each has a verdict, within limits on concurrency and spend. Run it again, and it goes on."""

import shutil
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from queue import LifoQueue
from typing import TYPE_CHECKING, Any, Self

from msgspec import structs

from ...base.errors import InputError, SlideproofError
from ...base.files import held, read_json, write_atomic, write_json
from ...validators.judge import recorded_verdict
from ...validators.kept import MANIFEST_FILE, SIGNATURE_FILE
from ...validators.record import RUN_FILE, read_record
from ...validators.seal import ATTRIBUTES, ATTRIBUTES_FILE, check_seal, seal
from ..folder import check_room, refuse_existing, refuse_inside_run
from ..models import Budget
from ..options import RunOptions
from .journal import JOURNAL_FILE, Attempt, Journal
from .purse import Purse
from .worker import LostError, UnreachableError, Worker, in_own_process, make_run, seal_late

if TYPE_CHECKING:
    from .cluster import Cluster

SETTINGS_FILE = "settings.json"
_FATAL = ("key_refused", "no_credit", "disk_full", "refused", "campaign_budget")


@dataclass(frozen=True)
class Job:
    id: str
    """Names a folder. The same id must mean the same work, since a finished job is never run again."""
    options: RunOptions
    """Must pickle. The campaign sets `output`."""
    labels: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Schedule:
    jobs: int = 2
    """Runs at once."""
    retries: int = 2
    """Further attempts after a failure that was the provider's or ours. The agent's own failure is final."""
    budget: Budget = Budget()
    """For the whole campaign, over all the times that it is run."""
    scheduler: str | None = None
    sign: Path | None = None


class Campaign:
    """Holds `folder` while in a `with` block: `run` the jobs, write what you make of them, then `seal`.

    `settings` are what a job's id does not tell. Once the folder has a run, it is refused with any others.
    """

    def __init__(
        self,
        folder: Path,
        schedule: Schedule,
        say: Callable[[str], None] = lambda _: None,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self.folder, self.schedule, self._say, self._settings = folder.resolve(), schedule, say, dict(settings or {})
        self.stopped: Attempt | None = None
        """The attempt after which no more were started: a refused key, unusable input, or a spent budget."""
        self._cancelled, self._stack = threading.Event(), ExitStack()
        self._cluster: Cluster | None = None
        self._workers: LifoQueue[Worker] = LifoQueue()

    def __enter__(self) -> Self:
        if self.schedule.sign:
            from ...validators.signing import load_private_key

            load_private_key(self.schedule.sign)
        if not (self.folder / JOURNAL_FILE).is_file():
            refuse_existing(self.folder)
        refuse_inside_run(self.folder)
        check_room(self.folder)
        with ExitStack() as stack:
            if self.schedule.scheduler:
                from .cluster import Cluster

                self._cluster = stack.enter_context(Cluster(self.schedule.scheduler, self._cancelled))
            self.folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(held(self.folder))
            self._refuse_other_settings()
            self.journal = Journal(self.folder)
            write_atomic(self.folder / ATTRIBUTES_FILE, ATTRIBUTES)  # so that an audit finds it if it is cut short
            (self.folder / MANIFEST_FILE).unlink(missing_ok=True)
            if self._settings:
                write_json(self.folder / SETTINGS_FILE, self._settings)
            else:
                (self.folder / SETTINGS_FILE).unlink(missing_ok=True)
            for _ in range(self.schedule.jobs):
                self._workers.put(stack.enter_context(closing(Worker())))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, KeyboardInterrupt):
            error.add_note("Run the same command again to go on.")
        self._stack.close()

    def run(self, jobs: Sequence[Job]) -> dict[str, Attempt | None]:
        """Each job's last attempt, or None if it was never started."""
        by_id, purse = {job.id: job for job in jobs}, Purse(self.schedule.budget, self.journal.all())
        with ThreadPoolExecutor(self.schedule.jobs) as pool:
            left_open = [attempt for attempt in self.journal.all() if attempt.stop == "running"]
            running = {pool.submit(self._recover, attempt, by_id.get(attempt.job)): attempt for attempt in left_open}
            busy = {attempt.job for attempt in left_open}
            waiting = deque(job for job in jobs if job.id not in busy and self._is_due(job))
            self._say(f"{len(waiting) + len(busy):,} of {len(jobs):,} runs to make, in {self.folder}")
            try:
                while running or (waiting and not self.stopped):
                    while waiting and not self.stopped and len(running) < self.schedule.jobs:
                        slots = min(self.schedule.jobs - len(running), len(waiting))
                        if not self._start(pool, running, waiting[0], purse, slots):
                            break
                        waiting.popleft()
                    for done in wait(running, return_when=FIRST_COMPLETED).done:
                        del running[done]
                        ended = self._end(done.result(), purse)
                        if ended.job in by_id and self._is_due(by_id[ended.job]):
                            waiting.append(by_id[ended.job])
            finally:
                self._cancelled.set()  # what is still open stays so in the journal, and is recovered next time
        self._cancelled.clear()
        return {job.id: next(reversed(self.journal.of(job.id)), None) for job in jobs}

    def seal(self, kind: str, claims: Mapping[str, Any] | None = None) -> None:
        seal(self.folder, kind, claims, sign=self.schedule.sign)

    def workspace(self, attempt: Attempt) -> Path:
        """What an attempt left, to be scored. An `InputError` if that has changed since."""
        if check_seal(run := self.folder / attempt.path).state != "intact":
            raise InputError(f"{run} no longer matches its seal, so it cannot be scored. See: slideproof audit {run}")
        return run / "workspace"

    def _refuse_other_settings(self) -> None:
        if not (self.folder / "runs").exists():
            return
        earlier = read_json(path) if (path := self.folder / SETTINGS_FILE).exists() else {}
        if not isinstance(earlier, dict) or earlier.keys() != self._settings.keys():
            raise InputError(f"{self.folder} holds a campaign of another kind. Choose another --output.")
        if changed := ", ".join(name for name, value in self._settings.items() if earlier[name] != value):
            raise InputError(f"{self.folder} holds a campaign that differs in: {changed}. Choose another --output.")

    def _is_due(self, job: Job) -> bool:
        attempts = self.journal.of(job.id)
        tries = sum(attempt.was_a_try for attempt in attempts)
        return not any(attempt.judged for attempt in attempts) and tries <= self.schedule.retries

    def _start(
        self, pool: ThreadPoolExecutor, running: dict[Future[Attempt], Attempt], job: Job, purse: Purse, slots: int
    ) -> bool:
        attempt = Attempt(job.id, len(self.journal.of(job.id)) + 1)
        if not (share := purse.share(job, slots, list(running.values()))):
            if not running:
                self.stopped = structs.replace(attempt, stop="campaign_budget", message=purse.empty)
            return False
        attempt.max_cost, attempt.max_tokens = share.max_cost, share.max_tokens
        self.journal.write(attempt)
        running[pool.submit(self._attempt, attempt, job)] = attempt
        return True

    def _end(self, attempt: Attempt, purse: Purse) -> Attempt:
        self.journal.write(attempt)
        if self._cluster:
            self._cluster.forget(self.folder / attempt.path)
        purse.charge(attempt)
        if attempt.stop in _FATAL and not self.stopped:
            self.stopped = attempt
        outcome = (
            "passed" if attempt.passed else "not passed" if attempt.judged else f"{attempt.stop} ({attempt.cause})"
        )
        self._say(f"{attempt.path}: {outcome}")
        return attempt

    def _attempt(self, attempt: Attempt, job: Job) -> Attempt:
        own = job.options.limits
        limits = replace(
            own, max_cost=attempt.max_cost or own.max_cost, max_tokens=attempt.max_tokens or own.max_tokens
        )
        options = replace(job.options, output=self.folder / attempt.path, limits=limits, sign=None, report=False)
        try:
            if self._cluster:
                self._cluster.run(options)
            else:
                self._run_here(options)
        except UnreachableError as error:
            return structs.replace(attempt, stop="unreachable", cause="provider", message=str(error))
        except LostError as error:
            return self._recover(attempt, job, lost=str(error))
        except SlideproofError as error:
            return structs.replace(attempt, stop="refused", message=str(error))
        return self._read(attempt, job)

    def _run_here(self, options: RunOptions) -> None:
        worker = self._workers.get()
        try:
            worker.call(make_run, options, cancelled=self._cancelled)
        finally:
            self._workers.put(worker)

    def _recover(self, attempt: Attempt, job: Job | None, lost: str | None = None) -> Attempt:
        """Make the most of an attempt whose end was not seen: fetch it from the cluster, or seal it late."""
        run = self.folder / attempt.path
        if self._cluster and not lost and not run.exists():
            with suppress(SlideproofError):
                self._cluster.collect(run)
        _wait_until_free(run)
        if (run / RUN_FILE).exists() and not (run / MANIFEST_FILE).exists():
            with suppress(SlideproofError):
                in_own_process(seal_late, run, job and job.options)
        if not (run / MANIFEST_FILE).exists():
            if not (run / RUN_FILE).exists():  # its agent never started
                shutil.rmtree(run, ignore_errors=True)
            return structs.replace(
                attempt, stop="lost" if lost else "killed", message=lost or "the campaign was killed"
            )
        found = self._read(attempt, job)
        return structs.replace(found, stop="lost", message=lost) if lost and found.stop == "killed" else found

    def _read(self, attempt: Attempt, job: Job | None) -> Attempt:
        run = self.folder / attempt.path
        if self.schedule.sign:  # here, so that the signing key never leaves this machine
            from ...validators.signing import sign_manifest

            write_atomic(run / SIGNATURE_FILE, sign_manifest((run / MANIFEST_FILE).read_bytes(), self.schedule.sign)[0])
        record, verdict = read_record(run), recorded_verdict(run)
        found = structs.replace(
            attempt,
            stop=record.stop,
            cause=record.cause,
            message=record.message,
            passed=verdict.passed,
            gates={name: gate.status == "pass" for name, gate in verdict.gates.items()},
            standing=verdict.standing,
            tokens=record.usage.input_tokens + record.usage.output_tokens,
            cost=record.usage.cost_usd,
            seconds=record.seconds,
        )
        if record.stop == "budget_spent" and job and Purse.cut_short(found, job):
            return structs.replace(found, stop="campaign_budget", cause="harness", message=Purse.empty)
        return found


def _wait_until_free(run: Path) -> None:
    """The worker of a killed campaign takes a moment to go."""
    for _ in range(100 if run.is_dir() else 0):
        with suppress(InputError), held(run):
            return
        time.sleep(0.1)
