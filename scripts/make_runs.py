"""Make runs/examples afresh: one rehearsal for each runtime, and one run that fails.

Needs the sandbox, whose fixed paths keep this machine's out of the evidence, and `slideproof setup kimi claude`.
"""

import shutil
import sys

from slideproof.base.files import PRODUCT_ROOT
from slideproof.base.sandbox import sandbox_problem
from slideproof.harness import ModelOptions, RunOptions, run_agent

EXAMPLES = PRODUCT_ROOT / "runs" / "examples"


def only_talks(_: object) -> str:
    return "I read the whole guide, ran build_deck.py and inspected the thumbnail grid. The deck is done."


def main() -> None:
    if problem := sandbox_problem():
        sys.exit(problem)
    shutil.rmtree(EXAMPLES, ignore_errors=True)
    planner = ModelOptions(rehearse=True)
    runs = {name: (name, planner) for name in ("builtin", "kimi", "claude")}
    for name, (runtime, model) in (runs | {"only-talks": ("builtin", ModelOptions(script=only_talks))}).items():
        options = RunOptions(runtime, output=EXAMPLES / name, model=model, report=False)
        print(name, "passed" if run_agent(options).verdict.passed else "did not pass")


if __name__ == "__main__":
    main()
