"""Whole runs: wall times, the harness's own overhead, and how soon help and refusals come.

The official rehearsals need SLIDEPROOF_CORPUS and SLIDEPROOF_OFFICIAL_REPO.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from slideproof.base.files import PRODUCT_ROOT
from slideproof.base.programs import installed
from slideproof.harness import ModelOptions, RunOptions, run_agent
from slideproof.harness.models import ScriptedServer
from timing import SLIDEPROOF, print_table, time_call, time_command


def trial_overhead(trials: int) -> list[tuple[str, str]]:
    """A whole `slideproof trials --jobs 1`, by the trial. With no skill the planner only says that it is done."""

    def campaign(skill: str) -> tuple[float, float]:
        with tempfile.TemporaryDirectory() as scratch:
            (matrix := Path(scratch, "matrix.toml")).write_text(f'skills = "{skill}"\nrepeats = {trials}\n')
            command, started = [*SLIDEPROOF, "trials", matrix, "-o", f"{scratch}/out", "--jobs", "1"], time.monotonic()
            rows = json.loads(subprocess.run([*command, "--json"], capture_output=True, check=True).stdout)["rows"]
            return (time.monotonic() - started) / trials, sum(row["seconds"] for row in rows) / trials

    (whole, agent), (_, idle) = campaign("paper-deck"), campaign("none")
    return [
        ("all but the agent's process, for a passing trial", f"{whole - agent:.2f}"),
        ("the process of an agent that does nothing, with its sandbox and gateway", f"{idle:.2f}"),
        ("together", f"{whole - agent + idle:.2f}"),
    ]


def main() -> None:
    runtimes = [name for name in ("kimi", "claude") if installed(name)]
    commands = {"`slideproof --help`": [*SLIDEPROOF, "--help"], "`scripts/run`": [PRODUCT_ROOT / "scripts/run"]}
    commands |= {
        f"`run --runtime {name} --rehearse`": [*SLIDEPROOF, "run", "--runtime", name, "--rehearse"] for name in runtimes
    }
    if (corpus := os.environ.get("SLIDEPROOF_CORPUS")) and (repository := os.environ.get("SLIDEPROOF_OFFICIAL_REPO")):
        paper = Path(corpus, "papers/attention-is-all-you-need.pdf").resolve()
        official = [sys.executable, PRODUCT_ROOT / "run_official_experiment.py", "--rehearse", "--paper", paper]
        for name in runtimes:
            commands[f"the official rehearsal, {name}"] = [*official, "--runtime", name, "--official-repo", repository]
    with tempfile.TemporaryDirectory() as scratch, ScriptedServer(lambda _: "Done.", key="the-right-key") as provider:
        os.chdir(scratch)
        bare = {name: os.environ[name] for name in ("PATH", "HOME", "SLIDEPROOF_CACHE") if name in os.environ}
        timings = {label: time_command(command, 3, env=bare) for label, command in commands.items()}
        for name in runtimes[-1:]:
            run = [*SLIDEPROOF, "run", "--runtime", name]
            wrong = bare | dict.fromkeys(("KIMI_API_KEY", "ANTHROPIC_API_KEY"), "a-wrong-key")
            timings["refusing a missing key"] = time_command(run, 3, env=bare)
            timings["refusing a wrong key"] = time_command([*run, "--base-url", provider.base_url], 3, env=wrong)
        rows = [(label, f"{timing.wall:.2f}", timing.code) for label, timing in timings.items()]
        print_table("Whole commands", ["command", "seconds", "exit code"], rows)

        def overhead(model: ModelOptions) -> str:
            """Everything but the agent's own process."""
            options, agent = RunOptions(model=model, report=False), []
            total = time_call(lambda: agent.append(run_agent(options).record.seconds), 5)
            return f"{total - sorted(agent)[2]:.2f}"

        idle = time_call(lambda: run_agent(RunOptions(model=ModelOptions(script=lambda _: "Done."), report=False)), 5)
        rows = [
            ("a whole run whose agent only says it is done, with its process, sandbox and gateway", f"{idle:.2f}"),
            ("checking the inputs, judging and sealing a passing run", overhead(ModelOptions(rehearse=True))),
        ]
        print_table("The harness's overhead, from Python", ["what", "seconds"], rows)
        print_table("The overhead of a trial, in a campaign of 8", ["what", "seconds"], trial_overhead(8))


if __name__ == "__main__":
    main()
