"""A matrix file, and the jobs that it stands for."""

import itertools
import re
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from ...base.errors import InputError
from ...base.files import read_text, sha256_bytes, sha256_file
from ...documents.paper import SAMPLE_PAPER
from ...validators.catalog import load_protocol
from ...validators.record import Runtime
from ..inputs import Inputs, gather_inputs
from ..options import Brief, ModelOptions, RunLimits, RunOptions, Task
from ..papers import get_paper, paper_url
from ..runtimes import RUNTIMES
from ..skills import OUR_SKILL, hash_skill
from .campaign import Job

MAX_TRIALS = 100_000
NO_SKILL, REHEARSAL = "none", "rehearsal"
_WITHOUT_A_SKILL = ("read_file", "write_file", "edit_file", "view_image", "run_python")
Whole = Annotated[int, Meta(gt=0)]
Positive = Annotated[float, Meta(gt=0)]


class _Table(Struct, forbid_unknown_fields=True, frozen=True):
    pass


class ModelEntry(_Table, frozen=True):
    name: str
    provider: str | None = None
    base_url: str | None = None
    runtimes: tuple[Runtime, ...] = ()  # it is paired only with these


class SkillEntry(_Table, frozen=True):
    path: str
    protocol: str | None = None


class Limits(_Table, frozen=True):
    deadline: Positive | None = None
    idle: Positive | None = None
    max_cost: Positive | None = None
    max_tokens: Whole | None = None
    max_turns: Whole | None = None


class Matrix(_Table, frozen=True):
    runtimes: Annotated[tuple[Runtime, ...], Meta(min_length=1)] = ("builtin",)
    models: Annotated[tuple[str | ModelEntry, ...], Meta(min_length=1)] = (REHEARSAL,)
    skills: Annotated[tuple[str | SkillEntry, ...], Meta(min_length=1)] = (OUR_SKILL.name,)
    papers: Annotated[tuple[str, ...], Meta(min_length=1)] = ("sample",)
    repeats: Whole = 1
    slides: Whole | None = None
    fault_rate: Annotated[float, Meta(ge=0, le=1)] = 0
    limits: Limits = Limits()


def read_matrix(path: Path) -> Matrix:
    try:
        table = tomllib.loads(read_text(path))
        listed = {
            key: [table[key]] for key in ("runtimes", "models", "skills", "papers") if isinstance(table.get(key), str)
        }
        matrix = msgspec.convert(table | listed, Matrix, strict=False)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error
    except msgspec.ValidationError as error:
        keys = f"Its keys are: {', '.join(Matrix.__struct_fields__)}. The runtimes are: {', '.join(RUNTIMES)}"
        raise InputError(f"{path}: {error}. {keys}.") from error
    size = len(matrix.runtimes) * len(matrix.models) * len(matrix.skills) * len(matrix.papers) * matrix.repeats
    if size > MAX_TRIALS:
        raise InputError(f"{path} asks for {size:,} trials, and the limit is {MAX_TRIALS:,}")
    return matrix


def plan_jobs(matrix: Matrix, home: Path, base: RunOptions) -> list[Job]:
    """One job for each trial, repeat by repeat. Paths are taken from `home`. Every input is checked here."""
    base = replace(base, brief=Brief(slides=matrix.slides), limits=RunLimits(**msgspec.structs.asdict(matrix.limits)))
    models = [ModelEntry(entry) if isinstance(entry, str) else entry for entry in matrix.models]
    skills = [SkillEntry(entry) if isinstance(entry, str) else entry for entry in matrix.skills]
    cells: dict[str, Job] = {}
    for skill, paper in itertools.product(skills, matrix.papers):
        inputs = _inputs(skill, paper, home, base)
        assert inputs.paper
        content = [inputs.protocol, inputs.skill and hash_skill(inputs.skill.folder), sha256_file(inputs.paper.path)]
        for runtime, model in itertools.product(matrix.runtimes, models):
            if model.runtimes and runtime not in model.runtimes:
                continue
            options = replace(
                base,
                runtime=runtime,
                paper=inputs.paper.path,
                skill=inputs.skill and inputs.skill.folder,
                protocol=inputs.protocol,
                model=_model(model, runtime, matrix.fault_rate),
                task=Task(tools=None if inputs.skill else _WITHOUT_A_SKILL),
            )
            shown = model.name + (f" at {place}" if (place := model.base_url or model.provider) else "")
            labels = {"runtime": runtime, "model": shown, "skill": skill.path, "paper": paper}
            name = re.sub(r"[^a-z0-9]+", "-", f"{runtime} {model.name} {Path(skill.path).name}".lower())[:60]
            same_work = [labels, content, options.model, matrix.slides, matrix.limits, base.sandbox, base.allow_network]
            identity = f"{name}-{sha256_bytes(msgspec.json.encode(same_work))[:10]}"
            cells[identity] = Job(identity, options, labels)
    if not cells:
        raise InputError("no model of the matrix goes with any of its runtimes")
    return [
        Job(f"{cell.id}-{repeat}", cell.options, {**cell.labels, "repeat": repeat})
        for repeat in range(1, matrix.repeats + 1)
        for cell in cells.values()
    ]


def _inputs(skill: SkillEntry, paper: str, home: Path, base: RunOptions) -> Inputs:
    source = SAMPLE_PAPER if paper == "sample" else paper if paper_url(paper) else home / Path(paper).expanduser()
    options = replace(base, paper=get_paper(source).absolute())
    if skill.path == NO_SKILL:
        protocol = (
            "no-skill-markdown" if Path(str(options.paper)).suffix.lower() in (".md", ".markdown") else "no-skill"
        )
    elif skill.path == "official":
        protocol = "pptx"
    else:
        protocol = None
        options = replace(options, skill=None if skill.path == OUR_SKILL.name else home / Path(skill.path).expanduser())
    if skill.protocol:
        protocol = home / skill.protocol if (home / skill.protocol).is_file() else skill.protocol
    return gather_inputs(options, load_protocol(protocol) if protocol else None)


def _model(entry: ModelEntry, runtime: Runtime, fault_rate: float) -> ModelOptions:
    if entry.name == REHEARSAL:
        return ModelOptions(rehearse=True, fault_rate=fault_rate)
    if entry.name == "default" and runtime == "builtin":
        raise InputError('the builtin runtime has no "default" model. Name one, or write "rehearsal".')
    return ModelOptions(None if entry.name == "default" else entry.name, entry.provider, entry.base_url)
