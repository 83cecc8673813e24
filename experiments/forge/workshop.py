"""What a campaign and the environment share: a checked skill, tasks, an evaluator, and the way to make an attempt."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import structs

from ...base.errors import InputError
from ...base.files import sha256_file, write_atomic
from ...harness.access import find_access
from ...harness.models import Endpoint, resolve
from ...harness.options import ModelOptions, RunOptions, Task
from ...harness.runtimes import RUNTIMES
from ...harness.skills import hash_skill, read_skill
from ...validators.catalog import load_protocol
from ...validators.kept import kept_files
from ..folders import whole_or_empty
from .offline.executor import BUILD_SCRIPT, follow_skill
from .scoring import Evaluator, load_reference, load_rubric
from .style_files import read_style
from .tasks import SlideTask, load_tasks

CONSULTING = Path(__file__).with_name("consulting")
PROTOCOL = "forge"


@dataclass(frozen=True)
class Materials:
    """What to forge, against what, and with which models. The defaults are the consulting style's."""

    skill: Path = CONSULTING / "skill"
    tasks: Path = CONSULTING / "tasks.json"
    rubric: Path = CONSULTING / "rubric.json"
    references: Sequence[Path] = (CONSULTING / "reference.pptx",)
    """Decks, images, or both."""
    run: RunOptions = field(default_factory=RunOptions)
    """The executor. Of these, runtime, model, limits and sandbox count. With `model.rehearse`, all is offline."""
    judge_model: str | None = None
    optimiser_model: str | None = None
    """Each is the executor's model unless it is named."""


class Workshop:
    def __init__(self, materials: Materials) -> None:
        self.materials, run = materials, materials.run
        self.skill = read_skill(materials.skill)
        self.baseline, self.tasks = read_style(self.skill), load_tasks(materials.tasks)
        self.evaluator = Evaluator(load_rubric(materials.rubric), load_reference(materials.references))
        protocol = load_protocol(PROTOCOL)
        self._protocol = structs.replace(protocol, skill=structs.replace(protocol.skill, name=self.skill.name))  # pyright: ignore
        self.deck = protocol.fill("$deck")
        RUNTIMES[run.runtime].locate()
        executor = find_access(run, protocol).endpoint
        self.offline = executor is None
        self.judge, self.optimiser = (
            self._endpoint(executor, name) for name in (materials.judge_model, materials.optimiser_model)
        )
        self.models = {
            role: endpoint.model
            for role, endpoint in {"executor": executor, "judge": self.judge, "optimiser": self.optimiser}.items()
            if endpoint
        }
        if self.offline:
            self._check_offline()

    def attempt(self, skill: Path, task: SlideTask) -> RunOptions:
        """The ordinary, recorded run in which the executor makes this task's slide."""
        run, prompt = self.materials.run, f"{self._protocol.render_prompt().rstrip()}\n{task.content}\n"
        script = ModelOptions(script=partial(follow_skill, run.runtime, self.skill.name, self.deck))
        model = script if self.offline else run.model
        work = Task(prompt, outputs=(self.deck,))
        return replace(run, skill=skill, protocol=PROTOCOL, task=work, model=model, output=None, report=False)

    def identity(self) -> dict[str, Any]:
        """All that a score depends on."""
        materials = self.materials
        return {
            "skill": hash_skill(self.skill.folder),
            "tasks": sha256_file(materials.tasks),
            "rubric": sha256_file(materials.rubric),
            "references": list(map(sha256_file, materials.references)),
            "runtime": materials.run.runtime,
            "models": self.models,
        }

    def protect_skill_from(self, output: Path) -> None:
        if any(self.skill.folder.is_relative_to(output.resolve() / name) for name in ("baseline", "skill", "skills")):
            raise InputError(f"the skill is in {output}, where it would be replaced. Choose another --output.")
        if output.resolve().is_relative_to(self.skill.folder):
            raise InputError(f"{output} is inside the skill, which must not change. Choose another --output.")

    def _endpoint(self, executor: Endpoint | None, name: str | None) -> Endpoint | None:
        if name and not executor:
            raise InputError("a judge's or an optimiser's model needs an executor's: give --model, and not --offline")
        model = self.materials.run.model
        provider = model.provider or RUNTIMES[self.materials.run.runtime].provider
        return resolve(name, provider, model.base_url) if name else executor

    def _check_offline(self) -> None:
        if not self.evaluator.reference.targets:
            raise InputError("only a vision model can judge by images. Give --model, or a .pptx deck as --reference.")
        if blind := self.evaluator.unmeasurable():
            raise InputError(f"nothing measures {blind[0]} against this reference. Give --model, or change the rubric.")
        if not (self.skill.folder / BUILD_SCRIPT).is_file():
            raise InputError(
                f"the offline executor needs the skill's {BUILD_SCRIPT}. Give --model, or start from `forge init`."
            )


def export_style(folder: Path) -> Path:
    """Copy the consulting style's skill, tasks, rubric and reference, as a start for a house style."""
    with whole_or_empty(folder):
        for name, path in kept_files(CONSULTING).items():
            write_atomic(folder / name, path.read_bytes())
    return folder
