"""The skill forge, offline: the time of a step, episodes at once, and whole campaigns.

With --campaigns it also runs the control and three decks of the corpus, which takes about a minute each.
"""

import os
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from slideproof.experiments.forge import Materials, Search, forge_skill
from slideproof.experiments.forge.serving.episode import Arena
from slideproof.experiments.forge.workshop import CONSULTING, Workshop
from slideproof.harness.options import ModelOptions, RunOptions
from timing import corpus, print_table

OFFLINE = RunOptions(model=ModelOptions(rehearse=True))
DECKS = ("poi-aptia", "poi-60810", "glimpse-real-financial-report")


def steps(folder: Path) -> None:
    from slideproof.experiments.forge.serving.client import connect
    from slideproof.experiments.forge.serving.server import Door, serving

    def episode(number: int, count: int = 1, prose: str = "") -> tuple[list[float], bool]:
        times, own = [], True
        with connect(url) as client:
            client.reset(seed=number)
            for step in range(count):
                colour, start = f"#F0F{step}{number:02X}", time.perf_counter()
                edit = {
                    "file": "DESIGN_RULES.md",
                    "section_heading": "Layout",
                    "new_body": f"Background colour: {colour}\n\n{prose}",
                }
                seen = client.step({"action_type": "edit_section", **edit}).observation
                times.append(time.perf_counter() - start)
                own &= f"({colour})" in "".join(seen["weaknesses"])
        return times, own

    arena = Arena(Workshop(Materials(run=OFFLINE)), folder)
    with serving(arena, Door(port=0)) as url, closing(arena):
        times, long = episode(0, 7)[0], episode(0, 7, "Keep each slide plain, and make one point on it.\n" * 600)[0]
        start = time.perf_counter()
        with ThreadPoolExecutor(16) as pool:
            mixed = sum(not own for _, own in pool.map(episode, range(16)))
        rows = [
            ["One step: a sandboxed, sealed run and its score (median of 7)", f"{statistics.median(times):.2f} s"],
            ["The same with 30 KiB of rules, near the limit", f"{statistics.median(long):.2f} s"],
            ["16 episodes at once, each a reset and a step", f"{time.perf_counter() - start:.1f} s"],
            ["Episodes mixed up", mixed],
        ]
    print_table("The forge's environment", ["Measure", "Result"], rows)


def campaign(label: str, reference: Path, folder: Path, shuffled: bool = False) -> list[object]:
    start, output = time.perf_counter(), folder / label
    summary = forge_skill(Materials(references=[reference], run=OFFLINE), Search(shuffle_feedback=shuffled), output)
    test, runs = summary["test"], len(list((output / "runs").iterdir()))
    scores = [
        f"{test[k]:.1f} ({test[f'{k}_interval'][0]:.1f} to {test[f'{k}_interval'][1]:.1f})" for k in ("before", "after")
    ]
    return [label, *scores, len(summary["versions"]) - 1, runs, f"{time.perf_counter() - start:.0f} s"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if find_spec("openenv"):
            steps(Path(scratch, "episodes"))
        rows = [campaign("consulting", CONSULTING / "reference.pptx", Path(scratch))]
        if "--campaigns" in sys.argv:
            rows.append(campaign("consulting, shuffled feedback", CONSULTING / "reference.pptx", Path(scratch), True))
            decks = DECKS if os.environ.get("SLIDEPROOF_CORPUS") else ()
            rows += [campaign(name, corpus() / f"decks/{name}.pptx", Path(scratch)) for name in decks]
        print_table("Offline campaigns", ["Reference", "Test before", "Test after", "Edits", "Runs", "Time"], rows)
