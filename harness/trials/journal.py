"""journal.jsonl: a line before each attempt starts and a line when it has ended, so that none goes unrecorded."""

import os
from pathlib import Path

import msgspec

from ...base.errors import InputError
from ...base.files import write_atomic
from ...validators.record import Cause

JOURNAL_FILE, IDENTITY_FILE = "journal.jsonl", "campaign-id.txt"
# These say nothing about the job, so it is tried again whatever its retries.
_NOT_A_TRY = {"running", "interrupted", "killed", "key_refused", "no_credit", "disk_full", "campaign_budget", "refused"}


class Attempt(msgspec.Struct, omit_defaults=True):
    """One try at a job. `stop` is the run's own, or: lost, refused, unreachable or campaign_budget."""

    job: str
    number: int
    stop: str = "running"
    cause: Cause = "harness"
    message: str = ""
    passed: bool = False
    gates: dict[str, bool] = {}
    standing: str = ""
    tokens: int = 0
    cost: float | None = 0.0
    seconds: float = 0.0
    max_cost: float | None = None  # its share of the campaign's budget
    max_tokens: int | None = None

    @property
    def path(self) -> str:
        """Its run, from the campaign's folder."""
        return f"runs/{self.job}/{self.number}"

    @property
    def judged(self) -> bool:
        """The agent had its chance, so the verdict counts."""
        return self.cause in ("none", "agent")

    @property
    def was_a_try(self) -> bool:
        return self.stop not in _NOT_A_TRY


class Journal:
    def __init__(self, folder: Path) -> None:
        self._path = folder / JOURNAL_FILE
        self.attempts: dict[str, dict[int, Attempt]] = {}
        self._path.touch()
        if not (folder / IDENTITY_FILE).exists():
            write_atomic(folder / IDENTITY_FILE, os.urandom(16).hex())
        data = self._path.read_bytes()
        *lines, torn = data.split(b"\n")
        if torn:
            os.truncate(self._path, len(data) - len(torn))
        for number, line in enumerate(lines, 1):
            try:
                self._keep(msgspec.json.decode(line, type=Attempt))
            except msgspec.DecodeError as error:
                raise InputError(f"{self._path}, line {number}, is damaged: {error}") from error

    def write(self, attempt: Attempt) -> None:
        with self._path.open("ab") as file:
            file.write(msgspec.json.encode(attempt) + b"\n")
            file.flush()
            os.fsync(file.fileno())
        self._keep(attempt)

    def of(self, job: str) -> list[Attempt]:
        return list(self.attempts.get(job, {}).values())

    def all(self) -> list[Attempt]:
        return [attempt for attempts in self.attempts.values() for attempt in attempts.values()]

    def _keep(self, attempt: Attempt) -> None:
        self.attempts.setdefault(attempt.job, {})[attempt.number] = attempt
