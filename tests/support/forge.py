"""The forge's offline parts, joined in one process with no recorded runs, and small task files."""

import argparse
import json
import runpy
from functools import cache

from slideproof.experiments.forge.offline.executor import rules_for
from slideproof.experiments.forge.offline.layout import design_slide
from slideproof.experiments.forge.style_files import EXAMPLES_FILE, RULES_FILE, read_style
from slideproof.experiments.forge.tasks import load_tasks
from slideproof.experiments.forge.workshop import CONSULTING
from slideproof.harness.skills import read_skill

TASKS = load_tasks(CONSULTING / "tasks.json")
BASELINE = read_style(read_skill(CONSULTING / "skill"))
HYDROGEN = TASKS["train"][0]


@cache
def _build():
    return runpy.run_path(str(CONSULTING / "skill/scripts/build_slide.py"))["build"]


def make_slide(files, task, path):
    spec = path.with_suffix(".json")
    spec.write_text(json.dumps(design_slide(task, rules_for(task, files[RULES_FILE], files[EXAMPLES_FILE]))))
    _build()(argparse.Namespace(slide=spec, output=path, check=False))
    return path


def few_tasks(path):
    """One training task, and two each for validation and the test. None has a chart, which is slow to draw."""
    wanted = ("dutch-hydrogen", "bank-core-migration", "airline-recovery", "market-entry", "water-leaks")
    tasks = json.loads((CONSULTING / "tasks.json").read_bytes())
    path.write_text(json.dumps([task for task in tasks if task["id"] in wanted]))
    return path
