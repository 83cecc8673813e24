"""An episode: an agent edits the style files, and each edit is tried on one task and scored."""

import os
import threading
import uuid
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from queue import LifoQueue
from typing import Any

from ....base.errors import InputError, SlideproofError
from ....base.files import scratch_folder, write_json
from ....harness.folder import check_room
from ....harness.models import Budget, Client, Usage
from ....harness.models.meter import Meter
from ....harness.trials.worker import Worker, make_run
from ....validators.record import read_record
from ..offline.rules import unreadable_rules
from ..scoring import Score, ask_judge
from ..style_files import EXAMPLES_FILE, RULES_FILE, StyleFiles, write_skill
from ..tasks import SlideTask
from ..workshop import Workshop

STEPS, MAX_STEPS, MAX_REWARD = 7, 100, 0.3
MAX_AT_ONCE = 256  # attempts, each in a process that starts when it is first needed


class Arena:
    """What episodes share: a workshop, a folder for their runs, and a budget. Threads may share it."""

    def __init__(self, workshop: Workshop, folder: Path, budget: Budget | None = None, steps: int = STEPS) -> None:
        workshop.protect_skill_from(folder)
        check_room(folder)
        self.workshop, self.folder, self.steps = workshop, folder, _checked_steps(steps)
        self._meter = Meter(budget)
        # Under a budget attempts take turns, so that each knows what is left. Offline, they wait only for the cores.
        most = 1 if self._meter.budget != Budget() else (os.cpu_count() or 1) if workshop.offline else MAX_AT_ONCE
        self._workers, self._closed = LifoQueue[Worker](most), threading.Event()
        for _ in range(most):
            self._workers.put(Worker())

    def close(self) -> None:
        """End the attempts that are under way. Their runs are sealed as interrupted."""
        self._closed.set()
        for worker in [self._workers.get() for _ in range(self._workers.maxsize)]:
            worker.close()
            self._workers.put(worker)

    def task(self, name: object, seed: object) -> SlideTask:
        """Only training tasks are served, so the others can still test what an agent has written."""
        tasks = {task.id: task for task in self.workshop.tasks["train"]}
        if name is None and isinstance(seed, int | None):
            return list(tasks.values())[(seed or 0) % len(tasks)]
        if not isinstance(name, str) or name not in tasks:
            raise InputError(f"give a whole number as the seed, or one of these as the task: {', '.join(tasks)}")
        return tasks[name]

    def attempt(self, files: StyleFiles, task: SlideTask, run: Path) -> Score:
        with ExitStack() as stack:
            stack.callback(self._workers.put, worker := self._workers.get())
            self._check_may_go_on()
            skill = write_skill(self.workshop.skill, files, stack.enter_context(scratch_folder()))
            options, left = self.workshop.attempt(skill, task), self._meter.budget.less(self._meter.usage)
            limits = replace(options.limits, max_cost=left.max_cost, max_tokens=left.max_tokens)
            worker.call(make_run, replace(options, output=run.resolve(), limits=limits), cancelled=self._closed)
            record = read_record(run)
            used = record.usage
            self._meter.usage += Usage(used.input_tokens, used.output_tokens, cost=used.cost_usd)
            self._check_may_go_on()
            if record.cause not in ("none", "agent"):
                raise SlideproofError(f"the attempt has no score ({record.stop}): {record.message}")
            evaluator, judge = self.workshop.evaluator, None
            if self.workshop.judge:
                client = stack.enter_context(Client(self.workshop.judge, meter=self._meter))
                judge = partial(ask_judge, client, evaluator.rubric, evaluator.reference)
            return evaluator.score(run / "workspace" / self.workshop.deck, task, judge)

    def _check_may_go_on(self) -> None:
        if self._closed.is_set():
            raise SlideproofError("the server is stopping")
        if error := self._meter.spent():
            raise error


class Episode:
    def __init__(self, arena: Arena, task: SlideTask, max_steps: object = None) -> None:
        self.max_steps = arena.steps if max_steps is None else _checked_steps(max_steps)
        self.id, self.task, self.steps = str(uuid.uuid4()), task, 0
        self.files, self._arena, self._attempts = arena.workshop.baseline, arena, 0
        self.score = self._try(self.files)
        self.observation = self._observe(0.0)

    @property
    def done(self) -> bool:
        return self.steps >= self.max_steps

    def step(self, files: StyleFiles) -> None:
        """If the attempt or its judging fails, the episode stays as it was."""
        if self.done:
            raise InputError(f"the episode is over, after {self.steps} steps. Call reset.")
        before, self.score = self.score, self._try(files)
        self.files, self.steps = files, self.steps + 1
        self.observation = self._observe(min(max((self.score.total - before.total) / 100, -MAX_REWARD), MAX_REWARD))

    def _try(self, files: StyleFiles) -> Score:
        self._attempts += 1
        return self._arena.attempt(files, self.task, self._arena.folder / self.id / str(self._attempts))

    def _observe(self, reward: float) -> dict[str, Any]:
        offline = self._arena.workshop.offline
        observation = self.score.as_json() | {
            "design_rules_content": self.files[RULES_FILE],
            "examples_content": self.files[EXAMPLES_FILE],
            "brief": self.task.brief,
            "offline": offline,
            "ignored_rules": unreadable_rules(self.files[RULES_FILE]) if offline else [],
            "done": self.done,
            "reward": round(reward, 4),
        }
        write_json(self._arena.folder / self.id / f"{self._attempts}.json", observation)
        return observation


def _checked_steps(steps: object) -> int:
    if type(steps) is not int or not 1 <= steps <= MAX_STEPS:
        raise InputError(f"max_steps must be a whole number from 1 to {MAX_STEPS}")
    return steps
