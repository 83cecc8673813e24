"""The proof of the editing benchmark's checkers: right results pass, wrong ones fail. No model is involved.

Near misses are planted in one task of each kind. With --all, in every task; and with SLIDEPROOF_CORPUS as well, the
reference solutions are tried on tasks derived from its decks.
"""

import os
import sys
import time
from pathlib import Path

from slideproof.experiments.editing import Selection, make_tasks, solve
from timing import corpus, print_table

sys.path.append(str(Path(__file__).parent.parent / "tests"))

from support.near_misses import NEAR_MISSES, edited
from support.pptx_solutions import solve_with_pptx


def main() -> None:
    everything, started = "--all" in sys.argv, time.process_time()
    tasks = make_tasks()
    reference = solve(tasks, "reference").as_json()
    figures = [reference["tasks"], len(reference["kinds"]), reference["median_calls"], reference["most_calls"]]
    columns = ["Tasks", "Kinds", "Median tool calls", "Most calls", "CPU seconds to make, solve and check all"]
    print_table("The editing benchmark", columns, [[*figures, f"{time.process_time() - started:.0f}"]])
    noop = solve(tasks, "noop").as_json()
    rows = [
        ["reference solution, with our tools", "pass", len(tasks), reference["passed"]],
        [
            "second solution, in python-pptx",
            "pass",
            len(tasks),
            sum(one.check(solve_with_pptx(one)).passed for one in tasks),
        ],
        ["no edit", "fail", len(tasks), noop["passed"]],
    ]
    solved = [(task, edited(task, task.ops)) for task in tasks if everything or task.id.endswith("-1")]
    for spoil in NEAR_MISSES:
        passed = [task.check(wrong).passed for task, right in solved if (wrong := spoil(task, right))]
        rows.append([spoil.__name__.replace("_", " "), "fail", len(passed), sum(passed)])
    if everything and os.environ.get("SLIDEPROOF_CORPUS"):
        own = [task for task in make_tasks(Selection(decks=corpus() / "decks")) if task.original.file]
        name = f"reference solution, on {len({task.original for task in own})} real decks"
        rows.append([name, "pass", len(own), solve(own, "reference").passed])
    print_table("Checkers", ["Result", "Should", "Tried", "Passed"], rows)


if __name__ == "__main__":
    main()
